//! Making the engine's generated configuration into what a person would have written.

use crate::hcl::arguments::{as_block, holds_blocks};
use crate::hcl::syntax::{Attribute, Block};
use crate::hcl::write::{self, Layout};
use crate::model::{Raw, Value};
use crate::provider::schema::Schema;
use crate::provider::{MIRRORS, PROVIDER_LEVEL_ARGUMENTS};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// Without optional scalars that the provider has a default for. The `fix` loop puts back those that differ.
    Lean,
    /// Without nulls, empties and zeroes only.
    Full,
}

/// The schema of each resource type, from the output of `providers schema -json`.
pub fn schemas(json: &str) -> rustc_hash::FxHashMap<std::borrow::Cow<'_, str>, Raw<'_>> {
    let providers = Raw::parse(json)
        .unwrap_or_default()
        .get("provider_schemas")
        .members();
    providers
        .into_iter()
        .flat_map(|(_, provider)| provider.get("resource_schemas").members())
        .collect()
}

/// `block` is a resource of the generated `text`, and `schema` its type's. Fails if it needs a secret.
pub fn tidied(text: &str, block: &Block, schema: &Value, detail: Detail) -> Result<String, String> {
    let tidier = Tidier {
        text,
        detail,
        resource_type: &block.labels[0],
    };
    let body = tidier.body(block, schema.get("block"), "  ")?;
    Ok(format!(
        "resource \"{}\" {{\n{body}}}\n",
        block.labels.join("\" \"")
    ))
}

struct Tidier<'t> {
    text: &'t str,
    detail: Detail,
    resource_type: &'t str,
}

impl Tidier<'_> {
    fn body(&self, block: &Block, schema: &Value, indent: &str) -> Result<String, String> {
        let (mut arguments, mut blocks) = (String::new(), String::new());
        for attribute in &block.body.attributes {
            let about = schema.get("attributes").get(&attribute.name);
            let constant = attribute.value.constant();
            // The older SDK takes these as blocks too, where fields can be left out instead of set to invalid empties.
            let takes_blocks = about.get("type").is_list()
                && Schema::of(self.resource_type)
                    .get(&attribute.name)
                    .takes_blocks();
            match constant
                .as_ref()
                .filter(|value| takes_blocks && holds_blocks(value))
            {
                Some(list) => {
                    let written = list.elements().iter().map(|element| {
                        write::block(
                            &attribute.name,
                            &as_block(element, Schema::default()),
                            Layout::Lines,
                        ) + "\n"
                    });
                    blocks.extend(written.map(|block| write::indented(&block, indent)));
                }
                None => arguments.extend(
                    self.argument(attribute, constant.as_ref(), about, indent.len() == 2)?
                        .map(|line| format!("{indent}{line}\n")),
                ),
            }
        }
        for nested in &block.body.blocks {
            match self.body(
                nested,
                schema.get("block_types").get(&nested.kind).get("block"),
                &format!("{indent}  "),
            )? {
                body if body.is_empty() && nested.kind == "timeouts" => {}
                body if body.is_empty() => blocks += &format!("{indent}{} {{}}\n", nested.kind),
                body => blocks += &format!("{indent}{} {{\n{body}{indent}}}\n", nested.kind),
            }
        }
        Ok(arguments + &blocks)
    }

    fn argument(
        &self,
        attribute: &Attribute,
        constant: Option<&Value>,
        about: &Value,
        is_top: bool,
    ) -> Result<Option<String>, String> {
        let (name, is) = (&*attribute.name, |flag: &str| {
            *about.get(flag) == Value::Bool(true)
        });
        let written = Some(self.text[attribute.span().range()].to_owned());
        let repeats = MIRRORS.iter().any(|(mirror, _)| *mirror == name)
            || (is_top && PROVIDER_LEVEL_ARGUMENTS.contains(&name) && is("computed"));
        Ok(match constant {
            Some(Value::Null) if is("required") && is("sensitive") => {
                return Err(format!("its argument {name} is a secret"));
            }
            Some(Value::Null) if is("required") && about.get("type").as_str() == Some("string") => {
                Some(format!("{name} = \"\""))
            }
            _ if is("required") => written,
            _ if repeats => None,
            Some(value) if value.is_empty() || value.is_zero() => None,
            // Inside a set, a missing field would make another element, which is harder to mend.
            Some(value)
                if self.detail == Detail::Lean
                    && is_top
                    && is("optional")
                    && !is("computed")
                    && value.scalar().is_some() =>
            {
                None
            }
            _ => written,
        })
    }
}
