//! YAML, as Terraform's `yamldecode` reads it.

mod read;
mod scalar;
#[cfg(test)]
mod tests;

pub use read::parse;
