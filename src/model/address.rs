//! Resource addresses. Instance keys can hold dots and brackets, so an address is never split on them.

use super::path::{self, Segment};

const MODULE: &str = "module.";

/// A module call or a resource, with the instance that is meant.
#[derive(Clone, Debug, PartialEq)]
pub struct Instance<'a> {
    /// `name` for a module call, `type.name` or `data.type.name` for a resource.
    pub name: &'a str,
    pub key: Option<Segment<'a>>,
    /// The address up to and including this instance.
    pub address: &'a str,
}

impl<'a> Instance<'a> {
    /// The instance whose name has this `start` and `length` in an address.
    fn at(text: &'a str, start: usize, length: usize) -> Instance<'a> {
        let (name, rest) = text[start..].split_at(length);
        let (key, after) = rest
            .strip_prefix('[')
            .and_then(path::take_bracketed)
            .unzip();

        Instance {
            name,
            key,
            address: &text[..text.len() - after.unwrap_or(rest).len()],
        }
    }
}

/// An address in its parts. `module.app["eu"].aws_instance.web[0]` has one module, named `app` with
/// the key `"eu"`, and a resource named `aws_instance.web` with the key `0`.
#[derive(Clone, Debug, PartialEq)]
pub struct Address<'a> {
    /// The module calls that lead to the resource, outermost first.
    pub modules: Vec<Instance<'a>>,
    pub resource: Instance<'a>,
    /// The address without the resource's own key.
    pub unkeyed: &'a str,
}

impl<'a> Address<'a> {
    /// Splits an address. Text that is none comes back as the name of a resource in the root module.
    pub fn parse(text: &'a str) -> Address<'a> {
        let mut modules = Vec::new();
        let mut start = 0;

        // A module call has one name, and a resource has all that are left.
        while let Some(call) = text[start..].strip_prefix(MODULE) {
            let length = call
                .bytes()
                .take_while(|byte| !b".[".contains(byte))
                .count();
            let module = Instance::at(text, start + MODULE.len(), length);

            start = module.address.len();
            start += usize::from(text[start..].starts_with('.'));
            modules.push(module);
        }

        let length = text[start..].find('[').unwrap_or(text.len() - start);
        Address {
            modules,
            resource: Instance::at(text, start, length),
            unkeyed: &text[..start + length],
        }
    }

    /// The type of the resource at `text`, for when nothing else of the address is wanted.
    pub fn type_of(text: &'a str) -> &'a str {
        // A quoted key can hold anything, so only without one can the address be read from its end.
        if text.ends_with("\"]") {
            return Address::parse(text).resource_type();
        }

        last_name_but_one(text)
    }

    /// The [block](Self::block) of the resource at `text`, for when nothing else is wanted.
    pub fn block_of(text: &str) -> String {
        // A quoted key can hold brackets, so only without one can the keys simply be cut out.
        if text.contains('"') {
            return Address::parse(text).block();
        }

        let mut block = String::with_capacity(text.len());
        let mut start = 0;
        for bracket in memchr::memchr2_iter(b'[', b']', text.as_bytes()) {
            if text.as_bytes()[bracket] == b'[' {
                block.push_str(&text[start..bracket]);
            }
            start = bracket + 1;
        }
        block + &text[start..]
    }

    /// The resource's type, such as `aws_instance`.
    pub fn resource_type(&self) -> &'a str {
        last_name_but_one(self.resource.name)
    }

    /// The address of the module instance that holds the resource. It is empty for the root module.
    pub fn module(&self) -> &'a str {
        self.modules.last().map_or("", |module| module.address)
    }

    /// All that comes before the resource's name, such as `module.app["eu"].`.
    pub fn module_prefix(&self) -> &'a str {
        &self.unkeyed[..self.unkeyed.len() - self.resource.name.len()]
    }

    /// Where two addresses differ only in their outer modules, the addresses of those modules.
    ///
    /// For `module.a.module.db.aws_vpc.x` and `module.b["eu"].module.db.aws_vpc.x`, they are
    /// `module.a` and `module.b["eu"]`.
    pub fn modules_that_differ(&self, other: &Address<'a>) -> Option<(&'a str, &'a str)> {
        let is_same = |a: &Instance, b: &Instance| a.name == b.name && a.key == b.key;
        if !is_same(&self.resource, &other.resource) {
            return None;
        }

        let mut outwards = self.modules.iter().rev().zip(other.modules.iter().rev());
        let (ours, theirs) = outwards.find(|(ours, theirs)| !is_same(ours, theirs))?;
        Some((ours.address, theirs.address))
    }

    /// The address of the block that declares the resource, which has no instance keys.
    pub fn block(&self) -> String {
        let mut block = String::with_capacity(self.unkeyed.len());
        for module in &self.modules {
            block.push_str(MODULE);
            block.push_str(module.name);
            block.push('.');
        }
        block + self.resource.name
    }
}

fn last_name_but_one(text: &str) -> &str {
    let mut dots = memchr::memrchr_iter(b'.', text.as_bytes());
    match (dots.next(), dots.next()) {
        (Some(last), Some(before)) => &text[before + 1..last],
        (Some(last), None) => &text[..last],
        (None, _) => "",
    }
}

#[cfg(test)]
mod tests {
    use super::Address;

    #[test]
    fn the_type_is_found_among_keys_that_look_like_addresses() {
        for address in [
            "aws_eip.nat",
            "aws_eip.nat[10]",
            "data.aws_eip.nat",
            r#"aws_eip.nat["a.b"]"#,
            r#"module.m["x.y"].aws_eip.nat[0]"#,
            r#"module.m[0].module.n.aws_eip.nat["a\".b.c"]"#,
        ] {
            assert_eq!(Address::type_of(address), "aws_eip");
            assert_eq!(Address::parse(address).resource_type(), "aws_eip");
        }
    }

    #[test]
    fn text_that_is_no_address_is_parsed_as_far_as_it_goes() {
        for (text, modules, name) in [
            ("", 0, ""),
            ("(plan)", 0, "(plan)"),
            ("module.", 1, ""),
            ("module.é", 1, ""),
            (r#"module.m["open"#, 1, ""),
            ("module.m[0]x.y", 1, "x.y"),
            ("a.b[", 0, "a.b"),
        ] {
            let address = Address::parse(text);

            assert_eq!(address.modules.len(), modules, "{text}");
            assert_eq!(address.resource.name, name, "{text}");
        }
    }

    #[test]
    fn a_block_has_no_keys() {
        for address in [
            "module.m.aws_eip.nat",
            "module.m[10].aws_eip.nat[0]",
            r#"module.m["a].b["].aws_eip.nat[0]"#,
        ] {
            assert_eq!(Address::block_of(address), "module.m.aws_eip.nat");
            assert_eq!(Address::parse(address).block(), "module.m.aws_eip.nat");
        }
    }
}
