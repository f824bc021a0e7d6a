//! An amendment is an edit that exists only in memory, so that the code can be evaluated as if it
//! were made. `fix` turns those that prove harmless into edits of the text.
//!
//! It has a [`Site`], which says where the edit goes, and a goal, which gives the value to write
//! there. Several rows can build one value:
//!
//! ```text
//! site                             goal               written
//! Member `tags` of module "app"    team: Set("web")
//! Member `tags` of module "app"    env: Set("prod")   tags = { env = "prod", team = "web" }
//! ```

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Key;
use super::goal::Goal;
use crate::hcl::edit::Anchor;
use crate::hcl::syntax::{Block, Body, Expr, Span};
use crate::model::Value;

/// Something in the code that items can be added to or taken from. It is known by its span.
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

/// Where an edit goes, and of which kind it is. `Texts`, `Removed` and `Reordered` say all that
/// there is to say, so their goals are not read.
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
    /// A new element, or a new block of this kind. Its first value tells it from others at the same
    /// place.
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
    /// A resource takes an argument or a block from a new variable. For a block, the value's keys
    /// are its fields.
    Parameter(Parameter<'s>),
    /// A new argument or key, inside a block with `for_each`, that is
    /// `try(each.value.NAME, FALLBACK)`. The value is the fallback.
    Forwarded { holder: Holder<'s>, name: Rc<str> },
    /// A new argument or key, inside a block whose `for_each` has no entries to put it in. The value
    /// is a [`ValuesByKey`].
    ByKey { holder: Holder<'s>, name: Rc<str> },
    /// A new `optional` attribute of an `object({…})` type. The value is an [`OptionalAttribute`].
    TypeAttribute { holder: Holder<'s>, name: Rc<str> },
    /// No place in the code, but a part of a new element that `suggest` is still working out.
    Placeholder(usize),
}

/// An argument that a module's resource gains, and the new variable that gives it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Parameter<'s> {
    pub resource: Holder<'s>,
    pub argument: Rc<str>,
    pub variable: Rc<str>,
    /// The module's last variable, if it has any.
    pub declared_after: Option<Span>,
}

/// The members of a [`Site::ByKey`]'s value, which is written as `lookup(TABLE, each.key, FALLBACK)`.
pub struct ValuesByKey;

impl ValuesByKey {
    pub const TABLE: &str = "table";
    pub const FALLBACK: &str = "fallback";
}

/// `optional(number, 5)`, as the value of a [`Site::TypeAttribute`] holds it.
pub struct OptionalAttribute<'v> {
    pub constraint: &'v str,
    pub default: &'v Value<'static>,
}

impl<'v> OptionalAttribute<'v> {
    pub fn of(value: &'v Value<'static>) -> OptionalAttribute<'v> {
        OptionalAttribute {
            constraint: value.get("type").as_str().unwrap_or_default(),
            default: value.get("default"),
        }
    }

    /// The goal that gives the attribute the type of `value`, if that is a simple one.
    pub fn goal_for_type_of(value: &Value) -> Option<Goal> {
        Some(Goal::set(Value::string(simple_type(value)?)).under(&[Key::name("type")]))
    }

    pub fn goal_for_default(default: Value<'static>) -> Goal {
        Goal::set(default).under(&[Key::name("default")])
    }

    /// Whether the value has the attribute's type, so that Terraform converts nothing.
    pub fn admits(&self, value: &Value) -> bool {
        match value {
            Value::Null => true,
            Value::List(elements) if elements.is_empty() => self.constraint.starts_with("list"),
            Value::Map(members) if members.is_empty() => self.constraint.starts_with("map"),
            _ => simple_type(value).is_some_and(|own| own == self.constraint),
        }
    }
}

/// The type of a scalar, or of a list or map whose scalars all have one type.
fn simple_type(value: &Value) -> Option<String> {
    fn primitive(value: &Value) -> Option<&'static str> {
        match value {
            Value::String(_) => Some("string"),
            Value::Number(_) => Some("number"),
            Value::Bool(_) => Some("bool"),
            _ => None,
        }
    }

    let (collection, children): (_, Vec<&Value>) = match value {
        Value::List(elements) => ("list", elements.iter().collect()),
        Value::Map(members) => ("map", members.iter().map(|(_, member)| member).collect()),
        scalar => return primitive(scalar).map(str::to_owned),
    };
    let inner = primitive(children.first()?)?;
    let is_uniform = children.iter().all(|child| primitive(child) == Some(inner));
    is_uniform.then(|| format!("{collection}({inner})"))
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
            | Site::Forwarded { holder, .. }
            | Site::ByKey { holder, .. }
            | Site::TypeAttribute { holder, .. }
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

/// A site, and the value that all its amendments together write there.
#[derive(Debug)]
pub struct Amended<'s> {
    pub site: Rc<Site<'s>>,
    pub value: Value<'static>,
}

/// Amendments, in the form in which an evaluator looks them up.
#[derive(Debug, Default)]
pub struct Amendments<'s> {
    /// The sites, in the order in which they were first amended.
    sites: Vec<Amended<'s>>,
    /// Positions in `sites`.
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

    /// Whether the expression or holder at this span is amended.
    pub fn touches(&self, span: Span) -> bool {
        !self.sites.is_empty() && self.by_span.contains_key(&span)
    }

    /// The amendments of the expression or holder at this span.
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
