//! Adding entries to a resource's `ignore_changes`, each with its owner in a comment.

use super::candidates::EditFinder;
use super::withheld::Withheld;
use crate::hcl::edit::{Anchor, Container, Edit, Item};
use crate::hcl::syntax::{Block, ExprKind, Span, line_around};
use crate::hcl::write::{self, Layout};
use crate::model::{Value, text};

impl EditFinder<'_> {
    /// `entries` are spellings with their owners.
    pub fn ignoring(
        &mut self,
        resource: &Block,
        entries: &[(String, String)],
    ) -> Result<Vec<Edit>, Withheld> {
        let old: Vec<String> = self
            .config
            .ignored_by(resource)
            .iter()
            .map(|entry| entry.target.spelling())
            .collect();
        let entries: Vec<&(String, String)> = entries
            .iter()
            .filter(|(entry, _)| !old.contains(entry))
            .collect();
        if entries.is_empty() {
            return Err(Withheld::AlreadyIgnored);
        }
        let is_json = self.is_json(resource.span);
        let comment = |owner: &str| format!("owner: {}", text::one_line(owner));
        let lines: String = entries
            .iter()
            .map(|(entry, owner)| format!("  {entry}, # {}\n", comment(owner)))
            .collect();
        let quoted = || {
            Value::List(
                entries
                    .iter()
                    .map(|(entry, _)| Value::string(entry.clone()))
                    .collect(),
            )
        };
        let insert = |into, item| Edit::Insert {
            into,
            at: Anchor::Usual,
            item,
        };
        let Some(list) = resource.lifecycle("ignore_changes") else {
            let (argument, lifecycle) = (
                format!("ignore_changes = [\n{lines}]"),
                resource.body.blocks_named("lifecycle").next(),
            );
            let item = match (lifecycle, is_json) {
                (Some(_), false) => Item::Code(argument, None),
                (None, false) => Item::Code(
                    format!("lifecycle {{\n{}\n}}", write::indented(&argument, "  ")),
                    None,
                ),
                (Some(_), true) => Item::Member("ignore_changes".to_owned(), quoted()),
                (None, true) => Item::Member(
                    "lifecycle".to_owned(),
                    Value::Map(vec![("ignore_changes".into(), quoted())]),
                ),
            };
            return Ok(vec![insert(
                self.body_of(lifecycle.unwrap_or(resource)),
                item,
            )]);
        };
        let (ExprKind::List(old), Some(container)) = (&list.kind, Container::of_expr(list)) else {
            return Err(Withheld::IgnoresAll);
        };
        let written = self.config.text(list.span);
        if is_json || written.contains('\n') {
            self.containers.insert(list.span, container);
            let item = |(entry, owner): &(String, String)| match is_json {
                true => Item::Code(write::value(&Value::string(entry), Layout::Json), None),
                false => Item::Code(entry.clone(), Some(comment(owner))),
            };
            return Ok(entries
                .into_iter()
                .map(|entry| insert(list.span, item(entry)))
                .collect());
        }
        // An owner is the comment on an entry's line, so each entry gets a line, and the old ones keep their comment.
        let text = &self.config.file(list.span).ok_or(Withheld::NotInCode)?.text;
        let rest = &text[list.span.end..line_around(text, list.span.end).end];
        let shared =
            Some(rest.trim()).filter(|rest| rest.starts_with(['#', '/']) && !old.is_empty());
        let kept: String = old
            .iter()
            .map(|entry| {
                format!(
                    "  {},{}\n",
                    self.config.text(entry.outer),
                    shared
                        .map(|shared| format!(" {shared}"))
                        .unwrap_or_default()
                )
            })
            .collect();
        let span = Span {
            end: list.span.end + shared.map_or(0, |_| rest.len()),
            ..list.span
        };
        Ok(vec![Edit::Rewrite {
            span,
            text: format!("[\n{kept}{lines}]"),
            verbatim: false,
        }])
    }
}
