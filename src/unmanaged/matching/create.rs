//! A resource that a plan would create, with the arguments by which a live object could be it.

use std::collections::BTreeMap;

use super::resource::Attributes;
use crate::model::{Address, Value};
use crate::plan::Change;
use crate::provider::objects::known::NAME_DEFAULTS;
use crate::provider::objects::parts::PartType;
use crate::provider::objects::{family, kubernetes_family, template};
use crate::unmanaged::listed::{CloudScope, NAME_TAG};
use crate::unmanaged::object::Home;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PlannedArgument {
    /// Empty for `null`.
    Known(String),
    /// The code leaves it out, and the provider will choose.
    Unset,
    /// It is known only after apply.
    Unknown,
    Sensitive,
}

pub struct Create {
    /// As the plan has it. That of `home` has any secret hidden.
    pub address: String,
    pub home: Home,
    pub resource_type: String,
    pub family: String,
    pub arguments: Arguments,
    pub scope: CloudScope,
    /// For a type whose import id is not spelled as its family's is.
    pub import_id: Option<String>,
}

impl Create {
    pub fn new(change: &Change, home: Home) -> Create {
        let resource_type = Address::type_of(&change.address);
        let attributes = Attributes::new(resource_type, change.after.value);
        let mut create = Create {
            address: change.address.to_string(),
            home,
            resource_type: resource_type.to_owned(),
            family: family(resource_type).to_owned(),
            arguments: Arguments::of(&attributes),
            scope: attributes.scope(&Value::Absent),
            import_id: None,
        };

        if let Some(manifest) = attributes.manifest() {
            create.family = kubernetes_family(&manifest.kind).to_owned();
            create.import_id = manifest.import_id(resource_type);

            let fields = [
                ("kind", manifest.kind),
                ("name", manifest.name),
                ("namespace", manifest.namespace),
            ];
            for (field, value) in fields.into_iter().filter(|(_, value)| !value.is_empty()) {
                create.arguments.set(field, PlannedArgument::Known(value));
            }
        }

        for (name, mask) in change.after_unknown.members() {
            if mask.may_mark() {
                create.arguments.set(&name, PlannedArgument::Unknown);
            }
        }
        for (name, mask) in change.after.sensitive.members() {
            if mask.may_mark() {
                create.arguments.set(&name, PlannedArgument::Sensitive);
            }
        }
        create
    }

    /// The value of an argument, if it is known. One that is left out has its default.
    pub fn known(&self, name: &str) -> Option<&str> {
        let default = || {
            let mut defaults = NAME_DEFAULTS.iter();
            let found = defaults.find(|(own_type, argument, _)| {
                *own_type == self.resource_type && *argument == name
            });
            found.map(|(.., value)| *value)
        };

        match self.arguments.0.get(name)? {
            PlannedArgument::Known(value) if value.is_empty() => default().or(Some("")),
            PlannedArgument::Known(value) => Some(value),
            PlannedArgument::Unset => default(),
            PlannedArgument::Unknown | PlannedArgument::Sensitive => None,
        }
    }
}

/// A resource's top-level values as text, and its Name tag.
pub struct Arguments(BTreeMap<String, PlannedArgument>);

/// Why an import id cannot be spelled, with the argument that is at fault.
pub enum Unspelled {
    Unset(&'static str),
    Unknown(&'static str),
    Sensitive(&'static str),
}

impl Arguments {
    pub fn of(attributes: &Attributes) -> Arguments {
        let mut arguments = Arguments(BTreeMap::new());

        for (name, raw) in &attributes.members {
            let value = raw.value();
            if let Some(text) = as_text(&value) {
                arguments.set(name, PlannedArgument::Known(text));
            } else if let ("tags" | "tags_all", Some(tag)) = (&**name, value.get("Name").as_str()) {
                arguments.set(NAME_TAG, PlannedArgument::Known(tag.to_owned()));
            }
        }
        arguments
    }

    pub fn set(&mut self, name: &str, argument: PlannedArgument) {
        self.0.insert(name.to_owned(), argument);
    }

    pub fn unknown(&self) -> Vec<String> {
        let unknown = self
            .0
            .iter()
            .filter(|(_, argument)| **argument == PlannedArgument::Unknown);
        unknown.map(|(name, _)| name.clone()).collect()
    }

    /// The import id of a part with these arguments, whose parent has the import id `parent`.
    pub fn import_id(&self, part: &PartType, parent: &str) -> Result<String, Unspelled> {
        let value_of = |name| match self.0.get(name) {
            _ if name == "parent" && !parent.is_empty() => Ok(parent),
            Some(PlannedArgument::Known(value)) if !value.is_empty() => Ok(value.as_str()),
            Some(PlannedArgument::Unknown) => Err(Unspelled::Unknown(name)),
            Some(PlannedArgument::Sensitive) => Err(Unspelled::Sensitive(name)),
            _ => Err(Unspelled::Unset(name)),
        };

        let mut spelled = Err(Unspelled::Unset(part.parent_argument));
        for import_id in &part.import_ids {
            spelled = template::fill(import_id, value_of);
            if !matches!(spelled, Err(Unspelled::Unset(_))) {
                break;
            }
        }
        spelled
    }
}

/// A value as an import id has it. Maps and blocks are in none.
fn as_text(value: &Value) -> Option<String> {
    match value {
        Value::Null => Some(String::new()),
        Value::List(elements) => {
            let texts: Option<Vec<&str>> = elements.iter().map(Value::scalar).collect();
            Some(texts?.join("_"))
        }
        other => other.scalar().map(str::to_owned),
    }
}
