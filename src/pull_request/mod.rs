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
//! ```

mod base;
mod code;
mod compare;
mod declaration;
mod parts;
mod snapshot;
mod stack_at_base;

use std::path::Path;
use std::sync::OnceLock;

use anyhow::{Result, anyhow, ensure};
use rustc_hash::{FxHashMap, FxHashSet};

pub use base::BaseName;

use crate::config::Config;
use crate::diff::respelling::{self, Respelling};
use crate::files;
use crate::model::text;
use crate::parallel::map_batches;
use crate::plan::Action;
use crate::provider::counters::CONTENT_VERSIONS;
use crate::record::Record;
use crate::secrets::{Redactor, SafeText};
use crate::stack::Stack;
use crate::trace::PlanValues;
use crate::triage::classify::RawRow;
use crate::triage::{
    Analysis, CauseGraph, Diagnosis, Impact, Part, Precedent, Reason, Row, Triage,
};
use base::BaseCommit;
use code::{Answer, BothCommits, NoBase, Setting};
use compare::AtBase;
use parts::Parts;
use snapshot::Snapshot;
use stack_at_base::StackAtBase;

/// How many rows a note names.
const NAMED: usize = 3;

const UNREADABLE_RECORD: &str = "the base commit's record cannot be read, so only today's counts";

/// What all the stacks of one run share.
#[derive(Default)]
pub struct PullRequest {
    base: Option<BaseCommit>,
    /// It is made once a stack needs it.
    snapshot: OnceLock<Result<Snapshot, String>>,
}

/// The answers of the base commit's code, by address and attribute.
type Answers = FxHashMap<SafeText, FxHashMap<SafeText, Vec<Answer>>>;

impl PullRequest {
    /// A base that is named and cannot be had is an error, so that no check is silently weaker.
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

    fn snapshot(&self) -> Result<Option<&Snapshot>> {
        let Some(base) = &self.base else {
            return Ok(None);
        };

        let make = || Snapshot::of(base).map_err(|error| format!("{error:#}"));
        match self.snapshot.get_or_init(make) {
            Ok(snapshot) => Ok(Some(snapshot)),
            Err(why) => Err(anyhow!(
                "cannot read the base commit {:.10}: {why}. With --no-base, the check rests on the \
                 record alone.",
                base.id
            )),
        }
    }

    /// Whether the base commit has the stack's `ignore-changes.tsv`. To delete it must not lift the gate.
    pub fn base_has_baseline(&self, stack: &Stack) -> Result<bool> {
        let snapshot = self.snapshot()?;
        let path = snapshot.and_then(|base| base.counterpart(&stack.location.baseline));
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

        let reverted = record.map_or(Vec::new(), |record| record.reverted_rows(triage));
        let needs_the_base = !reverted.is_empty() || triage.rows.iter().any(is_for_the_base);

        let mut notes = Vec::new();
        if needs_the_base && let (Some(commit), Some(snapshot)) = (&self.base, self.snapshot()?) {
            let base = StackAtBase::new(stack, analysis, commit, snapshot);
            match base.record() {
                Ok(Some(record)) => {
                    mark_recorded(&record, triage, Precedent::RecordedAtBase);
                    base.mark_merged_reverts(&record, &reverted, &mut triage.rows);
                }
                Ok(None) => {}
                Err(_) => notes.push(UNREADABLE_RECORD.to_owned()),
            }
            if triage.rows.iter().any(is_for_the_base) {
                notes.extend(weigh_the_base(stack, analysis, snapshot, &mut triage.rows));
            }
        }

        mark_written_unseen(&mut triage.rows);
        assign_parts(&mut triage.rows);
        Ok(notes)
    }
}

