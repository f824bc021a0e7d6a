//! The blocks of one folder, with override files merged in.

use rustc_hash::FxHashMap;

use crate::hcl::syntax::{Block, Body, Expr, ExprKind};

#[derive(Debug, Default)]
pub struct Module {
    /// Its `path.module`: the way to it from the folder that the engine runs in.
    pub path: String,
    /// The numbers of its files in the store.
    pub(super) files: Vec<usize>,
    /// One of its files could not be read.
    pub(super) is_partial: bool,
    /// Its resources and data sources, by `type.name` or `data.type.name`. A folder of examples can
    /// repeat a name, and every block counts.
    pub resources: Vec<(String, Block)>,
    /// Where in `resources` each name first comes.
    first_of_name: FxHashMap<String, usize>,
    /// Its `module` blocks.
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

    /// The resource or data source that is called `type.name` or `data.type.name`.
    pub fn resource(&self, name: &str) -> Option<&Block> {
        self.first_of_name
            .get(name)
            .map(|&index| &self.resources[index].1)
    }

    /// Its resources, without the data sources.
    pub fn managed(&self) -> impl Iterator<Item = &(String, Block)> {
        self.resources
            .iter()
            .filter(|(_, block)| block.kind == "resource")
    }

    pub(super) fn add(&mut self, block: Block) {
        if let Some(name) = resource_name(&block) {
            let position = self.resources.len();
            self.first_of_name.entry(name.clone()).or_insert(position);
            self.resources.push((name, block));
            return;
        }

        match &*block.kind {
            "module" => add_or_merge(&mut self.calls, block),
            "variable" => add_or_merge(&mut self.variables, block),
            "output" => add_or_merge(&mut self.outputs, block),
            "locals" => {
                for local in block.body.attributes {
                    self.locals.insert(local.name, local.value);
                }
            }
            _ => self.others.push(block),
        }
    }

    /// Adds a block of an override file, which is merged into the block of the same name.
    pub(super) fn add_override(&mut self, block: Block) {
        match resource_name(&block).and_then(|name| self.first_of_name.get(&name)) {
            Some(&position) => merge(&mut self.resources[position].1.body, block.body),
            None => self.add(block),
        }
    }
}

fn resource_name(block: &Block) -> Option<String> {
    match &*block.kind {
        "resource" => Some(block.labels.join(".")),
        "data" => Some(format!("data.{}", block.labels.join("."))),
        _ => None,
    }
}

fn add_or_merge(by_name: &mut FxHashMap<String, Block>, block: Block) {
    let name = block.labels.join(".");
    if let Some(base) = by_name.get_mut(&name) {
        merge(&mut base.body, block.body);
    } else {
        by_name.insert(name, block);
    }
}

/// Applies an override as Terraform does: an argument replaces the one of its name, blocks replace
/// all blocks of their kind, and `lifecycle` is merged argument by argument.
fn merge(base: &mut Body, overriding: Body) {
    for attribute in overriding.attributes {
        if attribute.name == "ignore_changes" && keeps_its_ignores(base, &attribute.value) {
            continue;
        }
        base.attributes.retain(|old| old.name != attribute.name);
        base.attributes.push(attribute);
    }

    let replaced: Vec<&str> = overriding.blocks.iter().map(Block::fills).collect();
    base.blocks
        .retain(|old| old.kind == "lifecycle" || !replaced.contains(&old.fills()));

    for block in overriding.blocks {
        let lifecycle = base.blocks.iter_mut().find(|old| old.kind == "lifecycle");
        match lifecycle {
            Some(lifecycle) if block.kind == "lifecycle" => merge(&mut lifecycle.body, block.body),
            _ => base.blocks.push(block),
        }
    }
}

/// Whether an override leaves `ignore_changes` as it is. An empty list does, and nothing undoes
/// `all`.
fn keeps_its_ignores(lifecycle: &Body, overriding: &Expr) -> bool {
    let is_empty = matches!(&overriding.kind, ExprKind::List(entries) if entries.is_empty());
    let was_all = lifecycle.get("ignore_changes").is_some_and(|old| {
        matches!(&old.kind, ExprKind::Variable(word) if word == "all")
            || old.as_str() == Some("all")
    });
    is_empty || was_all
}
