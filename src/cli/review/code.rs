//! The line of code that a line of the record is about.
//!
//! `decide` has no plan, so it follows the attribute through the resource's block as that is
//! written, and stops at the first reference. Nor does it know the plan's secrets, so it shows a
//! line only if the record already shows every literal on it.

use rustc_hash::FxHashMap;

use crate::config::{Config, Flavour};
use crate::hcl::syntax::{Block, Body, Expr, Span};
use crate::model::path::{self, Segment};
use crate::model::value::HIDDEN;
use crate::model::{Address, text};
use crate::record::Entry;
use crate::secrets::{Code, Redactor, SecretSet};
use crate::stack::Stack;

/// The most characters of a line that are shown.
const LINE_WIDTH: usize = 200;

pub struct CodeLine {
    /// `main.tf:13`
    pub place: String,
    /// Nothing, where it is not known to be safe.
    pub text: Option<String>,
}

/// The code of each stack by its name, read when it is first needed.
#[derive(Default)]
pub struct CodeByStack(FxHashMap<String, Config>);

impl CodeByStack {
    /// The attribute's line, or else the first line of its resource.
    pub fn line_of(&mut self, stack: &Stack, entry: &Entry) -> Option<CodeLine> {
        let config = self.0.entry(stack.name.clone()).or_insert_with(|| {
            Config::load_as_planned(&stack.dir, Flavour::Either, stack.environment.clone())
        });
        let resource = config.block(&Address::parse(&entry.address))?;

        let mut spans = Vec::new();
        in_body(
            &resource.body,
            &path::segments(&entry.attribute),
            &mut spans,
        );

        // A position in the plan need not be the position in the code, so the value picks the block.
        let planned = entry.cells.values.planned.trim_matches('\'');
        if spans.len() > 1 {
            spans.retain(|span| config.text(*span).trim_matches('"') == planned);
        }
        let span = match spans[..] {
            [only] => only,
            _ => resource.span,
        };

        let file = config.file(span)?;
        let mut line = None;
        if !entry.cells.hides() && !entry.name().contains(HIDDEN) {
            let redactor = Redactor::new(SecretSet::default(), &stack.settings.secrets);
            let code = Code::new(&file.path, &file.text);
            line = code.line_if_safe(file.line(span.start), planned, &redactor);
        }

        Some(CodeLine {
            place: config.place(span),
            text: line.map(|line| text::truncate(line.trim(), LINE_WIDTH).into_owned()),
        })
    }
}

/// Adds the places that the path may lead to, in blocks at any position.
fn in_body(body: &Body, path: &[Segment], found: &mut Vec<Span>) {
    let Some((Segment::Name(name), rest)) = path.split_first() else {
        return;
    };
    if let Some(value) = body.get(name) {
        return found.push(in_expression(value, rest));
    }

    let inside = match rest {
        [Segment::Index(_) | Segment::Added(_), inside @ ..] => inside,
        _ => rest,
    };
    let is_meant = |block: &&Block| block.fills() == name;

    for block in body.blocks.iter().filter(is_meant) {
        if inside.is_empty() || block.kind == "dynamic" {
            found.push(block.span);
        } else {
            in_body(&block.body, inside, found);
        }
    }
}

/// Goes into objects that are written out, as far as they have the path's keys.
fn in_expression(mut expression: &Expr, path: &[Segment]) -> Span {
    for segment in path {
        match segment.word().and_then(|key| expression.member(key)) {
            Some(member) => expression = member,
            None => break,
        }
    }
    expression.span
}
