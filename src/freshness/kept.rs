//! The values that a plan kept as the code gave them, before any provider had its say.
//!
//! A provider may plan `"6"` for `protocol = "tcp"`. The plan's `configuration` still has `"tcp"`, and
//! for `protocol = var.protocol` its `variables` do. While the code gives that value, it has not been
//! edited, whatever was planned.

use super::constants::is_same_value;
use crate::config::references::references;
use crate::config::{Config, Module};
use crate::hcl::syntax::{Expr, ExprKind};
use crate::model::Value;
use crate::model::address::Instance;
use crate::trace::node::Node;

pub struct KeptValues<'p> {
    pub configuration: &'p Config,
    pub variables: &'p Value<'p>,
}

impl KeptValues<'_> {
    /// Whether the argument `kept`, in the module that `calls` lead to, came to `written` in the plan too.
    pub fn vouches(
        &self,
        calls: &[Instance],
        kept: &Expr,
        written: &Node,
        planned: &Value,
    ) -> bool {
        let Some(given) = self.value(calls, kept) else {
            return false;
        };
        let Some(written) = written.value() else {
            return false;
        };

        is_same_value(&written, given)
            && (kept.literal().is_some() || !may_be_made_from(planned, given))
    }

    /// A constant, or the value of the one variable that the expression refers to.
    fn value<'k>(&'k self, calls: &[Instance], kept: &'k Expr) -> Option<&'k Value<'k>> {
        let ExprKind::References(_) = kept.kind else {
            return kept.literal();
        };
        let referred = references(kept);
        let [names] = referred.as_slice() else {
            return None;
        };
        let ["var", name] = names[..] else {
            return None;
        };

        let Some((call, outer_calls)) = calls.split_last() else {
            return Some(self.variables.get(name).get("value"));
        };
        let arguments = &self.module(outer_calls)?.calls.get(call.name)?.body;
        if let Some(argument) = arguments.get(name) {
            return self.value(outer_calls, argument);
        }

        let declaration = self.module(calls)?.variables.get(name)?;
        declaration.body.get("default")?.literal()
    }

    fn module(&self, calls: &[Instance]) -> Option<&Module> {
        let parts = calls.iter().flat_map(|call| ["module.", call.name, "."]);
        self.configuration.module(&parts.collect::<String>())
    }
}

/// The plan keeps `"${var.x}-old"`, `var.x * 2` and `merge(var.x, {…})` just as it keeps `var.x`. Might
/// one of those have given the planned value?
fn may_be_made_from(planned: &Value, variable: &Value) -> bool {
    let (Some(planned), Some(variable)) = (planned.scalar(), variable.scalar()) else {
        return true;
    };

    let is_number = |text: &str| text.parse::<f64>().is_ok();
    planned.to_lowercase().contains(&variable.to_lowercase())
        || (is_number(planned) && is_number(variable))
}
