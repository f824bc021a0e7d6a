//! What needs a real terminal.

use rexpect::session::{PtySession, spawn_command};
use serde_json::json;

use crate::support::*;

fn in_terminal(stack: &Stack, arguments: &[&str], no_color: &str) -> PtySession {
    let mut command = std::process::Command::new(BINARY);
    command
        .current_dir(stack.path(""))
        .args(arguments)
        .env("COLUMNS", "120")
        .env("TERM", "xterm")
        .env("NO_COLOR", no_color);
    spawn_command(command, Some(20_000)).unwrap()
}

/// The terminal takes single keys only once it is waiting for one, a moment after the prompt.
fn press(session: &mut PtySession, after: &str, key: &str) {
    session.exp_string(after).unwrap();
    session.exp_string("[q]uit").unwrap();
    let is_raw = |session: &PtySession| {
        let settings =
            nix::sys::termios::tcgetattr(session.process().get_file_handle().unwrap()).unwrap();
        !settings
            .local_flags
            .contains(nix::sys::termios::LocalFlags::ICANON)
    };
    assert!((0..2000).any(|_| is_raw(session) || {
        std::thread::sleep(std::time::Duration::from_millis(5));
        false
    }));
    session.send(key).unwrap();
    session.flush().unwrap();
}

#[test]
fn rows_and_groups_are_decided_by_single_keys_and_ctrl_c_loses_nothing() {
    let stack = Stack::with(&[
        sized("a.a[0]", 2),
        sized("a.a[1]", 2),
        sized("a.b", 3),
        sized("a.c", 4),
        sized("a.d[0]", 5),
        sized("a.d[1]", 5),
    ]);
    stack.run("record plan.json").exits(0);
    let mut session = in_terminal(&stack, &["decide"], "1");
    press(&mut session, "[1/6]", "c");
    press(&mut session, "[3/6]", "a");
    session.exp_string("note (").unwrap();
    session.send_line("fine as it is").unwrap();
    session.exp_string("until (").unwrap();
    session.send_line("").unwrap();
    press(&mut session, "[4/6]", "s");
    press(&mut session, "[5/6]", "o");
    press(&mut session, "[5/6]", "r");
    press(&mut session, "[6/6]", "\u{3}");
    session.exp_string("Decided 4 of 6 rows").unwrap();
    assert_eq!(
        stack.recorded("decision note"),
        ["code", "code", "accept fine as it is", "", "revert", ""]
    );

    let mut session = in_terminal(&stack, &["decide"], "1");
    press(&mut session, "[1/2]", "q");
    session.exp_string("Decided 0 of 2 rows").unwrap();
}

#[test]
fn undo_puts_the_record_back_byte_for_byte_even_after_the_last_row() {
    let stack = Stack::with(&[sized("a.a", 2), sized("a.b", 3)]);
    stack.run("record plan.json").exits(0);
    stack.run("decide a.a --as accept --note old").exits(0);
    stack
        .plan(&[sized("a.a", 20), sized("a.b", 3)])
        .run("record plan.json")
        .exits(0);
    let before = stack.read("triage.tsv");

    let mut session = in_terminal(&stack, &["decide"], "1");
    press(&mut session, "[1/2]", "c");
    press(&mut session, "[2/2]", "r");
    press(&mut session, "the last row", "u");
    press(&mut session, "[2/2]", "u");
    press(&mut session, "[1/2]", "q");
    session.exp_string("Decided 0 of 2 rows").unwrap();
    assert_eq!(stack.read("triage.tsv"), before);
}

