//! The listed objects that `adopt` is asked for, and what is said of each.

use crate::model::Pattern;
use crate::unmanaged::{Inventory, Object, ObjectStatus};

/// What came of a listed object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Fate {
    /// It was tried, and no code was found that only imports it.
    Failed,
    /// It must not be imported, or not by `adopt`.
    Withheld,
    /// It has code and an import block, and apply would also change it as the user's own code says.
    Drafted,
    /// It would be adopted, with `--write`.
    Selected,
    Adopted,
}

/// A listed object that `adopt` was asked for.
pub struct Adoptee {
    pub object: Object,
    pub fate: Fate,
    pub address: String,
    /// Why it failed, is withheld or is only drafted.
    pub why: String,
    /// The addresses of the parts that came with it.
    pub parts: Vec<String>,
    pub remarks: Vec<Remark>,
}

impl Adoptee {
    pub(super) fn new(object: Object, fate: Fate) -> Adoptee {
        Adoptee {
            object,
            fate,
            address: String::new(),
            why: String::new(),
            parts: Vec::new(),
            remarks: Vec::new(),
        }
    }

    pub(super) fn remark(&mut self, topic: RemarkKind, address: &str, text: String) {
        self.remarks.push(Remark {
            topic,
            address: address.to_owned(),
            text,
        });
    }
}

/// Something that the reviewer of an adopted object should know.
#[derive(Clone, Debug, PartialEq)]
pub struct Remark {
    pub topic: RemarkKind,
    /// The object's own, or a part's.
    pub address: String,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum RemarkKind {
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
        let is_outside = object.wants_importing() || object.status == ObjectStatus::Acknowledged;
        if !is_outside || !is_named(object, patterns) {
            continue;
        }

        let mut adoptee = Adoptee::new(object.clone(), Fate::Selected);
        match why_withheld(object, stack) {
            Some(why) => {
                adoptee.fate = Fate::Withheld;
                adoptee.why = why;
            }
            None => adoptee.address = inventory.addresses.of(object),
        }
        adoptees.push(adoptee);
    }
    adoptees
}

/// Whether a pattern names the object or its parent. With no patterns, every object is named.
fn is_named(object: &Object, patterns: &[Pattern]) -> bool {
    let whole = object.part_of.as_ref().unwrap_or(&object.id);
    let names = [&*object.id, &object.name, &object.kind, whole];

    patterns.is_empty()
        || patterns
            .iter()
            .any(|pattern| names.iter().any(|name| pattern.matches(name)))
}

fn why_withheld(object: &Object, stack: Option<&str>) -> Option<String> {
    if object.status == ObjectStatus::Acknowledged {
        return Some(format!("it is acknowledged: {}", object.note));
    }
    if object.import.is_none() && object.import_to_read.is_none() {
        return Some(object.why_withheld().to_owned());
    }

    let home = object.home.as_ref()?;
    let is_elsewhere = stack? != home.stack;
    is_elsewhere.then(|| {
        format!(
            "another stack has code for it, so adopt it there: {}",
            home.label()
        )
    })
}
