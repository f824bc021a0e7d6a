//! Editing the code until it gives the live values.
//!
//! `sort` puts each row with its `intent`. A row whose live value is to stay becomes a `correction`, and `target` makes
//! of those what each resource is to be. `compare` finds the `gaps` between the code and that. `search` tries the
//! amendments that `trace` suggests for the gaps, and keeps those in which `trial` finds no `harm`, in any of
//! the `environments`, unless one of the `siblings` wants the same. `editor` makes them
//! edits, and `converge` has real plans confirm those. `ignoring` writes `ignore_changes` entries, and `moves` writes
//! `moved` blocks.
//!
//! It reads raw values, as `freshness`, the audit and the matching of listings do. It alone writes them into files, and
//! writes none that the redactor would hide.

mod by_hand;
mod compare;
mod converge;
mod correction;
mod editor;
mod environments;
mod faults;
mod gaps;
mod harm;
mod ignoring;
mod intent;
mod moves;
mod patch;
mod proposal;
mod propose;
mod rivals;
mod search;
mod siblings;
mod solve;
mod sort;
mod spelling;
mod target;
mod trial;
mod unsolved;
mod whole_lists;
mod withheld;
mod written;

use std::path::PathBuf;

use rustc_hash::FxHashMap;

pub use converge::{Converged, converge};
pub use intent::would_try;
pub use patch::{Patch, SafeDiff};
pub use proposal::{Proposal, RowFix, WithheldRow};
pub use propose::{as_sibling, propose};
pub use siblings::Sibling;
pub use withheld::Withheld;
pub use written::{Rewrite, Written};

use crate::config::Environment;
use crate::triage::RowKey;

/// What `fix` is asked to do, and what its earlier rounds have found.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Also overwrite values that someone typed.
    pub all: bool,
    /// A real plan will confirm each edit.
    pub is_confirmed: bool,
    /// The stack's record. Those of its other environments lie beside it.
    pub record: PathBuf,
    /// Rows whose edit was tried and undone, each with the reason.
    pub undone: FxHashMap<RowKey, Withheld>,
    /// The other declared stacks of the same folder, which an edit must leave as they are.
    pub other_environments: Vec<Environment>,
}
