//! One page that loads nothing. Its data is JSON, which the script only ever shows as text.

use base64::Engine;
use serde_json::{Value as Json, json};
use sha2::{Digest, Sha256};

use super::listing::Listing;
use crate::filter::Field;
use crate::gate::{Exit, FailOn};
use crate::hcl::write;
use crate::model::{Sides, Value};
use crate::report::summary::{self, Summary};
use crate::report::{Failure, Report};
use crate::triage::{Reason, Row, excerpt};

const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("page.js");
const VALUE_WIDTH: usize = 2000;
const PARTS: usize = 50;
/// In the order that the script expects.
const ROW_FIELDS: [Field; 11] = {
    use Field::*;
    [
        Impact, Class, Reason, Type, Address, Attribute, Module, Status, Decision, Owner, File,
    ]
};

pub fn opening() -> String {
    // A browser hashes the text after it has made its line ends LF.
    let hash = |text: &str| {
        base64::engine::general_purpose::STANDARD.encode(Sha256::digest(text.replace("\r\n", "\n")))
    };
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'sha256-{}'; script-src 'sha256-{}'\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>tftriage</title>\n<style>{STYLE}</style>\n\
         {}<script type=\"application/json\" id=\"data\">[\n",
        hash(STYLE),
        hash(SCRIPT),
        include_str!("page.html"),
    )
}

pub fn closing() -> String {
    format!("\n]</script>\n<script>{SCRIPT}</script>\n</html>\n")
}

/// JSON that cannot end the element that it is in.
fn embedded(json: &Json) -> String {
    json.to_string().replace('<', "\\u003c")
}

/// Each value in three pieces, of which the middle one differs.
fn marked(values: Sides<&Value>) -> Json {
    let cells = excerpt::cells(values, VALUE_WIDTH);
    let comparable = values
        .each()
        .into_iter()
        .zip(cells.each())
        .filter(|(value, _)| value.as_str().is_some());
    let (head, tail) = excerpt::common_ends(
        &comparable
            .map(|(_, cell)| cell.as_str())
            .collect::<Vec<_>>(),
    );
    let pieces = values
        .each()
        .into_iter()
        .zip(cells.each())
        .map(|(value, cell)| match value.as_str() {
            Some(_) if head + tail >= 6 => {
                json!([
                    cell[..head],
                    cell[head..cell.len() - tail],
                    cell[cell.len() - tail..]
                ])
            }
            _ => json!(["", cell, ""]),
        });
    pieces.collect()
}

fn row(report: &Report, row: &Row, fails: &[FailOn]) -> Json {
    let parts = row.hunks();
    let values: Vec<Json> = match parts.is_empty() {
        true => vec![json!(["", marked(row.plain_values())])],
        false => parts
            .iter()
            .take(PARTS)
            .map(|part| json!([part.place, marked(part.values.as_ref())]))
            .collect(),
    };
    let mut notes = vec![format!("{}. Next: {}.", row.explanation(), row.next_move())];
    notes.extend(
        (parts.len() > PARTS).then(|| format!("{} more parts differ.", parts.len() - PARTS)),
    );
    notes.extend(
        row.origin
            .iter()
            .map(ToString::to_string)
            .chain(summary::decision_note(row)),
    );
    notes.extend(fails.iter().map(|kind| format!("fails {kind}")));
    let mut snippets = Vec::new();
    snippets.extend(row.belongs_in_record().then(|| {
        (
            "decide",
            summary::decide_command(&report.stack.commands, row, row.likely_decision()),
        )
    }));
    if row.impact.changes_the_object()
        && !row.attribute.is_whole_resource()
        && row.reason != Reason::Upstream
        && !row.hides()
        && !row.values.live.is_null_or_absent()
    {
        snippets.push((
            "fix",
            write::snippet(&row.nesting, &row.attribute.path(), &row.values.live),
        ));
    }
    let fields = ROW_FIELDS.map(|field| row.word(field));
    json!([fields, values, notes, snippets, row.has_void_decision()])
}

pub fn stack(report: &Report) -> String {
    let summary = Summary::of(report);
    let ignores = report
        .audit
        .as_ref()
        .filter(|audit| !audit.entries.is_empty());
    let owner = report
        .stack
        .owner
        .as_ref()
        .map(|owner| format!("Owner: {owner}"));
    let about = json!({
        "name": report.stack.name,
        "headline": summary.headline,
        "mood": match report.rows.first() {
            _ if summary.is_calm => "calm",
            _ if report.exit() != Exit::Done => "failed",
            Some(worst) if worst.impact.destroys() => "danger",
            _ => "busy",
        },
        "notes": report.warnings().chain(&summary.failures).chain(&summary.reset_lines()).chain(&owner).collect::<Vec<_>>(),
        "listing": ignores.map(|audit| listing_data(&super::ignores::listing(audit, &report.stack.dir, false))),
    });
    let judged: Vec<_> = report.judged_rows().collect();
    let rows = crate::parallel::map_batches(&judged, |rows| {
        rows.iter()
            .map(|(one, fails)| embedded(&row(report, one, fails)))
            .collect::<Vec<_>>()
            .join(",\n")
    });
    format!(
        "{{\"about\":{},\"rows\":[\n{}]}}",
        embedded(&about),
        rows.join(",\n")
    )
}

pub fn failure(failure: &Failure) -> String {
    embedded(
        &json!({"about": {"name": failure.stack, "headline": "No result.", "mood": "failed", "notes": [failure.message]}, "rows": []}),
    )
}

fn listing_data(listing: &Listing) -> Json {
    let items = listing.items.iter().map(|item| {
        json!([
            item.texts().collect::<Vec<_>>(),
            item.problems,
            item.snippets
        ])
    });
    json!({"headline": listing.headline, "columns": listing.columns, "items": items.collect::<Vec<_>>()})
}

pub fn listing(listing: &Listing) -> String {
    let mood =
        if listing.notes.is_empty() && listing.items.iter().all(|item| item.problems.is_empty()) {
            "calm"
        } else {
            "busy"
        };
    let about = json!({"name": "", "headline": listing.headline, "mood": mood, "notes": listing.notes, "listing": listing_data(listing)});
    embedded(&json!({"about": about, "rows": []}))
}
