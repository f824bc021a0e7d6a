//! `tftriage decide` in a terminal. Each decision is saved at once, so quitting loses nothing.

use std::collections::VecDeque;
use std::io::{IsTerminal, Write};

use anyhow::{Result, anyhow, ensure};
use console::{Key, Term};
use rustc_hash::FxHashMap;

use crate::filter::{Field, Filter};
use crate::gate::Exit;
use crate::model::date::{parse_date, today};
use crate::model::{Sides, text};
use crate::record::{Choice, Entry, EntryKey, store};
use crate::render::table::change_of_cells;
use crate::render::terminal::{BOLD, DIM, GREEN, PLAIN, RED, Terminal, YELLOW};
use crate::stack::Stack;
use crate::triage::{Decision, Impact};

/// The same row on several resources of one stack is asked about once.
struct Question<'s> {
    stack: &'s Stack,
    entries: Vec<Entry>,
}

enum Answer {
    Choose(Choice),
    Skip,
    OneByOne,
    Quit,
}

pub fn run(stacks: &[&Stack], filter: &Filter, terminal: Terminal) -> Result<Exit> {
    ensure!(
        std::io::stdin().is_terminal() && std::io::stdout().is_terminal(),
        "going through the rows needs a terminal. In a script, use: tftriage decide ADDRESS [ATTRIBUTE] --as DECISION"
    );

    let mut questions = VecDeque::new();
    for stack in stacks {
        questions.extend(questions_of(stack, filter)?);
    }
    let total: usize = questions
        .iter()
        .map(|question| question.entries.len())
        .sum();

    let mut screen = Screen {
        term: Term::stdout(),
        terminal,
    };
    let mut seen = 0;
    let mut decided = 0;
    while let Some(question) = questions.pop_front() {
        screen.show(&question, seen + 1, total)?;

        match screen.ask(&question.entries)? {
            Answer::Quit => break,
            Answer::Skip => seen += question.entries.len(),
            Answer::OneByOne => {
                for entry in question.entries.into_iter().rev() {
                    questions.push_front(Question {
                        stack: question.stack,
                        entries: vec![entry],
                    });
                }
            }
            Answer::Choose(choice) => {
                let saved = save(&question, &choice)?;
                screen.say(
                    GREEN,
                    &format!(
                        "saved: {} on {}",
                        choice.decision,
                        text::count(saved, "row")
                    ),
                )?;
                seen += question.entries.len();
                decided += saved;
            }
        }
    }

    if total == 0 {
        screen.say(BOLD, "Every row has a decision.")?;
    } else {
        screen.say(
            BOLD,
            &format!("Decided {decided} of {}.", text::count(total, "row")),
        )?;
    }
    Ok(Exit::Done)
}

/// The worst first.
fn questions_of<'s>(stack: &'s Stack, filter: &Filter) -> Result<Vec<Question<'s>>> {
    let mut entries = store::require(&stack.location)?.entries;
    entries.retain(|entry| entry.awaits_decision(today()) && filter.keeps(entry, &stack.name));
    entries.sort_by_key(|entry| entry.cells.impact);

    let mut questions: Vec<Question> = Vec::new();
    let mut positions = FxHashMap::default();
    for entry in entries {
        // A whole resource's values only name it.
        let values = match entry.attribute.is_whole_resource() {
            true => Sides::default(),
            false => entry.cells.values.clone(),
        };
        let likeness = (
            entry.cells.impact,
            entry.cells.reason,
            entry.attribute.clone(),
            values,
            entry.status,
        );

        let position = *positions.entry(likeness).or_insert(questions.len());
        if position == questions.len() {
            questions.push(Question {
                stack,
                entries: Vec::new(),
            });
        }
        questions[position].entries.push(entry);
    }
    Ok(questions)
}

/// Another run may have changed the record meanwhile, so only lines that are as they were shown are decided.
fn save(question: &Question, choice: &Choice) -> Result<usize> {
    let shown: FxHashMap<EntryKey, &Entry> = question
        .entries
        .iter()
        .map(|entry| (entry.key(), entry))
        .collect();

    store::amend(&question.stack.location, |record| {
        let mut saved = 0;
        for entry in &mut record.entries {
            let is_as_shown = shown.get(&entry.key()).is_some_and(|shown| *shown == entry);
            if is_as_shown && entry.decide(choice, today()).is_ok() {
                saved += 1;
            }
        }
        Ok(saved)
    })
}

