//! Sorting a plan's rows by what `fix` is to do about each.
//!
//! Every row that apply acts on, and every row that has a decision, ends in exactly one part of [`SortedRows`].

use rustc_hash::{FxHashMap, FxHashSet};

use super::Options;
use super::correction::{ResourceValues, correction, may_be_unreported};
use super::ignoring::RowsToIgnore;
use super::intent::{Intent, concerns_fix, intent, needs_attention};
use super::moves::Moves;
use super::proposal::WithheldRow;
use super::rivals::Rivals;
use super::solve::Corrections;
use super::target::RowNumber;
use super::whole_lists::{ListPart, WholeLists};
use super::withheld::Withheld;
use crate::config::Config;
use crate::hcl::syntax::Block;
use crate::model::Address;
use crate::triage::classify::RawRow;
use crate::triage::{Analysis, Diagnosis, Impact, Reason, ResourceRows, Row};

/// The rows that concern `fix`, by what is to be done.
#[derive(Default)]
pub struct SortedRows<'s> {
    /// The rows whose live value the code is to give. A [`RowNumber`] is a position here.
    pub to_code: Vec<Row>,
    pub corrections: Vec<Corrections<'s>>,
    pub lists: WholeLists,
    pub to_ignore: RowsToIgnore<'s>,
    pub moves: Moves<'s>,
    pub withheld: Vec<WithheldRow>,
}

impl<'s> SortedRows<'s> {
    /// Sorts the analysis's rows. `recorded` are the same rows, with their decisions.
    pub fn sort(
        analysis: &'s Analysis,
        config: &'s Config,
        recorded: &[Row],
        options: &Options,
    ) -> SortedRows<'s> {
        let created = recorded.iter().filter(|row| row.impact == Impact::Create);
        let mut sorter = Sorter {
            config,
            options,
            created_types: created.map(Row::resource_type).collect(),
            work: SortedRows::default(),
        };

        let mut decisions = FxHashMap::default();
        for row in recorded.iter().filter(|row| concerns_fix(row)) {
            if let Some(said) = &row.recorded {
                decisions.insert(name(row), said);
            }
        }

        for found in &analysis.by_resource {
            let mut rows = Vec::new();
            for (raw, mut row) in found.raw_rows.iter().zip(found.rows(&analysis.redactor)) {
                row.recorded = decisions.get(&name(&row)).map(|said| (*said).clone());
                if needs_attention(&row) || row.recorded.is_some() {
                    rows.push(OpenRow { raw, row });
                }
            }
            if !rows.is_empty() {
                sorter.sort_resource(found, rows);
            }
        }
        sorter.work
    }
}

/// What a row has in common with the same row of another triage of its plan.
fn name(row: &Row) -> (&str, &str, Reason) {
    (&row.address, &row.attribute, row.reason)
}

/// A row with its decision, and the raw values that it was made from.
struct OpenRow<'s> {
    raw: &'s RawRow<'s>,
    row: Row,
}

/// The resource whose rows are being sorted.
struct OpenResource<'s> {
    found: &'s ResourceRows<'s>,
    block: Result<&'s Block, Withheld>,
    rivals: Rivals,
    /// Its rows compare two different objects, because the list behind a `count` shifted.
    is_shifted: bool,
    /// Whether it has a row that is more than one kind of empty for another.
    has_real_rows: bool,
    corrections: Corrections<'s>,
}

struct Sorter<'r, 's> {
    config: &'s Config,
    options: &'r Options,
    /// The types of the resources that the plan creates.
    created_types: FxHashSet<&'r str>,
    work: SortedRows<'s>,
}

