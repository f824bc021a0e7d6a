//! Finding at once the elements that a condition such as `if queue.name == each.key` keeps.
//!
//! Each instance of a resource may look for its own entry in this way, and going through all
//! entries for each would take quadratic time. So the side that depends on the element,
//! `queue.name`, is evaluated once for the whole collection, and the other side is looked up in the
//! result.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Evaluator;
use crate::hcl::syntax::{BinaryOperator, Expr, ExprKind, For, Span};
use crate::trace::Key;
use crate::trace::node::{Env, KeyedChild, Trace};

/// A collection of no more elements than this is not worth an index.
const FEW_ELEMENTS: usize = 16;

/// A collection's keys, by the string that the condition compares for each.
type ForIndex = FxHashMap<String, Vec<Key>>;

/// The indexes, by the span of what is compared and the collection's fingerprint. A collection for
/// which that is not always a string has none.
pub type ForIndexes = FxHashMap<(Span, u64), Option<Rc<ForIndex>>>;

/// A condition of the form `of_element == sought`, in either order.
struct Lookup<'s> {
    /// It uses only the names that the `for` binds.
    of_element: &'s Expr,
    /// It uses none of them.
    sought: &'s Expr,
}

impl<'s> Lookup<'s> {
    fn of(parts: &'s For) -> Option<Lookup<'s>> {
        let ExprKind::Binary(BinaryOperator::Eq, operands) = &parts.condition.as_ref()?.kind else {
            return None;
        };
        let is_bound =
            |name: &str| name == parts.value_name || parts.key_name.as_deref() == Some(name);

        let [mut of_element, mut sought] = operands.each_ref();
        if !all_names(of_element, &is_bound) {
            std::mem::swap(&mut of_element, &mut sought);
        }

        let is_apart =
            all_names(of_element, &is_bound) && all_names(sought, &|name| !is_bound(name));
        is_apart.then_some(Lookup { of_element, sought })
    }
}

impl<'s> Evaluator<'s> {
    /// The keys of the only elements that can meet the condition, if an index can tell.
    pub(super) fn keys_by_index(
        &self,
        parts: &'s For,
        collection: &Trace<'s>,
        env: &Env<'s>,
    ) -> Option<Vec<Key>> {
        collection.children().nth(FEW_ELEMENTS)?;
        let Lookup { of_element, sought } = Lookup::of(parts)?;

        let question = (of_element.span, collection.fingerprint());
        let known = self.for_indexes.borrow().get(&question).cloned();
        let index = known.unwrap_or_else(|| {
            self.index_by(of_element, parts, collection, env)
                .map(Rc::new)
        });
        self.for_indexes
            .borrow_mut()
            .insert(question, index.clone());

        let sought = self.eval(sought, env);
        let keys = index?.get(sought.scalar()?.as_str()?).cloned();
        Some(keys.unwrap_or_default())
    }

    fn index_by(
        &self,
        of_element: &'s Expr,
        parts: &'s For,
        collection: &Trace<'s>,
        env: &Env<'s>,
    ) -> Option<ForIndex> {
        let mut index = ForIndex::default();

        for key in collection.keys() {
            let entry = KeyedChild::of(collection, key.clone());
            let env = entry.bind(env, parts.key_name.as_deref(), &parts.value_name);

            let compared = self.eval(of_element, &env);
            let text = compared.scalar()?.as_str()?;
            index.entry(text.to_owned()).or_default().push(key);
        }
        Some(index)
    }
}

fn all_names(expr: &Expr, test: &impl Fn(&str) -> bool) -> bool {
    match &expr.kind {
        ExprKind::Variable(name) => test(name),
        _ => expr
            .children()
            .into_iter()
            .all(|child| all_names(child, test)),
    }
}
