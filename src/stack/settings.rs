//! `tftriage.toml`: stacks and standing rules.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use jiff::civil::Date;
use serde::{Deserialize, Deserializer};

use crate::files;
use crate::model::Pattern;
use crate::model::date::parse_date;
use crate::secrets::SecretRules;

pub const FILE_NAME: &str = "tftriage.toml";

/// What one file says, or what all the files above a stack add up to.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Settings {
    #[serde(rename = "stack")]
    pub stacks: Vec<StackDeclaration>,
    pub accept: Vec<AcceptRule>,
    pub unmanaged: Vec<UnmanagedRule>,
    pub secrets: SecretRules,
    /// The names of the rules and patterns that other stacks have too. One stack cannot call such
    /// a one unused.
    #[serde(skip)]
    pub shared: Vec<String>,
}

/// A `[[stack]]`.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StackDeclaration {
    pub name: Option<String>,
    /// From the file's own folder. It may be a pattern.
    #[serde(default)]
    pub dir: String,
    pub workspace: Option<String>,
    #[serde(default)]
    pub var_files: Vec<PathBuf>,
    #[serde(default)]
    pub env: BTreeMap<String, String>,
    pub owner: Option<String>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AcceptRule {
    pub stack: Option<Pattern>,
    pub address: Pattern,
    pub attribute: Option<Pattern>,
    #[serde(deserialize_with = "reason")]
    pub reason: String,
    #[serde(default, deserialize_with = "until")]
    pub until: Option<Date>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct UnmanagedRule {
    pub name: Option<Pattern>,
    pub id: Option<Pattern>,
    #[serde(rename = "type")]
    pub resource_type: Option<Pattern>,
    #[serde(deserialize_with = "reason")]
    pub reason: String,
    #[serde(default, deserialize_with = "until")]
    pub until: Option<Date>,
}

impl Settings {
    /// The one file in `folder`, which need not have any.
    pub fn of_folder(folder: &Path) -> Result<Settings> {
        let path = folder.join(FILE_NAME);
        let Some(text) = files::read_optional(&path)? else {
            return Ok(Settings::default());
        };

        let settings: Settings = toml::from_str(&text).map_err(|error| {
            let start = error.span().map_or(0, |span| span.start);
            let line = text
                .bytes()
                .take(start)
                .filter(|byte| *byte == b'\n')
                .count()
                + 1;
            let cause = error.message().trim_end_matches('.');
            anyhow!("{}:{line}: {cause}. Correct that line.", path.display())
        })?;

        for rule in &settings.unmanaged {
            ensure!(
                !rule.terms().is_empty(),
                "{}: an [[unmanaged]] rule would cover everything. Give it a name, an id or a type.",
                path.display()
            );
        }
        Ok(settings)
    }

    /// Adds the rules of a file further down.
    pub(super) fn add(&mut self, other: &Settings) {
        self.accept.extend(other.accept.iter().cloned());
        self.unmanaged.extend(other.unmanaged.iter().cloned());
        self.secrets.hide.extend(other.secrets.hide.iter().cloned());
        self.secrets.show.extend(other.secrets.show.iter().cloned());
    }

    /// Notes that all the rules so far are other stacks' too.
    pub(super) fn share_all(&mut self) {
        self.shared = self.accept.iter().map(AcceptRule::label).collect();
        let hide = self.secrets.hide.iter();
        self.shared
            .extend(hide.map(|pattern| hide_label(&pattern.to_string())));
    }
}

/// How a message names a `hide` pattern.
pub fn hide_label(pattern: &str) -> String {
    format!("the hide pattern {pattern}")
}

impl AcceptRule {
    pub fn matches(&self, address: &str, attribute: &str) -> bool {
        let covers_attribute = self
            .attribute
            .as_ref()
            .is_none_or(|pattern| pattern.matches(attribute));
        covers_attribute && self.address.matches(address)
    }

    /// How a message names it.
    pub fn label(&self) -> String {
        let mut label = format!("[[accept]] {}", self.address);
        if let Some(attribute) = &self.attribute {
            label += &format!(" {attribute}");
        }
        format!("{label} ({})", self.reason)
    }
}

impl UnmanagedRule {
    fn terms(&self) -> Vec<String> {
        let fields = [
            ("name", &self.name),
            ("id", &self.id),
            ("type", &self.resource_type),
        ];

        let mut terms = Vec::new();
        for (field, pattern) in fields {
            if let Some(pattern) = pattern {
                terms.push(format!("{field} {pattern}"));
            }
        }
        terms
    }

    /// How a message names it.
    pub fn label(&self) -> String {
        format!(
            "[[unmanaged]] {} ({})",
            self.terms().join(", "),
            self.reason
        )
    }
}

fn reason<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    let reason = String::deserialize(deserializer)?;
    if reason.trim().is_empty() {
        return Err(serde::de::Error::custom("the reason is empty"));
    }
    Ok(reason)
}

/// A TOML date, or one in quotes.
fn until<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Date>, D::Error> {
    let text = match toml::Value::deserialize(deserializer)? {
        toml::Value::String(text) => text,
        other => other.to_string(),
    };
    parse_date(&text)
        .map(Some)
        .map_err(serde::de::Error::custom)
}
