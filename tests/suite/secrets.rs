//! What is hidden, and what is not.

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::*;

const SECRET: &str = "made-up-9Qx7Lm";

fn shown(changes: &[Resource]) -> String {
    let triage = tftriage::triage(plan(changes).to_string().into_bytes(), None).unwrap();
    assert!(!triage.rows.is_empty());
    format!("{:?}", triage.rows)
}

fn added(value: Value) -> Resource {
    resource("a.b", json!({}), value)
}

fn holding(secret: &str) -> Resource {
    resource("a.vault", json!({"v": secret}), json!({"v": secret}))
        .change("before_sensitive", json!({"v": true}))
}

#[test]
fn names_and_shapes_give_secrets_away() {
    let texts = [
        "postgres://app:@@@db.example.com/app",
        "{\"db\": {\"password\": \"@@\"}}",
        "[{\"name\": \"STRIPE_KEY\", \"value\": \"@@\"}]",
        "#!/bin/sh\nexport API_TOKEN=@@\n",
        "Server=db;User=app;Password=@@;Timeout=5",
        "run --db-password @@ --verbose",
        "env:\n  - name: DB_PASSWORD\n    value: @@\n",
        "apiVersion: v1\nkind: Secret\ndata:\n  x: @@\n",
        "password: |\n  first\n  @@\nuser: app",
        "-----BEGIN RSA PRIVATE KEY-----\n@@\n-----END RSA PRIVATE KEY-----",
        "<password>@@</password>",
        "https://example.com/file?sv=1&sig=@@",
        "Authorization: Bearer @@",
    ];
    let structures = [
        json!({"env": {"PGPASSWORD": SECRET}}),
        json!({"settings": {"clientSecret": SECRET}}),
        json!({"private_key_pem": SECRET}),
        json!({"set": [{"name": "auth.rootPassword", "value": SECRET}]}),
        json!({"name": "/app/api-token", "value": SECRET}),
        json!({"args": ["--token", SECRET]}),
        json!({"secrets": {"db": SECRET}}),
        json!({"manifest": {"kind": "Secret", "stringData": {"x": SECRET}}}),
    ];
    for value in texts
        .map(|text| json!({"x": text.replacen("@@", SECRET, 1)}))
        .into_iter()
        .chain(structures)
    {
        assert!(!shown(&[added(value.clone())]).contains(SECRET), "{value}");
    }
}

#[test]
fn what_only_sounds_secret_stays() {
    for name in [
        "kms_key_id",
        "hash_key",
        "secret_name",
        "key",
        "key_name",
        "public_key",
        "password_length",
        "http_tokens",
        "partitionKey",
    ] {
        assert!(
            shown(&[added(json!({name: "plain-value"}))]).contains("plain-value"),
            "{name}"
        );
    }
    let harmless = json!({"a_token": "true", "b_token": 1, "secret": "arn:aws:secretsmanager:r:1:secret:app/db", "url": "https://example.com:8443/a@b"});
    assert!(!shown(&[added(harmless), holding("true"), holding("1")]).contains("Hidden"));
}

#[test]
fn copies_are_hidden_in_every_spelling() {
    let secret = "p@ss \"word\"/42";
    let copies = [
        "x p@ss \"word\"/42 y",
        "{\"note\":\"p\\u0040ss \\\"word\\\"/42\"}",
        "https://example.com/?q=p%40ss%20%22word%22%2F42",
        "cEBzcyAid29yZCIvNDI=",
        "md5 @@",
    ];
    let md5 = hex::encode(<md5::Md5 as md5::Digest>::digest(secret));
    for copy in copies.map(|copy| copy.replace("@@", &md5)) {
        let rows = shown(&[added(json!({"x": copy})), holding(secret)]);
        assert!(
            !["word", "cEBzcyAid29y", &md5]
                .iter()
                .any(|part| rows.contains(part)),
            "{rows}"
        );
    }
}

#[test]
fn a_secret_is_hidden_in_addresses_keys_and_import_ids() {
    let rows = shown(&[
        holding(SECRET),
        resource(
            &format!("a.b[\"{SECRET}\"]"),
            json!({"tags": {}}),
            json!({"tags": {SECRET: "x"}}),
        )
        .entry("previous_address", &format!("a.c[\"{SECRET}\"]")),
        resource("a.d", json!({}), json!({}))
            .change("importing", json!({"id": format!("db/{SECRET}")})),
        resource("random_password.p", json!({}), json!({}))
            .change("importing", json!({"id": "made-up-import"})),
    ]);
    assert!(!rows.contains("made-up"), "{rows}");
}

#[test]
fn a_mark_on_one_side_hides_the_others_even_in_a_shifted_list() {
    let change = resource(
        "a.b",
        json!({"list": ["made-up-old"]}),
        json!({"list": ["plain", "made-up-new"]}),
    )
    .change("after_sensitive", json!({"list": [false, true]}));
    assert!(!shown(&[change]).contains("made-up"));
}

