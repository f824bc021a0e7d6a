//! `tftriage decide` in a terminal. Each decision is saved at once, so quitting loses nothing.

mod code;
mod screen;

use std::collections::VecDeque;
use std::io::IsTerminal;

use anyhow::{Result, ensure};
use rustc_hash::FxHashMap;

use super::args::DecideArgs;
use crate::gate::Exit;
use crate::model::date::{has_expired, today};
use crate::model::{Sides, text};
use crate::record::{Choice, Entry, EntryKey, store};
use crate::render::terminal::{BOLD, DIM, GREEN, Terminal, YELLOW};
use crate::stack::Stack;
use crate::triage::{Decision, Impact, Status};
use code::CodeByStack;
use screen::{Reply, Screen};

/// The lines that one question is about: the same row on any number of resources of one stack.
struct RowQuestion<'s> {
    stack: &'s Stack,
    entries: Vec<Entry>,
}

/// A question that was answered or skipped, which undo asks again.
struct Answered<'s> {
    question: RowQuestion<'s>,
    /// Its lines as the answer left them. None, if it was skipped.
    saved: Vec<Entry>,
}

pub fn run(stacks: &[&Stack], args: &DecideArgs, terminal: Terminal) -> Result<Exit> {
    ensure!(
        std::io::stdin().is_terminal() && std::io::stdout().is_terminal(),
        "going through the rows needs a terminal. In a script, use: tftriage decide ADDRESS [ATTRIBUTE] --as DECISION"
    );

    let mut waiting = VecDeque::new();
    let mut covered = 0;
    for stack in stacks {
        let mut entries = store::require(&stack.location)?.entries;
        entries.retain(|entry| args.filter.keeps(entry, &stack.name));

        if args.pull_request {
            entries.retain(may_stop_a_pull_request);
        } else {
            entries.retain(|entry| entry.awaits_decision(today()));
            let all = entries.len();
            entries.retain(|entry| !is_covered_by_a_rule(entry, stack));
            covered += all - entries.len();
        }
        waiting.extend(questions_of(stack, entries));
    }

    // Whoever quits half way has seen every loss, whichever stack it is in.
    let questions = waiting.make_contiguous();
    questions.sort_by_key(|question| !question.entries[0].destroys());

    let mut screen = Screen::new(terminal, args.pull_request);
    if covered > 0 {
        let rows = text::count(covered, "row");
        screen.say(
            DIM,
            &format!("Skipping {rows} that a rule in tftriage.toml accepts."),
        )?;
    }
    if waiting.is_empty() {
        screen.say(BOLD, "Every row has a decision.")?;
        return Ok(Exit::Done);
    }

    let mut session = Session {
        total: waiting.iter().map(|question| question.entries.len()).sum(),
        waiting,
        answered: Vec::new(),
        codes: CodeByStack::default(),
        screen,
    };
    session.run()?;
    Ok(Exit::Done)
}

/// Whether apply would act on the line's row, and no decision lets it or says how the code will change.
fn may_stop_a_pull_request(entry: &Entry) -> bool {
    let writes = entry.cells.impact.is_some_and(Impact::writes_to_the_object);
    if entry.status == Status::Resolved || !(writes || entry.destroys()) {
        return false;
    }

    entry.awaits_decision(today())
        || match entry.user.decision {
            Some(Decision::Accept) => !entry.destroys(),
            Some(Decision::Revert) => entry.destroys() || entry.revert_is_void(today()).is_some(),
            _ => false,
        }
}

/// Whether a standing rule accepts the line's row. As in `check`, a rule covers no destroy, nor a
/// row whose own decision has lapsed.
fn is_covered_by_a_rule(entry: &Entry, stack: &Stack) -> bool {
    if entry.destroys() || entry.user.decision.is_some() {
        return false;
    }

    let attribute = text::unguarded(&entry.attribute);
    let mut rules = stack.settings.accept.iter();
    rules.any(|rule| !has_expired(rule.until, today()) && rule.matches(&entry.address, attribute))
}

/// Groups the lines into questions, the worst first.
fn questions_of(stack: &Stack, mut entries: Vec<Entry>) -> Vec<RowQuestion<'_>> {
    entries.sort_by_key(|entry| entry.cells.impact);

    let mut questions: Vec<RowQuestion> = Vec::new();
    let mut positions = FxHashMap::default();
    for entry in entries {
        // A whole resource's values only name it. But each loss is a decision of its own.
        let values = if entry.attribute.is_whole_resource() {
            Sides::default()
        } else {
            entry.cells.values.clone()
        };
        let likeness = (
            (entry.cells.impact, entry.cells.reason, entry.status),
            (entry.attribute.clone(), values),
            entry.destroys().then(|| entry.address.clone()),
        );

        let position = *positions.entry(likeness).or_insert(questions.len());
        if position == questions.len() {
            questions.push(RowQuestion {
                stack,
                entries: Vec::new(),
            });
        }
        questions[position].entries.push(entry);
    }
    questions
}

