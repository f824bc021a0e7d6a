//! Strings that hold documents: which parts are shown, in what order, and under what names.

use std::io::Write;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::{Value, json};

use crate::support::*;

const FORMATS: [&str; 6] = ["table", "markdown", "tsv", "json", "github", "html"];

fn changing(live: &str, planned: &str) -> Stack {
    Stack::with(&[resource(
        "x_y.z",
        json!({"body": live}),
        json!({"body": planned}),
    )])
}

fn row(stack: &Stack) -> Value {
    stack.run("plan.json --format json").exits(0).json()["rows"][0].take()
}

/// Each part as `name: live -> planned`.
fn parts(live: &str, planned: &str) -> Vec<String> {
    let row = row(&changing(live, planned));
    let spelled = |part: &Value| {
        let name = part["name"].as_str().unwrap();
        format!("{name}: {} -> {}", part["live"], part["planned"])
    };
    row["parts"]
        .as_array()
        .unwrap()
        .iter()
        .map(spelled)
        .collect()
}

fn gzipped(text: &str, level: Compression) -> String {
    let mut encoder = GzEncoder::new(Vec::new(), level);
    encoder.write_all(text.as_bytes()).unwrap();
    BASE64.encode(encoder.finish().unwrap())
}

fn containers(variable: &str, value: &str) -> String {
    let environment = json!([{"name": "TZ", "value": "UTC"}, {"name": variable, "value": value}]);
    json!([{"name": "api", "image": "api:1", "environment": environment}]).to_string()
}

