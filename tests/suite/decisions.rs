//! What a decision is about: one object, one element, and its live and planned values.

use serde_json::{Value, json};

use crate::support::*;

/// A stack in which every recorded row of these changes is accepted.
fn accepting(changes: &[Resource], code: &str) -> Stack {
    let stack = Stack::with(changes);
    if !code.is_empty() {
        stack.write("main.tf", code);
    }
    stack.run("record plan.json").exits(0);
    stack.run("decide '*' --as accept --note known").exits(0);
    stack.run("check plan.json").exits(0);
    stack
}

#[test]
fn another_environments_object_neither_takes_nor_voids_a_decision() {
    let dev = [queue("dev", "a.b", 2)];
    let stack = accepting(&dev, "");

    stack
        .plan(&[queue("prod", "a.b", 2)])
        .run("check plan.json")
        .exits(2);
    stack
        .run("record plan.json")
        .exits(0)
        .says("does not hold the objects of 1 decided row");
    stack
        .run("decide a.b --as revert")
        .exits(0)
        .says("on 1 row");
    stack
        .plan(&[queue("stage", "a.b", 1)])
        .run("record plan.json --prune")
        .exits(0);

    stack.plan(&dev).run("check plan.json").exits(0);
    stack
        .run("decide a.b --as code")
        .exits(1)
        .says("recorded for several objects");
}

#[test]
fn the_other_objects_of_a_state_speak_for_one_that_is_new_or_has_a_common_id() {
    let changes = |account| {
        [
            queue(account, "a.landmark", 1),
            resource("a.new", json!(null), json!({"name": "new"})),
            resource(
                "a.release",
                json!({"id": "web", "size": 2}),
                json!({"id": "web", "size": 1}),
            ),
        ]
    };
    let stack = accepting(&changes("dev"), "");

    let failing = stack
        .plan(&changes("prod"))
        .run("check plan.json --format tsv")
        .exits(2)
        .rows();
    assert_eq!(columns(&failing, "address"), ["a.new", "a.release"]);
}

#[test]
fn a_decision_is_resolved_once_its_own_state_has_lost_the_object() {
    let stack = accepting(&[queue("dev", "a.b", 2), queue("dev", "a.other", 1)], "");

    stack
        .plan(&[queue("dev", "a.other", 1)])
        .run("record plan.json")
        .exits(0);
    assert_eq!(stack.recorded("address status"), ["a.b resolved"]);
}

#[test]
fn a_decision_survives_a_refresh_a_move_and_a_new_field_of_identity() {
    let object = |size| json!({"id": "b", "arn": "arn:aws:sqs:dev:b", "size": size});
    let stack = accepting(&[queue("dev", "a.b", 2)], "");

    stack
        .plan(&[resource("a.b", object(2), object(1))])
        .run("check plan.json")
        .exits(0);

    // The move was applied, and no plan that showed it was recorded.
    stack
        .plan(&[resource("module.m.a.c", object(2), object(1))])
        .run("check plan.json")
        .exits(0);

    let with_uid = |size| json!({"id": "b", "arn": "arn:aws:sqs:dev:b", "uid": "7", "size": size});
    stack
        .plan(&[resource("a.b", with_uid(2), with_uid(1))])
        .run("check plan.json")
        .exits(0);
}

#[test]
fn a_decision_stays_with_its_element() {
    let containers = |names: [&str; 2], privileged: &str| {
        let list = |privileged: &str| {
            names.map(|name| json!({"name": name, "privileged": name == privileged}))
        };
        [resource(
            "a.pod",
            json!({"container": list("")}),
            json!({"container": list(privileged)}),
        )]
    };
    let stack = accepting(&containers(["app", "agent"], "agent"), "");

    stack
        .plan(&containers(["agent", "app"], "agent"))
        .run("check plan.json")
        .exits(0);
    stack
        .plan(&containers(["agent", "app"], "app"))
        .run("check plan.json")
        .exits(2);
    stack
        .plan(&containers(["app", "agent"], "app"))
        .run("check plan.json")
        .exits(2);
}

