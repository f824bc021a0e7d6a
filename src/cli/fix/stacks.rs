//! The edits for one stack of a run, with what the later stacks of its folder want.
//!
//! An edit that several stacks need is made for the first of them, so that it is in one diff only.

use std::cell::{OnceCell, RefCell};
use std::path::PathBuf;

use anyhow::Result;

use crate::cli::job::Job;
use crate::fix::{self, Options, Proposal, Sibling, Withheld, WithheldRow};
use crate::record::{self, store};
use crate::report::RecordFiles;
use crate::stack::Stack;
use crate::triage::{Analysis, Triage};

/// The stacks of one run of `fix`.
pub struct StacksToFix<'j> {
    jobs: &'j [Job<'j>],
    /// `--all`
    all: bool,
    /// What each stack wants. That may cost a plan, so it is found once, and only when it matters.
    wants: Vec<OnceCell<Option<Sibling>>>,
    /// The folders of the stacks whose edits have been written.
    edited: RefCell<Vec<PathBuf>>,
}

impl<'j> StacksToFix<'j> {
    pub fn new(jobs: &'j [Job<'j>], all: bool) -> StacksToFix<'j> {
        let wants = jobs.iter().map(|_| OnceCell::new()).collect();
        StacksToFix {
            jobs,
            all,
            wants,
            edited: RefCell::default(),
        }
    }

    pub fn options(&self, stack: &Stack) -> Options {
        Options {
            all: self.all,
            record: stack.location.record.clone(),
            other_environments: stack.other_environments.clone(),
            ..Options::default()
        }
    }

    /// The edits for a plan of `stack`, and its rows with their decisions.
    pub fn assess(
        &self,
        stack: &Stack,
        analysis: &Analysis,
        options: &Options,
    ) -> Result<(Proposal, Triage)> {
        let triage = with_decisions(analysis, stack)?;
        let mut proposal = fix::propose(analysis, &triage.rows, options, &[])?;

        if proposal.remaining.iter().any(is_held_back_elsewhere) {
            let siblings = self.later_siblings(stack);
            if !siblings.is_empty() {
                proposal = fix::propose(analysis, &triage.rows, options, &siblings)?;
            }
        }
        Ok((proposal, triage))
    }

    /// Whether the edits for an earlier stack were sought with this one's rows in mind.
    pub fn was_consulted(&self, stack: &Stack) -> bool {
        let mut stacks = self.jobs.iter().zip(&self.wants);
        stacks.any(|(job, wants)| job.stack.name == stack.name && wants.get().is_some())
    }

    /// Tells the rows of a saved plan that an earlier stack's edits have fixed from those of a plan
    /// that is out of date, and notes this stack's edits for the later ones.
    pub fn before_writing(&self, stack: &Stack, proposal: &mut Proposal) {
        let mut edited = self.edited.borrow_mut();
        if edited.contains(&stack.dir) {
            for left in &mut proposal.remaining {
                if left.why == Withheld::AlreadyLive {
                    left.why = Withheld::EditedForEarlierStack;
                }
            }
        } else if !proposal.fixes.is_empty() {
            edited.push(stack.dir.clone());
        }
    }

    fn later_siblings(&self, stack: &Stack) -> Vec<&Sibling> {
        let stacks = self.jobs.iter().zip(&self.wants);
        let later = stacks
            .skip_while(|(job, _)| job.stack.name != stack.name)
            .skip(1);

        later
            .filter(|(job, _)| job.stack.dir == stack.dir)
            .filter_map(|(job, wants)| wants.get_or_init(|| self.read(job)).as_ref())
            .collect()
    }

    /// A stack whose plan cannot be had wants no change. Its error is reported when its turn comes.
    fn read(&self, job: &Job) -> Option<Sibling> {
        let stack = &job.stack;
        let environment = stack.environment.clone()?;

        let sibling = job.analyse(|analysis| {
            let triage = with_decisions(&analysis, stack)?;
            fix::as_sibling(environment, &analysis, &triage.rows, &self.options(stack))
        });
        sibling.ok()
    }
}

pub fn is_held_back_elsewhere(left: &WithheldRow) -> bool {
    matches!(left.why, Withheld::WouldChangeElsewhere { .. })
}

fn with_decisions(analysis: &Analysis, stack: &Stack) -> Result<Triage> {
    let record = store::load(&stack.location.record)?;
    let mut triage = record::triage(analysis, record.as_ref());
    RecordFiles::new(record, None).apply(stack, &mut triage);
    Ok(triage)
}
