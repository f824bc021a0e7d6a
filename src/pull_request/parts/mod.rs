//! Looking inside one row, which can hold both the pull request's change and an older edit.
//!
//! A plan has one row for all of a document, a secret or a collection that is not known yet. So the
//! base's value, the new one and the live one are opened, and gone through side by side:
//!
//! ```text
//! base   {"image": "a1", "pool": 10, "zone": "a"}
//! now    {"image": "a2", "pool": 10, "zone": "b"}
//! live   {"image": "a1", "pool": 80, "zone": "c"}
//! ```
//!
//! `image` is the change's own. Both commits agree on `pool`, so apply would undo the 80. And `zone`
//! has a third value, which the change overwrites. All of this sees raw values, secrets among them.

mod known;
mod words;

use super::compare::is_harmless_respelling;
use crate::diff::{LeafKind, pairs};
use crate::document;
use crate::freshness::is_another_scalar;
use crate::model::{Sides, Value};
use crate::trace::node::Node;
use crate::triage::classify::RawRow;
use known::{HOLE, OPEN, as_far_as_known, is_unknown};
use words::{LiveWords, WordCounts};

/// How many texts inside one another are opened.
const DEEPEST: usize = 6;

const LINE_ENDS: &[char] = &['\n', '\r'];
const WORD_ENDS: &[char] = &[' ', '\n', ',', ';', '&', '?', '@'];

/// The parts of one row in which live is not what the base gives.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct OlderParts {
    /// The keys that lead to each part that apply would undo, as far as it has any.
    pub undone: Vec<Vec<String>>,
    /// The pull request changes some part whose live value is plainly another than the base's.
    pub overwrites_an_edit: bool,
    /// The pull request changes some part whose live value is not the base's, at least as it is spelled.
    pub has_third_value: bool,
    /// What the base gives for some part that apply changes cannot be worked out.
    pub has_unknown: bool,
    /// Some live list has the base's elements in another order, which may or may not matter.
    is_reordered: bool,
}

impl OlderParts {
    /// `base` and `head` are what the two commits' code gives, if it gives anything.
    pub fn of(base: Option<&Node>, head: Option<&Node>, row: &RawRow) -> OlderParts {
        let Sides { live, planned, .. } = &row.values;
        let now = match head {
            Some(head) if planned.holds_unknown() => as_far_as_known(head),
            _ => planned.clone(),
        };

        let mut walk = PartWalk {
            argument: row.path.last_key().to_owned(),
            ..PartWalk::default()
        };
        walk.compare([&base.map(as_far_as_known).unwrap_or_default(), &now, live]);
        let mut found = walk.found;

        // Live has an order that neither commit gives. An API may sort a policy, but not these.
        let order_matters =
            row.kind == LeafKind::Order || (row.is_verbatim() && live.as_str().is_some());
        if found.is_reordered && order_matters && has_another_order(&now, live) {
            found.undone.push(Vec::new());
        }
        found.undone.dedup();

        // A provider that rewrites the new value may have rewritten the base's too.
        if found.overwrites_an_edit && head.is_some_and(|head| is_rewritten(head, &now)) {
            found.overwrites_an_edit = false;
        }
        found
    }

    /// Whether all that apply changes goes from the base's value to the pull request's.
    pub fn are_all_the_changes_own(&self) -> bool {
        *self == OlderParts::default()
    }
}

/// Whether what the two values have in common is in another order in one of them.
fn has_another_order(now: &Value, live: &Value) -> bool {
    let mut walk = PartWalk::default();
    walk.compare([now, now, live]);
    walk.found.is_reordered
}

/// Whether the provider plans something else than the code gives.
fn is_rewritten(written: &Node, planned: &Value) -> bool {
    let written = as_far_as_known(written);

    let mut walk = PartWalk::default();
    walk.compare([&written, &written, planned]);
    !walk.found.undone.is_empty()
}

/// The base's value, the new one and the live one.
type Three<'v, 'a> = [&'v Value<'a>; 3];

