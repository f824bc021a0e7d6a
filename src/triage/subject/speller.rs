//! Spelling an expression, with all that it is made from, as one text to digest.
//!
//! Each node is its own word, and then its children in brackets. A reference to a local, a variable
//! or a module's output is followed by the digest of what it stands for:
//!
//! ```text
//! policy = jsonencode([local.allow, "x"])
//! policy=jsonencode(list(.allow(local())DIGEST"x"()))
//! ```
//!
//! The digests of these texts are in people's records, so no spelling may change.

use std::fmt::Write;

use rustc_hash::FxHashMap;

use super::fingerprint::short_digest;
use super::inputs::DataSources;
use crate::config::Config;
use crate::config::references::leading_names;
use crate::files;
use crate::hcl::syntax::{Access, Block, Body, Expr, ExprKind, Piece};
use crate::model::{Address, Step, Value};
use crate::provider::UNPREDICTABLE_FUNCTIONS;
use crate::secrets::Redactor;

/// Longer chains of definitions are not followed, which keeps the stack small.
const DEPTH: usize = 100;

/// The text of some expressions, and what was noticed on the way.
#[derive(Clone, Default)]
pub struct SpelledCode {
    pub text: String,
    /// Whether it calls a function such as `uuid`.
    pub is_unpredictable: bool,
    pub reads_files: bool,
}

/// Where an expression stands, which decides what its names mean.
#[derive(Clone, Copy)]
struct NameScope<'p, 'c> {
    /// `module.a.module.b.`, or nothing for the root module.
    prefix: &'p str,
    /// The block whose `for_each` it can refer to.
    block: Option<&'c Block>,
}

/// Spells the expressions of one configuration, and remembers the definitions that it has followed.
pub struct Speller<'c> {
    pub config: &'c Config,
    variables: &'c Value<'c>,
    data_sources: &'c DataSources<'c>,
    redactor: &'c Redactor,
    /// The digest of each local, module argument and output that was read, by its module call.
    definitions: FxHashMap<(String, *const Expr), SpelledCode>,
    depth: usize,
}

impl<'c> Speller<'c> {
    pub fn new(
        config: &'c Config,
        variables: &'c Value<'c>,
        data_sources: &'c DataSources<'c>,
        redactor: &'c Redactor,
    ) -> Self {
        Speller {
            config,
            variables,
            data_sources,
            redactor,
            definitions: FxHashMap::default(),
            depth: 0,
        }
    }

    /// Spells what the code gives at `paths` of a resource or an output, if it has that block.
    pub fn spell_arguments(&mut self, address: &str, paths: &[&[Step]]) -> Option<SpelledCode> {
        let mut out = SpelledCode::default();

        if let Some(name) = address.strip_prefix("output.") {
            let output = self.config.module("")?.outputs.get(name)?;
            let value = output.body.get("value")?;
            let scope = NameScope {
                prefix: "",
                block: None,
            };
            self.spell(value, scope, &mut out);
            return Some(out);
        }

        let address = Address::parse(address);
        let block_address = address.block();
        let scope = NameScope {
            prefix: block_address.strip_suffix(address.resource.name)?,
            block: self.config.block(&address),
        };
        for path in paths {
            let keys: Vec<&str> = path.iter().filter_map(Step::key).collect();
            let mut arguments = Vec::new();
            arguments_at(&scope.block?.body, &keys, &mut arguments);

            for (name, expr) in arguments {
                out.text += &format!("{name}=");
                self.spell(expr, scope, &mut out);
            }
        }
        Some(out)
    }

