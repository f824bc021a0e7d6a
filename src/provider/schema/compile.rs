//! From the output of `providers schema -json` to a table.
//!
//! `rebuild.rs` builds this file on its own, so it uses nothing of the crate but `format`.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::Value as Json;

use super::format::{self, Description, Shape};

/// The output of `providers schema -json`.
#[derive(Default, Deserialize)]
pub struct Printed {
    /// By source address, such as `registry.terraform.io/hashicorp/aws`.
    #[serde(default)]
    pub provider_schemas: BTreeMap<String, Provider>,
}

#[derive(Deserialize)]
pub struct Provider {
    #[serde(default)]
    resource_schemas: BTreeMap<String, PrintedResource>,
}

#[derive(Deserialize)]
struct PrintedResource {
    block: PrintedBlock,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PrintedBlock {
    attributes: BTreeMap<String, PrintedAttribute>,
    block_types: BTreeMap<String, NestedBlock>,
    /// Only in an attribute's `nested_type`.
    nesting_mode: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct NestedBlock {
    nesting_mode: String,
    block: PrintedBlock,
    min_items: u32,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PrintedAttribute {
    r#type: Json,
    nested_type: Option<PrintedBlock>,
    required: bool,
    optional: bool,
    computed: bool,
    write_only: bool,
    sensitive: bool,
}

impl PrintedBlock {
    fn has(&self, name: &str) -> bool {
        self.attributes.contains_key(name) || self.block_types.contains_key(name)
    }

    fn nested(&self, name: &str) -> Option<&PrintedBlock> {
        match self.block_types.get(name) {
            Some(nested) => Some(&nested.block),
            None => self.attributes.get(name)?.nested_type.as_ref(),
        }
    }

    fn has_nested_types(&self) -> bool {
        let mut attributes = self.attributes.values();
        let mut blocks = self.block_types.values();

        attributes.any(|attribute| attribute.nested_type.is_some())
            || blocks.any(|nested| nested.block.has_nested_types())
    }
}

/// Makes one table of these providers' resource types.
///
/// An attribute is marked as recent if `earlier` has its resource type without it.
pub fn table<'p>(
    providers: impl IntoIterator<Item = &'p Provider>,
    earlier: &Printed,
) -> Result<Vec<u8>> {
    let mut builder = TableBuilder::default();
    let mut types = Vec::new();

    for provider in providers {
        for (name, resource) in &provider.resource_schemas {
            let mut earlier_providers = earlier.provider_schemas.values();
            let before = earlier_providers.find_map(|old| old.resource_schemas.get(name));

            builder.takes_blocks_for_arguments = !resource.block.has_nested_types();
            let object = builder.block(&resource.block, before.map(|old| &old.block))?;
            types.push((format::hash(name), builder.number_of(object)?));
        }
    }

    let root = builder.object(types)?;
    builder.descriptions.push(root);
    Ok(builder.bytes())
}

/// The hash of a name, and the number of its description.
type TableMember = (u32, u16);

#[derive(Default)]
struct TableBuilder {
    members: Vec<TableMember>,
    descriptions: Vec<Description>,
    known_objects: FxHashMap<Vec<TableMember>, u32>,
    known_descriptions: FxHashMap<Description, u16>,
    /// Terraform takes blocks for a list of objects, except in a resource that has nested types.
    takes_blocks_for_arguments: bool,
}

impl TableBuilder {
    fn block(
        &mut self,
        block: &PrintedBlock,
        earlier: Option<&PrintedBlock>,
    ) -> Result<Description> {
        let mut described = Vec::new();

        for (name, attribute) in &block.attributes {
            let before = earlier.and_then(|earlier| earlier.nested(name));
            described.push((name, self.attribute(attribute, before)?));
        }

        for (name, nested) in &block.block_types {
            let before = earlier.and_then(|earlier| earlier.nested(name));
            let object = self.block(&nested.block, before)?;
            let mut description = self.repeated(&nested.nesting_mode, object)?;

            let need = match nested.min_items {
                0 => format::OPTIONAL,
                _ => format::REQUIRED,
            };
            description.flags = format::BLOCK | need;
            described.push((name, description));
        }

        let mut members = Vec::new();
        for (name, mut description) in described {
            if earlier.is_some_and(|earlier| !earlier.has(name)) {
                description.flags |= format::RECENT;
            }
            members.push((format::hash(name), self.number_of(description)?));
        }
        self.object(members)
    }

    fn attribute(
        &mut self,
        attribute: &PrintedAttribute,
        earlier: Option<&PrintedBlock>,
    ) -> Result<Description> {
        let mut description = match &attribute.nested_type {
            Some(nested) => {
                let object = self.block(nested, earlier)?;
                self.repeated(&nested.nesting_mode, object)?
            }
            None => self.of_type(&attribute.r#type)?,
        };

        for (is_set, flag) in [
            (attribute.required, format::REQUIRED),
            (attribute.optional, format::OPTIONAL),
            (attribute.computed, format::COMPUTED),
            (attribute.write_only, format::WRITE_ONLY),
            (attribute.sensitive, format::SENSITIVE),
        ] {
            if is_set {
                description.flags |= flag;
            }
        }
        Ok(description)
    }

    /// Describes a type such as `"string"` or `["set", ["object", {"port": "number"}]]`.
    fn of_type(&mut self, written: &Json) -> Result<Description> {
        let constructor = written[0].as_str().or(written.as_str());

        match constructor.unwrap_or_default() {
            "string" | "number" | "bool" => Ok(plain(Shape::Scalar)),
            "object" => {
                let mut members = Vec::new();
                for (name, field) in written[1].as_object().into_iter().flatten() {
                    let description = self.of_type(field)?;
                    members.push((format::hash(name), self.number_of(description)?));
                }
                self.object(members)
            }
            collection @ ("list" | "set" | "map") => {
                let element = self.of_type(&written[1])?;
                let mut description = self.repeated(collection, element)?;

                let lists_objects = collection != "map" && element.shape == Shape::Object;
                if lists_objects && self.takes_blocks_for_arguments {
                    description.flags = format::ARGUMENT_OR_BLOCK;
                }
                Ok(description)
            }
            _ => Ok(plain(Shape::Dynamic)),
        }
    }

    /// A collection of `element`, or for the modes `single` and `group` the element itself.
    fn repeated(&mut self, mode: &str, element: Description) -> Result<Description> {
        let shape = match mode {
            "list" => Shape::List,
            "set" => Shape::Set,
            "map" => Shape::Map,
            _ => return Ok(element),
        };
        Ok(Description {
            first: self.number_of(element)?.into(),
            ..plain(shape)
        })
    }

    fn object(&mut self, mut members: Vec<TableMember>) -> Result<Description> {
        members.sort_unstable();
        members.dedup();

        // Two names with one hash cannot be told apart, so nothing is said of either.
        let same_hashes = members.chunk_by(|a, b| a.0 == b.0);
        let members: Vec<TableMember> = same_hashes
            .filter(|sharing| sharing.len() == 1)
            .map(|alone| alone[0])
            .collect();

        let count = u16::try_from(members.len()).context(TOO_LARGE)?;
        let next = u32::try_from(self.members.len()).context(TOO_LARGE)?;
        let first = *self.known_objects.entry(members).or_insert_with_key(|new| {
            self.members.extend(new);
            next
        });

        Ok(Description {
            first,
            count,
            ..plain(Shape::Object)
        })
    }

    fn number_of(&mut self, description: Description) -> Result<u16> {
        let next = u16::try_from(self.descriptions.len()).context(TOO_LARGE)?;

        let known = self.known_descriptions.entry(description);
        Ok(*known.or_insert_with(|| {
            self.descriptions.push(description);
            next
        }))
    }

    fn bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(
            format::HEADER_BYTES
                + self.members.len() * format::MEMBER_BYTES
                + self.descriptions.len() * format::DESCRIPTION_BYTES,
        );
        bytes.extend((self.members.len() as u32).to_le_bytes());

        for (hash, description) in &self.members {
            bytes.extend(hash.to_le_bytes());
            bytes.extend(description.to_le_bytes());
        }
        for description in &self.descriptions {
            bytes.extend([description.shape as u8, description.flags]);
            bytes.extend(description.first.to_le_bytes());
            bytes.extend(description.count.to_le_bytes());
        }
        bytes
    }
}

const TOO_LARGE: &str = "the schemas have too many kinds of attribute for one table";

fn plain(shape: Shape) -> Description {
    Description {
        shape,
        flags: 0,
        first: 0,
        count: 0,
    }
}
