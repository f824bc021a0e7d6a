//! `[secrets]` in `tftriage.toml`: what a team asks to hide or to show.

use serde::Deserialize;

use super::guess;
use super::place::Place;
use super::scan::Guessing;
use crate::model::{Mark, Path, Pattern, Sides, Slot, Step, Value, path};

/// Patterns on `ADDRESS.ATTRIBUTE`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct SecretRules {
    pub hide: Vec<Pattern>,
    pub show: Vec<Pattern>,
}

impl SecretRules {
    pub(super) fn guessing(&self, address: &str, path: &Path) -> Guessing {
        if !self.show.is_empty() && match_or_above(&self.show, address, &path.text()).is_some() {
            Guessing::Lifted
        } else {
            Guessing::On
        }
    }

    /// Marks what names and `hide` patterns give away in the values of one row.
    pub fn mark(&self, address: &str, path: &Path, values: &mut Sides<Value>) {
        if values.each().iter().all(|value| value.is_empty()) {
            return;
        }

        let place = Place::of_row(address, path);
        for value in values.each_mut() {
            self.mark_one(address, path, place, value);
        }
    }

    pub(super) fn mark_one(&self, address: &str, path: &Path, place: Place, value: &mut Value) {
        match self.guessing(address, path) {
            Guessing::On => guess::mark_by_place(value, place),
            Guessing::Lifted => guess::lift(value),
        }
        if !self.hide.is_empty() {
            self.hide_matching(address, &mut path.clone(), value, &mut |_| ());
        }
    }

    /// Marks what the `hide` patterns match, and tells `on_match` each name that they matched.
    pub(super) fn hide_matching<'a>(
        &self,
        address: &str,
        path: &mut Path<'a>,
        value: &mut Value,
        on_match: &mut dyn FnMut(&str),
    ) {
        if let Some(name) = match_or_above(&self.hide, address, &path.text()) {
            on_match(&name);
            return value.set_mark(Mark::Terraform);
        }

        let mut descend = |step: Step<'a>, child: &mut Value| {
            path.0.push(step);
            self.hide_matching(address, path, child, on_match);
            path.0.pop();
        };
        match value {
            Value::Map(members) => {
                for (key, member) in members {
                    descend(Step::Key(key.to_string().into()), member);
                }
            }
            Value::List(elements) => {
                for (index, element) in (0..).zip(elements) {
                    let slot = Slot {
                        live: Some(index),
                        ..Slot::default()
                    };
                    descend(Step::Index(slot), element);
                }
            }
            _ => {}
        }
    }
}

/// The shortest start of `ADDRESS.ATTRIBUTE` that a pattern matches.
fn match_or_above(patterns: &[Pattern], address: &str, attribute: &str) -> Option<String> {
    let is_matched = |name: &&str| patterns.iter().any(|pattern| pattern.matches(name));
    if attribute.is_empty() {
        return is_matched(&address).then(|| address.to_owned());
    }

    let full = format!("{address}.{attribute}");
    let mut names = path::split(attribute).map(|(_, end)| &full[..address.len() + 1 + end]);
    names.find(is_matched).map(str::to_owned)
}
