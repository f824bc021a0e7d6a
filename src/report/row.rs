//! The one view of a row, from which every format prints it.
//!
//! Making a view allocates nothing for most rows. What costs more, such as spelling the values, is
//! a method, so that it is done only for rows that are printed.

use std::borrow::Cow;
use std::hash::BuildHasher;

use jiff::civil::Date;
use rustc_hash::FxBuildHasher;

use super::section::{Question, Section, ViewContext, overwrites_a_value};
use super::sentences;
use super::values::ShownValues;
use crate::gate::FailOn;
use crate::model::text;
use crate::triage::{Class, Decision, Impact, Part, Precedent, Reason, Row};

pub struct RowView<'r> {
    /// Its address, attribute and origin are printed as they are.
    pub row: &'r Row,
    /// The kinds of `check` that it fails.
    pub fails: &'r [FailOn],
    pub section: Section,
    /// What the row means, in plain words. Rows with one cause have the same sentence.
    pub sentence: Cow<'r, str>,
    /// What to do about it, as a phrase. Nothing, where all is as it was meant.
    pub next_move: Option<&'r str>,
    /// Apply would adopt this object only to destroy it, which every format shouts.
    pub destroys_an_import: bool,
    /// Whether the author of a pull request meant it.
    is_intended: bool,
    context: &'r ViewContext,
}

/// How bad a row is. The worst is the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Severity {
    spares_imports: bool,
    effect: Section,
    impact: Impact,
    reason: Reason,
}

impl<'r> RowView<'r> {
    pub fn new(row: &'r Row, fails: &'r [FailOn], context: &'r ViewContext) -> RowView<'r> {
        let section = context.section(row);
        let is_intended = row.is_intended();

        let destroys_an_import = context.destroys_an_import(row);
        let next_move = if destroys_an_import && row.diagnosis().is_none() {
            Some("do not apply until the plan no longer replaces it")
        } else if !fails.is_empty() && context.awaits_a_merge(row) {
            Some("merge or rebase first, since this may be a newer change that the branch lacks")
        } else {
            next_move(row, is_intended)
        };

        RowView {
            row,
            fails,
            section,
            sentence: sentence(row, is_intended),
            next_move,
            destroys_an_import,
            is_intended,
            context,
        }
    }

    /// What goes before the sentence, in capitals.
    pub fn alarm(&self) -> Option<&'static str> {
        self.destroys_an_import
            .then_some(sentences::DESTROYED_IMPORT)
    }

    /// The row's words in `--filter` and the manual: `out-of-band · edited`.
    ///
    /// Nothing in a pull request is called a mistake, so there some rows have no tag.
    pub fn tag(&self) -> Option<String> {
        let class = self.row.class();
        let is_pull_request = self.context.question == Question::PullRequest;
        let diagnosis = self.row.diagnosis();

        if self.is_intended || (is_pull_request && class == Class::ConstructMistake) {
            return diagnosis.map(|diagnosis| diagnosis.to_string());
        }
        Some(match diagnosis {
            Some(diagnosis) => format!("{class} · {diagnosis}"),
            None => format!("{class} · {}", self.row.reason),
        })
    }

    /// What the evidence adds to the sentence: `only list order differs from live`.
    pub fn detail(&self) -> Option<Cow<'r, str>> {
        let row = self.row;
        if row.diagnosis().is_some() || (self.is_intended && row.causes.is_empty()) {
            return None;
        }

        if !row.undone_parts.is_empty() {
            let parts = text::some_of(&row.undone_parts, 3);
            let why = "neither commit's code gives what is live";
            return Some(format!("not from this change: {why} for {parts}").into());
        }

        // Drift speaks for itself. Any other row needs a word on why it is not the pull request's.
        if let Some(precedent) = row.precedent().filter(|why| *why != Precedent::Drifted) {
            return Some(precedent.remark().into());
        }