#[test]
fn a_part_has_a_name_for_people_and_a_place_for_programs() {
    let stack = changing(
        &containers("LOG_LEVEL", "debug"),
        &containers("LOG_LEVEL", "info"),
    );

    let part = &row(&stack)["parts"][0];

    assert_eq!(part["name"], r#"container "api", env LOG_LEVEL"#);
    assert_eq!(part["place"], "[0].environment[1].value");
    assert_eq!(part["weight"], "change");
}

#[test]
fn a_statement_is_named_with_its_effect_and_a_lone_value_is_a_list_of_one() {
    let live = json!({"Statement": [
        {"Effect": "Allow", "Action": "s3:Get*", "Resource": "*"},
        {"Sid": "Guard", "Effect": "Deny", "Action": "s3:Delete*"},
    ]});
    let planned = json!({"Statement": [{"Effect": "Allow", "Action": ["s3:Get*", "s3:Put*"], "Resource": ["*"]}]});

    assert_eq!(
        parts(&live.to_string(), &planned.to_string()),
        [
            r#"statement #1 (Allow), Action: null -> "s3:Put*""#,
            r#"statement "Guard" (Deny): {"Action":"s3:Delete*","Effect":"Deny","Sid":"Guard"} -> null"#,
            r#"statement #1 (Allow), Resource: "*" -> ["*"]"#,
        ]
    );
}

#[test]
fn a_lone_statement_is_named_too() {
    let policy = |action: &str| {
        json!({"Statement": {"Sid": "Read", "Effect": "Allow", "Action": action}}).to_string()
    };

    assert_eq!(
        parts(&policy("s3:Get*"), &policy("s3:*")),
        [r#"statement "Read" (Allow), Action: "s3:Get*" -> "s3:*""#]
    );
}

#[test]
fn in_a_script_commands_come_before_comments_and_spacing() {
    assert_eq!(
        parts(
            "#!/bin/sh\nsetup\nserve\n",
            "#!/bin/sh\n# first\n  setup\nserve\nreport\n"
        ),
        [
            r#"new line 5: null -> "report""#,
            r##"new line 2: null -> "# first""##,
            r#"line 2: "setup" -> "  setup""#,
        ]
    );
}

#[test]
fn yaml_differs_by_key_whatever_its_layout() {
    let live = "# pinned\nimage:\n  tag: '1.4'\n  pull: Always\nreplicas: 3\nrole: !Ref Admin\n";
    let planned = "role: !GetAtt Admin\nreplicas: 2\nimage: {pull: \"Always\", tag: \"1.4\"}\n";

    assert_eq!(
        parts(live, planned),
        [
            "replicas: 3 -> 2",
            r#"role: "!Ref Admin" -> "!GetAtt Admin""#,
            r##"comment: "# pinned" -> null"##,
        ]
    );
}

#[test]
fn the_objects_of_a_manifest_go_by_kind_and_name() {
    let deployment = |name: &str, image: &str| {
        format!(
            "---\nkind: Deployment\nmetadata: {{name: {name}}}\n\
             spec: {{template: {{spec: {{containers: [{{name: app, image: '{image}'}}]}}}}}}\n"
        )
    };
    let live = deployment("web", "web:1");
    let planned = deployment("jobs", "web:1") + &deployment("web", "web:2");

    let parts = parts(&live, &planned);

    assert_eq!(
        parts[0],
        r#"Deployment "web", container "app", image: "web:1" -> "web:2""#
    );
    assert!(
        parts[1].starts_with(r#"Deployment "jobs": null -> {"#),
        "{parts:?}"
    );
    assert_eq!(parts.len(), 2);
}

#[test]
fn xml_differs_by_element_and_attribute() {
    let live = r#"<in><base/><set name="a"><to>1</to></set><set name="b"><to>2</to></set><limit calls="9"/></in>"#;
    let planned = r#"<in>
      <limit calls='2' />
      <set name="a"><to>1</to></set>
      <set name="b"><to>3</to></set>
    </in>"#;

    assert_eq!(
        parts(live, planned),
        [
            r#"in.base: "<base/>" -> null"#,
            r#"in.limit.@calls: "9" -> "2""#,
            r#"in.set "b", to: "2" -> "3""#,
            r#"in, order: ["base","set","limit"] -> ["limit","set"]"#,
        ]
    );
}

#[test]
fn ini_and_env_files_differ_by_key() {
    assert_eq!(
        parts("[db]\nhost = a\nport = 1\n", "[db]\nport=2\nhost=a\n"),
        [r#"db.port: "1" -> "2""#]
    );
    assert_eq!(
        parts("A=1\nB=2\n", "A=1\nC=\nB=3\n"),
        [r#"B: "2" -> "3""#, r#"C: null -> """#]
    );
}

#[test]
fn a_document_inside_a_document_is_opened() {
    let holding = |yaml: &str| json!({"values": yaml}).to_string();

    assert_eq!(
        parts(&holding("a: 1\nb: 2\n"), &holding("a: 1\nb: 3\n")),
        ["values.b: 2 -> 3"]
    );
}

#[test]
fn base64_and_gzip_are_opened() {
    let config = |motd: &str| {
        format!(
            "#cloud-config\nwrite_files:\n- path: /etc/motd\n  content: |\n    Welcome to\n    {motd}\n"
        )
    };
    let expected = [r#"decoded, file "/etc/motd", content, line 2: "staging" -> "production""#];

    let live = config("staging");
    let planned = config("production");
    assert_eq!(
        parts(&BASE64.encode(&live), &BASE64.encode(&planned)),
        expected
    );

    let level = Compression::default();
    assert_eq!(
        parts(&gzipped(&live, level), &gzipped(&planned, level)),
        expected
    );
}

#[test]
fn layout_or_compression_alone_is_a_respelling() {
    let script = "#!/bin/sh\necho hello hello hello hello hello\n";
    let cases = [
        (
            "<a>\r\n\t<b n=\"1\" />\r\n</a>",
            "<a><b n=\"1\"/></a>",
            "respelled",
        ),
        ("a: 1\nb: [x]\n", "\"b\":\n- \"x\"\n\"a\": 1\n", "respelled"),
        (
            &gzipped(script, Compression::none()),
            &gzipped(script, Compression::best()),
            "respelled",
        ),
        ("<a><b/><c/></a>", "<a><c/><b/></a>", "differs"),
        ("a: 1\nb: true\n", "a: 1\nb: 'true'\n", "differs"),
        ("#cloud-config\na: 1\nb: 2\n", "a: 1\nb: 2\n", "differs"),
        ("a: !And [x]\nb: 2\n", "a: !Or [x]\nb: 2\n", "differs"),
    ];

    for (live, planned, reason) in cases {
        assert_eq!(row(&changing(live, planned))["reason"], reason, "{planned}");
    }
}

#[test]
fn every_format_shows_the_real_change_among_spacing() {
    let script = |indent: &str, end: &str, limit: u32| {
        let steps = (0..40).map(|step| format!("{indent}run step {step}{end}"));
        format!(
            "#!/bin/sh{end}{}{indent}ulimit {limit}{end}",
            steps.collect::<String>()
        )
    };
    let xml = |indent: &str, end: &str, limit: u32| {
        let steps = (0..40).map(|step| format!("{indent}<step n=\"{step}\" />{end}"));
        format!(
            "<in>{end}{}{indent}<limit calls=\"{limit}\" />{end}</in>",
            steps.collect::<String>()
        )
    };
    let one_line =
        |indent: &str, _: &str, limit: u32| format!("{indent}{} {limit}", "run it; ".repeat(60));

    for text in [script, xml, one_line] {
        let stack = changing(&text("\t", "\r\n", 9731), &text("  ", "\n", 2846));
        for format in FORMATS {
            let ran = stack.run(&format!("plan.json --format {format}"));
            ran.exits(0).says("9731").says("2846");
        }

        stack.run("record plan.json").exits(0);
        assert!(stack.recorded("live")[0].contains("9731"));
    }
}

#[test]
fn a_cell_shows_what_apply_changes_though_the_state_parts_earlier() {
    let text =
        |start: &str, end: &str| json!({"body": format!("{start} {} {end}", "word ".repeat(80))});
    let changed =
        resource("x_y.z", text("new", "blue"), text("new", "green")).state(text("old", "blue"));

    let cells = &Stack::with(&[changed]).rows("live planned")[0];

    assert!(cells.contains("blue") && cells.contains("green"), "{cells}");
}

#[test]
fn a_change_only_in_a_secret_is_a_part_with_a_name() {
    let old = "Zq81vXk2mPw4";
    let new = "Hn57cRt9bLs3";
    let live = containers("DB_PASSWORD", old);
    let planned = containers("DB_PASSWORD", new);

    assert_eq!(
        parts(&live, &planned),
        [r#"container "api", env DB_PASSWORD: "(sensitive)" -> "(sensitive)""#]
    );
    for format in FORMATS {
        let ran = changing(&live, &planned).run(&format!("plan.json --format {format}"));
        ran.exits(0).hides(old).hides(new).hides("sensitive~");
    }
}

#[test]
fn a_decoded_body_keeps_its_secrets() {
    let script = |password: &str, workers: u32| {
        BASE64.encode(format!(
            "#!/bin/sh\nexport DB_PASSWORD={password}\nserve --workers {workers}\n"
        ))
    };
    let live = script("Zq81vXk2mPw4", 4);
    let planned = script("Zq81vXk2mPw4", 8);

    assert_eq!(
        parts(&live, &planned),
        [r#"decoded, line 3: "serve --workers 4" -> "serve --workers 8""#]
    );

    let rotated = script("Hn57cRt9bLs3", 4);
    assert_eq!(
        parts(&live, &rotated),
        [
            r#"decoded, line 2: "export DB_PASSWORD=(sensitive)" -> "export DB_PASSWORD=(sensitive)""#
        ]
    );
    for format in FORMATS {
        let ran = changing(&live, &rotated).run(&format!("plan.json --format {format}"));
        ran.exits(0)
            .hides("Zq81vXk2mPw4")
            .hides("Hn57cRt9bLs3")
            .hides(&live[..40]);
    }
}

#[test]
fn some_bodies_stay_closed() {
    let with_secret = BASE64.encode("#!/bin/sh\nexport DB_PASSWORD=Zq81vXk2mPw4\nserve\n");
    let with_other = BASE64.encode("#!/bin/sh\ngreet lighthouse\nserve\n");
    assert_eq!(
        parts(&with_other, &with_secret),
        [""; 0],
        "it may hold the old password"
    );

    let word = BASE64.encode("opensesame");
    let other_word = BASE64.encode("abracadabra");
    assert_eq!(
        parts(&word, &other_word),
        [""; 0],
        "a lone word may be a password"
    );

    let marked = resource(
        "x_y.z",
        json!({"body": with_other}),
        json!({"body": BASE64.encode("echo a\necho b\n")}),
    )
    .change("after_sensitive", json!({"body": true}));
    assert_eq!(row(&Stack::with(&[marked]))["parts"], json!([]));
}

#[test]
fn a_secret_is_no_name() {
    let token = "ghp_16C7e42F292c6912E7710c838347Ae178B4a";
    let list = |limit: u32| {
        json!({"clients": [{"name": token, "limit": limit}, {"name": "b"}]}).to_string()
    };

    assert_eq!(parts(&list(1), &list(2)), ["clients[0].limit: 1 -> 2"]);
}

#[test]
fn a_name_cannot_steer_the_terminal() {
    let list = |limit: u32| json!([{"name": "a\u{1b}[2J\nb", "limit": limit}]).to_string();

    changing(&list(1), &list(2))
        .run("plan.json")
        .exits(0)
        .hides("\u{1b}");
}

#[test]
fn a_hand_edit_is_not_blamed_on_code_that_only_spells_the_state_otherwise() {
    let reason = |planned: &str| {
        let schema = |text: &str| json!({"schema": text});
        let live = schema(r#"[{"description":"In kilos","name":"weight"}]"#);
        let state = schema(r#"[{"name":"weight","policyTags":{}}]"#);
        Stack::with(&[resource("x_y.z", live, schema(planned)).state(state)]).rows("reason")
    };

    assert_eq!(reason(r#"[{"name": "weight"}]"#), ["edited"]);
    assert_eq!(reason(r#"[{"name": "mass"}]"#), ["also-drifted"]);
}
