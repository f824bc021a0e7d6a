//! Evaluating a block: its arguments, nested blocks and `dynamic` blocks.
//!
//! The result is a map, in which the nested blocks of each kind are one list, as in a plan:
//!
//! ```text
//! name = "a"
//! rule { port = 22 }                    { name = "a",
//! dynamic "rule" {                        rule = [{ port = 22 }, { port = 80 }] }
//!   for_each = [80]
//!   content { port = rule.value }
//! }
//! ```

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::Evaluator;
use crate::hcl::syntax::{Block, Span};
use crate::trace::amendment::Site;
use crate::trace::node::{
    Dynamic, Env, KeyedChild, Members, Node, PartialValue, Provenance, Trace,
};

/// What Terraform itself reads in a resource or a module call.
const META_ARGUMENTS: [&str; 5] = ["count", "for_each", "depends_on", "provider", "lifecycle"];

/// The key of a comment in JSON syntax.
const COMMENT: &str = "//";

/// A block's items, as far as they are evaluated.
#[derive(Default)]
struct Items<'s> {
    arguments: Members<'s>,
    nested: BTreeMap<Cow<'s, str>, BlocksOfOneKind<'s>>,
}

#[derive(Default)]
struct BlocksOfOneKind<'s> {
    blocks: Vec<Trace<'s>>,
    dynamics: Vec<Dynamic<'s>>,
}

impl<'s> Evaluator<'s> {
    pub(super) fn body(&self, block: &'s Block, env: &Env<'s>) -> Trace<'s> {
        self.body_where(block, env, &|_| true)
    }

    /// A block's body, with only the arguments and blocks whose names are `wanted`.
    pub(super) fn body_where(
        &self,
        block: &'s Block,
        env: &Env<'s>,
        wanted: &dyn Fn(&str) -> bool,
    ) -> Trace<'s> {
        Node::new(
            block.span,
            self.items(block, env, wanted),
            Provenance::Body(block, None),
        )
    }

    /// The block that a `dynamic` block makes of one entry of its collection.
    pub(in crate::trace) fn dynamic_content(
        &self,
        dynamic: &Dynamic<'s>,
        entry: KeyedChild<'s>,
    ) -> Trace<'s> {
        let iterator = Node::record([("key", entry.key), ("value", entry.value.clone())]);
        let env = dynamic.env.with(dynamic.block.iterator(), iterator);

        let content = dynamic.content;
        let items = self.items(content, &env, &|_| true);
        Node::new(
            content.span,
            items,
            Provenance::Body(content, Some(entry.value)),
        )
    }

    fn items(
        &self,
        block: &'s Block,
        env: &Env<'s>,
        wanted: &dyn Fn(&str) -> bool,
    ) -> PartialValue<'s> {
        let mut items = Items::default();

        for attribute in &block.body.attributes {
            if wanted(&attribute.name) && is_value(block, &attribute.name) {
                let value = self.eval(&attribute.value, env);
                items
                    .arguments
                    .push((Cow::Borrowed(&attribute.name), value));
            }
        }
        for nested in &block.body.blocks {
            let kind = nested.fills();
            if wanted(kind) && is_value(block, kind) {
                self.add_nested(items.nested.entry(kind.into()).or_default(), nested, env);
            }
        }
        if self.amendments.touches(block.braces) {
            self.amend_items(block.braces, env, &mut items);
        }

        let mut members = items.arguments;
        for (name, kind) in items.nested {
            let blocks = PartialValue::List(kind.blocks.into());
            let list = Node::new(Span::NOWHERE, blocks, Provenance::Blocks(kind.dynamics));
            members.push((name, list));
        }
        PartialValue::map(members)
    }

    fn add_nested(&self, kind: &mut BlocksOfOneKind<'s>, block: &'s Block, env: &Env<'s>) {
        let Some(mut dynamic) = self.as_dynamic(block, env) else {
            kind.blocks.push(self.body(block, env));
            return;
        };

        let collection = &dynamic.collection;
        if collection.is_known() && collection.is_collection() {
            for key in collection.keys() {
                let entry = KeyedChild::of(collection, key);
                kind.blocks.push(self.dynamic_content(&dynamic, entry));
            }
        } else {
            dynamic.pattern = Some(self.dynamic_content(&dynamic, KeyedChild::any_of(collection)));
        }
        kind.dynamics.push(dynamic);
    }

    fn as_dynamic(&self, block: &'s Block, env: &Env<'s>) -> Option<Dynamic<'s>> {
        if block.kind != "dynamic" {
            return None;
        }
        let content = block.body.blocks_named("content").next()?;

        Some(Dynamic {
            block,
            content,
            env: env.clone(),
            collection: self.eval(block.body.get("for_each")?, env),
            pattern: None,
        })
    }

    fn amend_items(&self, braces: Span, env: &Env<'s>, items: &mut Items<'s>) {
        self.amend_members(braces, &mut items.arguments);
        self.add_parameters(braces, env, &mut items.arguments);

        // A new block may be the first of its kind.
        for amended in self.amendments.at(braces) {
            if let Site::Element { block_kind, .. } = &*amended.site
                && let Some(kind) = block_kind
            {
                items.nested.entry(kind.to_string().into()).or_default();
            }
        }
        for (name, kind) in &mut items.nested {
            self.amend_elements(braces, Some(name), &mut kind.blocks);
        }
    }
}

/// Whether the item of this name is part of the block's value.
fn is_value(block: &Block, name: &str) -> bool {
    let has_meta_arguments = matches!(&*block.kind, "resource" | "data" | "module");
    name != COMMENT && !(has_meta_arguments && META_ARGUMENTS.contains(&name))
}
