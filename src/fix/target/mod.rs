//! What a resource is to be: the planned value, with the live one wherever a row asks for it.
//!
//! ```text
//! planned   { delay = 5,  name = "a", tags = { Team = "x" } }
//! live      { delay = 15, name = "b", tags = { Team = "x" } }
//! target    { delay = 15, name = "a", tags = { Team = "x" } }    if only delay's row is to be fixed
//! ```

mod build;

use std::ops::Range;

use super::spelling::ScalarReplacement;
use crate::diff::LeafKind;
use crate::model::{Step, Value};

/// A row's position among those that are to be fixed.
pub type RowNumber = usize;

/// One row's live value, and where it belongs.
#[derive(Clone)]
pub struct Correction<'a> {
    pub row: RowNumber,
    pub path: Vec<Step<'a>>,
    pub kind: LeafKind,
    pub live: Value<'a>,
}

/// What one value of a resource is to be, with the rows that ask for that.
pub struct Target {
    /// Its own number and those of all its parts, which tell them from any others in the resource.
    pub numbers: Range<usize>,
    /// The row that asks for this value, or for one that holds it.
    pub row: Option<RowNumber>,
    /// The rows that ask for this value or for any part of it.
    pub rows: Vec<RowNumber>,
    pub shape: TargetShape,
}

pub enum TargetShape {
    /// `planned` is nothing in an element that the plan lacks.
    Scalar {
        value: Value<'static>,
        planned: Option<Value<'static>>,
    },
    /// Sorted by key.
    Map(Vec<(String, Target)>),
    List(TargetList),
    Document(Box<TargetDocument>),
}

#[derive(Default)]
pub struct TargetList {
    pub elements: Vec<TargetElement>,
    /// The planned elements that are to go.
    pub dropped: Vec<(RowNumber, Value<'static>)>,
    /// The row that asks for this order.
    pub order: Option<RowNumber>,
    /// Whether it is planned as null, which an argument can be and blocks cannot.
    pub is_null: bool,
}

pub struct TargetElement {
    pub target: Target,
    /// Nothing for one that the plan lacks.
    pub planned: Option<Value<'static>>,
}

/// JSON text that differs in more than its spelling.
pub struct TargetDocument {
    pub live: Value<'static>,
    pub planned: Value<'static>,
    pub content: Target,
    /// All the differences, if they are between scalars, or else none.
    pub replacements: Vec<ScalarReplacement>,
}

impl Target {
    /// The whole of it, as a plain value.
    pub fn value(&self) -> Value<'static> {
        self.parts(&|_| true)
    }

    /// Only the parts that rows ask for. The rest may be the provider's own, or secret.
    pub fn corrected_value(&self) -> Value<'static> {
        self.parts(&|part| !part.rows.is_empty())
    }

    /// Its value, with only the members and elements that `counts` accepts.
    fn parts(&self, counts: &impl Fn(&Target) -> bool) -> Value<'static> {
        match &self.shape {
            TargetShape::Scalar { value, .. } => value.clone(),
            TargetShape::Document(document) => document.live.clone(),

            TargetShape::List(list) => {
                let targets = list.elements.iter().map(|element| &element.target);
                let counted = targets.filter(|target| counts(target));
                Value::List(counted.map(|target| target.parts(counts)).collect())
            }

            TargetShape::Map(members) => {
                let mut values = Vec::new();
                for (name, member) in members.iter().filter(|(_, member)| counts(member)) {
                    let value = member.parts(counts);
                    if value != Value::Absent {
                        values.push((name.clone().into(), value));
                    }
                }
                Value::Map(values)
            }
        }
    }
}
