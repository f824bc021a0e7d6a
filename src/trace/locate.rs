//! Following a row's path into the code. The code's elements are matched to the plan's by content,
//! because a set's order in the plan is not the author's.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Key;
use super::node::{Node, PartialValue, Provenance, Trace};
use crate::diff::respelling;
use crate::model::{Step, Value};

/// How many elements with a common value are tried for one element of the code.
const CANDIDATES: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    /// The code has something at the path.
    Found,
    /// The code has the path's parent, and leaves the next step out.
    Missing,
    /// The code gives the parent in a way that cannot be seen into.
    Unclear,
}

#[derive(Clone)]
pub struct Located<'s> {
    /// The root, and then one node for each step that was followed.
    pub trail: Vec<Trace<'s>>,
    /// The code's keys for those steps, unless one led to a block that is only a pattern.
    pub keys: Option<Vec<Key>>,
    pub end: Presence,
}

impl<'s> Located<'s> {
    pub fn last(&self) -> &Trace<'s> {
        self.trail.last().expect("a trail starts at its root")
    }

    /// How many steps were followed.
    pub fn steps(&self) -> usize {
        self.trail.len() - 1
    }

    fn note(&mut self, key: Key) {
        if let Some(keys) = &mut self.keys {
            keys.push(key);
        }
    }
}

/// Remembers matched lists, so that many rows in one list cost one matching. Use one for each root.
#[derive(Default)]
pub struct Locator<'s> {
    matched: FxHashMap<(*const Node<'s>, *const ()), Vec<Option<usize>>>,
}

impl<'s> Locator<'s> {
    pub fn locate(&mut self, root: &Trace<'s>, mut planned: &Value, path: &[Step]) -> Located<'s> {
        let mut located = Located {
            trail: vec![root.clone()],
            keys: Some(Vec::new()),
            end: Presence::Found,
        };

        for step in path {
            let next = match step {
                _ if located.last().is_null() => Err(Presence::Missing),
                Step::Key(key) => member(&mut located, key),
                Step::Index(slot) => self.element(&mut located, planned, slot.planned),
            };
            match next {
                Ok(node) => located.trail.push(node),
                Err(end) => return Located { end, ..located },
            }
            planned = step.planned_in(planned);
        }
        located
    }

    fn element(
        &mut self,
        located: &mut Located<'s>,
        planned: &Value,
        position: Option<u32>,
    ) -> Result<Trace<'s>, Presence> {
        let list = located.last().clone();
        if !list.is_known() || list.scalar().is_some() {
            return Err(Presence::Unclear);
        }
        let position = position.ok_or(Presence::Missing)? as usize;

        // JSON may write a single block without its array.
        let written = list.elements().unwrap_or(std::slice::from_ref(&list));
        let matched = self
            .matched
            .entry((Rc::as_ptr(&list), std::ptr::from_ref(planned).cast()))
            .or_insert_with(|| match_for_rows(written, planned.elements()));

        if let Some(&Some(index)) = matched.get(position) {
            if list.elements().is_some() {
                located.note(Key::Index(index));
            }
            return Ok(written[index].clone());
        }

        let Provenance::Blocks(dynamics) = &list.provenance else {
            return Err(Presence::Unclear);
        };
        let mut patterns = dynamics
            .iter()
            .filter_map(|dynamic| dynamic.pattern.as_ref());
        match (patterns.next(), patterns.next()) {
            (Some(only), None) => {
                located.keys = None;
                Ok(only.clone())
            }
            _ => Err(Presence::Unclear),
        }
    }
}

fn member<'s>(located: &mut Located<'s>, key: &str) -> Result<Trace<'s>, Presence> {
    // A block that cannot repeat is an object in the plan.
    if let (Provenance::Blocks(_), Some([only])) =
        (&located.last().provenance, located.last().elements())
    {
        let last = located.steps();
        located.trail[last] = only.clone();
        located.note(Key::Index(0));
    }

    let parent = located.last();
    match (parent.member(key).cloned(), &parent.shape) {
        (Some(member), _) => {
            located.note(Key::name(key));
            Ok(member)
        }
        (None, PartialValue::Map(_)) => Err(Presence::Missing),
        (None, _) => Err(Presence::Unclear),
    }
}

/// Like [`match_elements`], but more lenient, because `ignore_changes` makes the plan disagree with
/// the code. An only element is still the only one, and an element still has its name.
fn match_for_rows(written: &[Trace], planned: &[Value]) -> Vec<Option<usize>> {
    if let ([_], [_]) = (written, planned) {
        return vec![Some(0)];
    }

    let written: Vec<&Node> = written.iter().map(|element| &**element).collect();
    let planned: Vec<&Value> = planned.iter().collect();
    let mut matched = match_elements(&written, &planned);

    let has_its_name = |element: &Node, planned: &Value| {
        let name = element.member("name").and_then(|name| name.text());
        name.is_some() && planned.get("name").as_str() == name
    };
    match_the_rest(&written, &planned, &mut matched, has_its_name);
    matched
}

