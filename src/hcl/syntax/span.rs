//! Places in files.

use std::ops::Range;

/// A range of a file. An empty one only says roughly where, as inside a JSON string.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    /// The file's number among those that have been read.
    pub file: u32,
    pub start: usize,
    pub end: usize,
}

impl Span {
    /// The span of what is written in no file.
    pub const NOWHERE: Span = Span {
        file: u32::MAX,
        start: 0,
        end: 0,
    };

    pub fn of(file: u32, range: Range<usize>) -> Span {
        Span {
            file,
            start: range.start,
            end: range.end,
        }
    }

    pub fn range(self) -> Range<usize> {
        self.start..self.end
    }

    /// Whether it has the very bytes of something, so that an edit can replace them.
    pub fn is_exact(self) -> bool {
        self.start < self.end
    }

    /// Whether all of `inner` lies in it.
    pub fn holds(self, inner: Span) -> bool {
        self.file == inner.file && self.start <= inner.start && inner.end <= self.end
    }

    /// From the start of this span to the end of `last`.
    pub fn through(self, last: Span) -> Span {
        Span {
            end: last.end,
            ..self
        }
    }
}
