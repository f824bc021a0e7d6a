//! What a unit's files say of its code: its source, the files that it generates, and its extra arguments.

use std::collections::BTreeMap;
use std::path::Path;

use super::names::FileInContext;
use crate::config::Config;
use crate::config::terragrunt::{FileContext, GeneratedFile, MergeStrategy, Unit, WrittenValue};
use crate::files;
use crate::hcl::syntax::{Block, Body, Span};
use crate::model::Value;
use crate::trace::evaluate::Evaluator;
use crate::trace::node::{Node, Provenance, Trace};

/// The deepest that templates within templates are followed for their known parts.
const NESTING: usize = 8;

/// Evaluates a unit's files as far as is needed to find its code. An error is a sentence for the
/// user.
pub fn resolve(config: &Config, unit_file: &Path) -> Result<Unit, String> {
    let evaluator = Evaluator::new(config, &Value::Absent);
    let readings = evaluator.merged_files(&FileContext::of_unit(unit_file))?;

    let mut unit = Unit {
        includes: readings
            .iter()
            .map(|reading| reading.context.file.clone())
            .collect(),
        source: evaluator.source(&readings)?,
        download_dir: config
            .env_var("TG_DOWNLOAD_DIR")
            .or_else(|| evaluator.download_dir(&readings)),
        generated: evaluator.generated(&readings)?,
        ..Unit::default()
    };

    for (reading, block) in extra_arguments(&readings) {
        let arguments = evaluator.arguments_of(&block.body, &reading.env);
        unit.has_unknown_arguments |=
            add_arguments(&arguments, files::folder_of(unit_file), &mut unit).is_none();
    }
    Ok(unit)
}

fn terraform_blocks<'s>(reading: &FileInContext<'s>) -> impl Iterator<Item = &'s Body> + use<'s> {
    reading
        .body
        .blocks_named("terraform")
        .map(|block| &block.body)
}

impl<'s> Evaluator<'s> {
    /// The files that make up a unit. Each overrides those before it.
    pub(super) fn merged_files(
        &self,
        unit: &FileContext,
    ) -> Result<Vec<FileInContext<'s>>, String> {
        let own = self.reading(unit)?;
        let includes = self.includes(&own).map_err(|block| {
            format!(
                "{}: cannot find the file that this includes",
                self.config.place(block.span)
            )
        })?;

