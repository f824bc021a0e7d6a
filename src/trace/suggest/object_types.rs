//! Giving a variable's type an attribute, where a new key would otherwise be dropped on the way.
//!
//! To give one entry of `var.teams` a `ttl`, where the type is `map(object({ name = string }))`:
//!
//! ```text
//! terraform.tfvars    pay = { name = "pay", ttl = 600 }
//! variables.tf        map(object({ name = string, ttl = optional(number) }))
//! ```

use super::{Rank, Suggester, Suggestion};
use crate::files::folder_of;
use crate::hcl::syntax::{Expr, ExprKind, Span};
use crate::model::text;
use crate::trace::Key;
use crate::trace::amendment::{Holder, OptionalAttribute, Site};
use crate::trace::goal::Goal;
use crate::trace::node::{Hop, Node, Provenance};

/// An object type that lacks an attribute.
struct Lacking<'s> {
    /// The `{…}` of `object({…})`.
    attributes: &'s Expr,
    /// The position in a goal's path of the attribute's name.
    step: usize,
}

impl<'s> Suggester<'_, 's> {
    /// If `node` is a variable whose type has no room for the goal, the amendment that makes room.
    pub(super) fn new_type_attribute(
        &self,
        node: &Node<'s>,
        goal: &Goal,
    ) -> Option<Suggestion<'s>> {
        let Provenance::Through(Some(hop), _) = &node.provenance else {
            return None;
        };
        self.hints.resource?;
        if hop.root != "var" || !self.is_own(hop.span) || node.descendant(&goal.path).is_some() {
            return None;
        }

        let Lacking { attributes, step } = lacking(self.type_of(hop)?, &goal.path)?;
        let Key::Name(name) = &goal.path[step] else {
            return None;
        };
        if !text::is_identifier(name) || !self.is_native(attributes.span) {
            return None;
        }

        let value = goal.below(step + 1).least_value();
        let site = Site::TypeAttribute {
            holder: Holder::Collection(attributes),
            name: name.clone(),
        };
        let goal = OptionalAttribute::goal_for_type_of(&value)?;
        self.amend(site, goal, Rank::InPlace).pop()
    }

    /// The type of the variable that `hop` names, which is declared in the folder where it is used.
    fn type_of(&self, hop: &Hop) -> Option<&'s Expr> {
        let config = self.evaluator.config;
        let folder = |span: Span| config.file(span).map(|file| folder_of(&file.path));

        let modules = config.modules().iter();
        let mut declarations = modules.filter_map(|module| module.variables.get(hop.name));
        let own = declarations.find(|declaration| folder(declaration.span) == folder(hop.span))?;
        own.body.get("type")
    }
}

/// Follows `path` into a type, to the first object that lacks the attribute which the path names.
fn lacking<'s>(mut constraint: &'s Expr, path: &[Key]) -> Option<Lacking<'s>> {
    let mut step = 0;
    loop {
        let ExprKind::Call(constructor, arguments) = &constraint.kind else {
            return None;
        };
        let inner = arguments.first()?;

        constraint = match (constructor.as_str(), &inner.kind, path.get(step)?) {
            ("optional", ..) => {
                constraint = inner;
                continue;
            }
            ("map" | "list" | "set", ..) => inner,
            ("object", ExprKind::Object(attributes), Key::Name(name)) => {
                let mut attributes = attributes.iter();
                let Some((_, own)) = attributes.find(|(key, _)| key.as_str() == Some(name)) else {
                    return Some(Lacking {
                        attributes: inner,
                        step,
                    });
                };
                own
            }
            _ => return None,
        };
        step += 1;
    }
}
