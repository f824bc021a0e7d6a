//! What `decide` shows and asks in a terminal.

use std::io::Write;

use anstyle::Style;
use anyhow::{Result, bail};
use console::{Key, Term};
use jiff::civil::Date;

use super::RowQuestion;
use super::code::CodeLine;
use crate::filter::Field;
use crate::model::date::{has_expired, parse_date, today};
use crate::model::text;
use crate::record::{Choice, Entry};
use crate::render::table::change_of_cells;
use crate::render::terminal::{BOLD, DIM, PLAIN, RED, Terminal, YELLOW};
use crate::report::sentences;
use crate::triage::{Decision, Impact};

const KEYS: [(&str, &str); 8] = [
    ("c  code", "live is right, so the code will change"),
    (
        "r  revert",
        "the code is right, so apply will put its value back",
    ),
    (
        "i  ignore",
        "something else owns the value, so it goes into ignore_changes",
    ),
    (
        "a  accept",
        "let it pass the check. Apply would still overwrite the value.",
    ),
    ("s  skip", "leave it undecided"),
    ("o  one by one", "ask about each resource of a group"),
    ("u  undo", "take back the last answer"),
    ("q  quit", "each decision is saved as you make it"),
];

pub enum Reply {
    Choose(Choice),
    Skip,
    OneByOne,
    Undo,
    Quit,
}

pub struct Screen {
    term: Term,
    terminal: Terminal,
    /// Only the decisions that can get a pull request through its gate are offered.
    is_pull_request: bool,
}

impl Screen {
    pub fn new(terminal: Terminal, is_pull_request: bool) -> Screen {
        Screen {
            term: Term::stdout(),
            terminal,
            is_pull_request,
        }
    }

    fn write(&mut self, text: &str) -> Result<()> {
        Ok(self.term.write_all(text.as_bytes())?)
    }

    fn say_after(&mut self, lead: &str, style: Style, text: &str) -> Result<()> {
        self.write(&self.terminal.wrapped(style, lead, text))
    }

    pub fn say(&mut self, style: Style, text: &str) -> Result<()> {
        self.say_after("", style, text)
    }

    pub fn explain_keys(&mut self) -> Result<()> {
        self.say(
            BOLD,
            "A decision is only written down. It changes no code and no resource.",
        )?;
        for (key, meaning) in KEYS {
            self.say_after(&format!("  {key:<15}"), PLAIN, meaning)?;
        }
        if self.is_pull_request {
            let rule = "A pull request passes with revert on a value and accept on a loss. With \
                        code or ignore, it passes only once the code is changed.";
            self.say(PLAIN, rule)?;
        }
        Ok(())
    }

    pub(super) fn show(
        &mut self,
        question: &RowQuestion,
        progress: &str,
        code: Option<&CodeLine>,
    ) -> Result<()> {
        let first = &question.entries[0];
        let style = if first.destroys() { RED } else { PLAIN };

        let words = [Field::Impact, Field::Class, Field::Reason].map(|field| first.word(field));
        let title = format!("{progress} {}", question.stack.named(&words.join(" · ")));
        self.write(&self.terminal.heading(style, &title))?;
        if let (Some(reason), Some(impact)) = (first.cells.reason, first.cells.impact) {
            self.say(style, sentences::of_reason(reason, impact))?;
        }

        let addresses = question.entries.iter().map(|entry| &*entry.address);
        self.say_after("  ", BOLD, &text::some_of(&Vec::from_iter(addresses), 3))?;
        self.show_values(first)?;

        if let Some(code) = code {
            let line = match &code.text {
                Some(text) => format!("{} │ {text}", code.place),
                None => code.place.clone(),
            };
            self.say_after("    ", DIM, &line)?;
        }
        self.show_history(first)
    }

    fn show_values(&mut self, entry: &Entry) -> Result<()> {
        if entry.attribute.is_whole_resource() {
            return Ok(());
        }

        let values = &entry.cells.values;
        let is_left_alone = entry.cells.impact == Some(Impact::None);
        let sides = if is_left_alone {
            ""
        } else {
            " (live → planned)"
        };
        self.say_after("    ", PLAIN, &format!("{}{sides}", entry.attribute))?;

        // The record keeps no values for what `ignore_changes` hides.
        if values.live.is_empty() {
            return Ok(());
        }
        self.write(&change_of_cells(
            values.clone(),
            is_left_alone,
            "      ",
            self.terminal,
        ))
    }

    fn show_history(&mut self, entry: &Entry) -> Result<()> {
        if let Some(day) = entry.first_seen.filter(|day| *day != today()) {
            self.say_after("    ", DIM, &format!("since {day}"))?;
        }

        if let (Some(decision), Some(why)) = (entry.user.decision, entry.void_because(today())) {
            let mut words = format!("was decided {decision}, but {why}");
            if !entry.user.note.is_empty() {
                words += &format!("; note: {}", text::unguarded(&entry.user.note));
            }
            self.say_after("    ", YELLOW, &words)?;
        }
        Ok(())
    }

