//! The events of `terraform query -json`.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;

use super::item;
use super::limits::Limits;
use crate::model::{Raw, Value, text};
use crate::unmanaged::listed::Listed;

/// What came of one `list` block.
#[derive(Default)]
struct Progress {
    found: usize,
    /// How many results it says that it gave, if it got to its end.
    total: Option<usize>,
}

/// `folders` may hold the `.tfquery.hcl` files that were run.
pub fn objects(events: &[Raw], whole_text: &str, folders: &[&Path]) -> Result<Vec<Listed>> {
    if let Some(error) = crate::terraform::errors_in(whole_text).first() {
        let summary = text::one_line(&error.summary);
        bail!("the query failed: {summary}. Mend that, and run it again");
    }

    let events = events.par_iter().with_min_len(512);
    let events: Vec<Value> = events.map(|event| event.value()).collect();
    let mut lists: BTreeMap<&str, Progress> = BTreeMap::new();
    let mut results = Vec::new();

    for event in &events {
        let kind = event.get("type").as_str().unwrap_or_default();
        let about = event.get(kind);
        let (true, Some(address)) = (kind.starts_with("list_"), about.get("address").as_str())
        else {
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

    let results = results.into_par_iter().with_min_len(512);
    let objects: Option<Vec<Listed>> = results.map(item::of_query_result).collect();
    objects.context("a result has no resource type or identity")
}

fn check_whole(lists: &BTreeMap<&str, Progress>, limits: &Limits) -> Result<()> {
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
