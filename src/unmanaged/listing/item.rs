//! One item of a listing: its type, its import id, and what a plan would know it by.

use super::built_in;
use crate::model::{Raw, Value};
use crate::provider::arn::Arn;
use crate::provider::objects::known::{GENERATED_IDS, KUBERNETES_KINDS};
use crate::provider::objects::kubernetes_family;
use crate::provider::objects::shapes::{self, Recognised};
use crate::unmanaged::key;
use crate::unmanaged::listed::{CloudScope, ListedObject, NAME_TAG, last_part};
use crate::unmanaged::object::Import;

/// The object that an item stands for, if it has a known shape.
///
/// `list_kind` is the kind of a Kubernetes item that does not say its own.
pub fn of_json(item: Raw, list_kind: &str) -> Option<ListedObject> {
    if item.text().starts_with('"') {
        return Some(of_id(item.value().as_str()?, &Value::Absent));
    }

    // A Secret's data and the like are never even parsed.
    const UNREAD: &[&str] = &["data", "stringData", "spec", "status", "properties"];
    let mut members = item.members();
    members.retain(|(key, _)| !UNREAD.contains(&&**key));
    let members = members.into_iter().map(|(key, raw)| (key, raw.value()));
    let item = Value::map(members.collect());
    let text = |key: &str| item.get(key).as_str();

    if let Some(arn) = text("ResourceARN").or(text("Arn")) {
        return Some(of_id(arn, aws_tags(&item)));
    }
    if let (Some(asset_type), Some(name)) = (text("assetType"), text("name")) {
        return Some(google(asset_type, name, item.get("labels")));
    }
    if item.get("metadata").is_map() {
        return kubernetes(&item, text("kind").unwrap_or(list_kind));
    }

    let id = text("id").filter(|id| key::is_azure(id))?;
    let mut object = azure(id, item.get("tags"));
    // On a disk, `managedBy` only names the machine that it is attached to.
    if !item.get("managedBy").is_empty() && object.kind != "azurerm_managed_disk" {
        object.built_in = Some("another Azure resource owns it".to_owned());
    }
    Some(object)
}

/// An AWS item's tags. Resource Explorer has them among its properties.
fn aws_tags<'v, 'a>(item: &'v Value<'a>) -> &'v Value<'a> {
    let mut properties = item.get("Properties").elements().iter();

    match properties.find(|property| property.get("Name").as_str() == Some("tags")) {
        Some(property) => property.get("Data"),
        None => item.get("Tags"),
    }
}

/// The object that an ARN, an Azure id, a Google asset name or any other id stands for.
pub fn of_id(id: &str, tags: &Value) -> ListedObject {
    if let Some(arn) = Arn::parse(id) {
        aws(id, arn, tags)
    } else if key::is_azure(id) {
        azure(id, tags)
    } else if google_halves(id).is_some() {
        google("", id, tags)
    } else {
        described("", id, None, tags)
    }
}

/// The object with this id, in all that is the same for every cloud.
fn described(
    listed_kind: &str,
    id: &str,
    recognised: Option<Recognised>,
    tags: &Value,
) -> ListedObject {
    let mut object = ListedObject {
        kind: listed_kind.to_owned(),
        listed_kind: listed_kind.to_owned(),
        id: id.to_owned(),
        name: last_part(id.trim_end_matches(":*")).to_owned(),
        keys: vec![key::of_id(id)],
        ..ListedObject::default()
    };

    if let Some(recognised) = recognised {
        let shape = recognised.shape;
        if shape.has_one_type() {
            object.kind = shape.first_type().to_owned();
        } else {
            object.possible_types = shape.types().collect();
        }

        // Some types have no `arn`, and are found by their `id`.
        object
            .keys
            .push(key::within(shape.first_type(), &recognised.import_id));
        object.family = Some(shape.first_type().into());
        object.import = Some(Import::Id(recognised.import_id));

        if let Some((_, own_name)) = recognised.names.last() {
            object.name.clone_from(own_name);
        }
        let names = recognised.names.into_iter();
        object.names = names.map(|(field, name)| (field.into(), name)).collect();
    }

    object.built_in = built_in::reason(&object.kind, id, &object.name, tags);
    add_name_tag(&mut object, built_in::tag(tags, "Name"));
    object
}

