//! Making a large collection once, where each instance of a block would make the same.
//!
//! In `contains(keys(local.teams), each.key)`, `keys(local.teams)` does not depend on the instance.
//! A list of its own for each would take memory for the square of their number.

use rustc_hash::FxHashMap;

use super::Evaluator;
use crate::hcl::syntax::{Expr, ExprKind};
use crate::trace::node::{Env, Scope, Trace};

/// A collection of no more children than this is made again.
const FEW_CHILDREN: usize = 16;

/// The collections, by the addresses in memory of their module instance and their expression.
/// Each scope is kept, so that no other gets its address.
pub type SharedValues<'s> = FxHashMap<(*const Scope<'s>, *const Expr), (Env<'s>, Trace<'s>)>;

impl<'s> Evaluator<'s> {
    /// What `evaluate` gives for `expr`, or gave for it before in the same module instance.
    pub(super) fn shared(
        &self,
        expr: &'s Expr,
        env: &Env<'s>,
        evaluate: impl FnOnce() -> Trace<'s>,
    ) -> Trace<'s> {
        let key = (&raw const *env.scope, &raw const *expr);
        if let Some((_, value)) = self.shared_values.borrow().get(&key) {
            return value.clone();
        }

        let value = evaluate();
        let is_large = value.children().nth(FEW_CHILDREN).is_some();
        if is_large && !self.may_vary(expr, env) {
            let kept = (env.clone(), value.clone());
            self.shared_values.borrow_mut().insert(key, kept);
        }
        value
    }

    /// Whether it may have another value for another instance or element. An amendment can bring
    /// `each` into it.
    fn may_vary(&self, expr: &Expr, env: &Env<'s>) -> bool {
        if let ExprKind::Variable(name) = &expr.kind {
            return matches!(&**name, "each" | "count") || env.bound(name).is_some();
        }

        let mut children = expr.children().into_iter();
        children.any(|child| self.amendments.touches(child.span) || self.may_vary(child, env))
    }
}
