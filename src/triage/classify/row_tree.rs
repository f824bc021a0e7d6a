//! The rows of one resource by their paths, for looking up many paths.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use crate::model::Step;
use crate::model::path::Segment;

/// The rows at one place and below it.
#[derive(Default)]
pub struct RowTree<'p> {
    here: Vec<usize>,
    /// Each with the steps that lead on to it.
    below: Vec<(usize, &'p [Step<'p>])>,
    /// An element is under both its live and its planned position, so each level of lists can double
    /// the tree. Only the branches that are looked into are made.
    branches: OnceCell<Branches<'p>>,
}

#[derive(Default)]
struct Branches<'p> {
    by_key: FxHashMap<&'p str, RowTree<'p>>,
    by_position: FxHashMap<u32, RowTree<'p>>,
}

impl<'p> RowTree<'p> {
    pub fn add(&mut self, row: usize, steps: &'p [Step<'p>]) {
        if steps.is_empty() {
            self.here.push(row);
        } else {
            self.below.push((row, steps));
        }
    }

    /// The rows that hold `path`, are at it, or are inside it.
    pub fn along(&self, path: &[Segment]) -> impl Iterator<Item = usize> {
        let mut passed = vec![self];
        let mut reached = Some(self);
        for segment in path {
            reached = reached.and_then(|tree| tree.branch(segment));
            passed.extend(reached);
        }

        let on_the_way = passed.into_iter().flat_map(|tree| &tree.here);
        let inside = reached.into_iter().flat_map(|tree| &tree.below);
        on_the_way.chain(inside.map(|(row, _)| row)).copied()
    }

    fn branch(&self, segment: &Segment) -> Option<&RowTree<'p>> {
        let branches = self.branches.get_or_init(|| self.split());
        match segment {
            Segment::Index(position) => branches.by_position.get(position),
            _ => branches.by_key.get(segment.word()?),
        }
    }

    fn split(&self) -> Branches<'p> {
        let mut branches = Branches::default();

        for &(row, steps) in &self.below {
            let rest = &steps[1..];
            match &steps[0] {
                Step::Key(key) => branches.by_key.entry(key).or_default().add(row, rest),
                Step::Index(slot) => {
                    let moved_to = slot.planned.filter(|_| slot.planned != slot.live);
                    for position in slot.live.into_iter().chain(moved_to) {
                        let branch = branches.by_position.entry(position).or_default();
                        branch.add(row, rest);
                    }
                }
            }
        }
        branches
    }
}
