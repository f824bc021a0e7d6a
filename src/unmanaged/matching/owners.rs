//! Which listed objects a resource in the state manages.
//!
//! A resource and an object meet by a whole id, never by a shared name or prefix. That is not
//! enough, since a policy often has the id of what it is a policy on. So the types must agree too,
//! and where the object's type is not known, the id must be the resource's own.

use rustc_hash::{FxHashMap, FxHashSet};

use super::resource::{Attributes, KubernetesObject};
use crate::model::{Address, Value};
use crate::provider::objects::holdings::{Hold, Holding, each, texts_at};
use crate::provider::objects::known::{
    BORROWING_TYPES, GENERIC_TYPES, ID_ATTRIBUTES, NAME_ATTRIBUTES, POLICY_ATTRIBUTE,
};
use crate::provider::objects::parts::PartType;
use crate::provider::objects::{family, known_family};
use crate::unmanaged::code::{Declaration, StackCode};
use crate::unmanaged::key;
use crate::unmanaged::listed::{CloudScope, ListedObject};

/// How a resource relates to an object. Where several resources do, the strongest tie counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tie {
    /// The object is inside it if its code has a `dynamic` block for it, and that code is not at hand.
    PerhapsHolds,
    /// It has the object's id as its own, but is of a type that is not known to manage such objects.
    Perhaps,
    /// The platform made the object for it.
    Default,
    /// The object is inside it, as a root volume is in an instance.
    Holds,
    Manages,
}

impl Tie {
    /// Whether the object is in the state through this resource.
    pub fn manages(self) -> bool {
        matches!(self, Tie::Holds | Tie::Manages)
    }

    pub fn strength(self) -> u8 {
        match self {
            Tie::PerhapsHolds => 0,
            Tie::Perhaps => 1,
            Tie::Default => 2,
            Tie::Holds => 3,
            Tie::Manages => 4,
        }
    }
}

/// The listed objects, by all that a state can know them by.
pub struct Directory {
    by_key: FxHashMap<String, Vec<usize>>,
    /// For each family, the sets of naming fields that its listed identities have.
    identities: FxHashMap<String, FxHashSet<Vec<String>>>,
}

/// A resource of the state.
pub struct ParsedResource<'r, 'a> {
    pub address: &'r Address<'a>,
    pub attributes: &'r Attributes<'a>,
    pub identity: &'r Value<'a>,
    pub scope: &'r CloudScope,
}

impl Directory {
    /// Takes the objects' keys, which nothing else needs.
    pub fn new(objects: &mut [ListedObject]) -> Directory {
        let mut by_key: FxHashMap<String, Vec<usize>> = FxHashMap::default();
        let mut identities: FxHashMap<String, FxHashSet<_>> = FxHashMap::default();

        for (index, object) in objects.iter_mut().enumerate() {
            for key in std::mem::take(&mut object.keys) {
                by_key.entry(key).or_default().push(index);
            }
            if let Some(family) = &object.family
                && !object.identity_fields.is_empty()
            {
                let known = identities.entry(family.to_string()).or_default();
                known.insert(object.identity_fields.clone());
            }
        }
        Directory { by_key, identities }
    }

    /// The objects that a resource has a tie to, by their places in `objects`.
    pub fn ties(
        &self,
        objects: &[ListedObject],
        resource: &ParsedResource,
        code: &StackCode,
    ) -> Vec<(usize, Tie)> {
        let attributes = resource.attributes;
        let own_family = family(attributes.resource_type);
        let mut ties = Vec::new();

        for id in own_ids(attributes) {
            for index in self.find(objects, &key::of_id(&id), resource.scope) {
                if let Some(tie) = tie_by_id(attributes, &id, &objects[index]) {
                    ties.push((index, tie));
                }
            }
        }

        for key in self.keys_within_family(resource) {
            for index in self.find(objects, &key, resource.scope) {
                if objects[index].family.as_deref() == Some(own_family) {
                    ties.push((index, Tie::Manages));
                }
            }
        }

        if let Some(manifest) = attributes.manifest() {
            for index in self.find_in_cluster(objects, manifest) {
                ties.push((index, Tie::Manages));
            }
        }

        for held in held_ids(resource, code) {
            for index in self.find_held(objects, &held, resource.scope) {
                ties.push((index, held.tie));
            }
        }
        ties
    }

    /// The places of the objects that have this key and may be in this scope.
    fn find(&self, objects: &[ListedObject], key: &str, scope: &CloudScope) -> Vec<usize> {
        let mut indexes = self.by_key.get(key).cloned().unwrap_or_default();
        indexes.retain(|&index| objects[index].scope.allows(scope));
        indexes
    }

    fn find_in_cluster(&self, objects: &[ListedObject], manifest: KubernetesObject) -> Vec<usize> {
        let key = key::of_kubernetes(&manifest.kind, &manifest.namespace, &manifest.name);
        let scope = CloudScope {
            uid: manifest.uid,
            ..CloudScope::default()
        };

        let mut indexes = self.find(objects, &key, &scope);
        indexes.extend(self.find(objects, &scope.uid, &scope));
        indexes
    }

    fn find_held(&self, objects: &[ListedObject], held: &HeldId, scope: &CloudScope) -> Vec<usize> {
        // A whole id may be in another region, as a table's replica is.
        let mut indexes = self.find(objects, &key::of_id(&held.id), &CloudScope::default());
        indexes.extend(self.find(objects, &key::within(held.family, &held.id), scope));

        indexes.retain(|&index| {
            let family = objects[index].family.as_deref();
            family.is_none_or(|family| family == held.family)
        });
        indexes
    }

