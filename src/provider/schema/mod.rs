//! What a provider says of an attribute: its shape, whether it is a block, and who may set it.
//!
//! ```text
//! Schema::of("aws_instance").get("root_block_device")                    a list of blocks
//! Schema::of("aws_instance").get("root_block_device").get("volume_id")   read-only
//! Schema::of("acme_widget").get("size")                                  nothing is known
//! ```
//!
//! The answers come from a built-in table, which `rebuild.sh` makes, or from the stack's own
//! providers where [`Schemas`] has those. A row's reason and impact rest on the built-in table alone,
//! so that a plan has the same rows and fingerprints wherever it is read.

pub mod compile;
mod format;
mod table;
#[cfg(test)]
mod tests;

use std::fmt;

pub use format::{Shape, VERSION as TABLE_VERSION};

use self::format::Description;
use self::table::Table;
use crate::model::{Step, Value};

static BUILT_IN: Table = Table::new(include_bytes!("built_in.bin")).expect("a whole table");

/// One line for each provider in the built-in table, such as `hashicorp/aws 6.46.0`.
const BUILT_IN_VERSIONS: &str = include_str!("built_in.txt");

/// Whether the built-in table was made from this very release. `source` may start with any registry.
pub fn is_built_in(source: &str, version: &str) -> bool {
    let name = source.split_once('/').map_or(source, |(_, name)| name);
    BUILT_IN_VERSIONS
        .lines()
        .any(|line| line.split_once(' ') == Some((name, version)))
}

/// The schemas of one stack: those of its own providers, and behind them the built-in ones.
#[derive(Clone, Default)]
pub struct Schemas {
    own: Vec<&'static Table>,
}

impl Schemas {
    /// Takes what [`compile::table`] made, unless it is cut short.
    ///
    /// The bytes stay until the program ends, so that a [`Schema`] is free to copy and borrows nothing.
    pub fn from_table(bytes: Vec<u8>) -> Option<Schemas> {
        let table = Table::new(bytes.leak())?;
        Some(Schemas {
            own: vec![Box::leak(Box::new(table))],
        })
    }

    pub fn resource(&self, resource_type: &str) -> Schema {
        for table in &self.own {
            if let Some(description) = table.resource(resource_type) {
                return Schema(Some((table, description)));
            }
        }
        Schema::of(resource_type)
    }
}

impl<'s> FromIterator<&'s Schemas> for Schemas {
    fn from_iter<I: IntoIterator<Item = &'s Schemas>>(parts: I) -> Schemas {
        let tables = parts.into_iter().flat_map(|part| &part.own);
        Schemas {
            own: tables.copied().collect(),
        }
    }
}

/// What is known of a resource, or of one place in it. Where nothing is, each `is_` answers no.
#[derive(Clone, Copy, Default)]
pub struct Schema(Option<(&'static Table, Description)>);

impl Schema {
    /// A resource type, as the built-in table has it.
    pub fn of(resource_type: &str) -> Schema {
        let description = BUILT_IN.resource(resource_type);
        Schema(description.map(|description| (&BUILT_IN, description)))
    }

    /// An object's attribute or a map's element. A list or set is looked through, to its elements.
    pub fn get(self, name: &str) -> Schema {
        let Some((table, description)) = self.0 else {
            return self;
        };

        match description.shape {
            Shape::Object => self.child(table.member(description, name)),
            Shape::Map | Shape::Dynamic => self.element(),
            Shape::List | Shape::Set => match self.element() {
                element if element.shape() == Some(Shape::Object) => element.get(name),
                _ => Schema::default(),
            },
            Shape::Scalar => Schema::default(),
        }
    }

    /// An element of a list, set or map. An object is its own element, as a single block is in the code.
    pub fn element(self) -> Schema {
        let Some((table, description)) = self.0 else {
            return self;
        };

        match description.shape {
            Shape::List | Shape::Set | Shape::Map => {
                self.child(table.description(description.first as usize))
            }
            Shape::Object | Shape::Dynamic => self,
            Shape::Scalar => Schema::default(),
        }
    }

    pub fn step(self, step: &Step) -> Schema {
        match step {
            Step::Key(name) => self.get(name),
            Step::Index(_) => self.element(),
        }
    }

    pub fn at(self, steps: &[Step]) -> Schema {
        steps.iter().fold(self, Schema::step)
    }

    /// The schema of a part of this one. What is read-only, write-only, sensitive or recent is so in all its parts.
    fn child(self, description: Option<Description>) -> Schema {
        let (Some((table, parent)), Some(mut child)) = (self.0, description) else {
            return Schema::default();
        };

        child.flags |= parent.flags & (format::WRITE_ONLY | format::SENSITIVE | format::RECENT);
        if self.is_read_only() {
            child.flags &= !(format::REQUIRED | format::OPTIONAL);
            child.flags |= format::COMPUTED;
        }
        Schema(Some((table, child)))
    }

    /// This schema, or none if `object` shows that it comes from a release with another one.
    ///
    /// Helm's `metadata` is a list in release 2, where `set` is a block, and an object in release 3,
    /// where `set` is an argument.
    pub fn if_it_fits(self, object: &Value) -> Schema {
        for (name, value) in object.members() {
            let fits = match self.get(name).shape() {
                Some(Shape::List | Shape::Set) => !value.is_map(),
                Some(Shape::Map | Shape::Object) => !value.is_list(),
                _ => true,
            };
            if !fits {
                return Schema::default();
            }
        }
        self
    }

    pub fn shape(self) -> Option<Shape> {
        self.0.map(|(_, description)| description.shape)
    }

    pub fn is_known(self) -> bool {
        self.0.is_some()
    }

    fn has(self, flags: u8) -> bool {
        self.0
            .is_some_and(|(_, description)| description.flags & flags != 0)
    }

    /// Whether it must be written as nested blocks.
    pub fn is_block(self) -> bool {
        self.has(format::BLOCK)
    }

    /// Whether it may be written as nested blocks, as the argument `ingress` of a security group may.
    pub fn takes_blocks(self) -> bool {
        self.has(format::BLOCK | format::ARGUMENT_OR_BLOCK)
    }

    pub fn is_required(self) -> bool {
        self.has(format::REQUIRED)
    }

    pub fn is_optional(self) -> bool {
        self.has(format::OPTIONAL)
    }

    /// Whether the provider may choose the value. No schema says so of a block.
    pub fn is_computed(self) -> bool {
        self.has(format::COMPUTED)
    }

    /// Whether only the provider sets it.
    pub fn is_read_only(self) -> bool {
        self.is_computed() && !self.is_optional() && !self.is_required()
    }

    /// Whether the provider says who sets it. It says nothing of an element, or of the fields of an object type.
    pub fn says_who_sets_it(self) -> bool {
        self.has(format::REQUIRED | format::OPTIONAL | format::COMPUTED)
    }

    /// Whether its value is sent to the provider and never kept.
    pub fn is_write_only(self) -> bool {
        self.has(format::WRITE_ONLY)
    }

    pub fn is_sensitive(self) -> bool {
        self.has(format::SENSITIVE)
    }

    /// Whether the provider's previous major release lacked it. Only the built-in table knows.
    pub fn is_recent(self) -> bool {
        self.has(format::RECENT)
    }
}

impl fmt::Debug for Schema {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let description = self.0.map(|(_, description)| description);
        formatter.debug_tuple("Schema").field(&description).finish()
    }
}
