//! Opening Terragrunt's files, and finding those that they include.

use std::cell::RefCell;
use std::rc::Rc;

use crate::config::terragrunt::{FileContext, Include, MergeStrategy};
use crate::hcl::syntax::{Block, Body};
use crate::trace::evaluate::Evaluator;
use crate::trace::evaluate::files_read::FileRead;
use crate::trace::node::{Env, Node, PartialValue, Scope, Trace};

/// A file that is ready to be evaluated in one context.
pub struct FileInContext<'s> {
    pub body: &'s Body,
    pub env: Env<'s>,
    pub context: FileContext,
}

impl<'s> FileInContext<'s> {
    /// The bodies of its `terraform` blocks.
    pub fn terraform_blocks(&self) -> impl Iterator<Item = &'s Body> + use<'s> {
        self.body.blocks_named("terraform").map(|block| &block.body)
    }
}

impl<'s> Evaluator<'s> {
    /// The file of `context`, or why it cannot be read.
    pub(super) fn open(&self, context: &FileContext) -> Result<FileInContext<'s>, &'s str> {
        let file = self.config.files.terragrunt(&context.file)?;
        self.note_read(FileRead::Path(context.file.clone()));

        // No module instance has an address like this key.
        let mut scopes = self.scopes.borrow_mut();
        let scope = scopes.entry(format!("{context:?}")).or_insert_with(|| {
            Rc::new(Scope {
                module: &file.locals,
                block_prefix: String::new(),
                prefix: String::new(),
                caller: None,
                terragrunt: Some(context.clone()),
                known: RefCell::default(),
            })
        });
        Ok(FileInContext {
            body: &file.body,
            env: Env::of(scope),
            context: context.clone(),
        })
    }

    /// The files that one file includes. An error is the `include` block whose path cannot be
    /// worked out.
    pub(super) fn includes(&self, file: &FileInContext<'s>) -> Result<Vec<Include>, &'s Block> {
        let mut includes = Vec::new();

        for block in file.body.blocks_named("include") {
            let argument = |name| Some(self.eval_once(block.body.get(name)?, &file.env));
            let path = argument("path").ok_or(block)?;
            let merge = argument("merge_strategy").and_then(|word| word.text()?.parse().ok());

            includes.push(Include {
                name: block.labels.concat(),
                context: file.context.including(path.text().ok_or(block)?),
                merge: merge.unwrap_or(MergeStrategy::Shallow),
            });
        }
        Ok(includes)
    }

    /// The files that make up a unit. Each overrides those before it.
    pub(super) fn merged_files(
        &self,
        unit: &FileContext,
    ) -> Result<Vec<FileInContext<'s>>, String> {
        let own = self.open(unit)?;
        let includes = self.includes(&own).map_err(|block| {
            let place = self.config.place(block.span);
            format!("{place}: cannot find the file that this includes")
        })?;

        let mut files = Vec::new();
        for include in includes {
            if include.merge != MergeStrategy::NoMerge {
                files.push(self.open(&include.context)?);
            }
        }
        files.push(own);
        Ok(files)
    }

    /// The arguments of a block, as a map.
    pub(super) fn arguments_of(&self, body: &'s Body, env: &Env<'s>) -> Trace<'s> {
        self.remembered(&env.scope, &body.attributes, || {
            let arguments = body.attributes.iter();
            let arguments = arguments
                .map(|argument| ((&argument.name).into(), self.eval(&argument.value, env)));
            Node::assembled(PartialValue::map(arguments.collect()))
        })
    }
}
