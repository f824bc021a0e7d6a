//! Editing the code until it gives the live values.
//!
//! `intent` turns rows into corrections, and `target` the corrections into what each resource is to be. `gaps` compares the
//! code with that. `search` tries the amendments that `trace` suggests for the gaps, and keeps those in which `trial`
//! finds no harm. `editor` makes them edits, and `converge` has real plans confirm those. `moves` writes
//! the `moved` blocks for objects that only have a new address.
//!
//! It reads raw values, as `freshness`, the audit and the matching of listings do. It alone writes them into files, and
//! writes none that the redactor would hide.

mod batch;
mod compare;
mod converge;
mod editor;
mod environments;
mod faults;
mod gaps;
mod ignoring;
mod implied;
mod intent;
mod links;
mod moves;
mod neighbours;
mod offers;
mod pairing;
mod patch;
mod proposal;
mod propose;
mod rivals;
mod search;
mod solve;
mod spelling;
mod target;
mod trial;
mod whole_lists;
mod withheld;
mod workspaces;
mod written;

use rustc_hash::{FxHashMap, FxHashSet};

pub use converge::converge;
pub use patch::Patch;
pub use proposal::{Proposal, WithheldRow};
pub use propose::propose;
pub use withheld::Withheld;
pub use written::{Rewrite, Written};

use crate::config::Environment;
use crate::hcl::syntax::Span;
use crate::triage::RowKey;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Also overwrite values that someone typed.
    pub all: bool,
    /// A real plan will confirm each edit.
    pub is_confirmed: bool,
    /// Only these resources.
    pub only: Option<FxHashSet<String>>,
    /// Rows whose edit was tried and undone, each with the reason.
    pub undone: FxHashMap<RowKey, Withheld>,
    /// The other declared stacks of the same folder, which an edit must leave as they are.
    pub other_environments: Vec<Environment>,
}

fn contains(outer: Span, inner: Span) -> bool {
    outer.file == inner.file && outer.start <= inner.start && inner.end <= outer.end
}
