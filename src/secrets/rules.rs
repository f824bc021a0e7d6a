//! `[secrets]` in `tftriage.toml`: what a team asks to hide or to show.

use serde::Deserialize;

use super::guess;
use crate::model::{Mark, Path, Pattern, Sides, Slot, Step, Value, path};

/// Patterns on `ADDRESS.ATTRIBUTE`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct SecretRules {
    pub hide: Vec<Pattern>,
    pub show: Vec<Pattern>,
}

/// Whether guesses from names and shapes apply, which `[secrets] show` can lift.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Guessing {
    On,
    Lifted,
}

impl Guessing {
    /// The weakest mark that still hides.
    pub fn least(self) -> Mark {
        if self == Guessing::On {
            Mark::Guess
        } else {
            Mark::Terraform
        }
    }
}

impl SecretRules {
    pub(super) fn guessing(&self, address: &str, path: &Path) -> Guessing {
        let shown =
            !self.show.is_empty() && match_or_above(&self.show, address, &path.text()).is_some();
        if shown {
            Guessing::Lifted
        } else {
            Guessing::On
        }
    }

    /// Marks what names and `hide` patterns give away in the values of one finding.
    pub fn mark(&self, address: &str, path: &Path, values: &mut Sides<Value>) {
        if values.each().iter().all(|value| value.is_empty()) {
            return;
        }
        let guessing = self.guessing(address, path);
        let names: Vec<&str> = match path
            .0
            .iter()
            .rev()
            .filter_map(Step::key)
            .take(2)
            .collect::<Vec<_>>()
        {
            names if names.is_empty() => Vec::from_iter(address.strip_prefix("output.")),
            names => names,
        };
        let named = guess::Named::of(
            names.first().copied().unwrap_or_default(),
            names.get(1).copied(),
        );
        for value in values.each_mut() {
            match guessing {
                Guessing::On => guess::mark_by_name(value, named),
                Guessing::Lifted => guess::lift(value),
            }
            if !self.hide.is_empty() {
                self.hide_matching(address, &mut path.clone(), value, &mut |_| ());
            }
        }
    }

    /// Marks what the `hide` patterns match, and tells `on_match` each name that they matched.
    pub fn hide_matching<'a>(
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
        let mut inside = |step: Step<'a>, child: &mut Value| {
            path.0.push(step);
            self.hide_matching(address, path, child, on_match);
            path.0.pop();
        };
        match value {
            Value::Map(members) => members
                .iter_mut()
                .for_each(|(key, child)| inside(Step::Key(key.to_string().into()), child)),
            Value::List(elements) => {
                (0..).zip(elements).for_each(|(index, child)| {
                    inside(
                        Step::Index(Slot {
                            live: Some(index),
                            ..Slot::default()
                        }),
                        child,
                    )
                });
            }
            _ => {}
        }
    }
}

/// The shortest start of `ADDRESS.ATTRIBUTE` that a pattern matches.
pub fn match_or_above(patterns: &[Pattern], address: &str, attribute: &str) -> Option<String> {
    let full = format!("{address}.{attribute}");
    let ends = path::split(attribute)
        .map(|(_, end)| address.len() + 1 + end)
        .chain(attribute.is_empty().then_some(address.len()));
    let mut names = ends.map(|end| &full[..end]);
    names
        .find(|name| patterns.iter().any(|pattern| pattern.matches(name)))
        .map(str::to_owned)
}
