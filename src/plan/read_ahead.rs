//! Reading the entries of one section on all threads, before the scan from the top comes to them.
//!
//! JSON does not say where an entry starts until all that comes before it has been read. So the
//! section is cut into pieces, and each thread guesses: it searches its piece for what looks like
//! the start of an entry, and reads a *run* of entries from there.
//!
//! ```text
//! [{"address":"a.b",…"after":{"x":[{"address":"x.y",…}]}}},{"address":"a.c",…},{"address":"a.d",…}]
//!  ^ A                    │        ^ B                     ^ C
//!  first piece            │ second piece
//! ```
//!
//! The second piece gives two runs, of which B is no entry at all. The scan from the top takes a
//! run only if it is about to read an entry at that very byte. It takes A, which brings it to C,
//! and so B is dropped. A wrong guess costs time, but cannot change the result.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::LazyLock;

use jiter::JiterResult;
use memchr::memmem::Finder;

use crate::model::json::Reader;
use crate::parallel;

/// A section is cut into this many pieces, which keeps all threads busy to the end.
const PIECES: usize = 16;
/// A smaller piece is not worth handing over.
const SMALLEST_PIECE: usize = 16 << 10;
/// With larger pieces, a thread would wait long for another's last one.
const LARGEST_PIECE: usize = 96 << 10;

/// Terraform starts each entry with this key.
static FIRST_KEY: LazyLock<Finder> = LazyLock::new(|| Finder::new(r#""address":"#));
/// `name` is one of an entry's first keys, after at most two more addresses, `mode` and `type`.
const KEYS_UP_TO_NAME: usize = 6;

/// Reads the entry at which the reader stands.
pub trait ReadEntry<'a, Entry>: Fn(&mut Reader<'a>) -> JiterResult<Entry> + Sync {}

impl<'a, Entry, F: Fn(&mut Reader<'a>) -> JiterResult<Entry> + Sync> ReadEntry<'a, Entry> for F {}

/// The entries that were read ahead in one section.
pub struct ReadAhead<'a, Entry> {
    /// In the order of the text.
    runs: VecDeque<EntryRun<'a, Entry>>,
}

/// Entries that follow one another in an array.
struct EntryRun<'a, Entry> {
    /// From the start of the first to the end of the last.
    text: &'a str,
    entries: Vec<Entry>,
}

impl<'a, Entry: Send> ReadAhead<'a, Entry> {
    /// Reads what seem to be the entries in `section`, which may itself be a guess.
    pub fn of(section: &'a str, read_entry: &impl ReadEntry<'a, Entry>) -> Self {
        let size = (section.len() / PIECES).clamp(SMALLEST_PIECE, LARGEST_PIECE);
        let mut pieces = Vec::new();
        for start in (0..section.len()).step_by(size) {
            let end = section.ceil_char_boundary(start + size);
            pieces.push(section.ceil_char_boundary(start)..end);
        }

        let runs =
            parallel::map_large(&pieces, |piece| runs_in(section, piece.clone(), read_entry));
        ReadAhead {
            runs: runs.into_iter().flatten().collect(),
        }
    }

    /// The entries that were read, wrong guesses included.
    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.runs.iter().flat_map(|run| &run.entries)
    }

    /// Appends the run that starts where `reader` stands and jumps past it, or else reads one entry.
    pub fn read(
        &mut self,
        reader: &mut Reader<'a>,
        read_entry: &impl ReadEntry<'a, Entry>,
        entries: &mut Vec<Entry>,
    ) -> JiterResult<()> {
        let here = reader.rest().as_ptr();

        while let Some(run) = self.runs.pop_front_if(|run| run.text.as_ptr() <= here) {
            if run.text.as_ptr() == here {
                reader.advance(run.text.len());
                entries.extend(run.entries);
                return Ok(());
            }
        }

        entries.push(read_entry(reader)?);
        Ok(())
    }
}

/// Reads the entries that start within `piece`. The last may end beyond it.
fn runs_in<'a, Entry>(
    section: &'a str,
    mut piece: Range<usize>,
    read_entry: &impl ReadEntry<'a, Entry>,
) -> Vec<EntryRun<'a, Entry>> {
    let mut runs = Vec::new();

    while let Some(start) = likely_entry(section, piece.clone()) {
        // An error may only mean a wrong guess. If it is real, the scan from the top reports it.
        let Ok(run) = read_run(&section[start..], piece.end - start, read_entry) else {
            break;
        };

        piece.start = piece.end.min(start + run.text.len());
        runs.push(run);
    }
    runs
}

/// Where the first object in `piece` starts that has the first keys of an entry.
fn likely_entry(section: &str, piece: Range<usize>) -> Option<usize> {
    let text = &section[piece.clone()];

    for key_start in FIRST_KEY.find_iter(text.as_bytes()) {
        let Some(before_brace) = text[..key_start].trim_end().strip_suffix('{') else {
            continue;
        };

        let start = piece.start + before_brace.len();
        if has_name_after_type(&section[start..]) {
            return Some(start);
        }
    }
    None
}

/// A block may have the same keys as an entry, but not in this order: Terraform sorts a value's keys.
fn has_name_after_type(object: &str) -> bool {
    let keys = Reader::new(object).keys_of_leading_strings();
    let mut from_type = keys.take(KEYS_UP_TO_NAME).skip_while(|key| key != "type");

    from_type.nth(1).is_some_and(|key| key == "name")
}

/// Reads entries from the start of `text`, until their array ends or the next starts at `limit` or later.
fn read_run<'a, Entry>(
    text: &'a str,
    limit: usize,
    read_entry: &impl ReadEntry<'a, Entry>,
) -> JiterResult<EntryRun<'a, Entry>> {
    let mut reader = Reader::new(text);
    let mut entries = Vec::new();

    loop {
        entries.push(read_entry(&mut reader)?);
        let text = reader.since(text);

        if !reader.has_next_element()? || reader.position() >= limit {
            return Ok(EntryRun { text, entries });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_is_read_ahead_and_a_block_with_the_same_keys_is_not() {
        let block = r#"{"address":"10.0.0.1","mode":"static","name":"eth0","type":"ipv4"}"#;
        let module = r#"{"address":"module.m","child_modules":[],"type":"a","name":"b"}"#;
        let entry = concat!(
            r#"{"address":"module.m.a.b","previous_address":"a.b","module_address":"module.m","#,
            r#""mode":"managed","type":"a","name":"b"}"#,
        );
        let section = format!("[{block},{block},{module}],[{entry}]");

        let ahead = ReadAhead::of(&section, &Reader::raw);

        let read: Vec<&str> = ahead.entries().map(|raw| raw.text()).collect();
        assert_eq!(read, [entry]);
    }
}
