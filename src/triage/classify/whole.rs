//! Rows about a whole resource or output, and not about one of its attributes.

use super::RawRow;
use crate::hcl::syntax::Block;
use crate::model::{Address, Mark, Raw, Value};
use crate::plan::{Action, Mode, Resource};
use crate::provider::NAMING_ARGUMENTS;
use crate::secrets::SECRET_ID_TYPES;
use crate::triage::{Impact, Reason};

/// Makes the rows for an import and for a move, which can come with any action.
pub fn bookkeeping<'a>(resource: &Resource<'a, 'a>) -> Vec<RawRow<'a>> {
    let change = resource.change;
    let mut rows = Vec::new();

    if let Some(importing) = change.uncommon().importing {
        let mut row = RawRow::new(Impact::State, Reason::Import);
        row.values.live = import_id(importing);

        // Some types, such as `random_password`, are imported by the secret itself.
        if SECRET_ID_TYPES.contains(&Address::type_of(&change.address)) {
            row.values.live.set_mark(Mark::Terraform);
        }
        rows.reserve_exact(1);
        rows.push(row);
    }

    if let Some(previous) = change.moved_from() {
        let mut row = RawRow::new(Impact::State, Reason::Move);
        row.values.state = Value::string(previous);
        row.values.planned = Value::string(&*change.address);
        rows.reserve_exact(1);
        rows.push(row);
    }

    rows
}

/// What an `import` block names its object by: an ID, or else a resource identity.
fn import_id(importing: Raw<'_>) -> Value<'_> {
    for key in ["id", "identity"] {
        let id = importing.get(key).value();
        if !id.is_null_or_absent() {
            return id;
        }
    }
    Value::Absent
}

/// Makes the one row of a resource that comes or goes, or of a data source that is yet to be read.
///
/// Any other resource gets `None`, and has a row for each attribute instead.
pub fn lifecycle<'a>(resource: &Resource<'a, 'a>) -> Option<RawRow<'a>> {
    let change = resource.change;
    let mut row = match resource.action {
        Action::Create if resource.is_deleted() => RawRow::new(Impact::Create, Reason::Deleted),
        _ if resource.is_deleted() => RawRow::new(Impact::None, Reason::Deleted),
        Action::Create => RawRow::new(Impact::Create, Reason::NotInState),
        Action::Delete if change.is_deposed() => RawRow::new(Impact::Destroy, Reason::Deposed),
        Action::Delete if change.mode != Mode::Managed => {
            RawRow::new(Impact::State, Reason::NotInCode)
        }
        Action::Delete => RawRow::new(Impact::Destroy, Reason::NotInCode),
        Action::Forget => RawRow::new(Impact::State, Reason::Forget),
        Action::Read => RawRow::new(Impact::State, Reason::DeferredRead),
        _ => return None,
    };
    row.drifted = resource.is_deleted();

    // A forgotten object can carry a `delete_because_` reason, which would misdescribe it.
    if resource.action != Action::Forget
        && let Some(why) = explain_action_reason(&change.uncommon().action_reason)
    {
        row.why = why.into();
    }

    let objects = resource.whole();
    row.values = objects.as_ref().map(name_of);
    if change.is_deposed() {
        let key = Value::string(&*change.uncommon().deposed);
        row.values.state = Value::Map(vec![("deposed".into(), key)]);
    }
    if matches!(resource.action, Action::Create | Action::Read) {
        row.object = Some(Box::new(objects.planned));
    }

    Some(row)
}

/// Puts an `action_reason` into words, where it says more than the row's own reason does.
fn explain_action_reason(action_reason: &str) -> Option<&'static str> {
    let why = match action_reason {
        "delete_because_count_index" => "its count no longer reaches this index",
        "delete_because_each_key" => "its for_each no longer has this key",
        "delete_because_wrong_repetition" => "its block gained or lost count or for_each",
        "delete_because_no_module" => "its module instance is no longer in the code",
        "delete_because_no_move_target" => {
            "a moved block sends it to an address that the code lacks"
        }
        "read_because_check_nested" => "a data source in a check block is read at every apply",
        _ => return None,
    };
    Some(why)
}

/// Cuts an object down to the one attribute that names it, so as to expose no other value.
fn name_of<'a>(object: &Value<'a>) -> Value<'a> {
    if object.is_null_or_absent() {
        return Value::Absent;
    }
    // Taking an attribute out of an object that is secret as a whole would lose the mark.
    if object.mark().is_some() {
        return object.clone();
    }

    // Kubernetes objects have their name in a `metadata` block.
    let metadata = object.get("metadata").at(Some(0));
    for &argument in NAMING_ARGUMENTS {
        for holder in [object, metadata] {
            let name = holder.get(argument);
            if name.as_str().is_some_and(|text| !text.is_empty()) {
                return Value::Map(vec![(argument.into(), name.clone())]);
            }
        }
    }
    Value::Map(Vec::new())
}

/// Makes a row for an action that the rows of the `attributes` do not account for.
///
/// Without it, a pending change could have no row, and the gate would pass.
pub fn unexplained<'a>(resource: &Resource, attributes: &[RawRow]) -> Option<RawRow<'a>> {
    match resource.action {
        Action::Replace => unexplained_replacement(resource, attributes),
        Action::Update if attributes.iter().all(|row| row.impact == Impact::None) => {
            Some(RawRow::new(Impact::Update, Reason::Unexplained))
        }
        Action::Unknown => Some(
            RawRow::new(Impact::Update, Reason::Unexplained)
                .because("the plan has an action that this release does not know"),
        ),
        _ => None,
    }
}

fn unexplained_replacement<'a>(resource: &Resource, attributes: &[RawRow]) -> Option<RawRow<'a>> {
    let is_forced = attributes.iter().any(|row| row.impact == Impact::Replace);

    let row = match &*resource.change.uncommon().action_reason {
        // Mending the attributes would not save a tainted object, so the taint always gets a row.
        "replace_because_tainted" => RawRow::new(Impact::Replace, Reason::Tainted),
        _ if is_forced => return None,
        "replace_by_triggers" => RawRow::new(Impact::Replace, Reason::ReplaceTriggered),
        "replace_by_request" => RawRow::new(Impact::Replace, Reason::ReplaceRequested),
        _ => RawRow::new(Impact::Replace, Reason::Unexplained)
            .because("the plan does not say which value forces the replacement"),
    };
    Some(row)
}

/// Makes the row of a root output that changes. `declaration` is its `output` block, if known.
pub fn output<'a>(output: &Resource<'a, 'a>, declaration: Option<&Block>) -> RawRow<'a> {
    let mut values = output.whole();
    let why = match output.action {
        Action::Create => "the output is new",
        Action::Delete => "the output is no longer in the code",
        _ if values.planned.holds_unknown() => "the output is known only after apply",
        _ if values.live.eq_ignoring_marks(&values.planned) => {
            "only the output's type or sensitivity changes"
        }
        _ => Reason::Output.meaning(),
    };

    // An output is secret as a whole or not at all. Plans before Terraform 0.15 have no masks, so
    // there only the declaration tells.
    let is_secret = declaration.is_some_and(Block::is_sensitive)
        || values.each().iter().any(|value| value.holds_secret());

    for value in values.each_mut() {
        if value.is_null_or_absent() {
            *value = Value::Absent;
        } else if is_secret {
            value.set_mark(Mark::Terraform);
        }
    }

    let mut row = RawRow::new(Impact::State, Reason::Output).because(why);
    row.values = values;
    row
}
