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
    stack.run("record plan.json");
    let mut session = in_terminal(&stack, &["decide"], "1");
    press(&mut session, "[1/6]", "c");
    press(&mut session, "[3/6]", "a");
    session.exp_string("note (").unwrap();
    session.send_line("fine as it is").unwrap();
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
    assert_eq!(
        [
            is_coloured(""),
            is_coloured("1"),
            stack.run("plan.json").out.contains('\u{1b}')
        ],
        [true, false, false]
    );
}
