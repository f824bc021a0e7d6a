//! Edits in native HCL and in JSON.

use anyhow::{Result, bail, ensure};

use super::draft::{Draft, continued};
use super::gather::{Changes, Gathered};
use super::in_line;
use crate::hcl::edit::{Brackets, Container, Item};
use crate::hcl::syntax::{Body, Dialect, File, Span};
use crate::hcl::write::{self, Layout};
use crate::hcl::{align, parse_partly};
use crate::model::Value;

pub fn apply(file: &File, edits: &Gathered) -> Result<String> {
    let mut draft = Draft::new(&file.text);
    for rewrite in &edits.rewrites {
        if rewrite.verbatim {
            draft
                .cuts
                .push((rewrite.span.range(), rewrite.text.clone()));
        } else {
            let indent = draft.indent_at(rewrite.span.start);
            draft.replace(rewrite.span.range(), &continued(&rewrite.text, indent));
        }
    }
    for (span, members) in &edits.merges {
        merge(&mut draft, *span, members);
    }

    if file.dialect == Dialect::Native {
        edit_native(&mut draft, edits)?;
    } else if file.is_tfvars {
        edit_json(&mut draft, edits, Layout::JsonData)?;
    } else {
        edit_json(&mut draft, edits, Layout::Json)?;

        // JSON reads a string as a template in some places and not in others.
        let has_escapes = draft
            .cuts
            .iter()
            .any(|(_, text)| text.contains("$${") || text.contains("%%{"));
        ensure!(!has_escapes, "the value would be read as a template");
    }

    let (text, touched) = draft.finish()?;
    let body = parsed_again(file, &text)?;
    if file.dialect == Dialect::Native {
        return Ok(align::aligned(&text, &body, &touched));
    }
    Ok(text)
}

/// A value that could not be read before the edit does not stand in its way.
fn parsed_again(file: &File, text: &str) -> Result<Body> {
    let parsed = |text| parse_partly(text, file.dialect, file.is_tfvars, 0);
    match parsed(text) {
        Ok((body, unreadable)) if unreadable.is_empty() => Ok(body),
        Ok((body, unreadable))
            if parsed(&file.text).is_ok_and(|(_, old)| old.len() == unreadable.len()) =>
        {
            Ok(body)
        }
        _ => bail!("the result would not parse"),
    }
}

pub fn edit_json(draft: &mut Draft, edits: &Gathered, layout: Layout) -> Result<()> {
    for (span, value) in &edits.sets {
        draft.replace(span.range(), &write::value(value, layout));
    }
    for changes in edits.changes.values() {
        in_line::change(draft, changes, |item| written(item, layout))?;
    }
    Ok(())
}

fn edit_native(draft: &mut Draft, edits: &Gathered) -> Result<()> {
    for (span, value) in &edits.sets {
        set(draft, *span, value);
    }

    for changes in edits.changes.values() {
        let container = &changes.container;
        let has_item_per_line = draft.starts_line(container.span.end - 1)
            && container
                .items
                .iter()
                .all(|item| draft.starts_line(item.start));

        if has_item_per_line {
            change_lines(draft, changes);
        } else if container.brackets == Brackets::Body {
            open_up(draft, changes);
        } else {
            in_line::change(draft, changes, |item| written(item, Layout::OneLine))?;
        }
    }
    Ok(())
}

/// A heredoc takes on the file's line ends, which would change its value where those are CRLF.
fn roomiest_layout(draft: &Draft) -> Layout {
    if draft.is_crlf {
        Layout::Lines
    } else {
        Layout::LinesAndHeredocs
    }
}

fn set(draft: &mut Draft, span: Span, value: &Value) {
    let has_own_lines = draft.after_on_line(span.end).trim().is_empty()
        && !draft.before_on_line(span.start).contains(['{', '[', '(']);
    let was_quoted = draft.text[span.range()].starts_with('"');
    let has_line_end = draft.text[span.end..].contains('\n');

    let layout = if !has_own_lines {
        Layout::OneLine
    } else if was_quoted || !has_line_end {
        Layout::Lines
    } else {
        roomiest_layout(draft)
    };
    let indent = draft.indent_at(span.start);
    draft.replace(
        span.range(),
        &continued(&write::value(value, layout), indent),
    );
}

