//! A file that a git merge left with conflict markers, as the whole text of each side.

use std::path::Path;

use anyhow::Result;

use super::git;

pub struct Conflict {
    pub ours: String,
    pub theirs: String,
    /// The text that both sides started from, where the markers or git still have it.
    pub base: Option<String>,
}

/// The part of the file that a line is in.
#[derive(Clone, Copy, PartialEq)]
enum Region {
    Common,
    Ours,
    Base,
    Theirs,
}

/// The region that this line opens, if it is a marker.
fn marker(line: &str) -> Option<Region> {
    match line.get(..7)? {
        "<<<<<<<" => Some(Region::Ours),
        "|||||||" => Some(Region::Base),
        "=======" if line.trim_end().len() == 7 => Some(Region::Theirs),
        ">>>>>>>" => Some(Region::Common),
        _ => None,
    }
}

pub fn is_marker(line: &str) -> bool {
    marker(line).is_some()
}

impl Conflict {
    /// The sides of a file's merge conflict. A file without markers as git writes them has none.
    pub fn in_file(path: &Path) -> Result<Option<Conflict>> {
        let text = super::read_optional(path)?.unwrap_or_default();
        let Some(mut conflict) = Conflict::split(&text) else {
            return Ok(None);
        };

        // Git's own copy is the surer one: `zdiff3` moves lines out of the base's region.
        conflict.base = git::merge_base_of(path).or(conflict.base);
        Ok(Some(conflict))
    }

    fn split(text: &str) -> Option<Conflict> {
        if !text.lines().any(is_marker) {
            return None;
        }

        let mut ours = String::new();
        let mut theirs = String::new();
        let mut base = String::new();
        let mut region = Region::Common;
        let mut conflicts = 0;
        let mut bases = 0;

        for line in text.split_inclusive('\n') {
            match (region, marker(line)) {
                (Region::Common, None) => {
                    for side in [&mut ours, &mut theirs, &mut base] {
                        side.push_str(line);
                    }
                }
                (Region::Ours, None) => ours.push_str(line),
                (Region::Base, None) => base.push_str(line),
                (Region::Theirs, None) => theirs.push_str(line),

                (Region::Common, Some(Region::Ours)) => conflicts += 1,
                (Region::Ours, Some(Region::Base)) => bases += 1,
                (Region::Ours | Region::Base, Some(Region::Theirs)) => {}
                (Region::Theirs, Some(Region::Common)) => {}
                (_, Some(_)) => return None,
            }
            region = marker(line).unwrap_or(region);
        }

        (conflicts > 0 && region == Region::Common).then(|| Conflict {
            ours,
            theirs,
            base: (bases == conflicts).then_some(base),
        })
    }
}
