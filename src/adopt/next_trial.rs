//! Choosing the blocks that the engine is given next.

use super::candidate::ImportCandidate;
use super::trial::{BlockOwner, Trial};
use super::work::Work;

/// What the next plan is to try: the suspects of a crash if there are any, and otherwise everything.
pub fn for_plan(work: &Work) -> Trial {
    if work.candidates.iter().any(ImportCandidate::is_suspect) {
        return suspects_alone(work);
    }

    let mut trial = with_candidates(work, ImportCandidate::is_alive);
    trial.has_bare_imports = work.candidates.iter().any(ImportCandidate::is_bare);
    trial
}

/// What `validate` is to check. It refuses an import block without code, so it gets none.
pub fn for_validation(work: &Work) -> Trial {
    with_candidates(work, |candidate| {
        candidate.is_alive() && !candidate.is_bare()
    })
}

fn suspects_alone(work: &Work) -> Trial {
    let mut trial = Trial::default();
    trial.is_serial = true;
    trial.has_bare_imports = true;

    add_candidates(&mut trial, work, ImportCandidate::is_suspect);
    trial
}

/// The wanted candidates, with the twins and the data sources that have not answered yet.
fn with_candidates(work: &Work, is_wanted: fn(&ImportCandidate) -> bool) -> Trial {
    let mut trial = Trial::default();
    add_candidates(&mut trial, work, is_wanted);

    for (position, twin) in work.twins.all.iter().enumerate() {
        let original = &work.candidates[twin.original];
        if twin.is_open && original.is_alive() {
            let code = twin.code(original, &work.defaults);
            trial.add(BlockOwner::Twin(position), &twin.address, code);
        }
    }

    for (position, query) in work.discovery.queries.iter().enumerate() {
        if query.answer.is_none() {
            trial.add(
                BlockOwner::Query(position),
                &query.address,
                query.code.clone(),
            );
        }
    }

    if trial
        .owners()
        .any(|owner| matches!(owner, BlockOwner::Twin(_)))
    {
        trial.add_guard();
    }
    trial
}

fn add_candidates(trial: &mut Trial, work: &Work, is_wanted: fn(&ImportCandidate) -> bool) {
    for (position, candidate) in work.candidates.iter().enumerate() {
        if is_wanted(candidate) {
            let code = candidate.import.block(&candidate.address) + &candidate.code;
            trial.add(BlockOwner::Candidate(position), &candidate.address, code);
        }
    }
}
