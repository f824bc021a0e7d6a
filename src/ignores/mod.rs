//! `ignore_changes`: the audit of its entries, and the committed list of those that the team has seen.

mod audit;
pub mod baseline;
mod entry;
mod findings;
mod hidden;
mod owners;

pub use audit::Audit;
pub use entry::AuditedEntry;
pub use findings::IgnoreFinding;
