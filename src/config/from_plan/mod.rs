//! The plan's own `configuration` as a [`Config`], so that one evaluator serves with and without
//! the code.
//!
//! It has no locals, `dynamic` blocks, `lifecycle` or positions.

mod expressions;
mod modules;

use rustc_hash::FxHashSet;

use super::{Config, Module};
use crate::hcl::syntax::Block;
use crate::model::{Address, Raw};
use crate::plan::ConfiguredBlock;
use crate::provider::NAMING_ARGUMENTS;

pub struct PlanConfig(pub Config);

impl PlanConfig {
    /// Reads a plan's `configuration`. To save time, only the resources whose block address is in
    /// `wanted` get their arguments.
    pub fn read(configuration: Raw, wanted: &FxHashSet<String>) -> PlanConfig {
        PlanConfig::read_where(configuration, &|block| wanted.contains(block))
    }

    /// Reads a plan's `configuration`, with the arguments of every resource.
    pub fn read_whole(configuration: Raw) -> PlanConfig {
        PlanConfig::read_where(configuration, &|_| true)
    }

    fn read_where(configuration: Raw, is_wanted: &dyn Fn(&str) -> bool) -> PlanConfig {
        // A configuration of another shape is no evidence, and the rows will say that they are
        // guesses.
        PlanConfig(modules::read(configuration, is_wanted).unwrap_or_default())
    }

    /// Lists the resource blocks. `written` is the stack's own code, if that could be read.
    pub fn blocks(&self, written: Option<&Config>) -> Vec<ConfiguredBlock> {
        let mut blocks = Vec::new();

        for (prefix, module) in self.0.calls() {
            for (name, _) in module.managed() {
                let address = format!("{prefix}{name}");
                let parsed = Address::parse(&address);

                let has_instances = self.0.all_enclosing(&parsed, surely_has_instances);
                let always_enabled = written.is_some_and(|code| is_always_enabled(code, &parsed));

                blocks.push(ConfiguredBlock {
                    address,
                    has_instances,
                    always_enabled,
                });
            }
        }
        blocks
    }

    /// Whether `written` is the code of the stack that was planned, give or take later edits.
    pub fn describes(&self, written: &Config) -> bool {
        let (Some(planned), Some(written)) = (self.0.module(""), written.module("")) else {
            return true;
        };

        // At least half of the blocks must be in both.
        let planned_names = block_names(planned);
        let written_names = block_names(written);
        let shared = planned_names.intersection(&written_names).count();
        if 2 * shared < planned_names.len().max(written_names.len()) {
            return false;
        }

        // Stacks that were copied from one another have the same blocks, but name other objects.
        // One name that differs may be an edit, so it takes two, and none that agrees.
        let mut other_names = 0;
        for (name, planned_block) in planned.managed() {
            let written_block = written.resource(name);
            match written_block.and_then(|block| name_the_same_object(planned_block, block)) {
                Some(true) => return true,
                Some(false) => other_names += 1,
                None => {}
            }
        }
        other_names < 2
    }

    /// The root's resources and module calls that were written after the plan was made.
    pub fn lacks(&self, written: &Config) -> Vec<String> {
        let (Some(planned), Some(written)) = (self.0.module(""), written.module("")) else {
            return Vec::new();
        };

        let mut names = Vec::from_iter(&block_names(written) - &block_names(planned));
        names.sort();
        names
    }
}

/// Whether a block is not repeated, or is repeated by a constant that is not zero or empty.
fn surely_has_instances(block: &Block) -> bool {
    let Some(repetition) = block.repetition() else {
        return true;
    };

    let times = repetition.literal();
    times.is_some_and(|times| !times.is_empty() && times.scalar() != Some("0"))
}

/// Whether neither the resource nor a module call around it has OpenTofu's `lifecycle.enabled`.
fn is_always_enabled(code: &Config, address: &Address) -> bool {
    code.all_enclosing(address, |block| block.lifecycle("enabled").is_none())
}

/// Compares the first naming argument that both blocks give as a constant, if there is one.
fn name_the_same_object(a: &Block, b: &Block) -> Option<bool> {
    NAMING_ARGUMENTS.iter().find_map(|argument| {
        let a_name = a.body.get(argument)?.as_str()?;
        let b_name = b.body.get(argument)?.as_str()?;
        Some(a_name == b_name)
    })
}

fn block_names(module: &Module) -> FxHashSet<String> {
    let resources = module.managed().map(|(name, _)| name.clone());
    let calls = module.calls.keys().map(|name| format!("module.{name}"));
    resources.chain(calls).collect()
}
