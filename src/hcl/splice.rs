//! Making edits by replacing byte ranges, so that comments, layout and line ends survive.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::{Context, Result, ensure};
use rustc_hash::{FxHashMap, FxHashSet};

use super::align;
use super::edit::{Anchor, Brackets, Container, Edit, Item};
use super::replaced;
use super::syntax::{self, Dialect, File, Span, line_around};
use super::write::{self, Layout};
use crate::model::Value;

/// The file's new text, which is known to parse.
pub fn apply(
    file: &File,
    edits: &[&Edit],
    containers: &FxHashMap<Span, Container>,
) -> Result<String> {
    let mut splicer = Splicer {
        file,
        text: &file.text,
        is_crlf: file.text.contains("\r\n"),
        cuts: Vec::new(),
    };
    let (mut sets, mut merges) = (
        BTreeMap::<Span, Value>::new(),
        BTreeMap::<Span, Value>::new(),
    );
    let mut changed: BTreeMap<Span, Changes> = BTreeMap::new();
    let mut seen = FxHashSet::default();
    for edit in edits.iter().filter(|edit| seen.insert(**edit)) {
        match edit {
            Edit::Set { span, value } => combine(sets.entry(*span).or_default(), value)?,
            Edit::Merge { span, members } => combine(merges.entry(*span).or_default(), members)?,
            Edit::Rewrite {
                span,
                text,
                verbatim: true,
            } => splicer.cuts.push((span.range(), text.clone())),
            Edit::Rewrite { span, text, .. } => splicer.cut(
                span.range(),
                &continued(text, splicer.indent_at(span.start)),
            ),
            Edit::Insert { into, at, item } => {
                changed
                    .entry(*into)
                    .or_default()
                    .insert(&containers[into], *at, item)?
            }
            Edit::Remove { from, item } => {
                changed.entry(*from).or_default().removed.insert(
                    containers[from]
                        .position_of(*item)
                        .context("no such item")?,
                );
            }
        }
    }
    sets.iter()
        .for_each(|(span, value)| splicer.set(*span, value));
    merges
        .iter()
        .for_each(|(span, members)| splicer.merge(*span, members));
    for (span, changes) in &changed {
        splicer.change(&containers[span], changes)?;
    }
    // JSON reads a string as a template in some places and not in others.
    let has_escapes = splicer
        .cuts
        .iter()
        .any(|(_, text)| text.contains("$${") || text.contains("%%{"));
    ensure!(
        !(has_escapes && file.dialect == Dialect::Json),
        "the value would be read as a template"
    );
    let (text, touched) = replaced(&file.text, splicer.cuts)?;
    let parsed = crate::hcl::parse(&text, file.dialect, file.is_tfvars, 0);
    let body = parsed.ok().context("the result would not parse")?;
    Ok(if file.dialect == Dialect::Native {
        align::aligned(&text, &body, &touched)
    } else {
        text
    })
}

/// Several rows can each bring a part of one new value.
fn combine(whole: &mut Value<'static>, part: &Value<'static>) -> Result<()> {
    match (&mut *whole, part) {
        (Value::Absent, _) => *whole = part.clone(),
        (Value::List(elements), Value::List(more)) => elements.extend(more.iter().cloned()),
        (Value::Map(members), Value::Map(more)) => {
            for (key, value) in more {
                match members.binary_search_by(|(name, _)| name.cmp(key)) {
                    Ok(index) => combine(&mut members[index].1, value)?,
                    Err(index) => members.insert(index, (key.clone(), value.clone())),
                }
            }
        }
        (whole, _) => ensure!(whole == part, "two rows need different values there"),
    }
    Ok(())
}

/// `text` for a place in a line that has this indentation.
fn continued(text: &str, indent: &str) -> String {
    text.split_once('\n')
        .map_or(text.to_owned(), |(first, rest)| {
            format!("{first}\n{}", write::indented(rest, indent))
        })
}

#[derive(Default)]
struct Changes {
    /// New items, by the position of the old item that they go before.
    inserted: BTreeMap<usize, Vec<Item>>,
    removed: FxHashSet<usize>,
    members: FxHashMap<String, (usize, usize)>,
}

impl Changes {
    fn insert(&mut self, container: &Container, anchor: Anchor, item: &Item) -> Result<()> {
        let position = match (anchor, item) {
            (Anchor::Before(span), _) => container.position_of(span),
            (Anchor::After(span), _) => container.position_of(span).map(|position| position + 1),
            (Anchor::Usual, Item::Member(..)) => Some(container.leading_arguments),
            (Anchor::Usual, _) => None,
        };
        let position = position.unwrap_or(container.items.len());
        let waiting = self.inserted.entry(position).or_default();
        if let Item::Member(name, value) = item {
            let (_, index) = *self
                .members
                .entry(name.clone())
                .or_insert((position, waiting.len()));
            if let Some(Item::Member(_, whole)) = waiting.get_mut(index) {
                return combine(whole, value);
            }
        }
        waiting.push(item.clone());
        Ok(())
    }

