//! `moved` blocks, for the objects that are certain to have only a new address.
//!
//! `object` says whether a move may be written at all, `width` whether one block can move a whole
//! resource or module, and `writer` where the block goes.

mod object;
mod width;
mod writer;

use rustc_hash::FxHashMap;

use self::object::Move;
use self::writer::{BlockWriter, block_text};
use super::Options;
use super::by_hand::ByHand;
use super::environments::Links;
use super::proposal::{FixKind, Proposal, RowFix, WithheldRow};
use super::withheld::Withheld;
use crate::config::Config;
use crate::plan::Plan;
use crate::triage::classify::RawRow;
use crate::triage::{Impact, ResourceRows, Row};

/// The objects that are diagnosed as renamed.
#[derive(Default)]
pub struct Moves<'s> {
    all: Vec<Move<'s>>,
    by_old_address: FxHashMap<&'s str, usize>,
}

impl<'s> Moves<'s> {
    /// Adds a row that is diagnosed as renamed: the one that destroys an object, or the one that creates it.
    pub fn add(&mut self, found: &'s ResourceRows, raw: &'s RawRow, row: Row) {
        let Some(finding) = &raw.finding else { return };
        let (from, to) = match row.impact {
            Impact::Destroy => (found.address, &*finding.others[0]),
            _ => (&*finding.others[0], found.address),
        };

        let position = *self.by_old_address.entry(from).or_insert(self.all.len());
        if position == self.all.len() {
            self.all.push(Move::new(from, to));
        }

        let action_reason = found
            .resource
            .map(|resource| &*resource.change.uncommon().action_reason);
        let moved = &mut self.all[position];
        moved.is_certain &= finding.is_certain;
        moved.lost_its_module |= action_reason == Some("delete_because_no_module");
        moved.rows.push(row);
    }

    /// Gives each move's rows a fix in the proposal, or withholds them there.
    pub fn add_blocks(
        &self,
        plan: &Plan,
        config: &Config,
        links: &Links,
        options: &Options,
        proposal: &mut Proposal,
    ) {
        let mut wanted = Vec::new();
        for moved in &self.all {
            match moved.check(options) {
                Ok(()) => wanted.push(moved),
                Err(why) => withhold(moved, &why, proposal),
            }
        }
        if wanted.is_empty() {
            return;
        }

        let mut writer = BlockWriter::new(plan, config, links, options, &wanted);
        for moved in wanted {
            match writer.edit_for(moved, proposal) {
                Ok(edit) => add_fixes(moved, edit, proposal),
                Err(why) => withhold(moved, &why, proposal),
            }
        }
    }
}

fn add_fixes(moved: &Move, edit: usize, proposal: &mut Proposal) {
    for row in &moved.rows {
        proposal.fixes.push(RowFix {
            row: row.clone(),
            kind: FixKind::Move,
            edits: vec![edit],
        });
    }
}

fn withhold(moved: &Move, why: &Withheld, proposal: &mut Proposal) {
    for row in &moved.rows {
        proposal.remaining.push(WithheldRow {
            row: row.clone(),
            why: why.clone(),
            by_hand: block_by_hand(row, why).map(|block| ByHand::at_origin(row, block)),
        });
    }
}

/// The block that a person could write. It is shown once, with the row that destroys the object.
fn block_by_hand(row: &Row, why: &Withheld) -> Option<String> {
    let is_unwanted = matches!(why, Withheld::Decided(_) | Withheld::MovedAlready);
    if row.impact != Impact::Destroy || is_unwanted {
        return None;
    }

    let to = row.related().first()?;
    Some(block_text(&row.address, to))
}
