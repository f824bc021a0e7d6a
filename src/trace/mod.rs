//! Where each value comes from, and where an edit could change it.
//!
//! Take a queue whose live `delay` is 15, with this code:
//!
//! ```text
//! main.tf       delay = var.minutes * 60 / 4
//! prod.tfvars   minutes = 2
//! ```
//!
//! 1. The [`Evaluator`] works out the code as far as it can without providers. It gives `delay` as
//!    a [`node::Node`]: the value 30, and the values that it was made from, back to the `2`.
//! 2. A [`Locator`] follows a row's path to that node, and the node's history gives the row's
//!    [`Origin`]. That is all that a report needs.
//! 3. `fix` states a [`goal::Goal`], "be 15". [`suggest`] carries it back through the history, until
//!    it is "be 1" at a place that can be edited.
//! 4. The result is an [`amendment::Amendment`]: an edit that is made only in memory.
//!    [`Evaluator::amended`] evaluates the code as if it were made, which shows whether `delay` is
//!    now 15, and whether anything else changed. Only then does `fix` write it.
//!
//! The lifetime `'s` is that of the parsed source, which every node borrows.

pub mod amendment;
mod evaluate;
pub mod goal;
mod key;
mod load;
mod locate;
mod map_or_object;
mod matching;
pub mod node;
mod origin;
pub mod suggest;

pub use evaluate::Evaluator;
pub use evaluate::files_read::{EditedFiles, FileRead};
pub use evaluate::plan_values::PlanValues;
pub use evaluate::scenario::{Layer, Scenario};
pub use evaluate::template::holes_in;
pub use key::Key;
pub use locate::{Located, Locator, Presence};
pub use map_or_object::shapes_on;
pub use matching::{agrees, match_elements};
pub use origin::{LocatedDifference, Origin};