#[test]
fn a_data_source_and_a_sensitive_variable_are_sources_of_secrets() {
    let stack = Stack::with(&[added(
        json!({"x": "made-up-data", "y": "see made-up-variable"}),
    )]);
    stack.amend(json!({
        "variables": {"v": {"value": {"inner": "made-up-variable"}}},
        "configuration": {"root_module": {"variables": {"v": {"sensitive": true}}}},
        "prior_state": {"values": {"root_module": {"resources": [
            {"address": "data.a.b", "mode": "data", "values": {"s": "made-up-data"}, "sensitive_values": {"s": true}},
        ]}}},
    }));
    assert_eq!(stack.rows("planned"), ["(sensitive)", "'see (sensitive)'"]);
}

#[test]
fn hide_reaches_inside_and_show_lifts_only_a_guess() {
    let value = json!({"block": [{"user_data": "boot"}], "api_token": "a-guess-1234", "marked_token": "marked"});
    let stack =
        Stack::with(&[added(value).change("after_sensitive", json!({"marked_token": true}))]);
    stack.amend(json!({"variables": {"api_token": {"value": "a-guess-1234"}}}));
    stack.write(
        "tftriage.toml",
        "[secrets]\nhide = [\"*.user_data\"]\nshow = [\"*_token\"]\n",
    );
    assert_eq!(
        stack.rows("planned"),
        [
            "'a-guess-1234'",
            "{\"user_data\":\"(sensitive)\"}",
            "(sensitive)"
        ]
    );
}

#[test]
fn the_fingerprint_says_nothing_of_a_hidden_value() {
    let fingerprint = |secret: &str| {
        let stack = Stack::with(&[added(
            json!({"x": format!("{} password={secret}", "long ".repeat(60))}),
        )]);
        stack.run("record plan.json").exits(0);
        stack.read("triage.tsv")
    };
    assert_eq!(fingerprint("one-secret"), fingerprint("another-secret"));
}

fn around(inner: Value) -> impl Strategy<Value = Value> {
    Just(inner).prop_recursive(4, 16, 3, |inner| {
        prop_oneof![
            ("[a-z]{1,4}", inner.clone()).prop_map(|(key, value)| json!({key: value, "other": 1})),
            (0..3usize, inner.clone()).prop_map(|(before, value)| Value::Array(
                [vec![json!("filler"); before], vec![value]].concat()
            )),
            inner.prop_map(|value| json!(value.to_string())),
        ]
    })
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_copy_of_a_marked_value_is_hidden_wherever_it_is(
        (secret, value) in ("[ -~]{0,6}", "[ -~\n]{0,300}", "[ -~\n]{0,20}").prop_flat_map(|(own, before, after)| {
            let secret = format!("Kq{own}7Zw4Xv");
            (Just(secret.clone()), around(json!(format!("{before}{secret}{after}"))))
        }),
        other in around(json!("plain")),
    ) {
        let rows = shown(&[resource("a.b", json!({"x": other}), json!({"x": value})), holding(&secret)]);
        prop_assert!(!rows.contains("7Zw4Xv"), "{}", rows);
    }
}

#[test]
fn a_copy_is_hidden_though_the_original_is_in_no_row() {
    let with = |name: &str, command: String| json!({name: SECRET, "command": command});
    let copying = |name| {
        resource(
            "a.b",
            with(name, format!("run {SECRET}")),
            with(name, "run".into()),
        )
    };
    assert!(!shown(&[copying("password")]).contains(SECRET));
    assert!(shown(&[copying("licence")]).contains(SECRET));

    let stack = Stack::with(&[copying("licence")]);
    stack.write(
        "main.tf",
        format!("resource \"a\" \"b\" {{\n  licence = \"{SECRET}\"\n  command = \"run\"\n}}\n"),
    );
    stack.write(
        "tftriage.toml",
        "[secrets]\nhide = [\"*.licence\", \"*.lisence\"]\n",
    );
    stack
        .run("plan.json")
        .hides(SECRET)
        .says("*.lisence is unused")
        .hides("*.licence is unused");
    stack.run("fix plan.json --all").exits(0).hides(SECRET);
}

#[test]
fn a_new_hide_rule_reaches_resolved_rows() {
    let stack = Stack::with(&[resource(
        "a.b",
        json!({"licence": SECRET}),
        json!({"licence": null}),
    )]);
    stack.run("record plan.json");
    stack.run("decide a.b --as revert --note kept").exits(0);
    stack
        .plan(&[resource(
            "a.b",
            json!({"licence": null}),
            json!({"licence": null}),
        )])
        .run("record plan.json");
    assert!(stack.read("triage.tsv").contains(SECRET));
    stack
        .write("tftriage.toml", "[secrets]\nhide = [\"*.licence\"]\n")
        .run("record plan.json")
        .exits(0);
    assert_eq!(
        stack.recorded("live planned status note"),
        ["(sensitive) null resolved kept"]
    );
}

#[test]
fn the_table_says_when_a_secret_differs_beside_another_line() {
    let text = |password: &str, n: u8| json!({"file": format!("password: {password}\nn: {n}\n")});
    let table = |planned| {
        Stack::with(&[resource("a.b", text(SECRET, 1), text(planned, 2))]).run("plan.json")
    };
    table("made-up-4Rw8Kp").says("a secret").hides("made-up");
    table(SECRET).hides("a secret");
}
