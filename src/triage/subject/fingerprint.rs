//! A digest in two parts, since the code is not at hand wherever the plan is.

use std::fmt;

/// A digest of what the plan shows and one of what the code shows, spelled `PLAN` or `PLAN-CODE`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Fingerprint {
    /// Of what the plan shows.
    pub of_plan: String,
    /// Of what only the code shows, such as a local or the text of a template.
    pub of_code: Option<String>,
}

impl Fingerprint {
    pub fn parse(cell: &str) -> Fingerprint {
        let cell = cell.to_lowercase();
        let (of_plan, of_code) = match cell.split_once('-') {
            Some((of_plan, of_code)) => (of_plan, Some(of_code.to_owned())),
            None => (cell.as_str(), None),
        };
        Fingerprint {
            of_plan: of_plan.to_owned(),
            of_code,
        }
    }

    /// Whether the two are equal in the parts that both have.
    pub fn agrees_with(&self, other: &Fingerprint) -> bool {
        let code_agrees = match (&self.of_code, &other.of_code) {
            (Some(ours), Some(theirs)) => ours == theirs,
            _ => true,
        };
        code_agrees && self.of_plan == other.of_plan
    }

    /// This one, with the code's part from an `earlier` one that agrees, if it has none itself.
    pub fn completed_by(mut self, earlier: &Fingerprint) -> Fingerprint {
        if self.of_code.is_none() && self.of_plan == earlier.of_plan {
            self.of_code = earlier.of_code.clone();
        }
        self
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match &self.of_code {
            Some(of_code) => write!(formatter, "{}-{of_code}", self.of_plan),
            None => formatter.write_str(&self.of_plan),
        }
    }
}

/// A digest with enough letters to tell the objects or the elements of one stack apart.
pub fn short_digest(text: &str) -> String {
    const LETTERS: usize = 8;

    let mut digest = crate::model::text::digest(text);
    digest.truncate(LETTERS);
    digest
}
