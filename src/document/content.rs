//! A document as a [`Value`], so that two of them can be compared by key whatever their layout.
//!
//! ```text
//! YAML   port: 80                  {"port": 80, "user": "!Ref Admin"}
//!        user: !Ref Admin
//! INI    [db]                      {"db": {"host": ["a", "b"]}}
//!        host = a
//!        host = b
//! XML    <a n="1"><b>x</b></a>     {"a": [{"@n": "1", "b": [{"#text": "x"}]}]}
//! ```
//!
//! An XML element may come any number of times, so it is always in a list. Where one has children of
//! several names, [`CHILD_ORDER`] keeps their order.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::mem::take;

use super::tree::{Content, DocumentFormat, DocumentNode, Member};
use super::xml::OWN_TEXT;
use crate::model::{Raw, Value};

/// The key under which an XML element lists the names of its children, in their order.
pub const CHILD_ORDER: &str = "#order";

/// What is put in front of the name of an XML attribute, to tell it from a child.
pub const ATTRIBUTE_SIGN: char = '@';

/// All that a document says, without its layout.
#[derive(Debug, PartialEq)]
pub struct DocumentValue<'a> {
    pub format: DocumentFormat,
    pub value: Value<'a>,
    /// In the order of the text. Some mean a lot, as `#cloud-config` does.
    pub comments: Vec<&'a str>,
}

/// Reads a text of JSON, YAML, XML or INI. A URL or a connection string is read better as it stands.
pub fn contents(text: &str) -> Option<DocumentValue<'_>> {
    if text.trim_start().starts_with(['{', '['])
        && let Some(json) = Raw::parse(text)
    {
        return Some(DocumentValue {
            format: DocumentFormat::Json,
            value: json.value(),
            comments: Vec::new(),
        });
    }

    let document = super::read(text)?;
    let format = document.format;
    let value = match format {
        DocumentFormat::Url | DocumentFormat::ConnectionString => return None,
        DocumentFormat::Xml => xml_element(text, document.root),
        DocumentFormat::Json | DocumentFormat::Yaml | DocumentFormat::Ini => {
            value_of(text, format, document.root)
        }
    };

    // Not every remark is a comment: a YAML key of several words is one too.
    let mut comments = Vec::new();
    for remark in document.remarks {
        if format == DocumentFormat::Xml {
            comments.push(&text[remark]);
        } else if text[..remark.start].ends_with(['#', ';']) {
            comments.push(text[remark.start - 1..remark.end].trim_end());
        }
    }

    Some(DocumentValue {
        format,
        value,
        comments,
    })
}

fn value_of<'a>(text: &str, format: DocumentFormat, node: DocumentNode<'a>) -> Value<'a> {
    let value = match node.content {
        Content::Scalar(scalar) => {
            let is_quoted = text[..node.span.start].ends_with(['"', '\'']);
            return match node.tag {
                Some(tag) => Value::string(format!("{tag} {scalar}")),
                None if format == DocumentFormat::Ini || is_quoted => Value::String(scalar),
                None => typed(scalar),
            };
        }
        Content::List(elements) => {
            let values = elements
                .into_iter()
                .map(|element| value_of(text, format, element));
            Value::List(values.collect())
        }
        Content::Map(members) => map_of(text, format, members),
    };

    match node.tag {
        Some(tag) => Value::Map(vec![(tag.into_string().into(), value)]),
        None => value,
    }
}

/// A key that comes several times gets the list of its values.
fn map_of<'a>(text: &str, format: DocumentFormat, members: Vec<Member<'a>>) -> Value<'a> {
    let mut written = Vec::with_capacity(members.len());
    for (key, member) in members {
        written.push((key, value_of(text, format, member)));
    }
    written.sort_by(|a, b| a.0.cmp(&b.0));

    let mut map = Vec::with_capacity(written.len());
    for same_key in written.chunk_by_mut(|a, b| a.0 == b.0) {
        let key = take(&mut same_key[0].0);
        let value = match same_key {
            [(_, only)] => take(only),
            several => Value::List(several.iter_mut().map(|(_, value)| take(value)).collect()),
        };
        map.push((key, value));
    }
    Value::Map(map)
}

/// A YAML scalar without quotes. Only what JSON would spell the same way is given a type.
fn typed(scalar: Cow<'_, str>) -> Value<'_> {
    let is_number = scalar.starts_with(|first: char| first.is_ascii_digit() || first == '-')
        && !scalar.ends_with(char::is_whitespace)
        && Raw::parse(&scalar).is_some();

    match &*scalar {
        "true" => Value::Bool(true),
        "false" => Value::Bool(false),
        "null" | "~" => Value::Null,
        _ if is_number => Value::Number(scalar),
        _ => Value::String(scalar),
    }
}

fn xml_element<'a>(text: &str, element: DocumentNode<'a>) -> Value<'a> {
    let members = match element.content {
        Content::Map(members) => members,
        _ => vec![(OWN_TEXT.into(), element)],
    };

    let mut map = Vec::new();
    let mut own_texts = Vec::new();
    let mut children: BTreeMap<Cow<str>, Vec<Value>> = BTreeMap::new();
    let mut order: Vec<Value> = Vec::new();

    for (key, member) in members {
        let is_attribute = text[..member.span.start].ends_with(['"', '\'']);

        match member.content {
            Content::Scalar(scalar) if key == OWN_TEXT => own_texts.push(scalar),
            Content::Scalar(scalar) if is_attribute => {
                let key = format!("{ATTRIBUTE_SIGN}{key}");
                map.push((key.into(), Value::String(scalar)));
            }
            _ => {
                if order.last().and_then(Value::as_str) != Some(&key) {
                    order.push(Value::String(key.clone()));
                }
                let child = xml_element(text, member);
                children.entry(key).or_default().push(child);
            }
        }
    }

    if !own_texts.is_empty() {
        map.push((OWN_TEXT.into(), Value::string(own_texts.join(" "))));
    }
    if order.len() > 1 {
        map.push((CHILD_ORDER.into(), Value::List(order)));
    }
    for (name, elements) in children {
        map.push((name, Value::List(elements)));
    }
    Value::map(map)
}

/// Spells an element that [`contents`] made as XML again, on one line, for people to read.
pub fn as_xml(name: &str, element: &Value) -> String {
    let mut attributes = String::new();
    let mut inside = String::new();

    for (key, member) in element.members() {
        let text = member.as_str().unwrap_or_default();

        if let Some(attribute) = key.strip_prefix(ATTRIBUTE_SIGN) {
            attributes += &format!(" {attribute}=\"{text}\"");
        } else if key == OWN_TEXT {
            inside += text;
        } else if key != CHILD_ORDER {
            inside.extend(member.elements().iter().map(|child| as_xml(key, child)));
        }
    }

    if inside.is_empty() {
        format!("<{name}{attributes}/>")
    } else {
        format!("<{name}{attributes}>{inside}</{name}>")
    }
}
