//! The blocks of one folder, with override files merged in.

use rustc_hash::FxHashMap;

use crate::hcl::syntax::{Block, Body, Expr, ExprKind};

#[derive(Debug, Default)]
pub struct Module {
    /// Its `path.module`: the way to it from the folder that the engine runs in.
    pub path: String,
    /// By their numbers.
    pub(super) files: Vec<usize>,
    /// One of its files could not be read.
    pub(super) is_partial: bool,
    /// By `type.name` or `data.type.name`. A folder of examples can repeat a name, and every block counts.
    pub resources: Vec<(String, Block)>,
    first_of_name: FxHashMap<String, usize>,
    pub calls: FxHashMap<String, Block>,
    pub variables: FxHashMap<String, Block>,
    pub outputs: FxHashMap<String, Block>,
    pub locals: FxHashMap<String, Expr>,
    /// Providers, imports and the rest, which only use values.
    pub others: Vec<Block>,
}

impl Module {
    pub(super) fn at(path: &str) -> Module {
        Module {
            path: path.to_owned(),
            ..Module::default()
        }
    }

    pub fn resource(&self, name: &str) -> Option<&Block> {
        self.first_of_name
            .get(name)
            .map(|&index| &self.resources[index].1)
    }

    pub fn managed(&self) -> impl Iterator<Item = &(String, Block)> {
        self.resources
            .iter()
            .filter(|(_, block)| block.kind == "resource")
    }

    pub(super) fn add(&mut self, block: Block, is_override: bool) {
        let name = block.labels.join(".");
        match &*block.kind {
            "resource" => self.add_resource(name, block, is_override),
            "data" => self.add_resource(format!("data.{name}"), block, is_override),
            "module" => add_or_merge(&mut self.calls, name, block),
            "variable" => add_or_merge(&mut self.variables, name, block),
            "output" => add_or_merge(&mut self.outputs, name, block),
            "locals" => {
                for local in block.body.attributes {
                    self.locals.insert(local.name, local.value);
                }
            }
            _ => self.others.push(block),
        }
    }

    fn add_resource(&mut self, name: String, block: Block, is_override: bool) {
        if is_override && let Some(&position) = self.first_of_name.get(&name) {
            return merge(&mut self.resources[position].1.body, block.body);
        }

        let position = self.resources.len();
        self.first_of_name.entry(name.clone()).or_insert(position);
        self.resources.push((name, block));
    }
}

fn add_or_merge(by_name: &mut FxHashMap<String, Block>, name: String, block: Block) {
    if let Some(base) = by_name.get_mut(&name) {
        merge(&mut base.body, block.body);
    } else {
        by_name.insert(name, block);
    }
}

/// Arguments replace arguments, blocks replace all blocks of their kind, and `lifecycle` merges.
fn merge(base: &mut Body, overriding: Body) {
    for attribute in overriding.attributes {
        if attribute.name == "ignore_changes" && keeps_its_ignores(base, &attribute.value) {
            continue;
        }
        base.attributes.retain(|old| old.name != attribute.name);
        base.attributes.push(attribute);
    }

    let is_replaced = |old: &Block| {
        overriding
            .blocks
            .iter()
            .any(|new| new.fills() == old.fills())
    };
    base.blocks
        .retain(|old| old.kind == "lifecycle" || !is_replaced(old));

    for block in overriding.blocks {
        let lifecycle = base.blocks.iter_mut().find(|old| old.kind == "lifecycle");
        match lifecycle {
            Some(lifecycle) if block.kind == "lifecycle" => merge(&mut lifecycle.body, block.body),
            _ => base.blocks.push(block),
        }
    }
}

/// Can an override take back `ignore_changes`? Not with an empty list, and never if it was `all`.
fn keeps_its_ignores(lifecycle: &Body, overriding: &Expr) -> bool {
    let is_empty = matches!(&overriding.kind, ExprKind::List(entries) if entries.is_empty());
    let was_all = lifecycle.get("ignore_changes").is_some_and(|old| {
        matches!(&old.kind, ExprKind::Variable(word) if word == "all")
            || old.as_str() == Some("all")
    });
    is_empty || was_all
}
