//! Which of a row's values are worth showing, and how much of them.

use crate::model::{Sides, Value};
use crate::triage::excerpt::{self, Hunk, Weight};
use crate::triage::{Impact, Reason, Row};

/// Two values of a row, spelled and cut.
pub struct Change {
    /// The live value, or the state's where apply leaves live alone.
    pub from: String,
    /// The planned value, or the live one where apply leaves it alone.
    pub to: String,
    /// The state's value, where it is a third one.
    pub state: Option<String>,
    pub is_left_alone: bool,
}

impl Change {
    /// Of values that are already spelled, as the record has them.
    pub fn of_cells(cells: Sides<String>, is_left_alone: bool) -> Change {
        if is_left_alone {
            return Change {
                from: cells.state,
                to: cells.live,
                state: None,
                is_left_alone,
            };
        }

        let is_third = cells.state != cells.live && cells.state != cells.planned;
        Change {
            from: cells.live,
            to: cells.planned,
            state: is_third.then_some(cells.state),
            is_left_alone,
        }
    }

    fn of(values: Sides<&Value>, row: &Row, width: usize) -> Change {
        let is_left_alone = row.impact == Impact::None;

        // Most values are short and did not drift, which leaves two to spell and nothing to cut.
        if !is_left_alone && !row.drifted {
            let from = values.live.cell();
            let to = values.planned.cell();
            if from.len() <= width && to.len() <= width {
                return Change::between(from, to);
            }
        }

        let mut change = Change::of_cells(excerpt::cells(values, width), is_left_alone);
        if !row.drifted {
            change.state = None;
        }
        change
    }

    fn between(from: String, to: String) -> Change {
        Change {
            from,
            to,
            state: None,
            is_left_alone: false,
        }
    }
}

/// One difference inside a document or a text of several lines.
pub struct Part {
    pub place: String,
    pub change: Change,
}

impl Part {
    fn of(hunk: Hunk, row: &Row, width: usize) -> Part {
        let values = hunk.values.as_ref();
        let change = match hunk.weight {
            Weight::Drift => Change::of_cells(excerpt::cells(values, width), true),
            _ => Change::of(values, row, width),
        };

        let mut place = hunk.place;
        place += match hunk.weight {
            Weight::Order => " (order only)",
            Weight::Spelling => " (spelling only)",
            Weight::Comment => " (a comment)",
            Weight::Spacing => " (spacing only)",
            Weight::Change | Weight::Drift | Weight::Empty => "",
        };
        Part { place, change }
    }
}

pub enum Values {
    /// The row is about a whole resource.
    Nothing,
    Whole(Change),
    /// The most important first, and how many more there are.
    Parts(Vec<Part>, usize),
}

impl Values {
    /// Each value has at most `width` characters. The first part is always among the `most_parts`.
    pub(super) fn of(row: &Row, width: usize, most_parts: usize) -> Values {
        if row.reason == Reason::Move {
            let from = row.values.state.as_str().unwrap_or_default();
            return Values::Whole(Change::between(from.to_owned(), row.address.to_string()));
        }
        if row.attribute.is_whole_resource() && row.reason != Reason::Output {
            return Values::Nothing;
        }

        let hunks = row.hunks();
        if hunks.is_empty() {
            return Values::Whole(whole(row, width));
        }

        let all = hunks.len();
        let mut parts = Vec::new();
        for hunk in hunks.into_iter().take(most_parts.max(1)) {
            parts.push(Part::of(hunk, row, width));
        }
        let more = all - parts.len();
        Values::Parts(parts, more)
    }
}

fn whole(row: &Row, width: usize) -> Change {
    let values = row.plain_values();
    let is_nested = |value: &Value| value.is_list() || value.is_map();

    // Where one empty stands for another, the empties are all that there is to see.
    if row.reason == Reason::Empty || !values.each().into_iter().any(|value| is_nested(value)) {
        return Change::of(values, row, width);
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
    Change::of(brief.as_ref(), row, width)
}

/// `["A", "B"]` for a list of blocks that are named so, which is enough to show their order.
fn names_of_elements<'v>(list: &Value<'v>) -> Option<Value<'v>> {
    let mut names = Vec::new();
    for element in list.elements() {
        names.push(Value::string(element.get("name").as_str()?.to_owned()));
    }
    Some(Value::List(names))
}
