//! What is known of a live object that one which is to be created may be.

use crate::model::{Address, Value};
use crate::triage::diagnose::objects::ManagedObject;
use crate::triage::resource_rows::ResourceRows;

/// An object that the plan would destroy, or a bystander: one that stays, and so shows that values
/// like its own single nothing out.
pub struct Departure<'a> {
    /// Its position among the resources. A bystander has none.
    pub position: Option<usize>,
    pub address: Address<'a>,
    pub live: Value<'a>,
}

impl<'a> Departure<'a> {
    pub fn of(position: usize, found: &ResourceRows<'a>) -> Option<Departure<'a>> {
        Some(Departure {
            position: Some(position),
            address: Address::parse(found.address),
            live: found.resource?.live(),
        })
    }

    pub fn bystander(object: &ManagedObject<'a>) -> Departure<'a> {
        Departure {
            position: None,
            address: Address::parse(object.address),
            live: object.live.value(),
        }
    }
}
