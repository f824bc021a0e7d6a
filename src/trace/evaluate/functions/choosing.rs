//! The functions that take the first of several values: `try`, `lookup`, `coalesce` and
//! `coalescelist`.
//!
//! The result remembers what was passed over, because setting one of those is often the best edit:
//!
//! ```text
//! try(var.queue.delay, var.defaults.delay, 0)
//!     passed over      passed over         taken, and a fallback for every caller
//! ```

use crate::hcl::syntax::Span;
use crate::model::Value;
use crate::trace::node::{ChosenValue, Node, PartialValue, Provenance, Trace};

/// Whether a value is an error, if that can be told.
pub(super) fn fails(value: &Node) -> Option<bool> {
    match (&value.shape, &value.definition().provenance) {
        (PartialValue::Invalid, _) => Some(true),
        (PartialValue::Opaque, Provenance::Template { .. } | Provenance::Encoded(..)) => {
            Some(false)
        }
        (PartialValue::Opaque, _) => None,
        _ => Some(false),
    }
}

/// Whether `coalesce` passes over a value, if that can be told.
pub(super) fn is_blank(value: &Node) -> Option<bool> {
    fails(value)?;
    Some(value.scalar().is_some_and(Value::is_empty))
}

/// Whether `coalescelist` passes over a value, if that can be told.
pub(super) fn is_empty_list(value: &Node) -> Option<bool> {
    value.is_known().then(|| value.is_empty())
}

/// The first of `options` that is not skipped.
///
/// `is_skipped` gives nothing where it cannot tell, and then the result is not known either.
pub(super) fn choose<'s>(
    span: Span,
    name: &'s str,
    mut options: impl Iterator<Item = Trace<'s>>,
    is_skipped: impl Fn(&Node) -> Option<bool>,
) -> Trace<'s> {
    let mut passed_over = Vec::new();

    while let Some(option) = options.next() {
        match is_skipped(&option) {
            Some(true) => passed_over.push(option),
            Some(false) => {
                let shape = option.shape.clone();
                let is_fallback = !passed_over.is_empty() && option.unconverted().is_written();
                let choice = ChosenValue {
                    taken: option,
                    passed_over,
                    is_fallback,
                };
                return Node::new(span, shape, Provenance::Chosen(choice));
            }
            None => {
                passed_over.push(option);
                passed_over.extend(options);
                let call = Provenance::Call(name, passed_over);
                return Node::new(span, PartialValue::Opaque, call);
            }
        }
    }

    let call = Provenance::Call(name, passed_over);
    Node::new(span, PartialValue::Invalid, call)
}
