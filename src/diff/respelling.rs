//! Whether two values are one thing spelled two ways. This is a hint for people, never a pass.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;

use crate::model::Value;

/// JSON inside strings inside JSON is followed this far.
const DOCUMENT_DEPTH: u8 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
pub enum Respelling {
    #[strum(to_string = "the kind of empty")]
    Empty,
    #[strum(to_string = "JSON key order or spacing")]
    Json,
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

/// How two values that are not the same differ, if only in spelling.
pub fn how(a: &Value, b: &Value) -> Option<Respelling> {
    compare(a.plain(), b.plain(), 0)
}

fn compare(a: &Value, b: &Value, depth: u8) -> Option<Respelling> {
    let (a, b) = (a.plain(), b.plain());
    if a.is_empty() || b.is_empty() {
        return (a.is_empty() && b.is_empty()).then_some(Respelling::Empty);
    }
    match (a, b) {
        (Value::String(x), Value::String(y)) if x != y => match (a.document(), b.document()) {
            (Some(x), Some(y)) if depth < DOCUMENT_DEPTH => {
                Some(compare(&x, &y, depth + 1)?.max(Respelling::Json))
            }
            _ => strings(x, y),
        },
        (Value::Map(_), Value::Map(_)) => {
            let mut theirs = b.filled_members();
            let worst = a
                .filled_members()
                .try_fold(Respelling::Empty, |worst, (key, value)| {
                    let (_, other) = theirs.next().filter(|(name, _)| name == key)?;
                    Some(worst.max(compare(value, other, depth)?))
                });
            worst.filter(|_| theirs.next().is_none())
        }
        (Value::List(x), Value::List(y)) if x.len() == y.len() => lists(x, y, depth),
        // Policies allow `"x"` for `["x"]`.
        (Value::List(list), one) | (one, Value::List(list))
            if depth > 0 && list.len() == 1 && !one.is_list() =>
        {
            Some(compare(&list[0], one, depth)?.max(Respelling::Type))
        }
        (Value::Number(x), Value::Number(y)) if x != y => {
            (Amount::of(x)? == Amount::of(y)?).then_some(Respelling::Json)
        }
        _ if a == b && *a != Value::Unknown => Some(Respelling::Empty),
        _ => (a.scalar()? == b.scalar()?).then_some(Respelling::Type),
    }
}

fn lists(a: &[Value], b: &[Value], depth: u8) -> Option<Respelling> {
    let ranked = |list: &[Value]| {
        let mut ranks: Vec<(u64, usize)> = list.iter().map(rough_hash).zip(0..).collect();
        ranks.sort_unstable();
        ranks
    };
    if let ([a], [b]) = (a, b) {
        return compare(a, b, depth);
    }
    ranked(a).into_iter().zip(ranked(b)).try_fold(
        Respelling::Empty,
        |worst, ((x, left), (y, right))| {
            let order = if left == right {
                Respelling::Empty
            } else {
                Respelling::Order
            };
            (x == y).then_some(())?;
            Some(worst.max(order).max(compare(&a[left], &b[right], depth)?))
        },
    )
}

fn strings(a: &str, b: &str) -> Option<Respelling> {
    // `1.30` and `1.3` are two versions, and `500m` and `500M` two amounts.
    if let (Some(x), Some(y)) = (quantity(a), quantity(b)) {
        let has_unit = |text: &str| text.ends_with(|last: char| last.is_ascii_alphabetic());
        return (x == y && (has_unit(a) || has_unit(b))).then_some(Respelling::Unit);
    }
    let unix = |text: &str| text.replace("\r\n", "\n").trim_end_matches('\n').to_owned();
    if duration(a).is_some_and(|x| Some(x) == duration(b)) {
        Some(Respelling::Unit)
    } else if a.strip_suffix('.') == Some(b) || b.strip_suffix('.') == Some(a) {
        Some(Respelling::Dot)
    } else if (a.contains('\n') || b.contains('\n')) && unix(a) == unix(b) {
        Some(Respelling::Newline)
    } else if relative_link(a) == relative_link(b) {
        Some(Respelling::SelfLink)
    } else {
        a.trim_end_matches('.')
            .eq_ignore_ascii_case(b.trim_end_matches('.'))
            .then_some(Respelling::Case)
    }
}

/// A Google self link from `projects/` on; any other text as it is.
pub fn relative_link(text: &str) -> &str {
    let link = text
        .strip_prefix("https://")
        .or_else(|| text.strip_prefix("//"));
    let path = link.filter(|link| {
        link.split('/')
            .next()
            .is_some_and(|host| host.ends_with(".googleapis.com"))
    });
    path.and_then(|path| Some(&path[path.find("/projects/")? + 1..]))
        .unwrap_or(text)
}

/// A hash that is equal for values that are respellings of each other, and for a few that are not.
pub fn rough_hash(value: &Value) -> u64 {
    rough_hash_at(value, 0)
}

fn rough_hash_at(value: &Value, depth: u8) -> u64 {
    let mut hasher = FxHasher::default();
    let scramble = |hash: u64| (hash ^ (hash >> 29)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    match (value.plain(), value.scalar()) {
        _ if value.is_empty() => {}
        (Value::List(one), _) if one.len() == 1 => return rough_hash_at(&one[0], depth),
        (Value::List(elements), _) => {
            let hashes = elements
                .iter()
                .map(|element| scramble(rough_hash_at(element, depth)));
            hashes.fold(0, u64::wrapping_add).hash(&mut hasher);
        }
        (_, Some(text)) => match (
            value.document().filter(|_| depth < DOCUMENT_DEPTH),
            duration(text),
        ) {
            (Some(document), _) => return rough_hash_at(&document, depth + 1),
            // `500m` is an amount before it is a number of minutes.
            (_, length) => match quantity(text).or(length) {
                Some(amount) => amount.hash(&mut hasher),
                None => {
                    let core = relative_link(text)
                        .trim_end_matches(['.', '\r', '\n'])
                        .bytes();
                    core.filter(|byte| *byte != b'\r')
                        .for_each(|byte| hasher.write_u8(byte.to_ascii_lowercase()));
                }
            },
        },
        _ => value
            .filled_members()
            .for_each(|(key, value)| (key, rough_hash_at(value, depth)).hash(&mut hasher)),
    }
    hasher.finish()
}

/// An exact decimal, in billionths.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Amount(i128);

const BILLION: i128 = 1_000_000_000;

impl Amount {
    fn of(digits: &str) -> Option<Amount> {
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        let shift = 10i128.pow(9u32.checked_sub(fraction.len().try_into().ok()?)?);
        let plain = digits.len() < 40
            && digits
                .bytes()
                .all(|byte| byte.is_ascii_digit() || byte == b'.');
        plain.then_some(())?;
        Some(Amount(
            [whole, fraction]
                .concat()
                .parse::<i128>()
                .ok()?
                .checked_mul(shift)?,
        ))
    }

    fn scaled(self, times: i128, over: i128) -> Option<Amount> {
        let product = self.0.checked_mul(times)?;
        (product % over == 0).then(|| Amount(product / over))
    }
}

fn split_number(text: &str) -> (&str, &str) {
    text.split_at(
        text.bytes()
            .position(|byte| !byte.is_ascii_digit() && byte != b'.')
            .unwrap_or(text.len()),
    )
}

/// A Kubernetes quantity, such as `1.5Gi` or `500m`.
fn quantity(text: &str) -> Option<Amount> {
    let (digits, unit) = split_number(text);
    let power = |letters: [&str; 6], base: i128| {
        Some(base.pow(letters.iter().position(|known| *known == unit)? as u32 + 1))
    };
    let (times, over) = match unit {
        "" => (1, 1),
        "m" => (1, 1_000),
        "u" => (1, 1_000_000),
        "n" => (1, BILLION),
        _ => (
            power(["k", "M", "G", "T", "P", "E"], 1000)
                .or(power(["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"], 1024))?,
            1,
        ),
    };
    Amount::of(digits)?.scaled(times, over)
}

/// Seconds, from ISO 8601 (`P0DT0H5M`) or from Go (`1h30m`). Months and years have no fixed length.
fn duration(text: &str) -> Option<Amount> {
    let (mut rest, iso) = text
        .strip_prefix('P')
        .map_or((text, false), |rest| (rest, true));
    let (mut total, mut in_time) = (None, false);
    while !rest.is_empty() {
        if let Some(time) = rest.strip_prefix('T').filter(|_| iso) {
            (rest, in_time) = (time, true);
        }
        let (digits, tail) = split_number(rest);
        let unit = tail.get(..if tail.starts_with("ms") { 2 } else { 1 })?;
        let milliseconds = match (iso, unit) {
            (true, "W") => 604_800_000,
            (true, "D") | (false, "d") => 86_400_000,
            (true, "H") | (false, "h") => 3_600_000,
            (true, "M") if in_time => 60_000,
            (false, "m") => 60_000,
            (true, "S") | (false, "s") => 1000,
            (false, "ms") => 1,
            _ => return None,
        };
        total = Some(
            Amount::of(digits)?
                .scaled(milliseconds, 1000)?
                .0
                .checked_add(total.unwrap_or(0))?,
        );
        rest = &tail[unit.len()..];
    }
    total.map(Amount)
}
