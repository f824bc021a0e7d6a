//! Where in the code a row's planned value comes from, or where the missing argument belongs.
//!
//! The walk starts at the resource and goes on for as long as a value is only handed on:
//!
//! ```text
//! main.tf:9        delay_seconds = local.delay
//! locals.tf:2      delay = var.delay
//! prod.tfvars:4    delay = 5           the origin, through var.delay and local.delay
//! ```

use std::fmt;
use std::rc::Rc;

use super::Key;
use super::amendment::{Holder, Site};
use super::evaluate::Evaluator;
use super::goal::{Goal, Insertion, ValueChange};
use super::locate::{Located, Locator, Presence};
use super::node::{Hop, Node, Provenance, Trace};
use super::suggest::Hints;
use crate::config::Config;
use crate::diff::{self, Difference};
use crate::hcl::arguments::as_block;
use crate::hcl::syntax::{Block, Ownership, Span};
use crate::model::{Address, Sides, Step, Value, text};
use crate::provider::schema::Schema;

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
    /// The module call that this place is in, or that leads to the resource, when that is in a downloaded module.
    pub module: Option<String>,
    /// The input or key to add here, which the module looked for and did not find.
    pub add: Option<String>,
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
        if let Some(module) = &self.module {
            write!(formatter, ", module \"{module}\"")?;
        }
        if let Some(name) = &self.add {
            write!(formatter, ": add {name}")?;
        }
        if let Some(parent) = &self.missing_from {
            write!(formatter, ", not set in {parent}")?;
        }
        Ok(())
    }
}

impl Config {
    pub fn origin_at(&self, span: Span, resource: &Block) -> Option<Origin> {
        let file = self.file(span)?;
        Some(Origin {
            file: file.name.clone(),
            line: file.line(span.start),
            through: Vec::new(),
            missing_from: None,
            module: None,
            add: None,
            construct: resource.construct().map(str::to_owned),
        })
    }

    /// The origin of a place in a resource's block. For a downloaded module's, it is the call in the user's files.
    pub fn origin_in_resource(
        &self,
        span: Span,
        address: &Address,
        resource: &Block,
    ) -> Option<Origin> {
        if self.is_downloaded(span) {
            self.origin_at_call(address, resource)
        } else {
            self.origin_at(span, resource)
        }
    }

    fn origin_at_call(&self, address: &Address, resource: &Block) -> Option<Origin> {
        let calls = self.calls_to(address).into_iter();
        let own_calls = calls.take_while(|call| !self.is_downloaded(call.span));
        let Some(call) = own_calls.last() else {
            return self.origin_at(self.unit_source()?, resource);
        };
        Some(Origin {
            module: call.labels.first().cloned(),
            ..self.origin_at(call.span, resource)?
        })
    }


    fn is_downloaded(&self, span: Span) -> bool {
        self.file(span)
            .is_some_and(|file| file.ownership == Ownership::Downloaded)
    }
}

/// One difference, and where its path leads in the code.
#[derive(Clone, Copy)]
pub struct LocatedDifference<'t, 's> {
    pub located: &'t Located<'s>,
    pub path: &'t [Step<'t>],
    pub values: Sides<&'t Value<'t>>,
}

impl<'s> Evaluator<'s> {
    pub fn origin(
        &self,
        address: &Address,
        resource: &Block,
        traced: LocatedDifference<'_, 's>,
    ) -> Option<Origin> {
        let config = self.config;
        let mut walk = OriginWalk {
            span: resource.span,
            hops: Vec::new(),
            missing_from: None,
            wanted: None,
            is_in_download: config.is_downloaded(resource.span),
        };
        walk.follow(traced);

        // A downloaded module cannot be edited, and a default is better overridden than changed.
        let is_downloaded = config.is_downloaded(walk.span);
        let wanted = walk
            .wanted
            .filter(|wanted| is_downloaded || wanted.is_left_out);
        match wanted.and_then(|wanted| self.suggested_origin(&wanted, resource)) {
            Some(origin) if is_downloaded || origin.add.is_some() => return Some(origin),
            None if is_downloaded => return config.origin_at_call(address, resource),
            _ => {}
        }

        let mut through = Vec::new();
        for hop in walk.hops.iter().rev() {
            if config.is_downloaded(hop.span) {
                continue;
            }

            let name = format!("{}.{}", hop.root, hop.name);
            if !through.contains(&name) {
                through.push(name);
            }
        }
        Some(Origin {
            through,
            missing_from: walk.missing_from,
            ..config.origin_at(walk.span, resource)?
        })
    }

