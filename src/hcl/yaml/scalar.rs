//! What a scalar means. Terraform mixes YAML 1.1 and 1.2: `no` is false, but `010` is ten.

use std::sync::LazyLock;

use regex::Regex;

use crate::hcl::literal;
use crate::hcl::syntax::ExprKind;
use crate::model::Value;

const TRUE: [&str; 11] = [
    "y", "Y", "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON",
];
const FALSE: [&str; 11] = [
    "n", "N", "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF",
];
const NULL: [&str; 5] = ["", "~", "null", "Null", "NULL"];
const INFINITY: [&str; 3] = [".inf", ".Inf", ".INF"];
const NOT_A_NUMBER: [&str; 3] = [".nan", ".NaN", ".NAN"];

static TIMESTAMP: LazyLock<Regex> = LazyLock::new(|| {
    let date = "([0-9]{4})-([0-9]{1,2})-([0-9]{1,2})";
    let time = "([0-9]{1,2}):([0-9]{1,2}):([0-9]{1,2})(?:[.,][0-9]+)?";
    let zone = "Z|[-+][0-9]{2}:[0-9]{2}";
    Regex::new(&format!("^{date}(?:([Tt]| +){time}({zone})?)?$")).expect("the pattern is valid")
});

/// `tag` is the name after `!!`. The error is a cause.
pub fn resolve(text: &str, is_quoted: bool, tag: Option<&str>) -> Result<ExprKind, &'static str> {
    let string = || ExprKind::Literal(literal::string(text.to_owned()));
    if is_quoted || matches!(tag, Some("str" | "binary")) {
        return Ok(string());
    }

    // No plan can hold infinity, so it has no value here either.
    if INFINITY.contains(&text.strip_prefix(['+', '-']).unwrap_or(text)) {
        return Ok(ExprKind::Opaque(Vec::new()));
    }
    if NOT_A_NUMBER.contains(&text) {
        return Err("Terraform has no NaN");
    }

    let value = keyword(text).or_else(|| number(text));
    let value = match (value, tag) {
        (Some(value), _) => Some(value),
        (None, None) => return Ok(timestamp(text).map_or_else(string, ExprKind::Literal)),
        (None, Some("timestamp")) => timestamp(text),
        (None, Some("int" | "float")) => number(&text.replace('_', "")),
        (None, Some("null")) => Some(Value::Null),
        (None, Some(_)) => None,
    };
    value
        .map(ExprKind::Literal)
        .ok_or("this value does not fit its tag")
}

fn keyword(text: &str) -> Option<Value<'static>> {
    if TRUE.contains(&text) {
        Some(Value::Bool(true))
    } else if FALSE.contains(&text) {
        Some(Value::Bool(false))
    } else {
        NULL.contains(&text).then_some(Value::Null)
    }
}

fn number(text: &str) -> Option<Value<'static>> {
    let (digits, radix) = match text.split_at_checked(2) {
        Some(("0x", digits)) => (digits, 16),
        Some(("0o", digits)) => (digits, 8),
        _ => return literal::number(text),
    };
    if digits.starts_with('+') {
        return None;
    }
    let number = u64::from_str_radix(digits, radix).ok()?;
    Some(Value::Number(number.to_string().into()))
}

/// A date becomes a string in RFC 3339: `2024-1-5` is `2024-01-05T00:00:00Z`.
fn timestamp(text: &str) -> Option<Value<'static>> {
    if text.as_bytes().get(4) != Some(&b'-') {
        return None;
    }
    let parts = TIMESTAMP.captures(text)?;

    let has_t = parts
        .get(4)
        .is_some_and(|separator| !separator.as_str().starts_with(' '));
    let zone = match parts.get(8).map(|zone| zone.as_str()) {
        zone if zone.is_some() != has_t => return None,
        None | Some("+00:00" | "-00:00") => "Z",
        Some(zone) => zone,
    };

    let field = |group: usize| {
        parts
            .get(group)
            .map_or("0", |digits| digits.as_str())
            .parse()
            .ok()
    };
    let moment = jiff::civil::DateTime::new(
        parts[1].parse().ok()?,
        field(2)?,
        field(3)?,
        field(5)?,
        field(6)?,
        field(7)?,
        0,
    );
    Some(Value::string(format!("{}{zone}", moment.ok()?)))
}
