//! Adding and removing the lines of a YAML sequence or mapping that has no brackets.
//!
//! The first item may share its line with a dash. So up to the first item that stays, an item comes
//! or goes with the line end after it, and past that, with the one before it:
//!
//! ```text
//! - name: a      without `name`:  - port: 80      without `port`:  - name: a
//!   port: 80
//! ```

use std::ops::Range;

use super::by_place::Changes;
use super::splicer::{Splicer, continued};
use crate::hcl::edit::{Brackets, Container, Item};
use crate::hcl::write::indented;
use crate::hcl::yaml::next_token;
use crate::hcl::yaml::write::YamlStyle;

/// The range of each item, from its dash if it has one.
pub fn items(text: &str, container: &Container) -> Vec<Range<usize>> {
    let mut items: Vec<Range<usize>> = container.items.iter().map(|item| item.range()).collect();

    if container.brackets == Brackets::List {
        let mut end = container.span.start;
        for item in &mut items {
            item.start = next_token(text, end);
            end = item.end;
        }
    }
    items
}

/// Makes the changes among `items`, of which at least one stays, or else a `<<`.
pub fn change(splicer: &mut Splicer, changes: &Changes, items: &[Range<usize>], style: YamlStyle) {
    let span = changes.container.span;
    let margin = splicer.margin(span.start);

    let mut first_kept = 0;
    if items.first().is_some_and(|first| first.start == span.start) {
        while changes.removed.contains(&first_kept) {
            first_kept += 1;
        }
    }

    for (&position, new) in &changes.inserted {
        let lines = written(new, style);
        if position <= first_kept && first_kept < items.len() {
            let lines = continued(&lines, &margin);
            splicer.insert(items[first_kept].start, &format!("{lines}\n{margin}"));
            continue;
        }

        // At the very end, it comes after any `<<`, which would override it.
        let end = if position == items.len() || first_kept == items.len() {
            span.end
        } else {
            items[position - 1].end
        };
        let lines = indented(&lines, &margin);
        splicer.insert(splicer.line_end(end), &format!("\n{lines}"));
    }

    for &position in &changes.removed {
        if position < first_kept {
            remove_with_line_end_after(splicer, &items[position]);
        } else {
            remove_with_line_end_before(splicer, &items[position]);
        }
    }
}

fn remove_with_line_end_after(splicer: &mut Splicer, item: &Range<usize>) {
    let rest = splicer.text[splicer.line_end(item.end)..].trim_start();
    splicer.replace(item.start..splicer.text.len() - rest.len(), "");
}

fn remove_with_line_end_before(splicer: &mut Splicer, item: &Range<usize>) {
    let before = splicer.text[..item.start].trim_end_matches(' ');
    let before = before.strip_suffix('\n').unwrap_or(before);
    let start = before.trim_end_matches('\r').len();
    splicer.replace(start..splicer.line_end(item.end), "");
}

/// The lines of new items, not indented.
pub fn written<'i>(items: impl IntoIterator<Item = &'i Item>, style: YamlStyle) -> String {
    let lines = items.into_iter().map(|item| match item {
        Item::Member(name, value) => style.block_member(name, value),
        Item::Element(value) => style.block_element(value),
        Item::Block(..) | Item::Code(..) => String::new(),
    });
    lines.collect::<Vec<_>>().join("\n")
}
