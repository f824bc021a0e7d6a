//! Telling each row what a decision on it would be about.

use super::classify::RawRow;
use super::reason::{Impact, Reason};
use super::row_order::ImpactGroup;
use super::subject::{
    Elements, Expressions, LessHidden, LiveObjects, NewObject, ObjectDigest, Subject,
};
use crate::model::{Mark, Step, Value};
use crate::secrets::Redactor;

/// Gives rows their [`Subject`]. It holds what it has read of the code, so each thread needs its own.
pub struct Binder<'b> {
    pub objects: &'b LiveObjects,
    pub expressions: Expressions<'b>,
    pub redactor: &'b Redactor,
}

impl Binder<'_> {
    pub fn bind(&mut self, group: &mut ImpactGroup) {
        let is_in_a_list = group.rows.iter().any(|row| row.attribute.has_position());
        let live = match group.of.resource {
            Some(resource) if is_in_a_list => resource.live(),
            _ => Value::Absent,
        };
        let mut elements = Elements::of(&live);

        for (raw, row) in group.raw_rows().zip(&mut *group.rows) {
            let mut subject = Subject {
                element: elements.along(&raw.path, row.element.as_ref()),
                ..Subject::default()
            };

            // What is to be created is no object yet, and a deposed one is known by its key.
            if row.impact != Impact::Create && row.reason != Reason::Deposed {
                subject.object = self.objects.at(&row.address);
            }

            let object = raw.object.as_deref();
            if let Some(object) = object {
                let shown = self.redactor.show(object);
                subject.contents = Some(ObjectDigest::of(&shown, shown.hides()));

                let unguessed = revealed(object, Some(Mark::Terraform)).without_empties();
                subject.new_object = Some(NewObject(unguessed.into()));
            }
            if row.hides() || subject.contents.as_ref().is_some_and(|all| all.hides) {
                subject.less_hidden = vec![
                    less_hidden(raw, Some(Mark::Terraform)),
                    less_hidden(raw, None),
                ];
            }

            self.add_expression(group.of.address, raw, &mut subject);
            row.subject = Some(Box::new(subject));
        }
    }

    /// Notes what the code says behind the row's unknown values, if it has any.
    fn add_expression(&mut self, address: &str, raw: &RawRow, subject: &mut Subject) {
        let mut unknown_arguments = Vec::new();
        for (name, value) in raw.object.iter().flat_map(|object| object.members()) {
            if value.holds_unknown() {
                unknown_arguments.push([Step::Key(name.clone())]);
            }
        }

        let mut paths: Vec<&[Step]> = unknown_arguments.iter().map(|path| &path[..]).collect();
        if raw.object.is_none() && raw.values.planned.holds_unknown() {
            paths.push(&raw.path.0);
        }
        if paths.is_empty() {
            return;
        }
        let Some(behind) = self.expressions.behind(address, &paths) else {
            return;
        };

        // Without the code, an argument that refers to no change may be `uuid()` for all one knows.
        let has_no_cause = raw.reason == Reason::Recomputed;
        subject.stands_alone = behind.is_unpredictable.unwrap_or(has_no_cause);
        subject.expression = Some(behind.fingerprint);
    }
}

/// The row with only one kind of mark hidden, or none.
fn less_hidden(raw: &RawRow, hidden: Option<Mark>) -> LessHidden {
    let object = raw.object.as_deref();
    LessHidden {
        values: raw.values.as_ref().map(|value| revealed(value, hidden)),
        contents: object.map(|object| ObjectDigest::of(&revealed(object, hidden), false)),
    }
}

/// A copy of `value` in which only the secrets with the mark `hidden` are hidden.
fn revealed(value: &Value, hidden: Option<Mark>) -> Value<'static> {
    match value {
        Value::Secret(mark, inner) if Some(*mark) == hidden && !inner.is_null_or_absent() => {
            Value::Hidden
        }
        Value::Secret(_, inner) => revealed(inner, hidden),
        Value::List(elements) => {
            let elements = elements.iter().map(|element| revealed(element, hidden));
            Value::List(elements.collect())
        }
        Value::Map(members) => {
            let mut all = Vec::new();
            for (key, member) in members {
                all.push((key.to_string().into(), revealed(member, hidden)));
            }
            Value::Map(all)
        }
        scalar => scalar.clone().into_owned(),
    }
}
