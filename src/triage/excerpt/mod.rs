//! Showing what differs between long values. This sees only values that are already redacted.
//!
//! ```text
//! hunks    a part that differs, and how much it matters
//! strings  opening three strings, to find their hunks
//! keys     the parts of documents, key by key
//! lines    the parts of other texts, line by line, from the runs that `runs` finds
//! trail    what a part is called
//! cells    three values, each cut to one short line
//! ```
//!
//! The record stores cells, but a fingerprint takes only the digest of a value that was cut. So the
//! stored format fixes *whether* a value is cut, at [`CELL_WIDTH`], and what is shown of it may change.

mod cells;
mod hunks;
mod keys;
mod lines;
mod runs;
mod strings;
#[cfg(test)]
mod tests;
mod trail;

pub use cells::{CELL_WIDTH, CommonEnds, cells, cells_of_hunks, common_ends};
pub use hunks::{Hunk, Weight};
pub use strings::{hunks, hunks_among_secrets};
