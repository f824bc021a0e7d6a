//! The sections of a report, and which of them a row belongs in.
//!
//! That depends on what the reader has come to learn. After an import it is what apply would do,
//! at night it is what is new, and in a pull request it is what the change does.

use jiff::ToSpan;
use jiff::civil::Date;
use rustc_hash::FxHashSet;

use crate::secrets::SafeText;
use crate::triage::{Decision, Diagnosis, Impact, Part, Precedent, Reason, Row, Void};

/// A decision that ends within this many days is pointed out.
const NOTICE_DAYS: i64 = 14;

/// In the order in which they are printed. No report has them all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Section {
    New,
    Changed,
    Expiring,
    Danger,
    ThisChange,
    AlsoUndone,
    Reset,
    Disagree,
    Create,
    Known,
    AcceptedButUndone,
    Defaults,
    Unknown,
    LeftAlone,
    Bookkeeping,
    Accepted,
}

impl Section {
    pub fn title(self) -> &'static str {
        match self {
            Section::New => "New",
            Section::Changed => "Changed, or its decision no longer counts",
            Section::Expiring => "Decisions that expire within two weeks",
            Section::Danger => "Apply would replace or destroy",
            Section::ThisChange => "What this change does",
            Section::AlsoUndone => "What its apply would also undo",
            Section::Reset => "Apply would reset live settings",
            Section::Disagree => "The code disagrees with live",
            Section::Create => "Apply would create",
            Section::Known => "Known",
            Section::AcceptedButUndone => "Accepted, but apply would reset the live value",
            Section::Defaults => "The provider would fill in",
            Section::Unknown => "Known only after apply",
            Section::LeftAlone => "Changed outside Terraform, and left alone",
            Section::Bookkeeping => "Bookkeeping",
            Section::Accepted => "Accepted",
        }
    }

    /// Whether a format may hide it behind a click. Apply undoes nothing that is in such a section.
    pub fn may_be_folded(self) -> bool {
        matches!(
            self,
            Section::Defaults
                | Section::Unknown
                | Section::LeftAlone
                | Section::Bookkeeping
                | Section::Accepted
        )
    }

    /// The section that says what apply does about a row, whatever the team has said of it.
    pub fn by_effect(row: &Row) -> Section {
        use Reason::*;

        match (row.impact, row.reason) {
            (Impact::Replace | Impact::Destroy, _) => Section::Danger,
            (Impact::Create, _) => Section::Create,
            (Impact::State, _) => Section::Bookkeeping,
            (Impact::None, _) => Section::LeftAlone,
            (_, Overwrites | Omitted | Edited | AlsoDrifted) => Section::Reset,
            (_, Upstream) if row.drifted => Section::Reset,
            (_, DefaultTags) if !row.values.live.is_empty() => Section::Reset,
            (_, Fills | Empty | DefaultTags) => Section::Defaults,
            (_, Upstream | Replaced | Recomputed) => Section::Unknown,
            _ => Section::Disagree,
        }
    }
}

/// What the reader of a report has come to learn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Question {
    /// What would apply do? There is no record to compare with.
    #[default]
    Plan,
    /// What is new since the record was written?
    News,
    /// What does this change do, and what else would its apply do?
    PullRequest,
}

/// What the view of a row needs to know of the report around it.
#[derive(Clone, Debug)]
pub struct ViewContext {
    pub question: Question,
    pub today: Date,
    /// The pull request's branch lacks newer changes to this stack's code.
    pub(super) is_behind: bool,
    /// The last day that counts as soon.
    horizon: Date,
    /// The resources that the plan both imports and replaces.
    doomed_imports: FxHashSet<SafeText>,
}

