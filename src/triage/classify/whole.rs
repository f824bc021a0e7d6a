//! Findings about a whole resource or output.

use super::RawRow;
use crate::hcl::syntax::Block;
use crate::model::{Address, Mark, Sides, Value};
use crate::plan::{Action, Mode, Resource};
use crate::provider::NAMING_ARGUMENTS;
use crate::secrets::names::SECRET_ID_TYPES;
use crate::triage::{Impact, Reason};

/// Imports and moves, which can come with any action.
pub fn bookkeeping<'a>(resource: &Resource<'a, 'a>) -> Vec<RawRow<'a>> {
    let mut raw_rows = Vec::new();
    if let Some(importing) = resource.change.uncommon().importing {
        let mut raw = RawRow::whole(Impact::State, Reason::Import);
        let id = ["id", "identity"]
            .into_iter()
            .map(|key| importing.get(key).value())
            .find(|id| !id.is_null_or_absent());
        raw.values.live = id.unwrap_or_default();
        if SECRET_ID_TYPES.contains(&Address::parse(&resource.change.address).resource_type()) {
            raw.values.live.set_mark(Mark::Terraform);
        }
        raw_rows.push(raw);
    }
    if let Some(previous) = resource.change.moved_from() {
        let mut raw = RawRow::whole(Impact::State, Reason::Move);
        (raw.values.state, raw.values.planned) = (
            Value::string(previous),
            Value::string(&*resource.change.address),
        );
        raw_rows.push(raw);
    }
    raw_rows
}

/// The one finding of a resource that comes or goes.
pub fn lifecycle<'a>(resource: &Resource<'a, 'a>) -> Option<RawRow<'a>> {
    let change = resource.change;
    let mut raw = match resource.action {
        Action::Create if resource.is_deleted() => RawRow::whole(Impact::Create, Reason::Deleted),
        _ if resource.is_deleted() => RawRow::whole(Impact::None, Reason::Deleted),
        Action::Create => RawRow::whole(Impact::Create, Reason::NotInState),
        Action::Delete if change.is_deposed() => RawRow::whole(Impact::Destroy, Reason::Deposed),
        Action::Delete if change.mode != Mode::Managed => {
            RawRow::whole(Impact::State, Reason::NotInCode)
        }
        Action::Delete => RawRow::whole(Impact::Destroy, Reason::NotInCode),
        Action::Forget => RawRow::whole(Impact::State, Reason::Forget),
        Action::Read => RawRow::whole(Impact::State, Reason::DeferredRead),
        _ => return None,
    };
    raw.why = match &*change.uncommon().action_reason {
        _ if resource.action == Action::Forget => raw.why,
        "delete_because_count_index" => "its count no longer reaches this index".into(),
        "delete_because_each_key" => "its for_each no longer has this key".into(),
        "delete_because_wrong_repetition" => "its block gained or lost count or for_each".into(),
        "delete_because_no_module" => "its module instance is no longer in the code".into(),
        "delete_because_no_move_target" => {
            "a moved block sends it to an address that the code lacks".into()
        }
        "read_because_check_nested" => {
            "a data source in a check block is read at every apply".into()
        }
        _ => raw.why,
    };
    raw.drifted = resource.is_deleted();
    let whole = resource.whole();
    raw.values = whole.as_ref().map(name_of);
    if change.is_deposed() {
        raw.values.state = Value::Map(vec![(
            "deposed".into(),
            Value::string(&*change.uncommon().deposed),
        )]);
    }
    raw.object = (resource.action == Action::Create).then(|| Box::new(whole.planned));
    Some(raw)
}

/// Only what names an object: the rest would expose values that no row needs.
fn name_of<'a>(object: &Value<'a>) -> Value<'a> {
    let holders = [object, object.get("metadata").at(Some(0))];
    let mut names = NAMING_ARGUMENTS
        .iter()
        .flat_map(|name| holders.map(|holder| (*name, holder.get(name))));
    match names.find(|(_, value)| value.as_str().is_some_and(|text| !text.is_empty())) {
        _ if object.is_null_or_absent() => Value::Absent,
        _ if object.mark().is_some() => object.clone(),
        found => Value::Map(
            found
                .map(|(name, value)| (name.into(), value.clone()))
                .into_iter()
                .collect(),
        ),
    }
}

/// The finding that accounts for an action which the attributes do not.
pub fn unexplained<'a>(resource: &Resource, attributes: &[RawRow]) -> Option<RawRow<'a>> {
    let has = |test: &dyn Fn(Impact) -> bool| attributes.iter().any(|raw| test(raw.impact));
    match (resource.action, &*resource.change.uncommon().action_reason) {
        (Action::Replace, "replace_because_tainted") => {
            Some(RawRow::whole(Impact::Replace, Reason::Tainted))
        }
        (Action::Replace, _) if has(&|impact| impact == Impact::Replace) => None,
        (Action::Replace, "replace_by_triggers") => {
            Some(RawRow::whole(Impact::Replace, Reason::ReplaceTriggered))
        }
        (Action::Replace, "replace_by_request") => {
            Some(RawRow::whole(Impact::Replace, Reason::ReplaceRequested))
        }
        (Action::Replace, _) => Some(
            RawRow::whole(Impact::Replace, Reason::Unexplained)
                .because("the plan does not say which value forces the replacement"),
        ),
        (Action::Unknown, _) => Some(
            RawRow::whole(Impact::Update, Reason::Unexplained)
                .because("the plan has an action that this release does not know"),
        ),
        (Action::Update, _) if !has(&|impact| impact != Impact::None) => {
            Some(RawRow::whole(Impact::Update, Reason::Unexplained))
        }
        _ => None,
    }
}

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
    // Plans before 0.15 have no masks.
    if declaration.is_some_and(Block::is_sensitive)
        || values.each().iter().any(|value| value.holds_secret())
    {
        values
            .each_mut()
            .into_iter()
            .filter(|value| !value.is_null_or_absent())
            .for_each(|value| value.set_mark(Mark::Terraform));
    }
    let values: Sides<Value> = values.map(|value| {
        if value.is_null_or_absent() {
            Value::Absent
        } else {
            value
        }
    });
    RawRow {
        values,
        ..RawRow::whole(Impact::State, Reason::Output)
    }
    .because(why)
}
