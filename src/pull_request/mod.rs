//! Telling what a pull request does from what its apply would also undo.
//!
//! A row that apply would change is the pull request's own, unless it has a [`Precedent`]. Say that
//! the pull request changes an image, and that someone has raised a pool from 10 to 80 by hand:
//!
//! ```text
//!           state   live    planned   base's code
//! image     api:1   api:1   api:2     api:1         this change
//! pool      10      80      10        10            also undone: it drifted
//! pool      80      80      10        10            also undone, after a refresh: the base gave 10 too
//! pool      80      80      20        10            also undone: neither commit gives the 80
//! ```

mod answers;
mod base;
mod base_code;
mod bodies;
mod code;
mod compare;
mod declaration;
mod evidence;
mod parts;
mod sections;
mod snapshot;
mod stack_at_base;

use std::path::Path;
use std::sync::OnceLock;

use anyhow::{Result, anyhow, ensure};
use rustc_hash::FxHashSet;

pub use base::BaseName;

use crate::config::Config;
use crate::files;
use crate::model::text;
use crate::plan::Action;
use crate::provider::counters::CONTENT_VERSIONS;
use crate::record::Record;
use crate::stack::Stack;
use crate::triage::{Analysis, Diagnosis, Impact, Part, Precedent, Reason, Row, Triage};
use base::BaseCommit;
use evidence::{NAMED, is_for_the_base};
use snapshot::Snapshot;
use stack_at_base::StackAtBase;

const UNREADABLE_RECORD: &str = "the base commit's record cannot be read, so only today's counts";

/// What all the stacks of one run share.
#[derive(Default)]
pub struct PullRequest {
    base: Option<BaseCommit>,
    /// It is made once a stack needs it.
    snapshot: OnceLock<Result<Snapshot, String>>,
}

impl PullRequest {
    /// Finds the base commit. One that is named and cannot be had is an error, so that no check is
    /// silently weaker.
    pub fn open(base: Option<BaseName>, dir: &Path) -> Result<PullRequest> {
        Ok(PullRequest {
            base: base.map(|base| BaseCommit::find(&base, dir)).transpose()?,
            ..PullRequest::default()
        })
    }

    pub fn base_id(&self) -> Option<&str> {
        self.base.as_ref().map(|base| &*base.id)
    }

    /// The branch that the pull request goes into, if it has gone on to change this code.
    pub fn branch_ahead_of(&self, config: &Config) -> Option<&str> {
        let base = self
            .base
            .as_ref()
            .filter(|base| !base.newer_files.is_empty())?;

        let real = |path: &Path| files::folder_of(path).canonicalize().ok();
        let folders = FxHashSet::from_iter(config.files.iter().filter_map(|file| real(&file.path)));
        let is_its_code = |file: &String| {
            let path = base.top.join(file);
            path.starts_with(&config.real_dir) || folders.contains(files::folder_of(&path))
        };
        base.newer_files
            .iter()
            .any(is_its_code)
            .then_some(&base.branch)
    }

    fn snapshot(&self, base: &BaseCommit) -> Result<&Snapshot> {
        let make = || Snapshot::of(&base.top, &base.id).map_err(|error| format!("{error:#}"));
        match self.snapshot.get_or_init(make) {
            Ok(snapshot) => Ok(snapshot),
            Err(why) => Err(anyhow!(
                "cannot read the base commit {:.10}: {why}. With --no-base, the check rests on the \
                 record alone.",
                base.id
            )),
        }
    }

    /// Whether the base commit has the stack's `ignore-changes.tsv`. To delete it must not lift the gate.
    pub fn base_has_baseline(&self, stack: &Stack) -> Result<bool> {
        let Some(base) = &self.base else {
            return Ok(false);
        };

        let path = self.snapshot(base)?.counterpart(&stack.location.baseline);
        Ok(path.is_some_and(|path| path.exists()))
    }

    /// Gives each row its part, and returns what the reader should know of the evidence.
    ///
    /// The triage must be one that was made for a record, and has had no record applied to it.
    pub fn sort_rows(
        &self,
        stack: &Stack,
        analysis: &Analysis,
        record: Option<&Record>,
        triage: &mut Triage,
    ) -> Result<Vec<String>> {
        let mut resources = analysis.by_resource.iter().filter_map(|rows| rows.resource);
        ensure!(
            resources.all(|resource| resource.action != Action::Unknown),
            "the plan has an action that this release does not know, and which may destroy. Read \
             the plan's own text, and upgrade tftriage."
        );

        for row in &mut triage.rows {
            row.precedent = row.drifted.then_some(Precedent::Drifted);
        }
        if let Some(record) = record {
            mark_recorded(record, triage, Precedent::Recorded);
        }

        let mut notes = self.consult_the_base(stack, analysis, record, triage)?;

        mark_written_unseen(&mut triage.rows);
        sections::assign(&mut triage.rows);
        notes.extend(note_on_imports(&triage.rows));
        Ok(notes)
    }

