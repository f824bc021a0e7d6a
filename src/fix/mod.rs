//! Editing the code until it gives the live values. This is the only place that sees raw values after
//! redaction, and it writes none that the redactor would hide.

mod converge;
mod ignoring;
mod invert;
mod patch;
mod propose;
use crate::hcl::splice;
mod candidates;
mod uses;
mod withheld;

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use rustc_hash::{FxHashMap, FxHashSet};

pub use converge::converge;
pub use patch::Patch;
pub use propose::propose;

use crate::config::Config;
use crate::files;
use crate::hcl::edit::{Container, Edit};
use crate::hcl::syntax::{File, Span};
use crate::triage::{Row, RowKey};
pub use withheld::Withheld;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Also overwrite values that someone typed.
    pub all: bool,
    /// Only these resources.
    pub only: Option<FxHashSet<String>>,
    /// Rows whose edit was tried and undone, each with the reason.
    pub undone: FxHashMap<RowKey, Withheld>,
}

#[derive(Clone, Debug)]
pub struct Fix {
    pub row: Row,
    edits: Vec<Edit>,
}

#[derive(Clone, Debug)]
pub struct WithheldRow {
    pub row: Row,
    pub why: Withheld,
    /// What to write, made from redacted values.
    pub by_hand: Option<String>,
}

pub struct Proposal {
    pub fixes: Vec<Fix>,
    pub remaining: Vec<WithheldRow>,
    /// The files as they were read, by their number in the source.
    files: BTreeMap<u32, File>,
    containers: FxHashMap<Span, Container>,
}

/// One file's text before and after.
#[derive(Clone, Debug)]
pub struct Rewrite {
    pub path: PathBuf,
    pub old: String,
    pub new: String,
}

impl Proposal {
    fn new(
        config: &Config,
        fixes: Vec<Fix>,
        remaining: Vec<WithheldRow>,
        containers: FxHashMap<Span, Container>,
    ) -> Proposal {
        let edited: FxHashSet<u32> = fixes
            .iter()
            .flat_map(|fix| &fix.edits)
            .map(|edit| edit.span().file)
            .collect();
        let files = edited
            .into_iter()
            .map(|file| (file, config.files[file as usize].clone()))
            .collect();
        let mut proposal = Proposal {
            fixes: Vec::new(),
            remaining,
            files,
            containers,
        };
        proposal.take_what_fits(fixes);
        proposal
    }

    /// Edits that overlap or would not parse are found by halving.
    fn take_what_fits(&mut self, mut candidates: Vec<Fix>) {
        let before = self.fixes.len();
        self.fixes.extend(candidates.iter().cloned());
        let Err(error) = self.rewrites() else { return };
        self.fixes.truncate(before);
        if candidates.len() > 1 {
            let later = candidates.split_off(candidates.len() / 2);
            self.take_what_fits(candidates);
            return self.take_what_fits(later);
        }
        let why = Withheld::DoesNotFit(error.to_string());
        self.remaining
            .extend(candidates.into_iter().map(|fix| WithheldRow {
                row: fix.row,
                why: why.clone(),
                by_hand: None,
            }));
    }

    pub fn rewrites(&self) -> Result<Vec<Rewrite>> {
        let mut by_file: BTreeMap<u32, Vec<&Edit>> = BTreeMap::new();
        self.fixes
            .iter()
            .flat_map(|fix| &fix.edits)
            .for_each(|edit| by_file.entry(edit.span().file).or_default().push(edit));
        let rewrites = by_file.into_iter().map(|(number, edits)| {
            let file = &self.files[&number];
            let whole =
                |text: &str| format!("{}{text}", if file.has_bom { "\u{feff}" } else { "" });
            Ok(Rewrite {
                path: file.path.clone(),
                old: whole(&file.text),
                new: whole(&splice::apply(file, &edits, &self.containers)?),
            })
        });
        rewrites.collect()
    }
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
