//! The pipeline: plans and source in, rows out.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::classify::{Classifier, RawRow, Upstream};
use super::{Impact, Reason, Row};
use crate::config::{Config, Environment, Flavour, PlanConfig};
use crate::files::Input;
use crate::model::{Address, Value, text};
use crate::parallel::{SMALL, map_all, map_batches};
use crate::plan::{Action, Coverage, Extent, Mode, Plan, PlanSet, Plans, Resource};
use crate::secrets::{Redactor, SafeText, SecretRules, SecretSet, collect, guess};

pub const FOREIGN_PLAN: &str = "the plan is of another stack than the source in --dir. Give --dir the folder that the plan was made in.";

/// What came of reading the stack's source.
#[derive(Clone, Debug)]
pub enum ConfigStatus {
    Missing,
    /// It is the code of another stack than the plan's.
    Foreign,
    /// Its `problems` say what, if anything, could not be read.
    Found(Arc<Config>),
}

impl ConfigStatus {
    /// The source, if rows can rely on it.
    pub fn usable(&self) -> Option<&Config> {
        match self {
            ConfigStatus::Found(config)
                if !config
                    .problems
                    .iter()
                    .any(|problem| problem.spoils_the_rest) =>
            {
                Some(config)
            }
            _ => None,
        }
    }
}

/// The plans of one stack, and what is known of how they were made.
#[derive(Default)]
pub struct Inputs {
    pub plans: PlanSet<Input>,
    /// Not every plan shows that it was targeted or failed, but whoever ran it knows.
    pub at_best: Extent,
    pub environment: Option<Environment>,
}

/// The findings of one resource or output.
pub struct ResourceRows<'a> {
    pub address: &'a str,
    pub resource: Option<&'a Resource<'a, 'a>>,
    pub raw_rows: Vec<RawRow<'a>>,
}

/// Everything that is known of a stack while its plans are at hand, raw values included.
pub struct Analysis<'a> {
    pub plans: &'a Plans<'a>,
    pub config: ConfigStatus,
    pub variables: Value<'a>,
    pub coverage: Coverage,
    /// In address order.
    pub by_resource: Vec<ResourceRows<'a>>,
    pub redactor: Arc<Redactor>,
    remarks: Vec<String>,
}

/// The rows of one stack, and what they rest on.
pub struct Triage {
    /// By impact, then address, then attribute.
    pub rows: Vec<Row>,
    pub(crate) coverage: Coverage,
    /// The addresses that a plan of less than the whole stack speaks for.
    pub(crate) covered: FxHashSet<SafeText>,
    pub(crate) resources: usize,
    pub(crate) config: ConfigStatus,
    pub(crate) redactor: Arc<Redactor>,
    remarks: Vec<String>,
}

