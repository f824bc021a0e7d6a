//! A unit's `inputs`, merged with those of its includes.

use super::names::FileInContext;
use crate::config::terragrunt::{FileContext, MergeStrategy};
use crate::functions::Primitive;
use crate::hcl::syntax::{Block, Span};
use crate::model::Value;
use crate::trace::Key;
use crate::trace::evaluate::Evaluator;
use crate::trace::evaluate::conversion::reshaped;
use crate::trace::node::{Node, PartialValue, Provenance, Trace};

impl<'s> Evaluator<'s> {
    /// The `inputs` of the stack's Terragrunt files, merged. A stack that is no unit has none.
    pub fn unit_inputs(&self) -> Option<Trace<'s>> {
        let reading = self
            .reading(&FileContext::of_unit(self.config.unit_file.as_ref()?))
            .ok()?;
        Some(self.merged_inputs(&reading))
    }

    /// What `inputs` gives a variable, for which the plan used this value. It is invalid if nothing.
    pub(in crate::trace::evaluate) fn unit_input(
        &self,
        name: &str,
        declaration: &Block,
        used: &Value,
    ) -> Option<Trace<'s>> {
        let input_of = |evaluator: &Evaluator<'s>| {
            let input = Node::selected(&evaluator.unit_inputs()?, Key::name(name), None);
            let has_type = declaration.body.get("type").is_some();
            Some(if has_type {
                input
            } else {
                evaluator.as_text(input)
            })
        };

        let input = input_of(self)?;
        let before = input_of(self.unamended.as_deref().unwrap_or(self))?;
        Some(self.completed(&input, &before, used))
    }

    /// Inputs travel in `TF_VAR_`, so a variable that has no type gets text: a collection arrives as JSON.
    fn as_text(&self, input: Trace<'s>) -> Trace<'s> {
        if input.elements().is_none() && input.members().is_none() {
            return self.to_primitive(&input, Primitive::String);
        }
        let shape = self.pure_result("jsonencode", std::slice::from_ref(&input));
        Node::new(Span::NOWHERE, shape, Provenance::Encoded(None, input))
    }

    /// Each include overrides those before it, and the file's own override all.
    pub(super) fn merged_inputs(&self, reading: &FileInContext<'s>) -> Trace<'s> {
        self.remembered(&reading.env.scope, &reading.body.blocks, || {
            let Ok(includes) = self.includes(reading) else {
                return self.unknown(Span::NOWHERE);
            };
            let mut merged = self.own_inputs(reading);

            for include in includes
                .iter()
                .rev()
                .filter(|include| include.merge != MergeStrategy::NoMerge)
            {
                let included = match self.reading(&include.context) {
                    Ok(included) => self.own_inputs(&included),
                    Err(_) => self.unknown(Span::NOWHERE),
                };
                merged = match include.merge {
                    MergeStrategy::Deep => self.deeply_merged(included, merged),
                    _ => self.merge(Span::NOWHERE, vec![included, merged]),
                };
            }
            merged
        })
    }

    fn own_inputs(&self, reading: &FileInContext<'s>) -> Trace<'s> {
        match reading.body.get("inputs") {
            Some(inputs) => self.remembered(&reading.env.scope, inputs, || {
                self.eval(inputs, &reading.env)
            }),
            None => self.assembled(PartialValue::map(Vec::new())),
        }
    }

    /// Maps are merged key by key and lists are joined, so `{a = [1], b = 1}` and then `{a = [2], b = 2}` give
    /// `{a = [1, 2], b = 2}`.
    fn deeply_merged(&self, weaker: Trace<'s>, stronger: Trace<'s>) -> Trace<'s> {
        if weaker.elements().is_some() && stronger.elements().is_some() {
            return self.concat(Span::NOWHERE, vec![weaker, stronger]);
        }
        if weaker.scalar().is_some() || stronger.scalar().is_some() {
            return stronger;
        }
        let (Some(_), Some(members)) = (weaker.members(), stronger.members()) else {
            return self.derived(stronger.span, vec![weaker, stronger]);
        };

        let mut in_both = Vec::new();
        for (name, member) in members {
            if weaker.member(name).is_some() && member.scalar().is_none() {
                let [weak, strong] =
                    [&weaker, &stronger].map(|map| Node::selected(map, Key::name(name), None));
                in_both.push((name.clone(), self.deeply_merged(weak, strong)));
            }
        }
        let in_both = self.assembled(PartialValue::map(in_both));
        self.merge(Span::NOWHERE, vec![weaker, stronger, in_both])
    }

    /// `value`, with its unknown parts filled in from the value that the plan `used`.
    ///
    /// `before` is the same value without the amendments. A part that they change stays unknown.
    fn completed(&self, value: &Trace<'s>, before: &Node<'s>, used: &Value) -> Trace<'s> {
        let is_unchanged = value.fingerprint() == before.fingerprint();
        let child = |key: Key, used: &Value| {
            let child = Node::selected(value, key.clone(), None);
            match before.child(&key) {
                Some(before) => self.completed(&child, before, used),
                None => child,
            }
        };

        let shape = match &value.shape {
            _ if *used == Value::Absent || value.value().is_some() => return value.clone(),
            PartialValue::Opaque if is_unchanged => self.shape_of(used),
            PartialValue::List(elements) if elements.len() == used.elements().len() => {
                let elements = used.elements().iter().enumerate();
                PartialValue::List(
                    elements
                        .map(|(index, used)| child(Key::Index(index), used))
                        .collect(),
                )
            }
            PartialValue::Map(members) => {
                let members = members.iter();
                PartialValue::map(
                    members
                        .map(|(name, _)| (name.clone(), child(Key::name(name), used.get(name))))
                        .collect(),
                )
            }
            _ => return value.clone(),
        };
        reshaped(value, shape)
    }
}
