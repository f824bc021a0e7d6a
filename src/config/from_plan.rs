//! The plan's own `configuration` as a [`Config`], so that one evaluator serves with and without the code.
//!
//! It has no locals, `dynamic` blocks, `lifecycle` or positions.

use std::borrow::Cow;

use jiter::JiterResult;
use rustc_hash::FxHashSet;

use super::{Config, Module};
use crate::hcl::syntax::{Access, Attribute, Block, Body, Expr, ExprKind, Span};
use crate::model::json::Reader;
use crate::model::path::{self, Segment};
use crate::model::{Address, Raw, Value};
use crate::plan::ConfiguredBlock;
use crate::provider::NAMING_ARGUMENTS;

pub struct PlanConfig(pub Config);

impl PlanConfig {
    /// Only the resources that `wanted` names, by block address, get their arguments.
    pub fn read(configuration: Raw, wanted: &FxHashSet<String>) -> PlanConfig {
        PlanConfig::read_where(configuration, &|block| wanted.contains(block))
    }

    /// With the arguments of every resource.
    pub fn read_whole(configuration: Raw) -> PlanConfig {
        PlanConfig::read_where(configuration, &|_| true)
    }

    fn read_where(configuration: Raw, wanted: &dyn Fn(&str) -> bool) -> PlanConfig {
        let mut config = Config::default();
        let mut reader = Reader::new(configuration.text());
        let read = reader.object(|reader, key| match &*key {
            "root_module" => add_module(reader, &mut config, "", wanted),
            _ => reader.skip(),
        });
        // A configuration of another shape is no evidence, and the rows will say that they are guesses.
        PlanConfig(if read.is_ok() {
            config
        } else {
            Config::default()
        })
    }

    /// `source` is the stack's own code, if that could be read.
    pub fn blocks(&self, config: Option<&Config>) -> Vec<ConfiguredBlock> {
        let repeats = |block: &Block| {
            let mut repetition = ["count", "for_each"]
                .into_iter()
                .filter_map(|name| block.body.get(name));
            repetition.all(|expr| {
                expr.literal()
                    .is_some_and(|times| !times.is_empty() && times.scalar() != Some("0"))
            })
        };
        let mut blocks = Vec::new();
        for (prefix, module) in self.0.calls() {
            for (name, _) in module.managed() {
                let address = format!("{prefix}{name}");
                let parsed = Address::parse(&address);
                let has_instances = self
                    .0
                    .enclosing(&parsed)
                    .all(|block| block.is_some_and(repeats));
                let is_enabled = |block: Option<&Block>| {
                    block.is_some_and(|block| block.lifecycle("enabled").is_none())
                };
                let always_enabled =
                    config.is_some_and(|config| config.enclosing(&parsed).all(is_enabled));
                blocks.push(ConfiguredBlock {
                    address,
                    has_instances,
                    always_enabled,
                });
            }
        }
        blocks
    }

    /// Whether `source` is the code of the stack that was planned, give or take later edits.
    pub fn describes(&self, config: &Config) -> bool {
        let (Some(planned), Some(written)) = (self.0.module(""), config.module("")) else {
            return true;
        };
        let (ours, theirs) = (block_names(planned), block_names(written));
        if ours.intersection(&theirs).count() * 2 < ours.len().max(theirs.len()) {
            return false;
        }
        // Stacks that were copied from one another have the same blocks, but name other objects.
        let blocks = planned
            .managed()
            .filter_map(|(name, block)| Some((block, written.resource(name)?)));
        let same_name = blocks.filter_map(|(ours, theirs)| {
            NAMING_ARGUMENTS.iter().find_map(|name| {
                Some(ours.body.get(name)?.as_str()? == theirs.body.get(name)?.as_str()?)
            })
        });
        let same_name: Vec<bool> = same_name.collect();
        same_name.len() < 2 || same_name.contains(&true)
    }

    /// The root's resources and module calls that were written after the plan was made.
    pub fn lacks(&self, config: &Config) -> Vec<String> {
        let (Some(planned), Some(written)) = (self.0.module(""), config.module("")) else {
            return Vec::new();
        };
        let mut names = Vec::from_iter(&block_names(written) - &block_names(planned));
        names.sort();
        names
    }
}

fn block_names(module: &Module) -> FxHashSet<String> {
    let resources = module.managed().map(|(name, _)| name.clone());
    resources
        .chain(module.calls.keys().map(|name| format!("module.{name}")))
        .collect()
}

