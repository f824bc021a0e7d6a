//! A row read back from the JSON that tftriage printed.

use std::str::FromStr;

use super::decision::{History, RowDecision};
use super::diagnose::Diagnosed;
use super::excerpt::{Hunk, Weight};
use super::row::{Explanation, Row};
use crate::model::date::parse_date;
use crate::model::value::HIDDEN;
use crate::model::{Address, AttributePath, Path, Raw, Sides, Value};
use crate::provider::nesting::Nesting;
use crate::provider::schema::Schema;
use crate::secrets::{Redacted, Redactor, SafeText};

impl Row {
    /// Reads a row, or gives `None` if the JSON is no such row. Its values go through the redactor
    /// again, like all that is printed.
    pub(crate) fn from_json(json: Raw, redactor: &Redactor) -> Option<Row> {
        let saved = json.value();
        let address = saved.get("address").as_str()?;
        let path = Path::parse(saved.get("attribute").as_str()?);

        let values = Sides {
            state: side(&saved, "state"),
            live: side(&saved, "live"),
            planned: side(&saved, "planned"),
        };

        let values = redactor.values(address, &path, &values);

        let mut hunks_among_secrets = None;
        if values.each().into_iter().any(Redacted::hides) {
            let parts = saved.get("parts").elements().iter();
            hunks_among_secrets = Some(parts.filter_map(|part| hunk(part, redactor)).collect());
        }

        // The addresses that only a diagnosis names come last.
        let related = texts(&saved, "related").count();
        let own_causes = texts(&saved, "causes").count().checked_sub(related)?;
        let causes = texts(&saved, "causes").take(own_causes);

        let explanation = redactor.scrub_to_one_line(saved.get("explanation").as_str()?);
        let diagnosed = diagnosed(&saved, &explanation, redactor).map(Box::new);

        let schema = Schema::of(Address::type_of(address));
        let element = saved.get("element").as_str();
        let entry = saved.get("ignore_changes").as_str().unwrap_or_default();

        Some(Row {
            impact: word(saved.get("impact"))?,
            reason: word(saved.get("reason"))?,
            address: redactor.address(address),
            attribute: AttributePath::new(redactor.attribute(&path)),
            element: element.map(|name| redactor.scrub_to_one_line(name)),
            values,
            drifted: *saved.get("drifted") == Value::Bool(true),
            guess: *saved.get("guess") == Value::Bool(true),
            causes: causes.map(|cause| redactor.address(cause)).collect(),
            origin: serde_json::from_str(json.get("origin").text()).ok()?,
            nesting: Nesting::of_entry(schema, entry),
            why: Explanation::Whole(explanation),
            diagnosed,
            hunks_among_secrets,
            subject: None,
            recorded: decision(saved.get("record")).map(Box::new),
            history: history(saved.get("history")),
            part: word(saved.get("pull_request")),
            precedent: word(saved.get("precedent")),
            undone_parts: texts(&saved, "undone_parts")
                .map(|name| redactor.scrub_to_one_line(name))
                .collect(),
        })
    }
}

/// A row's state, live or planned value, which `placeholders` tells from a text that looks like one.
fn side<'a>(row: &Value<'a>, name: &str) -> Value<'a> {
    match row.get("placeholders").get(name).as_str() {
        Some("absent") => Value::Absent,
        Some("unknown") => Value::Unknown,
        Some(_) => Value::Hidden,
        None => row.get(name).clone(),
    }
}

/// The strings in a field that is a list.
fn texts<'v>(row: &'v Value, field: &str) -> impl Iterator<Item = &'v str> {
    row.get(field).elements().iter().filter_map(Value::as_str)
}

fn diagnosed(row: &Value, explanation: &SafeText, redactor: &Redactor) -> Option<Diagnosed> {
    let next_move = row.get("next_move").as_str().unwrap_or_default();
    let others = texts(row, "related").map(|other| redactor.address(other));

    Some(Diagnosed {
        diagnosis: word(row.get("diagnosis"))?,
        explanation: explanation.to_string().into(),
        next_move: redactor.scrub_to_one_line(next_move).to_string().into(),
        others: others.collect(),
        // A saved result does not say. `fix` works it out again from the plan.
        is_certain: true,
    })
}

/// Reads one of a row's `parts`. A null is taken for an absent value, which it far more often is.
fn hunk(saved: &Value, redactor: &Redactor) -> Option<Hunk> {
    let side = |name: &str| match saved.get(name) {
        Value::Null => Value::Absent,
        value if value.as_str() == Some(HIDDEN) => Value::Hidden,
        value => (*redactor.show(value)).clone(),
    };

    // An older version wrote neither a name nor a weight.
    let path = saved.get("place").as_str()?;
    let place = saved.get("name").as_str().unwrap_or(path);
    Some(Hunk {
        place: redactor.scrub_to_one_line(place).to_string(),
        path: redactor.scrub_to_one_line(path).to_string(),
        values: Sides {
            state: side("state"),
            live: side("live"),
            planned: side("planned"),
        },
        weight: word(saved.get("weight")).unwrap_or(Weight::Change),
    })
}

fn decision(saved: &Value) -> Option<RowDecision> {
    Some(RowDecision {
        status: word(saved.get("status"))?,
        decision: word(saved.get("decision")),
        owner: saved.get("owner").as_str()?.to_owned(),
        note: saved.get("note").as_str()?.to_owned(),
        until: saved
            .get("until")
            .as_str()
            .and_then(|date| parse_date(date).ok()),
        void_because: word(saved.get("lapse")),
    })
}

fn history(saved: &Value) -> Option<History> {
    let first_seen = saved.get("first_seen").as_str();
    saved.is_map().then(|| History {
        first_seen: first_seen.and_then(|date| parse_date(date).ok()),
        has_changed: *saved.get("changed") == Value::Bool(true),
    })
}

fn word<T: FromStr>(saved: &Value) -> Option<T> {
    saved.as_str()?.parse().ok()
}
