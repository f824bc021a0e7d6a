//! Changing the record while no other run can.

use anyhow::{Context, Result};

use super::Record;
use crate::stack::Location;

pub fn load(location: &Location) -> Result<Record> {
    Record::load(&location.record)?.with_context(|| {
        format!(
            "there is no {} to decide in. Write it with: terraform show -json tfplan | tftriage record",
            location.record.display()
        )
    })
}

/// Reads, changes and writes the record while no other run can.
pub fn amend<T>(location: &Location, change: impl FnOnce(&mut Record) -> Result<T>) -> Result<T> {
    if !location.record.exists() {
        load(location)?;
    }
    let _lock = location.lock()?;
    let mut record = load(location)?;
    let result = change(&mut record)?;
    record.save(&location.record)?;
    Ok(result)
}
