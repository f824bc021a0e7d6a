//! What a plan says will happen, or has happened, to one resource or output.

use std::borrow::Cow;

use crate::model::Raw;

/// What is done to an object.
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
    /// Reads an entry's `actions`, such as `["update"]` or `["delete", "create"]`.
    pub(super) fn from_names(names: &[Cow<str>]) -> Action {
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

/// Whether Terraform owns an object or only reads it.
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
    /// The resource identity before the change, where the provider has one.
    pub identity: Raw<'a>,
    /// `before_sensitive`, even if it marks nothing.
    pub(super) written_mask: Raw<'a>,
    /// The text of the members that name it again, such as `type`.
    pub(super) written_naming: &'a str,
    uncommon: Option<Box<UncommonFields<'a>>>,
}

/// The fields that most entries lack, kept apart so that an unchanged resource costs little.
#[derive(Clone, Debug, Default)]
pub struct UncommonFields<'a> {
    /// Where a `moved` block found the object.
    pub previous_address: Cow<'a, str>,
    /// The key of an old object that `create_before_destroy` has yet to destroy.
    pub deposed: Cow<'a, str>,
    pub action_reason: Cow<'a, str>,
    /// The paths of the attributes that force a replacement.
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
    /// The fields that most entries lack. Those that this one lacks are empty.
    pub fn uncommon(&self) -> &UncommonFields<'a> {
        self.uncommon.as_deref().unwrap_or(&NO_UNCOMMON_FIELDS)
    }

    pub(super) fn uncommon_mut(&mut self) -> &mut UncommonFields<'a> {
        self.uncommon.get_or_insert_default()
    }

    /// The address that the object had before this plan, if it moves.
    pub fn moved_from(&self) -> Option<&str> {
        let previous = &*self.uncommon().previous_address;
        if previous.is_empty() || previous == self.address {
            return None;
        }
        Some(previous)
    }

    /// Whether the entry is about a deposed object, which shares its address with the current one.
    pub fn is_deposed(&self) -> bool {
        !self.uncommon().deposed.is_empty()
    }

    /// Whether apply has work to do here, so that `plan -detailed-exitcode` exits with 2.
    pub fn is_pending(&self) -> bool {
        self.action != Action::NoOp
            || self.moved_from().is_some()
            || self.uncommon().importing.is_some()
    }
}
