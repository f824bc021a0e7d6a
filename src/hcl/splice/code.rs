//! Edits in native HCL and in JSON.

use std::ops::Range;

use anyhow::{Result, bail, ensure};

use super::by_place::{Changes, EditsByPlace, Replacement};
use super::in_line;
use super::splicer::{Splicer, continued};
use crate::hcl::edit::{Brackets, Container, Item};
use crate::hcl::syntax::{Body, File, Span, Syntax};
use crate::hcl::write::{self, Calls, Layout};
use crate::hcl::{align, parse_partly};
use crate::model::Value;

pub fn apply(file: &File, edits: &EditsByPlace) -> Result<String> {
    let mut splicer = Splicer::new(&file.text);
    for replacement in &edits.rewrites {
        rewrite(&mut splicer, replacement);
    }

    let constants = ConstantPlaces::of(file);
    for (span, members) in &edits.merges {
        ensure!(
            constants.calls_at(*span) == Calls::Allowed,
            "no function may be called there"
        );
        merge(&mut splicer, *span, members);
    }

    match file.syntax() {
        Syntax::Native => edit_native(&mut splicer, edits, &constants)?,
        Syntax::JsonVariables => edit_json(&mut splicer, edits, Layout::JsonData)?,
        Syntax::Json => {
            edit_json(&mut splicer, edits, Layout::Json)?;

            // JSON reads a string as a template in some places and not in others.
            let mut cuts = splicer.cuts.iter();
            let has_escapes = cuts.any(|(_, text)| text.contains("$${") || text.contains("%%{"));
            ensure!(!has_escapes, "the value would be read as a template");
        }
    }

    let (text, touched) = splicer.finish()?;
    let body = parsed_again(file, &text)?;
    if file.syntax() == Syntax::Native {
        return Ok(align::aligned(&text, &body, &touched));
    }
    Ok(text)
}

/// The parts of a file in which Terraform allows no function calls.
struct ConstantPlaces(Vec<Range<usize>>);

impl ConstantPlaces {
    fn of(file: &File) -> ConstantPlaces {
        let mut places = Vec::new();
        if file.is_tfvars {
            places.push(0..file.text.len());
        } else if let Ok((body, _)) = parse_partly(&file.text, file.syntax(), 0) {
            let variables = body.blocks_named("variable");
            places.extend(variables.map(|variable| variable.span.range()));
        }
        ConstantPlaces(places)
    }

    fn calls_at(&self, span: Span) -> Calls {
        if self.0.iter().any(|place| place.contains(&span.start)) {
            Calls::Refused
        } else {
            Calls::Allowed
        }
    }
}

fn rewrite(splicer: &mut Splicer, replacement: &Replacement) {
    let Replacement {
        span,
        text,
        verbatim,
    } = replacement;
    if *verbatim {
        splicer.cuts.push((span.range(), text.clone()));
    } else {
        let indent = splicer.indent_at(span.start);
        splicer.replace(span.range(), &continued(text, indent));
    }
}