/// Whether apply writes the row, and the plan alone does not show that it was there before.
fn is_for_the_base(row: &Row) -> bool {
    !row.drifted && row.impact.writes_to_the_object()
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

/// Some providers never read a secret back, so a new version of its object is all that shows of a
/// rotation. An apply that writes the secret would undo that.
fn mark_written_unseen(rows: &mut [Row]) {
    let shows_a_write = |row: &&Row| {
        let is_version = || CONTENT_VERSIONS.contains(&row.attribute.path().last_key());
        let is_marker = || row.diagnosis() == Some(Diagnosis::UnseenEdit) || is_version();
        row.drifted && !row.impact.changes_the_object() && is_marker()
    };
    let markers = rows.iter().filter(shows_a_write);
    let written = FxHashSet::from_iter(markers.map(|row| row.address.clone()));

    for row in rows {
        if row.impact == Impact::Update && written.contains(&row.address) && row.hides() {
            row.precedent.get_or_insert(Precedent::WrittenUnseen);
        }
    }
}

/// Returns the notes on what the base's code could not settle.
fn weigh_the_base(
    stack: &Stack,
    analysis: &Analysis,
    snapshot: &Snapshot,
    rows: &mut [Row],
) -> Vec<String> {
    let answers = match ask_the_base(stack, analysis, snapshot) {
        Ok(answers) => answers,
        Err(NoBase::NewStack) => {
            return vec!["this stack is new in the pull request, so it has no base".to_owned()];
        }
        Err(NoBase::Because(why)) => {
            return vec![format!(
                "the base commit's code is no evidence here, since {why}. So this stack rests on the record alone"
            )];
        }
    };

    let (mut unknown, mut third_values) = (Vec::new(), Vec::new());
    for row in rows.iter_mut().filter(|row| is_for_the_base(row)) {
        // Should two hidden keys give one attribute, the answer that fails the gate counts.
        let of_resource = answers.get(&row.address);
        let answers = of_resource.and_then(|answers| answers.get(&*row.attribute));
        let answers = answers.map_or(&[][..], Vec::as_slice);
        let whole = answers.iter().map(|answer| answer.whole).min();
        let parts = || answers.iter().filter_map(|answer| answer.parts.as_ref());

        // An unknown value may well come out as it is live, so only its parts tell.
        let is_effect = row.impact == Impact::Effect;
        if whole == Some(AtBase::Same) && !is_effect {
            row.precedent.get_or_insert(Precedent::SameAtBase);
        } else if row.impact.destroys() {
            // It fails whoever asked for it.
        } else if parts().any(|parts| !parts.undone.is_empty()) {
            row.precedent.get_or_insert(Precedent::PartlyAtBase);
            row.undone_parts = names_of(parts(), &analysis.redactor);
        } else if !answers.is_empty() && answers.iter().all(starts_from_the_base) {
            // Any line in the record is history: the code has caught up with it since.
            row.precedent = None;
        } else if row.precedent.is_some() {
            // It fails by the record.
        } else if whole == Some(AtBase::ThirdValue) || parts().any(|parts| parts.has_third_value) {
            third_values.push(row.name());
        } else if whole != Some(AtBase::Differs) && !is_effect {
            unknown.push(row.name());
        }
    }

    let mut notes = Vec::new();
    if !third_values.is_empty() {
        notes.push(format!(
            "what is live is not what the base commit's code gives either, so this change may \
             overwrite a hand edit: {}",
            text::some_of(&third_values, NAMED)
        ));
    }
    if !unknown.is_empty() {
        notes.push(format!(
            "what the base commit's code gives cannot be worked out for {}, so there the check \
             rests on the record alone",
            text::some_of(&unknown, NAMED)
        ));
    }
    notes
}

fn starts_from_the_base(answer: &Answer) -> bool {
    let parts = answer.parts.as_ref();
    parts.is_some_and(Parts::are_all_the_changes_own)
}

/// The names of the parts that apply would undo, where they have any.
fn names_of<'p>(all: impl Iterator<Item = &'p Parts>, redactor: &Redactor) -> Box<[SafeText]> {
    let mut names = Vec::new();
    for keys in all.flat_map(|parts| &parts.undone) {
        if !keys.is_empty() {
            names.push(redactor.scrub_to_one_line(&keys.join(".")));
        }
    }
    names.dedup();
    names.into()
}

