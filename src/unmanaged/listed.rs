//! A live object as a listing has it, with all that can tell which resource it is. It may hold a secret.

use std::borrow::Cow;

use super::object::Import;

/// The field of a clue that is a `Name` tag. No argument can be called this.
pub const NAME_TAG: &str = "Name tag";

/// An argument, and the value that the object has for it.
pub type Clue = (Cow<'static, str>, String);

#[derive(Clone, Debug, Default)]
pub struct ListedObject {
    /// Terraform's type where that is known, and otherwise the listing's own word.
    pub kind: String,
    pub listed_kind: String,
    /// The [`family`](crate::provider::objects::family) of the types that can manage it.
    pub family: Option<Cow<'static, str>>,
    /// Where several types manage such objects, and the listing does not say which one this needs.
    pub possible_types: Vec<&'static str>,
    pub id: String,
    pub name: String,
    pub import: Option<Import>,
    /// Why nobody is expected to manage it.
    pub built_in: Option<String>,

    /// The keys under which a state may have it.
    pub keys: Vec<String>,
    /// The naming fields of its resource identity, if the listing gave one.
    pub identity_fields: Vec<String>,
    pub scope: CloudScope,
    /// The Google service that has it, which its key does not say.
    pub service: String,

    /// The arguments that together name it. One may be an id that the cloud made up.
    pub names: Vec<Clue>,
    /// What an object with a made-up id may be known by all the same, such as its Name tag.
    pub marks: Vec<Clue>,
    /// For a part that its parent can hold inline, the other arguments that the listing gives.
    pub arguments: Vec<Clue>,
}

impl ListedObject {
    pub fn import_id(&self) -> Option<&str> {
        match &self.import {
            Some(Import::Id(id)) => Some(id),
            // An identity of one field is the import id too.
            Some(Import::Identity(_)) if self.identity_fields.len() == 1 => Some(&self.id),
            _ => None,
        }
    }

    /// Its type, and each that it may have.
    pub fn types(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&*self.kind).chain(self.possible_types.iter().copied())
    }

    /// The value that the listing gives for one of its arguments.
    pub fn argument(&self, name: &str) -> Option<&str> {
        let mut known = self.names.iter().chain(&self.arguments);
        let (_, value) = known.find(|(field, _)| field == name)?;
        Some(value)
    }

    /// Takes in what another listing says of the same object.
    pub fn absorb(&mut self, other: ListedObject) {
        self.built_in = self.built_in.take().or(other.built_in);
        self.arguments.extend(other.arguments);
        self.keys.extend(other.keys);
        self.keys.sort();
        self.keys.dedup();

        for mark in other.marks {
            if !self.marks.iter().any(|(field, _)| *field == mark.0) {
                self.marks.push(mark);
            }
        }
        if self.identity_fields.is_empty() && !other.identity_fields.is_empty() {
            self.identity_fields = other.identity_fields;
        }
        if !self.possible_types.is_empty() && other.possible_types.is_empty() {
            self.possible_types.clear();
            self.kind = other.kind;
        }
    }
}

/// Where an object is. A resource that is somewhere else is another object. Each field is empty if unknown.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CloudScope {
    /// An AWS account or an Azure subscription.
    pub account: String,
    pub region: String,
    pub uid: String,
}

impl CloudScope {
    /// Whether the two agree in every field that both know.
    pub fn allows(&self, other: &CloudScope) -> bool {
        let agree =
            |ours: &str, theirs: &str| ours.is_empty() || theirs.is_empty() || ours == theirs;

        agree(&self.account, &other.account)
            && agree(&self.region, &other.region)
            && agree(&self.uid, &other.uid)
    }
}

/// What follows the last `/` or `:`.
pub fn last_part(id: &str) -> &str {
    let mut parts = id.trim_end_matches('/').rsplit(['/', ':']);
    parts.next().unwrap_or(id)
}
