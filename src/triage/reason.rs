//! What apply does about a row, and why the row exists.

use crate::model::words;

words! {
    /// What apply does about a row, worst first.
    pub enum Impact {
        /// The row forces a replacement.
        Replace,
        /// The object is destroyed.
        Destroy,
        /// An object is created.
        Create,
        /// The object is changed.
        Update,
        /// The row follows from another one.
        Effect,
        /// Only the state changes.
        State,
        /// Apply leaves it alone.
        None,
    }

    /// Why a row exists, broadly.
    pub enum Class {
        /// The code says something other than what is live.
        ConstructMistake,
        /// Someone changed the object outside Terraform.
        OutOfBand,
        /// The code is silent, so the provider chose.
        ProviderDefault,
        /// The value is known only after apply.
        Computed,
        /// Bookkeeping, and replacements that no attribute forces.
        Other,
    }

    /// Why a row exists, exactly. Each reason belongs to one [`Class`].
    #[allow(missing_docs, reason = "`meaning` describes each")]
    pub enum Reason {
        Differs, Omitted, Respelled, AlsoDrifted, NotInState, NotInCode,
        Edited, Deleted, StateStale, Ignored, Noise,
        Overwrites, Fills, DefaultTags, Empty,
        Upstream, Replaced, Recomputed,
        Tainted, ReplaceTriggered, ReplaceRequested, Deposed, Import, Move, Forget, DeferredRead,
        Output, Sensitivity, Deferred, Action, Unexplained,
    }





}

impl Impact {
    /// Whether the live object is lost.
    pub(crate) fn destroys(self) -> bool {
        matches!(self, Impact::Replace | Impact::Destroy)
    }

    /// Whether an object comes or goes.
    pub(crate) fn creates_or_destroys(self) -> bool {
        self.destroys() || self == Impact::Create
    }

    /// Whether the row is a reason of its own for apply to touch the object.
    pub(crate) fn changes_the_object(self) -> bool {
        self.creates_or_destroys() || self == Impact::Update
    }

    /// Whether apply writes to the object, for this row or for the one that it follows from.
    pub(crate) fn writes_to_the_object(self) -> bool {
        self.changes_the_object() || self == Impact::Effect
    }
}

impl Reason {
    /// The class that this reason belongs to.
    pub fn class(self) -> Class {
        use Reason::*;
        match self {
            Differs | Omitted | Respelled | AlsoDrifted | NotInState | NotInCode => {
                Class::ConstructMistake
            }
            Edited | Deleted | StateStale | Ignored | Noise => Class::OutOfBand,
            Overwrites | Fills | DefaultTags | Empty => Class::ProviderDefault,
            Upstream | Replaced | Recomputed => Class::Computed,
            _ => Class::Other,
        }
    }

    /// The evidence behind this reason, in one line.
    pub fn meaning(self) -> &'static str {
        self.wording().0
    }

    /// What to do about a row with this reason.
    pub fn next_move(self) -> &'static str {
        self.wording().1
    }

    fn wording(self) -> (&'static str, &'static str) {
        use Reason::*;
        match self {
            Differs => (
                "the code sets another value than live has",
                "correct the code, or apply if the code is right",
            ),
            Omitted => (
                "live has it and the code does not, so apply would remove it",
                "add it to the code, or let apply remove it",
            ),
            Respelled => (
                "the code spells the live value another way",
                "use the API's spelling",
            ),
            AlsoDrifted => (
                "changed outside Terraform, and the code says a third thing",
                "correct the code, then settle the edit",
            ),
            NotInState => (
                "the code has it and the state does not",
                "import it, if it exists",
            ),
            NotInCode => (
                "the state has it and the code does not",
                "restore the code, or add a moved or removed block",
            ),
            Edited => (
                "changed outside Terraform, and apply would change it back",
                "put it in the code, or let apply revert it",
            ),
            Deleted => (
                "deleted outside Terraform",
                "create it again or take it out of the code",
            ),
            StateStale => (
                "changed outside Terraform, and apply leaves it alone",
                "check that the edit was meant, then refresh the state",
            ),
            Ignored => (
                "changed outside Terraform, and ignore_changes hides it",
                "check that its owner meant it",
            ),
            Noise => (
                "the API's own bookkeeping; nobody edited it",
                "nothing, or refresh the state",
            ),
            Overwrites => (
                "the code does not set it, so the provider's default would replace it",
                "declare the live value",
            ),
            Fills => (
                "live has no value, and the provider fills in its default",
                "declare the live value, or apply once",
            ),
            DefaultTags => (
                "only the provider's copy of the tags changes",
                "check the provider's default tags",
            ),
            Empty => (
                "the code does not set it, and one empty stands for another",
                "settle the other rows first",
            ),
            Upstream => ("it refers to something that changes", "fix the cause"),
            Replaced => ("unknown because its resource is replaced", "fix the cause"),
            Recomputed => (
                "the provider works it out again on an update",
                "fix the cause",
            ),
            Tainted => (
                "the object is marked as tainted",
                "untaint it, or let apply replace it",
            ),
            ReplaceTriggered => (
                "replace_triggered_by names something that changes",
                "fix the cause",
            ),
            ReplaceRequested => (
                "the plan was made with -replace",
                "plan again without -replace, or apply",
            ),
            Deposed => (
                "left behind by a failed replacement",
                "apply, to destroy the leftover",
            ),
            Import => (
                "an import block adopts it",
                "apply, once its other rows are gone",
            ),
            Move => ("its address changes", "apply, to update the state"),
            Forget => (
                "it leaves the state, and the object stays",
                "apply, to update the state",
            ),
            DeferredRead => (
                "this data source can only be read during apply",
                "settle what it depends on",
            ),
            Output => ("the output's value changes", "apply, to update the state"),
            Sensitivity => (
                "only its sensitivity mark changes",
                "apply, to update the state",
            ),
            Deferred => ("Terraform put off planning it", "apply, then plan again"),
            Action => ("apply would invoke this action", "check that it should run"),
            Unexplained => (
                "Terraform plans a change, but no value shows why",
                "read the plan's own text",
            ),
        }
    }
}
