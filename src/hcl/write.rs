//! Writing values as HCL. Text of several lines is indented from its own first line.

use super::arguments::{as_argument, as_block, holds_blocks};
use super::{align, literal};
use crate::model::{Path, Step, Value, text};
use crate::provider::nesting::Nesting;

const INLINE_WIDTH: usize = 60;
const DELIMITER: &str = "EOT";

/// How much room a value has, and in which syntax.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// All on one line, however long.
    OneLine,
    Lines,
    /// As `Lines`, with a heredoc for a string of several lines. That needs a line end after the
    /// value, and a file whose line ends are LF, since a heredoc keeps the file's own.
    LinesAndHeredocs,
    /// In a `.tf.json` file, where a string is a template.
    Json,
    /// In any other JSON file, where it is not.
    JsonData,
}

impl Layout {
    fn is_json(self) -> bool {
        matches!(self, Layout::Json | Layout::JsonData)
    }

    /// The layout for a value inside this one, which a comma or a bracket may follow.
    pub fn nested(self) -> Layout {
        match self {
            Layout::LinesAndHeredocs => Layout::Lines,
            other => other,
        }
    }

    fn on_one_line(self) -> Layout {
        if self.is_json() {
            self
        } else {
            Layout::OneLine
        }
    }
}

/// Whether a function may be called in a place. A variable file and a variable's default take only
/// constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Calls {
    Allowed,
    Refused,
}

pub fn key(name: &str, layout: Layout) -> String {
    // `for` would start a comprehension.
    if !layout.is_json() && text::is_identifier(name) && name != "for" {
        return name.to_owned();
    }
    quoted(name, layout)
}

fn quoted(text: &str, layout: Layout) -> String {
    match layout {
        Layout::Json => Value::string(text::hcl_template(text)).json(),
        Layout::JsonData => Value::string(text).json(),
        _ => text::hcl_string(text),
    }
}

/// An argument or a member, whose value is already `written`.
pub fn member(name: &str, written: &str, layout: Layout) -> String {
    let separator = if layout.is_json() { ":" } else { " =" };
    format!("{}{separator} {written}", key(name, layout))
}

/// A value for a place where functions may be called.
pub fn value(value: &Value, layout: Layout) -> String {
    value_where(value, layout, Calls::Allowed)
}

pub fn value_where(value: &Value, layout: Layout, calls: Calls) -> String {
    match value.plain() {
        Value::String(text) => string(text, layout, calls),
        Value::Map(members) if !members.is_empty() => match one_line(value, layout, calls) {
            Some(line) => format!("{{ {line} }}"),
            None => format!("{{\n{}\n}}", indented_items(value, layout, calls, "\n")),
        },
        Value::List(_) => match one_line(value, layout, calls) {
            Some(line) => format!("[{line}]"),
            None => format!("[\n{},\n]", indented_items(value, layout, calls, ",\n")),
        },
        other => other.json(),
    }
}

fn indented_items(collection: &Value, layout: Layout, calls: Calls, separator: &str) -> String {
    indented(
        &items(collection, layout.nested(), calls).join(separator),
        "  ",
    )
}

/// The members of a map, or the elements of a list.
fn items(collection: &Value, layout: Layout, calls: Calls) -> Vec<String> {
    let mut items = Vec::new();
    for (name, item) in collection.members() {
        items.push(member(name, &value_where(item, layout, calls), layout));
    }
    for item in collection.elements() {
        items.push(value_where(item, layout, calls));
    }
    items
}

/// The items on one line, if they fit or there is no other way.
fn one_line(collection: &Value, layout: Layout, calls: Calls) -> Option<String> {
    let line = items(collection, layout.on_one_line(), calls).join(", ");
    (layout == layout.on_one_line() || line.len() <= INLINE_WIDTH).then_some(line)
}

