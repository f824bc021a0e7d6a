//! Hiding secrets: collect first, redact next, and only then cut or digest.
//!
//! A [`Redacted`] can only be made here, and rows hold nothing else, so no renderer can leak.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::{Deref, Range};

use super::rules::{Guessing, match_or_above};
use super::{SafeText, SecretSet, collect, guess, shapes};
use crate::config::Config;
use crate::plan::Plans;

use super::SecretRules;
use super::copies::{Copies, SHORTEST};
use crate::model::json::offset_in;
use crate::model::path::{self, Segment};
use crate::model::value::HIDDEN;
use crate::model::{Path, Sides, Step, Value, text};

/// Strings inside strings are opened this deep.
const NESTING: u8 = 4;

/// A value that is safe to print.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Redacted(Value<'static>);

impl Deref for Redacted {
    type Target = Value<'static>;

    fn deref(&self) -> &Value<'static> {
        &self.0
    }
}

impl Redacted {
    /// An address as a value, spelled as the address column spells it.
    pub(crate) fn address(address: &str, redactor: &Redactor) -> Redacted {
        Redacted(Value::string(redactor.address(address).to_string()))
    }

    /// Whether any of it was hidden.
    pub(crate) fn hides(&self) -> bool {
        self.any(&|value| {
            *value == Value::Hidden || value.as_str().is_some_and(|text| text.contains(HIDDEN))
        })
    }
}

#[derive(Default)]
pub struct Redactor {
    copies: Copies,
    rules: SecretRules,
}

impl Redactor {
    pub fn new(secrets: SecretSet, rules: &SecretRules) -> Redactor {
        Redactor {
            copies: Copies::new(secrets),
            rules: rules.clone(),
        }
    }

    /// For what the engine prints, where there may be no plan and is no triage.
    ///
    /// `variables` are the names and values that `-var` and `TF_VAR_` give.
    #[allow(dead_code)]
    pub fn for_engine(
        plans: Option<&Plans>,
        config: &Config,
        variables: &[(String, String)],
        rules: &SecretRules,
    ) -> Redactor {
        let mut secrets = collect::given_secrets(config, variables);
        if let Some(plans) = plans {
            secrets = secrets.merge(collect::plan_secrets(plans, rules));
        }
        Redactor::new(secrets, rules)
    }

    /// The values must have been through [`SecretRules::mark`].
    pub fn values(&self, address: &str, path: &Path, values: &Sides<Value>) -> Sides<Redacted> {
        let guessing = self.rules.guessing(address, path);
        let show = |value| Redacted(self.value(value, guessing, 0));
        let live = show(&values.live);
        let like_live = |value| {
            if value == &values.live {
                live.clone()
            } else {
                show(value)
            }
        };
        Sides {
            state: like_live(&values.state),
            planned: like_live(&values.planned),
            live,
        }
    }

    /// Any value, with every guess applied.
    pub fn show(&self, value: &Value) -> Redacted {
        Redacted(self.guessed(value.clone(), 0))
    }

