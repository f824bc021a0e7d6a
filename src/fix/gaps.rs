//! Every way in which a resource's code falls short of its target.
//!
//! Most gaps are nobody's concern: an argument that the provider fills in, or one that is not known. They matter
//! because an edit must not open a new one. The others are what rows ask to have closed.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::target::{RowNumber, Target};
use crate::trace::goal::Goal;
use crate::trace::node::{Provenance, Trace};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum GapKind {
    /// The code leaves a scalar out, or has null for it.
    Unset,
    /// The code gives another value.
    Differs,
    /// A list lacks an element.
    Missing,
    /// The code has a key or an element that the target has not.
    Extra,
    /// A list is in another order. `is_rearranged` says that rows add to the list or take from it, so that its order may not hold.
    Order { is_rearranged: bool },
    /// The code gives a collection, or some of it, in a way that is not known.
    Unknown,
    /// `count` or `for_each` leaves the resource out.
    NoInstance,
}

pub struct Gap<'s> {
    pub kind: GapKind,
    /// The numbers of the target's part.
    pub numbers: Range<usize>,
    /// A hash that stays the same for as long as the gap is open.
    pub place: u64,
    /// A hash that stays the same for as long as the code gives the same wrong value.
    pub state: u64,
    /// The code's value, or the nearest one that holds the place.
    pub node: Trace<'s>,
    pub request: Option<Request<'s>>,
}

impl Gap<'_> {
    /// Whether a row asks for an argument that a block of the code leaves out, or sets to null.
    pub fn is_unset_argument(&self) -> bool {
        let holder = self.request.as_ref().and_then(|request| {
            let (_, path) = request.goals.first()?.path.split_last()?;
            request.root.descendant(path)
        });

        self.kind == GapKind::Unset
            && holder.is_some_and(|holder| matches!(holder.provenance, Provenance::Body(..)))
    }
}

/// What rows ask of a gap.
pub struct Request<'s> {
    pub rows: Vec<RowNumber>,
    /// The resource's body, or a document in it.
    pub root: Trace<'s>,
    /// Any of them closes the gap. The best is first.
    pub goals: Vec<Goal>,
    /// Whether the rows may be cleared without it, as when the provider has a default for a new block's field.
    pub is_optional: bool,
    /// Whether the code gives neither the live value nor the planned one.
    pub is_stale: bool,
    /// Whether it has no goals yet, because its list is to be put in order first.
    pub awaits_order: bool,
    /// Whether a list of objects is written as blocks here.
    pub uses_blocks: bool,
    /// The planned string, which tells what the interpolations that are not known hold.
    pub planned_text: Option<String>,
    /// The key, if this is one entry of a map such as `tags`.
    pub entry: Option<Rc<str>>,
}

impl<'s> Request<'s> {
    pub fn new(rows: Vec<RowNumber>, root: Trace<'s>, goals: Vec<Goal>) -> Request<'s> {
        Request {
            rows,
            root,
            goals,
            is_optional: false,
            is_stale: false,
            awaits_order: false,
            uses_blocks: false,
            planned_text: None,
            entry: None,
        }
    }
}

/// The gaps of one resource instance.
pub struct Gaps<'s> {
    pub body: Trace<'s>,
    pub open: Vec<Gap<'s>>,
    /// What the code gives for each part that a row asks for, by the part's number.
    pub given: FxHashMap<usize, Trace<'s>>,
}

impl<'s> Gaps<'s> {
    pub fn none(body: Trace<'s>) -> Gaps<'s> {
        Gaps {
            body,
            open: Vec::new(),
            given: FxHashMap::default(),
        }
    }

    /// Moves the gaps out, and leaves none.
    pub fn take(&mut self) -> Gaps<'s> {
        let none = Gaps::none(self.body.clone());
        std::mem::replace(self, none)
    }

    /// The one gap of an instance that the code no longer has.
    pub fn of_missing_instance(
        body: Trace<'s>,
        target: &Target,
        row: RowNumber,
        repetition: Trace<'s>,
        goals: Vec<Goal>,
    ) -> Gaps<'s> {
        let gap = Gap {
            kind: GapKind::NoInstance,
            numbers: target.numbers.clone(),
            place: 0,
            state: 0,
            node: repetition.clone(),
            request: Some(Request::new(vec![row], repetition, goals)),
        };
        Gaps {
            open: vec![gap],
            ..Gaps::none(body)
        }
    }
}
