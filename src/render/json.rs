//! Whole values and every field, for programs. Within a major `format_version`, keys are only added.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::json;
use serde_json::value::RawValue;

use super::Style;
use crate::gate::{Basis, Exit, FailOn, Verdict};
use crate::model::{Sides, Value};
use crate::parallel;
use crate::report::saved::{ForJoining, SavedShard};
use crate::report::summary::Summary;
use crate::report::{FailedStack, Report, RowView};
use crate::secrets::SafeText;
use crate::trace::Origin;
use crate::triage::{Row, RowDecision};

pub const FORMAT_VERSION: &str = "1.1";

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
    #[serde(skip_serializing_if = "Option::is_none")]
    element: Option<&'r SafeText>,
    #[serde(flatten)]
    values: JsonValues,
    /// Tells `(sensitive)` from a string that says so.
    placeholders: BTreeMap<&'static str, &'static str>,
    parts: Vec<JsonPart>,
    section: &'static str,
    sentence: &'r str,
    explanation: Cow<'r, str>,
    next_move: &'r str,
    guess: bool,
    drifted: bool,
    causes: Vec<&'r SafeText>,
    /// Those of the `causes` that only the diagnosis names.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    related: Vec<&'r SafeText>,
    origin: Option<JsonOrigin<'r>>,
    ignore_changes: Option<String>,
    record: Option<JsonDecision<'r>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    history: Option<JsonHistory>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pull_request: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    precedent: Option<&'static str>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    undone_parts: &'r [SafeText],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    fails: &'r [FailOn],
}

impl<'r> JsonRow<'r> {
    fn of(view: &'r RowView, stack: Option<&'r str>) -> JsonRow<'r> {
        let row = view.row;

        let mut related = Vec::from_iter(row.related());
        related.retain(|other| !row.causes.contains(other));

        JsonRow {
            stack,
            impact: row.impact.into(),
            class: row.class().into(),
            reason: row.reason.into(),
            diagnosis: row.diagnosis().map(Into::into),
            address: &row.address,
            attribute: &row.attribute,
            element: row.element.as_ref(),
            values: JsonValues::of(row.plain_values()),
            placeholders: placeholders(row),
            parts: parts(row),
            section: view.section.into(),
            sentence: &view.sentence,
            explanation: row.explanation(),
            next_move: row.next_move(),
            guess: row.guess,
            drifted: row.drifted,
            causes: row.causes.iter().chain(related.iter().copied()).collect(),
            related,
            origin: row.origin.as_deref().map(|origin| JsonOrigin {
                origin,
                text: origin.to_string(),
            }),
            ignore_changes: row.can_be_ignored().then(|| row.ignore_entry()),
            record: row.recorded.as_deref().map(JsonDecision::of),
            history: row.history.map(|history| JsonHistory {
                first_seen: history.first_seen.map(|day| day.to_string()),
                changed: history.has_changed,
            }),
            pull_request: row.part_in_pull_request().map(Into::into),
            precedent: row.precedent().map(Into::into),
            undone_parts: &row.undone_parts,
            fails: view.fails,
        }
    }
}

#[derive(Serialize)]
struct JsonValues {
    state: Box<RawValue>,
    live: Box<RawValue>,
    planned: Box<RawValue>,
}

impl JsonValues {
    fn of(values: Sides<&Value>) -> JsonValues {
        // As text, a number keeps every digit.
        let raw = values
            .map(|value| RawValue::from_string(value.json()).expect("it was written as JSON"));
        JsonValues {
            state: raw.state,
            live: raw.live,
            planned: raw.planned,
        }
    }
}

#[derive(Serialize)]
struct JsonPart {
    place: String,
    name: String,
    weight: &'static str,
    #[serde(flatten)]
    values: JsonValues,
}

#[derive(Serialize)]
struct JsonOrigin<'r> {
    #[serde(flatten)]
    origin: &'r Origin,
    text: String,
}

#[derive(Serialize)]
struct JsonDecision<'r> {
    status: &'static str,
    decision: Option<&'static str>,
    owner: &'r str,
    note: &'r str,
    until: Option<String>,
    lapse: Option<&'static str>,
}

impl JsonDecision<'_> {
    fn of(recorded: &RowDecision) -> JsonDecision<'_> {
        JsonDecision {
            status: recorded.status.into(),
            decision: recorded.decision.map(Into::into),
            owner: &recorded.owner,
            note: &recorded.note,
            until: recorded.until.map(|until| until.to_string()),
            lapse: recorded.void_because.map(Into::into),
        }
    }
}

#[derive(Serialize)]
struct JsonHistory {
    first_seen: Option<String>,
    changed: bool,
}