#[test]
fn an_element_with_no_name_is_known_by_its_ports_or_its_content() {
    let rule = |mut element: Value, description: &str| {
        element["description"] = json!(description);
        element
    };
    let list = |changed: Value, others: &[Value]| {
        let side = |description| {
            let mut rules = vec![rule(changed.clone(), description)];
            rules.extend_from_slice(others);
            json!({"rule": rules})
        };
        [resource("a.group", side("live"), side("planned"))]
    };

    let stack = accepting(&list(json!({"from_port": 443}), &[]), "");
    stack
        .plan(&list(json!({"from_port": 22}), &[]))
        .run("check plan.json")
        .exits(2);

    let other = [json!({"x": 0, "y": 0})];
    let stack = accepting(&list(json!({"x": 1, "y": 1}), &other), "");
    stack
        .plan(&list(json!({"x": 2, "y": 1}), &other))
        .run("check plan.json")
        .exits(2);
}

/// A changed queue, and a policy that is unknown because of it.
fn cause_and_effect() -> [Resource; 2] {
    [
        resource(
            "a.queue",
            json!({"size": 2, "url": "u"}),
            json!({"size": 1}),
        )
        .change("after_unknown", json!({"url": true})),
        resource("a.policy", json!({"text": "old"}), json!({}))
            .change("after_unknown", json!({"text": true})),
    ]
}

const POLICY: &str = r#"
locals { action = "read" }
resource "a" "queue" { size = 1 }
resource "a" "policy" { text = "${local.action} ${file("more.txt")} ${a.queue.url}" }
"#;

#[test]
fn an_effect_passes_with_its_cause_only_while_its_expression_stays() {
    let edits = [
        ("main.tf", "\"read\"", "\"all\""),
        ("main.tf", "} ${a.", "} not ${a."),
        ("more.txt", "x", "y"),
    ];

    for (file, old, new) in edits {
        let stack = Stack::with(&cause_and_effect());
        stack
            .write("main.tf", POLICY)
            .write("more.txt", "x")
            .run("record plan.json")
            .exits(0);
        stack
            .run("decide a.queue --as accept --note known")
            .exits(0);
        stack
            .edit("main.tf", "text = ", "text   = /* layout */ ")
            .run("check plan.json")
            .exits(0);

        // Recording again must not make the new expression the accepted one.
        stack
            .edit(file, old, new)
            .run("record plan.json")
            .exits(0)
            .says("new a.policy text");
        let failing = stack.run("check plan.json --format tsv").exits(2).rows();
        assert_eq!(columns(&failing, "address attribute"), ["a.policy text"]);

        stack
            .run("decide a.policy --as accept --note 'also known'")
            .exits(0);
        stack.run("check plan.json").exits(0);
        stack
            .edit("main.tf", "local.action", "upper(local.action)")
            .run("check plan.json")
            .exits(2);
    }
}

#[test]
fn an_effect_is_made_from_every_file_and_data_source_that_it_reads() {
    let state = |text: &str| {
        let read = json!({"address": "data.a.rules", "mode": "data", "values": {"text": text}});
        json!({"prior_state": {"values": {"root_module": {"resources": [read]}}}})
    };
    let readings = [
        "file(local.name)",
        "templatefile(\"policy.tpl\", { url = a.queue.url })",
        "join(a.queue.url, [for name in fileset(\".\", \"*.txt\") : file(name)])",
        "data.a.rules.text",
    ];

    for reading in readings {
        let code = POLICY.replace("file(\"more.txt\")", reading)
            + "locals { name = \"more.txt\" }\ndata \"a\" \"rules\" {}";
        let stack = Stack::with(&cause_and_effect());
        stack.write("main.tf", code).amend(state("deny"));
        stack.write("policy.tpl", "${url} ${file(\"more.txt\")}");
        stack.write("more.txt", "deny");

        stack.run("record plan.json").exits(0);
        stack
            .run("decide a.queue --as accept --note known")
            .exits(0);
        stack.run("check plan.json").exits(0);

        stack.write("more.txt", "allow").amend(state("allow"));
        stack.run("check plan.json").exits(2).says("a.policy");
    }
}

#[test]
fn a_record_that_cannot_be_found_whole_gives_no_verdict() {
    let stack = Stack::with(&[sized("a.b", 1)]);
    stack.run("record plan.json").exits(0);
    stack
        .run("check plan.json --record-file recrods/triage.tsv")
        .exits(1)
        .says("names no record");

    stack.edit("triage.tsv", "until", "expires");
    stack
        .run("check plan.json")
        .exits(1)
        .says("`until` is missing");

    #[cfg(unix)]
    {
        std::fs::remove_file(stack.path("triage.tsv")).unwrap();
        std::os::unix::fs::symlink("gone.tsv", stack.path("triage.tsv")).unwrap();
        stack.run("check plan.json").exits(1).says("triage.tsv");
    }
}

