//! Reading the tree of modules in a plan's `configuration`.

use std::borrow::Cow;

use jiter::JiterResult;

use super::expressions::{arguments, block};
use crate::config::{Config, Module};
use crate::model::Raw;
use crate::model::json::Reader;

/// Reads the root module and all that it calls. Only the resources whose block address `is_wanted`
/// get their arguments.
pub fn read(configuration: Raw, is_wanted: &dyn Fn(&str) -> bool) -> JiterResult<Config> {
    let mut modules = ModuleReader {
        config: Config::default(),
        is_wanted,
    };

    Reader::new(configuration.text()).object(|reader, key| match &*key {
        "root_module" => modules.add(reader, ""),
        _ => reader.skip(),
    })?;
    Ok(modules.config)
}

struct ModuleReader<'w> {
    config: Config,
    is_wanted: &'w dyn Fn(&str) -> bool,
}

impl ModuleReader<'_> {
    /// Adds a module and those that it calls. `prefix` starts its addresses, as in `module.a.`.
    fn add(&mut self, reader: &mut Reader, prefix: &str) -> JiterResult<()> {
        let mut module = Module::default();

        reader.object(|reader, section| match &*section {
            "resources" => reader.array(|reader| self.add_resource(reader, prefix, &mut module)),
            "module_calls" => {
                reader.object(|reader, name| self.add_call(reader, prefix, &name, &mut module))
            }
            "variables" => add_named_blocks(reader, "variable", &mut module),
            "outputs" => add_named_blocks(reader, "output", &mut module),
            _ => reader.skip(),
        })?;

        let position = self.config.modules.len();
        self.config.by_prefix.insert(prefix.to_owned(), position);
        self.config.modules.push(module);
        Ok(())
    }

    fn add_resource(
        &self,
        reader: &mut Reader,
        prefix: &str,
        module: &mut Module,
    ) -> JiterResult<()> {
        let mut address = Cow::default();
        let mut mode = Cow::default();
        let mut fields = Vec::new();
        reader.object(|reader, key| {
            match &*key {
                "address" => address = reader.string()?,
                "mode" => mode = reader.string()?,
                _ => fields.push((key, reader.raw()?)),
            }
            Ok(())
        })?;

        if mode == "ephemeral" {
            return Ok(());
        }
        if !(self.is_wanted)(&format!("{prefix}{address}")) {
            fields.retain(|(key, _)| key != "expressions");
        }

        let (kind, name) = match address.strip_prefix("data.") {
            Some(name) => ("data", name),
            None => ("resource", &*address),
        };
        module.add(block(kind, name, arguments(&fields)));
        Ok(())
    }

    fn add_call(
        &mut self,
        reader: &mut Reader,
        prefix: &str,
        name: &str,
        caller: &mut Module,
    ) -> JiterResult<()> {
        let mut fields = Vec::new();
        reader.object(|reader, key| {
            match &*key {
                "module" => self.add(reader, &format!("{prefix}module.{name}."))?,
                _ => fields.push((key, reader.raw()?)),
            }
            Ok(())
        })?;

        caller.add(block("module", name, arguments(&fields)));
        Ok(())
    }
}

fn add_named_blocks(reader: &mut Reader, kind: &str, module: &mut Module) -> JiterResult<()> {
    reader.object(|reader, name| {
        let fields = reader.raw()?.members();
        module.add(block(kind, &name, arguments(&fields)));
        Ok(())
    })
}