/// For each value, the position of an element of the code that [`agrees`] with it.
///
/// Trying every pair would be quadratic. So the values are filed under each of their scalar fields,
/// and an element is tried only against those that share its rarest field:
///
/// ```text
/// code                          plan
/// 0 {port = 443, kind = "tcp"}  0 {port: 22,  kind: "tcp"}    -> Some(1)
/// 1 {port = 22,  kind = "tcp"}  1 {port: 443, kind: "tcp"}    -> Some(0)
/// ```
///
/// Both values have `kind = "tcp"` and only one has `port = 443`, so element 0 needs one try.
pub fn match_elements(written: &[&Node], values: &[&Value]) -> Vec<Option<usize>> {
    let is_in_order = written.len() == values.len()
        && written
            .iter()
            .zip(values)
            .all(|(element, value)| agrees(element, value));
    if is_in_order {
        return (0..written.len()).map(Some).collect();
    }

    // The values by their scalar fields. A scalar is its own field, with no name.
    let mut holding: FxHashMap<(&str, &str), Vec<usize>> = FxHashMap::default();
    for (position, value) in values.iter().enumerate() {
        let members = value
            .members()
            .iter()
            .map(|(name, member)| (&**name, member));
        for (name, field) in members.chain([("", *value)]) {
            if let Some(text) = field.scalar() {
                holding.entry((name, text)).or_default().push(position);
            }
        }
    }

    let mut matched = vec![None; values.len()];
    for (index, element) in written.iter().enumerate() {
        let members = element
            .members()
            .into_iter()
            .flatten()
            .map(|(name, member)| (&**name, &**member));
        let rarest = members
            .chain([("", *element)])
            .filter_map(|(name, field)| holding.get(&(name, field.text()?)))
            .min_by_key(|group| group.len());

        let free = rarest
            .into_iter()
            .flatten()
            .filter(|&&position| matched[position].is_none());
        if let Some(&position) = free
            .take(CANDIDATES)
            .find(|&&position| agrees(element, values[position]))
        {
            matched[position] = Some(index);
        }
    }

    match_the_rest(written, values, &mut matched, agrees);
    matched
}

/// Matches each element that is left to the only value left that it fits.
fn match_the_rest(
    written: &[&Node],
    values: &[&Value],
    matched: &mut [Option<usize>],
    fits: impl Fn(&Node, &Value) -> bool,
) {
    let free: Vec<usize> = (0..values.len())
        .filter(|&position| matched[position].is_none())
        .collect();
    if free.len() > CANDIDATES {
        return;
    }

    let mut is_taken = vec![false; written.len()];
    for &index in matched.iter().flatten() {
        is_taken[index] = true;
    }

    for (index, element) in written.iter().enumerate() {
        if is_taken[index] {
            continue;
        }

        let mut fitting = free
            .iter()
            .filter(|&&position| matched[position].is_none() && fits(element, values[position]));
        if let (Some(&position), None) = (fitting.next(), fitting.next()) {
            matched[position] = Some(index);
        }
    }
}

/// Whether nothing that the code is known to say contradicts the value.
pub fn agrees(written: &Node, value: &Value) -> bool {
    match (&written.shape, value.plain()) {
        (PartialValue::Opaque | PartialValue::Invalid | PartialValue::Scalar(Value::Null), _)
        | (_, Value::Unknown) => true,
        (PartialValue::Scalar(scalar), value) => {
            scalar == value || respelling::how(scalar, value).is_some()
        }

        (PartialValue::Map(_) | PartialValue::OpenMap(_), Value::List(only)) => {
            only.len() == 1 && agrees(written, &only[0])
        }
        (PartialValue::Map(members) | PartialValue::OpenMap(members), value) => members
            .iter()
            .all(|(key, member)| agrees(member, value.get(key))),

        // A single block may be an object in the plan, and a policy's list of one may be its element.
        (
            PartialValue::List(elements) | PartialValue::Set(elements),
            Value::Map(_) | Value::String(_),
        ) => elements.iter().all(|only| agrees(only, value)),
        (PartialValue::List(elements) | PartialValue::Set(elements), value) => {
            let is_there =
                |element: &Trace| value.elements().iter().any(|other| agrees(element, other));
            elements.len() > CANDIDATES || elements.iter().all(is_there)
        }
    }
}
