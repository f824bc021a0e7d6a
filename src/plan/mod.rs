//! Reading plan JSON. A [`Plan`] is an index into the input: values stay text until a change needs them.

mod checks;
mod coverage;
mod recognise;
mod resource;
mod scan;
mod set;
#[cfg(test)]
mod tests;

use std::borrow::Cow;

pub use checks::FailedCheck;
pub use coverage::{ConfiguredBlock, Coverage, Extent};
pub use resource::Resource;
pub use set::{PlanSet, Plans};

use crate::model::Raw;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Action {
    NoOp,
    Create,
    Read,
    Update,
    Delete,
    Replace,
    Forget,
    /// A name that this release does not know, which still counts as a change.
    #[default]
    Unknown,
}

impl Action {
    fn from_names(names: &[Cow<str>]) -> Action {
        match names {
            [name] => match &**name {
                // OpenTofu opens an ephemeral resource in every plan.
                "no-op" | "open" => Action::NoOp,
                "create" => Action::Create,
                "read" => Action::Read,
                "update" => Action::Update,
                "delete" => Action::Delete,
                "forget" => Action::Forget,
                _ => Action::Unknown,
            },
            _ if names.iter().any(|name| name == "create") => Action::Replace,
            _ if names.iter().any(|name| name == "delete") => Action::Delete,
            _ => Action::Unknown,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    #[default]
    Managed,
    /// A data source or an ephemeral resource.
    Data,
}

/// A value and its sensitivity mask.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Masked<'a> {
    pub value: Raw<'a>,
    pub sensitive: Raw<'a>,
}

/// An entry of `resource_changes`, `resource_drift` or `output_changes`.
#[derive(Clone, Debug, Default)]
pub struct Change<'a> {
    pub address: Cow<'a, str>,
    pub mode: Mode,
    pub action: Action,
    pub before: Masked<'a>,
    pub after: Masked<'a>,
    pub after_unknown: Raw<'a>,
    pub identity: Raw<'a>,
    uncommon: Option<Box<UncommonFields<'a>>>,
}

/// The fields that most entries lack, kept apart so that an unchanged resource costs little.
#[derive(Clone, Debug, Default)]
pub struct UncommonFields<'a> {
    pub previous_address: Cow<'a, str>,
    pub deposed: Cow<'a, str>,
    pub action_reason: Cow<'a, str>,
    pub replace_paths: Option<Raw<'a>>,
    pub importing: Option<Raw<'a>>,
}

static NO_UNCOMMON_FIELDS: UncommonFields = UncommonFields {
    previous_address: Cow::Borrowed(""),
    deposed: Cow::Borrowed(""),
    action_reason: Cow::Borrowed(""),
    replace_paths: None,
    importing: None,
};

impl<'a> Change<'a> {
    pub fn uncommon(&self) -> &UncommonFields<'a> {
        self.uncommon.as_deref().unwrap_or(&NO_UNCOMMON_FIELDS)
    }

    pub fn moved_from(&self) -> Option<&str> {
        Some(&*self.uncommon().previous_address)
            .filter(|previous| !previous.is_empty() && *previous != self.address)
    }

    pub fn is_deposed(&self) -> bool {
        !self.uncommon().deposed.is_empty()
    }

    /// Whether this entry alone makes `plan -detailed-exitcode` say 2.
    pub fn is_pending(&self) -> bool {
        self.action != Action::NoOp
            || self.moved_from().is_some()
            || self.uncommon().importing.is_some()
    }
}

/// A resource of `prior_state`, which is the state after the refresh.
#[derive(Clone, Debug, Default)]
pub struct StateResource<'a> {
    pub address: Cow<'a, str>,
    pub mode: Mode,
    pub values: Masked<'a>,
    pub identity: Raw<'a>,
}

#[derive(Debug, Default)]
pub struct Plan<'a> {
    format_version: Cow<'a, str>,
    terraform_version: Cow<'a, str>,
    /// The top-level keys that were met, in order.
    keys: Vec<Cow<'a, str>>,
    errored: bool,
    complete: Option<bool>,
    applyable: Option<bool>,
    checks: Raw<'a>,
    /// When the plan was made, in RFC 3339. It is empty before Terraform 1.5.
    pub timestamp: Cow<'a, str>,
    pub variables: Raw<'a>,
    /// It only repeats `resource_changes`, and is never read again.
    pub planned_values: Raw<'a>,
    pub configuration: Raw<'a>,
    pub relevant_attributes: Raw<'a>,
    pub changes: Vec<Change<'a>>,
    pub drift: Vec<Change<'a>>,
    pub deferred: Vec<Change<'a>>,
    pub outputs: Vec<Change<'a>>,
    pub invocations: Vec<Cow<'a, str>>,
    pub prior_state: Vec<StateResource<'a>>,
}

impl Plan<'_> {
    fn has_key(&self, key: &str) -> bool {
        self.keys.iter().any(|name| name == key)
    }

    /// Only Terraform 1.8 and later write `applyable`; OpenTofu never does.
    pub fn is_surely_terraform(&self) -> bool {
        self.applyable.is_some()
    }

    /// Whether the plan says that it has work, in a section that this release cannot read.
    pub fn has_unread_work(&self) -> bool {
        self.applyable == Some(true)
            && self
                .keys
                .iter()
                .any(|key| !scan::KNOWN_KEYS.contains(&&**key))
    }
}
