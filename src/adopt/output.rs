//! The new files: one for each service, and one for the import blocks, which can go after apply.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::candidate::{Candidate, Source};
use crate::model::text;
use crate::provider::adoption::SERVICES;

const IMPORTS: &str = "imports";
const IMPORTS_HEADER: &str = "# Once apply has imported these objects, this file can go.\n";

/// The text of each file, by its name without an ending. The import blocks come first.
pub fn texts(candidates: &[Candidate]) -> Vec<(&str, String)> {
    let whole = |position: usize| match candidates[position].source {
        Source::Part(parent, _) => parent,
        _ => position,
    };

    // Each object is followed by its parts.
    let mut order: Vec<usize> = (0..candidates.len())
        .filter(|&position| candidates[position].is_alive())
        .collect();
    order.sort_by(|&a, &b| {
        let (first, second) = (&candidates[whole(a)], &candidates[whole(b)]);
        rank(&first.kind)
            .cmp(&rank(&second.kind))
            .then_with(|| text::natural_order(&first.address, &second.address))
            .then(a.cmp(&b))
    });

    let mut imports = vec![IMPORTS_HEADER.to_owned()];
    let mut services: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for &position in &order {
        let candidate = &candidates[position];
        imports.push(candidate.import.block(&candidate.address));

        if candidate.has_code() {
            let service = service(&candidates[whole(position)].kind);
            services.entry(service).or_default().push(&candidate.code);
        }
    }

    let mut texts = Vec::from_iter((!order.is_empty()).then(|| (IMPORTS, imports.join("\n"))));
    texts.extend(
        services
            .into_iter()
            .map(|(name, blocks)| (name, blocks.join("\n"))),
    );
    texts
}

/// People read a network from the outside in.
fn rank(kind: &str) -> usize {
    const FIRST: [&str; 5] = [
        "aws_vpc",
        "aws_subnet",
        "aws_kms_key",
        "aws_iam_role",
        "aws_sns_topic",
    ];
    FIRST
        .iter()
        .position(|first| *first == kind)
        .unwrap_or(FIRST.len())
}

fn service(kind: &str) -> &str {
    let is_listed = |prefixes: &[&str]| prefixes.iter().any(|prefix| kind.starts_with(prefix));

    match SERVICES.iter().find(|(_, prefixes)| is_listed(prefixes)) {
        Some((name, _)) => name,
        None => kind.split('_').nth(1).unwrap_or(kind),
    }
}

/// Writes all the files or none.
pub fn save(dir: &Path, candidates: &[Candidate]) -> Result<Vec<PathBuf>> {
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

    let (mut stem, mut number) = (name.to_owned(), 1);
    while !is_free(&stem) {
        number += 1;
        stem = format!("{name}-{number}");
    }
    dir.join(format!("{stem}.tf"))
}
