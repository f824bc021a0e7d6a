//! Where in the code a row's planned value comes from, or where the missing argument belongs.

use std::fmt;

use super::locate::{Located, Locator, Presence};
use super::node::{Node, Provenance};
use crate::config::Config;
use crate::diff::{self, Difference};
use crate::hcl::syntax::{Block, Piece, Span};
use crate::model::{Sides, Value, text};

/// A place in the code. It holds names and no values.
#[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct Origin {
    /// Relative to the stack's folder.
    pub file: String,
    /// From 1.
    pub line: usize,
    /// The variables, locals and the like that carry the value from there, in order.
    pub through: Vec<String>,
    /// The block or collection at this place, when it lacks the value.
    pub missing_from: Option<String>,
    /// The CDKTF construct that generated the resource.
    pub construct: Option<String>,
}

impl fmt::Display for Origin {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match &self.construct {
            Some(construct) => write!(
                formatter,
                "construct {construct} ({}:{})",
                self.file, self.line
            )?,
            None => write!(formatter, "{}:{}", self.file, self.line)?,
        }
        if !self.through.is_empty() {
            write!(formatter, ", through {}", text::and_list(&self.through))?;
        }
        self.missing_from
            .iter()
            .try_for_each(|parent| write!(formatter, ", not set in {parent}"))
    }
}

impl Config {
    pub fn origin_at(&self, span: Span, resource: &Block) -> Option<Origin> {
        let file = self.file(span)?;
        let construct = resource.construct().map(str::to_owned);
        Some(Origin {
            file: file.name.clone(),
            line: file.line(span.start),
            through: Vec::new(),
            missing_from: None,
            construct,
        })
    }

    pub fn origin(
        &self,
        resource: &Block,
        located: &Located,
        values: Sides<&Value>,
    ) -> Option<Origin> {
        let mut walk = OriginWalk {
            span: resource.span,
            names: Vec::new(),
            missing_from: None,
        };
        walk.follow(located, values);
        walk.names.reverse();
        walk.names.dedup();
        Some(Origin {
            through: walk.names,
            missing_from: walk.missing_from,
            ..self.origin_at(walk.span, resource)?
        })
    }
}

struct OriginWalk {
    span: Span,
    names: Vec<String>,
    missing_from: Option<String>,
}

impl OriginWalk {
    fn pass(&mut self, node: &Node) {
        self.names.extend(node.hops().cloned());
        let placed = node
            .chain()
            .filter(|link| link.span != Span::NOWHERE)
            .last();
        self.span = placed.map_or(self.span, |link| link.span);
    }

    fn follow(&mut self, located: &Located, values: Sides<&Value>) {
        located.trail.iter().for_each(|node| self.pass(node));
        let last = located.last().definition();
        if located.end == Presence::Found {
            return self.narrow(last, values);
        }
        if let Provenance::Blocks(dynamics) = &last.provenance
            && let Some(dynamic) = dynamics.first()
        {
            self.span = dynamic.block.span;
            self.pass(&dynamic.collection);
            self.missing_from = (located.end == Presence::Missing)
                .then(|| format!("the collection of dynamic \"{}\"", dynamic.block.fills()));
        } else if located.end == Presence::Missing {
            let holder = located
                .trail
                .iter()
                .rev()
                .map(|node| node.definition())
                .find(|node| !matches!(node.provenance, Provenance::Blocks(_)));
            self.missing_from = match holder.map(|node| (&node.provenance, node.elements())) {
                Some((Provenance::Body(block, _), _)) if block.kind == "resource" => {
                    Some("the resource".to_owned())
                }
                Some((Provenance::Body(block, _), _)) => Some(format!("the {} block", block.kind)),
                _ if last.is_null() => None,
                Some((_, Some(_))) => Some("the list".to_owned()),
                _ => Some("the map".to_owned()),
            };
        }
    }

    /// Goes on into the one part of an expression that accounts for the difference.
    fn narrow(&mut self, node: &Node, values: Sides<&Value>) {
        let inner = match &node.provenance {
            Provenance::Encoded(_, written) => return self.enter_document(written, values),
            Provenance::Arithmetic(_, operands) => {
                let mut named = operands
                    .iter()
                    .filter(|operand| operand.hops().next().is_some());
                named.next().filter(|_| named.next().is_none())
            }
            Provenance::Template(pieces, holes) if holes.len() == 1 => {
                let live = values.live.as_str().unwrap_or_default();
                let stays = |piece: &Piece| {
                    if let Piece::Text(text) = piece {
                        live.contains(text)
                    } else {
                        true
                    }
                };
                holes.first().filter(|_| pieces.iter().all(stays))
            }
            _ => None,
        };
        if let Some(inner) =
            inner.filter(|inner| !matches!(inner.definition().provenance, Provenance::Refers(_)))
        {
            self.pass(inner);
            self.narrow(inner.definition(), values);
        }
    }

    fn enter_document(&mut self, written: &super::node::Trace, values: Sides<&Value>) {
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
            self.follow(
                &Locator::default().locate(written, &planned, &leaf.path.0),
                leaf.values.as_ref(),
            );
        }
    }
}
