//! Writing values as HCL. Text of several lines is indented from its own first line.

use crate::model::{Value, text};
use crate::provider::{BLOCKLESS_PROVIDERS, FREE_OBJECTS, READ_ONLY_FIELDS, REQUIRED_ZEROES};

const INLINE_WIDTH: usize = 60;
const DELIMITER: &str = "EOT";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    OneLine,
    Lines,
    /// Only where a newline may follow, in a file whose line ends are LF: a heredoc keeps the file's own.
    LinesAndHeredocs,
    Json,
}

pub fn key(name: &str, layout: Layout) -> String {
    // `for` would start a comprehension.
    if layout != Layout::Json && text::is_identifier(name) && name != "for" {
        name.to_owned()
    } else {
        string(name, layout)
    }
}

fn string(text: &str, layout: Layout) -> String {
    if layout == Layout::Json {
        Value::string(text::hcl_template(text)).json()
    } else {
        text::hcl_string(text)
    }
}

pub fn member(name: &str, written: &str, layout: Layout) -> String {
    format!(
        "{}{} {written}",
        key(name, layout),
        if layout == Layout::Json { ":" } else { " =" }
    )
}

pub fn value(value: &Value, layout: Layout) -> String {
    let inner = if layout == Layout::LinesAndHeredocs {
        Layout::Lines
    } else {
        layout
    };
    let flat = if layout == Layout::Json {
        layout
    } else {
        Layout::OneLine
    };
    let items = |layout| -> Vec<String> {
        let members = value
            .members()
            .iter()
            .map(|(name, item)| member(name, &self::value(item, layout), layout));
        members
            .chain(
                value
                    .elements()
                    .iter()
                    .map(|item| self::value(item, layout)),
            )
            .collect()
    };
    match value.plain() {
        Value::String(text) => match value.document() {
            Some(document) if layout != Layout::Json && is_encoding_of(text, &document) => {
                format!("jsonencode({})", self::value(&document, inner))
            }
            _ => heredoc(text)
                .filter(|_| layout == Layout::LinesAndHeredocs)
                .unwrap_or_else(|| string(text, layout)),
        },
        Value::Map(members) if !members.is_empty() => match items(flat).join(", ") {
            line if layout == flat || line.len() <= INLINE_WIDTH => format!("{{ {line} }}"),
            _ => format!("{{\n{}\n}}", indented(&items(inner).join("\n"), "  ")),
        },
        Value::List(_) => match items(flat).join(", ") {
            line if layout == flat || line.len() <= INLINE_WIDTH => format!("[{line}]"),
            _ => format!("[\n{},\n]", indented(&items(inner).join(",\n"), "  ")),
        },
        other => other.json(),
    }
}

/// Whether `jsonencode` gives exactly this text: sorted keys, no spaces, and `<`, `>` and `&` escaped.
fn is_encoding_of(text: &str, document: &Value) -> bool {
    !document.is_empty()
        && text
            == document
                .json()
                .replace('<', "\\u003c")
                .replace('>', "\\u003e")
                .replace('&', "\\u0026")
}

/// Nothing, if an indented heredoc would not give the text back exactly.
pub fn heredoc(text: &str) -> Option<String> {
    let lines = || text.lines().filter(|line| !line.is_empty());
    let is_exact = text.ends_with('\n')
        && lines().count() > 1
        && !text.contains(|letter: char| letter.is_control() && letter != '\n' && letter != '\t')
        && lines().any(|line| !line.starts_with(char::is_whitespace))
        && lines().all(|line| !["", DELIMITER].contains(&line.trim()));
    is_exact.then(|| {
        format!(
            "<<-{DELIMITER}\n{}{DELIMITER}",
            indented(&text::hcl_template(text), "  ")
        )
    })
}

pub fn indented(text: &str, indent: &str) -> String {
    text.split_inclusive('\n')
        .map(|line| {
            if line == "\n" {
                line.to_owned()
            } else {
                format!("{indent}{line}")
            }
        })
        .collect()
}

/// Whether a list of objects under this top-level argument is written as blocks. No plan says.
pub fn uses_blocks(resource_type: &str, root: &str) -> bool {
    !FREE_OBJECTS.contains(&root)
        && !BLOCKLESS_PROVIDERS
            .iter()
            .any(|prefix| resource_type.starts_with(prefix))
}

/// A live object without what a person would not write: empties, zeroes and the provider's own fields.
pub fn as_written<'a>(object: &Value<'a>) -> Value<'a> {
    let is_set = |name: &str, field: &Value| {
        !READ_ONLY_FIELDS.contains(&name) && (!field.is_zero() || REQUIRED_ZEROES.contains(&name))
    };
    let fields = object
        .filled_members()
        .filter(|(name, field)| is_set(name, field))
        .map(|(name, field)| {
            let blocks = holds_blocks(field)
                .then(|| Value::List(field.elements().iter().map(as_written).collect()));
            (name.clone(), blocks.unwrap_or_else(|| field.clone()))
        });
    Value::Map(fields.collect())
}

pub fn holds_blocks(value: &Value) -> bool {
    value.elements().first().is_some_and(Value::is_map)
}

pub fn block(kind: &str, object: &Value, layout: Layout) -> String {
    let (mut nested, mut arguments): (Vec<_>, Vec<_>) = object
        .members()
        .iter()
        .partition(|(_, field)| holds_blocks(field));
    arguments.sort_by_key(|(name, _)| name != "name");
    let arguments = arguments
        .into_iter()
        .map(|(name, field)| member(name, &value(field, layout), layout));
    let nested = nested.drain(..).flat_map(|(name, blocks)| {
        blocks
            .elements()
            .iter()
            .map(|inner| block(name, inner, layout))
    });
    match arguments.chain(nested).collect::<Vec<_>>().join("\n") {
        body if body.is_empty() => format!("{kind} {{}}"),
        body => format!("{kind} {{\n{}\n}}", indented(&body, "  ")),
    }
}

/// What to write for a live value at the end of `path`, wherever that is.
pub fn snippet(resource_type: &str, path: &crate::model::Path, live: &Value) -> String {
    let is_element = path.0.last().is_some_and(|step| step.key().is_none());
    let written = match live {
        Value::Map(_) if is_element && uses_blocks(resource_type, path.root()) => {
            block(path.last_key(), &as_written(live), Layout::Lines)
        }
        _ if is_element => value(live, Layout::Lines),
        _ => member(path.last_key(), &value(live, Layout::Lines), Layout::Lines),
    };
    if written.contains('\n') {
        super::align::all_aligned(&written).unwrap_or(written)
    } else {
        written
    }
}
