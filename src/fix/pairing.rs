//! Which element of the code stands for which element of a target list, also after some are amended.

use super::target::List;
use crate::model::Value;
use crate::trace::match_elements;
use crate::trace::node::{Node, Trace};

/// The most elements that are compared each with each.
const COMPARED: usize = 64;
/// Any two statements of a policy have an effect and a principal in common, so it takes more to be the same one.
const SURE_LIKENESS: usize = 3;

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
    ///
    /// Rows have paired a resource's own elements. In a document, one that is to go and a new one may be the same.
    pub fn of(written: &[Trace], list: &List, is_in_document: bool) -> Pairing {
        let count = list.elements.len();
        let mut pairing = Pairing {
            kept: vec![None; count + list.dropped.len()],
            dropped: Vec::new(),
            others: (0..written.len()).collect(),
        };

        let mut planned: Vec<_> = list
            .elements
            .iter()
            .map(|element| element.planned.as_ref())
            .collect();
        if !is_in_document {
            planned.extend(list.dropped.iter().map(|(_, value)| Some(value)));
        }
        pairing.match_exactly(written, &planned);

        if !pairing.others.is_empty() {
            let mut values: Vec<Value> = list
                .elements
                .iter()
                .map(|element| element.target.value())
                .collect();
            pairing.match_exactly(written, &values.iter().map(Some).collect::<Vec<_>>());
            if is_in_document {
                pairing.match_by_likeness(written, &values, &planned, SURE_LIKENESS);
            }

            values.extend(list.dropped.iter().map(|(_, value)| value.clone()));
            pairing.match_exactly(written, &values.iter().map(Some).collect::<Vec<_>>());
            pairing.match_by_likeness(written, &values, &planned, 1);
            pairing.match_the_last(&values, &planned);
        }

        pairing.dropped = pairing.kept.split_off(count);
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

    fn free(&self, count: usize) -> Vec<usize> {
        (0..count)
            .filter(|&position| self.kept[position].is_none())
            .collect()
    }

    /// One left on each side is a pair, unless the target's is a new scalar.
    fn match_the_last(&mut self, values: &[Value], planned: &[Option<&Value>]) {
        if let ([position], [index]) = (&self.free(values.len())[..], &self.others[..])
            && (values[*position].is_map() || planned.get(*position).is_some_and(Option::is_some))
        {
            self.kept[*position] = Some(*index);
            self.others.clear();
        }
    }

    fn match_by_likeness(
        &mut self,
        written: &[Trace],
        values: &[Value],
        planned: &[Option<&Value>],
        least: usize,
    ) {
        let free = self.free(values.len());
        if free.len() > COMPARED || self.others.len() > COMPARED {
            return;
        }

        let mut pairs = Vec::new();
        for &position in &free {
            let forms = [
                Some(&values[position]),
                planned.get(position).copied().flatten(),
            ];
            for &index in &self.others {
                let scores = forms
                    .iter()
                    .flatten()
                    .map(|form| likeness(&written[index], form));
                if let Some(score) = scores.max().filter(|score| *score >= least) {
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
