//! Writing values as YAML. Text of several lines is indented from its own first line.

use super::scalar;
use crate::hcl::syntax::ExprKind;
use crate::hcl::write::indented;
use crate::model::{Value, text};

/// The quotes that a string gets, unless it needs stronger ones.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quotes {
    None,
    Single,
    Double,
}

impl Quotes {
    pub fn of(written: &str) -> Quotes {
        match written.chars().next() {
            Some('\'') => Quotes::Single,
            Some('"') => Quotes::Double,
            _ => Quotes::None,
        }
    }
}

/// How to write a string of several lines.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LongText {
    Block,
    Quoted,
}

#[derive(Clone, Copy)]
pub struct YamlStyle {
    pub quotes: Quotes,
    pub long_text: LongText,
}

/// Punctuation that means something between brackets, and nothing elsewhere within a string.
const FLOW_PUNCTUATION: [char; 7] = [',', '[', ']', '{', '}', ':', '?'];

/// Whether a value is a collection with something in it, and so has lines of its own in block
/// style.
pub fn takes_lines(value: &Value) -> bool {
    !value.members().is_empty() || !value.elements().is_empty()
}

impl YamlStyle {
    /// The value on one line, fit to stand between brackets.
    pub fn flow(self, value: &Value) -> String {
        match value.plain() {
            Value::String(text) => flow_string(text, self.quotes),
            Value::List(elements) => {
                let elements: Vec<String> =
                    elements.iter().map(|element| self.flow(element)).collect();
                format!("[{}]", elements.join(", "))
            }
            Value::Map(members) => {
                let members: Vec<String> = members
                    .iter()
                    .map(|(name, member)| self.flow_member(name, member))
                    .collect();
                format!("{{{}}}", members.join(", "))
            }
            scalar => scalar.json(),
        }
    }

    pub fn flow_member(self, name: &str, value: &Value) -> String {
        format!("{}: {}", flow_string(name, Quotes::None), self.flow(value))
    }

    /// The value with a line for each item, and no brackets.
    pub fn block(self, value: &Value) -> String {
        if let Some(text) = value.as_str() {
            return self.block_string(text);
        }
        if !takes_lines(value) {
            return self.flow(value);
        }

        let members = value
            .members()
            .iter()
            .map(|(name, member)| self.block_member(name, member));
        let elements = value
            .elements()
            .iter()
            .map(|element| self.block_element(element));
        members.chain(elements).collect::<Vec<_>>().join("\n")
    }

    pub fn block_member(self, name: &str, value: &Value) -> String {
        let key = string(name, Quotes::None);
        if takes_lines(value) {
            return format!("{key}:\n{}", indented(&self.block(value), "  "));
        }
        format!("{key}: {}", self.block(value))
    }

    pub fn block_element(self, value: &Value) -> String {
        format!("- {}", self.after_dash(value))
    }

    /// The value as it follows a dash. Its later lines are indented from that.
    pub fn after_dash(self, value: &Value) -> String {
        if takes_lines(value) {
            return indented(&self.block(value), "  ").trim_start().to_owned();
        }
        self.block(value)
    }

    fn block_string(self, text: &str) -> String {
        if self.long_text == LongText::Block
            && text.trim_end().contains('\n')
            && let Some(block) = block_scalar(text, "", "  ")
        {
            return block;
        }
        string(text, self.quotes)
    }
}

/// The block scalar `old` with other text in it, and the same indentation and comment.
pub fn refilled(old: &str, text: &str) -> Option<String> {
    let mut lines = old.lines();
    let header = lines.next()?;
    let comment = header.trim_start_matches(|letter| letter != ' ');
    let first_line = lines.find(|line| !line.trim().is_empty())?;
    let indent = &first_line[..first_line.len() - first_line.trim_start_matches(' ').len()];

    let block = block_scalar(text, comment, indent)?;
    let can_stay_folded = header.starts_with('>') && !text.trim_end().contains('\n');
    Some(if can_stay_folded {
        block.replacen('|', ">", 1)
    } else {
        block
    })
}

/// The text as a block scalar, if that would give it back exactly.
fn block_scalar(text: &str, comment: &str, indent: &str) -> Option<String> {
    let (content, header) = text
        .strip_suffix('\n')
        .map_or((text, "|-"), |content| (content, "|"));
    let is_exact = content.trim() == content
        && !content.is_empty()
        && content.split('\n').all(is_printable)
        && reads_as_itself(text);
    is_exact.then(|| format!("{header}{comment}\n{}", indented(content, indent)))
}

fn flow_string(text: &str, quotes: Quotes) -> String {
    if quotes == Quotes::None && text.contains(FLOW_PUNCTUATION) {
        return string(text, Quotes::Double);
    }
    string(text, quotes)
}

fn string(text: &str, quotes: Quotes) -> String {
    match quotes {
        Quotes::None if needs_no_quotes(text) => text.to_owned(),
        Quotes::Single if is_printable(text) => format!("'{}'", text.replace('\'', "''")),
        _ => Value::string(text).json(),
    }
}

fn needs_no_quotes(text: &str) -> bool {
    // Other programs read these files too, and to some of them `12:30` and `1_000` are numbers.
    let is_old_number = text
        .bytes()
        .all(|byte| byte.is_ascii_digit() || b":_".contains(&byte));

    text.starts_with(|first: char| first.is_alphanumeric() || "/_".contains(first))
        && !text.ends_with(|last: char| last.is_whitespace() || last == ':')
        && !text.contains(": ")
        && !text.contains(" #")
        && !is_old_number
        && is_printable(text)
        && reads_as_itself(text)
}

fn is_printable(line: &str) -> bool {
    text::one_line(line) == line
}

fn reads_as_itself(text: &str) -> bool {
    matches!(scalar::resolve(text, false, None), Ok(ExprKind::Literal(Value::String(read))) if read == text)
}
