//! Goals for strings that are put together: templates, and documents that are encoded.

use super::{Rank, Suggester, Suggestion, Suggestions, together, typed_like};
use crate::hcl::syntax::{Expr, Span};
use crate::model::Value;
use crate::model::text::between;
use crate::trace::amendment::Site;
use crate::trace::evaluate::template::holes_in;
use crate::trace::goal::{Goal, ValueChange};
use crate::trace::node::{Node, Trace};

/// The most interpolations that are each tried as the one that differs.
const HOLES: usize = 64;

impl<'s> Suggester<'_, 's> {
    /// References stay references: the interpolations change if they can account for the difference.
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
        let old = planned.and_then(|planned| holes_in(texts, holes, planned));

        let mut suggestions = Vec::new();
        if let Some(old) = &old {
            for (position, hole) in holes.iter().enumerate().take(HOLES) {
                let around = [
                    joined(&texts[..=position], &old[..position]),
                    joined(&texts[position + 1..], &old[position + 1..]),
                ];
                if let Some(new) = between(&around, wanted) {
                    suggestions.extend(self.set_text(hole, new[0]));
                }
            }
        }

        if suggestions.is_empty() {
            suggestions = self.all_holes(texts, holes, wanted);
        }
        if let (true, Some(old)) = (suggestions.is_empty(), &old) {
            suggestions = self.other_texts(node.span, texts, holes, old, wanted);
        }
        suggestions
    }

    fn set_text(&mut self, hole: &Trace<'s>, text: &str) -> Suggestions<'s> {
        self.reach(hole, &Goal::set(typed_like(hole, &Value::string(text))))
    }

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
        for (hole, new) in holes
            .iter()
            .zip(&new)
            .filter(|(hole, new)| hole.text() != Some(new))
        {
            let changed = self.set_text(hole, new);
            // One that is not known may come out right by itself.
            if !changed.is_empty() || hole.is_known() {
                suggestions = together(&suggestions, &changed);
            }
        }
        suggestions.retain(|suggestion| !suggestion.amendments.is_empty());
        suggestions
    }

    /// The interpolations all stay, with the values `old`, and the text around them changes.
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
        self.amend(site, Goal::here(ValueChange::Remove), Rank::InPlace)
    }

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
            suggestions.extend(self.amend(
                Site::Expression(call.span),
                goal.clone(),
                Rank::InPlace,
            ));
        }
        suggestions
    }
}

/// The texts with only one of them changed, if that gives `wanted`.
fn one_other_text(texts: &[String], values: &[String], wanted: &str) -> Option<Vec<String>> {
    (0..texts.len().min(HOLES)).find_map(|position| {
        let nothing = [String::new()];
        let before = joined(
            &[&texts[..position], &nothing].concat(),
            &values[..position],
        );
        let after = joined(
            &[&nothing, &texts[position + 1..]].concat(),
            &values[position..],
        );

        let mut texts = texts.to_vec();
        texts[position] = between(&[before, after], wanted)?[0].to_owned();
        Some(texts)
    })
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

    let texts = between(
        &[&[String::new()], values, &[String::new()]].concat(),
        wanted,
    )?;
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
