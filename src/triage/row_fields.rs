//! The fields of a row that `--filter` can ask about.

use strum::VariantNames;

use super::{Class, Decision, Diagnosis, Impact, Reason, Row, Status};
use crate::filter::{Field, Filterable};
use crate::model::Address;

impl Row {
    /// A field that is one word, or one name.
    pub(crate) fn word(&self, field: Field) -> &str {
        let recorded = self.recorded.as_deref();
        match field {
            Field::Class => self.class().into(),
            Field::Reason => self.reason.into(),
            Field::Diagnosis => self.diagnosis().map_or("none", Into::into),
            Field::Impact => self.impact.into(),
            Field::Type => self.resource_type(),
            Field::Address => &self.address,
            Field::Attribute => &self.attribute,
            Field::Module => Address::parse(&self.address).module(),
            Field::Status => recorded
                .map_or(Status::Open, |recorded| recorded.status)
                .into(),
            Field::Decision => recorded
                .and_then(|recorded| recorded.decision)
                .map_or("none", Into::into),
            Field::Owner => recorded.map_or("", |recorded| &recorded.owner),
            Field::File => self.origin.as_ref().map_or("", |origin| &origin.file),
            _ => "",
        }
    }
}

impl Filterable for Row {
    const FIELDS: &[Field] = &[
        Field::Class,
        Field::Reason,
        Field::Diagnosis,
        Field::Impact,
        Field::Type,
        Field::Address,
        Field::Attribute,
        Field::Module,
        Field::Stack,
        Field::Status,
        Field::Decision,
        Field::Owner,
        Field::File,
    ];

    fn choices(field: Field) -> Vec<&'static str> {
        match field {
            Field::Class => Class::VARIANTS.to_vec(),
            Field::Reason => Reason::VARIANTS.to_vec(),
            Field::Diagnosis => [Diagnosis::VARIANTS, &["none"]].concat(),
            Field::Impact => Impact::VARIANTS.to_vec(),
            Field::Status => Status::VARIANTS.to_vec(),
            Field::Decision => [Decision::VARIANTS, &["none"]].concat(),
            _ => Vec::new(),
        }
    }

    fn values(&self, field: Field) -> Vec<&str> {
        vec![self.word(field)]
    }
}