    /// Marks the rows of which the base commit's record or code shows something, and returns the notes.
    fn consult_the_base(
        &self,
        stack: &Stack,
        analysis: &Analysis,
        record: Option<&Record>,
        triage: &mut Triage,
    ) -> Result<Vec<String>> {
        let mut notes = Vec::new();
        let Some(commit) = &self.base else {
            return Ok(notes);
        };

        let reverted = record.map_or(Vec::new(), |record| record.reverted_rows(triage));
        let has_open_rows = triage.rows.iter().any(is_for_the_base);
        if reverted.is_empty() && !has_open_rows && !triage.rows.iter().any(is_recorded_block) {
            return Ok(notes);
        }

        let base = StackAtBase {
            stack,
            analysis,
            commit,
            snapshot: self.snapshot(commit)?,
        };
        match base.record() {
            Ok(Some(record)) => {
                disregard_recorded_blocks(&mut triage.rows);
                mark_recorded(&record, triage, Precedent::RecordedAtBase);
                base.mark_merged_reverts(&record, &reverted, &mut triage.rows);
            }
            Ok(None) => disregard_recorded_blocks(&mut triage.rows),
            Err(_) => notes.push(UNREADABLE_RECORD.to_owned()),
        }

        if has_open_rows {
            notes.extend(evidence::weigh(&base, &mut triage.rows));
        }
        Ok(notes)
    }
}

fn mark_recorded(record: &Record, triage: &mut Triage, precedent: Precedent) {
    for position in record.rows_known(triage) {
        let row = &mut triage.rows[position];

        // A pull request records its own replacements and destroys, in order to accept them.
        if !(row.impact.destroys() && precedent == Precedent::Recorded) {
            row.precedent.get_or_insert(precedent);
        }
    }
}

/// Whether the row is that of a `moved`, `import` or `removed` block, and today's record has it.
fn is_recorded_block(row: &Row) -> bool {
    matches!(row.reason, Reason::Move | Reason::Import | Reason::Forget)
        && row.precedent == Some(Precedent::Recorded)
}

/// Leaves it to the base's record to show that such a block is older. The branch may have recorded its own.
fn disregard_recorded_blocks(rows: &mut [Row]) {
    for row in rows.iter_mut().filter(|row| is_recorded_block(row)) {
        row.precedent = None;
    }
}

/// The warning that the pull request overwrites values of an object as it imports it.
///
/// The base has no code for such an object, so its rows are the change's own. But the diff shows
/// only new lines, and nothing of what they replace.
fn note_on_imports(rows: &[Row]) -> Option<String> {
    let imports = rows.iter().filter(|row| row.reason == Reason::Import);
    let imported = FxHashSet::from_iter(imports.map(|row| &row.address));

    let mut overwritten = Vec::new();
    for row in rows.iter().filter(|row| imported.contains(&row.address)) {
        let has_a_live_value =
            !row.values.live.is_empty() || row.diagnosis() == Some(Diagnosis::NotImported);
        if row.part == Some(Part::ThisChange)
            && row.impact == Impact::Update
            && has_a_live_value
            && !sections::only_respells(row)
        {
            overwritten.push(row.name());
        }
    }

    (!overwritten.is_empty()).then(|| {
        format!(
            "this change imports objects and overwrites what is live for {}; to keep the live \
             values, run tftriage fix --all",
            text::some_of(&overwritten, NAMED)
        )
    })
}

/// Marks the secrets that apply writes in an object which someone else has written since.
///
/// Some providers never read a secret back, so a new version of its object is all that shows of a
/// rotation.
fn mark_written_unseen(rows: &mut [Row]) {
    let markers = rows.iter().filter(|row| shows_a_write(row));
    let written = FxHashSet::from_iter(markers.map(|row| row.address.clone()));

    for row in rows {
        if row.impact == Impact::Update && written.contains(&row.address) && row.hides() {
            row.precedent.get_or_insert(Precedent::WrittenUnseen);
        }
    }
}

fn shows_a_write(row: &Row) -> bool {
    if !row.drifted || row.impact.changes_the_object() {
        return false;
    }
    row.diagnosis() == Some(Diagnosis::UnseenEdit)
        || CONTENT_VERSIONS.contains(&row.attribute.path().last_key())
}
