//! The resource instances that the code gives.

use std::rc::Rc;

use super::Evaluator;
use super::scope::{Repetition, suffix};
use crate::hcl::syntax::Block;
use crate::trace::Key;
use crate::trace::node::Scope;

#[derive(Default)]
pub struct Instances {
    /// The addresses of the managed resources that surely have an entry in a whole plan.
    pub certain: Vec<String>,
    /// The addresses of the blocks and module instances whose own instances cannot be worked out.
    pub open: Vec<String>,
}

impl<'s> Evaluator<'s> {
    /// The instances of every managed resource, in every module instance.
    pub fn all_instances(&self) -> Instances {
        let mut instances = Instances::default();
        if let Some(root) = self.root_scope() {
            self.add_instances(&root, &mut instances);
        }
        instances
    }

    fn add_instances(&self, scope: &Rc<Scope<'s>>, instances: &mut Instances) {
        for (name, block) in scope.module.managed() {
            let address = format!("{}{name}", scope.prefix);
            let Some(keys) = self.certain_keys(scope, block) else {
                instances.open.push(address);
                continue;
            };
            for key in keys {
                let instance = format!("{address}{}", suffix(key.as_ref()));
                instances.certain.push(instance);
            }
        }

        for (name, call) in &scope.module.calls {
            let address = format!("{}module.{name}", scope.prefix);
            let Some(keys) = self.certain_keys(scope, call) else {
                instances.open.push(address);
                continue;
            };
            for key in keys {
                match self.child_scope(scope, name, key.as_ref()) {
                    Some(instance) => self.add_instances(&instance, instances),
                    None => instances.open.push(address.clone()),
                }
            }
        }
    }

    /// The keys of a block's instances, if they are sure. A block that is not repeated has one
    /// instance, whose key is `None`.
    fn certain_keys(&self, scope: &Rc<Scope<'s>>, block: &'s Block) -> Option<Vec<Option<Key>>> {
        if block.lifecycle("enabled").is_some() {
            return None;
        }

        self.reset_steps();
        let repetition = self.repetition(scope, block);
        if matches!(repetition, Repetition::Count(_) | Repetition::ForEach(_)) {
            return Some(repetition.keys()?.into_iter().map(Some).collect());
        }
        Some(vec![None])
    }
}
