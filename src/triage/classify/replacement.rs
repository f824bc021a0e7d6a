//! Which findings force a replacement.

use rustc_hash::FxHashMap;

use super::RawRow;
use crate::model::path::Segment;
use crate::model::{Path, Value};
use crate::plan::Change;
use crate::triage::{Impact, Reason};

/// `mirrors` has, for each finding, the paths that repeat it and whether apply changes it.
pub fn mark_forcing(change: &Change, raw_rows: &mut [RawRow], mirrors: &[(Vec<Path>, bool)]) {
    let written = change.uncommon().replace_paths.unwrap_or_default().value();
    let mut paths: Vec<Vec<Segment>> = written
        .elements()
        .iter()
        .map(|path| path.elements().iter().filter_map(part).collect())
        .collect();
    paths.retain(|path| !path.is_empty());
    // The older SDK adds `id` to whatever it names.
    if paths.len() > 1 {
        paths.retain(|path| path[..] != [Segment::Name("id".into())]);
    }
    let mut by_root: FxHashMap<&str, Vec<(usize, &Path)>> = FxHashMap::default();
    for (index, (raw, (mirrored, _))) in raw_rows
        .iter()
        .zip(mirrors)
        .enumerate()
        .filter(|(_, (_, (_, changes)))| *changes)
    {
        mirrored
            .iter()
            .chain([&raw.path])
            .for_each(|path| by_root.entry(path.root()).or_default().push((index, path)));
    }
    let mut forcing = Vec::new();
    for path in &paths {
        let Some(near) = path[0].word().and_then(|root| by_root.get(root)) else {
            continue;
        };
        // The path counts by position and rows by content, so a shifted element is found from further up.
        let along = |length: usize| -> Vec<usize> {
            let on_path = |own: &Path| {
                own.0
                    .iter()
                    .zip(&path[..length])
                    .all(|(step, part)| step.is(part))
            };
            near.iter()
                .filter(|(_, own)| on_path(own))
                .map(|(index, _)| *index)
                .collect()
        };
        let positions = (1..path.len())
            .rev()
            .filter(|&length| matches!(path[length], Segment::Index(_)));
        let named = [path.len()]
            .into_iter()
            .chain(positions)
            .map(along)
            .find(|found| !found.is_empty())
            .unwrap_or_default();
        let is_cause = |index: &usize| {
            raw_rows[*index].impact != Impact::Effect || raw_rows[*index].reason == Reason::Upstream
        };
        let has_cause = named.iter().any(is_cause);
        forcing.extend(
            named
                .into_iter()
                .filter(|index| !has_cause || is_cause(index)),
        );
    }
    forcing
        .into_iter()
        .for_each(|index| raw_rows[index].impact = Impact::Replace);
}

fn part<'v>(step: &'v Value) -> Option<Segment<'v>> {
    match step {
        Value::Number(digits) => digits.parse().ok().map(Segment::Index),
        _ => step.as_str().map(|name| Segment::Name(name.into())),
    }
}
