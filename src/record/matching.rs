//! Which line of the record is which row of the plan.
//!
//! A line follows its object, and within that its element, wherever they now are. So a decision on
//! `container[1].image` of dev's deployment is found again at `container[0].image` once the list is
//! reordered, and at a new address after a `moved` block, but never on prod's deployment.

use jiff::civil::Date;
use rustc_hash::{FxHashMap, FxHashSet};

use super::cells::{HiddenText, could_hide};
use super::entry::Entry;
use crate::model::path::without_positions;
use crate::model::value::HIDDEN;
use crate::model::{AttributePath, text};
use crate::parallel::map_all;
use crate::provider::counters::OBJECT_VERSIONS;
use crate::secrets::Redactor;
use crate::triage::subject::{Fingerprint, LiveObjects};
use crate::triage::{Reason, Row, Status, Triage};

/// The lines of a record, matched with the rows of a plan.
pub struct Matching {
    /// The record's lines, under the names that their rows would have today.
    pub lines: Vec<Entry>,
    /// One for each of the `lines`.
    pub whereabouts: Vec<Whereabouts>,
    pub rows: Vec<RowLine>,
}

/// A row that has a line, or would get one.
#[derive(Clone)]
pub struct RowLine {
    /// Its position among the rows.
    pub row: usize,
    /// The position of the line that it continues.
    pub old: Option<usize>,
    pub entry: Entry,
}

impl Matching {
    pub fn of(entries: &[Entry], triage: &Triage, today: Date) -> Matching {
        let lines = map_all(entries, |line| with_hidden_names(line, &triage.redactor));
        let (positions, fresh) = fresh_entries(&triage.rows, today);
        let whereabouts = locate(&lines, &fresh, &triage.rows, &triage.objects);
        let partners = pair(&lines, &whereabouts, &fresh);

        let mut rows = Vec::with_capacity(fresh.len());
        for ((row, entry), old) in positions.into_iter().zip(fresh).zip(partners) {
            rows.push(RowLine { row, old, entry });
        }
        Matching {
            lines,
            whereabouts,
            rows,
        }
    }
}

/// The line under the address and attribute that a row would have today, if more of those is hidden.
fn with_hidden_names(line: &Entry, redactor: &Redactor) -> Entry {
    let mut line = line.clone();
    line.address = redactor.address(&line.address).to_string();

    let path = line.attribute.path();
    let hidden = redactor.attribute(&path);
    if *hidden != path.text() {
        line.attribute = AttributePath::new(hidden.to_string());
    }
    line
}

/// The lines that the rows would get, with the positions of those rows.
///
/// Effects that the code gives are among them, in case they turn out to need a line of their own.
fn fresh_entries(rows: &[Row], today: Date) -> (Vec<usize>, Vec<Entry>) {
    let versions = state_versions(rows);
    let entries = map_all(rows, |row| {
        if !row.belongs_in_record() && row.expression().is_none() {
            return None;
        }

        let mut entry = Entry::of(row);
        entry.first_seen = Some(today);
        if row.drifted
            && row.impact.writes_to_the_object()
            && let Some(version) = versions.get(&*row.address)
        {
            entry.occasion.state_version = version.clone();
        }
        Some(entry)
    });

    // Should two rows ever share a key, the second gets no line, and so no decision.
    let mut keys = FxHashSet::default();
    let mut positions = Vec::new();
    let mut fresh = Vec::new();
    for (position, entry) in entries.into_iter().enumerate() {
        if let Some(entry) = entry
            && keys.insert(entry.key())
        {
            positions.push(position);
            fresh.push(entry);
        }
    }
    (positions, fresh)
}

/// For each drifted resource whose provider reports a version, a digest of the one in the state.
fn state_versions(rows: &[Row]) -> FxHashMap<&str, String> {
    let mut versions = FxHashMap::default();

    for row in rows.iter().filter(|row| row.reason == Reason::Noise) {
        if OBJECT_VERSIONS.contains(&row.attribute.path().last_key())
            && let Some(version) = row.values.state.scalar()
        {
            versions.insert(&*row.address, text::digest(version));
        }
    }
    versions
}

/// What the plan says of the object that a line is about.
#[derive(Clone, Debug, PartialEq)]
pub enum Whereabouts {
    At(String),
    /// The plan is of the same state, and the object is no longer in it.
    Gone,
    /// The plan is of other objects, or cannot show that it is not.
    Elsewhere,
}

