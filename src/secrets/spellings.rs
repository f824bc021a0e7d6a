//! Attributes that spell one value in several ways, so that each gives the others away.

use super::SecretSet;
use super::words::SAME_VALUE;
use crate::model::{Address, Value};
use crate::plan::{Change, Plans};

impl SecretSet {
    /// Adds the `id` and `dec` of a `random_id` whose `hex` is a secret, and the like.
    pub fn with_other_spellings(mut self, plans: &Plans) -> SecretSet {
        if self.is_empty() {
            return self;
        }

        for plan in plans.iter() {
            for (resource_type, attributes) in SAME_VALUE {
                for change in plan.changes_of_type(resource_type) {
                    self.add_spellings_of(change, attributes);
                }
            }
            for drift in &plan.drift {
                if let Some(attributes) = spelling_attributes(Address::type_of(&drift.address)) {
                    self.add_spellings_of(drift, attributes);
                }
            }
        }
        self
    }

    fn add_spellings_of(&mut self, change: &Change, attributes: &[&str]) {
        self.add_spellings(&change.before.value.value(), attributes);
        self.add_spellings(&change.after.value.value(), attributes);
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

fn spelling_attributes(resource_type: &str) -> Option<&'static [&'static str]> {
    let (_, attributes) = SAME_VALUE.iter().find(|(name, _)| *name == resource_type)?;
    Some(attributes)
}
