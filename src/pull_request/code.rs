//! Asking the base commit's code whether it gave a row's planned value too.

use std::cell::OnceCell;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::base_code::BaseCode;
use super::compare::{AtBase, Comparer, Counterpart, gives};
use super::parts::Parts;
use super::snapshot::Snapshot;
use crate::config::Config;
use crate::hcl::syntax::Ownership;
use crate::model::{Address, Path, Sides, Step, Value};
use crate::plan::Resource;
use crate::trace::Key;
use crate::trace::node::{Node, Provenance, Trace};
use crate::trace::{Evaluator, Locator, PlanValues, Presence};
use crate::triage::Impact;
use crate::triage::classify::RawRow;

/// No provider's default is a longer text than this.
const LONGEST_DEFAULT: usize = 64;

/// What the base commit's code says of one row.
#[derive(Clone)]
pub struct Answer {
    pub whole: AtBase,
    /// Nothing, where the base has no value to look into.
    pub parts: Option<Parts>,
}

impl From<AtBase> for Answer {
    fn from(whole: AtBase) -> Answer {
        Answer { whole, parts: None }
    }
}

/// The code of the base commit and of the pull request. Each thread needs its own.
pub struct BothCommits<'s> {
    base: Evaluator<'s>,
    head: Rc<Evaluator<'s>>,
    upgraded_modules: &'s [String],
    base_with_todays_modules: Option<Evaluator<'s>>,
    tops: [&'s str; 2],
    /// The addresses that `moved` blocks vacate.
    vacated: &'s FxHashSet<&'s str>,
    instances: OnceCell<BaseInstances>,
}

struct BaseInstances {
    certain: FxHashSet<String>,
    /// The blocks and module calls whose instances cannot be worked out.
    open: Vec<String>,
}

/// One resource in both commits.
struct Bodies<'b, 's> {
    base: Trace<'s>,
    head: Trace<'s>,
    live: &'b Value<'b>,
    planned: &'b Value<'b>,
    locator: Locator<'s>,
    comparer: Comparer<'s, 's>,
}

/// What both commits are evaluated with.
pub struct Setting<'s> {
    pub base: &'s BaseCode,
    pub head: &'s Config,
    pub base_variables: &'s Value<'s>,
    pub head_variables: &'s Value<'s>,
    pub plan_values: &'s PlanValues<'s>,
    pub vacated: &'s FxHashSet<&'s str>,
    pub snapshot: &'s Snapshot,
}

impl<'s> BothCommits<'s> {
    pub fn new(setting: &Setting<'s>) -> BothCommits<'s> {
        let head = Evaluator::new(setting.head, setting.head_variables);
        let head = Rc::new(head.with_plan(setting.plan_values));
        let tops = [&setting.snapshot.top, &setting.snapshot.work_tree];

        let earlier = |config| head.of_earlier_commit(config, setting.base_variables);

        BothCommits {
            base: earlier(&setting.base.config),
            base_with_todays_modules: setting.base.with_todays_modules.as_ref().map(earlier),
            upgraded_modules: &setting.base.upgraded_modules,
            head,
            tops: tops.map(|top| top.to_str().unwrap_or("\0")),
            vacated: setting.vacated,
            instances: OnceCell::new(),
        }
    }

    /// One answer for each of these rows, which are the resource's.
    pub fn compare(&self, resource: &Resource, rows: &[&RawRow]) -> Vec<Answer> {
        let change = resource.change;
        let address = Address::parse(&change.address);
        let earlier = change.moved_from().unwrap_or(&change.address);
        let for_all = |answer: AtBase| vec![answer.into(); rows.len()];

        if self.is_in_upgraded_module(&address) {
            return self.compare_inputs(resource, rows);
        }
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
        let Some(mut bodies) = self.bodies(&self.base, resource, &whole) else {
            return for_all(AtBase::Unknown);
        };
        let answer = |row: &&RawRow| Answer {
            whole: self.row(&mut bodies, row),
            parts: self.parts(&mut bodies, row),
        };
        rows.iter().map(answer).collect()
    }

    /// The resource as `base` and the pull request's code have it. `whole` is what the plan has.
    fn bodies<'b>(
        &self,
        base: &Evaluator<'s>,
        resource: &Resource,
        whole: &'b Sides<Value<'b>>,
    ) -> Option<Bodies<'b, 's>> {
        let change = resource.change;
        let earlier = change.moved_from().unwrap_or(&change.address);

        Some(Bodies {
            base: base.resource(&Address::parse(earlier), &|_| true)?,
            head: self
                .head
                .resource(&Address::parse(&change.address), &|_| true)?,
            live: &whole.live,
            planned: &whole.planned,
            locator: Locator::default(),
            comparer: Comparer::new(self.tops),
        })
    }

