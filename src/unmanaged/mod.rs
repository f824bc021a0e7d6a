//! Live objects that other tools listed, set against the state. tftriage itself talks to no cloud.

pub mod adopt;
mod generated;
mod listings;
mod matching;
mod objects;

use jiff::civil::Date;
use rustc_hash::FxHashSet;

pub use listings::read;
pub use matching::Matcher;

use crate::filter::{Field, Filterable};
use crate::hcl::write::{self, Layout};
use crate::model::date::has_expired;
use crate::model::{Value, text};
use crate::secrets::{Redactor, SafeText};
use crate::stack::settings::UnmanagedRule;

crate::model::words! {
    /// How a live object relates to the state, most urgent first.
    pub enum ObjectStatus { Unmanaged, Importing, Acknowledged, BuiltIn, Managed }
}

/// What an import block needs.
#[derive(Clone, Debug, PartialEq)]
pub enum Import {
    Id(String),
    Identity(Value<'static>),
}

/// An object as a listing has it, which may hold a secret.
pub type Listed = Object<String>;

#[derive(Clone, Debug)]
pub struct Object<Text = SafeText> {
    /// Terraform's type where that is known, and otherwise the listing's own word.
    pub kind: String,
    pub id: Text,
    pub name: Text,
    /// Nothing, where the type or the spelling of its id is not known.
    pub import: Option<Import>,
    pub status: ObjectStatus,
    /// The resource that has it.
    pub address: String,
    /// Why it has its status, where the status does not say.
    pub note: String,
    /// What it can be found by in a state.
    keys: Vec<String>,
    /// What a resource must not contradict to be this object.
    scope: Whereabouts,
}

/// Empty where it is not known.
#[derive(Clone, Debug, Default, PartialEq)]
struct Whereabouts {
    account: String,
    region: String,
    uid: String,
}

impl Whereabouts {
    fn allows(&self, other: &Whereabouts) -> bool {
        let pairs = [
            (&self.account, &other.account),
            (&self.region, &other.region),
            (&self.uid, &other.uid),
        ];
        pairs
            .into_iter()
            .all(|(ours, theirs)| ours.is_empty() || theirs.is_empty() || ours == theirs)
    }
}

impl<Text: AsRef<str>> Object<Text> {
    /// An id can be a secret, as a password's is. Such an object gets no import block.
    fn redacted(self, redactor: &Redactor) -> Object {
        let id = redactor.identifier(self.id.as_ref());
        let is_shown_whole = *id == *self.id.as_ref();

        Object {
            id,
            name: redactor.identifier(self.name.as_ref()),
            import: if is_shown_whole { self.import } else { None },
            kind: self.kind,
            status: self.status,
            address: self.address,
            note: self.note,
            keys: self.keys,
            scope: self.scope,
        }
    }
}

impl Object {
    /// An import block for it, or why there is none.
    pub fn import_block(&self, address: &str) -> Result<String, &'static str> {
        match self
            .import
            .as_ref()
            .ok_or("its Terraform type or the spelling of its import id is not known")?
        {
            Import::Id(id) => Ok(format!(
                "import {{\n  to = {address}\n  id = {}\n}}\n",
                text::hcl_string(id)
            )),
            Import::Identity(identity) => Ok(format!(
                "import {{\n  to       = {address}\n  identity = {}\n}}\n",
                write::value(identity, Layout::OneLine)
            )),
        }
    }

    /// A rule that would acknowledge it.
    pub fn rule(&self) -> String {
        let quoted = |text: &str| Value::string(text).json();
        format!(
            "[[unmanaged]]\ntype = {}\nid = {}\nreason = \"WHY\"\n",
            quoted(&self.kind),
            quoted(&self.id)
        )
    }
}

impl Filterable for Object {
    const FIELDS: &[Field] = &[
        Field::Status,
        Field::Type,
        Field::Id,
        Field::Name,
        Field::Address,
    ];

