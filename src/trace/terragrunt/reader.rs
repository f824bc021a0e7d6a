//! The plain values of expressions in Terragrunt's files.

use std::cell::Cell;

use crate::config::Config;
use crate::config::terragrunt::{Context, Include, MergeStrategy};
use crate::functions::{self, Failure, Outcome};
use crate::hcl::syntax::{Access, DataFormat, Expr, ExprKind, Piece};
use crate::model::Value;

const NESTING: usize = 100;
const STEPS: usize = 1_000_000;

pub struct Reader<'s> {
    config: &'s Config,
    nesting: Cell<usize>,
    steps: Cell<usize>,
}

impl<'s> Reader<'s> {
    pub fn new(config: &'s Config) -> Reader<'s> {
        Reader {
            config,
            nesting: Cell::new(0),
            steps: Cell::new(0),
        }
    }

    pub fn includes(&self, context: &Context) -> Result<Vec<Include>, String> {
        let mut includes = Vec::new();
        for block in self
            .config
            .files
            .terragrunt(&context.file)?
            .blocks_named("include")
        {
            let argument = |name| block.body.get(name).map(|expr| self.value(expr, context));
            let path = argument("path").unwrap_or_default();
            let Some(path) = path.as_str() else {
                let place = self.config.place(block.span);
                return Err(format!("{place}: cannot find the file that this includes"));
            };
            let merge = argument("merge_strategy").and_then(|word| word.as_str()?.parse().ok());
            includes.push(Include {
                name: block.labels.concat(),
                context: context.including(path),
                merge: merge.unwrap_or(MergeStrategy::Shallow),
            });
        }
        Ok(includes)
    }

    pub fn generated_code(&self, expr: &Expr, context: &Context) -> Value<'static> {
        self.value(expr, context)
    }

