//! Plans and configuration in, rows out.

mod analysis;
mod bind;
mod causes;
pub mod classify;
mod decision;
pub mod diagnose;
pub mod excerpt;
mod part;
mod pipeline;
mod reason;
mod resource_rows;
mod row;
mod row_fields;
mod row_order;
mod saved_row;
pub mod subject;

pub use analysis::{Analysis, ConfigStatus, FOREIGN_PLAN, Triage};
pub use causes::CauseGraph;
pub use decision::{Decision, History, RowDecision, Status, Void};
pub use diagnose::Diagnosis;
pub use part::{Part, Precedent};
pub use pipeline::{Inputs, analyse};
pub use reason::{Class, Impact, Reason};
pub use resource_rows::ResourceRows;
pub use row::{Row, RowKey};
