//! Where each value comes from, and where an edit could change it.
//!
//! The [`Evaluator`] works out the code's values as far as it can without providers. Each is a [`node::Node`] that
//! remembers how it came about. `suggest` walks that history backwards to propose amendments, and an evaluator can
//! be given amendments, to show what they would do.

pub mod amendment;
mod evaluate;
pub mod goal;
mod key;
mod load;
mod locate;
mod map_or_object;
pub mod node;
mod origin;
pub mod suggest;

pub use evaluate::Evaluator;
pub use evaluate::files_read::{EditedFiles, FileRead};
pub use evaluate::plan_values::PlanValues;
pub use evaluate::scenario::{Layer, Scenario};
pub use evaluate::template::holes_in;
pub use key::Key;
pub use locate::{Located, Locator, Presence, agrees, match_elements};
pub use map_or_object::shapes_on;
pub use origin::{LocatedDifference, Origin};
