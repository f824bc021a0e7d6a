//! What else an `ignore_changes` entry would cover.
//!
//! Say `module.team["pay"].vault_role.this policies` is decided `ignore`:
//!
//! ```text
//! who else has the block         what is known of it                      the entry is
//! module.team["web"]             no row for policies in this plan         written, and web is named
//! module.team["web"]             a row that is not decided ignore         withheld
//! module.team["web"]             nothing, since the plan has -target      withheld
//! dev.tfvars, another folder     such a row in its record                 withheld
//! dev.tfvars, another folder     no such row, or no record                written, and it is named
//! ```

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::config::Config;
use crate::files;
use crate::fix::environments::{Links, Neighbours};
use crate::fix::intent::needs_attention;
use crate::fix::withheld::Withheld;
use crate::hcl::syntax::{Block, Span};
use crate::model::date::today;
use crate::model::{self, Address, path, text};
use crate::plan::{Action, Extent};
use crate::record::{Entry, store};
use crate::triage::{Analysis, Decision, Diagnosis, Reason, Row, Status};

/// The most instances and environments that a remark names.
const NAMED: usize = 5;

/// All that may share a resource block with a row.
pub struct EntryReach<'r> {
    pub analysis: &'r Analysis<'r>,
    pub config: &'r Config,
    /// The plan's rows, with their decisions.
    pub rows: &'r [Row],
    /// The stack's own record. Those of other environments are named like it.
    pub record: &'r Path,
    /// Words for each other environment of the folder.
    pub environments: BTreeSet<String>,
    pub neighbours: &'r Neighbours<'r>,
    pub links: &'r Links,
    pub by_block: OnceCell<FxHashMap<Span, InPlan>>,
}

/// What the plan has of one resource block.
#[derive(Clone, Default)]
pub struct InPlan {
    /// The addresses of its instances, safe to print.
    instances: Vec<String>,
    open_rows: Vec<UnignoredRow>,
}

/// A row that nobody has decided to ignore.
#[derive(Clone)]
struct UnignoredRow {
    name: String,
    attribute: model::AttributePath,
}

/// Everything that has one resource block.
pub struct BlockUsers {
    file: String,
    instances: Vec<String>,
    /// Words for the other environments and folders.
    elsewhere: Vec<String>,
    /// Those of this plan, and those in the records of the other environments and folders.
    open_rows: Vec<UnignoredRow>,
    /// Why not all of them can be seen, if so.
    blind_spot: Option<Withheld>,
}

impl EntryReach<'_> {
    pub fn users_of(&self, resource: &Block) -> BlockUsers {
        let by_block = self.by_block.get_or_init(|| self.plan_by_block());
        let in_plan = by_block.get(&resource.span).cloned().unwrap_or_default();
        let file = self.config.file(resource.span);

        let mut users = BlockUsers {
            file: file.map_or(String::new(), |file| file.name.clone()),
            instances: in_plan.instances,
            elsewhere: Vec::from_iter(self.environments.iter().cloned()),
            open_rows: in_plan.open_rows,
            blind_spot: None,
        };

        if file.is_some_and(|file| self.links.is_linked(file)) {
            users.blind_spot = Some(Withheld::Linked);
        } else if self.analysis.coverage.extent != Extent::Whole
            && may_repeat(self.config, resource)
        {
            users.blind_spot = Some(Withheld::InstancesNotPlanned);
        }

        for record in records_like(self.record, files::folder_of(self.record)) {
            if record.file_name() != self.record.file_name() {
                self.add_recorded(&record, self.config, resource, &mut users);
            }
        }
        for (folder, config) in self.neighbours.with_block(resource) {
            users.elsewhere.push(format!("the folder {folder}"));
            for record in records_like(self.record, &config.dir) {
                self.add_recorded(&record, config, resource, &mut users);
            }
        }
        users
    }

    fn plan_by_block(&self) -> FxHashMap<Span, InPlan> {
        let block_of = |address: &str| self.config.block(&Address::parse(address));
        let mut by_block: FxHashMap<Span, InPlan> = FxHashMap::default();

        for change in &self.analysis.plans.main().changes {
            if change.action != Action::Delete
                && let Some(block) = block_of(&change.address)
            {
                let address = self.analysis.redactor.address(&change.address);
                let instances = &mut by_block.entry(block.span).or_default().instances;
                instances.push(address.to_string());
            }
        }

        for row in self.rows.iter().filter(|row| must_stay_in_sight(row)) {
            if let Some(block) = block_of(&row.address) {
                let open_rows = &mut by_block.entry(block.span).or_default().open_rows;
                open_rows.push(UnignoredRow {
                    name: row.name(),
                    attribute: model::AttributePath::new(row.attribute.to_string()),
                });
            }
        }
        by_block
    }

    /// Adds the open rows that another stack's record has for the block. `config` is that stack's code.
    fn add_recorded(&self, path: &Path, config: &Config, resource: &Block, users: &mut BlockUsers) {
        let file = self.config.files.name(path);
        let Ok(record) = store::load(path) else {
            users.blind_spot = Some(Withheld::UnreadableRecord(file));
            return;
        };

        for line in record.iter().flat_map(|record| &record.entries) {
            let block = config.block(&Address::parse(&line.address));
            if is_open(line) && block.is_some_and(|block| block.span == resource.span) {
                let name = self.analysis.redactor.scrub_to_one_line(&line.name());
                users.open_rows.push(UnignoredRow {
                    name: format!("{name} in {file}"),
                    attribute: line.attribute.clone(),
                });
            }
        }
    }
}

