//! One object or part on its way into the code.

use super::defaults::Defaults;
use super::draft::{Choices, Draft, Drafter};
use super::fields;
use super::judge::Verdict;
use super::references::Referent;
use crate::model::{Value, text};
use crate::provider::HARMFUL_EDITS;
use crate::provider::discovery::Part;
use crate::provider::schema::Schema;
use crate::unmanaged::Import;

/// What the engines say of an import id that names nothing.
pub const MISSING: &str = "non-existent remote object";

pub struct Candidate {
    pub kind: String,
    pub schema: Schema,
    pub source: Source,
    pub import: Import,
    /// A scratch address until its values give it a name.
    pub address: String,
    /// What messages call it meanwhile.
    pub listed_as: String,
    /// Its values, with the secrets hidden. Absent until a plan has read them.
    pub live: Value<'static>,
    pub choices: Choices,
    /// Its resource block, as the choices have it now.
    pub code: String,
    /// What the last plan said of its block as it was then.
    pub tried: Option<(String, Verdict)>,
    /// The provider crashed while it was being read.
    pub was_in_a_crash: bool,
    pub dropped: Option<Dropped>,
}

#[derive(Clone, Copy, Debug)]
pub enum Source {
    /// A listing has it, and it needs code.
    Listed,
    /// A listing has it, and so has the code.
    Declared,
    /// It belongs to the candidate at this position.
    Part(usize, &'static Part),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Dropped {
    Failed(String),
    Withheld(String),
    /// A part that does not exist, has only defaults, or is in the code already.
    Needless,
}

impl Candidate {
    /// `number` tells its scratch address from all others.
    pub fn new(kind: &str, schema: Schema, source: Source, import: Import, number: usize) -> Self {
        Candidate {
            kind: kind.to_owned(),
            schema,
            source,
            import,
            address: format!("{kind}.tftriage_{number}"),
            listed_as: kind.to_owned(),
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

    pub fn is_suspect(&self) -> bool {
        self.was_in_a_crash && self.is_alive() && !self.is_read()
    }

    /// Whether it has only an import block so far.
    pub fn is_bare(&self) -> bool {
        self.is_alive() && !self.is_read() && !self.is_declared()
    }

    pub fn is_declared(&self) -> bool {
        matches!(self.source, Source::Declared)
    }

    /// Whether `adopt` writes its resource block, and can by now.
    pub fn has_code(&self) -> bool {
        self.is_alive() && self.is_read() && !self.is_declared()
    }

    /// What a plan said of the code that it has now.
    pub fn verdict(&self) -> Option<&Verdict> {
        let (code, verdict) = self.tried.as_ref()?;
        (*code == self.code).then_some(verdict)
    }

    pub fn is_pending(&self) -> bool {
        self.is_alive() && self.verdict().is_none()
    }

    /// A change that the user's own code asks for is theirs to judge. A replacement never is.
    pub fn is_harmed_by(&self, verdict: &Verdict) -> bool {
        match verdict {
            Verdict::Replaces(_) => true,
            Verdict::Changes(_) => !self.is_declared(),
            _ => false,
        }
    }

    /// Keeps what a plan said of its code, and makes the choices that answer it.
    pub fn take_verdict(&mut self, verdict: Verdict, defaults: &Defaults) {
        if self.has_code() {
            let draft = self.draft(defaults);
            let mut choices = self.choices.clone();
            verdict.mend(self.schema, &mut choices, |other| {
                self.draft_with(other, defaults) != draft
            });
            self.choices = choices;
        }
        self.tried = Some((self.code.clone(), verdict));

        if let Some(why) = self.harmful_choice() {
            self.fail(&why);
        }
    }

    /// Some live values must not be copied into code, even though that would clear the plan.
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

    pub fn fail(&mut self, why: &str) {
        let why = if self.is_read() {
            why.to_owned()
        } else {
            why.replace(&self.address, &self.listed_as)
        };
        let why = text::truncate(&why, 600).into_owned();
        self.dropped.get_or_insert(Dropped::Failed(why));
    }

    pub fn draft(&self, defaults: &Defaults) -> Draft {
        self.draft_with(&self.choices, defaults)
    }

    pub fn draft_with(&self, choices: &Choices, defaults: &Defaults) -> Draft {
        let drafter = Drafter {
            kind: &self.kind,
            schema: self.schema,
            live: &self.live,
            choices,
            defaults,
        };
        drafter.draft()
    }

    pub fn target(&self) -> Referent<'_> {
        Referent {
            address: &self.address,
            kind: &self.kind,
            schema: self.schema,
            values: &self.live,
        }
    }
}
