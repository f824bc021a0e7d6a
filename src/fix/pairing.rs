//! Which element of the code stands for which element of a target list, also after some are amended.

use super::target::List;
use crate::model::Value;
use crate::trace::match_elements;
use crate::trace::node::{Node, Trace};

/// The most elements that are compared each with each.
const COMPARED: usize = 64;

pub struct Pairing {
    /// For each of the target's elements, the position of the code's.
    pub kept: Vec<Option<usize>>,
    /// The same for each planned element that is to go.
    pub dropped: Vec<Option<usize>>,
    /// The code's elements that stand for neither.
    pub others: Vec<usize>,
}

impl Pairing {
    /// An element is known by what was planned for it, or else by what it is to be, or else by likeness.
    pub fn of(written: &[Trace], list: &List) -> Pairing {
        let mut pairing = Pairing {
            kept: vec![None; list.elements.len() + list.dropped.len()],
            dropped: Vec::new(),
            others: (0..written.len()).collect(),
        };

        let planned = list.elements.iter().map(|element| element.planned.as_ref());
        let planned: Vec<_> = planned
            .chain(list.dropped.iter().map(|(_, value)| Some(value)))
            .collect();
        pairing.match_exactly(written, &planned);
        pairing.dropped = pairing.kept.split_off(list.elements.len());

        if !pairing.others.is_empty() {
            let values: Vec<Value> = list
                .elements
                .iter()
                .map(|element| element.target.value())
                .collect();
            pairing.match_exactly(written, &values.iter().map(Some).collect::<Vec<_>>());
            pairing.match_by_likeness(written, list, &values);
        }
        pairing
    }

    fn match_exactly(&mut self, written: &[Trace], values: &[Option<&Value>]) {
        let free = values
            .iter()
            .enumerate()
            .filter(|(position, _)| self.kept[*position].is_none());
        let (positions, values): (Vec<usize>, Vec<&Value>) = free
            .filter_map(|(position, value)| Some((position, (*value)?)))
            .unzip();
        let elements: Vec<&Node> = self.others.iter().map(|&index| &*written[index]).collect();

        let mut others: Vec<Option<usize>> = self.others.iter().copied().map(Some).collect();
        for (position, matched) in positions
            .into_iter()
            .zip(match_elements(&elements, &values))
        {
            self.kept[position] = matched.and_then(|matched| others[matched].take());
        }
        self.others = others.into_iter().flatten().collect();
    }

    fn match_by_likeness(&mut self, written: &[Trace], list: &List, values: &[Value]) {
        let free: Vec<usize> = (0..values.len())
            .filter(|&position| self.kept[position].is_none())
            .collect();
        if free.len() > COMPARED || self.others.len() > COMPARED {
            return;
        }

        let mut pairs = Vec::new();
        for &position in &free {
            for &index in &self.others {
                let is_only_pair = free.len() == 1 && self.others.len() == 1;
                let planned = list.elements[position].planned.as_ref();
                let score = likeness(&written[index], &values[position])
                    + planned.map_or(0, |planned| likeness(&written[index], planned));

                if score > 0 || (is_only_pair && (planned.is_some() || values[position].is_map())) {
                    pairs.push((std::cmp::Reverse(score), position, index));
                }
            }
        }

        pairs.sort();
        for (_, position, index) in pairs {
            if self.kept[position].is_none() && self.others.contains(&index) {
                self.kept[position] = Some(index);
                self.others.retain(|&other| other != index);
            }
        }
    }
}

/// How many scalars the two have in common.
fn likeness(written: &Node, value: &Value) -> usize {
    if let Some(members) = written.members() {
        return members
            .iter()
            .map(|(name, member)| likeness(member, value.get(name)))
            .sum();
    }
    if let Some(elements) = written.elements() {
        return elements
            .iter()
            .zip(value.elements())
            .map(|(element, other)| likeness(element, other))
            .sum();
    }
    usize::from(!value.is_empty() && written.text().is_some() && written.text() == value.scalar())
}