#[test]
fn accepting_warns_asks_for_an_expiry_and_skips_what_a_rule_covers() {
    let stack = Stack::with(&[sized("a.a", 2), sized("a.ruled", 3)]);
    stack.write(
        "tftriage.toml",
        "[[accept]]\naddress = \"a.ruled\"\nreason = \"known\"\n",
    );
    stack.run("record plan.json").exits(0);

    let mut session = in_terminal(&stack, &["decide"], "1");
    session.exp_string("Skipping 1 row").unwrap();
    press(&mut session, "[1/1]", "a");
    session.exp_string("accept does not protect").unwrap();
    for (prompt, answer) in [
        ("note (", "sale"),
        ("until (", "2001-01-01"),
        ("has passed", "2999-01-01"),
    ] {
        session.exp_string(prompt).unwrap();
        session.send_line(answer).unwrap();
    }
    session.exp_string("saved: accept on 1 row").unwrap();
    assert_eq!(stack.recorded("decision until"), ["accept 2999-01-01", ""]);
}

#[test]
fn a_line_of_code_is_shown_only_if_the_record_shows_all_that_is_on_it() {
    let zones = |zone| json!({"tags": {"zone": zone, "door": "plum-heron"}});
    let stack = Stack::with(&[
        resource("a.a", json!({"tier": "gold"}), json!({"tier": "tin"})),
        resource("a.b", zones("east"), zones("west")),
    ]);
    stack.write(
        "main.tf",
        r#"resource "a" "a" {
  tier = "tin"
}
resource "a" "b" {
  tags = { zone = "west", door = "plum-heron" }
}
"#,
    );
    stack.run("record plan.json").exits(0);

    let mut session = in_terminal(&stack, &["decide"], "1");
    press(&mut session, r#"tier = "tin""#, "s");
    session.exp_string("main.tf:5").unwrap();
    let rest = session.exp_string("[c]ode").unwrap();
    assert_eq!(rest.trim(), "");
}

#[test]
fn with_no_plan_and_a_terminal_it_says_how_to_get_one() {
    in_terminal(&Stack::new(), &[], "1")
        .exp_string("terraform show -json tfplan | tftriage")
        .unwrap();
}

#[test]
fn colour_follows_the_terminal_and_no_color() {
    let stack = Stack::with(&[resource("a.b", json!({"x": 1}), json!({"x": 2}))]);
    let is_coloured = |no_color| {
        in_terminal(&stack, &["plan.json"], no_color)
            .exp_eof()
            .unwrap()
            .contains('\u{1b}')
    };

    assert!(is_coloured(""), "in a terminal");
    assert!(!is_coloured("1"), "with NO_COLOR");

    let piped = stack.run("plan.json").exits(0);
    piped.hides("\u{1b}");
}

#[test]
fn for_a_pull_request_only_what_can_pass_is_offered() {
    let edited = sized("a.edited", 80).state(json!({"size": 1}));
    let gone = resource("a.old", json!({"size": 1}), json!(null));
    let stack = Stack::with(&[edited, gone]);
    stack.run("record plan.json --pull-request").exits(0);
    stack
        .run("decide a.edited --as accept --note sale")
        .exits(0);

    let mut session = in_terminal(&stack, &["decide", "--pull-request"], "1");
    press(&mut session, "[c]ode  [i]gnore  [a]ccept", "s");
    press(&mut session, "[r]evert  [i]gnore  [s]kip", "r");
    press(&mut session, "the last row", "q");
    session.exp_string("Decided 1 of 2 rows").unwrap();
    assert_eq!(stack.recorded("decision"), ["revert", ""]);
}

#[test]
fn the_losses_of_all_stacks_come_first() {
    let stack = Stack::new();
    stack.write(
        "tftriage.toml",
        "[[stack]]\nname = \"a\"\n[[stack]]\nname = \"z\"\n",
    );
    stack
        .plan(&[sized("a.b", 2)])
        .run("record plan.json --stack a")
        .exits(0);
    stack.plan(&[resource("a.old", json!({"size": 1}), json!(null))]);
    stack.run("record plan.json --stack z").exits(0);

    let mut session = in_terminal(&stack, &["decide"], "1");
    press(&mut session, "[1/2] z: destroy", "q");
}
