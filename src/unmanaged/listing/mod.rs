//! Reading listings, and refusing any that is empty, failed or may be cut short.

mod built_in;
mod item;
mod limits;
mod pages;
mod query;
mod query_result;

use std::path::Path;

use anyhow::{Context, Result, ensure};
use rustc_hash::FxHashMap;

use crate::files::Input;
use crate::model::json::Reader;
use crate::model::{Raw, Value};
use crate::unmanaged::key;
use crate::unmanaged::listed::ListedObject;

const NOT_JSON: &str = "the listing is cut short or is not valid JSON. List the objects again";

/// The objects of all listings, each once.
///
/// The `.tfquery.hcl` files that were run are looked for in `dir`, and beside each listing.
pub fn read(paths: &[impl AsRef<Path>], dir: &Path) -> Result<Vec<ListedObject>> {
    let mut distinct = Distinct::default();

    for path in paths {
        let path = path.as_ref();
        let input = Input::open(path)?;
        let folders = [dir, path.parent().unwrap_or(dir)];

        let objects = parse(&input.text()?, &folders).with_context(|| input.name.clone())?;
        ensure!(
            !objects.is_empty(),
            "{} is empty: it lists no object, as a failed command leaves it. List the objects again.",
            input.name
        );
        for object in objects {
            distinct.add(object);
        }
    }
    Ok(distinct.objects)
}

fn parse(text: &str, folders: &[&Path]) -> Result<Vec<ListedObject>> {
    let text = text.trim();
    if !text.starts_with(['{', '[']) {
        return plain_ids(text);
    }

    let mut reader = Reader::new(text);
    let mut documents = Vec::new();
    while reader.position() < text.len() {
        documents.push(reader.raw().ok().context(NOT_JSON)?);
    }

    if is_event(documents[0]) {
        query::objects(&documents, text, folders)
    } else {
        pages::objects(&documents)
    }
}

/// Whether it is a line of an engine's `-json` output. A long document is not searched.
fn is_event(document: Raw) -> bool {
    document.text().len() < 4096 && !document.get("@level").is_null()
}

/// Reads a listing that has one id on each line.
fn plain_ids(text: &str) -> Result<Vec<ListedObject>> {
    let mut objects = Vec::new();

    for (index, line) in text.lines().enumerate() {
        if line.trim_start().starts_with('#') {
            continue;
        }

        // The AWS CLI's `--output text` puts tabs between ids.
        for word in line.split(['\t', '\r']) {
            let id = word.trim().trim_matches('"');
            let is_prose = id.contains(' ') && !id.starts_with("arn:") && !id.starts_with('/');

            ensure!(
                !is_prose,
                "line {} is not an id: it may be an error or a table. List one id a line, or use JSON",
                index + 1
            );
            ensure!(!pages::is_next_page_key(id), pages::CUT_SHORT);
            if !id.is_empty() {
                objects.push(item::of_id(id, &Value::Absent));
            }
        }
    }
    Ok(objects)
}

/// Objects, of which each is kept once however many listings have it.
#[derive(Default)]
struct Distinct {
    objects: Vec<ListedObject>,
    /// The objects that have each spelling. Several do where they are in different regions or clusters.
    by_spelling: FxHashMap<(String, String), Vec<usize>>,
}

impl Distinct {
    /// How many namesakes of an object are compared with it. Any number would take quadratic time.
    const NAMESAKES: usize = 64;

    fn add(&mut self, object: ListedObject) {
        let spellings = spellings(&object);

        let namesakes = spellings.iter().filter_map(|key| self.by_spelling.get(key));
        let same = namesakes
            .flat_map(|indexes| indexes.iter().rev().take(Self::NAMESAKES))
            .find(|&&index| self.objects[index].scope.allows(&object.scope));
        if let Some(&index) = same {
            return self.objects[index].absorb(object);
        }

        for spelling in spellings {
            let namesakes = self.by_spelling.entry(spelling).or_default();
            namesakes.push(self.objects.len());
        }
        self.objects.push(object);
    }
}

/// What two listings of one object have in common: its kind, with its import id or with its names.
fn spellings(object: &ListedObject) -> Vec<(String, String)> {
    let kind = object.family.as_deref().unwrap_or(&object.kind);
    let mut spellings = vec![key::of_id(object.import_id().unwrap_or(&object.id))];

    // An identity and an import id join several names in different ways. Where the import id is the
    // whole ARN, the names may leave something out, such as a revision.
    let is_imported_by_arn = object.import_id().is_some_and(|id| id.starts_with("arn:"));
    if object.names.len() > 1 && !is_imported_by_arn {
        let mut names = object.names.clone();
        names.sort();
        spellings.push(format!("{names:?}"));
    }

    let with_kind = spellings.into_iter().map(|text| (kind.to_owned(), text));
    with_kind.collect()
}
