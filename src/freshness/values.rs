//! What the code evaluates to, against the planned values.
//!
//! This finds the edits that a plan's `configuration` cannot show: to a local, a data file, the
//! text of a template, `ignore_changes`, or a collection behind `for_each` or `dynamic`.
//! A provider may plan another spelling than the code's. So an argument that the plan kept as it was
//! given is not compared, and of the others only a value that is plainly another one counts.

use rustc_hash::FxHashSet;

use super::kept::KeptValues;
use super::spelling::{is_another_scalar, is_unused_port};
use crate::config::Config;
use crate::config::lifecycle::{IgnoreEntry, IgnoreTarget};
use crate::hcl::syntax::Body;
use crate::model::address::Instance;
use crate::model::{Address, Value, path};
use crate::plan::{Action, Change, Mode, Plan};
use crate::provider::EXACT_MAPS;
use crate::secrets::Redactor;
use crate::trace::Evaluator;
use crate::trace::node::{Node, PartialValue, Provenance, Trace};

/// In a longer list, looking for each element among the others would take too long.
const LONGEST_LIST: usize = 200;

fn stays(change: &Change) -> bool {
    change.mode == Mode::Managed && !matches!(change.action, Action::Delete | Action::Forget)
}

/// The instances that only one of the code and the plan has.
pub fn other_instances(plan: &Plan, evaluator: &Evaluator, redactor: &Redactor) -> Vec<String> {
    let instances = evaluator.all_instances();
    let staying = plan.changes.iter().filter(|change| stays(change));
    let planned: FxHashSet<&str> = staying.map(|change| &*change.address).collect();
    let written: FxHashSet<&str> = instances.certain.iter().map(String::as_str).collect();
    let open: FxHashSet<&str> = instances.open.iter().map(String::as_str).collect();

    let mut differences = Vec::new();
    for address in written.difference(&planned) {
        differences.push(format!("it lacks {}", redactor.address(address)));
    }
    for address in planned.difference(&written) {
        if !path::split(address).any(|(_, end)| open.contains(&address[..end])) {
            differences.push(format!("{} is gone", redactor.address(address)));
        }
    }

    // A key with an escape is spelled in more ways than one.
    differences.retain(|difference| !difference.contains(['\\', '$', '%']));
    differences.sort();
    differences
}

/// The arguments for which the code gives another value than was planned.
pub fn other_values(
    plan: &Plan,
    config: &Config,
    kept: &KeptValues,
    evaluator: &Evaluator,
    redactor: &Redactor,
) -> Vec<String> {
    let mut differences = Vec::new();

    for change in plan.changes.iter().filter(|change| stays(change)) {
        let address = Address::parse(&change.address);
        let Some(block) = config.block(&address) else {
            continue;
        };

        let Some(body) = evaluator.resource(&address, &|_| true) else {
            continue;
        };

        let mut comparison = ValueComparison {
            kept,
            calls: &address.modules,
            ignored: config.ignored_by(block),
            keys: Vec::new(),
        };
        let kept_body = kept.configuration.block(&address).map(|block| &block.body);
        let planned = change.after.value.value();

        for (name, written) in body.members().into_iter().flatten() {
            if let Some(path) = comparison.differing_path(name, written, &planned, kept_body) {
                let address = redactor.address(&change.address);
                differences.push(format!("{address} has another {path}"));
            }
        }
    }
    differences
}

/// The root module's outputs for which the code gives another value than was planned.
pub fn other_outputs(plan: &Plan, kept: &KeptValues, evaluator: &Evaluator) -> Vec<String> {
    let mut comparison = ValueComparison {
        kept,
        calls: &[],
        ignored: Vec::new(),
        keys: Vec::new(),
    };

    let mut differences = Vec::new();
    for output in &plan.outputs {
        let name = output.address.strip_prefix("output.");
        let Some(written) = name.and_then(|name| evaluator.root_output(name)) else {
            continue;
        };

        // No provider has a say in an output, so letter case counts.
        let planned = output.after.value.value();
        if is_in_another_case(&written, &planned) || comparison.differs(&written, &planned) {
            differences.push(format!("{} has another value", output.address));
        }
    }
    differences
}

