//! A secret that is known in one place is hidden in all others.

use super::*;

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
fn a_copy_is_found_after_urlencode_and_in_base64_after_a_slash() {
    for copy in ["q=plum+tree+42%21", "path/dXNlcjpwbHVtIHRyZWUgNDIh"] {
        let stack = Stack::with(&[added(json!({"x": copy})), holding("plum tree 42!")]);
        assert!(stack.rows("planned")[0].ends_with("(sensitive)'"), "{copy}");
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

/// `inner` inside any nest of maps, lists and JSON strings.
fn around(inner: Value) -> impl Strategy<Value = Value> {
    Just(inner).prop_recursive(4, 16, 3, |inner| {
        let in_map =
            ("[a-z]{1,4}", inner.clone()).prop_map(|(key, value)| json!({key: value, "other": 1}));
        let in_list = (0..3usize, inner.clone()).prop_map(|(before, value)| {
            let mut elements = vec![json!("filler"); before];
            elements.push(value);
            Value::Array(elements)
        });
        let in_string = inner.prop_map(|value| json!(value.to_string()));

        prop_oneof![in_map, in_list, in_string]
    })
}

/// A secret that ends in `7Zw4Xv`, and a value that has it somewhere in a longer text.
fn secret_and_copy() -> impl Strategy<Value = (String, Value)> {
    let texts = ("[ -~]{0,6}", "[ -~\n]{0,300}", "[ -~\n]{0,20}");
    texts.prop_flat_map(|(own, before, after)| {
        let secret = format!("Kq{own}7Zw4Xv");
        let copy = around(json!(format!("{before}{secret}{after}")));
        (Just(secret), copy)
    })
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_copy_of_a_marked_value_is_hidden_wherever_it_is(
        (secret, copy) in secret_and_copy(),
        other in around(json!("plain")),
    ) {
        let copying = resource("a.b", json!({"x": other}), json!({"x": copy}));
        let rows = shown(&[copying, holding(&secret)]);
        prop_assert!(!rows.contains("7Zw4Xv"), "{}", rows);
    }
}
