//! All that is known between two plans, and how each of the engine's answers adds to it.

use std::collections::{BTreeMap, BTreeSet};

use super::candidate::{Candidate, Dropped, MISSING, Source};
use super::crashes;
use super::defaults::Defaults;
use super::discovery::{self, Discovery};
use super::fields;
use super::judge::{self, Verdict};
use super::names::{self, Addresses};
use super::owners;
use super::print::Printer;
use super::reading::Reading;
use super::references::{References, Referent, Site};
use super::repair::{Complaint, Repairer};
use super::surroundings::{Existing, Surroundings};
use super::trial::{Owner, Trial};
use super::twins::Twins;
use crate::provider::schema::Schemas;
use crate::terraform::{Diagnostic, Run, Validation};
use crate::unmanaged::Import;

/// An error, and the field that it points at.
type Blamed<'e> = (&'e Diagnostic, Option<String>);

#[derive(Default)]
pub struct Work {
    /// The listed objects, and then their parts.
    pub candidates: Vec<Candidate>,
    pub discovery: Discovery,
    pub defaults: Defaults,
    pub schemas: Schemas,
    existing: Vec<Existing>,
    addresses: Addresses,
    twins: Twins,
}

impl Work {
    pub fn new(schemas: Schemas, surroundings: Surroundings) -> Work {
        Work {
            schemas,
            existing: surroundings.existing,
            addresses: Addresses::apart_from(surroundings.taken),
            ..Work::default()
        }
    }

    pub fn codes(&self) -> Vec<String> {
        self.candidates
            .iter()
            .map(|candidate| candidate.code.clone())
            .collect()
    }

    pub fn is_done(&self) -> bool {
        let mut questions = self.discovery.questions.iter();
        let is_open = questions.any(|question| {
            question.answer.is_none() && self.candidates[question.parent].is_alive()
        });
        !is_open && !self.candidates.iter().any(Candidate::is_pending)
    }

    /// Gives up on whatever no plan has confirmed.
    pub fn give_up(&mut self, why: &str) {
        for question in &mut self.discovery.questions {
            question.answer.get_or_insert_with(|| Err(why.to_owned()));
        }

        // Each failure changes the code that referred to it, which then is not confirmed either.
        while self.candidates.iter().any(Candidate::is_pending) {
            for candidate in self.candidates.iter_mut().filter(|one| one.is_pending()) {
                candidate.fail(why);
            }
            self.update();
        }
    }

    /// Draws the consequences of what is known: new parts, owners, code, and objects that are stuck.
    pub fn update(&mut self) {
        self.discovery
            .extend(&mut self.candidates, &self.schemas, &self.defaults);

        loop {
            owners::yield_to_holders(&mut self.candidates);
            self.drop_orphans();
            owners::settle(&mut self.candidates, &self.existing);
            self.write_code();

            // The mended code is what the plan objected to, so there is nothing left to try.
            let mut has_failures = false;
            for candidate in self.candidates.iter_mut().filter(|one| one.is_alive()) {
                let harmful = candidate
                    .verdict()
                    .filter(|verdict| candidate.is_harmed_by(verdict));
                if let Some(harm) = harmful.and_then(Verdict::harm) {
                    candidate.fail(&harm);
                    has_failures = true;
                }
            }
            if !has_failures {
                break;
            }
        }
    }

    fn drop_orphans(&mut self) {
        for position in 0..self.candidates.len() {
            if let Source::Part(parent, _) = self.candidates[position].source
                && !self.candidates[parent].is_alive()
            {
                self.candidates[position].dropped = Some(Dropped::Needless);
            }
        }
    }

