//! The listed objects that `adopt` is asked for, and what is said of each.

use crate::model::Pattern;
use crate::unmanaged::{Inventory, Object, ObjectStatus};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Fate {
    Failed,
    Withheld,
    /// It has code and an import block, and apply would also change it as the user's own code says.
    Drafted,
    /// It would be adopted, with `--write`.
    Selected,
    Adopted,
}

pub struct Adoptee {
    pub object: Object,
    pub fate: Fate,
    pub address: String,
    pub why: String,
    /// The addresses of the parts that came with it.
    pub parts: Vec<String>,
    pub remarks: Vec<Remark>,
}

/// Something that the reviewer of an adopted object should know.
#[derive(Clone, Debug, PartialEq)]
pub struct Remark {
    pub topic: Topic,
    /// The object's own, or a part's.
    pub address: String,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Topic {
    /// The first apply stores settings that only the provider knows.
    HarmlessApply,
    /// A secret or an unreadable argument is not in the code.
    LeftOut,
    /// A part has no code.
    Unmanaged,
}

/// The objects that `patterns` name, or all of them, unless they are managed or built in.
///
/// `stack` is where the code is to go, once that is known.
pub fn select(
    inventory: &mut Inventory,
    patterns: &[Pattern],
    stack: Option<&str>,
) -> Vec<Adoptee> {
    let mut adoptees = Vec::new();

    for object in &inventory.objects {
        let whole = object.part_of.as_ref().unwrap_or(&object.id);
        let names = [&*object.id, &object.name, &object.kind, whole];
        let is_named = |pattern: &Pattern| names.iter().any(|name| pattern.matches(name));
        let is_outside = object.wants_importing() || object.status == ObjectStatus::Acknowledged;
        if !is_outside || !(patterns.is_empty() || patterns.iter().any(is_named)) {
            continue;
        }

        let foreign_home = object
            .home
            .as_ref()
            .filter(|home| stack.is_some_and(|own| own != home.stack));
        let address = if object.status == ObjectStatus::Acknowledged {
            Err(format!("it is acknowledged: {}", object.note))
        } else if object.import.is_none() && object.import_to_read.is_none() {
            Err(object.why_withheld().to_owned())
        } else if let Some(home) = foreign_home {
            Err(format!(
                "another stack has code for it, so adopt it there: {}",
                home.label()
            ))
        } else {
            Ok(inventory.names.address_for(object))
        };

        let (fate, address, why) = match address {
            Ok(address) => (Fate::Selected, address, String::new()),
            Err(why) => (Fate::Withheld, String::new(), why),
        };
        adoptees.push(Adoptee {
            object: object.clone(),
            fate,
            address,
            why,
            parts: Vec::new(),
            remarks: Vec::new(),
        });
    }
    adoptees
}
