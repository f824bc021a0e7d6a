//! The entries of `ignore_changes`: as they are written, and what they cover.

use super::Source;
use crate::hcl::native::embedded_expression;
use crate::hcl::syntax::{self, Access, Block, Dialect, Expr, Kind, Span};
use crate::model::path::{self, Part};
use crate::model::{Step, Value};
use crate::provider::FREE_OBJECTS;
use crate::provider::nesting::is_map;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    All,
    Path(Vec<Part<'static>>),
    /// A form that Terraform refuses, as it is written.
    Rejected(String),
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub span: Span,
    pub target: Target,
}

impl Target {
    pub fn spelling(&self) -> String {
        match self {
            Target::All => "all".to_owned(),
            Target::Path(parts) => path::spell(parts),
            Target::Rejected(written) => written.clone(),
        }
    }

    /// The entry that was meant, if this one reaches into a map with a dot, which ignores nothing.
    pub fn with_brackets(&self) -> Option<Target> {
        let Target::Path(parts) = self else {
            return None;
        };
        let free = parts
            .first()?
            .word()
            .is_some_and(|root| FREE_OBJECTS.contains(&root));
        let [.., map, Part::Name(key)] = &parts[..] else {
            return None;
        };
        let bracketed = [&parts[..parts.len() - 1], &[Part::Key(key.clone())]].concat();
        (!free && is_map(map.word()?)).then_some(Target::Path(bracketed))
    }

    pub fn covers(&self, path: &[Step]) -> bool {
        match self {
            Target::All => true,
            Target::Path(parts) => path::starts_with(path, parts) && self.with_brackets().is_none(),
            Target::Rejected(_) => false,
        }
    }
}

impl Source {
    pub fn ignored_by(&self, resource: &Block) -> Vec<Entry> {
        let Some(list) = resource.lifecycle("ignore_changes") else {
            return Vec::new();
        };
        let is_json = self
            .file(list.span)
            .is_some_and(|file| file.dialect == Dialect::Json);
        let rejected = |expr: &Expr| {
            Target::Rejected(
                self.text(expr.outer)
                    .split_whitespace()
                    .collect::<Vec<_>>()
                    .join(" "),
            )
        };
        let entry = |expr: &Expr, target: Option<Target>| Entry {
            span: expr.outer,
            target: target.unwrap_or_else(|| rejected(expr)),
        };
        match &list.kind {
            Kind::List(items) => items
                .iter()
                .map(|item| entry(item, listed(item, is_json).map(Target::Path)))
                .collect(),
            Kind::Variable(word) => vec![entry(list, (word == "all").then_some(Target::All))],
            _ => vec![entry(
                list,
                (is_json && list.as_str() == Some("all")).then_some(Target::All),
            )],
        }
    }

    /// The comment on an entry's line, less a leading `owner:`.
    pub fn comment_on(&self, entry: &Entry) -> Option<&str> {
        let file = self
            .file(entry.span)
            .filter(|file| file.dialect == Dialect::Native)?;
        let line = &file.text[syntax::line_around(&file.text, entry.span.start)];
        let comment = &line[syntax::comment_start(line)?..];
        let comment = match comment.strip_prefix("/*") {
            Some(inside) => inside.split("*/").next().unwrap_or(inside),
            None => comment.trim_start_matches(['#', '/']),
        }
        .trim();
        let labelled = comment
            .split_at_checked("owner:".len())
            .filter(|(label, _)| label.eq_ignore_ascii_case("owner:"));
        Some(labelled.map_or(comment, |(_, owner)| owner.trim())).filter(|owner| !owner.is_empty())
    }
}

fn listed(item: &Expr, is_json: bool) -> Option<Vec<Part<'static>>> {
    let parts = match item.as_str() {
        Some(quoted) => {
            let has_legacy_index = path::parts(quoted)
                .iter()
                .any(|part| matches!(part, Part::Name(name) if name.parse::<u32>().is_ok()));
            traversal(
                &embedded_expression(quoted, item.span)
                    .filter(|_| !(is_json && has_legacy_index))?,
            )?
        }
        None if item.outer == item.span => traversal(item)?,
        None => return None,
    };
    let root = parts.first()?.word()?;
    (root != "self" && (root != "all" || parts.len() > 1)).then_some(parts)
}

fn traversal(expr: &Expr) -> Option<Vec<Part<'static>>> {
    match &expr.kind {
        Kind::Variable(name) => Some(vec![Part::Name(name.clone().into())]),
        Kind::Traversal(base, accesses) => {
            let rest = accesses.iter().map(|access| match access {
                Access::Name(name) => Some(Part::Name(name.clone().into())),
                Access::Index(index) => match index.literal()? {
                    Value::Number(digits) => digits.parse().ok().map(Part::Index),
                    key => Some(Part::Key(key.as_str()?.to_owned().into())),
                },
                Access::Splat => None,
            });
            traversal(base)?.into_iter().map(Some).chain(rest).collect()
        }
        _ => None,
    }
}
