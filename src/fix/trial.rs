//! What amendments do to the stack. This is where the rule is held: an edit gives live values, and changes no other
//! value of any resource in any environment of the code.

use std::cell::OnceCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::environments::OtherEnvironment;
use super::gaps::{Gap, Gaps, Kind};
use super::neighbours::Neighbours;
use super::target::{RowNumber, Target};
use crate::model::Address;
use crate::plan::Resource;
use crate::provider::schema::Schema;
use crate::trace::amendment::{Amendment, Amendments};
use crate::trace::node::{PartialValue, Trace};
use crate::trace::{Evaluator, PlanValues};

/// A resource instance that has rows to fix.
pub struct ResourceToFix<'s> {
    pub address: &'s str,
    pub target: Target,
    pub schema: Schema,
    /// The row that asks for the instance to stay, where the plan destroys it.
    pub stays: Option<RowNumber>,
}

/// A value that changed and should not have.
pub struct Harm<'s> {
    /// An address, or words for what else it is part of.
    pub what: String,
    /// The other environment that it is in.
    pub environment: Option<String>,
    pub subject: Option<usize>,
    /// The values that changed.
    pub changed: Vec<Trace<'s>>,
    /// What holds them, before and after.
    pub wholes: Vec<Trace<'s>>,
}

/// The code with some amendments.
pub struct Version<'s> {
    /// That of the planned environment, and then one for each of the others.
    evaluators: Vec<Rc<Evaluator<'s>>>,
    amendments: Rc<Amendments<'s>>,
    surveys: OnceCell<Vec<FxHashMap<String, Trace<'s>>>>,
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

pub struct Judge<'j, 's> {
    pub unamended: &'j Rc<Evaluator<'s>>,
    pub others: &'j [OtherEnvironment<'s>],
    pub neighbours: &'s Neighbours<'s>,
    pub plan: &'s PlanValues<'s>,
    pub is_plan_whole: bool,
    pub subjects: &'j [ResourceToFix<'s>],
}

impl<'s> Judge<'_, 's> {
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
                other.setting.clone(),
            ));
            evaluators.push(Rc::new(unamended.amended(all.clone())));
        }

        Version {
            evaluators,
            amendments: all,
            surveys: OnceCell::new(),
            gaps: self.subjects.iter().map(|_| OnceCell::new()).collect(),
        }
    }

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
        let harm = harm_between(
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
    /// a.x in dev.tfvars                         harm: nothing may change in another environment
    /// an output of it                           none: outputs follow
    /// an output of ["s", "m"][local.size]       harm: it fails, as would a condition that turns false
    /// ```
    pub fn harms(&self, before: &Version<'s>, after: &Version<'s>) -> Vec<Harm<'s>> {
        let mut harms: Vec<Harm> = (0..self.subjects.len())
            .filter_map(|subject| self.harm_to_subject(before, after, subject))
            .collect();

        let returning = self
            .subjects
            .iter()
            .filter(|subject| subject.stays.is_some());
        let returning: FxHashSet<&str> = returning.map(|subject| subject.address).collect();

        let surveys = self.surveys(before).iter().zip(self.surveys(after));
        for (position, (old, new)) in surveys.enumerate() {
            let environment = position
                .checked_sub(1)
                .map(|other| &self.others[other].name);
            let mut names: Vec<&String> = old
                .keys()
                .chain(new.keys().filter(|name| !old.contains_key(*name)))
                .collect();
            names.sort();

            for name in names {
                let harm = match (old.get(name), new.get(name), environment) {
                    (Some(old), Some(new), _) if old.fingerprint() == new.fingerprint() => None,

                    (None, Some(_), None) if returning.contains(&**name) => None,
                    (Some(old), Some(new), None) => self.harm_to_bystander(name, old, new),
                    (old, new, _) => Some(any_change(name, old, new)),
                };
                harms.extend(harm.map(|harm| Harm {
                    environment: environment.cloned(),
                    ..harm
                }));
            }
        }

        for other in self.neighbours.disturbed_by(&after.amendments) {
            harms.push(Harm {
                environment: Some(other.folder),
                ..any_change(&other.name, other.old.as_ref(), other.new.as_ref())
            });
        }
        harms
    }

    fn surveys<'v>(&self, version: &'v Version<'s>) -> &'v [FxHashMap<String, Trace<'s>>] {
        version.surveys.get_or_init(|| {
            let subjects: FxHashSet<&str> = self
                .subjects
                .iter()
                .map(|subject| subject.address)
                .collect();
            let survey = |(position, evaluator): (usize, &Rc<Evaluator<'s>>)| {
                let has_gaps = |address: &str| position == 0 && subjects.contains(address);
                let found = evaluator
                    .all_values_except(self.is_plan_whole, &has_gaps)
                    .into_iter();
                found
                    .map(|surveyed| (surveyed.name, surveyed.value))
                    .collect()
            };
            version.evaluators.iter().enumerate().map(survey).collect()
        })
    }

    /// A resource with no rows to fix may come to declare what is planned for it anyway, and no more.
    fn harm_to_bystander(&self, name: &str, old: &Trace<'s>, new: &Trace<'s>) -> Option<Harm<'s>> {
        let Some(change) = self.plan.change(name) else {
            return Some(any_change(name, Some(old), Some(new)));
        };

        let values = Resource::new(change, None).whole();
        let target = Target::new(&values.planned, &values.live, &[]);
        let schema = Schema::of(Address::type_of(name)).if_it_fits(&values.live);
        let gaps = |body: &Trace<'s>| Gaps::between(body.clone(), &target, schema);
        harm_between(name, &gaps(old), &gaps(new))
    }
}

