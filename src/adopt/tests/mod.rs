//! Adoption without an engine. A pretend one answers each import from given values, and accepts all code.

mod effects;
mod errors;
mod parameters;
mod parts;
mod references;
mod values;

use std::collections::BTreeMap;

use serde_json::{Value as Json, json};

use super::candidate::{CandidateSource, Dropped, ImportCandidate, MISSING};
use super::existing::ExistingCode;
use super::trial::{BlockOwner, Trial};
use super::trial_plan::TrialPlan;
use super::work::Work;
use super::{answers, next_trial, output};
use crate::files::Input;
use crate::plan::PlanSet;
use crate::provider::discovery::PARTS;
use crate::provider::schema::{Schema, Schemas};
use crate::secrets::{Redactor, SecretRules};
use crate::terraform::{Diagnostic, Run, Validation};
use crate::triage::{Analysis, Inputs, analyse};
use crate::unmanaged::Import;

/// Each live object's values, by its type and import id.
type Account = BTreeMap<String, Json>;

fn account(objects: Json) -> Account {
    serde_json::from_value(objects).unwrap()
}

/// As the AWS provider read them from moto.
fn recorded_account() -> Account {
    serde_json::from_str(include_str!("../../../testdata/adopt/account.json")).unwrap()
}

fn with_plan<T>(states: Vec<Json>, changes: Vec<Json>, then: impl FnOnce(&Analysis) -> T) -> T {
    // Like any plan's, this one shows no `dynamic` block.
    let blocks = changes
        .iter()
        .map(|change| json!({"address": change["address"], "mode": "managed"}));
    let plan = json!({
        "format_version": "1.2",
        "terraform_version": "1.15.5",
        "planned_values": {},
        "configuration": {"root_module": {"resources": Json::from_iter(blocks)}},
        "resource_changes": changes,
        "prior_state": {"values": {"root_module": {"resources": states}}},
    });
    let inputs = Inputs {
        plans: PlanSet::of(Input::new("the plan", plan.to_string().into_bytes())),
        ..Inputs::default()
    };
    analyse(&inputs, None, &SecretRules::default(), |analysis| {
        Ok(then(&analysis))
    })
    .unwrap()
}

fn change(address: &str, action: &str, before: &Json, after: &Json) -> Json {
    json!({
        "address": address,
        "mode": "managed",
        "change": {"actions": [action], "before": before, "after": after, "importing": {"id": "given"}},
    })
}

fn error(summary: &str, detail: &str, address: &str) -> Diagnostic {
    let redactor = Redactor::default();
    Diagnostic {
        summary: redactor.scrub(summary),
        detail: redactor.scrub(detail),
        address: redactor.address(address),
        place: None,
    }
}

fn take(work: &mut Work, trial: &Trial, states: Vec<Json>, changes: Vec<Json>, run: &Run) {
    with_plan(states, changes, |analysis| {
        let rules = SecretRules::default();
        let plan = TrialPlan::new(analysis.plans.main(), &analysis.redactor, &rules);
        answers::take_plan(work, trial, Some(&plan), run);
    });
}

fn run_with(errors: Vec<Diagnostic>) -> Run {
    Run {
        inputs: None,
        errors,
        unfinished: Vec::new(),
    }
}

/// One pretend plan. `plan_for` may give a resource with code another action and planned value.
fn plan_once(
    work: &mut Work,
    account: &Account,
    plan_for: impl Fn(&ImportCandidate) -> Option<(&str, Json)>,
) {
    let trial = next_trial::for_plan(work);
    let mut states = Vec::new();
    let mut changes = Vec::new();
    let mut errors = Vec::new();

    for owner in trial.owners() {
        let Some((address, key)) = address_and_key(work, owner) else {
            continue;
        };
        let Some(live) = account.get(&key) else {
            errors.push(error(&format!("Cannot import {MISSING}"), "", address));
            continue;
        };

        let masks = json!({"value": key.starts_with("aws_ssm_parameter "), "password": true});
        states.push(json!({"address": address, "mode": "managed", "values": live, "sensitive_values": masks}));

        if let BlockOwner::Candidate(position) = owner {
            let candidate = &work.candidates[position];
            let mut entry = match plan_for(candidate) {
                Some((action, after)) if candidate.has_code() => {
                    change(address, action, live, &after)
                }
                _ => change(address, "no-op", live, live),
            };
            entry["change"]["before_sensitive"] = masks;
            changes.push(entry);
        }
    }
    take(work, &trial, states, changes, &run_with(errors));
}

