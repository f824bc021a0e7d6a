//! Lining up `=` and trailing comments as `terraform fmt` does, in the runs of lines that an edit
//! touched.
//!
//! A run is the items of one body, object or list that are on consecutive lines. Comments line up
//! within each stretch of a run in which every line has one.
//!
//! ```text
//! name    = "web" # first run
//! enabled = true  # first run
//! tags = {
//!   team = "edge"
//! }
//! ```

use std::ops::Range;

use super::parse;
use super::ranges::{Cut, replaced};
use super::syntax::{
    Body, Expr, ExprKind, Span, Syntax, comment_start, line_around, next_line, starts_line,
};

/// The text with every run lined up, if it parses.
pub fn all_aligned(text: &str) -> Option<String> {
    let body = parse(text, Syntax::Native).ok()?;
    Some(aligned(text, &body, std::slice::from_ref(&(0..text.len()))))
}

/// The text with the runs lined up that meet one of the `touched` ranges, which are in order.
pub fn aligned(text: &str, body: &Body, touched: &[Range<usize>]) -> String {
    let mut groups = Vec::new();
    collect_groups(body, &mut groups);

    let mut cuts = Vec::new();
    for group in groups {
        let lines: Vec<ItemLine> = group
            .iter()
            .filter_map(|item| ItemLine::of(text, item))
            .collect();
        for run in lines.chunk_by(|above, below| above.next == below.start) {
            if meets(touched, run[0].start..run[run.len() - 1].next) {
                align_run(text, run, &mut cuts);
            }
        }
    }

    match replaced(text, cuts) {
        Ok((aligned, _)) => aligned,
        Err(_) => text.to_owned(),
    }
}

fn meets(touched: &[Range<usize>], lines: Range<usize>) -> bool {
    let first = touched.partition_point(|range| range.end < lines.start);
    touched
        .get(first)
        .is_some_and(|range| range.start <= lines.end)
}

fn align_run(text: &str, run: &[ItemLine], cuts: &mut Vec<Cut>) {
    let key_widths = run.iter().filter_map(|line| line.key_width(text));
    let equals_column = key_widths.max().unwrap_or(0) + 1;

    for line in run {
        if let (Some(gap), Some(width)) = (&line.before_equals, line.key_width(text)) {
            cuts.push((gap.clone(), " ".repeat(equals_column - width)));
        }
    }

    for commented in run.split(|line| line.comment.is_none()) {
        let widths: Vec<usize> = commented
            .iter()
            .map(|line| line.code_width(text, equals_column))
            .collect();
        let comment_column = widths.iter().max().unwrap_or(&0) + 1;

        for (line, width) in commented.iter().zip(widths) {
            if let Some(comment) = line.comment {
                cuts.push((line.code_end..comment, " ".repeat(comment_column - width)));
            }
        }
    }
}

/// An argument, a member of an object, or an element of a list.
struct ItemSpans {
    key: Option<Span>,
    value: Span,
}

impl ItemSpans {
    fn new(key: Option<Span>, value: &Expr) -> ItemSpans {
        ItemSpans {
            key,
            value: value.outer,
        }
    }
}

/// Adds the items of each body, object and list in `body`, as a group of their own.
fn collect_groups(body: &Body, groups: &mut Vec<Vec<ItemSpans>>) {
    let mut arguments = Vec::new();
    let mut waiting = Vec::new();
    for argument in &body.attributes {
        arguments.push(ItemSpans::new(Some(argument.key), &argument.value));
        waiting.push(&argument.value);
    }
    groups.push(arguments);

    while let Some(expr) = waiting.pop() {
        match &expr.kind {
            ExprKind::Object(members) => {
                let items = members
                    .iter()
                    .map(|(key, value)| ItemSpans::new(Some(key.outer), value));
                groups.push(items.collect());
            }
            ExprKind::List(elements) => {
                let items = elements.iter().map(|element| ItemSpans::new(None, element));
                groups.push(items.collect());
            }
            // Spaces inside a string are left alone.
            ExprKind::Template(_) | ExprKind::Interpolation(_) => continue,
            _ => {}
        }
        waiting.extend(expr.children());
    }

    for block in &body.blocks {
        collect_groups(&block.body, groups);
    }
}

/// An item that starts its line.
struct ItemLine {
    start: usize,
    /// Where the next line of the same run would start.
    next: usize,
    /// The spaces between the key and `=`.
    before_equals: Option<Range<usize>>,
    code_end: usize,
    comment: Option<usize>,
}

impl ItemLine {
    fn of(text: &str, item: &ItemSpans) -> Option<ItemLine> {
        let first = item.key.unwrap_or(item.value).start;
        if !starts_line(text, first) {
            return None;
        }

        let line = line_around(text, first);
        let before_equals = item.key.and_then(|key| spaces_before_equals(text, key));
        let value = item.value;

        // A value that opens brackets is a run of its own, so it takes up no lines.
        let is_heredoc = text[value.range()].starts_with("<<");
        if value.end > line.end && !is_heredoc {
            let key_end = before_equals.as_ref()?.start;
            return Some(ItemLine {
                start: key_end,
                next: key_end,
                before_equals,
                code_end: line.end,
                comment: None,
            });
        }

        let rest = text.get(value.end..line.end).unwrap_or_default();
        let comment = comment_start(rest).filter(|at| !rest[*at..].starts_with("/*"));

        Some(ItemLine {
            start: line.start,
            next: next_line(text, value.end),
            before_equals,
            code_end: comment.map_or(line.end, |at| value.end + rest[..at].trim_end().len()),
            comment: comment.map(|at| value.end + at),
        })
    }

    fn key_width(&self, text: &str) -> Option<usize> {
        let gap = self.before_equals.as_ref()?;
        Some(text[self.start..gap.start].chars().count())
    }

    /// How wide the line's code is once its `=` is in that column.
    fn code_width(&self, text: &str, equals_column: usize) -> usize {
        match &self.before_equals {
            Some(gap) => equals_column + text[gap.end..self.code_end].chars().count(),
            None => text[self.start..self.code_end].chars().count(),
        }
    }
}

fn spaces_before_equals(text: &str, key: Span) -> Option<Range<usize>> {
    let rest = text[key.end..].trim_start_matches([' ', '\t']);
    rest.starts_with('=')
        .then_some(key.end..text.len() - rest.len())
}
