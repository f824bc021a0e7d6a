//! What each entry hides in one plan, and whether one that hides nothing could go.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::entry::{AuditedEntry, by_resource};
use super::findings::{Advised, IgnoreFinding};
use crate::config::Config;
use crate::config::lifecycle::IgnoreTarget;
use crate::model::path::Segment;
use crate::model::{Address, Path, Slot, Step, Value, text};
use crate::plan::Change;
use crate::trace::node::Trace;
use crate::trace::{Evaluator, Locator, Presence, agrees};
use crate::triage::{Analysis, Reason, Row};

/// How many narrower entries are named in advice.
const MOST_SUGGESTIONS: usize = 4;

pub fn fill(entries: &mut [AuditedEntry], analysis: &Analysis, config: &Config) {
    let mut ignored_rows: FxHashMap<String, Vec<Row>> = FxHashMap::default();
    for row in analysis.rows() {
        if row.reason == Reason::Ignored {
            let block = Address::block_of(&row.address);
            ignored_rows.entry(block).or_default().push(row);
        }
    }

    let mut existing: FxHashMap<String, Vec<&Change>> = FxHashMap::default();
    for change in &analysis.plans.main().changes {
        if !change.before.value.is_null() {
            let block = Address::block_of(&change.address);
            existing.entry(block).or_default().push(change);
        }
    }

    let evaluator = Evaluator::new(config, &analysis.variables);
    for (list, index) in by_resource(entries) {
        for row in ignored_rows.get(&list[0].address).into_iter().flatten() {
            for position in index.covering(&row.attribute.path().0) {
                list[position].hides.push(row.clone());
            }
        }
        for entry in list.iter_mut() {
            suggest_narrower(entry);
        }

        // Without a refresh, no drift says nothing.
        if analysis.coverage.refreshed
            && let Some(changes) = existing.get(&list[0].address)
        {
            flag_idle(list, changes, &evaluator);
        }
    }
}

/// Says which entries would do in the place of `all` or of a whole map.
fn suggest_narrower(entry: &mut AuditedEntry) {
    if entry.hides.is_empty() {
        return;
    }

    for (finding, advice) in &mut entry.findings {
        if matches!(finding, IgnoreFinding::WholeMap | IgnoreFinding::All) {
            let narrower: BTreeSet<String> = entry.hides.iter().map(Row::ignore_entry).collect();
            let narrower = text::some_of(&Vec::from_iter(narrower), MOST_SUGGESTIONS);
            *advice += &format!("; today {narrower} would do");
        }
    }
}

/// One instance of a resource, as it is live and as the code has it.
struct LiveInstance<'a> {
    live: Value<'a>,
    written: Option<Trace<'a>>,
}

/// Flags the entries of one list that hide nothing in any instance of its resource.
fn flag_idle<'a>(list: &mut [AuditedEntry], changes: &[&Change<'a>], evaluator: &Evaluator<'a>) {
    if !list.iter().any(may_be_idle) {
        return;
    }

    let mut instances = Vec::new();
    for change in changes {
        let live = change.before.value.value();
        let has_attribute = |name: &str| *live.get(name) != Value::Absent;
        let written = evaluator.resource(&Address::parse(&change.address), &has_attribute);
        instances.push(LiveInstance { live, written });
    }

    for entry in list.iter_mut().filter(|entry| may_be_idle(entry)) {
        entry.findings.extend(idleness(&entry.target, &instances));
        entry.findings.sort();
    }
}

fn may_be_idle(entry: &AuditedEntry) -> bool {
    let mut findings = entry.findings.iter();
    entry.hides.is_empty() && !findings.any(|(finding, _)| finding.makes_the_entry_useless())
}

/// Judges an entry that hides no drift. It may still hide a difference that the state has absorbed.
fn idleness(target: &IgnoreTarget, instances: &[LiveInstance]) -> Option<Advised> {
    let steps: Vec<Step> = match target {
        IgnoreTarget::Path(segments) => segments.iter().map(planned_step).collect(),
        _ => Vec::new(),
    };
    let mut is_proven = !steps.is_empty();

    for instance in instances {
        if let Some(attribute) = steps.first()
            && *attribute.planned_in(&instance.live) == Value::Absent
        {
            let advice = "the resource has no such attribute: check its spelling";
            return Some(IgnoreFinding::IgnoresNothing.advising(advice));
        }

        let located = Locator::default().locate(instance.written.as_ref()?, &instance.live, &steps);
        let live = Path::planned_in(&steps, &instance.live);
        let written = located.last();

        // Only a value that the code gives, or a key that neither has, rules out a provider's default.
        is_proven &= match located.end {
            Presence::Found if !agrees(written, live) => return None,
            Presence::Found => written
                .scalar()
                .is_some_and(|value| !value.is_null_or_absent()),
            Presence::Missing => live.is_empty() && steps.len() > 1,
            Presence::Unclear => false,
        };
    }

    Some(IgnoreFinding::HidesNothing.advising(if is_proven {
        "it hides nothing now, and could go"
    } else {
        "it hides no drift now, and could go: plan once without it to be sure"
    }))
}

fn planned_step(segment: &Segment<'static>) -> Step<'static> {
    match segment {
        Segment::Name(key) | Segment::Key(key) => Step::Key(key.clone()),
        Segment::Index(index) | Segment::Added(index) => Step::Index(Slot {
            planned: Some(*index),
            ..Slot::default()
        }),
    }
}
