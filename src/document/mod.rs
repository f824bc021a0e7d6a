//! What is inside a string: JSON, YAML, XML, env and INI text, URLs and connection strings, as one kind of tree.
//!
//! Every node knows where it is in the text, so that a part can be pointed at or replaced and the rest left alone.

mod connection;
mod content;
pub mod escapes;
mod ini;
mod json;
mod packed;
mod tree;
pub mod url;
mod xml;
mod yaml;
pub mod yaml_positions;

#[cfg(test)]
mod tests;

pub use content::{CHILD_ORDER, DocumentValue, as_xml, contents};
pub use packed::{
    Unpacked, base64_runs, body, decode_base64, encode_base64, is_body, unpack, unpacking_budget,
};
pub use tree::{Content, Document, DocumentFormat, DocumentNode};
pub use xml::OWN_TEXT;

/// The tree in `text`. There is none in a script, in prose, or in a document that is broken or too deep.
pub fn read(text: &str) -> Option<Document<'_>> {
    let trimmed = text.trim_start_matches('\u{feff}').trim();

    match trimmed.as_bytes().first()? {
        b'{' | b'[' => json::read(text)
            .or_else(|| ini::read(text))
            .or_else(|| yaml::read(text)),
        b'<' => xml::read(text),
        _ if trimmed.contains('\n') => yaml::read(text).or_else(|| ini::read(text)),
        _ => url::read(text).or_else(|| connection::read(text)),
    }
}

/// Whether a text starts as YAML or XML does. It spares parsing most that are neither.
pub fn may_be_yaml_or_xml(text: &str) -> bool {
    let text = text.trim_start_matches('\u{feff}').trim_start();
    text.starts_with('<') || yaml::opens_like_yaml(text)
}
