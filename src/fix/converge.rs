//! Plan, edit, plan, until nothing fixable is left. An edit stays only once a plan has shown that it works.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use rustc_hash::FxHashSet;

use super::Options;
use super::faults::{self, Faults};
use super::proposal::{Proposal, RowFix, WithheldRow};
use super::withheld::Withheld;
use super::written::Written;
use crate::terraform::{Diagnostic, Engine};
use crate::triage::{ConfigStatus, Inputs, RowKey, Triage};

/// The most plans after the first, those that undo an edit included.
const PLANS: usize = 20;

pub struct Converged {
    pub fixed: Vec<RowFix>,
    pub remaining: Vec<WithheldRow>,
    pub files: BTreeSet<PathBuf>,
    pub plans: usize,
    /// The code before the first edit.
    pub first_config: ConfigStatus,
    /// The triage of the code as it now stands.
    pub last: Triage,
}

/// Reads a plan against the files as they are now.
pub type Assess<'a> = dyn Fn(&Inputs, &Options) -> Result<(Proposal, Triage)> + 'a;

/// The plan of the code as it stands, and the edits to try next.
struct PlannedRound {
    inputs: Inputs,
    errors: Vec<Diagnostic>,
    triage: Triage,
    proposal: Proposal,
}

/// Edits until no fix is left to try. `first` is a plan of the code as it stands, with its errors.
pub fn converge(
    engine: &Engine,
    first: (Inputs, Vec<Diagnostic>),
    mut options: Options,
    assess: &Assess,
) -> Result<Converged> {
    options.is_confirmed = true;
    let (inputs, errors) = first;
    let mut now = PlannedRound::of(inputs, errors, &options, assess)?;
    let first_config = now.triage.config.clone();
    let mut fixed = Vec::new();
    let mut files = BTreeSet::new();
    let mut plans = 1;

    while !now.proposal.fixes.is_empty() && plans <= PLANS {
        let written = Written::write(now.proposal.rewrites()?)?;
        plans += 1;

        match now.plan_again(engine, &options, assess)? {
            Ok(next) => {
                files.extend(written.keep().into_iter().map(|rewrite| rewrite.path));
                fixed.append(&mut now.proposal.fixes);
                now = next;
            }
            Err(faults) => {
                drop(written);
                now.narrow(faults, &mut options, assess)?;
            }
        }
    }

    if !now.proposal.fixes.is_empty() {
        // Halving may have cut the list short.
        (now.proposal, now.triage) = assess(&now.inputs, &options)?;
    }
    let remaining = rows_left(now.proposal, &mut fixed);

    Ok(Converged {
        fixed,
        remaining,
        files,
        plans,
        first_config,
        last: now.triage,
    })
}

impl PlannedRound {
    fn of(
        inputs: Inputs,
        errors: Vec<Diagnostic>,
        options: &Options,
        assess: &Assess,
    ) -> Result<PlannedRound> {
        let (proposal, triage) = assess(&inputs, options)?;
        Ok(PlannedRound {
            inputs,
            errors,
            triage,
            proposal,
        })
    }

    /// Plans the code with the proposal's edits in it, and gives that plan or what the edits did wrong.
    fn plan_again(
        &self,
        engine: &Engine,
        options: &Options,
        assess: &Assess,
    ) -> Result<Result<PlannedRound, Faults>> {
        let fixes = &self.proposal.fixes;
        let run = engine.plan(&[])?;

        let new_errors = faults::new_errors(&run.errors, &self.errors);
        let inputs = match run.inputs {
            Some(inputs) if new_errors.is_empty() => inputs,
            _ => return Ok(Err(faults::in_errors(fixes, &new_errors))),
        };

        let next = PlannedRound::of(inputs, run.errors, options, assess)?;
        Ok(match faults::in_rows(fixes, &self.triage, &next.triage) {
            Some(faults) => Err(faults),
            None => Ok(next),
        })
    }

    /// Gives up the fixes that are to blame. If it is not known which they are, half are tried next.
    fn narrow(&mut self, faults: Faults, options: &mut Options, assess: &Assess) -> Result<()> {
        match faults {
            Faults::Of(culprits) => options.undone.extend(culprits),
            Faults::Unplaced(why) if self.proposal.is_indivisible() => {
                for fix in &self.proposal.fixes {
                    options.undone.insert(fix.row.key(), why.clone());
                }
            }
            Faults::Unplaced(_) => {
                self.proposal.halve();
                return Ok(());
            }
        }

        (self.proposal, self.triage) = assess(&self.inputs, options)?;
        Ok(())
    }
}

/// The rows that the last proposal leaves. No row is both among them and among the `fixed`.
fn rows_left(last: Proposal, fixed: &mut Vec<RowFix>) -> Vec<WithheldRow> {
    let mut remaining = last.remaining;
    for fix in last.fixes {
        remaining.push(WithheldRow {
            row: fix.row,
            why: Withheld::OutOfRounds(PLANS),
            by_hand: None,
        });
    }

    // A hand edit stays in the plan once it is fixed, until the state is refreshed.
    let fixed_keys: FxHashSet<RowKey> = fixed.iter().map(|fix| fix.row.key()).collect();
    remaining.retain(|left| left.row.is_pending() || !fixed_keys.contains(&left.row.key()));

    let mut listed: FxHashSet<RowKey> = remaining.iter().map(|left| left.row.key()).collect();
    fixed.retain(|fix| listed.insert(fix.row.key()));
    remaining
}
