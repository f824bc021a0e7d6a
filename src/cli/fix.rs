//! `tftriage fix`

use std::cell::RefCell;
use std::io::IsTerminal;

use anyhow::{Result, anyhow};
use rustc_hash::{FxHashMap, FxHashSet};

use super::args::{FixArgs, Places};
use super::job::{Job, PlanSource};
use super::jobs::{Identity, Jobs};
use super::output::{Output, warn};
use super::record;
use crate::fix::{self, Options, Patch, Proposal, Written};
use crate::gate::Exit;
use crate::model::date::today;
use crate::model::text;
use crate::plan::{Coverage, Extent};
use crate::record::{Choice, Entry, EntryKey, Record, store};
use crate::render::fixes;
use crate::render::terminal::{BOLD, Terminal};
use crate::report::RecordFiles;
use crate::stack::Stack;
use crate::triage::{Analysis, Decision, Inputs, Row, RowKey, Triage};

pub fn run(args: &FixArgs, places: &Places, out: &mut Output) -> Result<Exit> {
    let jobs = Jobs::with_plans(
        args.plan.plan.as_deref(),
        &args.plan.more,
        places,
        Identity::Needed,
    )?;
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

        match fix_stack(args, job, out) {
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

/// Gives the coverage of the last plan.
fn fix_stack(args: &FixArgs, job: &Job, out: &mut Output) -> Result<Coverage> {
    let options = Options {
        all: args.all,
        other_environments: job.stack.other_environments.clone(),
        ..Options::default()
    };

    if args.write && matches!(job.plans, PlanSource::Run { .. }) {
        return until_done(args, job, options, out);
    }
    job.analyse(|analysis| {
        let (proposal, _) = assess(&analysis, &job.stack, &options)?;
        if args.write {
            write(proposal, out)?;
        } else {
            print_diff(&proposal, &analysis, out)?;
        }
        Ok(analysis.coverage)
    })
}

fn assess(analysis: &Analysis, stack: &Stack, options: &Options) -> Result<(Proposal, Triage)> {
    let mut triage = analysis.triage_for_record();
    RecordFiles::new(store::load(&stack.location.record)?, None).apply(stack, &mut triage);

    Ok((fix::propose(analysis, &triage.rows, options)?, triage))
}

const NOTHING_TO_EDIT: &str = "There is nothing that fix can edit.";

/// Standard output gets the diff alone, so that it can go to `git apply`.
fn print_diff(proposal: &Proposal, analysis: &Analysis, out: &mut Output) -> Result<()> {
    let rewrites = proposal.rewrites()?;
    let mut diff = String::new();
    let mut least_usable = Patch::Ordinary;
    for (text, patch) in fix::Rewrite::diffs(&rewrites, analysis) {
        diff += &text;
        least_usable = least_usable.max(patch);
    }

    let mut headline = NOTHING_TO_EDIT.to_owned();
    if !rewrites.is_empty() {
        let rows = text::count(proposal.fixes.len(), "row");
        let files = text::count(rewrites.len(), "file");
        headline = format!(
            "This diff fixes {rows} in {files}. --write applies it, and --run --write also checks it."
        );
    }
    headline += match least_usable {
        Patch::Ordinary => "",
        Patch::WithoutContext => {
            " Its context leaves secrets out, so git apply needs --unidiff-zero."
        }
        Patch::Redacted => " Secrets in it are hidden, so it is no patch.",
    };

    if std::io::stdout().is_terminal() {
        diff = fixes::painted_diff(&diff, out.terminal);
    }
    out.print(&diff);

    let terminal = Terminal {
        colour: out.terminal.colour && std::io::stderr().is_terminal(),
        ..out.terminal
    };
    anstream::eprint!(
        "\n{}",
        fixes::account(&headline, &[], &proposal.remaining, terminal)
    );
    Ok(())
}

fn write(proposal: Proposal, out: &mut Output) -> Result<()> {
    let rewrites = Written::write(proposal.rewrites()?)?.keep();

    let mut headline = NOTHING_TO_EDIT.to_owned();
    if !rewrites.is_empty() {
        let rows = text::count(proposal.fixes.len(), "row");
        let files = text::count(rewrites.len(), "file");
        headline = format!(
            "Edited {files} for {rows}. Plan again to check them, or let fix --run --write do that."
        );
    }

    let fixed: Vec<Row> = proposal.fixes.into_iter().map(|fix| fix.row).collect();
    out.print(&fixes::account(
        &headline,
        &fixed,
        &proposal.remaining,
        out.terminal,
    ));
    Ok(())
}

/// Plans and edits until nothing fixable is left, and then brings the record up to date.
fn until_done(args: &FixArgs, job: &Job, options: Options, out: &mut Output) -> Result<Coverage> {
    let stack = &job.stack;
    let has_record = stack.location.record.exists();
    let engine = args.plan.more.engine.find(stack)?;

    // The line that each row had when it was first seen, since a fixed row is in no later plan.
    let first_lines: RefCell<FxHashMap<RowKey, Entry>> = RefCell::default();
    let assess_plan = |inputs: &Inputs, options: &Options| {
        let (proposal, triage) =
            job.analyse_inputs(inputs, |analysis| assess(&analysis, stack, options))?;
        for row in triage
            .rows
            .iter()
            .filter(|row| has_record && row.belongs_in_record())
        {
            first_lines
                .borrow_mut()
                .entry(row.key())
                .or_insert_with(|| Entry::of(row));
        }
        Ok((proposal, triage))
    };
    let mut converged = fix::converge(&engine, engine.plan_or_fail(&[])?, options, &assess_plan)?;

    let left = converged
        .last
        .rows
        .iter()
        .filter(|row| row.impact.writes_to_the_object());
    let result = match left.count() {
        0 => "No difference is left.".to_owned(),
        left => format!(
            "The plan still has {}, effects included.",
            text::count(left, "row")
        ),
    };
    let headline = format!(
        "Fixed {} in {}, with {}. {result}",
        text::count(converged.fixed.len(), "row"),
        text::count(converged.files.len(), "file"),
        text::count(converged.plans, "plan"),
    );
    out.print(&fixes::account(
        &headline,
        &converged.fixed,
        &converged.remaining,
        out.terminal,
    ));

    if has_record {
        let mut first_lines = first_lines.take();
        let fixed = converged
            .fixed
            .iter()
            .filter_map(|row| first_lines.remove(&row.key()));
        store::amend(&stack.location, |record| {
            note_fixes(record, fixed.collect())
        })?;

        let recorded = record::write(stack, &mut converged.last, record::Portion::Everything)?;
        out.print(&format!("\n{}", recorded.account));
    }
    Ok(converged.last.coverage)
}

/// Gives the fixed rows the decision `code`, where nobody has decided them.
fn note_fixes(record: &mut Record, fixed: Vec<Entry>) -> Result<()> {
    // A line of format 1 has the key that the row would have without its object.
    let keys_of = |entry: &Entry| {
        let unbound = Entry {
            binding: None,
            ..entry.clone()
        };
        [entry.key(), unbound.key()]
    };
    let recorded: FxHashSet<EntryKey> = record.entries.iter().map(Entry::key).collect();
    let fixed_keys: FxHashSet<EntryKey> = fixed.iter().flat_map(keys_of).collect();

    for mut entry in fixed {
        if !keys_of(&entry).iter().any(|key| recorded.contains(key)) {
            entry.first_seen = Some(today());
            record.entries.push(entry);
        }
    }

    for entry in &mut record.entries {
        if entry.user.decision.is_some() || !fixed_keys.contains(&entry.key()) {
            continue;
        }
        let choice = Choice {
            decision: Decision::Code,
            note: entry
                .user
                .note
                .is_empty()
                .then(|| "tftriage fix put the live value in the code".to_owned()),
            owner: None,
            until: None,
        };
        entry
            .decide(&choice, today())
            .map_err(|lack| anyhow!("{lack}"))?;
    }
    Ok(())
}