#[derive(Default)]
struct PartWalk {
    /// The name of the row's own attribute.
    argument: String,
    keys: Vec<String>,
    depth: usize,
    found: OlderParts,
}

impl PartWalk {
    fn compare(&mut self, values: Three) {
        let values = values.map(Value::plain);
        let [base, now, live] = values;

        if is_same(now, live) || is_same(base, live) {
            return;
        }
        if *base == Value::Unknown {
            self.found.has_unknown = true;
            return;
        }
        // What was added or taken out by hand is one part, whatever it holds.
        let is_whole = base.is_empty() || live.is_empty();
        if is_whole && is_same(base, now) {
            return self.undo();
        }
        if self.compare_inside(values) {
            return;
        }

        if is_unknown(base) {
            self.found.has_unknown = true;
        } else if is_unknown(now) || is_same(base, now) {
            // A value that is not known is no evidence that the change asks for another.
            self.undo();
        } else if is_another_scalar(self.keys.last().unwrap_or(&self.argument), base, live) {
            self.overwrite();
        } else {
            self.found.has_third_value = true;
        }
    }

    fn overwrite(&mut self) {
        self.found.has_third_value = true;
        self.found.overwrites_an_edit = true;
    }

    fn undo(&mut self) {
        self.found.undone.push(self.keys.clone());
    }

    /// Goes through the parts of the values, and says whether they have any.
    fn compare_inside(&mut self, values: Three) -> bool {
        if self.depth < DEEPEST {
            self.depth += 1;
            let is_opened = self.compare_documents(values) || self.compare_texts(values);
            self.depth -= 1;
            if is_opened {
                return true;
            }
        }

        let is_map_or_nothing =
            |value: &&Value| value.is_map() || value.is_empty() || **value == Value::Unknown;
        if values.iter().any(|value| value.is_list()) {
            self.compare_lists(values.map(as_list));
        } else if values.iter().any(|value| value.is_map()) && values.iter().all(is_map_or_nothing)
        {
            self.compare_maps(values);
        } else {
            return false;
        }
        true
    }

    fn compare_documents(&mut self, values: Three) -> bool {
        let texts = values.map(|value| value.as_str().filter(|text| !text.is_empty()));
        let documents = texts.map(|text| document::contents(text?));
        let is_read = |side: usize| documents[side].is_some() == texts[side].is_some();
        if documents.iter().all(Option::is_none) || !(0..3).all(is_read) {
            return false;
        }

        self.compare([0, 1, 2].map(|side| match &documents[side] {
            Some(document) => &document.value,
            None => values[side],
        }));
        self.compare_words(documents.each_ref().map(|document| match document {
            Some(document) => document.comments.clone(),
            None => Vec::new(),
        }));
        true
    }

    /// A script is taken by its lines, and a command line or an address by its words.
    fn compare_texts(&mut self, values: Three) -> bool {
        let [Some(base), Some(now), Some(live)] = values.map(Value::as_str) else {
            return false;
        };
        let texts = [base, now, live];

        if let [Some(base), Some(now), Some(live)] = texts.map(decoded) {
            self.compare([&base, &now, &live]);
            return true;
        }

        let has_lines = texts.iter().any(|text| text.trim().contains('\n'));
        let separators = if has_lines { LINE_ENDS } else { WORD_ENDS };
        let words = texts.map(|text| {
            let words = text.split(separators).filter(|word| !word.is_empty());
            Vec::from_iter(words)
        });
        if words.iter().all(|words| words.len() < 2) {
            return false;
        }

        let overwrote_before = self.found.overwrites_an_edit;
        self.compare_words(words);

        // The provider may spell the whole with other words, as `westeurope` for `West Europe`.
        if !is_another_scalar("", values[0], values[2]) {
            self.found.overwrites_an_edit = overwrote_before;
        }
        true
    }

