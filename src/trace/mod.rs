//! Where each value comes from: the configuration, evaluated as far as it goes without providers.

mod env;
mod evaluate;
mod expression;
mod functions;
mod load;
mod locate;
pub mod node;
mod origin;
mod scope;
mod terragrunt;

pub use evaluate::Evaluator;
pub use locate::{Located, Locator, Presence, agrees};
pub use origin::Origin;
