//! `ignore_changes`: the audit of its entries, and the committed list of those that the team has seen.

mod audit;
pub mod baseline;

pub use audit::{Audit, AuditedEntry, Finding};
