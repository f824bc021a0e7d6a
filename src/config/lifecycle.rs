//! The entries of `ignore_changes`: as they are written, and what they cover.

use super::Config;
use crate::hcl::native::embedded_expression;
use crate::hcl::syntax::{self, Access, Block, Dialect, Expr, ExprKind, Span};
use crate::model::Value;
use crate::model::path::{self, Segment};
use crate::provider::nesting::shapes_along;
use crate::provider::schema::{Schema, Shape};

/// What one entry of `ignore_changes` names.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum IgnoreTarget {
    All,
    Path(Vec<Segment<'static>>),
    /// A form that Terraform refuses, as it is written.
    Rejected(String),
}

#[derive(Clone, Debug)]
pub struct IgnoreEntry {
    pub span: Span,
    pub target: IgnoreTarget,
}

impl IgnoreTarget {
    /// The entry as a person would write it.
    pub fn spelling(&self) -> String {
        match self {
            IgnoreTarget::All => "all".to_owned(),
            IgnoreTarget::Path(segments) => path::spell(segments),
            IgnoreTarget::Rejected(written) => written.clone(),
        }
    }

    /// The entry that was meant, if this one reaches into a map with a dot: `tags.Name` ignores
    /// nothing, and `tags["Name"]` is meant.
    pub fn with_brackets(&self, resource: Schema) -> Option<IgnoreTarget> {
        let IgnoreTarget::Path(segments) = self else {
            return None;
        };

        let mut meant = segments.clone();
        for (segment, shape) in meant.iter_mut().zip(shapes_along(resource, segments)) {
            if let (Segment::Name(key), Some(Shape::Map)) = (&segment, shape) {
                *segment = Segment::Key(key.clone());
            }
        }
        (meant != *segments).then_some(IgnoreTarget::Path(meant))
    }

    /// The place that Terraform really ignores for this entry, if any. For `all` it is the empty
    /// path.
    pub(super) fn ignored_path(&self, resource: Schema) -> Option<&[Segment<'static>]> {
        let segments = match self {
            IgnoreTarget::All => return Some(&[]),
            IgnoreTarget::Rejected(_) => return None,
            IgnoreTarget::Path(segments) => &segments[..],
        };

        for (index, shape) in shapes_along(resource, segments).into_iter().enumerate() {
            match (shape, &segments[index]) {
                (Some(Shape::Map), Segment::Name(_)) => return None,
                // Terraform drops a final key before it follows the path, and puts it back only for
                // a map.
                (Some(Shape::Object), Segment::Key(_)) => {
                    let is_last = index + 1 == segments.len();
                    return is_last.then_some(&segments[..index]);
                }
                _ => {}
            }
        }
        Some(segments)
    }
}

impl Config {
    /// The entries of a resource's `ignore_changes`.
    pub fn ignored_by(&self, resource: &Block) -> Vec<IgnoreEntry> {
        let Some(list) = resource.lifecycle("ignore_changes") else {
            return Vec::new();
        };
        let is_json = self
            .file(list.span)
            .is_some_and(|file| file.dialect == Dialect::Json);

        let ExprKind::List(items) = &list.kind else {
            let is_all = match &list.kind {
                ExprKind::Variable(word) => word == "all",
                _ => is_json && list.as_str() == Some("all"),
            };
            return vec![self.entry(list, is_all.then_some(IgnoreTarget::All))];
        };

        let mut entries = Vec::new();
        for item in items {
            let target = path_of_item(item, is_json).map(IgnoreTarget::Path);
            entries.push(self.entry(item, target));
        }
        entries
    }

    /// The entry that is written as `written`. One that has no `target` is one that Terraform
    /// refuses.
    fn entry(&self, written: &Expr, target: Option<IgnoreTarget>) -> IgnoreEntry {
        let target = target.unwrap_or_else(|| {
            let words: Vec<&str> = self.text(written.outer).split_whitespace().collect();
            IgnoreTarget::Rejected(words.join(" "))
        });
        IgnoreEntry {
            span: written.outer,
            target,
        }
    }

    /// Whether `ignore_changes` covers an attribute, or anything inside it.
    pub fn ignores_any_of(&self, resource: &Block, attribute: &str) -> bool {
        let entries = self.ignored_by(resource);
        entries.iter().any(|entry| match &entry.target {
            IgnoreTarget::All => true,
            IgnoreTarget::Path(segments) => {
                segments.first().and_then(Segment::word) == Some(attribute)
            }
            IgnoreTarget::Rejected(_) => false,
        })
    }

    /// The comment on an entry's line, less a leading `owner:`.
    pub fn comment_on(&self, entry: &IgnoreEntry) -> Option<&str> {
        let file = self.file(entry.span)?;
        if file.dialect != Dialect::Native {
            return None;
        }

        let line = &file.text[syntax::line_around(&file.text, entry.span.start)];
        let comment = &line[syntax::comment_start(line)?..];
        let comment = match comment.strip_prefix("/*") {
            Some(inside) => inside.split("*/").next().unwrap_or(inside),
            None => comment.trim_start_matches(['#', '/']),
        };

        let owner = match comment.trim().split_at_checked("owner:".len()) {
            Some((label, rest)) if label.eq_ignore_ascii_case("owner:") => rest.trim(),
            _ => comment.trim(),
        };
        (!owner.is_empty()).then_some(owner)
    }
}

/// The path that one item of the list names, if Terraform accepts it.
fn path_of_item(item: &Expr, is_json: bool) -> Option<Vec<Segment<'static>>> {
    let segments = match item.as_str() {
        Some(quoted) if is_json && has_legacy_index(quoted) => return None,
        Some(quoted) => segments_of(&embedded_expression(quoted, item.span)?)?,
        None if item.outer == item.span => segments_of(item)?,
        // It is in parentheses.
        None => return None,
    };

    let root = segments.first()?.word()?;
    let is_refused = root == "self" || (root == "all" && segments.len() == 1);
    (!is_refused).then_some(segments)
}

/// Whether a quoted entry writes an index after a dot, as in `rule.0.port`.
fn has_legacy_index(quoted: &str) -> bool {
    let mut segments = path::segments(quoted).into_iter();
    segments.any(|segment| matches!(segment, Segment::Name(name) if name.parse::<u32>().is_ok()))
}

fn segments_of(expr: &Expr) -> Option<Vec<Segment<'static>>> {
    match &expr.kind {
        ExprKind::Variable(name) => Some(vec![Segment::Name(name.clone().into())]),
        ExprKind::Traversal(base, accesses) => {
            let mut segments = segments_of(base)?;
            for access in accesses {
                segments.push(segment(access)?);
            }
            Some(segments)
        }
        _ => None,
    }
}

fn segment(access: &Access) -> Option<Segment<'static>> {
    match access {
        Access::Name(name) => Some(Segment::Name(name.clone().into())),
        Access::Index(index) => match index.literal()? {
            Value::Number(digits) => digits.parse().ok().map(Segment::Index),
            key => Some(Segment::Key(key.as_str()?.to_owned().into())),
        },
        Access::Splat | Access::AttributeSplat(_) => None,
    }
}
