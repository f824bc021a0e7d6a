//! The gaps in a JSON document: inside `jsonencode` or the like, or else in its text.

use super::scalars::gives;
use super::{CodePart, GapWalk, WrittenAs};
use crate::diff::respelling;
use crate::fix::gaps::GapKind;
use crate::fix::spelling::spellings;
use crate::fix::target::{Target, TargetDocument};
use crate::model::Value;
use crate::provider::schema::Schema;
use crate::trace::goal::Goal;
use crate::trace::node::{Provenance, Trace};

impl<'s> GapWalk<'s> {
    pub(super) fn document(
        &mut self,
        part: CodePart<'_, 's>,
        target: &Target,
        document: &TargetDocument,
    ) {
        match part.set.and_then(|text| text.document()) {
            Some(content) => self.encoded_document(content, document),
            None => self.document_as_text(part, target, document),
        }
    }

    /// Compares what the code encodes with the target's content, as a tree of its own.
    fn encoded_document(&mut self, content: &Trace<'s>, document: &TargetDocument) {
        let mut inner = GapWalk {
            schema: Schema::default(),
            root: content.clone(),
            path: Vec::new(),
            syntax: WrittenAs::Document,
            gaps: self.gaps.take(),
        };
        inner.compare(Some(content), content, &document.content);
        self.gaps = inner.gaps;
    }

    fn document_as_text(
        &mut self,
        part: CodePart<'_, 's>,
        target: &Target,
        document: &TargetDocument,
    ) {
        let node = part.node;
        let text = part.set.and_then(|text| text.scalar());
        let is_same_document =
            text.is_some_and(|text| respelling::how(text, &document.live).is_some());
        if is_same_document || gives(node, &document.live, Some(&document.planned)) {
            return;
        }
        let written = text.and_then(Value::as_str).unwrap_or_default();

        // In a template, each difference may be in another interpolation, or in the text that all instances share.
        if let Provenance::Template { .. } = node.definition().provenance {
            for (replacement, detail) in document.replacements.iter().zip(1..) {
                if let Some(text) = replacement.made_in(written) {
                    self.add_text_gap(detail, node, target, document, vec![text]);
                }
            }
        }

        let live = document.live.as_str().unwrap_or_default();
        let texts = spellings(live, written, &document.replacements);
        self.add_text_gap(0, node, target, document, texts);
    }

    /// Adds a gap that any of the `texts` closes.
    fn add_text_gap(
        &mut self,
        detail: u64,
        node: &Trace<'s>,
        target: &Target,
        document: &TargetDocument,
        texts: Vec<String>,
    ) {
        let goals = texts.into_iter().map(|text| Goal::set(Value::string(text)));
        let mut request = self.request(&target.rows, || goals.collect());
        if let Some(request) = &mut request {
            request.planned_text = document.planned.as_str().map(str::to_owned);
        }
        self.add(GapKind::Differs, detail, node, target, request);
    }
}
