//! Plans and configuration in, rows out.

mod analysis;
pub mod classify;
pub mod excerpt;
mod reason;
mod row;

pub use analysis::{Analysis, ConfigStatus, FOREIGN_PLAN, Inputs, Triage, analyse};
pub use reason::{Class, Decision, Impact, Reason, Status};
pub use row::{Row, RowDecision, RowKey};