fn add_module(
    reader: &mut Reader,
    config: &mut Config,
    prefix: &str,
    wanted: &dyn Fn(&str) -> bool,
) -> JiterResult<()> {
    let mut module = Module::default();
    reader.object(|reader, section| match &*section {
        "resources" => reader.array(|reader| {
            let (mut address, mut mode, mut fields) = (Cow::default(), Cow::default(), Vec::new());
            reader.object(|reader, key| {
                match &*key {
                    "address" => address = reader.string()?,
                    "mode" => mode = reader.string()?,
                    _ => fields.push((key, reader.raw()?)),
                }
                Ok(())
            })?;
            if !wanted(&format!("{prefix}{address}")) {
                fields.retain(|(key, _)| key != "expressions");
            }
            let (kind, name) = address
                .strip_prefix("data.")
                .map_or(("resource", &*address), |name| ("data", name));
            if mode != "ephemeral" {
                module.add(block(kind, name, arguments(&fields)), false);
            }
            Ok(())
        }),
        "module_calls" => reader.object(|reader, name| {
            let mut fields = Vec::new();
            reader.object(|reader, key| match &*key {
                "module" => add_module(reader, config, &format!("{prefix}module.{name}."), wanted),
                _ => reader.raw().map(|raw| fields.push((key, raw))),
            })?;
            module.add(block("module", &name, arguments(&fields)), false);
            Ok(())
        }),
        "variables" | "outputs" => reader.object(|reader, name| {
            module.add(
                block(
                    section.trim_end_matches('s'),
                    &name,
                    arguments(&reader.raw()?.members()),
                ),
                false,
            );
            Ok(())
        }),
        _ => reader.skip(),
    })?;
    config
        .by_prefix
        .insert(prefix.to_owned(), config.modules.len());
    config.modules.push(module);
    Ok(())
}

fn block(kind: &str, label: &str, body: Body) -> Block {
    Block {
        kind: kind.to_owned(),
        labels: vec![label.to_owned()],
        span: Span::NOWHERE,
        braces: Span::NOWHERE,
        body,
    }
}

fn attribute(name: &str, kind: ExprKind) -> Attribute {
    Attribute {
        name: name.to_owned(),
        key: Span::NOWHERE,
        value: Expr::new(Span::NOWHERE, kind),
    }
}

/// The body that these fields of a resource, call, variable or output stand for.
fn arguments(fields: &[(Cow<str>, Raw)]) -> Body {
    let written = fields.iter().find(|(key, _)| key == "expressions");
    let mut lowered = written
        .map(|(_, raw)| body(&raw.value()))
        .unwrap_or_default();
    lowered
        .attributes
        .extend(fields.iter().filter_map(|(key, raw)| match &**key {
            "version_constraint" => Some(attribute(
                "version",
                ExprKind::Literal(raw.value().into_owned()),
            )),
            "default" | "sensitive" | "source" => {
                Some(attribute(key, ExprKind::Literal(raw.value().into_owned())))
            }
            "expression" => Some(attribute("value", expression(&raw.value()))),
            _ => Some(attribute(
                key.strip_suffix("_expression")?,
                expression(&raw.value()),
            )),
        }));
    lowered
}

fn body(expressions: &Value) -> Body {
    let mut lowered = Body::default();
    for (name, value) in expressions.members() {
        let is_expression = value
            .members()
            .iter()
            .all(|(key, _)| key == "constant_value" || key == "references");
        match value {
            Value::List(nested) => lowered
                .blocks
                .extend(nested.iter().map(|nested| block(name, "", body(nested)))),
            _ if is_expression => lowered.attributes.push(attribute(name, expression(value))),
            _ => lowered.blocks.push(block(name, "", body(value))),
        }
    }
    lowered
}

fn expression(value: &Value) -> ExprKind {
    // A template in JSON syntax has its own text as a constant, beside its references.
    if *value.get("constant_value") != Value::Absent && value.get("references").is_empty() {
        return ExprKind::Literal(value.get("constant_value").clone().into_owned());
    }
    // Each reference is followed by its own prefixes.
    let mut references: Vec<&str> = value
        .get("references")
        .elements()
        .iter()
        .filter_map(Value::as_str)
        .collect();
    references.dedup_by(|later, earlier| {
        earlier
            .strip_prefix(*later)
            .is_some_and(|rest| rest.starts_with(['.', '[']))
    });
    ExprKind::References(references.into_iter().filter_map(reference).collect())
}

fn reference(text: &str) -> Option<Expr> {
    let nowhere = |kind| Expr::new(Span::NOWHERE, kind);
    let mut parts = path::split(text).map(|(part, _)| part);
    let root = nowhere(ExprKind::Variable(parts.next()?.word()?.to_owned()));
    let accesses = parts.map(|part| match part {
        Segment::Name(name) => Access::Name(name.into_owned()),
        Segment::Key(key) => {
            Access::Index(nowhere(ExprKind::Literal(Value::string(key.into_owned()))))
        }
        Segment::Index(index) | Segment::Added(index) => Access::Index(nowhere(ExprKind::Literal(
            Value::Number(index.to_string().into()),
        ))),
    });
    Some(nowhere(ExprKind::Traversal(
        Box::new(root),
        accesses.collect(),
    )))
}
