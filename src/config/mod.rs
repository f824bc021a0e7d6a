//! The configuration as it is written: the files of a root module and of the modules that it calls.

mod from_plan;
pub mod lifecycle;
mod load;
mod module;

use std::collections::BTreeMap;
use std::path::PathBuf;

use rustc_hash::FxHashMap;

pub use from_plan::PlanConfig;
pub use load::{Flavour, has_code};
pub use module::Module;

use crate::hcl::syntax::{Block, Body, Expr, ExprKind, File, Span};
use crate::model::{Address, Value};

/// Something that keeps part of the source from being read.
#[derive(Clone, Debug)]
pub struct Problem {
    pub message: String,
    /// A module that is not installed leaves the rest usable; a broken file does not.
    pub spoils_the_rest: bool,
}

/// A root module and the modules that it calls.
#[derive(Debug, Default)]
pub struct Config {
    pub dir: PathBuf,
    pub files: Vec<File>,
    modules: Vec<Module>,
    /// Positions in `modules`, by the prefix of their addresses: `""`, `module.a.`, `module.a.module.b.`.
    by_prefix: FxHashMap<String, usize>,
    /// Variable files that the plan is known to have used, weakest first, and the others nearby.
    pub loaded_tfvars: Vec<Body>,
    pub other_tfvars: Vec<Body>,
    /// Known when tftriage made the plan itself, or when the stack is declared.
    pub environment: Option<Environment>,
    pub problems: Vec<Problem>,
}

/// What one stack gives its code: all that differs between dev and prod of one folder.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Environment {
    /// The `-var-file` paths, from the stack's folder, weakest first.
    pub var_files: Vec<PathBuf>,
    /// The variables that `-var` sets.
    pub var_names: Vec<String>,
    pub workspace: Option<String>,
    /// Set for the engine, on top of this process's own environment variables.
    pub env: BTreeMap<String, String>,
}

impl Config {
    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.problems.is_empty()
    }

    pub fn module(&self, prefix: &str) -> Option<&Module> {
        self.by_prefix
            .get(prefix)
            .map(|&index| &self.modules[index])
    }

    /// Every module, once for each call of it.
    pub fn calls(&self) -> impl Iterator<Item = (&str, &Module)> {
        self.by_prefix
            .iter()
            .map(|(prefix, &index)| (prefix.as_str(), &self.modules[index]))
    }

    /// The block that declares a resource.
    pub fn block(&self, address: &Address) -> Option<&Block> {
        let block = address.block();
        let prefix = &block[..block.len() - address.resource.name.len()];
        self.module(prefix)?.resource(address.resource.name)
    }

    /// The block of a data source that is referred to, if it has one instance.
    pub fn data_block(&self, resource: &str) -> Option<&Block> {
        let block = self.block(&Address::parse(
            Some(resource).filter(|name| name.contains("data."))?,
        ))?;
        (block.kind == "data"
            && ["count", "for_each"]
                .iter()
                .all(|name| block.body.get(name).is_none()))
        .then_some(block)
    }

    /// The module calls that lead to a resource, and then its own block.
    fn enclosing(&self, address: &Address) -> impl Iterator<Item = Option<&Block>> {
        let mut prefix = String::new();
        let calls = address.modules.iter().map(move |call| {
            let block = self.module(&prefix)?.calls.get(call.name);
            prefix += &format!("module.{}.", call.name);
            block
        });
        calls.chain([self.block(address)])
    }

    /// The literals that the code gives to sensitive variables.
    pub fn sensitive_literals(&self) -> Vec<&Value<'static>> {
        let mut given: Vec<&Expr> = Vec::new();
        for (prefix, module) in self.calls() {
            for (name, variable) in module
                .variables
                .iter()
                .filter(|(_, variable)| variable.is_sensitive())
            {
                let setters: Vec<&Body> = match prefix.trim_end_matches('.').rsplit_once("module.")
                {
                    Some((parent, call)) => Vec::from_iter(
                        self.module(parent)
                            .and_then(|parent| Some(&parent.calls.get(call)?.body)),
                    ),
                    None => self
                        .loaded_tfvars
                        .iter()
                        .chain(&self.other_tfvars)
                        .collect(),
                };
                given.extend(
                    setters
                        .iter()
                        .filter_map(|body| body.get(name))
                        .chain(variable.body.get("default")),
                );
            }
        }
        let mut literals = Vec::new();
        while let Some(expr) = given.pop() {
            literals.extend(expr.literal());
            match &expr.kind {
                ExprKind::Object(items) => given.extend(items.iter().map(|(_, value)| value)),
                ExprKind::List(items) => given.extend(items),
                _ => {}
            }
        }
        literals
    }

    /// Nothing for the spans of an [`PlanConfig`], which has no files.
    pub fn file(&self, span: Span) -> Option<&File> {
        self.files.get(span.file as usize)
    }

    pub fn text(&self, span: Span) -> &str {
        self.file(span).map_or("", |file| &file.text[span.range()])
    }
}
