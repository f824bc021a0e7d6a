//! Collecting the secrets that are in no row, since a row can still hold a copy of one.

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::ordinary::{Stored, existing_or_planned};
use super::place::Place;
use super::words::COPIED_NAMES;
use super::{SecretRules, SecretSet, guess};
use crate::config::{Config, PlanConfig};
use crate::model::{Mark, Path, Pattern, Raw, Value};
use crate::parallel::map_batches;
use crate::plan::{Action, Change, Masked, Plan, Plans};
use crate::prefetch;

/// What any plan marks anywhere, changed or not, and the values of sensitive variables.
pub fn marked_secrets(
    plans: &Plans,
    plan_config: &PlanConfig,
    config: Option<&Config>,
) -> SecretSet {
    let mut secrets = literal_secrets(&plan_config.0);
    if let Some(config) = config {
        secrets = secrets.merge(literal_secrets(config));
    }
    for plan in plans.iter() {
        secrets = secrets.merge(variable_secrets(plan, &plan_config.0));
    }

    let found = map_batches(&masked_sides(plans), |batch| {
        let mut secrets = SecretSet::default();
        let mut stored = Stored::default();
        for side in prefetch::each(batch, |side| [side.sensitive.text(), side.value.text()]) {
            add_marked(*side, &mut secrets, &mut stored);
        }
        (secrets, stored)
    });

    let mut stored = Stored::default();
    for (batch_secrets, batch_stored) in found {
        secrets = secrets.merge(batch_secrets);
        stored.merge(batch_stored);
    }
    for text in stored.into_ordinary(plans.main()) {
        secrets.add_ordinary(text);
    }
    secrets
}

fn add_marked(side: Masked, secrets: &mut SecretSet, stored: &mut Stored) {
    let mut gather = |masked: Masked| {
        for part in masked.marked_parts() {
            secrets.gather(&part);
        }
    };

    let masks = side.sensitive.each_member();
    let mut masks: FxHashMap<_, _> = masks.filter(|(_, mask)| mask.may_mark()).collect();
    if masks.is_empty() {
        return gather(side);
    }

    for (name, value) in side.value.each_member() {
        if let Some(sensitive) = masks.remove(&name) {
            let marked = Masked { value, sensitive };
            gather(marked);
            stored.note(&name, marked, side.value);
        }
        if masks.is_empty() {
            break;
        }
    }
}

/// Each value in which something is marked. One that repeats the one before it is left out, and so
/// is the very same slice of a plan.
fn masked_sides<'a>(plans: &Plans<'a>) -> Vec<Masked<'a>> {
    let mut sides = Vec::new();
    let mut slices = FxHashSet::default();
    let mut add = |side: Masked<'a>| {
        let slice = [side.value, side.sensitive].map(|raw| std::ptr::from_ref(raw.text()));
        if !side.sensitive.is_null() && sides.last() != Some(&side) && slices.insert(slice) {
            sides.push(side);
        }
    };

    for plan in plans.iter() {
        let sections = [&plan.changes, &plan.drift, &plan.deferred, &plan.outputs];
        for change in sections.into_iter().flatten() {
            add(change.before);
            add(change.after);
        }

        for stored in &plan.prior_state {
            add(stored.values);
        }
        for planned in &plan.marked_planned {
            add(*planned);
        }
    }
    sides
}

fn is_sensitive_variable(config: &Config, name: &str) -> bool {
    let declared = config.module("").and_then(|root| root.variables.get(name));
    declared.is_some_and(|block| block.is_sensitive())
}

fn literal_secrets(config: &Config) -> SecretSet {
    let mut secrets = SecretSet::default();
    for value in config.sensitive_literals() {
        secrets.add(value, Mark::Terraform);
    }
    secrets.declared()
}

fn variable_secrets(plan: &Plan, config: &Config) -> SecretSet {
    let mut declared = SecretSet::default();
    let mut guessed = SecretSet::default();

    for (name, variable) in plan.variables.value().members() {
        let mut value = variable.get("value").clone();
        if is_sensitive_variable(config, name) {
            declared.add(&value, Mark::Terraform);
        } else {
            guess::mark_by_place(&mut value, Place::TEXT.child(name));
            guessed.gather(&value);
        }
    }
    declared.declared().merge(guessed)
}

