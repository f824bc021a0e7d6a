//! The configuration as it is written: the files of a root module and of the modules that it calls.
//!
//! Nothing is evaluated here. A [`Config`] holds parsed blocks, and comes from one of two places:
//!
//! - the stack's folder. `load` finds the folder that the engine runs in (`folder`, `terragrunt`),
//!   `calls` follows the module calls from there, and `tfvars` reads the variable files;
//! - the plan's own `configuration`, which keeps less, but is always at hand (`from_plan`).
//!
//! Every file that is read goes into one `store`, and a [`Span`] names its file by its number
//! there.

mod calls;
mod environment;
mod fileset;
mod folder;
mod from_plan;
mod ignore_index;
mod installed;
pub mod lifecycle;
mod listing;
mod load;
mod module;
mod other_tfvars;
pub mod references;
mod repository;
mod sensitive;
mod store;
pub mod terragrunt;
mod tfvars;

use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use environment::Environment;
pub use folder::{Flavour, has_code, mentions};
pub use from_plan::PlanConfig;
pub use ignore_index::IgnoreIndex;
pub use module::Module;
pub use other_tfvars::TfvarsSearch;
pub use repository::is_setting;
pub use store::is_tfvars;

use crate::hcl::syntax::{Block, Body, File, Span};
use crate::model::Address;
use folder::WorkingFolder;
use store::FileStore;
use terragrunt::Unit;

/// Something that keeps part of the code from being read.
#[derive(Clone, Debug)]
pub struct LoadProblem {
    /// A sentence for the user.
    pub message: String,
    /// A called module that is missing or broken leaves the rest usable. A broken root module does
    /// not.
    pub spoils_the_rest: bool,
}

/// A root module and the modules that it calls.
#[derive(Debug, Default)]
pub struct Config {
    /// The stack's folder, as it was given.
    pub dir: PathBuf,
    /// The stack's folder, absolute and without links.
    pub real_dir: PathBuf,
    pub files: Arc<FileStore>,
    pub working: WorkingFolder,
    modules: Vec<Module>,
    /// Positions in `modules`, by the prefix of their addresses: `""`, `module.a.`,
    /// `module.a.module.b.`.
    by_prefix: FxHashMap<String, usize>,
    /// Variable files that the plan is known to have used, weakest first.
    pub loaded_tfvars: Vec<Body>,
    /// The other variable files nearby.
    pub other_tfvars: Vec<Body>,
    /// The options that the plan was made with. They are known when tftriage made the plan itself,
    /// or when the stack is declared.
    pub environment: Option<Environment>,
    /// The stack's `terragrunt.hcl`, if it has one, by an absolute path.
    pub unit_file: Option<PathBuf>,
    /// What `unit_file` says, once it is evaluated.
    unit: Option<Unit>,
    pub problems: Vec<LoadProblem>,
    /// A downloaded module is read even where its call pins another version.
    pub takes_any_version: bool,
}

impl Config {
    /// Whether there was no code to read.
    pub fn is_empty(&self) -> bool {
        self.problems.is_empty() && self.modules.iter().all(|module| module.files.is_empty())
    }

    /// The module whose addresses start with `prefix`, which is empty for the root.
    pub fn module(&self, prefix: &str) -> Option<&Module> {
        let position = self.by_prefix.get(prefix)?;
        Some(&self.modules[*position])
    }

    /// Every module once, however often it is called.
    pub fn modules(&self) -> &[Module] {
        &self.modules
    }

    /// Every module, once for each call of it.
    pub fn calls(&self) -> impl Iterator<Item = (&str, &Module)> {
        self.by_prefix
            .iter()
            .map(|(prefix, &position)| (prefix.as_str(), &self.modules[position]))
    }

    /// The block that declares a resource.
    pub fn block(&self, address: &Address) -> Option<&Block> {
        let block = address.block();
        let prefix = &block[..block.len() - address.resource.name.len()];
        self.module(prefix)?.resource(address.resource.name)
    }

    /// The module calls that lead to a resource, outermost first, as far as they were read.
    pub fn calls_to(&self, address: &Address) -> Vec<&Block> {
        let mut calls = Vec::new();
        let mut prefix = String::new();

        for instance in &address.modules {
            let caller = self.module(&prefix);
            let Some(call) = caller.and_then(|caller| caller.calls.get(instance.name)) else {
                break;
            };
            calls.push(call);
            prefix += &format!("module.{}.", instance.name);
        }
        calls
    }

    /// Whether a resource's block, and each module call that leads to it, was read and passes
    /// `test`.
    fn all_enclosing(&self, address: &Address, test: impl Fn(&Block) -> bool) -> bool {
        let calls = self.calls_to(address);
        calls.len() == address.modules.len()
            && calls.into_iter().all(&test)
            && self.block(address).is_some_and(test)
    }

    /// The file that a span is in. A [`PlanConfig`] has no files, so its spans give nothing.
    pub fn file(&self, span: Span) -> Option<&File> {
        self.files.get(span.file as usize)
    }

    pub fn text(&self, span: Span) -> &str {
        self.file(span).map_or("", |file| &file.text[span.range()])
    }

    /// Where a Terragrunt unit's `source` is written.
    pub fn unit_source(&self) -> Option<Span> {
        Some(self.unit.as_ref()?.source.as_ref()?.span)
    }

    /// A span's file and line, as in `main.tf:18`.
    pub fn place(&self, span: Span) -> String {
        let file = self.file(span);
        file.map(|file| file.place(span.start)).unwrap_or_default()
    }
}
