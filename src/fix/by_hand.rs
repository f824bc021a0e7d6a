//! What a person could write for a row that gets no edit. It is made from redacted values.

use super::withheld::Withheld;
use crate::hcl::write;
use crate::model::Value;
use crate::model::value::HIDDEN;
use crate::triage::{Class, Diagnosis, Reason, Row};

/// The hint for a row that is withheld for the reason `why`, if an edit by hand would help.
pub fn hint(row: &Row, why: &Withheld) -> Option<String> {
    if *why == Withheld::WrongArgument {
        return Some(row.next_move().to_owned());
    }
    if !wants_the_live_value(row, why) {
        return None;
    }

    // The code has a reference or a function there, which a literal should not replace.
    if row.diagnosis() == Some(Diagnosis::TwoNames) && row.reason == Reason::Respelled {
        return Some(row.next_move().to_owned());
    }

    match &*row.values.live {
        Value::Absent | Value::Null => removal(row),
        live => Some(setting(row, why, live)),
    }
}

/// Whether putting the live value in the code, were that possible, would be right.
fn wants_the_live_value(row: &Row, why: &Withheld) -> bool {
    let is_code_right = row.diagnosis().and_then(Withheld::for_diagnosis).is_some();
    let is_an_argument = !row.attribute.is_whole_resource()
        && row.reason != Reason::DefaultTags
        && row.diagnosis() != Some(Diagnosis::PlatformTag)
        && !row.is_read_only();

    is_an_argument && !is_code_right && why.leaves_an_edit_to_make()
}

fn removal(row: &Row) -> Option<String> {
    // The provider may only not report the value, as it does not a secret after an import.
    let planned = &*row.values.planned;
    let may_be_unreported = *row.values.live == Value::Null
        && !row.drifted
        && (planned.scalar().is_some() || *planned == Value::Hidden);

    if may_be_unreported || row.class() == Class::ProviderDefault {
        return None;
    }

    // The code has no element `[+0]` to look for, so one is named by its value.
    if let (Some((list, position)), Value::String(element)) =
        (row.attribute.rsplit_once("[+"), planned)
        && position.trim_start_matches(char::is_numeric) == "]"
    {
        return Some(format!("take {element:?} out of {list}"));
    }
    Some(format!("take {} out", row.attribute))
}

/// The argument with its live value.
///
/// The row's place is often not the argument's own. For `ttl = var.hours * 3600` it is where `hours`
/// is set, and `ttl = 1000` must not read as the line to write there.
fn setting(row: &Row, why: &Withheld, live: &Value) -> String {
    let snippet = write::snippet(&row.nesting, &row.attribute.path(), live)
        .replace(&format!("\"{HIDDEN}\""), "<the live value>");

    let is_indirect = row.origin.as_ref().is_some_and(|origin| {
        !origin.through.is_empty() || origin.add.is_some() || origin.module.is_some()
    });
    if is_indirect {
        format!("# that place feeds the argument, which must come to:\n{snippet}")
    } else if *why == Withheld::GenericModule {
        format!("# this instance alone must come to:\n{snippet}")
    } else {
        snippet
    }
}
