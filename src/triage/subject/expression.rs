//! What the code says where the plan says only "known after apply".
//!
//! Two plans can show the same unknown for a policy that allows one action and for one that allows
//! all. So an unknown is known by a digest of its expression, and of all that the expression is
//! made from. For `policy = jsonencode(local.statements)` that is the call, the local, and the
//! variables, module outputs, data sources and files that the local reads. Layout and comments do not count.

use std::fmt::Write;

use rustc_hash::FxHashMap;

use super::fingerprint::{Fingerprint, short_digest};
use super::inputs::{DataSources, file_digests};
use crate::config::Config;
use crate::config::references::leading_names;
use crate::files;
use crate::hcl::syntax::{Access, Block, Body, Expr, ExprKind, Piece};
use crate::model::{Address, Step, Value};
use crate::provider::UNPREDICTABLE_FUNCTIONS;
use crate::secrets::Redactor;
use crate::trace::{Evaluator, PlanValues};

/// Longer chains of definitions are not followed, which keeps the stack small.
const DEPTH: usize = 100;

/// What is behind the unknown values of one row.
pub struct Behind {
    pub fingerprint: Fingerprint,
    /// Whether it calls a function such as `uuid`. Nothing, where the code is not at hand.
    pub is_unpredictable: Option<bool>,
}

/// Reads the plan's own `configuration`, and the code where that is at hand.
pub struct Expressions<'c> {
    planned: Reader<'c>,
    written: Option<Reader<'c>>,
    evaluator: Option<Evaluator<'c>>,
}

impl<'c> Expressions<'c> {
    pub fn new(
        planned: &'c Config,
        written: Option<&'c Config>,
        variables: &'c Value<'c>,
        plan_values: &'c PlanValues<'c>,
        data_sources: &'c DataSources<'c>,
        redactor: &'c Redactor,
    ) -> Self {
        let reader = |config| Reader {
            config,
            variables,
            data_sources,
            redactor,
            definitions: FxHashMap::default(),
            depth: 0,
        };
        Expressions {
            planned: reader(planned),
            written: written.map(reader),
            evaluator: written.map(|code| Evaluator::new(code, variables).with_plan(plan_values)),
        }
    }

    /// Nothing, where the code sets none of these paths and so the provider computes them.
    pub fn behind(&mut self, address: &str, paths: &[&[Step]]) -> Option<Behind> {
        let planned = self.planned.spell_arguments(address, paths);
        let written = self.written.as_mut();
        let mut written = written.and_then(|reader| reader.spell_arguments(address, paths));

        if let Some(spelling) = &mut written
            && spelling.reads_files
            && let (Some(reader), Some(evaluator)) = (&self.written, &self.evaluator)
        {
            spelling.text += &file_digests(reader.config, evaluator, address, paths);
        }

        let mut spellings = planned.iter().chain(&written);
        if spellings.all(|spelling| spelling.text.is_empty()) {
            return None;
        }

        let block = Address::block_of(address);
        let digest = |spelling: &Spelling| short_digest(&format!("{block}\t{}", spelling.text));
        Some(Behind {
            fingerprint: Fingerprint {
                of_plan: digest(&planned.unwrap_or_default()),
                of_code: written.as_ref().map(digest),
            },
            is_unpredictable: written.map(|spelling| spelling.is_unpredictable),
        })
    }
}

#[derive(Clone, Default)]
struct Spelling {
    text: String,
    is_unpredictable: bool,
    reads_files: bool,
}

/// Where an expression stands, which decides what its names mean.
#[derive(Clone, Copy)]
struct NameScope<'p, 'c> {
    /// `module.a.module.b.`, or nothing for the root module.
    prefix: &'p str,
    /// The block whose `for_each` or `count` it can refer to.
    block: Option<&'c Block>,
}

struct Reader<'c> {
    config: &'c Config,
    variables: &'c Value<'c>,
    data_sources: &'c DataSources<'c>,
    redactor: &'c Redactor,
    /// The digest of each local, module argument and output that was read, by its module call.
    definitions: FxHashMap<(String, *const Expr), Spelling>,
    depth: usize,
}

