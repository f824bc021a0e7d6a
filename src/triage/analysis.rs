//! The pipeline: plans and source in, rows out.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::classify::{Classifier, Finding, Upstream};
use super::{Impact, Reason, Row};
use crate::config::{Flavour, Outline, Source, VariableOptions};
use crate::files::Input;
use crate::model::{Address, Value, text};
use crate::parallel::{SMALL, map_all, map_batches};
use crate::plan::{Action, Coverage, Extent, Mode, Plan, PlanSet, Plans, Resource};
use crate::secrets::{Harvest, Redactor, SecretRules, collect, guess};

pub const FOREIGN_PLAN: &str = "the plan is of another stack than the source in --dir. Give --dir the folder that the plan was made in.";

/// What came of reading the stack's source.
#[derive(Clone, Debug)]
pub enum Code {
    Missing,
    /// It is the code of another stack than the plan's.
    Foreign,
    /// Its `problems` say what, if anything, could not be read.
    Found(Arc<Source>),
}

impl Code {
    /// The source, if rows can rely on it.
    pub fn usable(&self) -> Option<&Source> {
        match self {
            Code::Found(source)
                if !source
                    .problems
                    .iter()
                    .any(|problem| problem.spoils_the_rest) =>
            {
                Some(source)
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
    pub variable_options: Option<VariableOptions>,
}

/// The findings of one resource or output.
pub struct Subject<'a> {
    pub address: &'a str,
    pub resource: Option<&'a Resource<'a, 'a>>,
    pub findings: Vec<Finding<'a>>,
}

/// Everything that is known of a stack while its plans are at hand, raw values included.
pub struct Analysis<'a> {
    pub plans: &'a Plans<'a>,
    pub code: Code,
    pub variables: Value<'a>,
    pub coverage: Coverage,
    /// In address order.
    pub subjects: Vec<Subject<'a>>,
    pub redactor: Arc<Redactor>,
    remarks: Vec<String>,
}

/// The rows of one stack, and what they rest on.
pub struct Triage {
    /// By impact, then address, then attribute.
    pub rows: Vec<Row>,
    pub(crate) coverage: Coverage,
    /// The addresses that a plan of less than the whole stack speaks for.
    pub(crate) covered: FxHashSet<String>,
    pub(crate) resources: usize,
    pub(crate) code: Code,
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
    let outline = Outline::read(main.configuration, &blocks);
    let flavour = if main.is_surely_terraform() {
        Flavour::Terraform
    } else {
        Flavour::Either
    };
    let code = match dir
        .map(|dir| Source::load_as_planned(dir, flavour, inputs.variable_options.clone()))
        .filter(|source| !source.is_empty())
    {
        None => Code::Missing,
        Some(source)
            if source
                .problems
                .iter()
                .any(|problem| problem.spoils_the_rest)
                || outline.describes(&source) =>
        {
            Code::Found(Arc::new(source))
        }
        Some(_) => Code::Foreign,
    };
    let mut coverage = plans.coverage(&|| outline.blocks(code.usable()));
    coverage.extent = coverage.extent.max(inputs.at_best);

