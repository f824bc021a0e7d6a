//! `tftriage fix`: printing the edits, writing them, or writing and planning until none is left.

mod recording;
mod stacks;

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::io::IsTerminal;

use anyhow::Result;
use rustc_hash::FxHashSet;

use self::recording::FirstLines;
use self::stacks::{StacksToFix, is_held_back_elsewhere};
use super::args::{FixArgs, Places};
use super::job::{Job, PlanSource};
use super::jobs::{Identity, Jobs};
use super::output::{Output, warn};
use crate::files;
use crate::fix::{
    self, Converged, Options, Patch, Proposal, Rewrite, RowFix, SafeDiff, Withheld, WithheldRow,
    Written,
};
use crate::gate::Exit;
use crate::model::text;
use crate::plan::{Coverage, Extent};
use crate::render::fixes;
use crate::render::terminal::{BOLD, Terminal, YELLOW};
use crate::stack::Stack;
use crate::terraform::refresh_command;
use crate::triage::{Analysis, Inputs, Reason, Row, RowKey};

pub fn run(args: &FixArgs, places: &Places, out: &mut Output) -> Result<Exit> {
    let jobs = Jobs::of(&args.plan, places, Identity::Needed)?;
    let stacks = StacksToFix::new(&jobs.all, args.all);
    let mut worst = Exit::Done;

    // One after another, since one stack's edits can be in the next one's code.
    for job in &jobs.all {
        if jobs.is_estate {
            let title = out.terminal.heading(BOLD, &job.stack.name);
            if args.write {
                out.print(&title)
            } else {
                anstream::eprint!("{title}")
            }
        }

        match fix_stack(args, job, &stacks, out) {
            Ok(coverage) => {
                if let Some(caveat) = coverage.caveat() {
                    warn(&job.stack.named(caveat));
                }
                if coverage.extent == Extent::Errored {
                    worst = Exit::Failed;
                }
            }
            Err(error) => {
                warn(&job.stack.named(&format!("{error:#}")));
                worst = Exit::Failed;
            }
        }
    }
    Ok(worst)
}

/// Fixes one stack, and gives the coverage of its last plan.
fn fix_stack(
    args: &FixArgs,
    job: &Job,
    stacks: &StacksToFix,
    out: &mut Output,
) -> Result<Coverage> {
    if args.write && matches!(job.plans, PlanSource::Run { .. }) {
        return until_done(args, job, stacks, out);
    }

    let stack = &job.stack;
    job.analyse(|analysis| {
        let (mut proposal, _) = stacks.assess(stack, &analysis, &stacks.options(stack))?;
        if args.write {
            stacks.before_writing(stack, &mut proposal);
            write(&proposal, out)?;
        } else {
            print_diff(&proposal, &analysis, out)?;
            if stacks.was_consulted(stack) && proposal.remaining.iter().any(is_held_back_elsewhere) {
                warn(&stack.named("an edit that this stack needs along with an earlier one is in that stack's diff"));
            }
        }
        Ok(analysis.coverage)
    })
}

const NOTHING_TO_EDIT: &str = "There is nothing that fix can edit.";

/// Prints the edits as a diff. Standard output gets that alone, so that it can go to `git apply`.
fn print_diff(proposal: &Proposal, analysis: &Analysis, out: &mut Output) -> Result<()> {
    let rewrites = proposal.rewrites()?;
    let SafeDiff {
        text: mut diff,
        patch,
    } = Rewrite::diff_of_all(&rewrites, analysis);

    let mut headline = NOTHING_TO_EDIT.to_owned();
    if !rewrites.is_empty() {
        let rows = text::count(proposal.fixes.len(), "row");
        let files = text::count(rewrites.len(), "file");
        headline = format!(
            "This diff fixes {rows} in {files}. --write applies it, and --run --write also checks it."
        );
    }
    headline += match patch {
        Patch::Ordinary => "",
        Patch::WithoutContext => {
            " Its context leaves secrets out, so git apply needs --unidiff-zero."
        }
        Patch::Redacted => " Secrets in it are hidden, so it is no patch.",
    };

    let is_above = |rewrite: &Rewrite| files::portable(&rewrite.path).starts_with("../");
    if patch != Patch::Redacted && rewrites.iter().any(is_above) {
        headline += " It reaches above this folder, so git apply needs --unsafe-paths.";
    }

    if std::io::stdout().is_terminal() {
        diff = fixes::painted_diff(&diff, out.terminal);
    }
    out.print(&diff);

    let terminal = Terminal {
        colour: out.terminal.colour && std::io::stderr().is_terminal(),
        ..out.terminal
    };
    let account = FixAccount {
        headline,
        fixes: &proposal.fixes,
        remaining: &proposal.remaining,
    };
    anstream::eprint!("\n{}", account.after_diff(terminal));
    Ok(())
}