fn locate(
    lines: &[Entry],
    fresh: &[Entry],
    rows: &[Row],
    objects: &LiveObjects,
) -> Vec<Whereabouts> {
    let moves = pending_moves(lines, fresh, rows);

    let locate_one = |line: &Entry| {
        let after_moves = moves.get(&*line.address).copied().unwrap_or(&line.address);
        let Some(binding) = &line.binding else {
            return Whereabouts::At(after_moves.to_owned());
        };

        let is_same_state = objects.holds(&binding.landmarks) > 0;
        let is_other_state = !is_same_state && !binding.landmarks.is_empty();
        if is_other_state && !binding.object.is_unique() {
            return Whereabouts::Elsewhere;
        }
        if binding.object.is_none() {
            return Whereabouts::At(after_moves.to_owned());
        }

        match objects.address_of(&binding.object, after_moves) {
            Some(address) => Whereabouts::At(address.to_owned()),
            None if is_same_state => Whereabouts::Gone,
            None => Whereabouts::Elsewhere,
        }
    };
    lines.iter().map(locate_one).collect()
}

/// The moves that the record has not followed yet. Following one twice would undo a swap.
fn pending_moves<'r>(
    lines: &[Entry],
    fresh: &[Entry],
    rows: &'r [Row],
) -> FxHashMap<&'r str, &'r str> {
    let is_move = |entry: &&Entry| {
        entry.cells.reason == Some(Reason::Move) && entry.status != Status::Resolved
    };
    let as_move = |entry: &Entry| (entry.address.clone(), entry.cells.fingerprint());
    let recorded: FxHashSet<_> = lines.iter().filter(is_move).map(as_move).collect();

    let mut followed = FxHashSet::default();
    for entry in fresh.iter().filter(is_move) {
        if recorded.contains(&as_move(entry)) {
            followed.insert(entry.address.as_str());
        }
    }

    let mut moves = FxHashMap::default();
    for row in rows {
        if row.reason == Reason::Move
            && !followed.contains(&*row.address)
            && let Some(from) = row.values.state.as_str()
        {
            moves.insert(from, &*row.address);
        }
    }
    moves
}

/// How much two entries must have in common to be paired, from the surest to the least sure.
#[derive(Clone, Copy, PartialEq)]
enum Likeness {
    PositionAndValues,
    /// An element before it came or went.
    Values,
    Position,
    /// The same named element, which both moved and changed.
    Element,
}

/// For each fresh entry, the position of the line that it continues.
fn pair(lines: &[Entry], whereabouts: &[Whereabouts], fresh: &[Entry]) -> Vec<Option<usize>> {
    let mut pairing = Pairing {
        lines,
        whereabouts,
        fresh,
        partners: vec![None; fresh.len()],
        is_taken: vec![false; lines.len()],
    };

    let order = [
        Likeness::PositionAndValues,
        Likeness::Values,
        Likeness::Position,
        Likeness::Element,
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

struct Pairing<'p> {
    lines: &'p [Entry],
    whereabouts: &'p [Whereabouts],
    fresh: &'p [Entry],
    partners: Vec<Option<usize>>,
    is_taken: Vec<bool>,
}

impl Pairing<'_> {
    /// Pairs what is left, where exactly one on each side is alike. A doubtful match is no match.
    fn pair_by(&mut self, likeness: Likeness, format: RecordFormat) {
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
    /// Which object does not matter here: [`locate`] has found the line's own at this address.
    has_object: bool,
    element: String,
    values: Option<Fingerprint>,
}

/// The key of an entry whose object is at `address`. Nothing, if `likeness` cannot pair this entry.
fn pairing_key(
    entry: &Entry,
    address: &str,
    likeness: Likeness,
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

    let compares_values = matches!(likeness, Likeness::PositionAndValues | Likeness::Values)
        || entry.cells.reason == Some(Reason::Deposed);
    if compares_values {
        key.values = Some(fingerprint_of_values(entry, format));
    }

    let may_shift = match likeness {
        Likeness::PositionAndValues | Likeness::Position => return Some(key),
        // Format 1 cannot say that the element with the same values is the same element.
        Likeness::Values if format == RecordFormat::One && is_in_named_element => false,
        Likeness::Values => {
            entry.status != Status::Resolved && entry.cells.reason != Some(Reason::Ignored)
        }
        Likeness::Element => is_in_named_element && format == RecordFormat::Two,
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
