//! Telling a map from an object, where an argument takes any type.
//!
//! A plan prints the two alike, so only the code can say:
//!
//! ```text
//! input = { size = 1 }       an object, as are all that are written out
//! input = var.sizes          what the variable's type says, if it is `map(…)` or `object(…)`
//! input = on ? a : b         not known, since the two results are brought to one type
//! ```

use super::node::{Node, PartialValue, Provenance, Trace};
use crate::config::Module;
use crate::hcl::syntax::{Expr, ExprKind};
use crate::model::Step;
use crate::provider::schema::Shape;

/// The shape of each value on a `trail`, as far as that is sure. `steps` lead from each value to
/// the next.
///
/// The trail starts at an argument of a resource in `module`.
pub fn shapes_on(trail: &[Trace], steps: &[Step], module: &Module) -> Vec<Shape> {
    let mut shapes = Vec::new();
    let mut declared = None;

    for (node, step) in trail.iter().zip(steps) {
        let shape = match declared.or_else(|| variable_type(node, module)) {
            Some(constraint) => {
                let Some((shape, inner)) = step_into(constraint, step) else {
                    break;
                };
                declared = Some(inner);
                shape
            }
            None if matches!(node.shape, PartialValue::Set(_)) => Shape::Set,
            None if !keeps_its_written_type(node) => break,
            None if step.key().is_some() => Shape::Object,
            None => Shape::List,
        };
        shapes.push(shape);
    }
    shapes
}

/// The type constraint of the variable that `node` is, directly or through locals.
fn variable_type<'m>(node: &Node, module: &'m Module) -> Option<&'m Expr> {
    match &node.provenance {
        Provenance::Through(Some(hop), _) if hop.root == "var" => {
            module.variables.get(hop.name)?.body.get("type")
        }
        Provenance::Through(hop, inner) if hop.is_none_or(|hop| hop.root == "local") => {
            variable_type(inner, module)
        }
        _ => None,
    }
}

/// A constraint's shape, and the constraint on what `step` leads to.
fn step_into<'e>(constraint: &'e Expr, step: &Step) -> Option<(Shape, &'e Expr)> {
    let ExprKind::Call(constructor, arguments) = &constraint.kind else {
        return None;
    };
    let inner = arguments.first()?;

    match (constructor.as_str(), &inner.kind) {
        ("optional", _) => step_into(inner, step),
        ("map", _) => Some((Shape::Map, inner)),
        ("list", _) => Some((Shape::List, inner)),
        ("set", _) => Some((Shape::Set, inner)),
        ("object", ExprKind::Object(attributes)) => {
            let mut attributes = attributes.iter();
            let (_, own) = attributes.find(|(name, _)| name.as_str() == step.key())?;
            Some((Shape::Object, own))
        }
        _ => None,
    }
}

/// Whether a collection is an object or a tuple that nothing has converted.
fn keeps_its_written_type(node: &Node) -> bool {
    match &node.provenance {
        Provenance::Written(_)
        | Provenance::Comprehension(_)
        | Provenance::Call("jsondecode" | "yamldecode", _) => true,
        // Only maps alone merge into a map.
        Provenance::Call("merge", parts) => parts
            .iter()
            .any(|part| !part.is_null() && keeps_its_written_type(part)),
        Provenance::Through(hop, inner) => {
            hop.is_none_or(|hop| hop.root == "local") && keeps_its_written_type(inner)
        }
        _ => false,
    }
}
