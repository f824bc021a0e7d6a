//! Secrets that nothing marks, known by their names and their looks, and what only resembles them.

use super::*;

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
fn a_password_is_hidden_whole_however_its_quotes_are_escaped() {
    for (text, password) in [
        ("EXECUTE 'ALTER ROLE bi PASSWORD ''@@''';", "plum-tree"),
        (
            "EXECUTE 'CREATE USER a IDENTIFIED BY ''@@'' ACCOUNT LOCK';",
            "plumtree",
        ),
        (
            "SELECT dblink_connect('user=etl password=''@@'' port=5432');",
            "plumtree",
        ),
        ("run('ALTER ROLE bi PASSWORD \\'@@\\'')", "plumtree"),
        ("iex \"connect --password \"\"@@\"\" --quiet\"", "plumtree"),
        ("ALTER ROLE bi PASSWORD '@@';", "plum''tree"),
    ] {
        assert_eq!(
            shown_text(&text.replace("@@", password)),
            text.replace("@@", "(sensitive)")
        );
    }

    let empty = "UPDATE users SET password='', name='' WHERE id = 1";
    assert_eq!(shown_text(empty), empty);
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

    let harmless = json!({
        "a_token": "true",
        "b_token": 1,
        "secret": "arn:aws:secretsmanager:r:1:secret:app/db",
        "url": "https://example.com:8443/a@b",
    });
    assert!(!shown(&[added(harmless), holding("true"), holding("1")]).contains("Hidden"));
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
fn a_plain_word_is_hidden_by_where_it_is_sent() {
    for text in [
        "echo -n \"@@\" > /etc/app/db_password",
        "cat > .vault_pass <<EOF\n@@\nEOF",
        "chpasswd <<< ops:@@",
        "sh -c 'echo ops:@@ | chpasswd'",
        "sed -i 's/__DB_PASSWORD__/@@/' app.conf",
        "sed -i 's|^# requirepass .*|requirepass @@|' redis.conf",
        "store put --name /app/api_token --value @@",
        "run \"${API_TOKEN:-@@}\"",
        "key = env.API_TOKEN || '@@'",
        "smtp.login(user, \"@@\")",
        "tokens {\n  agent = \"@@\"\n}\nregion = \"north\"",
    ] {
        assert_eq!(
            shown_text(&text.replace("@@", "plumtree")),
            text.replace("@@", "(sensitive)")
        );
    }

    for text in [
        "echo plumtree > /etc/hostname",
        "echo \"$PASSWORD\" > /etc/app/db_password",
        "store put --name /app/region --value north",
        "read -p \"Password: \" answer",
        "connect(user=user, password=db_password)",
    ] {
        assert_eq!(shown_text(text), text);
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

/// What the readers of documents and scripts look for.
#[rustfmt::skip]
const PIECES: &[&str] = &[
    "password", "a", "é", "Zq7mK2vR9xLp4TnW8cYb", ": ", "=", ":", "\n", "\r\n", "  ", "- ", "\"",
    "'", "\\", "|", ">", "<a>", "</a>", "<!--", "&x ", "*x", "!t ", "{", "}", "[", "]", ",", ";",
    "#", "https://", "@", "/", "?", "%", "<<E\n", "E\n", "mysql -p", "curl -u ", "kind: Secret",
    "data:", "-----BEGIN ", "\u{feff}", "${", "(",
    "sed s/", "echo ", " > token", " <<< ", "chpasswd", "$(", " || ", "-", "login(", " ",
];

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn any_text_can_be_looked_into(
        pieces in prop::collection::vec(prop::sample::select(PIECES), 1..16),
    ) {
        let text = pieces.concat();
        let shown = shown_text(&text);
        prop_assert!(shown == text || shown.contains("(sensitive)"));
    }
}

#[test]
fn a_path_names_the_value_beside_it() {
    let entry = |path: &str, value: &str| json!({"path": path, "value": value});
    let keys = |password, pool| json!({"key": [entry("app/smtp_password", password), entry("app/pool", pool)]});

    let output = shown(&[
        resource("a.keys", keys("heron", "large"), keys("kestrel", "small")),
        resource(
            "a.key",
            entry("/db/password", "walnut"),
            entry("/db/password", "cedar"),
        ),
    ]);
    for password in ["heron", "kestrel", "walnut", "cedar"] {
        assert!(!output.contains(password), "{output}");
    }
    assert!(output.contains("large"), "{output}");
}

#[test]
fn the_keys_of_a_key_value_store_are_names_that_a_user_chose() {
    let output = shown(&[added(json!({"subkeys": {"stripe_key": "plumtreehouse"}}))]);
    assert!(!output.contains("plumtreehouse"), "{output}");
}

#[test]
fn a_text_that_one_row_may_show_is_still_hidden_in_the_next() {
    let text = "run --password plumtree42";
    let stack = Stack::with(&[added(json!({"a": text, "b": text}))]);
    stack.write("tftriage.toml", "[secrets]\nshow = [\"*.a\"]\n");

    assert_eq!(
        stack.rows("planned"),
        [
            "'run --password plumtree42'",
            "'run --password (sensitive)'"
        ]
    );
}

#[test]
fn a_text_that_is_an_id_in_one_row_is_still_hidden_in_the_next() {
    let text = "q8Zr2LmX7vKp4TnB9cWs3YhD6fGj";
    let stack = Stack::with(&[added(json!({"account_id": text, "note": text}))]);

    assert_eq!(
        stack.rows("planned"),
        [format!("'{text}'"), "(sensitive)".to_owned()]
    );
}
