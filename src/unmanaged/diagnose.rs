//! The diagnosis `exists-already`, which needs a listing and so is not among those of `triage`.

use rustc_hash::FxHashMap;

use super::listed::ListedObject;
use super::matching::Matcher;
use super::object::Object;
use crate::plan::Action;
use crate::triage::diagnose::Finding;
use crate::triage::{Analysis, Diagnosis};

// One stack's plan cannot show that no other has the object, so the row leaves that to `unmanaged`.
const NEXT_MOVE: &str =
    "import it; `tftriage unmanaged --imports`, given every stack's plan, prints the block";

/// Tells each row that would create an object that the listing has it.
pub fn diagnose(analysis: &mut Analysis, listed: &[ListedObject]) {
    let mut changes = analysis.plans.main().changes.iter();
    if listed.is_empty() || !changes.any(|change| change.action == Action::Create) {
        return;
    }

    let mut matcher = Matcher::new(listed.to_vec());
    matcher.add_stack("", analysis);
    let (objects, _) = matcher.finish();

    let by_address: FxHashMap<&str, &Object> = objects
        .iter()
        .filter(|object| object.import.is_some())
        .filter_map(|object| Some((&*object.home.as_ref()?.address, object)))
        .collect();

    for rows in &mut analysis.by_resource {
        if let Some(object) = by_address.get(rows.address) {
            for row in &mut rows.raw_rows {
                row.diagnose(finding(object));
            }
        }
    }
}

fn finding<'a>(object: &Object) -> Finding<'a> {
    let (explanation, id) = match &object.part_of {
        Some(parent) => ("it probably exists already, as a part of {0}", parent),
        None => (
            "it exists already as {0}, so apply would fail or make a second one",
            &object.id,
        ),
    };
    Finding::new(Diagnosis::ExistsAlready, explanation, NEXT_MOVE).with_text(id.to_string())
}
