//! The values that the code itself marks as secret.

use super::Config;
use crate::hcl::syntax::{Body, Expr, ExprKind};
use crate::model::Value;

impl Config {
    /// The literals that the code gives to sensitive variables, at any depth of lists and objects.
    pub fn sensitive_literals(&self) -> Vec<&Value<'static>> {
        let mut waiting = self.given_to_sensitive_variables();
        let mut literals = Vec::new();

        while let Some(expr) = waiting.pop() {
            match &expr.kind {
                ExprKind::Literal(value) => literals.push(value),
                ExprKind::Object(items) => waiting.extend(items.iter().map(|(_, value)| value)),
                ExprKind::List(items) => waiting.extend(items),
                _ => {}
            }
        }
        literals
    }

    fn given_to_sensitive_variables(&self) -> Vec<&Expr> {
        let mut given = Vec::new();

        for (prefix, module) in self.calls() {
            for (name, variable) in &module.variables {
                if !variable.is_sensitive() {
                    continue;
                }

                for body in self.setters(prefix) {
                    given.extend(body.get(name));
                }
                given.extend(variable.body.get("default"));
                if prefix.is_empty() {
                    given.extend(self.inputs_named(name));
                }
            }
        }
        given
    }

    /// What sets a module's variables: its call, or the variable files.
    fn setters(&self, prefix: &str) -> Vec<&Body> {
        let Some((caller, name)) = prefix.trim_end_matches('.').rsplit_once("module.") else {
            return self
                .loaded_tfvars
                .iter()
                .chain(&self.other_tfvars)
                .collect();
        };
        let call = self
            .module(caller)
            .and_then(|caller| caller.calls.get(name));
        call.map(|call| &call.body).into_iter().collect()
    }

    /// What Terragrunt's files give under this name, in `inputs` or in a local on the way there.
    fn inputs_named(&self, name: &str) -> Vec<&Expr> {
        let mut waiting = Vec::new();
        let mut found = Vec::new();
        for file in self.files.terragrunt_files() {
            waiting.extend(file.body.get("inputs"));
            found.extend(file.locals.locals.get(name));
        }

        while let Some(expr) = waiting.pop() {
            match expr.kind {
                ExprKind::Object(_) => found.extend(expr.member(name)),
                _ => waiting.extend(expr.children()),
            }
        }
        found
    }
}
