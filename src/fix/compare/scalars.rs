//! The gap of a string, number or flag that the code leaves out, or gives another value.

use super::{CodePart, GapWalk, WrittenAs, is_block};
use crate::diff::respelling;
use crate::fix::gaps::GapKind;
use crate::fix::target::Target;
use crate::hcl::arguments;
use crate::model::Value;
use crate::trace::goal::{Goal, ValueChange};
use crate::trace::node::{PartialValue, Provenance, Trace};
use crate::trace::suggest::typed_like;
use crate::trace::{Key, agrees, holes_in};

impl<'s> GapWalk<'s> {
    pub(super) fn scalar(
        &mut self,
        part: CodePart<'_, 's>,
        target: &Target,
        value: &Value<'static>,
        planned: Option<&Value<'static>>,
    ) {
        let CodePart { set, node, holder } = part;
        let is_list_for_one = self.syntax == WrittenAs::Document
            && set.is_some_and(|set| set.elements().is_some())
            && value.scalar().is_some();
        if is_list_for_one {
            return self.list_for_one(node, target, value);
        }

        let is_in_new_block =
            target.row.is_some() && planned.is_none() && self.syntax == WrittenAs::Blocks;
        let is_met = match set {
            None if is_in_new_block => self.may_stay_out_of_new_block(node, value),
            None => value.is_null_or_absent(),
            Some(_) if value.is_null_or_absent() && target.row.is_some() => {
                node.is_empty() || (is_in_new_block && node.scalar().is_some_and(Value::is_zero))
            }
            Some(_) => gives(node, value, planned),
        };
        if is_met {
            return;
        }

        let mut request = self.request(&target.rows, || vec![scalar_goal(node, value, planned)]);
        if let Some(request) = &mut request {
            request.is_optional = is_in_new_block && (set.is_none() || !node.is_known());
            request.is_stale =
                set.is_some() && planned.is_some_and(|planned| !agrees(node, planned));
            request.planned_text = planned.and_then(Value::as_str).map(str::to_owned);

            if let Some(Key::Name(key)) = self.path.last()
                && !is_block(holder)
            {
                request.entry = Some(key.clone());
            }
        }
        let kind = if set.is_some() {
            GapKind::Differs
        } else {
            GapKind::Unset
        };
        self.add(kind, 0, node, target, request);
    }

    /// Whether a new block gives `value` without setting the argument at hand.
    fn may_stay_out_of_new_block(&self, node: &Trace, value: &Value<'static>) -> bool {
        // An argument that is there and null can be set, whatever its name.
        if node.is_null() && value.as_str().is_some() {
            return value.is_empty();
        }

        let Some(Key::Name(name)) = self.path.last() else {
            return value.is_empty();
        };
        arguments::is_left_out(name, value, self.schema)
    }

    /// Compares a list of the code with a scalar, since a policy may have `"x"` where the code has `["x"]`.
    fn list_for_one(&mut self, list: &Trace<'s>, target: &Target, value: &Value<'static>) {
        if !matches!(list.elements(), Some([only]) if gives(only, value, None)) {
            let request = self.request(&target.rows, || {
                vec![Goal::set(Value::List(vec![value.clone()]))]
            });
            self.add(GapKind::Differs, 0, list, target, request);
        }
    }
}

/// Whether the code gives this scalar. `planned` is there if a row asks for it.
pub fn gives(node: &Trace, value: &Value, planned: Option<&Value>) -> bool {
    match (&node.shape, &node.definition().provenance) {
        // Terraform converts between the types of scalars, unless the type is all that differs.
        (PartialValue::Scalar(own), _)
            if planned.is_some_and(|planned| planned.scalar() == value.scalar()) =>
        {
            own == value
        }
        (PartialValue::Scalar(own), _) if own.scalar() == value.scalar() => true,
        // The provider spells a policy document in its own way.
        (PartialValue::Scalar(own), Provenance::Encoded(None, _)) => {
            respelling::how(own, value).is_some()
        }
        // The interpolations have not changed, so the texts around them have, and now fit only the live value.
        (PartialValue::Opaque, Provenance::Template { texts, holes }) => {
            let fits = |text: Option<&str>| {
                text.is_some_and(|text| holes_in(texts, holes, text).is_some())
            };
            fits(value.as_str()) && planned.is_some_and(|planned| !fits(planned.as_str()))
        }
        _ => false,
    }
}

/// The goal that makes the code give `value`, in the type that its author wrote.
fn scalar_goal(node: &Trace, value: &Value<'static>, planned: Option<&Value>) -> Goal {
    let keeps_its_type = planned
        .is_some_and(|planned| std::mem::discriminant(planned) == std::mem::discriminant(value));

    match value {
        Value::Absent => Goal::here(ValueChange::Remove),
        _ if keeps_its_type => Goal::set(typed_like(node, value)),
        _ => Goal::set(value.clone()),
    }
}