    /// The keys that count only for objects of the resource's own family.
    fn keys_within_family(&self, resource: &ParsedResource) -> Vec<String> {
        let attributes = resource.attributes;
        let own_family = family(attributes.resource_type);
        let mut keys = Vec::new();

        keys.extend(attributes.text("id").map(|id| key::within(own_family, &id)));

        // Where Google lists an asset under its project's number, `name` has that spelling.
        let name = attributes.text("name");
        keys.extend(name.filter(|name| name.starts_with("projects/")));

        for fields in self.identities.get(own_family).into_iter().flatten() {
            keys.extend(key::of_identity(own_family, fields, |field| {
                let stored = resource.identity.get(field).scalar();
                stored.map(str::to_owned).or_else(|| attributes.text(field))
            }));
        }
        keys
    }
}

/// The values that a resource may have as its own id.
fn own_ids(attributes: &Attributes) -> Vec<String> {
    let mut ids = Vec::new();

    for (name, raw) in &attributes.members {
        let is_id = ID_ATTRIBUTES.contains(&&**name)
            || (name.ends_with("_arn") || name.ends_with("_id"))
                && is_named_after(name, attributes.resource_type);

        if is_id && let Some(id) = raw.value().as_str() {
            ids.push(id.to_owned());
        }
    }
    ids.dedup();
    ids
}

/// Whether an attribute is about the resource itself, as `key_pair_id` is in `aws_key_pair` and
/// `cluster_arn` in `aws_msk_cluster`. In `aws_msk_cluster_policy`, it is about another object.
fn is_named_after(attribute: &str, resource_type: &str) -> bool {
    let endings = ["_arn", "_id", "_identifier", "_name"];
    let stem = endings
        .iter()
        .find_map(|ending| attribute.strip_suffix(ending));
    let stem = stem.unwrap_or(attribute);

    let after_provider = resource_type.split_once('_').map_or("", |(_, rest)| rest);
    let after_service = after_provider.split_once('_').map(|(_, rest)| rest);
    after_provider == stem || after_service == Some(stem)
}

/// The tie of a resource that has `id` to an object that has it too.
fn tie_by_id(attributes: &Attributes, id: &str, object: &ListedObject) -> Option<Tie> {
    let resource_type = attributes.resource_type;
    let is_generic = GENERIC_TYPES
        .iter()
        .any(|start| resource_type.starts_with(start));

    if object.family.as_deref() == Some(family(resource_type)) {
        return Some(Tie::Manages);
    }
    if is_borrowed(attributes, id) {
        return None;
    }
    if is_generic || object.family.is_none() && is_of_service(attributes, &object.service) {
        return Some(Tie::Manages);
    }

    let is_something_else =
        known_family(resource_type).is_some() || PartType::of(resource_type).is_some();
    (!is_something_else).then_some(Tie::Perhaps)
}

/// Whether `id` is that of another object, which the resource only configures.
///
/// Such a resource has an argument that names the object, and so has the id twice.
fn is_borrowed(attributes: &Attributes, id: &str) -> bool {
    let resource_type = attributes.resource_type;
    if known_family(resource_type).is_some() {
        return false;
    }
    if BORROWING_TYPES.contains(&resource_type)
        || PartType::of(resource_type).is_some_and(PartType::shares_its_parents_id)
    {
        return true;
    }

    let key = key::of_id(id);
    attributes.members.iter().any(|(name, raw)| {
        let is_about_itself = ID_ATTRIBUTES.contains(&&**name)
            || NAME_ATTRIBUTES.contains(&&**name)
            || is_named_after(name, resource_type);
        let repeats_id = || {
            raw.text().starts_with('"')
                && raw.value().as_str().map(key::of_id).as_ref() == Some(&key)
        };
        name == POLICY_ATTRIBUTE || !is_about_itself && repeats_id()
    })
}

/// Whether a resource is of this Google service. Two services can have objects of one relative name.
fn is_of_service(attributes: &Attributes, service: &str) -> bool {
    let link = attributes.text("self_link").unwrap_or_default();
    let type_as_one_word = attributes.resource_type.replace('_', "");

    link.contains(service) || type_as_one_word.contains(service.trim_start_matches("cloud"))
}

/// The id of another object that a resource has inside it.
struct HeldId {
    id: String,
    family: &'static str,
    tie: Tie,
}

fn held_ids(resource: &ParsedResource, code: &StackCode) -> Vec<HeldId> {
    let mut ids = Vec::new();

    for holding in Holding::of(resource.attributes.resource_type) {
        let (attribute, rest) = holding.path.split_once('.').unwrap_or((holding.path, ""));
        let value = resource.attributes.get(attribute);

        for element in each(&value) {
            let outlives_it = *element.get("delete_on_termination") == Value::Bool(false);
            let tie = match holding.hold {
                Hold::AsDefault => Tie::Default,
                Hold::Always => Tie::Holds,
                Hold::IfDeclaredOrLaunched if !outlives_it => Tie::Holds,
                Hold::IfDeclared | Hold::IfDeclaredOrLaunched => {
                    match code.declaration(resource.address, attribute) {
                        Declaration::Present => Tie::Holds,
                        Declaration::Unseen => Tie::PerhapsHolds,
                        Declaration::Absent => continue,
                    }
                }
            };

            for id in texts_at(element, rest) {
                ids.push(HeldId {
                    id,
                    family: holding.family,
                    tie,
                });
            }
        }
    }
    ids
}
