//! Putting a decision on lines of the record.

use anyhow::{Result, bail};
use jiff::civil::Date;
use rustc_hash::FxHashMap;

use super::Record;
use super::entry::Entry;
use crate::filter::{Field, Filter};
use crate::model::date::has_expired;
use crate::model::{Pattern, text};
use crate::triage::{Decision, Status, Void};

/// A decision, and the cells that go with it. One that is not given stays as it is.
#[derive(Clone, Debug)]
pub struct Choice {
    pub decision: Decision,
    pub note: Option<String>,
    pub owner: Option<String>,
    pub until: Option<Date>,
}

impl Entry {
    /// Decides on the values that the line shows now, or says what the decision lacks.
    pub fn decide(&mut self, choice: &Choice, today: Date) -> Result<(), Void> {
        // The note on a `revert` is no reason to accept.
        let renews = self.user.decision.is_none_or(|old| old == choice.decision);
        if choice.decision == Decision::Accept && !renews && choice.note.is_none() {
            return Err(Void::NeedsNote);
        }

        let mut decided = self.clone();
        let user = &mut decided.user;
        if let Some(note) = &choice.note {
            user.note = text::inert_cell(note.trim()).into_owned();
        }
        if let Some(owner) = &choice.owner {
            user.owner = text::inert_cell(owner.trim()).into_owned();
        }
        if choice.until.is_some() || !renews || has_expired(user.until, today) {
            user.until = choice.until;
        }
        user.decision = Some(choice.decision);
        user.decided_on = Some(today);

        if !matches!(self.status, Status::Open | Status::Resolved) {
            decided.fingerprint = self.fingerprint_of_cells();
            decided.status = Status::Open;
        }

        // A replacement or a destroy can be accepted, for the gate of a pull request.
        let lack = decided.lack(choice.decision);
        if let Some(lack) = lack.filter(|lack| *lack != Void::Destroys) {
            return Err(lack);
        }
        *self = decided;
        Ok(())
    }
}

/// The lines that a `decide` command means.
pub struct Selection {
    pub positions: Vec<usize>,
    /// One address is meant.
    pub is_exact: bool,
    /// The rows were spelled out with no `=`, so the person knows which decision they replace.
    pub may_replace: bool,
}

impl Record {
    /// The lines that `decide ADDRESS ATTRIBUTE --filter …` means. `stack` is the name of the
    /// record's stack, which the filter can ask for.
    pub fn select(
        &self,
        address: &str,
        attribute: Option<&str>,
        filter: &Filter,
        stack: &str,
        today: Date,
    ) -> Result<Selection> {
        let mut in_plan = Vec::from_iter(self.entries.iter().enumerate());
        in_plan.retain(|(_, entry)| entry.status != Status::Resolved);

        let names_the_address = keep_named(&mut in_plan, Field::Address, address);
        let is_exact = names_the_address || Pattern::new(address).exact_text().is_some();
        let names_the_attribute =
            attribute.is_some_and(|name| keep_named(&mut in_plan, Field::Attribute, name));
        in_plan.retain(|(_, entry)| filter.keeps(*entry, stack));

        // An address alone means its undecided rows, while it has any.
        let means_them_all =
            attribute.is_none() && !in_plan.iter().any(|(_, line)| line.awaits_decision(today));
        let may_replace = names_the_address && (names_the_attribute || means_them_all);

        // One record can hold the same row of several environments, and a decision is for one.
        let mut by_name: FxHashMap<String, Vec<(usize, &Entry)>> = FxHashMap::default();
        for (position, entry) in in_plan {
            by_name
                .entry(entry.name())
                .or_default()
                .push((position, entry));
        }

        let mut positions = Vec::new();
        for (name, mut lines) in by_name {
            if has_several_objects(&lines)
                && lines.iter().any(|(_, line)| line.awaits_decision(today))
            {
                lines.retain(|(_, line)| line.awaits_decision(today));
            }
            if has_several_objects(&lines) && is_exact {
                let objects = lines.iter().map(|(_, line)| line.word(Field::Object));
                bail!(
                    "{name} is recorded for several objects: {}. Name one with --filter object:NAME, \
                     or give each environment its own record with [[stack]] in tftriage.toml.",
                    text::some_of(&Vec::from_iter(objects), 4)
                );
            }
            positions.extend(lines.iter().map(|(position, _)| position));
        }

        positions.sort_unstable();
        Ok(Selection {
            positions,
            is_exact,
            may_replace,
        })
    }
}

/// Keeps the lines whose field is `wanted`, and says whether there are any. Failing that, it keeps
/// those that match `wanted` as a pattern. A key can hold `*`, and a pasted command must not reach
/// its neighbours.
fn keep_named(lines: &mut Vec<(usize, &Entry)>, field: Field, wanted: &str) -> bool {
    let is_exact = lines.iter().any(|(_, line)| line.word(field) == wanted);
    if is_exact {
        lines.retain(|(_, line)| line.word(field) == wanted);
    } else {
        let pattern = Pattern::new(wanted);
        lines.retain(|(_, line)| pattern.matches(line.word(field)));
    }
    is_exact
}

fn has_several_objects(lines: &[(usize, &Entry)]) -> bool {
    let mut pairs = lines.windows(2);
    pairs.any(|pair| pair[0].1.object() != pair[1].1.object())
}
