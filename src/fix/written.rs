//! Writing files so that they can be put back.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::files;

/// One file's text before and after.
#[derive(Clone, Debug)]
pub struct Rewrite {
    pub path: PathBuf,
    pub old: String,
    pub new: String,
}

/// Files that were written, which go back to what they were unless they are kept.
pub struct Written(Vec<Rewrite>);

impl Written {
    pub fn write(rewrites: Vec<Rewrite>) -> Result<Written> {
        let mut written = Written(Vec::new());

        for rewrite in rewrites {
            let now = files::read_optional(&rewrite.path)?.unwrap_or_default();
            ensure!(
                now == rewrite.old.trim_start_matches('\u{feff}'),
                "{} changed while tftriage was working. Run it again.",
                rewrite.path.display()
            );

            files::replace(&rewrite.path, &rewrite.new)?;
            written.0.push(rewrite);
        }
        Ok(written)
    }

    pub fn keep(mut self) -> Vec<Rewrite> {
        std::mem::take(&mut self.0)
    }
}

impl Drop for Written {
    fn drop(&mut self) {
        for rewrite in &self.0 {
            // What someone saved in the meantime is not ours to undo.
            let is_ours =
                std::fs::read(&rewrite.path).is_ok_and(|now| now == rewrite.new.as_bytes());
            if !is_ours || files::replace(&rewrite.path, &rewrite.old).is_err() {
                eprintln!(
                    "tftriage: could not undo an edit to {}; check it with git diff",
                    rewrite.path.display()
                );
            }
        }
    }
}
