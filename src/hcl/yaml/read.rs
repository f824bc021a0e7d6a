//! A YAML document as the common tree.
//!
//! A node's `outer` span takes in its anchor and tag. An alias is a copy of what it names, with the
//! spans of that, and only its `outer` is the alias itself. A value that is left out has the span
//! of the `:` or `-` before it.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use saphyr_parser::{Event, Parser, ScalarStyle, StrInput, Tag};

use super::scalar;
use crate::document::yaml_positions::{Offsets, quoted_length};
use crate::hcl::syntax::{Expr, ExprKind, NESTING_LIMIT, Span, SyntaxError, TOO_DEEP};
use crate::model::Value;

/// The most that anchors and aliases may copy, since ten lines of them can stand for a billion
/// values.
const MOST_COPIED_BYTES: usize = 64 << 20;

/// What the parser gives as the anchor of a node that has none.
const NO_ANCHOR: usize = 0;

const SCALAR_TAGS: [&str; 7] = ["str", "binary", "bool", "int", "float", "null", "timestamp"];

type Read<T> = Result<T, SyntaxError>;

pub fn parse(text: &str, file: u32) -> Read<Expr> {
    let mut reader = YamlReader {
        text,
        file,
        events: Parser::new_from_str(text),
        offsets: Offsets::of(text),
        anchors: FxHashMap::default(),
        copied_bytes: 0,
        depth: 0,
    };
    reader.document()
}

/// The offset of the next thing that is not a space or a comment.
pub fn next_token(text: &str, offset: usize) -> usize {
    let mut rest = text[offset..].trim_start_matches([' ', '\t', '\r', '\n']);
    while rest.starts_with('#') {
        let line_end = rest.find(['\r', '\n']).unwrap_or(rest.len());
        rest = rest[line_end..].trim_start_matches([' ', '\t', '\r', '\n']);
    }
    text.len() - rest.len()
}

/// Where a node's content starts, past any anchor and tag.
fn content_start(text: &str, mut offset: usize) -> usize {
    while text[offset..].starts_with(['&', '!']) {
        let length = text[offset..].find([' ', '\t', '\r', '\n', ',', ']', '}']);
        offset = next_token(text, length.map_or(text.len(), |length| offset + length));
    }
    offset
}

/// One event of the YAML parser, and its bytes.
struct SpannedEvent<'t> {
    event: Event<'t>,
    /// The end may take in spaces and comments after it.
    range: Range<usize>,
}

struct YamlReader<'t> {
    text: &'t str,
    file: u32,
    events: Parser<'t, StrInput<'t>>,
    offsets: Offsets,
    anchors: FxHashMap<usize, Expr>,
    copied_bytes: usize,
    depth: usize,
}

impl<'t> YamlReader<'t> {
    fn error(&self, offset: usize, cause: &str) -> SyntaxError {
        SyntaxError::at(self.text, offset, cause)
    }

