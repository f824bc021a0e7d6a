//! One row of the table: on one line where the terminal is wide, and stacked where it is not.

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use crate::gate::FailOn;
use crate::model::{Sides, Value, text};
use crate::render::terminal::{CYAN, DIM, GREEN, PLAIN, RED, Terminal, YELLOW, padding};
use crate::report::summary;
use crate::triage::{Class, Impact, Reason, Row, excerpt};

/// From this width on, a row's class and place stand beside its values.
const WIDE: usize = 150;

const KIND_WIDTH: usize = "construct-mistake · also-drifted".len() - 1;
const PARTS: usize = 8;
const INDENT: &str = "      ";

pub struct RowLayout {
    terminal: Terminal,
    attribute_width: usize,
    /// Where a wide terminal's lines have the class; nothing in a narrow one.
    kind_column: Option<usize>,
}

/// The two sides that a row is about, and the third if it adds something.
struct ShownSides {
    from: String,
    to: String,
    state: Option<String>,
}

impl ShownSides {
    fn of(cells: Sides<String>, left_alone: bool) -> ShownSides {
        if left_alone {
            return ShownSides {
                from: cells.state,
                to: cells.live,
                state: None,
            };
        }
        let state =
            Some(cells.state).filter(|state| *state != cells.live && *state != cells.planned);
        ShownSides {
            from: cells.live,
            to: cells.planned,
            state,
        }
    }

    fn aside(&self) -> String {
        self.state
            .as_ref()
            .map(|state| format!("  (state {state})"))
            .unwrap_or_default()
    }

    fn width(&self) -> usize {
        self.from.width() + " → ".width() + self.to.width() + self.aside().width()
    }

    /// Each side in three pieces, of which the middle one differs. Short values are not taken apart.
    fn pieces(&self) -> [[&str; 3]; 2] {
        let (head, tail) = excerpt::common_ends(&[&self.from, &self.to]);
        let (head, tail) = if head + tail >= 8 {
            (head, tail)
        } else {
            (0, 0)
        };
        [&self.from, &self.to].map(|text| {
            [
                &text[..head],
                &text[head..text.len() - tail],
                &text[text.len() - tail..],
            ]
        })
    }

    fn painted(&self, terminal: Terminal) -> [String; 2] {
        let [from, to] = self.pieces();
        let paint = |[head, middle, tail]: [&str; 3], colour: Style| {
            let stressed = if head.is_empty() && tail.is_empty() {
                colour
            } else {
                colour.bold().underline()
            };
            [
                terminal.paint(colour, head),
                terminal.paint(stressed, middle),
                terminal.paint(colour, tail),
            ]
            .concat()
        };
        [paint(from, RED), paint(to, GREEN)]
    }

    fn inline(&self, terminal: Terminal) -> String {
        let [from, to] = self.painted(terminal);
        format!("{from} → {to}{}", terminal.paint(DIM, &self.aside()))
    }

    fn stacked(&self, terminal: Terminal, lead: &str) -> String {
        let [from, to] = self.painted(terminal);
        let mut out = format!("{lead}  {from}\n{lead}→ {to}\n");
        let [[head, old, tail], [_, new, _]] = self.pieces();
        if !(terminal.colour || (head.is_empty() && tail.is_empty())) {
            out += &format!(
                "{lead}  {}{}\n",
                padding("", head.width()),
                "^".repeat(old.width().max(new.width()).max(1))
            );
        }
        out.extend(self.state.as_ref().map(|state| {
            format!(
                "{lead}{}\n",
                terminal.paint(DIM, &format!("  state: {state}"))
            )
        }));
        out
    }
}

/// Values that are already cells, as the record has them.
pub fn change_of_cells(
    cells: Sides<String>,
    left_alone: bool,
    indent: &str,
    terminal: Terminal,
) -> String {
    let change = ShownSides::of(
        cells.map(|cell| text::one_line(&cell).into_owned()),
        left_alone,
    );
    if indent.len() + change.width() <= terminal.width {
        format!("{indent}{}\n", change.inline(terminal))
    } else {
        change.stacked(terminal, indent)
    }
}

