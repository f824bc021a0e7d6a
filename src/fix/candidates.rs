//! The ways to make one place in the code give a live value, from the literal outwards.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::uses::Site;
use super::withheld::Withheld;
use crate::config::Config;
use crate::diff::{self, LeafKind, respelling};
use crate::hcl::edit::{Anchor, Container, Edit, Item};
use crate::hcl::syntax::{Access, Block, Dialect, ExprKind, Span};
use crate::hcl::write;
use crate::model::{Path, Sides, Slot, Step, Value};
use crate::trace::node::{Dynamic, Node, Provenance, Trace, parts_of};
use crate::trace::{Locator, Presence, agrees};

/// One way, which is right only if everything that flows through its site wants it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Candidate<'s> {
    pub site: Site<'s>,
    pub edits: Vec<Edit>,
}

/// The ways to one difference, best first. A row inside a document has several.
pub type Alternatives<'s> = Vec<Candidate<'s>>;
pub type Candidates<'s> = Result<Vec<Alternatives<'s>>, Withheld>;

pub struct EditFinder<'s> {
    pub config: &'s Config,
    pub containers: FxHashMap<Span, Container>,
    /// Whether a list of objects is written as blocks in the resource at hand.
    pub uses_blocks: bool,
}

pub fn candidate<'s>(span: Span, edit: Edit) -> Candidate<'s> {
    Candidate {
        site: Site(span, None),
        edits: vec![edit],
    }
}

/// `value` as what `steps` lead to.
fn nested(steps: &[Step], value: &Value) -> Value<'static> {
    steps
        .iter()
        .rev()
        .fold(value.clone().into_owned(), |inner, step| match step {
            Step::Key(key) => Value::Map(vec![(key.to_string().into(), inner)]),
            Step::Index(_) => Value::List(vec![inner]),
        })
}

impl<'s> EditFinder<'s> {
    pub fn is_json(&self, span: Span) -> bool {
        self.config
            .file(span)
            .is_some_and(|file| file.dialect == Dialect::Json)
    }

    pub fn body_of(&mut self, block: &Block) -> Span {
        self.containers
            .entry(block.braces)
            .or_insert_with(|| Container::of_block(block))
            .span
    }

    /// The brackets that a block, list or map is written between.
    pub fn container_of(&mut self, node: &Node) -> Option<&Container> {
        let span = match node.definition().provenance {
            Provenance::Body(block, _) => self.body_of(block),
            Provenance::Written(expr) if !self.containers.contains_key(&expr.span) => {
                self.containers.insert(expr.span, Container::of_expr(expr)?);
                expr.span
            }
            Provenance::Written(expr) => expr.span,
            _ => return None,
        };
        self.containers.get(&span)
    }

