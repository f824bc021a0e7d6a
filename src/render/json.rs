//! Whole values and every field, for programs. Within a major `format_version`, keys are only added.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Value as Json, json};

use super::Style;
use crate::gate::{Exit, FailOn};
use crate::model::{Sides, Value};
use crate::report::saved::{ForJoining, SavedShard};
use crate::report::summary::Summary;
use crate::report::{Failure, Report};
use crate::secrets::SafeText;
use crate::triage::Row;

pub const FORMAT_VERSION: &str = "1.1";

#[derive(Serialize)]
struct Values {
    state: Box<RawValue>,
    live: Box<RawValue>,
    planned: Box<RawValue>,
}

impl Values {
    fn of(values: Sides<&Value>) -> Values {
        let Sides {
            state,
            live,
            planned,
        } = values
            .map(|value| RawValue::from_string(value.json()).expect("it was written as JSON"));
        Values {
            state,
            live,
            planned,
        }
    }
}

#[derive(Serialize)]
struct JsonHunk {
    place: String,
    name: String,
    weight: &'static str,
    #[serde(flatten)]
    values: Values,
}

#[derive(Serialize)]
struct JsonRow<'r> {
    #[serde(skip_serializing_if = "Option::is_none")]
    stack: Option<&'r str>,
    impact: &'static str,
    class: &'static str,
    reason: &'static str,
    diagnosis: Option<&'static str>,
    address: &'r str,
    attribute: &'r str,
    #[serde(flatten)]
    values: Values,
    /// Tells `(sensitive)` from a string that says so.
    placeholders: BTreeMap<&'static str, &'static str>,
    parts: Vec<JsonHunk>,
    explanation: Cow<'r, str>,
    next_move: &'r str,
    guess: bool,
    drifted: bool,
    causes: Vec<&'r SafeText>,
    /// Those of the `causes` that only the diagnosis names.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    related: Vec<&'r SafeText>,
    origin: Option<Json>,
    ignore_changes: Option<String>,
    record: Option<Json>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pull_request: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    precedent: Option<&'static str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    fails: Vec<&'static str>,
}

fn line(row: &Row, fails: &[FailOn], stack: Option<&str>) -> String {
    let placeholders = ["state", "live", "planned"]
        .into_iter()
        .zip(row.plain_values().each().map(|value| match value {
            Value::Absent => Some("absent"),
            Value::Unknown => Some("unknown"),
            Value::Hidden => Some("sensitive"),
            _ => None,
        }));
    let related = row.related().iter();
    let related: Vec<_> = related
        .filter(|other| !row.causes.contains(other))
        .collect();
    let line = JsonRow {
        stack,
        impact: row.impact.into(),
        class: row.class().into(),
        reason: row.reason.into(),
        diagnosis: row.diagnosis().map(Into::into),
        address: &row.address,
        attribute: &row.attribute,
        values: Values::of(row.plain_values()),
        placeholders: placeholders.filter_map(|(side, kind)| Some((side, kind?))).collect(),
        parts: row.hunks().into_iter().map(|part| JsonHunk { values: Values::of(part.values.as_ref()), place: part.path, name: part.place, weight: part.weight.into() }).collect(),
        explanation: row.explanation(),
        next_move: row.next_move(),
        guess: row.guess,
        drifted: row.drifted,
        causes: row.causes.iter().chain(related.iter().copied()).collect(),
        related,
        origin: row.origin.as_ref().map(|origin| {
            let mut fields = json!(origin);
            fields["text"] = origin.to_string().into();
            fields
        }),
        ignore_changes: (!row.attribute.is_whole_resource()).then(|| row.ignore_entry()),
        record: row.recorded.as_ref().map(|recorded| {
            json!({
                "status": recorded.status.to_string(), "decision": recorded.decision.map(<&str>::from), "owner": recorded.owner,
                "note": recorded.note, "until": recorded.until.map(|until| until.to_string()), "lapse": recorded.void_because.map(<&str>::from),
            })
        }),
        pull_request: row.part_in_pull_request().map(Into::into),
        precedent: row.precedent().map(Into::into),
        fails: fails.iter().map(Into::into).collect(),
    };
    serde_json::to_string(&line).expect("its keys are strings")
}

pub fn opening() -> String {
    format!("{{\"format_version\":\"{FORMAT_VERSION}\",\"rows\":[\n")
}

pub fn rows(report: &Report, style: Style) -> Vec<String> {
    let stack = style.several_stacks.then_some(&*report.stack.name);
    let rows: Vec<_> = report.judged_rows().collect();
    crate::parallel::map_batches(&rows, |rows| {
        rows.iter()
            .map(|(row, fails)| line(row, fails, stack))
            .collect::<Vec<_>>()
            .join(",\n")
    })
}

pub fn stack(report: &Report) -> String {
    let summary = Summary::of(report);
    let mut classes: BTreeMap<&str, usize> = BTreeMap::new();
    summary
        .reasons
        .iter()
        .for_each(|(reason, count)| *classes.entry(reason.class().into()).or_default() += count);
    let verdict = report.verdict.as_ref().map(|verdict| {
        json!({
            "fail_on": verdict.kinds.iter().map(<&str>::from).collect::<Vec<_>>(),
            "failed": verdict.failed_kinds().into_iter().map(|(kind, count)| (<&str>::from(kind), count)).collect::<BTreeMap<_, _>>(),
            "accepted": verdict.accepted,
            "other_failures": summary.failures,
            "ignores_recorded": verdict.ignores_recorded,
            "apply_would_reset": verdict.resets,
        })
    });
    json!({
        "name": report.stack.name,
        "owner": report.stack.owner,
        "exit_code": report.exit().code(),
        "headline": summary.headline,
        "extent": report.coverage.map(|coverage| <&str>::from(coverage.extent)),
        "refreshed": report.coverage.map(|coverage| coverage.refreshed),
        "resources": report.resources,
        "classes": classes,
        "ignores": report.audit.as_ref().map(|audit| audit.entries.len()),
        "notes": report.warnings().collect::<Vec<_>>(),
        "check": verdict,
        "for_joining": ForJoining::of(report),
        "next": summary.steps.iter().map(|(_, command)| command).collect::<Vec<_>>(),
    })
    .to_string()
}

pub fn failure(failure: &Failure) -> String {
    json!({"name": failure.stack, "exit_code": Exit::Failed.code(), "error": failure.message})
        .to_string()
}

pub fn closing(stacks: &[String], exit: Exit, shard: Option<&SavedShard>) -> String {
    let shard = shard.map(|shard| format!("\"shard\":{},", json!(shard)));
    format!(
        "\n],\"stacks\":[\n{}\n],{}\"exit_code\":{}}}\n",
        stacks.join(",\n"),
        shard.unwrap_or_default(),
        exit.code()
    )
}
