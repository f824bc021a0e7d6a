//! What a row is to a pull request.

use crate::model::words;

words! {
    /// The part of a pull request's report that a row belongs in, worst first.
    pub enum Part {
        /// A replacement or a destroy. It fails unless it is accepted with a note.
        Destroys,
        /// It was there before, and this apply would also undo it. It fails unless decided `revert`.
        AlsoUndone,
        /// What the pull request asks for. It passes, and is no mistake.
        ThisChange,
        /// It was there before, and apply keeps the live value. It passes.
        LeftAlone,
    }

    /// What shows that a row was there before the pull request.
    pub enum Precedent {
        /// The refresh found the live value changed.
        Drifted,
        /// The record has a line for it.
        Recorded,
        /// The base commit's record has a line for it, which the pull request takes out.
        RecordedAtBase,
        /// The base commit's code gave the same planned value.
        SameAtBase,
        /// Some part of the live value is not the base commit's, and the pull request does not change it.
        PartlyAtBase,
        /// The value is a secret, and its object has been written in a way that the provider does not show.
        WrittenUnseen,
        /// What the base commit's code gave cannot be worked out, and apply would undo an older
        /// difference elsewhere in the object.
        UnknownAtBase,
    }
}

impl Precedent {
    /// Why the row does not pass as the pull request's own, for a reader.
    pub fn meaning(self) -> &'static str {
        match self {
            Precedent::Drifted => "it was changed outside Terraform",
            Precedent::Recorded => "the record already has it",
            Precedent::RecordedAtBase => "the base commit's record has it",
            Precedent::SameAtBase => "the base commit's code gives the same value",
            Precedent::PartlyAtBase => "part of the live value is in neither commit's code",
            Precedent::WrittenUnseen => {
                "someone has written the object since, and may have changed this secret"
            }
            Precedent::UnknownAtBase => {
                "the object was edited, and the base commit's value cannot be worked out"
            }
        }
    }

    /// The meaning, after a word on how sure it is.
    pub(crate) fn remark(self) -> String {
        let lead = match self {
            Precedent::UnknownAtBase | Precedent::WrittenUnseen => "may not be from this change",
            _ => "not from this change",
        };
        format!("{lead}: {}", self.meaning())
    }
}