/// Parses the edited text. A value that could not be read before the edit does not stand in its
/// way.
fn parsed_again(file: &File, text: &str) -> Result<Body> {
    let parsed = |text| parse_partly(text, file.syntax(), 0);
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

pub fn edit_json(splicer: &mut Splicer, edits: &EditsByPlace, layout: Layout) -> Result<()> {
    for (span, value) in &edits.sets {
        splicer.replace(span.range(), &write::value(value, layout));
    }
    for changes in edits.changes.values() {
        in_line::change(splicer, changes, |item| {
            written(item, layout, Calls::Refused)
        })?;
    }
    Ok(())
}

fn edit_native(
    splicer: &mut Splicer,
    edits: &EditsByPlace,
    constants: &ConstantPlaces,
) -> Result<()> {
    for (span, value) in &edits.sets {
        set(splicer, *span, value, constants.calls_at(*span));
    }

    for changes in edits.changes.values() {
        let container = &changes.container;
        let calls = constants.calls_at(container.span);
        let has_item_per_line = splicer.starts_line(container.span.end - 1)
            && container
                .items
                .iter()
                .all(|item| splicer.starts_line(item.start));

        if has_item_per_line {
            change_lines(splicer, changes, calls);
        } else if container.brackets == Brackets::Body {
            open_up(splicer, changes, calls);
        } else {
            in_line::change(splicer, changes, |item| {
                written(item, Layout::OneLine, calls)
            })?;
        }
    }
    Ok(())
}

/// The layout for a value that has lines of its own. A heredoc takes on the file's line ends, which
/// would change its value where those are CRLF.
fn roomiest_layout(splicer: &Splicer) -> Layout {
    if splicer.is_crlf {
        Layout::Lines
    } else {
        Layout::LinesAndHeredocs
    }
}

fn set(splicer: &mut Splicer, span: Span, value: &Value, calls: Calls) {
    let has_own_lines = splicer.after_on_line(span.end).trim().is_empty()
        && !splicer.before_on_line(span.start).contains(['{', '[', '(']);
    let was_quoted = splicer.text[span.range()].starts_with('"');
    let has_line_end = splicer.text[span.end..].contains('\n');

    let layout = if !has_own_lines {
        Layout::OneLine
    } else if was_quoted || !has_line_end {
        Layout::Lines
    } else {
        roomiest_layout(splicer)
    };
    let indent = splicer.indent_at(span.start);
    let text = continued(&write::value_where(value, layout, calls), indent);
    splicer.replace(span.range(), &text);
}

/// Gives a plain call of `merge` one more argument, and wraps anything else in one.
fn merge(splicer: &mut Splicer, span: Span, members: &Value) {
    let old = &splicer.text[span.range()];
    let arguments = old
        .strip_prefix("merge(")
        .and_then(|rest| rest.strip_suffix(')'));
    let takes_another = arguments.is_some_and(|arguments| {
        !arguments.contains(['\n', ')']) && !arguments.trim_end().ends_with([',', '.'])
    });

    let ending = format!(", {})", write::value(members, Layout::OneLine));
    if takes_another {
        splicer.replace(span.end - 1..span.end, &ending);
    } else {
        splicer.insert(span.start, "merge(");
        splicer.insert(span.end, &ending);
    }
}

fn written(item: &Item, layout: Layout, calls: Calls) -> String {
    match item {
        Item::Member(name, value) => {
            write::member(name, &write::value_where(value, layout, calls), layout)
        }
        Item::Element(value) => write::value_where(value, layout.nested(), calls),
        Item::Block(kind, value) => write::block(kind, value, layout),
        Item::Code(code, _) => code.clone(),
    }
}

/// The lines of new items, with commas if their neighbours have them.
fn new_lines(
    splicer: &Splicer,
    container: &Container,
    items: &[&Item],
    indent: &str,
    calls: Calls,
) -> String {
    let has_commas = match (container.brackets, container.items.first()) {
        (Brackets::List, _) => true,
        (Brackets::Object, Some(first)) => splicer.text[first.end..].starts_with(','),
        _ => false,
    };
    let layout = if has_commas {
        Layout::Lines
    } else {
        roomiest_layout(splicer)
    };

    let mut lines = String::new();
    for item in items {
        lines.push_str(&written(item, layout, calls));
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

/// Changes a container in which every item has its own lines, so whole lines come and go.
fn change_lines(splicer: &mut Splicer, changes: &Changes, calls: Calls) {
    let container = &changes.container;
    let indent = match container.items.first() {
        Some(first) => splicer.indent_at(first.start).to_owned(),
        None => format!("{}  ", splicer.indent_at(container.span.end - 1)),
    };

    for &position in changes.inserted.keys() {
        let mut lines = new_lines(
            splicer,
            container,
            &changes.inserted_at(position),
            &indent,
            calls,
        );
        let Some(previous) = position.checked_sub(1) else {
            splicer.insert(splicer.next_line(container.span.start), &lines);
            continue;
        };

        let previous_end = container.items[previous].end;
        let lacks_comma = container.brackets == Brackets::List
            && !splicer.text[previous_end..].trim_start().starts_with(',');
        if lacks_comma && !changes.removed.contains(&previous) {
            splicer.insert(previous_end, ",");
        }
        if lines.trim_start().starts_with("lifecycle {") {
            lines.insert(0, '\n');
        }
        splicer.insert(splicer.next_line(previous_end), &lines);
    }

    for &position in &changes.removed {
        let item = container.items[position];
        let line_start = item.start - splicer.before_on_line(item.start).len();
        splicer.replace(line_start..splicer.next_line(item.end), "");
    }
}

/// Spreads a block that is on one line over several, since on one it can hold one argument at most.
fn open_up(splicer: &mut Splicer, changes: &Changes, calls: Calls) {
    let container = &changes.container;
    let inside = container.span.start + 1..container.span.end - 1;
    let outer_indent = splicer.indent_at(container.span.start);
    let indent = format!("{outer_indent}  ");

    let items: Vec<&Item> = changes
        .inserted
        .keys()
        .flat_map(|&position| changes.inserted_at(position))
        .collect();
    let lines = new_lines(splicer, container, &items, &indent, calls);
    let ending = format!("\n{lines}{outer_indent}");

    match container.items.first() {
        Some(kept) if changes.removed.is_empty() => {
            splicer.replace(inside.start..kept.start, &format!("\n{indent}"));
            splicer.replace(kept.end..inside.end, &ending);
        }
        _ if items.is_empty() => splicer.replace(inside, ""),
        _ => splicer.replace(inside, &ending),
    }
}