    let (variables, upstream) = (main.variables.value(), Upstream::new(main));
    let classifier = || Classifier::new(code.usable(), &outline, &variables, &upstream);
    let classified = map_batches(&resources, |batch| {
        let classifier = classifier();
        let subjects = batch.iter().map(|resource| Subject {
            address: &resource.change.address,
            findings: classifier.resource(resource, &guess::mark_by_structure),
            resource: Some(resource),
        });
        marked(subjects.collect(), rules)
    });
    let others = marked(
        beyond_resources(main, &classifier(), resources.is_empty()),
        rules,
    );
    let (listed, unused) = collect::listed_secrets(main, rules);
    let mut harvest = collect::marked_secrets(&plans, &outline, code.usable(), coverage)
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
    let newer = code
        .usable()
        .map(|source| outline.lacks(source))
        .filter(|blocks| !blocks.is_empty());
    remarks.extend(newer.map(|blocks| {
        format!(
            "the plan is older than the code: it lacks {}. Plan again",
            text::some_of(&blocks, 3)
        )
    }));
    let mut subjects = Vec::with_capacity(resources.len() + others.0.len());
    for (batch, found) in classified.into_iter().chain([others]) {
        subjects.extend(batch);
        harvest = harvest.merge(found);
    }
    subjects.sort_by(|a, b| text::natural_order(a.address, b.address));
    then(Analysis {
        plans: &plans,
        code,
        variables,
        coverage,
        subjects,
        redactor: Redactor::new(harvest, rules).into(),
        remarks,
    })
}

/// Outputs, deferred changes and actions.
fn beyond_resources<'a>(
    plan: &'a Plan<'a>,
    classifier: &Classifier<'_, 'a>,
    nothing_else: bool,
) -> Vec<Subject<'a>> {
    let alone = |address: &'a str, finding| Subject {
        address,
        resource: None,
        findings: vec![finding],
    };
    let outputs = plan
        .outputs
        .iter()
        .filter(|output| output.action != Action::NoOp);
    let mut subjects: Vec<_> = outputs
        .map(|output| {
            alone(
                &output.address,
                classifier.output(&Resource::new(output, None)),
            )
        })
        .collect();
    subjects.extend(plan.deferred.iter().map(|change| {
        alone(
            &change.address,
            Finding::whole(Impact::Update, Reason::Deferred),
        )
    }));
    subjects.extend(
        plan.invocations
            .iter()
            .map(|address| alone(address, Finding::whole(Impact::Update, Reason::Action))),
    );
    if nothing_else && subjects.is_empty() && plan.has_unread_work() {
        subjects.push(alone(
            "(plan)",
            Finding::whole(Impact::Update, Reason::Unexplained),
        ));
    }
    subjects
}

/// Marks what names give away, and collects all that is marked.
fn marked<'a>(mut subjects: Vec<Subject<'a>>, rules: &SecretRules) -> (Vec<Subject<'a>>, Harvest) {
    let mut harvest = Harvest::default();
    for subject in &mut subjects {
        for finding in &mut subject.findings {
            rules.mark(subject.address, &finding.path, &mut finding.values);
            finding
                .values
                .each()
                .into_iter()
                .for_each(|value| harvest.gather(value));
        }
    }
    (subjects, harvest)
}

impl Subject<'_> {
    /// One row for each finding, in the same order.
    pub fn rows(&self, redactor: &Redactor) -> impl Iterator<Item = Row> {
        let address: Arc<str> = redactor.address(self.address).into();
        self.findings
            .iter()
            .map(move |finding| Row::new(self.address, &address, finding, redactor))
    }
}

impl Analysis<'_> {
    pub fn rows(&self) -> Vec<Row> {
        let addresses: Vec<Arc<str>> = map_all(&self.subjects, |subject| {
            self.redactor.address(subject.address).into()
        });
        let mut order = Vec::with_capacity(
            self.subjects
                .iter()
                .map(|subject| subject.findings.len())
                .sum(),
        );
        for (at, subject) in self.subjects.iter().enumerate() {
            order.extend(
                subject
                    .findings
                    .iter()
                    .map(|finding| (finding.impact, at as u32, finding)),
            );
        }
        order.sort_by_key(|(impact, ..)| *impact);
        let mut rows = map_all(&order, |&(_, at, finding)| {
            Row::new(
                self.subjects[at as usize].address,
                &addresses[at as usize],
                finding,
                &self.redactor,
            )
        });
        for rows in
            rows.chunk_by_mut(|a, b| a.impact == b.impact && Arc::ptr_eq(&a.address, &b.address))
        {
            rows.sort_by(|a, b| text::natural_order(&a.attribute, &b.attribute));
        }
        rows
    }

    pub fn into_triage(self) -> Triage {
        let triage = self.triage();
        if self.subjects.len() > SMALL {
            self.subjects.into_par_iter().for_each(drop);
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
            .stored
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
            code: self.code.clone(),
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
        match &self.code {
            Code::Missing => {}
            Code::Foreign => notes.push(
                "the source in --dir belongs to another stack, so it was not used".to_owned(),
            ),
            Code::Found(source) => {
                notes.extend(
                    source
                        .problems
                        .iter()
                        .map(|problem| problem.message.clone()),
                );
                notes.extend(
                    self.code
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
