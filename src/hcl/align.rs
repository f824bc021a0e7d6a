//! Lining up `=` and trailing comments as `terraform fmt` does, in the runs of lines that an edit touched.

use std::ops::Range;

use super::syntax::{self, Body, Dialect, Expr, ExprKind, Span, line_around};

/// Nothing, if the text does not parse.
pub fn all_aligned(text: &str) -> Option<String> {
    let body = crate::hcl::parse(text, Dialect::Native, false, 0).ok()?;
    Some(aligned(text, &body, std::slice::from_ref(&(0..text.len()))))
}

/// `touched` is in order.
pub fn aligned(text: &str, body: &Body, touched: &[Range<usize>]) -> String {
    let is_touched = |lines: Range<usize>| {
        touched[touched.partition_point(|range| range.end < lines.start)..]
            .first()
            .is_some_and(|range| range.start <= lines.end)
    };
    let mut groups = Vec::new();
    collect(body, &mut groups);
    let (mut cuts, mut runs) = (Vec::new(), Vec::new());
    for group in &groups {
        let lines: Vec<AlignedLine> = group
            .iter()
            .filter_map(|item| AlignedLine::of(text, *item))
            .collect();
        runs.extend(
            lines
                .chunk_by(|above, below| above.next == below.start)
                .filter(|run| is_touched(run[0].start..run[run.len() - 1].next))
                .map(<[AlignedLine]>::to_vec),
        );
    }
    for run in runs {
        let width = |range: Range<usize>| text[range].chars().count();
        let column = run
            .iter()
            .filter_map(|line| Some(width(line.start..line.equals.as_ref()?.start)))
            .max()
            .unwrap_or(0);
        let mut code_widths = Vec::new();
        for line in &run {
            let mut code_width = width(line.start..line.code_end);
            if let Some(gap) = &line.equals {
                let padding = column + 1 - width(line.start..gap.start);
                code_width = code_width + padding - gap.len();
                cuts.push((gap.clone(), " ".repeat(padding)));
            }
            code_widths.push((line, code_width));
        }
        for commented in code_widths.split(|(line, _)| line.comment.is_none()) {
            let column = commented.iter().map(|(_, width)| *width).max().unwrap_or(0);
            cuts.extend(commented.iter().filter_map(|(line, width)| {
                Some((line.code_end..line.comment?, " ".repeat(column + 1 - width)))
            }));
        }
    }
    crate::hcl::replaced(text, cuts).map_or_else(|_| text.to_owned(), |(aligned, _)| aligned)
}

/// A key, if there is one, and a value.
type ItemSpans = (Option<Span>, Span);

fn collect(body: &Body, groups: &mut Vec<Vec<ItemSpans>>) {
    groups.push(
        body.attributes
            .iter()
            .map(|attribute| (Some(attribute.key), attribute.value.outer))
            .collect(),
    );
    let mut waiting: Vec<&Expr> = body
        .attributes
        .iter()
        .map(|attribute| &attribute.value)
        .collect();
    while let Some(expr) = waiting.pop() {
        match &expr.kind {
            ExprKind::Object(items) => groups.push(
                items
                    .iter()
                    .map(|(key, value)| (Some(key.outer), value.outer))
                    .collect(),
            ),
            ExprKind::List(items) => {
                groups.push(items.iter().map(|item| (None, item.outer)).collect())
            }
            ExprKind::Template(_) | ExprKind::Interpolation(_) | ExprKind::Opaque(_) => continue,
            _ => {}
        }
        waiting.extend(expr.children());
    }
    body.blocks
        .iter()
        .for_each(|block| collect(&block.body, groups));
}

/// An item that starts its line.
#[derive(Clone)]
struct AlignedLine {
    start: usize,
    /// Where the next line of the same run would start. A value that opens brackets is a run of its own.
    next: usize,
    /// The spaces before `=`.
    equals: Option<Range<usize>>,
    code_end: usize,
    comment: Option<usize>,
}

impl AlignedLine {
    fn of(text: &str, (key, value): ItemSpans) -> Option<AlignedLine> {
        let first = key.unwrap_or(value).start;
        let line = line_around(text, first);
        text[line.start..first].trim().is_empty().then_some(())?;
        let equals = key
            .map(|key| key.end..text.len() - text[key.end..].trim_start_matches([' ', '\t']).len())
            .filter(|gap| text[gap.end..].starts_with('='));
        let is_heredoc = text[value.range()].starts_with("<<");
        if value.end > line.end && !is_heredoc {
            let start = equals.as_ref()?.start;
            return Some(AlignedLine {
                start,
                next: start,
                equals,
                code_end: line.end,
                comment: None,
            });
        }
        let rest = text.get(value.end..line.end).unwrap_or_default();
        let comment = syntax::comment_start(rest).filter(|at| !rest[*at..].starts_with("/*"));
        let code_end = comment.map_or(line.end, |at| value.end + rest[..at].trim_end().len());
        let next = text[value.end..]
            .find('\n')
            .map_or(text.len(), |newline| value.end + newline + 1);
        Some(AlignedLine {
            start: line.start,
            next,
            equals,
            code_end,
            comment: comment.map(|at| value.end + at),
        })
    }
}
