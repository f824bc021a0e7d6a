//! The committed record, and decisions that last.

use proptest::prelude::*;
use serde_json::json;

use crate::support::*;

/// Two rows, of which `a.one` is accepted.
fn decided() -> Stack {
    let stack = Stack::with(&[sized("a.one", 2), sized("a.two[\"x y\"]", 3)]);
    stack.run("record plan.json").exits(0);
    stack
        .run("decide a.one size --as accept --note 'known, and \"fine\"' --until 2999-06-30")
        .exits(0);
    stack
}

#[test]
fn one_row_through_its_life() {
    let stack = Stack::new();
    let step = |live, status: &str, gate| {
        stack
            .plan(&[sized("a.b", live)])
            .run("check plan.json")
            .exits(gate);
        for _ in 0..2 {
            stack.run("record plan.json").exits(0);
            assert_eq!(stack.recorded("status note"), [status]);
            stack.run("check plan.json").exits(gate);
        }
    };
    step(2, "open", 2);
    stack
        .run("decide a.b size --as accept --note known")
        .exits(0);
    step(2, "open known", 0);
    step(3, "changed known", 2);
    stack
        .run("plan.json")
        .says("its decision no longer counts")
        .says("was decided accept, but the values have changed since");
    step(1, "resolved known", 0);
    step(2, "reopened known", 2);
    step(4, "reopened known", 2);
    stack.run("decide a.b --as accept").exits(0);
    step(4, "open known", 0);
    stack
        .plan(&[])
        .run("record plan.json --prune")
        .exits(0)
        .says("1 pruned");
    assert_eq!(stack.recorded("status"), [""; 0]);
}

#[test]
fn a_change_in_the_part_of_a_value_that_is_cut_off_counts() {
    let with = |tail: &str| {
        [
            resource(
                "a.b",
                json!({"x": "a"}),
                json!({"x": format!("{}{tail}", "b".repeat(500))}),
            ),
            resource("a.new", json!(null), json!({"x": tail})),
        ]
    };
    let stack = Stack::with(&with("1"));
    stack.run("record plan.json");
    stack.run("decide '*' --as accept --note known").exits(0);
    stack
        .plan(&with("2"))
        .run("record plan.json")
        .says("2 changed");
    stack.run("decide '*' --as accept").exits(0);
    stack.run("check plan.json").exits(0);
}

#[test]
fn an_autoscaler_on_an_ignored_attribute_makes_no_diff() {
    let stack = Stack::new();
    stack.write("main.tf", "resource \"a\" \"b\" {\n  size = 1\n  lifecycle {\n    ignore_changes = [size] # owner: autoscaler\n  }\n}\n");
    let files = [7, 9].map(|size| {
        let live = json!({"size": size, "generation": size});
        stack
            .plan(&[resource("a.b", live.clone(), live).state(json!({"size": 1, "generation": 1}))])
            .run("record plan.json")
            .exits(0);
        stack.read("triage.tsv") + &stack.read("ignore-changes.tsv")
    });
    assert_eq!(files[0], files[1]);
    assert_eq!(stack.recorded("reason live"), ["ignored"]);
    stack
        .run("check plan.json --fail-on pending,drift,ignores,unowned,stale")
        .exits(0);
}

#[test]
fn a_row_that_returns_after_a_code_decision_gets_the_hint() {
    let stack = Stack::with(&[sized("a.b", 2)]);
    stack.run("record plan.json");
    stack.run("decide a.b --as code");
    stack.plan(&[]).run("record plan.json");
    stack
        .plan(&[sized("a.b", 2)])
        .run("plan.json")
        .says("was resolved and is back")
        .says("the API may spell the value differently");
}

#[test]
fn a_decision_follows_a_move_and_only_once() {
    let stack = Stack::with(&[sized("a.one", 2), sized("a.two", 2)]);
    stack.run("record plan.json");
    stack.run("decide a.one --as accept --note first");
    stack.plan(&[
        sized("a.two", 2).entry("previous_address", "a.one"),
        sized("a.one", 2).entry("previous_address", "a.two"),
    ]);
    for _ in 0..2 {
        stack.run("record plan.json").exits(0);
        assert_eq!(
            stack.recorded("address attribute note"),
            ["a.one", "a.one size", "a.two", "a.two size first"]
        );
    }
}

