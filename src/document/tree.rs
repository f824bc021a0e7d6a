//! The tree that every format is read into.

use std::borrow::Cow;
use std::ops::Range;

use crate::model::json::offset_in;

/// How deep the lists and maps of a document may nest.
pub const DEEPEST: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DocumentFormat {
    Json,
    Yaml,
    Xml,
    /// Lines of `name = value`, with or without sections: env, INI and properties files.
    Ini,
    Url,
    /// `Server=db;User Id=app`
    ConnectionString,
}

#[derive(Debug)]
pub struct Document<'a> {
    pub format: DocumentFormat,
    pub root: DocumentNode<'a>,
    /// Where the text has words that are in no scalar, such as comments.
    pub remarks: Vec<Range<usize>>,
}

#[derive(Clone, Debug)]
pub struct DocumentNode<'a> {
    /// Where a scalar is written, without its quotes. It is empty for a list or a map.
    pub span: Range<usize>,
    pub content: Content<'a>,
    /// A YAML tag, such as `!Ref`.
    pub tag: Option<Box<str>>,
}

#[derive(Clone, Debug)]
pub enum Content<'a> {
    /// With its escapes undone. Numbers, flags and null are kept as they are spelled.
    Scalar(Cow<'a, str>),
    List(Vec<DocumentNode<'a>>),
    /// In the order of the text. A key can come more than once.
    Map(Vec<Member<'a>>),
}

pub type Member<'a> = (Cow<'a, str>, DocumentNode<'a>);

impl<'a> Document<'a> {
    pub(super) fn new(format: DocumentFormat, root: DocumentNode<'a>) -> Document<'a> {
        Document {
            format,
            root,
            remarks: Vec::new(),
        }
    }
}

impl<'a> DocumentNode<'a> {
    pub(super) fn scalar(span: Range<usize>, text: impl Into<Cow<'a, str>>) -> DocumentNode<'a> {
        DocumentNode {
            span,
            content: Content::Scalar(text.into()),
            tag: None,
        }
    }

    /// A scalar that means what it says. `part` is a slice of `text`.
    pub(super) fn verbatim(text: &str, part: &'a str) -> DocumentNode<'a> {
        DocumentNode::scalar(span_in(text, part), part)
    }

    pub(super) fn list(elements: Vec<DocumentNode<'a>>) -> DocumentNode<'a> {
        DocumentNode {
            span: 0..0,
            content: Content::List(elements),
            tag: None,
        }
    }

    pub(super) fn map(members: Vec<Member<'a>>) -> DocumentNode<'a> {
        DocumentNode {
            span: 0..0,
            content: Content::Map(members),
            tag: None,
        }
    }

    pub fn text(&self) -> Option<&str> {
        match &self.content {
            Content::Scalar(text) => Some(text),
            _ => None,
        }
    }
}

/// Where `part`, a slice of `text`, is in it.
pub(super) fn span_in(text: &str, part: &str) -> Range<usize> {
    let start = offset_in(text, part).expect("the part is a slice of the text");
    start..start + part.len()
}

/// `text` without the quotes around it, if it has a pair.
pub(super) fn unquoted(text: &str) -> &str {
    ['"', '\'']
        .into_iter()
        .find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote))
        .unwrap_or(text)
}
