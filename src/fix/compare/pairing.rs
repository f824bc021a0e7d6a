//! Which element of the code stands for which element of a target list, also after some are amended.
//!
//! An element is known by what was planned for it, or else by what it is to be, or else by likeness:
//!
//! ```text
//! code                      planned                   target                    paired by
//! { name = "a", n = 1 }     { name = "a", n = 1 }     { name = "a", n = 2 }     the planned value
//! { name = "b", n = 4 }     { name = "b", n = 3 }     { name = "b", n = 4 }     the target: it is amended
//! { name = "c", n = 6 }     none                      { name = "c", n = 7 }     likeness: it is half amended
//! ```

use crate::fix::target::TargetList;
use crate::model::Value;
use crate::trace::match_elements;
use crate::trace::node::{Node, Trace};

/// The most elements that are compared each with each.
const COMPARED: usize = 64;
/// Any two statements of a policy have an effect and a principal in common, so it takes more to be the same one.
const SURE_LIKENESS: usize = 3;

pub struct ElementPairs {
    /// For each of the target's elements, the position of the code's.
    pub kept: Vec<Option<usize>>,
    /// The same for each planned element that is to go.
    pub dropped: Vec<Option<usize>>,
    /// The code's elements that stand for neither.
    pub others: Vec<usize>,
}

impl ElementPairs {
    /// Pairs a list of the resource itself. Its rows have already said which planned elements go.
    pub fn in_resource(written: &[Trace], list: &TargetList) -> ElementPairs {
        let mut planned = planned_values(list);
        planned.extend(list.dropped.iter().map(|(_, value)| Some(value)));
        ElementPairs::of(written, list, &planned, None)
    }

    /// Pairs a list in a document, where an element that is to go and a new one may be the same.
    pub fn in_document(written: &[Trace], list: &TargetList) -> ElementPairs {
        ElementPairs::of(written, list, &planned_values(list), Some(SURE_LIKENESS))
    }

    /// An element that is as alike as `sure_likeness` to one that is to stay is paired with it, and
    /// not with one that is to go.
    fn of(
        written: &[Trace],
        list: &TargetList,
        planned: &[Option<&Value>],
        sure_likeness: Option<usize>,
    ) -> ElementPairs {
        // Until the end, `kept` has the dropped elements too, after the others.
        let count = list.elements.len();
        let mut pairing = ElementPairs {
            kept: vec![None; count + list.dropped.len()],
            dropped: Vec::new(),
            others: (0..written.len()).collect(),
        };
        pairing.match_exactly(written, planned);

        if !pairing.others.is_empty() {
            let targets = list.elements.iter().map(|element| element.target.value());
            let mut values = Vec::from_iter(targets);
            pairing.match_exactly(written, &Vec::from_iter(values.iter().map(Some)));
            if let Some(least) = sure_likeness {
                pairing.match_by_likeness(written, &values, planned, least);
            }

            values.extend(list.dropped.iter().map(|(_, value)| value.clone()));
            pairing.match_exactly(written, &Vec::from_iter(values.iter().map(Some)));
            pairing.match_by_likeness(written, &values, planned, 1);
            pairing.match_the_last(&values, planned);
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

    /// Those of the first `count` positions that have no partner yet.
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

    /// Pairs the most alike first, as long as they have at least `least` scalars in common.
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

fn planned_values(list: &TargetList) -> Vec<Option<&Value<'_>>> {
    let elements = list.elements.iter();
    elements.map(|element| element.planned.as_ref()).collect()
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
