//! `tftriage.toml`: standing rules.

use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use jiff::civil::Date;
use serde::{Deserialize, Deserializer};

use crate::files;
use crate::model::Pattern;
use crate::model::date::parse_date;
use crate::secrets::SecretRules;

pub const FILE_NAME: &str = "tftriage.toml";

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Settings {
    pub accept: Vec<AcceptRule>,
    pub unmanaged: Vec<UnmanagedRule>,
    pub secrets: SecretRules,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AcceptRule {
    pub address: Pattern,
    pub attribute: Option<Pattern>,
    #[serde(deserialize_with = "reason")]
    pub reason: String,
    #[serde(default, deserialize_with = "until")]
    pub until: Option<Date>,
}

#[derive(Debug, Deserialize)]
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
    pub fn load(dir: &Path) -> Result<Settings> {
        let path = dir.join(FILE_NAME);
        let Some(text) = files::read_optional(&path)? else {
            return Ok(Settings::default());
        };
        let settings: Settings = toml::from_str(&text).map_err(|error| {
            let line = text
                .bytes()
                .take(error.span().map_or(0, |span| span.start))
                .filter(|byte| *byte == b'\n')
                .count()
                + 1;
            anyhow!(
                "{}:{line}: {}. Correct that line.",
                path.display(),
                error.message().trim_end_matches('.')
            )
        })?;
        ensure!(
            settings.unmanaged.iter().all(|rule| rule.name.is_some()
                || rule.id.is_some()
                || rule.resource_type.is_some()),
            "{}: an [[unmanaged]] rule would cover everything. Give it a name, an id or a type.",
            path.display()
        );
        Ok(settings)
    }
}

impl AcceptRule {
    pub fn matches(&self, address: &str, attribute: &str) -> bool {
        self.attribute
            .as_ref()
            .is_none_or(|pattern| pattern.matches(attribute))
            && self.address.matches(address)
    }

    pub fn label(&self) -> String {
        let attribute = self
            .attribute
            .as_ref()
            .map(|pattern| format!(" {pattern}"))
            .unwrap_or_default();
        format!("[[accept]] {}{attribute} ({})", self.address, self.reason)
    }
}

impl UnmanagedRule {
    pub fn label(&self) -> String {
        let terms = [
            ("name", &self.name),
            ("id", &self.id),
            ("type", &self.resource_type),
        ];
        let terms: Vec<_> = terms
            .iter()
            .filter_map(|(field, pattern)| Some(format!("{field} {}", pattern.as_ref()?)))
            .collect();
        format!("[[unmanaged]] {} ({})", terms.join(", "), self.reason)
    }
}

fn reason<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    let reason = String::deserialize(deserializer)?;
    if reason.trim().is_empty() {
        Err(serde::de::Error::custom("the reason is empty"))
    } else {
        Ok(reason)
    }
}

fn until<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Date>, D::Error> {
    let text = match toml::Value::deserialize(deserializer)? {
        toml::Value::String(text) => text,
        other => other.to_string(),
    };
    parse_date(&text)
        .map(Some)
        .map_err(serde::de::Error::custom)
}
