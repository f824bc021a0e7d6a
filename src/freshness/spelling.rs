//! Whether a planned value may be the provider's spelling of the code's, as `8.0.35` is of `8.0`.

use rustc_hash::FxHashSet;

use super::constants::is_same_scalar;
use crate::diff::names::are_synonyms;
use crate::diff::respelling;
use crate::model::Value;
use crate::provider::PORT_RANGE;

/// Looking for more of one document's texts among another's would take too long.
const MOST_LONE_TEXTS: usize = 200;

/// Whether the two are plainly different values, and no spellings of one.
pub fn is_another_scalar(argument: &str, written: &Value, planned: &Value) -> bool {
    let (Some(ours), Some(theirs)) = (written.scalar(), planned.scalar()) else {
        return false;
    };
    if ours.is_empty() || theirs.is_empty() || is_same_scalar(written, planned) {
        return false;
    }
    if let (Some(ours), Some(theirs)) = (written.document(), planned.document()) {
        return is_another_document(&ours, &theirs);
    }

    // As texts, since a provider is handed `cpu = 0.5` as one, and may plan `500m`.
    respelling::how(&Value::string(ours), &Value::string(theirs)).is_none()
        && !may_name_the_same(ours, theirs)
        && !are_synonyms(argument, ours, theirs)
}

/// Whether the argument is a port of a planned rule that has none, being for all protocols.
pub fn is_unused_port(argument: &str, rule: &Value) -> bool {
    let protocol = rule.get("protocol").scalar();
    PORT_RANGE.contains(&argument)
        && protocol.is_some_and(|protocol| are_synonyms("protocol", protocol, "all"))
}

/// Whether two documents plainly differ. APIs fill in defaults and put a lone element in a list or
/// out of one, so only the texts count.
fn is_another_document(written: &Value, planned: &Value) -> bool {
    let ours = texts_in(written);
    let theirs = texts_in(planned);
    let has_lone_text = |these: &FxHashSet<String>, those: &FxHashSet<String>| {
        let mut lone = these.difference(those).take(MOST_LONE_TEXTS);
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
    let written = squeezed(written);
    let planned = squeezed(planned);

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