impl RowLayout {
    pub fn of<'r>(rows: impl Iterator<Item = &'r Row>, terminal: Terminal) -> RowLayout {
        let is_wide = terminal.width >= WIDE;
        let most = if is_wide {
            terminal.width / 4
        } else {
            terminal.width * 2 / 5
        };
        let attribute_width = rows
            .map(|row| row.attribute.len())
            .filter(|width| *width <= most)
            .max()
            .unwrap_or(0)
            .max(8);
        RowLayout {
            terminal,
            attribute_width,
            kind_column: is_wide.then_some(attribute_width + terminal.width * 3 / 10),
        }
    }

    /// A row that stands for a crowd has no place of its own, nor a name.
    pub fn row(&self, row: &Row, fails: &[FailOn], is_crowd: bool) -> String {
        let terminal = self.terminal;
        let mut out = String::new();
        let mut details = details(row, fails, is_crowd);
        let kind = format!("{} · {}", row.class(), row.reason);
        let is_whole = row.attribute.is_whole_resource()
            && !matches!(row.reason, Reason::Move | Reason::Output);
        let (line, below) = if is_whole {
            (None, String::new())
        } else {
            self.values(row)
        };
        let painted_kind = terminal.paint(style(row.class()), &kind);
        match (line, self.kind_column) {
            (Some((line, width)), Some(column)) if width <= column => {
                let notes = terminal.phrases(DIM, &padding("", column + KIND_WIDTH + 4), &details);
                out += format!(
                    "{line}{}  {painted_kind}{}  {}",
                    padding("", column - width),
                    padding(&kind, KIND_WIDTH),
                    notes.trim_start()
                )
                .trim_end();
                out += &format!("\n{below}");
            }
            (line, _) => {
                out.extend(line.map(|(line, _)| format!("{line}\n{below}")));
                details.insert(0, kind.clone());
                let lines = terminal.phrases(DIM, if is_whole { "  " } else { INDENT }, &details);
                out += &if terminal.colour {
                    lines.replacen(&kind, &format!("{DIM:#}{painted_kind}{DIM}"), 1)
                } else {
                    lines
                };
            }
        }
        out.extend(summary::decision_note(row).map(|words| {
            terminal.wrapped(
                if row.has_void_decision() {
                    YELLOW.bold()
                } else {
                    CYAN
                },
                INDENT,
                &words,
            )
        }));
        out
    }

    /// The attribute's line with its width, and any lines that the values need below it.
    fn values(&self, row: &Row) -> (Option<(String, usize)>, String) {
        let terminal = self.terminal;
        let (left_alone, room) = (
            row.impact == Impact::None,
            terminal.width - INDENT.len() - 2,
        );
        let label = match row.reason {
            Reason::Move => "address",
            Reason::Output => "value",
            _ => &row.attribute,
        };
        let alone = Some((format!("  {label}"), label.width() + 2));
        let parts = row.hunks();
        if !parts.is_empty() {
            let mut below = String::new();
            for part in parts.iter().take(PARTS) {
                let change =
                    ShownSides::of(excerpt::cells(part.values.as_ref(), room - 2), left_alone);
                below += &match part.place.width() + change.width() <= room {
                    true => format!("{INDENT}{}  {}\n", part.place, change.inline(terminal)),
                    false => format!(
                        "{INDENT}{}\n{}",
                        part.place,
                        change.stacked(terminal, &format!("{INDENT}  "))
                    ),
                };
            }
            below.extend((parts.len() > PARTS).then(|| {
                terminal.wrapped(DIM, INDENT, &format!("and {} more", parts.len() - PARTS))
            }));
            return (alone, below);
        }
        let names = |list: &Value| {
            list.elements()
                .iter()
                .map(|element| {
                    element
                        .get("name")
                        .as_str()
                        .map(|name| Value::string(name.to_owned()))
                })
                .collect::<Option<Vec<_>>>()
        };
        let is_reordering = row.values.live.elements().len() > 1
            && row.values.live.elements().len() == row.values.planned.elements().len();
        let brief = row.plain_values().map(|value| {
            match names(value).filter(|_| is_reordering && row.reason == Reason::Respelled) {
                Some(names) => Value::List(names),
                None if row.reason == Reason::Empty => value.clone(),
                None => value.without_empties(),
            }
        });
        let mut change = ShownSides::of(excerpt::cells(brief.as_ref(), room), left_alone);
        if row.reason == Reason::Move {
            change = ShownSides {
                from: brief.state.as_str().unwrap_or_default().to_owned(),
                to: row.address.to_string(),
                state: None,
            };
        }
        change.state = change.state.filter(|_| row.drifted);
        let label_width = label.width().max(self.attribute_width);
        let limit = self.kind_column.unwrap_or(terminal.width);
        let lone = [(&brief.live, &brief.planned), (&brief.planned, &brief.live)]
            .into_iter()
            .find(|(object, other)| object.is_map() && **other == Value::Absent);
        match lone {
            _ if label_width + change.width() + 4 <= limit => (
                Some((
                    format!(
                        "  {label}{}  {}",
                        padding(label, label_width),
                        change.inline(terminal)
                    ),
                    label_width + change.width() + 4,
                )),
                String::new(),
            ),
            _ if change.width() <= room => {
                (alone, format!("{INDENT}{}\n", change.inline(terminal)))
            }
            Some((object, _)) if !left_alone => (alone, self.element(object, brief.live.is_map())),
            _ => (alone, change.stacked(terminal, INDENT)),
        }
    }

    /// An element that only one side has, field by field, since one cut line would hide most of it.
    fn element(&self, object: &Value, is_live: bool) -> String {
        let fields = object
            .members()
            .iter()
            .map(|(name, field)| format!("{name}={}", text::truncate(&field.json(), 120)));
        let (colour, label) = if is_live {
            (RED, "only live:")
        } else {
            (GREEN, "only planned:")
        };
        self.terminal.wrapped(
            colour,
            &format!("{INDENT}{label} "),
            &text::truncate(&fields.collect::<Vec<_>>().join(" "), 600),
        )
    }
}

fn style(class: Class) -> Style {
    match class {
        Class::ConstructMistake => CYAN,
        Class::OutOfBand => YELLOW,
        Class::ProviderDefault => anstyle::AnsiColor::Magenta.on_default(),
        Class::Computed | Class::Other => PLAIN,
    }
}

/// What there is to say beyond the reason, whose own meaning is in the closing counts.
fn details(row: &Row, fails: &[FailOn], is_crowd: bool) -> Vec<String> {
    let mut details = Vec::new();
    let explanation = row.explanation();
    details.extend(
        (explanation != row.reason.meaning() || row.attribute.is_whole_resource())
            .then(|| explanation.into_owned()),
    );
    details.extend(
        row.origin
            .as_ref()
            .filter(|_| !is_crowd)
            .map(|origin| origin.to_string()),
    );
    details.extend((!fails.is_empty()).then(|| {
        format!(
            "fails {}",
            text::and_list(&fails.iter().map(<&str>::from).collect::<Vec<_>>())
        )
    }));
    details
}
