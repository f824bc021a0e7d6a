//! Finding listed objects in the state: by resource identity, else by id, ARN, self link or uid.
//! A shared name or prefix is no match.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Import, Listed, Names, Object, ObjectStatus, Whereabouts};
use crate::diff::respelling::relative_link;
use crate::model::{Address, Raw, Value};
use crate::plan::Mode;
use crate::provider::objects::{ATTACHMENT_ENDINGS, KUBERNETES_KINDS, SCOPE_FIELDS, TYPE_ALIASES};
use crate::secrets::Redactor;
use crate::triage::Analysis;

/// The spellings under which objects and resources meet.
pub struct Key;

impl Key {
    pub fn is_azure(id: &str) -> bool {
        id.get(.."/subscriptions/".len())
            .is_some_and(|start| start.eq_ignore_ascii_case("/subscriptions/"))
    }

    /// Only Azure's ids ignore letter case.
    pub fn id(id: &str) -> String {
        if Key::is_azure(id) {
            id.to_lowercase()
        } else {
            relative_link(id).trim_end_matches(":*").to_owned()
        }
    }

    pub fn kubernetes(kind: &str, namespace: &str, name: &str) -> String {
        ["", kind, namespace, name].join("\n")
    }

    pub fn identity(
        resource_type: &str,
        fields: &[String],
        value_of: impl Fn(&str) -> Option<String>,
    ) -> Option<String> {
        fields.iter().try_fold(family(resource_type), |key, field| {
            Some(format!("{key}\n{field}={}", Key::id(&value_of(field)?)))
        })
    }
}

/// The fields of an identity that say which object it is.
pub fn naming_fields(identity: &Value) -> Vec<String> {
    identity
        .members()
        .iter()
        .map(|(field, _)| field.to_string())
        .filter(|field| !SCOPE_FIELDS.contains(&&**field))
        .collect()
}

/// One name for all the types that manage the same kind of object.
fn family(resource_type: &str) -> String {
    let versioned = resource_type.rsplit_once("_v").filter(|(_, version)| {
        version.starts_with(['1', '2']) && resource_type.starts_with("kubernetes_")
    });
    let plain = versioned
        .map_or(resource_type, |(name, _)| name)
        .replacen("_default_", "_", 1);
    TYPE_ALIASES
        .iter()
        .find(|(alias, _)| *alias == plain)
        .map_or(plain, |(_, name)| (*name).to_owned())
}

pub struct Matcher {
    objects: Vec<Object>,
    by_key: FxHashMap<String, Vec<usize>>,
    /// The sets of naming fields that listed identities of each family have.
    identities: FxHashMap<String, FxHashSet<Vec<String>>>,
    names: Names,
}

impl Matcher {
    pub fn new(listed: Vec<Listed>) -> Matcher {
        let mut objects = redacted(listed, &Redactor::default());
        let (mut by_key, mut identities) = (
            FxHashMap::<_, Vec<_>>::default(),
            FxHashMap::<_, FxHashSet<_>>::default(),
        );
        for (index, object) in objects.iter_mut().enumerate() {
            std::mem::take(&mut object.keys)
                .into_iter()
                .for_each(|key| by_key.entry(key).or_default().push(index));
            if let Some(Import::Identity(identity)) = &object.import {
                identities
                    .entry(family(&object.kind))
                    .or_default()
                    .insert(naming_fields(identity));
            }
        }
        Matcher {
            objects,
            by_key,
            identities,
            names: Names::default(),
        }
    }

    /// Marks the objects that this stack has, or is about to import.
    pub fn add_stack(&mut self, stack: &str, analysis: &Analysis) {
        let plan = analysis.plans.main();
        let changes = plan
            .changes
            .iter()
            .filter(|change| change.mode == Mode::Managed);
        let importing: FxHashSet<&str> = changes
            .clone()
            .filter(|change| change.uncommon().importing.is_some())
            .map(|change| &*change.address)
            .collect();
        let mut resources: Vec<(&str, Raw, Raw)> = changes
            .map(|change| (&*change.address, change.before.value, change.identity))
            .collect();
        // Only the stored state has what a partial or refresh-only plan leaves out.
        let planned: FxHashSet<&str> = resources.iter().map(|(address, ..)| *address).collect();
        let stored = plan
            .prior_state
            .iter()
            .filter(|stored| stored.mode == Mode::Managed && !planned.contains(&*stored.address));
        resources
            .extend(stored.map(|stored| (&*stored.address, stored.values.value, stored.identity)));
        let matched = resources
            .par_iter()
            .with_min_len(256)
            .map(|(address, values, identity)| self.objects_of(address, *values, *identity));
        for ((address, ..), found) in resources.iter().zip(matched.collect::<Vec<_>>()) {
            self.names
                .taken
                .insert(Address::parse(address).unkeyed.to_owned());
            for index in found {
                let (object, shown) =
                    (&mut self.objects[index], analysis.redactor.address(address));
                object.status = if importing.contains(address) {
                    ObjectStatus::Importing
                } else {
                    ObjectStatus::Managed
                };
                (object.address, object.note) = (
                    if stack.is_empty() {
                        shown.to_string()
                    } else {
                        format!("{stack}: {shown}")
                    },
                    String::new(),
                );
            }
        }
        self.names.taken.extend(
            analysis
                .config
                .usable()
                .and_then(|config| config.module(""))
                .into_iter()
                .flat_map(|root| root.managed())
                .map(|(name, _)| name.clone()),
        );
        self.objects = redacted(std::mem::take(&mut self.objects), &analysis.redactor);
    }

