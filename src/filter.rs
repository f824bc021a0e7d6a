//! `--filter` terms. Terms on one field are alternatives; different fields must all match.
//!
//! The HTML page has the same filter in `render/html/script/filter.js`. Both are tested from
//! `tests/browser/filter-cases.tsv`.

use anyhow::{Result, bail, ensure};
use strum::{Display, EnumString};

use crate::model::Pattern;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Field {
    Class,
    Reason,
    Diagnosis,
    Impact,
    Type,
    Address,
    Attribute,
    Module,
    Stack,
    Status,
    Decision,
    Owner,
    Object,
    Finding,
    File,
    Id,
    Name,
}

/// Where a bare word is looked for.
pub const NAMING_FIELDS: [Field; 4] = [Field::Address, Field::Attribute, Field::Id, Field::Name];

/// Something that a command lists.
pub trait Filterable {
    /// A term on any other field is an error: `-file:x` on things with no file would keep them all.
    const FIELDS: &[Field];

    /// The values of a field that has a closed set of them, and nothing for any other field.
    fn choices(field: Field) -> Vec<&'static str>;

    /// What it has in a field. A term matches if any of these does.
    fn values(&self, field: Field) -> Vec<&str>;
}

#[derive(Clone, Debug)]
struct Term {
    /// A bare word has no field.
    field: Option<Field>,
    pattern: Pattern,
    negated: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Filter(Vec<Term>);

impl Filter {
    /// Reads terms on things of the kind `T`.
    pub fn parse<T: Filterable>(text: &str) -> Result<Filter> {
        let mut is_quoted = false;
        let words = text.split(|letter: char| {
            is_quoted ^= letter == '"';
            letter.is_whitespace() && !is_quoted
        });

        let terms = words.filter(|word| !word.is_empty()).map(Term::parse::<T>);
        terms.collect::<Result<_>>().map(Filter)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether it has a term on the stack.
    pub fn names_stacks(&self) -> bool {
        self.0.iter().any(|term| term.field == Some(Field::Stack))
    }

    /// `stack` is the name of the stack that the thing belongs to.
    pub fn keeps(&self, thing: &impl Filterable, stack: &str) -> bool {
        let has_match = |term: &Term, field: Field| match field {
            Field::Stack => term.pattern.matches(stack),
            _ => thing
                .values(field)
                .iter()
                .any(|value| term.pattern.matches(value)),
        };
        let matches = |term: &Term| match term.field {
            Some(field) => has_match(term, field),
            None => NAMING_FIELDS.iter().any(|field| has_match(term, *field)),
        };

        self.0.iter().all(|term| {
            if term.negated {
                return !matches(term);
            }
            if term.field.is_none() {
                return matches(term);
            }
            let mut alternatives = self.0.iter().filter(|other| other.field == term.field);
            alternatives.any(|other| !other.negated && matches(other))
        })
    }
}

impl Term {
    fn parse<T: Filterable>(word: &str) -> Result<Term> {
        let negated = word.starts_with('-');
        let word = word.strip_prefix('-').unwrap_or(word);

        // The colon in `aws_iam_role.x["a:b"]` does not end the name of a field.
        let is_name = |name: &str| name.bytes().all(|byte| byte.is_ascii_alphabetic());
        let Some((name, value)) = word.split_once(':').filter(|(name, _)| is_name(name)) else {
            return Ok(Term {
                field: None,
                pattern: Pattern::new(&format!("*{word}*")),
                negated,
            });
        };

        let Some(field) = name.parse().ok().filter(|field| T::FIELDS.contains(field)) else {
            let fields: Vec<String> = T::FIELDS.iter().map(Field::to_string).collect();
            bail!(
                "`{name}` is not a field of this command. Use one of: {}",
                fields.join(", ")
            );
        };
        let unquoted = value
            .strip_prefix('"')
            .and_then(|rest| rest.strip_suffix('"'));

        Ok(Term {
            field: Some(field),
            pattern: pattern_for::<T>(field, unquoted.unwrap_or(value))?,
            negated,
        })
    }
}

fn pattern_for<T: Filterable>(field: Field, value: &str) -> Result<Pattern> {
    let choices = T::choices(field);
    if choices.is_empty() {
        return Ok(Pattern::new(value));
    }

    let pattern = match value.to_lowercase().as_str() {
        "default" if field == Field::Class => Pattern::new("provider-default"),
        lowered => Pattern::new(lowered),
    };
    ensure!(
        choices.iter().any(|choice| pattern.matches(choice)),
        "no {field} is `{value}`. Use one of: {}",
        choices.join(", ")
    );
    Ok(pattern)
}