    fn spell(&mut self, expr: &'c Expr, scope: NameScope<'_, 'c>, out: &mut SpelledCode) {
        let text = &mut out.text;
        let _ = match &expr.kind {
            ExprKind::Literal(value) => write!(text, "{}", value.json()),
            ExprKind::Variable(name) => write!(text, "{name}"),
            ExprKind::Call(name, _) => write!(text, "{name}"),
            ExprKind::ExpandedCall(name, _) => write!(text, "{name}..."),
            ExprKind::Unary(operator, _) => write!(text, "{operator:?}"),
            ExprKind::Binary(operator, _) => write!(text, "{operator:?}"),
            ExprKind::Traversal(_, accesses) => write!(text, "{}", spell_accesses(accesses)),
            ExprKind::Template(pieces) => write!(text, "{}", spell_text(pieces)),
            ExprKind::List(_) => write!(text, "list"),
            ExprKind::Object(_) => write!(text, "object"),
            ExprKind::Conditional(_) => write!(text, "if"),
            ExprKind::For(clause) => {
                write!(text, "for {:?} {}", clause.key_name, clause.value_name)
            }
            ExprKind::Unreadable(..) => write!(text, "{}", self.config.text(expr.span)),
            _ => Ok(()),
        };

        out.text.push('(');
        for child in expr.children() {
            self.spell(child, scope, out);
        }
        out.text.push(')');

        if let ExprKind::Call(name, arguments) = &expr.kind {
            out.is_unpredictable |= UNPREDICTABLE_FUNCTIONS.contains(&name.as_str());
            if name.starts_with("file") || name == "templatefile" {
                out.reads_files = true;
                if let Some(text) = arguments.first().and_then(|path| self.file_text(path)) {
                    out.text += &text;
                }
            }
        }
        if let Some(names) = leading_names(expr) {
            self.follow(&names, scope, out);
        }
    }

    /// Adds what a reference stands for. Other resources have rows of their own.
    fn follow(
        &mut self,
        names: &[&str],
        scope: NameScope<'_, 'c>,
        out: &mut SpelledCode,
    ) -> Option<()> {
        let module = self.config.module(scope.prefix)?;
        let in_module = NameScope {
            block: None,
            ..scope
        };

        match *names {
            ["local", name, ..] => self.add_definition(module.locals.get(name)?, in_module, out),
            ["each", ..] => self.add_definition(scope.block?.body.get("for_each")?, in_module, out),
            ["var", name, ..] if scope.prefix.is_empty() => {
                // A digest of a secret would let anyone who reads the record test guesses at it.
                let value = self.variables.get(name).get("value");
                let is_sensitive = module.variables.get(name).is_some_and(Block::is_sensitive);
                if !is_sensitive && !self.redactor.show(value).hides() {
                    out.text += &short_digest(&value.json());
                }
            }
            ["var", name, ..] => self.add_module_input(name, scope.prefix, out)?,
            ["data", kind, name, ref rest @ ..] => {
                let block = format!("{}data.{kind}.{name}", scope.prefix);
                let attribute = rest.first().copied();
                out.text += &self.data_sources.digests(&block, attribute, self.redactor);
            }
            ["module", call, ref rest @ ..] => {
                let prefix = format!("{}module.{call}.", scope.prefix);
                self.add_outputs(&prefix, rest.first().copied(), out)?;
            }
            _ => {}
        }
        Some(())
    }

    /// Adds the argument that the module at `prefix` is called with, or else the variable's default.
    fn add_module_input(&mut self, name: &str, prefix: &str, out: &mut SpelledCode) -> Option<()> {
        let (caller, call) = prefix.strip_suffix('.')?.rsplit_once("module.")?;
        let call = self.config.module(caller)?.calls.get(call)?;

        if let Some(argument) = call.body.get(name) {
            let scope = NameScope {
                prefix: caller,
                block: Some(call),
            };
            self.add_definition(argument, scope, out);
        } else {
            let variable = self.config.module(prefix)?.variables.get(name)?;
            let scope = NameScope {
                prefix,
                block: None,
            };
            self.add_definition(variable.body.get("default")?, scope, out);
        }
        Some(())
    }

    /// Adds the `wanted` output of the module at `prefix`, or else all of its outputs.
    fn add_outputs(
        &mut self,
        prefix: &str,
        wanted: Option<&str>,
        out: &mut SpelledCode,
    ) -> Option<()> {
        let mut outputs = Vec::from_iter(&self.config.module(prefix)?.outputs);
        outputs.retain(|(name, _)| wanted.is_none_or(|wanted| wanted == *name));
        outputs.sort_by_key(|(name, _)| *name);

        let scope = NameScope {
            prefix,
            block: None,
        };
        for (_, output) in outputs {
            self.add_definition(output.body.get("value")?, scope, out);
        }
        Some(())
    }

