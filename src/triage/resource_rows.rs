//! Raw rows, kept together by the resource that they are of.

use super::classify::RawRow;
use super::row::Row;
use crate::plan::Resource;
use crate::secrets::Redactor;

/// The raw rows of one resource or output.
pub struct ResourceRows<'a> {
    pub address: &'a str,
    pub resource: Option<&'a Resource<'a, 'a>>,
    pub raw_rows: Vec<RawRow<'a>>,
}

impl<'a> ResourceRows<'a> {
    /// The one row of something that is no resource.
    pub(super) fn alone(address: &'a str, raw: RawRow<'a>) -> ResourceRows<'a> {
        ResourceRows {
            address,
            resource: None,
            raw_rows: vec![raw],
        }
    }

    /// One row for each raw row, in the same order.
    pub fn rows(&self, redactor: &Redactor) -> impl Iterator<Item = Row> {
        let address = redactor.address(self.address);
        let raw_rows = self.raw_rows.iter();
        raw_rows.map(move |raw| Row::new(self.address, &address, raw, redactor))
    }
}
