//! Putting a decision on lines of the record.

use jiff::civil::Date;

use super::{Entry, Record};
use crate::filter::Filter;
use crate::model::date::has_expired;
use crate::model::{Pattern, text};
use crate::triage::{Decision, Status};

#[derive(Clone, Debug)]
pub struct Choice {
    pub decision: Decision,
    pub note: Option<String>,
    pub owner: Option<String>,
    pub until: Option<Date>,
}

impl Entry {
    /// Decides on the values that the line shows now, or says what the decision lacks.
    pub fn decide(&mut self, choice: &Choice, today: Date) -> Result<(), &'static str> {
        let mut decided = self.clone();
        let renews = self
            .user
            .decision
            .is_none_or(|earlier| earlier == choice.decision);
        if choice.decision == Decision::Accept && !renews && choice.note.is_none() {
            return Err("accept needs a note");
        }
        let typed = |given: &Option<String>, old: &str| {
            given.as_ref().map_or(old.to_owned(), |given| {
                text::inert_cell(given.trim()).into_owned()
            })
        };
        decided.user.note = typed(&choice.note, &self.user.note);
        decided.user.owner = typed(&choice.owner, &self.user.owner);
        decided.user.until = choice.until.or(self
            .user
            .until
            .filter(|_| renews && !has_expired(self.user.until, today)));
        (decided.user.decision, decided.user.decided_on) = (Some(choice.decision), Some(today));
        if matches!(self.status, Status::Changed | Status::Reopened) {
            (decided.fingerprint, decided.status) = (self.fingerprint_of_cells(), Status::Open);
        }
        match decided.lack(choice.decision, self.hides()) {
            Some(lack) => Err(lack),
            None => {
                *self = decided;
                Ok(())
            }
        }
    }

    pub fn awaits_decision(&self, today: Date) -> bool {
        self.status != Status::Resolved
            && (self.user.decision.is_none() || self.void_because(self.hides(), today).is_some())
    }
}

/// The lines that a `decide` command means.
pub struct Selection {
    pub positions: Vec<usize>,
    /// The address was spelled out, so the person knows which decision they replace.
    pub is_exact: bool,
}

impl Record {
    pub fn select(&self, address: &str, attribute: Option<&str>, filter: &Filter) -> Selection {
        let in_plan = || {
            self.entries
                .iter()
                .enumerate()
                .filter(|(_, entry)| entry.status != Status::Resolved)
        };
        // A key can hold `*` or `?`, and a pasted command must not reach its neighbours.
        let is_exact = in_plan().any(|(_, entry)| entry.address == address);
        let names_attribute = in_plan().any(|(_, entry)| Some(&*entry.attribute) == attribute);
        let (addresses, attributes) = (
            Pattern::new(address),
            Pattern::new(attribute.unwrap_or("*")),
        );
        let meant = in_plan().filter(|(_, entry)| {
            (if is_exact {
                entry.address == address
            } else {
                addresses.matches(&entry.address)
            }) && (if names_attribute {
                Some(&*entry.attribute) == attribute
            } else {
                attributes.matches(&entry.attribute)
            }) && filter.keeps(|field| entry.field(field))
        });
        Selection {
            positions: meant.map(|(position, _)| position).collect(),
            is_exact,
        }
    }
}