impl<'c> Reader<'c> {
    /// Nothing, where this configuration lacks the block.
    fn spell_arguments(&mut self, address: &str, paths: &[&[Step]]) -> Option<Spelling> {
        let mut out = Spelling::default();

        if let Some(name) = address.strip_prefix("output.") {
            let value = self
                .config
                .module("")?
                .outputs
                .get(name)?
                .body
                .get("value")?;
            let place = NameScope {
                prefix: "",
                block: None,
            };
            self.spell(value, place, &mut out);
            return Some(out);
        }

        let address = Address::parse(address);
        let block_address = address.block();
        let place = NameScope {
            prefix: block_address.strip_suffix(address.resource.name)?,
            block: self.config.block(&address),
        };
        for path in paths {
            let keys: Vec<&str> = path.iter().filter_map(Step::key).collect();
            let mut arguments = Vec::new();
            arguments_at(&place.block?.body, &keys, &mut arguments);

            for (name, expr) in arguments {
                out.text += &format!("{name}=");
                self.spell(expr, place, &mut out);
            }
        }
        Some(out)
    }

    fn spell(&mut self, expr: &'c Expr, place: NameScope<'_, 'c>, out: &mut Spelling) {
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
            self.spell(child, place, out);
        }
        out.text.push(')');

        if let ExprKind::Call(name, arguments) = &expr.kind {
            out.is_unpredictable |= UNPREDICTABLE_FUNCTIONS.contains(&name.as_str());
            if name.starts_with("file") || name == "templatefile" {
                out.reads_files = true;
                out.text
                    .extend(arguments.first().and_then(|path| self.file_text(path)));
            }
        }
        if let Some(names) = leading_names(expr) {
            self.follow(&names, place, out);
        }
    }

    /// Adds what a reference stands for. Other resources have rows of their own.
    fn follow(
        &mut self,
        names: &[&str],
        place: NameScope<'_, 'c>,
        out: &mut Spelling,
    ) -> Option<()> {
        let module = self.config.module(place.prefix)?;
        let in_module = NameScope {
            block: None,
            ..place
        };

        match *names {
            ["local", name, ..] => self.add_definition(module.locals.get(name)?, in_module, out),
            ["each", ..] => self.add_definition(place.block?.body.get("for_each")?, in_module, out),
            ["var", name, ..] if place.prefix.is_empty() => {
                // A digest of a secret would let anyone who reads the record test guesses at it.
                let value = self.variables.get(name).get("value");
                let is_sensitive = module.variables.get(name).is_some_and(Block::is_sensitive);
                if !is_sensitive && !self.redactor.show(value).hides() {
                    out.text += &short_digest(&value.json());
                }
            }
            ["var", name, ..] => {
                let (prefix, call) = place.prefix.strip_suffix('.')?.rsplit_once("module.")?;
                let call = self.config.module(prefix)?.calls.get(call)?;
                let caller = NameScope {
                    prefix,
                    block: Some(call),
                };
                match call.body.get(name) {
                    Some(argument) => self.add_definition(argument, caller, out),
                    None => {
                        let default = module.variables.get(name)?.body.get("default")?;
                        self.add_definition(default, in_module, out);
                    }
                }
            }
            ["data", kind, name, ref rest @ ..] => {
                let block = format!("{}data.{kind}.{name}", place.prefix);
                let attribute = rest.first().copied();
                out.text += &self.data_sources.digests(&block, attribute, self.redactor);
            }
            ["module", call, ref rest @ ..] => {
                let prefix = format!("{}module.{call}.", place.prefix);
                let called = NameScope {
                    prefix: &prefix,
                    block: None,
                };
                let mut outputs = Vec::from_iter(&self.config.module(&prefix)?.outputs);
                outputs.retain(|(name, _)| rest.first().is_none_or(|wanted| wanted == name));
                outputs.sort_by_key(|(name, _)| *name);
                for (_, output) in outputs {
                    self.add_definition(output.body.get("value")?, called, out);
                }
            }
            _ => {}
        }
        Some(())
    }

    fn add_definition(&mut self, expr: &'c Expr, place: NameScope<'_, 'c>, out: &mut Spelling) {
        let key = (place.prefix.to_owned(), std::ptr::from_ref(expr));

        if !self.definitions.contains_key(&key) && self.depth < DEPTH {
            // A definition that needs itself finds this empty one.
            self.definitions.insert(key.clone(), Spelling::default());

            let mut spelling = Spelling::default();
            self.depth += 1;
            self.spell(expr, place, &mut spelling);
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
            _ => self
                .config
                .file(path.span)
                .and(Some(self.config.dir.join(path.as_str()?)))?,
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
