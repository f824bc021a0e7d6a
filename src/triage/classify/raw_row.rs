//! A row before its secrets are hidden.

use std::borrow::Cow;

use super::element_name::ElementName;
use crate::diff::LeafKind;
use crate::model::{Path, Sides, Value};
use crate::provider::nesting::Nesting;
use crate::provider::spellings;
use crate::trace::Origin;
use crate::triage::diagnose::{Diagnosis, Finding};
use crate::triage::{Impact, Reason};

/// A classified difference, with its values as the plan has them.
#[derive(Clone, Debug)]
pub struct RawRow<'a> {
    pub impact: Impact,
    pub reason: Reason,
    /// The attribute. It has no steps if the row is about a whole resource or an output.
    pub path: Path<'a>,
    pub element_name: Option<Box<ElementName<'a>>>,
    pub values: Sides<Value<'a>>,
    pub kind: LeafKind,
    /// Whether state and live differ in a way that is neither noise nor provably ignored.
    pub drifted: bool,
    /// Whether the reason is only likely, because the evidence for it is missing.
    pub guess: bool,
    /// The evidence, where there is more to say than the reason does. It holds no text from the plan.
    pub why: Cow<'static, str>,
    /// The resources whose changes make this value unknown.
    pub causes: Vec<&'a str>,
    /// Where the code sets the value, or declares the resource.
    pub origin: Option<Box<Origin>>,
    /// Whether it lies in an attribute such as `tags_all`, which repeats another.
    pub in_mirror: bool,
    pub nesting: Nesting,
    /// All of an object that is to be created or read, of which `values` has only the name.
    pub object: Option<Box<Value<'a>>>,
    /// Its real cause, where a diagnosis found one.
    pub finding: Option<Box<Finding<'a>>>,
}

impl<'a> RawRow<'a> {
    /// Starts a row that has no attribute and no values.
    pub fn new(impact: Impact, reason: Reason) -> RawRow<'a> {
        RawRow {
            impact,
            reason,
            path: Path::default(),
            element_name: None,
            values: Sides::default(),
            kind: LeafKind::Value,
            drifted: false,
            guess: false,
            why: reason.meaning().into(),
            causes: Vec::new(),
            origin: None,
            in_mirror: false,
            nesting: Nesting::default(),
            object: None,
            finding: None,
        }
    }

    /// Gives it a diagnosis, unless it has one.
    pub fn diagnose(&mut self, finding: Finding<'a>) {
        self.finding.get_or_insert_with(|| Box::new(finding));
    }

    pub fn diagnosis(&self) -> Option<Diagnosis> {
        self.finding.as_ref().map(|finding| finding.diagnosis)
    }

    /// Whether its value is kept as it is written for somebody else to read, as a tag's is.
    pub fn is_verbatim(&self) -> bool {
        spellings::is_verbatim(&self.path)
    }

    /// Treats its drift as noise, so that only what apply does about it can fail the gate.
    pub fn excuse(&mut self) {
        self.drifted = false;
        if self.reason == Reason::StateStale {
            self.reason = Reason::Noise;
        }
    }

    /// Replaces the reason's general explanation with a particular one.
    pub(super) fn because(self, why: impl Into<Cow<'static, str>>) -> RawRow<'a> {
        RawRow {
            why: why.into(),
            ..self
        }
    }
}
