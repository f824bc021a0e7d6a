//! The blocks of one folder, with override files merged in.

use rustc_hash::FxHashMap;

use crate::hcl::syntax::{Block, Body, Expr, ExprKind};

#[derive(Debug, Default)]
pub struct Module {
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
        let by_name = match &*block.kind {
            "resource" => return self.add_resource(name, block, is_override),
            "data" => return self.add_resource(format!("data.{name}"), block, is_override),
            "locals" => {
                let locals = block.body.attributes.into_iter();
                return self
                    .locals
                    .extend(locals.map(|attribute| (attribute.name, attribute.value)));
            }
            "module" => &mut self.calls,
            "variable" => &mut self.variables,
            "output" => &mut self.outputs,
            _ => return self.others.push(block),
        };
        match by_name.get_mut(&name) {
            Some(base) => merge(&mut base.body, block.body),
            None => drop(by_name.insert(name, block)),
        }
    }

    fn add_resource(&mut self, name: String, block: Block, is_override: bool) {
        match self.first_of_name.get(&name) {
            Some(&index) if is_override => merge(&mut self.resources[index].1.body, block.body),
            _ => {
                self.first_of_name
                    .entry(name.clone())
                    .or_insert(self.resources.len());
                self.resources.push((name, block));
            }
        }
    }
}

/// Arguments replace arguments, blocks replace all blocks of their kind, and `lifecycle` merges.
fn merge(base: &mut Body, overriding: Body) {
    for attribute in overriding.attributes {
        let is_all = |expr: &Expr| {
            matches!(&expr.kind, ExprKind::Variable(name) if name == "all")
                || expr.as_str() == Some("all")
        };
        let is_empty =
            matches!(&attribute.value.kind, ExprKind::List(entries) if entries.is_empty());
        if attribute.name == "ignore_changes"
            && (is_empty || base.get("ignore_changes").is_some_and(is_all))
        {
            continue;
        }
        base.attributes.retain(|old| old.name != attribute.name);
        base.attributes.push(attribute);
    }
    base.blocks.retain(|old| {
        old.kind == "lifecycle"
            || overriding
                .blocks
                .iter()
                .all(|new| new.fills() != old.fills())
    });
    for block in overriding.blocks {
        match base
            .blocks
            .iter_mut()
            .find(|old| old.kind == "lifecycle" && block.kind == "lifecycle")
        {
            Some(lifecycle) => merge(&mut lifecycle.body, block.body),
            None => base.blocks.push(block),
        }
    }
}
