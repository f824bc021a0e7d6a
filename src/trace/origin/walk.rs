//! The walk from a resource to the place that gives one of its values.
//!
//! It goes on for as long as the value is only handed on, and then into the one part of an
//! expression or a document that accounts for the difference.

use super::LocatedDifference;
use super::wanted::{Wanted, is_left_out};
use crate::config::Config;
use crate::diff::{self, Difference};
use crate::hcl::syntax::{Block, Span};
use crate::model::{Sides, Value};
use crate::trace::locate::{Located, Locator, Presence};
use crate::trace::node::{Hop, Node, Provenance, Trace};

pub struct OriginWalk<'s> {
    /// Where the walk has got to.
    pub span: Span,
    /// The names that it passed, from the use to the definition.
    pub hops: Vec<Hop<'s>>,
    /// Words for what lacks the value, if the walk ended at that.
    pub missing_from: Option<String>,
    /// The goal that gives the live value, where an edit may belong in another place than the
    /// value's own.
    pub wanted: Option<Wanted<'s>>,
    is_in_download: bool,
}

impl<'s> OriginWalk<'s> {
    pub fn of(config: &Config, resource: &Block, difference: LocatedDifference<'_, 's>) -> Self {
        let mut walk = OriginWalk {
            span: resource.span,
            hops: Vec::new(),
            missing_from: None,
            wanted: None,
            is_in_download: config.is_downloaded(resource.span),
        };
        walk.follow(difference);
        walk
    }

    /// Moves the walk on to where `node` is defined, and notes the names that lead there.
    fn pass(&mut self, node: &Node<'s>) {
        for hop in node.hops() {
            if !self.hops.contains(&hop) {
                self.hops.push(hop);
            }
        }

        let placed = node.chain().filter(|link| link.span != Span::NOWHERE);
        if let Some(placed) = placed.last() {
            self.span = placed.span;
        }
    }

    fn follow(&mut self, difference: LocatedDifference<'_, 's>) {
        let located = difference.located;
        for node in &located.trail {
            self.pass(node);
        }
        if self.is_in_download || is_left_out(located) {
            self.wanted = Wanted::of(difference);
        }

        let last = located.last().definition();
        match (located.end, &last.provenance) {
            (Presence::Found, _) => self.narrow(last, difference.values),
            (end, Provenance::Blocks(dynamics)) if !dynamics.is_empty() => {
                let first = &dynamics[0];
                self.span = first.block.span;
                self.pass(&first.collection);
                if end == Presence::Missing {
                    let kind = first.block.fills();
                    self.missing_from = Some(format!("the collection of dynamic \"{kind}\""));
                }
            }
            (Presence::Missing, _) => self.missing_from = holder_of_missing(located),
            (Presence::Unclear, _) => {}
        }
    }

    /// Goes on into the one part of an expression that accounts for the difference: the `var.days`
    /// of `var.days * 86400`, or the `var.env` of `"${var.env}-jobs"`.
    fn narrow(&mut self, node: &Node<'s>, values: Sides<&Value>) {
        if let Some(document) = node.document() {
            return self.enter_document(document, values);
        }

        let inner = match &node.provenance {
            Provenance::Binary(_, operands) => {
                let mut named = operands.iter().filter(|operand| !operand.hops().is_empty());
                match (named.next(), named.next()) {
                    (Some(only), None) => only,
                    _ => return,
                }
            }
            Provenance::Template { texts, holes } if holes.len() == 1 => {
                let live = values.live.as_str().unwrap_or_default();
                if !texts.iter().all(|text| live.contains(text)) {
                    return;
                }
                &holes[0]
            }
            _ => return,
        };

        if !matches!(inner.definition().provenance, Provenance::Refers(_)) {
            self.pass(inner);
            self.narrow(inner.definition(), values);
        }
    }

    /// Goes on to the first part of a JSON document that really differs.
    fn enter_document(&mut self, written: &Trace<'s>, values: Sides<&Value>) {
        let (Some(live), Some(planned)) = (values.live.document(), values.planned.document())
        else {
            return;
        };
        let leaves = diff::leaves(Sides {
            state: &live,
            live: &live,
            planned: &planned,
        });

        if let Some(leaf) = leaves.iter().find(|leaf| leaf.change == Difference::Real) {
            self.follow(LocatedDifference {
                located: &Locator::default().locate(written, &planned, &leaf.path.0),
                path: &leaf.path.0,
                values: leaf.values.as_ref(),
            });
        }
    }
}

/// Words for the block or collection that lacks the value.
fn holder_of_missing(located: &Located) -> Option<String> {
    let mut definitions = located.trail.iter().rev().map(|node| node.definition());
    let holder = definitions.find(|node| !matches!(node.provenance, Provenance::Blocks(_)))?;

    Some(match &holder.provenance {
        Provenance::Body(block, _) if block.kind == "resource" => "the resource".to_owned(),
        Provenance::Body(block, _) => format!("the {} block", block.kind),
        _ if located.last().is_null() => return None,
        _ if holder.elements().is_some() => "the list".to_owned(),
        _ => "the map".to_owned(),
    })
}