/// `dir` holds the stack's source, if any is to be read.
pub fn analyse<T>(
    inputs: &Inputs,
    dir: Option<&Path>,
    rules: &SecretRules,
    then: impl FnOnce(Analysis) -> Result<T>,
) -> Result<T> {
    let texts = inputs.plans.decode()?;
    let plans = Plans::read(&texts)?;
    inputs
        .plans
        .iter()
        .zip(plans.iter())
        .for_each(|(input, plan)| input.release(plan.planned_values.text()));
    let main = plans.main();
    let resources = plans.resources();

    let blocks = map_all(&resources, |resource| {
        Address::parse(&resource.change.address).block()
    })
    .into_iter()
    .collect();
    let plan_config = PlanConfig::read(main.configuration, &blocks);
    let flavour = if main.is_surely_terraform() {
        Flavour::Terraform
    } else {
        Flavour::Either
    };
    let config = match dir
        .map(|dir| Config::load_as_planned(dir, flavour, inputs.environment.clone()))
        .filter(|config| !config.is_empty())
    {
        None => ConfigStatus::Missing,
        Some(config)
            if config
                .problems
                .iter()
                .any(|problem| problem.spoils_the_rest)
                || plan_config.describes(&config) =>
        {
            ConfigStatus::Found(Arc::new(config))
        }
        Some(_) => ConfigStatus::Foreign,
    };
    let mut coverage = plans.coverage(&|| plan_config.blocks(config.usable()));
    coverage.extent = coverage.extent.max(inputs.at_best);

    let (variables, upstream) = (main.variables.value(), Upstream::new(main));
    let classifier = || Classifier::new(config.usable(), &plan_config, &variables, &upstream);
    let classified = map_batches(&resources, |batch| {
        let classifier = classifier();
        let by_resource = batch.iter().map(|resource| ResourceRows {
            address: &resource.change.address,
            raw_rows: classifier.resource(resource, &guess::mark_by_structure),
            resource: Some(resource),
        });
        marked(by_resource.collect(), rules)
    });
    let others = marked(
        beyond_resources(main, &classifier(), resources.is_empty()),
        rules,
    );
    let (listed, unused) = collect::listed_secrets(main, rules);
    let mut secrets = collect::marked_secrets(&plans, &plan_config, config.usable(), coverage)
        .merge(collect::named_secrets(main))
        .merge(listed);
    let unused = unused
        .into_iter()
        .filter(|_| coverage.extent == Extent::Whole);
    let mut remarks: Vec<String> = unused
        .map(|pattern| {
            format!("tftriage.toml: the hide pattern {pattern} is unused: it matches nothing")
        })
        .collect();
    let newer = config
        .usable()
        .map(|config| plan_config.lacks(config))
        .filter(|blocks| !blocks.is_empty());
    remarks.extend(newer.map(|blocks| {
        format!(
            "the plan is older than the code: it lacks {}. Plan again",
            text::some_of(&blocks, 3)
        )
    }));
    let mut by_resource = Vec::with_capacity(resources.len() + others.0.len());
    for (batch, found) in classified.into_iter().chain([others]) {
        by_resource.extend(batch);
        secrets = secrets.merge(found);
    }
    by_resource.sort_by(|a, b| text::natural_order(a.address, b.address));
    then(Analysis {
        plans: &plans,
        config,
        variables,
        coverage,
        by_resource,
        redactor: Redactor::new(secrets, rules).into(),
        remarks,
    })
}

/// Outputs, deferred changes and actions.
fn beyond_resources<'a>(
    plan: &'a Plan<'a>,
    classifier: &Classifier<'_, 'a>,
    nothing_else: bool,
) -> Vec<ResourceRows<'a>> {
    let alone = |address: &'a str, raw| ResourceRows {
        address,
        resource: None,
        raw_rows: vec![raw],
    };
    let outputs = plan
        .outputs
        .iter()
        .filter(|output| output.action != Action::NoOp);
    let mut by_resource: Vec<_> = outputs
        .map(|output| {
            alone(
                &output.address,
                classifier.output(&Resource::new(output, None)),
            )
        })
        .collect();
    by_resource.extend(plan.deferred.iter().map(|change| {
        alone(
            &change.address,
            RawRow::whole(Impact::Update, Reason::Deferred),
        )
    }));
    by_resource.extend(
        plan.invocations
            .iter()
            .map(|address| alone(address, RawRow::whole(Impact::Update, Reason::Action))),
    );
    if nothing_else && by_resource.is_empty() && plan.has_unread_work() {
        by_resource.push(alone(
            "(plan)",
            RawRow::whole(Impact::Update, Reason::Unexplained),
        ));
    }
    by_resource
}

/// Marks what names give away, and collects all that is marked.
fn marked<'a>(
    mut by_resource: Vec<ResourceRows<'a>>,
    rules: &SecretRules,
) -> (Vec<ResourceRows<'a>>, SecretSet) {
    let mut secrets = SecretSet::default();
    for resource_rows in &mut by_resource {
        for raw in &mut resource_rows.raw_rows {
            rules.mark(resource_rows.address, &raw.path, &mut raw.values);
            raw.values
                .each()
                .into_iter()
                .for_each(|value| secrets.gather(value));
        }
    }
    (by_resource, secrets)
}

