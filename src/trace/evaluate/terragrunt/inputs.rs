//! A unit's `inputs`, merged with those of its includes.

use super::files::FileInContext;
use crate::config::terragrunt::{FileContext, MergeStrategy};
use crate::functions::Primitive;
use crate::hcl::syntax::{Block, Span};
use crate::model::Value;
use crate::trace::Key;
use crate::trace::evaluate::Evaluator;
use crate::trace::evaluate::functions::{concat, json_of, merge};
use crate::trace::node::{Node, PartialValue, Provenance, Trace};

impl<'s> Evaluator<'s> {
    /// The `inputs` of the stack's Terragrunt files, merged. A stack that is no unit has none.
    pub fn unit_inputs(&self) -> Option<Trace<'s>> {
        let unit = FileContext::of_unit(self.config.unit_file.as_ref()?);
        Some(self.merged_inputs(&self.open(&unit).ok()?))
    }

    /// What `inputs` gives a variable, which is invalid if nothing. What only Terragrunt could work
    /// out, such as a dependency's output, is taken from the variable's `planned` value.
    pub(in crate::trace::evaluate) fn unit_input(
        &self,
        name: &str,
        declaration: &Block,
        planned: &Value,
    ) -> Option<Trace<'s>> {
        let input = self.written_input(name, declaration)?;
        let before = self.baseline_or_self().written_input(name, declaration)?;
        Some(completed(&input, &before, planned))
    }

    fn written_input(&self, name: &str, declaration: &Block) -> Option<Trace<'s>> {
        let input = Node::selected(&self.unit_inputs()?, Key::name(name));
        if declaration.body.get("type").is_some() {
            return Some(input);
        }

        // Inputs travel in `TF_VAR_`, so a variable that has no type gets text, and a collection as
        // JSON.
        if !input.is_collection() {
            return Some(Node::to_primitive(&input, Primitive::String));
        }
        let text = json_of(&input);
        Some(Node::new(
            Span::NOWHERE,
            text,
            Provenance::Encoded(None, input),
        ))
    }

    /// A file's `inputs` with those of its includes. Each include overrides those before it, and
    /// the file's own override all.
    pub(super) fn merged_inputs(&self, file: &FileInContext<'s>) -> Trace<'s> {
        self.remembered(&file.env.scope, &file.body.blocks, || {
            let Ok(includes) = self.includes(file) else {
                return Node::unknown(Span::NOWHERE);
            };

            let mut merged = self.own_inputs(file);
            for include in includes.iter().rev() {
                let included = || match self.open(&include.context) {
                    Ok(included) => self.own_inputs(&included),
                    Err(_) => Node::unknown(Span::NOWHERE),
                };
                merged = match include.merge {
                    MergeStrategy::NoMerge => merged,
                    MergeStrategy::Shallow => merge(Span::NOWHERE, vec![included(), merged]),
                    MergeStrategy::Deep => deeply_merged(included(), merged),
                };
            }
            merged
        })
    }

    fn own_inputs(&self, file: &FileInContext<'s>) -> Trace<'s> {
        match file.body.get("inputs") {
            Some(inputs) => self.eval_once(inputs, &file.env),
            None => Node::assembled(PartialValue::map(Vec::new())),
        }
    }
}

/// Merges maps key by key and joins lists, so `{a = [1], b = 1}` and then `{a = [2], b = 2}` give
/// `{a = [1, 2], b = 2}`.
fn deeply_merged<'s>(weaker: Trace<'s>, stronger: Trace<'s>) -> Trace<'s> {
    if weaker.elements().is_some() && stronger.elements().is_some() {
        return concat(Span::NOWHERE, vec![weaker, stronger]);
    }
    if weaker.scalar().is_some() || stronger.scalar().is_some() {
        return stronger;
    }
    let (Some(_), Some(members)) = (weaker.members(), stronger.members()) else {
        return Node::derived(stronger.span, vec![weaker, stronger]);
    };

    let mut in_both = Vec::new();
    for (name, member) in members {
        if weaker.member(name).is_some() && member.scalar().is_none() {
            let weak = Node::selected(&weaker, Key::name(name));
            let strong = Node::selected(&stronger, Key::name(name));
            in_both.push((name.clone(), deeply_merged(weak, strong)));
        }
    }
    let in_both = Node::assembled(PartialValue::map(in_both));
    merge(Span::NOWHERE, vec![weaker, stronger, in_both])
}

/// `value`, with its unknown parts filled in from the `planned` value.
///
/// `before` is the same value in the baseline. A part that differs from that stays unknown.
fn completed<'s>(value: &Trace<'s>, before: &Node<'s>, planned: &Value) -> Trace<'s> {
    if *planned == Value::Absent || value.value().is_some() {
        return value.clone();
    }
    let child = |key: Key, planned: &Value| {
        let child = Node::selected(value, key.clone());
        match before.child(&key) {
            Some(before) => completed(&child, before, planned),
            None => child,
        }
    };

    let shape = match &value.shape {
        PartialValue::Opaque if value.fingerprint() == before.fingerprint() => {
            PartialValue::of(planned)
        }
        PartialValue::List(elements) if elements.len() == planned.elements().len() => {
            let elements = planned.elements().iter().enumerate();
            let elements = elements.map(|(index, planned)| child(Key::Index(index), planned));
            PartialValue::List(elements.collect())
        }
        PartialValue::Map(members) => {
            let names = members.iter().map(|(name, _)| name);
            let members =
                names.map(|name| (name.clone(), child(Key::name(name), planned.get(name))));
            PartialValue::map(members.collect())
        }
        _ => return value.clone(),
    };
    Node::converted(value, shape)
}