/// A string as a call of `jsonencode`, a heredoc or in quotes, whichever reads best and gives it
/// exactly.
fn string(text: &str, layout: Layout, calls: Calls) -> String {
    if calls == Calls::Allowed
        && !layout.is_json()
        && let Some(document) = Value::string(text).document()
        && is_encoding_of(text, &document)
    {
        return format!("jsonencode({})", value(&document, layout.nested()));
    }

    if layout == Layout::LinesAndHeredocs
        && let Some(heredoc) = heredoc(text)
    {
        return heredoc;
    }
    quoted(text, layout)
}

/// Whether `jsonencode` gives exactly this text: sorted keys, no spaces, `<`, `>` and `&` escaped,
/// and each number in its plain spelling.
fn is_encoding_of(text: &str, document: &Value) -> bool {
    let would_be_respelled = |part: &Value| match part {
        Value::Number(digits) => {
            digits.contains(['e', 'E']) || literal::number(digits).as_ref() != Some(part)
        }
        _ => false,
    };
    let encoded = document
        .json()
        .replace('<', "\\u003c")
        .replace('>', "\\u003e")
        .replace('&', "\\u0026");

    !document.is_empty() && text == encoded && !document.any(&would_be_respelled)
}

/// The text as an indented heredoc, if that would give it back exactly.
pub fn heredoc(text: &str) -> Option<String> {
    let lines: Vec<&str> = text.lines().filter(|line| !line.is_empty()).collect();
    let has_controls =
        text.contains(|letter: char| letter.is_control() && letter != '\n' && letter != '\t');
    let has_unindented_line = lines
        .iter()
        .any(|line| !line.starts_with(char::is_whitespace));
    let has_misread_line = lines
        .iter()
        .any(|line| ["", DELIMITER].contains(&line.trim()));

    if !text.ends_with('\n')
        || lines.len() < 2
        || has_controls
        || !has_unindented_line
        || has_misread_line
    {
        return None;
    }
    let content = indented(&text::hcl_template(text), "  ");
    Some(format!("<<-{DELIMITER}\n{content}{DELIMITER}"))
}

/// `text` with each line indented. Empty lines stay empty.
pub fn indented(text: &str, indent: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        if line != "\n" {
            out.push_str(indent);
        }
        out.push_str(line);
    }
    out
}

/// An object as a block of this kind. `name` comes first, then the other arguments, then the nested
/// blocks.
pub fn block(kind: &str, object: &Value, layout: Layout) -> String {
    let mut fields: Vec<_> = object.members().iter().collect();
    fields.sort_by_key(|(name, field)| (holds_blocks(field), name != "name"));

    let mut items = Vec::new();
    for (name, field) in fields {
        if holds_blocks(field) {
            for nested in field.elements() {
                items.push(block(name, nested, layout));
            }
        } else {
            items.push(member(name, &value(field, layout), layout));
        }
    }

    if items.is_empty() {
        return format!("{kind} {{}}");
    }
    format!("{kind} {{\n{}\n}}", indented(&items.join("\n"), "  "))
}

/// The code that gives a live value at the end of `path`: an argument, an element or a block.
pub fn snippet(nesting: &Nesting, path: &Path, live: &Value) -> String {
    let about = nesting.schema.at(&path.0);
    let list = match path.0.split_last() {
        Some((Step::Index(_), list)) => Some(nesting.schema.at(list)),
        _ => None,
    };
    let is_block = match list {
        Some(list) if list.is_known() => list.takes_blocks(),
        Some(_) => !nesting.is_in_argument,
        None => about.is_block(),
    };

    let written = if is_block && live.is_map() {
        block(path.last_key(), &as_block(live, about), Layout::Lines)
    } else {
        let argument = value(&as_argument(live, about), Layout::Lines);
        match list {
            Some(_) => argument,
            None => member(path.last_key(), &argument, Layout::Lines),
        }
    };

    if !written.contains('\n') {
        return written;
    }
    align::all_aligned(&written).unwrap_or(written)
}