struct Session<'s> {
    waiting: VecDeque<RowQuestion<'s>>,
    answered: Vec<Answered<'s>>,
    /// How many rows all the questions are about.
    total: usize,
    codes: CodeByStack,
    screen: Screen,
}

impl<'s> Session<'s> {
    fn run(&mut self) -> Result<()> {
        self.screen.explain_keys()?;

        loop {
            let Some(question) = self.waiting.pop_front() else {
                // The last answer can be a slip like any other.
                if !self.screen.offers_last_undo()? {
                    break;
                }
                self.undo()?;
                continue;
            };

            self.show(&question)?;
            match self
                .screen
                .ask(&question.entries, !self.answered.is_empty())?
            {
                Reply::Quit => break,
                Reply::Choose(choice) => self.decide(question, &choice)?,
                Reply::OneByOne => self.split(question),
                Reply::Skip => self.answered.push(Answered {
                    question,
                    saved: Vec::new(),
                }),
                Reply::Undo => {
                    self.waiting.push_front(question);
                    self.undo()?;
                }
            }
        }

        let decided: usize = self.answered.iter().map(|done| done.saved.len()).sum();
        let rows = text::count(self.total, "row");
        self.screen
            .say(BOLD, &format!("Decided {decided} of {rows}."))
    }

    fn show(&mut self, question: &RowQuestion) -> Result<()> {
        let answered = self.answered.iter();
        let behind: usize = answered.map(|done| done.question.entries.len()).sum();
        let progress = format!("[{}/{}]", behind + 1, self.total);

        let line = self.codes.line_of(question.stack, &question.entries[0]);
        self.screen.show(question, &progress, line.as_ref())
    }

    fn split(&mut self, question: RowQuestion<'s>) {
        for entry in question.entries.into_iter().rev() {
            self.waiting.push_front(RowQuestion {
                stack: question.stack,
                entries: vec![entry],
            });
        }
    }

    fn decide(&mut self, question: RowQuestion<'s>, choice: &Choice) -> Result<()> {
        let saved = amend_unchanged(question.stack, &question.entries, |entry| {
            entry.decide(choice, today()).is_ok()
        })?;

        if !saved.is_empty() {
            let rows = text::count(saved.len(), "row");
            self.screen
                .say(GREEN, &format!("saved: {} on {rows}", choice.decision))?;
        }
        self.warn_of_changed(question.entries.len() - saved.len())?;

        self.answered.push(Answered { question, saved });
        Ok(())
    }

    /// Puts the lines of the last answer back as they were, and asks its question again.
    fn undo(&mut self) -> Result<()> {
        let Some(Answered { question, saved }) = self.answered.pop() else {
            return Ok(());
        };

        if !saved.is_empty() {
            // Deciding can renew a line's fingerprint, which may be part of its key.
            let before = question.entries.iter();
            let before: FxHashMap<_, _> = before.map(|entry| (lasting_key(entry), entry)).collect();

            let restored = amend_unchanged(question.stack, &saved, |entry| {
                entry.clone_from(before[&lasting_key(entry)]);
                true
            })?;
            let rows = text::count(restored.len(), "row");
            self.screen.say(GREEN, &format!("undone on {rows}"))?;
            self.warn_of_changed(saved.len() - restored.len())?;
        }

        self.waiting.push_front(question);
        Ok(())
    }

    fn warn_of_changed(&mut self, count: usize) -> Result<()> {
        if count == 0 {
            return Ok(());
        }
        let rows = text::count(count, "row");
        let warning = format!("{rows} left as before, since the record has changed meanwhile");
        self.screen.say(YELLOW, &warning)
    }
}

fn lasting_key(entry: &Entry) -> EntryKey {
    EntryKey {
        fingerprint: Some(entry.fingerprint_of_cells()),
        ..entry.key()
    }
}

/// Changes those of the `shown` lines that the record still has as they were shown, since another
/// run may have been at it. It gives the lines for which `change` says that it changed them.
fn amend_unchanged(
    stack: &Stack,
    shown: &[Entry],
    change: impl Fn(&mut Entry) -> bool,
) -> Result<Vec<Entry>> {
    let shown: FxHashMap<_, _> = shown.iter().map(|entry| (entry.key(), entry)).collect();

    store::amend(&stack.location, |record| {
        let mut changed = Vec::new();
        for entry in &mut record.entries {
            let is_as_shown = shown.get(&entry.key()).is_some_and(|shown| *shown == entry);
            if is_as_shown && change(entry) {
                changed.push(entry.clone());
            }
        }
        Ok(changed)
    })
}
