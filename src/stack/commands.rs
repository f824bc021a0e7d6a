//! Command lines for the next step, ready to paste.

use std::env;
use std::path::{Path, PathBuf};

use super::declared::path_from;
use crate::files;
use crate::model::{Pattern, text};

#[derive(Clone, Debug, Default)]
pub struct Commands {
    /// The arguments that name the plans; none for standard input.
    pub plans: Vec<String>,
    /// `--dir`, `--record-file` and `--stack`, where they are needed.
    places: Vec<String>,
    /// The stack's own folder, in which the engine is run.
    pub folder: String,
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
            folder: files::portable(dir),
        }
    }

    /// The same commands, for a stack whose own folder is not `--dir`.
    pub(super) fn with_folder(self, folder: &Path) -> Commands {
        Commands {
            folder: files::portable(folder),
            ..self
        }
    }

    /// Whether they pick the stack out of an estate by its name.
    pub fn name_the_stack(&self) -> bool {
        self.places.iter().any(|word| word == "--stack")
    }

    /// The same commands for a reader who is somewhere else, and the top of their repository.
    ///
    /// Their paths are from that top, or absolute if there is none. Where the plans are not to be
    /// had again, as from a pipe or a CI job, they make new ones.
    pub fn for_any_folder(&self) -> (Commands, Option<PathBuf>) {
        let dir = resolved(Path::new(self.place("--dir").unwrap_or(".")));
        let top = dir.ancestors().find_map(files::git::top_of);
        let from_top = |path: &Path| {
            let path = resolved(path);
            let inside = top.as_ref().and_then(|top| path.strip_prefix(top).ok());
            inside.unwrap_or(&path).to_owned()
        };

        let record_file = self
            .place("--record-file")
            .map(|file| from_top(Path::new(file)));
        let mut commands = Commands::in_places(&from_top(&dir), record_file.as_deref(), None);
        if let Some(pattern) = self.place("--stack") {
            commands
                .places
                .extend(["--stack", pattern].map(str::to_owned));
        }

        if !self.has_plans_at_hand() {
            commands.plans = self.planning_again().plans;
            return (commands, top);
        }

        for word in &self.plans {
            if word.starts_with("--") {
                commands.plans.push(word.clone());
            } else {
                let path = from_top(Path::new(word));
                commands.plans.push(path_from(Path::new(""), &path));
            }
        }
        (commands, top)
    }

    /// The value of `--dir`, `--record-file` or `--stack`, if they have that option.
    fn place(&self, option: &str) -> Option<&str> {
        let mut pairs = self.places.chunks(2);
        pairs.find(|pair| pair[0] == option).map(|pair| &*pair[1])
    }

    fn has_plans_at_hand(&self) -> bool {
        let is_saved = |word: &String| !word.starts_with("/dev/") && Path::new(word).exists();
        let is_ci = ["CI", "TF_BUILD"]
            .iter()
            .any(|name| env::var_os(name).is_some());
        self.plans.first().is_some_and(is_saved) && !is_ci
    }

    /// The same commands with `--run`, in place of any saved plans.
    pub fn planning_again(&self) -> Commands {
        let mut commands = self.clone();
        if !self.plans.iter().any(|word| word == "--run") {
            commands.plans = vec!["--run".to_owned()];
        }
        commands
    }

    /// A command that reads the same plans again.
    pub fn on_plan(&self, command: &str) -> String {
        let line = line(command, self.places.iter().chain(&self.plans));
        if self.plans.is_empty() {
            format!("terraform show -json tfplan | {line}")
        } else {
            line
        }
    }

    /// The triage again, with the code in another folder.
    pub fn in_folder(&self, dir: &str) -> String {
        let elsewhere = Commands {
            places: vec!["--dir".to_owned(), dir.to_owned()],
            ..self.clone()
        };
        elsewhere.on_plan("")
    }

    /// The same commands for a reader on another machine, who has the repository but neither these
    /// paths nor the plan.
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
            folder: relative(&self.folder),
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

/// An absolute path with no links in it. Its last parts need not exist.
fn resolved(path: &Path) -> PathBuf {
    match (path.canonicalize(), path.file_name()) {
        (Ok(real), _) => real,
        (Err(_), Some(name)) => resolved(files::folder_of(path)).join(name),
        (Err(_), None) => path.to_owned(),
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
