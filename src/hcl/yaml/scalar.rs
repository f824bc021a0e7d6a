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
    let date = "(?<year>[0-9]{4})-(?<month>[0-9]{1,2})-(?<day>[0-9]{1,2})";
    let time = "(?<hour>[0-9]{1,2}):(?<minute>[0-9]{1,2}):(?<second>[0-9]{1,2})(?:[.,][0-9]+)?";
    let zone = "(?<zone>Z|[-+][0-9]{2}:[0-9]{2})";
    Regex::new(&format!("^{date}(?:(?:(?<t>[Tt])| +){time}{zone}?)?$"))
        .expect("the pattern is valid")
});

/// What a scalar stands for, or why Terraform refuses it. `tag` is the name after `!!`.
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

/// A date as the string in RFC 3339 that it becomes: `2024-1-5` is `2024-01-05T00:00:00Z`.
fn timestamp(text: &str) -> Option<Value<'static>> {
    if text.as_bytes().get(4) != Some(&b'-') {
        return None;
    }
    let parts = TIMESTAMP.captures(text)?;

    // A time after a `T` needs a zone, and one after a space may not have one.
    let zone = parts.name("zone").map(|zone| zone.as_str());
    if zone.is_some() != parts.name("t").is_some() {
        return None;
    }
    let zone = match zone {
        None | Some("+00:00" | "-00:00") => "Z",
        Some(zone) => zone,
    };

    let field = |name| {
        parts
            .name(name)
            .map_or(Some(0), |digits| digits.as_str().parse().ok())
    };
    let moment = jiff::civil::DateTime::new(
        parts["year"].parse().ok()?,
        field("month")?,
        field("day")?,
        field("hour")?,
        field("minute")?,
        field("second")?,
        0,
    );
    Some(Value::string(format!("{}{zone}", moment.ok()?)))
}
