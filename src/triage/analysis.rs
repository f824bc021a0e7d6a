//! What is known of a stack: first with raw values, and then as rows that are safe to print.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::bind::Binder;
use super::diagnose;
use super::resource_rows::ResourceRows;
use super::row::Row;
use super::row_order::{self, ImpactGroup};
use super::subject::{DataSources, Expressions, LiveObjects};
use crate::config::{Config, PlanConfig};
use crate::model::{Value, text};
use crate::parallel;
use crate::plan::{Coverage, Extent, Mode, Plans};
use crate::provider::schema::Schemas;
use crate::secrets::{Redactor, SafeText};
use crate::trace::PlanValues;

pub const FOREIGN_PLAN: &str = "the plan is of another stack than the source in --dir. Give --dir \
                                the folder that the plan was made in.";

/// What came of reading the stack's code.
#[derive(Clone, Debug)]
pub enum ConfigStatus {
    Missing,
    /// It is the code of another stack than the plan's.
    Foreign,
    /// Its `problems` say what, if anything, could not be read.
    Found(Arc<Config>),
}

impl ConfigStatus {
    /// The code, if rows can rely on it.
    pub fn usable(&self) -> Option<&Config> {
        let ConfigStatus::Found(config) = self else {
            return None;
        };
        let is_spoiled = config
            .problems
            .iter()
            .any(|problem| problem.spoils_the_rest);
        (!is_spoiled).then_some(config)
    }
}

/// Everything that is known of a stack while its plans are at hand, raw values included.
pub struct Analysis<'a> {
    pub plans: &'a Plans<'a>,
    /// The plan's own `configuration`, with the arguments of the resources that have rows.
    pub(super) plan_config: &'a PlanConfig,
    /// Whether tftriage made the plans just now, so that they are of the code at hand.
    pub is_fresh: bool,
    pub schemas: &'a Schemas,
    pub config: ConfigStatus,
    pub variables: Value<'a>,
    pub coverage: Coverage,
    /// In address order.
    pub by_resource: Vec<ResourceRows<'a>>,
    pub redactor: Arc<Redactor>,
    pub unused_hide_patterns: Vec<String>,
}

/// The rows of one stack, and what they rest on.
pub struct Triage {
    /// By impact, then address, then attribute.
    pub rows: Vec<Row>,
    pub(crate) coverage: Coverage,
    /// The addresses that a plan of less than the whole stack speaks for.
    pub(crate) covered: FxHashSet<SafeText>,
    /// Empty, unless the triage was made for a record.
    pub(crate) objects: LiveObjects,
    pub(crate) resources: usize,
    pub(crate) config: ConfigStatus,
    pub(crate) redactor: Arc<Redactor>,
    remarks: Vec<String>,
}

impl Analysis<'_> {
    /// The rows in the order of a report.
    pub fn rows(&self) -> Vec<Row> {
        row_order::rows(&self.by_resource, &self.redactor, |_| {})
    }

    /// Makes the triage of a run that has no record.
    pub fn into_triage(self) -> Triage {
        let triage = self.triage(self.rows(), LiveObjects::default());
        parallel::discard_all(self.by_resource);
        triage
    }

    /// The triage with all that ties a decision to its row. That takes a look at every object of
    /// the plan, so it is made only where there are decisions.
    pub fn triage_for_record(&self) -> Triage {
        let objects = LiveObjects::of(self.plans, &self.redactor);
        let planned = &self.plan_config.0;
        let plan_values = PlanValues::new(self.plans.main());
        let data_sources = DataSources::of(self.plans.main());

        let bind = |groups: &mut [ImpactGroup]| {
            let mut binder = Binder {
                objects: &objects,
                expressions: Expressions::new(
                    planned,
                    self.config.usable(),
                    &self.variables,
                    &plan_values,
                    &data_sources,
                    &self.redactor,
                ),
                redactor: &self.redactor,
            };
            for group in groups {
                binder.bind(group);
            }
        };

        let rows = row_order::rows(&self.by_resource, &self.redactor, bind);
        self.triage(rows, objects)
    }

    fn triage(&self, rows: Vec<Row>, objects: LiveObjects) -> Triage {
        let plan = self.plans.main();
        let mut addresses: Vec<&str> = Vec::new();
        if self.coverage.extent == Extent::RefreshOnly {
            let managed = plan
                .prior_state
                .iter()
                .filter(|one| one.mode == Mode::Managed);
            addresses.extend(managed.map(|resource| &*resource.address));
        } else {
            let managed = plan.changes.iter().filter(|one| one.mode == Mode::Managed);
            addresses.extend(managed.map(|change| &*change.address));
        }

        let mut covered = FxHashSet::default();
        if self.coverage.extent != Extent::Whole {
            covered.extend(
                addresses
                    .iter()
                    .map(|address| self.redactor.address(address)),
            );
        }

        Triage {
            rows,
            coverage: self.coverage,
            covered,
            objects,
            resources: addresses.len(),
            config: self.config.clone(),
            redactor: self.redactor.clone(),
            remarks: [diagnose::notes(self), self.failed_checks()].concat(),
        }
    }

    /// What the plan's `check` blocks and conditions report. They make no row, and fail no gate.
    fn failed_checks(&self) -> Vec<String> {
        let mut remarks = Vec::new();

        for check in self.plans.main().failed_checks() {
            let address = self.redactor.address(&check.address);
            let message = self.redactor.scrub_to_one_line(&check.messages.join("; "));
            remarks.push(match message.trim() {
                "" => format!("a condition of {address} does not hold, or cannot be evaluated"),
                message => format!("{address} failed: {}", text::truncate(message, 500)),
            });
        }
        remarks
    }

    /// The root's resources and module calls that were written after the plan was made.
    pub fn blocks_not_in_the_plan(&self) -> Vec<String> {
        let config = self.config.usable();
        config
            .map(|config| self.plan_config.lacks(config))
            .unwrap_or_default()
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
            ConfigStatus::Foreign => {
                notes.push(
                    "the source in --dir belongs to another stack, so it was not used".into(),
                );
            }
            ConfigStatus::Found(config) => {
                notes.extend(
                    config
                        .problems
                        .iter()
                        .map(|problem| problem.message.clone()),
                );
                if self.config.usable().is_none() {
                    notes.push("these rows rest on the plan alone".into());
                }
            }
        }

        notes.extend(self.remarks.iter().cloned());
        notes
    }
}
