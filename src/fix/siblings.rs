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
    /// The harm of a change in one of its resources. There is none if all that changes comes to
    /// the live value that a row asks for.
    pub(super) fn harm<'s>(
        &self,
        address: &str,
        old: &Trace<'s>,
        new: &Trace<'s>,
    ) -> Option<Harm<'s>> {
        let any_change = || Harm::of_any_change(address, Some(old), Some(new));
        let Some((target, schema)) = self.targets.get(address) else {
            return Some(any_change());
        };
        let before = Gaps::between(old.clone(), target, *schema);
        let after = Gaps::between(new.clone(), target, *schema);

        // No search follows up on this stack's rows, so a step on the way to a value will not do.
        let old_states = FxHashSet::from_iter(before.open.iter().map(|gap| gap.state));
        let mut unwanted = Vec::from_iter(&after.open);
        unwanted.retain(|gap| !old_states.contains(&gap.state) && !may_stay_open(gap));
        if unwanted.is_empty() {
            return Harm::between(address, &before, &after);
        }

        // Only the edits behind these values are to blame, and not the others of the resource.
        unwanted.retain(|gap| !matches!(gap.kind, GapKind::Unset | GapKind::Missing));
        Some(Harm {
            changed: unwanted.iter().map(|gap| gap.node.clone()).collect(),
            ..any_change()
        })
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
