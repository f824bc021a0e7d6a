//! A difference that is safe to print, with what the team has said about it.

use std::borrow::Cow;

use super::classify::RawRow;
use super::decision::{Decision, History, RowDecision, Status};
use super::diagnose::{Diagnosed, Diagnosis};
use super::excerpt::{self, Hunk};
use super::part::{Part, Precedent};
use super::reason::{Class, Impact, Reason};
use super::subject::{Fingerprint, Subject};
use crate::diff::respelling;
use crate::model::{Address, AttributePath, Sides, Value, text};
use crate::provider::nesting::Nesting;
use crate::secrets::{Redacted, Redactor, SafeText};
use crate::trace::Origin;

/// One attribute that disagrees, or one thing that happens to a whole resource. It holds no secret.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Row {
    /// What apply does about it.
    pub impact: Impact,
    /// Why it exists.
    pub reason: Reason,
    /// The resource, or `output.NAME`.
    pub address: SafeText,
    /// The path inside the resource; empty for a whole resource.
    pub attribute: AttributePath<SafeText>,
    /// What the list element that it is in is called, where its position would not tell a reader.
    pub element: Option<SafeText>,
    /// The state, live and planned values.
    pub values: Sides<Redacted>,
    /// State and live differ, and it is neither noise nor provably ignored.
    pub drifted: bool,
    /// The evidence for the reason is missing, so the likelier one was taken.
    pub guess: bool,
    /// The resources whose changes make the planned value unknown.
    pub causes: Vec<SafeText>,
    /// Where the planned value comes from, when the code was read.
    pub origin: Option<Box<Origin>>,
    pub(crate) nesting: Nesting,
    pub(super) why: Explanation,
    pub(super) diagnosed: Option<Box<Diagnosed>>,
    /// Its hunks, where the values hide something. Two secrets look the same there, so the hunks
    /// could not be found from them later.
    pub(super) hunks_among_secrets: Option<Box<[Hunk]>>,
    /// What a decision on it is about, if the triage was made for a record.
    pub(crate) subject: Option<Box<Subject>>,
    pub(crate) recorded: Option<Box<RowDecision>>,
    /// Its past, if it continues a line of the record.
    pub(crate) history: Option<History>,
    /// This and `precedent` are set only by the gate of a pull request.
    pub(crate) part: Option<Part>,
    pub(crate) precedent: Option<Precedent>,
    /// The names of the parts of its value that are not the pull request's to change.
    pub(crate) undone_parts: Box<[SafeText]>,
}

/// Why a row exists, in words.
#[derive(Clone, Debug)]
pub(super) enum Explanation {
    /// What the rules found, to which the row's causes are added.
    Evidence(Cow<'static, str>),
    /// The whole sentence, for a row that is read back from JSON.
    Whole(SafeText),
}

/// What tells a row from the others of its plan, and finds it again in the next plan.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RowKey {
    address: SafeText,
    attribute: AttributePath<SafeText>,
    /// A resource can have several rows about all of it, such as an import and a replacement.
    whole_resource: Option<Reason>,
}

impl Row {
    pub(crate) fn new(
        address: &str,
        shown_address: &SafeText,
        raw: &RawRow,
        redactor: &Redactor,
    ) -> Row {
        let values = match (raw.reason, &raw.values.state) {
            (Reason::Move, Value::String(from)) => Sides {
                state: Redacted::address(from, redactor),
                live: Redacted::default(),
                planned: Redacted::address(address, redactor),
            },
            _ => redactor.values(address, &raw.path, &raw.values),
        };

        let mut hunks_among_secrets = None;
        if values.each().into_iter().any(Redacted::hides)
            && let Some(numbered) = redactor.numbered(address, &raw.path, &raw.values)
        {
            let numbered = numbered.as_ref().map(|value| &**value);
            hunks_among_secrets = Some(excerpt::hunks_among_secrets(numbered).into());
        }

        let finding = raw.finding.as_ref();
        let name = raw.element_name.as_ref();
        Row {
            impact: raw.impact,
            reason: raw.reason,
            address: shown_address.clone(),
            attribute: AttributePath::new(redactor.attribute(&raw.path)),
            element: name.and_then(|name| redactor.name(address, &name.field, &name.value)),
            values,
            drifted: raw.drifted,
            guess: raw.guess,
            causes: raw
                .causes
                .iter()
                .map(|cause| redactor.address(cause))
                .collect(),
            origin: raw.origin.clone(),
            nesting: raw.nesting,
            why: Explanation::Evidence(raw.why.clone()),
            diagnosed: finding.map(|finding| Box::new(finding.redacted(redactor))),
            hunks_among_secrets,
            subject: None,
            recorded: None,
            history: None,
            part: None,
            precedent: None,
            undone_parts: Box::default(),
        }
    }

