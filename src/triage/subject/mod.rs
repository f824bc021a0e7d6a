//! What a decision on a row is about: one live object, one element of it, and the expression
//! behind any value that is not known yet.
//!
//! Every digest here is stored in `triage.tsv`. A change to one voids people's decisions.

mod element;
mod expression;
mod fingerprint;
mod inputs;
mod object;
mod speller;

use std::fmt;
use std::sync::Arc;

pub use element::{Element, Elements};
pub use expression::Expressions;
pub use fingerprint::Fingerprint;
pub use inputs::DataSources;
pub use object::{LiveObjects, ObjectId};

use crate::model::{Sides, Value, text};

/// What a decision on one row is about. Only the record needs it, so a triage without one has none.
#[derive(Clone, Debug, Default)]
pub struct Subject {
    pub object: ObjectId,
    pub element: Element,
    /// What the code says, where the planned value is unknown.
    pub expression: Option<Fingerprint>,
    /// An unknown value that is nobody's effect, such as `uuid()`. It needs its own decision.
    pub stands_alone: bool,
    /// Its `revert` was merged with an earlier change than the pull request at hand.
    pub has_merged_revert: bool,
    /// It is in no plan any more, and comes from a line whose `revert` is yet to be carried out.
    pub is_stored_edit: bool,
    /// All of an object that is to be created or read, of which the row shows only the name.
    pub contents: Option<ObjectDigest>,
    /// Where the row hides something: the same row as it may have been recorded before that. The
    /// first hides what Terraform marks, and the second nothing.
    pub less_hidden: Vec<LessHidden>,
    /// The object that `contents` is of.
    pub new_object: Option<NewObject>,
}

/// The digest of all of an object that is to be created or read.
#[derive(Clone, Debug)]
pub struct ObjectDigest {
    pub digest: String,
    /// Whether some of the object is hidden, and so is not in the digest.
    pub hides: bool,
}

impl ObjectDigest {
    pub fn of(object: &Value, hides: bool) -> ObjectDigest {
        ObjectDigest {
            digest: text::digest(&object.without_empties().json()),
            hides,
        }
    }
}

/// Values that may hold secrets. They are only ever compared with what a record already holds.
#[derive(Clone)]
pub struct LessHidden {
    pub values: Sides<Value<'static>>,
    pub contents: Option<ObjectDigest>,
}

impl fmt::Debug for LessHidden {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("LessHidden")
    }
}

/// An object that is to be created or read. Only what Terraform marks is hidden in it, so it is only
/// ever compared, and never printed.
#[derive(Clone)]
pub struct NewObject(pub Arc<Value<'static>>);

impl fmt::Debug for NewObject {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("NewObject")
    }
}
