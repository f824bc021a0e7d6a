//! Terragrunt's files, evaluated as code.
//!
//! A file has a scope of its own for each context that it is read in, as a module has for each
//! call.
//!
//! - `files` opens them and follows their `include` blocks.
//! - `names` has the names and functions that Terragrunt adds to the language.
//! - `inputs` gives the root module's variables.
//! - `resolve` and `extra_arguments` work out where the unit's code is, before that is loaded.
//! - `settings` lists all the rest, which an edit must leave alone.

mod extra_arguments;
mod files;
mod inputs;
mod names;
mod resolve;
mod settings;

pub use resolve::resolve;
