//! Answering the engine's errors: each repairs the block that it is about, or ends it.

use std::collections::{BTreeMap, BTreeSet};

use super::candidate::{CandidateSource, Dropped, ImportCandidate, MISSING};
use super::defaults::Defaults;
use super::repair::{Complaint, Repairer};
use super::trial::{BlockOwner, Trial};
use super::trial_plan::TrialPlan;
use super::work::Work;
use super::{discovery, fields};
use crate::terraform::Diagnostic;
use crate::unmanaged::Import;

/// Repairs the blocks that the errors are about, and gives up those that cannot be repaired.
pub fn answer(work: &mut Work, trial: &Trial, errors: &[Diagnostic]) {
    let mut by_owner: BTreeMap<BlockOwner, Vec<Complaint>> = BTreeMap::new();
    for error in errors {
        if let Some(blame) = trial.blame(error) {
            by_owner.entry(blame.owner).or_default().push(Complaint {
                message: message(error),
                pointed: blame.field,
            });
        }
    }

    for (owner, complaints) in &by_owner {
        let first = &complaints[0].message;

        match *owner {
            BlockOwner::Candidate(position) => {
                let candidate = &mut work.candidates[position];
                if candidate.has_code() {
                    repair(candidate, complaints, &work.defaults);
                } else {
                    refuse_import(candidate, first);
                }
            }
            BlockOwner::Twin(position) => {
                // A twin that only shares the fault of its original is tried again.
                let twin = &mut work.twins.all[position];
                twin.is_open = by_owner.contains_key(&BlockOwner::Candidate(twin.original));
            }
            BlockOwner::Query(position) => {
                work.discovery.queries[position].answer = Some(Err(first.clone()));
            }
            BlockOwner::Guard => {}
        }
    }
}

/// Makes the choices that answer the complaints. If the draft stays the same, the candidate fails.
fn repair(candidate: &mut ImportCandidate, complaints: &[Complaint], defaults: &Defaults) {
    let draft = candidate.draft(defaults);
    let repairer = Repairer::new(
        &candidate.kind,
        candidate.schema,
        &candidate.live,
        &draft.body,
    );

    for complaint in complaints {
        repairer.repair(complaint, &mut candidate.choices);
    }

    if candidate.draft(defaults) == draft {
        candidate.fail(&complaints[0].message);
    }
}

/// Drops a candidate whose import failed. That is no failure for a part that was only guessed at.
fn refuse_import(candidate: &mut ImportCandidate, message: &str) {
    if let CandidateSource::Part(_, part) = candidate.source
        && message.contains(MISSING)
        && discovery::may_be_missing(part)
    {
        candidate.dropped = Some(Dropped::Needless);
    } else {
        candidate.fail(message);
    }
}

/// Leaves out the deprecated arguments that the provider can fill in. Returns the blocks that changed.
pub fn avoid_deprecated(
    work: &mut Work,
    trial: &Trial,
    warnings: &[Diagnostic],
) -> BTreeSet<BlockOwner> {
    let mut changed = BTreeSet::new();

    for blame in warnings.iter().filter_map(|warning| trial.blame(warning)) {
        let (BlockOwner::Candidate(position), Some(field)) = (blame.owner, blame.field) else {
            continue;
        };

        let candidate = &mut work.candidates[position];
        if fields::schema_of(candidate.schema, &field).is_computed()
            && !candidate.choices.written.contains(&field)
            && candidate.choices.refused.insert(field)
        {
            changed.insert(blame.owner);
        }
    }
    changed
}

/// Fails each bare import that the plan lacks. It depends on nothing, so its own read has failed.
pub fn fail_the_unread(work: &mut Work, trial: &Trial, plan: &TrialPlan, errors: &[Diagnostic]) {
    let unclaimed = errors.iter().filter(|error| trial.blame(error).is_none());
    let unclaimed: Vec<String> = unclaimed.map(message).collect();

    for owner in trial.owners() {
        if let BlockOwner::Candidate(position) = owner
            && let candidate = &mut work.candidates[position]
            && candidate.is_bare()
            && !plan.has(&candidate.address)
        {
            let own = message_by_id(candidate, &unclaimed).cloned();
            let why = own.unwrap_or_else(|| unclaimed.join("\n"));
            candidate.fail(format!("it could not be read. {why}").trim());
        }
    }
}

/// The message that names a candidate's import id.
///
/// A vault's policy and its notifications have one id. So of several messages, it is the one with
/// the most words of the candidate's type.
fn message_by_id<'m>(candidate: &ImportCandidate, messages: &'m [String]) -> Option<&'m String> {
    let Import::Id(id) = &candidate.import else {
        return None;
    };

    let with_id = messages.iter().filter(|message| message.contains(id));
    with_id.min_by_key(|message| {
        let message = message.to_lowercase();
        let words = candidate.kind.split('_');
        words.filter(|word| !message.contains(word)).count()
    })
}

/// An error without its place, which is in a file that will be gone.
fn message(error: &Diagnostic) -> String {
    let unplaced = Diagnostic {
        summary: error.summary.clone(),
        detail: error.detail.clone(),
        ..Diagnostic::default()
    };
    unplaced.to_string()
}
