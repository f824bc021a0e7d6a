//! One result of `terraform query`: a resource identity, a display name and perhaps the object's arguments.

use super::built_in::{self, BY_THE_PLATFORM};
use super::item::{add_name_tag, aws, is_nameless};
use crate::model::Value;
use crate::provider::arn::Arn;
use crate::provider::objects::built_in::DEFAULT_FLAGS;
use crate::provider::objects::family;
use crate::provider::objects::known::TELLING_ARGUMENTS;
use crate::provider::owners::SHARED_SETTINGS;
use crate::unmanaged::key;
use crate::unmanaged::listed::{Clue, ListedObject, last_part};
use crate::unmanaged::object::Import;

/// The object of a `list_resource_found` event.
pub fn object(result: &Value) -> Option<ListedObject> {
    let kind = result.get("resource_type").as_str()?;
    let attributes = result.get("resource_object");
    let mut object = of_identity(kind, result.get("identity").without_empties())?;

    // An object with a Name tag is shown as `NAME (ID)`.
    let id = object.id.clone();
    let display_name = result.get("display_name").as_str();
    let shown = display_name.unwrap_or(&id);
    let shown_tag = shown.strip_suffix(&format!(" ({id})"));

    // With the id still after it, a Name tag cannot pass for a default object's name.
    object.built_in = built_in::reason(kind, &id, shown, attributes.get("tags"));
    if DEFAULT_FLAGS
        .iter()
        .any(|flag| *attributes.get(flag) == Value::Bool(true))
    {
        object.built_in = Some(BY_THE_PLATFORM.to_owned());
    }

    if is_nameless(&object) {
        // A group that has no Name tag is shown by its own name.
        let is_shown_by_name = kind == "aws_security_group" && shown_tag.is_none();
        object.marks = marks(
            attributes,
            if is_shown_by_name { display_name } else { None },
        );
    }
    if SHARED_SETTINGS.iter().any(|setting| setting.part == kind) {
        object.arguments = scalar_arguments(attributes);
    }

    let name_tag = built_in::tag(attributes.get("tags"), "Name");
    add_name_tag(&mut object, name_tag.or(shown_tag));
    object.name = shown_tag.unwrap_or(shown).to_owned();
    Some(object)
}

/// The arguments by which an object with a made-up id can be known. `shown_name` serves where it has no `name`.
fn marks(attributes: &Value, shown_name: Option<&str>) -> Vec<Clue> {
    let mut marks = Vec::new();

    for &argument in TELLING_ARGUMENTS {
        let mut value = attributes.get(argument).as_str();
        if argument == "name" {
            value = value.or(shown_name);
        }
        if let Some(value) = value {
            marks.push((argument.into(), value.to_owned()));
        }
    }
    marks
}

fn scalar_arguments(attributes: &Value) -> Vec<Clue> {
    let mut arguments = Vec::new();

    for (name, value) in attributes.members() {
        if let Some(text) = value.scalar().filter(|text| !text.is_empty()) {
            arguments.push((name.to_string().into(), text.to_owned()));
        }
    }
    arguments
}

/// The object that a resource identity stands for, unless no field of it names one.
fn of_identity(kind: &str, identity: Value) -> Option<ListedObject> {
    let fields = key::naming_fields(kind, &identity);
    let text = |field: &str| identity.get(field).scalar();
    let values: Vec<&str> = fields.iter().filter_map(|field| text(field)).collect();
    if values.is_empty() {
        return None;
    }

    let names = fields.iter().zip(&values);
    let mut object = ListedObject {
        kind: kind.to_owned(),
        listed_kind: kind.to_owned(),
        family: Some(family(kind).to_owned().into()),
        id: values.join("/"),
        keys: vec![key::of_identity(family(kind), &fields, text)?],
        names: names
            .map(|(field, value)| (field.clone().into(), (*value).to_owned()))
            .collect(),
        ..ListedObject::default()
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
                object.names = by_arn.names;
                object.scope = by_arn.scope;
            }
        } else if only == "url" {
            object.names = vec![("name".into(), last_part(&object.id).to_owned())];
        }
    }

    object.identity_fields = fields;
    object.import = Some(Import::Identity(identity.into_owned()));
    Some(object)
}
