//! Hiding secrets: collect first, redact next, and only then cut or digest.
//!
//! A [`Redacted`] or a [`SafeText`] can only be made here, and rows hold nothing else, so no renderer can leak.

use std::borrow::Cow;
use std::ops::Deref;
use std::sync::OnceLock;

use super::copies::Copies;
use super::format_1::Format1;
use super::harmless::HarmlessTexts;
use super::numbered::Numbers;
use super::place::{Place, SHORTEST_PHRASE};
use super::replaced::Counterparts;
use super::scan::{self, Guessing};
use super::spans::{self, Spans};
use super::{SafeText, SecretRules, SecretSet, collect, guess, names};
use crate::config::Config;
use crate::document::{self, escapes};
use crate::model::path::{self, Segment};
use crate::model::value::{ABSENT, HIDDEN};
use crate::model::{Mark, Path, Raw, Sides, Step, Value, text};
use crate::plan::Plans;

/// What stands between a hidden key and the digest that tells it from others.
const DIGEST_SIGN: &str = " #";

/// In characters. The name of a list element is cut to this.
const LONGEST_NAME: usize = 40;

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
        // The search for one character is much the quicker, and rules out most texts.
        let has_placeholder = |text: &str| text.contains('(') && text.contains(HIDDEN);

        self.any(&|value| match value {
            Value::Hidden => true,
            Value::String(text) => has_placeholder(text),
            Value::Map(members) => members.iter().any(|(key, _)| has_placeholder(key)),
            _ => false,
        })
    }
}

/// Knows the secrets of one stack, and makes values and texts that are safe to print.
#[derive(Default)]
pub struct Redactor {
    copies: Copies,
    harmless: HarmlessTexts,
    rules: SecretRules,
    /// Marked values that are no secrets. Only format 1 hid their copies.
    ordinary: Vec<String>,
    copies_of_ordinary: OnceLock<Copies>,
}

impl Redactor {
    pub fn new(secrets: SecretSet, rules: &SecretRules) -> Redactor {
        Redactor {
            ordinary: secrets.ordinary(),
            copies_of_ordinary: OnceLock::new(),
            copies: Copies::new(secrets.into_marks()),
            harmless: HarmlessTexts::default(),
            rules: rules.clone(),
        }
    }

    pub(super) fn secrets(&self) -> impl Iterator<Item = (&str, Mark)> {
        self.copies.secrets()
    }

