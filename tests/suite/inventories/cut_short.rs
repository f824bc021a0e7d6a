//! Listings that may lack objects are refused.

use serde_json::{Value, json};

use super::{event, query_events};
use crate::support::*;

fn query_with_results(count: usize) -> String {
    query_events((0..count).map(|id| json!({"resource_type": "a_b", "identity": {"id": id}})))
}

#[test]
fn a_listing_that_is_empty_failed_or_cut_short_is_never_clean() {
    let query = read(testdata("inventories/aws/query.jsonl"));
    let arn = json!([{"ResourceARN": "arn:aws:s3:::b", "Arn": "arn:aws:s3:::b"}]);
    let hundred = query_with_results(100);

    let listings = [
        (String::new(), "empty"),
        ("[]".to_owned(), "empty"),
        (
            json!({"ResourceTagMappingList": arn, "PaginationToken": "more"}).to_string(),
            "cut short",
        ),
        (
            json!({"Resources": arn, "Count": {"TotalResources": 1, "Complete": false}})
                .to_string(),
            "cut short",
        ),
        (
            json!({"data": [{"id": "/subscriptions/1/resourceGroups/g"}], "total_records": 2})
                .to_string(),
            "cut short",
        ),
        (
            json!({"items": [], "metadata": {"continue": "more"}}).to_string(),
            "cut short",
        ),
        (
            json!({"kind": "Status", "status": "Failure"}).to_string(),
            "an error",
        ),
        ("An error occurred (AccessDenied)".to_owned(), "not an id"),
        (
            json!({"data": [{"name": "no id"}]}).to_string(),
            "no listing",
        ),
        (query[..query.len() - 20].to_owned(), "cut short"),
        (
            query.trim_end().rsplit_once('\n').unwrap().0.to_owned(),
            "did not complete",
        ),
        (
            query.clone()
                + &event(
                    "diagnostic",
                    json!({"severity": "error", "summary": "denied"}),
                ),
            "the query failed: denied",
        ),
        (hundred.clone(), "limit of 100"),
    ];
    let stack = Stack::with(&[]);

    for (listing, cause) in listings {
        stack
            .write("live", listing)
            .run("unmanaged live --plan plan.json")
            .exits(1)
            .says("live")
            .says(cause);
    }

    stack
        .write("live", hundred)
        .write("q.tfquery.hcl", "list \"a\" \"b\" {\n  limit = 500\n}\n")
        .run("unmanaged live --plan plan.json")
        .exits(0);
}

#[test]
fn a_limit_is_followed_through_variables_and_never_assumed_high_enough() {
    let query = |limit: &str| {
        format!(
            "variable \"most\" {{\n  default = 3\n}}\nvariable \"open\" {{}}\n\
             locals {{\n  most = var.most\n}}\nlist \"a\" \"b\" {{\n  limit = {limit}\n}}\n"
        )
    };
    let stack = Stack::with(&[]);
    let run = |count| {
        stack
            .write("live", query_with_results(count))
            .run("unmanaged live --plan plan.json")
    };

    run(250).exits(1).says("no .tfquery.hcl file here");

    stack.write("q.tfquery.hcl", query("local.most"));
    run(2).exits(0);
    run(3).exits(1).says("exactly its limit of 3");
    run(4).exits(1).says("may be cut short");

    stack.write("prod.tfvars", "most = 2\n");
    run(2).exits(1).says("exactly its limit of 2");

    for limit in ["var.open", "max(1, var.most)"] {
        stack.write("q.tfquery.hcl", query(limit));
        run(1).exits(1).says("cannot be worked out");
    }
}

#[test]
fn a_page_stripped_of_its_token_is_known_by_its_length() {
    let group = |number| json!({"id": format!("/subscriptions/1/resourceGroups/g{number}"), "subscriptionId": "1"});
    let stack = Stack::with(&[]);
    let run = |listing: String| {
        stack
            .write("live", listing)
            .run("unmanaged live --plan plan.json")
    };

    run(Value::from_iter((0..99).map(group)).to_string()).exits(0);
    run(Value::from_iter((0..100).map(group)).to_string())
        .exits(1)
        .says("where az graph query stops");
    run("arn:aws:s3:::a\nNEXTTOKEN\tabc\n".to_owned())
        .exits(1)
        .says("cut short");
}
