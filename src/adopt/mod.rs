//! Writing code for live objects that are in no state.
//!
//! The engine's own generated code is never used. A plan of bare import blocks gives each object's
//! values, and the code is made from those and the provider's schema:
//!
//! | step | file |
//! |---|---|
//! | choose the listed objects | `adoptee` |
//! | note what the code has already | `surroundings` |
//! | take their values from a plan, without secrets | `reading` |
//! | find their parts, and give each setting one owner | `discovery`, `owners` |
//! | choose names, arguments and references | `names`, `draft`, `references` |
//! | tell which values are only defaults | `defaults`, `twins` |
//! | write the code and try it | `print`, `trial` |
//! | answer the engine's errors and the plan's differences | `repair`, `judge`, `crashes` |
//! | save what plans cleanly, and say what came of it | `output`, `outcome` |
//!
//! `work` holds the state between plans, and `rounds` is the only file that runs the engine.

mod adoptee;
mod candidate;
mod crashes;
mod defaults;
mod discovery;
mod draft;
mod fields;
mod judge;
mod names;
mod outcome;
mod output;
mod owners;
mod print;
mod reading;
mod references;
mod repair;
mod rounds;
mod surroundings;
#[cfg(test)]
mod tests;
mod trial;
mod twins;
mod work;

pub use adoptee::{Adoptee, Fate, Remark, Topic, select};
pub use rounds::{Adoption, adopt};
pub use surroundings::Surroundings;
