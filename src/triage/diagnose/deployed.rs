//! Something other than Terraform deployed another version, which apply would roll back.
//!
//! ```text
//! state and planned   registry.example.com/api:1.4.0
//! live                registry.example.com/api:1.5.2
//! ```

use super::{Diagnosis, Finding};
use crate::provider::lookups::RELEASE_ARGUMENTS;
use crate::triage::Reason;
use crate::triage::classify::RawRow;
use crate::triage::resource_rows::ResourceRows;

pub fn is_candidate(_: &str, row: &RawRow) -> bool {
    is_rolled_back(row)
}

pub fn diagnose(found: &mut ResourceRows) {
    for row in &mut found.raw_rows {
        if is_rolled_back(row) {
            row.diagnose(Finding::new(
                Diagnosis::Deployed,
                "another version was deployed outside Terraform, and apply would roll it back",
                "put it in the code, or decide it ignore if a pipeline deploys this",
            ));
        }
    }
}

fn is_rolled_back(row: &RawRow) -> bool {
    if row.reason != Reason::Edited
        || !RELEASE_ARGUMENTS.contains(&row.path.last_key())
        || row.is_verbatim()
    {
        return false;
    }

    let live = row.values.live.as_str().and_then(Release::parse);
    let planned = row.values.planned.as_str().and_then(Release::parse);
    live.zip(planned)
        .is_some_and(|(live, planned)| live.name == planned.name && live.version != planned.version)
}

/// The end of an image's or a task definition's name. What is before it may have a port, or be an ARN.
struct Release<'t> {
    name: &'t str,
    version: &'t str,
}

impl Release<'_> {
    fn parse(text: &str) -> Option<Release<'_>> {
        let (name, version) = text.rsplit('/').next()?.split_once([':', '@'])?;
        Some(Release { name, version })
    }
}
