//! `tftriage decide`, by pattern.

use anyhow::{Result, bail, ensure};

use super::args::{DecideArgs, Places};
use super::jobs::Jobs;
use super::output::{Output, warn};
use super::review;
use crate::gate::Exit;
use crate::model::date::{has_expired, today};
use crate::model::text;
use crate::record::{Choice, Record, Selection, store};
use crate::report::sentences;
use crate::stack::Stack;
use crate::triage::{Decision, Impact};

/// How many rows are named, of those that were decided and of those that were not.
const NAMED: usize = 20;

pub fn run(args: &DecideArgs, places: &Places, out: &mut Output) -> Result<Exit> {
    let jobs = Jobs::without_plans(places)?;
    let mut stacks: Vec<&Stack> = jobs.all.iter().map(|job| &job.stack).collect();
    if stacks.iter().any(|stack| stack.location.record.exists()) {
        stacks.retain(|stack| stack.location.record.exists());
    }

    let Some(decision) = args.decision else {
        return review::run(&stacks, args, out.terminal);
    };
    ensure!(
        args.address.is_some() || !args.filter.is_empty(),
        "say which rows: give an ADDRESS, '*' or --filter"
    );
    let choice = Choice {
        decision,
        note: args.note.clone(),
        owner: args.owner.clone(),
        until: args.until,
    };

    let mut tally = Tally::default();
    for stack in stacks_with_rows(&stacks, args, places)? {
        store::amend(&stack.location, |record| {
            tally.decide(record, stack, args, &choice)
        })?;
    }
    tally.print(&choice, out)
}

fn select(record: &Record, stack: &Stack, args: &DecideArgs) -> Result<Selection> {
    let address = args.address.as_deref().unwrap_or("*");
    record.select(
        address,
        args.attribute.as_deref(),
        &args.filter,
        &stack.name,
        today(),
    )
}

/// The stacks in which some row is meant. All are read before any is changed.
fn stacks_with_rows<'s>(
    stacks: &[&'s Stack],
    args: &DecideArgs,
    places: &Places,
) -> Result<Vec<&'s Stack>> {
    let mut found = Vec::new();
    let mut is_exact = false;
    for &stack in stacks {
        let selection = select(&store::require(&stack.location)?, stack, args)?;
        if !selection.positions.is_empty() {
            is_exact |= selection.is_exact;
            found.push(stack);
        }
    }

    let records = match stacks {
        [only] => only.location.record.display().to_string(),
        _ => "these stacks' records".to_owned(),
    };
    ensure!(
        !found.is_empty(),
        "no row of {records} matches. If the row is new, run tftriage record first."
    );

    // Someone who looked at dev's row and typed its address has not decided prod's.
    let names: Vec<&str> = found.iter().map(|stack| &*stack.name).collect();
    ensure!(
        found.len() == 1 || !is_exact || !places.stack.is_empty() || args.filter.names_stacks(),
        "that row is in {}. Name the stacks that you mean with --stack, or all of them with --stack '*'.",
        text::some_of(&names, 8)
    );
    Ok(found)
}

/// The names of the rows that were decided, and of those that were not, each with the reason.
#[derive(Default)]
struct Tally {
    decided: Vec<String>,
    passed_over: Vec<String>,
    /// Some row needs more than the choice has.
    is_lacking: bool,
    /// Some decided row is a replacement or a destroy.
    has_loss: bool,
    /// Apply would write over the live value of some decided row.
    has_update: bool,
    /// Some decided row has a hidden value, and no date on which the decision ends.
    is_unbounded: bool,
}

impl Tally {
    fn decide(
        &mut self,
        record: &mut Record,
        stack: &Stack,
        args: &DecideArgs,
        choice: &Choice,
    ) -> Result<()> {
        let selection = select(record, stack, args)?;

        // A pattern that is meant for other rows must not accept a loss along with them.
        let mut lines = selection.positions.iter().map(|&at| &record.entries[at]);
        let passes_over_losses = choice.decision == Decision::Accept
            && !selection.is_exact
            && !lines.all(|line| line.destroys());

        for position in selection.positions {
            let entry = &mut record.entries[position];
            let name = stack.named(&entry.name());

            if !(selection.may_replace || args.overwrite || entry.awaits_decision(today())) {
                self.passed_over.push(format!(
                    "{name}: it is already decided; --overwrite replaces that"
                ));
            } else if passes_over_losses && entry.destroys() {
                self.passed_over.push(format!(
                    "{name}: a replacement or a destroy is accepted only by its own address, or with --filter 'impact:replace impact:destroy'"
                ));
            } else if let Err(lack) = entry.decide(choice, today()) {
                self.passed_over.push(format!("{name}: {lack}"));
                self.is_lacking = true;
            } else {
                self.has_loss |= entry.destroys();
                self.has_update |= entry.cells.impact == Some(Impact::Update);
                self.is_unbounded |= entry.is_blind() && entry.user.until.is_none();
                self.decided.push(name);
            }
        }
        Ok(())
    }

    fn print(&self, choice: &Choice, out: &mut Output) -> Result<Exit> {
        if self.decided.is_empty() && self.is_lacking {
            bail!(
                "nothing was decided. Give what it needs (--note, --owner, --until), or, where that \
                 cannot help, choose another decision:\n{}",
                listed(&self.passed_over)
            );
        }

        let rows = text::count(self.decided.len(), "row");
        out.print(&format!(
            "Decided {} on {rows}.\n{}",
            choice.decision,
            listed(&self.decided)
        ));

        if !self.passed_over.is_empty() {
            let rows = text::count(self.passed_over.len(), "row");
            warn(&format!(
                "{rows} left as before:\n{}",
                listed(&self.passed_over)
            ));
        }
        if self.has_update && choice.decision == Decision::Accept {
            warn(sentences::ACCEPT_DOES_NOT_PROTECT);
        }
        if self.has_loss && choice.decision == Decision::Accept {
            warn("only check --pull-request lets an accepted replacement or destroy pass");
        }
        if self.is_unbounded && choice.decision == Decision::Revert {
            warn("check --pull-request lets a hidden value be undone only with --until");
        }
        if has_expired(choice.until, today()) {
            warn("that date has passed, so the decision does not count");
        }
        Ok(Exit::Done)
    }
}

fn listed(lines: &[String]) -> String {
    let mut list = String::new();
    for line in lines.iter().take(NAMED) {
        list += &format!("  {}\n", text::one_line(line));
    }
    if lines.len() > NAMED {
        list += &format!("  and {} more\n", lines.len() - NAMED);
    }
    list
}
