//! Users' text stays text, and each format keeps its promises.

use serde_json::json;

use crate::support::*;

const HOSTILE: &str = "@team `x` | </script><b>\u{1b}[2J\n::error::x %0A ##[error] \u{202e}";

fn hostile(format: &str) -> String {
    let address = format!("a.b[{}]", json!(HOSTILE));
    let stack = Stack::with(&[resource(
        &address,
        json!({"m": {HOSTILE: "old"}}),
        json!({"m": {HOSTILE: HOSTILE}}),
    )]);
    stack.run("record plan.json").exits(0);
    stack.edit(
        "triage.tsv",
        "open\t\t\t\t",
        "open\tcode\t\t\t\"@team <b>\u{1b}[2J\n::error::x\"",
    );
    stack
        .run(&format!("plan.json --format {format}"))
        .exits(0)
        .out
}

#[test]
fn no_format_lets_a_control_character_or_a_workflow_command_through() {
    for format in FORMATS {
        let out = hostile(format);
        assert!(
            !out.contains('\u{1b}')
                && !out
                    .lines()
                    .any(|line| line.trim_start().starts_with("::error")),
            "{format}:\n{out}"
        );
    }
    assert_eq!(hostile("tsv").lines().count(), 2);
    assert_eq!(hostile("html").matches("</script>").count(), 2);
    assert!(
        hostile("github")
            .lines()
            .all(|line| line.starts_with("::") && !line.contains("x %0A ##"))
    );
    assert_eq!(
        serde_json::from_str::<serde_json::Value>(&hostile("json")).unwrap()["rows"][0]["planned"],
        HOSTILE
    );
}

#[test]
fn markdown_keeps_values_in_code_and_tables_whole() {
    use pulldown_cmark::{Event, Options, Parser, Tag};
    let lifecycle = run_in(
        &testdata("cases/core-lifecycle"),
        "plan.json --format markdown",
    )
    .out;
    let code_of = |page: &str| {
        let mut code = String::new();

        // The commands at the end are a block of code, which is text to the parser.
        let (page, _) = page.split_once("#### Next").unwrap();
        for event in Parser::new_ext(page, Options::ENABLE_TABLES) {
            match event {
                Event::Code(text) => code += &text,
                Event::Text(text) => assert!(!text.contains(['@', '|', '`']), "{text}"),
                Event::InlineHtml(tag) => assert_eq!(&*tag, "<br>"),
                Event::Start(Tag::Link { .. }) => panic!("a link"),
                _ => {}
            }
        }
        code
    };
    assert!(code_of(&hostile("markdown")).contains("@team `x` | </script><b>"));
    for value in [
        "</td></table><b>R&D</b><!-- note",
        "'| a | b |'",
        "'**bold** `code` [link](https://example.com)'",
        "'```'",
        "=SUM(A1:A9)",
    ] {
        assert!(code_of(&lifecycle).contains(value), "{value}");
    }
}

#[test]
fn markdown_fits_a_comment_and_drops_the_least_important_first() {
    let mut changes: Vec<Resource> = (2..3000)
        .map(|index| sized(&format!("a.b[{index}]"), index))
        .collect();
    changes.push(sized("z.doomed", 2).replaced(json!([["size"]])));
    let out = Stack::with(&changes)
        .run("plan.json --format markdown")
        .says("z.doomed")
        .says("Dropped to fit")
        .says("tftriage record")
        .out;
    assert!((60_000..=65_536).contains(&out.len()), "{}", out.len());
    assert_eq!(
        out.matches("<details>").count(),
        out.matches("</details>").count()
    );
}

#[test]
fn annotations_point_at_the_repositorys_own_path() {
    let out = run_in(
        &testdata("example"),
        "check imported/plan.json --dir imported/config --format github",
    )
    .exits(2)
    .out;
    assert!(
        out.contains(
            "\n::error file=imported/config/main.tf,line=3,title=aws_iam_policy.jobs path::"
        ),
        "{out}"
    );
    run_in(
        &testdata("cases"),
        "ignores --dir k8s-workloads/config --format github",
    )
    .says("::warning file=k8s-workloads/config/main.tf,line=75,");
}

#[test]
fn json_keeps_every_digit_and_its_shape() {
    run_in(&testdata("cases/core-lifecycle"), "plan.json --format json")
        .says("\"planned\":123456789012345678901234567891");
    let json = Stack::of_case("example/settled")
        .run("check plan.json --strict --format json")
        .exits(2)
        .json();
    insta::assert_snapshot!(format!("{json:#}"));
}

#[test]
fn a_clean_plan_gets_one_calm_line() {
    assert_eq!(
        run_in(&testdata("inputs"), "clean.json")
            .out
            .lines()
            .collect::<Vec<_>>(),
        ["No changes in 3 resources. Objects outside the state are in no plan."]
    );
    run_in(&testdata("inputs"), "target-tofu.json")
        .says("partial")
        .hides("No changes");
}