impl ResourceRows<'_> {
    /// One row for each finding, in the same order.
    pub fn rows(&self, redactor: &Redactor) -> impl Iterator<Item = Row> {
        let address: SafeText = redactor.address(self.address);
        self.raw_rows
            .iter()
            .map(move |raw| Row::new(self.address, &address, raw, redactor))
    }
}

impl Analysis<'_> {
    pub fn rows(&self) -> Vec<Row> {
        let addresses: Vec<SafeText> = map_all(&self.by_resource, |resource_rows| {
            self.redactor.address(resource_rows.address)
        });
        let mut order = Vec::with_capacity(
            self.by_resource
                .iter()
                .map(|resource_rows| resource_rows.raw_rows.len())
                .sum(),
        );
        for (at, resource_rows) in self.by_resource.iter().enumerate() {
            order.extend(
                resource_rows
                    .raw_rows
                    .iter()
                    .map(|raw| (raw.impact, at as u32, raw)),
            );
        }
        order.sort_by_key(|(impact, ..)| *impact);
        let mut rows = map_all(&order, |&(_, at, raw)| {
            Row::new(
                self.by_resource[at as usize].address,
                &addresses[at as usize],
                raw,
                &self.redactor,
            )
        });
        for rows in rows.chunk_by_mut(|a, b| a.impact == b.impact && a.address == b.address) {
            rows.sort_by(|a, b| text::natural_order(&a.attribute, &b.attribute));
        }
        rows
    }

    pub fn into_triage(self) -> Triage {
        let triage = self.triage();
        if self.by_resource.len() > SMALL {
            self.by_resource.into_par_iter().for_each(drop);
        }
        triage
    }

    pub fn triage(&self) -> Triage {
        let plan = self.plans.main();
        let managed = |mode| mode == Mode::Managed;
        let planned = plan
            .changes
            .iter()
            .filter(|change| managed(change.mode))
            .map(|change| &change.address);
        let stored = plan
            .prior_state
            .iter()
            .filter(|stored| managed(stored.mode))
            .map(|stored| &stored.address);
        let (resources, covered): (_, Vec<_>) = match self.coverage.extent {
            Extent::Whole => (planned.count(), Vec::new()),
            Extent::RefreshOnly => (stored.clone().count(), stored.collect()),
            Extent::Partial | Extent::Errored => (planned.clone().count(), planned.collect()),
        };
        let covered = covered
            .into_iter()
            .map(|address| self.redactor.address(address))
            .collect();
        Triage {
            rows: self.rows(),
            coverage: self.coverage,
            covered,
            resources,
            config: self.config.clone(),
            redactor: self.redactor.clone(),
            remarks: self.remarks.clone(),
        }
    }
}

impl Triage {
    /// Whether the plan is whole, and has nothing pending and no drift.
    pub fn is_clean(&self) -> bool {
        self.coverage.is_complete() && !self.rows.iter().any(|row| row.is_pending() || row.drifted)
    }

    /// What the reader should know of the evidence, such as that the plan errored.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = Vec::from_iter(self.coverage.caveat().map(str::to_owned));
        match &self.config {
            ConfigStatus::Missing => {}
            ConfigStatus::Foreign => notes.push(
                "the source in --dir belongs to another stack, so it was not used".to_owned(),
            ),
            ConfigStatus::Found(config) => {
                notes.extend(
                    config
                        .problems
                        .iter()
                        .map(|problem| problem.message.clone()),
                );
                notes.extend(
                    self.config
                        .usable()
                        .is_none()
                        .then(|| "these rows rest on the plan alone".to_owned()),
                );
            }
        }
        notes.extend(self.remarks.iter().cloned());
        notes
    }
}
