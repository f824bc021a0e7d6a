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

/// What a report says of a reason.
struct Wording {
    meaning: &'static str,
    next_move: &'static str,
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
        self.wording().meaning
    }

    /// What to do about a row with this reason.
    pub fn next_move(self) -> &'static str {
        self.wording().next_move
    }

    fn wording(self) -> Wording {
        use Reason::*;
        match self {
            Differs => Wording {
                meaning: "the code sets another value than live has",
                next_move: "correct the code, or apply if the code is right",
            },
            Omitted => Wording {
                meaning: "live has it and the code does not, so apply would remove it",
                next_move: "add it to the code, or let apply remove it",
            },
            Respelled => Wording {
                meaning: "the code spells the live value another way",
                next_move: "use the API's spelling",
            },
            AlsoDrifted => Wording {
                meaning: "changed outside Terraform, and the code says a third thing",
                next_move: "correct the code, then settle the edit",
            },
            NotInState => Wording {
                meaning: "the code has it and the state does not",
                next_move: "import it, if it exists",
            },
            NotInCode => Wording {
                meaning: "the state has it and the code does not",
                next_move: "restore the code, or add a moved or removed block",
            },
            Edited => Wording {
                meaning: "changed outside Terraform, and apply would change it back",
                next_move: "put it in the code, or let apply revert it",
            },
            Deleted => Wording {
                meaning: "deleted outside Terraform",
                next_move: "create it again or take it out of the code",
            },
            StateStale => Wording {
                meaning: "changed outside Terraform, and apply leaves it alone",
                next_move: "check that the edit was meant, then refresh the state",
            },
            Ignored => Wording {
                meaning: "changed outside Terraform, and ignore_changes hides it",
                next_move: "check that its owner meant it",
            },
            Noise => Wording {
                meaning: "the API's own bookkeeping; nobody edited it",
                next_move: "nothing, or refresh the state",
            },
            Overwrites => Wording {
                meaning: "the code does not set it, so the provider's default would replace it",
                next_move: "declare the live value",
            },
            Fills => Wording {
                meaning: "live has no value, and the provider fills in its default",
                next_move: "declare the live value, or apply once",
            },
            DefaultTags => Wording {
                meaning: "only the provider's copy of the tags changes",
                next_move: "check the provider's default tags",
            },
            Empty => Wording {
                meaning: "the code does not set it, and one empty stands for another",
                next_move: "settle the other rows first",
            },
            Upstream => Wording {
                meaning: "it refers to something that changes",
                next_move: "fix the cause",
            },
            Replaced => Wording {
                meaning: "unknown because its resource is replaced",
                next_move: "fix the cause",
            },
            Recomputed => Wording {
                meaning: "the provider works it out again on an update",
                next_move: "fix the cause",
            },
            Tainted => Wording {
                meaning: "the object is marked as tainted",
                next_move: "untaint it, or let apply replace it",
            },
            ReplaceTriggered => Wording {
                meaning: "replace_triggered_by names something that changes",
                next_move: "fix the cause",
            },
            ReplaceRequested => Wording {
                meaning: "the plan was made with -replace",
                next_move: "plan again without -replace, or apply",
            },
            Deposed => Wording {
                meaning: "left behind by a failed replacement",
                next_move: "apply, to destroy the leftover",
            },
            Import => Wording {
                meaning: "an import block adopts it",
                next_move: "apply, once its other rows are gone",
            },
            Move => Wording {
                meaning: "its address changes",
                next_move: "apply, to update the state",
            },
            Forget => Wording {
                meaning: "it leaves the state, and the object stays",
                next_move: "apply, to update the state",
            },
            DeferredRead => Wording {
                meaning: "this data source can only be read during apply",
                next_move: "settle what it depends on",
            },
            Output => Wording {
                meaning: "the output's value changes",
                next_move: "apply, to update the state",
            },
            Sensitivity => Wording {
                meaning: "only its sensitivity mark changes",
                next_move: "apply, to update the state",
            },
            Deferred => Wording {
                meaning: "Terraform put off planning it",
                next_move: "apply, then plan again",
            },
            Action => Wording {
                meaning: "apply would invoke this action",
                next_move: "check that it should run",
            },
            Unexplained => Wording {
                meaning: "Terraform plans a change, but no value shows why",
                next_move: "read the plan's own text",
            },
        }
    }
}
