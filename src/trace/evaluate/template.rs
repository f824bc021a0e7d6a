//! Evaluating templates.
//!
//! A template's node keeps its *texts* and the values in its *holes*, which come in turn.
//! `"${var.env}-jobs"` has the texts `""` and `"-jobs"`, and one hole. A directive is one hole,
//! whose value is a template of its own.

use super::Evaluator;
use super::expression::truth_of;
use crate::hcl::syntax::{ForDirective, IfDirective, Piece, Span};
use crate::model::Value;
use crate::model::text::between;
use crate::trace::node::{Env, KeyedChild, Node, PartialValue, Provenance, Trace};

/// Strings that grow longer than this count as not known.
const LONGEST_TEXT: usize = 1 << 20;

/// A template's texts and holes so far. There is always one more text than there are holes.
struct Unrolled<'s> {
    texts: Vec<String>,
    holes: Vec<Trace<'s>>,
}

impl<'s> Unrolled<'s> {
    fn new() -> Self {
        Unrolled {
            texts: vec![String::new()],
            holes: Vec::new(),
        }
    }

    fn add_hole(&mut self, hole: Trace<'s>) {
        self.holes.push(hole);
        self.texts.push(String::new());
    }
}

impl<'s> Evaluator<'s> {
    pub(super) fn template(&self, span: Span, pieces: &'s [Piece], env: &Env<'s>) -> Trace<'s> {
        let mut unrolled = Unrolled::new();
        self.unroll(pieces, env, &mut unrolled);
        interpolated(span, unrolled.texts, unrolled.holes)
    }

    fn unroll(&self, pieces: &'s [Piece], env: &Env<'s>, unrolled: &mut Unrolled<'s>) {
        for piece in pieces {
            match piece {
                Piece::Text(text) => unrolled.texts[unrolled.holes.len()].push_str(text),
                Piece::Hole(hole) => unrolled.add_hole(self.eval(hole, env)),
                Piece::If(directive) => unrolled.add_hole(self.if_directive(directive, env)),
                Piece::For(directive) => unrolled.add_hole(self.for_directive(directive, env)),
            }
        }
    }

    fn if_directive(&self, directive: &'s IfDirective, env: &Env<'s>) -> Trace<'s> {
        let condition = self.eval(&directive.condition, env);
        let branch = |pieces| self.template(Span::NOWHERE, pieces, env);

        match truth_of(&condition) {
            Ok(true) => branch(&directive.then),
            Ok(false) => branch(&directive.otherwise),
            Err(_) => {
                let then = branch(&directive.then);
                let otherwise = branch(&directive.otherwise);
                Node::derived(Span::NOWHERE, vec![condition, then, otherwise])
            }
        }
    }

    fn for_directive(&self, directive: &'s ForDirective, env: &Env<'s>) -> Trace<'s> {
        let collection = self.eval(&directive.collection, env);
        let bind = |entry: KeyedChild<'s>| {
            entry.bind(env, directive.key_name.as_deref(), &directive.value_name)
        };

        let mut unrolled = Unrolled::new();
        if collection.is_known() {
            for key in collection.keys() {
                let env = bind(KeyedChild::of(&collection, key));
                self.unroll(&directive.body, &env, &mut unrolled);
            }
        } else {
            // The last hole keeps the text unknown, even if the body is text alone.
            let any = KeyedChild::any_of(&collection);
            self.unroll(&directive.body, &bind(any.clone()), &mut unrolled);
            unrolled.add_hole(any.value);
        }
        interpolated(Span::NOWHERE, unrolled.texts, unrolled.holes)
    }
}

/// The value of a template with these texts and holes.
pub(super) fn interpolated(span: Span, texts: Vec<String>, holes: Vec<Trace>) -> Trace {
    let has_no_text = |hole: &Trace| !hole.is_opaque() && hole.text().is_none();

    let shape = if holes.iter().any(has_no_text) {
        PartialValue::Invalid
    } else {
        match joined(&texts, &holes) {
            Some(text) => PartialValue::Scalar(Value::string(text)),
            None => PartialValue::Opaque,
        }
    };
    Node::new(span, shape, Provenance::Template { texts, holes })
}

fn joined(texts: &[String], holes: &[Trace]) -> Option<String> {
    let mut whole = texts.first()?.clone();
    for (hole, text) in holes.iter().zip(&texts[1..]) {
        whole.push_str(hole.text()?);
        whole.push_str(text);
        if whole.len() > LONGEST_TEXT {
            return None;
        }
    }
    Some(whole)
}

/// What each hole holds if the template gives `subject`. A hole that is known must hold its own
/// value.
///
/// With `env = "prod"` and an unknown `id`, `"${env}-${id}.json"` gives `prod-42.json` if the holes
/// hold `prod` and `42`.
pub fn holes_in(texts: &[String], holes: &[Trace], subject: &str) -> Option<Vec<String>> {
    let mut around_unknown = vec![texts.first()?.clone()];
    for (hole, text) in holes.iter().zip(&texts[1..]) {
        match hole.text() {
            Some(known) => *around_unknown.last_mut()? += &format!("{known}{text}"),
            None => around_unknown.push(text.clone()),
        }
    }

    let mut unknown = between(&around_unknown, subject)?.into_iter();
    holes
        .iter()
        .map(|hole| Some(hole.text().or_else(|| unknown.next())?.to_owned()))
        .collect()
}
