//! Goals for strings that are put together: templates, and documents that are encoded.
//!
//! A template keeps its references if it can. For `"${var.env}-jobs-${var.n}"`, now `dev-jobs-1`:
//!
//! | to give | the suggestion is to change |
//! |---|---|
//! | `dev-jobs-2` | one hole: `var.n` |
//! | `prod-jobs-2` | several holes: `var.env` and `var.n` |
//! | `dev-tasks-1` | the text between them |

use super::{Rank, Suggester, Suggestion, Suggestions, together, typed_like};
use crate::hcl::syntax::{Expr, Span};
use crate::model::Value;
use crate::model::text::between;
use crate::trace::amendment::Site;
use crate::trace::evaluate::template::holes_in;
use crate::trace::goal::Goal;
use crate::trace::node::{Node, Trace};

/// The most interpolations that are each tried as the one that differs.
const MOST_HOLES: usize = 64;

impl<'s> Suggester<'_, 's> {
    pub(super) fn template(
        &mut self,
        node: &Node<'s>,
        texts: &[String],
        holes: &[Trace<'s>],
        goal: &Goal,
    ) -> Suggestions<'s> {
        let Some(wanted) = goal.replacement().and_then(Value::scalar) else {
            return Vec::new();
        };
        let planned = node.text().or(self.hints.planned_text);
        let Some(old) = planned.and_then(|planned| holes_in(texts, holes, planned)) else {
            return self.all_holes(texts, holes, wanted);
        };

        let mut suggestions = self.one_hole(texts, holes, &old, wanted);
        if suggestions.is_empty() {
            suggestions = self.all_holes(texts, holes, wanted);
        }

        let in_texts = || self.other_texts(node.span, texts, holes, &old, wanted);
        if suggestions.is_empty() {
            return in_texts();
        }
        match separator_of_added_part(texts, &old, wanted) {
            // A name may well get another word, but seldom a part of a path.
            Some('/' | ':') => [in_texts(), suggestions].concat(),
            Some(_) => [suggestions, in_texts()].concat(),
            None => suggestions,
        }
    }

    /// Suggests a change to each hole that can give `wanted` while the others keep their `old`
    /// values.
    fn one_hole(
        &mut self,
        texts: &[String],
        holes: &[Trace<'s>],
        old: &[String],
        wanted: &str,
    ) -> Suggestions<'s> {
        let mut suggestions = Vec::new();

        for (position, hole) in holes.iter().enumerate().take(MOST_HOLES) {
            let before = joined(&texts[..=position], &old[..position]);
            let after = joined(&texts[position + 1..], &old[position + 1..]);
            if let Some(new) = between(&[before, after], wanted) {
                suggestions.extend(self.set_text(hole, new[0]));
            }
        }
        suggestions
    }

    fn set_text(&mut self, hole: &Trace<'s>, text: &str) -> Suggestions<'s> {
        self.for_goal(hole, &Goal::set(typed_like(hole, &Value::string(text))))
    }

    /// Suggests changing every hole that does not hold its part of `wanted`.
    fn all_holes(
        &mut self,
        texts: &[String],
        holes: &[Trace<'s>],
        wanted: &str,
    ) -> Suggestions<'s> {
        let own = |parts: Vec<&str>| parts.into_iter().map(str::to_owned).collect();
        let Some(new) = holes_in(texts, holes, wanted).or_else(|| between(texts, wanted).map(own))
        else {
            return Vec::new();
        };

        let mut suggestions = vec![Suggestion::nothing()];
        for (hole, new) in holes.iter().zip(&new) {
            if hole.text() == Some(new) {
                continue;
            }

            let changed = self.set_text(hole, new);
            // One that is not known may come out right by itself.
            if !changed.is_empty() || hole.is_known() {
                suggestions = together(&suggestions, &changed);
            }
        }
        suggestions.retain(|suggestion| !suggestion.amendments.is_empty());
        suggestions
    }

    /// Suggests other texts around the holes, which all keep their `old` values.
    fn other_texts(
        &self,
        template: Span,
        texts: &[String],
        holes: &[Trace<'s>],
        old: &[String],
        wanted: &str,
    ) -> Suggestions<'s> {
        let is_plain = holes.iter().all(|hole| hole.span.is_exact());
        let Some(texts) = one_other_text(texts, old, wanted).or_else(|| texts_around(old, wanted))
        else {
            return Vec::new();
        };

        // `$` before `${` would escape it.
        if !is_plain
            || !self.is_native(template)
            || texts[..holes.len()].iter().any(|text| text.ends_with('$'))
        {
            return Vec::new();
        }
        let site = Site::Texts {
            template,
            holes: holes.iter().map(|hole| hole.span).collect(),
            texts,
        };
        self.amend(site, Goal::remove(), Rank::InPlace)
    }

    /// Suggestions for the JSON text of `document`: to change the parts of that, or else to replace
    /// a `call` of `jsonencode` that refers to nothing.
    pub(super) fn encoded(
        &mut self,
        call: Option<&'s Expr>,
        document: &Trace<'s>,
        goal: &Goal,
    ) -> Suggestions<'s> {
        let Some(wanted) = goal.replacement() else {
            return Vec::new();
        };

        let mut suggestions = match wanted.document() {
            Some(wanted) => self.part_by_part(document, &wanted.into_owned()),
            None => Vec::new(),
        };
        if let Some(call) = call.filter(|call| call.is_constant()) {
            let site = Site::Expression(call.span);
            suggestions.extend(self.amend(site, goal.clone(), Rank::InPlace));
        }
        suggestions
    }
}