struct Screen {
    term: Term,
    terminal: Terminal,
}

impl Screen {
    fn write(&mut self, text: &str) -> Result<()> {
        Ok(self.term.write_all(text.as_bytes())?)
    }

    fn say(&mut self, style: anstyle::Style, text: &str) -> Result<()> {
        self.write(&self.terminal.wrapped(style, "", text))
    }

    fn show(&mut self, question: &Question, position: usize, total: usize) -> Result<()> {
        let first = &question.entries[0];
        let words = [Field::Impact, Field::Class, Field::Reason].map(|field| first.word(field));
        let title = format!(
            "[{position}/{total}] {}",
            question.stack.named(&words.join(" · "))
        );
        let style = if first.destroys() { RED } else { PLAIN };
        self.write(&self.terminal.heading(style, &title))?;

        let addresses: Vec<&str> = question
            .entries
            .iter()
            .map(|entry| &*entry.address)
            .collect();
        self.say(BOLD, &text::some_of(&addresses, 3))?;

        if !first.attribute.is_whole_resource() {
            self.say(PLAIN, &first.attribute)?;
            if !first.cells.values.live.is_empty() {
                let is_left_alone = first.cells.impact == Some(Impact::None);
                self.write(&change_of_cells(
                    first.cells.values.clone(),
                    is_left_alone,
                    "  ",
                    self.terminal,
                ))?;
            }
        }

        if let Some(reason) = first.cells.reason {
            self.say(
                DIM,
                &format!("{}; {}", reason.meaning(), reason.next_move()),
            )?;
        }
        if let (Some(decision), Some(why)) = (first.user.decision, first.void_because(today())) {
            self.say(
                YELLOW,
                &format!("was decided {decision}, but {why}. {}", first.user.note),
            )?;
        }
        Ok(())
    }

    fn ask(&mut self, entries: &[Entry]) -> Result<Answer> {
        let one_by_one = if entries.len() > 1 {
            "[o]ne by one  "
        } else {
            ""
        };

        loop {
            self.say(
                PLAIN,
                &format!("[c]ode  [r]evert  [i]gnore  [a]ccept  [s]kip  {one_by_one}[q]uit"),
            )?;
            let decision = match self.term.read_key_raw()? {
                Key::Char('c') => Decision::Code,
                Key::Char('r') => Decision::Revert,
                Key::Char('i') => Decision::Ignore,
                Key::Char('a') => Decision::Accept,
                Key::Char('s') => return Ok(Answer::Skip),
                Key::Char('o') => return Ok(Answer::OneByOne),
                Key::Char('q' | '\u{4}') | Key::CtrlC | Key::Escape => return Ok(Answer::Quit),
                _ => continue,
            };

            match self.details(decision, &entries[0]) {
                Ok(choice) => return Ok(Answer::Choose(choice)),
                Err(lack) => self.say(RED, &lack.to_string())?,
            }
        }
    }

    /// Asks for what the decision needs, and fails if it still lacks something.
    fn details(&mut self, decision: Decision, entry: &Entry) -> Result<Choice> {
        let mut choice = Choice {
            decision,
            note: None,
            owner: None,
            until: None,
        };

        if decision == Decision::Ignore {
            choice.owner = self.line("owner (who or what changes it): ")?;
        }
        if decision == Decision::Accept {
            choice.note = self.line("note (why it is tolerated): ")?;
            if entry.cells.hides() {
                let date = self.line("until (YYYY-MM-DD, as the value is hidden): ")?;
                choice.until = date.as_deref().map(parse_date).transpose()?;
            }
        }

        entry
            .clone()
            .decide(&choice, today())
            .map_err(|lack| anyhow!("{lack}"))?;
        Ok(choice)
    }

    /// Nothing, for an empty answer.
    fn line(&mut self, prompt: &str) -> Result<Option<String>> {
        self.write(prompt)?;

        let mut line = String::new();
        std::io::stdin().read_line(&mut line)?;
        Ok(Some(line.trim().to_owned()).filter(|line| !line.is_empty()))
    }
}
