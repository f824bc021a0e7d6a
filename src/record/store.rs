//! The record's file: reading it, settling a conflict in it, and changing it while no other run can.

use std::path::Path;

use anyhow::{Context, Result, anyhow};

use super::{Record, merge};
use crate::files::conflict::Conflict;
use crate::files::{self, tsv};
use crate::stack::Location;

/// Reads the record at `path`, if there is such a file.
pub fn load(path: &Path) -> Result<Option<Record>> {
    let Some(text) = files::read_optional(path)? else {
        return Ok(None);
    };
    parse(&text, path).map(Some)
}

fn parse(text: &str, path: &Path) -> Result<Record> {
    Record::parse(text).map_err(|error| error.in_file(path))
}

/// A record that a merge left with conflict markers, as it is once they are settled.
/// Nothing, where the file has no conflict.
pub fn settle_conflict(path: &Path) -> Result<Option<Record>> {
    let Some(conflict) = Conflict::in_file(path)? else {
        return Ok(None);
    };

    let base = conflict.base.as_deref().map(|text| parse(text, path));
    let ours = parse(&conflict.ours, path)?;
    let theirs = parse(&conflict.theirs, path)?;

    let settled = merge::settle(base.transpose()?.as_ref(), &ours, &theirs);
    settled.map(Some).map_err(|cause| {
        anyhow!(
            "{} has a git conflict that only a person can settle: {cause}. Keep the right line of \
             each such row on both sides of the markers, and record again. The file was left as it is.",
            path.display()
        )
    })
}

/// The record of a stack that must have one.
pub fn require(location: &Location) -> Result<Record> {
    load(&location.record)?.with_context(|| {
        format!(
            "there is no {} to decide in. Write it with: terraform show -json tfplan | tftriage record",
            location.record.display()
        )
    })
}

pub fn save(record: &Record, path: &Path) -> Result<()> {
    tsv::save(path, &record.text())
}

/// Reads, changes and writes the record under its lock.
pub fn amend<T>(location: &Location, change: impl FnOnce(&mut Record) -> Result<T>) -> Result<T> {
    // Locking would create the folder.
    if !location.record.exists() {
        require(location)?;
    }

    let _lock = location.lock()?;
    let before = require(location)?;
    let mut record = before.clone();
    let result = change(&mut record)?;

    if record != before {
        record.sort();
        save(&record, &location.record)?;
    }
    Ok(result)
}
