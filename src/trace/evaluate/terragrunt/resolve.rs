//! What a unit's files say of its code: its source, and the files that it generates.

use std::collections::BTreeMap;
use std::path::Path;

use super::files::FileInContext;
use crate::config::Config;
use crate::config::terragrunt::{FileContext, GeneratedFile, Unit, WrittenValue};
use crate::files::{folder_of, portable};
use crate::hcl::syntax::Span;
use crate::model::Value;
use crate::trace::evaluate::Evaluator;
use crate::trace::node::{Node, Provenance, Trace};

/// The deepest that templates within templates are followed for their known parts.
const MOST_NESTING: usize = 8;

/// Evaluates a unit's files as far as is needed to find its code. An error is a sentence for the
/// user.
pub fn resolve(config: &Config, unit_file: &Path) -> Result<Unit, String> {
    let evaluator = Evaluator::new(config, &Value::Absent);
    let files = evaluator.merged_files(&FileContext::of_unit(unit_file))?;

    let mut unit = Unit {
        includes: files.iter().map(|file| file.context.file.clone()).collect(),
        source: evaluator.source(&files)?,
        download_dir: config
            .env_var("TG_DOWNLOAD_DIR")
            .or_else(|| evaluator.download_dir(&files)),
        generated: evaluator.generated(&files)?,
        ..Unit::default()
    };

    evaluator.add_extra_arguments(&files, folder_of(unit_file), &mut unit);
    Ok(unit)
}

impl<'s> Evaluator<'s> {
    fn source(&self, files: &[FileInContext<'s>]) -> Result<Option<WrittenValue>, String> {
        if let Some(text) = self.config.env_var("TG_SOURCE") {
            let place = "TG_SOURCE".to_owned();
            return Ok(Some(WrittenValue {
                text,
                span: Span::NOWHERE,
                place,
            }));
        }

        for file in files.iter().rev() {
            let Some(written) = file.terraform_blocks().find_map(|body| body.get("source")) else {
                continue;
            };
            let place = self.config.place(written.span);
            let source = self.eval(written, &file.env);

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

    fn download_dir(&self, files: &[FileInContext<'s>]) -> Option<String> {
        let mut strongest_first = files.iter().rev();
        let value = strongest_first
            .find_map(|file| Some(self.eval(file.body.get("download_dir")?, &file.env)))?;
        value.text().map(str::to_owned)
    }

    /// The place and the arguments of each `generate` block, by label. They may also be given as
    /// one map.
    fn generate_blocks(&self, files: &[FileInContext<'s>]) -> BTreeMap<String, (Span, Trace<'s>)> {
        let mut by_label = BTreeMap::new();

        for file in files {
            for block in file.body.blocks_named("generate") {
                let arguments = self.arguments_of(&block.body, &file.env);
                by_label.insert(block.labels.concat(), (block.span, arguments));
            }

            if let Some(written) = file.body.get("generate") {
                let map = self.eval(written, &file.env);
                for (label, arguments) in map.members().into_iter().flatten() {
                    by_label.insert(label.to_string(), (written.span, arguments.clone()));
                }
                if !map.is_known() {
                    by_label.insert(String::new(), (written.span, map));
                }
            }
        }

        by_label
    }

    /// The files that the unit generates, by name.
    fn generated(
        &self,
        files: &[FileInContext<'s>],
    ) -> Result<BTreeMap<String, GeneratedFile>, String> {
        let mut by_name = BTreeMap::new();

        for (span, arguments) in self.generate_blocks(files).into_values() {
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
            add_known_parts(contents, &mut known_parts, MOST_NESTING);

            let yields_to_existing = text("if_exists") == Some("skip");
            let generated = GeneratedFile {
                known_parts,
                place,
                yields_to_existing,
            };
            by_name.insert(portable(Path::new(path)), generated);
        }
        Ok(by_name)
    }
}

/// Adds what is known of a text to `parts`. It goes on with the last part for as long as the text
/// is known, and starts another after each piece that is not: `"a${unknown}b${"c"}"` gives `a` and
/// `bc`.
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
