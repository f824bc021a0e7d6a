//! What the other stacks of a folder want, so that an edit which all of them need can be made.
//!
//! Say dev and prod share the line `size = 1`, and the edit for dev makes it 2:
//!
//! ```text
//! prod's live size   prod's row                    the edit
//! 2                  is one that fix would edit    is made
//! 2                  is decided `revert`           is withheld
//! 1 or 3                                           is withheld
//! ```

use rustc_hash::{FxHashMap, FxHashSet};

use super::gaps::{Gap, GapKind, Gaps};
use super::harm::Harm;
use super::target::Target;
use crate::config::Environment;
use crate::provider::schema::Schema;
use crate::trace::node::Trace;

/// Another declared stack of the folder, whose plan is at hand.
pub struct Sibling {
    pub(super) environment: Environment,
    /// What each resource that has rows to fix is to be, by address.
    pub(super) targets: FxHashMap<String, (Target, Schema)>,
}

impl Sibling {
    /// Whether all that changes in one of its resources comes to the live value that a row asks for.
    pub(super) fn wants<'s>(&self, address: &str, old: &Trace<'s>, new: &Trace<'s>) -> bool {
        let Some((target, schema)) = self.targets.get(address) else {
            return false;
        };
        let before = Gaps::between(old.clone(), target, *schema);
        let after = Gaps::between(new.clone(), target, *schema);

        // No search follows up on this stack's rows, so a step on the way to a value will not do.
        let old_states = FxHashSet::from_iter(before.open.iter().map(|gap| gap.state));
        let mut opened = after
            .open
            .iter()
            .filter(|gap| !old_states.contains(&gap.state));
        opened.all(may_stay_open) && Harm::between(address, &before, &after).is_none()
    }
}

/// Whether it is a field of a new block that the provider fills in.
fn may_stay_open(gap: &Gap) -> bool {
    matches!(gap.kind, GapKind::Unset | GapKind::Missing)
        && gap
            .request
            .as_ref()
            .is_none_or(|request| request.is_optional)
}
