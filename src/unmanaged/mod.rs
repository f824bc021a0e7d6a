//! Live objects that other tools listed, set against the plans. tftriage itself talks to no cloud.
//!
//! `listing` reads the objects. `matching` finds the resource that has each, or the code that would
//! create it. An [`Inventory`] holds the result, with the standing rules applied.

mod addresses;
mod code;
mod diagnose;
mod inventory;
pub mod key;
mod listed;
mod listing;
mod matching;

mod object;

pub use addresses::Addresses;
pub use code::{Declaration, StackCode, may_be_dynamic};
pub use diagnose::diagnose;
pub use inventory::Inventory;
pub use listing::read;
pub use matching::Matcher;
pub use object::{Import, Object, ObjectStatus};