/// The secrets that are known without a plan: those given to variables in files, arguments and the environment.
pub(super) fn given_secrets(config: &Config, variables: &[(String, String)]) -> SecretSet {
    let mut secrets = literal_secrets(config);

    for (name, value) in variables {
        if is_sensitive_variable(config, name) || guess::is_secret_name(name) {
            secrets.add(&Value::string(value), Mark::Terraform);
        } else if Place::TEXT.child(name).gives_away(value) {
            secrets.add(&Value::string(value), Mark::Guess);
        }
    }
    secrets.declared()
}

/// The secrets of plans that are not triaged.
pub(super) fn plan_secrets(plans: &Plans, rules: &SecretRules) -> SecretSet {
    let main = plans.main();
    let plan_config = PlanConfig::read(main.configuration, &Default::default());

    marked_secrets(plans, &plan_config, None)
        .merge(named_secrets(main))
        .merge(listed_secrets(main, rules).0)
}

/// What a name such as `password` gives away in the rest of a resource that changes.
pub fn named_secrets(plan: &Plan) -> SecretSet {
    // Most resources have no such name, and are not parsed. A word's first letter may be in either case.
    let endings = COPIED_NAMES
        .iter()
        .flat_map(|word| [word[1..].to_owned(), word[1..].to_uppercase()]);
    let hints = AhoCorasick::builder()
        .kind(Some(AhoCorasickKind::NoncontiguousNFA))
        .match_kind(MatchKind::LeftmostFirst)
        .build(endings)
        .expect("a few short words");

    let changes = plan.changes.iter().chain(&plan.drift);
    let changing: Vec<Raw> = changes
        .filter(|change| change.action != Action::NoOp)
        .map(|change| existing_or_planned(change).value)
        .collect();

    let found = map_batches(&changing, |batch| {
        let mut secrets = SecretSet::default();
        for raw in prefetch::each(batch, |raw| [raw.text()]) {
            let mut found = hints.find_iter(raw.text());
            if found.any(|hint| !ends_a_key_without_text(&raw.text()[hint.end()..])) {
                let mut value = raw.value();
                guess::mark_by_place(&mut value, Place::RESOURCE);
                secrets.gather_likely(&value);
            }
        }
        secrets
    });
    found
        .into_iter()
        .fold(SecretSet::default(), SecretSet::merge)
}

/// Whether the JSON that follows a word shows it to be in a key such as `"mount_token":false`.
fn ends_a_key_without_text(rest: &str) -> bool {
    let after_key =
        rest.trim_start_matches(|letter: char| letter.is_ascii_lowercase() || letter == '_');
    let Some(value) = after_key.strip_prefix("\":") else {
        return false;
    };

    let without_text = ["true", "false", "null", "\"\"", "[]", "{}"];
    without_text.iter().any(|start| value.starts_with(start))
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
    let found = map_batches(&changes, |batch| listed_in(batch, rules));

    let mut secrets = SecretSet::default();
    let mut unused = Vec::from_iter(&rules.hide);
    for (batch_secrets, batch_unused) in found {
        secrets = secrets.merge(batch_secrets);
        unused.retain(|pattern| {
            batch_unused
                .iter()
                .any(|other| std::ptr::eq(*pattern, *other))
        });
    }
    (secrets.declared(), unused)
}

fn listed_in<'r>(changes: &[&Change], rules: &'r SecretRules) -> (SecretSet, Vec<&'r Pattern>) {
    let mut secrets = SecretSet::default();
    let mut unused = Vec::from_iter(&rules.hide);
    let mut on_match = |name: &str| unused.retain(|pattern| !pattern.matches(name));

    for change in changes {
        let after = (change.action != Action::NoOp).then_some(change.after);
        for side in after.into_iter().chain([change.before]) {
            let mut value = side.value.value();
            rules.hide_matching(
                &change.address,
                &mut Path::default(),
                &mut value,
                &mut on_match,
            );
            secrets.gather(&value);
        }
    }
    (secrets, unused)
}