    pub fn value(&self, expr: &Expr, context: &Context) -> Value<'static> {
        self.eval(expr, context).unwrap_or(Value::Unknown)
    }

    fn eval(&self, expr: &Expr, context: &Context) -> Outcome<'static> {
        self.steps.set(self.steps.get() + 1);
        if self.nesting.get() > NESTING || self.steps.get() > STEPS {
            return Err(Failure::NotKnown);
        }
        self.nesting.set(self.nesting.get() + 1);
        let outcome = self.expression(expr, context);
        self.nesting.set(self.nesting.get() - 1);
        outcome
    }

    fn expression(&self, expr: &Expr, context: &Context) -> Outcome<'static> {
        let eval = |expr| self.eval(expr, context);
        match &expr.kind {
            ExprKind::Literal(value) => Ok(value.clone()),
            ExprKind::Interpolation(only) => eval(only),
            ExprKind::List(items) => items
                .iter()
                .map(eval)
                .collect::<Result<_, _>>()
                .map(Value::List),
            ExprKind::Object(items) => {
                let mut members = Vec::new();
                for (key, value) in items {
                    let key = eval(key)?.scalar().ok_or(Failure::NotKnown)?.to_owned();
                    members.push((key.into(), self.value(value, context)));
                }
                Ok(Value::map(members))
            }
            ExprKind::Template(pieces) => {
                let mut parts = Vec::new();
                for piece in pieces {
                    parts.push(match piece {
                        Piece::Text(text) => Value::string(text.clone()),
                        Piece::Hole(hole) => eval(hole)?,
                        _ => Value::Unknown,
                    });
                }
                functions::call("join", &[Value::string(""), Value::List(parts)])
            }
            ExprKind::Conditional(parts) => match eval(&parts[0])? {
                Value::Bool(holds) => eval(&parts[if holds { 1 } else { 2 }]),
                _ => Err(Failure::NotKnown),
            },
            ExprKind::Unary(operator, operand) => functions::unary(*operator, &eval(operand)?),
            ExprKind::Binary(operator, operands) => {
                functions::binary(*operator, &eval(&operands[0])?, &eval(&operands[1])?)
            }
            ExprKind::Call(name, arguments) => self.call(name, arguments, context),
            ExprKind::Traversal(base, accesses) => self.traversal(base, accesses, context),
            _ => Err(Failure::NotKnown),
        }
    }

    fn traversal(&self, base: &Expr, accesses: &[Access], context: &Context) -> Outcome<'static> {
        let (mut value, rest) = match (&base.kind, accesses) {
            (ExprKind::Variable(root), [Access::Name(name), rest @ ..]) if root == "local" => {
                let body = self
                    .config
                    .files
                    .terragrunt(&context.file)
                    .map_err(|_| Failure::NotKnown)?;
                let local = body
                    .blocks_named("locals")
                    .find_map(|locals| locals.body.get(name));
                (self.eval(local.ok_or(Failure::Invalid)?, context)?, rest)
            }
            (ExprKind::Variable(root), _) if root == "include" => {
                let mut members = Vec::new();
                for include in self.includes(context).map_err(|_| Failure::NotKnown)? {
                    members.push((include.name.into(), self.exposed(&include.context)?));
                }
                let all = Value::map(members);
                (
                    if all.get("").is_map() {
                        all.get("").clone()
                    } else {
                        all
                    },
                    accesses,
                )
            }
            _ => (self.eval(base, context)?, accesses),
        };

        for access in rest {
            let key = match access {
                Access::Name(name) => Value::string(name.clone()),
                Access::Index(index) => self.eval(index, context)?,
                _ => return Err(Failure::NotKnown),
            };
            let key = key.scalar().ok_or(Failure::NotKnown)?;
            value = match &value {
                Value::Unknown => return Err(Failure::NotKnown),
                Value::List(_) => value.at(key.parse().ok()).clone(),
                _ => value.get(key).clone(),
            };
        }
        match value {
            Value::Absent => Err(Failure::Invalid),
            Value::Unknown => Err(Failure::NotKnown),
            value => Ok(value),
        }
    }

    fn exposed(&self, context: &Context) -> Outcome<'static> {
        let body = self
            .config
            .files
            .terragrunt(&context.file)
            .map_err(|_| Failure::NotKnown)?;
        let locals = body
            .blocks_named("locals")
            .flat_map(|locals| &locals.body.attributes);
        let locals =
            locals.map(|local| (local.name.clone().into(), self.value(&local.value, context)));
        let inputs = body
            .get("inputs")
            .map_or(Value::Unknown, |inputs| self.value(inputs, context));
        Ok(Value::map(vec![
            ("locals".into(), Value::map(locals.collect())),
            ("inputs".into(), inputs),
        ]))
    }

    fn call(&self, name: &str, arguments: &[Expr], context: &Context) -> Outcome<'static> {
        let mut outcomes = arguments
            .iter()
            .map(|argument| self.eval(argument, context));
        if name == "try" {
            return outcomes
                .find(|outcome| *outcome != Err(Failure::Invalid))
                .unwrap_or(Err(Failure::Invalid));
        }
        let values: Vec<Value> = outcomes.collect::<Result<_, _>>()?;
        let texts: Vec<&str> = values.iter().map_while(Value::as_str).collect();

        match (name, &texts[..]) {
            ("read_terragrunt_config", [path, ..]) => self.exposed(&context.reading(path)),
            ("get_env", [name, default @ ..]) => {
                let value = self
                    .config
                    .env_var(name)
                    .or(default.first().map(|text| text.to_string()));
                value.map(Value::string).ok_or(Failure::NotKnown)
            }
            ("file", [path]) => {
                let text = self
                    .config
                    .files
                    .data(&context.locate(path), DataFormat::Text);
                self.eval(text.map_err(|_| Failure::NotKnown)?, context)
            }
            ("yamldecode", [text]) => {
                let document = crate::hcl::parse_data(text, DataFormat::Yaml, u32::MAX);
                self.eval(&document.map_err(|_| Failure::NotKnown)?, context)
            }
            _ if texts.len() < values.len() => functions::call(name, &values),
            _ => context
                .call(name, &texts, || self.includes(context).ok())
                .unwrap_or_else(|| functions::call(name, &values)),
        }
    }
}
