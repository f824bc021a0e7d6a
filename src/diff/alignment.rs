//! Lining up the elements of three lists.
//!
//! Live is paired with each of the other two. What is then left of state and planned is paired
//! too, which finds the elements that were removed by hand and that apply would put back:
//!
//! ```text
//! state [a, b, c]    live [a, d]    planned [a, b, e]
//!
//! element   state   live   planned   spelled
//! a         0       0      0         [0]
//! d         -       1      -         [1]       added by hand
//! b         1       -      1         [+0]      removed by hand, and restored
//! e         -       -      2         [+1]      new in the code
//! c         2       -      -         [+2]      removed by hand, and from the code
//! ```

use super::pairing::Pairing;
use crate::model::{Sides, Slot, Value};

pub struct Alignment {
    /// The live elements in their order, and then those that live lacks.
    pub elements: Vec<Aligned>,
    /// Whether the state's order differs from live's.
    pub state_reordered: bool,
    /// Whether the planned order differs from live's.
    pub planned_reordered: bool,
    /// Whether the order drifted, and apply would bring back the state's.
    pub order_restored: bool,
}

/// Where one element is in each list.
pub struct Aligned {
    pub state: Option<u32>,
    /// Its live and planned positions.
    pub slot: Slot,
}

/// Works out which elements of the three lists are the same element.
pub fn align(lists: Sides<&[Value]>) -> Alignment {
    let to_planned = Pairing::of(lists.live, lists.planned);
    let to_state = Pairing::of(lists.live, lists.state);
    let mut elements = Vec::with_capacity(lists.live.len());

    let mut follows = None;
    for live in 0..lists.live.len() {
        let planned = to_planned.partner[live];
        elements.push(Aligned {
            state: to_state.partner[live],
            slot: Slot {
                live: Some(live as u32),
                planned,
                added: 0,
                follows,
            },
        });
        follows = planned.or(follows);
    }

    let planned_to_state = Pairing::of_leftovers(&to_planned, &to_state);
    let mut added = 0;
    for &planned in &to_planned.free_right {
        let state = planned_to_state.partner[planned as usize];
        elements.push(not_live(state, Some(planned), added));
        added += 1;
    }
    for &state in &planned_to_state.free_right {
        elements.push(not_live(Some(state), None, added));
        added += 1;
    }

    let state_reordered = to_state.is_reordered();
    Alignment {
        elements,
        state_reordered,
        planned_reordered: to_planned.is_reordered(),
        order_restored: state_reordered && !Pairing::of(lists.state, lists.planned).is_reordered(),
    }
}

/// An element that live lacks, of which `added` came before.
fn not_live(state: Option<u32>, planned: Option<u32>, added: u32) -> Aligned {
    Aligned {
        state,
        slot: Slot {
            live: None,
            planned,
            added,
            follows: None,
        },
    }
}
