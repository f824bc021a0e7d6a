//! One item of a listing as an [`Listed`]: its type, its import id and what a state would know it by.

use std::sync::LazyLock;

use super::matching::{self, Key};
use super::{Import, Listed, ObjectStatus, Whereabouts};
use crate::model::{Pattern, Raw, Value};
use crate::provider::objects::*;

static BUILT_IN_PATTERNS: LazyLock<Vec<(Pattern, Pattern)>> = LazyLock::new(|| {
    BUILT_IN
        .iter()
        .map(|(kind, name)| (Pattern::new(kind), Pattern::new(name)))
        .collect()
});

impl Listed {
    fn new(kind: &str, id: &str, name: &str) -> Listed {
        let mut object = Listed {
            kind: kind.to_owned(),
            id: id.to_owned(),
            name: name.to_owned(),
            import: None,
            status: ObjectStatus::Unmanaged,
            address: String::new(),
            note: String::new(),
            keys: Vec::new(),
            scope: Whereabouts::default(),
        };
        if BUILT_IN_PATTERNS
            .iter()
            .any(|(kinds, names)| kinds.matches(kind) && (names.matches(name) || names.matches(id)))
        {
            object.mark_built_in("the platform makes it");
        }
        object
    }

    fn mark_built_in(&mut self, why: &str) {
        (self.status, self.note) = (ObjectStatus::BuiltIn, why.to_owned());
    }

    /// `labels` is a map, or a list of `Key` and `Value` pairs.
    fn owned_by(mut self, labels: &Value) -> Listed {
        for (label, pattern, controller) in CONTROLLER_LABELS {
            let listed = labels
                .elements()
                .iter()
                .find(|pair| pair.get("Key").as_str() == Some(label));
            if listed
                .map_or(labels.get(label), |pair| pair.get("Value"))
                .as_str()
                .is_some_and(|value| *pattern == "*" || *pattern == value)
            {
                self.mark_built_in(&format!("{controller} owns it"));
            }
        }
        self
    }

    /// What two listings of one object have in common.
    pub(super) fn sameness(&self) -> String {
        let id = if let Some(Import::Id(id)) = &self.import {
            id
        } else {
            &self.id
        };
        format!("{}\n{}", self.kind, Key::id(id))
    }
}

/// Nothing, if the item has no shape that is known.
pub fn of_item(item: Raw, list_kind: &str) -> Option<Listed> {
    if item.text().starts_with('"') {
        return Some(of_id(item.value().as_str()?, &Value::Absent));
    }
    // A Secret's data and the like are never even parsed.
    let wanted = |key: &str| !["data", "stringData", "spec", "status", "properties"].contains(&key);
    let item = Value::map(
        item.members()
            .into_iter()
            .filter(|(key, _)| wanted(key))
            .map(|(key, raw)| (key, raw.value()))
            .collect(),
    );
    let text = |key: &str| item.get(key).as_str();
    if let Some(arn) = text("ResourceARN").or(text("Arn")) {
        let tags = item
            .get("Properties")
            .elements()
            .iter()
            .find(|property| property.get("Name").as_str() == Some("tags"));
        Some(of_id(
            arn,
            tags.map_or(item.get("Tags"), |tags| tags.get("Data")),
        ))
    } else if let (Some(kind), Some(name)) = (text("assetType"), text("name")) {
        Some(google(kind, name).owned_by(item.get("labels")))
    } else if item.get("metadata").is_map() {
        kubernetes(&item, text("kind").unwrap_or(list_kind))
    } else {
        let mut object = azure(text("id").filter(|id| Key::is_azure(id))?);
        if text("managedBy").is_some_and(|owner| !owner.is_empty()) {
            object.mark_built_in("another Azure resource owns it");
        }
        Some(object)
    }
}

pub fn of_id(id: &str, tags: &Value) -> Listed {
    if let Some(object) = aws(id, tags) {
        return object.owned_by(tags);
    }
    if Key::is_azure(id) {
        azure(id)
    } else {
        Listed {
            keys: vec![Key::id(id)],
            ..Listed::new("", id, last_part(id))
        }
    }
}

fn last_part(id: &str) -> &str {
    id.trim_end_matches('/')
        .rsplit(['/', ':'])
        .next()
        .unwrap_or(id)
}

fn aws(arn: &str, tags: &Value) -> Option<Listed> {
    let ["arn", partition, service, region, account, resource] =
        arn.splitn(6, ':').collect::<Vec<_>>()[..]
    else {
        return None;
    };
    let resource = resource.trim_end_matches(":*");
    // Where the resource has no prefix, a separator means some other kind, such as a subscription.
    let fits = |prefix: &str| {
        resource.starts_with(prefix) && !(prefix.is_empty() && resource.contains([':', '/']))
    };
    let known = ARNS
        .iter()
        .find(|(known, prefix, ..)| *known == service && fits(prefix));
    let rest = known.map_or(last_part(resource), |(_, prefix, ..)| {
        &resource[prefix.len()..]
    });
    let own_name = if matches!(known, Some((.., Spelling::Last))) {
        last_part(rest)
    } else {
        rest
    };
    let kind = known.map_or_else(
        || {
            format!(
                "{service}:{}",
                resource.split(['/', ':']).next().unwrap_or_default()
            )
        },
        |(_, _, kind, _)| (*kind).to_owned(),
    );
    let import = known.and_then(|(.., spelling)| match spelling {
        Spelling::Arn => Some(arn.to_owned()),
        Spelling::Rest | Spelling::Last => Some(own_name.to_owned()),
        Spelling::QueueUrl => (partition == "aws")
            .then(|| format!("https://sqs.{region}.amazonaws.com/{account}/{rest}")),
    });
    let mut object = Listed::new(&kind, arn, own_name);
    // EC2's ids are unique by themselves, and some of its types have no `arn` attribute.
    object.keys = [Key::id(arn)]
        .into_iter()
        .chain((service == "ec2").then(|| Key::id(rest)))
        .collect();
    object.scope = Whereabouts {
        account: account.to_owned(),
        region: region.to_owned(),
        uid: String::new(),
    };
    object.import = import.map(Import::Id);
    let name_tag = tags
        .elements()
        .iter()
        .find(|pair| pair.get("Key").as_str() == Some("Name"))
        .and_then(|pair| pair.get("Value").as_str());
    object.name = name_tag
        .filter(|_| service == "ec2")
        .unwrap_or(own_name)
        .to_owned();
    Some(object)
}

