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
        .hides(SECRET)
        .says("*.vuocher is unused")
        .hides("*.voucher is unused");
    stack.run("fix plan.json --all").exits(0).hides(SECRET);
}

#[test]
fn a_new_hide_rule_reaches_resolved_rows() {
    let stack = Stack::with(&[resource(
        "a.b",
        json!({"voucher": SECRET}),
        json!({"voucher": null}),
    )]);
    stack.run("record plan.json").exits(0);
    stack.run("decide a.b --as revert --note kept").exits(0);
    stack
        .plan(&[resource(
            "a.b",
            json!({"voucher": null}),
            json!({"voucher": null}),
        )])
        .run("record plan.json")
        .exits(0);
    assert!(stack.read("triage.tsv").contains(SECRET));
    stack
        .write("tftriage.toml", "[secrets]\nhide = [\"*.voucher\"]\n")
        .run("record plan.json")
        .exits(0);
    assert_eq!(
        stack.recorded("live planned status note"),
        ["(sensitive) null resolved kept"]
    );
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
fn only_the_secret_is_taken_out_of_a_text() {
    let texts = [
        "# é\nlanes: 2 # two\nsecrets:\n  payments: «plum tree»\n  'b': \"«x\\\"y-z»\" # note\nport: 80\n",
        "\"data\":\r\n  \"a\": \"«cGx1bQ==»\"\r\n\"kind\": \"Secret\"\r\n\"metadata\":\r\n  \"name\": \"db\"\r\n",
        "a: &shared «plumtree»\npassword: *shared\n",
        "run: |\n  set -e\n  curl -u ci:«plumtree» https://example.com\nn: 1\n",
        "n: 1\n# password: «plumtree»\nm: 2\n",
        "{ \"z\": 1, \"script\": \"echo \\\"hi\\\"\\nexport API_TOKEN=«plumtree»\\nexit\" }",
        "<a><password>«plum &amp; tree»</password><user>app</user></a>",
        "[db]\nuser = app\npassword = «plum tree»\n",
        "Server=db;Password='«plum;tree»';Timeout=5",
        "get https://example.com/api/«Zq7mK2vR9xLp4TnW8cYb»/page?v=2&code=«abc123xyz», then stop",
        "cat <<EOF\nsecrets:\n  a: «plumtree»\nEOF\nregister «Zq7mK2vR9xLp4TnW8cYb» now",
        "kind: Secret\nname: {{ .Name }}\ndata:\n  «a: plumtree»\ntype: Opaque",
    ];
    for marked in texts {
        let (before, rest) = marked.split_once('«').unwrap();
        let mut expected = before.to_owned();
        for piece in rest.split('«') {
            expected += "(sensitive)";
            expected += piece.split_once('»').unwrap().1;
        }
        assert_eq!(shown_text(&marked.replace(['«', '»'], "")), expected);
    }
}

#[test]
fn code_and_prose_that_only_speak_of_secrets_stay() {
    let texts = [
        "Password policy",
        "Token validity",
        "export PGPASSWORD=$DB_PASSWORD;\nAPI_KEY=$api_key SITE=eu sh install.sh",
        "password = $${DB_PASSWORD}\nsecret = app-${environment}",
        "$Token = Invoke-RestMethod -Uri $uri",
        "printf \"API_TOKEN=%s\\n\" \"$API_TOKEN\"",
        "TOKEN=$(gcloud auth print-access-token)",
        "openssl req -newkey rsa:2048 -nodes",
        "secrets:\n  db:\n    readers:\n      - user:ann1@example.com\n",
    ];
    for text in texts {
        assert_eq!(shown_text(text), text);
    }
}

#[test]
fn json_with_a_hidden_number_is_still_json() {
    assert_eq!(
        shown_text(r#"{"a": "\"", "pin": 482913}"#),
        r#"{"a": "\"", "pin": "(sensitive)"}"#
    );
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

#[test]
fn hidden_keys_stay_apart_and_stay_the_same_from_plan_to_plan() {
    let names = |secrets: &[&str]| {
        let mut changes = Vec::new();
        for secret in secrets {
            changes.push(holding(secret).entry("address", &format!("a.v{}", changes.len())));
            changes.push(resource(
                &format!("a.b[\"{secret}\"]"),
                json!({"tags": {}}),
                json!({"tags": {*secret: "x"}}),
            ));
        }
        let stack = Stack::with(&changes);
        stack.run("record plan.json").exits(0);
        let recorded = stack.read("triage.tsv");
        stack.run("record plan.json").exits(0);
        assert_eq!(stack.read("triage.tsv"), recorded);
        assert!(!recorded.contains("made-up"));
        [stack.rows("address"), stack.rows("attribute")]
    };

    let [addresses, attributes] = names(&["made-up-1", "made-up-2"]);
    assert!(addresses[0] != addresses[1] && attributes[0] != attributes[1]);

    let [alone, its_attribute] = names(&["made-up-2"]);
    assert!(addresses.contains(&alone[0]) && attributes.contains(&its_attribute[0]));
}

#[test]
fn recording_again_changes_no_cell_that_hides_a_part() {
    let texts = [
        "curl -u ci:plumtree -H 'Authorization: Bearer plumtree' --token plumtree https://u:plumtree@h/?sig=abc123xyz",
        "a: 1\npassword: plumtree\n",
        "mysql -pplumtree -e \"ALTER USER a PASSWORD 'plumtree'\" pwd=plumtree",
    ];
    let stack = Stack::with(&[added(json!({"a": texts[0], "b": texts[1], "c": texts[2]}))]);
    stack.run("record plan.json").exits(0);
    stack.run("decide a.b --as revert --note kept").exits(0);
    let cells = stack.recorded("planned");

    stack
        .plan(&[resource("a.b", json!({}), json!({}))])
        .run("record plan.json")
        .exits(0);
    assert_eq!(stack.recorded("planned"), cells);
    assert!(!stack.read("triage.tsv").contains("plumtree"));
}

#[test]
fn fix_writes_nothing_that_a_row_hides() {
    let live =
        json!({"url": "https://example.com/page?code=Zq7mK2vR9xLp4TnW8cYb", "hosts": {SECRET: 1}});
    let stack = Stack::with(&[
        resource("a.b", live, json!({"url": null, "hosts": null})),
        holding(SECRET),
    ]);
    let code = "resource \"a\" \"b\" {}\nresource \"a\" \"vault\" {}\n";

    stack
        .write("main.tf", code)
        .run("fix plan.json --all --write")
        .exits(0)
        .hides("Zq7mK2")
        .hides(SECRET)
        .says("secret");
    assert_eq!(stack.read("main.tf"), code);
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
fn a_guess_does_not_spread_to_another_element() {
    let password = ("DB_PASSWORD", "plumtree");
    let both = variables(&[password, ("PORT", "8080")]);
    let container =
        json!({"container": [{"env": both["env"], "args": ["serve", "--token", "plumtree"]}]});

    let rows = shown(&[resource("a.b", variables(&[password]), both)]);
    assert!(rows.contains("8080"), "{rows}");

    let rows = shown(&[resource("a.b", json!({"container": []}), container)]);
    assert!(rows.contains("8080") && rows.contains("serve"), "{rows}");
    assert!(!rows.contains("plumtree"), "{rows}");
}

#[test]
fn a_guess_follows_an_element_that_is_renamed_or_loses_its_option() {
    let renamed = resource(
        "a.b",
        variables(&[("A", "1"), ("DB_PASSWORD", "plumtree")]),
        variables(&[("DB_WORD", "plumtree"), ("A", "1"), ("B", "2")]),
    );
    let positional = resource(
        "a.c",
        json!({"args": ["--token", "plumtree", "serve"]}),
        json!({"args": ["serve", "peartree"]}),
    );

    let rows = shown(&[renamed, positional]);
    assert!(
        !rows.contains("plumtree") && !rows.contains("peartree"),
        "{rows}"
    );
}

#[test]
fn a_made_up_password_needs_no_known_program() {
    let hidden = [
        ("frob init store Marigold77 --quiet", "Marigold77"),
        ("frob connect marigold77", "marigold77"),
        ("frob -x mar1g0ld", "mar1g0ld"),
        ("frob -u ops --key2 marigold7", "marigold7"),
        ("frob -u ops -p marigold", "marigold"),
        ("frob account reset-password ops marigold", "marigold"),
        ("ops:marigold7:1001", "marigold7"),
        ("if (api_token == 'marigold') pass()", "marigold"),
        (
            r#"invalid value "a 1\nrequirepass marigold\nb 2""#,
            "marigold",
        ),
    ];
    for (text, password) in hidden {
        let command = json!({"environment": {"RUN": text}});
        assert!(!shown(&[added(command)]).contains(password), "{text}");
    }

    for text in [
        "frob start worker12 marigold01 python311 aarch64",
        "apt-get install marigold77",
        "sudo -u ops frob marigold7",
        "frob -u marigold7 -d marigold77",
        "Ask the admin of marigold7 before you restart it",
    ] {
        assert_eq!(shown_text(text), text);
    }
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
