//! The entries of `ignore_changes`: as they are written, and what they cover.

use super::Config;
use crate::hcl::native::embedded_expression;
use crate::hcl::syntax::{self, Access, Block, Dialect, Expr, ExprKind, Span};
use crate::model::path::{self, Segment};
use crate::model::{Step, Value};
use crate::provider::FREE_OBJECTS;
use crate::provider::nesting::is_map;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    All,
    Path(Vec<Segment<'static>>),
    /// A form that Terraform refuses, as it is written.
    Rejected(String),
}

#[derive(Clone, Debug)]
pub struct IgnoreEntry {
    pub span: Span,
    pub target: Target,
}

impl Target {
    pub fn spelling(&self) -> String {
        match self {
            Target::All => "all".to_owned(),
            Target::Path(segments) => path::spell(segments),
            Target::Rejected(written) => written.clone(),
        }
    }

    /// The entry that was meant, if this one reaches into a map with a dot, which ignores nothing.
    pub fn with_brackets(&self) -> Option<Target> {
        let Target::Path(segments) = self else {
            return None;
        };
        let free = segments
            .first()?
            .word()
            .is_some_and(|root| FREE_OBJECTS.contains(&root));
        let [.., map, Segment::Name(key)] = &segments[..] else {
            return None;
        };
        let bracketed = [
            &segments[..segments.len() - 1],
            &[Segment::Key(key.clone())],
        ]
        .concat();
        (!free && is_map(map.word()?)).then_some(Target::Path(bracketed))
    }

    pub fn covers(&self, path: &[Step]) -> bool {
        match self {
            Target::All => true,
            Target::Path(segments) => {
                path::starts_with(path, segments) && self.with_brackets().is_none()
            }
            Target::Rejected(_) => false,
        }
    }
}

impl Config {
    pub fn ignored_by(&self, resource: &Block) -> Vec<IgnoreEntry> {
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
        let entry = |expr: &Expr, target: Option<Target>| IgnoreEntry {
            span: expr.outer,
            target: target.unwrap_or_else(|| rejected(expr)),
        };
        match &list.kind {
            ExprKind::List(items) => items
                .iter()
                .map(|item| entry(item, listed(item, is_json).map(Target::Path)))
                .collect(),
            ExprKind::Variable(word) => vec![entry(list, (word == "all").then_some(Target::All))],
            _ => vec![entry(
                list,
                (is_json && list.as_str() == Some("all")).then_some(Target::All),
            )],
        }
    }

    /// The comment on an entry's line, less a leading `owner:`.
    pub fn comment_on(&self, entry: &IgnoreEntry) -> Option<&str> {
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

fn listed(item: &Expr, is_json: bool) -> Option<Vec<Segment<'static>>> {
    let segments = match item.as_str() {
        Some(quoted) => {
            let has_legacy_index = path::segments(quoted).iter().any(
                |segment| matches!(segment, Segment::Name(name) if name.parse::<u32>().is_ok()),
            );
            traversal(
                &embedded_expression(quoted, item.span)
                    .filter(|_| !(is_json && has_legacy_index))?,
            )?
        }
        None if item.outer == item.span => traversal(item)?,
        None => return None,
    };
    let root = segments.first()?.word()?;
    (root != "self" && (root != "all" || segments.len() > 1)).then_some(segments)
}

fn traversal(expr: &Expr) -> Option<Vec<Segment<'static>>> {
    match &expr.kind {
        ExprKind::Variable(name) => Some(vec![Segment::Name(name.clone().into())]),
        ExprKind::Traversal(base, accesses) => {
            let rest = accesses.iter().map(|access| match access {
                Access::Name(name) => Some(Segment::Name(name.clone().into())),
                Access::Index(index) => match index.literal()? {
                    Value::Number(digits) => digits.parse().ok().map(Segment::Index),
                    key => Some(Segment::Key(key.as_str()?.to_owned().into())),
                },
                Access::Splat | Access::AttributeSplat(_) => None,
            });
            traversal(base)?.into_iter().map(Some).chain(rest).collect()
        }
        _ => None,
    }
}
