//! Guessing where the four large sections of a plan are, without reading it.
//!
//! The guess goes by the first place where each key is found, and by the order in which Terraform
//! writes them. It only says what to read ahead, so a wrong one cannot change the result.

use memchr::memmem;

use crate::parallel;

/// Parts of a plan's text that likely hold a section.
pub struct LikelySections<'a> {
    pub planned_values: &'a str,
    pub resource_drift: &'a str,
    pub resource_changes: &'a str,
    pub prior_state: &'a str,
}

impl<'a> LikelySections<'a> {
    pub fn of(text: &'a str) -> LikelySections<'a> {
        let (starts, state_start) = parallel::both(
            text.len() / parallel::ITEM_BYTES,
            || drift_and_changes(text),
            || prior_state(text),
        );

        let (rest, prior_state) = split(text, state_start);
        let (rest, resource_changes) = split(rest, starts.changes);
        let (planned_values, resource_drift) = split(rest, starts.drift);

        LikelySections {
            planned_values,
            resource_drift,
            resource_changes,
            prior_state,
        }
    }
}

/// Splits off what comes from `start` on, if that is within the text.
fn split(text: &str, start: Option<usize>) -> (&str, &str) {
    start
        .and_then(|start| text.split_at_checked(start))
        .unwrap_or((text, ""))
}

#[derive(Default)]
struct Starts {
    drift: Option<usize>,
    changes: Option<usize>,
}

/// Searches for both keys in one pass. A plan may have neither.
fn drift_and_changes(text: &str) -> Starts {
    let mut found = Starts::default();

    for start in memmem::find_iter(text.as_bytes(), r#""resource_"#) {
        if text[start..].starts_with(r#""resource_drift":"#) {
            found.drift.get_or_insert(start);
        } else if text[start..].starts_with(r#""resource_changes":"#) {
            found.changes = Some(start);
            break;
        }
    }
    found
}

fn prior_state(text: &str) -> Option<usize> {
    let key = memmem::Finder::new(r#""prior_state":"#);

    // The state comes late, after two sections that are each at least as long.
    let (early, late) = text.as_bytes().split_at(text.len() / 3 * 2);
    let late_start = key.find(late).map(|start| early.len() + start);
    late_start.or_else(|| key.find(early))
}