#[test]
fn a_decision_follows_a_shifted_index_unless_that_is_doubtful() {
    let with = |live: &[&str]| {
        [resource(
            "a.b",
            json!({"list": live}),
            json!({"list": ["keep", "too"]}),
        )]
    };
    let stack = Stack::with(&with(&["keep", "too", "extra"]));
    stack.run("record plan.json");
    stack
        .run("decide a.b 'list[2]' --as accept --note mine")
        .exits(0);
    let before = stack.read("triage.tsv");
    stack
        .plan(&with(&["keep", "too", "new", "extra"]))
        .run("record plan.json");
    assert_eq!(
        stack.recorded("attribute status note"),
        ["list[2] open", "list[3] open mine"]
    );
    stack
        .write("triage.tsv", before)
        .plan(&with(&["extra", "extra", "keep", "too"]))
        .run("record plan.json");
    assert_eq!(
        stack.recorded("attribute status note"),
        ["list[0] open", "list[1] open", "list[2] resolved mine"]
    );
}

#[test]
fn part_of_a_stack_resolves_nothing_outside_it() {
    for (keys, code) in [
        (json!({"complete": false}), 0),
        (json!({"errored": true}), 1),
    ] {
        let stack = decided();
        stack
            .plan(&[sized("a.two[\"x y\"]", 1)])
            .amend(keys)
            .run("record plan.json")
            .exits(code);
        assert_eq!(stack.recorded("address status"), ["a.one open"]);
    }
}

#[test]
fn a_refresh_only_plan_keeps_the_acceptance_of_the_same_drift() {
    let stack = Stack::of_case("cases/aws-modules-tenants");
    stack
        .write(
            "drift.json",
            read(testdata("cases/aws-modules-tenants/refresh-only.json")),
        )
        .run("record plan.json");
    stack
        .run("decide --filter 'reason:edited reason:also-drifted' --as accept --note known")
        .exits(0);
    stack
        .run("check --refresh-only-plan drift.json --fail-on drift")
        .exits(0);
    let before = stack.read("triage.tsv");
    stack.run("record --refresh-only-plan drift.json").exits(0);
    assert_eq!(stack.read("triage.tsv"), before);
}

#[derive(Clone, Copy, Debug)]
enum Resaving {
    Utf16,
    WindowsWithEmptyRows,
    Quoted,
    ColumnsReversed,
    RowsReversed,
    Capitals,
    Semicolons,
}

const RESAVINGS: [Resaving; 7] = [
    Resaving::Utf16,
    Resaving::WindowsWithEmptyRows,
    Resaving::Quoted,
    Resaving::ColumnsReversed,
    Resaving::RowsReversed,
    Resaving::Capitals,
    Resaving::Semicolons,
];

/// The record's cells, saved again as an editor or a spreadsheet would.
fn resaved(text: &str, way: Resaving) -> Vec<u8> {
    let mut lines: Vec<Vec<String>> = text
        .lines()
        .map(|line| line.split('\t').map(str::to_owned).collect())
        .collect();
    let joined = |lines: &[Vec<String>], delimiter: &str| {
        lines
            .iter()
            .map(|cells| cells.join(delimiter) + "\n")
            .collect::<String>()
    };
    let quoted = |lines: &mut Vec<Vec<String>>| {
        lines
            .iter_mut()
            .flatten()
            .for_each(|cell| *cell = format!("\"{}\"", cell.replace('"', "\"\"")))
    };
    match way {
        Resaving::Utf16 => {
            return [0xff, 0xfe]
                .into_iter()
                .chain(text.encode_utf16().flat_map(u16::to_le_bytes))
                .collect();
        }
        Resaving::WindowsWithEmptyRows => {
            return format!("\u{feff}{}", text.replace('\n', "\r\n\t\t\r\n")).into();
        }
        Resaving::Quoted => quoted(&mut lines),
        Resaving::ColumnsReversed => lines.iter_mut().for_each(|cells| cells.reverse()),
        Resaving::RowsReversed => lines.reverse(),
        Resaving::Capitals => lines
            .iter_mut()
            .flatten()
            .filter(|cell| ["accept", "decision", "open"].contains(&cell.as_str()))
            .for_each(|cell| *cell = format!(" {} ", cell.to_uppercase())),
        Resaving::Semicolons => {
            quoted(&mut lines);
            return joined(&lines, ";").into();
        }
    }
    joined(&lines, "\t").into()
}

