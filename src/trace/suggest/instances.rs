//! Amendments that give a resource back an instance which its `count` or `for_each` leaves out.

use std::rc::Rc;

use crate::model::{Address, Value};
use crate::trace::Key;
use crate::trace::evaluate::Evaluator;
use crate::trace::evaluate::scope::Repetition;
use crate::trace::goal::{Goal, Insertion, ValueChange};
use crate::trace::node::Trace;

/// The `count` or `for_each` of a resource that lacks an instance, and goals that would each give it that instance.
pub struct MissingInstance<'s> {
    pub repetition: Trace<'s>,
    pub goals: Vec<Goal>,
}

impl<'s> Evaluator<'s> {
    /// The instance at `address`, if `count` or `for_each` surely leaves it out.
    pub fn missing_instance(&self, address: &Address) -> Option<MissingInstance<'s>> {
        let scope = self.scope_of(address)?;
        let repetition = self.repetition(&scope, scope.module.resource(address.resource.name)?);
        let key = Key::of_instance(address.resource.key.as_ref()?);

        let (repetition, goals) = match (repetition, &key) {
            (Repetition::Count(count), Key::Index(index))
                if count.text()?.parse::<usize>().ok()? <= *index =>
            {
                (count, vec![Goal::set(Key::Index(index + 1).value())])
            }
            (Repetition::ForEach(set), Key::Name(name)) if set.elements().is_some() => {
                if set
                    .children()
                    .any(|element| element.text().is_none_or(|text| text == &**name))
                {
                    return None;
                }
                let new = Insertion {
                    element: Rc::new(key.value()),
                    before: None,
                    is_alone: false,
                };
                (set, vec![Goal::here(ValueChange::Insert(new))])
            }
            (Repetition::ForEach(map), Key::Name(name))
                if map.is_known() && map.member(name).is_none() =>
            {
                (map, vec![Goal::set(Value::Map(Vec::new())).under(&[key])])
            }
            _ => return None,
        };
        Some(MissingInstance { repetition, goals })
    }
}
