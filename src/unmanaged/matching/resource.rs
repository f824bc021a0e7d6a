//! A resource's attributes, of which only those that are asked for are parsed.

use std::borrow::Cow;

use crate::model::{Raw, Value};
use crate::provider::arn::Arn;
use crate::provider::objects::family;
use crate::provider::objects::known::KUBERNETES_KINDS;
use crate::unmanaged::key;
use crate::unmanaged::listed::CloudScope;

pub struct Attributes<'a> {
    pub resource_type: &'a str,
    pub members: Vec<(Cow<'a, str>, Raw<'a>)>,
}

/// What a resource of any of the Kubernetes providers says of its object.
pub struct KubernetesObject {
    pub api_version: String,
    pub kind: String,
    pub namespace: String,
    pub name: String,
    pub uid: String,
}

impl<'a> Attributes<'a> {
    pub fn new(resource_type: &'a str, object: Raw<'a>) -> Attributes<'a> {
        Attributes {
            resource_type,
            members: object.members(),
        }
    }

    pub fn get(&self, name: &str) -> Value<'a> {
        let found = self.members.iter().find(|(key, _)| key == name);
        found.map_or(Value::Absent, |(_, raw)| raw.value())
    }

    /// An attribute that is a string, a number or a boolean, and not empty.
    pub fn text(&self, name: &str) -> Option<String> {
        let value = self.get(name);
        value
            .scalar()
            .filter(|text| !text.is_empty())
            .map(str::to_owned)
    }

    /// Where its object is, as far as it says. `identity` is its resource identity.
    pub fn scope(&self, identity: &Value) -> CloudScope {
        let id = self.text("id").unwrap_or_default();
        if key::is_azure(&id) {
            let subscription = id.split('/').nth(2).unwrap_or_default();
            return CloudScope {
                account: subscription.to_lowercase(),
                ..CloudScope::default()
            };
        }
        if !self.resource_type.starts_with("aws") {
            return CloudScope::default();
        }

        let arn = self.text("arn").unwrap_or_default();
        let (account, region) = Arn::parse(&arn).map_or(("", ""), |arn| (arn.account, arn.region));
        let of_identity = |field: &str| identity.get(field).as_str().map(str::to_owned);

        // An ARN says where the object is, and the others only which provider read it.
        let known = |text: &str| (!text.is_empty()).then(|| text.to_owned());
        let region = known(region).or_else(|| of_identity("region"));
        CloudScope {
            account: known(account)
                .or_else(|| of_identity("account_id"))
                .unwrap_or_default(),
            region: region.or_else(|| self.text("region")).unwrap_or_default(),
            ..CloudScope::default()
        }
    }

    /// The Kubernetes object that it manages, if it is of such a type.
    pub fn manifest(&self) -> Option<KubernetesObject> {
        match self.resource_type {
            "kubernetes_manifest" => {
                let mut manifest = self.get("object");
                if manifest.get("kind").as_str().is_none() {
                    manifest = self.get("manifest");
                }
                let kind = manifest.get("kind").as_str()?;
                Some(KubernetesObject::new(
                    manifest.get("apiVersion"),
                    kind,
                    manifest.get("metadata"),
                ))
            }

            "kubectl_manifest" => {
                let fields = ["name", "namespace", "uid"].map(|name| (name.into(), self.get(name)));
                let metadata = Value::map(fields.into());
                Some(KubernetesObject::new(
                    &self.get("api_version"),
                    &self.text("kind")?,
                    &metadata,
                ))
            }

            other if other.starts_with("kubernetes_") => {
                let own_family = family(other);
                let mut kinds = KUBERNETES_KINDS.iter();
                let (kind, _) = kinds.find(|(_, known)| *known == own_family)?;
                Some(KubernetesObject::new(
                    &Value::Absent,
                    kind,
                    self.get("metadata").at(Some(0)),
                ))
            }
            _ => None,
        }
    }
}

impl KubernetesObject {
    fn new(api_version: &Value, kind: &str, metadata: &Value) -> KubernetesObject {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();

        KubernetesObject {
            api_version: text(api_version),
            kind: kind.to_owned(),
            namespace: text(metadata.get("namespace")),
            name: text(metadata.get("name")),
            uid: text(metadata.get("uid")),
        }
    }

    /// The import id of the two types that take a whole manifest. The others' is the listing's.
    pub fn import_id(&self, resource_type: &str) -> Option<String> {
        let KubernetesObject {
            api_version,
            kind,
            namespace,
            name,
            ..
        } = self;

        match (resource_type, namespace.as_str()) {
            ("kubernetes_manifest", "") => {
                Some(format!("apiVersion={api_version},kind={kind},name={name}"))
            }
            ("kubernetes_manifest", _) => Some(format!(
                "apiVersion={api_version},kind={kind},namespace={namespace},name={name}"
            )),
            ("kubectl_manifest", "") => Some(format!("{api_version}//{kind}//{name}")),
            ("kubectl_manifest", _) => Some(format!("{api_version}//{kind}//{name}//{namespace}")),
            _ => None,
        }
    }
}