fn write(proposal: &Proposal, out: &mut Output) -> Result<()> {
    let rewrites = Written::write(proposal.rewrites()?)?.keep();

    let mut headline = NOTHING_TO_EDIT.to_owned();
    if !rewrites.is_empty() {
        let rows = text::count(proposal.fixes.len(), "row");
        let files = text::count(rewrites.len(), "file");
        headline = format!(
            "Edited {files} for {rows}. Plan again to check them, or let fix --run --write do that."
        );
    }

    let account = FixAccount {
        headline,
        fixes: &proposal.fixes,
        remaining: &proposal.remaining,
    };
    out.print(&account.after_writing(out.terminal));
    Ok(())
}

/// Plans and edits until nothing fixable is left, and then notes that in the stack's files.
fn until_done(
    args: &FixArgs,
    job: &Job,
    stacks: &StacksToFix,
    out: &mut Output,
) -> Result<Coverage> {
    let stack = &job.stack;
    let options = stacks.options(stack);
    let has_record = stack.location.record.exists();
    let engine = args.plan.more.engine.find(stack)?;

    let first_lines = RefCell::new(FirstLines::default());
    let assess_plan = |inputs: &Inputs, options: &Options| {
        let (proposal, triage) =
            job.analyse_inputs(inputs, |analysis| stacks.assess(stack, &analysis, options))?;
        if has_record {
            first_lines.borrow_mut().note(&triage);
        }
        Ok((proposal, triage))
    };
    let mut converged = fix::converge(&engine, engine.plan_or_fail(&[])?, options, &assess_plan)?;

    let account = FixAccount {
        headline: headline_of_run(&converged, stack),
        fixes: &converged.fixed,
        remaining: &converged.remaining,
    };
    out.print(&account.after_writing(out.terminal));

    if has_record && !converged.fixed.is_empty() {
        let account = recording::note_fixes(stack, &mut converged, first_lines.take())?;
        out.print(&format!("\n{account}"));
    }
    Ok(converged.last.coverage)
}

fn headline_of_run(converged: &Converged, stack: &Stack) -> String {
    let rows = &converged.last.rows;
    let mut headline = NOTHING_TO_EDIT.to_owned();
    if !converged.fixed.is_empty() {
        headline = format!(
            "Fixed {} in {}, with {}.",
            text::count(converged.fixed.len(), "row"),
            text::count(converged.files.len(), "file"),
            text::count(converged.plans, "plan"),
        );
    }

    let left = rows.iter().filter(|row| row.impact.writes_to_the_object());
    headline += &match left.count() {
        0 => " No difference is left.".to_owned(),
        left => format!(
            " The plan still has {}, effects included.",
            text::count(left, "row")
        ),
    };

    let fixed: FxHashSet<RowKey> = converged.fixed.iter().map(|fix| fix.row.key()).collect();
    let mut stale = rows.iter().filter(|row| row.reason == Reason::StateStale);
    if stale.any(|row| fixed.contains(&row.key())) {
        let refresh = refresh_command(stack);
        headline += &format!(" The state still has old values: run {refresh}");
    }
    headline
}

/// What `fix` says of one stack.
struct FixAccount<'o> {
    headline: String,
    fixes: &'o [RowFix],
    remaining: &'o [WithheldRow],
}

impl FixAccount<'_> {
    /// The account that follows a diff, which shows the fixes itself.
    fn after_diff(&self, terminal: Terminal) -> String {
        self.text(&[], terminal)
    }

    fn after_writing(&self, terminal: Terminal) -> String {
        let fixed = Vec::from_iter(self.fixes.iter().map(|fix| fix.row.clone()));
        self.text(&fixed, terminal)
    }

    fn text(&self, fixed: &[Row], terminal: Terminal) -> String {
        // An ignored row stays in the plan for good, so those are only counted.
        let (ignored, withheld): (Vec<_>, Vec<_>) = self
            .remaining
            .iter()
            .cloned()
            .partition(|left| left.why == Withheld::IgnoredAsDecided);

        let mut headline = self.headline.clone();
        if !ignored.is_empty() {
            let rows = text::count(ignored.len(), "row");
            headline += &format!(" ignore_changes already hides {rows}, as was decided.");
        }

        let (done, withheld): (Vec<_>, Vec<_>) = withheld
            .into_iter()
            .partition(|left| left.why == Withheld::EditedForEarlierStack);
        if !done.is_empty() {
            let rows = text::count(done.len(), "row");
            headline += &format!(" The edits for an earlier stack also fix {rows} of this one.");
        }

        let mut account = fixes::account(&headline, fixed, &withheld, terminal);
        for remark in BTreeSet::from_iter(self.fixes.iter().filter_map(RowFix::remark)) {
            account += "\n";
            account += &terminal.wrapped(YELLOW, "", remark);
        }
        account
    }
}
