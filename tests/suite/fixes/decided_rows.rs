//! No decided row is skipped without a word: `fix` edits it, or says why not.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use strum::VariantNames;
use tftriage::Reason;

use crate::support::*;

const DECISIONS: [&str; 4] = ["code", "ignore", "revert", "accept"];

/// A mount whose `attribute` was changed by hand, and which apply leaves alone.
fn tuned_by_hand(attribute: &str, old: Value, new: Value) -> Stack {
    let mount = |value| json!({"path": "kv", attribute: value});
    let stack = Stack::with(&[unchanged("vault_mount.kv", mount(new)).state(mount(old))]);

    stack.write("main.tf", mount_with(""));
    stack.run("record plan.json").exits(0);
    stack
}

fn mount_with(lines: &str) -> String {
    format!("resource \"vault_mount\" \"kv\" {{\n  path = \"kv\"\n{lines}}}\n")
}

fn fix_as(decision: &str, stack: &Stack) -> Ran {
    let decide = format!("decide '*' --as {decision} --owner them --note why --overwrite");
    stack.run(&decide).exits(0);
    stack.run("fix plan.json --write").exits(0)
}

#[test]
fn a_state_stale_row_decided_code_is_declared_once() {
    let stack = tuned_by_hand("default_lease_ttl_seconds", json!(60), json!(90));

    fix_as("code", &stack).says("Fixed (1)");
    let edited = stack.read("main.tf");
    assert!(
        edited.contains("default_lease_ttl_seconds = 90"),
        "{edited}"
    );

    fix_as("code", &stack).says("run terraform apply -refresh-only");
    assert_eq!(stack.read("main.tf"), edited);
}

#[test]
fn a_state_stale_row_decided_ignore_gets_its_entry() {
    let stack = tuned_by_hand("default_lease_ttl_seconds", json!(60), json!(90));

    fix_as("ignore", &stack).says("Fixed (1)");
    assert!(
        stack
            .read("main.tf")
            .contains("default_lease_ttl_seconds, # owner: them")
    );
    stack
        .run("fix plan.json")
        .says("already hides 1 row")
        .hides("Withheld");
}

#[test]
fn a_state_stale_row_that_cannot_be_declared_is_withheld_with_the_next_step() {
    let part_of_a_map = tuned_by_hand(
        "options",
        json!({"a": "1", "b": "1"}),
        json!({"a": "1", "b": "2"}),
    );
    let part_of_a_list = tuned_by_hand(
        "audit_non_hmac_request_keys",
        json!(["a"]),
        json!(["a", "b"]),
    );
    let read_only = tuned_by_hand("accessor", json!("x"), json!("y"));
    let unknown = tuned_by_hand("not_in_the_schema", json!(1), json!(2));

    for (stack, words) in [
        (part_of_a_map, "would make apply remove the rest"),
        (part_of_a_list, "would make apply remove the rest"),
        (read_only, "only the provider sets it"),
        (unknown, "no schema says"),
    ] {
        fix_as("code", &stack).says(words).says("-refresh-only");
        assert_eq!(stack.read("main.tf"), mount_with(""));
    }
}

#[test]
fn a_state_stale_row_decided_revert_is_told_that_apply_will_not() {
    let stack = tuned_by_hand("default_lease_ttl_seconds", json!(60), json!(90));
    fix_as("revert", &stack).says("but apply leaves the live value as it is");
}

/// The number that follows `words` in an account, or 0.
fn number_after(words: &str, account: &str) -> usize {
    let unwrapped = Vec::from_iter(account.split_whitespace()).join(" ");
    let Some((_, rest)) = unwrapped.split_once(words) else {
        return 0;
    };
    let digits: String = rest.chars().take_while(char::is_ascii_digit).collect();
    digits.parse().unwrap()
}

/// Fills in the record as a spreadsheet would, since `decide` refuses some decisions for some rows.
fn decide_every_line(stack: &Stack, undecided: &str, decision: &str) {
    const DECISION_TO_NOTE: std::ops::Range<usize> = 9..13;

    let (header, lines) = undecided.split_once('\n').unwrap();
    let mut text = format!("{header}\n");
    for line in lines.lines() {
        let mut cells = Vec::from_iter(line.split('\t'));
        cells[DECISION_TO_NOTE].copy_from_slice(&[decision, "them", "", "why"]);
        text += &(cells.join("\t") + "\n");
    }
    stack.write("triage.tsv", text);
}

/// Made-up rows for the reasons that no recorded case has a line for.
fn stack_with_rare_reasons() -> Stack {
    let with_id = |id: &str| json!({"id": id});
    let replaced = resource("a.replaced", with_id("2"), json!({}))
        .state(with_id("1"))
        .change("after_unknown", json!({"id": true}))
        .replaced(json!([]))
        .entry("action_reason", "replace_by_request");
    let unexplained = unchanged("a.b", with_id("3")).change("actions", json!(["update"]));
    let deferred = &plan(&[sized("a.later", 2)])["resource_changes"][0];

    let stack = Stack::with(&[replaced, unexplained]);
    stack.write("main.tf", resource_a_b("")).amend(json!({
        "deferred_changes": [{"reason": "instance_count_unknown", "resource_change": deferred}],
        "action_invocations": [{"address": "action.a.run"}],
    }));
    stack
}

#[test]
fn every_decided_row_is_fixed_withheld_or_counted_whatever_its_reason() {
    let mut stacks = vec![stack_with_rare_reasons()];
    for case in testdata("cases").read_dir().unwrap() {
        let case = case.unwrap();
        if case.path().join("config").exists() && case.path().join("plan.json").exists() {
            stacks.push(Stack::of_case(&format!(
                "cases/{}",
                case.file_name().display()
            )));
        }
    }

    let mut reasons = BTreeSet::new();
    for stack in stacks {
        stack.run("record plan.json");
        let lines = stack.recorded("reason");
        let undecided = stack.read("triage.tsv");

        for decision in DECISIONS {
            decide_every_line(&stack, &undecided, decision);
            let account = stack.run("fix plan.json").err;

            let counts = ["This diff fixes ", "Withheld (", "already hides "];
            let told: usize = counts
                .iter()
                .map(|words| number_after(words, &account))
                .sum();
            assert_eq!(told, lines.len(), "{decision}:\n{undecided}\n{account}");
        }
        reasons.extend(lines);
    }

    // Noise never gets a line, and so no decision.
    let untried = Reason::VARIANTS
        .iter()
        .filter(|reason| !reasons.contains(**reason));
    assert_eq!(Vec::from_iter(untried), [&"noise"]);
}