    pub fn ask(&mut self, entries: &[Entry], can_undo: bool) -> Result<Reply> {
        let is_group = entries.len() > 1;
        let one_by_one = if is_group { "[o]ne by one  " } else { "" };
        let undo = if can_undo { "[u]ndo  " } else { "" };
        let may_revert = !self.is_pull_request || !entries[0].destroys();
        let may_accept = !self.is_pull_request || entries[0].destroys();
        let revert = if may_revert { "[r]evert  " } else { "" };
        let accept = if may_accept { "[a]ccept  " } else { "" };
        let keys =
            format!("[c]ode  {revert}[i]gnore  {accept}[s]kip  {one_by_one}{undo}[?]  [q]uit");

        loop {
            self.say(PLAIN, &keys)?;
            let decision = match self.term.read_key_raw()? {
                Key::Char('c') => Decision::Code,
                Key::Char('r') if may_revert => Decision::Revert,
                Key::Char('i') => Decision::Ignore,
                Key::Char('a') if may_accept => Decision::Accept,
                Key::Char('s') => return Ok(Reply::Skip),
                Key::Char('o') if is_group => return Ok(Reply::OneByOne),
                Key::Char('u') if can_undo => return Ok(Reply::Undo),
                Key::Char('q' | '\u{4}') | Key::CtrlC | Key::Escape => return Ok(Reply::Quit),
                _ => {
                    self.explain_keys()?;
                    continue;
                }
            };

            let choice = self.details(decision, &entries[0])?;
            let mut decided = entries[0].clone();
            let mut result = decided.decide(&choice, today());
            if self.is_pull_request && result.is_ok() {
                result = decided.revert_is_void(today()).map_or(Ok(()), Err);
            }
            match result {
                Ok(()) => return Ok(Reply::Choose(choice)),
                Err(lack) => self.say(RED, &format!("not saved: {lack}"))?,
            }
        }
    }

    /// Whether the person wants the last question back, now that there is no other.
    pub fn offers_last_undo(&mut self) -> Result<bool> {
        self.say(PLAIN, "That was the last row.  [u]ndo  [q]uit")?;
        Ok(self.term.read_key_raw()? == Key::Char('u'))
    }

    /// Asks for what the decision needs.
    fn details(&mut self, decision: Decision, entry: &Entry) -> Result<Choice> {
        let mut choice = Choice {
            decision,
            note: None,
            owner: None,
            until: None,
        };

        match decision {
            Decision::Revert if self.is_pull_request && entry.is_blind() => {
                choice.until = self.expiry(entry)?;
            }
            Decision::Code | Decision::Revert => {}
            Decision::Ignore => choice.owner = self.line("owner (who or what changes it): ")?,
            Decision::Accept => {
                self.warn_of_accepting(entry)?;
                choice.note = self.line("note (why it is tolerated): ")?;

                // With no note there is no acceptance, which is the way to back out of one.
                if choice.note.is_some() || !entry.user.note.is_empty() {
                    choice.until = self.expiry(entry)?;
                }
            }
        }
        Ok(choice)
    }

    fn warn_of_accepting(&mut self, entry: &Entry) -> Result<()> {
        if entry.destroys() {
            let warning = "Apply would still destroy the object. Only check --pull-request lets \
                           that pass.";
            self.say(YELLOW, warning)?;
        } else if entry.cells.impact == Some(Impact::Update) {
            self.say(YELLOW, &format!("{}.", sentences::ACCEPT_DOES_NOT_PROTECT))?;
        }
        Ok(())
    }

    /// Asks until the answer is a day to come, or empty.
    fn expiry(&mut self, entry: &Entry) -> Result<Option<Date>> {
        let prompt = if entry.cells.hides() {
            "until (YYYY-MM-DD or days, as in 30d; a hidden value needs one): "
        } else {
            "until (YYYY-MM-DD or days, as in 30d; empty for no end): "
        };

        while let Some(answer) = self.line(prompt)? {
            match parse_expiry(&answer, today()) {
                Ok(day) => return Ok(Some(day)),
                Err(error) => self.say(RED, &error.to_string())?,
            }
        }
        Ok(None)
    }

    /// Nothing, for an empty answer.
    fn line(&mut self, prompt: &str) -> Result<Option<String>> {
        self.write(prompt)?;

        let mut line = String::new();
        std::io::stdin().read_line(&mut line)?;
        Ok(Some(line.trim().to_owned()).filter(|line| !line.is_empty()))
    }
}

fn parse_expiry(answer: &str, today: Date) -> Result<Date> {
    let day = match answer.trim_end_matches('d').parse::<u16>() {
        Ok(days) => today.checked_add(jiff::Span::new().days(days))?,
        Err(_) => parse_date(answer)?,
    };

    if has_expired(Some(day), today) {
        bail!("{day} has passed");
    }
    Ok(day)
}
