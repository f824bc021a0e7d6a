//! Whether each step to a row's value is in a map, an object or a list, where no schema says.
//!
//! An `ignore_changes` entry must spell a map's key as `["env"]` and an object's attribute as `.env`.
//! The plan's JSON has both as objects, so the shape is worked out from the code and the values.

use std::mem::discriminant;

use super::declared::{CodeAtLeaf, ConfigSource};
use crate::config::Module;
use crate::model::{Sides, Step, Value, text};
use crate::provider::nesting::{Nesting, SEEN_STEPS, is_named_like_a_map};
use crate::provider::schema::{Schema, Shape};
use crate::trace::node::Provenance;
use crate::trace::shapes_on;

/// How many members are compared by type. A large map must not be gone over for each of its rows.
const COMPARED_MEMBERS: usize = 32;

/// Notes the shape of each value on the way along `steps`.
///
/// `values` are those of the whole resource, and `module` finds the one that declares it.
pub fn observe<'m>(
    schema: Schema,
    steps: &[Step],
    values: Sides<&Value>,
    in_code: Option<&CodeAtLeaf>,
    module: impl Fn() -> Option<&'m Module>,
) -> Nesting {
    let mut nesting = Nesting {
        schema,
        ..Nesting::default()
    };
    let [first, _, ..] = steps else {
        return nesting;
    };

    let trail = match in_code {
        Some(code) if code.source == ConfigSource::Files => &code.located.trail[..],
        _ => &[],
    };
    let root = first.key().unwrap_or_default();
    let mut live = values.live.get(root);
    let mut planned = values.planned.get(root);
    let mut holder = schema.get(root);

    let mut typed = Vec::new();
    if holder.shape() == Some(Shape::Dynamic)
        && let Some((module, below)) = module().zip(trail.get(1..))
    {
        typed = shapes_on(below, &steps[1..], module);
    }

    for (index, step) in steps.iter().enumerate().take(SEEN_STEPS).skip(1) {
        let (next_live, next_planned) = match step {
            Step::Key(key) => (live.get(key), planned.get(key)),
            Step::Index(slot) => (live.at(slot.live), planned.at(slot.planned)),
        };
        let is_shifted = matches!(step, Step::Index(slot) if slot.live != slot.planned);
        let is_one_sided =
            is_shifted || *next_live == Value::Absent || *next_planned == Value::Absent;

        // Blocks that the code leaves out are planned as an empty list, and an argument as null.
        let written = trail.get(index).map(|node| &node.provenance);
        let is_block = matches!(written, Some(Provenance::Blocks(_) | Provenance::Body(..)));
        let is_unset_list = step.key().is_none() && *planned == Value::Null;
        nesting.is_in_argument |= is_unset_list || (written.is_some() && !is_block);

        nesting.seen[index].is_one_sided = is_one_sided;
        nesting.seen[index].shape = match (holder.shape(), step) {
            (Some(Shape::Dynamic), _) if index <= typed.len() => Some(typed[index - 1]),
            (Some(Shape::Dynamic), Step::Index(_)) => Some(Shape::List),
            (Some(Shape::Dynamic) | None, Step::Key(_)) if mixes_types(planned) => {
                Some(Shape::Object)
            }
            (None, Step::Key(_)) if is_block => Some(Shape::Object),
            (None, Step::Key(key)) => {
                let lacks_key = is_one_sided && live.is_map() && planned.is_map();
                by_its_place(&steps[..index], lacks_key || !text::is_identifier(key))
            }
            _ => None,
        };

        live = next_live;
        planned = next_planned;
        holder = holder.step(step);
    }
    nesting
}

/// Whether the members differ in type, which those of a map never do.
fn mixes_types(value: &Value) -> bool {
    let members = value.members().iter().take(COMPARED_MEMBERS);
    let mut types = members
        .map(|(_, member)| member.plain())
        .filter(|member| !matches!(member, Value::Null | Value::Unknown))
        .map(discriminant);

    let first = types.next();
    types.any(|other| Some(other) != first)
}

/// The shape of the value at `steps`, in a resource whose schema is not known.
///
/// `has_free_keys` says that its keys cannot be those of a schema, which are identifiers and always all there.
fn by_its_place(steps: &[Step], has_free_keys: bool) -> Option<Shape> {
    match steps {
        [Step::Key(name)] | [.., Step::Index(_), Step::Key(name)]
            if has_free_keys || is_named_like_a_map(name) =>
        {
            Some(Shape::Map)
        }
        _ => None,
    }
}
