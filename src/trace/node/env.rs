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
    /// `module.a.`, by which the configuration knows the module.
    pub block_prefix: String,
    /// `module.a["x"].`
    pub prefix: String,
    pub caller: Option<Caller<'s>>,
    /// Set if this is no module, but one of Terragrunt's files.
    pub terragrunt: Option<FileContext>,
    /// The values of definitions, by the definition's place in memory.
    pub known: RefCell<FxHashMap<*const (), Trace<'s>>>,
}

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
