//! Which listed objects a resource in the state manages.
//!
//! A resource and an object meet by a whole id, never by a shared name or prefix. That is not
//! enough, since a policy often has the id of what it is a policy on. So the types must agree too,
//! and where the object's type is not known, the id must be the resource's own.

use rustc_hash::{FxHashMap, FxHashSet};

use super::code::Code;
use super::resource::Attributes;
use crate::model::{Address, Value};
use crate::provider::objects::known::{
    BORROWING_TYPES, GENERIC_TYPES, HOLDINGS, Hold, ID_ATTRIBUTES, NAME_ATTRIBUTES,
    POLICY_ATTRIBUTE, each, texts_at,
};
use crate::provider::objects::parts::Part;
use crate::provider::objects::{family, known_family};
use crate::unmanaged::key;
use crate::unmanaged::listed::{Listed, Scope};

/// How a resource relates to an object. Where several resources do, the strongest tie counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tie {
    /// It has the object's id as its own, but is of a type that is not known to manage such objects.
    Perhaps,
    /// The platform made the object for it.
    Default,
    /// The object is inside it, as a root volume is in an instance.
    Holds,
    Manages,
}

/// The listed objects, by all that a state can know them by.
pub struct Directory {
    by_key: FxHashMap<String, Vec<usize>>,
    /// For each family, the sets of naming fields that its listed identities have.
    identities: FxHashMap<String, FxHashSet<Vec<String>>>,
}

/// A resource of the state.
pub struct Stored<'r, 'a> {
    pub address: &'r Address<'a>,
    pub attributes: &'r Attributes<'a>,
    pub identity: &'r Value<'a>,
    pub scope: &'r Scope,
}

impl Directory {
    pub fn new(objects: &mut [Listed]) -> Directory {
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
    pub fn ties(&self, objects: &[Listed], resource: &Stored, code: &Code) -> Vec<(usize, Tie)> {
        let attributes = resource.attributes;
        let own_family = family(attributes.resource_type);
        let mut ties = Vec::new();

        let mut visit = |key: &str, scope: &Scope, tie_to: &dyn Fn(&Listed) -> Option<Tie>| {
            for &index in self.by_key.get(key).into_iter().flatten() {
                if objects[index].scope.allows(scope) {
                    ties.extend(tie_to(&objects[index]).map(|tie| (index, tie)));
                }
            }
        };

        for id in own_ids(attributes) {
            visit(&key::of_id(&id), resource.scope, &|object| {
                tie_by_id(attributes, &id, object)
            });
        }
        for key in self.keys_within_family(resource) {
            visit(&key, resource.scope, &|object| {
                (object.family.as_deref() == Some(own_family)).then_some(Tie::Manages)
            });
        }

        if let Some(manifest) = attributes.manifest() {
            let key = key::of_kubernetes(&manifest.kind, &manifest.namespace, &manifest.name);
            let scope = Scope {
                uid: manifest.uid,
                ..Scope::default()
            };
            visit(&key, &scope, &|_| Some(Tie::Manages));
            visit(&scope.uid, &scope, &|_| Some(Tie::Manages));
        }

        for (id, held_family, tie) in held_ids(resource, code) {
            let tie_to = |object: &Listed| {
                let family = object.family.as_deref();
                family
                    .is_none_or(|family| family == held_family)
                    .then_some(tie)
            };

            // A whole id may be in another region, as a table's replica is.
            visit(&key::of_id(&id), &Scope::default(), &tie_to);
            visit(&key::within(held_family, &id), resource.scope, &tie_to);
        }
        ties
    }

    /// The keys that count only for objects of the resource's own family.
    fn keys_within_family(&self, resource: &Stored) -> Vec<String> {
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
fn tie_by_id(attributes: &Attributes, id: &str, object: &Listed) -> Option<Tie> {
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
        known_family(resource_type).is_some() || Part::of(resource_type).is_some();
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
        || Part::of(resource_type).is_some_and(Part::shares_its_parents_id)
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

/// The ids of other objects that are inside a resource, each with its family and its tie.
fn held_ids(resource: &Stored, code: &Code) -> Vec<(String, &'static str, Tie)> {
    let mut ids = Vec::new();

    for &(resource_type, path, held_family, hold) in HOLDINGS {
        if resource_type != resource.attributes.resource_type {
            continue;
        }
        let (attribute, rest) = path.split_once('.').unwrap_or((path, ""));
        let value = resource.attributes.get(attribute);
        let is_declared = || code.declares(resource.address, attribute);

        for element in each(&value) {
            let outlives_it = *element.get("delete_on_termination") == Value::Bool(false);
            let tie = match hold {
                Hold::AsDefault => Tie::Default,
                Hold::IfDeclared if !is_declared() => continue,
                Hold::IfDeclaredOrLaunched if outlives_it && !is_declared() => continue,
                _ => Tie::Holds,
            };
            ids.extend(
                texts_at(element, rest)
                    .into_iter()
                    .map(|id| (id, held_family, tie)),
            );
        }
    }
    ids
}
