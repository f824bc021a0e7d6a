//! XML. An element is a map of its attributes and children, or a scalar if it has only text.

use std::borrow::Cow;

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use super::tree::{DEEPEST, Document, DocumentFormat, DocumentNode, Member, span_in};
use crate::model::json::offset_in;

/// The key of an element's text, where the element is a map.
pub const OWN_TEXT: &str = "#text";

/// An element whose end has not been read yet.
#[derive(Default)]
struct OpenElement<'a> {
    name: &'a str,
    members: Vec<Member<'a>>,
}

pub fn read(text: &str) -> Option<Document<'_>> {
    let body = text.trim_start_matches('\u{feff}');
    let mut reader = Reader::from_str(body);
    let mut open = vec![OpenElement::default()];
    let mut remarks = Vec::new();
    let mut text_start = 0;

    loop {
        let start = reader.buffer_position() as usize;
        let event = reader.read_event().ok()?;
        if matches!(event, Event::Text(_) | Event::GeneralRef(_)) {
            continue;
        }

        let own_text = body.get(text_start..start)?.trim();
        text_start = reader.buffer_position() as usize;
        let markup = body.get(start..text_start)?;
        let members = &mut open.last_mut()?.members;
        if !own_text.is_empty() {
            members.push((OWN_TEXT.into(), unescaped(text, own_text)));
        }

        match event {
            Event::Start(tag) => open.push(element(text, &tag)?),
            Event::Empty(tag) => members.push(element(text, &tag)?.into_member()),
            Event::End(_) => {
                let closed = open.pop()?.into_member();
                open.last_mut()?.members.push(closed);
            }
            Event::CData(_) => {
                let data = markup.strip_prefix("<![CDATA[")?.strip_suffix("]]>")?;
                members.push((OWN_TEXT.into(), DocumentNode::verbatim(text, data)));
            }
            Event::Eof => break,
            _ => remarks.push(span_in(text, markup)),
        }
        if open.len() > DEEPEST {
            return None;
        }
    }

    let root = DocumentNode::map(open.pop()?.members);
    open.is_empty().then_some(Document {
        format: DocumentFormat::Xml,
        root,
        remarks,
    })
}

fn element<'a>(text: &'a str, tag: &BytesStart) -> Option<OpenElement<'a>> {
    // The reader lends these for as long as the tag lives, though they are slices of the text.
    let in_text = |part: &str| offset_in(text, part).map(|start| &text[start..start + part.len()]);

    let mut members = Vec::new();
    for attribute in tag.attributes().with_checks(false) {
        let attribute = attribute.ok()?;
        let value = unescaped(text, in_text(&attribute.value)?);
        members.push((in_text(attribute.key.0)?.into(), value));
    }

    let name = in_text(tag.name().0)?;
    Some(OpenElement { name, members })
}

fn unescaped<'a>(text: &str, written: &'a str) -> DocumentNode<'a> {
    let value = quick_xml::escape::unescape(written).unwrap_or(Cow::Borrowed(written));
    DocumentNode::scalar(span_in(text, written), value)
}

impl<'a> OpenElement<'a> {
    fn into_member(mut self) -> Member<'a> {
        let node = match &*self.members {
            [(key, _)] if key == OWN_TEXT => self.members.remove(0).1,
            _ => DocumentNode::map(self.members),
        };
        (self.name.into(), node)
    }
}
