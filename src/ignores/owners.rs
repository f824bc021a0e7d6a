//! Who owns an entry that has no comment: the owner of a row that it hides, or one typed into the baseline.

use rustc_hash::FxHashMap;

use super::baseline::Baseline;
use super::entry::{AuditedEntry, by_resource};
use super::findings::IgnoreFinding;
use crate::model::{Address, text};
use crate::record::Record;

pub fn fill(entries: &mut [AuditedEntry], record: Option<&Record>, baseline: Option<&Baseline>) {
    if let Some(record) = record {
        take_from_record(entries, record);
    }
    if let Some(baseline) = baseline {
        take_from_baseline(entries, baseline);
    }

    for entry in entries.iter_mut().filter(|entry| entry.owner.is_empty()) {
        let remedy = if entry.takes_comments {
            "add `# owner: NAME` to its line"
        } else {
            "name one in ignore-changes.tsv"
        };
        let advice = format!("nothing says who changes it: {remedy}");
        entry.findings.push(IgnoreFinding::NoOwner.advising(advice));
    }
}

fn take_from_record(entries: &mut [AuditedEntry], record: &Record) {
    let mut owned: FxHashMap<String, Vec<_>> = FxHashMap::default();
    for line in record
        .entries
        .iter()
        .filter(|line| !line.user.owner.is_empty())
    {
        let block = Address::block_of(&line.address);
        owned.entry(block).or_default().push(line);
    }

    for (list, index) in by_resource(entries) {
        for line in owned.get(&list[0].address).into_iter().flatten() {
            for position in index.covering(&line.attribute.path().0) {
                if list[position].owner.is_empty() {
                    list[position].owner = text::unguarded(&line.user.owner).to_owned();
                }
            }
        }
    }
}

fn take_from_baseline(entries: &mut [AuditedEntry], baseline: &Baseline) {
    let lines = baseline.entries();
    let typed: FxHashMap<_, _> = lines.map(|line| (line.key(), &*line.owner)).collect();

    for entry in entries {
        // Where a comment is possible, the baseline's cell may only be what is left of a deleted one.
        if entry.takes_comments || !entry.owner.is_empty() {
            continue;
        }
        if let Some(owner) = typed.get(&(&*entry.address, &*entry.attribute)).copied() {
            entry.owner = text::unguarded(owner).to_owned();
        }
    }
}
