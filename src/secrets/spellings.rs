//! Attributes that spell one value in several ways, so that each gives the others away.

use super::SecretSet;
use super::words::SAME_VALUE;
use crate::model::{Address, Value};
use crate::parallel::map_all;
use crate::plan::Plans;

impl SecretSet {
    /// Adds the `id` and `dec` of a `random_id` whose `hex` is a secret, and the like.
    pub fn with_other_spellings(mut self, plans: &Plans) -> SecretSet {
        if self.is_empty() {
            return self;
        }

        for plan in plans.iter() {
            for changes in [&plan.changes, &plan.drift] {
                let spelled = map_all(changes, |change| spelling_attributes(&change.address));

                for (change, attributes) in changes.iter().zip(spelled) {
                    if let Some(attributes) = attributes {
                        self.add_spellings(&change.before.value.value(), attributes);
                        self.add_spellings(&change.after.value.value(), attributes);
                    }
                }
            }
        }
        self
    }

    fn add_spellings(&mut self, object: &Value, attributes: &[&str]) {
        let spellings = attributes.iter().map(|name| object.get(name));
        let marks = spellings
            .clone()
            .filter_map(|spelling| self.mark_of(spelling.scalar()?));
        let Some(mark) = marks.max() else {
            return;
        };

        for spelling in spellings {
            self.add_spelling(spelling, mark);
        }
    }
}

fn spelling_attributes(address: &str) -> Option<&'static [&'static str]> {
    // Few addresses are worth parsing.
    let (_, attributes) = SAME_VALUE.iter().find(|(kind, _)| {
        address.contains(kind) && Address::parse(address).resource_type() == *kind
    })?;
    Some(attributes)
}