    /// Arguments before blocks.
    fn at(&self, position: usize) -> Vec<&Item> {
        let mut items: Vec<&Item> = self.inserted.get(&position).into_iter().flatten().collect();
        items.sort_by_key(|item| !matches!(item, Item::Member(..)));
        items
    }
}

struct Splicer<'f> {
    file: &'f File,
    text: &'f str,
    is_crlf: bool,
    cuts: Vec<(Range<usize>, String)>,
}

impl<'f> Splicer<'f> {
    fn cut(&mut self, range: Range<usize>, text: &str) {
        self.cuts.push((
            range,
            if self.is_crlf {
                text.replace('\n', "\r\n")
            } else {
                text.to_owned()
            },
        ));
    }

    fn before_on_line(&self, offset: usize) -> &'f str {
        &self.text[line_around(self.text, offset).start.min(offset)..offset]
    }

    fn indent_at(&self, offset: usize) -> &'f str {
        let line = &self.text[line_around(self.text, offset)];
        &line[..line.len() - line.trim_start().len()]
    }

    fn after_line(&self, offset: usize) -> usize {
        self.text[offset..]
            .find('\n')
            .map_or(self.text.len(), |newline| offset + newline + 1)
    }

    fn layout(&self, has_own_lines: bool) -> Layout {
        match (self.file.dialect, has_own_lines) {
            (Dialect::Json, _) => Layout::Json,
            (_, false) => Layout::OneLine,
            _ if self.is_crlf => Layout::Lines,
            _ => Layout::LinesAndHeredocs,
        }
    }

    fn set(&mut self, span: Span, value: &Value) {
        let ends_line = self.text[span.end..self.after_line(span.end)]
            .trim()
            .is_empty();
        let layout =
            self.layout(ends_line && !self.before_on_line(span.start).contains(['{', '[', '(']));
        let was_quoted =
            self.text[span.range()].starts_with('"') && layout == Layout::LinesAndHeredocs;
        let written = write::value(value, if was_quoted { Layout::Lines } else { layout });
        self.cut(
            span.range(),
            &continued(&written, self.indent_at(span.start)),
        );
    }

    fn merge(&mut self, span: Span, members: &Value) {
        let (old, members) = (
            &self.text[span.range()],
            write::value(members, Layout::OneLine),
        );
        let inside = old
            .strip_prefix("merge(")
            .and_then(|rest| rest.strip_suffix(')'));
        let end = if inside.is_some_and(|inside| {
            !inside.contains(['\n', ')']) && !inside.trim_end().ends_with([',', '.'])
        }) {
            span.end - 1
        } else {
            self.cut(span.start..span.start, "merge(");
            span.end
        };
        self.cut(end..span.end, &format!(", {members})"));
    }

    fn written(&self, item: &Item, layout: Layout) -> String {
        match item {
            Item::Member(name, value) => write::member(name, &write::value(value, layout), layout),
            Item::Element(value) => write::value(
                value,
                if layout == Layout::LinesAndHeredocs {
                    Layout::Lines
                } else {
                    layout
                },
            ),
            Item::Block(kind, value) => write::block(kind, value, layout),
            Item::Code(code, _) => code.clone(),
        }
    }

    fn change(&mut self, container: &Container, changes: &Changes) -> Result<()> {
        let starts_line = |offset: usize| self.before_on_line(offset).trim().is_empty();
        let is_line_wise = starts_line(container.span.end - 1)
            && container.items.iter().all(|item| starts_line(item.start));
        match (self.file.dialect, container.brackets) {
            (Dialect::Native, _) if is_line_wise => self.change_lines(container, changes),
            (Dialect::Native, Brackets::Body) => self.open_up(container, changes),
            _ => return self.change_in_line(container, changes),
        }
        Ok(())
    }

    fn new_lines(&self, container: &Container, items: &[&Item], indent: &str) -> String {
        let has_commas = container.brackets == Brackets::List
            || container.items.first().is_some_and(|first| {
                container.brackets == Brackets::Object && self.text[first.end..].starts_with(',')
            });
        let lines = items.iter().map(|item| {
            let comment = if let Item::Code(_, Some(comment)) = item {
                format!(" # {comment}")
            } else {
                String::new()
            };
            let layout = if has_commas {
                Layout::Lines
            } else {
                self.layout(true)
            };
            write::indented(
                &format!(
                    "{}{}{comment}\n",
                    self.written(item, layout),
                    if has_commas { "," } else { "" }
                ),
                indent,
            )
        });
        lines.collect()
    }

    /// Where every item has its own lines, whole lines come and go.
    fn change_lines(&mut self, container: &Container, changes: &Changes) {
        let inner = format!("{}  ", self.indent_at(container.span.end - 1));
        let indent = container
            .items
            .first()
            .map_or(&*inner, |first| self.indent_at(first.start));
        for &position in changes.inserted.keys() {
            let previous = position
                .checked_sub(1)
                .map(|previous| (previous, container.items[previous]));
            let mut lines = self.new_lines(container, &changes.at(position), indent);
            if let Some((_, item)) = previous.filter(|(previous, _)| {
                container.brackets == Brackets::List && !changes.removed.contains(previous)
            }) && !self.text[item.end..].trim_start().starts_with(',')
            {
                self.cut(item.end..item.end, ",");
            }
            if previous.is_some() && lines.trim_start().starts_with("lifecycle {") {
                lines.insert(0, '\n');
            }
            let at = self.after_line(previous.map_or(container.span.start, |(_, item)| item.end));
            self.cut(at..at, &lines);
        }
        for item in changes
            .removed
            .iter()
            .map(|&position| container.items[position])
        {
            self.cut(
                line_around(self.text, item.start).start..self.after_line(item.end),
                "",
            );
        }
    }

    /// A block on one line can hold one argument at most.
    fn open_up(&mut self, container: &Container, changes: &Changes) {
        let (span, outer) = (container.span, self.indent_at(container.span.start));
        let inner = format!("{outer}  ");
        let added = self.new_lines(
            container,
            &[changes.at(0), changes.at(1)]
                .into_iter()
                .take(container.items.len() + 1)
                .flatten()
                .collect::<Vec<_>>(),
            &inner,
        );
        match container
            .items
            .first()
            .filter(|_| changes.removed.is_empty())
        {
            Some(kept) => {
                self.cut(span.start + 1..kept.start, &format!("\n{inner}"));
                self.cut(kept.end..span.end - 1, &format!("\n{added}{outer}"));
            }
            None if added.is_empty() => self.cut(span.start + 1..span.end - 1, ""),
            None => self.cut(span.start + 1..span.end - 1, &format!("\n{added}{outer}")),
        }
    }

    /// Where items share lines, only the gaps between those that stay are written again.
    fn change_in_line(&mut self, container: &Container, changes: &Changes) -> Result<()> {
        let (span, items) = (container.span, &container.items);
        let pad = if container.brackets == Brackets::List {
            ""
        } else {
            " "
        };
        let (opening, closing) = match (items.first(), items.last()) {
            (Some(first), Some(last)) => (
                &self.text[span.start + 1..first.start],
                &self.text[last.end..span.end - 1],
            ),
            _ => (pad, pad),
        };
        let separator = if opening.contains('\n') && opening.trim().is_empty() {
            format!(",{}", opening.replace('\r', ""))
        } else {
            ", ".to_owned()
        };
        let kept = (0..items.len()).filter(|position| !changes.removed.contains(position));
        let mut previous: Option<usize> = None;
        for next in kept.map(Some).chain([None]) {
            let positions =
                previous.map_or(0, |previous| previous + 1)..=next.unwrap_or(items.len());
            let added: Vec<String> = positions
                .clone()
                .flat_map(|position| changes.at(position))
                .map(|item| self.written(item, self.layout(false)))
                .collect();
            let gap = previous.map_or(span.start + 1, |previous| items[previous].end)
                ..next.map_or(span.end - 1, |next| items[next].start);
            if !added.is_empty() || positions.start() != positions.end() {
                let has_comment = self.text[gap.clone()]
                    .lines()
                    .any(|line| syntax::comment_start(line).is_some());
                ensure!(!has_comment, "it would take a comment out");
                let neighbour = |neighbour: Option<usize>| neighbour.map(|_| String::new());
                let middle = neighbour(previous)
                    .into_iter()
                    .chain(added)
                    .chain(neighbour(next))
                    .collect::<Vec<_>>()
                    .join(&separator);
                let is_emptied = previous.is_none() && next.is_none() && middle.is_empty();
                let end = |text: &str, is_end: bool| {
                    if is_end && !is_emptied {
                        text.replace('\r', "")
                    } else {
                        String::new()
                    }
                };
                self.cut(
                    gap,
                    &[
                        end(opening, previous.is_none()),
                        middle,
                        end(closing, next.is_none()),
                    ]
                    .concat(),
                );
            }
            previous = next;
        }
        Ok(())
    }
}
