//! `tftriage decide` in a terminal. Each decision is saved at once, so quitting loses nothing.

use std::collections::VecDeque;
use std::io::{IsTerminal, Write};

use anyhow::{Result, ensure};
use console::{Key, Term};
use rustc_hash::FxHashMap;

use crate::filter::{Field, Filter};
use crate::gate::Exit;
use crate::model::date::{parse_date, today};
use crate::model::{Sides, text};
use crate::record::Entry;
use crate::record::decide::Choice;
use crate::record::store::{amend, load};
use crate::render::table::change_of_cells;
use crate::render::terminal::{BOLD, DIM, GREEN, PLAIN, RED, Terminal, YELLOW};
use crate::stack::Location;
use crate::triage::{Decision, Impact};

pub fn run(location: &Location, filter: &Filter, terminal: Terminal) -> Result<Exit> {
    ensure!(
        std::io::stdin().is_terminal() && std::io::stdout().is_terminal(),
        "going through the rows needs a terminal. In a script, use: tftriage decide ADDRESS [ATTRIBUTE] --as DECISION"
    );
    let mut entries = load(location)?.entries;
    entries
        .retain(|entry| entry.awaits_decision(today()) && filter.keeps(|field| entry.field(field)));
    entries.sort_by_key(|entry| entry.impact);
    let (total, mut screen) = (
        entries.len(),
        Screen {
            term: Term::stdout(),
            terminal,
        },
    );
    let (mut groups, mut seen, mut decided) = (grouped(entries), 0, 0);
    while let Some(group) = groups.pop_front() {
        screen.show(&group, seen + 1, total)?;
        match screen.ask(&group)? {
            Answer::Quit => break,
            Answer::Split => group
                .into_iter()
                .rev()
                .for_each(|entry| groups.push_front(vec![entry])),
            Answer::Skip => seen += group.len(),
            Answer::Choose(choice) => {
                let saved = save(location, &group, &choice)?;
                screen.say(
                    GREEN,
                    &format!(
                        "saved: {} on {}",
                        choice.decision,
                        text::count(saved, "row")
                    ),
                )?;
                (seen, decided) = (seen + group.len(), decided + saved);
            }
        }
    }
    screen.say(
        BOLD,
        &if total == 0 {
            "Every row has a decision.".to_owned()
        } else {
            format!("Decided {decided} of {}.", text::count(total, "row"))
        },
    )?;
    Ok(Exit::Done)
}

/// The same row on several resources is one question.
fn grouped(entries: Vec<Entry>) -> VecDeque<Vec<Entry>> {
    let (mut groups, mut positions) = (VecDeque::<Vec<Entry>>::new(), FxHashMap::default());
    for entry in entries {
        let values = if entry.attribute.is_whole_resource() {
            Sides::default()
        } else {
            entry.cells.clone()
        };
        let position = *positions
            .entry((
                entry.impact,
                entry.reason,
                entry.attribute.clone(),
                values,
                entry.status,
            ))
            .or_insert(groups.len());
        groups.resize_with(groups.len().max(position + 1), Vec::new);
        groups[position].push(entry);
    }
    groups
}

/// Another run may have changed the record meanwhile, so only lines that are as they were shown are decided.
fn save(location: &Location, group: &[Entry], choice: &Choice) -> Result<usize> {
    let shown: FxHashMap<String, &Entry> = group.iter().map(|entry| (entry.key(), entry)).collect();
    amend(location, |record| {
        let same = record.entries.iter_mut().filter(|entry| {
            shown
                .get(&entry.key())
                .is_some_and(|shown| *shown == *entry)
        });
        Ok(same
            .filter_map(|entry| entry.decide(choice, today()).ok())
            .count())
    })
}

enum Answer {
    Choose(Choice),
    Skip,
    Split,
    Quit,
}

struct Screen {
    term: Term,
    terminal: Terminal,
}

impl Screen {
    fn say(&mut self, style: anstyle::Style, text: &str) -> Result<()> {
        Ok(self
            .term
            .write_all(self.terminal.wrapped(style, "", text).as_bytes())?)
    }

