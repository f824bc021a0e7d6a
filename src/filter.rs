//! `--filter` terms. Terms on one field are alternatives; different fields must all match.

use std::borrow::Cow;

use anyhow::{Result, bail, ensure};
use strum::{Display, EnumString, VariantNames};

use crate::model::Pattern;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Field {
    Class,
    Reason,
    Impact,
    Type,
    Address,
    Attribute,
    Module,
    Stack,
    Status,
    Decision,
    Owner,
    Finding,
    File,
    Id,
    Name,
}

#[derive(Clone, Debug)]
struct Term {
    /// A bare word has no field, and is looked for in the names of things.
    field: Option<Field>,
    pattern: Pattern,
    negated: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Filter(Vec<Term>);

/// The values of a field that has a closed set of them, and nothing for any other field.
pub type Choices = fn(Field) -> Vec<&'static str>;

impl Filter {
    pub fn parse(text: &str, choices: Choices) -> Result<Filter> {
        let mut quoted = false;
        let words = text.split(|letter: char| {
            quoted ^= letter == '"';
            letter.is_whitespace() && !quoted
        });
        words
            .filter(|word| !word.is_empty())
            .map(|word| term(word, choices))
            .collect::<Result<_>>()
            .map(Filter)
    }
}

fn term(word: &str, choices: Choices) -> Result<Term> {
    let (negated, word) = word
        .strip_prefix('-')
        .map_or((false, word), |rest| (true, rest));
    let named = word
        .split_once(':')
        .filter(|(name, _)| name.bytes().all(|byte| byte.is_ascii_alphabetic()));
    let Some((name, value)) = named else {
        return Ok(Term {
            field: None,
            pattern: Pattern::new(&format!("*{word}*")),
            negated,
        });
    };
    let Ok(field) = name.parse::<Field>() else {
        bail!(
            "`{name}` is not a field. Use one of: {}",
            Field::VARIANTS.join(", ")
        );
    };
    let value = value
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'))
        .unwrap_or(value);
    let choices = choices(field);
    let pattern = match value.to_lowercase().as_str() {
        "default" if field == Field::Class => Pattern::new("provider-default"),
        _ if choices.is_empty() => Pattern::new(value),
        lowered => Pattern::new(lowered),
    };
    let possible = choices.is_empty() || choices.iter().any(|choice| pattern.matches(choice));
    ensure!(
        possible,
        "no {field} is `{value}`. Use one of: {}",
        choices.join(", ")
    );
    Ok(Term {
        field: Some(field),
        pattern,
        negated,
    })
}

impl Filter {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn keeps<'a>(&self, field_of: impl Fn(Field) -> Cow<'a, str>) -> bool {
        let hits = |term: &Term| match term.field {
            Some(field) => term.pattern.matches(&field_of(field)),
            None => [Field::Address, Field::Attribute, Field::Id, Field::Name]
                .into_iter()
                .any(|field| term.pattern.matches(&field_of(field))),
        };
        self.0.iter().all(|term| match term {
            Term { negated: true, .. } => !hits(term),
            Term { field: None, .. } => hits(term),
            _ => self
                .0
                .iter()
                .any(|other| other.field == term.field && !other.negated && hits(other)),
        })
    }
}