struct ValueComparison<'c> {
    kept: &'c KeptValues<'c>,
    /// The module calls that lead to the resource.
    calls: &'c [Instance<'c>],
    ignored: Vec<IgnoreEntry>,
    /// The way to the value at hand, without positions.
    keys: Vec<String>,
}

impl ValueComparison<'_> {
    /// Where one argument or kind of block differs from its namesake in the planned `parent`, as in
    /// `spec.template.image`. The path ends at the argument, since the keys of a map may be secrets.
    fn differing_path(
        &mut self,
        name: &str,
        written: &Node,
        parent: &Value,
        kept: Option<&Body>,
    ) -> Option<String> {
        let planned = parent.get(name);
        let is_vouched_for = |argument| self.kept.vouches(self.calls, argument, written, planned);
        if kept
            .and_then(|body| body.get(name))
            .is_some_and(is_vouched_for)
        {
            return None;
        }

        let Provenance::Blocks(dynamics) = &written.provenance else {
            return self
                .member_differs(name, written, parent)
                .then(|| name.to_owned());
        };

        // The plan keeps the blocks that are written out, and so their positions only if all are.
        let mut kept_blocks = Vec::new();
        if let Some(kept) = kept
            && dynamics.is_empty()
        {
            kept_blocks.extend(kept.blocks_named(name).map(|block| &block.body));
        }

        self.keys.push(name.to_owned());
        let path = self.differing_in_blocks(name, written, planned, &kept_blocks);
        self.keys.pop();
        path
    }

    /// Where the blocks of one kind differ from the planned ones. Order does not count, since they
    /// may be a set.
    fn differing_in_blocks(
        &mut self,
        kind: &str,
        written: &Node,
        planned: &Value,
        kept: &[&Body],
    ) -> Option<String> {
        let blocks = written.elements()?;
        // A block that cannot repeat may be a list of one, or an object.
        let candidates = match planned {
            Value::List(candidates) => candidates.as_slice(),
            Value::Map(_) if blocks.len() == 1 => std::slice::from_ref(planned),
            _ => return None,
        };
        if self.is_ignored() || !can_be_matched(blocks, candidates) {
            return None;
        }

        for (position, block) in blocks.iter().enumerate() {
            if !says_something(block) {
                continue;
            }

            let kept = kept.get(position).copied();
            let against_each = candidates
                .iter()
                .map(|candidate| self.differing_in_block(block, candidate, kept));
            let Some(paths) = against_each.collect::<Option<Vec<_>>>() else {
                continue;
            };

            // Which of the planned blocks was this one? Likely that which differs least.
            return Some(match paths.iter().min_by_key(|paths| paths.len()) {
                Some(nearest) => format!("{kind}.{}", nearest[0]),
                None => kind.to_owned(),
            });
        }

        let has_unknown_blocks = matches!(&written.provenance, Provenance::Blocks(dynamics)
            if dynamics.iter().any(|dynamic| dynamic.pattern.is_some()));
        (!has_unknown_blocks && candidates.len() > blocks.len()).then(|| kind.to_owned())
    }

    /// The paths at which two blocks differ, if there are any.
    fn differing_in_block(
        &mut self,
        written: &Node,
        planned: &Value,
        kept: Option<&Body>,
    ) -> Option<Vec<String>> {
        let members = written.members()?.iter();
        let paths: Vec<String> = members
            .filter_map(|(name, member)| self.differing_path(name, member, planned, kept))
            .collect();
        (!paths.is_empty()).then_some(paths)
    }

    fn member_differs(&mut self, key: &str, written: &Node, parent: &Value) -> bool {
        self.keys.push(key.to_owned());
        let differs = !self.is_ignored()
            && !is_unused_port(key, parent)
            && self.differs(written, parent.get(key));
        self.keys.pop();
        differs
    }

    fn is_in_exact_map(&self) -> bool {
        let name = self.keys.last();
        name.is_some_and(|name| EXACT_MAPS.contains(&name.as_str()))
    }

    /// Whether `ignore_changes` may have put the live value in the place of the code's.
    fn is_ignored(&self) -> bool {
        self.ignored.iter().any(|entry| {
            let IgnoreTarget::Path(segments) = &entry.target else {
                return true;
            };
            let words: Vec<&str> = segments
                .iter()
                .filter_map(|segment| segment.word())
                .collect();
            words.len() <= self.keys.len()
                && words.iter().zip(&self.keys).all(|(word, key)| word == key)
        })
    }

    fn differs(&mut self, written: &Node, planned: &Value) -> bool {
        // An unknown, a write-only argument and one that the provider drops are all null here.
        if planned.is_null_or_absent() {
            return false;
        }

        match &written.shape {
            PartialValue::Scalar(scalar) => {
                let argument = self.keys.last().map_or("", String::as_str);
                is_another_scalar(argument, scalar, planned)
            }
            PartialValue::Map(_) | PartialValue::OpenMap(_) => match planned {
                // A block that cannot repeat may be a list of one, or an object.
                Value::List(only) => only.len() == 1 && self.differs(written, &only[0]),
                _ => self.members_differ(written, planned),
            },
            PartialValue::List(elements) | PartialValue::Set(elements) => match planned {
                Value::List(others) => self.elements_differ(elements, others),
                _ => elements.len() == 1 && planned.is_map() && self.differs(&elements[0], planned),
            },
            PartialValue::Opaque | PartialValue::Invalid => false,
        }
    }

    fn members_differ(&mut self, written: &Node, planned: &Value) -> bool {
        let mut members = Vec::from_iter(written.members().into_iter().flatten());
        members.retain(|(key, _)| written.possible_overrides(key).is_empty());
        if members
            .iter()
            .any(|(key, member)| self.member_differs(key, member, planned))
        {
            return true;
        }

        if !self.is_in_exact_map() || !planned.is_map() {
            return false;
        }

        // Here letter case counts, and so does a key that only one side has, unless its value is unknown.
        let mut differing_keys: Vec<&str> = Vec::new();
        for (key, member) in members {
            if is_in_another_case(member, planned.get(key)) {
                differing_keys.push(key);
            }
            if member.text().is_some_and(|text| !text.is_empty())
                && *planned.get(key) == Value::Absent
            {
                differing_keys.push(key);
            }
        }
        for (key, _) in planned.filled_members() {
            if written.is_known() && written.member(key).is_none() {
                differing_keys.push(key);
            }
        }

        differing_keys.into_iter().any(|key| {
            self.keys.push(key.to_owned());
            let is_ignored = self.is_ignored();
            self.keys.pop();
            !is_ignored
        })
    }

    /// Whether a list has other elements than were planned. Order does not count, since any list
    /// may be a set.
    fn elements_differ(&mut self, written: &[Trace], planned: &[Value]) -> bool {
        if !can_be_matched(written, planned) {
            return false;
        }

        for element in written.iter().filter(|element| says_something(element)) {
            if planned.iter().all(|other| self.differs(element, other)) {
                return true;
            }
        }

        planned.len() > written.len()
    }
}

fn can_be_matched(written: &[Trace], planned: &[Value]) -> bool {
    !written.is_empty() && written.len().max(planned.len()) <= LONGEST_LIST
}

fn is_in_another_case(written: &Node, planned: &Value) -> bool {
    let texts = written.text().zip(planned.as_str());
    texts.is_some_and(|(ours, theirs)| ours != theirs && ours.eq_ignore_ascii_case(theirs))
}

/// Whether a value has more than `false`, zeroes and empties in it. Providers drop a block that has not.
fn says_something(written: &Node) -> bool {
    match written.scalar() {
        Some(scalar) => !scalar.is_empty() && !scalar.is_zero(),
        None => written.children().any(|child| says_something(child)),
    }
}
