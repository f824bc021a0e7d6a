//! Changes among items that commas separate, in any syntax.
//!
//! Only the gaps between the items that stay are written again. To take `b` from `[a, b, c]` and
//! put `x` before `c`, the gap `, b, ` becomes `, x, `.

use anyhow::{Result, ensure};

use super::by_place::Changes;
use super::splicer::Splicer;
use crate::hcl::edit::{Brackets, Container, Item};
use crate::hcl::syntax::{Span, comment_start};

/// Makes the changes. `written` spells a new item in the file's syntax.
pub fn change(
    splicer: &mut Splicer,
    changes: &Changes,
    written: impl Fn(&Item) -> String,
) -> Result<()> {
    let Container { span, items, .. } = &changes.container;
    let spacing = Spacing::of(&changes.container, splicer.text);
    let mut gap = BetweenItems::after_bracket(*span);

    for position in 0..=items.len() {
        for item in changes.inserted_at(position) {
            gap.added.push(written(item));
            gap.is_changed = true;
        }
        if changes.removed.contains(&position) {
            gap.is_changed = true;
            continue;
        }

        let next = items.get(position);
        if gap.is_changed {
            let range = gap.start..next.map_or(span.end - 1, |next| next.start);
            ensure!(
                !has_comment(splicer.text, gap.start, position, changes),
                "it would take a comment out"
            );
            splicer.replace(range, &spacing.fill(&gap, next.is_some()));
        }
        if let Some(next) = next {
            gap = BetweenItems::after_item(*next);
        }
    }
    Ok(())
}

/// Whether there is a comment from `start` up to the item at `position`, outside the removed items.
fn has_comment(text: &str, start: usize, position: usize, changes: &Changes) -> bool {
    let Container { span, items, .. } = &changes.container;
    let mut end = items.get(position).map_or(span.end - 1, |next| next.start);

    let earlier = items[..position].iter().rev();
    for removed in earlier.take_while(|item| item.start >= start) {
        if comment_start(&text[removed.end..end]).is_some() {
            return true;
        }
        end = removed.start;
    }
    comment_start(&text[start..end]).is_some()
}

/// The stretch between two items that stay, or between one and a bracket, and what goes there.
#[derive(Default)]
struct BetweenItems {
    start: usize,
    follows_item: bool,
    is_changed: bool,
    added: Vec<String>,
}

impl BetweenItems {
    fn after_bracket(container: Span) -> BetweenItems {
        BetweenItems {
            start: container.start + 1,
            ..BetweenItems::default()
        }
    }

    fn after_item(item: Span) -> BetweenItems {
        BetweenItems {
            start: item.end,
            follows_item: true,
            ..BetweenItems::default()
        }
    }
}

/// What a container has after its opening bracket, between its items, and before its closing
/// bracket.
struct Spacing {
    opening: String,
    separator: String,
    closing: String,
}

impl Spacing {
    fn of(container: &Container, text: &str) -> Spacing {
        let padding = if container.brackets == Brackets::List {
            ""
        } else {
            " "
        };
        let (opening, closing) = match (container.items.first(), container.items.last()) {
            (Some(first), Some(last)) => (
                &text[container.span.start + 1..first.start],
                &text[last.end..container.span.end - 1],
            ),
            _ => (padding, padding),
        };

        let opening = opening.replace('\r', "");
        let has_item_per_line = opening.contains('\n') && opening.trim().is_empty();
        Spacing {
            separator: if has_item_per_line {
                format!(",{opening}")
            } else {
                ", ".to_owned()
            },
            opening,
            closing: closing.replace('\r', ""),
        }
    }

    fn fill(&self, gap: &BetweenItems, precedes_item: bool) -> String {
        let before = if gap.follows_item {
            &self.separator
        } else {
            &self.opening
        };
        let after = if precedes_item {
            &self.separator
        } else {
            &self.closing
        };
        if !gap.added.is_empty() {
            return format!("{before}{}{after}", gap.added.join(&self.separator));
        }

        match (gap.follows_item, precedes_item) {
            (true, _) => after.clone(),
            (false, true) => before.clone(),
            (false, false) => String::new(),
        }
    }
}