    /// The class of its reason.
    pub fn class(&self) -> Class {
        self.reason.class()
    }

    /// Its real cause, where more is known than its reason says.
    pub fn diagnosis(&self) -> Option<Diagnosis> {
        self.diagnosed.as_ref().map(|found| found.diagnosis)
    }

    /// Whether it has a diagnosis that `fix` may act on unasked.
    pub(crate) fn has_a_certain_diagnosis(&self) -> bool {
        self.diagnosed
            .as_ref()
            .is_some_and(|found| found.is_certain)
    }

    /// The other resources that its diagnosis names. Unlike its `causes`, they do not settle it.
    pub fn related(&self) -> &[SafeText] {
        self.diagnosed.as_ref().map_or(&[], |found| &found.others)
    }

    /// Its diagnosis or else the evidence for its reason, in one line.
    pub fn explanation(&self) -> Cow<'_, str> {
        if let Some(found) = &self.diagnosed {
            return Cow::Borrowed(&found.explanation);
        }

        let why: &str = match &self.why {
            Explanation::Evidence(why) => why,
            Explanation::Whole(whole) => return Cow::Borrowed(whole),
        };
        if self.causes.is_empty() && self.reason != Reason::Upstream {
            return Cow::Borrowed(why);
        }

        let causes = text::some_of(&self.causes, 2);
        Cow::Owned(match self.reason {
            Reason::Upstream if self.guess => format!("a guess: it refers to {causes}, {why}"),
            Reason::Upstream => format!("it refers to {causes}, {why}"),
            _ => format!("{why}, and waits for {causes}"),
        })
    }

    /// What to do about it.
    pub fn next_move(&self) -> &str {
        if self.is_swept_aside() {
            return "take the ignore_changes entry out, or decide it ignore";
        }

        if self.is_to_be_reverted_by_hand() {
            return "apply does not undo it, so undo it by hand, or put the old value in the code";
        }

        if let Some(found) = &self.diagnosed {
            return &found.next_move;
        }

        let has_come_back = self.recorded.as_ref().is_some_and(|recorded| {
            recorded.decision == Some(Decision::Code)
                && matches!(recorded.status, Status::Reopened | Status::Changed)
        });
        if has_come_back && self.is_pending() && !self.is_edited_to_another_value() {
            return "it keeps coming back after a code decision: the API may spell the value \
                    differently, so copy the live spelling";
        }
        self.reason.next_move()
    }

    /// Whether it has drifted by more than its spelling.
    fn is_edited_to_another_value(&self) -> bool {
        self.drifted && respelling::how(&self.values.state, &self.values.live).is_none()
    }

    /// What it is to a pull request, if the gate is that of one.
    pub fn part_in_pull_request(&self) -> Option<Part> {
        self.part
    }

    /// Whether it is what the author of a pull request asks for.
    pub(crate) fn is_intended(&self) -> bool {
        match self.part {
            Some(Part::ThisChange) => true,
            Some(Part::Destroys) => self.precedent.is_none(),
            _ => false,
        }
    }

    /// Drops a diagnosis that explains a difference which nobody meant, once it is known to be meant.
    pub(crate) fn drop_diagnosis_if_intended(&mut self) {
        use Diagnosis::{FloatingVersion, KnownCause, WrongArgument};

        if self.is_intended()
            && matches!(
                self.diagnosis(),
                Some(FloatingVersion | KnownCause | WrongArgument)
            )
        {
            self.diagnosed = None;
        }
    }

    /// What shows that it is not the pull request's own. An effect of such a row has none itself.
    pub fn precedent(&self) -> Option<Precedent> {
        self.precedent
    }

    /// Whether it makes `plan -detailed-exitcode` say 2.
    pub fn is_pending(&self) -> bool {
        self.impact != Impact::None
    }

    pub(crate) fn plain_values(&self) -> Sides<&Value<'static>> {
        self.values.as_ref().map(|value| &**value)
    }

    pub(crate) fn cells(&self) -> Sides<String> {
        self.cells_within(excerpt::CELL_WIDTH)
    }

    /// Each value in at most `width` characters, cut to what differs.
    pub(crate) fn cells_within(&self, width: usize) -> Sides<String> {
        excerpt::cells_of_hunks(self.plain_values(), || self.hunks(), width)
    }

    /// All the differences inside its strings, uncut, the weightiest first.
    pub(crate) fn hunks(&self) -> Vec<Hunk> {
        match &self.hunks_among_secrets {
            Some(hunks) => hunks.to_vec(),
            None => excerpt::hunks(self.plain_values()),
        }
    }

    /// Its hunks, if they say more than its values do.
    pub(crate) fn hunks_among_secrets(&self) -> Option<&[Hunk]> {
        self.hunks_among_secrets.as_deref()
    }

    pub(crate) fn hides(&self) -> bool {
        self.values.each().into_iter().any(Redacted::hides)
    }

    pub(crate) fn resource_type(&self) -> &str {
        Address::type_of(&self.address)
    }

    /// The narrowest `ignore_changes` entry that would cover it.
    pub(crate) fn ignore_entry(&self) -> String {
        self.nesting.entry(&self.attribute).spelling()
    }

    pub(crate) fn can_be_ignored(&self) -> bool {
        !self.attribute.is_whole_resource() && !self.is_read_only()
    }

    /// Whether only the provider sets it, so that it can be neither declared nor ignored.
    pub(crate) fn is_read_only(&self) -> bool {
        let about = self.nesting.schema.at(&self.attribute.path().0);
        about.is_read_only()
    }

    pub(crate) fn key(&self) -> RowKey {
        RowKey {
            address: self.address.clone(),
            attribute: self.attribute.clone(),
            whole_resource: self.attribute.is_whole_resource().then_some(self.reason),
        }
    }

    /// `address attribute`, for a message.
    pub(crate) fn name(&self) -> String {
        format!("{} {}", self.address, self.attribute)
            .trim_end()
            .to_owned()
    }

    /// What the code says where the planned value is unknown, if it says anything.
    pub(crate) fn expression(&self) -> Option<&Fingerprint> {
        self.subject.as_ref()?.expression.as_ref()
    }

    /// Whether it is an unknown value that does not pass along with any other row.
    pub(crate) fn stands_alone(&self) -> bool {
        self.subject
            .as_ref()
            .is_some_and(|subject| subject.stands_alone)
    }

    pub(crate) fn set_standing_alone(&mut self) {
        self.subject.get_or_insert_default().stands_alone = true;
    }

    /// Whether it is a reason of its own for its resource to change, and so for others to.
    pub(crate) fn is_cause(&self) -> bool {
        self.impact.changes_the_object()
            || self.reason == Reason::DeferredRead
            || self.stands_alone()
    }

    /// The decision, while it counts.
    pub(crate) fn decision(&self) -> Option<Decision> {
        let recorded = self.recorded.as_ref()?;
        if recorded.void_because.is_some() {
            return None;
        }
        recorded.decision
    }

    /// The decision even if it no longer counts, unless the row has been resolved since.
    fn intention(&self) -> Option<Decision> {
        let recorded = self.recorded.as_ref()?;
        if recorded.status == Status::Reopened {
            return None;
        }
        recorded.decision
    }

    /// Whether it was to be reverted or put in the code, and `ignore_changes` only took it out of sight.
    pub(crate) fn is_swept_aside(&self) -> bool {
        self.reason == Reason::Ignored
            && matches!(self.intention(), Some(Decision::Code | Decision::Revert))
    }

    /// Whether it is to be reverted, and apply would only store it.
    pub(crate) fn is_to_be_reverted_by_hand(&self) -> bool {
        self.reason == Reason::StateStale && self.decision() == Some(Decision::Revert)
    }

    /// Whether the team decided to keep the live value, and apply would still change it.
    pub(crate) fn would_be_undone(&self) -> bool {
        self.impact.writes_to_the_object()
            && matches!(self.intention(), Some(Decision::Code | Decision::Ignore))
    }

    pub(crate) fn has_void_decision(&self) -> bool {
        self.recorded
            .as_ref()
            .is_some_and(|recorded| recorded.void_because.is_some())
    }

    /// Whether the record has a line for it. Noise, and effects that did not drift, would make the
    /// record change when nothing happened.
    pub(crate) fn belongs_in_record(&self) -> bool {
        let is_mere_effect = self.impact == Impact::Effect && !self.drifted && !self.stands_alone();
        self.reason != Reason::Noise && !is_mere_effect
    }

    /// Whether it only follows from another row, so that a report need do no more than count it.
    pub(crate) fn is_mere_effect(&self) -> bool {
        self.impact == Impact::Effect && !self.belongs_in_record() && !self.has_void_decision()
    }
}
