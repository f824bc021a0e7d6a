//! Evaluating a block: its arguments, nested blocks and `dynamic` blocks.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::Evaluator;
use crate::hcl::syntax::{Block, Span};
use crate::trace::Key;
use crate::trace::amendment::Site;
use crate::trace::node::{Dynamic, Env, Node, PartialValue, Provenance, Trace};

/// What Terraform itself reads in a resource or a module call.
const META_ARGUMENTS: [&str; 5] = ["count", "for_each", "depends_on", "provider", "lifecycle"];

/// The nested blocks of one kind.
#[derive(Default)]
struct BlocksOfOneKind<'s> {
    blocks: Vec<Trace<'s>>,
    dynamics: Vec<Dynamic<'s>>,
}

impl<'s> Evaluator<'s> {
    pub(super) fn body(
        &self,
        block: &'s Block,
        env: &Env<'s>,
        wanted: &dyn Fn(&str) -> bool,
        yielded_for: Option<Trace<'s>>,
    ) -> Trace<'s> {
        let is_top = matches!(&*block.kind, "resource" | "data" | "module");
        let counts = |name: &str| {
            wanted(name) && name != "//" && !(is_top && META_ARGUMENTS.contains(&name))
        };

        let mut members = Vec::new();
        for attribute in block
            .body
            .attributes
            .iter()
            .filter(|attribute| counts(&attribute.name))
        {
            members.push((
                Cow::Borrowed(&*attribute.name),
                self.eval(&attribute.value, env),
            ));
        }

        let mut kinds: BTreeMap<Cow<str>, BlocksOfOneKind> = BTreeMap::new();
        for nested in block
            .body
            .blocks
            .iter()
            .filter(|nested| counts(nested.fills()))
        {
            self.add_nested(kinds.entry(nested.fills().into()).or_default(), nested, env);
        }

        if self.amendments.touches(block.braces) {
            self.amend_members(block.braces, &mut members);
            self.add_parameters(block.braces, env, &mut members);
            for amended in self.amendments.at(block.braces) {
                if let Site::Element {
                    block_kind: Some(kind),
                    ..
                } = &*amended.site
                {
                    kinds.entry(kind.to_string().into()).or_default();
                }
            }
            for (name, kind) in &mut kinds {
                self.amend_elements(block.braces, Some(name), &mut kind.blocks);
            }
        }

        for (name, kind) in kinds {
            let blocks = PartialValue::List(kind.blocks.into());
            members.push((
                name,
                Node::new(Span::NOWHERE, blocks, Provenance::Blocks(kind.dynamics)),
            ));
        }
        Node::new(
            block.span,
            PartialValue::map(members),
            Provenance::Body(block, yielded_for),
        )
    }

    fn add_nested(&self, kind: &mut BlocksOfOneKind<'s>, block: &'s Block, env: &Env<'s>) {
        let content = block.body.blocks_named("content").next();
        let (Some(for_each), Some(content), "dynamic") =
            (block.body.get("for_each"), content, &*block.kind)
        else {
            kind.blocks.push(self.body(block, env, &|_| true, None));
            return;
        };

        let mut dynamic = Dynamic {
            block,
            content,
            env: env.clone(),
            collection: self.eval(for_each, env),
            pattern: None,
        };
        let collection = &dynamic.collection;
        if collection.is_known() && collection.scalar().is_none() {
            for key in collection.keys() {
                let (key, value) = self.entry(collection, key);
                kind.blocks.push(self.yielded(&dynamic, key, value));
            }
        } else {
            let any = self.derived(Span::NOWHERE, vec![collection.clone()]);
            dynamic.pattern = Some(self.yielded(&dynamic, any.clone(), any));
        }
        kind.dynamics.push(dynamic);
    }

    /// The block that a `dynamic` block makes of one element.
    pub(in crate::trace) fn yielded(
        &self,
        dynamic: &Dynamic<'s>,
        key: Trace<'s>,
        value: Trace<'s>,
    ) -> Trace<'s> {
        let iterator = self.record([("key", key), ("value", value.clone())]);
        let env = dynamic.env.with(dynamic.block.iterator(), iterator);
        self.body(dynamic.content, &env, &|_| true, Some(value))
    }

    /// The key and the value that iterating over a collection gives for one child.
    pub(super) fn entry(&self, collection: &Trace<'s>, key: Key) -> (Trace<'s>, Trace<'s>) {
        if let PartialValue::Set(_) = collection.shape {
            let element = Node::selected(collection, key, None);
            return (element.clone(), element);
        }

        let own_key = self.assembled(PartialValue::Scalar(key.value()));
        (own_key, Node::selected(collection, key, None))
    }
}