        let explanation = match row.explanation() {
            Cow::Borrowed(explanation) => explanation,
            with_causes => return Some(with_causes),
        };
        let Some(rest) = explanation.strip_prefix(row.reason.meaning()) else {
            return Some(explanation.into());
        };
        let rest = rest
            .trim_start_matches([' ', ',', '('])
            .trim_end_matches(')');
        (!rest.is_empty()).then_some(rest.into())
    }

    /// What is printed before its values: mostly its attribute, as in `env[3].value (POOL_SIZE)`.
    /// It is empty if it has no values.
    pub fn label(&self) -> Cow<'r, str> {
        let attribute: &str = &self.row.attribute;
        match (self.row.reason, &self.row.element) {
            (Reason::Move, _) => "address".into(),
            (Reason::Output, _) => "value".into(),
            (_, Some(element)) => format!("{attribute} ({element})").into(),
            (_, None) => attribute.into(),
        }
    }

    /// Its values as they are printed, each in at most `width` characters.
    pub fn values(&self, width: usize, most_parts: usize) -> ShownValues {
        ShownValues::of(self.row, width, most_parts)
    }

    /// What happens to the resource, where the live object is lost.
    pub fn fate(&self) -> Option<&'static str> {
        match self.row.impact {
            _ if self.destroys_an_import => Some("IMPORTED, THEN DESTROYED"),
            Impact::Replace => Some("replaced"),
            Impact::Destroy => Some("destroyed"),
            _ => None,
        }
    }

    /// The day on which the record first had the row, unless that is today.
    pub fn since(&self) -> Option<Date> {
        let first_seen = self.row.history?.first_seen;
        first_seen.filter(|day| *day != self.context.today)
    }

    /// The decision on the row and what became of it: `decided accept; note: for the sale`.
    pub fn decision(&self) -> Option<String> {
        let row = self.row;
        let recorded = row.recorded.as_deref()?;

        let mut words = match (recorded.decision, recorded.void_because) {
            (Some(decision), Some(why)) => format!("was decided {decision}, but {why}"),
            (Some(decision), None) => format!("decided {decision}"),
            (None, _) => "undecided".to_owned(),
        };
        if let Some(until) = recorded.until {
            words += &format!("; until {until}");
        }
        if !recorded.owner.is_empty() {
            words += &format!("; owner: {}", recorded.owner);
        }
        if !recorded.note.is_empty() {
            words += &format!("; note: {}", recorded.note);
        }

        let lacks_its_entry = recorded.decision == Some(Decision::Ignore)
            && row.reason != Reason::Ignored
            && row.can_be_ignored();
        if lacks_its_entry {
            words += &format!("; add ignore_changes = [{}]", row.ignore_entry());
        }
        Some(words)
    }

    /// `fails pending and drift`
    pub fn failure(&self) -> Option<String> {
        // No `--fail-on` has this word, so it would tell the reader nothing.
        if self.fails == [FailOn::Undo] {
            return Some("fails the check".to_owned());
        }

        let kinds: Vec<&str> = self.fails.iter().map(Into::into).collect();
        (!kinds.is_empty()).then(|| format!("fails {}", text::and_list(&kinds)))
    }

    pub fn severity(&self) -> Severity {
        Severity {
            spares_imports: !self.destroys_an_import,
            effect: Section::by_effect(self.row),
            impact: self.row.impact,
            reason: self.row.reason,
        }
    }

    /// A hash of all that a report says once for the rows of one cause.
    pub(super) fn cause(&self) -> u64 {
        let row = self.row;
        let place = (
            self.section,
            row.impact,
            self.destroys_an_import,
            self.fails,
        );

        if let Some(diagnosis) = row.diagnosis() {
            return FxBuildHasher.hash_one((place, diagnosis, row.class(), self.next_move));
        }

        // All that a pull request means to update is one thing to its reader.
        let reason = (!self.is_intended).then_some(row.reason);
        FxBuildHasher.hash_one((place, reason, &self.sentence, self.next_move))
    }

    /// A hash of what makes rows of different resources the same row.
    pub fn likeness(&self) -> u64 {
        let row = self.row;

        // A whole resource's values only name it.
        let values = (!self.label().is_empty()).then_some(&row.values);
        let diagnosis = row.diagnosis().map(|_| (&self.sentence, self.next_move));
        FxBuildHasher.hash_one((
            (row.impact, row.reason, self.label(), values, diagnosis),
            (
                row.hunks_among_secrets(),
                &row.recorded,
                self.since(),
                self.detail(),
            ),
        ))
    }
}

fn sentence(row: &Row, is_intended: bool) -> Cow<'_, str> {
    if row.diagnosis().is_some() {
        return sentences::from_phrase(&row.explanation()).into();
    }
    if is_intended && let Some(sentence) = sentences::of_intended_change(row) {
        return sentence.into();
    }
    if row.impact == Impact::Effect && overwrites_a_value(row) {
        return sentences::EDIT_LOST_TO_AN_UNKNOWN.into();
    }
    sentences::of_reason(row.reason, row.impact).into()
}

fn next_move(row: &Row, is_intended: bool) -> Option<&str> {
    use Reason::{Forget, Move, Output, Sensitivity};

    let writes = row.impact.changes_the_object();
    let part = row.part_in_pull_request();

    Some(match row.decision() {
        Some(Decision::Accept) if overwrites_a_value(row) => sentences::ACCEPT_DOES_NOT_PROTECT,
        Some(Decision::Accept) if !row.impact.destroys() || part.is_some() => return None,
        Some(Decision::Ignore) if row.reason == Reason::Ignored => return None,
        _ if row.diagnosis().is_some() => row.next_move(),
        _ if part == Some(Part::Destroys) => "if that is meant, accept it with a note",
        _ if is_intended || part == Some(Part::LeftAlone) => return None,
        Some(Decision::Revert) if writes => "apply, as was decided",
        Some(Decision::Code) if writes => "change the code, as was decided",
        Some(Decision::Ignore) if writes => "add the ignore_changes entry, as was decided",
        _ if part == Some(Part::AlsoUndone) && row.impact == Impact::Create => {
            "take it out of the code if it should not exist, or decide revert to let apply create it"
        }
        _ if part == Some(Part::AlsoUndone) => {
            "put the live value in the code to keep it, or decide revert to let apply undo it"
        }
        _ if matches!(row.reason, Move | Forget | Output | Sensitivity) => return None,
        _ => row.next_move(),
    })
}