    fn guessed(&self, mut value: Value, depth: u8) -> Value<'static> {
        guess::mark_by_structure(&mut value);
        guess::mark_by_name(&mut value, guess::Named::default());
        self.value(&value, Guessing::On, depth)
    }

    fn value(&self, value: &Value, guessing: Guessing, depth: u8) -> Value<'static> {
        match value {
            Value::Secret(_, inner) if inner.is_null_or_absent() => (**inner).clone().into_owned(),
            Value::Secret(..) => Value::Hidden,
            Value::Number(text) | Value::String(text)
                if self.copies.is_secret(text, guessing.least()) =>
            {
                Value::Hidden
            }
            Value::String(text) if text.len() > SHORTEST => {
                let document = value.document().filter(|_| depth < NESTING);
                let rewritten = document.and_then(|document| {
                    let shown = match guessing {
                        Guessing::On => self.guessed(document.clone(), depth + 1),
                        Guessing::Lifted => self.value(&document, guessing, depth + 1),
                    };
                    (shown != document).then(|| shown.json())
                });
                match self.scrub_as(rewritten.as_deref().unwrap_or(text), guessing) {
                    scrubbed if scrubbed == HIDDEN => Value::Hidden,
                    scrubbed => Value::string(scrubbed.into_owned()),
                }
            }
            Value::List(elements) => Value::List(
                elements
                    .iter()
                    .map(|element| self.value(element, guessing, depth))
                    .collect(),
            ),
            Value::Map(members) => {
                let member = |(key, value): &(Cow<str>, Value)| {
                    (
                        self.key(key).into_owned().into(),
                        self.value(value, guessing, depth),
                    )
                };
                let mut members: Vec<(Cow<str>, _)> = members.iter().map(member).collect();
                members.sort_by(|a, b| a.0.cmp(&b.0));
                Value::Map(members)
            }
            other => other.clone().into_owned(),
        }
    }

    /// Whether the sides that are texts do not all hold the same secrets.
    pub fn secrets_differ(&self, values: &Sides<Value>) -> bool {
        let texts = values.each().into_iter().filter_map(Value::as_str);
        let mut secrets = texts.map(|text| {
            self.secrets_in(text)
                .into_iter()
                .map(|span| &text[span])
                .collect::<BTreeSet<_>>()
        });
        secrets
            .next()
            .is_some_and(|first| secrets.any(|other| other != first))
    }

    /// Where `text` holds secrets, in order and without overlaps.
    pub fn secrets_in(&self, text: &str) -> Vec<Range<usize>> {
        self.spans(text, Guessing::On, 0)
    }

    fn spans(&self, text: &str, guessing: Guessing, depth: u8) -> Vec<Range<usize>> {
        let mut spans = Vec::new();
        self.copies.find(text, guessing.least(), &mut spans);
        if guessing == Guessing::On {
            shapes::find(text, &mut spans);
        }
        let holds_secret = |decoded: &str| {
            self.copies.is_secret(decoded, guessing.least())
                || !self.spans(decoded, guessing, depth + 1).is_empty()
        };
        if depth < NESTING {
            self.copies.find_encoded(text, &holds_secret, &mut spans);
        }
        spans.sort_by_key(|span| span.start);
        spans.dedup_by(|later, earlier| {
            let overlaps = later.start <= earlier.end;
            earlier.end = if overlaps {
                earlier.end.max(later.end)
            } else {
                earlier.end
            };
            overlaps
        });
        spans
    }

    /// Free text, such as an engine's error, without its secrets.
    pub fn scrub(&self, text: &str) -> SafeText {
        SafeText::new(&self.scrub_as(text, Guessing::On))
    }

    /// The same, made fit for one line of a table.
    pub fn scrub_to_one_line(&self, text: &str) -> SafeText {
        SafeText::new(&text::one_line(&self.scrub(&text.replace('\t', " "))))
    }

    /// The id or the name of a live object.
    pub fn identifier(&self, identifier: &str) -> SafeText {
        SafeText::new(&self.key(identifier))
    }

    /// A cell that was recorded earlier, without what has been declared a secret since.
    pub fn recorded(&self, address: &str, attribute: &str, cell: &str) -> String {
        let has_value = !cell.is_empty()
            && ![Value::Absent, Value::Null, Value::Unknown]
                .iter()
                .any(|void| void.cell() == cell);
        match match_or_above(&self.rules.hide, address, attribute) {
            Some(_) if has_value => HIDDEN.to_owned(),
            _ => self.scrub_as(cell, Guessing::Lifted).into_owned(),
        }
    }

    /// A file's text without its secrets, and with all of its lines.
    pub fn scrub_lines<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let by_line = self.secrets_in(text).into_iter().flat_map(|span| {
            text[span].lines().filter_map(|line| {
                offset_in(text, line.trim()).map(|start| start..start + line.trim().len())
            })
        });
        replace_spans(
            text,
            &by_line.filter(|span| !span.is_empty()).collect::<Vec<_>>(),
        )
    }

    fn scrub_as<'t>(&self, text: &'t str, guessing: Guessing) -> Cow<'t, str> {
        let shown = replace_spans(text, &self.spans(text, guessing, 0));
        if self.copies.is_escaped_in(&shown, guessing.least()) {
            HIDDEN.into()
        } else {
            shown
        }
    }

    /// A map key or an instance key. Rows are known by these, so a plain word stays even when some secret equals it.
    fn key<'t>(&self, key: &'t str) -> Cow<'t, str> {
        let is_plain = |text: &str| {
            text.len() < 6
                || text
                    .bytes()
                    .all(|byte| byte.is_ascii_lowercase() || byte == b'_')
        };
        if is_plain(key) {
            return key.into();
        }
        let mut spans = self.secrets_in(key);
        spans.retain(|span| !is_plain(&key[span.clone()]));
        replace_spans(key, &spans)
    }

    pub fn attribute(&self, path: &Path) -> SafeText {
        // The first step is always the provider's own name for an attribute.
        if path
            .0
            .iter()
            .skip(1)
            .filter_map(Step::key)
            .all(|key| matches!(self.key(key), Cow::Borrowed(_)))
        {
            return SafeText::new(&path.text());
        }
        let steps = path.0.iter().map(|step| {
            step.key()
                .map_or_else(|| step.clone(), |key| Step::Key(self.key(key)))
        });
        SafeText::new(&Path(steps.collect()).text())
    }

    pub fn address(&self, address: &str) -> SafeText {
        if !address.contains('"') {
            return SafeText::new(&text::inert_cell(address));
        }
        let (mut shown, mut start) = (String::new(), 0);
        for (part, end) in path::split(address) {
            match &part {
                Segment::Key(key) if self.key(key) != *key => {
                    shown += &Segment::Key(self.key(key)).to_string()
                }
                _ => shown += &address[start..end],
            }
            start = end;
        }
        SafeText::new(&text::inert_cell(&(shown + &address[start..])))
    }
}

fn replace_spans<'t>(text: &'t str, spans: &[Range<usize>]) -> Cow<'t, str> {
    if spans.is_empty() {
        return text.into();
    }
    let (mut shown, mut start) = (String::new(), 0);
    for span in spans {
        shown.extend([&text[start..span.start], HIDDEN]);
        start = span.end;
    }
    (shown + &text[start..]).into()
}
