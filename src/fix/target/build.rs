//! Building a target from a resource's planned value and its rows' corrections.

use std::collections::BTreeMap;

use super::{
    Correction, RowNumber, Target, TargetDocument, TargetElement, TargetList, TargetShape,
};
use crate::diff::{self, Difference, Leaf, LeafKind, respelling};
use crate::fix::spelling::ScalarReplacement;
use crate::model::{Sides, Slot, Step, Value};

impl Target {
    /// The planned value with the corrections made. Where the plan does not know a value, the live one stands in.
    pub fn new(planned: &Value, live: &Value, corrections: &[&Correction]) -> Target {
        TargetBuilder { numbered: 0 }.planned(planned, live, corrections, 0)
    }
}

struct TargetBuilder {
    /// How many targets have been given a number.
    numbered: usize,
}

impl TargetBuilder {
    /// Numbers a target, and then its parts, which `shape` builds.
    fn target(
        &mut self,
        row: Option<RowNumber>,
        rows: Vec<RowNumber>,
        shape: impl FnOnce(&mut Self) -> TargetShape,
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

    /// The target for a planned value. `corrections` are those whose first `depth` steps lead here.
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
            (scalar, None) => TargetShape::Scalar {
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
    ) -> TargetShape {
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
        TargetShape::Map(members.collect())
    }

    fn list(
        &mut self,
        planned: &Value,
        live: &Value,
        corrections: &[&Correction],
        depth: usize,
    ) -> TargetShape {
        let mut list = TargetList {
            is_null: *planned == Value::Null,
            ..TargetList::default()
        };
        let planned = planned.elements();
        let sorted = ListCorrections::sort(corrections, depth, planned.len());

        list.order = sorted.order.map(|correction| correction.row);
        let order = match sorted.order {
            Some(correction) => live_order(correction.live.elements(), planned),
            None => (0..planned.len()).collect(),
        };

        self.add_new(&mut list, sorted.added.get(&None));
        for position in order {
            let old = &planned[position];
            let inside = &sorted.inside[position];
            let position = Some(position as u32);

            if let [only] = inside[..]
                && only.path.len() == depth + 1
                && only.live == Value::Absent
            {
                list.dropped.push((only.row, old.clone().into_owned()));
            } else {
                list.elements.push(TargetElement {
                    target: self.planned(old, live.at(position), inside, depth + 1),
                    planned: Some(old.clone().into_owned()),
                });
            }
            self.add_new(&mut list, sorted.added.get(&position));
        }
        TargetShape::List(list)
    }

    /// Adds the elements that live has and the plan lacks.
    fn add_new(&mut self, list: &mut TargetList, corrections: Option<&Vec<&Correction>>) {
        for correction in corrections
            .into_iter()
            .flatten()
            .filter(|correction| correction.live != Value::Absent)
        {
            let target = self.corrected(correction.row, &correction.live, None);
            list.elements.push(TargetElement {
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
                TargetShape::Map(members.collect())
            }

            Value::List(elements) => {
                let elements = elements.iter().map(|element| TargetElement {
                    target: builder.corrected(row, element, None),
                    planned: None,
                });
                TargetShape::List(TargetList {
                    elements: elements.collect(),
                    ..TargetList::default()
                })
            }

            scalar => planned
                .and_then(|planned| builder.document(row, scalar, planned))
                .unwrap_or_else(|| TargetShape::Scalar {
                    value: scalar.clone().into_owned(),
                    planned: planned.map(|planned| planned.clone().into_owned()),
                }),
        })
    }

    /// The shape for JSON text, if both sides are that and differ in more than their spelling.
    fn document(
        &mut self,
        row: RowNumber,
        live_text: &Value,
        planned_text: &Value,
    ) -> Option<TargetShape> {
        let live = live_text.document()?;
        let planned = planned_text.document()?;
        if respelling::how(live_text, planned_text).is_some() {
            return None;
        }

        let mut leaves = diff::leaves(Sides {
            state: &live,
            live: &live,
            planned: &planned,
        });
        leaves.retain(is_real_difference);

        let replacements: Option<_> = leaves.iter().map(ScalarReplacement::of).collect();
        let corrections = leaves.into_iter().map(|leaf| Correction {
            row,
            path: leaf.path.0,
            kind: leaf.kind,
            live: leaf.values.live,
        });
        let corrections: Vec<Correction> = corrections.collect();

        Some(TargetShape::Document(Box::new(TargetDocument {
            live: live_text.clone().into_owned(),
            planned: planned_text.clone().into_owned(),
            content: self.planned(&planned, &live, &corrections.iter().collect::<Vec<_>>(), 0),
            replacements: replacements.unwrap_or_default(),
        })))
    }
}

/// Whether two documents differ at a leaf. A policy may have `"x"` for `["x"]`.
fn is_real_difference(leaf: &Leaf) -> bool {
    let Sides { live, planned, .. } = &leaf.values;
    leaf.change == Difference::Real
        && live.elements() != std::slice::from_ref(planned)
        && planned.elements() != std::slice::from_ref(live)
}

/// The corrections in one list, by what they are about.
struct ListCorrections<'c, 'a> {
    /// For each planned element, those of it or in it.
    inside: Vec<Vec<&'c Correction<'a>>>,
    /// Those that add an element, by the position of the planned element that it follows.
    added: BTreeMap<Option<u32>, Vec<&'c Correction<'a>>>,
    /// The one that asks for the live order.
    order: Option<&'c Correction<'a>>,
}

impl<'c, 'a> ListCorrections<'c, 'a> {
    fn sort(corrections: &[&'c Correction<'a>], depth: usize, length: usize) -> Self {
        let mut sorted = ListCorrections {
            inside: vec![Vec::new(); length],
            added: BTreeMap::new(),
            order: None,
        };

        for &correction in corrections {
            match correction.path.get(depth) {
                Some(Step::Index(slot)) => sorted.add_at(slot, correction),
                Some(Step::Key(_)) => {}
                None => sorted.order = Some(correction),
            }
        }
        sorted
    }

    fn add_at(&mut self, slot: &Slot, correction: &'c Correction<'a>) {
        let Some(position) = slot.planned else {
            return self.added.entry(slot.follows).or_default().push(correction);
        };
        if let Some(own) = self.inside.get_mut(position as usize) {
            own.push(correction);
        }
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
