//! One `ignore_changes` entry, with all that the audit says of it.

use std::ops::Range;

use strum::VariantNames;

use super::findings::{Advised, IgnoreFinding};
use crate::config::lifecycle::{IgnoreEntry, IgnoreTarget};
use crate::config::{Config, IgnoreIndex};
use crate::filter::{Field, Filterable};
use crate::hcl::syntax::{self, Dialect, File, Ownership, Span};
use crate::model::Address;
use crate::provider::schema::Schema;
use crate::secrets::{Redactor, SafeText};
use crate::triage::Row;

#[derive(Clone, Debug)]
pub struct AuditedEntry {
    /// Empty, unless the audit is of several stacks.
    pub stack: String,
    /// With module calls, and no instance keys.
    pub address: String,
    pub attribute: SafeText,
    pub owner: String,
    pub file: String,
    pub line: usize,
    pub excerpt: Excerpt,
    pub findings: Vec<Advised>,
    /// The drift that it hides in a given plan.
    pub hides: Vec<Row>,
    pub(super) target: IgnoreTarget,
    /// Whether the team can write a comment beside it, which JSON and downloaded code rule out.
    pub(super) takes_comments: bool,
}

/// An entry's line of code, safe to print.
#[derive(Clone, Debug)]
pub struct Excerpt {
    pub line: String,
    /// Where the entry is in the line.
    pub entry: Range<usize>,
}

impl AuditedEntry {
    pub(super) fn new(
        config: &Config,
        address: String,
        entry: &IgnoreEntry,
        redactor: &Redactor,
    ) -> AuditedEntry {
        let file = config.file(entry.span).expect("an entry is in a file");
        let owner = config.comment_on(entry).unwrap_or_default();
        let is_teams_code = matches!(file.ownership, Ownership::Own | Ownership::Shared);

        AuditedEntry {
            stack: String::new(),
            address,
            attribute: redactor.scrub_to_one_line(&entry.target.spelling()),
            owner: redactor.scrub_to_one_line(owner).to_string(),
            file: file.name.clone(),
            line: file.line(entry.span.start),
            excerpt: Excerpt::of(file, entry.span, redactor),
            findings: Vec::new(),
            hides: Vec::new(),
            target: entry.target.clone(),
            takes_comments: file.dialect == Dialect::Native && is_teams_code,
        }
    }

    pub fn has(&self, finding: IgnoreFinding) -> bool {
        self.findings.iter().any(|(own, _)| *own == finding)
    }

    pub fn finding_names(&self) -> String {
        self.values(Field::Finding).join(",")
    }
}

/// Splits the entries by resource, each with the index of its list.
pub(super) fn by_resource(
    entries: &mut [AuditedEntry],
) -> impl Iterator<Item = (&mut [AuditedEntry], IgnoreIndex)> {
    let lists = entries.chunk_by_mut(|a, b| a.address == b.address);

    lists.map(|list| {
        let schema = Schema::of(Address::type_of(&list[0].address));
        let index = IgnoreIndex::new(schema, list.iter().map(|entry| &entry.target));
        (list, index)
    })
}

impl Excerpt {
    fn of(file: &File, span: Span, redactor: &Redactor) -> Excerpt {
        // A line of JSON can be the whole file.
        let around = match file.dialect {
            Dialect::Native => syntax::line_around(&file.text, span.start),
            _ => span.range(),
        };
        let end = span.end.min(around.end);

        let before = redactor.scrub_to_one_line(file.text[around.start..span.start].trim_start());
        let entry = redactor.scrub_to_one_line(&file.text[span.start..end]);
        let after = redactor.scrub_to_one_line(&file.text[end..around.end]);

        Excerpt {
            line: format!("{before}{entry}{after}"),
            entry: before.len()..before.len() + entry.len(),
        }
    }
}

impl Filterable for AuditedEntry {
    const FIELDS: &[Field] = &[
        Field::Address,
        Field::Attribute,
        Field::Type,
        Field::Module,
        Field::Stack,
        Field::Owner,
        Field::File,
        Field::Finding,
    ];

    fn choices(field: Field) -> Vec<&'static str> {
        match field {
            Field::Finding => IgnoreFinding::VARIANTS.to_vec(),
            _ => Vec::new(),
        }
    }

    fn values(&self, field: Field) -> Vec<&str> {
        match field {
            Field::Address => vec![&self.address],
            Field::Attribute => vec![&self.attribute],
            Field::Type => vec![Address::type_of(&self.address)],
            Field::Module => vec![Address::parse(&self.address).module()],
            Field::Owner => vec![&self.owner],
            Field::File => vec![&self.file],
            Field::Finding => self
                .findings
                .iter()
                .map(|(finding, _)| finding.into())
                .collect(),
            _ => Vec::new(),
        }
    }
}