    fn is_in_upgraded_module(&self, address: &Address) -> bool {
        let mut prefixes = self.upgraded_modules.iter();
        prefixes.any(|prefix| address.block().starts_with(prefix))
    }

    /// The answers for a resource in a module whose earlier version is not at hand.
    ///
    /// Today's version must not stand for it. But where the caller writes a value out, and the base's
    /// caller wrote the same, the upgrade is not what asks for it.
    fn compare_inputs(&self, resource: &Resource, rows: &[&RawRow]) -> Vec<Answer> {
        let mut answers = vec![Answer::from(AtBase::Unknown); rows.len()];

        let whole = resource.whole();
        let base = self.base_with_todays_modules.as_ref();
        let Some(mut bodies) = base.and_then(|base| self.bodies(base, resource, &whole)) else {
            return answers;
        };

        for (row, answer) in rows.iter().zip(&mut answers) {
            // The new version may be the first to hand an input on to an empty argument.
            if !row.values.live.is_empty()
                && self.is_written_by_the_caller(&mut bodies, row)
                && self.row(&mut bodies, row) == AtBase::Same
            {
                answer.whole = AtBase::Same;
            }
        }
        answers
    }

    fn is_written_by_the_caller(&self, bodies: &mut Bodies<'_, 's>, row: &RawRow) -> bool {
        let located = bodies
            .locator
            .locate(&bodies.head, bodies.planned, &row.path.0);
        let value = located.last().definition();
        let Provenance::Written(expr) = &value.provenance else {
            return false;
        };

        let file = self.head.config.file(expr.span);
        located.end == Presence::Found
            && value.text().is_some()
            && file.is_some_and(|file| file.ownership != Ownership::Downloaded)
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

    fn row(&self, bodies: &mut Bodies<'_, 's>, row: &RawRow) -> AtBase {
        let steps = &row.path.0[..];
        let located = bodies.locator.locate(&bodies.head, bodies.planned, steps);
        let (Some(keys), false) = (&located.keys, located.end == Presence::Unclear) else {
            return AtBase::Unknown;
        };

        let head = located.last();
        let base = match bodies.comparer.follow(&bodies.base, &bodies.head, keys) {
            Counterpart::Found(base) => Some(base),
            Counterpart::Unset => None,
            Counterpart::NewElement => return AtBase::Differs,
            Counterpart::Unknown => return AtBase::Unknown,
        };

        let (taken, rest) = steps.split_at(located.steps());
        let answer = match (base, rest.first()) {
            (base, None) if !head.is_null() => {
                return set_value(&bodies.comparer, base.as_deref(), head, row);
            }
            (Some(base), Some(Step::Index(slot))) if head.elements().is_some() => {
                let live = Path::live_in(taken, bodies.live).elements();
                let position = slot.live.map_or(live.len(), |position| position as usize);
                return bodies.comparer.dropped_element(&base, head, live, position);
            }
            (Some(base), _) => unset_value(&bodies.comparer, &base, rest),
            (None, _) => AtBase::Same,
        };

        match answer {
            AtBase::Same => self.left_to_the_provider(bodies, row),
            answer => answer,
        }
    }

    /// Looks inside the row, where both commits' code can be followed to it.
    fn parts(&self, bodies: &mut Bodies<'_, 's>, row: &RawRow) -> Option<Parts> {
        let steps = &row.path.0[..];
        let located = bodies.locator.locate(&bodies.head, bodies.planned, steps);
        let keys = located.keys.as_ref()?;
        let base = match bodies.comparer.follow(&bodies.base, &bodies.head, keys) {
            Counterpart::Found(base) => Some(base),
            Counterpart::Unset => None,
            Counterpart::NewElement | Counterpart::Unknown => return None,
        };

        let rest = steps[located.steps()..].iter();
        let rest: Vec<Key> = rest
            .map(|step| step.key().map(Key::name))
            .collect::<Option<_>>()?;
        let base = base.as_ref().and_then(|base| base.descendant(&rest));
        let base = base.filter(|base| !base.is_null());
        let head = Some(&**located.last()).filter(|head| rest.is_empty() && !head.is_null());

        // Where the base sets nothing, what is live may be the provider's own. A map's keys are not.
        let (live, planned) = (&row.values.live, &row.values.planned);
        let is_left_to_the_provider =
            head.is_none_or(|head| !live.is_empty() && head.members().is_none());
        if base.is_none() && is_left_to_the_provider {
            return None;
        }

        let mut parts = Parts::of(base, head, row);
        if live.holds_secret() || planned.holds_secret() {
            self.keep_written_keys(&mut parts, head);
        }
        Some(parts)
    }

    /// The keys inside a secret may be secret too, but not those that the resource's block spells out.
    fn keep_written_keys(&self, parts: &mut Parts, head: Option<&Node>) {
        let written = match head.map(|head| &head.provenance) {
            Some(Provenance::Written(expr) | Provenance::Encoded(Some(expr), _)) => {
                self.head.config.text(expr.span)
            }
            _ => "",
        };
        let is_assigned = |key: &String| {
            let mut after = written.split(key.as_str()).skip(1);
            after.any(|rest| rest.trim_start_matches(['"', ' ']).starts_with('='))
        };

        for keys in parts.undone.iter_mut().chain(&mut parts.overwritten) {
            keys.truncate(keys.iter().take_while(|key| is_assigned(key)).count());
        }
    }

    /// Neither commit sets the value. It is the same, unless the provider has it from other code.
    fn left_to_the_provider(&self, bodies: &Bodies<'_, 's>, row: &RawRow) -> AtBase {
        let comparer = &bodies.comparer;

        if row.in_mirror {
            let key = (row.path.0.len() > 1).then(|| row.path.last_key());
            let [before, now] = [&self.base, &*self.head].map(|code| {
                let mut found = Vec::new();
                for block in code.provider_defaults() {
                    add_defaults(&block, key, &mut found);
                }
                found
            });

            let positions = 0..before.len().max(now.len());
            let answers = positions.map(|position| {
                let [before, now] = [&before, &now].map(|all| all.get(position).map(Rc::as_ref));
                comparer.values(before, now)
            });
            return answers.max().unwrap_or(AtBase::Same);
        }

        // Such as a manifest that the provider has rendered from the resource's arguments.
        let planned = row.values.planned.as_str().unwrap_or_default();
        if planned.len() > LONGEST_DEFAULT || planned.contains('\n') {
            let arguments = comparer.values(Some(&bodies.base), Some(&bodies.head));
            return arguments.min(AtBase::Unknown);
        }
        AtBase::Same
    }
}

/// The pull request's code sets the value to `head`.
fn set_value<'s>(
    comparer: &Comparer<'_, 's>,
    base: Option<&Node<'s>>,
    head: &Node<'s>,
    row: &RawRow,
) -> AtBase {
    let (live, planned) = (&row.values.live, &row.values.planned);
    let answer = comparer.values(base, Some(head));

    match base.filter(|base| base.text().is_some()) {
        Some(base) if answer != AtBase::Same => {
            if gives(base, live) {
                AtBase::Differs
            } else if gives(base, planned) {
                AtBase::Same
            } else if gives(head, planned) {
                AtBase::Differs
            } else {
                answer
            }
        }
        _ => answer,
    }
}

/// The pull request's code stops short of the `rest` of a row's path. Does the base's go on?
fn unset_value<'s>(comparer: &Comparer<'_, 's>, mut base: &Trace<'s>, rest: &[Step]) -> AtBase {
    for step in rest {
        // A single block is a list in the code, and may be a list or an object in the plan.
        if let Some([only]) = base
            .elements()
            .filter(|all| all.iter().all(|one| one.scalar().is_none()))
        {
            base = only;
        }
        match step.key().filter(|_| base.members().is_some()) {
            Some(key) => match base.member(key) {
                Some(member) => base = member,
                None if base.is_known() => return AtBase::Same,
                None => return AtBase::Unknown,
            },
            None if base.members().is_some() => {}
            None => break,
        }
    }
    comparer.values(Some(base), None)
}

/// Gathers what a provider's defaults give for one key, or for any, and whatever in them is unknown.
fn add_defaults<'s>(node: &Trace<'s>, key: Option<&str>, found: &mut Vec<Trace<'s>>) {
    if !node.is_known() || (key.is_none() && node.scalar().is_some()) {
        return found.push(node.clone());
    }

    found.extend(key.and_then(|key| node.member(key)).cloned());
    for child in node.children() {
        add_defaults(child, key, found);
    }
}