#[test]
fn a_rule_holds_the_effects_that_were_recorded() {
    let stack = Stack::with(&cause_and_effect());
    stack.write("main.tf", POLICY).write(
        "tftriage.toml",
        "[[accept]]\naddress = 'a.queue'\nreason = 'known'",
    );
    stack.run("record plan.json").exits(0);
    stack.run("check plan.json").exits(0);

    stack
        .edit("main.tf", "\"read\"", "\"all\"")
        .run("record plan.json")
        .exits(0);
    stack.run("check plan.json").exits(2).says("a.policy");
}

#[test]
fn an_argument_that_is_unknown_by_itself_is_nobodys_effect() {
    for expression in ["uuid()", "\"${a.queue.url} ${local.now}\""] {
        let stack = Stack::with(&cause_and_effect());
        let code = format!(
            "locals {{ now = timestamp() }}\nresource \"a\" \"queue\" {{}}\nresource \"a\" \"policy\" {{ text = {expression} }}\n"
        );
        stack
            .write("main.tf", code)
            .run("record plan.json")
            .exits(0);

        stack
            .run("decide a.queue --as accept --note known")
            .exits(0);
        stack.run("check plan.json").exits(2).says("a.policy");
        stack
            .run("decide a.policy --as accept --note 'meant to change'")
            .exits(0);
        stack.run("check plan.json").exits(0);
    }
}

#[test]
fn a_late_read_and_a_new_object_are_accepted_with_all_their_values() {
    let read = |action: &str| {
        let change = resource("data.a.document", json!(null), json!({"actions": [action]}));
        [change
            .entry("mode", "data")
            .change("actions", json!(["read"]))]
    };
    accepting(&read("send"), "")
        .plan(&read("*"))
        .run("check plan.json")
        .exits(2);

    let secret = resource("a.new", json!(null), json!({"value": "made-up"}))
        .change("after_sensitive", json!({"value": true}));
    let stack = Stack::with(&[secret]);
    stack.run("record plan.json").exits(0);
    stack
        .run("decide a.new --as accept --note known")
        .exits(1)
        .says("until");
}

#[test]
fn a_rule_never_overrides_a_persons_decision() {
    let stack = Stack::with(&[sized("a.b", 5)]);
    stack
        .write(
            "tftriage.toml",
            "[[accept]]\naddress = '*'\nreason = 'known'",
        )
        .run("record plan.json")
        .exits(0);
    stack.run("decide a.b --as revert").exits(0);

    for live in [5, 50] {
        stack
            .plan(&[sized("a.b", live)])
            .run("check plan.json")
            .exits(2);
    }
}

#[test]
fn drift_fails_while_apply_would_undo_what_was_decided_to_keep() {
    for (decision, code) in [("code", 2), ("ignore --owner them", 2), ("revert", 0)] {
        let stack = Stack::with(&[sized("a.b", 2).state(json!({"size": 1}))]);
        stack.run("record plan.json").exits(0);
        stack.run(&format!("decide a.b --as {decision}")).exits(0);

        // The state has been refreshed.
        stack
            .plan(&[sized("a.b", 2)])
            .run("check plan.json --fail-on drift")
            .exits(code);
    }
}

#[test]
fn a_passing_gate_names_the_accepted_values_that_apply_would_reset() {
    let stack = accepting(&[sized("a.b", 80)], "");
    for (format, words) in [
        ("table", "size 80 → 1"),
        ("markdown", "| `a.b` | `size` | `80` | `1` |"),
        ("github", "a.b size: 80 → 1"),
        ("tsv", "a.b size, from 80 to 1"),
        ("json", "a.b size, from 80 to 1"),
        ("html", "would reset"),
    ] {
        stack
            .run(&format!("check plan.json --format {format}"))
            .exits(0)
            .says(words);
    }
}

