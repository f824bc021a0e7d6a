//! Numbers and strings as Terraform holds them, however they were written.

use unicode_normalization::UnicodeNormalization;

use crate::model::Value;

/// The largest exponent that is written out in digits, so that `1e999999999` does not fill the
/// memory.
const LARGEST_SHIFT: u32 = 400;

/// A string in Unicode's composed form (NFC). Terraform keeps every string so, which makes `e` and
/// an accent the one letter `é` in a plan.
pub fn string(text: impl Into<String>) -> Value<'static> {
    let text = text.into();
    if text.is_ascii() {
        return Value::string(text);
    }
    Value::string(text.nfc().collect::<String>())
}

/// A decimal number in the spelling of a plan: `+01.50e2` is `150`, and `.5` is `0.5`.
pub fn number(written: &str) -> Option<Value<'static>> {
    let unsigned = written.strip_prefix(['+', '-']).unwrap_or(written);
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let exponent: i32 = exponent.parse().ok()?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));

    let digits = format!("{whole}{fraction}");
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }

    let sign = if written.starts_with('-') { "-" } else { "" };
    let point = whole.len() as isize;
    let spelled = if digits.bytes().all(|digit| digit == b'0') {
        format!("{sign}0")
    } else if exponent.unsigned_abs() > LARGEST_SHIFT {
        format!("{sign}{}e{exponent}", with_point(&digits, point))
    } else {
        format!("{sign}{}", with_point(&digits, point + exponent as isize))
    };
    Some(Value::Number(spelled.into()))
}

/// `digits` with a point after the first `point` of them, and no needless zero.
fn with_point(digits: &str, point: isize) -> String {
    let zeroes_before = "0".repeat(point.min(0).unsigned_abs());
    let point = point.max(0).unsigned_abs();
    let zeroes_after = "0".repeat(point.saturating_sub(digits.len()));
    let padded = format!("{zeroes_before}{digits}{zeroes_after}");

    let (whole, fraction) = padded.split_at(point);
    let whole = whole.trim_start_matches('0');
    match fraction.trim_end_matches('0') {
        "" => whole.to_owned(),
        fraction => format!("{whole:0>1}.{fraction}"),
    }
}
