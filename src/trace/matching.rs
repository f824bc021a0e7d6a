//! Telling which element of a list in the code gives which element in the plan, by their content.

use rustc_hash::FxHashMap;

use super::node::{Node, PartialValue, Trace};
use crate::diff::respelling;
use crate::model::Value;

/// How many elements with a common value are tried for one element of the code.
const MOST_TRIES: usize = 64;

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

    let by_field = FieldIndex::of(values);
    let mut matched = vec![None; values.len()];
    for (index, element) in written.iter().enumerate() {
        let alike = by_field.sharing_rarest_field(element).iter().copied();
        let free = alike.filter(|&position| matched[position].is_none());

        let found = free
            .take(MOST_TRIES)
            .find(|&position| agrees(element, values[position]));
        if let Some(position) = found {
            matched[position] = Some(index);
        }
    }

    match_the_rest(written, values, &mut matched, agrees);
    matched
}

/// Like [`match_elements`], but more lenient, because `ignore_changes` makes the plan disagree with
/// the code. An only element is still the only one, and an element still has its name.
pub(super) fn match_for_rows(written: &[Trace], planned: &[Value]) -> Vec<Option<usize>> {
    if let ([_], [_]) = (written, planned) {
        return vec![Some(0)];
    }

    let written: Vec<&Node> = written.iter().map(|element| &**element).collect();
    let planned: Vec<&Value> = planned.iter().collect();
    let mut matched = match_elements(&written, &planned);

    match_the_rest(&written, &planned, &mut matched, has_same_name);
    matched
}

fn has_same_name(element: &Node, planned: &Value) -> bool {
    let name = element.member("name").and_then(|name| name.text());
    name.is_some() && planned.get("name").as_str() == name
}

/// The positions of values, by the name and the text of each scalar field. A scalar is its own
/// field, with no name.
struct FieldIndex<'v>(FxHashMap<(&'v str, &'v str), Vec<usize>>);

impl<'v> FieldIndex<'v> {
    fn of(values: &[&'v Value]) -> FieldIndex<'v> {
        let mut positions: FxHashMap<_, Vec<usize>> = FxHashMap::default();

        for (position, &value) in values.iter().enumerate() {
            let members = value
                .members()
                .iter()
                .map(|(name, member)| (&**name, member));
            for (name, field) in members.chain([("", value)]) {
                if let Some(text) = field.scalar() {
                    positions.entry((name, text)).or_default().push(position);
                }
            }
        }
        FieldIndex(positions)
    }

    fn sharing_rarest_field(&self, element: &'v Node) -> &[usize] {
        let members = element.members().into_iter().flatten();
        let members = members.map(|(name, member)| (&**name, &**member));

        let groups = members
            .chain([("", element)])
            .filter_map(|(name, field)| self.0.get(&(name, field.text()?)));
        groups
            .min_by_key(|group| group.len())
            .map_or(&[], Vec::as_slice)
    }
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
    if free.len() > MOST_TRIES {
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

        // A single block may be an object in the plan, and a policy's list of one may be its
        // element.
        (
            PartialValue::List(elements) | PartialValue::Set(elements),
            Value::Map(_) | Value::String(_),
        ) => elements.iter().all(|only| agrees(only, value)),
        (PartialValue::List(elements) | PartialValue::Set(elements), value) => {
            let is_there =
                |element: &Trace| value.elements().iter().any(|other| agrees(element, other));
            elements.len() > MOST_TRIES || elements.iter().all(is_there)
        }
    }
}
