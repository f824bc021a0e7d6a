//! Dates, as decisions and rules use them.

use anyhow::{Result, anyhow};
use jiff::civil::Date;

/// Today's date in UTC, so that a laptop and a CI job agree on what has expired.
pub fn today() -> Date {
    jiff::tz::Offset::UTC
        .to_datetime(jiff::Timestamp::now())
        .date()
}

/// Whether something that holds `until` a day, and on that day too, no longer does.
pub fn has_expired(until: Option<Date>, today: Date) -> bool {
    until.is_some_and(|until| until < today)
}

/// Reads a date with the year first, the only order that is never ambiguous.
///
/// A time after the date is dropped, because spreadsheets add midnight when they save one.
pub fn parse_date(text: &str) -> Result<Date> {
    let without_time = text.trim().split([' ', 'T']).next().unwrap_or_default();

    year_first(without_time).ok_or_else(|| {
        anyhow!(
            "the date `{}` is ambiguous or impossible; write it as YYYY-MM-DD",
            text.escape_debug()
        )
    })
}

fn year_first(text: &str) -> Option<Date> {
    let fields: Vec<&str> = text.split(['-', '/', '.']).collect();
    let [year, month, day] = fields[..] else {
        return None;
    };
    if year.len() != 4 {
        return None;
    }

    Date::new(year.parse().ok()?, month.parse().ok()?, day.parse().ok()?).ok()
}
