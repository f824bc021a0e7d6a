//! Plan, edit, plan, until nothing fixable is left. An edit stays only once a plan has shown that it works.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};

use super::proposal::Fix;
use super::withheld::Withheld;
use super::{Options, Proposal, WithheldRow, Written};
use crate::model::text;
use crate::terraform::{Diagnostic, Engine, Run};
use crate::triage::{Inputs, Reason, Row, RowKey, Triage};

/// The most plans after the first, those that undo an edit included.
const PLANS: usize = 20;

pub struct Converged {
    pub fixed: Vec<Row>,
    pub remaining: Vec<WithheldRow>,
    pub files: BTreeSet<PathBuf>,
    pub plans: usize,
    /// Of the code as it now stands.
    pub last: Triage,
}

/// Reads a plan against the files as they are now.
pub type Assess<'a> = dyn Fn(&Inputs, &Options) -> Result<(Proposal, Triage)> + 'a;

/// `first` is a plan of the code as it stands, with its errors.
pub fn converge(
    engine: &Engine,
    first: (Inputs, Vec<Diagnostic>),
    mut options: Options,
    assess: &Assess,
) -> Result<Converged> {
    let (mut inputs, mut known_errors) = first;
    let (mut fixed, mut files, mut plans, mut at_once) =
        (Vec::<Row>::new(), BTreeSet::new(), 1, usize::MAX);
    loop {
        let (mut proposal, before) = assess(&inputs, &options)?;
        if proposal.fixes.is_empty() || plans > PLANS {
            let why = Withheld::OutOfRounds(PLANS);
            proposal
                .remaining
                .extend(proposal.fixes.into_iter().map(|fix| WithheldRow {
                    row: fix.row,
                    why: why.clone(),
                    by_hand: None,
                }));
            let is_left: FxHashSet<RowKey> = proposal
                .remaining
                .iter()
                .map(|left| left.row.key())
                .collect();
            let mut seen = FxHashSet::default();
            fixed.retain(|row| !is_left.contains(&row.key()) && seen.insert(row.key()));
            return Ok(Converged {
                fixed,
                remaining: proposal.remaining,
                files,
                plans,
                last: before,
            });
        }
        proposal.fixes.truncate(at_once);
        let written = Written::write(proposal.rewrites()?)?;
        let run = engine.plan(&[])?;
        plans += 1;
        let faults = match &run.inputs {
            Some(after)
                if run
                    .errors
                    .iter()
                    .all(|error| is_known(error, &known_errors)) =>
            {
                failures(&proposal.fixes, &before, &assess(after, &options)?.1)
            }
            _ => breakages(&proposal.fixes, &run, &known_errors),
        };
        match (faults, run.inputs) {
            (Faults::None, Some(after)) => {
                files.extend(written.keep().into_iter().map(|rewrite| rewrite.path));
                fixed.extend(proposal.fixes.into_iter().map(|fix| fix.row));
                (inputs, known_errors, at_once) = (after, run.errors, usize::MAX);
            }
            (Faults::Of(culprits), _) => options.undone.extend(culprits),
            (Faults::Unplaced(why), _) if proposal.fixes.len() == 1 => {
                options.undone.insert(proposal.fixes[0].row.key(), why);
                at_once = usize::MAX;
            }
            _ => at_once = proposal.fixes.len().div_ceil(2),
        }
    }
}

enum Faults {
    None,
    /// These rows, each with what went wrong.
    Of(Vec<(RowKey, Withheld)>),
    /// Something went wrong, and it could be any of the edits.
    Unplaced(Withheld),
}

/// Lines move, so an error is known by what it says.
fn is_known(error: &Diagnostic, known: &[Diagnostic]) -> bool {
    known
        .iter()
        .any(|old| (&old.summary, &old.address) == (&error.summary, &error.address))
}

fn breakages(fixes: &[Fix], run: &Run, known: &[Diagnostic]) -> Faults {
    let why = |error: &Diagnostic| {
        Withheld::BrokeThePlan(text::truncate(&error.to_string(), 400).into_owned())
    };
    let mut errors = run.errors.iter().filter(|error| !is_known(error, known));
    let culprits = errors.clone().filter_map(|error| {
        let said = format!("{} {}", error.summary, error.detail);
        let is_named = |row: &Row| {
            said.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
                .any(|word| word == row.attribute.path().last_key())
        };
        let on_resource: Vec<&Row> = fixes
            .iter()
            .map(|fix| &fix.row)
            .filter(|row| error.address.is_empty() || row.address == error.address)
            .collect();
        let named: Vec<&Row> = on_resource
            .iter()
            .copied()
            .filter(|row| is_named(row))
            .collect();
        match (&on_resource[..], &named[..]) {
            ([only], _) | (_, [only]) => Some((only.key(), why(error))),
            _ => None,
        }
    });
    match culprits.collect::<Vec<_>>() {
        culprits if culprits.is_empty() => Faults::Unplaced(
            errors
                .next()
                .or(run.errors.first())
                .map(why)
                .unwrap_or(Withheld::DidNotClear),
        ),
        culprits => Faults::Of(culprits),
    }
}

fn failures(fixes: &[Fix], before: &Triage, after: &Triage) -> Faults {
    let left: FxHashMap<RowKey, &Row> = after
        .rows
        .iter()
        .filter(|row| row.impact.changes_the_object())
        .map(|row| (row.key(), row))
        .collect();
    let stays = |row: &Row| {
        left.get(&row.key()).is_some_and(|again| {
            // `[+0]` is whichever element comes next, and a respelling is progress.
            let is_another =
                row.attribute.is_in_added_element() && again.values.planned != row.values.planned;
            // Null to false goes with the resource's last other row.
            let is_harmless = again.values.live.is_null_or_absent()
                && again.values.planned.is_zero()
                && !row.values.planned.is_zero();
            !is_another
                && !is_harmless
                && (again.reason != Reason::Respelled || row.reason == Reason::Respelled)
                && again.reason != Reason::Upstream
        })
    };
    let idle: Vec<_> = fixes
        .iter()
        .filter(|fix| stays(&fix.row))
        .map(|fix| (fix.row.key(), Withheld::DidNotClear))
        .collect();
    let worst = |triage: &'_ Triage| -> FxHashSet<_> {
        triage
            .rows
            .iter()
            .filter(|row| row.impact.creates_or_destroys())
            .map(|row| (row.impact, row.address.clone()))
            .collect()
    };
    match worst(after).difference(&worst(before)).min() {
        _ if !idle.is_empty() => Faults::Of(idle),
        Some((impact, address)) => Faults::Unplaced(Withheld::MadeWorse {
            impact: *impact,
            address: address.to_string(),
        }),
        None => Faults::None,
    }
}
