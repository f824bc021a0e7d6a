//! Dates, as decisions and rules use them.

use anyhow::{Result, anyhow};
use jiff::civil::Date;

pub fn today() -> Date {
    jiff::tz::Offset::UTC
        .to_datetime(jiff::Timestamp::now())
        .date()
}

/// `until` includes its day.
pub fn has_expired(until: Option<Date>, today: Date) -> bool {
    until.is_some_and(|until| until < today)
}

/// A date with the year first, the only order that is never ambiguous. Spreadsheets may add midnight.
pub fn parse_date(text: &str) -> Result<Date> {
    let day = text.trim().split([' ', 'T']).next().unwrap_or_default();
    let fields: Vec<&str> = day.split(['-', '/', '.']).collect();
    let date = match fields[..] {
        [year, month, day] if year.len() == 4 => {
            (|| Date::new(year.parse().ok()?, month.parse().ok()?, day.parse().ok()?).ok())()
        }
        _ => None,
    };
    date.ok_or_else(|| {
        anyhow!(
            "the date `{}` is ambiguous or impossible; write it as YYYY-MM-DD",
            text.escape_debug()
        )
    })
}
