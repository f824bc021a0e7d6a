//! Writing code for live objects that are in no state.
//!
//! The engine's own generated code is never used. A plan of bare import blocks gives each object's
//! values, and the code is made from those and the provider's schema:
//!
//! | step | file |
//! |---|---|
//! | choose the listed objects | `adoptee`, `candidate` |
//! | note what the code has already | `existing` |
//! | take their values from a plan, without secrets | `trial_plan`, `parameters`, `first_read` |
//! | find their parts, and give each setting one owner | `discovery`, `owners` |
//! | choose names, arguments and references | `names`, `draft`, `drafter`, `writable`, `references` |
//! | tell which values are only defaults | `defaults`, `twins` |
//! | write the code and try it | `print`, `next_trial`, `trial` |
//! | answer the plan's differences | `answers`, `effect` |
//! | answer the engine's errors | `errors`, `repair`, `crashes` |
//! | save what plans cleanly, and say what came of it | `output`, `outcome` |
//!
//! `work` holds the state between plans, and `rounds` is the only file that runs the engine.

mod adoptee;
mod answers;
mod candidate;
mod crashes;
mod defaults;
mod discovery;
mod draft;
mod drafter;
mod effect;
mod errors;
mod existing;
mod fields;
mod first_read;
mod names;
mod next_trial;
mod outcome;
mod output;
mod owners;
mod parameters;
mod print;
mod references;
mod repair;
mod rounds;
#[cfg(test)]
mod tests;
mod trial;
mod trial_plan;
mod twins;
mod work;
mod writable;

pub use adoptee::{Adoptee, Fate, Remark, RemarkKind, select};
pub use existing::ExistingCode;
pub use rounds::{Adoption, adopt};
