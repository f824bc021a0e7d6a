//! What is hidden, and what is not.

mod guesses;
mod in_code;
mod in_old_records;
mod labelled;
mod leaks;
mod stored;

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
    assert!(shown(&[copying("voucher")]).contains(SECRET));

    let stack = Stack::with(&[copying("voucher")]);
    stack.write(
        "main.tf",
        format!("resource \"a\" \"b\" {{\n  voucher = \"{SECRET}\"\n  command = \"run\"\n}}\n"),
    );
    stack.write(
        "tftriage.toml",
        "[secrets]\nhide = [\"*.voucher\", \"*.vuocher\"]\n",
    );
    stack
        .run("plan.json")
        .says("*.vuocher is unused")
        .hides(SECRET)
        .hides("*.voucher is unused");
    stack.run("fix plan.json --all").exits(0).hides(SECRET);
}

#[test]
fn the_table_names_a_secret_that_differs_beside_another_line() {
    let text = |password: &str, n: u8| json!({"file": format!("password: {password}\nn: {n}\n")});
    let table = |planned| {
        Stack::with(&[resource("a.b", text(SECRET, 1), text(planned, 2))]).run("plan.json")
    };
    table("made-up-4Rw8Kp")
        .says("password (sensitive)")
        .hides("made-up");
    table(SECRET).exits(0).hides("password");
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

#[test]
fn a_copy_is_found_after_urlencode_and_in_base64_after_a_slash() {
    for copy in ["q=plum+tree+42%21", "path/dXNlcjpwbHVtIHRyZWUgNDIh"] {
        let stack = Stack::with(&[added(json!({"x": copy})), holding("plum tree 42!")]);
        assert!(stack.rows("planned")[0].ends_with("(sensitive)'"), "{copy}");
    }
}

fn parameter(kind: &str, name: &str, value: &str) -> Resource {
    let values = json!({"name": name, "type": kind, "value": value});
    resource("aws_ssm_parameter.p", values.clone(), values)
        .change("before_sensitive", json!({"value": true}))
}

#[test]
fn a_stored_value_spreads_unless_the_plan_shows_it_to_be_ordinary() {
    let is_shown = |stored: Resource, other: Value| {
        let other = resource("a.other", other.clone(), other);
        shown(&[stored, other, added(json!({"x": "see plum-tree-1"}))]).contains("plum-tree-1")
    };
    let stored = |kind, name| parameter(kind, name, "plum-tree-1");

    assert!(is_shown(stored("String", "/app/region"), json!({})));
    assert!(is_shown(
        stored("SecureString", "/app/region"),
        json!({"arn": "arn:aws:sqs:plum-tree-1:1:q"})
    ));
    assert!(!is_shown(
        stored("SecureString", "/app/region"),
        json!({"note": "plum-tree-1"})
    ));
    assert!(!is_shown(
        stored("String", "/app/password"),
        json!({"name": "plum-tree-1"})
    ));
}

#[test]
fn an_ordinary_stored_value_stays_hidden_in_its_own_place_and_where_a_person_said_so() {
    let changed = parameter("String", "/app/region", "eu-west-1")
        .change(
            "after",
            json!({"name": "/app/region", "type": "String", "value": "us-east-1"}),
        )
        .change("actions", json!(["update"]));
    let stack = Stack::with(&[changed, added(json!({"x": "in eu-west-1"}))]);
    assert_eq!(
        stack.rows("live planned"),
        ["(absent) 'in eu-west-1'", "(sensitive) (sensitive)"]
    );

    stack.write("tftriage.toml", "[secrets]\nhide = [\"*.value\"]\n");
    assert_eq!(stack.rows("planned")[0], "'in (sensitive)'");
}

#[test]
fn a_block_that_is_marked_whole_spreads_its_password_and_not_its_name() {
    let values = json!({"profile": [{"computer_name": "shop-vm", "admin_password": "plum-tree"}]});
    let machine = resource("a.vm", values.clone(), values)
        .change("before_sensitive", json!({"profile": true}));
    let stack = Stack::with(&[machine, added(json!({"x": "shop-vm plum-tree"}))]);
    assert_eq!(stack.rows("planned"), ["'shop-vm (sensitive)'"]);
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn any_text_can_be_looked_into(
        pieces in prop::collection::vec(prop::sample::select(vec![
            "password", "a", "é", "Zq7mK2vR9xLp4TnW8cYb", ": ", "=", ":", "\n", "\r\n", "  ", "- ", "\"", "'", "\\", "|", ">", "<a>",
            "</a>", "<!--", "&x ", "*x", "!t ", "{", "}", "[", "]", ",", ";", "#", "https://", "@", "/", "?", "%", "<<E\n", "E\n",
            "mysql -p", "curl -u ", "kind: Secret", "data:", "-----BEGIN ", "\u{feff}", "${", "(",
        ]), 1..16),
    ) {
        let text = pieces.concat();
        let shown = shown_text(&text);
        prop_assert!(shown == text || shown.contains("(sensitive)"));
    }
}

fn variables(pairs: &[(&str, &str)]) -> Value {
    let elements = pairs
        .iter()
        .map(|(name, value)| json!({"name": name, "value": value}));
    json!({"env": elements.collect::<Vec<_>>()})
}

#[test]
fn every_spelling_of_a_random_id_is_hidden_when_one_is_a_secret() {
    let spellings = json!({
        "hex": "d3e937c8608c", "id": "0-k3yGCM", "b64_url": "0-k3yGCM", "b64_std": "0+k3yGCM", "dec": "232998616785036",
    });
    let id = || resource("random_id.a", spellings.clone(), json!({}));
    let texts = || {
        spellings
            .as_object()
            .unwrap()
            .values()
            .flat_map(Value::as_str)
    };

    for secret in texts() {
        let rows = shown(&[id(), holding(secret)]);
        assert!(!texts().any(|text| rows.contains(text)), "{rows}");
    }
    assert!(shown(&[id(), holding(SECRET)]).contains("232998616785036"));
}

#[test]
fn what_a_secret_replaces_is_a_secret() {
    let shapes: [fn(&str) -> Value; 5] = [
        |word| json!({"x": word}),
        |word| json!({"x": ["kept", word]}),
        |word| json!({"x": [{"name": "A", "value": word}]}),
        |word| json!({"x": format!("see {word} now")}),
        |word| json!({"x": ["kept", format!("see {word}")]}),
    ];
    for shape in shapes {
        for old in ["plum-tree-1", "plum"] {
            for (live, planned) in [(old, SECRET), (SECRET, old)] {
                let rows = shown(&[
                    resource("a.b", shape(live), shape(planned)),
                    holding(SECRET),
                ]);
                assert!(!rows.contains("plum"), "{rows}");
            }
        }
    }

    let rotated = resource(
        "a.b",
        json!({"x": ["plum-tree-1"], "y": "was plum-tree-1", "z": ["gone"]}),
        json!({"x": [SECRET, "added"], "y": "", "z": []}),
    );
    let rows = shown(&[rotated, holding(SECRET)]);
    assert!(!rows.contains("plum") && rows.contains("gone"), "{rows}");
}

#[test]
fn a_secret_is_hidden_in_a_file_named_for_it_and_on_a_continued_line() {
    let shapes: [fn(&str) -> Value; 4] = [
        |word| json!({"x": format!("write_files:\n- path: /etc/app/db_password\n  content: {word}\n")}),
        |word| json!({"filename": "out/api_token", "content": word}),
        |word| json!({"x": format!("[db]\nhost = a\npassword = first\\\n  {word}\nport = 1\n")}),
        |word| json!({"x": format!("run --password=first\\\n{word} -v\n")}),
    ];
    for shape in shapes {
        let rows = shown(&[resource("a.b", shape("plumtree"), shape("peartree"))]);
        let hides = rows.contains("(sensitive)") || rows.contains("Hidden");
        assert!(hides && !rows.contains("tree"), "{rows}");
    }

    let notice = |word| json!({"filename": "/etc/motd", "content": word});
    let rows = shown(&[resource("a.b", notice("plumtree"), notice("peartree"))]);
    assert!(rows.contains("plumtree"), "{rows}");
}
