//! Evaluating templates. Directives are unrolled, which leaves texts and interpolations in turn.

use super::Evaluator;
use super::expression::flag;
use crate::hcl::syntax::{ForDirective, IfDirective, Piece, Span};
use crate::model::Value;
use crate::model::text::between;
use crate::trace::node::{Env, Node, PartialValue, Provenance, Trace};

/// Strings that grow longer than this count as not known.
const TEXT_LENGTH: usize = 1 << 20;

/// There is always one more text than there are holes.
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
        self.interpolated(span, unrolled.texts, unrolled.holes)
    }

    pub(super) fn interpolated(
        &self,
        span: Span,
        texts: Vec<String>,
        holes: Vec<Trace<'s>>,
    ) -> Trace<'s> {
        let has_no_text =
            |hole: &Trace| !matches!(hole.shape, PartialValue::Opaque) && hole.text().is_none();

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

        match flag(&condition) {
            Ok(true) => branch(&directive.then),
            Ok(false) => branch(&directive.otherwise),
            Err(_) => self.derived(
                Span::NOWHERE,
                vec![
                    condition,
                    branch(&directive.then),
                    branch(&directive.otherwise),
                ],
            ),
        }
    }

    fn for_directive(&self, directive: &'s ForDirective, env: &Env<'s>) -> Trace<'s> {
        let collection = self.eval(&directive.collection, env);
        let mut unrolled = Unrolled::new();
        let mut repeat = |key, value| {
            let mut env = env.with(&directive.value_name, value);
            if let Some(name) = &directive.key_name {
                env = env.with(name, key);
            }
            self.unroll(&directive.body, &env, &mut unrolled);
        };

        if collection.is_known() {
            for key in collection.keys() {
                let (key, value) = self.entry(&collection, key);
                repeat(key, value);
            }
        } else {
            let any = self.derived(Span::NOWHERE, vec![collection]);
            repeat(any.clone(), any.clone());
            unrolled.add_hole(any);
        }
        self.interpolated(Span::NOWHERE, unrolled.texts, unrolled.holes)
    }
}

fn joined(texts: &[String], holes: &[Trace]) -> Option<String> {
    let mut whole = texts.first()?.clone();
    for (hole, text) in holes.iter().zip(&texts[1..]) {
        whole.push_str(hole.text()?);
        whole.push_str(text);
        if whole.len() > TEXT_LENGTH {
            return None;
        }
    }
    Some(whole)
}

/// What each hole holds if the template gives `subject`. Holes that are known must hold their own value.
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
