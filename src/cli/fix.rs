//! `tftriage fix`

use std::io::IsTerminal;

use anyhow::Result;
use rustc_hash::FxHashSet;

use super::args::{self, Places};
use super::stacks::{self, Job};
use super::{Output, record, warn};
use crate::fix::{self, Options, Patch, Proposal, Written};
use crate::gate::Exit;
use crate::model::date::today;
use crate::model::text;
use crate::plan::Extent;
use crate::record::decide::Choice;
use crate::record::{Entry, Record};
use crate::render::fixes;
use crate::render::terminal::Terminal;
use crate::stack::Stack;
use crate::stack::settings::Settings;
use crate::triage::{Analysis, Decision, Inputs, Row, Triage, analyse};

pub fn run(args: &args::FixArgs, places: &Places, out: &mut Output) -> Result<Exit> {
    let job = stacks::single(
        stacks::jobs(args.plan.plan.as_deref(), &args.plan.more, places)?,
        "fix",
    )?;
    let options = Options {
        all: args.all,
        ..Options::default()
    };
    let last = if args.write && args.plan.more.run {
        until_done(args, &job.stack, options, out)?
    } else {
        once(args.write, &job, &options, out)?
    };
    last.coverage.caveat().inspect(|caveat| warn(caveat));
    Ok(if last.coverage.extent == Extent::Errored {
        Exit::Failed
    } else {
        Exit::Done
    })
}

fn assess(
    analysis: &Analysis,
    stack: &Stack,
    settings: &Settings,
    options: &Options,
) -> Result<(Proposal, Triage)> {
    let mut triage = analysis.triage();
    Record::load(&stack.location.record)?.map(|record| record.annotate(&mut triage));
    crate::record::apply_rules(&settings.accept, &mut triage.rows, false, today());
    Ok((fix::propose(analysis, &triage.rows, options)?, triage))
}

/// Standard output gets the diff alone, so that it can go to `git apply`.
fn once(write: bool, job: &Job, options: &Options, out: &mut Output) -> Result<Triage> {
    job.analyse(|analysis, settings| {
        let (proposal, triage) = assess(&analysis, &job.stack, settings, options)?;
        let rewrites = proposal.rewrites()?;
        let (rows, files) = (text::count(proposal.fixes.len(), "row"), text::count(rewrites.len(), "file"));
        let headline = match (rewrites.is_empty(), write) {
            (true, _) => "There is nothing that fix can edit.".to_owned(),
            (false, false) => format!(
                "This diff fixes {rows} in {files}. --write applies it, and --run --write also checks it."
            ),
            (false, true) => format!(
                "Edited {files} for {rows}. Plan again to check them, or let fix --run --write do that."
            ),
        };
        if write {
            Written::write(rewrites)?.keep();
            let fixed: Vec<Row> = proposal.fixes.into_iter().map(|fix| fix.row).collect();
            out.print(&fixes::account(&headline, &fixed, &proposal.remaining, out.terminal));
            return Ok(triage);
        }
        let (diff, patches): (String, Vec<Patch>) =
            rewrites.iter().map(|rewrite| rewrite.diff(&analysis)).unzip();
        let headline = headline
            + match patches.into_iter().max() {
                Some(Patch::Redacted) => " Secrets in it are hidden, so it is no patch.",
                Some(Patch::WithoutContext) => {
                    " Its context leaves secrets out, so git apply needs --unidiff-zero."
                }
                _ => "",
            };
        out.print(&if std::io::stdout().is_terminal() {
            fixes::painted_diff(&diff, out.terminal)
        } else {
            diff
        });
        let terminal =
            Terminal { colour: out.terminal.colour && std::io::stderr().is_terminal(), ..out.terminal };
        anstream::eprint!("\n{}", fixes::account(&headline, &[], &proposal.remaining, terminal));
        Ok(triage)
    })
}

fn until_done(
    args: &args::FixArgs,
    stack: &Stack,
    options: Options,
    out: &mut Output,
) -> Result<Triage> {
    let (settings, engine) = (
        Settings::load(&stack.dir)?,
        args.plan.more.engine.find(&stack.dir)?,
    );
    let assess = |inputs: &Inputs, options: &Options| {
        analyse(inputs, Some(&stack.dir), &settings.secrets, |analysis| {
            assess(&analysis, stack, &settings, options)
        })
    };
    let converged = fix::converge(&engine, engine.plan_or_fail(&[])?, options, &assess)?;
    let left = converged
        .last
        .rows
        .iter()
        .filter(|row| row.impact.writes_to_the_object())
        .count();
    let result = if left == 0 {
        "No difference is left.".to_owned()
    } else {
        format!(
            "The plan still has {}, effects included.",
            text::count(left, "row")
        )
    };
    let (rows, files, plans) = (
        text::count(converged.fixed.len(), "row"),
        text::count(converged.files.len(), "file"),
        text::count(converged.plans, "plan"),
    );
    out.print(&fixes::account(
        &format!("Fixed {rows} in {files}, with {plans}. {result}"),
        &converged.fixed,
        &converged.remaining,
        out.terminal,
    ));
    if stack.location.record.exists() {
        crate::record::store::amend(&stack.location, |record| {
            note_fixes(record, &converged.fixed)
        })?;
        out.print(&format!(
            "\n{}",
            record::write(stack, &converged.last, false)?.account
        ));
    }
    Ok(converged.last)
}

/// Gives the fixed rows the decision `code`, where nobody has decided them.
fn note_fixes(record: &mut Record, fixed: &[Row]) -> Result<()> {
    let recorded: FxHashSet<String> = record.entries.iter().map(Entry::key).collect();
    let fixed: Vec<Entry> = fixed.iter().map(Entry::of).collect();
    let keys: FxHashSet<String> = fixed.iter().map(Entry::key).collect();
    record.entries.extend(
        fixed
            .into_iter()
            .filter(|entry| !recorded.contains(&entry.key())),
    );
    for entry in record
        .entries
        .iter_mut()
        .filter(|entry| entry.user.decision.is_none() && keys.contains(&entry.key()))
    {
        let note = entry
            .user
            .note
            .is_empty()
            .then(|| "tftriage fix put the live value in the code".to_owned());
        entry
            .decide(
                &Choice {
                    decision: Decision::Code,
                    note,
                    owner: None,
                    until: None,
                },
                today(),
            )
            .map_err(anyhow::Error::msg)?;
    }
    Ok(())
}
