//! The reason for a leaf that apply changes to a known value.

use super::RawRow;
use super::declared::Declared;
use crate::diff::respelling::{self, Respelling};
use crate::diff::{Difference, Leaf, LeafKind};
use crate::model::{Sides, Value};
use crate::plan::{Action, Resource};
use crate::triage::{Impact, Reason};

/// Starts the row of such a leaf, with its impact, its reason and the words for that.
pub fn row<'a>(resource: &Resource, leaf: &Leaf, declared: Declared) -> RawRow<'a> {
    let Sides { live, planned, .. } = &leaf.values;
    let respelling = match leaf.kind {
        _ if leaf.drift == Difference::Real => None,
        LeafKind::Order => Some(Respelling::Order),
        LeafKind::Value if declared.is_likely() => respelling::how(live, planned),
        _ => None,
    };

    let reason = reason_for_change(leaf, declared, respelling);
    let is_between_empties = reason == Reason::Empty || leaf.change == Difference::Empties;
    let impact = if resource.action == Action::Replace && is_between_empties {
        Impact::Effect
    } else {
        Impact::Update
    };

    let mut raw = explained(RawRow::new(impact, reason), leaf, respelling);
    if let Some(doubt) = doubt_about(reason, declared, resource) {
        raw.guess = true;
        raw.why = format!("{} (a guess: {doubt})", raw.why).into();
    }
    raw
}

/// Gives a row a closer explanation than its reason has, where there is one.
fn explained<'a>(raw: RawRow<'a>, leaf: &Leaf, respelling: Option<Respelling>) -> RawRow<'a> {
    match (raw.reason, respelling) {
        (Reason::Respelled, Some(how)) => raw.because(format!("only {how} differs from live")),
        (Reason::Omitted, _) if leaf.in_mirror => {
            raw.because("only the provider's copy of the tags loses it")
        }
        (Reason::Differs, _) if lacks(leaf, &leaf.values.live) => {
            raw.because("the code has it and live does not")
        }
        (Reason::Differs, _) if lacks(leaf, &leaf.values.planned) => {
            raw.because("live has it and the code's value does not")
        }
        _ => raw,
    }
}

/// Why a reason is only a guess, if it is one.
fn doubt_about(reason: Reason, declared: Declared, resource: &Resource) -> Option<&'static str> {
    match (reason, declared) {
        (Reason::Edited, Declared::No) if resource.planned_blind => {
            Some("only the normal plan can say that apply would")
        }
        // These do not rest on what the code declares.
        (Reason::Edited | Reason::AlsoDrifted | Reason::DefaultTags, _) => None,
        (_, Declared::Guess { doubt, .. }) => Some(doubt),
        _ => None,
    }
}

/// Whether one side of a leaf has nothing there. An empty element is still something, and so is
/// a key with an empty value.
fn lacks(leaf: &Leaf, side: &Value) -> bool {
    let Sides { live, planned, .. } = &leaf.values;
    let is_blank_key = leaf.change == Difference::Real && live.is_empty() && planned.is_empty();

    if leaf.kind == LeafKind::Element || is_blank_key {
        *side.plain() == Value::Absent
    } else {
        side.is_empty()
    }
}

/// Whether apply would put back what the state had. The state has it in the API's spelling.
fn restores(leaf: &Leaf) -> bool {
    if leaf.restores || leaf.kind != LeafKind::Value {
        return leaf.restores;
    }

    // Providers store an unset number or flag as null or as zero, and plan it as either.
    let Sides { state, planned, .. } = &leaf.values;
    let is_unset = |value: &Value| value.is_zero() || *value.plain() == Value::Null;
    if is_unset(state) && is_unset(planned) {
        return true;
    }

    match respelling::how(state, planned) {
        // APIs sort the lists of a document, but elsewhere these two are as likely a change of the code.
        Some(Respelling::Case | Respelling::Order) => state.document().is_some(),
        other => other.is_some(),
    }
}

fn reason_for_change(leaf: &Leaf, declared: Declared, respelling: Option<Respelling>) -> Reason {
    let Sides { live, planned, .. } = &leaf.values;

    if leaf.drift == Difference::Real {
        return if restores(leaf) {
            Reason::Edited
        } else {
            Reason::AlsoDrifted
        };
    }
    if leaf.in_mirror && !lacks(leaf, planned) {
        return Reason::DefaultTags;
    }
    if declared.is_likely() {
        return if respelling.is_some() {
            Reason::Respelled
        } else {
            Reason::Differs
        };
    }

    if leaf.change == Difference::Empties || (live.is_zero() && planned.is_null_or_absent()) {
        Reason::Empty
    } else if lacks(leaf, live) {
        Reason::Fills
    } else if lacks(leaf, planned) {
        Reason::Omitted
    } else {
        Reason::Overwrites
    }
}