    fn compare_maps(&mut self, maps: Three) {
        let members = maps.iter().flat_map(|map| map.members());
        let mut keys = Vec::from_iter(members.map(|(key, _)| &**key).filter(|key| *key != OPEN));
        keys.sort_unstable();
        keys.dedup();

        for key in keys {
            self.keys.push(key.to_owned());
            self.compare(maps.map(|map| match map.get(key) {
                Value::Absent if *map == Value::Unknown => map,
                Value::Absent => map.get(OPEN),
                member => member,
            }));
            self.keys.pop();
        }
    }

    fn compare_lists(&mut self, lists: [&[Value]; 3]) {
        let is_word = |value: &Value| *value == Value::Unknown || value.scalar().is_some();
        if lists.iter().all(|list| list.iter().all(is_word)) {
            let words = lists.map(|list| list.iter().map(|word| word.scalar().unwrap_or(HOLE)));
            return self.compare_words(words.map(Vec::from_iter));
        }

        let [base, now, live] = lists;
        let in_now = pairs(base, now);
        let in_live = pairs(base, live);
        self.found.is_reordered |= !in_live.iter().flatten().is_sorted();

        let missing_now = stand_in(now);
        for (position, element) in base.iter().enumerate() {
            let now = in_now[position].map_or(missing_now, |at| &now[at as usize]);
            let live = in_live[position].map_or(&Value::Absent, |at| &live[at as usize]);
            self.compare([element, now, live]);
        }

        // A live element that the base lacks stays only if the pull request brings it in.
        let added = unpaired(now, &in_now);
        let extra = unpaired(live, &in_live);
        for (element, partner) in extra.iter().zip(pairs(&extra, &added)) {
            let now = partner.map_or(&Value::Absent, |at| &added[at as usize]);
            let undone_before = self.found.undone.len();
            let had_third_value = std::mem::take(&mut self.found.has_third_value);
            self.compare([stand_in(base), now, element]);

            // To be like an element that the change adds is not to be kept.
            let is_only_alike =
                self.found.has_third_value && self.found.undone.len() == undone_before;
            self.found.has_third_value |= had_third_value;
            if is_only_alike {
                self.undo();
            }
        }
    }

    fn compare_words(&mut self, lists: [Vec<&str>; 3]) {
        let words = WordCounts::count(lists);

        match words.fate() {
            LiveWords::Kept => {}
            LiveWords::Undone => self.undo(),
            LiveWords::Unknown => self.found.has_unknown = true,
            LiveWords::Overwritten => self.overwrite(),
            LiveWords::ThirdValue => self.found.has_third_value = true,
        }
        self.found.is_reordered |= words.are_reordered();
    }
}

/// A policy may spell a list of one as its element, and a plan may do so with a single block.
fn as_list<'v, 'a>(value: &'v Value<'a>) -> &'v [Value<'a>] {
    if value.is_list() || value.is_empty() {
        value.elements()
    } else {
        std::slice::from_ref(value)
    }
}

/// What a list has in the place of an element that was not found in it.
fn stand_in<'v, 'a>(list: &[Value]) -> &'v Value<'a> {
    if list.contains(&Value::Unknown) {
        &Value::Unknown
    } else {
        &Value::Absent
    }
}

fn unpaired<'a>(list: &[Value<'a>], partners: &[Option<u32>]) -> Vec<Value<'a>> {
    let mut left = Vec::from_iter(list.iter().map(Some));
    for &position in partners.iter().flatten() {
        left[position as usize] = None;
    }
    left.into_iter().flatten().cloned().collect()
}

/// The lines in a text of base64, such as an instance's user data.
fn decoded(text: &str) -> Option<Value<'static>> {
    let text = String::from_utf8(document::decode_base64(text)?).ok()?;
    text.contains(['\n', '{']).then(|| Value::string(text))
}

/// Whether two values are known, and equal but for the provider's spelling.
fn is_same(a: &Value, b: &Value) -> bool {
    (a == b || is_harmless_respelling(a, b)) && !is_unknown(a) && !is_unknown(b)
}
