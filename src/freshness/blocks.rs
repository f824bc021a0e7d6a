//! The code against the plan's own `configuration`, block by block and argument by argument.
//!
//! For `name = "orders"` the plan keeps the constant, and for `name = "${var.env}-orders"` only the
//! reference. It keeps nothing of a `dynamic` block or of `lifecycle`. A difference is reported by
//! name alone, since the values may be secrets.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::constants::{is_same_once_converted, is_same_value, type_text};
use crate::config::references::{ReferenceNames, references};
use crate::config::{Config, Module};
use crate::hcl::syntax::{Block, Body, Dialect, Expr, ExprKind, Ownership};
use crate::model::{Value, text};

/// What a block says to Terraform itself, which the plan does not keep among its arguments.
const META_ARGUMENTS: &[&str] = &[
    "//",
    "connection",
    "depends_on",
    "lifecycle",
    "provider",
    "providers",
    "provisioner",
];

/// How the code differs from the plan's `configuration`, each in a few words, such as
/// `it lacks aws_sqs_queue.jobs`.
pub fn differences(planned: &Config, written: &Config) -> Vec<String> {
    let mut comparison = BlockComparison {
        written,
        differences: Vec::new(),
    };

    for (prefix, module) in planned.calls() {
        // A module that is not installed has no code to compare.
        if let Some(own) = written.module(prefix) {
            comparison.modules(prefix, module, own);
        }
    }

    comparison
        .differences
        .sort_by(|a, b| text::natural_order(a, b));
    comparison.differences
}

struct BlockComparison<'c> {
    written: &'c Config,
    differences: Vec<String>,
}

/// A module's blocks by their address in it.
fn blocks_of(module: &Module) -> FxHashMap<String, &Block> {
    let mut blocks = FxHashMap::default();
    for (name, block) in &module.resources {
        blocks.insert(name.clone(), block);
    }
    let kinds = [
        ("module", &module.calls),
        ("var", &module.variables),
        ("output", &module.outputs),
    ];
    for (kind, by_name) in kinds {
        for (name, block) in by_name {
            blocks.insert(format!("{kind}.{name}"), block);
        }
    }
    blocks
}

