//! Asking the base commit's code about one resource: first whether it has the instance at all, and
//! then about each row in its body.

use std::cell::OnceCell;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::base_code::BaseCode;
use super::bodies::{BaseAnswer, Bodies};
use super::compare::AtBase;
use super::snapshot::Snapshot;
use crate::config::Config;
use crate::model::{Address, Value};
use crate::plan::Resource;
use crate::trace::{Evaluator, PlanValues};
use crate::triage::Impact;
use crate::triage::classify::RawRow;

/// The code of the base commit and of the pull request. Each thread needs its own.
pub struct BothCommits<'s> {
    base: Evaluator<'s>,
    head: Rc<Evaluator<'s>>,
    upgraded_modules: &'s [String],
    base_with_todays_modules: Option<Evaluator<'s>>,
    snapshot: &'s Snapshot,
    /// The addresses that `moved` blocks vacate.
    vacated: &'s FxHashSet<&'s str>,
    instances: OnceCell<BaseInstances>,
}

struct BaseInstances {
    certain: FxHashSet<String>,
    /// The blocks and module calls whose instances cannot be worked out.
    open: Vec<String>,
}

/// What both commits are evaluated with.
pub struct EvaluationInputs<'s> {
    pub base: &'s BaseCode,
    pub head: &'s Config,
    pub base_variables: &'s Value<'s>,
    pub head_variables: &'s Value<'s>,
    pub plan_values: &'s PlanValues<'s>,
    pub vacated: &'s FxHashSet<&'s str>,
    pub snapshot: &'s Snapshot,
}

impl<'s> BothCommits<'s> {
    pub fn new(inputs: &EvaluationInputs<'s>) -> BothCommits<'s> {
        // A row whose value is not known at the base would pass.
        let head = Evaluator::new(inputs.head, inputs.head_variables).assuming_no_overrides();
        let head = Rc::new(head.with_plan(inputs.plan_values));
        let earlier = |config| head.of_earlier_commit(config, inputs.base_variables);

        BothCommits {
            base: earlier(&inputs.base.config),
            base_with_todays_modules: inputs.base.with_todays_modules.as_ref().map(earlier),
            upgraded_modules: &inputs.base.upgraded_modules,
            head,
            snapshot: inputs.snapshot,
            vacated: inputs.vacated,
            instances: OnceCell::new(),
        }
    }

    /// One answer for each of these rows of the resource.
    pub fn compare(&self, resource: &Resource, rows: &[&RawRow]) -> Vec<BaseAnswer> {
        let change = resource.change;
        let address = Address::parse(&change.address);
        let earlier = change.moved_from().unwrap_or(&change.address);
        let for_all = |answer: AtBase| vec![answer.into(); rows.len()];

        if self.is_in_upgraded_module(&address) {
            return self.compare_inputs(resource, rows);
        }

        // Whatever now stands at an address that a `moved` block has vacated is new.
        let instance = if self.vacated.contains(earlier) && change.moved_from().is_none() {
            AtBase::Differs
        } else {
            self.instance(earlier)
        };

        // A destroy is the same at the base if the base lacks the instance too.
        if rows.iter().any(|row| row.impact == Impact::Destroy) {
            return for_all(match instance {
                AtBase::Same => AtBase::Differs,
                AtBase::Differs => AtBase::Same,
                unknown => unknown,
            });
        }
        if instance == AtBase::Differs || rows.iter().any(|row| row.impact == Impact::Create) {
            return for_all(instance);
        }

        let whole = resource.whole();
        let Some(mut bodies) = Bodies::of(&self.base, &self.head, self.snapshot, resource, &whole)
        else {
            return for_all(AtBase::Unknown);
        };
        rows.iter().map(|row| bodies.answer(row)).collect()
    }

    fn is_in_upgraded_module(&self, address: &Address) -> bool {
        let mut prefixes = self.upgraded_modules.iter();
        prefixes.any(|prefix| address.block().starts_with(prefix))
    }

    /// The answers for a resource in a module whose earlier version is not at hand.
    ///
    /// Today's version must not stand for it. But where the caller writes a value out, and the base's
    /// caller wrote the same, the upgrade is not what asks for it.
    fn compare_inputs(&self, resource: &Resource, rows: &[&RawRow]) -> Vec<BaseAnswer> {
        let mut answers = vec![BaseAnswer::from(AtBase::Unknown); rows.len()];

        let whole = resource.whole();
        let base = self.base_with_todays_modules.as_ref();
        let bodies =
            base.and_then(|base| Bodies::of(base, &self.head, self.snapshot, resource, &whole));
        let Some(mut bodies) = bodies else {
            return answers;
        };

        for (row, answer) in rows.iter().zip(&mut answers) {
            // The new version may be the first to hand an input on to an empty argument.
            if !row.values.live.is_empty()
                && bodies.is_written_by_the_caller(row)
                && bodies.compare_whole(row) == AtBase::Same
            {
                answer.whole = AtBase::Same;
            }
        }
        answers
    }

    /// Whether the base had an instance at this address too.
    fn instance(&self, address: &str) -> AtBase {
        let instances = self.instances.get_or_init(|| {
            let all = self.base.all_instances();
            BaseInstances {
                certain: all.certain.into_iter().collect(),
                open: all.open,
            }
        });
        let may_hold_it = |open: &String| {
            let rest = address.strip_prefix(open.as_str());
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
        };

        if instances.certain.contains(address) {
            AtBase::Same
        } else if instances.open.iter().any(may_hold_it) {
            AtBase::Unknown
        } else {
            AtBase::Differs
        }
    }
}
