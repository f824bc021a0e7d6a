//! Awkward and wrong input, and the command line itself.

use serde_json::json;

use crate::support::*;

#[test]
fn every_awkward_input_gets_its_verdict_and_its_message() {
    let folder = testdata("inputs");
    for line in table(&read(folder.join("expected.tsv"))) {
        let name = &line["file"];
        let triage = run_in(&folder, &format!("{name} --format tsv"));
        let check = run_in(&folder, &format!("check {name} --fail-on pending --strict"));
        for (ran, expected) in [
            (&triage, &line["triage_exit"]),
            (&check, &line["check_exit"]),
        ] {
            let said = ran.all().replace(name, "").to_lowercase();
            assert_eq!(ran.code.to_string(), *expected, "{name}: {said}");
            assert!(
                ran.code != 1 || line["says"].split('|').any(|words| said.contains(words)),
                "{name}: {said}"
            );
            assert!(!said.contains("made-up-"), "{name} leaks");
        }
        if !line["same_as"].is_empty() {
            assert_eq!(
                triage.out,
                run_in(&folder, &format!("{} --format tsv", line["same_as"])).out,
                "{name}"
            );
        }
    }
}

#[test]
fn a_pipe_gives_what_a_file_gives_even_beside_another_plan() {
    let case = testdata("cases/k8s-onboard");
    for beside in ["", "--refresh-only-plan refresh-only.json"] {
        let piped = command(&case, &format!("--format tsv {beside}"))
            .write_stdin(read(case.join("plan.json")))
            .output()
            .unwrap();
        assert_eq!(
            Ran::of(piped).exits(0).out,
            run_in(&case, "plan.json --format tsv").out
        );
    }
}

#[test]
fn a_plan_that_is_cut_anywhere_is_never_clean() {
    let plan = read(testdata("inputs/clean.json"));
    for end in (0..plan.trim_end().len()).step_by(7) {
        assert!(
            tftriage::triage(plan.as_bytes()[..end].to_vec(), None).is_err(),
            "cut at {end}"
        );
    }
    assert!(
        tftriage::triage(plan.into_bytes(), None)
            .unwrap()
            .is_clean()
    );
}

#[test]
fn an_error_or_a_second_plan_beside_the_plan_is_refused() {
    let stack = Stack::new();
    let clean = read(testdata("inputs/clean.json"));
    stack
        .write(
            "plan.json",
            format!("{clean}Error: the other unit failed\n"),
        )
        .run("check plan.json")
        .exits(1)
        .says("error message");
    stack
        .write("plan.json", format!("{clean}[db] {clean}"))
        .run("check plan.json")
        .exits(1)
        .says("another plan");
    stack
        .write("plan.json", format!("{{hook}} starting\n{clean}"))
        .run("check plan.json")
        .exits(0);
}

#[test]
fn nesting_is_read_up_to_the_limit_and_refused_past_it() {
    let nested = |depth: usize| format!("{}1{}", "[".repeat(depth), "]".repeat(depth));
    let with = |depth| {
        plan(&[resource("a.b", json!({"x": 0}), json!({"x": "@"}))])
            .to_string()
            .replace("\"@\"", &nested(depth))
    };
    let stack = Stack::new();
    stack
        .write("plan.json", with(190))
        .run("check plan.json")
        .exits(2);
    stack
        .write("plan.json", with(100_000))
        .run("plan.json")
        .exits(1)
        .says("limit of 200 levels");
}

#[test]
fn a_file_past_the_size_limit_is_refused_unread() {
    let stack = Stack::new();
    std::fs::File::create(stack.path("plan.json"))
        .unwrap()
        .set_len(3 << 30)
        .unwrap();
    stack.run("plan.json").exits(1).says("limit of 2048 MiB");
}

#[test]
fn in_a_large_plan_a_value_that_looks_like_a_section_is_only_a_value() {
    let decoy = json!({"big": {"value": {"resource_changes": [], "padding": "x".repeat(5 << 20)}}});
    let real = plan(&[resource("a.b", json!({"x": 1}), json!({"x": 2}))]).to_string();
    let stack = Stack::new();
    stack.write(
        "plan.json",
        format!("{{\"variables\":{decoy},{}", &real[1..]),
    );
    assert_eq!(stack.rows("address attribute"), ["a.b x"]);
    stack
        .write("plan.json", stack.read("plan.json").trim_end_matches('}'))
        .run("plan.json")
        .exits(1)
        .says("cut short");
}

#[test]
fn usage_errors_exit_1_and_help_exits_0() {
    let folder = testdata("inputs");
    for line in [
        "--nonsense",
        "check clean.json --fail-on everything",
        "clean.json --filter class:typo",
        "clean.json --filter colour:red",
        "check clean.json --filter x",
        "changes.json check",
        "clean.json --dir nowhere",
    ] {
        run_in(&folder, line).exits(1);
    }
    run_in(&folder, "--help").exits(0).says("Examples:");
    run_in(&folder, "--dir . check clean.json").exits(0);
    run_in(&folder, "completions bash")
        .exits(0)
        .says("--fail-on");
}

#[test]
fn a_plan_in_the_wrong_option_is_refused() {
    let case = testdata("cases/k8s-onboard");
    run_in(&case, "--refresh-only-plan plan.json")
        .exits(1)
        .says("not made with -refresh-only");
    run_in(&case, "--no-refresh-plan plan.json")
        .exits(1)
        .says("not made with -refresh=false");
}

#[test]
fn a_closed_pipe_keeps_the_verdict() {
    let exit_code = |argument: &std::ffi::OsStr| {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = std::process::Command::new(BINARY);
        command.arg("check").arg(argument).stdout(writer);
        command.status().unwrap().code()
    };

    assert_eq!(exit_code(testdata("inputs/changes.json").as_ref()), Some(2));
    assert_eq!(exit_code("--help".as_ref()), Some(0));
}