/// The address of a block that reads something, and the key of that thing in an [`Account`].
fn address_and_key(work: &Work, owner: BlockOwner) -> Option<(&str, String)> {
    match owner {
        BlockOwner::Candidate(position) => {
            let candidate = &work.candidates[position];
            Some((
                &candidate.address,
                format!("{} {}", candidate.kind, import_id(candidate)),
            ))
        }
        BlockOwner::Query(position) => {
            let query = &work.discovery.queries[position];
            let id = import_id(&work.candidates[query.parent]);
            Some((&query.address, format!("data.{} {id}", query.finder.source)))
        }
        BlockOwner::Twin(_) | BlockOwner::Guard => None,
    }
}

fn import_id(candidate: &ImportCandidate) -> &str {
    match &candidate.import {
        Import::Id(id) => id,
        Import::Identity(_) => panic!("these tests import by id"),
    }
}

/// The work of adopting all of `account` that is neither a part nor a data source.
fn start(account: &Account, managed: &[(&str, Json)]) -> Work {
    let mut existing = ExistingCode::default();
    let changes = managed
        .iter()
        .map(|(address, values)| change(address, "no-op", values, values));
    with_plan(Vec::new(), changes.collect(), |analysis| {
        existing.add_stack(analysis, true)
    });

    let mut work = Work::new(Schemas::default(), existing);
    for key in account.keys() {
        let (kind, id) = key.split_once(' ').unwrap();
        if !kind.starts_with("data.") && PARTS.iter().all(|part| part.kind != kind) {
            add_listed(&mut work, kind, id);
        }
    }
    work.update();
    work
}

fn add_listed(work: &mut Work, kind: &str, id: &str) {
    let import = Import::Id(id.to_owned());
    let number = work.candidates.len();
    work.candidates.push(ImportCandidate::new(
        kind,
        Schema::of(kind),
        CandidateSource::Listed,
        import,
        number,
    ));
}

/// Plans until the work is done. Returns how many plans it took.
fn finish(work: &mut Work, account: &Account) -> usize {
    let mut plans = 0;
    while !work.is_done() {
        plan_once(work, account, |_| None);
        plans += 1;
        assert!(plans < 10, "it does not end");
    }
    plans
}

/// All the code, with single spaces.
fn code(work: &Work) -> String {
    let code = work.codes().join("\n");
    code.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The code for these objects, in a stack that has the `managed` resources.
fn adopted(objects: Json, managed: &[(&str, Json)]) -> String {
    let account = account(objects);
    let mut work = start(&account, managed);
    finish(&mut work, &account);
    code(&work)
}

#[track_caller]
fn assert_has(code: &str, wanted: &str) {
    assert!(code.contains(wanted), "no {wanted} in {code}");
}

/// The work on these objects after one plan.
fn first_read(objects: Json) -> (Work, Account) {
    let account = account(objects);
    let mut work = start(&account, &[]);
    plan_once(&mut work, &account, |_| None);
    (work, account)
}

/// Has `validate` give these errors.
fn complain(work: &mut Work, errors: Vec<Diagnostic>) {
    let validation = Validation {
        errors,
        deprecations: Vec::new(),
    };
    let trial = next_trial::for_validation(work);
    answers::take_validation(work, &trial, &validation);
}

#[test]
fn a_recorded_account_becomes_these_files_in_three_plans() {
    let account = recorded_account();
    let mut work = start(&account, &[]);
    assert_eq!(finish(&mut work, &account), 3);

    let files = output::texts(&work.candidates).into_iter().skip(1);
    let files: String = files
        .map(|(name, text)| format!("==> {name}.tf\n{text}\n"))
        .collect();
    insta::assert_snapshot!(files);
}

#[test]
fn no_file_of_the_users_is_written_over() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["imports.tf", "sqs.tofu", "sqs-2.tf"] {
        std::fs::write(folder.path().join(name), "# mine").unwrap();
    }

    let (work, _) = first_read(json!({"aws_sqs_queue q": {"name": "q"}}));
    let saved = output::save(folder.path(), &work.candidates).unwrap();
    assert_eq!(
        saved,
        ["imports-2.tf", "sqs-3.tf"].map(|name| folder.path().join(name))
    );
}
