//! Amendments that give a resource back an instance which its `count` or `for_each` leaves out.

use crate::model::{Address, Value};
use crate::trace::Key;
use crate::trace::evaluate::Evaluator;
use crate::trace::evaluate::scope::Repetition;
use crate::trace::goal::{Goal, Insertion};
use crate::trace::node::{Node, Trace};

/// The `count` or `for_each` of a resource that lacks an instance, and goals that would each give
/// it that instance.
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

        let (repetition, goal) = match (repetition, &key) {
            (Repetition::Count(count), Key::Index(index))
                if count.text()?.parse::<usize>().ok()? <= *index =>
            {
                (count, Goal::set(Key::Index(index + 1).value()))
            }
            (Repetition::ForEach(set), Key::Name(name)) if surely_lacks(&set, name) => {
                (set, Goal::insert(Insertion::at_end(key.value())))
            }
            (Repetition::ForEach(map), Key::Name(name))
                if map.is_known() && map.elements().is_none() && map.member(name).is_none() =>
            {
                (map, Goal::set(Value::Map(Vec::new())).under(&[key]))
            }
            _ => return None,
        };
        let goals = vec![goal];
        Some(MissingInstance { repetition, goals })
    }
}

fn surely_lacks(set: &Node, name: &str) -> bool {
    let is_other = |element: &Trace| element.text().is_some_and(|text| text != name);
    set.elements()
        .is_some_and(|elements| elements.iter().all(is_other))
}