#[test]
fn a_resaved_record_gives_the_same_result() {
    let stack = decided();
    let (clean, verdict) = (
        stack.read("triage.tsv"),
        stack.run("check plan.json --format json").out,
    );
    for way in RESAVINGS {
        stack.write("triage.tsv", resaved(&clean, way));
        assert_eq!(
            stack.run("check plan.json --format json").out,
            verdict,
            "{way:?}"
        );
        stack.run("check plan.json --fail-on stale").exits(0);
        stack.run("record plan.json").exits(0).says("unchanged");
        assert_eq!(
            std::fs::read(stack.path("triage.tsv")).unwrap(),
            resaved(&clean, way),
            "{way:?}"
        );

        // A rewrite gives the usual form, with the file's own line ends and BOM.
        stack.run("decide a.one --as revert").exits(0);
        stack
            .run("decide a.one --as accept --note 'known, and \"fine\"' --until 2999-06-30")
            .exits(0);
        let expected = match way {
            Resaving::WindowsWithEmptyRows => format!("\u{feff}{}", clean.replace('\n', "\r\n")),
            _ => clean.clone(),
        };
        assert_eq!(stack.read("triage.tsv"), expected, "{way:?}");
    }
}

#[test]
fn a_title_added_columns_and_a_note_of_several_lines_are_kept() {
    let stack = decided();
    stack.edit("triage.tsv", "impact\t", "Our drift\nTicket\timpact\t");
    stack.write(
        "triage.tsv",
        stack
            .read("triage.tsv")
            .replace("\nupdate", "\nOPS-1\tupdate")
            .replace("known, and \"fine\"", "\"known\nand fine\""),
    );
    stack.plan(&[]).run("record plan.json").exits(0);
    let text = stack.read("triage.tsv");
    assert!(
        text.starts_with("Our drift\nimpact")
            && text.contains("effects\tTicket\n")
            && text.contains("\"known\nand fine\""),
        "{text}"
    );
    assert_eq!(
        (
            text.matches("OPS-1").count(),
            text.matches("resolved").count()
        ),
        (2, 2)
    );
}

#[test]
fn a_record_that_cannot_be_read_whole_is_left_untouched() {
    let clean = decided().read("triage.tsv");
    let accepted = clean.lines().nth(1).unwrap();
    let broken = [
        (
            format!("{clean}<<<<<<< HEAD\n"),
            "line 4: there is a git conflict marker",
        ),
        (
            format!("{clean}{}\n", accepted.replace("accept", "revert")),
            "line 4: this is a duplicate of line 2",
        ),
        (
            clean.replace("accept", "acept"),
            "line 2: `acept` is an unknown decision",
        ),
        (
            clean.replace("2999-06-30", "01/02/2999"),
            "line 2: the date `01/02/2999` is ambiguous",
        ),
        (
            clean.replace("known, and \"fine\"", "\"known"),
            "line 2: a cell opens with a quote that is unclosed",
        ),
        (
            clean.replace("known, and \"fine\"", "\"known\" they said"),
            "line 2: a cell opens with a quote",
        ),
        (
            clean.replace("known,", "known\t"),
            "line 2: the object cell is not as record wrote it; look for a stray tab",
        ),
        (
            clean.replace("address", "resource"),
            "no header names the columns",
        ),
    ];
    let stack = decided();
    for (text, cause) in broken {
        for line in [
            "record plan.json",
            "check plan.json",
            "decide '*' --as code",
        ] {
            stack
                .write("triage.tsv", &text)
                .run(line)
                .exits(1)
                .says("triage.tsv")
                .says(cause);
            assert_eq!(stack.read("triage.tsv"), text);
        }
    }
}

#[test]
fn runs_at_once_lose_nothing() {
    let stack = Stack::with(
        &(0..12)
            .map(|index| sized(&format!("a.b[{index}]"), 2))
            .collect::<Vec<_>>(),
    );
    stack.run("record plan.json");
    std::thread::scope(|scope| {
        for index in 0..12 {
            let stack = &stack;
            scope.spawn(move || {
                stack
                    .run(&format!("decide a.b[{index}] --as code"))
                    .exits(0)
            });
            scope.spawn(move || stack.run("record plan.json").exits(0));
        }
    });
    assert_eq!(stack.recorded("decision"), ["code"; 12]);
}

#[cfg(unix)]
#[test]
fn permissions_and_links_survive() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let stack = decided();
    std::fs::rename(stack.path("triage.tsv"), stack.path("real.tsv")).unwrap();
    symlink("real.tsv", stack.path("triage.tsv")).unwrap();
    std::fs::set_permissions(stack.path("real.tsv"), PermissionsExt::from_mode(0o640)).unwrap();
    stack.run("decide a.one --as code").exits(0);
    assert!(stack.path("triage.tsv").is_symlink() && stack.read("real.tsv").contains("\tcode\t"));
    assert_eq!(
        stack
            .path("real.tsv")
            .metadata()
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o640
    );
}

