//! Following a row's path into the code. The code's elements are matched to the plan's by content,
//! because a set's order in the plan is not the author's.

use rustc_hash::FxHashMap;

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

#[derive(Clone, Debug)]
pub struct Located<'s> {
    /// The root, and then one node for each step that was followed.
    pub trail: Vec<Trace<'s>>,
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
}

/// Remembers matched lists, so that many rows in one list cost one matching. Use one for each root.
#[derive(Default)]
pub struct Locator<'s> {
    matched: FxHashMap<(*const Node<'s>, *const ()), Vec<Option<Trace<'s>>>>,
}

impl<'s> Locator<'s> {
    pub fn locate(&mut self, root: &Trace<'s>, planned: &Value, path: &[Step]) -> Located<'s> {
        let (mut trail, mut planned) = (vec![root.clone()], planned);
        for step in path {
            let last = trail.len() - 1;
            // A block that cannot repeat is an object in the plan.
            if let (Step::Key(_), Provenance::Blocks(_), Some([only])) =
                (step, &trail[last].provenance, trail[last].elements())
            {
                trail[last] = only.clone();
            }
            let node = &trail[last];
            let next = match (step, &node.shape) {
                (_, PartialValue::Scalar(Value::Null)) => Err(Presence::Missing),
                (Step::Key(key), PartialValue::Map(_)) => {
                    node.member(key).cloned().ok_or(Presence::Missing)
                }
                (Step::Key(key), _) => node.member(key).cloned().ok_or(Presence::Unclear),
                (
                    Step::Index(slot),
                    PartialValue::List(_) | PartialValue::Set(_) | PartialValue::Map(_),
                ) => match slot.planned {
                    Some(index) => self
                        .matched(node, planned)
                        .get(index as usize)
                        .cloned()
                        .flatten()
                        .ok_or(Presence::Unclear),
                    None => Err(Presence::Missing),
                },
                (Step::Index(_), _) => Err(Presence::Unclear),
            };
            match next {
                Ok(node) => trail.push(node),
                Err(end) => return Located { trail, end },
            }
            planned = step.planned_in(planned);
        }
        Located {
            trail,
            end: Presence::Found,
        }
    }

    /// For each planned element, the code's.
    pub fn matched(&mut self, list: &Trace<'s>, planned: &Value) -> &[Option<Trace<'s>>] {
        self.matched
            .entry((
                std::rc::Rc::as_ptr(list),
                std::ptr::from_ref(planned).cast(),
            ))
            .or_insert_with(|| {
                // JSON may write a single block without its array.
                let written = list.elements().unwrap_or(std::slice::from_ref(list));
                let mut matched = match_elements(written, planned.elements());
                if let (Provenance::Blocks(_), [pattern]) =
                    (&list.provenance, &list.provenance.inputs()[..])
                {
                    matched
                        .iter_mut()
                        .filter(|found| found.is_none())
                        .for_each(|found| *found = Some((*pattern).clone()));
                }
                matched
            })
    }
}

fn match_elements<'s>(written: &[Trace<'s>], planned: &[Value]) -> Vec<Option<Trace<'s>>> {
    let in_order = || {
        written
            .iter()
            .zip(planned)
            .all(|(written, planned)| agrees(written, planned))
    };
    if written.len() == planned.len() && (written.len() == 1 || in_order()) {
        return written.iter().cloned().map(Some).collect();
    }
    let mut holding: FxHashMap<(&str, &str), Vec<usize>> = FxHashMap::default();
    for (index, element) in planned.iter().enumerate() {
        let fields = element
            .members()
            .iter()
            .map(|(key, value)| (&**key, value))
            .chain([("", element)]);
        fields
            .filter_map(|(key, value)| Some((key, value.scalar()?)))
            .for_each(|field| holding.entry(field).or_default().push(index));
    }
    let mut matched = vec![None; planned.len()];
    let mut vague = Vec::new();
    for element in written {
        let fields = element
            .members()
            .into_iter()
            .flatten()
            .map(|(key, value)| (&**key, value))
            .chain([("", element)]);
        let rarest = fields
            .filter_map(|(key, value)| holding.get(&(key, value.text()?)))
            .min_by_key(|group| group.len());
        let free = rarest
            .into_iter()
            .flatten()
            .filter(|&&index| matched[index].is_none());
        match free
            .take(CANDIDATES)
            .find(|&&index| agrees(element, &planned[index]))
        {
            Some(&index) => matched[index] = Some(element.clone()),
            None => vague.push(element),
        }
    }
    let free: Vec<usize> = (0..planned.len())
        .filter(|&index| matched[index].is_none())
        .collect();
    if free.len() > CANDIDATES {
        return matched;
    }
    // `ignore_changes` makes the plan disagree with the code, but not about an element's name.
    let has_its_name = |element: &Node, planned: &Value| {
        element
            .member("name")
            .and_then(|name| name.text())
            .is_some_and(|name| planned.get("name").as_str() == Some(name))
    };
    for fits in [&agrees as &dyn Fn(&Node, &Value) -> bool, &has_its_name] {
        vague.retain(|element| {
            let mut fitting = free
                .iter()
                .filter(|&&index| matched[index].is_none() && fits(element, &planned[index]));
            let (Some(&index), None) = (fitting.next(), fitting.next()) else {
                return true;
            };
            matched[index] = Some((*element).clone());
            false
        });
    }
    matched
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
        (PartialValue::List(elements) | PartialValue::Set(elements), Value::Map(_)) => {
            elements.iter().all(|only| agrees(only, value))
        }
        (PartialValue::List(elements) | PartialValue::Set(elements), value) => {
            elements.len() > CANDIDATES
                || elements
                    .iter()
                    .all(|element| value.elements().iter().any(|other| agrees(element, other)))
        }
    }
}
