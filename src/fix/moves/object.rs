//! One object that has a new address, and whether its rows allow a `moved` block.

use crate::fix::Options;
use crate::fix::intent::last_decision;
use crate::fix::withheld::Withheld;
use crate::model::path::{self, Segment};
use crate::model::{Address, text};
use crate::triage::{Decision, Row};

pub struct Move<'s> {
    pub from: Address<'s>,
    pub to: Address<'s>,
    /// Whether the diagnosis is sure that the two are one object.
    pub is_certain: bool,
    /// Whether the plan says that the old address's module instance is gone.
    pub lost_its_module: bool,
    /// The row that destroys it, and the one that creates it.
    pub rows: Vec<Row>,
}

impl<'s> Move<'s> {
    pub fn new(from: &'s str, to: &'s str) -> Move<'s> {
        Move {
            from: Address::parse(from),
            to: Address::parse(to),
            is_certain: true,
            lost_its_module: false,
            rows: Vec::new(),
        }
    }

    pub fn is_decided_code(&self) -> bool {
        let mut rows = self.rows.iter();
        rows.any(|row| row.decision() == Some(Decision::Code))
    }

    /// Checks that the move is wanted and sure, and that its addresses can be written.
    pub fn check(&self, options: &Options) -> Result<(), Withheld> {
        for row in &self.rows {
            if let Some(why) = options.undone.get(&row.key()) {
                return Err(why.clone());
            }
            if let Some(decision) = last_decision(row)
                && decision != Decision::Code
            {
                return Err(Withheld::Decided(decision));
            }
        }

        // A row shows another address than the plan has only if part of that is hidden.
        let addresses = [self.from.resource.address, self.to.resource.address];
        if !self
            .rows
            .iter()
            .all(|row| addresses.contains(&&*row.address))
        {
            return Err(Withheld::SecretKey);
        }
        if !addresses.into_iter().all(is_plain_address) {
            return Err(Withheld::DoesNotFit(
                "an address would not be read as it is written".into(),
            ));
        }

        let has_both_rows = self.rows.len() == 2;
        if has_both_rows && (self.is_certain || self.is_decided_code()) {
            Ok(())
        } else {
            Err(Withheld::UnsureMove)
        }
    }
}

/// Whether an address from the plan can go into the code as it is.
fn is_plain_address(address: &str) -> bool {
    let segments = path::segments(address);
    let is_plain = |segment: &Segment| match segment {
        Segment::Name(name) => text::is_identifier(name),
        Segment::Added(_) => false,
        Segment::Key(_) | Segment::Index(_) => true,
    };
    segments.iter().all(is_plain) && path::spell(&segments) == address
}
