//! Env, INI and properties files. A value runs to the end of its line.

use super::tree::{Document, DocumentFormat, DocumentNode, Member, span_in, unquoted};

/// Reads a text in which every line is a setting, a section's heading, a comment or empty.
pub fn read(text: &str) -> Option<Document<'_>> {
    let mut top_level: Vec<Member> = Vec::new();
    let mut sections: Vec<(&str, Vec<Member>)> = Vec::new();
    let mut remarks = Vec::new();

    for line in text.trim_start_matches('\u{feff}').lines().map(str::trim) {
        if line.is_empty() {
            continue;
        }

        if line.starts_with(['#', ';']) {
            remarks.push(span_in(text, &line[1..]));
        } else if let Some(heading) = heading(line) {
            sections.push((heading, Vec::new()));
        } else {
            let members = sections.last_mut().map(|(_, members)| members);
            members.unwrap_or(&mut top_level).push(setting(text, line)?);
        }
    }

    if top_level.is_empty() && sections.iter().all(|(_, members)| members.is_empty()) {
        return None;
    }
    for (heading, members) in sections {
        top_level.push((heading.into(), DocumentNode::map(members)));
    }
    Some(Document {
        format: DocumentFormat::Ini,
        root: DocumentNode::map(top_level),
        remarks,
    })
}

fn heading(line: &str) -> Option<&str> {
    let name = line.strip_prefix('[')?.strip_suffix(']')?;
    (!name.contains(['=', ':', ','])).then_some(name)
}

fn setting<'a>(text: &str, line: &'a str) -> Option<Member<'a>> {
    let (name, value) = line.split_once('=')?;
    let name = name.strip_prefix("export ").unwrap_or(name).trim();
    let value = unquoted(value.trim());

    let is_name = |byte: u8| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte);
    // A value that goes on in the next line, or the last line of some base64, is not a setting.
    let is_whole = !value.starts_with(['"', '\'', '=']) && !value.ends_with('\\');
    let is_padding = value.is_empty() && name.len() > 32;

    (!name.is_empty() && name.bytes().all(is_name) && is_whole && !is_padding)
        .then(|| (name.into(), DocumentNode::verbatim(text, value)))
}
