//! The names and functions that Terragrunt adds to the language.

use std::cell::RefCell;
use std::rc::Rc;

use crate::config::terragrunt::{FileContext, Include, MergeStrategy, VALUES_FILE};
use crate::hcl::syntax::{Block, Body, Span};
use crate::model::Value;
use crate::trace::evaluate::Evaluator;
use crate::trace::evaluate::files_read::FileRead;
use crate::trace::node::{Env, Members, Node, PartialValue, Provenance, Scope, Trace};

/// One reading of one file.
pub struct FileInContext<'s> {
    pub body: &'s Body,
    pub env: Env<'s>,
    pub context: FileContext,
}

impl<'s> Evaluator<'s> {
    /// The file of `context`, ready to be evaluated, or why it cannot be read.
    pub(super) fn reading(&self, context: &FileContext) -> Result<FileInContext<'s>, &'s str> {
        let file = self.config.files.terragrunt(&context.file)?;
        self.files_read
            .borrow_mut()
            .insert(FileRead::Path(context.file.clone()));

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
    pub(super) fn includes(&self, reading: &FileInContext<'s>) -> Result<Vec<Include>, &'s Block> {
        let mut includes = Vec::new();

        for block in reading.body.blocks_named("include") {
            let argument = |name| {
                let expr = block.body.get(name)?;
                Some(self.remembered(&reading.env.scope, expr, || self.eval(expr, &reading.env)))
            };
            let path = argument("path").ok_or(block)?;
            let merge = argument("merge_strategy").and_then(|word| word.text()?.parse().ok());

            includes.push(Include {
                name: block.labels.concat(),
                context: reading.context.including(path.text().ok_or(block)?),
                merge: merge.unwrap_or(MergeStrategy::Shallow),
            });
        }
        Ok(includes)
    }

    /// What a name stands for. `local` is as in a module, and a `dependency` is referred to as a resource is.
    pub(in crate::trace::evaluate) fn terragrunt_name(
        &self,
        context: &FileContext,
        name: &str,
    ) -> Option<Trace<'s>> {
        match name {
            "include" => self.exposed_includes(&self.reading(context).ok()?),
            "values" => {
                let values = self.reading(&context.reading(VALUES_FILE)).ok()?;
                Some(self.arguments_of(values.body, &values.env))
            }
            _ => None,
        }
    }

    fn exposed_includes(&self, reading: &FileInContext<'s>) -> Option<Trace<'s>> {
        let mut by_name: Members = Vec::new();

        for include in self.includes(reading).ok()? {
            let exposed = self.exposed(&self.reading(&include.context).ok()?);
            by_name.push((include.name.into(), exposed));
        }

        // An only include that has no label needs no name.
        if let [(name, only)] = &by_name[..]
            && name.is_empty()
        {
            return Some(only.clone());
        }
        Some(self.assembled(PartialValue::map(by_name)))
    }

    /// A file as `read_terragrunt_config` and `include` give it. Its other settings are not known.
    ///
    /// Each part is remembered by itself, as `inputs` may read the `locals` of a file that is still being exposed.
    fn exposed(&self, reading: &FileInContext<'s>) -> Trace<'s> {
        let scope = &reading.env.scope;
        let locals = scope.module.locals.keys();
        let locals = locals.filter_map(|name| Some((name.into(), self.local(scope, name)?)));

        let mut parts: Members = vec![
            (
                "locals".into(),
                self.assembled(PartialValue::map(locals.collect())),
            ),
            ("inputs".into(), self.merged_inputs(reading)),
        ];
        if let Some(terraform) = reading.body.blocks_named("terraform").next() {
            parts.push((
                "terraform".into(),
                self.arguments_of(&terraform.body, &reading.env),
            ));
        }

        let blocks = reading.body.blocks_named("generate");
        let blocks = blocks.map(|block| {
            (
                block.labels.concat().into(),
                self.arguments_of(&block.body, &reading.env),
            )
        });
        parts.push((
            "generate".into(),
            self.assembled(PartialValue::map(blocks.collect())),
        ));

        self.assembled(PartialValue::open_map(parts))
    }

    /// The arguments of a block, as a map.
    pub(super) fn arguments_of(&self, body: &'s Body, env: &Env<'s>) -> Trace<'s> {
        self.remembered(&env.scope, &body.attributes, || {
            let arguments = body.attributes.iter();
            let arguments = arguments
                .map(|argument| ((&argument.name).into(), self.eval(&argument.value, env)));
            self.assembled(PartialValue::map(arguments.collect()))
        })
    }

    /// The value of a call of one of Terragrunt's own functions. It gives nothing for any other,
    /// and where the result cannot be told.
    pub(in crate::trace::evaluate) fn terragrunt_call(
        &self,
        span: Span,
        name: &str,
        arguments: &[Trace<'s>],
        context: &FileContext,
    ) -> Option<Trace<'s>> {
        let value = match (name, arguments) {
            ("read_terragrunt_config", [path, fallback @ ..]) => {
                let read = context.reading(path.text()?);
                match fallback.first() {
                    _ if read.file.exists() => self.exposed(&self.reading(&read).ok()?),
                    Some(fallback) => fallback.clone(),
                    None => self.assembled(PartialValue::Invalid),
                }
            }

            ("get_env", [variable, fallback @ ..]) => match self.config.env_var(variable.text()?) {
                Some(value) => {
                    let given = self.outside(&Value::string(value));
                    Node::new(span, given.shape.clone(), Provenance::Derived(vec![given]))
                }
                None => fallback.first()?.clone(),
            },

            _ => {
                let texts: Option<Vec<&str>> =
                    arguments.iter().map(|argument| argument.text()).collect();
                let includes = || self.includes(&self.reading(context).ok()?).ok();
                let shape = self.shape_of_outcome(context.call(name, &texts?, includes)?);
                Node::new(span, shape, Provenance::Derived(arguments.to_vec()))
            }
        };
        Some(self.through(span, None, value))
    }
}
