//! Whether a part of a resource is written as blocks or as a value.

use crate::fix::target::{Target, TargetShape};
use crate::hcl::arguments;
use crate::model::Value;
use crate::provider::schema::Schema;
use crate::trace::node::{Provenance, Trace};

/// How the part of the resource at hand is written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WrittenAs {
    /// As blocks, or as a plain argument of a block, which may be left out.
    Blocks,
    Values,
    Document,
}

impl WrittenAs {
    /// The syntax of a member, which the code has as `written`. Without a schema, the code or the plan shows it.
    pub fn of_member(self, about: Schema, written: Option<&Trace>, target: &Target) -> WrittenAs {
        if self != WrittenAs::Blocks {
            return self;
        }

        let is_blocks = match (&target.shape, written) {
            (TargetShape::Scalar { .. } | TargetShape::Document(_), _) => true,
            _ if about.is_known() => about.takes_blocks(),
            (_, Some(written)) if is_written_as_blocks(written) => true,
            // JSON may write a single block without its array.
            (TargetShape::List(_), Some(written)) => written.members().is_some(),
            (TargetShape::List(list), None) => !list.is_null,
            (TargetShape::Map(_), _) => false,
        };

        if is_blocks {
            WrittenAs::Blocks
        } else {
            WrittenAs::Values
        }
    }

    /// What to add for `element` to the list that the code has as `written`, if it can be written at all.
    pub fn new_element(
        self,
        list: Schema,
        written: Option<&Trace>,
        element: &Target,
    ) -> Option<Value<'static>> {
        let value = element.corrected_value();
        if self != WrittenAs::Blocks || !value.is_map() {
            return Some(arguments::as_argument(&value, list.element()));
        }

        let may_be_argument = list.takes_blocks() && !list.is_block();
        if may_be_argument && written.is_some_and(|written| !is_written_as_blocks(written)) {
            return Some(arguments::as_block_in_argument(&value));
        }

        let body = arguments::as_block(&value, list.element());
        arguments::can_be_block(&body, list.element()).then_some(body)
    }
}

fn is_written_as_blocks(written: &Trace) -> bool {
    matches!(written.provenance, Provenance::Blocks(_))
}
