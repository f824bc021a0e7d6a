//! The attribute that a row or a record line is about.

use std::fmt;
use std::ops::Deref;

use super::path::{self, Path, Segment};

/// A path inside a resource as it is printed, such as `metadata[0].labels.owner`.
///
/// It keeps the text, since every format prints that and few callers want the steps.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct AttributePath<Text = String>(Text);

impl<Text: Deref<Target = str>> AttributePath<Text> {
    pub(crate) fn new(text: Text) -> AttributePath<Text> {
        AttributePath(text)
    }

    /// Whether it names no attribute, because the row is about a whole resource or an output.
    pub fn is_whole_resource(&self) -> bool {
        self.0.is_empty()
    }

    /// The steps of the path. They know each element's live position, and not its planned one.
    pub(crate) fn path(&self) -> Path<'_> {
        Path::parse(&self.0)
    }

    /// Whether it leads through a list or a set.
    pub(crate) fn has_position(&self) -> bool {
        path::split(&self.0).any(|(segment, _)| segment.word().is_none())
    }

    /// Whether it leads into an element that live lacks, as `ingress[+0]` does.
    pub(crate) fn is_in_added_element(&self) -> bool {
        path::split(&self.0).any(|(segment, _)| matches!(segment, Segment::Added(_)))
    }
}

impl<Text: Deref<Target = str>> Deref for AttributePath<Text> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl<Text: fmt::Display> fmt::Display for AttributePath<Text> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}
