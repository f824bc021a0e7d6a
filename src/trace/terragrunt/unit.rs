//! What a unit's files say of its code: its source, the files that it generates, and its extra arguments.

use std::collections::BTreeMap;
use std::path::Path;

use super::reader::Reader;
use crate::config::Config;
use crate::config::terragrunt::{Context, Generated, MergeStrategy, Unit, Written};
use crate::hcl::syntax::{Block, Body, Expr};
use crate::model::Value;

/// An error is the message of a problem.
pub fn resolve(config: &Config, unit_file: &Path) -> Result<Unit, String> {
    let reader = Reader::new(config);
    let own = Context::of_unit(unit_file);

    // Each file overrides those before it, and blocks replace blocks of the same label.
    let mut contexts = Vec::new();
    for include in reader.includes(&own)? {
        if include.merge != MergeStrategy::NoMerge {
            contexts.push(include.context);
        }
    }
    contexts.push(own);

    let mut files = Vec::new();
    for context in &contexts {
        files.push(UnitFile {
            config,
            reader: &reader,
            context,
            body: config.files.terragrunt(&context.file)?,
        });
    }

    let mut unit = Unit::default();
    let mut generated = BTreeMap::new();
    let mut extra_arguments: Vec<(&UnitFile, &Block)> = Vec::new();
    let mut source = None;

    for file in &files {
        generated.extend(file.generate_blocks());
        if let Some(download_dir) = file.body.get("download_dir") {
            unit.download_dir = file.text(download_dir);
        }

        for terraform in file.body.blocks_named("terraform") {
            if let Some(written) = terraform.body.get("source") {
                source = Some((file, written));
            }
            for block in terraform.body.blocks_named("extra_arguments") {
                extra_arguments.retain(|(_, earlier)| earlier.labels != block.labels);
                extra_arguments.push((file, block));
            }
        }
    }

    unit.download_dir = config.env_var("TG_DOWNLOAD_DIR").or(unit.download_dir);
    if let Some(text) = config.env_var("TG_SOURCE") {
        let place = "TG_SOURCE".to_owned();
        unit.source = Some(Written { text, place });
    } else if let Some((file, written)) = source {
        unit.source = file.source(written)?;
    }
    for block in generated.into_values() {
        block.add_to(&mut unit)?;
    }
    for (file, block) in extra_arguments {
        if file.add_arguments(&block.body, &mut unit).is_none() {
            unit.has_unknown_arguments = true;
        }
    }
    Ok(unit)
}

/// The unit's own file, or one that it includes.
struct UnitFile<'r, 's> {
    config: &'s Config,
    reader: &'r Reader<'s>,
    context: &'r Context,
    body: &'s Body,
}

/// A `generate` block, evaluated.
struct GenerateBlock {
    arguments: Value<'static>,
    place: String,
}

impl GenerateBlock {
    fn add_to(self, unit: &mut Unit) -> Result<(), String> {
        if *self.arguments.get("disable") == Value::Bool(true) {
            return Ok(());
        }
        let text = |name| self.arguments.get(name).as_str();
        let Some(path) = text("path") else {
            return Err(format!(
                "{}: cannot work out which file this generates",
                self.place
            ));
        };

        let generated = Generated {
            contents: text("contents").map(str::to_owned),
            place: self.place.clone(),
            yields_to_existing: text("if_exists") == Some("skip"),
        };
        unit.generated
            .insert(crate::files::portable(Path::new(path)), generated);
        Ok(())
    }
}

impl<'s> UnitFile<'_, 's> {
    fn value(&self, expr: &'s Expr) -> Value<'static> {
        self.reader.value(expr, self.context)
    }

    fn text(&self, expr: &'s Expr) -> Option<String> {
        self.value(expr).as_str().map(str::to_owned)
    }

    fn source(&self, written: &'s Expr) -> Result<Option<Written>, String> {
        let place = self.config.place(written.span);
        match self.value(written) {
            Value::String(text) if !text.is_empty() => Ok(Some(Written {
                text: text.into_owned(),
                place,
            })),
            unset if unset.is_empty() => Ok(None),
            _ => Err(format!(
                "{place}: cannot work out this source without running Terragrunt; set TG_SOURCE to it"
            )),
        }
    }

    /// By label. They may also be given as one map.
    fn generate_blocks(&self) -> Vec<(String, GenerateBlock)> {
        let mut blocks = Vec::new();

        for block in self.body.blocks_named("generate") {
            let mut arguments = Vec::new();
            for argument in &block.body.attributes {
                let value = match &*argument.name {
                    "contents" => self.reader.generated_code(&argument.value, self.context),
                    _ => self.value(&argument.value),
                };
                arguments.push((argument.name.clone().into(), value));
            }
            let arguments = Value::map(arguments);
            let place = self.config.place(block.span);
            blocks.push((block.labels.concat(), GenerateBlock { arguments, place }));
        }

        if let Some(written) = self.body.get("generate") {
            let by_label = match self.value(written) {
                Value::Map(members) => members,
                unknown => vec![("".into(), unknown)],
            };
            for (label, arguments) in by_label {
                let place = self.config.place(written.span);
                blocks.push((label.into_owned(), GenerateBlock { arguments, place }));
            }
        }
        blocks
    }

    /// The strings in a list that need not be there. Nothing if one is not known.
    fn texts(&self, list: Option<&'s Expr>) -> Option<Vec<String>> {
        let list = list.map(|list| self.value(list)).unwrap_or_default();
        if list.holds_unknown() {
            return None;
        }
        let elements = list.elements().iter();
        elements
            .map(|text| text.scalar().map(str::to_owned))
            .collect()
    }

    /// Gives nothing if some of them are not known.
    fn add_arguments(&self, block: &'s Body, unit: &mut Unit) -> Option<()> {
        let commands = self.value(block.get("commands")?);
        if !commands.elements().contains(&Value::string("plan")) {
            return (!commands.holds_unknown()).then_some(());
        }

        let env_vars = block.get("env_vars").map(|map| self.value(map));
        for (name, value) in env_vars.unwrap_or_default().members() {
            if let Some(value) = value.scalar() {
                unit.extra.env.insert(name.to_string(), value.to_owned());
            }
        }

        let mut arguments = self.texts(block.get("arguments"))?.into_iter();
        while let Some(argument) = arguments.next() {
            let (option, attached) = match argument.split_once('=') {
                Some((option, value)) => (option, Some(value.to_owned())),
                None => (&*argument, None),
            };
            match option.trim_start_matches('-') {
                "var-file" => unit
                    .extra
                    .var_files
                    .push(attached.or_else(|| arguments.next())?.into()),
                "var" => {
                    let setting = attached.or_else(|| arguments.next())?;
                    unit.extra
                        .var_names
                        .push(setting.split_once('=')?.0.to_owned());
                }
                _ => {}
            }
        }

        for path in self.texts(block.get("required_var_files"))? {
            unit.extra.var_files.push(path.into());
        }
        for path in self.texts(block.get("optional_var_files"))? {
            if self.config.files.real_dir().join(&path).exists() {
                unit.extra.var_files.push(path.into());
            }
        }
        Some(())
    }
}
