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

use rustc_hash::FxHashSet;

use super::RawRow;
use super::row_tree::RowTree;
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

/// Gives [`Impact::Replace`] to those of the `suspects` that the plan blames for the replacement.
pub fn mark_forcing(change: &Change, rows: &mut [RawRow], suspects: &[Suspect]) {
    let mut tree = RowTree::default();
    for Suspect { row, mirrored_at } in suspects {
        for path in mirrored_at.iter().chain([&rows[*row].path]) {
            tree.add(*row, &path.0);
        }
    }

    let listed = change.uncommon().replace_paths.unwrap_or_default().value();
    let listed = replace_paths(&listed);
    let with_rows: FxHashSet<&[Segment]> = listed
        .iter()
        .filter_map(|path| nearest_with_rows(&tree, path))
        .collect();

    let mut forcing = Vec::new();
    for path in with_rows {
        let mut blamed = Vec::from_iter(tree.along(path));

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

/// `path` if there are rows along it, or failing that the innermost list on it that has any.
fn nearest_with_rows<'s>(tree: &RowTree, mut path: &'s [Segment<'s>]) -> Option<&'s [Segment<'s>]> {
    while tree.along(path).next().is_none() {
        let is_position = |segment: &Segment| matches!(segment, Segment::Index(_));
        let last_position = path.iter().rposition(is_position).filter(|at| *at > 0)?;
        path = &path[..last_position];
    }
    Some(path)
}

/// Whether a row can be a cause of the replacement, and not only an effect of it.
fn can_be_cause(row: &RawRow) -> bool {
    row.impact != Impact::Effect || row.reason == Reason::Upstream
}
