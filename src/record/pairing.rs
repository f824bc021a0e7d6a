//! Pairing the lines of one object with its rows, in rounds from the surest likeness to the least sure.
//!
//! ```text
//! line                          row                           paired by
//! env[0].value  of A, 1 -> 2    env[0].value  of A, 1 -> 2    position and values
//! env[0].value  of A, 1 -> 2    env[1].value  of A, 1 -> 2    values
//! env[0].value  of A, 1 -> 2    env[0].value  of A, 1 -> 3    position
//! env[0].value  of A, 1 -> 2    env[1].value  of A, 1 -> 3    element
//! env[0].value  of A, 1 -> 2    env[0].value  of B, 1 -> 2    nothing: it is another element
//! ```

use rustc_hash::FxHashMap;

use super::cells::{HiddenText, could_hide};
use super::entry::Entry;
use super::whereabouts::Whereabouts;
use crate::model::path::without_positions;
use crate::model::value::HIDDEN;
use crate::triage::subject::Fingerprint;
use crate::triage::{Reason, Status};

/// How much two entries must have in common to be paired, from the surest to the least sure.
#[derive(Clone, Copy, PartialEq)]
enum PairedBy {
    PositionAndValues,
    /// An element before it came or went.
    Values,
    Position,
    /// The same named element, which both moved and changed.
    Element,
}

/// For each fresh entry, the position of the line that it continues.
pub fn pair(lines: &[Entry], whereabouts: &[Whereabouts], fresh: &[Entry]) -> Vec<Option<usize>> {
    let mut pairing = LinePairing {
        lines,
        whereabouts,
        fresh,
        partners: vec![None; fresh.len()],
        is_taken: vec![false; lines.len()],
    };

    let order = [
        PairedBy::PositionAndValues,
        PairedBy::Values,
        PairedBy::Position,
        PairedBy::Element,
    ];
    for format in [RecordFormat::Two, RecordFormat::One] {
        for likeness in order {
            pairing.pair_by(likeness, format);
        }
    }
    pairing.pair_names_that_were_hidden();
    pairing.partners
}

/// Lines of format 1 say nothing of their object or element, and so are paired apart.
#[derive(Clone, Copy, PartialEq)]
enum RecordFormat {
    One,
    Two,
}

struct LinePairing<'p> {
    lines: &'p [Entry],
    whereabouts: &'p [Whereabouts],
    fresh: &'p [Entry],
    partners: Vec<Option<usize>>,
    is_taken: Vec<bool>,
}

impl LinePairing<'_> {
    /// Pairs what is left, where exactly one on each side is alike. A doubtful match is no match.
    fn pair_by(&mut self, likeness: PairedBy, format: RecordFormat) {
        let mut lines: FxHashMap<PairingKey, Vec<usize>> = FxHashMap::default();
        for (position, line) in self.lines.iter().enumerate() {
            let has_format = line.binding.is_some() == (format == RecordFormat::Two);
            if let Whereabouts::At(address) = &self.whereabouts[position]
                && has_format
                && !self.is_taken[position]
                && let Some(key) = pairing_key(line, address, likeness, format)
            {
                lines.entry(key).or_default().push(position);
            }
        }
        if lines.is_empty() {
            return;
        }

        let mut fresh: FxHashMap<PairingKey, Vec<usize>> = FxHashMap::default();
        for (position, entry) in self.fresh.iter().enumerate() {
            if self.partners[position].is_none()
                && let Some(key) = pairing_key(entry, &entry.address, likeness, format)
            {
                fresh.entry(key).or_default().push(position);
            }
        }

        for (key, positions) in fresh {
            let mut candidates = lines.remove(&key).unwrap_or_default();
            // Resolved lines stay behind at a position that the present one shares.
            if candidates.len() > 1 {
                candidates.retain(|&line| self.lines[line].status != Status::Resolved);
            }
            if let ([position], [line]) = (&positions[..], &candidates[..]) {
                self.partners[*position] = Some(*line);
                self.is_taken[*line] = true;
            }
        }
    }

    /// Format 1 hid keys in addresses and attributes that are shown now, or hidden another way.
    fn pair_names_that_were_hidden(&mut self) {
        for (position, line) in self.lines.iter().enumerate() {
            let was_hidden = line.address.contains(HIDDEN) || line.attribute.contains(HIDDEN);
            if self.is_taken[position] || line.binding.is_some() || !was_hidden {
                continue;
            }

            let mut candidates = (0..self.fresh.len()).filter(|&candidate| {
                let entry = &self.fresh[candidate];
                self.partners[candidate].is_none()
                    && could_hide(&line.address, &entry.address, HiddenText::Anything)
                    && could_hide(&line.attribute, &entry.attribute, HiddenText::Anything)
                    && line.cells.looks_like(&entry.cells)
            });
            if let (Some(only), None) = (candidates.next(), candidates.next()) {
                self.partners[only] = Some(position);
                self.is_taken[position] = true;
            }
        }
    }
}

/// What a line and a fresh entry must have in common to be paired.
#[derive(PartialEq, Eq, Hash)]
struct PairingKey {
    address: String,
    attribute: String,
    whole_resource: Option<Reason>,
    /// Which object does not matter here: `locate` has found the line's own at this address.
    has_object: bool,
    element: String,
    values: Option<Fingerprint>,
}

/// The key of an entry whose object is at `address`. Nothing, if `likeness` cannot pair this entry.
fn pairing_key(
    entry: &Entry,
    address: &str,
    likeness: PairedBy,
    format: RecordFormat,
) -> Option<PairingKey> {
    let own = entry.key();
    let mut key = PairingKey {
        address: address.to_owned(),
        attribute: own.attribute,
        whole_resource: own.whole_resource,
        has_object: !own.object.is_empty(),
        element: own.element,
        values: None,
    };

    let is_in_named_element = !key.element.is_empty();
    if format == RecordFormat::One {
        key.has_object = false;
        key.element.clear();
    }

    let compares_values = matches!(likeness, PairedBy::PositionAndValues | PairedBy::Values)
        || entry.cells.reason == Some(Reason::Deposed);
    if compares_values {
        key.values = Some(fingerprint_of_values(entry, format));
    }

    let may_shift = match likeness {
        PairedBy::PositionAndValues | PairedBy::Position => return Some(key),
        // Format 1 cannot say that the element with the same values is the same element.
        PairedBy::Values if format == RecordFormat::One && is_in_named_element => false,
        PairedBy::Values => {
            entry.status != Status::Resolved && entry.cells.reason != Some(Reason::Ignored)
        }
        PairedBy::Element => is_in_named_element && format == RecordFormat::Two,
    };
    if !may_shift || !entry.attribute.has_position() {
        return None;
    }

    key.attribute = without_positions(&key.attribute);
    Some(key)
}

/// The fingerprint of the values that an entry shows now, without that of the code behind them.
fn fingerprint_of_values(entry: &Entry, format: RecordFormat) -> Fingerprint {
    let mut fingerprint = match format {
        RecordFormat::One => entry.cells.as_in_format_1().fingerprint(),
        RecordFormat::Two if entry.status == Status::Changed => entry.cells.fingerprint(),
        RecordFormat::Two => entry.fingerprint.clone(),
    };
    fingerprint.of_code = None;
    fingerprint
}
