//! Whether two values are one thing spelled two ways. This is a hint for people, never a pass.
//!
//! An API often stores what it was sent in a form of its own, and the plan then shows a change for
//! ever: `1024Mi` comes back as `1Gi`, or a policy with its keys sorted. Nested values are
//! respellings if all their parts are, and the part that matters most names the whole:
//!
//! ```text
//! '{"Action": ["s3:GetObject"], "Effect": "Allow", "Sid": ""}'
//! '{"Effect":"allow","Action":"s3:GetObject"}'
//! ```
//!
//! These strings differ in layout (`Json`), in a missing `Sid` (`Empty`), in a list of one for its
//! element (`Type`) and in a capital (`Case`). The answer is `Case`.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;

use super::amount::{Amount, duration, quantity};
use crate::document::{self, DocumentFormat};
use crate::model::Value;

/// JSON inside strings inside JSON is followed this far.
const DOCUMENT_DEPTH: u8 = 3;

/// What two spellings differ in, from the least likely to matter to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
pub enum Respelling {
    #[strum(to_string = "the kind of empty")]
    Empty,
    #[strum(to_string = "JSON key order or spacing")]
    Json,
    #[strum(to_string = "the layout of the document")]
    Layout,
    #[strum(to_string = "the compression or the wrapping of the base64")]
    Packing,
    #[strum(to_string = "the type")]
    Type,
    #[strum(to_string = "the unit")]
    Unit,
    #[strum(to_string = "a final dot")]
    Dot,
    #[strum(to_string = "a line end")]
    Newline,
    #[strum(to_string = "the form of the link")]
    SelfLink,
    #[strum(to_string = "letter case")]
    Case,
    #[strum(to_string = "list order")]
    Order,
}

/// Says how two unequal values differ, if it is only in spelling.
pub fn how(a: &Value, b: &Value) -> Option<Respelling> {
    compare(a.plain(), b.plain(), 0)
}

/// Compares two values that lie inside `depth` JSON documents.
///
/// Equal values give [`Respelling::Empty`], the least answer, so that they never name the whole.
fn compare(a: &Value, b: &Value, depth: u8) -> Option<Respelling> {
    let a = a.plain();
    let b = b.plain();
    if a.is_empty() || b.is_empty() {
        return (a.is_empty() && b.is_empty()).then_some(Respelling::Empty);
    }

    match (a, b) {
        (Value::String(a_text), Value::String(b_text)) if a_text != b_text => {
            if depth < DOCUMENT_DEPTH
                && let Some(a_document) = a.document()
                && let Some(b_document) = b.document()
            {
                let inside = compare(&a_document, &b_document, depth + 1)?;
                return Some(inside.max(Respelling::Json));
            }
            compare_strings(a_text, b_text)
        }
        (Value::Map(_), Value::Map(_)) => compare_maps(a, b, depth),
        (Value::List(a), Value::List(b)) if a.len() == b.len() => compare_lists(a, b, depth),
        // Policies allow `"x"` for `["x"]`.
        (Value::List(list), single) | (single, Value::List(list))
            if depth > 0 && list.len() == 1 && !single.is_list() =>
        {
            Some(compare(&list[0], single, depth)?.max(Respelling::Type))
        }
        (Value::Number(a), Value::Number(b)) if a != b => {
            (Amount::of(a)? == Amount::of(b)?).then_some(Respelling::Json)
        }
        _ if a == b && *a != Value::Unknown => Some(Respelling::Empty),
        // All that is left is `"1"` for `1`, or `"true"` for `true`.
        _ => (a.scalar()? == b.scalar()?).then_some(Respelling::Type),
    }
}

/// Compares two maps, which must have the same keys once their empty members are left out.
fn compare_maps(a: &Value, b: &Value, depth: u8) -> Option<Respelling> {
    let mut greatest = Respelling::Empty;
    let mut b_members = b.filled_members();

    for (a_key, a_value) in a.filled_members() {
        let (b_key, b_value) = b_members.next()?;
        if a_key != b_key {
            return None;
        }
        greatest = greatest.max(compare(a_value, b_value, depth)?);
    }

    b_members.next().is_none().then_some(greatest)
}

