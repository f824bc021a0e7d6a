//! Reading a committed file that a merge may have left with conflict markers.

use std::path::Path;

use anyhow::Result;

/// What a committed file says now.
pub struct OnDisk<T> {
    /// Nothing, where there is no file.
    pub content: Option<T>,
    pub had_conflict: bool,
}

type Load<T> = fn(&Path) -> Result<Option<T>>;

impl<T: PartialEq> OnDisk<T> {
    pub fn read(path: &Path, settle_conflict: Load<T>, load: Load<T>) -> Result<OnDisk<T>> {
        let settled = settle_conflict(path)?;
        Ok(OnDisk {
            had_conflict: settled.is_some(),
            content: if settled.is_some() {
                settled
            } else {
                load(path)?
            },
        })
    }

    pub fn needs_writing(&self, new: &T) -> bool {
        self.had_conflict || self.content.as_ref() != Some(new)
    }
}
