//! Edits in YAML and JSON data files.
//!
//! The edits are made twice: to the value, and to the text. The new text must read as the new
//! value.

use anyhow::{Context, Result, bail, ensure};
use rustc_hash::{FxHashMap, FxHashSet};

use super::by_place::{EditsByPlace, NO_SUCH_PLACE};
use super::intended::{VALUES_ONLY, value_after};
use super::narrow::narrowed;
use super::splicer::Splicer;
use super::{code, yaml};
use crate::hcl::edit::{Container, Edit};
use crate::hcl::parse_data;
use crate::hcl::syntax::{DataFormat, Expr, Span};
use crate::hcl::write::Layout;
use crate::hcl::yaml::write::LongText;

pub fn apply(text: &str, format: DataFormat, file: u32, edits: &[&Edit]) -> Result<String> {
    let root = parse_data(text, format, file)
        .ok()
        .context("the file does not parse")?;
    let places = places(&root, edits)?;
    let containers = places
        .iter()
        .filter_map(|(span, expr)| Some((*span, Container::of_expr(expr)?)))
        .collect();

    let edits = EditsByPlace::of(edits, &containers)?;
    ensure!(
        edits.merges.is_empty() && edits.rewrites.is_empty(),
        VALUES_ONLY
    );
    let intended = value_after(&root, &edits)?;
    let edits = narrowed(edits, &places)?;

    // A block scalar reads best, but it would swallow an indented comment below it.
    for long_text in [LongText::Block, LongText::Quoted] {
        let mut splicer = Splicer::new(text);
        match format {
            DataFormat::Yaml => yaml::edit(&mut splicer, &root, &edits, long_text)?,
            _ => code::edit_json(&mut splicer, &edits, Layout::JsonData)?,
        }

        let (new_text, _) = splicer.finish()?;
        if let Ok(new_root) = parse_data(&new_text, format, file)
            && value_after(&new_root, &EditsByPlace::default())? == intended
        {
            return Ok(new_text);
        }
    }
    bail!("the file would not then hold the intended value")
}

/// The node that each edit names. An anchor comes before its aliases, so it is the one found.
fn places<'e>(root: &'e Expr, edits: &[&Edit]) -> Result<FxHashMap<Span, &'e Expr>> {
    let mut wanted: FxHashSet<Span> = edits.iter().map(|edit| edit.span()).collect();
    let mut places = FxHashMap::default();

    let mut waiting = vec![root];
    while let Some(expr) = waiting.pop() {
        for span in [expr.span, expr.outer] {
            if wanted.remove(&span) {
                places.insert(span, expr);
            }
        }
        waiting.extend(expr.children().into_iter().rev());
    }

    ensure!(wanted.is_empty(), NO_SUCH_PLACE);
    Ok(places)
}
