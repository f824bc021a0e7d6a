//! The names that an expression can see.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Trace;
use crate::config::Module;
use crate::config::terragrunt::FileContext;
use crate::hcl::syntax::Block;

/// One instance of a module.
pub struct Scope<'s> {
    pub module: &'s Module,
    /// The module's address without keys, such as `module.a.`, by which the configuration knows it.
    pub block_prefix: String,
    /// The instance's address, such as `module.a["x"].`.
    pub prefix: String,
    /// The root module has none.
    pub caller: Option<Caller<'s>>,
    /// Set if this is no module, but one of Terragrunt's files.
    pub terragrunt: Option<FileContext>,
    /// The values of the variables, locals and outputs so far, by the address of their syntax in
    /// memory.
    pub known: RefCell<FxHashMap<*const (), Trace<'s>>>,
}

/// A `module` block, and the names that its arguments see.
pub struct Caller<'s> {
    pub call: &'s Block,
    pub env: Env<'s>,
}

/// A scope and the names that `for`, `dynamic`, `count` and `for_each` add to it.
#[derive(Clone)]
pub struct Env<'s> {
    pub scope: Rc<Scope<'s>>,
    innermost: Option<Rc<BoundName<'s>>>,
}

struct BoundName<'s> {
    name: &'s str,
    value: Trace<'s>,
    outer: Option<Rc<BoundName<'s>>>,
}

impl<'s> Env<'s> {
    pub fn of(scope: &Rc<Scope<'s>>) -> Self {
        Env {
            scope: scope.clone(),
            innermost: None,
        }
    }

    /// The same names, and one more that hides any other of that name.
    pub fn with(&self, name: &'s str, value: Trace<'s>) -> Self {
        let outer = self.innermost.clone();
        Env {
            scope: self.scope.clone(),
            innermost: Some(Rc::new(BoundName { name, value, outer })),
        }
    }

    pub fn bound(&self, name: &str) -> Option<&Trace<'s>> {
        std::iter::successors(self.innermost.as_deref(), |inner| inner.outer.as_deref())
            .find(|binding| binding.name == name)
            .map(|binding| &binding.value)
    }
}
