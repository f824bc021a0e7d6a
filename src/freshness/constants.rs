//! Whether a constant of the code is the one that a plan kept.

use crate::config::Config;
use crate::hcl::syntax::Block;
use crate::model::Value;

/// Whether two constants are one value, as Terraform converts between strings, numbers and booleans.
pub fn is_same_scalar(written: &Value, planned: &Value) -> bool {
    let (Some(written), Some(planned)) = (written.scalar(), planned.scalar()) else {
        return written.is_null_or_absent() && planned.is_null_or_absent();
    };

    let is_same_number = || match (written.parse::<f64>(), planned.parse::<f64>()) {
        // `1.50` is `1.5` as a number, but two whole numbers may differ past a float's digits.
        (Ok(a), Ok(b)) => a == b && (written.contains(['e', 'E']) || a.abs() < 1e15),
        _ => false,
    };
    written == planned || is_same_number()
}

/// Whether two constants are equal throughout.
pub fn is_same_value(written: &Value, planned: &Value) -> bool {
    match (written, planned) {
        (Value::List(ours), Value::List(theirs)) => {
            ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(a, b)| is_same_value(a, b))
        }
        (Value::Map(ours), Value::Map(theirs)) => {
            ours.len() == theirs.len()
                && ours
                    .iter()
                    .all(|(key, value)| is_same_value(value, planned.get(key)))
        }
        // `"1.10"` and `"1.1"` are two versions.
        (Value::String(ours), Value::String(theirs)) => {
            ours == theirs || ours.replace("\r\n", "\n") == theirs.replace("\r\n", "\n")
        }
        _ => is_same_scalar(written, planned),
    }
}

/// Whether two constants are equal once a variable's type has converted the written one. That fills
/// in optional attributes, drops unknown ones, and sorts a set.
pub fn is_same_once_converted(written: &Value, planned: &Value, type_text: &str) -> bool {
    let is_same = |a: &Value, b: &Value| is_same_once_converted(a, b, type_text);
    let has_optionals = type_text.contains("optional");

    match (written, planned) {
        (Value::List(ours), Value::List(theirs)) if type_text.contains("set") => {
            ours.iter().all(|a| theirs.iter().any(|b| is_same(a, b)))
                && theirs.iter().all(|b| ours.iter().any(|a| is_same(a, b)))
        }
        (Value::List(ours), Value::List(theirs)) => {
            ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(a, b)| is_same(a, b))
        }
        (Value::Map(ours), Value::Map(theirs)) => {
            let may_be_filled_in = |value: &Value| has_optionals && value.is_null_or_absent();
            let is_declared = |key: &str| type_text.contains(key);

            let keeps_ours = ours.iter().all(|(key, value)| match planned.get(key) {
                Value::Absent => type_text.contains("object") && !is_declared(key),
                other => may_be_filled_in(value) || is_same(value, other),
            });
            let adds_only_optionals = theirs.iter().all(|(key, _)| {
                *written.get(key) != Value::Absent || (has_optionals && is_declared(key))
            });
            keeps_ours && adds_only_optionals
        }
        _ => is_same_value(written, planned),
    }
}

/// The text of a variable's type constraint.
pub fn type_text<'c>(config: &'c Config, variable: &'c Block) -> &'c str {
    let Some(constraint) = variable.body.get("type") else {
        return "";
    };
    constraint.as_str().unwrap_or(config.text(constraint.span))
}
