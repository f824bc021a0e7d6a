//! What adoption takes from a trial plan.
//!
//! An engine imports an object before it checks the code that it generated for it. So even a plan
//! that failed on that code has the object's values in its state.

use rustc_hash::FxHashMap;

use super::parameters;
use super::writable::STAND_IN;
use crate::model::{Address, Path, Sides, Value};
use crate::plan::{Action, Change, Plan, Resource, StateResource, apply_sensitive};
use crate::secrets::{Code, Redactor, SecretRules, guess};

pub struct TrialPlan<'r> {
    states: FxHashMap<&'r str, &'r StateResource<'r>>,
    changes: FxHashMap<&'r str, &'r Change<'r>>,
    redactor: &'r Redactor,
    rules: &'r SecretRules,
}

impl<'r> TrialPlan<'r> {
    pub fn new(
        plan: &'r Plan<'r>,
        redactor: &'r Redactor,
        rules: &'r SecretRules,
    ) -> TrialPlan<'r> {
        let states = plan.prior_state.iter();
        let changes = plan.changes.iter().filter(|change| !change.is_deposed());

        TrialPlan {
            states: states.map(|state| (&*state.address, state)).collect(),
            changes: changes.map(|change| (&*change.address, change)).collect(),
            redactor,
            rules,
        }
    }

    /// Whether the plan has read an object at this address.
    pub fn has(&self, address: &str) -> bool {
        self.states.contains_key(address)
    }

    /// The values at `address`, with what would be secret at `future_address` hidden.
    pub fn live(&self, address: &str, future_address: &str) -> Option<Value<'static>> {
        let stored = self.states.get(address)?.values;
        let mut live = stored.value.value();
        let setting =
            parameters::plain_setting(Address::type_of(address), &live).map(str::to_owned);

        apply_sensitive(&mut live, &stored.sensitive.value());
        if let Some(change) = self.changes.get(address) {
            apply_sensitive(&mut live, &change.before.sensitive.value());
        }
        if let Some(setting) = setting {
            set_member(&mut live, "value", Value::string(setting));
        }
        guess::mark_by_structure(&mut live);

        let mut sides = Sides {
            live,
            ..Sides::default()
        };
        let whole = Path::default();
        self.rules.mark(future_address, &whole, &mut sides);
        unmark_empties(&mut sides.live);

        let shown = self.redactor.values(future_address, &whole, &sides).live;
        shown.is_map().then(|| (*shown).clone())
    }

    /// Whether finished code holds a secret after all.
    ///
    /// This look cannot tell what a `show` rule allows, so it is left out where there are any.
    pub fn finds_secret_in(&self, code: &str) -> bool {
        let code = code.replace(STAND_IN, "");
        self.rules.show.is_empty()
            && Code::new("code.tf".as_ref(), &code).holds_secret(self.redactor)
    }

    /// What apply would do to a resource that it imports, with its sides. These hold secrets.
    pub fn import(&self, address: &str) -> Option<(Action, Sides<Value<'r>>)> {
        let change = self.changes.get(address)?;
        change.uncommon().importing?;
        Some((change.action, Resource::new(change, None).whole()))
    }

    /// The values of a resource that apply would create.
    pub fn created(&self, address: &str) -> Option<Value<'r>> {
        let change = self.changes.get(address)?;
        (change.action == Action::Create).then(|| change.after.value.value())
    }
}

fn set_member<'a>(object: &mut Value<'a>, name: &str, value: Value<'a>) {
    if let Value::Map(members) = object
        && let Some((_, member)) = members.iter_mut().find(|(key, _)| key == name)
    {
        *member = value;
    }
}

/// Takes the marks off empty values, since a sensitive argument that is not set is no secret.
fn unmark_empties(value: &mut Value) {
    match value {
        Value::Secret(_, inner) if inner.is_empty() => *value = std::mem::take(inner),
        Value::List(elements) => {
            for element in elements {
                unmark_empties(element);
            }
        }
        Value::Map(members) => {
            for (_, member) in members {
                unmark_empties(member);
            }
        }
        _ => {}
    }
}