    /// Adds the digest of an expression that has a name. It is spelled only the first time.
    fn add_definition(&mut self, expr: &'c Expr, scope: NameScope<'_, 'c>, out: &mut SpelledCode) {
        let key = (scope.prefix.to_owned(), std::ptr::from_ref(expr));

        if !self.definitions.contains_key(&key) && self.depth < DEPTH {
            // A definition that needs itself finds this empty one.
            self.definitions.insert(key.clone(), SpelledCode::default());

            let mut spelling = SpelledCode::default();
            self.depth += 1;
            self.spell(expr, scope, &mut spelling);
            self.depth -= 1;

            spelling.text = short_digest(&spelling.text);
            self.definitions.insert(key.clone(), spelling);
        }

        if let Some(definition) = self.definitions.get(&key) {
            out.text += &definition.text;
            out.is_unpredictable |= definition.is_unpredictable;
            out.reads_files |= definition.reads_files;
        }
    }

    /// The text of the file that `"policy.json"` or `"${path.module}/policy.json"` names.
    /// This also covers `filesha256` and its like, which evaluating does not read.
    fn file_text(&self, path: &Expr) -> Option<String> {
        let path = match &path.kind {
            ExprKind::Template(pieces) => {
                let [Piece::Hole(start), Piece::Text(rest)] = &pieces[..] else {
                    return None;
                };
                let folder = match leading_names(start)?[..] {
                    ["path", "module"] => files::folder_of(&self.config.file(path.span)?.path),
                    ["path", _] => &self.config.dir,
                    _ => return None,
                };
                folder.join(rest.trim_start_matches('/'))
            }
            _ => {
                // The plan's own configuration is in no file, and names none.
                self.config.file(path.span)?;
                self.config.dir.join(path.as_str()?)
            }
        };

        let text = files::read_optional(&path).ok()??;
        Some(text.replace("\r\n", "\n"))
    }
}

/// Collects the expressions that give the attribute at `keys`. Positions are of no use here, since
/// the code's order of blocks need not be the plan's, so every block of the right kind counts.
fn arguments_at<'c>(body: &'c Body, keys: &[&str], found: &mut Vec<(&'c str, &'c Expr)>) {
    let is_wanted = |name: &str| keys.first().is_none_or(|key| *key == name);
    let rest = keys.get(1..).unwrap_or_default();

    let mut attributes = Vec::from_iter(&body.attributes);
    attributes.retain(|attribute| is_wanted(&attribute.name));
    attributes.sort_by_key(|attribute| &attribute.name);
    for attribute in attributes {
        let mut expr = &attribute.value;
        for key in rest {
            let Some(member) = expr.member(key) else {
                break;
            };
            expr = member;
        }
        if expr.literal() != Some(&Value::Null) {
            found.push((&attribute.name, expr));
        }
    }

    for block in body.blocks.iter().filter(|block| is_wanted(block.fills())) {
        if block.kind != "dynamic" {
            arguments_at(&block.body, rest, found);
            continue;
        }

        let before = found.len();
        for content in block.body.blocks_named("content") {
            arguments_at(&content.body, rest, found);
        }
        if let Some(collection) = block.body.get("for_each")
            && found.len() > before
        {
            found.push(("for_each", collection));
        }
    }
}

fn spell_accesses(accesses: &[Access]) -> String {
    let mut text = String::new();
    for access in accesses {
        match access {
            Access::Name(name) => text += &format!(".{name}"),
            Access::Index(_) => text += "[]",
            Access::Splat | Access::AttributeSplat(_) => text += "[*]",
        }
    }
    text
}

/// A template's own text, with a mark where each expression goes.
fn spell_text(pieces: &[Piece]) -> String {
    let mut text = String::new();
    for piece in pieces {
        text += &match piece {
            Piece::Text(literal) => Value::string(literal.replace("\r\n", "\n")).json(),
            Piece::Hole(_) => "$".to_owned(),
            Piece::If(directive) => {
                let otherwise = spell_text(&directive.otherwise);
                format!("if({})({otherwise})", spell_text(&directive.then))
            }
            Piece::For(directive) => format!("for({})", spell_text(&directive.body)),
        };
    }
    text
}
