//! How much one `moved` block moves. It is as wide as the plan shows to be right:
//!
//! ```text
//! module.a.aws_vpc.x     to module.b.aws_vpc.x     from = module.a       if all of the module moves so
//! aws_subnet.a[0]        to aws_subnet.b[0]        from = aws_subnet.a   if every instance does
//! aws_subnet.a[0]        to aws_subnet.a["eu"]     from = aws_subnet.a[0]
//! ```

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::object::Move;
use crate::config::Config;
use crate::model::Address;
use crate::model::path::{self, Segment};
use crate::plan::{Action, Plan};

/// The `from` and `to` of a `moved` block.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Ends<'s> {
    pub from: &'s str,
    pub to: &'s str,
}

/// Finds the blocks that move a whole resource or module.
pub struct WideBlocks<'s> {
    config: &'s Config,
    /// The addresses that have an object now.
    occupied: BTreeSet<&'s str>,
    /// How many of the wanted moves each wide block would make.
    served: FxHashMap<Ends<'s>, usize>,
    /// The answers of `is_right` so far.
    judged: FxHashMap<Ends<'s>, bool>,
}

impl<'s> WideBlocks<'s> {
    pub fn new(plan: &'s Plan, config: &'s Config, wanted: &[&Move<'s>]) -> WideBlocks<'s> {
        let mut served = FxHashMap::default();
        for ends in wanted.iter().flat_map(|moved| wider_ends(moved)) {
            *served.entry(ends).or_default() += 1;
        }

        let changes = plan.changes.iter();
        let existing = changes.filter(|change| change.action != Action::Create);
        WideBlocks {
            config,
            occupied: existing.map(|change| &*change.address).collect(),
            served,
            judged: FxHashMap::default(),
        }
    }

    /// The widest block that is right for the move, in absolute addresses.
    pub fn widest_for(&mut self, moved: &Move<'s>) -> Option<Ends<'s>> {
        let mut wider = wider_ends(moved).into_iter();
        wider.find(|ends| self.is_right(moved, *ends))
    }

    /// Whether the block makes the wanted moves and no others.
    fn is_right(&mut self, moved: &Move, ends: Ends<'s>) -> bool {
        if let Some(&known) = self.judged.get(&ends) {
            return known;
        }

        let is_lost_instance =
            moved.lost_its_module && ends.from == moved.from.module() && ends.from.ends_with(']');
        let is_right = self.objects_in(ends.from) == self.served[&ends]
            && self.objects_in(ends.to) == 0
            && (is_lost_instance || !self.is_declared(ends.from));

        self.judged.insert(ends, is_right);
        is_right
    }

    /// How many objects there are at a resource's or module's address, or below it.
    fn objects_in(&self, address: &str) -> usize {
        usize::from(self.occupied.contains(address))
            + self.count_starting_with(&format!("{address}."))
            + self.count_starting_with(&format!("{address}["))
    }

    fn count_starting_with(&self, start: &str) -> usize {
        let later = self.occupied.range::<&str, _>(start..);
        later
            .take_while(|address| address.starts_with(start))
            .count()
    }

    /// Whether the code still has the resource or module call, whatever its key.
    fn is_declared(&self, address: &str) -> bool {
        let parsed = Address::parse(address);
        let (call, outer) = match parsed.modules.split_last() {
            Some(split) if parsed.resource.name.is_empty() => split,
            _ => return self.config.block(&parsed).is_some(),
        };

        let prefix: String = outer
            .iter()
            .map(|module| format!("module.{}.", module.name))
            .collect();
        self.config
            .module(&prefix)
            .is_some_and(|module| module.calls.contains_key(call.name))
    }
}

/// The blocks for a whole module or resource that would make a move, widest first.
fn wider_ends<'s>(moved: &Move<'s>) -> Vec<Ends<'s>> {
    let mut wider = Vec::new();

    if let Some((from, to)) = moved.from.modules_that_differ(&moved.to) {
        let (old_call, old_key) = split_key(from);
        let (new_call, new_key) = split_key(to);
        if old_key == new_key {
            wider.push(Ends {
                from: old_call,
                to: new_call,
            });
        }
        if !old_key.is_empty() || !new_key.is_empty() {
            wider.push(Ends { from, to });
        }
    }
    if moved.from.resource.key == moved.to.resource.key {
        wider.push(Ends {
            from: moved.from.unkeyed,
            to: moved.to.unkeyed,
        });
    }
    wider
}

/// `module.a["x"]` as `module.a` and `["x"]`.
fn split_key(module: &str) -> (&str, &str) {
    let names = path::split(module).filter(|(segment, _)| matches!(segment, Segment::Name(_)));
    module.split_at(names.last().map_or(0, |(_, end)| end))
}
