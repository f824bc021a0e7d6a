//! The file itself: as editors and spreadsheets leave it, broken, linked, and written by many at once.

use super::decided;
use super::resaving::{RESAVINGS, Resaving, resaved};
use crate::support::*;

#[test]
fn a_resaved_record_gives_the_same_result() {
    let stack = decided();
    let clean = stack.read("triage.tsv");
    let verdict = stack.run("check plan.json --format json").exits(2).out;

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
    assert!(text.starts_with("Our drift\nimpact"), "{text}");
    assert!(text.contains("base_commit\tTicket\n"), "{text}");
    assert!(text.contains("\"known\nand fine\""), "{text}");
    assert_eq!(text.matches("OPS-1").count(), 2);
    assert_eq!(text.matches("resolved").count(), 2);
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
    stack.run("record plan.json").exits(0);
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
fn a_record_of_the_first_format_still_passes() {
    let stack = Stack::of_case("example/settled");
    stack
        .run("check plan.json --fail-on pending,drift,ignores,unowned,undecided,stale")
        .exits(0);
    assert_eq!(stack.recorded("fingerprint")[0], "imfozpvenqwg");
}