/// A gap that is new, or has another wrong value, is harm, unless it is a step on the way to what a row asks for.
fn harm_between<'s>(address: &str, before: &Gaps<'s>, after: &Gaps<'s>) -> Option<Harm<'s>> {
    let states =
        |gaps: &Gaps| -> FxHashSet<u64> { gaps.open.iter().map(|gap| gap.state).collect() };
    let (old_states, new_states) = (states(before), states(after));
    let new_places: FxHashSet<u64> = after.open.iter().map(|gap| gap.place).collect();

    let closed: Vec<&Gap> = before
        .open
        .iter()
        .filter(|gap| gap.request.is_some() && !new_places.contains(&gap.place))
        .collect();
    let advanced_rows: FxHashSet<_> = closed
        .iter()
        .flat_map(|gap| &gap.request)
        .flat_map(|request| &request.rows)
        .collect();
    let is_in_new_element = |gap: &Gap| {
        closed
            .iter()
            .any(|old| old.kind == Kind::Missing && old.numbers.contains(&gap.numbers.start))
    };

    // An instance that comes back must give its live values as far as it gives any.
    let is_back = closed.iter().any(|gap| gap.kind == Kind::NoInstance);

    let is_a_step = |gap: &Gap| match (&gap.request, gap.kind) {
        (
            _,
            Kind::Order {
                is_rearranged: true,
            },
        ) => true,
        _ if gap.node.is_invalid() => false,
        (_, kind) if is_back => {
            kind != Kind::Differs || matches!(gap.node.shape, PartialValue::Opaque)
        }
        (Some(request), _) => request.rows.iter().all(|row| advanced_rows.contains(row)),
        (None, Kind::Unset | Kind::Missing) => is_in_new_element(gap),
        (None, _) => false,
    };
    let opened = after
        .open
        .iter()
        .filter(|gap| !old_states.contains(&gap.state) && !is_a_step(gap));

    // The plan does not show an argument such as `timeouts`, so one that goes would open no gap.
    let is_lost = |gap: &&Gap| {
        gap.kind == Kind::Extra && gap.request.is_none() && !new_states.contains(&gap.state)
    };
    let harmed: Vec<&Gap> = opened.chain(before.open.iter().filter(is_lost)).collect();
    if harmed.is_empty() {
        return None;
    }

    let has_own_value = |gap: &&Gap| !matches!(gap.kind, Kind::Unset | Kind::Missing);
    Some(Harm {
        what: address.to_owned(),
        environment: None,
        subject: None,
        changed: harmed
            .into_iter()
            .filter(has_own_value)
            .map(|gap| gap.node.clone())
            .collect(),
        wholes: vec![before.body.clone(), after.body.clone()],
    })
}

fn any_change<'s>(name: &str, old: Option<&Trace<'s>>, new: Option<&Trace<'s>>) -> Harm<'s> {
    let mut changed = Vec::new();
    if let Some(new) = new {
        changed_parts(old, new, &mut changed);
    }

    Harm {
        what: name.to_owned(),
        environment: None,
        subject: None,
        changed,
        wholes: old.into_iter().chain(new).cloned().collect(),
    }
}

fn changed_parts<'s>(old: Option<&Trace<'s>>, new: &Trace<'s>, changed: &mut Vec<Trace<'s>>) {
    if old.is_some_and(|old| old.fingerprint() == new.fingerprint()) {
        return;
    }

    match old {
        Some(old) if new.is_known() && new.scalar().is_none() => {
            for (key, child) in new.keys().zip(new.children()) {
                changed_parts(old.child(&key), child, changed);
            }
        }
        _ => changed.push(new.clone()),
    }
}
