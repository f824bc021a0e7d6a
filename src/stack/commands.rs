//! Command lines for the next step, ready to paste.

use crate::model::text;

/// Makes commands that are ready to paste.
#[derive(Clone, Debug, Default)]
pub struct Commands {
    /// The arguments that name the plans; none for standard input.
    pub plans: Vec<String>,
    /// `--dir` and `--record-file`, where they are needed.
    pub places: Vec<String>,
}

impl Commands {
    pub fn on_plan(&self, command: &str) -> String {
        let pipe = if self.plans.is_empty() {
            "terraform show -json tfplan | "
        } else {
            ""
        };
        format!(
            "{pipe}{}",
            line(command, self.places.iter().chain(&self.plans))
        )
    }

    /// The triage again, with the source in another folder.
    pub fn in_folder(&self, dir: &str) -> String {
        Commands {
            plans: self.plans.clone(),
            places: vec!["--dir".to_owned(), dir.to_owned()],
        }
        .on_plan("")
    }

    /// A command that takes no plan, with these arguments.
    pub fn with_arguments(&self, command: &str, arguments: &[&str]) -> String {
        line(
            command,
            self.places
                .iter()
                .map(String::as_str)
                .chain(arguments.iter().copied()),
        )
    }

    pub fn without_plan(&self, command: &str) -> String {
        line(command, &self.places)
    }
}

fn line(command: &str, arguments: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let words = arguments
        .into_iter()
        .map(|word| format!(" {}", text::shell_word(word.as_ref())));
    format!("tftriage {command}").trim_end().to_owned() + &words.collect::<String>()
}
