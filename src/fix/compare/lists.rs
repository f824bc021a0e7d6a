//! The gaps in a list: elements that are missing, extra or out of order.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::pairing::ElementPairs;
use super::{CodePart, GapWalk, WrittenAs, hash};
use crate::fix::gaps::{Gap, GapKind};
use crate::fix::target::{Target, TargetList};
use crate::trace::Key;
use crate::trace::goal::{Goal, Insertion, ValueChange};
use crate::trace::node::{PartialValue, Provenance, Trace};
use crate::trace::suggest::typed_like;

impl<'s> GapWalk<'s> {
    pub(super) fn list(&mut self, part: CodePart<'_, 's>, target: &Target, list: &TargetList) {
        let CodePart { set, node, .. } = part;
        let written = match (set.map(|list| &list.shape), &list.elements[..]) {
            (None, _) => &[][..],
            (Some(PartialValue::List(elements) | PartialValue::Set(elements)), _) => elements,
            // JSON may write a single block without its array.
            (Some(PartialValue::Map(_) | PartialValue::OpenMap(_)), [only])
                if self.syntax == WrittenAs::Blocks =>
            {
                return self.compare(set, node, &only.target);
            }
            _ => return self.of_another_shape(node, target),
        };
        if let Some(blocks) = set {
            self.unknown_blocks(blocks, target);
        }

        let pairing = if self.syntax == WrittenAs::Document {
            ElementPairs::in_document(written, list)
        } else {
            ElementPairs::in_resource(written, list)
        };
        let already_open = self.gaps.open.len();
        let replaced = self.elements(part, written, list, &pairing);
        self.extra_elements(written, target, list, &pairing, &replaced);

        if !matches!(node.shape, PartialValue::Set(_)) {
            self.order(node, target, list, &pairing, already_open);
        }
    }

    /// Adds a gap for each `dynamic` block whose collection is not known.
    fn unknown_blocks(&mut self, blocks: &Trace<'s>, target: &Target) {
        let Provenance::Blocks(dynamics) = &blocks.provenance else {
            return;
        };
        for dynamic in dynamics {
            if let Some(pattern) = &dynamic.pattern {
                let detail = hash((pattern.fingerprint(), dynamic.collection.fingerprint()));
                self.add(GapKind::Unknown, detail, pattern, target, None);
            }
        }
    }