    /// `root` gives `planned`, in which the difference is at `path`.
    pub fn candidates(
        &mut self,
        locator: &mut Locator<'s>,
        root: &Trace<'s>,
        planned: &Value,
        path: &[Step],
        kind: LeafKind,
        live: &Value,
    ) -> Candidates<'s> {
        let located = locator.locate(root, planned, path);
        let (node, (followed, rest)) = (located.last(), path.split_at(located.steps()));
        let (here, parent) = (
            Path::planned_in(followed, planned),
            located.steps().checked_sub(1).map(|up| &located.trail[up]),
        );
        let in_a_block = parent
            .is_some_and(|parent| matches!(parent.definition().provenance, Provenance::Body(..)));
        let alternatives = match (located.end, rest) {
            (Presence::Found, _) if kind == LeafKind::Order => {
                self.reorder(locator, node, here, live)?
            }
            (Presence::Found, _)
                if *live == Value::Absent || (live.is_null_or_absent() && in_a_block) =>
            {
                self.remove(&located.trail)
            }
            (Presence::Found, _) => {
                let overrides = match (parent, path.last()) {
                    (Some(map), Some(step @ Step::Key(_))) if !in_a_block => {
                        self.merges(map, nested(std::slice::from_ref(step), live))
                    }
                    _ => Vec::new(),
                };
                match self.set(node, here, live) {
                    Ok(candidates)
                        if candidates.len() != 1
                            || matches!(node.definition().provenance, Provenance::Encoded(..)) =>
                    {
                        return Ok(candidates);
                    }
                    Ok(candidates) => [candidates.concat(), overrides].concat(),
                    Err(obstacle) => return Err(obstacle),
                }
            }
            _ if live.is_null_or_absent() => return Err(Withheld::Computed),
            (Presence::Missing, _) if node.is_null() => {
                return self.set(node, here, &nested(rest, live));
            }
            (Presence::Missing, [Step::Index(slot)]) => {
                self.add_element(locator, &located.trail, here, *slot, live)?
            }
            (Presence::Missing, [Step::Key(name), below @ ..]) => {
                self.add_member(node, name, below, live)
            }
            (Presence::Unclear, [Step::Key(name)]) if in_a_block || node.members().is_some() => {
                self.add_member(node, name, &[], live)
            }
            _ => Vec::new(),
        };
        if alternatives.is_empty() {
            Err(Withheld::Computed)
        } else {
            Ok(vec![alternatives])
        }
    }

    /// Wrapping in `merge` each expression that hands the map on.
    fn merges(&self, map: &Node<'s>, members: Value<'static>) -> Alternatives<'s> {
        let spans = map
            .chain()
            .filter(|link| {
                !matches!(
                    link.provenance,
                    Provenance::Written(_) | Provenance::Body(..) | Provenance::Outside
                )
            })
            .map(|link| link.span);
        let mut spans: Vec<Span> = spans
            .filter(|span| span.is_exact() && !self.is_json(*span))
            .collect();
        spans.reverse();
        spans
            .into_iter()
            .map(|span| {
                candidate(
                    span,
                    Edit::Merge {
                        span,
                        members: members.clone(),
                    },
                )
            })
            .collect()
    }

    fn insertions(
        &mut self,
        collection: &Node<'s>,
        at: impl Fn(&Container) -> Option<Anchor>,
        item: &Item,
    ) -> Alternatives<'s> {
        let options = parts_of(collection).into_iter().filter_map(|part| {
            let container = self.container_of(part)?;
            Some(candidate(
                part.definition().span,
                Edit::Insert {
                    into: container.span,
                    at: at(container)?,
                    item: item.clone(),
                },
            ))
        });
        options.collect()
    }

    fn add_member(
        &mut self,
        parent: &Node<'s>,
        name: &str,
        below: &[Step],
        live: &Value,
    ) -> Alternatives<'s> {
        let is_body = matches!(parent.definition().provenance, Provenance::Body(..));
        let is_block =
            is_body && self.uses_blocks && matches!(below, [Step::Index(_)]) && live.is_map();
        let item = match is_block {
            true if !self.is_json(parent.span) => {
                Item::Block(name.to_owned(), write::as_written(live).into_owned())
            }
            true => Item::Member(name.to_owned(), nested(below, &write::as_written(live))),
            false => Item::Member(name.to_owned(), nested(below, live)),
        };
        let mut alternatives = self.insertions(parent, |_| Some(Anchor::Usual), &item);
        alternatives.extend(self.merges(
            parent,
            Value::Map(vec![(name.to_owned().into(), nested(below, live))]),
        ));
        alternatives
    }

    fn add_element(
        &mut self,
        locator: &mut Locator<'s>,
        trail: &[Trace<'s>],
        planned: &Value,
        slot: Slot,
        live: &Value,
    ) -> Result<Alternatives<'s>, Withheld> {
        let list = &trail[trail.len() - 1];
        let Some(written) = list.elements() else {
            return Ok(Vec::new());
        };
        let matched: FxHashSet<_> = locator
            .matched(list, planned)
            .iter()
            .flatten()
            .map(Rc::as_ptr)
            .collect();
        let is_there = |element: &Trace| {
            !matched.contains(&Rc::as_ptr(element)) && element.is_known() && agrees(element, live)
        };
        if written.len() > planned.elements().len() || written.iter().any(is_there) {
            return Err(Withheld::StalePlan);
        }
        let neighbour = slot
            .follows
            .and_then(|index| locator.matched(list, planned).get(index as usize)?.clone());
        let anchor = |container: &Container| match (&neighbour, written.first()) {
            (Some(before), _) => span_in(before, container).map(Anchor::After),
            (None, Some(first)) if slot.follows.is_none() => {
                span_in(first, container).map(Anchor::Before)
            }
            (None, _) => Some(Anchor::Usual),
        };
        let (Provenance::Blocks(dynamics), [.., parent, _]) = (&list.provenance, trail) else {
            return Ok(self.insertions(list, anchor, &Item::Element(live.clone().into_owned())));
        };
        let mut alternatives = Vec::new();
        for dynamic in dynamics {
            let item = collection_item(dynamic, live);
            alternatives.extend(
                item.iter()
                    .flat_map(|item| {
                        self.insertions(&dynamic.collection, |_| Some(Anchor::Usual), item)
                    })
                    .collect::<Vec<_>>(),
            );
        }
        let first = written.first().and_then(|first| {
            if let Provenance::Body(block, None) = first.provenance {
                Some(block)
            } else {
                None
            }
        });
        if let Some(kind) = first
            .or(dynamics.first().map(|dynamic| dynamic.block))
            .filter(|block| !self.is_json(block.span))
            .map(Block::fills)
        {
            alternatives.extend(self.insertions(
                parent,
                anchor,
                &Item::Block(kind.to_owned(), write::as_written(live).into_owned()),
            ));
        }
        Ok(alternatives)
    }

    fn remove(&mut self, trail: &[Trace<'s>]) -> Alternatives<'s> {
        let [.., parent, child] = trail else {
            return Vec::new();
        };
        let (holder, item, is_yielded) = match (&child.provenance, &parent.provenance, trail) {
            (Provenance::Body(_, Some([collection, element])), ..) => (collection, element, true),
            (_, Provenance::Blocks(_), [.., body, _, _]) => (body, child, false),
            _ => (parent, child, false),
        };
        let options = parts_of(holder).into_iter().filter_map(|part| {
            let container = self.container_of(part)?;
            let span = span_in(item, container)?;
            Some(candidate(
                if is_yielded { container.span } else { span },
                Edit::Remove {
                    from: container.span,
                    item: span,
                },
            ))
        });
        options.collect()
    }

    fn reorder(
        &mut self,
        locator: &mut Locator<'s>,
        list: &Trace<'s>,
        planned: &Value,
        live: &Value,
    ) -> Result<Alternatives<'s>, Withheld> {
        let is_written = matches!(&list.definition().provenance, Provenance::Written(_))
            || matches!(&list.provenance, Provenance::Blocks(dynamics) if dynamics.is_empty());
        let written = locator.matched(list, planned);
        let in_live_order = diff::pairs(live.elements(), planned.elements())
            .into_iter()
            .flatten();
        let wanted: Option<Vec<Span>> = in_live_order
            .map(|index| Some(written.get(index as usize)?.as_ref()?.span))
            .collect();
        let wanted = wanted
            .filter(|spans| {
                is_written && !spans.is_empty() && spans.iter().all(|span| span.is_exact())
            })
            .ok_or(Withheld::Computed)?;
        let mut places = wanted.clone();
        places.sort();
        let moved = places
            .iter()
            .zip(&wanted)
            .filter(|(place, item)| place != item);
        let edits: Vec<Edit> = moved
            .map(|(place, item)| Edit::Rewrite {
                span: *place,
                text: self.config.text(*item).to_owned(),
                verbatim: true,
            })
            .collect();
        if edits.is_empty() {
            Err(Withheld::StalePlan)
        } else {
            Ok(vec![Candidate {
                site: Site(places[0], None),
                edits,
            }])
        }
    }

    /// The differences between two JSON documents, where `written` is what is encoded.
    pub fn document(
        &mut self,
        written: &Trace<'s>,
        planned: &Value,
        live: &Value,
    ) -> Candidates<'s> {
        let mut leaves = diff::leaves(Sides {
            state: live,
            live,
            planned,
        });
        leaves.retain(|leaf| leaf.change == diff::Difference::Real);
        // Moving items and editing inside them would overlap, so the order waits for another round.
        if leaves.iter().any(|leaf| leaf.kind != LeafKind::Order) {
            leaves.retain(|leaf| leaf.kind != LeafKind::Order);
        }
        let (mut locator, uses_blocks) =
            (Locator::default(), std::mem::take(&mut self.uses_blocks));
        let candidates: Result<Vec<_>, _> = leaves
            .iter()
            .map(|leaf| {
                self.candidates(
                    &mut locator,
                    written,
                    planned,
                    &leaf.path.0,
                    leaf.kind,
                    &leaf.values.live,
                )
            })
            .collect();
        self.uses_blocks = uses_blocks;
        Ok(candidates?.concat())
    }
}

