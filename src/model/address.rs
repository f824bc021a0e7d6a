//! Resource addresses. Instance keys can hold dots and brackets, so an address is never split on them.

use super::path::{self, Segment};

/// A module call or a resource, with the instance that is meant.
#[derive(Clone, Debug, PartialEq)]
pub struct Instance<'a> {
    /// `name` for a module call, `type.name` or `data.type.name` for a resource.
    pub name: &'a str,
    pub key: Option<Segment<'a>>,
    /// The address up to and including this instance.
    pub address: &'a str,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Address<'a> {
    pub modules: Vec<Instance<'a>>,
    pub resource: Instance<'a>,
    /// The address without the resource's own key.
    pub unkeyed: &'a str,
}

impl<'a> Address<'a> {
    /// Text that is no address comes back as the name of a resource in the root module.
    pub fn parse(text: &'a str) -> Address<'a> {
        let mut segments = path::split(text).peekable();
        let mut modules = Vec::new();
        let mut start = 0;
        loop {
            let is_call = segments
                .next_if(|(segment, _)| segment.word() == Some("module"))
                .is_some();
            let mut end = start;
            while let Some((_, name_end)) =
                segments.next_if(|(segment, _)| matches!(segment, Segment::Name(_)))
            {
                end = name_end;
                if is_call {
                    break;
                }
            }
            let key = segments.next_if(|(segment, _)| !matches!(segment, Segment::Name(_)));
            let address = &text[..key.as_ref().map_or(end, |(_, end)| *end)];
            let name = text[start..end].trim_start_matches('.');
            let instance = Instance {
                name,
                key: key.map(|(segment, _)| segment),
                address,
            };
            if !is_call || name.is_empty() {
                return Address {
                    modules,
                    resource: instance,
                    unkeyed: &text[..end],
                };
            }
            start = address.len();
            modules.push(Instance {
                name: name.strip_prefix("module.").unwrap_or(name),
                ..instance
            });
        }
    }

    pub fn resource_type(&self) -> &'a str {
        self.resource.name.rsplit('.').nth(1).unwrap_or_default()
    }

    pub fn module(&self) -> &'a str {
        self.modules.last().map_or("", |module| module.address)
    }

    /// The address of the block that declares it: module calls, but no instance keys.
    pub fn block(&self) -> String {
        self.modules
            .iter()
            .flat_map(|module| ["module.", module.name, "."])
            .chain([self.resource.name])
            .collect()
    }
}
