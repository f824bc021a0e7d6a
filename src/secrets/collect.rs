//! Collecting the secrets that are in no row, since a row can still hold a copy of one.

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};

use super::names::SECRET_ENDINGS;
use super::{SecretRules, SecretSet, guess};
use crate::config::{Config, PlanConfig};
use crate::model::{Mark, Pattern, Raw, Value};
use crate::parallel::map_batches;
use crate::plan::{Action, Change, Coverage, Extent, Mode, Plan, Plans};

/// What any plan marks anywhere, changed or not, and the values of sensitive variables.
pub fn marked_secrets(
    plans: &Plans,
    plan_config: &PlanConfig,
    config: Option<&Config>,
    coverage: Coverage,
) -> SecretSet {
    let mut secrets = SecretSet::default();
    let mut masked = Vec::new();
    for plan in plans.iter() {
        for change in plan
            .changes
            .iter()
            .chain(&plan.drift)
            .chain(&plan.deferred)
            .chain(&plan.outputs)
        {
            masked.extend(
                [change.before, change.after]
                    .into_iter()
                    .filter(|side| !side.sensitive.is_null()),
            );
        }
        // In a whole plan, a managed resource's stored values are those of its change.
        let stored = plan
            .prior_state
            .iter()
            .filter(|stored| stored.mode != Mode::Managed || coverage.extent != Extent::Whole);
        masked.extend(
            stored
                .map(|stored| stored.values)
                .filter(|values| !values.sensitive.is_null()),
        );
        for (name, variable) in plan.variables.value().members() {
            if plan_config
                .0
                .module("")
                .and_then(|root| root.variables.get(&**name))
                .is_some_and(|block| block.is_sensitive())
            {
                secrets.add(variable.get("value"), Mark::Terraform);
            } else {
                let mut value = variable.get("value").clone();
                guess::mark_by_name(&mut value, guess::Named::of(name, None));
                secrets.gather(&value);
            }
        }
    }
    masked.dedup();
    config
        .into_iter()
        .chain([&plan_config.0])
        .flat_map(Config::sensitive_literals)
        .for_each(|value| secrets.add(value, Mark::Terraform));
    let found = map_batches(&masked, |batch| {
        let mut secrets = SecretSet::default();
        batch
            .iter()
            .flat_map(|side| side.marked_parts())
            .for_each(|part| secrets.gather(&part));
        secrets
    });
    found.into_iter().fold(secrets, SecretSet::merge)
}

/// The secrets that are known without a plan: those given to variables in files, arguments and the environment.
pub fn given_secrets(config: &Config, variables: &[(String, String)]) -> SecretSet {
    let mut secrets = SecretSet::default();
    for value in config.sensitive_literals() {
        secrets.add(value, Mark::Terraform);
    }

    for (name, value) in variables {
        let declared = config.module("").and_then(|root| root.variables.get(name));
        if guess::is_secret_name(name) || declared.is_some_and(|block| block.is_sensitive()) {
            secrets.add(&Value::string(value), Mark::Terraform);
        }
    }
    secrets
}

/// The secrets of plans that are not triaged.
pub fn plan_secrets(plans: &Plans, rules: &SecretRules) -> SecretSet {
    let main = plans.main();
    let plan_config = PlanConfig::read(main.configuration, &Default::default());
    let coverage = Coverage {
        extent: Extent::Errored,
        refreshed: false,
    };

    marked_secrets(plans, &plan_config, None, coverage)
        .merge(named_secrets(main))
        .merge(listed_secrets(main, rules).0)
}

/// The values of an object that exists, or else of one that will.
fn values_of<'a>(change: &Change<'a>) -> Raw<'a> {
    if change.before.value.is_null() {
        change.after.value
    } else {
        change.before.value
    }
}

/// What a name such as `password` gives away in the rest of a resource that changes.
pub fn named_secrets(plan: &Plan) -> SecretSet {
    // Most resources have no such name, and are not parsed. A word's first letter may be in either case.
    let hints = AhoCorasick::builder()
        .kind(Some(AhoCorasickKind::NoncontiguousNFA))
        .match_kind(MatchKind::LeftmostFirst)
        .build(
            SECRET_ENDINGS
                .iter()
                .flat_map(|word| [word[1..].to_owned(), word[1..].to_uppercase()]),
        )
        .expect("a few short words");
    let changing: Vec<&Change> = plan
        .changes
        .iter()
        .chain(&plan.drift)
        .filter(|change| change.action != Action::NoOp)
        .collect();
    let found = map_batches(&changing, |batch| {
        let mut secrets = SecretSet::default();
        for raw in batch
            .iter()
            .map(|change| values_of(change))
            .filter(|raw| hints.is_match(raw.text()))
        {
            let mut value = raw.value();
            guess::mark_by_structure(&mut value);
            guess::mark_by_name(&mut value, guess::Named::default());
            secrets.gather_likely(&value);
        }
        secrets
    });
    found
        .into_iter()
        .fold(SecretSet::default(), SecretSet::merge)
}

/// What `[secrets] hide` names anywhere in the plan, and the patterns that name nothing.
pub fn listed_secrets<'r>(plan: &Plan, rules: &'r SecretRules) -> (SecretSet, Vec<&'r Pattern>) {
    if rules.hide.is_empty() {
        return Default::default();
    }
    let changes: Vec<&Change> = plan
        .changes
        .iter()
        .chain(&plan.drift)
        .chain(&plan.outputs)
        .collect();
    let found = map_batches(&changes, |batch| {
        let (mut secrets, mut unused) = (SecretSet::default(), Vec::from_iter(&rules.hide));
        for change in batch {
            let after = (change.action != Action::NoOp).then_some(change.after);
            for side in after.into_iter().chain([change.before]) {
                let mut value = side.value.value();
                rules.hide_matching(
                    &change.address,
                    &mut Default::default(),
                    &mut value,
                    &mut |name| {
                        unused.retain(|pattern| !pattern.matches(name));
                    },
                );
                secrets.gather(&value);
            }
        }
        (secrets, unused)
    });
    found.into_iter().fold(
        (SecretSet::default(), Vec::from_iter(&rules.hide)),
        |(secrets, mut unused), batch| {
            unused.retain(|pattern| batch.1.iter().any(|other| std::ptr::eq(*pattern, *other)));
            (secrets.merge(batch.0), unused)
        },
    )
}
