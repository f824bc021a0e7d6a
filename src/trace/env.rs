//! The names that an expression can see. `V` is the kind of value that they stand for.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::config::Module;
use crate::config::terragrunt::Context;
use crate::hcl::syntax::Block;

/// One instance of a module.
pub struct Scope<'s, V> {
    pub module: &'s Module,
    /// `module.a.`, by which the configuration knows the module.
    pub block_prefix: String,
    /// `module.a["x"].`
    pub prefix: String,
    pub caller: Option<Caller<'s, V>>,
    /// Set if this is no module, but one of Terragrunt's files.
    pub terragrunt: Option<Context>,
    /// The values of definitions, by the definition's place in memory.
    pub known: RefCell<FxHashMap<*const (), V>>,
}

pub struct Caller<'s, V> {
    pub call: &'s Block,
    pub env: Env<'s, V>,
}

/// A scope and the names that `for`, `dynamic`, `count` and `for_each` add to it.
#[derive(Clone)]
pub struct Env<'s, V> {
    pub scope: Rc<Scope<'s, V>>,
    innermost: Option<Rc<BoundName<'s, V>>>,
}

struct BoundName<'s, V> {
    name: &'s str,
    value: V,
    outer: Option<Rc<BoundName<'s, V>>>,
}

impl<'s, V> Env<'s, V> {
    pub fn of(scope: &Rc<Scope<'s, V>>) -> Self {
        Env {
            scope: scope.clone(),
            innermost: None,
        }
    }

    pub fn with(&self, name: &'s str, value: V) -> Self {
        let outer = self.innermost.clone();
        Env {
            scope: self.scope.clone(),
            innermost: Some(Rc::new(BoundName { name, value, outer })),
        }
    }

    pub fn bound(&self, name: &str) -> Option<&V> {
        std::iter::successors(self.innermost.as_deref(), |inner| inner.outer.as_deref())
            .find(|binding| binding.name == name)
            .map(|binding| &binding.value)
    }
}