/// Compares two lists of the same length, in any order.
fn compare_lists(a: &[Value], b: &[Value], depth: u8) -> Option<Respelling> {
    if let ([a], [b]) = (a, b) {
        return compare(a, b, depth);
    }

    // Which element is a respelling of which? Respellings have the same rough hash, so sorting both
    // lists by it lines them up.
    let mut greatest = Respelling::Empty;
    for (in_a, in_b) in sorted_by_hash(a).into_iter().zip(sorted_by_hash(b)) {
        if in_a.hash != in_b.hash {
            return None;
        }
        if in_a.position != in_b.position {
            greatest = greatest.max(Respelling::Order);
        }
        greatest = greatest.max(compare(&a[in_a.position], &b[in_b.position], depth)?);
    }
    Some(greatest)
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct HashedElement {
    hash: u64,
    position: usize,
}

fn sorted_by_hash(list: &[Value]) -> Vec<HashedElement> {
    let mut elements = Vec::with_capacity(list.len());
    for (position, element) in list.iter().enumerate() {
        let hash = rough_hash(element);
        elements.push(HashedElement { hash, position });
    }

    elements.sort_unstable();
    elements
}

fn compare_strings(a: &str, b: &str) -> Option<Respelling> {
    // Two quantities are settled here, or the tests below would take `500m` and `500M` for a matter
    // of case. Without any unit they may be versions, and `1.30` is not `1.3`.
    if let Some(a_amount) = quantity(a)
        && let Some(b_amount) = quantity(b)
    {
        let is_respelled = a_amount == b_amount && (has_unit(a) || has_unit(b));
        return is_respelled.then_some(Respelling::Unit);
    }

    if duration(a).is_some_and(|length| Some(length) == duration(b)) {
        Some(Respelling::Unit)
    } else if a.strip_suffix('.') == Some(b) || b.strip_suffix('.') == Some(a) {
        Some(Respelling::Dot)
    } else if (a.contains('\n') || b.contains('\n')) && plain_line_ends(a) == plain_line_ends(b) {
        Some(Respelling::Newline)
    } else if relative_link(a) == relative_link(b) {
        Some(Respelling::SelfLink)
    } else if a
        .trim_end_matches('.')
        .eq_ignore_ascii_case(b.trim_end_matches('.'))
    {
        Some(Respelling::Case)
    } else if is_same_body(a, b) {
        Some(Respelling::Packing)
    } else if is_same_yaml_or_xml(a, b) {
        Some(Respelling::Layout)
    } else {
        None
    }
}

/// Whether two base64 texts unpack to the same script or document.
fn is_same_body(a: &str, b: &str) -> bool {
    let body = |text: &str| document::body(text, &mut document::unpacking_budget(text));
    body(a).is_some_and(|a_body| Some(a_body) == body(b))
}

/// Whether two documents differ only in layout. Env files are left out, since even their quotes may
/// mean something.
fn is_same_yaml_or_xml(a: &str, b: &str) -> bool {
    if !a.contains(['\n', '<']) || !document::may_be_yaml_or_xml(a) {
        return false;
    }
    let Some(a_contents) = document::contents(a) else {
        return false;
    };

    let says_it_all = match a_contents.format {
        DocumentFormat::Xml => true,
        // The contents do not say which map an anchor is on.
        DocumentFormat::Yaml => !a.contains(" &"),
        _ => false,
    };
    says_it_all && Some(a_contents) == document::contents(b)
}

fn has_unit(quantity: &str) -> bool {
    quantity.ends_with(|last: char| last.is_ascii_alphabetic())
}

/// `text` with Unix line ends, and none at its end.
fn plain_line_ends(text: &str) -> String {
    text.replace("\r\n", "\n").trim_end_matches('\n').to_owned()
}

/// Cuts a Google self link down to the part from `projects/` on. Any other text stays as it is.
pub fn relative_link(text: &str) -> &str {
    let Some(link) = text
        .strip_prefix("https://")
        .or_else(|| text.strip_prefix("//"))
    else {
        return text;
    };

    let host = link.split('/').next().unwrap_or_default();
    if host.ends_with(".googleapis.com")
        && let Some(slash) = link.find("/projects/")
    {
        return &link[slash + 1..];
    }
    text
}

/// A hash that is equal for values that are respellings of each other, and for a few that are not.
///
/// It lets respellings be found in a long list without comparing every two elements. Rows are known by
/// how elements pair, so it must not come to overlook more: another layout or packing has another hash.
pub fn rough_hash(value: &Value) -> u64 {
    rough_hash_at(value, 0)
}

fn rough_hash_at(value: &Value, depth: u8) -> u64 {
    let mut hasher = FxHasher::default();
    if value.is_empty() {
        return hasher.finish();
    }

    if let [only] = value.elements() {
        return rough_hash_at(only, depth);
    }
    if depth < DOCUMENT_DEPTH
        && let Some(document) = value.document()
    {
        return rough_hash_at(&document, depth + 1);
    }

    if let Some(text) = value.scalar() {
        hash_scalar(text, &mut hasher);
    } else if value.is_list() {
        // A sum does not depend on the order.
        let mut sum: u64 = 0;
        for element in value.elements() {
            sum = sum.wrapping_add(scramble(rough_hash_at(element, depth)));
        }
        sum.hash(&mut hasher);
    } else {
        for (key, member) in value.filled_members() {
            key.hash(&mut hasher);
            rough_hash_at(member, depth).hash(&mut hasher);
        }
    }
    hasher.finish()
}

/// Hashes what is left of a scalar without the things that [`compare_strings`] overlooks.
fn hash_scalar(text: &str, hasher: &mut FxHasher) {
    // `500m` could be either, and is more often a quantity than a number of minutes.
    if let Some(amount) = quantity(text).or_else(|| duration(text)) {
        amount.hash(hasher);
        return;
    }

    let core = relative_link(text).trim_end_matches(['.', '\r', '\n']);
    for byte in core.bytes() {
        if byte != b'\r' {
            hasher.write_u8(byte.to_ascii_lowercase());
        }
    }
}

/// Mixes a hash's bits. `FxHasher` is so nearly linear that sums of its hashes would collide.
fn scramble(hash: u64) -> u64 {
    (hash ^ (hash >> 29)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}