    fn references(&self) -> References<'_> {
        let own = self.candidates.iter().filter(|candidate| {
            candidate.is_alive() && candidate.is_read() && !candidate.address.starts_with("module.")
        });
        let existing = self
            .existing
            .iter()
            .filter(|resource| resource.is_referable);
        let existing = existing.map(|resource| Referent {
            address: &resource.address,
            kind: &resource.kind,
            schema: self.schemas.resource(&resource.kind),
            values: &resource.values,
        });
        References::new(own.map(Candidate::target).chain(existing).collect())
    }

    fn write_code(&mut self) {
        let mut references = self.references();
        let mut codes = Vec::new();

        for candidate in &self.candidates {
            let mut printer = Printer {
                resource: candidate.target(),
                references: Some(&mut references),
                literal: &candidate.choices.literal,
            };
            codes.push(if candidate.has_code() {
                printer.print(&candidate.draft(&self.defaults))
            } else {
                String::new()
            });
        }

        for (candidate, code) in self.candidates.iter_mut().zip(codes) {
            candidate.code = code;
        }
    }

    /// What the next plan is to try.
    pub fn next_trial(&self) -> Trial {
        let mut trial = Trial::default();

        for (position, suspect) in self.candidates.iter().enumerate() {
            if suspect.is_suspect() {
                let code = suspect.import.block(&suspect.address);
                trial.add(Owner::Candidate(position), &suspect.address, code);
                (trial.is_serial, trial.has_bare_imports) = (true, true);
            }
        }
        if trial.is_serial {
            trial
        } else {
            self.trial(true)
        }
    }

    /// All the code so far. Validation refuses an import without code, so it gets none.
    pub fn trial(&self, with_bare_imports: bool) -> Trial {
        let mut trial = Trial::default();
        let mut has_twins = false;

        for (position, candidate) in self.candidates.iter().enumerate() {
            let is_bare = candidate.is_bare();
            if !candidate.is_alive() || (is_bare && !with_bare_imports) {
                continue;
            }
            trial.has_bare_imports |= is_bare;

            let code = candidate.import.block(&candidate.address) + &candidate.code;
            trial.add(Owner::Candidate(position), &candidate.address, code);
        }

        for (position, twin) in self.twins.all.iter().enumerate() {
            let original = &self.candidates[twin.original];
            if twin.is_open && original.is_alive() {
                trial.add(
                    Owner::Twin(position),
                    &twin.address,
                    twin.code(original, &self.defaults),
                );
                has_twins = true;
            }
        }

        for (position, question) in self.discovery.questions.iter().enumerate() {
            if question.answer.is_none() {
                trial.add(
                    Owner::Question(position),
                    &question.address,
                    question.code.clone(),
                );
            }
        }
        if has_twins {
            trial.add_guard();
        }
        trial
    }

    /// Takes in what `validate` said.
    pub fn take_validation(&mut self, trial: &Trial, validation: &Validation) {
        // A deprecated argument may be the very one that an error is about.
        let changed = self.avoid(trial, &validation.deprecations);
        let mut errors = validation.errors.clone();
        errors.retain(|error| {
            trial
                .blame(error)
                .is_none_or(|(owner, _)| !changed.contains(&owner))
        });

        self.answer(trial, &errors);
        self.update();
    }

    /// Takes in the errors of a plan, and the plan itself if one was saved.
    pub fn take_plan(&mut self, trial: &Trial, reading: Option<&Reading>, run: &Run) {
        let has_crashed = run.errors.iter().any(crashes::is_sign);

        // Errors in the engine's own generated code are no matter, once the object has been read.
        let is_on_generated_code = |error: &Diagnostic| match (trial.blame(error), reading) {
            (Some((Owner::Candidate(position), _)), Some(reading)) => {
                let candidate = &self.candidates[position];
                candidate.is_bare() && reading.has(&candidate.address)
            }
            _ => false,
        };
        let mut errors = run.errors.clone();
        errors.retain(|error| !is_on_generated_code(error) && !crashes::is_sign(error));

        let Some(reading) = reading else {
            self.answer(trial, &errors);
            return self.update();
        };

        self.judge(reading);
        self.answer(trial, &errors);
        if has_crashed {
            self.take_crash(trial, run);
        } else {
            self.fail_the_unread(trial, reading, &errors);
        }
        self.read(reading);
        self.update();

        for candidate in &mut self.candidates {
            if reading.finds_secret_in(&candidate.code) {
                candidate.fail(
                    "its code would hold a secret; write it by hand, with a sensitive variable",
                );
            }
        }

        // Only now, or an object that is stuck would seem to have new code to try.
        self.twins
            .learn(reading, &self.candidates, &mut self.defaults);
        self.update();
    }

    fn take_crash(&mut self, trial: &Trial, run: &Run) {
        crashes::investigate(&mut self.candidates, &run.unfinished);

        // Where no read is to blame, a twin may be.
        if !trial.is_serial && !self.candidates.iter().any(Candidate::is_suspect) {
            for twin in &mut self.twins.all {
                twin.is_open = false;
            }
        }
    }

    /// A bare import waits for nothing, so one that the plan lacks has failed. Its error may name only its id.
    fn fail_the_unread(&mut self, trial: &Trial, reading: &Reading, errors: &[Diagnostic]) {
        let unclaimed = errors.iter().filter(|error| trial.blame(error).is_none());
        let unclaimed: Vec<String> = unclaimed.map(message).collect();

        for owner in trial.owners() {
            if let Owner::Candidate(position) = owner
                && let candidate = &mut self.candidates[position]
                && candidate.is_bare()
                && !reading.has(&candidate.address)
            {
                let own = unclaimed.iter().filter(|error| match &candidate.import {
                    Import::Id(id) => error.contains(id),
                    Import::Identity(_) => false,
                });
                // A vault's policy and its notifications have one id, so the type's words decide.
                let own = own.min_by_key(|error| {
                    let (error, words) = (error.to_lowercase(), candidate.kind.split('_'));
                    words.filter(|word| !error.contains(word)).count()
                });
                let why = own.cloned().unwrap_or_else(|| unclaimed.join("\n"));
                candidate.fail(format!("it could not be read. {why}").trim());
            }
        }
    }

    fn read(&mut self, reading: &Reading) {
        for question in &mut self.discovery.questions {
            if let Some(values) = reading.live(&question.address, &question.address) {
                question.answer = Some(Ok(values.get(question.finder.list).clone()));
            }
        }
        self.read_new(reading);
    }

    fn judge(&mut self, reading: &Reading) {
        let mut judged = Vec::new();

        for (position, candidate) in self.candidates.iter().enumerate() {
            let is_in_plan =
                candidate.has_code() || (candidate.is_alive() && candidate.is_declared());
            if is_in_plan && let Some((action, sides)) = reading.import(&candidate.address) {
                let body = candidate.draft(&self.defaults).body;
                let import = judge::Import {
                    kind: &candidate.kind,
                    schema: candidate.schema,
                    action,
                    live: &sides.live,
                    planned: &sides.planned,
                    body: candidate.has_code().then_some(&body),
                };
                judged.push((position, import.verdict(), sides.planned.holds_unknown()));
            }
        }

        // What refers to an object that apply would still change differs through no fault of its own.
        let unsettled: Vec<String> = judged
            .iter()
            .filter(|(position, verdict, _)| self.candidates[*position].is_harmed_by(verdict))
            .map(|(position, ..)| format!("{}.", self.candidates[*position].address))
            .collect();

        for (position, verdict, has_unknowns) in judged {
            let candidate = &mut self.candidates[position];
            let is_downstream = || unsettled.iter().any(|start| candidate.code.contains(start));
            if has_unknowns && verdict.harm().is_some() && is_downstream() {
                candidate.tried = None;
            } else {
                candidate.take_verdict(verdict, &self.defaults);
            }
        }
    }

    /// Takes the values of the objects that were imported for the first time, and names them.
    fn read_new(&mut self, reading: &Reading) {
        let mut new = Vec::new();

        for (position, candidate) in self.candidates.iter_mut().enumerate() {
            if candidate.is_alive()
                && !candidate.is_read()
                && let Some(live) = reading.live(&candidate.address, &candidate.address)
            {
                candidate.live = live;
                if discovery::is_only_defaults(candidate, &self.defaults) {
                    candidate.dropped = Some(Dropped::Needless);
                }
                new.push(position);
            }
        }
        owners::settle(&mut self.candidates, &self.existing);
        new.retain(|&position| self.candidates[position].has_code());

        // An object without a name of its own takes that of what it refers to, so that must have one first.
        let (named, others): (Vec<usize>, Vec<usize>) = new.iter().partition(|&&position| {
            let candidate = &self.candidates[position];
            matches!(candidate.source, Source::Listed)
                && names::label(&candidate.kind, &candidate.live).is_some()
        });
        let (parts, nameless): (Vec<usize>, Vec<usize>) = others
            .iter()
            .partition(|&&position| matches!(self.candidates[position].source, Source::Part(..)));

        for positions in [named, nameless, parts] {
            let references = self.references();
            let labels: Vec<String> = positions
                .iter()
                .map(|&position| self.label(&self.candidates[position], &references))
                .collect();

            for (position, label) in positions.into_iter().zip(labels) {
                let candidate = &mut self.candidates[position];
                let address = self.addresses.next(&candidate.kind, &label);
                candidate.live = reading
                    .live(&candidate.address, &address)
                    .unwrap_or_default();
                candidate.address = address;
            }
        }

        for position in new {
            self.twins
                .add(position, &self.candidates[position], &self.defaults);
        }
    }

    fn label(&self, candidate: &Candidate, references: &References) -> String {
        let referred = |argument: &str| {
            let site = Site {
                owner: candidate.target(),
                argument: Some(argument),
            };
            let target = references.target(site, candidate.live.get(argument).as_str()?)?;
            let name = names::of(target.address);
            (!name.starts_with("tftriage_")).then_some(name)
        };

        if let Source::Part(parent, part) = candidate.source {
            let words: Vec<&str> = part
                .label
                .iter()
                .filter_map(|name| {
                    referred(name).or_else(|| names::word_for(candidate.live.get(name)))
                })
                .collect();
            return names::joined(
                names::of(&self.candidates[parent].address),
                &words.join(" "),
            );
        }

        let arguments = candidate.live.members().iter().map(|(name, _)| &**name);
        let mut required = arguments.filter(|name| candidate.schema.get(name).is_required());
        names::label(&candidate.kind, &candidate.live).unwrap_or_else(|| {
            let borrowed = required
                .rfind(|name| referred(name).is_some())
                .and_then(referred);
            borrowed
                .unwrap_or(names::of(&candidate.listed_as))
                .to_owned()
        })
    }

    /// Repairs what the errors are about, or gives it up.
    fn answer(&mut self, trial: &Trial, errors: &[Diagnostic]) {
        let mut by_owner: BTreeMap<Owner, Vec<Blamed>> = BTreeMap::new();
        for error in errors {
            if let Some((owner, field)) = trial.blame(error) {
                by_owner.entry(owner).or_default().push((error, field));
            }
        }

        for (owner, errors) in &by_owner {
            match *owner {
                Owner::Candidate(position) => self.repair(position, errors),
                Owner::Twin(position) => {
                    // It may only share the fault of its original.
                    let twin = &mut self.twins.all[position];
                    twin.is_open = by_owner.contains_key(&Owner::Candidate(twin.original));
                }
                Owner::Question(position) => {
                    self.discovery.questions[position].answer = Some(Err(message(errors[0].0)));
                }
                Owner::Guard => {}
            }
        }
    }

    fn repair(&mut self, position: usize, errors: &[Blamed]) {
        let candidate = &mut self.candidates[position];
        let first = errors[0].0;

        if !candidate.has_code() {
            let is_missing = first.summary.contains(MISSING);
            match candidate.source {
                Source::Part(_, part) if is_missing && discovery::may_be_missing(part) => {
                    candidate.dropped = Some(Dropped::Needless);
                }
                _ => candidate.fail(&message(first)),
            }
            return;
        }

        let draft = candidate.draft(&self.defaults);
        let repairer = Repairer::new(
            &candidate.kind,
            candidate.schema,
            &candidate.live,
            &draft.body,
        );
        let mut choices = candidate.choices.clone();
        for (error, pointed) in errors {
            let complaint = Complaint {
                message: &message(error),
                pointed: pointed.clone(),
            };
            repairer.repair(&complaint, &mut choices);
        }

        candidate.choices = choices;
        if candidate.draft(&self.defaults) == draft {
            candidate.fail(&message(first));
        }
    }

    /// Leaves out deprecated arguments that the provider can fill in, and says whose.
    fn avoid(&mut self, trial: &Trial, deprecations: &[Diagnostic]) -> BTreeSet<Owner> {
        let mut changed = BTreeSet::new();

        for warning in deprecations {
            if let Some((owner @ Owner::Candidate(position), Some(field))) = trial.blame(warning) {
                let candidate = &mut self.candidates[position];
                if fields::schema_of(candidate.schema, &field).is_computed()
                    && !candidate.choices.written.contains(&field)
                    && candidate.choices.refused.insert(field)
                {
                    changed.insert(owner);
                }
            }
        }
        changed
    }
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
