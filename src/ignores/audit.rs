//! The audit of `ignore_changes`: every entry, its owner, and what is wrong with it.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use strum::VariantNames;

use super::baseline::{Baseline, BaselineEntry};
use crate::config::Config;
use crate::config::lifecycle::{IgnoreEntry, Target};
use crate::filter::{Field, Filterable};
use crate::hcl::syntax::{self, Dialect, Ownership};
use crate::model::path::Segment;
use crate::model::{Address, Path, Slot, Step, Value, text};
use crate::plan::Change;
use crate::provider::SHARED_MAPS;
use crate::provider::schema::Schema;
use crate::record::Record;
use crate::secrets::{Redactor, SafeText};
use crate::trace::{Evaluator, Locator, Presence, agrees};
use crate::triage::{Analysis, Reason, Row};

crate::model::words! {
    /// What is wrong with an `ignore_changes` entry.
    pub enum Finding { Rejected, IgnoresNothing, Duplicate, All, WholeMap, HidesNothing, NoOwner }
}

impl Finding {
    /// Whether the entry has no effect of its own, whatever the plan.
    fn makes_the_entry_useless(self) -> bool {
        matches!(
            self,
            Finding::Rejected | Finding::IgnoresNothing | Finding::Duplicate
        )
    }
}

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
    /// The entry's line, and where the entry is in it.
    pub excerpt: (String, Range<usize>),
    /// Each with what to do about it.
    pub findings: Vec<(Finding, String)>,
    /// The drift that it hides in a given plan.
    pub hides: Vec<Row>,
    target: Target,
    /// That of its resource.
    schema: Schema,
    takes_comments: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Audit {
    pub entries: Vec<AuditedEntry>,
    /// What could not be read, and so is missing from the count.
    pub problems: Vec<String>,
}

impl Audit {
    /// A module's blocks count once for each call of it.
    pub fn of_stack(config: &Config) -> Audit {
        let mut audit = Audit::of(config, config.calls());
        audit
            .entries
            .sort_by(|a, b| text::natural_order(&a.address, &b.address));
        audit
    }

    /// Each block counts once. There is one audit for each folder, with its name.
    pub fn of_tree(config: &Config) -> Vec<(String, Audit)> {
        let audits = config.modules().iter().filter_map(|module| {
            let mut entries = Audit::of(config, [("", module)].into_iter()).entries;
            entries.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
            let folder = entries
                .first()?
                .file
                .rsplit_once('/')
                .map_or("", |(folder, _)| folder)
                .to_owned();
            Some((
                folder,
                Audit {
                    entries,
                    problems: Vec::new(),
                },
            ))
        });
        audits.collect()
    }