    /// Starts a search for the values that stand opposite a copy of a secret.
    pub(crate) fn counterparts(&self) -> Counterparts<'_> {
        Counterparts {
            copies: &self.copies,
            rules: &self.rules,
            found: SecretSet::default(),
        }
    }

    /// Hides the copies of these too, unless the plan shows them to be ordinary.
    pub(crate) fn add(&mut self, secrets: SecretSet) {
        let mut secrets = secrets.into_marks();
        for text in &self.ordinary {
            secrets.remove(text);
        }
        self.copies.add(secrets);
        self.harmless = HarmlessTexts::default();
    }

    /// The ways in which format 1 may have hidden this plan. Whether it made today's guesses is not known.
    pub(crate) fn as_format_1(&self) -> [Format1<'_>; 2] {
        let ordinary = self.copies_of_ordinary.get_or_init(|| {
            let marked = self
                .ordinary
                .iter()
                .map(|text| (text.clone(), Mark::Terraform));
            Copies::new(marked.collect())
        });

        [Mark::Guess, Mark::Terraform].map(|weakest| Format1 {
            copies: [&self.copies, ordinary],
            weakest,
        })
    }

    /// Makes a redactor for what the engine prints. There may be no plan yet.
    ///
    /// `variables` are the names and values that `-var` and `TF_VAR_` give.
    pub fn for_engine(
        plans: Option<&Plans>,
        config: &Config,
        variables: &[(String, String)],
        rules: &SecretRules,
    ) -> Redactor {
        let mut secrets = collect::given_secrets(config, variables);
        if let Some(plans) = plans {
            secrets = secrets
                .merge(collect::plan_secrets(plans, rules))
                .with_other_spellings(plans);
        }
        Redactor::new(secrets, rules)
    }

    /// Redacts the values of one row, which must have been through [`SecretRules::mark`].
    pub fn values(&self, address: &str, path: &Path, values: &Sides<Value>) -> Sides<Redacted> {
        if values.each().into_iter().all(has_nothing_to_hide) {
            return values
                .as_ref()
                .map(|value| Redacted(value.clone().into_owned()));
        }

        let guessing = self.rules.guessing(address, path);
        let place = Place::of_row(address, path);
        let redacted = |value| Redacted(self.value(value, place, guessing));

        // Two of the three sides are nearly always equal.
        let live = redacted(&values.live);
        let state = if values.state == values.live {
            live.clone()
        } else {
            redacted(&values.state)
        };
        let planned = if values.planned == values.live {
            live.clone()
        } else if values.planned == values.state {
            state.clone()
        } else {
            redacted(&values.planned)
        };

        Sides {
            state,
            live,
            planned,
        }
    }

    /// Redacts a value that belongs to no row, with every guess applied.
    pub fn show(&self, value: &Value) -> Redacted {
        let mut value = value.clone();
        guess::mark_by_place(&mut value, Place::RESOURCE);
        Redacted(self.value(&value, Place::RESOURCE, Guessing::On))
    }

    fn value(&self, value: &Value, place: Place, guessing: Guessing) -> Value<'static> {
        match value {
            Value::Secret(_, inner) if inner.is_null_or_absent() => (**inner).clone().into_owned(),
            Value::Secret(..) => Value::Hidden,
            Value::Number(text) | Value::String(text)
                if self.copies.is_secret(text, guessing.weakest_mark()) =>
            {
                Value::Hidden
            }
            Value::String(text) => match self.text(text, place, guessing) {
                shown if shown == HIDDEN => Value::Hidden,
                shown => Value::string(shown.into_owned()),
            },
            Value::List(elements) => {
                let shown = elements
                    .iter()
                    .map(|element| self.value(element, place, guessing));
                Value::List(shown.collect())
            }
            Value::Map(members) => {
                let map = guess::map_place(value, place);
                let shown = members.iter().map(|(key, member)| {
                    let place = if member.is_empty() {
                        place
                    } else {
                        map.member(key)
                    };
                    let member = self.value(member, place, guessing);
                    (self.key(key).into_owned().into(), member)
                });
                Value::map(shown.collect())
            }
            other => other.clone().into_owned(),
        }
    }

    fn text<'t>(&self, text: &'t str, place: Place, guessing: Guessing) -> Cow<'t, str> {
        self.without(text, &self.secrets_in(text, place, guessing), guessing)
    }

    /// Hides the `secrets` of a text, or all of it if an escaped copy would be left.
    fn without<'t>(&self, text: &'t str, secrets: &Spans, guessing: Guessing) -> Cow<'t, str> {
        let shown = spans::hide(text, secrets);
        if self.copies.is_escaped_in(&shown, guessing.weakest_mark()) {
            HIDDEN.into()
        } else {
            shown
        }
    }

    fn secrets_in(&self, text: &str, place: Place, guessing: Guessing) -> Spans {
        let scan = || scan::find(text, place, &self.copies, guessing);
        self.harmless.or_scan(text, place, guessing, scan)
    }

    /// Whether a string that stands in `place` would not be shown whole.
    pub(super) fn hides_any_of(&self, text: &str, place: Place) -> bool {
        place.gives_away(text)
            || self.copies.is_secret(text, Guessing::On.weakest_mark())
            || matches!(
                self.text(text, place, Guessing::On),
                Cow::Owned(_) | Cow::Borrowed(HIDDEN)
            )
    }

    /// The texts of a row with [numbered](super::numbered) placeholders for their secrets. It is
    /// `None` where a side is no text, or must be hidden whole.
    ///
    /// Base64 is hidden whole for a secret inside it. Here it is packed again without the secret, so
    /// that the rest can be compared.
    pub(crate) fn numbered(
        &self,
        address: &str,
        path: &Path,
        values: &Sides<Value>,
    ) -> Option<Sides<Redacted>> {
        let guessing = self.rules.guessing(address, path);
        let row_place = Place::of_row(address, path);
        let mut numbers = Numbers::default();
        let mut secrets_in_bodies = Vec::new();

        let numbered = values.as_ref().try_map(|value| {
            let text = match value {
                Value::String(text) if !self.copies.is_secret(text, guessing.weakest_mark()) => {
                    text
                }
                Value::Absent | Value::Null | Value::Unknown => {
                    return Some(Redacted(value.clone().into_owned()));
                }
                _ => return None,
            };

            let body = document::body(text, &mut document::unpacking_budget(text));
            let (text, place) = match &body {
                Some(_) if self.copies.any_in(text, guessing.weakest_mark()) => return None,
                Some(body) => (body.as_str(), Place::TEXT),
                None => (&**text, row_place),
            };
            let secrets = self.secrets_in(text, place, guessing);
            if self.copies.is_secret(text, guessing.weakest_mark())
                || self.without(text, &secrets, guessing) == HIDDEN
            {
                return None;
            }

            let mut shown = numbers.hide(text, &secrets);
            if body.is_some() {
                secrets_in_bodies.push(secrets.len());
                shown = document::encode_base64(&shown);
            }
            Some(Redacted(Value::string(shown)))
        })?;

        // A body with no secret was hidden for some other reason. One with fewer than another may
        // have an old password where the other has a known one.
        let is_suspect = |count: &usize| *count == 0 || *count != secrets_in_bodies[0];
        (!secrets_in_bodies.iter().any(is_suspect)).then_some(numbered)
    }

    /// Free text, such as an engine's error, without its secrets.
    pub fn scrub(&self, text: &str) -> SafeText {
        SafeText::new(&self.text(text, Place::RESOURCE, Guessing::On))
    }

    /// Free text without its secrets, on one line that fits a table.
    pub fn scrub_to_one_line(&self, text: &str) -> SafeText {
        SafeText::new(&text::one_line(&self.scrub(&text.replace('\t', " "))))
    }

    /// Redacts a cell of the record again, since more may be hidden now than when it was written.
    pub fn recorded(&self, address: &str, attribute: &str, cell: &str) -> String {
        let placeholders = [Value::Absent, Value::Null, Value::Unknown, Value::Hidden];
        if cell.is_empty() || placeholders.iter().any(|value| value.cell() == cell) {
            return cell.to_owned();
        }

        let stored = value_of_cell(cell);
        let is_cut = stored.as_str() == Some(cell);

        let path = Path::parse(attribute);
        let place = Place::of_row(address, &path);
        let mut marked = stored.clone();
        self.rules.mark_one(address, &path, place, &mut marked);

        match self.value(&marked, place, self.rules.guessing(address, &path)) {
            shown if shown.json() == stored.json() => cell.to_owned(),
            Value::String(piece) if is_cut => piece.into_owned(),
            shown => shown.cell(),
        }
    }

    /// The value at `path` as the name of a list element. No row needs one, so there is none if it
    /// would be hidden in part, or stands where a secret might.
    pub(crate) fn name(&self, address: &str, path: &Path, value: &Value) -> Option<SafeText> {
        let place = Place::of_row(address, path);
        if place.may_give_away() {
            return None;
        }

        let mut marked = value.clone();
        self.rules.mark_one(address, path, place, &mut marked);

        let shown = Redacted(self.value(&marked, place, self.rules.guessing(address, path)));
        let name = shown.scalar().filter(|_| !shown.hides())?;
        let name = match *shown {
            Value::Number(_) => format!("{} {name}", path.last_key()),
            _ => text::truncate(&text::one_line(name), LONGEST_NAME).to_string(),
        };
        Some(SafeText::new(&name))
    }

    /// Redacts the id or the name of a live object. Terraform need not print these, so a plain word stays
    /// only if it is too short for a passphrase.
    pub fn identifier(&self, identifier: &str) -> SafeText {
        let stays = |text: &str| names::is_plain_key(text) && text.len() < SHORTEST_PHRASE;
        SafeText::new(&self.with_digest(identifier, stays))
    }

    /// Redacts a map key or an instance key. Rows are known by these, so two keys never become one.
    ///
    /// A plain word stays even when some secret equals it. Terraform itself prints such keys in full.
    fn key<'t>(&self, key: &'t str) -> Cow<'t, str> {
        self.with_digest(key, names::is_plain_key)
    }

    /// Hides the secrets in `key`, but for any that `stays`. If there are some, it then ends in a digest of the
    /// whole, which depends on nothing else in the plan.
    fn with_digest<'t>(&self, key: &'t str, stays: impl Fn(&str) -> bool) -> Cow<'t, str> {
        if stays(key) {
            return key.into();
        }

        let hidden_before = key
            .rsplit_once(DIGEST_SIGN)
            .filter(|(start, _)| start.contains(HIDDEN));
        let text = hidden_before.map_or(key, |(start, _)| start);
        let mut spans = self.secrets_in(text, Place::IDENTIFIER, Guessing::On);
        spans.retain(|span| !stays(&text[span.clone()]));
        if spans.is_empty() {
            return key.into();
        }

        let digest = match hidden_before {
            Some((_, digest)) => digest.to_owned(),
            None => text::digest(&format!("tftriage key {key}")),
        };
        format!("{}{DIGEST_SIGN}{digest}", spans::hide(text, &spans)).into()
    }

    /// Spells a path with the secrets in its keys hidden.
    pub fn attribute(&self, path: &Path) -> SafeText {
        let mut shown = Cow::Borrowed(path);

        // The first step is always the provider's own name for an attribute.
        for (index, step) in path.0.iter().enumerate().skip(1) {
            if let Some(Cow::Owned(hidden)) = step.key().map(|key| self.key(key)) {
                shown.to_mut().0[index] = Step::Key(hidden.into());
            }
        }
        SafeText::new(&shown.text())
    }

    /// Spells an address with the secrets in its instance keys hidden.
    pub fn address(&self, address: &str) -> SafeText {
        if !address.contains('"') {
            return SafeText::new(&text::inert_cell(address));
        }

        let mut shown = String::with_capacity(address.len());
        let mut start = 0;
        for (segment, end) in path::split(address) {
            let key = match &segment {
                Segment::Key(key) => Some(self.key(key)),
                _ => None,
            };
            match key {
                Some(Cow::Owned(hidden)) => shown += &Segment::Key(hidden.into()).to_string(),
                _ => shown += &address[start..end],
            }
            start = end;
        }
        SafeText::new(&text::inert_cell(&(shown + &address[start..])))
    }
}

