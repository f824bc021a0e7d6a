//! The edits that add entries to a resource's `ignore_changes`, each with its owner in a comment.

use std::collections::BTreeMap;

use crate::config::Config;
use crate::fix::editor::Editor;
use crate::fix::withheld::{Withheld, ownership_obstacle};
use crate::hcl::edit::{Anchor, Edit, Item};
use crate::hcl::syntax::{Block, Expr, ExprKind, line_around};
use crate::hcl::write::{self, Layout};
use crate::model::{Value, text};
use crate::trace::amendment::Holder;
use crate::triage::Row;

/// The comments for new entries, by the entries' spelling.
type NewEntries = BTreeMap<String, String>;

/// The edits that make the resource ignore these rows.
pub fn add_entries(
    editor: &mut Editor,
    resource: &Block,
    rows: &[&Row],
) -> Result<Vec<Edit>, Withheld> {
    let mut entries = NewEntries::new();
    for row in rows {
        let owner = row.recorded.as_ref().map_or("", |recorded| &recorded.owner);
        entries.insert(
            row.ignore_entry(),
            format!("owner: {}", text::one_line(owner)),
        );
    }
    for old in editor.config.ignored_by(resource) {
        entries.remove(&old.target.spelling());
    }
    if entries.is_empty() {
        return Err(Withheld::AlreadyIgnored);
    }
    if let Some(construct) = resource.construct() {
        return Err(Withheld::Construct(construct.to_owned()));
    }

    let edits = match resource.lifecycle("ignore_changes") {
        None => vec![new_list(editor, resource, &entries)],
        Some(list) => longer_list(editor, list, &entries)?,
    };
    match edits
        .iter()
        .find_map(|edit| ownership_obstacle(editor.config, edit.span()))
    {
        Some(Withheld::Downloaded) => Err(Withheld::IgnoreInDownloaded),
        Some(obstacle) => Err(obstacle),
        None => Ok(edits),
    }
}

fn lines(entries: &NewEntries) -> String {
    entries
        .iter()
        .map(|(entry, comment)| format!("  {entry}, # {comment}\n"))
        .collect()
}

fn new_list(editor: &mut Editor, resource: &Block, entries: &NewEntries) -> Edit {
    let lifecycle = resource.body.blocks_named("lifecycle").next();
    let argument = format!("ignore_changes = [\n{}]", lines(entries));
    let quoted = Value::List(entries.keys().cloned().map(Value::string).collect());

    let item = match (lifecycle, editor.is_json(resource.span)) {
        (Some(_), false) => Item::Code(argument, None),
        (None, false) => Item::Code(
            format!("lifecycle {{\n{}\n}}", write::indented(&argument, "  ")),
            None,
        ),
        (Some(_), true) => Item::Member("ignore_changes".to_owned(), quoted),
        (None, true) => Item::Member(
            "lifecycle".to_owned(),
            Value::Map(vec![("ignore_changes".into(), quoted)]),
        ),
    };
    let into = editor.container(Holder::Block(lifecycle.unwrap_or(resource)));
    Edit::Insert {
        into,
        at: Anchor::Usual,
        item,
    }
}

fn longer_list(
    editor: &mut Editor,
    list: &Expr,
    entries: &NewEntries,
) -> Result<Vec<Edit>, Withheld> {
    let ExprKind::List(old) = &list.kind else {
        return Err(Withheld::IgnoresAll);
    };
    let is_json = editor.is_json(list.span);
    if !is_json && !editor.config.text(list.span).contains('\n') {
        return Ok(vec![on_own_lines(editor.config, list, old, entries)]);
    }

    let into = editor.container(Holder::Collection(list));
    let insert = |(entry, comment): (&String, &String)| {
        let item = if is_json {
            Item::Code(write::value(&Value::string(entry), Layout::Json), None)
        } else {
            Item::Code(entry.clone(), Some(comment.clone()))
        };
        Edit::Insert {
            into,
            at: Anchor::Usual,
            item,
        }
    };
    Ok(entries.iter().map(insert).collect())
}

/// An owner is the comment on an entry's line, so each entry gets a line, and the old ones keep their comment.
fn on_own_lines(config: &Config, list: &Expr, old: &[Expr], entries: &NewEntries) -> Edit {
    let file_text = config.file(list.span).map_or("", |file| &file.text);
    let rest = &file_text[list.span.end..line_around(file_text, list.span.end).end];

    let mut span = list.span;
    let mut comment = String::new();
    if rest.trim().starts_with(['#', '/']) && !old.is_empty() {
        span.end += rest.len();
        comment = format!(" {}", rest.trim());
    }

    let kept: String = old
        .iter()
        .map(|entry| format!("  {},{comment}\n", config.text(entry.outer)))
        .collect();
    let text = format!("[\n{kept}{}]", lines(entries));
    Edit::Rewrite {
        span,
        text,
        verbatim: false,
    }
}
