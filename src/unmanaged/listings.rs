//! Recognising listings, and refusing any that is empty, failed or cut short.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Listed, objects};
use crate::files::{self, Input};
use crate::hcl::syntax::Dialect;
use crate::model::json::Reader;
use crate::model::{Raw, Value, text};

/// How many results a `list` block gives when it sets no `limit`.
const QUERY_LIMIT: usize = 100;

/// Where listings keep their items, and the keys that say that there are more.
const ITEM_KEYS: &[&str] = &[
    "ResourceTagMappingList",
    "Resources",
    "items",
    "data",
    "value",
    "results",
];
const NEXT_PAGE_KEYS: &[&str] = &[
    "PaginationToken",
    "NextToken",
    "skip_token",
    "$skipToken",
    "nextLink",
    "nextPageToken",
    "continue",
];

/// The objects of all listings, each once. `dir` may hold the `.tfquery.hcl` files that were run.
pub fn read(paths: &[impl AsRef<Path>], dir: &Path) -> Result<Vec<Listed>> {
    let mut objects: Vec<Listed> = Vec::new();
    let mut seen: FxHashMap<String, Vec<usize>> = FxHashMap::default();
    for path in paths {
        let input = Input::open(path.as_ref())?;
        let listed = parse(&input.text()?, dir).with_context(|| input.name.clone())?;
        ensure!(
            !listed.is_empty(),
            "{} is empty: it lists no object, as a failed command leaves it. List the objects again.",
            input.name
        );
        for object in listed {
            let same = seen.entry(object.sameness()).or_default();
            if !same
                .iter()
                .take(64)
                .any(|&index| objects[index].scope.allows(&object.scope))
            {
                same.push(objects.len());
                objects.push(object);
            }
        }
    }
    Ok(objects)
}

fn parse(text: &str, dir: &Path) -> Result<Vec<Listed>> {
    let text = text.trim();
    if !text.starts_with(['{', '[']) {
        return plain_ids(text);
    }
    let (mut reader, mut documents) = (Reader::new(text), Vec::new());
    while reader.position() < text.len() {
        documents.push(
            reader
                .raw()
                .ok()
                .context("the listing is cut short or is not valid JSON. List the objects again")?,
        );
    }
    if documents[0].text().len() < 4096 && !documents[0].get("@level").is_null() {
        return query(&documents, text, dir);
    }
    let mut objects = Vec::new();
    for (index, page) in documents.iter().enumerate() {
        // Pages that were saved one after another are whole if the last one is.
        let (items, list_kind) = items_of(*page, index + 1 == documents.len(), objects.len())?;
        let parsed = items
            .par_iter()
            .with_min_len(512)
            .map(|item| objects::of_item(*item, &list_kind));
        objects.extend(parsed.collect::<Option<Vec<_>>>().context(UNKNOWN_SHAPE)?);
    }
    Ok(objects)
}

const UNKNOWN_SHAPE: &str = "this is no listing that tftriage knows, or its items lack their ids. Give it the JSON of terraform \
                             query, kubectl get, aws resourcegroupstaggingapi or resource-explorer-2, az graph query or \
                             resource list, or gcloud asset search-all-resources; or one id a line";

/// A page's items, and the kind that they have if they do not say.
fn items_of(page: Raw<'_>, is_last: bool, earlier: usize) -> Result<(Vec<Raw<'_>>, String)> {
    if page.text().starts_with('[') {
        return Ok((page.elements(), String::new()));
    }
    let (lists, rest): (Vec<_>, Vec<_>) = page
        .members()
        .into_iter()
        .partition(|(key, raw)| ITEM_KEYS.contains(&&**key) && raw.text().starts_with('['));
    let about = Value::map(
        rest.into_iter()
            .map(|(key, raw)| (key, raw.value()))
            .collect(),
    );
    let has_failed = about.get("status").as_str() == Some("Failure")
        || ["error", "Error", "__type"]
            .iter()
            .any(|key| !about.get(key).is_empty());
    ensure!(
        !has_failed,
        "the listing is an error from the command that made it. List the objects again"
    );
    let Some((_, items)) = lists.first() else {
        return Ok((vec![page], String::new()));
    };
    let items = items.elements();
    let total = [
        about.get("total_records"),
        about.get("totalRecords"),
        about.get("Count").get("TotalResources"),
    ];
    let is_cut = NEXT_PAGE_KEYS
        .iter()
        .any(|key| !about.get(key).is_empty() || !about.get("metadata").get(key).is_empty())
        || total
            .iter()
            .filter_map(|total| total.scalar()?.parse::<usize>().ok())
            .any(|total| total > earlier + items.len())
        || about.get("Count").get("Complete").is_zero()
        || ["resultTruncated", "result_truncated"]
            .iter()
            .any(|key| about.get(key).scalar() == Some("true"));
    ensure!(
        !(is_cut && is_last),
        "the listing is cut short: it has a next-page token or a larger total. List every page, into one file"
    );
    Ok((
        items,
        about
            .get("kind")
            .as_str()
            .and_then(|kind| kind.strip_suffix("List"))
            .unwrap_or_default()
            .to_owned(),
    ))
}