/// Whether the cloud made up its id, so that no argument names it.
pub fn is_nameless(object: &ListedObject) -> bool {
    let is_generated = |field: &str| GENERATED_IDS.contains(&field);

    match &object.names[..] {
        [] => true,
        [(only, _)] if !object.identity_fields.is_empty() && only.ends_with("_id") => true,
        names => names.iter().any(|(field, _)| is_generated(field)),
    }
}

/// Names an object after its Name tag, if no argument names it.
pub fn add_name_tag(object: &mut ListedObject, name_tag: Option<&str>) {
    if let Some(name) = name_tag.filter(|name| !name.is_empty() && is_nameless(object)) {
        object.name = name.to_owned();
        object.marks.push((NAME_TAG.into(), name.to_owned()));
    }
}

pub fn aws(id: &str, arn: Arn, tags: &Value) -> ListedObject {
    let first_word = arn.resource.split(['/', ':']).next().unwrap_or_default();
    let listed_kind = format!("{}:{first_word}", arn.service);
    let mut object = described(&listed_kind, id, arn.recognise(), tags);

    // EC2's ids are unique by themselves.
    if arn.service == "ec2" {
        object.keys.push(key::of_id(last_part(arn.resource)));
    }
    object.scope = CloudScope {
        account: arn.account.to_owned(),
        region: arn.region.to_owned(),
        ..CloudScope::default()
    };
    object
}

fn azure(id: &str, tags: &Value) -> ListedObject {
    let lower_case = id.to_lowercase();

    // In `…/providers/microsoft.sql/servers/a/databases/b`, every other word is a name.
    let listed_kind = match lower_case.rsplit_once("/providers/") {
        Some((_, rest)) => {
            let mut words = rest.split('/');
            let mut kind_words = Vec::from_iter(words.next());
            kind_words.extend(words.step_by(2));
            kind_words.join("/")
        }
        None => "microsoft.resources/resourcegroups".to_owned(),
    };

    let mut object = described(&listed_kind, id, shapes::recognise_azure(id), tags);
    object.scope.account = lower_case.split('/').nth(2).unwrap_or_default().to_owned();
    object
}

/// The service and the rest of `//SERVICE.googleapis.com/REST`.
fn google_halves(name: &str) -> Option<(&str, &str)> {
    name.strip_prefix("//")?.split_once(".googleapis.com/")
}

fn google(asset_type: &str, name: &str, labels: &Value) -> ListedObject {
    let (service, relative) = google_halves(name).unwrap_or(("", name));
    let recognised = shapes::recognise_google(service, relative);
    let mut object = described(asset_type, name, recognised, labels);

    // Some assets have the project's number, where code has its id.
    let is_number = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    object
        .names
        .retain(|(field, value)| !(field == "project" && is_number(value)));

    object.service = service.to_owned();
    object
}

fn kubernetes(item: &Value, kind: &str) -> Option<ListedObject> {
    let metadata = item.get("metadata");
    let text = |field: &str| metadata.get(field).as_str().unwrap_or_default();
    let name = metadata.get("name").as_str()?;
    let namespace = text("namespace");

    let mut id = name.to_owned();
    let mut names = vec![("name".into(), name.to_owned())];
    if !namespace.is_empty() {
        id = format!("{namespace}/{name}");
        names.push(("namespace".into(), namespace.to_owned()));
    }

    // A custom resource may share its kind's name with a core one.
    let api_version = item.get("apiVersion").as_str().unwrap_or_default();
    let group = api_version.split_once('/').map_or("", |(group, _)| group);
    let is_core = !group.contains('.') || group.ends_with(".k8s.io");
    let mut kinds = KUBERNETES_KINDS.iter();
    let known = kinds.find(|(known, _)| is_core && *known == kind);
    let resource_type = known.map_or(kind, |(_, resource_type)| resource_type);

    let built_in = match metadata.get("ownerReferences").elements().first() {
        Some(owner) => {
            let owner = owner.get("kind").as_str().unwrap_or("controller");
            Some(format!("a {owner} owns it"))
        }
        None => built_in::reason(resource_type, &id, name, metadata.get("labels")),
    };

    Some(ListedObject {
        kind: resource_type.to_owned(),
        listed_kind: kind.to_owned(),
        family: Some(kubernetes_family(kind).to_owned().into()),
        name: name.to_owned(),
        import: known.map(|_| Import::Id(id.clone())),
        id,
        built_in,
        keys: vec![key::of_kubernetes(kind, namespace, name)],
        scope: CloudScope {
            uid: text("uid").to_owned(),
            ..CloudScope::default()
        },
        names,
        ..ListedObject::default()
    })
}
