//! Raw rows, kept together by the resource that they are of.

use super::classify::RawRow;
use super::diagnose::DiagnosisSet;
use super::row::Row;
use crate::plan::Resource;
use crate::secrets::Redactor;

/// The raw rows of one resource or output.
pub struct ResourceRows<'a> {
    pub address: &'a str,
    pub resource: Option<&'a Resource<'a, 'a>>,
    pub raw_rows: Vec<RawRow<'a>>,
    /// Those that one of its rows may have a part in.
    pub(super) possible_diagnoses: DiagnosisSet,
}

impl<'a> ResourceRows<'a> {
    pub(super) fn of(
        resource: &'a Resource<'a, 'a>,
        raw_rows: Vec<RawRow<'a>>,
    ) -> ResourceRows<'a> {
        ResourceRows {
            address: &resource.change.address,
            resource: Some(resource),
            raw_rows,
            possible_diagnoses: 0,
        }
    }

    /// The one row of something that is no resource.
    pub(super) fn alone(address: &'a str, raw: RawRow<'a>) -> ResourceRows<'a> {
        ResourceRows {
            address,
            resource: None,
            raw_rows: vec![raw],
            possible_diagnoses: 0,
        }
    }

    /// One row for each raw row, in the same order.
    pub fn rows(&self, redactor: &Redactor) -> impl Iterator<Item = Row> {
        let address = redactor.address(self.address);
        let raw_rows = self.raw_rows.iter();
        raw_rows.map(move |raw| Row::new(self.address, &address, raw, redactor))
    }
}