fn ask_the_base(
    stack: &Stack,
    analysis: &Analysis,
    snapshot: &Snapshot,
) -> Result<Answers, NoBase> {
    let head = analysis.config.usable();
    let head = head.ok_or(NoBase::Because(
        "the stack's own code is not at hand in --dir",
    ))?;
    let base = code::load(stack, analysis, head, snapshot)?;

    let plan = analysis.plans.main();
    let vacated = FxHashSet::from_iter(plan.changes.iter().filter_map(|one| one.moved_from()));
    let setting = Setting {
        base: &base,
        head,
        base_variables: &code::variables_of_both(analysis, head, &base),
        head_variables: &analysis.variables,
        plan_values: &PlanValues::new(plan),
        vacated: &vacated,
        snapshot,
    };
    let is_open = |raw: &&RawRow| {
        let is_from_the_code =
            !raw.path.0.is_empty() || matches!(raw.reason, Reason::NotInState | Reason::NotInCode);
        !raw.drifted && raw.impact.writes_to_the_object() && is_from_the_code
    };

    let batches = map_batches(&analysis.by_resource, |batch| {
        let commits = BothCommits::new(&setting);
        let mut answers = Answers::default();

        for one in batch {
            let rows = Vec::from_iter(one.raw_rows.iter().filter(is_open));
            let Some(resource) = one.resource else {
                continue;
            };
            if rows.is_empty() {
                continue;
            }

            let address = analysis.redactor.address(one.address);
            let of_resource = answers.entry(address).or_default();
            for (raw, answer) in rows.iter().zip(commits.compare(resource, &rows)) {
                let attribute = analysis.redactor.attribute(&raw.path);
                of_resource.entry(attribute).or_default().push(answer);
            }
        }
        answers
    });
    Ok(batches.into_iter().flatten().collect())
}

fn assign_parts(rows: &mut [Row]) {
    for row in rows.iter_mut() {
        row.part = own_part(row);

        // Where to add an input is advice for a fix, and a change needs none.
        if let (Some(Part::ThisChange), Some(origin)) = (row.part, &mut row.origin) {
            origin.add = None;
        }

        // It fails by itself, so it needs a line of its own to be decided on.
        if row.part == Some(Part::AlsoUndone) && !row.belongs_in_record() {
            row.set_standing_alone();
        }
    }

    // What is unknown only because of older rows goes with those, and does not fail by itself.
    for part in [Part::LeftAlone, Part::AlsoUndone] {
        let is_older = |row: &Row| [Some(Part::LeftAlone), Some(part)].contains(&row.part);
        let follows = CauseGraph::of(rows).follows_from(is_older);

        for (row, follows) in rows.iter_mut().zip(follows) {
            let is_effect = matches!(row.impact, Impact::Effect | Impact::State);
            if follows && is_effect && row.part == Some(Part::ThisChange) {
                row.part = Some(part);
            }
        }
    }
}

fn own_part(row: &Row) -> Option<Part> {
    Some(match row.impact {
        Impact::Replace | Impact::Destroy => Part::Destroys,
        Impact::None if row.reason == Reason::Noise => return None,
        Impact::None => Part::LeftAlone,
        _ if row.precedent.is_none() => Part::ThisChange,
        Impact::State => Part::LeftAlone,
        _ if only_respells(row) => Part::LeftAlone,
        _ => Part::AlsoUndone,
    })
}

/// Whether apply would write what is live in other words, as in a diff that never goes away.
fn only_respells(row: &Row) -> bool {
    let how = || respelling::how(&row.values.live, &row.values.planned);

    match row.reason {
        Reason::Empty => true,
        // Letter case and order can be a hand edit that matters.
        Reason::Respelled if !row.hides() => {
            how().is_some_and(|how| !matches!(how, Respelling::Case | Respelling::Order))
        }
        _ => false,
    }
}
