//! The values of input variables: the first that a call or a variable file gives, or else the
//! default.
//!
//! What gave nothing stays in the value's history, because it is where an edit can set the
//! variable.

use std::rc::Rc;

use super::Evaluator;
use crate::hcl::syntax::{Block, Body, Expr, Span};
use crate::model::Value;
use crate::trace::amendment::{Holder, Site};
use crate::trace::node::{ChosenValue, Env, Node, PartialValue, Provenance, Scope, Trace};

impl<'s> Evaluator<'s> {
    pub(super) fn variable(&self, scope: &Rc<Scope<'s>>, name: &str) -> Option<Trace<'s>> {
        let (name, declaration) = scope.module.variables.get_key_value(name)?;

        Some(self.remembered(scope, declaration, || {
            let env = Env::of(scope);
            let value = match &scope.caller {
                Some(caller) => {
                    let call = caller.call;
                    let argument = self.input(Holder::Block(call), &call.body, name, &caller.env);
                    self.first_given(vec![argument], declaration, &env)
                }
                None => self.root_variable(name, declaration, &env),
            };
            self.as_declared(value, declaration, &env)
        }))
    }

    /// `value` in the type of the variable that `declaration` declares.
    pub(super) fn as_declared(
        &self,
        value: Trace<'s>,
        declaration: &'s Block,
        env: &Env<'s>,
    ) -> Trace<'s> {
        match declaration.body.get("type") {
            Some(constraint) => self.converted(&value, constraint, env),
            None => value,
        }
    }

    /// What the body of a call or a variable file gives for a variable.
    pub(super) fn input(
        &self,
        holder: Holder<'s>,
        body: &'s Body,
        name: &'s str,
        env: &Env<'s>,
    ) -> Trace<'s> {
        let given = match body.get(name) {
            Some(expr) if !self.is_removed(holder, expr.span) => Some(self.eval(expr, env)),
            _ => self.added_input(holder, name, env),
        };

        let shape = match &given {
            Some(given) => given.shape.clone(),
            None => PartialValue::Invalid,
        };
        let provenance = Provenance::Input {
            holder,
            name,
            given,
        };
        Node::new(Span::NOWHERE, shape, provenance)
    }

    fn is_removed(&self, holder: Holder<'s>, item: Span) -> bool {
        self.amendments.touches(holder.span())
            && self
                .amendments
                .get(&Site::Removed { holder, item })
                .is_some()
    }

    /// The first of `inputs` that gives a value, or else the default.
    pub(super) fn first_given(
        &self,
        mut inputs: Vec<Trace<'s>>,
        declaration: &'s Block,
        env: &Env<'s>,
    ) -> Trace<'s> {
        let nullable = declaration.body.get("nullable").and_then(Expr::literal);
        let refuses_null = nullable == Some(&Value::Bool(false));

        let mut first = inputs.iter().position(|input| is_given(input));
        first.take_if(|first| refuses_null && inputs[*first].is_null());

        let taken = match first {
            Some(first) => inputs[first].clone(),
            None => self.default_value(&inputs, declaration, env),
        };
        inputs.truncate(first.unwrap_or(inputs.len()));
        if inputs.is_empty() {
            return taken;
        }

        // The default of a plain root module is the stack's own setting, and is edited as one. With
        // `-var-file`, it is also that of the next environment.
        let mut environment = self.config.environment.iter();
        let has_own_file = environment.any(|planned| !planned.var_files.is_empty());
        let is_shared =
            env.scope.caller.is_some() || self.config.unit_file.is_some() || has_own_file;
        let shape = taken.shape.clone();
        let choice = ChosenValue {
            taken,
            passed_over: inputs,
            is_fallback: first.is_none() && is_shared,
        };
        Node::new(Span::NOWHERE, shape, Provenance::Chosen(choice))
    }

    /// The value of a variable that none of `inputs` sets.
    fn default_value(
        &self,
        inputs: &[Trace<'s>],
        declaration: &'s Block,
        env: &Env<'s>,
    ) -> Trace<'s> {
        if let Some(default) = declaration.body.get("default") {
            return self.eval(default, env);
        }

        // A required variable is an error if an amendment took its argument out. Otherwise it is
        // only unknown, since a plan's `configuration` may have left the argument out.
        if self.baseline.is_some()
            && let Some(caller) = &env.scope.caller
            && let Provenance::Input { name, .. } = &inputs[0].provenance
            && caller.call.body.get(name).is_some()
        {
            return Node::assembled(PartialValue::Invalid);
        }
        Node::outside(&Value::Unknown)
    }
}

/// Whether a call, a variable file or Terragrunt's `inputs` has a value for the variable.
pub(super) fn is_given(input: &Node) -> bool {
    match &input.provenance {
        Provenance::Input { given, .. } => given.is_some(),
        _ => !input.is_invalid(),
    }
}
