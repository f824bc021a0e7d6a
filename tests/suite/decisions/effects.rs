//! What a decision on a row covers of the values that it makes unknown.

use super::*;

/// A changed queue, and a policy that is unknown because of it.
pub fn cause_and_effect() -> [Resource; 2] {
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

pub const POLICY: &str = r#"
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
