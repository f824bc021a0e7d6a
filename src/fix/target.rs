//! What a resource is to be: the planned value, with the live one wherever a row asks for it.
//!
//! ```text
//! planned   { delay = 5,  name = "a", tags = { Team = "x" } }
//! live      { delay = 15, name = "b", tags = { Team = "x" } }
//! target    { delay = 15, name = "a", tags = { Team = "x" } }    if only delay's row is to be fixed
//! ```

use std::collections::BTreeMap;
use std::ops::Range;

use super::spelling::Replacement;
use crate::diff::{self, Difference, LeafKind, respelling};
use crate::model::{Sides, Slot, Step, Value};

/// A row's position among those that are to be fixed.
pub type RowNumber = usize;

/// One row's live value, and where it belongs.
#[derive(Clone)]
pub struct Correction<'a> {
    pub row: RowNumber,
    pub path: Vec<Step<'a>>,
    pub kind: LeafKind,
    pub live: Value<'a>,
}

pub struct Target {
    /// Its own number and those of all its parts, which tell them from any others in the resource.
    pub numbers: Range<usize>,
    /// The row that asks for this value, or for one that holds it.
    pub row: Option<RowNumber>,
    /// The rows that ask for this value or for any part of it.
    pub rows: Vec<RowNumber>,
    pub shape: Shape,
}

pub enum Shape {
    /// `planned` is nothing in an element that the plan lacks.
    Scalar {
        value: Value<'static>,
        planned: Option<Value<'static>>,
    },
    /// Sorted by key.
    Map(Vec<(String, Target)>),
    List(List),
    Document(Box<Document>),
}

#[derive(Default)]
pub struct List {
    pub elements: Vec<Element>,
    /// The planned elements that are to go.
    pub dropped: Vec<(RowNumber, Value<'static>)>,
    /// The row that asks for this order.
    pub order: Option<RowNumber>,
    /// Whether it is planned as null, which an argument can be and blocks cannot.
    pub is_null: bool,
}

pub struct Element {
    pub target: Target,
    /// Nothing for one that the plan lacks.
    pub planned: Option<Value<'static>>,
}

/// JSON text that differs in more than its spelling.
pub struct Document {
    pub live: Value<'static>,
    pub planned: Value<'static>,
    pub content: Target,
    /// All the differences, if they are between scalars, or else none.
    pub replacements: Vec<Replacement>,
}

impl Target {
    /// Where the plan does not know a value, the live one stands in.
    pub fn new(planned: &Value, live: &Value, corrections: &[&Correction]) -> Target {
        Builder { numbered: 0 }.planned(planned, live, corrections, 0)
    }

    pub fn value(&self) -> Value<'static> {
        self.parts(&|_| true)
    }

    /// Only what rows ask for. The rest may be the provider's own, or secret.
    pub fn corrected_value(&self) -> Value<'static> {
        self.parts(&|part| !part.rows.is_empty())
    }

    /// Its value, with only the members and elements that `counts` accepts.
    fn parts(&self, counts: &impl Fn(&Target) -> bool) -> Value<'static> {
        match &self.shape {
            Shape::Scalar { value, .. } => value.clone(),
            Shape::Document(document) => document.live.clone(),

            Shape::List(list) => {
                let targets = list.elements.iter().map(|element| &element.target);
                let counted = targets.filter(|target| counts(target));
                Value::List(counted.map(|target| target.parts(counts)).collect())
            }

            Shape::Map(members) => {
                let mut values = Vec::new();
                for (name, member) in members.iter().filter(|(_, member)| counts(member)) {
                    let value = member.parts(counts);
                    if value != Value::Absent {
                        values.push((name.clone().into(), value));
                    }
                }
                Value::Map(values)
            }
        }
    }
}

struct Builder {
    numbered: usize,
}

impl Builder {
    fn target(
        &mut self,
        row: Option<RowNumber>,
        rows: Vec<RowNumber>,
        shape: impl FnOnce(&mut Self) -> Shape,
    ) -> Target {
        let first = self.numbered;
        self.numbered += 1;
        let shape = shape(self);
        Target {
            numbers: first..self.numbered,
            row,
            rows,
            shape,
        }
    }

    /// `corrections` are those whose first `depth` steps lead here.
    fn planned(
        &mut self,
        planned: &Value,
        live: &Value,
        corrections: &[&Correction],
        depth: usize,
    ) -> Target {
        let is_whole = |correction: &&&Correction| {
            correction.path.len() == depth && correction.kind != LeafKind::Order
        };
        if let Some(correction) = corrections.iter().find(is_whole) {
            return self.corrected(correction.row, &correction.live, Some(planned.plain()));
        }

        let planned = if *planned.plain() == Value::Unknown {
            live.plain()
        } else {
            planned.plain()
        };
        let next_step = corrections
            .iter()
            .find_map(|correction| correction.path.get(depth));
        let mut rows: Vec<RowNumber> = corrections
            .iter()
            .map(|correction| correction.row)
            .collect();
        rows.dedup();

        self.target(None, rows, |builder| match (planned, next_step) {
            (Value::Map(_), _) | (_, Some(Step::Key(_))) => {
                builder.map(planned, live, corrections, depth)
            }
            (Value::List(_), _) | (_, Some(Step::Index(_))) => {
                builder.list(planned, live, corrections, depth)
            }
            (scalar, None) => Shape::Scalar {
                value: scalar.clone().into_owned(),
                planned: None,
            },
        })
    }

