//! Asking the base commit's code whether it gave a row's planned value too.

use std::cell::OnceCell;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::compare::{AtBase, Comparer, Counterpart, gives};
use super::snapshot::Snapshot;
use crate::config::{Config, Flavour};
use crate::hcl::syntax::{Body, Expr};
use crate::model::{Address, Path, Step, Value};
use crate::plan::Resource;
use crate::trace::node::{Node, Trace};
use crate::trace::{Evaluator, Locator, PlanValues, Presence};
use crate::triage::classify::RawRow;
use crate::triage::{Analysis, Impact};

/// No provider's default is a longer text than this.
const LONGEST_DEFAULT: usize = 64;

/// The stack's code as the base commit has it, or why it cannot be had.
pub fn load(analysis: &Analysis, head: &Config, snapshot: &Snapshot) -> Result<Config, String> {
    // Code that git ignores is linked to the work tree, and would only be compared with itself.
    let dir = snapshot.counterpart(&head.real_dir);
    let Some(dir) = dir.filter(|dir| dir.canonicalize().is_ok_and(|real| real == *dir)) else {
        return Err("it has no code in this stack's folder".to_owned());
    };

    let mut environment = head.environment.clone();
    for file in environment
        .iter_mut()
        .flat_map(|given| &mut given.var_files)
    {
        let today = head.real_dir.join(&file);
        let is_in_the_stack = file.is_relative() && !file.starts_with("..");
        if !is_in_the_stack {
            *file = snapshot.counterpart(&today).unwrap_or(today);
        }
    }
    let flavour = match analysis.plans.main().is_surely_terraform() {
        true => Flavour::Terraform,
        false => Flavour::Either,
    };

    let base = Config::load_as_planned(&dir, flavour, environment);
    if base.is_empty() {
        return Err("it has no code in this stack's folder".to_owned());
    }
    if base.problems.iter().any(|problem| problem.spoils_the_rest) {
        // The message is left out, as it may quote code whose secrets nobody has looked for.
        return Err("its code cannot be read with what is installed here".to_owned());
    }
    Ok(base)
}

/// The plan's variables, less those that may be from a variable file which has changed.
///
/// A saved plan does not name its files, so it can seem to have had such a value from outside.
pub fn variables_of_both<'a>(analysis: &Analysis<'a>, head: &Config, base: &Config) -> Value<'a> {
    if head.knows_its_tfvars() {
        return analysis.variables.clone();
    }

    let [now, before] = [head, base].map(|config| (config, config.distant_tfvars()));
    let mut variables = analysis.variables.members().to_vec();
    for (name, variable) in &mut variables {
        if written_values(now.0, &now.1, name) != written_values(before.0, &before.1, name) {
            *variable = Value::Map(vec![("value".into(), Value::Unknown)]);
        }
    }
    Value::Map(variables)
}

fn written_values<'c>(config: &'c Config, distant: &[Body], variable: &str) -> Vec<&'c str> {
    let files = config.other_tfvars.iter().chain(distant);
    let given = files.filter_map(|file| file.get(variable));
    given.map(|value| config.text(value.span)).collect()
}

/// The code of the base commit and of the pull request. Each thread needs its own.
pub struct BothCommits<'s> {
    base: Evaluator<'s>,
    head: Rc<Evaluator<'s>>,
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
    pub base: &'s Config,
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

        BothCommits {
            base: head.earlier(setting.base, setting.base_variables),
            head,
            tops: tops.map(|top| top.to_str().unwrap_or("\0")),
            vacated: setting.vacated,
            instances: OnceCell::new(),
        }
    }

    /// One answer for each of these rows, which are the resource's.
    pub fn compare(&self, resource: &Resource, rows: &[&RawRow]) -> Vec<AtBase> {
        let change = resource.change;
        let address = Address::parse(&change.address);
        let earlier = change.moved_from().unwrap_or(&change.address);
        let for_all = |answer| vec![answer; rows.len()];

        if self.has_another_module_source(&address) {
            return for_all(AtBase::Unknown);
        }
        let instance = match self.vacated.contains(earlier) && change.moved_from().is_none() {
            true => AtBase::Differs,
            false => self.instance(earlier),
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

        let (Some(base), Some(head)) = (
            self.base.resource(&Address::parse(earlier), &|_| true),
            self.head.resource(&address, &|_| true),
        ) else {
            return for_all(AtBase::Unknown);
        };
        let whole = resource.whole();
        let mut bodies = Bodies {
            base,
            head,
            live: &whole.live,
            planned: &whole.planned,
            locator: Locator::default(),
            comparer: Comparer::new(self.tops),
        };
        rows.iter().map(|row| self.row(&mut bodies, row)).collect()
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

    /// Only today's version of a downloaded module is installed, and it must not stand for the base's.
    fn has_another_module_source(&self, address: &Address) -> bool {
        let mut prefix = String::new();

        for step in &address.modules {
            let [before, now] = [self.base.config, self.head.config].map(|config| {
                let call = config.module(&prefix)?.calls.get(step.name)?;
                Some(["source", "version"].map(|name| call.body.get(name).and_then(Expr::as_str)))
            });
            if let Some([source, _]) = before
                && !source.is_some_and(|source| source.starts_with('.'))
                && before != now
            {
                return true;
            }
            prefix += &format!("module.{}.", step.name);
        }
        false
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
                AtBase::ThirdValue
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
