//! Which rows force a replacement.
//!
//! Terraform lists the attributes to blame in `replace_paths`. Those count elements by position,
//! where rows pair them by content, so a path need not lead to any row:
//!
//! ```text
//! live      disk = [{name: "b"}]
//! planned   disk = [{name: "a"}, {name: "b"}]
//!
//! replace_paths   disk[0].name, disk[1].name
//! rows            disk[+0], which is planned at position 0
//! ```
//!
//! A row is blamed if its path and Terraform's agree for as long as both go on, so `disk[0].name`
//! finds `disk[+0]`. If no row does, as for `disk[1].name`, an element has only shifted. Then the
//! path is cut before its last position, and the rows under `disk` are blamed.

use rustc_hash::FxHashMap;

use super::RawRow;
use crate::model::path::Segment;
use crate::model::{Path, Value};
use crate::plan::Change;
use crate::triage::{Impact, Reason};

/// A row whose value apply changes, so that it may be what forces the replacement.
pub struct Suspect<'a> {
    /// Its position among the resource's rows.
    pub row: usize,
    /// The paths in mirrors that were folded into it. Terraform may blame one of those instead.
    pub mirrored_at: Vec<Path<'a>>,
}

/// One of the paths by which a row can be blamed.
struct RowPath<'p> {
    row: usize,
    path: &'p Path<'p>,
}

/// Gives [`Impact::Replace`] to those of the `suspects` that the plan blames for the replacement.
pub fn mark_forcing(change: &Change, rows: &mut [RawRow], suspects: &[Suspect]) {
    let mut by_attribute: FxHashMap<&str, Vec<RowPath>> = FxHashMap::default();
    for Suspect { row, mirrored_at } in suspects {
        for path in mirrored_at.iter().chain([&rows[*row].path]) {
            let row_path = RowPath { row: *row, path };
            by_attribute.entry(path.root()).or_default().push(row_path);
        }
    }

    let listed = change.uncommon().replace_paths.unwrap_or_default().value();
    let mut forcing = Vec::new();
    for path in replace_paths(&listed) {
        let Some(candidates) = path[0].word().and_then(|name| by_attribute.get(name)) else {
            continue;
        };
        let mut blamed = nearest_rows(candidates, &path);

        // A replacement makes other values unknown. Those are blamed only if nothing else can be.
        if blamed.iter().any(|&row| can_be_cause(&rows[row])) {
            blamed.retain(|&row| can_be_cause(&rows[row]));
        }
        forcing.extend(blamed);
    }

    for row in forcing {
        rows[row].impact = Impact::Replace;
    }
}

/// Reads a change's `replace_paths`. None of the paths that it gives is empty.
fn replace_paths<'v>(listed: &'v Value) -> Vec<Vec<Segment<'v>>> {
    let mut paths: Vec<Vec<Segment>> = listed
        .elements()
        .iter()
        .map(|path| path.elements().iter().filter_map(segment).collect())
        .collect();
    paths.retain(|path| !path.is_empty());

    // The older provider SDK adds `id` to whatever it blames.
    if paths.len() > 1 {
        paths.retain(|path| path[..] != [Segment::Name("id".into())]);
    }
    paths
}

fn segment<'v>(step: &'v Value) -> Option<Segment<'v>> {
    match step {
        Value::Number(digits) => digits.parse().ok().map(Segment::Index),
        _ => step.as_str().map(|name| Segment::Name(name.into())),
    }
}

/// Finds the rows along `path`, or failing that in the innermost list on it that has any.
fn nearest_rows(candidates: &[RowPath], mut path: &[Segment]) -> Vec<usize> {
    loop {
        let found = rows_along(candidates, path);
        if !found.is_empty() {
            return found;
        }

        match path
            .iter()
            .rposition(|segment| matches!(segment, Segment::Index(_)))
        {
            Some(last_position) if last_position > 0 => path = &path[..last_position],
            _ => return Vec::new(),
        }
    }
}

/// Finds the rows that are at `path`, inside it, or hold it.
fn rows_along(candidates: &[RowPath], path: &[Segment]) -> Vec<usize> {
    let mut found = Vec::new();
    for candidate in candidates {
        let mut steps = candidate.path.0.iter().zip(path);
        if steps.all(|(step, segment)| step.is(segment)) {
            found.push(candidate.row);
        }
    }
    found
}

/// Whether a row can be a cause of the replacement, and not only an effect of it.
fn can_be_cause(row: &RawRow) -> bool {
    row.impact != Impact::Effect || row.reason == Reason::Upstream
}