fn plain_ids(text: &str) -> Result<Vec<Listed>> {
    let lines = text
        .lines()
        .map(str::trim)
        .enumerate()
        .filter(|(_, line)| !line.is_empty() && !line.starts_with('#'));
    let mut objects = Vec::new();
    for (index, line) in lines {
        // The AWS CLI's `--output text` puts tabs between ids.
        for id in line
            .split(['\t', '\r'])
            .map(|id| id.trim().trim_matches('"'))
            .filter(|id| !id.is_empty())
        {
            let is_prose = id.contains(' ') && !id.starts_with("arn:") && !id.starts_with('/');
            ensure!(
                !is_prose,
                "line {} is not an id: it may be an error or a table. List one id a line, or use JSON",
                index + 1
            );
            objects.push(objects::of_id(id, &Value::Absent));
        }
    }
    Ok(objects)
}

fn query(events: &[Raw], text: &str, dir: &Path) -> Result<Vec<Listed>> {
    if let Some(error) = crate::terraform::errors_in(text).first() {
        bail!(
            "the query failed: {}. Mend that, and run it again",
            text::one_line(&error.summary)
        );
    }
    let events: Vec<Value> = events
        .par_iter()
        .with_min_len(512)
        .map(|event| event.value())
        .collect();
    // For each list block: how many objects it gave, and how many it says that it gave.
    let mut lists: BTreeMap<&str, (usize, Option<usize>)> = BTreeMap::new();
    let mut found = Vec::new();
    for event in &events {
        let kind = event.get("type").as_str().unwrap_or_default();
        let about = event.get(kind);
        let Some(list) = about
            .get("address")
            .as_str()
            .filter(|_| kind.starts_with("list_"))
            .map(|address| lists.entry(address).or_default())
        else {
            continue;
        };
        match kind {
            "list_resource_found" => {
                list.0 += 1;
                found.push(about);
            }
            "list_complete" => {
                list.1 = about
                    .get("total")
                    .scalar()
                    .map_or(Some(0), |total| total.parse().ok())
            }
            _ => {}
        }
    }
    ensure!(
        !lists.is_empty(),
        "these events are not those of `terraform query -json`, or the query has no list block"
    );
    let limits = query_limits(dir);
    for (address, (count, total)) in lists {
        let name = text::one_line(address);
        ensure!(
            total == Some(count),
            "the listing is cut short: {name} did not complete. Run the query again"
        );
        let limit = limits
            .get(address.split('[').next().unwrap_or_default())
            .copied()
            .unwrap_or(QUERY_LIMIT);
        ensure!(
            count != limit,
            "the listing is probably cut short: {name} gave exactly its limit of {limit}. Raise its `limit`, in --dir"
        );
    }
    found
        .into_par_iter()
        .with_min_len(512)
        .map(objects::of_query_result)
        .collect::<Option<_>>()
        .context("a result has no resource type or identity")
}

/// The limits that list blocks set. One that is not a literal is taken to be high enough.
fn query_limits(dir: &Path) -> FxHashMap<String, usize> {
    let paths = std::fs::read_dir(dir)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path());
    let texts = paths
        .filter(|path| path.to_string_lossy().ends_with(".tfquery.hcl"))
        .filter_map(|path| files::read_optional(&path).ok().flatten());
    let blocks = texts
        .filter_map(|text| crate::hcl::parse(&text, Dialect::Native, false, 0).ok())
        .flat_map(|body| body.blocks);
    let limits = blocks.filter_map(|block| {
        let limit = block
            .body
            .get("limit")?
            .literal()
            .and_then(|limit| limit.scalar()?.parse().ok());
        Some((
            format!("list.{}", block.labels.join(".")),
            limit.unwrap_or(usize::MAX),
        ))
    });
    limits.collect()
}
