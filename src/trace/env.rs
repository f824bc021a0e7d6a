//! The names that an expression can see.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::node::Trace;
use crate::config::Module;
use crate::hcl::syntax::Block;

/// One instance of a module.
pub struct Scope<'s> {
    pub module: &'s Module,
    /// `module.a.`, by which the source knows the module.
    pub block_prefix: String,
    /// `module.a["x"].`
    pub prefix: String,
    pub caller: Option<(Env<'s>, &'s Block)>,
    pub known: RefCell<FxHashMap<*const (), Trace<'s>>>,
}

/// A scope and the names that `for`, `dynamic`, `count` and `for_each` add to it.
#[derive(Clone)]
pub struct Env<'s> {
    pub scope: Rc<Scope<'s>>,
    pub bindings: Vec<(&'s str, Trace<'s>)>,
}

impl<'s> Env<'s> {
    pub fn of(scope: &Rc<Scope<'s>>) -> Env<'s> {
        Env {
            scope: scope.clone(),
            bindings: Vec::new(),
        }
    }

    pub fn with(&self, name: &'s str, value: Trace<'s>) -> Env<'s> {
        let mut env = self.clone();
        env.bindings.push((name, value));
        env
    }
}
