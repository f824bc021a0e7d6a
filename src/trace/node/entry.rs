//! What a loop sees of a collection in one round.

use super::{Env, Node, PartialValue, Trace};
use crate::hcl::syntax::Span;
use crate::trace::Key;

/// The key and the value that `for` or `dynamic` gives for one child of a collection.
#[derive(Clone)]
pub struct KeyedChild<'s> {
    pub key: Trace<'s>,
    pub value: Trace<'s>,
}

impl<'s> KeyedChild<'s> {
    pub fn of(collection: &Trace<'s>, key: Key) -> KeyedChild<'s> {
        if collection.is_set() {
            return KeyedChild::its_own_key(Node::selected(collection, key));
        }

        KeyedChild {
            key: Node::assembled(PartialValue::Scalar(key.value())),
            value: Node::selected(collection, key),
        }
    }

    /// An entry of a collection that is not known. Evaluating a loop's body for it shows what the
    /// loop's result depends on.
    pub fn any_of(collection: &Trace<'s>) -> KeyedChild<'s> {
        KeyedChild::its_own_key(Node::derived(Span::NOWHERE, vec![collection.clone()]))
    }

    fn its_own_key(value: Trace<'s>) -> KeyedChild<'s> {
        let key = value.clone();
        KeyedChild { key, value }
    }

    /// The names that the body of `for key_name, value_name in …` sees.
    pub fn bind(self, env: &Env<'s>, key_name: Option<&'s str>, value_name: &'s str) -> Env<'s> {
        let env = env.with(value_name, self.value);
        match key_name {
            Some(name) => env.with(name, self.key),
            None => env,
        }
    }
}
