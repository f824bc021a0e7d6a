//! The JSON that the clouds' and Kubernetes' own tools print: one page of items, or several in a row.

use anyhow::{Context, Result, ensure};

use super::item;
use crate::model::{Raw, Value};
use crate::parallel;
use crate::unmanaged::listed::ListedObject;

pub const CUT_SHORT: &str = "the listing is cut short: it has a next-page token or a larger total. \
                             List every page, into one file";

const UNKNOWN_SHAPE: &str = "this is no listing that tftriage knows, or its items lack their ids. \
                             Give it the JSON of terraform query, kubectl get, aws \
                             resourcegroupstaggingapi or resource-explorer-2, az graph query or \
                             resource list, or gcloud asset search-all-resources; or one id a line";

/// Where a page keeps its items.
const ITEM_KEYS: &[&str] = &[
    "ResourceTagMappingList",
    "Resources",
    "items",
    "data",
    "value",
    "results",
];

/// The keys, in any letter case, whose value says that something is left out.
const NEXT_PAGE_KEYS: &[&str] = &[
    "$skipToken",
    "@odata.nextLink",
    "continue",
    "NextMarker",
    "nextLink",
    "nextPageToken",
    "NextToken",
    "PaginationToken",
    "remainingItemCount",
    "skip_token",
    "skipToken",
    "unreachable",
];
const TRUNCATED_KEYS: &[&str] = &["IsTruncated", "resultTruncated", "result_truncated"];

/// A key that only one tool's items have, that tool, and the numbers of items at which it stops.
const TOOL_LIMITS: &[(&str, &str, &[usize])] = &[
    ("subscriptionId", "az graph query", &[100, 1000]),
    ("OwningAccountId", "aws resource-explorer-2 search", &[1000]),
];

pub fn is_next_page_key(key: &str) -> bool {
    let mut known = NEXT_PAGE_KEYS.iter();
    // In a list of ids, only `--output text` has such a word, and in capitals.
    known.any(|known| known.eq_ignore_ascii_case(key)) && !key.contains(char::is_lowercase)
}

/// The objects on these pages, unless one is an error or the last says that more follow.
pub fn objects(documents: &[Raw]) -> Result<Vec<ListedObject>> {
    let mut objects = Vec::new();

    for (index, document) in documents.iter().enumerate() {
        let page = ListingPage::of(*document);
        ensure!(
            !page.is_an_error(),
            "the listing is an error from the command that made it. List the objects again"
        );

        // Pages that were saved one after another are whole if the last one is.
        if index + 1 == documents.len() {
            ensure!(!page.says_more_follow(objects.len()), CUT_SHORT);
            page.check_tool_limits()?;
        }

        let kind = page.kind_of_items();
        for object in parallel::map_all(&page.items, |raw| item::of_json(*raw, kind)) {
            objects.push(object.context(UNKNOWN_SHAPE)?);
        }
    }
    Ok(objects)
}

struct ListingPage<'a> {
    items: Vec<Raw<'a>>,
    /// All that is beside the items. It is absent for a bare array.
    about: Value<'a>,
}

impl<'a> ListingPage<'a> {
    fn of(document: Raw<'a>) -> ListingPage<'a> {
        if document.text().starts_with('[') {
            return ListingPage {
                items: document.elements(),
                about: Value::Absent,
            };
        }

        let mut items = None;
        let mut about = Vec::new();
        for (key, raw) in document.members() {
            if items.is_none() && ITEM_KEYS.contains(&&*key) && raw.text().starts_with('[') {
                items = Some(raw.elements());
            } else {
                about.push((key, raw.value()));
            }
        }

        ListingPage {
            // `kubectl get` of one object prints it alone.
            items: items.unwrap_or_else(|| vec![document]),
            about: Value::map(about),
        }
    }

    fn is_an_error(&self) -> bool {
        let has = |key: &str| !self.about.get(key).is_empty();

        self.about.get("status").as_str() == Some("Failure")
            || has("error")
            || has("Error")
            || has("__type")
    }

    /// Whether it has a next-page token, or a total above its own items and the `earlier` ones.
    fn says_more_follow(&self, earlier: usize) -> bool {
        let about = &self.about;

        let mut members = about
            .members()
            .iter()
            .chain(about.get("metadata").members());
        let has_token = members.any(|(key, value)| {
            let mut known = NEXT_PAGE_KEYS.iter();
            known.any(|known| known.eq_ignore_ascii_case(key))
                && !value.is_empty()
                && !value.is_zero()
        });

        let totals = [
            about.get("total_records"),
            about.get("totalRecords"),
            about.get("Count").get("TotalResources"),
        ];
        let has_larger_total = totals
            .iter()
            .filter_map(|total| total.scalar()?.parse::<usize>().ok())
            .any(|total| total > earlier + self.items.len());

        let mut flags = TRUNCATED_KEYS.iter();
        let is_flagged = flags.any(|key| about.get(key).scalar() == Some("true"))
            || about.get("Count").get("Complete").scalar() == Some("false");

        has_token || has_larger_total || is_flagged
    }

    /// Fails if a bare array has exactly as many items as its tool stops at.
    ///
    /// `--query` can strip a page down to its items. Then only their number shows a limit.
    fn check_tool_limits(&self) -> Result<()> {
        let (Value::Absent, Some(first)) = (&self.about, self.items.first()) else {
            return Ok(());
        };

        for (key, tool, limits) in TOOL_LIMITS {
            let count = self.items.len();
            ensure!(
                !limits.contains(&count) || first.get(key).is_null(),
                "the listing may be cut short: it has exactly {count} items, where {tool} stops. \
                 Save that command's whole output, without --query"
            );
        }
        Ok(())
    }

    /// The kind that Kubernetes items have if they do not say: `Pod` in a `PodList`.
    fn kind_of_items(&self) -> &str {
        let kind = self.about.get("kind").as_str().unwrap_or_default();
        kind.strip_suffix("List").unwrap_or_default()
    }
}
