//! Command lines for the next step, ready to paste.

use std::path::Path;

use crate::files;
use crate::model::{Pattern, text};

#[derive(Clone, Debug, Default)]
pub struct Commands {
    /// The arguments that name the plans; none for standard input.
    pub plans: Vec<String>,
    /// `--dir`, `--record-file` and `--stack`, where they are needed.
    places: Vec<String>,
}

impl Commands {
    pub(super) fn in_places(
        dir: &Path,
        record_file: Option<&Path>,
        stack: Option<&str>,
    ) -> Commands {
        let options = [
            ("--dir", files::portable(dir)),
            (
                "--record-file",
                record_file.map(files::portable).unwrap_or_default(),
            ),
            (
                "--stack",
                Pattern::only(stack.unwrap_or_default()).to_string(),
            ),
        ];

        let mut places = Vec::new();
        for (option, value) in options {
            if !value.is_empty() {
                places.extend([option.to_owned(), value]);
            }
        }
        Commands {
            plans: Vec::new(),
            places,
        }
    }

    /// Whether they pick the stack out of an estate by its name.
    pub fn name_the_stack(&self) -> bool {
        self.places.iter().any(|word| word == "--stack")
    }

    pub fn on_plan(&self, command: &str) -> String {
        let line = line(command, self.places.iter().chain(&self.plans));
        match self.plans.is_empty() {
            true => format!("terraform show -json tfplan | {line}"),
            false => line,
        }
    }

    /// The triage again, with the code in another folder.
    pub fn in_folder(&self, dir: &str) -> String {
        let elsewhere = Commands {
            plans: self.plans.clone(),
            places: vec!["--dir".to_owned(), dir.to_owned()],
        };
        elsewhere.on_plan("")
    }

    /// For a reader on another machine, who has the repository but neither these paths nor the plan.
    pub fn for_elsewhere(&self, relative: impl Fn(&str) -> String) -> Commands {
        let plans = if self.plans.iter().any(|word| word == "--run") {
            self.plans.iter().map(|word| relative(word)).collect()
        } else if self.name_the_stack() {
            vec!["--run".to_owned()]
        } else {
            Vec::new()
        };

        Commands {
            plans,
            places: self.places.iter().map(|word| relative(word)).collect(),
        }
    }

    pub fn without_plan(&self, command: &str) -> String {
        self.with_arguments(command, &[])
    }

    /// A command that takes no plan, with these arguments.
    pub fn with_arguments(&self, command: &str, arguments: &[&str]) -> String {
        let places = self.places.iter().map(String::as_str);
        line(command, places.chain(arguments.iter().copied()))
    }
}

fn line(command: &str, arguments: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut line = format!("tftriage {command}").trim_end().to_owned();
    for argument in arguments {
        line.push(' ');
        line += &text::shell_word(argument.as_ref());
    }
    line
}