impl ViewContext {
    pub fn new<'r>(
        question: Question,
        rows: impl Iterator<Item = &'r Row>,
        today: Date,
    ) -> ViewContext {
        let mut destroyed = FxHashSet::default();
        let mut doomed_imports = FxHashSet::default();

        // Rows are sorted worst first, so a resource's replacement comes before its import.
        for row in rows {
            if row.impact.destroys() {
                destroyed.insert(&row.address);
            } else if destroyed.is_empty() {
                break;
            } else if row.reason == Reason::Import && destroyed.contains(&row.address) {
                doomed_imports.insert(row.address.clone());
            }
        }

        ViewContext {
            question,
            today,
            is_behind: false,
            horizon: today.saturating_add(NOTICE_DAYS.days()),
            doomed_imports,
        }
    }

    /// Whether the row may only be a newer change of the base's, which a merge would bring in.
    pub(super) fn awaits_a_merge(&self, row: &Row) -> bool {
        let is_in_the_base = matches!(
            row.precedent(),
            Some(Precedent::SameAtBase | Precedent::PartlyAtBase)
        );
        self.is_behind && is_in_the_base
    }

    /// Whether apply would adopt a live object only to destroy it.
    pub fn destroys_an_import(&self, row: &Row) -> bool {
        row.impact.destroys()
            && (self.doomed_imports.contains(&row.address)
                || row.diagnosis() == Some(Diagnosis::ImportedAndDestroyed))
    }

    pub fn section(&self, row: &Row) -> Section {
        let has_an_age = row.belongs_in_record() || row.has_void_decision();

        match row.part_in_pull_request() {
            Some(Part::Destroys) => Section::Danger,
            Some(Part::AlsoUndone) => Section::AlsoUndone,
            Some(Part::ThisChange) => Section::ThisChange,
            // Not all that passes as older was changed outside Terraform.
            Some(Part::LeftAlone) if row.impact == Impact::State => Section::Bookkeeping,
            Some(Part::LeftAlone) if row.is_pending() && !row.drifted => Section::Known,
            Some(Part::LeftAlone) => Section::LeftAlone,
            None if self.question == Question::News && has_an_age => self.by_age(row),
            None => self.by_decision(row).unwrap_or(Section::by_effect(row)),
        }
    }

    /// Whether a row that passes `check` is worth the reader's time all the same.
    pub fn deserves_mention(&self, row: &Row) -> bool {
        if row.reason == Reason::Import && self.doomed_imports.contains(&row.address) {
            return true;
        }
        matches!(
            self.by_decision(row),
            Some(Section::Expiring | Section::AcceptedButUndone)
        )
    }

    fn by_age(&self, row: &Row) -> Section {
        // An accepted loss counts only in a pull request, but nothing about it has changed.
        let void_because = row.recorded.as_ref().and_then(|said| said.void_because);
        if void_because == Some(Void::Destroys) {
            return Section::Danger;
        }
        if void_because.is_some() {
            return Section::Changed;
        }
        if let Some(section) = self.by_decision(row) {
            return section;
        }

        // A nightly job may well record before it reports, so today's lines are news too.
        let is_undecided = row.decision().is_none();
        match row.history {
            None => Section::New,
            Some(history) if is_undecided && history.first_seen == Some(self.today) => Section::New,
            Some(history) if is_undecided && history.has_changed => Section::Changed,
            Some(_) if row.impact.destroys() => Section::Danger,
            Some(_) => Section::Known,
        }
    }

    /// The section that a row has by its decision alone, if any.
    fn by_decision(&self, row: &Row) -> Option<Section> {
        if row.impact.destroys() {
            return None;
        }

        let decision = row.decision()?;
        let until = row.recorded.as_ref()?.until;

        if until.is_some_and(|until| until <= self.horizon) {
            Some(Section::Expiring)
        } else if decision != Decision::Accept {
            None
        } else if overwrites_a_value(row) {
            Some(Section::AcceptedButUndone)
        } else {
            Some(Section::Accepted)
        }
    }
}

/// Whether apply would write another value over the one that the row has live.
pub(super) fn overwrites_a_value(row: &Row) -> bool {
    match row.impact {
        Impact::Update => !row.attribute.is_whole_resource(),
        Impact::Effect => row.drifted && row.reason == Reason::Upstream,
        _ => false,
    }
}
