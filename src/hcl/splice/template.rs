//! Edits in files that `templatefile` or `file` reads. Their text is the value, so it goes in as it
//! is.

use anyhow::{Context, Result, bail, ensure};

use crate::hcl::edit::Edit;
use crate::hcl::native::template_file;
use crate::hcl::ranges::{Cut, replaced};
use crate::hcl::syntax::{Expr, ExprKind, Piece};
use crate::hcl::write::{self, Layout};
use crate::model::text::hcl_template;

const TEXT_ONLY: &str = "this file holds only text";
const WOULD_NOT_PARSE: &str = "the result would not parse";

/// A character that is for private use, and is neither a space nor part of any syntax.
const STAND_IN: &str = "\u{e000}";

pub fn apply_to_plain_text(text: &str, edits: &[&Edit]) -> Result<String> {
    let mut cuts = Vec::new();
    for edit in in_order(edits) {
        let new = match edit {
            Edit::Set { value, .. } => value.scalar().context(TEXT_ONLY)?,
            Edit::Rewrite { text, .. } => text,
            _ => bail!(TEXT_ONLY),
        };
        cuts.push((edit.span().range(), new.to_owned()));
    }
    Ok(replaced(text, cuts)?.0)
}

/// Edits a template.
///
/// New text can join with what is beside it: `$` before `{`, or a space after `~}`. So the template
/// is also read with a stand-in for each new text, and the two readings must agree. To put `5$` in
/// place of `OLD`:
///
/// ```text
/// before           OLD${path}
/// with a stand-in  ‹›${path}     so it is to give 5$ and then the path
/// after            5$${path}     which gives the text 5${path}, and is refused
/// ```
pub fn apply(text: &str, file: u32, edits: &[&Edit]) -> Result<String> {
    let root = template_file(text, file)
        .ok()
        .context("the file does not parse")?;
    let expressions = root.children();

    let mut cuts: Vec<Cut> = Vec::new();
    let mut stand_ins = Vec::new();
    let mut values = Vec::new();
    for edit in in_order(edits) {
        let span = edit.span();
        let is_code = expressions.iter().any(|expr| expr.outer.holds(span));
        let source = if is_code {
            code_for(edit)?
        } else {
            template_for(edit, &text[span.range()])?
        };

        match plain_value(&source) {
            Some(value) if !is_code => {
                stand_ins.push((span.range(), STAND_IN.to_owned()));
                values.push(value);
            }
            _ => stand_ins.push((span.range(), source.clone())),
        }
        cuts.push((span.range(), source));
    }

    let (new_text, _) = replaced(text, cuts)?;
    let with_stand_ins = outline(&replaced(text, stand_ins)?.0)?;

    let mut intended = String::new();
    let mut values = values.into_iter();
    for between in with_stand_ins.split(STAND_IN) {
        intended.push_str(between);
        intended.push_str(&values.next().unwrap_or_default());
    }
    ensure!(
        outline(&new_text)? == intended,
        "the template would not then give the intended text"
    );
    Ok(new_text)
}

fn in_order<'e>(edits: &[&'e Edit]) -> Vec<&'e Edit> {
    let mut edits = edits.to_vec();
    edits.sort_by_key(|edit| edit.span());
    edits.dedup();
    edits
}

/// The source for an edit inside an interpolation or a directive.
fn code_for(edit: &Edit) -> Result<String> {
    match edit {
        Edit::Set { value, .. } => Ok(write::value(value, Layout::OneLine)),
        Edit::Rewrite { text, .. } => Ok(text.clone()),
        _ => bail!("in a template, a value can only be replaced"),
    }
}

/// The template source for an edit of the text `old`. A `Set` brings plain text. A `Rewrite` brings
/// source, which may keep expressions but add none.
fn template_for(edit: &Edit, old: &str) -> Result<String> {
    match edit {
        Edit::Set { value, .. } => Ok(hcl_template(value.scalar().context(TEXT_ONLY)?)),
        Edit::Rewrite { text, .. } => {
            let new = template_file(text, 0).ok().context(WOULD_NOT_PARSE)?;
            for expr in new.children() {
                let is_kept = old.contains(['$', '%']) && old.contains(&text[expr.outer.range()]);
                ensure!(is_kept, "the value would be read as a template");
            }
            Ok(text.clone())
        }
        _ => bail!(TEXT_ONLY),
    }
}

/// What a template gives, if it is text alone.
fn plain_value(source: &str) -> Option<String> {
    Some(template_file(source, 0).ok()?.as_str()?.to_owned())
}

/// The text that a template gives, with a sign wherever it has an expression or a directive.
fn outline(source: &str) -> Result<String> {
    let root = template_file(source, 0).ok().context(WOULD_NOT_PARSE)?;
    Ok(match &root.kind {
        ExprKind::Template(pieces) => outline_of(pieces, source),
        ExprKind::Interpolation(only) => sign(only, source),
        _ => root.as_str().unwrap_or_default().to_owned(),
    })
}

fn outline_of(pieces: &[Piece], source: &str) -> String {
    let outlines = pieces.iter().map(|piece| match piece {
        Piece::Text(text) => text.clone(),
        Piece::Hole(hole) => sign(hole, source),
        Piece::If(parts) => format!(
            "{}{}\0{}\0",
            sign(&parts.condition, source),
            outline_of(&parts.then, source),
            outline_of(&parts.otherwise, source)
        ),
        Piece::For(parts) => format!(
            "{}{}\0",
            sign(&parts.collection, source),
            outline_of(&parts.body, source)
        ),
    });
    outlines.collect()
}

fn sign(expr: &Expr, source: &str) -> String {
    format!("\0{}\0", &source[expr.outer.range()])
}