/// Gives a plain call of `merge` one more argument, and wraps anything else in one.
fn merge(draft: &mut Draft, span: Span, members: &Value) {
    let old = &draft.text[span.range()];
    let arguments = old
        .strip_prefix("merge(")
        .and_then(|rest| rest.strip_suffix(')'));
    let takes_another = arguments.is_some_and(|arguments| {
        !arguments.contains(['\n', ')']) && !arguments.trim_end().ends_with([',', '.'])
    });

    let ending = format!(", {})", write::value(members, Layout::OneLine));
    if takes_another {
        draft.replace(span.end - 1..span.end, &ending);
    } else {
        draft.insert(span.start, "merge(");
        draft.insert(span.end, &ending);
    }
}

fn written(item: &Item, layout: Layout) -> String {
    match item {
        Item::Member(name, value) => write::member(name, &write::value(value, layout), layout),
        Item::Element(value) => write::value(value, layout.nested()),
        Item::Block(kind, value) => write::block(kind, value, layout),
        Item::Code(code, _) => code.clone(),
    }
}

fn new_lines(draft: &Draft, container: &Container, items: &[&Item], indent: &str) -> String {
    let has_commas = match (container.brackets, container.items.first()) {
        (Brackets::List, _) => true,
        (Brackets::Object, Some(first)) => draft.text[first.end..].starts_with(','),
        _ => false,
    };
    let layout = if has_commas {
        Layout::Lines
    } else {
        roomiest_layout(draft)
    };

    let mut lines = String::new();
    for item in items {
        lines.push_str(&written(item, layout));
        if has_commas {
            lines.push(',');
        }
        if let Item::Code(_, Some(comment)) = item {
            lines.push_str(" # ");
            lines.push_str(comment);
        }
        lines.push('\n');
    }
    write::indented(&lines, indent)
}

/// Where every item has its own lines, whole lines come and go.
fn change_lines(draft: &mut Draft, changes: &Changes) {
    let container = &changes.container;
    let indent = match container.items.first() {
        Some(first) => draft.indent_at(first.start).to_owned(),
        None => format!("{}  ", draft.indent_at(container.span.end - 1)),
    };

    for &position in changes.inserted.keys() {
        let mut lines = new_lines(draft, container, &changes.inserted_at(position), &indent);
        let Some(previous) = position.checked_sub(1) else {
            draft.insert(draft.next_line(container.span.start), &lines);
            continue;
        };

        let previous_end = container.items[previous].end;
        let lacks_comma = container.brackets == Brackets::List
            && !draft.text[previous_end..].trim_start().starts_with(',');
        if lacks_comma && !changes.removed.contains(&previous) {
            draft.insert(previous_end, ",");
        }
        if lines.trim_start().starts_with("lifecycle {") {
            lines.insert(0, '\n');
        }
        draft.insert(draft.next_line(previous_end), &lines);
    }

    for &position in &changes.removed {
        let item = container.items[position];
        let line_start = item.start - draft.before_on_line(item.start).len();
        draft.replace(line_start..draft.next_line(item.end), "");
    }
}

/// A block on one line can hold one argument at most.
fn open_up(draft: &mut Draft, changes: &Changes) {
    let container = &changes.container;
    let inside = container.span.start + 1..container.span.end - 1;
    let outer_indent = draft.indent_at(container.span.start);
    let indent = format!("{outer_indent}  ");

    let items: Vec<&Item> = changes
        .inserted
        .keys()
        .flat_map(|&position| changes.inserted_at(position))
        .collect();
    let ending = format!(
        "\n{}{outer_indent}",
        new_lines(draft, container, &items, &indent)
    );

    match container.items.first() {
        Some(kept) if changes.removed.is_empty() => {
            draft.replace(inside.start..kept.start, &format!("\n{indent}"));
            draft.replace(kept.end..inside.end, &ending);
        }
        _ if items.is_empty() => draft.replace(inside, ""),
        _ => draft.replace(inside, &ending),
    }
}