    /// The place in the user's files where an edit is most likely to give the live value.
    fn suggested_origin(&self, wanted: &Wanted<'s>, resource: &Block) -> Option<Origin> {
        let suggestions = self.suggest(&wanted.root, &wanted.goal, Hints::default());
        let site = &*suggestions.first()?.amendments.first()?.site;
        let mut origin = self.config.origin_at(site.span(), resource)?;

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
                if text::is_identifier(name) && !wanted.may_be_from_live(name) =>
            {
                origin.add = Some(name.to_string());
            }
            Site::Member { .. } => origin.missing_from = Some("the map".to_owned()),
            Site::Element { .. } => origin.missing_from = Some("the list".to_owned()),
            Site::Removed { item, .. } => return self.config.origin_at(*item, resource),
            _ => {}
        }
        Some(origin)
    }
}

/// What a resource's body, or a document in it, needs in order to give the live value.
struct Wanted<'s> {
    root: Trace<'s>,
    goal: Goal,
    /// How many steps of the goal's path the code has.
    followed: usize,
    is_left_out: bool,
}

impl<'s> Wanted<'s> {
    /// Whether a key may have been made from the live value, and not from the code.
    fn may_be_from_live(&self, name: &str) -> bool {
        let live = self.goal.below(self.followed).applied_to(Value::Null);
        live.json().to_lowercase().contains(&name.to_lowercase())
    }

    fn of(traced: LocatedDifference<'_, 's>) -> Option<Wanted<'s>> {
        let live = traced.values.live;
        if live.holds_secret() {
            return None;
        }
        let live = live.clone().into_owned();

        let mut goal = if live == Value::Absent {
            Goal::here(ValueChange::Remove)
        } else {
            Goal::set(live)
        };
        for step in traced.path[traced.located.steps()..].iter().rev() {
            goal = match step {
                Step::Key(key) => goal.under(&[Key::name(key)]),
                Step::Index(_) => {
                    let element = goal.applied_to(Value::Null);
                    let element = if element.is_map() {
                        as_block(&element, Schema::default())
                    } else {
                        element
                    };
                    Goal::here(ValueChange::Insert(Insertion {
                        element: Rc::new(element),
                        before: None,
                        is_alone: true,
                    }))
                }
            };
        }

        Some(Wanted {
            root: traced.located.trail[0].clone(),
            followed: traced.located.keys.as_ref()?.len(),
            is_left_out: is_left_out(traced.located),
            goal: goal.under(traced.located.keys.as_ref()?),
        })
    }
}

struct OriginWalk<'s> {
    span: Span,
    /// From the use to the definition.
    hops: Vec<Hop<'s>>,
    missing_from: Option<String>,
    /// Only made where it may lead to a better place than the value's own.
    wanted: Option<Wanted<'s>>,
    is_in_download: bool,
}

impl<'s> OriginWalk<'s> {
    /// Moves the walk on to where `node` is defined, and notes the names that lead there.
    fn pass(&mut self, node: &Node<'s>) {
        for hop in node.hops() {
            if !self.hops.contains(&hop) {
                self.hops.push(hop);
            }
        }
        if let Some(placed) = node
            .chain()
            .filter(|link| link.span != Span::NOWHERE)
            .last()
        {
            self.span = placed.span;
        }
    }

    fn follow(&mut self, traced: LocatedDifference<'_, 's>) {
        let located = traced.located;
        for node in &located.trail {
            self.pass(node);
        }
        if self.is_in_download || is_left_out(located) {
            self.wanted = Wanted::of(traced);
        }

        let last = located.last().definition();
        match (located.end, &last.provenance) {
            (Presence::Found, _) => self.narrow(last, traced.values),
            (end, Provenance::Blocks(dynamics)) if !dynamics.is_empty() => {
                self.span = dynamics[0].block.span;
                self.pass(&dynamics[0].collection);
                if end == Presence::Missing {
                    self.missing_from = Some(format!(
                        "the collection of dynamic \"{}\"",
                        dynamics[0].block.fills()
                    ));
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

/// Whether the value is a default, or null, or no block, because an input or a key was left out.
fn is_left_out(located: &Located) -> bool {
    let last = located.last();
    let is_fallback =
        |link: &Node| matches!(&link.provenance, Provenance::Chosen(choice) if choice.is_fallback);

    match &last.provenance {
        Provenance::Blocks(dynamics) => !dynamics.is_empty(),
        Provenance::Written(_) => false,
        _ => last.is_null() || last.chain().any(is_fallback),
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
