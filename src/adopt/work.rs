//! All that `adopt` knows between two plans, and the code that follows from it.

use super::candidate::{Dropped, ImportCandidate};
use super::defaults::Defaults;
use super::discovery::Discovery;
use super::existing::{ExistingCode, ExistingResource};
use super::owners;
use super::print::DraftPrinter;
use super::references::{Referable, References};
use super::twins::Twins;
use crate::provider::schema::Schemas;
use crate::unmanaged::Addresses;

#[derive(Default)]
pub struct Work {
    /// The listed objects, and then their parts.
    pub candidates: Vec<ImportCandidate>,
    pub discovery: Discovery,
    pub defaults: Defaults,
    pub schemas: Schemas,
    pub existing: Vec<ExistingResource>,
    pub addresses: Addresses,
    pub twins: Twins,
}

impl Work {
    pub fn new(schemas: Schemas, existing: ExistingCode) -> Work {
        Work {
            schemas,
            existing: existing.resources,
            addresses: existing.addresses,
            ..Work::default()
        }
    }

    /// The resource block of each candidate. It is empty for one that has none.
    pub fn codes(&self) -> Vec<String> {
        self.candidates
            .iter()
            .map(|candidate| candidate.code.clone())
            .collect()
    }

    /// Whether every data source has answered, and a plan has confirmed the code of every candidate.
    pub fn is_done(&self) -> bool {
        let mut queries = self.discovery.queries.iter();
        let is_open =
            queries.any(|query| query.answer.is_none() && self.candidates[query.parent].is_alive());
        !is_open && !self.candidates.iter().any(ImportCandidate::is_pending)
    }

    /// Gives up on whatever no plan has confirmed.
    pub fn give_up(&mut self, why: &str) {
        for query in &mut self.discovery.queries {
            query.answer.get_or_insert_with(|| Err(why.to_owned()));
        }

        // Each failure changes the code that referred to it, which then is not confirmed either.
        while self.candidates.iter().any(ImportCandidate::is_pending) {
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

        // A failure takes the object's parts along, and changes the code that referred to it.
        loop {
            owners::yield_to_holders(&mut self.candidates);
            self.drop_orphans();
            owners::settle(&mut self.candidates, &self.existing);
            self.write_code();

            if !self.fail_the_stuck() {
                break;
            }
        }
    }

    /// Fails each candidate whose repaired code is the very code that a plan objected to.
    /// Returns whether there were any.
    fn fail_the_stuck(&mut self) -> bool {
        let mut has_failures = false;

        for candidate in &mut self.candidates {
            if candidate.is_alive()
                && let Some(effect) = candidate.effect()
                && candidate.is_harmed_by(effect)
                && let Some(harm) = effect.harm()
            {
                candidate.fail(&harm);
                has_failures = true;
            }
        }
        has_failures
    }

    /// Drops the parts of the objects that were dropped.
    pub fn drop_orphans(&mut self) {
        for position in 0..self.candidates.len() {
            if let Some(parent) = self.candidates[position].parent()
                && !self.candidates[parent].is_alive()
            {
                self.candidates[position].dropped = Some(Dropped::Needless);
            }
        }
    }

    /// The resources that new code can refer to: those of the root module, old and new.
    pub fn references(&self) -> References<'_> {
        let own = self.candidates.iter().filter(|candidate| {
            candidate.is_alive() && candidate.is_read() && !candidate.address.starts_with("module.")
        });
        let existing = self
            .existing
            .iter()
            .filter(|resource| resource.is_referable);
        let existing = existing.map(|resource| Referable {
            address: &resource.address,
            kind: &resource.kind,
            schema: self.schemas.resource(&resource.kind),
            values: &resource.values,
        });
        References::new(own.map(ImportCandidate::target).chain(existing).collect())
    }

    fn write_code(&mut self) {
        let mut references = self.references();
        let mut codes = Vec::new();

        for candidate in &self.candidates {
            let mut printer = DraftPrinter {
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
}
