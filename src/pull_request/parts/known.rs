//! What the code gives as a plain value, with a stand-in for each piece that is not known.

use crate::model::Value;
use crate::pull_request::compare::is_open;
use crate::trace::node::{Node, PartialValue, Provenance};

/// Stands in a text for an interpolation that is not known. Every format reads it as a plain word.
pub const HOLE: &str = "tftriage_unknown_hole";

/// A map that has this key may have others that are not listed.
pub const OPEN: &str = "\0open";

/// What the code gives, with [`Value::Unknown`], [`HOLE`] or [`OPEN`] wherever that is not known.
pub fn as_far_as_known(node: &Node) -> Value<'static> {
    let provenance = &node.definition().provenance;

    if let Some(members) = node.members() {
        let mut known = Vec::new();
        for (key, member) in members {
            known.push((key.to_string().into(), as_far_as_known(member)));
        }
        // The provider fills in what a block leaves out.
        if !node.is_known() || matches!(provenance, Provenance::Body(..)) {
            known.push((OPEN.into(), Value::Unknown));
        }
        return Value::map(known);
    }

    match (&node.shape, provenance) {
        (PartialValue::Scalar(scalar), _) => scalar.clone().into_owned(),
        (PartialValue::List(elements) | PartialValue::Set(elements), _) => {
            let mut known = Vec::from_iter(elements.iter().map(|one| as_far_as_known(one)));
            if is_open(node) {
                known.push(Value::Unknown);
            }
            Value::List(known)
        }
        (PartialValue::Opaque, Provenance::Encoded(_, document)) => as_far_as_known(document),
        (PartialValue::Opaque, Provenance::Template { texts, holes }) => {
            let mut whole = String::new();
            for (position, text) in texts.iter().enumerate() {
                whole += text;
                if let Some(hole) = holes.get(position) {
                    whole += hole.text().unwrap_or(HOLE);
                }
            }
            Value::string(whole)
        }
        _ => Value::Unknown,
    }
}

/// Whether the value, or any piece of it, is not known.
pub fn is_unknown(value: &Value) -> bool {
    value.any(&|part| match part {
        Value::String(text) => text.contains(HOLE),
        other => *other == Value::Unknown,
    })
}
