//! `yamlencode` and `yamldecode`.

use super::arguments::text;
use super::convert::respell_numbers;
use super::outcome::{Failure, MOST_BYTES, Outcome, known_if, string};
use crate::hcl::parse_data;
use crate::hcl::syntax::{DataFormat, Span};
use crate::model::Value;

/// A quoted string that runs past this column is folded at a space, which is not followed here.
const WIDTH: usize = 80;

/// A longer key is written after a `?`.
const LONGEST_KEY: usize = 120;

pub fn yamldecode<'a>(arguments: &[Value<'a>]) -> Outcome<'a> {
    let document = parse_data(&text(&arguments[0])?, DataFormat::Yaml, Span::NOWHERE.file);
    let value = document.ok().and_then(|document| document.constant());
    respell_numbers(&value.ok_or(Failure::NotKnown)?)
}

/// Keys and strings are in double quotes, and a list in a map is not indented:
///
/// ```yaml
/// "ports":
/// - "name": "web"
///   "port": 80
/// ```
pub fn yamlencode<'a>(arguments: &[Value<'a>]) -> Outcome<'a> {
    // A scalar on its own gets an end marker or not, depending on its style.
    let document = &arguments[0];
    known_if(document.is_list() || document.is_map())?;

    let mut yaml = String::new();
    push(&mut yaml, document, 0)?;
    Ok(string(yaml))
}

/// Writes a value from where the line has got to, and ends the line. Its further lines have this
/// indent.
fn push(yaml: &mut String, value: &Value, indent: usize) -> Result<(), Failure> {
    known_if(yaml.len() <= MOST_BYTES)?;
    let margin = " ".repeat(indent);

    match value {
        Value::List(elements) if !elements.is_empty() => {
            for (index, element) in elements.iter().enumerate() {
                if index > 0 {
                    yaml.push_str(&margin);
                }
                yaml.push_str("- ");
                push(yaml, element, indent + 2)?;
            }
        }
        Value::Map(members) if !members.is_empty() => {
            for (index, (key, member)) in members.iter().enumerate() {
                if index > 0 {
                    yaml.push_str(&margin);
                }
                known_if(key.len() <= LONGEST_KEY)?;
                push_quoted(yaml, key)?;
                yaml.push(':');
                push_member(yaml, member, indent)?;
            }
        }
        Value::String(text) if text.contains('\n') => push_lines(yaml, text, &margin)?,
        Value::String(text) => {
            push_quoted(yaml, text)?;
            yaml.push('\n');
        }
        other => {
            respell_numbers(other)?.write_json(yaml);
            yaml.push('\n');
        }
    }
    Ok(())
}

fn push_member(yaml: &mut String, member: &Value, indent_of_key: usize) -> Result<(), Failure> {
    let has_elements = !member.elements().is_empty();
    let indent = if has_elements {
        indent_of_key
    } else {
        indent_of_key + 2
    };

    if has_elements || !member.members().is_empty() {
        yaml.push('\n');
        yaml.push_str(&" ".repeat(indent));
    } else {
        yaml.push(' ');
    }
    push(yaml, member, indent)
}

fn is_printable(text: &str) -> bool {
    text.bytes().all(|byte| (b' '..=b'~').contains(&byte))
}

fn push_quoted(yaml: &mut String, text: &str) -> Result<(), Failure> {
    known_if(is_printable(text))?;
    crate::model::text::push_quoted(yaml, text, '"');

    let line = yaml.rsplit('\n').next().unwrap_or_default();
    known_if(!text.contains(' ') || line.rfind(' ').is_none_or(|space| space < WIDTH))
}

/// A block scalar. Text that starts or ends in white space needs indicators or quotes instead.
fn push_lines(yaml: &mut String, text: &str, margin: &str) -> Result<(), Failure> {
    let body = text.strip_suffix('\n').unwrap_or(text);
    known_if(!body.is_empty() && body.trim() == body)?;
    yaml.push_str(if body == text { "|-\n" } else { "|\n" });

    for line in body.split('\n') {
        known_if(is_printable(line) && !line.ends_with(' ') && yaml.len() <= MOST_BYTES)?;
        if !line.is_empty() {
            yaml.push_str(margin);
        }
        yaml.push_str(line);
        yaml.push('\n');
    }
    Ok(())
}
