//! Answering the engine's errors.

use super::*;
use crate::adopt::trial::FILE;

#[test]
fn of_two_arguments_in_conflict_the_computed_one_goes() {
    let (mut work, _) = first_read(json!({
        "aws_sqs_queue q": {"name": "q", "kms_master_key_id": "alias/q", "sqs_managed_sse_enabled": false},
    }));
    let conflict = |a, b| {
        error(
            "Conflict",
            &format!("\"{a}\": conflicts with {b}"),
            "aws_sqs_queue.q",
        )
    };
    let key = "kms_master_key_id";
    let flag = "sqs_managed_sse_enabled";

    assert_has(&code(&work), flag);
    complain(&mut work, vec![conflict(key, flag), conflict(flag, key)]);
    assert_eq!(
        code(&work),
        r#"resource "aws_sqs_queue" "q" { name = "q" kms_master_key_id = "alias/q" }"#
    );
}

#[test]
fn an_error_about_a_blocks_argument_spares_the_resources_own_of_that_name() {
    let index = json!({"name": "by-user", "key_schema": [{"attribute_name": "user", "key_type": "HASH"}], "hash_key": "user"});
    let (mut work, _) = first_read(json!({
        "aws_dynamodb_table t": {"name": "t", "hash_key": "id", "global_secondary_index": [index]},
    }));
    work.candidates[0]
        .choices
        .written
        .insert("global_secondary_index.hash_key".to_owned());

    let both =
        "2 attributes specified when one (and only one) of [key_schema, hash_key] is required";
    complain(
        &mut work,
        vec![error("Invalid", both, "aws_dynamodb_table.t")],
    );
    assert_has(&code(&work), r#"name = "t" hash_key = "id""#);
    assert!(!code(&work).contains("key_schema"));
}

#[test]
fn an_error_is_traced_to_the_argument_on_its_line() {
    let (mut work, _) =
        first_read(json!({"aws_sqs_queue q": {"name": "q", "delay_seconds": 5000}}));
    let trial = next_trial::for_validation(&work).text();
    let line = trial
        .lines()
        .position(|line| line.contains("5000"))
        .unwrap()
        + 1;

    let placed = Diagnostic {
        place: Some((FILE.to_owned(), line)),
        ..error("too large", "", "")
    };
    complain(&mut work, vec![placed]);
    assert_eq!(
        code(&work),
        r#"resource "aws_sqs_queue" "q" { name = "q" }"#
    );
}

#[test]
fn the_object_that_crashes_the_provider_is_found_among_those_it_took_along() {
    let mut account = account(
        json!({"aws_vpc a": {"id": "a"}, "aws_vpc b": {"id": "b"}, "aws_vpc c": {"id": "c"}}),
    );
    let mut work = start(&account, &[]);

    for unfinished in [&[0, 1][..], &[1]] {
        let run = Run {
            unfinished: unfinished
                .iter()
                .map(|number| format!("aws_vpc.tftriage_{number}"))
                .collect(),
            ..run_with(vec![error(
                "Plugin did not respond",
                "",
                "aws_vpc.tftriage_2",
            )])
        };
        let trial = next_trial::for_plan(&work);
        assert_eq!(trial.is_serial, unfinished.len() == 1);
        take(&mut work, &trial, Vec::new(), Vec::new(), &run);
    }

    account.remove("aws_vpc b");
    finish(&mut work, &account);
    let fates: Vec<_> = work
        .candidates
        .iter()
        .map(|one| one.dropped.clone())
        .collect();
    let crash = Dropped::Failed("the provider crashes when it reads this object".to_owned());
    assert_eq!(fates, [None, Some(crash), None]);
}

#[test]
fn of_two_errors_with_one_id_each_part_gets_its_own() {
    let mut work = start(&account(json!({"aws_backup_vault orders": {}})), &[]);
    let summaries = [
        "reading Backup Vault Policy (orders)",
        "reading Backup Vault Notifications (orders)",
    ];
    let errors = summaries.map(|summary| error(summary, "", ""));
    let vault = json!({"address": "aws_backup_vault.tftriage_0", "mode": "managed", "values": {"name": "orders"}});

    let trial = next_trial::for_plan(&work);
    take(
        &mut work,
        &trial,
        vec![vault],
        Vec::new(),
        &run_with(errors.into()),
    );
    for (part, summary) in work.candidates[1..].iter().zip(summaries) {
        assert_has(&format!("{:?}", part.dropped), summary);
    }
}