    fn choices(field: Field) -> Vec<&'static str> {
        match field {
            Field::Status => <ObjectStatus as strum::VariantNames>::VARIANTS.to_vec(),
            _ => Vec::new(),
        }
    }

    fn values(&self, field: Field) -> Vec<&str> {
        vec![match field {
            Field::Status => self.status.into(),
            Field::Type => &self.kind,
            Field::Id => &self.id,
            Field::Name => &self.name,
            Field::Address => &self.address,
            _ => "",
        }]
    }
}

/// Hands out resource names that are readable and unique.
#[derive(Default)]
pub struct Names {
    pub taken: FxHashSet<String>,
    /// The last number that each name got, so that many objects of one name do not count up from 2 each.
    numbers: rustc_hash::FxHashMap<String, usize>,
}

impl Names {
    pub fn address_for(&mut self, object: &Object) -> String {
        let label = if object.kind.starts_with("kubernetes_") {
            &object.id
        } else {
            &object.name
        };
        let words: Vec<&str> = label
            .split(|letter: char| !letter.is_ascii_alphanumeric())
            .filter(|word| !word.is_empty())
            .collect();
        let name = words.join("_").to_lowercase();
        let lead = if name.starts_with(|first: char| first.is_ascii_alphabetic()) {
            ""
        } else {
            "object_"
        };
        let base = format!(
            "{}.{}",
            object.kind,
            format!("{lead}{}", &name[..name.len().min(60)]).trim_end_matches('_')
        );
        let number = self.numbers.entry(base.clone()).or_default();
        loop {
            *number += 1;
            let address = if *number == 1 {
                base.clone()
            } else {
                format!("{base}_{number}")
            };
            if self.taken.insert(address.clone()) {
                return address;
            }
        }
    }
}

pub struct Inventory {
    /// The unmanaged first.
    pub objects: Vec<Object>,
    pub names: Names,
    /// Each rule, with how many objects it covers.
    pub rules: Vec<(String, usize)>,
    pub notes: Vec<String>,
}

impl Inventory {
    pub fn new(
        mut objects: Vec<Object>,
        names: Names,
        rules: &[UnmanagedRule],
        today: Date,
    ) -> Inventory {
        let mut covered = vec![0; rules.len()];
        for object in objects
            .iter_mut()
            .filter(|object| object.status == ObjectStatus::Unmanaged)
        {
            let covers = |rule: &UnmanagedRule| {
                let terms = [
                    (&rule.name, &*object.name),
                    (&rule.id, &*object.id),
                    (&rule.resource_type, &*object.kind),
                ];
                !has_expired(rule.until, today)
                    && terms.iter().all(|(pattern, value)| {
                        pattern
                            .as_ref()
                            .is_none_or(|pattern| pattern.matches(value))
                    })
            };
            let covering: Vec<usize> = (0..rules.len())
                .filter(|&index| covers(&rules[index]))
                .collect();
            covering.iter().for_each(|&index| covered[index] += 1);
            if let Some(&first) = covering.first() {
                (object.status, object.note) =
                    (ObjectStatus::Acknowledged, rules[first].reason.clone());
            }
        }
        objects.sort_by(|a, b| {
            (a.status, &a.kind)
                .cmp(&(b.status, &b.kind))
                .then_with(|| text::natural_order(&a.id, &b.id))
        });
        let label = |rule: &UnmanagedRule| {
            format!(
                "{}{}",
                rule.label(),
                if has_expired(rule.until, today) {
                    ", which has expired,"
                } else {
                    ""
                }
            )
        };
        Inventory {
            objects,
            names,
            rules: rules.iter().map(label).zip(covered).collect(),
            notes: Vec::new(),
        }
    }

    pub fn count(&self, status: ObjectStatus) -> usize {
        self.objects
            .iter()
            .filter(|object| object.status == status)
            .count()
    }
}