        let mut readings = Vec::new();
        for include in includes {
            if include.merge != MergeStrategy::NoMerge {
                readings.push(self.reading(&include.context)?);
            }
        }
        readings.push(own);
        Ok(readings)
    }

    fn source(&self, readings: &[FileInContext<'s>]) -> Result<Option<WrittenValue>, String> {
        if let Some(text) = self.config.env_var("TG_SOURCE") {
            let place = "TG_SOURCE".to_owned();
            return Ok(Some(WrittenValue {
                text,
                span: Span::NOWHERE,
                place,
            }));
        }

        for reading in readings.iter().rev() {
            let Some(written) = terraform_blocks(reading).find_map(|body| body.get("source"))
            else {
                continue;
            };
            let place = self.config.place(written.span);
            let source = self.eval(written, &reading.env);

            return match source.text() {
                _ if source.is_null() => continue,
                Some("") => Ok(None),
                Some(text) => Ok(Some(WrittenValue {
                    text: text.to_owned(),
                    span: written.span,
                    place,
                })),
                None => Err(format!(
                    "{place}: cannot work out this source without running Terragrunt; set TG_SOURCE to it"
                )),
            };
        }
        Ok(None)
    }

    fn download_dir(&self, readings: &[FileInContext<'s>]) -> Option<String> {
        let mut strongest_first = readings.iter().rev();
        let value = strongest_first
            .find_map(|reading| Some(self.eval(reading.body.get("download_dir")?, &reading.env)))?;
        value.text().map(str::to_owned)
    }

    /// By file name. The blocks may also be given as one map.
    fn generated(
        &self,
        readings: &[FileInContext<'s>],
    ) -> Result<BTreeMap<String, GeneratedFile>, String> {
        let mut by_label: BTreeMap<String, (Span, Trace)> = BTreeMap::new();

        for reading in readings {
            for block in reading.body.blocks_named("generate") {
                let arguments = self.arguments_of(&block.body, &reading.env);
                by_label.insert(block.labels.concat(), (block.span, arguments));
            }

            if let Some(written) = reading.body.get("generate") {
                let map = self.eval(written, &reading.env);
                for (label, arguments) in map.members().into_iter().flatten() {
                    by_label.insert(label.to_string(), (written.span, arguments.clone()));
                }
                if !map.is_known() {
                    by_label.insert(String::new(), (written.span, map));
                }
            }
        }

        let mut by_name = BTreeMap::new();
        for (span, arguments) in by_label.into_values() {
            let text = |name| arguments.member(name).and_then(|argument| argument.text());
            if text("disable") == Some("true") {
                continue;
            }

            let place = self.config.place(span);
            let (Some(path), Some(contents)) = (text("path"), arguments.member("contents")) else {
                return Err(format!(
                    "{place}: cannot work out which file this generates"
                ));
            };
            let mut known_parts = vec![String::new()];
            add_known_parts(contents, &mut known_parts, NESTING);

            let yields_to_existing = text("if_exists") == Some("skip");
            let generated = GeneratedFile {
                known_parts,
                place,
                yields_to_existing,
            };
            by_name.insert(files::portable(Path::new(path)), generated);
        }
        Ok(by_name)
    }
}

/// Goes on with the last part as long as the text is known, and starts another after each piece that is not.
fn add_known_parts(text: &Node, parts: &mut Vec<String>, nesting: usize) {
    let append = |parts: &mut Vec<String>, known: &str| {
        let last = parts.len() - 1;
        parts[last].push_str(known);
    };

    match (text.text(), &text.definition().provenance) {
        (Some(known), _) => append(parts, known),
        (None, Provenance::Template { texts, holes }) if nesting > 0 => {
            append(parts, &texts[0]);
            for (hole, after) in holes.iter().zip(&texts[1..]) {
                add_known_parts(hole, parts, nesting - 1);
                append(parts, after);
            }
        }
        _ => parts.push(String::new()),
    }
}

/// The `extra_arguments` blocks that count. A block replaces an earlier one of the same label.
fn extra_arguments<'r, 's>(
    readings: &'r [FileInContext<'s>],
) -> Vec<(&'r FileInContext<'s>, &'s Block)> {
    let mut blocks: Vec<(&FileInContext, &Block)> = Vec::new();

    for reading in readings {
        for block in terraform_blocks(reading).flat_map(|body| body.blocks_named("extra_arguments"))
        {
            match blocks
                .iter_mut()
                .find(|(_, earlier)| earlier.labels == block.labels)
            {
                Some(earlier) => *earlier = (reading, block),
                None => blocks.push((reading, block)),
            }
        }
    }
    blocks
}

/// The strings in a list that need not be there. Nothing if one is not known.
fn texts<'n>(block: &'n Node, name: &str) -> Option<Vec<&'n str>> {
    match block.member(name) {
        Some(list) => list
            .elements()?
            .iter()
            .map(|element| element.text())
            .collect(),
        None => Some(Vec::new()),
    }
}

/// Adds what one `extra_arguments` block gives to a plan. Gives nothing if some of that is not known.
fn add_arguments(block: &Node, dir: &Path, unit: &mut Unit) -> Option<()> {
    let commands = block.member("commands")?;
    if !commands
        .children()
        .any(|command| command.text() == Some("plan"))
    {
        return commands.value().map(drop);
    }

    let env_vars = block.member("env_vars").and_then(|map| map.members());
    for (name, value) in env_vars.into_iter().flatten() {
        if let Some(value) = value.text() {
            unit.extra.env.insert(name.to_string(), value.to_owned());
        }
    }

    let mut arguments = texts(block, "arguments")?.into_iter();
    while let Some(argument) = arguments.next() {
        let (option, attached) = match argument.split_once('=') {
            Some((option, value)) => (option, Some(value)),
            None => (argument, None),
        };
        let mut value = || attached.or_else(|| arguments.next());

        match option.trim_start_matches('-') {
            "var-file" => unit.extra.var_files.push(value()?.into()),
            "var" => unit
                .extra
                .var_names
                .push(value()?.split_once('=')?.0.to_owned()),
            _ => {}
        }
    }

    for path in texts(block, "required_var_files")? {
        unit.extra.var_files.push(path.into());
    }
    for path in texts(block, "optional_var_files")? {
        if dir.join(path).exists() {
            unit.extra.var_files.push(path.into());
        }
    }
    Some(())
}
