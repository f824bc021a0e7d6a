//! What a diagnosis says of one row: first with text from the plan, and then safe to print.

use std::borrow::Cow;

use super::Diagnosis;
use crate::model::text;
use crate::secrets::{Redactor, SafeText};

/// How many of the other addresses a sentence names.
const NAMED_OTHERS: usize = 2;

/// A diagnosis of one raw row.
///
/// Its two sentences are fixed text with gaps, so that whatever comes from the plan or the code
/// passes the redactor. `{others}` stands for the other addresses, and `{0}`, `{1}` and so on for
/// the details, in the order that they were added:
///
/// ```text
/// Finding::new(Diagnosis::TwoOwners, "{others} manages {0} too", "keep one of the two")
///     .with_others([rule_address])
///     .with_text("ingress")
/// ```
#[derive(Clone, Debug)]
pub struct Finding<'a> {
    pub diagnosis: Diagnosis,
    explanation: &'static str,
    next_move: &'static str,
    /// The other resources that have a part in it.
    pub others: Vec<Cow<'a, str>>,
    /// Whether `fix` may act on it unasked.
    pub is_certain: bool,
    details: Vec<Detail<'a>>,
}

#[derive(Clone, Debug)]
enum Detail<'a> {
    Text(Cow<'a, str>),
    Address(Cow<'a, str>),
}

impl<'a> Finding<'a> {
    pub fn new(diagnosis: Diagnosis, explanation: &'static str, next_move: &'static str) -> Self {
        Finding {
            diagnosis,
            explanation,
            next_move,
            others: Vec::new(),
            is_certain: true,
            details: Vec::new(),
        }
    }

    pub fn with_others(mut self, others: impl IntoIterator<Item: Into<Cow<'a, str>>>) -> Self {
        self.others.extend(others.into_iter().map(Into::into));
        self
    }

    /// Adds a detail, such as a name or a version. It must not be taken out of a marked value,
    /// since the mark would be lost.
    pub fn with_text(mut self, text: impl Into<Cow<'a, str>>) -> Self {
        self.details.push(Detail::Text(text.into()));
        self
    }

    /// Adds a detail that is an address, whose keys may hold secrets.
    pub fn with_address(mut self, address: impl Into<Cow<'a, str>>) -> Self {
        self.details.push(Detail::Address(address.into()));
        self
    }

    pub(in crate::triage) fn redacted(&self, redactor: &Redactor) -> Diagnosed {
        let others = self.others.iter().map(|other| redactor.address(other));
        let others: Vec<SafeText> = others.collect();

        let details = self.details.iter().map(|detail| match detail {
            Detail::Text(text) => redactor.scrub_to_one_line(text),
            Detail::Address(address) => redactor.address(address),
        });
        let details: Vec<SafeText> = details.collect();

        Diagnosed {
            diagnosis: self.diagnosis,
            explanation: fill(self.explanation, &others, &details),
            next_move: fill(self.next_move, &others, &details),
            others,
            is_certain: self.is_certain,
        }
    }
}

/// A diagnosis of one row, which holds no secret.
#[derive(Clone, Debug)]
pub struct Diagnosed {
    pub(in crate::triage) diagnosis: Diagnosis,
    pub(in crate::triage) explanation: Cow<'static, str>,
    pub(in crate::triage) next_move: Cow<'static, str>,
    pub(in crate::triage) others: Vec<SafeText>,
    pub(in crate::triage) is_certain: bool,
}

/// Fills the gaps of a sentence. Braces around anything else stay as they are.
fn fill(sentence: &'static str, others: &[SafeText], details: &[SafeText]) -> Cow<'static, str> {
    let Some((start, rest)) = sentence.split_once('{') else {
        return sentence.into();
    };

    let mut filled = start.to_owned();
    for piece in rest.split('{') {
        let (gap, after) = piece.split_once('}').unwrap_or_default();
        let detail = gap.parse().ok().and_then(|index: usize| details.get(index));

        if let Some(detail) = detail {
            filled.extend([&**detail, after]);
        } else if gap == "others" {
            filled.extend([&text::some_of(others, NAMED_OTHERS), after]);
        } else {
            filled.extend(["{", piece]);
        }
    }
    filled.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gaps_are_filled_once_and_other_braces_stay() {
        let finding = Finding::new(Diagnosis::Renamed, "{others} has {0}", "moved { to = {1} }")
            .with_others(["a.b"])
            .with_text("{1}")
            .with_address("a.c");

        let shown = finding.redacted(&Redactor::default());

        assert_eq!(shown.explanation, "a.b has {1}");
        assert_eq!(shown.next_move, "moved { to = a.c }");
    }

    #[test]
    fn a_secret_in_a_detail_is_hidden() {
        let finding = Finding::new(Diagnosis::TwoNames, "it is {0}", "")
            .with_text("postgres://app:Xk29fjq0Zp@db.example.com/app");

        let shown = finding.redacted(&Redactor::default());

        assert!(!shown.explanation.contains("Xk29fjq0Zp"));
    }
}
