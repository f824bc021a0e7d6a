//! One object or part on its way into the code.

use super::defaults::Defaults;
use super::draft::{Choices, ResourceDraft};
use super::drafter::Drafter;
use super::effect::ApplyEffect;
use super::fields;
use super::references::Referable;
use crate::model::{Value, text};
use crate::provider::HARMFUL_EDITS;
use crate::provider::discovery::FindablePart;
use crate::provider::schema::Schema;
use crate::unmanaged::Import;

/// What the engines say of an import id that names nothing.
pub const MISSING: &str = "non-existent remote object";

/// How the names start that resources have only in a trial.
pub const SCRATCH_PREFIX: &str = "tftriage_";

/// How many characters of an error are kept as the reason for a failure.
const LONGEST_REASON: usize = 600;

/// An object that is to be imported, with all that the plans have shown of it so far.
pub struct ImportCandidate {
    /// Its resource type.
    pub kind: String,
    pub schema: Schema,
    pub source: CandidateSource,
    pub import: Import,
    /// A scratch address until its values give it a name.
    pub address: String,
    /// What messages call it until then.
    pub listed_as: String,
    /// Its id in the listing. A part has none.
    pub listed_id: String,
    /// Its values, with the secrets hidden. Absent until a plan has read them.
    pub live: Value<'static>,
    pub choices: Choices,
    /// Its resource block, as the choices have it now.
    pub code: String,
    /// The block that the last plan tried, and what that plan said of it.
    pub tried: Option<(String, ApplyEffect)>,
    /// The provider crashed while it was being read.
    pub was_in_a_crash: bool,
    pub dropped: Option<Dropped>,
}

/// How `adopt` came to know of a candidate.
#[derive(Clone, Copy, Debug)]
pub enum CandidateSource {
    /// A listing has it, and it needs code.
    Listed,
    /// A listing has it, and so has the code.
    Declared,
    /// It belongs to the candidate at this position.
    Part(usize, &'static FindablePart),
}

/// Why a candidate gets no import block.
#[derive(Clone, Debug, PartialEq)]
pub enum Dropped {
    Failed(String),
    Withheld(String),
    /// A part that does not exist, has only defaults, or is in the code already.
    Needless,
}

impl ImportCandidate {
    /// A candidate that no plan has read yet. `number` tells its scratch address from all others.
    pub fn new(
        kind: &str,
        schema: Schema,
        source: CandidateSource,
        import: Import,
        number: usize,
    ) -> Self {
        ImportCandidate {
            kind: kind.to_owned(),
            schema,
            source,
            import,
            address: format!("{kind}.{SCRATCH_PREFIX}{number}"),
            listed_as: kind.to_owned(),
            listed_id: String::new(),
            live: Value::Absent,
            choices: Choices::default(),
            code: String::new(),
            tried: None,
            was_in_a_crash: false,
            dropped: None,
        }
    }

    pub fn is_alive(&self) -> bool {
        self.dropped.is_none()
    }

    pub fn is_read(&self) -> bool {
        self.live != Value::Absent
    }

    /// Whether it may be the object on which the provider crashes.
    pub fn is_suspect(&self) -> bool {
        self.was_in_a_crash && self.is_alive() && !self.is_read()
    }

    /// Whether it has only an import block so far.
    pub fn is_bare(&self) -> bool {
        self.is_alive() && !self.is_read() && !self.is_declared()
    }

    /// The position of the candidate that it is a part of.
    pub fn parent(&self) -> Option<usize> {
        match self.source {
            CandidateSource::Part(parent, _) => Some(parent),
            CandidateSource::Listed | CandidateSource::Declared => None,
        }
    }

    /// Whether the user's own code has its resource block.
    pub fn is_declared(&self) -> bool {
        matches!(self.source, CandidateSource::Declared)
    }

    /// Whether `adopt` writes its resource block, and can by now.
    pub fn has_code(&self) -> bool {
        self.is_alive() && self.is_read() && !self.is_declared()
    }

    /// What a plan said of the code that it has now.
    pub fn effect(&self) -> Option<&ApplyEffect> {
        let (code, effect) = self.tried.as_ref()?;
        (*code == self.code).then_some(effect)
    }

    /// Whether no plan has tried the code that it has now.
    pub fn is_pending(&self) -> bool {
        self.is_alive() && self.effect().is_none()
    }

    /// Whether an effect keeps it from being adopted.
    ///
    /// A change that the user's own code asks for is theirs to judge. A replacement never is.
    pub fn is_harmed_by(&self, effect: &ApplyEffect) -> bool {
        match effect {
            ApplyEffect::Replaces(_) => true,
            ApplyEffect::Changes(_) => !self.is_declared(),
            _ => false,
        }
    }

    /// Keeps what a plan said of its code, and makes the choices that answer it.
    pub fn take_effect(&mut self, effect: ApplyEffect, defaults: &Defaults) {
        if self.has_code() {
            let draft = self.draft(defaults);
            let mut choices = self.choices.clone();
            effect.mend(self.schema, &mut choices, |other| {
                self.draft_with(other, defaults) != draft
            });
            self.choices = choices;
        }
        self.tried = Some((self.code.clone(), effect));

        if let Some(why) = self.harmful_choice() {
            self.fail(&why);
        }
    }

    /// Why its code must not be kept, if it copies a live value that clears the plan and does harm later.
    fn harmful_choice(&self) -> Option<String> {
        let mut known = HARMFUL_EDITS
            .iter()
            .filter(|edit| self.kind.starts_with(edit.type_prefix));

        known.find_map(|edit| {
            let ending = edit.path_suffix.replace("[0]", "");
            let field = self
                .choices
                .written
                .iter()
                .find(|field| field.ends_with(&ending))?;

            let live = fields::of(self.schema, &self.live).remove(field)?;
            let is_harmful = live.iter().any(|value| value.scalar() == Some(edit.live));
            is_harmful.then(|| format!("{field}: {}", edit.why))
        })
    }

    /// Drops it as failed, unless it was dropped before.
    pub fn fail(&mut self, why: &str) {
        let why = if self.is_read() {
            why.to_owned()
        } else {
            why.replace(&self.address, &self.listed_as)
        };
        let why = text::truncate(&why, LONGEST_REASON).into_owned();
        self.dropped.get_or_insert(Dropped::Failed(why));
    }

    pub fn draft(&self, defaults: &Defaults) -> ResourceDraft {
        self.draft_with(&self.choices, defaults)
    }

    pub fn draft_with(&self, choices: &Choices, defaults: &Defaults) -> ResourceDraft {
        let drafter = Drafter {
            kind: &self.kind,
            schema: self.schema,
            live: &self.live,
            choices,
            defaults,
        };
        drafter.draft()
    }

    /// It, as something that other code can refer to.
    pub fn target(&self) -> Referable<'_> {
        Referable {
            address: &self.address,
            kind: &self.kind,
            schema: self.schema,
            values: &self.live,
        }
    }
}