impl<'s> Sorter<'_, 's> {
    fn sort_resource(&mut self, found: &'s ResourceRows<'s>, rows: Vec<OpenRow<'s>>) {
        let mut resource = self.open_resource(found, &rows);

        for open in rows {
            if let Err(why) = self.assign(&mut resource, &open) {
                if let Some(part) = ListPart::of(found.address, open.raw) {
                    self.work.lists.add_withheld(part, &why);
                }
                self.work
                    .withheld
                    .push(WithheldRow::new(self.config, open.row, why));
            }
        }
        self.work.corrections.push(resource.corrections);
    }

    fn open_resource(&self, found: &'s ResourceRows<'s>, rows: &[OpenRow<'s>]) -> OpenResource<'s> {
        let address = Address::parse(found.address);
        let values = found.resource.map(|resource| resource.whole());
        let pending = Vec::from_iter(rows.iter().filter(|open| needs_attention(&open.row)));
        let only_in_code = pending.iter().filter(|open| self.stays_only_in_code(open));

        OpenResource {
            found,
            block: block_of(self.config, &address),
            rivals: Rivals::among(only_in_code.map(|open| open.raw)),
            is_shifted: pending
                .iter()
                .any(|open| open.raw.diagnosis() == Some(Diagnosis::Shifted)),
            has_real_rows: pending.iter().any(|open| open.row.reason != Reason::Empty),
            corrections: Corrections::none(found.address, values.unwrap_or_default()),
        }
    }

    /// Whether live lacks the row's argument, and no edit will take it out of the code.
    fn stays_only_in_code(&self, open: &OpenRow) -> bool {
        open.raw.values.live.is_empty()
            && (intent(&open.row, self.options) != Ok(Intent::Code) || may_be_unreported(open.raw))
    }

    /// Adds the row to its part of the work, or says why it gets no edit.
    fn assign(
        &mut self,
        resource: &mut OpenResource<'s>,
        open: &OpenRow<'s>,
    ) -> Result<(), Withheld> {
        let OpenRow { raw, row } = open;
        if resource.is_shifted {
            return Err(Withheld::Shifted);
        }
        if raw.diagnosis() == Some(Diagnosis::Renamed) && needs_attention(row) {
            self.work.moves.add(resource.found, raw, row.clone());
            return Ok(());
        }

        match intent(row, self.options)? {
            Intent::Code => self.correct(resource, open),
            Intent::KeepInstance => self.keep_instance(resource, row),
            Intent::Ignore => {
                self.work
                    .to_ignore
                    .add(resource.block.clone()?, row.clone());
                Ok(())
            }
        }
    }

    fn correct(
        &mut self,
        resource: &mut OpenResource<'s>,
        open: &OpenRow<'s>,
    ) -> Result<(), Withheld> {
        let OpenRow { raw, row } = open;
        resource.block.clone()?;
        if resource.rivals.exclude(raw) {
            return Err(Withheld::Rival);
        }

        let number = self.next_number();
        let corrections = &mut resource.corrections;
        let values = ResourceValues {
            live: &corrections.values.live,
            planned: &corrections.values.planned,
            has_real_rows: resource.has_real_rows,
        };
        let correction = correction(number, raw, row, values, self.options)?;

        corrections.list.push(correction);
        if row.reason == Reason::StateStale {
            corrections.state_stale.push(number);
        }
        if let Some(part) = ListPart::of(resource.found.address, raw) {
            self.work.lists.add(number, part);
        }
        self.work.to_code.push(row.clone());
        Ok(())
    }

    fn keep_instance(&mut self, resource: &mut OpenResource, row: &Row) -> Result<(), Withheld> {
        let may_be_renamed = self.created_types.contains(row.resource_type());
        let has_secret_key = *row.address != *resource.found.address;
        if resource.block.is_err() || may_be_renamed || has_secret_key {
            return Err(Withheld::NotAnArgument(row.reason));
        }

        resource.corrections.stays = Some(self.next_number());
        self.work.to_code.push(row.clone());
        Ok(())
    }

    fn next_number(&self) -> RowNumber {
        self.work.to_code.len()
    }
}

/// The resource's block, or why the code has none.
fn block_of<'s>(config: &'s Config, address: &Address) -> Result<&'s Block, Withheld> {
    if let Some(block) = config.block(address) {
        return Ok(block);
    }

    let block = address.block();
    let prefix = &block[..block.len() - address.resource.name.len()];
    if config.module(prefix).is_none() && !config.calls_to(address).is_empty() {
        Err(Withheld::ModuleNotInstalled)
    } else {
        Err(Withheld::NotInCode)
    }
}
