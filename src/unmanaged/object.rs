//! A live object as reports have it: with its status, and safe to print.

use crate::filter::{Field, Filterable};
use crate::hcl::write::{self, Layout};
use crate::model::{Value, text};
use crate::secrets::SafeText;

crate::model::words! {
    /// How a live object relates to the state, most urgent first.
    ///
    /// An implied object is in no listing. It is a part that the plan would create, such as a
    /// policy, of an object that exists and is in no state. So it probably exists too.
    pub enum ObjectStatus { Unmanaged, Implied, Importing, Acknowledged, BuiltIn, Managed }
}

/// What an import block needs.
#[derive(Clone, Debug, PartialEq)]
pub enum Import {
    Id(String),
    Identity(Value<'static>),
}

impl Import {
    pub fn block(&self, address: &str) -> String {
        let arguments = match self {
            Import::Id(id) => format!("to = {address}\n  id = {}", text::hcl_string(id)),
            Import::Identity(identity) => {
                let identity = write::value(identity, Layout::OneLine);
                format!("to       = {address}\n  identity = {identity}")
            }
        };
        format!("import {{\n  {arguments}\n}}\n")
    }
}

/// A resource instance that the code has already, and that the plan would create.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Home {
    /// Empty for a stack that has no name.
    pub stack: String,
    /// With its module calls and keys, as an import block's `to` needs it.
    pub address: SafeText,
}

impl Home {
    /// The address, after its stack's name if that has one.
    pub fn label(&self) -> String {
        label(&self.stack, &self.address)
    }
}

pub(super) fn label(stack: &str, address: &str) -> String {
    if stack.is_empty() {
        return address.to_owned();
    }
    format!("{stack}: {address}")
}

#[derive(Clone, Debug)]
pub struct Object {
    /// Terraform's type where that is known, and otherwise the listing's own word.
    pub kind: String,
    /// The listing's own word for its kind, such as `ssm:parameter`.
    pub listed_kind: String,
    pub id: SafeText,
    /// Its name, or else its Name tag, or else the last part of its id.
    pub name: SafeText,
    /// What imports it, unless it must not be imported or the spelling is not known. See [`Object::why_withheld`].
    pub import: Option<Import>,
    /// In place of `import`, where only reading the object shows whether other code owns it.
    pub import_to_read: Option<Import>,
    pub status: ObjectStatus,
    /// The resource that has it or would create it, after its stack's name.
    pub address: String,
    /// Why it has its status, or why it has no import block.
    pub note: String,
    /// Where the code has it already. It then needs an import block to there, and no new code.
    pub home: Option<Home>,
    /// For an implied object, the id of the listed one that it is a part of.
    pub part_of: Option<SafeText>,
}

impl Object {
    /// An object that nothing is known to have.
    pub fn unmanaged(kind: &str, id: SafeText, name: SafeText, import: Option<Import>) -> Object {
        Object {
            kind: kind.to_owned(),
            listed_kind: String::new(),
            id,
            name,
            import,
            import_to_read: None,
            status: ObjectStatus::Unmanaged,
            address: String::new(),
            note: String::new(),
            home: None,
            part_of: None,
        }
    }

    /// Whether it is in no state, and nothing says that it should stay so.
    pub fn wants_importing(&self) -> bool {
        matches!(self.status, ObjectStatus::Unmanaged | ObjectStatus::Implied)
    }

    /// Why it has no `import`.
    pub fn why_withheld(&self) -> &str {
        if self.note.is_empty() {
            return "its Terraform type or the spelling of its import id is not known";
        }
        &self.note
    }

    /// An import block for it, or why there is none.
    pub fn import_block(&self, address: &str) -> Result<String, &str> {
        match &self.import {
            Some(import) => Ok(import.block(address)),
            None => Err(self.why_withheld()),
        }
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