    fn objects_of(&self, address: &str, values: Raw, identity: Raw) -> Vec<usize> {
        let (resource_type, members, identity) = (
            Address::parse(address).resource_type(),
            values.members(),
            identity.value(),
        );
        let attribute = |name: &str| {
            members
                .iter()
                .find(|(key, _)| key == name)
                .map_or(Value::Absent, |(_, raw)| raw.value())
        };
        let text = |name: &str| {
            identity
                .get(name)
                .scalar()
                .map(str::to_owned)
                .or_else(|| attribute(name).scalar().map(str::to_owned))
                .filter(|text| !text.is_empty())
        };
        let own_family = family(resource_type);
        let (kubernetes_key, uid) = kubernetes_key(&own_family, &attribute).unzip();
        let arn = text("arn").unwrap_or_default();
        let arn_part = |index: usize| arn.split(':').nth(index).unwrap_or_default().to_owned();
        let scope = Whereabouts {
            account: text("account_id").unwrap_or(arn_part(4)),
            region: text("region").unwrap_or(arn_part(3)),
            uid: uid.unwrap_or_default(),
        };
        let ids = ["id", "arn", "self_link", "uid"]
            .into_iter()
            .filter_map(|name| attribute(name).as_str().map(Key::id))
            .chain([scope.uid.clone()]);
        let identities = self
            .identities
            .get(&own_family)
            .into_iter()
            .flatten()
            .filter_map(|fields| Key::identity(resource_type, fields, text));
        let is_attachment = ATTACHMENT_ENDINGS
            .iter()
            .any(|ending| resource_type.ends_with(ending));
        let is_same = |object: &Object, by_name: bool| {
            let has_type = object.kind.contains('_') && !object.kind.contains(['/', ':']);
            object.scope.allows(&scope)
                && (by_name
                    || if has_type {
                        family(&object.kind) == own_family
                    } else {
                        !is_attachment
                    })
        };
        let keys = ids
            .chain(identities)
            .map(|key| (key, false))
            .chain(kubernetes_key.map(|key| (key, true)));
        keys.flat_map(|(key, by_name)| {
            self.by_key
                .get(&key)
                .into_iter()
                .flatten()
                .copied()
                .filter(move |&index| is_same(&self.objects[index], by_name))
        })
        .collect()
    }

    pub fn finish(self) -> (Vec<Object>, Names) {
        (self.objects, self.names)
    }
}

fn redacted(objects: Vec<Object<impl AsRef<str> + Send>>, redactor: &Redactor) -> Vec<Object> {
    objects
        .into_par_iter()
        .with_min_len(1024)
        .map(|object| object.redacted(redactor))
        .collect()
}

/// A Kubernetes resource's key and uid.
fn kubernetes_key<'a>(
    own_family: &str,
    attribute: &dyn Fn(&str) -> Value<'a>,
) -> Option<(String, String)> {
    let (kind, metadata) = match own_family {
        "kubernetes_manifest" => {
            let manifest = Some(attribute("object"))
                .filter(Value::is_map)
                .unwrap_or_else(|| attribute("manifest"));
            (
                manifest.get("kind").as_str()?.to_owned(),
                manifest.get("metadata").clone(),
            )
        }
        "kubectl_manifest" => {
            let fields = ["name", "namespace", "uid"].map(|field| (field.into(), attribute(field)));
            (
                attribute("kind").as_str()?.to_owned(),
                Value::map(fields.into()),
            )
        }
        _ => {
            let (kind, _) = KUBERNETES_KINDS.iter().find(|(_, known)| {
                known
                    .strip_prefix(own_family)
                    .is_some_and(|rest| matches!(rest, "_v1" | "_v2"))
            })?;
            (
                (*kind).to_owned(),
                attribute("metadata").at(Some(0)).clone(),
            )
        }
    };
    let text = |field: &str| metadata.get(field).as_str().unwrap_or_default();
    Some((
        Key::kubernetes(&kind, text("namespace"), text("name")),
        text("uid").to_owned(),
    ))
}
