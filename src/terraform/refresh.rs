//! The command that refreshes one stack's state, for a person to run.
//!
//! A bare `terraform apply -refresh-only` takes the workspace that is selected. Pasted from dev's
//! report, it would write prod's drift into prod's state. So the command says all that the stack does:
//!
//! ```text
//! (cd app && TF_WORKSPACE=dev terraform apply -refresh-only -var-file=dev.tfvars)
//! ```

use std::path::Path;

use super::program::likely_engines;
use crate::files;
use crate::model::text::shell_word;
use crate::stack::Stack;

/// The endings of environment variables that say where a stack is. Any other may hold a secret.
const PLACES: &[&str] = &[
    "_CONTEXT", "_CTX", "_DIR", "_PROFILE", "_PROJECT", "_REGION",
];

pub fn refresh_command(stack: &Stack) -> String {
    let environment = stack.environment.clone().unwrap_or_default();
    let mut words = Vec::new();

    for (name, value) in &environment.env {
        words.push(assignment(name, value));
    }
    if let Some(workspace) = &environment.workspace {
        words.push(format!("TF_WORKSPACE={}", shell_word(workspace)));
    }

    words.push(shell_word(engine(stack)).to_string());
    words.push("apply -refresh-only".to_owned());

    let declared = environment.var_files.iter();
    let declared = declared.map(|file| files::portable(file));
    for file in declared.chain(given_var_files(&stack.commands.plans)) {
        words.push(format!("-var-file={}", shell_word(&file)));
    }

    let command = words.join(" ");
    match &*stack.commands.folder {
        "" | "." => command,
        folder => format!("(cd {} && {command})", shell_word(folder)),
    }
}

/// `NAME=value`. Where the value is not shown, the shell refuses the line until the reader sets it.
fn assignment(name: &str, value: &str) -> String {
    let is_name_letter = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';

    if !name.chars().all(is_name_letter) {
        // No shell can set it, and as a word of its own it keeps the line from running.
        shell_word(&format!("{name}=VALUE")).to_string()
    } else if name == "TF_WORKSPACE" || PLACES.iter().any(|ending| name.ends_with(ending)) {
        format!("{name}={}", shell_word(value))
    } else {
        format!("{name}=\"${{{name}:?}}\"")
    }
}

/// The name of the program that `--engine` gave, or else of the one that the folder suggests.
fn engine(stack: &Stack) -> &str {
    let mut pairs = stack.commands.plans.windows(2);
    let chosen = pairs.find(|pair| pair[0] == "--engine");
    let name = chosen.and_then(|pair| Path::new(&pair[1]).file_name()?.to_str());
    name.unwrap_or_else(|| likely_engines(&stack.dir)[0])
}

/// The variable files among the arguments that followed `--`.
fn given_var_files(arguments: &[String]) -> Vec<String> {
    let mut found = Vec::new();
    let mut arguments = arguments.iter();

    while let Some(argument) = arguments.next() {
        match argument.trim_start_matches('-').strip_prefix("var-file") {
            Some("") => found.extend(arguments.next().cloned()),
            Some(rest) => found.extend(rest.strip_prefix('=').map(str::to_owned)),
            None => {}
        }
    }
    found
}