    /// Adds a gap for each element that the code has and the target has not. One that is `replaced`
    /// needs no goal, since a new element takes its place.
    fn extra_elements(
        &mut self,
        written: &[Trace<'s>],
        target: &Target,
        list: &TargetList,
        pairing: &ElementPairs,
        replaced: &[usize],
    ) {
        let dropped = pairing.dropped.iter().zip(&list.dropped);
        let dropped = dropped.filter_map(|(index, (row, _))| Some(((*index)?, Some(*row))));
        let unpaired = pairing.others.iter().map(|&index| (index, target.row));

        let mut occurrences: FxHashMap<u64, usize> = FxHashMap::default();
        for (index, row) in dropped.chain(unpaired) {
            let request = self.request(row.as_slice(), || {
                if replaced.contains(&index) {
                    return Vec::new();
                }
                vec![Goal::here(ValueChange::Remove).under(&[Key::Index(index)])]
            });

            let fingerprint = written[index].fingerprint();
            let occurrence = occurrences.entry(fingerprint).or_default();
            *occurrence += 1;
            let detail = hash((fingerprint, *occurrence));
            self.add(GapKind::Extra, detail, &written[index], target, request);
        }
    }

    /// Adds the gap of a block that cannot repeat. It is an object in the plan, and is added like any other block.
    pub(super) fn missing_single_block(&mut self, holder: &Trace<'s>, target: &Target) {
        let request = self.request(&target.rows, || {
            let body = self.syntax.new_element(self.schema, None, target);
            Vec::from_iter(body.map(|body| {
                Goal::here(ValueChange::Insert(Insertion {
                    element: Rc::new(body),
                    before: None,
                    is_alone: true,
                }))
            }))
        });
        self.add(GapKind::Missing, 0, holder, target, request);
    }

    /// Compares the elements that the code has, and adds a gap for each that it lacks. Gives the
    /// positions of the dropped elements that a new one may take the place of.
    fn elements(
        &mut self,
        part: CodePart<'_, 's>,
        written: &[Trace<'s>],
        list: &TargetList,
        pairing: &ElementPairs,
    ) -> Vec<usize> {
        let CodePart { set, node, .. } = part;
        let mut spare: Vec<usize> = pairing.dropped.iter().flatten().copied().collect();
        let mut replaced = Vec::new();
        let mut next_index = 0;

        for (element, index) in list.elements.iter().zip(&pairing.kept) {
            let target = &element.target;
            if let Some(index) = *index {
                self.compare_child(Key::Index(index), node, target);
                next_index = index + 1;
                continue;
            }

            let request = self.request(&target.rows, || {
                let Some(value) = self.syntax.new_element(self.schema, set, target) else {
                    return Vec::new();
                };
                let mut goals = Vec::new();

                // Changing an element keeps its reference, but would put a literal in the wrong place.
                let is_literal =
                    |index: usize| matches!(written[index].provenance, Provenance::Written(_));
                let old = spare
                    .iter()
                    .position(|&index| index == next_index || !is_literal(index));
                if let Some(old) = old
                    && value.scalar().is_some()
                {
                    let index = spare.remove(old);
                    replaced.push(index);
                    next_index = next_index.max(index + 1);
                    goals.push(
                        Goal::set(typed_like(&written[index], &value)).under(&[Key::Index(index)]),
                    );
                }

                goals.push(Goal::here(ValueChange::Insert(Insertion {
                    element: Rc::new(value),
                    before: (next_index < written.len()).then_some(next_index),
                    is_alone: list.elements.len() == 1,
                })));
                goals
            });
            self.add(GapKind::Missing, 0, node, target, request);
        }
        replaced
    }

    /// Adds a gap if the code has the elements in another order. The list's own gaps start at `already_open`.
    fn order(
        &mut self,
        node: &Trace<'s>,
        target: &Target,
        list: &TargetList,
        pairing: &ElementPairs,
        already_open: usize,
    ) {
        let order: Vec<usize> = pairing.kept.iter().flatten().copied().collect();
        if order.is_sorted() {
            return;
        }

        // Where a new element goes depends on the order, so that comes first. A document may do without its order.
        if list.order.is_some() && self.syntax != WrittenAs::Document {
            for gap in &mut self.gaps.open[already_open..] {
                if comes_or_goes(gap, target, list)
                    && let Some(request) = &mut gap.request
                {
                    request.goals.clear();
                    request.awaits_order = true;
                }
            }
        }

        // Moving items and editing inside them would overlap, so the order waits for another plan.
        let is_busy = self.gaps.open[already_open..]
            .iter()
            .flat_map(|gap| &gap.request)
            .any(|request| !request.awaits_order);
        let mut request = self.request(list.order.as_slice(), || {
            if is_busy {
                return Vec::new();
            }
            let count = node.children().count();
            vec![Goal::here(ValueChange::Reorder(among_all(&order, count)))]
        });
        if let Some(request) = &mut request {
            request.is_optional = self.syntax == WrittenAs::Document;
        }

        let is_rearranged = !list.dropped.is_empty()
            || list
                .elements
                .iter()
                .any(|element| element.target.row.is_some());
        self.add(
            GapKind::Order { is_rearranged },
            hash(&order),
            node,
            target,
            request,
        );
    }
}

/// Whether the gap is an element that this list lacks or should lose, and not something inside an element.
fn comes_or_goes(gap: &Gap, target: &Target, list: &TargetList) -> bool {
    match gap.kind {
        GapKind::Missing => list
            .elements
            .binary_search_by_key(&gap.numbers.start, |element| element.target.numbers.start)
            .is_ok(),
        GapKind::Extra => gap.numbers == target.numbers,
        _ => false,
    }
}

/// The order of all `count` elements, in which those that `order` leaves out stay put: `[3, 1]` of 4 is `[0, 3, 2, 1]`.
fn among_all(order: &[usize], count: usize) -> Vec<usize> {
    let mut places = order.to_vec();
    places.sort_unstable();

    let mut all: Vec<usize> = (0..count).collect();
    for (place, &index) in places.into_iter().zip(order) {
        all[place] = index;
    }
    all
}
