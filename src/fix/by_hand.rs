//! What a person could write for a row that gets no edit. It is made from redacted values.

use super::withheld::Withheld;
use crate::config::Config;
use crate::hcl::write;
use crate::model::path::Segment;
use crate::model::value::HIDDEN;
use crate::model::{Address, Value, text};
use crate::triage::{Class, Diagnosis, Reason, Row};

/// What to write, and where.
#[derive(Clone, Debug)]
pub struct ByHand {
    pub place: Option<String>,
    pub code: String,
}

impl ByHand {
    /// Code for the row's own place.
    pub(super) fn at_origin(row: &Row, code: String) -> ByHand {
        let place = row.origin.as_ref().map(ToString::to_string);
        ByHand { place, code }
    }
}

/// The hint for a row that is withheld for the reason `why`, if an edit by hand would help.
pub fn hint(config: &Config, row: &Row, why: &Withheld) -> Option<ByHand> {
    let next_move = || Some(ByHand::at_origin(row, row.next_move().to_owned()));
    if *why == Withheld::WrongArgument {
        return next_move();
    }
    if !wants_the_live_value(row, why) {
        return None;
    }

    // The code has a reference or a function there, which a literal should not replace.
    if row.diagnosis() == Some(Diagnosis::TwoNames) && row.reason == Reason::Respelled {
        return next_move();
    }

    let own_place = place_of_its_own(config, row, why);
    let code = match &*row.values.live {
        Value::Absent | Value::Null => removal(row)?,
        live if own_place.is_some() => {
            format!("# the argument must come to:\n{}", snippet(row, live))
        }
        live => setting(row, live),
    };
    Some(match own_place {
        Some(_) => ByHand {
            place: own_place,
            code,
        },
        None => ByHand::at_origin(row, code),
    })
}

/// Where the value can go, if the row is withheld because others share its place. To name that
/// place alone would be to ask for the very edit that was refused.
fn place_of_its_own(config: &Config, row: &Row, why: &Withheld) -> Option<String> {
    let origin = row.origin.as_ref()?;
    let is_outside_the_unit = config.unit_file.is_some() && origin.file.starts_with("../");

    let own = match why {
        Withheld::WouldChangeElsewhere { .. } | Withheld::OutsideDir | Withheld::UnknownReaders
            if is_outside_the_unit =>
        {
            "in the inputs of this unit's terragrunt.hcl".to_owned()
        }
        Withheld::WouldChangeElsewhere { .. } => "for this environment alone".to_owned(),
        Withheld::OutsideDir | Withheld::UnknownReaders | Withheld::Linked => {
            "for this stack alone".to_owned()
        }
        Withheld::GenericModule => "in a new input, for this instance alone".to_owned(),
        Withheld::WouldChange(other) => for_one_of_several(&row.address, other),
        Withheld::SharedPlace => "for this resource alone".to_owned(),
        _ => return None,
    };
    Some(format!(
        "{own}, since {}:{} is shared",
        origin.file, origin.line
    ))
}

/// Words for the resource at `address`, with what tells it from the `other` if one block makes both.
fn for_one_of_several(address: &str, other: &str) -> String {
    let (ours, theirs) = (Address::parse(address), Address::parse(other));
    let steps = ours.modules.iter().chain([&ours.resource]);
    let mut pairs = steps.zip(theirs.modules.iter().chain([&theirs.resource]));

    let key = pairs
        .find(|(own, other)| own.name != other.name || own.key != other.key)
        .filter(|(own, other)| own.name == other.name)
        .and_then(|(own, _)| own.key.as_ref());
    match key {
        Some(Segment::Key(key)) => format!("only where each.key == {}", text::hcl_string(key)),
        Some(Segment::Index(index)) => format!("only where count.index == {index}"),
        _ => "for this resource alone".to_owned(),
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
fn setting(row: &Row, live: &Value) -> String {
    let snippet = snippet(row, live);

    let is_indirect = row.origin.as_ref().is_some_and(|origin| {
        !origin.through.is_empty() || origin.add.is_some() || origin.module.is_some()
    });
    if is_indirect {
        format!("# that place feeds the argument, which must come to:\n{snippet}")
    } else {
        snippet
    }
}

fn snippet(row: &Row, live: &Value) -> String {
    write::snippet(&row.nesting, &row.attribute.path(), live)
        .replace(&format!("\"{HIDDEN}\""), "<the live value>")
}
