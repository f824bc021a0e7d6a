//! The entries of `ignore_changes`: reading them, what they cover, and how to spell a new one.

use super::Source;
use super::native::embedded_expression;
use super::syntax::{self, Access, Block, Dialect, Expr, Kind, Span};
use crate::known::{FREE_OBJECTS, LIST_BLOCKS, LIST_BLOCKS_OF_TYPE, MAPS, SET_BLOCKS_OF_TYPE};
use crate::model::path::{self, Part};
use crate::model::{Step, Value, text};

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

fn is_map(name: &str) -> bool {
    MAPS.iter().any(|map| {
        name.strip_suffix(map)
            .is_some_and(|start| start.is_empty() || start.ends_with('_'))
    })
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

/// The narrowest entry for a row's attribute that Terraform is sure to honour.
///
/// A set cannot be indexed and a plan does not tell sets from lists, so the entry stops at any block
/// that is not known to be a list, and at a list's element.
pub fn suggestion(resource_type: &str, attribute: &str) -> String {
    let written = path::parts(attribute);
    let free = written
        .first()
        .and_then(Part::word)
        .is_some_and(|root| FREE_OBJECTS.contains(&root));
    let is_list = |block: &str| {
        let of_type =
            |(prefix, name): &(&str, &str)| resource_type.starts_with(prefix) && *name == block;
        let is_listed = LIST_BLOCKS.contains(&block) || LIST_BLOCKS_OF_TYPE.iter().any(of_type);
        free || (is_listed && !SET_BLOCKS_OF_TYPE.iter().any(of_type))
    };
    let mut parts: Vec<Part> = Vec::new();
    for (index, part) in written.iter().enumerate() {
        let parent = parts.last().and_then(Part::word);
        parts.push(match (part, parent) {
            (Part::Index(_), Some(block)) if is_list(block) && index + 1 < written.len() => {
                part.clone()
            }
            (Part::Index(_) | Part::Added(_), _) => break,
            (Part::Name(key) | Part::Key(key), _)
                if (free || parent.is_none()) && text::is_identifier(key) =>
            {
                Part::Name(key.clone())
            }
            (Part::Name(key) | Part::Key(key), _) => Part::Key(key.clone()),
        });
    }
    path::spell(&parts)
}

#[cfg(test)]
mod tests {
    use super::suggestion;

    #[test]
    fn a_suggestion_indexes_a_block_only_in_types_where_it_is_a_list() {
        let attribute = "root_block_device[0].volume_size";
        assert_eq!(suggestion("aws_instance", attribute), attribute);
        assert_eq!(
            suggestion("aws_spot_fleet_request", attribute),
            "root_block_device"
        );
        assert_eq!(
            suggestion("kubernetes_service_v1", "spec[0].port[0].name"),
            "spec[0].port[0].name"
        );
        assert_eq!(
            suggestion("kubernetes_endpoints_v1", "port[0].name"),
            "port"
        );
    }
}
