//! Edits sorted by their place, with those for one place made into one.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::hcl::edit::{Anchor, Container, Edit, Item};
use crate::hcl::syntax::Span;
use crate::model::Value;

pub const NO_SUCH_PLACE: &str = "there is no such place in the file";

#[derive(Clone, Default)]
pub struct EditsByPlace {
    pub sets: BTreeMap<Span, Value<'static>>,
    pub merges: BTreeMap<Span, Value<'static>>,
    pub rewrites: Vec<Replacement>,
    /// What comes and goes in each container, by its span.
    pub changes: BTreeMap<Span, Changes>,
}

/// An [`Edit::Rewrite`].
#[derive(Clone)]
pub struct Replacement {
    pub span: Span,
    pub text: String,
    pub verbatim: bool,
}

impl EditsByPlace {
    pub fn of(edits: &[&Edit], containers: &FxHashMap<Span, Container>) -> Result<EditsByPlace> {
        let mut by_place = EditsByPlace::default();
        let mut seen = FxHashSet::default();

        for edit in edits {
            if !seen.insert(*edit) {
                continue;
            }
            let container = || containers.get(&edit.span()).context(NO_SUCH_PLACE);

            match edit {
                Edit::Set { span, value } => by_place.set(*span, value)?,
                Edit::Merge { span, members } => {
                    combine(by_place.merges.entry(*span).or_default(), members)?
                }
                Edit::Rewrite {
                    span,
                    text,
                    verbatim,
                } => {
                    by_place.rewrites.push(Replacement {
                        span: *span,
                        text: text.clone(),
                        verbatim: *verbatim,
                    });
                }
                Edit::Insert { at, item, .. } => {
                    by_place.changes_in(container()?).insert(*at, item)?
                }
                Edit::Remove { item, .. } => by_place.changes_in(container()?).remove(*item)?,
            }
        }
        Ok(by_place)
    }

    pub fn set(&mut self, span: Span, value: &Value<'static>) -> Result<()> {
        combine(self.sets.entry(span).or_default(), value)
    }

    pub fn changes_in(&mut self, container: &Container) -> &mut Changes {
        self.changes
            .entry(container.span)
            .or_insert_with(|| Changes {
                container: container.clone(),
                removed: BTreeSet::new(),
                inserted: BTreeMap::new(),
                new_members: FxHashMap::default(),
            })
    }
}

/// Adds `part` to `whole`, since several rows can each bring a part of one new value.
fn combine(whole: &mut Value<'static>, part: &Value<'static>) -> Result<()> {
    match (&mut *whole, part) {
        (Value::Absent, _) => *whole = part.clone(),
        (Value::List(elements), Value::List(more)) => elements.extend(more.iter().cloned()),
        (Value::Map(members), Value::Map(more)) => {
            for (key, value) in more {
                match members.binary_search_by(|(name, _)| name.cmp(key)) {
                    Ok(index) => combine(&mut members[index].1, value)?,
                    Err(index) => members.insert(index, (key.clone(), value.clone())),
                }
            }
        }
        (whole, _) => ensure!(whole == part, "two rows need different values there"),
    }
    Ok(())
}

/// What comes and goes in one container. A position is an index into its old items.
#[derive(Clone)]
pub struct Changes {
    pub container: Container,
    pub removed: BTreeSet<usize>,
    /// New items, by the position that they go before.
    pub inserted: BTreeMap<usize, Vec<Item>>,
    new_members: FxHashMap<String, InsertedAt>,
}

/// Where an item is in `inserted`.
#[derive(Clone, Copy)]
struct InsertedAt {
    position: usize,
    index: usize,
}

impl Changes {
    pub fn remove(&mut self, item: Span) -> Result<()> {
        self.removed
            .insert(self.container.position_of(item).context("no such item")?);
        Ok(())
    }

    pub fn insert(&mut self, anchor: Anchor, item: &Item) -> Result<()> {
        // Two new members of one name are one.
        if let Item::Member(name, part) = item
            && let Some(slot) = self.new_members.get(name)
            && let Item::Member(_, whole) =
                &mut self.inserted.entry(slot.position).or_default()[slot.index]
        {
            return combine(whole, part);
        }

        let position = self.position_for(anchor, item);
        let waiting = self.inserted.entry(position).or_default();
        if let Item::Member(name, _) = item {
            let index = waiting.len();
            self.new_members
                .insert(name.clone(), InsertedAt { position, index });
        }
        waiting.push(item.clone());
        Ok(())
    }

    fn position_for(&self, anchor: Anchor, item: &Item) -> usize {
        let container = &self.container;
        let position = match (anchor, item) {
            (Anchor::Before(span), _) => container.position_of(span),
            (Anchor::After(span), _) => container.position_of(span).map(|position| position + 1),
            (Anchor::Usual, Item::Member(..)) => Some(container.leading_arguments),
            (Anchor::Usual, _) => None,
        };
        position.unwrap_or(container.items.len())
    }

    /// What goes before this position, with arguments ahead of blocks.
    pub fn inserted_at(&self, position: usize) -> Vec<&Item> {
        let mut items: Vec<&Item> = self.inserted.get(&position).into_iter().flatten().collect();
        items.sort_by_key(|item| !matches!(item, Item::Member(..)));
        items
    }
}