#[test]
fn a_decision_keeps_counting_when_its_value_comes_to_be_hidden() {
    let with = |live: &str| {
        [resource(
            "a.b",
            json!({"motto": live}),
            json!({"motto": "none"}),
        )]
    };
    let stack = accepting(&with("plum heron lantern"), "");

    stack.write("tftriage.toml", "[secrets]\nhide = ['*.motto']");
    stack.run("check plan.json").exits(0).hides("plum");
    stack.run("record plan.json").exits(0).says("0 undecided");
    assert_eq!(stack.recorded("live status"), ["(sensitive) open"]);
    stack.run("check plan.json").exits(0);

    // It was decided in sight, so it still notices a change.
    stack
        .plan(&with("oak finch candle"))
        .run("check plan.json")
        .exits(2);
}

/// Format 1's own lines, as its release wrote them.
const FORMAT_1: &str = "impact\tclass\treason\taddress\tattribute\tstate\tlive\tplanned\tstatus\tdecision\towner\tuntil\tnote\tdecided_on\tfingerprint";

#[test]
fn each_record_of_format_1_opens_whole_and_is_migrated() {
    let samples = testdata("stored/format-1")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let samples: Vec<_> = samples.filter(|path| path.is_dir()).collect();
    assert!(samples.len() > 10);

    for sample in samples {
        let stack = Stack::of_case(&format!("cases/{}", sample.file_name().unwrap().display()));
        for file in ["triage.tsv", "ignore-changes.tsv", "../tftriage.toml"] {
            stack.write(file.trim_start_matches("../"), read(sample.join(file)));
        }
        let code = read(sample.join("check-exit-code")).trim().parse().unwrap();
        let decided = |stack: &Stack| {
            let lines = stack.recorded("decision status address owner until note decided_on");
            Vec::from_iter(lines.into_iter().filter(|line| !line.starts_with(' ')))
        };
        let before = decided(&stack);

        stack.run("check plan.json").exits(code);
        stack.run("record plan.json").exits(0);
        assert_eq!(decided(&stack), before, "{}", sample.display());
        stack.run("check plan.json").exits(code);

        for line in table(&stack.read("triage.tsv")) {
            assert!(
                line["status"] == "resolved" || !line["object"].is_empty(),
                "{line:?}"
            );
        }
    }
}

#[test]
fn a_column_that_a_team_added_to_format_1_stays_theirs_under_any_name() {
    let stack = Stack::with(&[queue("dev", "a.b", 2)]);
    let line =
        "update\tout-of-band\tedited\ta.b\tsize\t1\t2\t1\topen\taccept\t\t\tknown\t2026-05-04\t";
    stack.write(
        "triage.tsv",
        format!("{FORMAT_1}\tObject\n{line}\tthe big queue\n"),
    );

    stack.run("check plan.json").exits(0);
    stack.run("record plan.json").exits(0);
    let migrated = &table(&stack.read("triage.tsv"))[0];
    assert_eq!(migrated["Object (added)"], "the big queue");
    assert_eq!(migrated["first_seen"], "2026-05-04");

    stack
        .plan(&[queue("prod", "a.b", 2)])
        .run("check plan.json")
        .exits(2);
}

#[test]
fn a_record_of_format_2_that_lost_a_column_is_refused() {
    let stack = accepting(&[queue("dev", "a.b", 2)], "");
    stack.edit("triage.tsv", "\tobject\t", "\tthing\t");

    stack
        .run("check plan.json")
        .exits(1)
        .says("the column `object` is missing");
}

/// The digests are part of the stored format: a change to one voids every decision in every record.
#[test]
fn the_digests_of_format_2_are_pinned() {
    let pod = |image| json!({"id": "default/web", "metadata": [{"uid": "7"}], "container": [{"name": "app", "image": image}]});
    let [cause, effect] = cause_and_effect();
    let stack = Stack::with(&[cause, effect, resource("a.pod", pod("app:2"), pod("app:1"))]);
    let code = POLICY.replace(
        "local.action}",
        "-local.n + 1 > 0 ? [for s in [1] : s][0] : { a = 1 }.a}",
    ) + "locals { n = 2 }";
    stack
        .write("main.tf", code)
        .run("record plan.json")
        .exits(0);

    insta::assert_snapshot!(
        stack
            .recorded("address fingerprint object element landmarks effects")
            .join("\n")
    );
}

#[test]
fn the_record_does_not_name_an_object_whose_id_is_its_value() {
    let object = |keeper| json!({"id": "plum-heron", "keepers": {"a": keeper}});
    let stack = Stack::with(&[resource("random_string.word", object(1), object(2))]);

    stack.run("record plan.json").exits(0);
    assert!(!stack.read("triage.tsv").contains("plum"));
}