impl BlockUsers {
    /// Why the row's entry may not be written, if it may not.
    pub fn obstacle_to_ignoring(&self, row: &Row) -> Option<Withheld> {
        let entry = row.nesting.entry(&row.attribute);
        let mut open_rows = self.open_rows.iter();

        match open_rows.find(|open| path::starts_with(&open.attribute.path().0, entry.reach())) {
            Some(hidden) => Some(Withheld::WouldHide {
                entry: entry.spelling(),
                other: hidden.name.clone(),
            }),
            None => self.blind_spot.clone(),
        }
    }

    /// For each of the rows' entries that covers more than its rows, a sentence that says what.
    pub fn also_covered(&self, rows: &[&Row]) -> BTreeMap<String, String> {
        let mut decided: BTreeMap<String, FxHashSet<&str>> = BTreeMap::new();
        for row in rows {
            let addresses = decided.entry(row.ignore_entry()).or_default();
            addresses.insert(&row.address);
        }

        let mut remarks = BTreeMap::new();
        for (entry, addresses) in decided {
            let instances = self.instances.iter();
            let instances = instances.filter(|instance| !addresses.contains(instance.as_str()));
            let others = Vec::from_iter(self.elsewhere.iter().chain(instances));
            if others.is_empty() {
                continue;
            }

            let remark = format!(
                "Ignoring {entry} in {} also covers {}. Apply will no longer correct it there.",
                self.file,
                text::some_of(&others, NAMED)
            );
            remarks.insert(entry, remark);
        }
        remarks
    }
}

/// Whether the row shows drift or a change that the code asks for, and is not decided `ignore`.
fn must_stay_in_sight(row: &Row) -> bool {
    let is_written_by_code =
        row.reason == Reason::Upstream || row.diagnosis() == Some(Diagnosis::ChangesEveryRun);

    (needs_attention(row) || is_written_by_code || row.drifted)
        && row.decision() != Some(Decision::Ignore)
}

fn is_open(line: &Entry) -> bool {
    let is_to_be_ignored =
        line.user.decision == Some(Decision::Ignore) && line.void_because(today()).is_none();
    let is_out_of_sight = matches!(line.cells.reason, Some(Reason::Ignored | Reason::Noise));

    line.status != Status::Resolved && !is_to_be_ignored && !is_out_of_sight
}

/// Whether the block can have several instances: it is repeated, or it is in a module.
fn may_repeat(config: &Config, resource: &Block) -> bool {
    let name = resource.labels.join(".");
    let in_root = config.module("").and_then(|root| root.resource(&name));

    in_root.is_none_or(|block| block.span != resource.span)
        || resource.body.get("count").is_some()
        || resource.body.get("for_each").is_some()
}

/// The files in `folder` that are named like `record`: `triage.tsv` and `triage.prod.tsv` for either.
fn records_like(record: &Path, folder: &Path) -> BTreeSet<PathBuf> {
    fn first_word(path: &Path) -> Option<&str> {
        path.file_name()?.to_str()?.split('.').next()
    }

    let entries = folder.read_dir().into_iter().flatten().flatten();
    entries
        .map(|entry| entry.path())
        .filter(|path| path.extension() == record.extension())
        .filter(|path| first_word(path) == first_word(record))
        .collect()
}