    fn map(
        &mut self,
        planned: &Value,
        live: &Value,
        corrections: &[&Correction],
        depth: usize,
    ) -> Shape {
        let mut by_key: BTreeMap<&str, Vec<&Correction>> = BTreeMap::new();
        for (key, _) in planned.members() {
            by_key.entry(key).or_default();
        }
        for &correction in corrections {
            if let Some(Step::Key(key)) = correction.path.get(depth) {
                by_key.entry(key).or_default().push(correction);
            }
        }

        let members = by_key.into_iter().map(|(key, corrections)| {
            (
                key.to_owned(),
                self.planned(planned.get(key), live.get(key), &corrections, depth + 1),
            )
        });
        Shape::Map(members.collect())
    }

    fn list(
        &mut self,
        planned: &Value,
        live: &Value,
        corrections: &[&Correction],
        depth: usize,
    ) -> Shape {
        let mut list = List {
            is_null: *planned == Value::Null,
            ..List::default()
        };
        let planned = planned.elements();
        let mut order: Vec<usize> = (0..planned.len()).collect();
        let mut inside: Vec<Vec<&Correction>> = vec![Vec::new(); planned.len()];
        let mut added: BTreeMap<Option<u32>, Vec<&Correction>> = BTreeMap::new();

        for &correction in corrections {
            match correction.path.get(depth) {
                Some(Step::Index(Slot {
                    planned: None,
                    follows,
                    ..
                })) => added.entry(*follows).or_default().push(correction),
                Some(Step::Index(Slot {
                    planned: Some(position),
                    ..
                })) => {
                    if let Some(own) = inside.get_mut(*position as usize) {
                        own.push(correction);
                    }
                }
                Some(Step::Key(_)) => {}
                None => {
                    list.order = Some(correction.row);
                    order = live_order(correction.live.elements(), planned);
                }
            }
        }

        self.add_new(&mut list, added.get(&None));
        for position in order {
            let old = &planned[position];
            match inside[position][..] {
                [correction]
                    if correction.path.len() == depth + 1 && correction.live == Value::Absent =>
                {
                    list.dropped
                        .push((correction.row, old.clone().into_owned()));
                }
                _ => list.elements.push(Element {
                    target: self.planned(
                        old,
                        live.at(Some(position as u32)),
                        &inside[position],
                        depth + 1,
                    ),
                    planned: Some(old.clone().into_owned()),
                }),
            }
            self.add_new(&mut list, added.get(&Some(position as u32)));
        }
        Shape::List(list)
    }

    fn add_new(&mut self, list: &mut List, corrections: Option<&Vec<&Correction>>) {
        for correction in corrections
            .into_iter()
            .flatten()
            .filter(|correction| correction.live != Value::Absent)
        {
            let target = self.corrected(correction.row, &correction.live, None);
            list.elements.push(Element {
                target,
                planned: None,
            });
        }
    }

    /// The target for a value of which `row` asks for all to be `live`.
    fn corrected(&mut self, row: RowNumber, live: &Value, planned: Option<&Value>) -> Target {
        self.target(Some(row), vec![row], |builder| match live {
            Value::Map(members) => {
                let members = members
                    .iter()
                    .map(|(key, member)| (key.to_string(), builder.corrected(row, member, None)));
                Shape::Map(members.collect())
            }

            Value::List(elements) => {
                let elements = elements.iter().map(|element| Element {
                    target: builder.corrected(row, element, None),
                    planned: None,
                });
                Shape::List(List {
                    elements: elements.collect(),
                    ..List::default()
                })
            }

            scalar => planned
                .and_then(|planned| builder.document(row, scalar, planned))
                .unwrap_or_else(|| Shape::Scalar {
                    value: scalar.clone().into_owned(),
                    planned: planned.map(|planned| planned.clone().into_owned()),
                }),
        })
    }

    fn document(
        &mut self,
        row: RowNumber,
        live_text: &Value,
        planned_text: &Value,
    ) -> Option<Shape> {
        let (live, planned) = (live_text.document()?, planned_text.document()?);
        if respelling::how(live_text, planned_text).is_some() {
            return None;
        }

        let mut leaves = diff::leaves(Sides {
            state: &live,
            live: &live,
            planned: &planned,
        });
        leaves.retain(|leaf| {
            // A policy may have `"x"` for `["x"]`.
            let Sides { live, planned, .. } = &leaf.values;
            let is_wrapped =
                |list: &Value, one: &Value| list.elements() == std::slice::from_ref(one);
            leaf.change == Difference::Real
                && !is_wrapped(live, planned)
                && !is_wrapped(planned, live)
        });

        let replacements: Option<_> = leaves.iter().map(Replacement::of).collect();
        let corrections = leaves.into_iter().map(|leaf| Correction {
            row,
            path: leaf.path.0,
            kind: leaf.kind,
            live: leaf.values.live,
        });
        let corrections: Vec<Correction> = corrections.collect();

        Some(Shape::Document(Box::new(Document {
            live: live_text.clone().into_owned(),
            planned: planned_text.clone().into_owned(),
            content: self.planned(&planned, &live, &corrections.iter().collect::<Vec<_>>(), 0),
            replacements: replacements.unwrap_or_default(),
        })))
    }
}

/// The positions of the planned elements in the order of live, and then those that live lacks.
fn live_order(live: &[Value], planned: &[Value]) -> Vec<usize> {
    let mut places = vec![usize::MAX; planned.len()];
    for (place, position) in diff::pairs(live, planned).into_iter().enumerate() {
        if let Some(position) = position {
            places[position as usize] = place;
        }
    }

    let mut order: Vec<usize> = (0..planned.len()).collect();
    order.sort_by_key(|&position| places[position]);
    order
}
