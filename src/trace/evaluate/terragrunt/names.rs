//! The names and functions that Terragrunt adds to the language.

use super::files::FileInContext;
use crate::config::terragrunt::{FileContext, VALUES_FILE};
use crate::hcl::syntax::Span;
use crate::model::Value;
use crate::trace::evaluate::Evaluator;
use crate::trace::node::{Members, Node, PartialValue, Provenance, Trace};

impl<'s> Evaluator<'s> {
    /// What `include` or `values` stands for. `local` is as in a module, and a `dependency` is
    /// referred to as a resource is.
    pub(in crate::trace::evaluate) fn terragrunt_name(
        &self,
        context: &FileContext,
        name: &str,
    ) -> Option<Trace<'s>> {
        match name {
            "include" => self.exposed_includes(&self.open(context).ok()?),
            "values" => {
                let values = self.open(&context.reading(VALUES_FILE)).ok()?;
                Some(self.arguments_of(values.body, &values.env))
            }
            _ => None,
        }
    }

    fn exposed_includes(&self, file: &FileInContext<'s>) -> Option<Trace<'s>> {
        let mut by_name: Members = Vec::new();
        for include in self.includes(file).ok()? {
            let exposed = self.exposed(&self.open(&include.context).ok()?);
            by_name.push((include.name.into(), exposed));
        }

        // An only include that has no label needs no name.
        if let [(name, only)] = &by_name[..]
            && name.is_empty()
        {
            return Some(only.clone());
        }
        Some(Node::assembled(PartialValue::map(by_name)))
    }

    /// A file as `read_terragrunt_config` and `include` give it. Its other settings are not known.
    ///
    /// Each part is remembered by itself, as `inputs` may read the `locals` of a file that is still
    /// being exposed.
    fn exposed(&self, file: &FileInContext<'s>) -> Trace<'s> {
        let mut parts: Members = vec![
            ("locals".into(), self.all_locals(&file.env.scope)),
            ("inputs".into(), self.merged_inputs(file)),
        ];
        if let Some(terraform) = file.body.blocks_named("terraform").next() {
            let arguments = self.arguments_of(&terraform.body, &file.env);
            parts.push(("terraform".into(), arguments));
        }

        let mut by_label: Members = Vec::new();
        for block in file.body.blocks_named("generate") {
            let arguments = self.arguments_of(&block.body, &file.env);
            by_label.push((block.labels.concat().into(), arguments));
        }
        let generate = Node::assembled(PartialValue::map(by_label));
        parts.push(("generate".into(), generate));

        Node::assembled(PartialValue::open_map(parts))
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
                    _ if read.file.exists() => self.exposed(&self.open(&read).ok()?),
                    Some(fallback) => fallback.clone(),
                    None => Node::assembled(PartialValue::Invalid),
                }
            }

            ("get_env", [variable, fallback @ ..]) => match self.config.env_var(variable.text()?) {
                Some(value) => {
                    let given = Node::outside(&Value::string(value));
                    Node::new(span, given.shape.clone(), Provenance::Derived(vec![given]))
                }
                None => fallback.first()?.clone(),
            },

            // The rest take and give paths.
            _ => {
                let texts: Option<Vec<&str>> =
                    arguments.iter().map(|argument| argument.text()).collect();
                let includes = || self.includes(&self.open(context).ok()?).ok();
                let shape = PartialValue::of_outcome(context.call(name, &texts?, includes)?);
                Node::new(span, shape, Provenance::Derived(arguments.to_vec()))
            }
        };
        Some(Node::through(span, None, value))
    }
}
