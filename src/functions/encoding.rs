//! Encodings and hashes.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use sha2::Digest;

use super::arguments::text;
use super::convert::respell_numbers;
use super::outcome::{Failure, Outcome, ResultSize, known_if, require, string};
use crate::model::{Raw, Value};

const ESCAPED_IN_QUERY: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'~');

/// Compact JSON as Go writes it, which is safe to put in HTML.
pub fn json_text(value: &Value) -> Result<String, Failure> {
    let mut json = String::new();
    push_json(&mut json, &respell_numbers(value)?)?;
    Ok(json)
}

fn push_json(json: &mut String, value: &Value) -> Result<(), Failure> {
    match value {
        Value::String(text) => push_json_string(json, text)?,

        Value::List(elements) => {
            json.push('[');
            for (index, element) in elements.iter().enumerate() {
                if index > 0 {
                    json.push(',');
                }
                push_json(json, element)?;
            }
            json.push(']');
        }

        Value::Map(members) => {
            json.push('{');
            for (index, (key, member)) in members.iter().enumerate() {
                if index > 0 {
                    json.push(',');
                }
                push_json_string(json, key)?;
                json.push(':');
                push_json(json, member)?;
            }
            json.push('}');
        }
        other => other.write_json(json),
    }
    Ok(())
}

fn push_json_string(json: &mut String, text: &str) -> Result<(), Failure> {
    // Go 1.22 changed how it spells a backspace and a form feed.
    known_if(!text.contains(['\u{8}', '\u{c}']))?;

    for letter in serde_json::Value::from(text).to_string().chars() {
        if matches!(letter, '<' | '>' | '&' | '\u{2028}' | '\u{2029}') {
            json.push_str(&format!("\\u{:04x}", letter as u32));
        } else {
            json.push(letter);
        }
    }
    Ok(())
}

pub fn jsonencode<'a>(arguments: &[Value<'a>]) -> Outcome<'a> {
    Ok(string(json_text(&arguments[0])?))
}

pub fn jsondecode<'a>(arguments: &[Value<'a>]) -> Outcome<'a> {
    let json = text(&arguments[0])?;
    let Some(raw) = Raw::parse(&json) else {
        // Go also reads deeper nesting, and halves of surrogate pairs.
        let is_json = serde_json::from_str::<serde::de::IgnoredAny>(&json).is_ok();
        require(is_json)?;
        return Err(Failure::NotKnown);
    };
    Ok(respell_numbers(&raw.value())?.into_owned())
}

pub fn csvdecode<'a>(arguments: &[Value<'a>]) -> Outcome<'a> {
    let table = text(&arguments[0])?;

    // Go refuses stray quotes and keeps a byte order mark. The csv crate does neither.
    known_if(!table.contains(['"', '\u{feff}']))?;
    known_if(!table.replace("\r\n", "").contains('\r'))?;

    let mut reader = csv::Reader::from_reader(table.as_bytes());
    let header = reader.headers().map_err(|_| Failure::Invalid)?.clone();
    let names: rustc_hash::FxHashSet<&str> = header.iter().collect();
    require(!names.is_empty() && names.len() == header.len())?;

    let mut rows = Vec::new();
    let mut size = ResultSize::default();
    for record in reader.records() {
        let record = record.map_err(|_| Failure::Invalid)?;
        let keys = header.iter().map(|name| name.to_owned().into());
        let row = Value::map(keys.zip(record.iter().map(string)).collect());
        size.add(&row)?;
        rows.push(row);
    }
    Ok(Value::List(rows))
}

pub fn base64encode(plain: &str) -> String {
    BASE64_STANDARD.encode(plain)
}

pub fn base64decode<'a>(arguments: &[Value<'a>]) -> Outcome<'a> {
    let encoded = text(&arguments[0])?.replace(['\r', '\n'], "");
    let bytes = BASE64_STANDARD
        .decode(encoded)
        .map_err(|error| match error {
            // Go ignores spare bits in the last letter.
            base64::DecodeError::InvalidLastSymbol { .. } => Failure::NotKnown,
            _ => Failure::Invalid,
        })?;
    String::from_utf8(bytes)
        .map(string)
        .map_err(|_| Failure::Invalid)
}

pub fn urlencode(plain: &str) -> String {
    let encoded = utf8_percent_encode(plain, ESCAPED_IN_QUERY).to_string();
    encoded.replace("%20", "+")
}

pub fn hex_digest<Hash: Digest>(plain: &str) -> String {
    hex::encode(Hash::digest(plain))
}

pub fn base64_digest<Hash: Digest>(plain: &str) -> String {
    BASE64_STANDARD.encode(Hash::digest(plain))
}
