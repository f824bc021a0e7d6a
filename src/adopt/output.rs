//! The new files: one for each service, and one for the import blocks, which can go after apply.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::candidate::ImportCandidate;
use crate::model::text;
use crate::provider::adoption::{FIRST_IN_FILE, SERVICES};

const IMPORTS: &str = "imports";
const IMPORTS_HEADER: &str = "# Once apply has imported these objects, this file can go.\n";

/// The text of each file, by its name without an ending. The import blocks come first.
pub fn texts(candidates: &[ImportCandidate]) -> Vec<(&str, String)> {
    let order = reading_order(candidates);
    if order.is_empty() {
        return Vec::new();
    }

    let mut imports = vec![IMPORTS_HEADER.to_owned()];
    let mut services: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for position in order {
        let candidate = &candidates[position];
        imports.push(candidate.import.block(&candidate.address));

        if candidate.has_code() {
            let service = service(&whole(candidates, position).kind);
            services.entry(service).or_default().push(&candidate.code);
        }
    }

    let mut texts = vec![(IMPORTS, imports.join("\n"))];
    for (name, blocks) in services {
        texts.push((name, blocks.join("\n")));
    }
    texts
}

/// The positions of the candidates that are kept. Each object is followed by its parts.
fn reading_order(candidates: &[ImportCandidate]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..candidates.len()).collect();
    order.retain(|&position| candidates[position].is_alive());

    // The sort is stable, and a parent is a candidate before its parts are.
    order.sort_by(|&a, &b| {
        let first = whole(candidates, a);
        let second = whole(candidates, b);
        let by_rank = rank(&first.kind).cmp(&rank(&second.kind));
        by_rank.then_with(|| text::natural_order(&first.address, &second.address))
    });
    order
}

/// The candidate at a position, or its parent if it is a part.
fn whole(candidates: &[ImportCandidate], position: usize) -> &ImportCandidate {
    &candidates[candidates[position].parent().unwrap_or(position)]
}

fn rank(kind: &str) -> usize {
    let position = FIRST_IN_FILE.iter().position(|first| *first == kind);
    position.unwrap_or(FIRST_IN_FILE.len())
}

/// The name of the file for a resource type.
fn service(kind: &str) -> &str {
    let is_listed = |prefixes: &[&str]| prefixes.iter().any(|prefix| kind.starts_with(prefix));

    match SERVICES.iter().find(|(_, prefixes)| is_listed(prefixes)) {
        Some((name, _)) => name,
        None => kind.split('_').nth(1).unwrap_or(kind),
    }
}

/// Writes all the files or none.
pub fn save(dir: &Path, candidates: &[ImportCandidate]) -> Result<Vec<PathBuf>> {
    let mut saved = Vec::new();

    for (name, text) in texts(candidates) {
        let path = free_path(dir, name);
        let written = std::fs::File::create_new(&path).and_then(|mut file| {
            saved.push(path.clone());
            file.write_all(text.as_bytes())
        });

        if written.is_err() {
            for path in &saved {
                let _ = std::fs::remove_file(path);
            }
        }
        written.with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(saved)
}

/// `iam.tf`, or if that is taken `iam-2.tf`. OpenTofu would skip it beside an `iam.tofu`.
fn free_path(dir: &Path, name: &str) -> PathBuf {
    let is_free = |stem: &str| {
        let mut paths = ["tf", "tofu"]
            .iter()
            .map(|ending| dir.join(format!("{stem}.{ending}")));
        paths.all(|path| path.symlink_metadata().is_err())
    };

    let mut stem = name.to_owned();
    let mut number = 1;
    while !is_free(&stem) {
        number += 1;
        stem = format!("{name}-{number}");
    }
    dir.join(format!("{stem}.tf"))
}
