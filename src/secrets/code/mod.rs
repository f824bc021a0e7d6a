//! Secrets in source code.
//!
//! A plan knows nothing of a literal in `sensitive()`, of one that feeds an ephemeral variable, or of one for a
//! write-only argument. So here the default is turned round: a literal is hidden unless the plan shows it.

mod literals;
mod vouching;

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use self::literals::{Literal, Literals, Purpose};
use super::place::Place;
use super::spans::{self, Spans};
use super::{Redactor, looks};
use crate::hcl::syntax::line_around;
use crate::plan::Plan;

/// How much of a line says where a literal stands.
const LEAD: usize = 80;

/// The text of a source file.
pub struct Code<'t> {
    text: &'t str,
    found: Literals,
}

impl<'t> Code<'t> {
    /// The ending of `path` says what kind of file it is.
    pub fn new(path: &Path, text: &'t str) -> Code<'t> {
        Code {
            text,
            found: Literals::of(path, text),
        }
    }

    /// Whether it has a literal that a row would not show whole.
    pub fn holds_secret(&self, redactor: &Redactor) -> bool {
        self.found
            .literals
            .iter()
            .any(|literal| is_secret(literal, redactor))
    }

    /// The line of this number, if each literal on it is in `shown`, a value that a row shows whole.
    pub fn line_if_safe(&self, number: usize, shown: &str, redactor: &Redactor) -> Option<&'t str> {
        let is_shown = |literal: &Literal| telling_lines(literal).all(|line| shown.contains(line));
        let masked = self.masked(redactor, is_shown);

        let index = number.checked_sub(1)?;
        let line = self.text.lines().nth(index)?;
        (masked.lines().nth(index)? == line).then_some(line)
    }

    fn spelling(&self, literal: &Literal) -> &'t str {
        &self.text[literal.span.clone()]
    }

    fn spellings(&self) -> FxHashSet<&'t str> {
        self.found
            .literals
            .iter()
            .map(|literal| self.spelling(literal))
            .collect()
    }

    /// What stands before a literal on its line, however that is aligned.
    fn lead(&self, literal: &Literal) -> String {
        let start = self
            .text
            .floor_char_boundary(literal.span.start.saturating_sub(LEAD));
        let before = &self.text[start..literal.span.start];
        before[line_around(before, before.len())]
            .split_whitespace()
            .collect()
    }

    /// The text with all hidden that `is_known` does not vouch for. It keeps every line.
    fn masked(&self, redactor: &Redactor, is_known: impl Fn(&Literal) -> bool) -> String {
        let mut hidden = Spans::new();

        for literal in &self.found.literals {
            let is_vouched_for = literal.purpose == Purpose::Syntax || is_known(literal);
            if !is_vouched_for || is_secret(literal, redactor) {
                hidden.push(literal.span.clone());
            }
        }
        for line in spans::line_by_line(self.text, self.found.comments.clone()) {
            if !is_plain_comment(&self.text[line.clone()], redactor) {
                hidden.push(line);
            }
        }
        spans::replace(
            self.text,
            &spans::line_by_line(self.text, spans::merged(hidden)),
        )
    }
}

fn is_secret(literal: &Literal, redactor: &Redactor) -> bool {
    if literal.purpose == Purpose::Secret {
        return true;
    }

    // A name that only raises suspicion, such as `key_users`, gives no words away.
    let place = if builds_a_name(literal) && !literal.place.is_secret() {
        Place::RESOURCE
    } else {
        literal.place
    };

    let text = literal.pieces.join("${}");
    text.contains(char::is_alphanumeric) && redactor.hides_any_of(&text, place)
}

/// Whether it is a template such as `"${local.account}:role/admin"`, with only words around its holes.
fn builds_a_name(literal: &Literal) -> bool {
    let is_wordy = |piece: &String| looks::is_wordy(piece.trim_matches(':'));
    literal.has_holes && literal.pieces.iter().all(is_wordy)
}

/// Whether a comment is prose, with no code that was commented out and no long odd word.
fn is_plain_comment(comment: &str, redactor: &Redactor) -> bool {
    let has_code = comment
        .split_once('=')
        .is_some_and(|(_, value)| value.contains('"'));
    let has_odd_word =
        looks::segments(comment).any(|word| word.len() >= 8 && !looks::is_wordy(word));
    !has_code && !has_odd_word && !redactor.hides_any_of(comment, Place::TEXT)
}

