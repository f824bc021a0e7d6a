//! Finding at once the elements that a condition such as `if queue.name == each.key` keeps.
//!
//! Each instance of a resource may look for its own entry in this way, and going through all entries for each would
//! take quadratic time.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::for_expression::bind;
use super::{Evaluator, FilterIndex};
use crate::hcl::syntax::{BinaryOperator, Expr, ExprKind, For};
use crate::trace::Key;
use crate::trace::node::{Env, Trace};

/// Smaller collections are not worth an index.
const INDEXED_ELEMENTS: usize = 16;

fn all_names(expr: &Expr, test: &impl Fn(&str) -> bool) -> bool {
    match &expr.kind {
        ExprKind::Variable(name) => test(name),
        _ => expr
            .children()
            .into_iter()
            .all(|child| all_names(child, test)),
    }
}

impl<'s> Evaluator<'s> {
    /// The keys of the only elements that can meet the condition, if it compares a string of each with one other.
    pub(super) fn kept_keys(
        &self,
        parts: &'s For,
        collection: &Trace<'s>,
        env: &Env<'s>,
    ) -> Option<Vec<Key>> {
        let ExprKind::Binary(BinaryOperator::Eq, operands) = &parts.condition.as_ref()?.kind else {
            return None;
        };
        collection.children().nth(INDEXED_ELEMENTS)?;

        let is_own =
            |name: &str| name == parts.value_name || parts.key_name.as_deref() == Some(name);
        let [left, right] = &**operands;
        let (own, sought) = if all_names(left, &is_own) {
            (left, right)
        } else {
            (right, left)
        };
        if !all_names(own, &is_own) || !all_names(sought, &|name| !is_own(name)) {
            return None;
        }

        let question = (own.span, collection.fingerprint());
        let known = self.filters.borrow().get(&question).cloned();
        let index =
            known.unwrap_or_else(|| self.index_by(own, parts, collection, env).map(Rc::new));
        self.filters.borrow_mut().insert(question, index.clone());

        let sought = self.eval(sought, env);
        let keys = index?.get(sought.scalar()?.as_str()?).cloned();
        Some(keys.unwrap_or_default())
    }

    fn index_by(
        &self,
        own: &'s Expr,
        parts: &'s For,
        collection: &Trace<'s>,
        env: &Env<'s>,
    ) -> Option<FilterIndex> {
        let mut index = FxHashMap::<String, Vec<Key>>::default();

        for source in collection.keys() {
            let (key, value) = self.entry(collection, source.clone());
            let text = self.eval(own, &bind(parts, env, key, value));
            index
                .entry(text.scalar()?.as_str()?.to_owned())
                .or_default()
                .push(source);
        }
        Some(index)
    }
}
