//! The events of `terraform query -json`.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::limits::Limits;
use super::query_result;
use crate::model::{Raw, text};
use crate::parallel;
use crate::unmanaged::listed::ListedObject;

/// What came of one `list` block.
#[derive(Default)]
struct ListProgress {
    found: usize,
    /// How many results it says that it gave, if it got to its end.
    total: Option<usize>,
}

/// The objects that a query found, unless it failed or may be cut short.
///
/// `folders` may hold the `.tfquery.hcl` files that were run.
pub fn objects(events: &[Raw], whole_text: &str, folders: &[&Path]) -> Result<Vec<ListedObject>> {
    if let Some(error) = crate::terraform::errors_in(whole_text).first() {
        let summary = text::one_line(&error.summary);
        bail!("the query failed: {summary}. Mend that, and run it again");
    }

    let events = parallel::map_all(events, |event| event.value());
    let mut lists: BTreeMap<&str, ListProgress> = BTreeMap::new();
    let mut results = Vec::new();

    for event in &events {
        let kind = event.get("type").as_str().unwrap_or_default();
        let about = event.get(kind);
        if !kind.starts_with("list_") {
            continue;
        }
        let Some(address) = about.get("address").as_str() else {
            continue;
        };

        let progress = lists.entry(address).or_default();
        if kind == "list_resource_found" {
            progress.found += 1;
            results.push(about);
        } else if kind == "list_complete" {
            progress.total = about.get("total").scalar().unwrap_or("0").parse().ok();
        }
    }
    check_whole(&lists, &Limits::read(folders))?;

    let objects = parallel::map_all(&results, |result| query_result::object(result));
    let objects: Option<Vec<ListedObject>> = objects.into_iter().collect();
    objects.context("a result has no resource type or identity")
}

fn check_whole(lists: &BTreeMap<&str, ListProgress>, limits: &Limits) -> Result<()> {
    ensure!(
        !lists.is_empty(),
        "these events are not those of `terraform query -json`, or the query has no list block"
    );

    for (address, progress) in lists {
        ensure!(
            progress.total == Some(progress.found),
            "the listing is cut short: {} did not complete. Run the query again",
            text::one_line(address)
        );
        limits.check(address, progress.found)?;
    }
    Ok(())
}