fn placeholders(row: &Row) -> BTreeMap<&'static str, &'static str> {
    let mut placeholders = BTreeMap::new();

    let sides = ["state", "live", "planned"].into_iter();
    for (side, value) in sides.zip(row.plain_values().each()) {
        let kind = match value {
            Value::Absent => "absent",
            Value::Unknown => "unknown",
            Value::Hidden => "sensitive",
            _ => continue,
        };
        placeholders.insert(side, kind);
    }
    placeholders
}

fn parts(row: &Row) -> Vec<JsonPart> {
    let mut parts = Vec::new();
    for hunk in row.hunks() {
        parts.push(JsonPart {
            values: JsonValues::of(hunk.values.as_ref()),
            place: hunk.path,
            name: hunk.place,
            weight: hunk.weight.into(),
        });
    }
    parts
}

fn to_text(json: &impl Serialize) -> String {
    serde_json::to_string(json).expect("its keys are strings")
}

pub fn opening() -> String {
    format!("{{\"format_version\":\"{FORMAT_VERSION}\",\"rows\":[\n")
}

/// Batches of rows, with commas inside each batch and none between them.
pub fn rows(report: &Report, style: Style) -> Vec<String> {
    let stack = style.several_stacks.then_some(&*report.stack.name);
    let context = report.context();
    let rows: Vec<_> = report.judged_rows().collect();

    parallel::map_batches(&rows, |rows| {
        let mut lines = Vec::with_capacity(rows.len());
        for (row, fails) in rows {
            let view = RowView::new(row, fails, &context);
            lines.push(to_text(&JsonRow::of(&view, stack)));
        }
        lines.join(",\n")
    })
}

#[derive(Serialize)]
struct JsonStack<'r> {
    name: &'r str,
    owner: Option<&'r str>,
    exit_code: u8,
    headline: &'r str,
    extent: Option<&'static str>,
    refreshed: Option<bool>,
    resources: usize,
    classes: BTreeMap<&'static str, usize>,
    ignores: Option<usize>,
    notes: Vec<&'r String>,
    check: Option<JsonVerdict<'r>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    passed: Vec<JsonRow<'r>>,
    for_joining: Option<ForJoining>,
    next: Vec<&'r String>,
}

#[derive(Serialize)]
struct JsonVerdict<'r> {
    fail_on: &'r [FailOn],
    failed: BTreeMap<&'static str, usize>,
    accepted: usize,
    other_failures: &'r [String],
    ignores_recorded: Option<usize>,
    apply_would_reset: &'r [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    base_commit: Option<&'r str>,
}

impl<'r> JsonVerdict<'r> {
    fn of(verdict: &'r Verdict, rows: &[Row], summary: &'r Summary) -> JsonVerdict<'r> {
        let failed = verdict.failed_kinds(rows).into_iter();
        JsonVerdict {
            fail_on: &verdict.kinds,
            failed: failed.map(|(kind, count)| (kind.into(), count)).collect(),
            accepted: verdict.accepted,
            other_failures: &summary.failures,
            ignores_recorded: verdict.ignores_recorded,
            apply_would_reset: &verdict.resets,
            base_commit: match &verdict.pull_request {
                Some(Basis::BaseCommit(id)) => Some(id),
                _ => None,
            },
        }
    }
}

pub fn stack(report: &Report) -> String {
    let summary = Summary::of(report);
    let context = report.context();

    let mut classes = BTreeMap::new();
    for row in &report.rows {
        *classes.entry(row.class().into()).or_default() += 1;
    }

    let passed = report.passed.iter();
    let passed: Vec<RowView> = passed.map(|row| RowView::new(row, &[], &context)).collect();
    let verdict = report.verdict.as_ref();

    to_text(&JsonStack {
        name: &report.stack.name,
        owner: report.stack.owner.as_deref(),
        exit_code: report.exit().code(),
        headline: &summary.headline,
        extent: report.coverage.map(|coverage| coverage.extent.into()),
        refreshed: report.coverage.map(|coverage| coverage.refreshed),
        resources: report.resources,
        classes,
        ignores: report.audit.as_ref().map(|audit| audit.entries.len()),
        notes: report.warnings().collect(),
        check: verdict.map(|verdict| JsonVerdict::of(verdict, &report.rows, &summary)),
        passed: passed.iter().map(|view| JsonRow::of(view, None)).collect(),
        for_joining: ForJoining::of(report),
        next: summary
            .steps
            .iter()
            .flat_map(|step| &step.commands)
            .collect(),
    })
}

pub fn failure(failure: &FailedStack) -> String {
    to_text(&json!({
        "name": failure.stack,
        "exit_code": Exit::Failed.code(),
        "error": failure.message,
    }))
}

pub fn closing(stacks: &[String], exit: Exit, shard: Option<&SavedShard>) -> String {
    let stacks = stacks.join(",\n");
    let shard = shard.map_or(String::new(), |shard| {
        format!("\"shard\":{},", to_text(shard))
    });
    let code = exit.code();
    format!("\n],\"stacks\":[\n{stacks}\n],{shard}\"exit_code\":{code}}}\n")
}
