//! `unmanaged`, and the preview of `adopt`.

mod code_first;
mod cut_short;
mod import_blocks;
mod inline;
mod matching;
mod rules;

use serde_json::{Value, json};

use crate::support::*;

/// One line of an engine's `-json` output.
fn event(kind: &str, about: Value) -> String {
    format!("{}\n", json!({"@level": "info", "type": kind, kind: about}))
}

/// What `terraform query -json` prints when its one list block finds these results.
fn query_events(results: impl IntoIterator<Item = Value>) -> String {
    let mut events = Vec::new();
    for mut result in results {
        result["address"] = json!("list.a.b");
        events.push(event("list_resource_found", result));
    }

    let end = json!({"address": "list.a.b", "total": events.len()});
    events.concat() + &event("list_complete", end)
}

fn sorted(mut lines: Vec<String>) -> Vec<String> {
    lines.sort();
    lines
}

#[test]
fn the_recorded_aws_listings_get_their_statuses() {
    let case = testdata("inventories/aws");
    let names = "type status address";
    let mut expected = table(&read(case.join("inventory-expected.tsv")));
    let rows = |listings: &str| {
        run_in(
            &case,
            &format!("unmanaged {listings} --plan plan.json --format tsv --exit-code"),
        )
        .exits(2)
        .rows()
    };

    assert_eq!(
        sorted(columns(&rows("query.jsonl"), "id type status address")),
        sorted(columns(&expected, "id type status address"))
    );
    assert_eq!(
        sorted(columns(&rows("query.jsonl get-resources.json"), names)),
        sorted(columns(&expected, names))
    );

    expected.retain(|object| object["in_get_resources"] == "yes");
    assert_eq!(
        sorted(columns(&rows("get-resources.json"), names)),
        sorted(columns(&expected, names))
    );
}

#[test]
fn the_recorded_kubernetes_listing_gets_its_statuses() {
    let case = testdata("cases/k8s-onboard");
    let rows = run_in(
        &case,
        "unmanaged inventory.json --plan plan.json --format tsv",
    )
    .exits(0)
    .rows();

    assert_eq!(
        columns(&rows[..2], "id"),
        [
            "insights-staging/dashboards",
            "payments-staging/break-glass"
        ]
    );
    assert_eq!(
        sorted(columns(&rows, "name status address")),
        sorted(columns(
            &table(&read(case.join("inventory-expected.tsv"))),
            "name status address"
        ))
    );
}
