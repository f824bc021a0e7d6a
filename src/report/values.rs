//! Which of a row's values are worth showing, and how much of them.

use crate::model::{Sides, Value};
use crate::triage::excerpt::{self, Hunk, Weight};
use crate::triage::{Impact, Reason, Row};

/// Two values of a row, spelled and cut.
pub struct ShownChange {
    /// The live value, or the state's where apply leaves live alone.
    pub from: String,
    /// The planned value, or the live one where apply leaves it alone.
    pub to: String,
    /// The state's value, where it is a third one.
    pub state: Option<String>,
    pub is_left_alone: bool,
}

impl ShownChange {
    /// Of values that are already spelled, as the record has them.
    pub fn of_cells(cells: Sides<String>, is_left_alone: bool) -> ShownChange {
        if is_left_alone {
            return ShownChange {
                from: cells.state,
                to: cells.live,
                state: None,
                is_left_alone,
            };
        }

        let is_third = cells.state != cells.live && cells.state != cells.planned;
        ShownChange {
            from: cells.live,
            to: cells.planned,
            state: is_third.then_some(cells.state),
            is_left_alone,
        }
    }

    fn of(values: Sides<&Value>, row: &Row, width: usize) -> ShownChange {
        let is_left_alone = row.impact == Impact::None;

        // Most values are short and did not drift, which leaves two to spell and nothing to cut.
        if !is_left_alone && !row.drifted {
            let from = values.live.cell();
            let to = values.planned.cell();
            if from.len() <= width && to.len() <= width {
                return ShownChange::between(from, to);
            }
        }

        let mut change = ShownChange::of_cells(excerpt::cells(values, width), is_left_alone);
        if !row.drifted {
            change.state = None;
        }
        change
    }

    fn between(from: String, to: String) -> ShownChange {
        ShownChange {
            from,
            to,
            state: None,
            is_left_alone: false,
        }
    }
}

/// One difference inside a document or a text of several lines.
pub struct ShownPart {
    pub place: String,
    pub change: ShownChange,
}

impl ShownPart {
    fn of(hunk: Hunk, row: &Row, width: usize) -> ShownPart {
        let values = hunk.values.as_ref();
        let change = match hunk.weight {
            Weight::Drift => ShownChange::of_cells(excerpt::cells(values, width), true),
            _ => ShownChange::of(values, row, width),
        };

        let mut place = hunk.place;
        place += match hunk.weight {
            Weight::Order => " (order only)",
            Weight::Spelling => " (spelling only)",
            Weight::Comment => " (a comment)",
            Weight::Spacing => " (spacing only)",
            Weight::Change | Weight::Drift | Weight::Empty => "",
        };
        ShownPart { place, change }
    }
}

/// What is printed of the values of a row.
pub enum ShownValues {
    /// The row is about a whole resource.
    Nothing,
    Whole(ShownChange),
    /// The most important parts first, and how many more there are.
    Parts {
        parts: Vec<ShownPart>,
        more: usize,
    },
}

impl ShownValues {
    /// Spells each value in at most `width` characters, and lists at most `most_parts` parts, but at least one.
    pub(super) fn of(row: &Row, width: usize, most_parts: usize) -> ShownValues {
        if row.reason == Reason::Move {
            let from = row.values.state.as_str().unwrap_or_default();
            return ShownValues::Whole(ShownChange::between(
                from.to_owned(),
                row.address.to_string(),
            ));
        }
        if row.attribute.is_whole_resource() && row.reason != Reason::Output {
            return ShownValues::Nothing;
        }

        let hunks = row.hunks();
        if hunks.is_empty() {
            return ShownValues::Whole(whole(row, width));
        }

        let all = hunks.len();
        let mut parts = Vec::new();
        for hunk in hunks.into_iter().take(most_parts.max(1)) {
            parts.push(ShownPart::of(hunk, row, width));
        }
        let more = all - parts.len();
        ShownValues::Parts { parts, more }
    }
}

/// Whether a row has a list or an object, of which its view leaves out what is empty.
pub fn has_nested_values(row: &Row) -> bool {
    let values = row.plain_values();
    values
        .each()
        .iter()
        .any(|value| value.is_list() || value.is_map())
}

fn whole(row: &Row, width: usize) -> ShownChange {
    let values = row.plain_values();

    // Where one empty stands for another, the empties are all that there is to see.
    if row.reason == Reason::Empty || !has_nested_values(row) {
        return ShownChange::of(values, row, width);
    }

    let is_reordering = row.reason == Reason::Respelled
        && values.live.elements().len() > 1
        && values.live.elements().len() == values.planned.elements().len();
    let brief = values.map(|value| {
        if is_reordering && let Some(names) = names_of_elements(value) {
            return names;
        }
        value.without_empties()
    });
    ShownChange::of(brief.as_ref(), row, width)
}

/// `["A", "B"]` for a list of blocks that are named so, which is enough to show their order.
fn names_of_elements<'v>(list: &Value<'v>) -> Option<Value<'v>> {
    let mut names = Vec::new();
    for element in list.elements() {
        names.push(Value::string(element.get("name").as_str()?.to_owned()));
    }
    Some(Value::List(names))
}
