//! YAML, as Terraform's `yamldecode` reads it, and as a person would write it.

mod read;
mod scalar;
#[cfg(test)]
mod tests;
pub mod write;

pub use read::{next_token, parse};
