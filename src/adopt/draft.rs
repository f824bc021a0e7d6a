//! A draft: the arguments and blocks of one resource, before they are printed.
//!
//! A draft follows from the live values and the [`Choices`] alone, so a repair is one more choice
//! and never an edit of text.

use std::collections::BTreeSet;

use crate::model::Value;
use crate::provider::adoption::owner_of_unreadable;

/// What the engine's answers have settled about the fields of one object.
#[derive(Clone, Debug, Default)]
pub struct Choices {
    /// Written even if they look like defaults.
    pub written: BTreeSet<String>,
    /// Left out, because the provider refuses them.
    pub refused: BTreeSet<String>,
    /// Written to the letter, without references or `jsonencode`.
    pub literal: BTreeSet<String>,
    /// Left to `ignore_changes`.
    pub ignored: BTreeSet<String>,
    /// Needed by the provider, and without a value that can be written.
    pub stand_ins: BTreeSet<String>,
    /// Owned by other resources.
    pub elsewhere: BTreeSet<String>,
}

#[derive(Debug, Default, PartialEq)]
pub struct ResourceDraft {
    pub body: DraftBody,
    pub omissions: Vec<Omission>,
}

#[derive(Debug, Default, PartialEq)]
pub struct DraftBody {
    pub arguments: Vec<DraftArgument>,
    pub blocks: Vec<(String, DraftBody)>,
}

#[derive(Debug, PartialEq)]
pub struct DraftArgument {
    pub name: String,
    /// Its path from the resource, without positions.
    pub field: String,
    pub value: Value<'static>,
}

/// A place where the code does not have the live value.
#[derive(Debug, PartialEq)]
pub struct Omission {
    /// As `ignore_changes` spells it.
    pub entry: String,
    pub cause: OmissionCause,
    /// Whether it is in `ignore_changes`. A computed attribute need not be.
    pub is_ignored: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum OmissionCause {
    Secret,
    /// The provider does not read it back.
    Unread,
    /// The same, and the provider needs a value for it.
    StandIn,
    /// The provider reads a value that it does not accept.
    Refused,
}

impl Omission {
    /// One that `ignore_changes` must cover.
    pub fn ignored(entry: &str, cause: OmissionCause) -> Omission {
        Omission {
            entry: entry.to_owned(),
            cause,
            is_ignored: true,
        }
    }

    /// One whose attribute keeps its live value where the code is silent.
    pub fn silent(entry: &str, cause: OmissionCause) -> Omission {
        Omission {
            entry: entry.to_owned(),
            cause,
            is_ignored: false,
        }
    }

    /// Who sets the value in place of this code, for the comment on its `ignore_changes` entry.
    pub fn owner(&self, kind: &str) -> &'static str {
        owner_of_unreadable(kind, &self.entry).unwrap_or(match self.cause {
            OmissionCause::Secret => "whoever sets this secret",
            OmissionCause::Unread | OmissionCause::StandIn => {
                "whoever made the object; the provider cannot read it"
            }
            OmissionCause::Refused => "whoever made the object; the provider refuses its value",
        })
    }
}

impl DraftBody {
    /// Whether it writes this field, at any depth.
    pub fn has(&self, field: &str) -> bool {
        let is_block = |name: &str| field.rsplit('.').next() == Some(name);

        self.arguments.iter().any(|own| own.field == field)
            || self
                .blocks
                .iter()
                .any(|(name, body)| is_block(name) || body.has(field))
    }
}
