//! Reading numbers, Kubernetes quantities and durations exactly, so that their spellings compare.

const BILLION: i128 = 1_000_000_000;
const DECIMAL_PLACES: u32 = 9;
/// An `i128` has at most this many digits.
const MOST_DIGITS: usize = 39;

/// The suffixes for 1000, 1000², and so on.
const DECIMAL_SUFFIXES: [&str; 6] = ["k", "M", "G", "T", "P", "E"];
/// The suffixes for 1024, 1024², and so on.
const BINARY_SUFFIXES: [&str; 6] = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];

/// An exact decimal, in billionths. What cannot be held exactly is no amount.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Amount(i128);

impl Amount {
    /// Reads a plain decimal such as `1.50`, with no sign or exponent.
    pub fn of(digits: &str) -> Option<Amount> {
        if digits.len() > MOST_DIGITS || !digits.bytes().all(is_part_of_number) {
            return None;
        }

        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        let missing_places = DECIMAL_PLACES.checked_sub(fraction.len() as u32)?;
        let without_point: i128 = [whole, fraction].concat().parse().ok()?;

        without_point
            .checked_mul(10i128.pow(missing_places))
            .map(Amount)
    }

    /// Multiplies by the fraction `times / over`.
    fn scaled(self, times: i128, over: i128) -> Option<Amount> {
        let product = self.0.checked_mul(times)?;
        if product % over != 0 {
            return None;
        }
        Some(Amount(product / over))
    }
}

/// Reads a Kubernetes quantity, such as `1.5Gi` or `500m`.
pub fn quantity(text: &str) -> Option<Amount> {
    let (digits, suffix) = split_number(text);

    let (times, over) = match suffix {
        "" => (1, 1),
        "m" => (1, 1_000),
        "u" => (1, 1_000_000),
        "n" => (1, BILLION),
        _ => (multiplier(suffix)?, 1),
    };
    Amount::of(digits)?.scaled(times, over)
}

fn multiplier(suffix: &str) -> Option<i128> {
    for (base, suffixes) in [(1000i128, DECIMAL_SUFFIXES), (1024, BINARY_SUFFIXES)] {
        if let Some(index) = suffixes.iter().position(|known| *known == suffix) {
            return Some(base.pow(index as u32 + 1));
        }
    }
    None
}

/// How the units of a duration are written.
#[derive(Clone, Copy, PartialEq)]
enum Notation {
    /// `1h30m`
    Go,
    /// ISO 8601 before its `T`, where `M` means months.
    IsoDate,
    /// ISO 8601 after its `T`, where `M` means minutes.
    IsoTime,
}

/// Reads a duration in seconds, as ISO 8601 (`P0DT0H5M`) or Go (`1h30m`) writes it.
///
/// Months and years have no fixed length, so a duration with those is not read.
pub fn duration(text: &str) -> Option<Amount> {
    let (mut notation, mut rest) = match text.strip_prefix('P') {
        Some(rest) => (Notation::IsoDate, rest),
        None => (Notation::Go, text),
    };
    if rest.is_empty() {
        return None;
    }

    let mut total: i128 = 0;
    while !rest.is_empty() {
        if notation != Notation::Go
            && let Some(time) = rest.strip_prefix('T')
        {
            notation = Notation::IsoTime;
            rest = time;
        }

        let (digits, tail) = split_number(rest);
        let unit_length = if tail.starts_with("ms") { 2 } else { 1 };
        let (unit, after) = tail.split_at_checked(unit_length)?;
        let milliseconds = milliseconds_in(unit, notation)?;

        let seconds = Amount::of(digits)?.scaled(milliseconds, 1000)?;
        total = total.checked_add(seconds.0)?;
        rest = after;
    }
    Some(Amount(total))
}

fn milliseconds_in(unit: &str, notation: Notation) -> Option<i128> {
    use Notation::{Go, IsoDate, IsoTime};

    match (notation, unit) {
        (IsoDate | IsoTime, "W") => Some(604_800_000),
        (IsoDate | IsoTime, "D") | (Go, "d") => Some(86_400_000),
        (IsoDate | IsoTime, "H") | (Go, "h") => Some(3_600_000),
        (IsoTime, "M") | (Go, "m") => Some(60_000),
        (IsoDate | IsoTime, "S") | (Go, "s") => Some(1000),
        (Go, "ms") => Some(1),
        _ => None,
    }
}

/// Splits `text` into the number that it starts with, and the rest.
fn split_number(text: &str) -> (&str, &str) {
    let length = text
        .bytes()
        .take_while(|&byte| is_part_of_number(byte))
        .count();
    text.split_at(length)
}

fn is_part_of_number(byte: u8) -> bool {
    byte.is_ascii_digit() || byte == b'.'
}
