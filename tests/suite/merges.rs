//! Merges that lose no decision and revive none, and rewrites that keep the file as people have it.

use std::process::Command;

use crate::support::*;

/// Two recorded rows on neighbouring lines, of which the first is accepted.
fn base() -> Stack {
    let stack = Stack::with(&[sized("a.one", 2), sized("a.two", 3)]);
    stack.run("record plan.json").exits(0);
    stack.run("decide a.one --as accept --note first").exits(0);
    stack
}

fn withdraw(stack: &Stack) {
    stack.withdraw("triage.tsv", "a.one");
}

/// Leaves the record as a merge of two branches would, with the base between the markers.
fn conflict(stack: &Stack, ours: impl Fn(&Stack), theirs: impl Fn(&Stack)) {
    let base = stack.read("triage.tsv");
    ours(stack);
    let ours = stack.read("triage.tsv");
    theirs(stack.write("triage.tsv", &base));

    stack.write(
        "triage.tsv",
        conflicted(&base, &ours, &stack.read("triage.tsv")),
    );
}

fn deciding(arguments: &'static str) -> impl Fn(&Stack) {
    move |stack| drop(stack.run(&format!("decide {arguments}")).exits(0))
}

#[test]
fn record_settles_a_conflict_between_different_rows() {
    let stack = base();
    conflict(
        &stack,
        withdraw,
        deciding("a.two --as accept --note second"),
    );

    stack
        .run("check plan.json")
        .exits(1)
        .says("tftriage record settles the conflict");
    stack
        .run("record plan.json")
        .exits(0)
        .says("conflict settled");
    assert_eq!(
        stack.recorded("address decision note"),
        ["a.one", "a.two accept second"]
    );
}

#[test]
fn a_row_that_both_sides_changed_is_left_to_a_person() {
    let stack = base();
    conflict(&stack, withdraw, deciding("a.one --as accept --note again"));
    let before = stack.read("triage.tsv");

    stack
        .run("record plan.json")
        .exits(1)
        .says("both sides changed a.one size");
    assert_eq!(stack.read("triage.tsv"), before);
}

#[test]
fn without_the_base_no_side_wins() {
    let stack = base();
    let ours = stack.read("triage.tsv");
    withdraw(&stack);
    stack.write(
        "triage.tsv",
        format!(
            "<<<<<<< HEAD\n{ours}=======\n{}>>>>>>> other\n",
            stack.read("triage.tsv")
        ),
    );

    stack
        .run("record plan.json")
        .exits(1)
        .says("git no longer has the base");
}

#[test]
fn a_withdrawal_in_format_1_holds_against_a_branch_that_migrated() {
    let stack = Stack::of_case("example/settled");
    conflict(
        &stack,
        |stack| drop(stack.run("record plan.json").exits(0)),
        |stack| stack.withdraw("triage.tsv", "aws_cloudwatch_log_group.jobs"),
    );

    stack.run("record plan.json").exits(0);
    stack
        .run("check plan.json")
        .exits(2)
        .says("retention_in_days");
}

#[test]
fn gits_own_conflict_is_settled_from_its_index() {
    let stack = base();
    let git = |line: &str| {
        let identity = "-c user.name=test -c user.email=test@example.com -c commit.gpgsign=false -c merge.conflictStyle=merge";
        let mut command = Command::new("git");
        command
            .current_dir(stack.path(""))
            .args(identity.split(' '))
            .args(line.split(' '));
        command.output().map(|output| output.status.success())
    };
    if git("init -b trunk").is_err() {
        return eprintln!("skipped: git is not installed");
    }
    let commit = || assert!(git("add -A").unwrap() && git("commit -m step").unwrap());

    stack.run("record plan.json").exits(0);
    commit();
    assert!(git("checkout -b other").unwrap());
    deciding("a.two --as accept --note second")(&stack);
    commit();
    assert!(git("checkout trunk").unwrap());
    withdraw(&stack);
    commit();

    assert!(
        !git("merge other").unwrap(),
        "git merged neighbouring lines"
    );
    stack.run("record plan.json").exits(0);
    assert_eq!(stack.recorded("address note"), ["a.one", "a.two second"]);
}

