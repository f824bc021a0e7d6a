//! Making edits by replacing byte ranges, so that comments, layout and line ends survive.
//!
//! `by_place` sorts the edits, and the editor for the kind of file (`code`, `data_file` or
//! `template`) turns them into cuts of the text, which a `Splicer` collects. The new text is parsed
//! before it is given back.

mod by_place;
mod code;
mod data_file;
mod in_line;
mod intended;
mod narrow;
mod splicer;
mod template;
#[cfg(test)]
mod tests;
mod yaml;
mod yaml_lines;

use anyhow::Result;
use rustc_hash::FxHashMap;

use self::by_place::EditsByPlace;
use crate::hcl::edit::{Container, Edit};
use crate::hcl::syntax::{DataFormat, Dialect, File, Span};

/// The file's new text, which is known to parse. A data file is also known to hold the intended
/// value.
///
/// `containers` has what each `Insert` and `Remove` in a file of code is made in. A data file needs
/// none.
pub fn apply(
    file: &File,
    edits: &[&Edit],
    containers: &FxHashMap<Span, Container>,
) -> Result<String> {
    let Some(first) = edits.first() else {
        return Ok(file.text.clone());
    };
    let id = first.span().file;

    match file.dialect {
        Dialect::Native | Dialect::Json => code::apply(file, &EditsByPlace::of(edits, containers)?),
        Dialect::Data(format @ (DataFormat::Json | DataFormat::Yaml)) => {
            data_file::apply(&file.text, format, id, edits)
        }
        Dialect::Data(DataFormat::Template) => template::apply(&file.text, id, edits),
        Dialect::Data(DataFormat::Text) => template::apply_to_plain_text(&file.text, edits),
    }
}