impl BlockComparison<'_> {
    fn modules(&mut self, prefix: &str, planned: &Module, written: &Module) {
        let planned_blocks = blocks_of(planned);
        let mut written_blocks = blocks_of(written);

        // The data source of a `check` block is listed with the others.
        for check in written.others.iter().filter(|block| block.kind == "check") {
            for data in check.body.blocks_named("data") {
                written_blocks.insert(format!("data.{}", data.labels.join(".")), data);
            }
        }

        // A variable that comes or goes matters only through the arguments that refer to it.
        for (name, block) in &written_blocks {
            match planned_blocks.get(name) {
                None if block.kind == "variable" => {}
                None => self.differences.push(format!("it lacks {prefix}{name}")),
                Some(planned) => {
                    if let Some(argument) = self.differing_argument(planned, block) {
                        let difference = format!("{prefix}{name} has another {argument}");
                        self.differences.push(difference);
                    }
                }
            }
        }
        for (name, block) in &planned_blocks {
            if block.kind != "variable" && !written_blocks.contains_key(name) {
                self.differences.push(format!("{prefix}{name} is gone"));
            }
        }
    }

    fn differing_argument(&self, planned: &Block, written: &Block) -> Option<String> {
        let is_same = |name: &str| match (planned.body.get(name), written.body.get(name)) {
            (Some(planned), Some(written)) => self.is_same_expression(planned, written),
            (planned, written) => planned.is_none() && written.is_none(),
        };

        match written.kind.as_str() {
            "variable" => (!self.is_same_default(planned, written)).then(|| "default".to_owned()),
            "output" => (!is_same("value")).then(|| "value".to_owned()),
            _ => self.differing_in_body(&planned.body, &written.body, META_ARGUMENTS),
        }
    }

    fn is_same_default(&self, planned: &Block, written: &Block) -> bool {
        let planned_default = planned.body.get("default").and_then(Expr::literal);
        let written_default = match written.body.get("default") {
            None => Value::Absent,
            Some(default) => match default.constant() {
                Some(constant) => constant,
                None => return true,
            },
        };

        let planned_default = planned_default.unwrap_or(&Value::Absent);
        is_same_once_converted(
            &written_default,
            planned_default,
            type_text(self.written, written),
        )
    }

    /// The path of the first argument or kind of block that the two do not have alike.
    fn differing_in_body(
        &self,
        planned: &Body,
        written: &Body,
        skipped: &[&str],
    ) -> Option<String> {
        let mut names = BTreeSet::new();
        for body in [planned, written] {
            names.extend(
                body.attributes
                    .iter()
                    .map(|attribute| attribute.name.as_str()),
            );
            names.extend(body.blocks.iter().map(Block::fills));
        }
        names.retain(|name| !skipped.contains(name));

        let name = names
            .into_iter()
            .find(|name| !self.is_same_in_body(planned, written, name))?;

        let planned_blocks = planned.blocks_named(name);
        let inner =
            planned_blocks
                .zip(written.blocks_named(name))
                .find_map(|(planned, written)| {
                    self.differing_in_body(&planned.body, &written.body, &["//"])
                });
        Some(match inner {
            Some(inner) => format!("{name}.{inner}"),
            None => name.to_owned(),
        })
    }

    fn is_same_in_body(&self, planned: &Body, written: &Body, name: &str) -> bool {
        let planned_blocks: Vec<&Block> = planned.blocks_named(name).collect();
        let written_blocks: Vec<&Block> = written.blocks_named(name).collect();
        let is_dynamic = written
            .blocks_named("dynamic")
            .any(|block| block.fills() == name);

        match (planned.get(name), written.get(name)) {
            // The plan has what a variable or a local in a module's source came to.
            (Some(planned), Some(written))
                if ["source", "version"].contains(&name)
                    && written.constant().is_none()
                    && planned.literal().is_some() =>
            {
                true
            }
            (Some(planned), Some(written)) => self.is_same_expression(planned, written),

            // Some providers take an argument that is a list of objects in the form of blocks.
            (Some(_), None) if is_dynamic => true,
            (Some(planned), None) => is_same_as_blocks(planned, &written_blocks),

            // The plan leaves these two out when it can say nothing of them, as of `toset(["a"])`.
            (None, Some(written)) if ["count", "for_each"].contains(&name) => {
                written.constant().is_none() && references(written).is_empty()
            }

            // JSON has no syntax of its own for a block.
            (None, Some(written)) => {
                self.is_json(written) && self.is_same_json_blocks(&planned_blocks, written)
            }

            (None, None) => {
                let is_same = |(planned, written): (&&Block, &&Block)| {
                    self.differing_in_body(&planned.body, &written.body, &["//"])
                        .is_none()
                };
                // With a `dynamic` among them, an argument in the form of blocks is left out whole.
                (is_dynamic && planned_blocks.is_empty())
                    || (planned_blocks.len() == written_blocks.len()
                        && planned_blocks.iter().zip(&written_blocks).all(is_same))
            }
        }
    }

    fn is_same_json_blocks(&self, planned: &[&Block], written: &Expr) -> bool {
        let objects = match &written.kind {
            ExprKind::List(objects) => objects.as_slice(),
            ExprKind::Object(_) => std::slice::from_ref(written),
            _ => &[],
        };
        if objects.len() != planned.len() {
            return false;
        }

        planned.iter().zip(objects).all(|(block, object)| {
            let mut attributes = block.body.attributes.iter();
            let keeps_arguments = attributes.all(|planned| {
                let written = object.member(&planned.name);
                written.is_some_and(|written| self.is_same_expression(&planned.value, written))
            });

            let mut kinds = block.body.blocks.iter().map(|nested| nested.kind.as_str());
            keeps_arguments
                && kinds.all(|kind| {
                    let nested: Vec<&Block> = block.body.blocks_named(kind).collect();
                    object
                        .member(kind)
                        .is_some_and(|written| self.is_same_json_blocks(&nested, written))
                })
        })
    }

    fn is_json(&self, expr: &Expr) -> bool {
        self.written
            .file(expr.span)
            .is_some_and(|file| file.dialect == Dialect::Json)
    }

    fn is_same_expression(&self, planned: &Expr, written: &Expr) -> bool {
        let file = self.written.file(written.span);
        let is_generated = file.is_some_and(|file| file.ownership == Ownership::Generated);
        let is_rewritten = is_generated && !self.is_json(written);
        if is_rewritten || matches!(written.kind, ExprKind::Unreadable(..)) {
            return true;
        }

        match (planned.literal(), written.constant()) {
            (Some(planned), Some(constant)) => {
                // In JSON the plan keeps a string as it is written, with its escapes.
                is_same_value(&constant, planned)
                    || (self.is_json(written) && has_template(planned))
            }
            // Terraform works out `2 * 60`, and leaves it to the planned value to show a change.
            (Some(_), None) => references(written).is_empty(),
            (None, Some(_)) => self.is_json(written) && references(planned).is_empty(),
            (None, None) => have_same_references(&references(planned), &references(written)),
        }
    }
}

fn has_template(value: &Value) -> bool {
    value.any(&|part| {
        part.as_str()
            .is_some_and(|text| text.contains("${") || text.contains("%{"))
    })
}

/// Whether two expressions refer to the same things. Older releases keep only
/// the start of a reference: `aws_vpc.main` for `aws_vpc.main.id`.
fn have_same_references(planned: &[ReferenceNames], written: &[ReferenceNames]) -> bool {
    let is_kept = |names: &ReferenceNames| planned.iter().any(|start| names.starts_with(start));
    let is_written = |start: &ReferenceNames| {
        written
            .iter()
            .any(|names| names.starts_with(start) || start.starts_with(names))
    };
    written.iter().all(is_kept) && planned.iter().all(is_written)
}

/// Whether one expression of the plan is what these blocks say.
fn is_same_as_blocks(planned: &Expr, written: &[&Block]) -> bool {
    let Some(constant) = planned.literal() else {
        return !written.is_empty();
    };
    if constant.elements().len() != written.len() || written.is_empty() {
        return false;
    }

    let says_the_same = |block: &Block, element: &Value| {
        let keeps_what_is_written = block.body.attributes.iter().all(|attribute| {
            let planned = element.get(&attribute.name);
            let written = attribute.value.constant();
            written.is_none_or(|written| is_same_once_converted(&written, planned, "set"))
        });
        let is_written = |name: &str| {
            block.body.get(name).is_some() || block.body.blocks_named(name).next().is_some()
        };
        keeps_what_is_written && element.filled_members().all(|(name, _)| is_written(name))
    };
    written.iter().all(|block| {
        constant
            .elements()
            .iter()
            .any(|element| says_the_same(block, element))
    })
}
