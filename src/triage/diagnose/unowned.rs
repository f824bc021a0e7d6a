//! A bucket's live setting that has a resource type of its own, and no such resource in the stack.
//!
//! The bucket only reports the setting, so no plan ever has a row for it. It gets a note.

use rustc_hash::FxHashSet;

use super::claims::words;
use super::objects::{ManagedObject, ManagedObjects};
use crate::config::{Config, PlanConfig};
use crate::model::{Address, text};
use crate::plan::Plan;
use crate::provider::owners::{BUCKET, BUCKET_DEFAULTS, SHARED_SETTINGS};
use crate::secrets::Redactor;

/// How many buckets a note names.
const NAMED: usize = 2;

/// One note for each type of resource that is missing. The plan must be of the whole stack.
pub fn notes<'a>(plan: &'a Plan<'a>, config: Option<&Config>, redactor: &Redactor) -> Vec<String> {
    let unowned = unowned_settings(&ManagedObjects::of(plan));
    if unowned.is_empty() {
        return Vec::new();
    }

    let from_plan;
    let config = match config {
        Some(config) => config,
        None => {
            let blocks = unowned.iter().flat_map(|setting| &setting.buckets);
            let blocks = blocks.map(|bucket| Address::block_of(bucket));
            from_plan = PlanConfig::read(plan.configuration, &blocks.collect());
            &from_plan.0
        }
    };

    let mut notes = Vec::new();
    for Unowned {
        attribute,
        part,
        mut buckets,
    } in unowned
    {
        buckets.retain(|bucket| is_left_out(config, bucket, attribute));
        let buckets: Vec<_> = buckets
            .iter()
            .map(|bucket| redactor.address(bucket))
            .collect();

        if !buckets.is_empty() {
            let buckets = text::some_of(&buckets, NAMED);
            notes.push(format!(
                "{attribute} is set on {buckets}, and no {part} here manages it"
            ));
        }
    }
    notes
}

/// The buckets that have one setting, and no resource for it.
struct Unowned<'a> {
    attribute: &'static str,
    part: &'static str,
    buckets: Vec<&'a str>,
}

fn unowned_settings<'a>(objects: &ManagedObjects<'a>) -> Vec<Unowned<'a>> {
    let buckets = objects.staying(BUCKET);
    let attributes = crate::parallel::map_all(&buckets, chosen_settings);
    let mut unowned = Vec::new();

    for shared in SHARED_SETTINGS
        .iter()
        .filter(|shared| shared.holders == [BUCKET])
    {
        let having = buckets
            .iter()
            .zip(&attributes)
            .filter(|(_, chosen)| chosen.contains(&shared.attribute));
        let mut having: Vec<&ManagedObject> = having.map(|(bucket, _)| bucket).collect();
        if having.is_empty() {
            continue;
        }

        let sides = objects
            .of_type(shared.part)
            .into_iter()
            .flat_map(|part| [part.live, part.planned]);
        let managed: FxHashSet<&str> = sides.map(|side| side.get("bucket").text()).collect();
        having.retain(|bucket| !managed.contains(bucket.live.get("bucket").text()));

        if !having.is_empty() {
            unowned.push(Unowned {
                attribute: shared.attribute,
                part: shared.part,
                buckets: having.iter().map(|bucket| bucket.address).collect(),
            });
        }
    }
    unowned
}

/// The attributes of a bucket that are not at their default.
fn chosen_settings(bucket: &ManagedObject) -> Vec<&'static str> {
    let mut chosen = Vec::new();
    for (name, live) in bucket.live.members() {
        if let Some((attribute, defaults)) = BUCKET_DEFAULTS
            .iter()
            .find(|(attribute, _)| *attribute == name)
            && words(&live.value())
                .iter()
                .any(|word| !defaults.contains(word))
        {
            chosen.push(*attribute);
        }
    }
    chosen
}

/// Whether the bucket's block is known to say nothing of the attribute.
fn is_left_out(config: &Config, bucket: &str, attribute: &str) -> bool {
    config.block(&Address::parse(bucket)).is_some_and(|block| {
        block.body.get(attribute).is_none()
            && block
                .body
                .blocks
                .iter()
                .all(|nested| nested.fills() != attribute)
            && !config.ignores_any_of(block, attribute)
    })
}