#[test]
fn a_generated_folder_gets_no_record() {
    let stack = Stack::with(&[sized("a.b", 2)]);
    stack
        .write("cdktf.out/stacks/s/cdk.tf.json", "{}")
        .run("record plan.json --dir cdktf.out/stacks/s")
        .exits(1)
        .says("--record-file");
    stack
        .run("record plan.json --dir cdktf.out/stacks/s --record-file records/s.tsv")
        .exits(0);
    assert!(
        stack.path("records/s.tsv").exists() && stack.path("records/ignore-changes.tsv").exists()
    );
}

#[test]
fn decide_asks_for_what_a_decision_needs() {
    let hidden = resource(
        "a.hidden",
        json!({"password": "made-up-old"}),
        json!({"password": "made-up-new"}),
    );
    let stack = Stack::with(&[
        sized("a.b", 2),
        sized("a.doomed", 2).replaced(json!([["size"]])),
        hidden,
    ]);
    stack
        .run("decide a.b --as code")
        .exits(1)
        .says("tftriage record");
    stack.run("record plan.json");
    for (line, lack) in [
        ("a.b --as accept", "needs a note"),
        ("a.b --as ignore", "needs an owner"),
        ("a.hidden --as accept --note x", "until"),
        ("a.doomed --as accept", "needs a note"),
        ("a.nothing --as code", "no row"),
        ("--as code", "say which rows"),
        ("", "needs a terminal"),
    ] {
        stack.run(&format!("decide {line}")).exits(1).says(lack);
    }
    assert_eq!(stack.recorded("decision"), [""; 3]);
}

#[test]
fn a_pattern_replaces_no_decision_and_a_note_is_no_formula() {
    let stack = decided();
    stack
        .run("decide '*' --as code --note '=HYPERLINK(1)'")
        .exits(0)
        .says("already decided");
    assert_eq!(
        stack.recorded("decision note"),
        ["accept known, and \"fine\"", "code '=HYPERLINK(1)"]
    );
    stack.run("decide '*' --as revert --overwrite").exits(0);
    assert_eq!(stack.recorded("decision"), ["revert"; 2]);
}

#[test]
fn a_record_of_the_first_format_still_passes() {
    let stack = Stack::of_case("example/settled");
    stack
        .run("check plan.json --fail-on pending,drift,ignores,unowned,undecided,stale")
        .exits(0);
    assert_eq!(stack.recorded("fingerprint")[0], "imfozpvenqwg");
}

#[derive(Clone, Debug)]
enum Step {
    /// For each of three resources, its live size, where 1 is no row.
    Record([u32; 3], bool),
    Decide(usize, &'static str),
    Resave(Resaving),
}

fn step() -> impl Strategy<Value = Step> {
    prop_oneof![
        (prop::array::uniform3(1..4u32), any::<bool>())
            .prop_map(|(sizes, whole)| Step::Record(sizes, whole)),
        (
            0..3usize,
            prop::sample::select(vec!["code", "revert", "ignore", "accept"])
        )
            .prop_map(|(row, decision)| Step::Decide(row, decision)),
        prop::sample::select(&RESAVINGS[..]).prop_map(Step::Resave),
    ]
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn no_human_cell_is_lost_without_prune(steps in prop::collection::vec(step(), 1..14)) {
        let (stack, mut written) = (Stack::with(&[sized("a.r0", 2), sized("a.r1", 2)]), std::collections::BTreeMap::new());
        stack.run("record plan.json").exits(0);
        for (number, step) in steps.into_iter().enumerate() {
            match step {
                Step::Record(sizes, whole) => {
                    let changes: Vec<Resource> = (0..3).map(|row| sized(&format!("a.r{row}"), sizes[row])).collect();
                    stack.plan(&changes).amend(json!({"complete": whole}));
                }
                Step::Decide(row, decision) => {
                    if stack.run(&format!("decide a.r{row} --as {decision} --note 'n \"{number}\"; é' --owner o{number}")).code == 0 {
                        written.insert(row, format!("a.r{row} {decision} o{number} n \"{number}\"; é"));
                    }
                }
                Step::Resave(way) => {
                    stack.write("triage.tsv", resaved(&stack.read("triage.tsv"), way));
                    // Only news makes `record` write the file, so a passing row comes and goes.
                    stack.write("more.json", plan(&[sized("a.passing", 2)]).to_string().replacen('{', "{\"complete\":false,", 1));
                    stack.run("record more.json").exits(0);
                    stack.write("triage.tsv", stack.read("triage.tsv").replace(['\u{feff}', '\r'], ""));
                    stack.amend(json!({"complete": true}));
                }
            }
            stack.run("record plan.json").exits(0);
            let recorded = stack.recorded("address decision owner note");
            prop_assert!(written.values().all(|cells| recorded.contains(cells)), "{:?} lacks some of {:?}", recorded, written);
        }
    }
}