/// A file before and after `fix` has edited it.
pub struct CodeEdit<'t> {
    pub old: Code<'t>,
    pub new: Code<'t>,
    /// The bytes of the old text that a diff could print, in order. Only these are worth looking up in the plan.
    pub in_sight: Vec<Range<usize>>,
}

/// Those texts of some edits that the plan shows.
pub struct ShownTexts<'e>(FxHashSet<&'e str>);

impl<'e> ShownTexts<'e> {
    /// The plan is searched once, however many files there are.
    pub fn new(edits: &'e [CodeEdit], plan: &Plan, redactor: &Redactor) -> ShownTexts<'e> {
        let texts: FxHashSet<&str> = edits.iter().flat_map(CodeEdit::texts_to_look_up).collect();
        ShownTexts(vouching::shown_by(plan, redactor, &Vec::from_iter(texts)))
    }
}

impl CodeEdit<'_> {
    /// The old and the new text, with only what is known to be safe.
    ///
    /// That is what the plan shows, what `fix` wrote, and what it wrote over, since it edits only for rows that hide nothing.
    pub fn masked(&self, shown: &ShownTexts, redactor: &Redactor) -> (String, String) {
        let old_spellings = self.old.spellings();
        let new_spellings = self.new.spellings();

        let is_shown =
            |literal: &Literal| telling_lines(literal).all(|line| shown.0.contains(line));

        let written = self.written(&old_spellings);
        let old = self.old.masked(redactor, |literal| {
            let is_gone = !new_spellings.contains(self.old.spelling(literal));
            is_shown(literal) || (is_gone && written.follows(&self.old.lead(literal)))
        });
        let new = self.new.masked(redactor, |literal| {
            is_shown(literal) || !old_spellings.contains(self.new.spelling(literal))
        });
        (old, new)
    }

    /// Finds what the new text has and the old one, with these literals, lacks.
    fn written(&self, old_spellings: &FxHashSet<&str>) -> NewText {
        let mut leads = FxHashSet::default();
        for literal in &self.new.found.literals {
            if !old_spellings.contains(self.new.spelling(literal)) {
                leads.insert(self.new.lead(literal));
            }
        }

        NewText {
            leads,
            lines: &squeezed_lines(self.new.text) - &squeezed_lines(self.old.text),
        }
    }

    /// The texts that a diff could print and that only the plan can vouch for.
    fn texts_to_look_up(&self) -> Vec<&str> {
        let old_spellings = self.old.spellings();
        let is_in_sight = |literal: &&Literal| {
            let next = self
                .in_sight
                .partition_point(|range| range.end <= literal.span.start);
            self.in_sight
                .get(next)
                .is_some_and(|range| range.start < literal.span.end)
        };
        let in_sight = self.old.found.literals.iter().filter(is_in_sight);

        // What `fix` wrote can be spelled like a literal that is far away in the old text.
        let mut counts = FxHashMap::<&str, isize>::default();
        for literal in &self.old.found.literals {
            *counts.entry(self.old.spelling(literal)).or_default() += 1;
        }
        let repeated = self.new.found.literals.iter().filter(|literal| {
            let count = counts.entry(self.new.spelling(literal)).or_default();
            *count -= 1;
            *count < 0 && old_spellings.contains(self.new.spelling(literal))
        });

        // A key needs nobody to vouch for it, and nothing can vouch for a secret.
        in_sight
            .chain(repeated)
            .filter(|literal| literal.purpose == Purpose::Data)
            .flat_map(telling_lines)
            .collect()
    }
}

/// What an edit wrote, without white space.
struct NewText {
    /// What stands before each new literal on its line.
    leads: FxHashSet<String>,
    lines: BTreeSet<String>,
}

impl NewText {
    /// Whether something was written after this start of a line.
    fn follows(&self, lead: &String) -> bool {
        // What takes a literal's place need not be one, as when a heredoc becomes `jsonencode`.
        let next_line = self.lines.range::<String, _>(lead..).next();
        let starts_a_line =
            !lead.is_empty() && next_line.is_some_and(|line| line.starts_with(lead));
        starts_a_line || self.leads.contains(lead)
    }
}

/// The lines of a text, without their white space.
fn squeezed_lines(text: &str) -> BTreeSet<String> {
    text.lines()
        .map(|line| line.split_whitespace().collect())
        .collect()
}

/// The lines of a literal that are more than punctuation.
fn telling_lines(literal: &Literal) -> impl Iterator<Item = &str> {
    let lines = literal.pieces.iter().flat_map(|piece| piece.lines());
    lines
        .map(str::trim)
        .filter(|line| line.contains(char::is_alphanumeric))
}
