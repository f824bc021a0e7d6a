//! YAML in a planned value. Several documents in one text are a list.
//!
//! `hcl::yaml` reads YAML too, with the same parser, for another purpose. It must give just what
//! `yamldecode` does, so it types scalars, expands aliases and refuses unknown tags. This reader takes
//! whatever a provider may hold, such as `!Ref`, and keeps the comments, where a secret could be.

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::FxHashMap;
use saphyr_parser::{Event, Parser, ScalarStyle, Tag};

use super::tree::{Content, DEEPEST, Document, DocumentFormat, DocumentNode, span_in};
use super::yaml_positions::{Offsets, quoted_length};

/// An alias is followed only to a scalar this short, so that a small text never makes a large tree.
const LONGEST_ALIASED: usize = 256;

pub fn read(text: &str) -> Option<Document<'_>> {
    let body = text.trim_start_matches('\u{feff}');
    if !opens_like_yaml(body) {
        return None;
    }

    let offsets = Offsets::of(body);
    let byte = |marker| text.len() - body.len() + offsets.byte(marker);

    let mut builder = TreeBuilder::new(text);
    for event in Parser::new_from_str(body) {
        let (event, span) = event.ok()?;
        let start = byte(span.start);
        builder.take(event, start..byte(span.end).max(start))?;
    }
    builder.finish()
}

/// Whether the first line that counts opens a list or has a key of one word. Parsing would not tell,
/// since nearly any text is valid YAML.
pub fn opens_like_yaml(text: &str) -> bool {
    if text.starts_with("#!") {
        return false;
    }

    let mut lines = text.lines().map(str::trim);
    let Some(first) = lines.find(|line| !line.is_empty() && !line.starts_with('#')) else {
        return false;
    };
    let word = first.split_whitespace().next().unwrap_or_default();
    word.ends_with(':') || matches!(word, "-" | "---" | "{")
}

/// Makes a tree of the parser's events.
struct TreeBuilder<'a> {
    text: &'a str,
    /// The children of each collection that is still open, below the stream's own documents.
    open: Vec<Vec<DocumentNode<'a>>>,
    /// The tag of each of those collections.
    open_tags: Vec<Option<Box<str>>>,
    anchored: FxHashMap<usize, DocumentNode<'a>>,
    remarks: Vec<Range<usize>>,
    last_scalar_end: usize,
}

impl<'a> TreeBuilder<'a> {
    fn new(text: &'a str) -> TreeBuilder<'a> {
        TreeBuilder {
            text,
            open: vec![Vec::new()],
            open_tags: Vec::new(),
            anchored: FxHashMap::default(),
            remarks: Vec::new(),
            last_scalar_end: 0,
        }
    }

    /// Adds one event to the tree, or gives `None` if the text is to be taken for no document.
    fn take(&mut self, event: Event<'a>, span: Range<usize>) -> Option<()> {
        let node = match event {
            Event::SequenceStart(_, tag) | Event::MappingStart(_, tag) => {
                self.open.push(Vec::new());
                self.open_tags.push(spelled(tag));
                return (self.open.len() <= DEEPEST).then_some(());
            }
            Event::SequenceEnd => DocumentNode {
                tag: self.open_tags.pop()?,
                ..DocumentNode::list(self.open.pop()?)
            },
            Event::MappingEnd => {
                let children = self.open.pop()?;
                DocumentNode {
                    tag: self.open_tags.pop()?,
                    ..self.map(children)?
                }
            }
            Event::Scalar(value, style, anchor, tag) => DocumentNode {
                tag: spelled(tag),
                ..self.scalar(value, style, anchor, span)
            },
            Event::Alias(anchor) => match self.anchored.get(&anchor) {
                Some(scalar) => scalar.clone(),
                None => DocumentNode::verbatim(self.text, &self.text[span]),
            },
            _ => return Some(()),
        };

        self.open.last_mut()?.push(node);
        Some(())
    }

    fn scalar(
        &mut self,
        value: Cow<'a, str>,
        style: ScalarStyle,
        anchor: usize,
        span: Range<usize>,
    ) -> DocumentNode<'a> {
        if value.is_empty() {
            return DocumentNode::scalar(span.start..span.start, "");
        }

        let whole = without_properties(self.text[span].trim());
        let written = match style {
            ScalarStyle::Plain => whole,
            ScalarStyle::SingleQuoted | ScalarStyle::DoubleQuoted => between_quotes(whole),
            ScalarStyle::Literal | ScalarStyle::Folded => {
                let header = whole.find(['\r', '\n']).unwrap_or(whole.len());
                whole[header..].trim_start()
            }
        };

        let node = DocumentNode::scalar(span_in(self.text, written), value);
        self.note_comments_before(node.span.start);
        self.last_scalar_end = node.span.end;

        if anchor != 0 && written.len() <= LONGEST_ALIASED {
            self.anchored.insert(anchor, node.clone());
        }
        node
    }

    /// `children` are keys and values in turn.
    fn map(&mut self, children: Vec<DocumentNode<'a>>) -> Option<DocumentNode<'a>> {
        let mut members = Vec::with_capacity(children.len() / 2);
        let mut children = children.into_iter();

        while let (Some(key), Some(value)) = (children.next(), children.next()) {
            // `{{ name }}` parses as a map with a map for a key, and is really a template.
            let Content::Scalar(name) = key.content else {
                return None;
            };
            if name.contains(' ') {
                self.remarks.push(key.span);
            }
            members.push((name, value));
        }
        Some(DocumentNode::map(members))
    }

    /// Notes the comments since the last scalar, which the parser skips. There a `#` can only start one.
    fn note_comments_before(&mut self, end: usize) {
        let gap = self.text.get(self.last_scalar_end..end).unwrap_or_default();
        for line in gap.lines() {
            if let Some((_, comment)) = line.split_once('#') {
                self.remarks.push(span_in(self.text, comment));
            }
        }
    }

    fn finish(mut self) -> Option<Document<'a>> {
        self.note_comments_before(self.text.len());

        let mut documents = self.open.pop()?;
        let root = match documents.len() {
            1 => documents.pop()?,
            _ => DocumentNode::list(documents),
        };
        root.text().is_none().then_some(Document {
            format: DocumentFormat::Yaml,
            root,
            remarks: self.remarks,
        })
    }
}

fn spelled(tag: Option<Cow<Tag>>) -> Option<Box<str>> {
    tag.map(|tag| tag.to_string().into())
}

/// Cuts off the `&anchor` and the `!tag`, which the parser's span of a scalar takes in.
fn without_properties(mut written: &str) -> &str {
    while written.starts_with(['&', '!']) {
        let Some((_, rest)) = written.split_once(char::is_whitespace) else {
            break;
        };
        written = rest.trim_start();
    }
    written
}

/// The inside of a quoted scalar. The parser's span can run on over a comment.
fn between_quotes(written: &str) -> &str {
    let quoted = &written[..quoted_length(written)];
    quoted
        .get(1..quoted.len().saturating_sub(1))
        .unwrap_or(written)
}