/// The character that sets off a part which `wanted` adds right beside a hole. That part may be
/// the hole's or the text's: for `"${var.env}/*"`, now `prod/*`, and `prod/in/*`, it is `/`.
fn separator_of_added_part(texts: &[String], values: &[String], wanted: &str) -> Option<char> {
    for (position, value) in values.iter().enumerate().take(MOST_HOLES) {
        let before = joined(&texts[..=position], &values[..position]);
        let after = joined(&texts[position + 1..], &values[position + 1..]);
        let edges = (before.chars().next_back(), after.chars().next());
        let Some(new) = between(&[before, after], wanted) else {
            continue;
        };

        let ahead = new[0]
            .strip_suffix(value)
            .and_then(|added| added.chars().next_back());
        let behind = new[0]
            .strip_prefix(value)
            .and_then(|added| added.chars().next());
        for (added, edge) in [(ahead, edges.0), (behind, edges.1)] {
            if added == edge && edge.is_some_and(|edge| edge.is_ascii_punctuation()) {
                return edge;
            }
        }
    }
    None
}

/// The texts with only one of them changed, if that gives `wanted`.
fn one_other_text(texts: &[String], values: &[String], wanted: &str) -> Option<Vec<String>> {
    for position in 0..texts.len().min(MOST_HOLES) {
        let mut texts = texts.to_vec();
        texts[position].clear();

        let before = joined(&texts[..=position], &values[..position]);
        let after = joined(&texts[position..], &values[position..]);
        if let Some(new) = between(&[before, after], wanted) {
            texts[position] = new[0].to_owned();
            return Some(texts);
        }
    }
    None
}

/// All the texts around the values, if there is no doubt where in `wanted` each value is.
fn texts_around(values: &[String], wanted: &str) -> Option<Vec<String>> {
    let occurrences = |value: &String| values.iter().filter(|other| *other == value).count();
    if values
        .iter()
        .any(|value| value.is_empty() || wanted.matches(value).count() != occurrences(value))
    {
        return None;
    }

    // The values are the fixed parts here, and the texts are what lies between them.
    let fixed = [&[String::new()], values, &[String::new()]].concat();
    let texts = between(&fixed, wanted)?;
    Some(texts.into_iter().map(str::to_owned).collect())
}

/// A template's texts with `values` between them. So `texts` has one more entry than `values`.
fn joined(texts: &[String], values: &[String]) -> String {
    let mut whole = texts[0].clone();
    for (value, text) in values.iter().zip(&texts[1..]) {
        whole.push_str(value);
        whole.push_str(text);
    }
    whole
}