    fn show(&mut self, group: &[Entry], position: usize, total: usize) -> Result<()> {
        let first = &group[0];
        let kinds = [Field::Impact, Field::Class, Field::Reason]
            .map(|field| first.field(field))
            .join(" · ");
        let style = if first.impact.is_some_and(Impact::destroys) {
            RED
        } else {
            PLAIN
        };
        self.term.write_all(
            self.terminal
                .heading(style, &format!("[{position}/{total}] {kinds}"))
                .as_bytes(),
        )?;
        self.say(
            BOLD,
            &text::some_of(
                &group
                    .iter()
                    .map(|entry| &*entry.address)
                    .collect::<Vec<_>>(),
                3,
            ),
        )?;
        if !first.attribute.is_whole_resource() {
            self.say(PLAIN, &first.attribute)?;
        }
        if !first.attribute.is_whole_resource() && !first.cells.live.is_empty() {
            self.term.write_all(
                change_of_cells(
                    first.cells.clone(),
                    first.impact == Some(Impact::None),
                    "  ",
                    self.terminal,
                )
                .as_bytes(),
            )?;
        }
        self.say(
            DIM,
            &first
                .reason
                .map(|reason| format!("{}; {}", reason.meaning(), reason.next_move()))
                .unwrap_or_default(),
        )?;
        match (
            first.user.decision,
            first.void_because(first.hides(), today()),
        ) {
            (Some(decision), Some(void_because)) => self.say(
                YELLOW,
                &format!(
                    "was decided {decision}, but {void_because}. {}",
                    first.user.note
                ),
            ),
            _ => Ok(()),
        }
    }

    fn ask(&mut self, group: &[Entry]) -> Result<Answer> {
        loop {
            self.say(
                PLAIN,
                &format!(
                    "[c]ode  [r]evert  [i]gnore  [a]ccept  [s]kip  {}[q]uit",
                    if group.len() > 1 {
                        "[o]ne by one  "
                    } else {
                        ""
                    }
                ),
            )?;
            let decision = match self.term.read_key_raw()? {
                Key::Char('c') => Decision::Code,
                Key::Char('r') => Decision::Revert,
                Key::Char('i') => Decision::Ignore,
                Key::Char('a') => Decision::Accept,
                Key::Char('s') => return Ok(Answer::Skip),
                Key::Char('o') => return Ok(Answer::Split),
                Key::Char('q' | '\u{4}') | Key::CtrlC | Key::Escape => return Ok(Answer::Quit),
                _ => continue,
            };
            match self.details(decision, &group[0]).and_then(|choice| {
                group[0]
                    .clone()
                    .decide(&choice, today())
                    .map(|()| choice)
                    .map_err(anyhow::Error::msg)
            }) {
                Ok(choice) => return Ok(Answer::Choose(choice)),
                Err(lack) => self.say(RED, &lack.to_string())?,
            }
        }
    }

    fn details(&mut self, decision: Decision, entry: &Entry) -> Result<Choice> {
        let mut choice = Choice {
            decision,
            note: None,
            owner: None,
            until: None,
        };
        match decision {
            Decision::Ignore => choice.owner = self.line("owner (who or what changes it): ")?,
            Decision::Accept if !entry.impact.is_some_and(Impact::destroys) => {
                choice.note = self.line("note (why it is tolerated): ")?;
                if entry.hides() {
                    choice.until = self
                        .line("until (YYYY-MM-DD, as the value is hidden): ")?
                        .as_deref()
                        .map(parse_date)
                        .transpose()?;
                }
            }
            _ => {}
        }
        Ok(choice)
    }

    fn line(&mut self, prompt: &str) -> Result<Option<String>> {
        self.term.write_all(prompt.as_bytes())?;
        let mut line = String::new();
        std::io::stdin().read_line(&mut line)?;
        Ok(Some(line.trim().to_owned()).filter(|line| !line.is_empty()))
    }
}
