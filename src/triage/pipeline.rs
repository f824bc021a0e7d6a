//! The steps from the bytes of a plan to its raw rows: read, load the code, classify, diagnose,
//! find secrets.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use rustc_hash::FxHashSet;

use super::analysis::{Analysis, ConfigStatus};
use super::classify::{Classifier, RawRow, Upstream};
use super::diagnose;
use super::reason::{Impact, Reason};
use super::resource_rows::ResourceRows;
use crate::config::{Config, Environment, Flavour, PlanConfig};
use crate::files::Input;
use crate::model::{Address, text};
use crate::parallel::{self, map_batches};
use crate::plan::{Action, Coverage, Extent, Mode, Plan, PlanSet, Plans, Resource};
use crate::prefetch;
use crate::provider::schema::Schemas;
use crate::secrets::{Redactor, SecretRules, SecretSet, collect, guess};
use crate::trace::PlanValues;

/// The plans of one stack, and what is known of how they were made.
#[derive(Default)]
pub struct Inputs {
    pub plans: PlanSet<Input>,
    /// Not every plan shows that it was targeted or failed, but whoever ran it knows.
    pub at_best: Extent,
    /// The addresses that the engine said it refreshed, where tftriage heard what it said.
    pub refreshed: Option<FxHashSet<String>>,
    /// tftriage made the plans just now, so they are of the code at hand.
    pub is_fresh: bool,
    pub environment: Option<Environment>,
    pub schemas: Schemas,
}

/// Analyses a stack, and hands the result to `then` while the plans are still at hand.
///
/// `dir` holds the stack's code, if any is to be read.
pub fn analyse<T>(
    inputs: &Inputs,
    dir: Option<&Path>,
    rules: &SecretRules,
    then: impl FnOnce(Analysis) -> Result<T>,
) -> Result<T> {
    let texts = inputs.plans.decode()?;
    let plans = Plans::read(&texts)?;
    let result = analyse_plans(&plans, inputs, dir, rules, then);

    parallel::discard(plans);
    result
}

/// Steps that keep only one thread busy are paired with a search for secrets, which needs no rows.
fn analyse_plans<'a, T>(
    plans: &'a Plans<'a>,
    inputs: &Inputs,
    dir: Option<&Path>,
    rules: &SecretRules,
    then: impl FnOnce(Analysis) -> Result<T>,
) -> Result<T> {
    let main = plans.main();

    let prepare = || {
        let resources = plans.resources();
        let plan_config = PlanConfig::read(main.configuration, &blocks_of(&resources));
        let config = load_config(dir, inputs, main, &plan_config);
        let coverage = coverage(inputs, plans, &plan_config, &config);
        let upstream = Upstream::new(main);
        (resources, plan_config, config, coverage, upstream)
    };
    let ((resources, plan_config, config, coverage, upstream), named_secrets) =
        parallel::both(main.changes.len(), prepare, || collect::named_secrets(main));

    let variables = main.variables.value();
    let plan_values = PlanValues::new(main);
    let evidence = diagnose::DiagnosisContext {
        plans,
        objects: diagnose::ManagedObjects::of(main),
        places: diagnose::PlaceComparer::of(main),
        config: config.usable(),
        plan_config: &plan_config,
        variables: &variables,
        plan_values: &plan_values,
    };

    let classified = classify_all(&resources, &evidence, &upstream, &inputs.schemas, rules);

    let (listed, unused_hide_patterns) = collect::listed_secrets(main, rules);
    let redactor = || {
        let marked = collect::marked_secrets(plans, &plan_config, config.usable());
        let secrets = classified
            .secrets
            .merge(marked)
            .merge(named_secrets)
            .merge(listed);
        Redactor::new(secrets.with_other_spellings(plans), rules)
    };
    let diagnose = || {
        let mut by_resource = classified.rows;
        by_resource.sort_by(|a, b| text::natural_order(a.address, b.address));
        diagnose::all(&evidence, &mut by_resource);
        by_resource
    };
    let (mut by_resource, mut redactor) = parallel::both(main.changes.len(), diagnose, redactor);
    hide_counterparts(&mut by_resource, &mut redactor);

    then(Analysis {
        plans,
        plan_config: &plan_config,
        is_fresh: inputs.is_fresh,
        schemas: &inputs.schemas,
        config,
        variables,
        coverage,
        by_resource,
        redactor: redactor.into(),
        unused_hide_patterns: unused_hide_patterns
            .iter()
            .map(ToString::to_string)
            .collect(),
    })
}

/// The addresses of the blocks that declare the resources.
fn blocks_of(resources: &[Resource]) -> FxHashSet<String> {
    let batches = map_batches(resources, |batch| {
        let addresses = batch.iter().map(|resource| &resource.change.address);
        FxHashSet::from_iter(addresses.map(|address| Address::block_of(address)))
    });
    batches.into_iter().flatten().collect()
}

/// Hides what a copy of a secret replaces, which can be told only once all secrets are known.
fn hide_counterparts(by_resource: &mut [ResourceRows], redactor: &mut Redactor) {
    let found = parallel::map_batches_mut(by_resource, |batch| {
        let mut counterparts = redactor.counterparts();
        for resource_rows in batch {
            let rows = resource_rows.raw_rows.iter_mut();
            counterparts.mark(
                resource_rows.address,
                rows.map(|raw| (&raw.path, &mut raw.values)),
            );
        }
        counterparts.found
    });
    redactor.add(
        found
            .into_iter()
            .fold(SecretSet::default(), SecretSet::merge),
    );
}

