//! What the code evaluates to, against the planned values.
//!
//! This finds the edits that a plan's `configuration` cannot show: to a local, a data file, the
//! text of a template, `ignore_changes`, or a collection behind `for_each` or `dynamic`.
//! A provider may plan another
//! spelling than the code's, as `8.0.35` for `8.0` or an ARN for a name, so only a value that is
//! plainly another one counts.

use rustc_hash::FxHashSet;

use super::is_same_scalar;
use crate::config::Config;
use crate::config::lifecycle::{IgnoreEntry, Target};
use crate::diff::respelling;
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

        let mut comparison = Comparison {
            ignored: config.ignored_by(block),
            keys: Vec::new(),
        };
        let planned = change.after.value.value();
        for (name, written) in body.members().into_iter().flatten() {
            if comparison.member_differs(name, written, planned.get(name)) {
                differences.push(format!(
                    "{} has another {name}",
                    redactor.address(&change.address)
                ));
            }
        }
    }
    differences
}

struct Comparison {
    ignored: Vec<IgnoreEntry>,
    /// The way to the value at hand, without positions.
    keys: Vec<String>,
}

impl Comparison {
    fn member_differs(&mut self, key: &str, written: &Node, planned: &Value) -> bool {
        self.keys.push(key.to_owned());
        let differs = !self.is_ignored() && self.differs(written, planned);
        self.keys.pop();
        differs
    }

    /// Whether `ignore_changes` may have put the live value in the place of the code's.
    fn is_ignored(&self) -> bool {
        self.ignored.iter().any(|entry| {
            let Target::Path(segments) = &entry.target else {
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
            PartialValue::Scalar(scalar) => is_another_scalar(scalar, planned),
            PartialValue::Map(_) | PartialValue::OpenMap(_) => match planned {
                // A block that cannot repeat may be a list of one, or an object.
                Value::List(only) => only.len() == 1 && self.differs(written, &only[0]),
                _ => self.members_differ(written, planned),
            },
            PartialValue::List(elements) | PartialValue::Set(elements) => match planned {
                Value::List(others) => self.elements_differ(written, elements, others),
                _ => elements.len() == 1 && planned.is_map() && self.differs(&elements[0], planned),
            },
            PartialValue::Opaque | PartialValue::Invalid => false,
        }
    }

    fn members_differ(&mut self, written: &Node, planned: &Value) -> bool {
        let mut members = written.members().into_iter().flatten();
        if members.any(|(key, member)| self.member_differs(key, member, planned.get(key))) {
            return true;
        }

        let is_exact_map = self
            .keys
            .last()
            .is_some_and(|name| EXACT_MAPS.contains(&name.as_str()))
            && !matches!(written.definition().provenance, Provenance::Body(..));
        if !is_exact_map || !planned.is_map() {
            return false;
        }

        // The keys that only one side has. One whose value is unknown is left out of the plan.
        let mut lone_keys: Vec<&str> = Vec::new();
        for (key, member) in written.members().into_iter().flatten() {
            if member.text().is_some_and(|text| !text.is_empty())
                && *planned.get(key) == Value::Absent
            {
                lone_keys.push(key);
            }
        }
        for (key, _) in planned.filled_members() {
            if written.is_known() && written.member(key).is_none() {
                lone_keys.push(key);
            }
        }

        lone_keys.into_iter().any(|key| {
            self.keys.push(key.to_owned());
            let is_ignored = self.is_ignored();
            self.keys.pop();
            !is_ignored
        })
    }

    /// Order does not count, since any list may be a set.
    fn elements_differ(&mut self, list: &Node, written: &[Trace], planned: &[Value]) -> bool {
        if written.is_empty() || written.len().max(planned.len()) > LONGEST_LIST {
            return false;
        }

        for element in written.iter().filter(|element| says_something(element)) {
            if planned.iter().all(|other| self.differs(element, other)) {
                return true;
            }
        }

        let has_unknown_blocks = match &list.provenance {
            Provenance::Blocks(dynamics) => {
                dynamics.iter().any(|dynamic| dynamic.pattern.is_some())
            }
            _ => false,
        };
        !has_unknown_blocks && planned.len() > written.len()
    }
}

/// Providers drop a block that has only `false`, zeroes and empties in it.
fn says_something(written: &Node) -> bool {
    match written.scalar() {
        Some(scalar) => !scalar.is_empty() && !scalar.is_zero(),
        None => written.children().any(|child| says_something(child)),
    }
}

/// Whether the two are plainly different values, and no spellings of one.
fn is_another_scalar(written: &Value, planned: &Value) -> bool {
    let (Some(ours), Some(theirs)) = (written.scalar(), planned.scalar()) else {
        return false;
    };
    if ours.is_empty() || theirs.is_empty() || is_same_scalar(written, planned) {
        return false;
    }
    if let (Some(ours), Some(theirs)) = (written.document(), planned.document()) {
        return is_another_document(&ours, &theirs);
    }
    respelling::how(written, planned).is_none() && !may_name_the_same(ours, theirs)
}

/// APIs fill in defaults and put a lone element in a list or out of one, so only the texts count.
fn is_another_document(written: &Value, planned: &Value) -> bool {
    let ours = texts_in(written);
    let theirs = texts_in(planned);
    let has_lone_text = |these: &FxHashSet<String>, those: &FxHashSet<String>| {
        let mut lone = these.difference(those).take(LONGEST_LIST);
        lone.any(|text| !those.iter().any(|other| may_name_the_same(text, other)))
    };

    // Nothing is filled in in the statements of a policy, so there a text that went counts too.
    let statements = |policy: &Value| texts_in(policy.get("Statement"));
    has_lone_text(&ours, &theirs) || has_lone_text(&statements(planned), &statements(written))
}

fn texts_in(document: &Value) -> FxHashSet<String> {
    let mut texts = FxHashSet::default();
    let mut waiting = vec![document];

    while let Some(value) = waiting.pop() {
        if let Some(text) = value
            .scalar()
            .filter(|text| !text.is_empty() && !value.is_zero())
        {
            texts.insert(text.to_lowercase());
        }
        waiting.extend(value.elements());
        waiting.extend(value.members().iter().map(|(_, member)| member));
    }
    texts
}

/// Whether one is the other in full: `role` and `arn:…/role`, `8.0` and `8.0.35`, `West Europe` and
/// `westeurope`, or a script and the digest that the provider keeps of it.
fn may_name_the_same(written: &str, planned: &str) -> bool {
    let squeezed = |text: &str| text.replace(char::is_whitespace, "").to_lowercase();
    let (written, planned) = (squeezed(written), squeezed(planned));

    let is_part_of = |whole: &str, part: &str| {
        whole.match_indices(part).any(|(start, _)| {
            let before = whole[..start].chars().next_back();
            let after = whole[start + part.len()..].chars().next();
            before.is_none_or(|letter| "/:".contains(letter))
                && after.is_none_or(|letter| "/:.".contains(letter))
        })
    };
    let is_digest =
        [40, 64].contains(&planned.len()) && planned.bytes().all(|byte| byte.is_ascii_hexdigit());

    is_digest && planned.len() != written.len()
        || is_part_of(&planned, &written)
        || is_part_of(&written, &planned)
}
