//! Evaluating an earlier commit's code in the setting of today's plan.

use std::rc::Rc;

use super::Evaluator;
use super::scenario::Layer;
use crate::config::Config;
use crate::hcl::syntax::Body;
use crate::model::Value;
use crate::trace::node::{Env, Trace};

impl<'s> Evaluator<'s> {
    /// An evaluator of the `earlier` code, for which that code stands as amendments do.
    ///
    /// So a variable comes from the earlier files unless the plan had it from outside, in which case
    /// it comes from `variables`. An attribute of another resource comes from the plan, unless the
    /// earlier code set it otherwise.
    pub fn of_earlier_commit(
        self: &Rc<Self>,
        earlier: &'s Config,
        variables: &'s Value<'s>,
    ) -> Evaluator<'s> {
        let mut layers = Vec::new();
        for layer in self.layers() {
            let Layer::VariableFile(body) = layer else {
                layers.push(layer.clone());
                continue;
            };
            if self
                .config
                .other_tfvars
                .iter()
                .any(|other| std::ptr::eq(other, *body))
            {
                let name = file_name(self.config, body);
                let mut files = earlier.other_tfvars.iter();
                let same_file = files.find(|other| file_name(earlier, other) == name);
                layers.extend(same_file.map(Layer::VariableFile));
            }
        }
        // The files that are known to be loaded come after Terragrunt's inputs and `TF_VAR_`.
        let loaded = earlier.loaded_tfvars.iter().map(Layer::VariableFile);
        layers.splice(2..2, loaded);

        let mut evaluator = Evaluator::new(earlier, variables);
        evaluator.plan = self.plan;
        evaluator.unamended = Some(self.clone());
        evaluator.layers = layers.into();
        evaluator
    }

    /// Whether this evaluates another commit's code than the plan's.
    pub(super) fn is_of_earlier_commit(&self) -> bool {
        let planned = self.unamended.as_ref();
        planned.is_some_and(|planned| !std::ptr::eq(planned.config, self.config))
    }

    /// The root's `provider` blocks, with only such arguments as `default_tags`.
    pub fn provider_defaults(&self) -> Vec<Trace<'s>> {
        let Some(root) = self.root_scope() else {
            return Vec::new();
        };

        let is_default = |name: &str| name.starts_with("default_");
        let blocks = root.module.others.iter();
        blocks
            .filter(|block| block.kind == "provider")
            .map(|block| self.body(block, &Env::of(&root), &is_default, None))
            .collect()
    }
}

fn file_name<'c>(config: &'c Config, body: &Body) -> Option<&'c str> {
    Some(&config.file(body.attributes.first()?.key)?.name)
}