/// Whether a value has no text and no mark, as those of most noise have not.
fn has_nothing_to_hide(value: &Value) -> bool {
    match value {
        Value::Secret(..) => false,
        Value::Bool(_) | Value::Unknown => true,
        _ => value.is_empty(),
    }
}

/// Reads a cell of the record: a placeholder, a string in single quotes, JSON, or a piece that was
/// cut from JSON, which is taken as text.
pub fn value_of_cell(cell: &str) -> Value<'_> {
    let quoted = cell
        .strip_prefix('\'')
        .and_then(|rest| rest.strip_suffix('\''));

    match (cell, quoted) {
        (ABSENT, _) => Value::Absent,
        (HIDDEN, _) => Value::Hidden,
        (_, Some(text)) => Value::string(escapes::unescaped(text)),
        (_, None) => Raw::parse(cell).map_or_else(|| Value::string(cell), Raw::value),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_that_was_harmless_is_hidden_once_it_is_known_to_hold_a_secret() {
        let mut redactor = Redactor::default();
        let text = "we meet at orchard-lane today";
        assert_eq!(&*redactor.scrub(text), text);

        let mut secrets = SecretSet::default();
        let secret = Box::new(Value::string("orchard-lane"));
        secrets.gather(&Value::Secret(Mark::Terraform, secret));
        redactor.add(secrets);

        assert_eq!(&*redactor.scrub(text), "we meet at (sensitive) today");
    }
}
