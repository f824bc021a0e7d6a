//! JSON as a tree whose scalars know where they are written.

use jiter::JiterResult;

use super::tree::{Document, DocumentFormat, DocumentNode};
use crate::model::Raw;
use crate::model::json::Reader;

pub fn read(text: &str) -> Option<Document<'_>> {
    // This also bounds the depth, so that the recursion below is safe.
    Raw::parse(text)?;

    let root = node(&mut Reader::new(text)).ok()?;
    Some(Document::new(DocumentFormat::Json, root))
}

fn node<'a>(reader: &mut Reader<'a>) -> JiterResult<DocumentNode<'a>> {
    let rest = reader.rest().trim_ascii_start();
    let start = reader.position() + reader.rest().len() - rest.len();

    match rest.as_bytes().first() {
        Some(b'{') => {
            let mut members = Vec::new();
            reader.object(|reader, key| node(reader).map(|value| members.push((key, value))))?;
            Ok(DocumentNode::map(members))
        }
        Some(b'[') => {
            let mut elements = Vec::new();
            reader.array(|reader| node(reader).map(|element| elements.push(element)))?;
            Ok(DocumentNode::list(elements))
        }
        Some(b'"') => {
            let text = reader.string()?;
            Ok(DocumentNode::scalar(start + 1..reader.position() - 1, text))
        }
        _ => {
            let spelling = reader.raw()?.text();
            Ok(DocumentNode::scalar(start..reader.position(), spelling))
        }
    }
}
