//! `ignore_changes` entries, for the rows that were decided `ignore`.
//!
//! An entry belongs to a resource block, and so covers every instance, module call and environment
//! that has the block. `reach` says which those are, and refuses an entry that would hide one of
//! their rows. `edits` writes the others.

mod edits;
mod reach;

use std::collections::BTreeMap;

pub use reach::EntryReach;

use super::by_hand::ByHand;
use super::editor::Editor;
use super::proposal::{FixKind, Proposal, RowFix, WithheldRow};
use super::withheld::Withheld;
use crate::hcl::syntax::{Block, Span};
use crate::triage::Row;

/// The rows that were decided `ignore`, by their resource block.
#[derive(Default)]
pub struct RowsToIgnore<'s>(BTreeMap<Span, BlockRows<'s>>);

struct BlockRows<'s> {
    resource: &'s Block,
    rows: Vec<Row>,
}

impl<'s> RowsToIgnore<'s> {
    pub fn add(&mut self, resource: &'s Block, row: Row) {
        let block = self.0.entry(resource.span).or_insert(BlockRows {
            resource,
            rows: Vec::new(),
        });
        block.rows.push(row);
    }

    /// Gives each row a fix in the proposal, or withholds it there.
    pub fn add_entries(&self, reach: &EntryReach, editor: &mut Editor, proposal: &mut Proposal) {
        for block in self.0.values() {
            block.add_entries(reach, editor, proposal);
        }
    }
}

impl BlockRows<'_> {
    fn add_entries(&self, reach: &EntryReach, editor: &mut Editor, proposal: &mut Proposal) {
        let users = reach.users_of(self.resource);

        let mut rows = Vec::new();
        for row in &self.rows {
            let obstacle = if row.is_read_only() {
                Some(Withheld::ReadOnly)
            } else {
                users.obstacle_to_ignoring(row)
            };
            match obstacle {
                Some(why) => proposal.remaining.push(WithheldRow {
                    row: row.clone(),
                    why,
                    by_hand: None,
                }),
                None => rows.push(row),
            }
        }

        match edits::add_entries(editor, self.resource, &rows) {
            Ok(edits) => {
                let edits = proposal.add_edits(edits);
                let remarks = users.also_covered(&rows);
                for row in rows {
                    proposal.fixes.push(RowFix {
                        row: row.clone(),
                        kind: FixKind::Ignore {
                            remark: remarks.get(&row.ignore_entry()).cloned(),
                        },
                        edits: edits.clone(),
                    });
                }
            }
            Err(why) => {
                for row in rows {
                    // The row's place is where its value is set, which is no place for the entry.
                    let by_hand = ByHand {
                        place: None,
                        code: format!("ignore_changes = [{}]", row.ignore_entry()),
                    };
                    proposal.remaining.push(WithheldRow {
                        row: row.clone(),
                        why: why.clone(),
                        by_hand: Some(by_hand),
                    });
                }
            }
        }
    }
}
