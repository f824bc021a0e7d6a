//! One item of a listing: its type, its import id, and what a plan would know it by.

use super::built_in::{self, BY_THE_PLATFORM};
use crate::model::{Raw, Value};
use crate::provider::objects::known::{
    DEFAULT_FLAGS, GENERATED_IDS, KUBERNETES_KINDS, TELLING_ARGUMENTS,
};
use crate::provider::objects::shapes::{self, Arn, Recognised};
use crate::provider::objects::{family, kubernetes_family};
use crate::provider::owners::SHARED_SETTINGS;
use crate::unmanaged::key;
use crate::unmanaged::listed::{Listed, NAME_TAG, Scope, last_part};
use crate::unmanaged::object::Import;

/// Nothing, if the item has no shape that is known. `list_kind` is the kind of a Kubernetes item that does not say.
pub fn of_json(item: Raw, list_kind: &str) -> Option<Listed> {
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

/// Resource Explorer has the tags among its properties.
fn aws_tags<'v, 'a>(item: &'v Value<'a>) -> &'v Value<'a> {
    let mut properties = item.get("Properties").elements().iter();

    match properties.find(|property| property.get("Name").as_str() == Some("tags")) {
        Some(property) => property.get("Data"),
        None => item.get("Tags"),
    }
}

pub fn of_id(id: &str, tags: &Value) -> Listed {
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

/// What is the same for every cloud's ids.
fn described(listed_kind: &str, id: &str, recognised: Option<Recognised>, tags: &Value) -> Listed {
    let mut object = Listed {
        kind: listed_kind.to_owned(),
        listed_kind: listed_kind.to_owned(),
        id: id.to_owned(),
        name: last_part(id.trim_end_matches(":*")).to_owned(),
        keys: vec![key::of_id(id)],
        ..Listed::default()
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
fn is_nameless(object: &Listed) -> bool {
    let is_generated = |field: &str| GENERATED_IDS.contains(&field);

    match &object.names[..] {
        [] => true,
        [(only, _)] if !object.identity_fields.is_empty() && only.ends_with("_id") => true,
        names => names.iter().any(|(field, _)| is_generated(field)),
    }
}

fn add_name_tag(object: &mut Listed, name_tag: Option<&str>) {
    if let Some(name) = name_tag.filter(|name| !name.is_empty() && is_nameless(object)) {
        object.name = name.to_owned();
        object.marks.push((NAME_TAG.into(), name.to_owned()));
    }
}

fn aws(id: &str, arn: Arn, tags: &Value) -> Listed {
    let first_word = arn.resource.split(['/', ':']).next().unwrap_or_default();
    let listed_kind = format!("{}:{first_word}", arn.service);
    let mut object = described(&listed_kind, id, arn.recognise(), tags);

    // EC2's ids are unique by themselves.
    if arn.service == "ec2" {
        object.keys.push(key::of_id(last_part(arn.resource)));
    }
    object.scope = Scope {
        account: arn.account.to_owned(),
        region: arn.region.to_owned(),
        ..Scope::default()
    };
    object
}

fn azure(id: &str, tags: &Value) -> Listed {
    let lower_case = id.to_lowercase();

    // In `…/providers/microsoft.sql/servers/a/databases/b`, every other word is a name.
    let listed_kind = match lower_case.rsplit_once("/providers/") {
        Some((_, rest)) => {
            let mut words = rest.split('/');
            let service = words.next().into_iter();
            service
                .chain(words.step_by(2))
                .collect::<Vec<_>>()
                .join("/")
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

fn google(asset_type: &str, name: &str, labels: &Value) -> Listed {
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

fn kubernetes(item: &Value, kind: &str) -> Option<Listed> {
    let metadata = item.get("metadata");
    let text = |field: &str| metadata.get(field).as_str().unwrap_or_default();
    let (name, namespace) = (metadata.get("name").as_str()?, text("namespace"));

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

    Some(Listed {
        kind: resource_type.to_owned(),
        listed_kind: kind.to_owned(),
        family: Some(kubernetes_family(kind).to_owned().into()),
        name: name.to_owned(),
        import: known.map(|_| Import::Id(id.clone())),
        id,
        built_in,
        keys: vec![key::of_kubernetes(kind, namespace, name)],
        scope: Scope {
            uid: text("uid").to_owned(),
            ..Scope::default()
        },
        names,
        ..Listed::default()
    })
}

/// A `list_resource_found` event of `terraform query`.
pub fn of_query_result(result: &Value) -> Option<Listed> {
    let kind = result.get("resource_type").as_str()?;
    let identity = result.get("identity").without_empties();
    let attributes = result.get("resource_object");

    let mut object = of_identity(kind, identity)?;
    let shown = result.get("display_name").as_str().unwrap_or(&object.id);
    let name_tag = shown.strip_suffix(&format!(" ({})", object.id));
    let name = name_tag.unwrap_or(shown).to_owned();

    // With the id still after it, a Name tag cannot pass for a default object's name.
    object.built_in = built_in::reason(kind, &object.id, shown, attributes.get("tags"));
    let mut flags = DEFAULT_FLAGS.iter();
    if flags.any(|flag| *attributes.get(flag) == Value::Bool(true)) {
        object.built_in = Some(BY_THE_PLATFORM.to_owned());
    }

    let mut marks = Vec::new();
    for argument in TELLING_ARGUMENTS.iter().filter(|_| is_nameless(&object)) {
        let value = match attributes.get(argument).as_str() {
            // A group that has no Name tag is shown by its own name.
            None if (kind, *argument) == ("aws_security_group", "name") && name_tag.is_none() => {
                result.get("display_name").as_str()
            }
            value => value,
        };
        marks.extend(value.map(|value| ((*argument).into(), value.to_owned())));
    }
    let name_tag = built_in::tag(attributes.get("tags"), "Name").or(name_tag);
    let name_tag = name_tag.map(str::to_owned);

    if SHARED_SETTINGS.iter().any(|setting| setting.part == kind) {
        for (name, value) in attributes.members() {
            if let Some(text) = value.scalar().filter(|text| !text.is_empty()) {
                let argument = (name.to_string().into(), text.to_owned());
                object.arguments.push(argument);
            }
        }
    }

    object.marks = marks;
    add_name_tag(&mut object, name_tag.as_deref());
    object.name = name;
    Some(object)
}

fn of_identity(kind: &str, identity: Value) -> Option<Listed> {
    let fields = key::naming_fields(kind, &identity);
    let text = |field: &str| identity.get(field).scalar();
    let values: Vec<&str> = fields.iter().filter_map(|field| text(field)).collect();
    if values.is_empty() {
        return None;
    }

    let names = fields.iter().zip(&values);
    let mut object = Listed {
        kind: kind.to_owned(),
        listed_kind: kind.to_owned(),
        family: Some(family(kind).to_owned().into()),
        id: values.join("/"),
        keys: vec![key::of_identity(family(kind), &fields, text)?],
        names: names
            .map(|(field, value)| (field.clone().into(), (*value).to_owned()))
            .collect(),
        ..Listed::default()
    };
    if kind.starts_with("aws_") {
        object.scope.account = text("account_id").unwrap_or_default().to_owned();
        object.scope.region = text("region").unwrap_or_default().to_owned();
    }

    if let [only] = &fields[..] {
        object.keys.push(key::within(family(kind), &object.id));

        // An ARN or a queue's URL has the names that the code would have.
        if only == "arn"
            && let Some(arn) = Arn::parse(&object.id)
        {
            let by_arn = aws(&object.id, arn, &Value::Absent);
            if by_arn.family == object.family {
                (object.names, object.scope) = (by_arn.names, by_arn.scope);
            }
        } else if only == "url" {
            object.names = vec![("name".into(), last_part(&object.id).to_owned())];
        }
    }

    object.identity_fields = fields;
    object.import = Some(Import::Identity(identity.into_owned()));
    Some(object)
}
