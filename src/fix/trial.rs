//! What amendments do to the stack. This is where the rule is held: an edit gives live values, and changes no other
//! value of any resource in any environment of the code.

use std::cell::OnceCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::environments::{Neighbours, OtherEnvironment};
use super::gaps::Gaps;
use super::harm::Harm;
use super::siblings::Sibling;
use super::target::{RowNumber, Target};
use crate::model::Address;
use crate::plan::Resource;
use crate::provider::schema::Schema;
use crate::trace::amendment::{Amendment, Amendments};
use crate::trace::node::Trace;
use crate::trace::{Evaluator, PlanValues};

/// A resource instance that has rows to fix. Its position among those is called its *subject* number.
pub struct ResourceToFix<'s> {
    pub address: &'s str,
    pub target: Target,
    pub schema: Schema,
    /// The row that asks for the instance to stay, where the plan destroys it.
    pub stays: Option<RowNumber>,
}

/// The value of every resource, provider and the like in one environment.
type ValuesByName<'s> = FxHashMap<String, Trace<'s>>;

/// The code with some amendments.
pub struct Version<'s> {
    /// That of the planned environment, and then one for each of the others.
    evaluators: Vec<Rc<Evaluator<'s>>>,
    amendments: Rc<Amendments<'s>>,
    values: OnceCell<Vec<ValuesByName<'s>>>,
    /// For each subject, once they are asked for. There are none if its code is not at hand.
    gaps: Vec<OnceCell<Option<Gaps<'s>>>>,
}

impl<'s> Version<'s> {
    pub fn evaluator(&self) -> &Evaluator<'s> {
        &self.evaluators[0]
    }

    /// Whether a limit has hidden some use of some value.
    pub fn is_incomplete(&self) -> bool {
        self.evaluators.iter().any(|evaluator| evaluator.gave_up())
    }
}

/// Evaluates the code with amendments, and says what harm they do.
pub struct HarmJudge<'j, 's> {
    pub unamended: &'j Rc<Evaluator<'s>>,
    pub others: &'j [OtherEnvironment<'s>],
    /// What each of the first of `others` wants, where that is known.
    pub siblings: &'j [Option<&'s Sibling>],
    pub neighbours: &'s Neighbours<'s>,
    pub plan: &'s PlanValues<'s>,
    pub is_plan_whole: bool,
    pub subjects: &'j [ResourceToFix<'s>],
}

