//! What is hidden, and what is not. This file has what the tests of each topic share.

mod copies;
mod guesses;
mod in_code;
mod in_old_records;
mod labelled;
mod leaks;
mod marks;
mod stored;

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::*;

const SECRET: &str = "made-up-9Qx7Lm";

/// All that the rows of these changes hold, as text.
fn shown(changes: &[Resource]) -> String {
    let triage = tftriage::triage(plan(changes).to_string().into_bytes(), None).unwrap();
    assert!(!triage.rows.is_empty());
    format!("{:?}", triage.rows)
}

/// A resource that gains these attributes.
fn added(value: Value) -> Resource {
    resource("a.b", json!({}), value)
}

/// A resource that does not change, and in which Terraform marks `secret`.
fn holding(secret: &str) -> Resource {
    resource("a.vault", json!({"v": secret}), json!({"v": secret}))
        .change("before_sensitive", json!({"v": true}))
}

/// What the one row of `{"x": text}` shows.
fn shown_text(text: &str) -> String {
    let plan = plan(&[added(json!({"x": text}))]);
    let triage = tftriage::triage(plan.to_string().into_bytes(), None).unwrap();
    match &*triage.rows[0].values.planned {
        tftriage::Value::String(text) => text.to_string(),
        other => other.to_string(),
    }
}