#[test]
fn of_two_lines_that_disagree_neither_counts_until_someone_decides() {
    let withdrawn = |stack: &Stack| withdraw(stack);
    let accepted_anew = |stack: &Stack| {
        stack
            .plan(&[sized("a.one", 9)])
            .run("record plan.json")
            .exits(0);
        deciding("a.one --as accept")(stack);
    };

    for change in [&withdrawn as &dyn Fn(&Stack), &accepted_anew] {
        let stack = base();
        let old_line = stack.read("triage.tsv").lines().nth(1).unwrap().to_owned();
        change(&stack);
        stack.write(
            "triage.tsv",
            format!("{}{old_line}\n", stack.read("triage.tsv")),
        );

        stack.plan(&[sized("a.one", 2)]);
        stack
            .run("check plan.json")
            .exits(2)
            .says("another line for the same row disagreed");
        stack.run("record plan.json").exits(0);
        stack.run("check plan.json").exits(2);

        deciding("a.one --as accept")(&stack);
        stack.run("check plan.json").exits(0);
    }
}

#[test]
fn a_union_merge_is_not_set_and_an_old_one_is_pointed_out() {
    let stack = Stack::with(&[sized("a.b", 2)]);
    stack
        .write(".git/HEAD", "")
        .run("record plan.json")
        .exits(0)
        .hides("union");
    assert!(!stack.path(".gitattributes").exists());

    stack.write(".gitattributes", "/triage.tsv merge=union\n");
    stack
        .run("record plan.json")
        .exits(0)
        .says("take the line with merge=union out");
}

#[test]
fn a_conflict_in_the_baseline_keeps_what_either_side_typed() {
    let stack = Stack::with(&[]);
    let ignoring =
        |name: &str| format!(r#""{name}": {{"lifecycle": {{"ignore_changes": ["x"]}}}}"#);
    stack.write(
        "main.tf.json",
        format!(
            r#"{{"resource": {{"a": {{{}, {}}}}}}}"#,
            ignoring("one"),
            ignoring("two")
        ),
    );
    let file = |line: &str| format!("address\tattribute\towner\tfile\n{line}");
    let ours = file("a.one\tx\tus\tmain.tf.json\n");
    let theirs = file("a.two\tx\tthem\tmain.tf.json\n");
    stack.write("ignore-changes.tsv", conflicted(&file(""), &ours, &theirs));

    stack.run("record plan.json").exits(0);
    let lines = table(&stack.read("ignore-changes.tsv"));
    assert_eq!(
        columns(&lines, "address owner"),
        ["(total)", "a.one us", "a.two them"]
    );
}

#[cfg(unix)]
#[test]
fn runs_that_reach_the_record_by_a_link_wait_for_each_other() {
    let changes: Vec<Resource> = (0..16)
        .map(|index| sized(&format!("a.b[{index}]"), 2))
        .collect();
    let stack = Stack::with(&changes);
    stack.run("record plan.json").exits(0);
    stack.write("other/.keep", "");
    std::os::unix::fs::symlink("../triage.tsv", stack.path("other/triage.tsv")).unwrap();

    std::thread::scope(|scope| {
        for (index, dir) in (0..16).zip([".", "other"].iter().cycle()) {
            let stack = &stack;
            scope.spawn(move || {
                stack
                    .run(&format!("decide --dir {dir} a.b[{index}] --as code"))
                    .exits(0)
            });
        }
    });
    assert_eq!(stack.recorded("decision"), ["code"; 16]);
}

#[cfg(unix)]
#[test]
fn a_rewrite_keeps_the_owner_and_a_failed_one_leaves_no_file() {
    use std::os::unix::fs::{MetadataExt, chown};

    let stack = base();
    // Only root can give a file away. For anyone else the owner is their own, before and after.
    let _ = chown(stack.path("triage.tsv"), Some(1234), Some(1234));
    let owner = || {
        stack
            .path("triage.tsv")
            .metadata()
            .map(|about| (about.uid(), about.gid()))
            .unwrap()
    };
    let before = owner();
    deciding("a.two --as code")(&stack);
    assert_eq!(owner(), before);

    let text = stack.read("triage.tsv");
    let mut limited = Command::new("sh");
    limited.current_dir(stack.path("")).args([
        "-c",
        "ulimit -f 0; exec \"$0\" decide a.two --as revert",
        BINARY,
    ]);
    Ran::of(limited.output().unwrap())
        .exits(1)
        .says("cannot write");
    assert_eq!(stack.read("triage.tsv"), text);
    assert_eq!(
        stack.path("").read_dir().unwrap().count(),
        2,
        "a draft is left"
    );
}

#[test]
fn a_union_of_both_formats_is_refused_with_the_way_out() {
    let stack = Stack::of_case("example/settled");
    let format_1 = stack.read("triage.tsv");
    stack.run("record plan.json").exits(0);
    stack.write("triage.tsv", format_1 + &stack.read("triage.tsv"));

    stack
        .run("record plan.json")
        .exits(1)
        .says("take merge=union out of .gitattributes");
}
