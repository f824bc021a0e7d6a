//! Where each value comes from, and where an edit could change it.
//!
//! The [`Evaluator`] works out the code's values as far as it can without providers. Each is a [`node::Node`] that
//! remembers how it came about. `suggest` walks that history backwards to propose amendments, and an evaluator can
//! be given amendments, to show what they would do.

mod amending;
pub mod amendment;
mod ancestry;
mod body;
mod comprehension;
mod conversion;
mod data_files;
mod earlier;
mod env;
mod evaluate;
mod expression;
mod filter;
mod functions;
pub mod goal;
mod instances;
mod layer;
mod load;
mod locate;
pub mod node;
mod opened;
mod origin;
mod plan_values;
mod policy;
mod references;
mod scope;
pub mod suggest;
mod survey;
mod template;
mod terragrunt;
mod traversal;
mod typing;
mod variables;

pub use evaluate::Evaluator;
pub use layer::{Layer, Setting};
pub use locate::{Located, Locator, Presence, agrees, match_elements};
pub use opened::{EditedFiles, Opened};
pub use origin::{Origin, Traced};
pub use plan_values::PlanValues;
pub use template::holes_in;
pub use typing::shapes_on;
