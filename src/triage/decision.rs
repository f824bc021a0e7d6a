//! What the team has said about a row.

use jiff::civil::Date;
use strum::{Display, EnumString, IntoStaticStr};

use crate::model::words;

words! {
    /// What the team decided to do about a row.
    pub enum Decision {
        /// Live is right: change the code.
        Code,
        /// The code is right: apply.
        Revert,
        /// Something else owns the value: add `ignore_changes`.
        Ignore,
        /// Known and tolerated.
        Accept,
    }

    /// Where a recorded row stands.
    pub enum Status {
        /// In the plan.
        Open,
        /// In the plan, with other values than were decided on.
        Changed,
        /// Gone from the plan, and kept for what a person wrote.
        Resolved,
        /// It was resolved, and is back.
        Reopened,
        /// The file had two lines for it, which disagreed.
        Disputed,
    }
}

/// What the record or a standing rule says of a row.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RowDecision {
    pub status: Status,
    pub decision: Option<Decision>,
    pub owner: String,
    pub note: String,
    pub until: Option<Date>,
    pub void_because: Option<Void>,
}

/// What the record knows of a row's past.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct History {
    /// When it was first recorded. A line of format 1 that nobody decided does not say.
    pub first_seen: Option<Date>,
    /// The row has other values than its line shows.
    pub has_changed: bool,
}

/// Why a decision does not count, or cannot be made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString, IntoStaticStr)]
pub enum Void {
    #[strum(to_string = "the values have changed since")]
    ValuesChanged,
    #[strum(to_string = "ignore_changes now hides it")]
    NowIgnored,
    #[strum(to_string = "the row was resolved and is back")]
    Reopened,
    #[strum(to_string = "another line for the same row disagreed; decide it again")]
    Disputed,
    #[strum(to_string = "it has expired")]
    Expired,
    #[strum(
        to_string = "no acceptance covers a replacement or a destroy, except under check --pull-request"
    )]
    Destroys,
    #[strum(to_string = "accept needs a note")]
    NeedsNote,
    #[strum(to_string = "accepting a hidden value needs an until date")]
    NeedsUntil,
    #[strum(to_string = "ignore needs an owner")]
    NeedsOwner,
    #[strum(to_string = "in a pull request, reverting a hidden value needs an until date")]
    RevertNeedsUntil,
    #[strum(to_string = "in a pull request, a revert with no until date counts for a week")]
    RevertIsOld,
    #[strum(to_string = "an earlier merge was to carry that out; record and decide it again")]
    RevertWasMerged,
}