impl<'s> HarmJudge<'_, 's> {
    /// The code with these amendments, in every environment.
    pub fn version(&self, amendments: &[&Amendment<'s>]) -> Version<'s> {
        let mut all = Amendments::default();
        for amendment in amendments {
            all.add(amendment);
        }
        let all = Rc::new(all);

        let mut evaluators = vec![match amendments {
            [] => self.unamended.clone(),
            _ => Rc::new(self.unamended.amended(all.clone())),
        }];
        for other in self.others {
            let unamended = Rc::new(Evaluator::in_scenario(
                self.unamended.config,
                other.scenario.clone(),
            ));
            evaluators.push(Rc::new(unamended.amended(all.clone())));
        }

        Version {
            evaluators,
            amendments: all,
            values: OnceCell::new(),
            gaps: self.subjects.iter().map(|_| OnceCell::new()).collect(),
        }
    }

    /// Where a version of the code falls short of a subject's target. Nothing, if its code is not at hand.
    pub fn gaps<'v>(&self, version: &'v Version<'s>, subject: usize) -> Option<&'v Gaps<'s>> {
        let gaps = version.gaps[subject].get_or_init(|| {
            let ResourceToFix {
                address,
                target,
                schema,
                stays,
            } = &self.subjects[subject];

            let address = Address::parse(address);
            let body = version.evaluator().resource(&address, &|_| true)?;

            if let Some(row) = stays
                && let Some(missing) = version.evaluator().missing_instance(&address)
            {
                return Some(Gaps::of_missing_instance(
                    body,
                    target,
                    *row,
                    missing.repetition,
                    missing.goals,
                ));
            }
            Some(Gaps::between(body, target, *schema))
        });
        gaps.as_ref()
    }

    pub fn harm_to_subject(
        &self,
        before: &Version<'s>,
        after: &Version<'s>,
        subject: usize,
    ) -> Option<Harm<'s>> {
        let harm = Harm::between(
            self.subjects[subject].address,
            self.gaps(before, subject)?,
            self.gaps(after, subject)?,
        )?;
        Some(Harm {
            subject: Some(subject),
            ..harm
        })
    }

    /// All harm to anything, in every environment.
    ///
    /// Say a row asks for `a.x.size = 2`, and the amendment changes `local.size` from 1 to 2:
    ///
    /// ```text
    /// what uses local.size                      verdict
    /// a.x, the subject                          none: its gap closes, and no other opens
    /// a.y, which is planned at 1                harm
    /// a.x in dev.tfvars                         harm, unless dev's own plan asks for 2 as well
    /// an output of it                           none: outputs follow
    /// an output of ["s", "m"][local.size]       harm: it fails, as would a condition that turns false
    /// ```
    pub fn harms(&self, before: &Version<'s>, after: &Version<'s>) -> Vec<Harm<'s>> {
        let mut harms: Vec<Harm> = (0..self.subjects.len())
            .filter_map(|subject| self.harm_to_subject(before, after, subject))
            .collect();

        let planned_before = &self.values(before)[0];
        let planned_after = &self.values(after)[0];
        harms.extend(self.harms_to_bystanders(planned_before, planned_after));

        let others = self.values(before).iter().zip(self.values(after)).skip(1);
        for (position, (environment, (old, new))) in self.others.iter().zip(others).enumerate() {
            let sibling = self.siblings.get(position).copied().flatten();
            for name in changed_names(old, new) {
                let harm = match (sibling, old.get(name), new.get(name)) {
                    (Some(sibling), Some(old), Some(new)) => sibling.harm(name, old, new),
                    (_, old, new) => Some(Harm::of_any_change(name, old, new)),
                };
                harms.extend(harm.map(|harm| Harm {
                    environment: Some(environment.name.clone()),
                    ..harm
                }));
            }
        }

        for other in self.neighbours.disturbed_by(&after.amendments) {
            harms.push(Harm {
                environment: Some(other.folder),
                ..Harm::of_any_change(&other.name, other.old.as_ref(), other.new.as_ref())
            });
        }
        harms
    }

    /// All the values of each environment, the planned one first.
    fn values<'v>(&self, version: &'v Version<'s>) -> &'v [ValuesByName<'s>] {
        version.values.get_or_init(|| {
            // The subjects of the planned environment are compared by their gaps.
            let subjects: FxHashSet<&str> = self
                .subjects
                .iter()
                .map(|subject| subject.address)
                .collect();

            let mut all = Vec::new();
            for (position, evaluator) in version.evaluators.iter().enumerate() {
                let has_gaps = |address: &str| position == 0 && subjects.contains(address);
                let values = evaluator.all_values_except(self.is_plan_whole, &has_gaps);
                all.push(
                    values
                        .into_iter()
                        .map(|named| (named.name, named.value))
                        .collect(),
                );
            }
            all
        })
    }

    /// The harm, in the planned environment, to all that has no rows to fix.
    fn harms_to_bystanders(&self, old: &ValuesByName<'s>, new: &ValuesByName<'s>) -> Vec<Harm<'s>> {
        let returning = self
            .subjects
            .iter()
            .filter(|subject| subject.stays.is_some());
        let returning: FxHashSet<&str> = returning.map(|subject| subject.address).collect();

        let mut harms = Vec::new();
        for name in changed_names(old, new) {
            match (old.get(name), new.get(name)) {
                (None, Some(_)) if returning.contains(name) => {}
                (Some(old), Some(new)) => harms.extend(self.harm_to_bystander(name, old, new)),
                (old, new) => harms.push(Harm::of_any_change(name, old, new)),
            }
        }
        harms
    }

    /// The harm to a resource with no rows to fix. It may come to declare what is planned for it anyway, and no more.
    fn harm_to_bystander(&self, name: &str, old: &Trace<'s>, new: &Trace<'s>) -> Option<Harm<'s>> {
        let Some(change) = self.plan.change(name) else {
            return Some(Harm::of_any_change(name, Some(old), Some(new)));
        };

        let values = Resource::new(change, None).whole();
        let target = Target::new(&values.planned, &values.live, &[]);
        let schema = Schema::of(Address::type_of(name)).if_it_fits(&values.live);
        let gaps = |body: &Trace<'s>| Gaps::between(body.clone(), &target, schema);
        Harm::between(name, &gaps(old), &gaps(new))
    }
}

/// The names of the values that have changed, come or gone, in order.
fn changed_names<'v>(old: &'v ValuesByName, new: &'v ValuesByName) -> Vec<&'v str> {
    let mut names = Vec::new();
    for (name, value) in old {
        if new
            .get(name)
            .is_none_or(|now| now.fingerprint() != value.fingerprint())
        {
            names.push(name.as_str());
        }
    }

    let added = new.keys().filter(|name| !old.contains_key(*name));
    names.extend(added.map(String::as_str));
    names.sort_unstable();
    names
}
