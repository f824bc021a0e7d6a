//! Whether the platform made an object, or another controller owns it.

use std::sync::LazyLock;

use crate::model::{Pattern, Value};
use crate::provider::objects::built_in::{BUILT_IN, CONTROLLER_LABELS};

pub const BY_THE_PLATFORM: &str = "the platform makes it";

static PATTERNS: LazyLock<Vec<(Pattern, Pattern)>> = LazyLock::new(|| {
    let pairs = BUILT_IN.iter();
    pairs
        .map(|(kind, name)| (Pattern::new(kind), Pattern::new(name)))
        .collect()
});

/// Why nobody is expected to manage an object. `name` must not be a tag, which anyone can set to `default`.
pub fn reason(kind: &str, id: &str, name: &str, tags: &Value) -> Option<String> {
    if !tags.is_empty() {
        for (label, value, controller) in CONTROLLER_LABELS {
            if tag(tags, label).is_some_and(|found| *value == "*" || *value == found) {
                return Some(format!("{controller} owns it"));
            }
        }
    }

    let is_known = PATTERNS
        .iter()
        .any(|(kinds, names)| kinds.matches(kind) && (names.matches(name) || names.matches(id)));
    is_known.then(|| BY_THE_PLATFORM.to_owned())
}

/// One tag or label. `tags` is a map, or a list of `Key` and `Value` pairs.
pub fn tag<'v>(tags: &'v Value, key: &str) -> Option<&'v str> {
    let mut pairs = tags.elements().iter();

    match pairs.find(|pair| pair.get("Key").as_str() == Some(key)) {
        Some(pair) => pair.get("Value").as_str(),
        None => tags.get(key).as_str(),
    }
}
