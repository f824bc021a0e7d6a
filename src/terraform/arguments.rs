//! What the arguments of `plan` say, read as Terraform reads them.

use std::path::PathBuf;

use crate::config::Environment;

/// The options that can take the next argument as their value.
const WITH_VALUE: [&str; 2] = ["var", "var-file"];
const TARGETING: [&str; 4] = ["target", "exclude", "target-file", "exclude-file"];

/// Go's spellings of false.
const FALSE: [&str; 6] = ["0", "f", "F", "false", "FALSE", "False"];

struct PlanOption {
    name: String,
    value: Option<String>,
}

/// All the options that a `plan` gets, weakest first.
pub struct PlanArguments(Vec<PlanOption>);

impl PlanArguments {
    /// The options that a plan gets: first those that the engine takes from `TF_CLI_ARGS`, and then
    /// `given`.
    pub fn new(environment: &Environment, given: &[&str]) -> PlanArguments {
        let mut words = Vec::new();
        for name in ["TF_CLI_ARGS_plan", "TF_CLI_ARGS"] {
            let line = environment
                .env
                .get(name)
                .cloned()
                .or_else(|| std::env::var(name).ok());
            words.extend(shlex::split(&line.unwrap_or_default()).unwrap_or_default());
        }
        words.extend(given.iter().map(|word| word.to_string()));

        let mut options = Vec::new();
        let mut words = words.iter();
        while let Some(word) = words.next() {
            let Some(option) = word.strip_prefix("--").or(word.strip_prefix('-')) else {
                continue;
            };
            let (name, value) = match option.split_once('=') {
                Some((name, value)) => (name, Some(value)),
                None if WITH_VALUE.contains(&option) => (option, words.next().map(String::as_str)),
                None => (option, None),
            };
            options.push(PlanOption {
                name: name.to_owned(),
                value: value.map(str::to_owned),
            });
        }
        PlanArguments(options)
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|option| option.name == name)
    }

    /// Whether an option such as `-refresh` is on, if it is given. Of several, the last one counts.
    fn flag(&self, name: &str) -> Option<bool> {
        let option = self.0.iter().rfind(|option| option.name == name)?;
        Some(
            option
                .value
                .as_deref()
                .is_none_or(|value| !FALSE.contains(&value)),
        )
    }

    fn values<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        let named = self.0.iter().filter(move |option| option.name == name);
        named.filter_map(|option| option.value.as_deref())
    }

    pub fn is_refresh_only(&self) -> bool {
        self.flag("refresh-only") == Some(true)
    }

    /// Whether every object is read. `-minimal-refresh` passes over those with no change.
    pub fn refreshes(&self) -> bool {
        self.flag("refresh") != Some(false) && self.flag("minimal-refresh") != Some(true)
    }

    pub fn is_targeted(&self) -> bool {
        TARGETING.iter().any(|name| self.has(name))
    }

    pub fn var_files(&self) -> Vec<PathBuf> {
        self.values("var-file").map(PathBuf::from).collect()
    }

    /// The names and values that `-var` gives.
    pub fn variables(&self) -> Vec<(String, String)> {
        let assignments = self.values("var").filter_map(|given| given.split_once('='));
        assignments
            .map(|(name, value)| (name.to_owned(), value.to_owned()))
            .collect()
    }

    /// `-var` and `-var-file`, spelled for another command.
    pub fn variable_options(&self) -> Vec<String> {
        let mut spelled = Vec::new();
        for option in &self.0 {
            if WITH_VALUE.contains(&option.name.as_str())
                && let Some(value) = &option.value
            {
                spelled.push(format!("-{}={value}", option.name));
            }
        }
        spelled
    }
}

/// An argument as it may be printed: a value given with `-var` can be a secret.
pub fn without_value(argument: &str) -> String {
    let assignment = argument
        .trim_start_matches("--var=")
        .trim_start_matches("-var=");
    match assignment.split_once('=') {
        Some((name, value)) if !name.starts_with('-') => {
            format!("{}VALUE", &argument[..argument.len() - value.len()])
        }
        _ => argument.to_owned(),
    }
}