    fn of<'s>(
        config: &Config,
        modules: impl Iterator<Item = (&'s str, &'s crate::config::Module)>,
    ) -> Audit {
        let (mut entries, redactor) = (Vec::new(), Redactor::default());
        for (prefix, module) in modules {
            for (name, block) in module.managed() {
                let written = config.ignored_by(block);
                let mut earlier = FxHashSet::default();
                let all: FxHashSet<String> =
                    written.iter().map(|entry| loosely(&entry.target)).collect();
                for entry in &written {
                    let mut ignore =
                        AuditedEntry::new(config, format!("{prefix}{name}"), entry, &redactor);
                    ignore.findings.extend(finding(
                        &entry.target,
                        ignore.schema,
                        !earlier.insert(loosely(&entry.target)),
                        &all,
                    ));
                    entries.push(ignore);
                }
            }
        }
        Audit {
            entries,
            problems: config
                .problems
                .iter()
                .map(|problem| problem.message.clone())
                .collect(),
        }
    }

    /// Takes missing owners from the record, and flags the entries that still have none.
    pub fn with_owners(mut self, record: Option<&Record>, count: Option<&Baseline>) -> Audit {
        let mut recorded: FxHashMap<String, Vec<_>> = FxHashMap::default();
        for entry in record
            .iter()
            .flat_map(|record| &record.entries)
            .filter(|entry| !entry.user.owner.is_empty())
        {
            recorded
                .entry(Address::parse(&entry.address).block())
                .or_default()
                .push(entry);
        }
        let counted: FxHashMap<_, _> = count
            .iter()
            .flat_map(|count| count.entries())
            .map(|line| (line.key(), &*line.owner))
            .collect();
        for ignore in self
            .entries
            .iter_mut()
            .filter(|ignore| ignore.owner.is_empty())
        {
            let mut decided = recorded.get(&ignore.address).into_iter().flatten();
            let owner = decided
                .find(|entry| {
                    ignore
                        .target
                        .covers(ignore.schema, &entry.attribute.path().0)
                })
                .map(|entry| &*entry.user.owner);
            // Where a comment is possible, the count's cell may only be what is left of a deleted one.
            let typed = counted
                .get(&(&*ignore.address, &*ignore.attribute))
                .copied()
                .filter(|_| !ignore.takes_comments);
            ignore.owner = text::unguarded(owner.or(typed).unwrap_or_default()).to_owned();
            if ignore.owner.is_empty() {
                let advice = if ignore.takes_comments {
                    "add `# owner: NAME` to its line"
                } else {
                    "name one in ignore-changes.tsv"
                };
                ignore.findings.push((
                    Finding::NoOwner,
                    format!("nothing says who changes it: {advice}"),
                ));
            }
        }
        self
    }

    /// Adds what each entry hides in this plan, and flags those that hide nothing.
    pub fn against(mut self, analysis: &Analysis, config: &Config) -> Audit {
        let mut hidden: FxHashMap<String, Vec<Row>> = FxHashMap::default();
        for row in analysis
            .rows()
            .into_iter()
            .filter(|row| row.reason == Reason::Ignored)
        {
            hidden
                .entry(Address::parse(&row.address).block())
                .or_default()
                .push(row);
        }
        let mut instances: FxHashMap<String, Vec<&Change>> = FxHashMap::default();
        for change in analysis
            .plans
            .main()
            .changes
            .iter()
            .filter(|change| !change.before.value.is_null())
        {
            instances
                .entry(Address::parse(&change.address).block())
                .or_default()
                .push(change);
        }
        let evaluator = Evaluator::new(config, &analysis.variables);
        for ignore in &mut self.entries {
            let rows = hidden.get(&ignore.address).into_iter().flatten();
            ignore.hides = rows
                .filter(|row| ignore.target.covers(ignore.schema, &row.attribute.path().0))
                .cloned()
                .collect();
            let narrower: Vec<String> = ignore.hides.iter().map(Row::ignore_entry).collect();
            for (_, advice) in ignore.findings.iter_mut().filter(|(finding, _)| {
                matches!(finding, Finding::WholeMap | Finding::All) && !narrower.is_empty()
            }) {
                let unique: std::collections::BTreeSet<&String> = narrower.iter().collect();
                *advice += &format!(
                    "; today {} would do",
                    text::some_of(&Vec::from_iter(unique), 4)
                );
            }
            let works = !ignore
                .findings
                .iter()
                .any(|(finding, _)| finding.makes_the_entry_useless());
            if let Some(instances) = instances
                .get(&ignore.address)
                .filter(|_| works && ignore.hides.is_empty() && analysis.coverage.refreshed)
            {
                ignore
                    .findings
                    .extend(idle(&ignore.target, instances, &evaluator));
                ignore.findings.sort();
            }
        }
        self
    }

    pub fn lines(&self) -> impl Iterator<Item = BaselineEntry> {
        self.entries.iter().map(|ignore| {
            BaselineEntry::new(
                &ignore.address,
                &ignore.attribute,
                &ignore.owner,
                &ignore.file,
            )
        })
    }

    /// The entries that `count` lacks.
    pub fn missing_from(&self, count: Option<&Baseline>) -> Vec<&AuditedEntry> {
        let mut allowed: FxHashMap<(String, String), usize> = FxHashMap::default();
        count
            .iter()
            .flat_map(|count| count.entries())
            .for_each(|line| {
                *allowed
                    .entry((line.address.clone(), line.attribute.clone()))
                    .or_default() += 1
            });
        let is_new = |(_, line): &(&AuditedEntry, BaselineEntry)| match allowed
            .get_mut(&(line.address.clone(), line.attribute.clone()))
        {
            Some(left) if *left > 0 => {
                *left -= 1;
                false
            }
            _ => true,
        };
        self.entries
            .iter()
            .zip(self.lines())
            .filter(is_new)
            .map(|(ignore, _)| ignore)
            .collect()
    }

    /// Entries, resources, `all`, and entries without an owner.
    pub fn totals(&self) -> [(&'static str, usize); 4] {
        let resources: FxHashSet<_> = self
            .entries
            .iter()
            .map(|ignore| (&ignore.address, &ignore.file))
            .collect();
        let having = |finding| {
            self.entries
                .iter()
                .filter(|ignore| ignore.has(finding))
                .count()
        };
        [
            ("entries", self.entries.len()),
            ("resources", resources.len()),
            ("all", having(Finding::All)),
            ("without_owner", having(Finding::NoOwner)),
        ]
    }
}

impl AuditedEntry {
    fn new(
        config: &Config,
        address: String,
        entry: &IgnoreEntry,
        redactor: &Redactor,
    ) -> AuditedEntry {
        let file = config.file(entry.span).expect("an entry is in a file");
        // A line of JSON can be the whole file.
        let around = if file.dialect == Dialect::Native {
            syntax::line_around(&file.text, entry.span.start)
        } else {
            entry.span.range()
        };
        let safe = |text: &str| redactor.scrub_to_one_line(text);
        let end = entry.span.end.min(around.end);
        let (lead, own) = (
            safe(file.text[around.start..entry.span.start].trim_start()),
            safe(&file.text[entry.span.start..end]),
        );
        AuditedEntry {
            stack: String::new(),
            schema: Schema::of(Address::parse(&address).resource_type()),
            address,
            attribute: safe(&entry.target.spelling()),
            owner: config
                .comment_on(entry)
                .map(safe)
                .unwrap_or_default()
                .to_string(),
            file: file.name.clone(),
            line: file.line(entry.span.start),
            excerpt: (
                [&*lead, &own, &safe(&file.text[end..around.end])].concat(),
                lead.len()..lead.len() + own.len(),
            ),
            findings: Vec::new(),
            hides: Vec::new(),
            target: entry.target.clone(),
            takes_comments: file.dialect == Dialect::Native
                && matches!(file.ownership, Ownership::Own | Ownership::Shared),
        }
    }

