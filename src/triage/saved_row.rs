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
use crate::secrets::{Redacted, Redactor};

impl Row {
    /// Nothing, where it is not such a row. It goes through the redactor again, like all that is printed.
    pub(crate) fn from_json(json: Raw, redactor: &Redactor) -> Option<Row> {
        let saved = json.value();
        let address = saved.get("address").as_str()?;
        let path = Path::parse(saved.get("attribute").as_str()?);

        let side = |name: &str| match saved.get("placeholders").get(name).as_str() {
            Some("absent") => Value::Absent,
            Some("unknown") => Value::Unknown,
            Some(_) => Value::Hidden,
            None => saved.get(name).clone(),
        };
        let values = Sides {
            state: side("state"),
            live: side("live"),
            planned: side("planned"),
        };

        let addresses = |field: &str| saved.get(field).elements().iter().filter_map(Value::as_str);
        // The addresses that only a diagnosis names come last.
        let own_causes = addresses("causes")
            .count()
            .checked_sub(addresses("related").count())?;
        let causes = addresses("causes").take(own_causes);
        let values = redactor.values(address, &path, &values);
        let hides = values.each().into_iter().any(Redacted::hides);
        let hunks = saved.get("parts").elements().iter();
        let hunks_among_secrets =
            hides.then(|| hunks.filter_map(|part| hunk(part, redactor)).collect());
        let explanation = redactor.scrub_to_one_line(saved.get("explanation").as_str()?);

        let diagnosed = word(saved.get("diagnosis")).map(|diagnosis| {
            let next_move = saved.get("next_move").as_str().unwrap_or_default();
            Box::new(Diagnosed {
                diagnosis,
                explanation: explanation.to_string().into(),
                next_move: redactor.scrub_to_one_line(next_move).to_string().into(),
                others: addresses("related")
                    .map(|other| redactor.address(other))
                    .collect(),
                // A saved result does not say. `fix` works it out again from the plan.
                is_certain: true,
            })
        });

        let schema = Schema::of(Address::type_of(address));
        let entry = saved.get("ignore_changes").as_str().unwrap_or_default();

        Some(Row {
            impact: word(saved.get("impact"))?,
            reason: word(saved.get("reason"))?,
            address: redactor.address(address),
            attribute: AttributePath::new(redactor.attribute(&path)),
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
            undone_parts: addresses("undone_parts")
                .map(|name| redactor.scrub_to_one_line(name))
                .collect(),
        })
    }
}

/// The JSON has null for an absent part too, which is by far the commoner.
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
