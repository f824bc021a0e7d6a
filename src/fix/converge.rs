//! Plan, edit, plan, until nothing fixable is left. An edit stays only once a plan has shown that it works.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use rustc_hash::FxHashSet;

use super::Options;
use super::faults::{self, Faults};
use super::proposal::{Proposal, WithheldRow};
use super::withheld::Withheld;
use super::written::Written;
use crate::terraform::{Diagnostic, Engine};
use crate::triage::{Inputs, Row, RowKey, Triage};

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
    options.is_confirmed = true;
    let (mut inputs, mut known_errors) = first;
    let (mut proposal, mut before) = assess(&inputs, &options)?;
    let mut fixed = Vec::new();
    let mut files = BTreeSet::new();
    let mut plans = 1;

    while !proposal.fixes.is_empty() && plans <= PLANS {
        let written = Written::write(proposal.rewrites()?)?;
        let run = engine.plan(&[])?;
        plans += 1;

        let new_errors = faults::new_errors(&run.errors, &known_errors);
        let faults = match run.inputs {
            Some(planned) if new_errors.is_empty() => {
                let (next, after) = assess(&planned, &options)?;
                let Some(faults) = faults::in_rows(&proposal.fixes, &before, &after) else {
                    files.extend(written.keep().into_iter().map(|rewrite| rewrite.path));
                    fixed.extend(proposal.fixes.into_iter().map(|fix| fix.row));
                    inputs = planned;
                    known_errors = run.errors;
                    (proposal, before) = (next, after);
                    continue;
                };
                faults
            }
            _ => faults::in_errors(&proposal.fixes, &new_errors),
        };
        drop(written);

        match faults {
            Faults::Of(culprits) => options.undone.extend(culprits),
            Faults::Unplaced(why) if proposal.is_indivisible() => {
                for fix in &proposal.fixes {
                    options.undone.insert(fix.row.key(), why.clone());
                }
            }
            Faults::Unplaced(_) => {
                proposal.halve();
                continue;
            }
        }
        (proposal, before) = assess(&inputs, &options)?;
    }

    if !proposal.fixes.is_empty() {
        // Halving may have cut the list short.
        (proposal, before) = assess(&inputs, &options)?;
    }
    let mut remaining = proposal.remaining;
    remaining.extend(proposal.fixes.into_iter().map(|fix| WithheldRow {
        row: fix.row,
        why: Withheld::OutOfRounds(PLANS),
        by_hand: None,
    }));

    let mut listed: FxHashSet<RowKey> = remaining.iter().map(|left| left.row.key()).collect();
    fixed.retain(|row| listed.insert(row.key()));
    Ok(Converged {
        fixed,
        remaining,
        files,
        plans,
        last: before,
    })
}