    pub fn has(&self, finding: Finding) -> bool {
        self.findings.iter().any(|(own, _)| *own == finding)
    }

    pub fn finding_names(&self) -> String {
        self.findings
            .iter()
            .map(|(finding, _)| finding.into())
            .collect::<Vec<&str>>()
            .join(",")
    }
}

/// A spelling in which `b[0]` and `b["0"]` are one.
fn loosely(target: &Target) -> String {
    target.spelling().replace('"', "")
}

fn finding(
    target: &Target,
    schema: Schema,
    is_repeat: bool,
    siblings: &FxHashSet<String>,
) -> Option<(Finding, String)> {
    let parts = match target {
        Target::All => {
            return Some((
                Finding::All,
                "no change to this resource will ever show: list the attributes".to_owned(),
            ));
        }
        Target::Rejected(_) => {
            return Some((
                Finding::Rejected,
                "Terraform refuses this form: write a bare attribute, or `ignore_changes = all`"
                    .to_owned(),
            ));
        }
        Target::Path(parts) => parts,
    };
    let mut prefixes =
        (1..parts.len()).map(|length| loosely(&Target::Path(parts[..length].to_vec())));
    if let Some(meant) = target.with_brackets(schema) {
        Some((
            Finding::IgnoresNothing,
            format!(
                "a dot does not reach into a map: write {}",
                meant.spelling()
            ),
        ))
    } else if is_repeat {
        Some((
            Finding::Duplicate,
            "the list already has it: take one out".to_owned(),
        ))
    } else if let Some(wider) = prefixes.find(|prefix| siblings.contains(prefix)) {
        Some((
            Finding::Duplicate,
            format!("{wider} already covers it: take one out"),
        ))
    } else {
        let is_map =
            matches!(parts.last(), Some(Segment::Name(name)) if SHARED_MAPS.contains(&&**name));
        is_map.then(|| {
            (
                Finding::WholeMap,
                format!(
                    "it hides every key, the code's own too: name the keys, as {}[\"Key\"]",
                    target.spelling()
                ),
            )
        })
    }
}

/// The flaw of an entry that hides no drift. It may still hide a difference that the state has absorbed.
fn idle(
    target: &Target,
    instances: &[&Change],
    evaluator: &Evaluator,
) -> Option<(Finding, String)> {
    let parts = if let Target::Path(parts) = target {
        &parts[..]
    } else {
        &[]
    };
    let step = |part: &Segment<'static>| match part {
        Segment::Name(key) | Segment::Key(key) => Step::Key(key.clone()),
        Segment::Index(index) | Segment::Added(index) => Step::Index(Slot {
            planned: Some(*index),
            ..Slot::default()
        }),
    };
    let steps: Vec<Step> = parts.iter().map(step).collect();
    let mut is_proven = !steps.is_empty();
    for instance in instances {
        let object = instance.before.value.value();
        if steps
            .first()
            .is_some_and(|root| *root.planned_in(&object) == Value::Absent)
        {
            return Some((
                Finding::IgnoresNothing,
                "the resource has no such attribute: check its spelling".to_owned(),
            ));
        }
        let body = evaluator.resource(&Address::parse(&instance.address), &|name| {
            object.get(name) != &Value::Absent
        })?;
        let (located, live) = (
            Locator::default().locate(&body, &object, &steps),
            Path::planned_in(&steps, &object),
        );
        match (located.end, located.last()) {
            (Presence::Found, written) if !agrees(written, live) => return None,
            (Presence::Found, written) => {
                is_proven &= written
                    .scalar()
                    .is_some_and(|value| !value.is_null_or_absent())
            }
            (end, _) => is_proven &= end == Presence::Missing && live.is_empty() && steps.len() > 1,
        }
    }
    let advice = if is_proven {
        "it hides nothing now, and could go"
    } else {
        "it hides no drift now, and could go: plan once without it to be sure"
    };
    Some((Finding::HidesNothing, advice.to_owned()))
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
            Field::Finding => Finding::VARIANTS.to_vec(),
            _ => Vec::new(),
        }
    }

    fn values(&self, field: Field) -> Vec<&str> {
        match field {
            Field::Address => vec![&self.address],
            Field::Attribute => vec![&self.attribute],
            Field::Type => vec![Address::parse(&self.address).resource_type()],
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
