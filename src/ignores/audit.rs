//! The audit of `ignore_changes`: every entry of a stack or a repository.

use rustc_hash::{FxHashMap, FxHashSet};

use super::baseline::{Baseline, BaselineEntry};
use super::entry::AuditedEntry;
use super::findings::{IgnoreFinding, ListJudge};
use super::{hidden, owners};
use crate::config::{Config, Module};
use crate::model::{Address, text};
use crate::provider::schema::Schema;
use crate::record::Record;
use crate::secrets::Redactor;
use crate::triage::Analysis;

#[derive(Clone, Debug, Default)]
pub struct Audit {
    /// Those of one resource stand together.
    pub entries: Vec<AuditedEntry>,
    /// What could not be read, and so is missing from the count.
    pub problems: Vec<String>,
}

pub struct Totals {
    pub entries: usize,
    pub resources: usize,
    /// The entries that are `all`.
    pub all: usize,
    pub without_owner: usize,
}

impl Audit {
    /// The entries of a stack. A module's blocks count once for each call of it.
    pub fn of_stack(config: &Config) -> Audit {
        let mut entries = Vec::new();
        for (prefix, module) in config.calls() {
            entries.extend(entries_of(config, prefix, module));
        }
        entries.sort_by(|a, b| text::natural_order(&a.address, &b.address));

        let problems = config.problems.iter();
        Audit {
            entries,
            problems: problems.map(|problem| problem.message.clone()).collect(),
        }
    }

    /// One audit for each folder of a tree, with the folder's name. Each block counts once.
    pub fn of_tree(config: &Config) -> Vec<(String, Audit)> {
        let mut audits = Vec::new();

        for module in config.modules() {
            let mut entries = entries_of(config, "", module);
            entries.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
            let Some(first) = entries.first() else {
                continue;
            };

            let (folder, _) = first.file.rsplit_once('/').unwrap_or_default();
            let folder = folder.to_owned();
            let problems = Vec::new();
            audits.push((folder, Audit { entries, problems }));
        }
        audits
    }

    /// Takes missing owners from the stored files, and flags the entries that still have none.
    pub fn with_owners(mut self, record: Option<&Record>, baseline: Option<&Baseline>) -> Audit {
        owners::fill(&mut self.entries, record, baseline);
        self
    }

    /// Adds what each entry hides in this plan, and flags those that hide nothing.
    pub fn against(mut self, analysis: &Analysis, config: &Config) -> Audit {
        hidden::fill(&mut self.entries, analysis, config);
        self
    }

    /// The entries as `ignore-changes.tsv` has them.
    pub fn lines(&self) -> impl Iterator<Item = BaselineEntry> {
        self.entries.iter().map(|entry| {
            BaselineEntry::new(&entry.address, &entry.attribute, &entry.owner, &entry.file)
        })
    }

    /// The entries that `baseline` lacks. One that is written twice must be counted twice.
    pub fn missing_from(&self, baseline: Option<&Baseline>) -> Vec<&AuditedEntry> {
        let mut allowed: FxHashMap<(String, String), usize> = FxHashMap::default();
        for line in baseline.iter().flat_map(|baseline| baseline.entries()) {
            let key = (line.address.clone(), line.attribute.clone());
            *allowed.entry(key).or_default() += 1;
        }

        let mut missing = Vec::new();
        for (entry, line) in self.entries.iter().zip(self.lines()) {
            match allowed.get_mut(&(line.address, line.attribute)) {
                Some(left) if *left > 0 => *left -= 1,
                _ => missing.push(entry),
            }
        }
        missing
    }

    pub fn totals(&self) -> Totals {
        let entries = || self.entries.iter();
        let resources: FxHashSet<_> = entries()
            .map(|entry| (&entry.address, &entry.file))
            .collect();

        Totals {
            entries: self.entries.len(),
            resources: resources.len(),
            all: entries()
                .filter(|entry| entry.has(IgnoreFinding::All))
                .count(),
            without_owner: entries()
                .filter(|entry| entry.has(IgnoreFinding::NoOwner))
                .count(),
        }
    }
}

/// The entries of one module, whose addresses start with `prefix`.
fn entries_of(config: &Config, prefix: &str, module: &Module) -> Vec<AuditedEntry> {
    let redactor = Redactor::default();
    let mut entries = Vec::new();

    for (name, block) in module.managed() {
        let written = config.ignored_by(block);
        if written.is_empty() {
            continue;
        }

        let mut judge = ListJudge::new(Schema::of(Address::type_of(name)), &written);
        for entry in &written {
            let mut audited =
                AuditedEntry::new(config, format!("{prefix}{name}"), entry, &redactor);
            audited.findings.extend(judge.judge(&entry.target));
            entries.push(audited);
        }
    }
    entries
}
