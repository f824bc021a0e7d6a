//! Taking in what the engine said of a trial.

use super::candidate::ImportCandidate;
use super::effect::{ApplyEffect, PlannedImport};
use super::trial::{BlockOwner, Trial};
use super::trial_plan::TrialPlan;
use super::work::Work;
use super::{crashes, errors, first_read};
use crate::terraform::{Diagnostic, Run, Validation};

/// Takes in the errors and warnings of `validate`.
pub fn take_validation(work: &mut Work, trial: &Trial, validation: &Validation) {
    // A deprecated argument may be the very one that an error is about.
    let changed = errors::avoid_deprecated(work, trial, &validation.deprecations);
    let mut remaining = validation.errors.clone();
    remaining.retain(|error| {
        let blame = trial.blame(error);
        blame.is_none_or(|blame| !changed.contains(&blame.owner))
    });

    errors::answer(work, trial, &remaining);
    work.update();
}

/// Takes in the errors of a plan, and the plan itself if one was saved.
pub fn take_plan(work: &mut Work, trial: &Trial, plan: Option<&TrialPlan>, run: &Run) {
    let mut real_errors = run.errors.clone();
    real_errors.retain(|error| !crashes::is_sign(error));

    let Some(plan) = plan else {
        errors::answer(work, trial, &real_errors);
        return work.update();
    };
    real_errors.retain(|error| !is_about_generated_code(work, trial, plan, error));

    take_effects(work, plan);
    errors::answer(work, trial, &real_errors);
    if run.errors.iter().any(crashes::is_sign) {
        take_crash(work, trial, run);
    } else {
        errors::fail_the_unread(work, trial, plan, &real_errors);
    }

    work.discovery.take_answers(plan);
    first_read::take_values(work, plan);
    work.update();
    fail_code_with_secrets(work, plan);

    // Only now, or an object that is stuck would seem to have new code to try.
    work.twins.learn(plan, &work.candidates, &mut work.defaults);
    work.update();
}

/// Errors in the engine's own generated code do not matter, once the object has been read.
fn is_about_generated_code(
    work: &Work,
    trial: &Trial,
    plan: &TrialPlan,
    error: &Diagnostic,
) -> bool {
    let Some(BlockOwner::Candidate(position)) = trial.blame(error).map(|blame| blame.owner) else {
        return false;
    };

    let candidate = &work.candidates[position];
    candidate.is_bare() && plan.has(&candidate.address)
}

/// What a plan says of one candidate's code.
struct TriedCode {
    position: usize,
    effect: ApplyEffect,
    has_unknowns: bool,
}

/// Tells each candidate with a resource block what apply would do to its object.
fn take_effects(work: &mut Work, plan: &TrialPlan) {
    let positions = 0..work.candidates.len();
    let all_tried: Vec<TriedCode> = positions
        .filter_map(|position| tried(work, position, plan))
        .collect();

    // Code that refers to an object which apply would still change differs through no fault of its own.
    let mut unsettled_references = Vec::new();
    for tried in &all_tried {
        let candidate = &work.candidates[tried.position];
        if candidate.is_harmed_by(&tried.effect) {
            unsettled_references.push(format!("{}.", candidate.address));
        }
    }

    for tried in all_tried {
        let candidate = &mut work.candidates[tried.position];
        let only_follows = tried.has_unknowns
            && tried.effect.harm().is_some()
            && unsettled_references
                .iter()
                .any(|start| candidate.code.contains(start));

        if only_follows {
            candidate.tried = None;
        } else {
            candidate.take_effect(tried.effect, &work.defaults);
        }
    }
}

fn tried(work: &Work, position: usize, plan: &TrialPlan) -> Option<TriedCode> {
    let candidate = &work.candidates[position];
    if !candidate.is_alive() || candidate.is_bare() {
        return None;
    }

    let (action, sides) = plan.import(&candidate.address)?;
    let body = candidate.draft(&work.defaults).body;
    let import = PlannedImport {
        kind: &candidate.kind,
        schema: candidate.schema,
        action,
        live: &sides.live,
        planned: &sides.planned,
        body: candidate.has_code().then_some(&body),
    };

    Some(TriedCode {
        position,
        effect: import.effect(),
        has_unknowns: sides.planned.holds_unknown(),
    })
}

fn take_crash(work: &mut Work, trial: &Trial, run: &Run) {
    crashes::investigate(&mut work.candidates, &run.unfinished);

    // Where no read is to blame, a twin may be.
    if !trial.is_serial && !work.candidates.iter().any(ImportCandidate::is_suspect) {
        for twin in &mut work.twins.all {
            twin.is_open = false;
        }
    }
}

fn fail_code_with_secrets(work: &mut Work, plan: &TrialPlan) {
    const WHY: &str = "its code would hold a secret; write it by hand, with a sensitive variable";

    for candidate in &mut work.candidates {
        if plan.finds_secret_in(&candidate.code) {
            candidate.fail(WHY);
        }
    }
}
