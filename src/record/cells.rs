//! A row's values as the record spells them, and the fingerprint of those.
//!
//! All of this is part of the stored format: a change here would undo every decision in every record.

use crate::model::value::HIDDEN;
use crate::model::{Sides, Value, text};
use crate::triage::subject::{Fingerprint, ObjectDigest};
use crate::triage::{Impact, Reason, excerpt};

/// What a line says of its row: all that a decision is made on.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LineCells {
    pub impact: Option<Impact>,
    pub reason: Option<Reason>,
    pub values: Sides<String>,
    /// What the code says, where the planned value is unknown.
    pub expression: Option<Fingerprint>,
}

/// The three value cells. One that is cut ends in a digest of the whole, and so does the name of an
/// object that stands for its `contents`, so that `decide` can fingerprint a line without the plan.
pub fn spell(values: Sides<&Value>, contents: Option<&ObjectDigest>) -> Sides<String> {
    let mut cells = excerpt::cells(values, excerpt::CELL_WIDTH);

    for (cell, value) in cells.each_mut().into_iter().zip(values.each()) {
        let whole = value.cell();
        if whole == *cell {
            continue;
        }
        if whole.contains(HIDDEN) && !cell.contains(HIDDEN) {
            *cell += &format!(" {HIDDEN}");
        }
        *cell += &format!(" #{}", text::digest(&whole));
    }

    if let Some(contents) = contents {
        if contents.hides {
            cells.planned += &format!(" {HIDDEN}");
        }
        cells.planned += &format!(" #{}", contents.digest);
    }
    cells
}

impl LineCells {
    pub fn hides(&self) -> bool {
        self.values.each().iter().any(|cell| cell.contains(HIDDEN))
    }

    /// The digest that a decision on these cells is tied to. It leaves the state out, so that a
    /// refresh voids no decision.
    pub fn fingerprint(&self) -> Fingerprint {
        // These two rows have no live value, and keep what tells them apart in the state's cell.
        let state = match self.reason {
            Some(Reason::Move | Reason::Deposed) => token(&self.values.state),
            _ => "",
        };
        let expression = self.expression.clone().unwrap_or_default();
        let parts = [
            self.impact.map_or("", Into::into),
            state,
            token(&self.values.live),
            token(&self.values.planned),
            &expression.of_plan,
        ];

        Fingerprint {
            of_plan: text::digest(&parts.join("\t")),
            of_code: expression.of_code,
        }
    }

    /// The fingerprint as format 1 had it: of the impact and all three values.
    pub fn format_1_fingerprint(&self) -> Fingerprint {
        let as_in_format_1 = self.as_in_format_1();
        let [state, live, planned] = as_in_format_1.values.each().map(|cell| token(cell));
        let impact = self.impact.map_or("", Into::into);

        Fingerprint {
            of_plan: text::digest(&[impact, state, live, planned].join("\t")),
            of_code: None,
        }
    }

    /// Format 1 knew no expressions, and had only the name of a data source that is read late.
    pub fn as_in_format_1(&self) -> LineCells {
        let mut cells = LineCells {
            expression: None,
            ..self.clone()
        };
        if self.reason == Some(Reason::DeferredRead) {
            cells.values.planned = visible_part(&self.values.planned).to_owned();
        }
        cells
    }

    /// Whether `other` could be these live and planned values, with text where these hide some.
    pub fn could_hide(&self, other: &LineCells, hidden: HiddenText) -> bool {
        self.impact == other.impact
            && could_hide(&self.values.live, &other.values.live, hidden)
            && could_hide(&self.values.planned, &other.values.planned, hidden)
    }

    /// Whether the parts of the live and planned values that were not cut off are the same.
    pub fn looks_like(&self, other: &LineCells) -> bool {
        let alike = |ours: &str, theirs: &str| {
            // Two versions of tftriage may show different parts of one value.
            if token(ours) == token(theirs) {
                return true;
            }

            let ours = visible_part(ours);
            let theirs = visible_part(theirs);
            could_hide(ours, theirs, HiddenText::Anything)
                || could_hide(theirs, ours, HiddenText::Anything)
        };
        self.impact == other.impact
            && alike(&self.values.live, &other.values.live)
            && alike(&self.values.planned, &other.values.planned)
    }
}

/// A cell's text and the digest at its end, if it has one.
pub fn split_digest(cell: &str) -> Option<(&str, &str)> {
    let (text, digest) = cell.rsplit_once(" #")?;
    let is_digest =
        digest.len() == text::DIGEST_LENGTH && digest.bytes().all(|byte| byte.is_ascii_lowercase());
    is_digest.then_some((text, digest))
}

/// A cell without what [`spell`] put after it.
fn visible_part(cell: &str) -> &str {
    let Some((text, _)) = split_digest(cell) else {
        return cell;
    };
    let without_mark = text
        .strip_suffix(HIDDEN)
        .and_then(|text| text.strip_suffix(' '));
    without_mark.unwrap_or(text)
}

/// What a cell adds to a fingerprint.
pub fn token(cell: &str) -> &str {
    if let Some((_, digest)) = split_digest(cell) {
        return digest;
    }

    // Spreadsheets swallow a leading quote, and write booleans in capitals.
    match cell {
        "TRUE" => "true",
        "FALSE" => "false",
        _ => cell.strip_prefix('\'').unwrap_or(cell),
    }
}

/// What a `(sensitive)` inside a longer text may stand for.
#[derive(Clone, Copy, PartialEq)]
pub enum HiddenText {
    Anything,
    /// One word, or one whole string of JSON. More could be a secret and something new beside it.
    OneValue,
}

impl HiddenText {
    /// Whether `filling` could be what was hidden. `next` is the text that follows it.
    fn fits(self, filling: &str, next: &str) -> bool {
        let has_words = filling.contains(' ') || filling.contains("\\n");
        let ends_a_string =
            next.starts_with("\",") || next.starts_with("\"}") || next.starts_with("\"]");
        self == HiddenText::Anything || (!filling.contains('"') && (!has_words || ends_a_string))
    }
}

/// Whether `text` is `hiding` with something in the place of each `(sensitive)`.
///
/// ```text
/// hiding   run --token (sensitive) --fast
/// text     run --token plum --fast           yes
///          run --token plum --debug --fast   only if the hidden text may be anything
///          run --token plum --slow           no
/// ```
pub fn could_hide(hiding: &str, text: &str, hidden: HiddenText) -> bool {
    let hiding = token(hiding);
    let text = token(text);

    if hiding == HIDDEN {
        let no_values = [Value::Absent, Value::Null, Value::Unknown];
        return no_values.iter().all(|none| none.cell() != text);
    }

    let mut pieces: Vec<&str> = hiding.split(HIDDEN).collect();
    let Some(mut rest) = text.strip_prefix(pieces.remove(0)) else {
        return false;
    };
    let Some(last) = pieces.pop() else {
        return rest.is_empty();
    };
    for piece in pieces {
        match rest.split_once(piece) {
            Some((filling, after)) if hidden.fits(filling, piece) => rest = after,
            _ => return false,
        }
    }
    rest.strip_suffix(last)
        .is_some_and(|filling| hidden.fits(filling, last))
}