    fn next_event(&mut self) -> Read<SpannedEvent<'t>> {
        match self.events.next_event() {
            Some(Ok((event, span))) => Ok(SpannedEvent {
                event,
                range: self.offsets.byte(span.start)..self.offsets.byte(span.end),
            }),
            Some(Err(error)) => Err(self.error(self.offsets.byte(*error.marker()), error.info())),
            None => Err(self.error(self.text.len(), "the YAML ends too soon")),
        }
    }

    fn document(&mut self) -> Read<Expr> {
        let _stream_start = self.next_event()?;
        if self.next_event()?.event == Event::StreamEnd {
            return Err(self.error(0, "there is no YAML document"));
        }

        let first = self.next_event()?;
        let root = self.node(first, 0..0)?;

        let _document_end = self.next_event()?;
        let after = self.next_event()?;
        if after.event != Event::StreamEnd {
            return Err(self.error(
                after.range.start,
                "Terraform reads only one YAML document from a file",
            ));
        }
        Ok(root)
    }

    /// Reads the node that starts with the event `next`. `indicator` is the `:` or `-` before it,
    /// which serves as its span if nothing is written for it.
    fn node(&mut self, next: SpannedEvent<'t>, indicator: Range<usize>) -> Read<Expr> {
        let start = next.range.start;
        self.depth += 1;
        if self.depth > NESTING_LIMIT {
            return Err(self.error(start, TOO_DEEP));
        }

        let (expr, anchor) = match next.event {
            Event::Alias(anchor) => (self.alias(anchor, next.range)?, NO_ANCHOR),
            Event::Scalar(text, style, anchor, tag) => {
                let tag = self.tag(tag.as_deref(), &SCALAR_TAGS, start)?;
                let is_left_out = text.is_empty()
                    && style == ScalarStyle::Plain
                    && anchor == NO_ANCHOR
                    && tag.is_none();
                let expr = if is_left_out {
                    let span = Span::of(self.file, indicator);
                    Expr::new(span, ExprKind::Literal(Value::Null))
                } else {
                    self.scalar(&text, style, tag, next.range)?
                };
                (expr, anchor)
            }
            Event::SequenceStart(anchor, tag) => {
                self.tag(tag.as_deref(), &["seq"], start)?;
                (self.sequence(next.range, indicator)?, anchor)
            }
            Event::MappingStart(anchor, tag) => {
                self.tag(tag.as_deref(), &["map"], start)?;
                (self.mapping(next.range)?, anchor)
            }
            _ => return Err(self.error(start, "expected a value")),
        };

        if anchor != NO_ANCHOR {
            self.count_copy(&expr, start)?;
            self.anchors.insert(anchor, expr.clone());
        }
        self.depth -= 1;
        Ok(expr)
    }

    /// The name of a node's tag, which must be one of the `known`.
    fn tag(
        &self,
        tag: Option<&Tag>,
        known: &[&'static str],
        offset: usize,
    ) -> Read<Option<&'static str>> {
        let Some(tag) = tag else {
            return Ok(None);
        };
        match known
            .iter()
            .find(|name| tag.is_yaml_core_schema() && tag.suffix == **name)
        {
            Some(name) => Ok(Some(name)),
            None => Err(self.error(offset, "Terraform does not know this tag")),
        }
    }

    fn alias(&mut self, anchor: usize, range: Range<usize>) -> Read<Expr> {
        let Some(named) = self.anchors.get(&anchor).cloned() else {
            return Err(self.error(range.start, "this alias is inside what it names"));
        };
        self.count_copy(&named, range.start)?;
        Ok(Expr {
            outer: Span::of(self.file, range),
            ..named
        })
    }

    /// Counts what an anchor or an alias copies against the limits on size and depth.
    fn count_copy(&mut self, copy: &Expr, offset: usize) -> Read<()> {
        let mut waiting = vec![(copy, self.depth)];
        while let Some((expr, depth)) = waiting.pop() {
            self.copied_bytes +=
                size_of::<Expr>() + expr.literal().and_then(Value::scalar).map_or(0, str::len);
            if self.copied_bytes > MOST_COPIED_BYTES {
                return Err(self.error(offset, "aliases stand for more than 64 MB of values"));
            }
            if depth > NESTING_LIMIT {
                return Err(self.error(offset, TOO_DEEP));
            }
            waiting.extend(expr.children().into_iter().map(|child| (child, depth + 1)));
        }
        Ok(())
    }

    fn expr(&self, outer_start: usize, content: Range<usize>, kind: ExprKind) -> Expr {
        Expr {
            outer: Span::of(self.file, outer_start.min(content.start)..content.end),
            span: Span::of(self.file, content),
            kind,
        }
    }

    fn scalar(
        &self,
        mut text: &str,
        style: ScalarStyle,
        tag: Option<&str>,
        range: Range<usize>,
    ) -> Read<Expr> {
        let start = content_start(self.text, range.start).min(range.end);
        let written = &self.text[start..range.end];
        let is_quoted = matches!(style, ScalarStyle::SingleQuoted | ScalarStyle::DoubleQuoted);

        let length = if is_quoted {
            quoted_length(written)
        } else {
            written.trim_end_matches([' ', '\t', '\r', '\n']).len()
        };

        // The parser supplies a line end that the file lacks, and Terraform does not.
        let last_line = written.rsplit('\n').next().unwrap_or_default();
        let is_block = matches!(style, ScalarStyle::Literal | ScalarStyle::Folded);
        if is_block && range.end == self.text.len() && !last_line.trim().is_empty() {
            text = text.strip_suffix('\n').unwrap_or(text);
        }

        let mut kind =
            scalar::resolve(text, is_quoted, tag).map_err(|cause| self.error(start, cause))?;

        // Terraform reads a block as it does a bare word, and then makes it a string: `yes` is
        // "true".
        if is_block
            && tag.is_none()
            && let ExprKind::Literal(value) = &mut kind
            && let Some(spelled) = value.scalar()
        {
            *value = Value::string(spelled.to_owned());
        }
        Ok(self.expr(range.start, start..start + length, kind))
    }

    /// The `:` or `-` that comes next, or else an empty range.
    fn indicator(&self, symbol: char, offset: usize) -> Range<usize> {
        let start = next_token(self.text, offset);
        if self.text[start..].starts_with(symbol) {
            start..start + 1
        } else {
            offset..offset
        }
    }

    fn sequence(&mut self, opening: Range<usize>, indicator: Range<usize>) -> Read<Expr> {
        // For dashes in their key's own column, the parser points past the first dash.
        let after_indicator = content_start(self.text, next_token(self.text, indicator.end));
        let mut start = content_start(self.text, opening.start);
        if !indicator.is_empty() && self.text[after_indicator..].starts_with('-') {
            start = after_indicator;
        }
        let is_flow = self.text[start..].starts_with('[');

        let mut elements = Vec::new();
        let mut end = start;
        loop {
            let next = self.next_event()?;
            if next.event == Event::SequenceEnd {
                if is_flow {
                    end = self.closing(']', end.max(start + 1));
                }
                return Ok(self.expr(opening.start, start..end, ExprKind::List(elements)));
            }

            let element = self.node(next, self.indicator('-', end))?;
            end = end.max(element.outer.end);
            elements.push(element);
        }
    }

    /// The end of a flow collection whose last item ends at `offset`.
    fn closing(&self, bracket: char, offset: usize) -> usize {
        let after_comma = self.indicator(',', offset).end;
        self.indicator(bracket, after_comma).end
    }

    fn mapping(&mut self, opening: Range<usize>) -> Read<Expr> {
        // In `&a key: value` the anchor is the key's, and the mapping opens with nothing.
        let start = if opening.is_empty() {
            opening.start
        } else {
            content_start(self.text, opening.start)
        };
        let is_flow = self.text[start..].starts_with('{');

        let mut members = Vec::new();
        let mut end = start;
        loop {
            let next = self.next_event()?;
            if next.event == Event::MappingEnd {
                if is_flow {
                    end = self.closing('}', end.max(start + 1));
                }
                let kind = ExprKind::Object(last_of_each(members));
                return Ok(self.expr(opening.start, start..end, kind));
            }

            let key = self.key(next)?;
            let next = self.next_event()?;
            let value = self.node(next, self.indicator(':', key.outer.end))?;
            end = end.max(value.outer.end);

            if key.as_str() == Some("<<") {
                self.merge(value, &mut members)?;
            } else {
                members.push((key, value));
            }
        }
    }

    /// Reads a key. It is read as any scalar is, and then made a string, so `on:` is the key
    /// `true`.
    fn key(&mut self, next: SpannedEvent<'t>) -> Read<Expr> {
        let start = next.range.start;
        let is_scalar = matches!(next.event, Event::Scalar(..));
        let key = self.node(next, start..start)?;

        match key.literal().and_then(Value::scalar) {
            Some(name) if is_scalar => Ok(Expr {
                kind: ExprKind::Literal(Value::string(name.to_owned())),
                ..key
            }),
            _ => Err(self.error(start, "Terraform needs each key to be a string")),
        }
    }

    /// Adds the members that `<<` brings. Unlike in YAML's own rule, they override the ones above
    /// them.
    fn merge(&self, value: Expr, members: &mut Vec<(Expr, Expr)>) -> Read<()> {
        let offset = value.outer.start;
        let mappings = match value.kind {
            ExprKind::List(mappings) => mappings,
            _ => vec![value],
        };

        for mapping in mappings {
            let ExprKind::Object(merged) = mapping.kind else {
                return Err(self.error(offset, "<< takes a mapping, or a list of them"));
            };
            members.extend(merged);
        }
        Ok(())
    }
}

/// Drops each member that a later one overrides.
fn last_of_each(mut members: Vec<(Expr, Expr)>) -> Vec<(Expr, Expr)> {
    let mut seen = FxHashSet::default();
    members.reverse();
    members.retain(|(key, _)| seen.insert(key.as_str().map(str::to_owned)));
    members.reverse();
    members
}
