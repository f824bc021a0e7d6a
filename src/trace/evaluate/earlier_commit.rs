//! Evaluating an earlier commit's code with the variables and the resources of today's plan.

use std::rc::Rc;

use super::Evaluator;
use super::scenario::Layer;
use crate::config::Config;
use crate::hcl::syntax::Body;
use crate::model::Value;
use crate::trace::node::{Env, Trace};

/// How many of a plan's layers come before its variable files: Terragrunt's inputs, and `TF_VAR_`.
const LAYERS_BEFORE_FILES: usize = 2;

impl<'s> Evaluator<'s> {
    /// An evaluator of the `earlier` code, which has this one as its baseline.
    ///
    /// So a variable comes from the earlier files unless the plan had it from outside, in which
    /// case it comes from `variables`. An attribute of another resource comes from the plan, unless
    /// the earlier code set it otherwise.
    pub fn of_earlier_commit(
        self: &Rc<Self>,
        earlier: &'s Config,
        variables: &'s Value<'s>,
    ) -> Evaluator<'s> {
        let mut evaluator = Evaluator::new(earlier, variables);
        evaluator.plan = self.plan;
        evaluator.assumes_no_overrides = self.assumes_no_overrides;
        evaluator.baseline = Some(self.clone());
        evaluator.layers = self.layers_in(earlier).into();
        evaluator
    }

    /// This evaluator's layers, with the variable files of `earlier` in place of its own.
    fn layers_in(&self, earlier: &'s Config) -> Vec<Layer<'s>> {
        let mut layers = Vec::new();

        for layer in self.layers() {
            match layer {
                Layer::VariableFile(body) if self.is_only_likely(body) => {
                    let name = file_name(self.config, body);
                    let mut files = earlier.other_tfvars.iter();
                    let same_file = files.find(|other| file_name(earlier, other) == name);
                    layers.extend(same_file.map(Layer::VariableFile));
                }
                Layer::VariableFile(_) => {}
                other => layers.push(other.clone()),
            }
        }

        // The earlier code may have loaded other files by itself.
        let loaded = earlier.loaded_tfvars.iter().map(Layer::VariableFile);
        layers.splice(LAYERS_BEFORE_FILES..LAYERS_BEFORE_FILES, loaded);
        layers
    }

    /// Whether the plan is only guessed to have used this variable file.
    fn is_only_likely(&self, body: &Body) -> bool {
        let mut others = self.config.other_tfvars.iter();
        others.any(|other| std::ptr::eq(other, body))
    }

    /// Whether this evaluates another commit's code than the plan's.
    pub(super) fn is_of_earlier_commit(&self) -> bool {
        !std::ptr::eq(self.baseline_or_self().config, self.config)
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
            .map(|block| self.body_where(block, &Env::of(&root), &is_default))
            .collect()
    }
}

fn file_name<'c>(config: &'c Config, body: &Body) -> Option<&'c str> {
    Some(&config.file(body.attributes.first()?.key)?.name)
}
