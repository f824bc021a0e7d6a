//! Something other than Terraform deployed another version, which apply would undo.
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
                "another version was deployed outside Terraform, and apply would undo that",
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
        .is_some_and(|(live, planned)| live.is_another_version_of(&planned))
}

/// An image or a task definition, as in `registry.example.com:5000/api:1.4@sha256:0cc1`.
struct Release<'t> {
    /// With its registry, since an image of one name in another registry is another image.
    name: &'t str,
    tag: Option<&'t str>,
    digest: Option<&'t str>,
}

impl Release<'_> {
    fn parse(mut text: &str) -> Option<Release<'_>> {
        if text.starts_with("arn:") {
            (_, text) = text.split_once('/')?;
        }
        let (tagged, digest) = match text.split_once('@') {
            Some((tagged, digest)) => (tagged, Some(digest)),
            None => (text, None),
        };
        let (name, tag) = match tagged.rsplit_once(':') {
            Some((name, tag)) if !tag.contains('/') => (name, Some(tag)),
            _ => (tagged, None),
        };

        tag.or(digest).map(|_| Release { name, tag, digest })
    }

    fn is_another_version_of(&self, planned: &Release) -> bool {
        if self.name != planned.name {
            return false;
        }
        if let (Some(live), Some(planned)) = (self.digest, planned.digest) {
            return live != planned;
        }

        // Some platforms report the digest that they found for the code's tag.
        let may_be_resolved = self.tag.is_none() && planned.tag == Some("latest");
        self.tag != planned.tag && !may_be_resolved
    }
}
