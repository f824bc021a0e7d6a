//! Edits that exist only in memory, so that the code can be evaluated as if they were made.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::goal::Goal;
use crate::hcl::edit::Anchor;
use crate::hcl::syntax::{Block, Body, Expr, Span};
use crate::model::Value;

/// Something in the code that has items.
#[derive(Clone, Copy, Debug)]
pub enum Holder<'s> {
    Block(&'s Block),
    /// A list or an object that is written out.
    Collection(&'s Expr),
    VariableFile(&'s Body),
}

impl Holder<'_> {
    pub fn span(self) -> Span {
        match self {
            Holder::Block(block) => block.braces,
            Holder::Collection(expr) => expr.span,
            Holder::VariableFile(body) => match (body.attributes.first(), body.attributes.last()) {
                (Some(first), Some(last)) => first.span().through(last.span()),
                _ => Span::NOWHERE,
            },
        }
    }
}

impl PartialEq for Holder<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.span() == other.span()
    }
}

impl Eq for Holder<'_> {}

impl Hash for Holder<'_> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.span().hash(hasher);
    }
}

/// Where an edit goes, and of which kind it is.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Site<'s> {
    /// An expression gives way to a value.
    Expression(Span),
    /// A map is wrapped in `merge`.
    Merged(Span),
    /// A template gets other texts around its interpolations.
    Texts {
        template: Span,
        holes: Vec<Span>,
        texts: Vec<String>,
    },
    /// A new argument or key.
    Member { holder: Holder<'s>, name: Rc<str> },
    /// A new element, or a new block of this kind. Its first value tells it from others at the same place.
    Element {
        holder: Holder<'s>,
        block_kind: Option<Rc<str>>,
        at: Anchor,
        first_value: Rc<Value<'static>>,
    },
    /// The item that holds this span is taken out.
    Removed { holder: Holder<'s>, item: Span },
    /// These items swap places, to be in this order.
    Reordered {
        holder: Holder<'s>,
        items: Vec<Span>,
    },
    /// A resource takes an argument or a block from a new variable. For a block, the value's keys are its fields.
    Parameter(Parameter<'s>),
    /// A call with `for_each` passes on an attribute of `each.value`, if it has it.
    Forwarded { call: Holder<'s>, name: Rc<str> },
    /// No place in the code, but an element that is still being worked out.
    Placeholder(usize),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Parameter<'s> {
    pub resource: Holder<'s>,
    pub argument: Rc<str>,
    pub variable: Rc<str>,
    /// The module's last variable, if it has any.
    pub declared_after: Option<Span>,
}

impl Site<'_> {
    /// The expression or holder whose value it changes.
    pub fn span(&self) -> Span {
        match self {
            Site::Expression(span) | Site::Merged(span) | Site::Texts { template: span, .. } => {
                *span
            }
            Site::Member { holder, .. }
            | Site::Parameter(Parameter {
                resource: holder, ..
            })
            | Site::Forwarded { call: holder, .. }
            | Site::Element { holder, .. }
            | Site::Removed { holder, .. }
            | Site::Reordered { holder, .. } => holder.span(),
            Site::Placeholder(_) => Span::NOWHERE,
        }
    }
}

/// A change to the value that is written at a site. Several can build one value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Amendment<'s> {
    pub site: Rc<Site<'s>>,
    pub goal: Goal,
}

/// A site and all that is written there.
#[derive(Debug)]
pub struct Amended<'s> {
    pub site: Rc<Site<'s>>,
    pub value: Value<'static>,
}

/// Amendments, in the form in which an evaluator looks them up.
#[derive(Debug, Default)]
pub struct Amendments<'s> {
    /// In the order in which they were first amended.
    sites: Vec<Amended<'s>>,
    by_site: FxHashMap<Rc<Site<'s>>, usize>,
    by_span: FxHashMap<Span, Vec<usize>>,
    files: FxHashSet<u32>,
}

impl<'s> Amendments<'s> {
    pub fn add(&mut self, amendment: &Amendment<'s>) {
        let site = &amendment.site;
        self.files.insert(site.span().file);

        let position = *self.by_site.entry(site.clone()).or_insert_with(|| {
            let position = self.sites.len();
            self.by_span.entry(site.span()).or_default().push(position);
            self.sites.push(Amended {
                site: site.clone(),
                value: Value::Null,
            });
            position
        });

        amendment.goal.apply(&mut self.sites[position].value);
    }

    pub fn sites(&self) -> &[Amended<'s>] {
        &self.sites
    }

    /// The numbers of the files that are amended.
    pub fn files(&self) -> impl Iterator<Item = u32> {
        self.files.iter().copied()
    }

    pub fn touches(&self, span: Span) -> bool {
        !self.sites.is_empty() && self.by_span.contains_key(&span)
    }

    pub fn at(&self, span: Span) -> impl Iterator<Item = &Amended<'s>> {
        let positions = self.by_span.get(&span).into_iter().flatten();
        positions.map(|&position| &self.sites[position])
    }

    pub fn get(&self, site: &Site<'s>) -> Option<&Amended<'s>> {
        self.by_site
            .get(site)
            .map(|&position| &self.sites[position])
    }
}