fn load_config(
    dir: Option<&Path>,
    inputs: &Inputs,
    plan: &Plan,
    plan_config: &PlanConfig,
) -> ConfigStatus {
    let Some(dir) = dir else {
        return ConfigStatus::Missing;
    };
    let flavour = if plan.is_surely_terraform() {
        Flavour::Terraform
    } else {
        Flavour::Either
    };

    let config = Config::load_as_planned(dir, flavour, inputs.environment.clone());
    if config.is_empty() {
        return ConfigStatus::Missing;
    }

    // Code that is partly unread lacks blocks, and would look like another stack's.
    let is_spoiled = config
        .problems
        .iter()
        .any(|problem| problem.spoils_the_rest);
    if is_spoiled || plan_config.describes(&config) {
        ConfigStatus::Found(Arc::new(config))
    } else {
        ConfigStatus::Foreign
    }
}

/// What the plans show of themselves, less what whoever ran them knows.
fn coverage(
    inputs: &Inputs,
    plans: &Plans,
    plan_config: &PlanConfig,
    config: &ConfigStatus,
) -> Coverage {
    let mut coverage = plans.coverage(&|| plan_config.blocks(config.usable()));
    coverage.extent = coverage.extent.max(inputs.at_best);

    if let Some(refreshed) = &inputs.refreshed {
        for change in &plans.main().changes {
            let stays = matches!(change.action, Action::NoOp | Action::Update);
            let is_live = change.mode == Mode::Managed && !change.before.value.is_null();
            if stays && is_live && !refreshed.contains(&*change.address) {
                coverage.refreshed = false;
            }
        }
    }
    coverage
}

/// The rows of all resources and outputs.
fn classify_all<'a>(
    resources: &'a [Resource<'a, 'a>],
    evidence: &diagnose::DiagnosisContext<'_, 'a>,
    upstream: &Upstream<'a>,
    schemas: &Schemas,
    rules: &SecretRules,
) -> Classified<'a> {
    let plan = evidence.plans.main();
    let classifier = || {
        Classifier::new(
            evidence.config,
            evidence.plan_config,
            evidence.variables,
            evidence.plan_values,
            upstream,
            schemas,
        )
    };

    let mut batches = parallel::map_batches_with(resources, classifier, |classifier, batch| {
        Classified::marked(classify(batch, classifier), rules)
    });
    let others = beyond_resources(plan, &classifier(), resources.is_empty());
    batches.push(Classified::marked(others, rules));

    let mut rows = Vec::with_capacity(resources.len() + plan.outputs.len());
    let mut secrets = SecretSet::default();
    for batch in batches {
        rows.extend(batch.rows);
        secrets = secrets.merge(batch.secrets);
    }
    Classified { rows, secrets }
}

fn classify<'a>(
    resources: &'a [Resource<'a, 'a>],
    classifier: &Classifier<'_, 'a>,
) -> Vec<ResourceRows<'a>> {
    let rows_of = |resource: &'a Resource<'a, 'a>| {
        ResourceRows::of(
            resource,
            classifier.resource(resource, &guess::mark_by_structure),
        )
    };
    prefetch::each(resources, Resource::texts)
        .map(rows_of)
        .collect()
}

/// Outputs, deferred changes and actions.
fn beyond_resources<'a>(
    plan: &'a Plan<'a>,
    classifier: &Classifier<'_, 'a>,
    has_no_resource_rows: bool,
) -> Vec<ResourceRows<'a>> {
    let mut found = Vec::new();

    for output in &plan.outputs {
        if output.action != Action::NoOp {
            let row = classifier.output(&Resource::new(output, None));
            found.push(ResourceRows::alone(&output.address, row));
        }
    }
    for change in &plan.deferred {
        let row = RawRow::new(Impact::Update, Reason::Deferred);
        found.push(ResourceRows::alone(&change.address, row));
    }
    for address in &plan.invocations {
        let row = RawRow::new(Impact::Update, Reason::Action);
        found.push(ResourceRows::alone(address, row));
    }

    if has_no_resource_rows && found.is_empty() && plan.has_unread_work() {
        let row = RawRow::new(Impact::Update, Reason::Unexplained);
        found.push(ResourceRows::alone("(plan)", row));
    }
    found
}

/// Raw rows, and the secrets in them.
struct Classified<'a> {
    rows: Vec<ResourceRows<'a>>,
    secrets: SecretSet,
}

impl<'a> Classified<'a> {
    /// Does what needs only one resource while its rows are in the cache: marks what names give away,
    /// collects all that is marked, and notes the diagnoses that are possible.
    fn marked(mut rows: Vec<ResourceRows<'a>>, rules: &SecretRules) -> Classified<'a> {
        let mut secrets = SecretSet::default();

        for resource_rows in &mut rows {
            for raw in &mut resource_rows.raw_rows {
                rules.mark(resource_rows.address, &raw.path, &mut raw.values);
                for value in raw.values.each() {
                    secrets.gather(value);
                }
            }
            resource_rows.possible_diagnoses = diagnose::possible(resource_rows);
        }
        Classified { rows, secrets }
    }
}