fn azure(id: &str) -> Listed {
    let parts: Vec<&str> = id.trim_matches('/').split('/').collect();
    let kind = match parts
        .iter()
        .rposition(|part| part.eq_ignore_ascii_case("providers"))
    {
        Some(at) => parts[at + 1..]
            .iter()
            .take(1)
            .chain(parts[at + 1..].iter().skip(1).step_by(2))
            .copied()
            .collect::<Vec<_>>()
            .join("/"),
        None => "microsoft.resources/resourcegroups".to_owned(),
    };
    // Resource Graph changes the letter case of ids, which the provider is strict about.
    let (known, import) = match (
        &parts[..],
        AZURE_TYPES
            .iter()
            .find(|(known, _)| known.eq_ignore_ascii_case(&kind)),
    ) {
        ([_, subscription, _, group], _) => (
            Some("azurerm_resource_group"),
            Some(format!(
                "/subscriptions/{subscription}/resourceGroups/{group}"
            )),
        ),
        ([_, subscription, _, group, _, _, _, name], Some((spelled, known))) => (
            Some(*known),
            Some(format!(
                "/subscriptions/{subscription}/resourceGroups/{group}/providers/{spelled}/{name}"
            )),
        ),
        _ => (None, None),
    };
    Listed {
        keys: vec![Key::id(id)],
        import: import.map(Import::Id),
        ..Listed::new(known.unwrap_or(&kind.to_lowercase()), id, last_part(id))
    }
}

fn google(asset_type: &str, name: &str) -> Listed {
    let known = GOOGLE_TYPES
        .iter()
        .find(|(known, _)| *known == asset_type)
        .map(|(_, kind)| *kind);
    let relative = name
        .trim_start_matches('/')
        .split_once('/')
        .map_or(name, |(_, relative)| relative);
    let keys = [Key::id(name)]
        .into_iter()
        .chain(known.map(|_| Key::id(relative)))
        .collect();
    Listed {
        keys,
        import: known.map(|_| Import::Id(relative.to_owned())),
        ..Listed::new(known.unwrap_or(asset_type), name, last_part(name))
    }
}

fn kubernetes(item: &Value, kind: &str) -> Option<Listed> {
    let metadata = item.get("metadata");
    let (name, namespace) = (
        metadata.get("name").as_str()?,
        metadata.get("namespace").as_str().unwrap_or_default(),
    );
    let id = if namespace.is_empty() {
        name.to_owned()
    } else {
        format!("{namespace}/{name}")
    };
    let api_version = item.get("apiVersion").as_str().unwrap_or_default();
    let group = api_version.split_once('/').map_or("", |(group, _)| group);
    let is_core = !group.contains('.') || group.ends_with(".k8s.io");
    let known = KUBERNETES_KINDS
        .iter()
        .find(|(known, _)| *known == kind && is_core)
        .map(|(_, kind)| *kind);
    let mut object = Listed::new(known.unwrap_or(kind), &id, name).owned_by(metadata.get("labels"));
    if let Some(owner) = metadata.get("ownerReferences").elements().first() {
        object.mark_built_in(&format!(
            "a {} owns it",
            owner.get("kind").as_str().unwrap_or("controller")
        ));
    }
    object.keys = vec![Key::kubernetes(kind, namespace, name)];
    object.scope.uid = metadata.get("uid").as_str().unwrap_or_default().to_owned();
    object.import = known.map(|_| Import::Id(id));
    Some(object)
}

pub fn of_query_result(result: &Value) -> Option<Listed> {
    let (kind, identity) = (
        result.get("resource_type").as_str()?,
        result.get("identity").without_empties(),
    );
    let naming = matching::naming_fields(&identity);
    let id = naming
        .iter()
        .filter_map(|field| identity.get(field).scalar())
        .collect::<Vec<_>>()
        .join("/");
    let shown = result.get("display_name").as_str().unwrap_or(&id);
    let attributes = result.get("resource_object");
    // A name before the id in brackets is only a tag, which anyone can set to `default`.
    let mut object = Listed::new(kind, &id, shown).owned_by(attributes.get("tags"));
    object.name = shown
        .strip_suffix(&format!(" ({id})"))
        .unwrap_or(shown)
        .to_owned();
    if DEFAULT_FLAGS
        .iter()
        .any(|flag| *attributes.get(flag) == Value::Bool(true))
    {
        object.mark_built_in("the platform makes it");
    }
    let text = |field: &str| identity.get(field).as_str().unwrap_or_default().to_owned();
    object.scope = Whereabouts {
        account: text("account_id"),
        region: text("region"),
        uid: String::new(),
    };
    object.keys = vec![
        Key::identity(kind, &naming, |field| {
            identity.get(field).scalar().map(str::to_owned)
        })
        .filter(|_| !naming.is_empty())?,
    ];
    object.import = Some(Import::Identity(identity.into_owned()));
    Some(object)
}
