//! The origin of a value that is not to be edited where it is: a default, or a downloaded module's.
//!
//! Such a row's origin is where `fix` would most likely make its edit, which is usually an input to
//! add to the module's call.

use super::{LocatedDifference, Origin};
use crate::hcl::arguments::as_block;
use crate::hcl::syntax::Block;
use crate::model::{Step, Value, text};
use crate::provider::schema::Schema;
use crate::trace::amendment::{Holder, Site};
use crate::trace::goal::{Goal, Insertion};
use crate::trace::locate::Located;
use crate::trace::node::{Node, Provenance, Trace};
use crate::trace::suggest::Hints;
use crate::trace::{Evaluator, Key};

/// What a resource's body, or a document in it, needs in order to give the live value.
pub struct Wanted<'s> {
    root: Trace<'s>,
    goal: Goal,
    /// How many steps of the goal's path the code has.
    followed: usize,
    pub is_left_out: bool,
}

impl<'s> Wanted<'s> {
    pub fn of(difference: LocatedDifference<'_, 's>) -> Option<Wanted<'s>> {
        let LocatedDifference {
            located,
            path,
            values,
        } = difference;
        let keys = located.keys.as_ref()?;
        if values.live.holds_secret() {
            return None;
        }

        let mut goal = match values.live {
            Value::Absent => Goal::remove(),
            live => Goal::set(live.clone().into_owned()),
        };

        // Each step that the code lacks wraps the value in a map or a list.
        for step in path[located.steps()..].iter().rev() {
            goal = match step {
                Step::Key(key) => goal.under(&[Key::name(key)]),
                Step::Index(_) => only_element(goal.least_value()),
            };
        }

        Some(Wanted {
            root: located.trail[0].clone(),
            goal: goal.under(keys),
            followed: keys.len(),
            is_left_out: is_left_out(located),
        })
    }

    /// The place in the user's files where an edit is most likely to give the live value.
    pub fn origin(&self, evaluator: &Evaluator<'s>, resource: &Block) -> Option<Origin> {
        let suggestions = evaluator.suggest(&self.root, &self.goal, Hints::default());
        let site = &*suggestions.first()?.amendments.first()?.site;
        let mut origin = evaluator.config.origin_at(site.span(), resource)?;

        match site {
            Site::Member {
                holder: Holder::Block(call),
                name,
            } if call.kind == "module" => {
                origin.module = call.labels.first().cloned();
                origin.add = Some(name.to_string());
            }
            // Any part of the live value may be a secret, and an origin is shown as it is.
            Site::Member { name, .. }
                if text::is_identifier(name) && !self.may_be_from_live(name) =>
            {
                origin.add = Some(name.to_string());
            }
            Site::Member { .. } => origin.missing_from = Some("the map".to_owned()),
            Site::Element { .. } => origin.missing_from = Some("the list".to_owned()),
            Site::Removed { item, .. } => return evaluator.config.origin_at(*item, resource),
            _ => {}
        }
        Some(origin)
    }

    /// Whether a key may have been made from the live value, and not from the code.
    fn may_be_from_live(&self, name: &str) -> bool {
        let live = self.goal.below(self.followed).least_value();
        live.json().to_lowercase().contains(&name.to_lowercase())
    }
}

/// The goal that gives a list this one element.
fn only_element(mut element: Value<'static>) -> Goal {
    if element.is_map() {
        element = as_block(&element, Schema::default());
    }
    Goal::insert(Insertion {
        is_alone: true,
        ..Insertion::at_end(element)
    })
}

/// Whether the value is a default, or null, or no block, because an input or a key was left out.
pub fn is_left_out(located: &Located) -> bool {
    let last = located.last();
    let is_fallback =
        |link: &Node| matches!(&link.provenance, Provenance::Chosen(choice) if choice.is_fallback);

    match &last.provenance {
        Provenance::Blocks(dynamics) => !dynamics.is_empty(),
        Provenance::Written(_) => false,
        _ => last.is_null() || last.chain().any(is_fallback),
    }
}