/// The span of `node` that is one of the container's items, or lies in one.
fn span_in(node: &Node, container: &Container) -> Option<Span> {
    node.chain()
        .map(|link| link.span)
        .find(|span| span.is_exact() && container.position_of(*span).is_some())
}

/// What to add to a `dynamic` block's collection so that it yields `live`.
pub fn collection_item(dynamic: &Dynamic, live: &Value) -> Option<Item> {
    let content = dynamic
        .block
        .body
        .blocks_named("content")
        .next()
        .filter(|content| content.body.blocks.is_empty())?;
    let mut needs: BTreeMap<Vec<&str>, &Value> = BTreeMap::new();
    for attribute in &content.body.attributes {
        let wanted = live.get(&attribute.name);
        match &attribute.value.kind {
            ExprKind::Traversal(base, accesses) if matches!(&base.kind, ExprKind::Variable(name) if name == dynamic.block.iterator()) =>
            {
                let names = accesses.iter().map(|access| match access {
                    Access::Name(name) => Some(&**name),
                    Access::Index(key) => key.as_str(),
                    Access::Splat | Access::AttributeSplat(_) => None,
                });
                (*needs.entry(names.collect::<Option<_>>()?).or_insert(wanted) == wanted)
                    .then_some(())?;
            }
            _ => attribute
                .value
                .constant()
                .filter(|constant| respelling::how(constant, wanted).is_some())
                .map(drop)?,
        }
    }
    write::as_written(live)
        .members()
        .iter()
        .all(|(name, _)| content.body.get(name).is_some())
        .then_some(())?;
    let key = needs.remove(&vec!["key"]);
    let fields = needs.iter().map(|(names, value)| {
        if let ["value", field] = names[..] {
            Some((field.to_owned().into(), (*value).clone().into_owned()))
        } else {
            None
        }
    });
    let value = match needs.get(&vec!["value"]) {
        Some(whole) if needs.len() == 1 => (*whole).clone().into_owned(),
        _ => Value::Map(fields.collect::<Option<_>>()?),
    };
    match (key, dynamic.collection.members()) {
        (Some(key), Some(_)) => key
            .as_str()
            .filter(|key| dynamic.collection.member(key).is_none())
            .map(|key| Item::Member(key.to_owned(), value)),
        (None, None) => Some(Item::Element(value)),
        _ => None,
    }
}
