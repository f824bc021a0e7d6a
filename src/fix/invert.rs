//! Working back from a live value through templates, arithmetic and `dynamic` blocks to a literal.

use std::collections::BTreeSet;

use regex::RegexBuilder;

use super::candidates::{Alternatives, Candidate, Candidates, EditFinder, candidate};
use super::uses::Site;
use super::withheld::Withheld;
use crate::diff::{self, respelling};
use crate::hcl::edit::{Anchor, Edit, Item};
use crate::hcl::syntax::{BinaryOperator, Block, ExprKind, Piece, Span};
use crate::model::{Path, Sides, Value, text};
use crate::trace::agrees;
use crate::trace::node::{Node, Provenance, Trace};

impl<'s> EditFinder<'s> {
    /// The ways to make `node`, which gives `planned`, give `live`. References stay references.
    pub fn set(&mut self, node: &Node<'s>, planned: &Value, live: &Value) -> Candidates<'s> {
        if !agrees(node, planned) {
            return Err(Withheld::StalePlan);
        }
        let definition = node.definition();
        let (span, value) = (definition.span, typed_like(definition, planned, live));
        let mut alternatives = Vec::new();
        // A module's default is for all its callers, so the call that needs another value says so.
        if let Some((call, name)) = node.chain().find_map(|link| {
            if let Provenance::Defaulted { call, name, .. } = link.provenance {
                Some((call, name))
            } else {
                None
            }
        }) {
            let insert = Edit::Insert {
                into: self.body_of(call),
                at: Anchor::Usual,
                item: Item::Member(name.to_owned(), value.clone()),
            };
            alternatives.push(Candidate {
                site: Site(call.span, Some(name)),
                edits: vec![insert],
            });
        }
        let is_literal = |input: &Trace| matches!(input.provenance, Provenance::Written(_));
        alternatives.extend(match &definition.provenance {
            Provenance::Written(expr) if expr.is_constant() => {
                vec![self.literal(span, planned, value)]
            }
            Provenance::Derived(inputs)
                if definition.scalar().is_some()
                    && !inputs.is_empty()
                    && inputs.iter().all(is_literal) =>
            {
                vec![self.literal(span, planned, value)]
            }
            Provenance::Template(pieces, holes) => self
                .template(span, pieces, holes, planned, live)
                .unwrap_or_default(),
            Provenance::Arithmetic(operator, operands) => {
                self.arithmetic(*operator, operands, live)
            }
            Provenance::Encoded(expr, written) => {
                let (Some(old), Some(new)) = (planned.document(), live.document()) else {
                    return Err(Withheld::Computed);
                };
                match self.document(written, &old, &new) {
                    Ok(candidates) if !candidates.is_empty() => return Ok(candidates),
                    _ if expr.is_constant() => vec![candidate(span, Edit::Set { span, value })],
                    Ok(_) => return Err(Withheld::Respelled),
                    Err(obstacle) => return Err(obstacle),
                }
            }
            Provenance::Refers(reference) => {
                let named = reference.resource.split('[').next().unwrap_or_default();
                let candidates = self
                    .config
                    .data_block(&reference.resource)
                    .and_then(|block| in_data_source(block, planned, live));
                return candidates.ok_or_else(|| Withheld::ComesFrom(named.to_owned()));
            }
            Provenance::Outside if alternatives.is_empty() => return Err(Withheld::SetOutside),
            _ => Vec::new(),
        });
        if alternatives.is_empty() {
            Err(Withheld::Computed)
        } else {
            Ok(vec![alternatives])
        }
    }

    fn literal(&self, span: Span, planned: &Value, value: Value<'static>) -> Candidate<'s> {
        let body = value.as_str().map(|text| {
            // Providers that normalise JSON ignore its last newline, and for the others a later round respells it.
            let is_other_document =
                value.document().is_some() && respelling::how(planned, &value).is_none();
            let laid_out = serde_json::from_str::<serde_json::Value>(text)
                .ok()
                .filter(|_| is_other_document && !text.contains('\n'));
            let laid_out = laid_out
                .map(|document| format!("{document:#}"))
                .filter(|pretty| Value::string(pretty).document() == value.document());
            let text = laid_out.as_deref().unwrap_or(text);
            text::hcl_template(&if is_other_document {
                format!("{}\n", text.trim_end())
            } else {
                text.to_owned()
            })
        });
        match body.and_then(|body| refilled_heredoc(self.config.text(span), &body)) {
            Some(text) => candidate(
                span,
                Edit::Rewrite {
                    span,
                    text,
                    verbatim: true,
                },
            ),
            None => candidate(span, Edit::Set { span, value }),
        }
    }

    fn template(
        &mut self,
        span: Span,
        pieces: &[Piece],
        holes: &[Trace<'s>],
        planned: &Value,
        live: &Value,
    ) -> Option<Alternatives<'s>> {
        let live_text = live.as_str()?;
        let pattern = |hole: &dyn Fn(usize) -> String, text: &dyn Fn(&str) -> String| {
            let mut indexes = 0..;
            let parts = pieces.iter().map(|piece| {
                if let Piece::Text(written) = piece {
                    text(written)
                } else {
                    hole(indexes.next().unwrap_or(0))
                }
            });
            parts.collect::<String>()
        };
        let captures = |pattern: String, subject: &str| -> Option<Vec<String>> {
            let found = RegexBuilder::new(&format!("^{pattern}$"))
                .dot_matches_new_line(true)
                .build()
                .ok()?
                .captures(subject)?;
            Some(
                found
                    .iter()
                    .skip(1)
                    .flatten()
                    .map(|part| part.as_str().to_owned())
                    .collect(),
            )
        };
        let known_or_any = |index: usize| {
            format!(
                "({})",
                holes[index].text().map_or(".*?".to_owned(), regex::escape)
            )
        };
        let old = captures(pattern(&known_or_any, &regex::escape), planned.as_str()?)?;
        let mut alternatives = Vec::new();
        // One interpolation accounts for the difference.
        for (changed, hole) in holes.iter().enumerate() {
            let others_stay = |index: usize| {
                if index == changed {
                    "(.*)".to_owned()
                } else {
                    regex::escape(&old[index])
                }
            };
            if let Some(new) = captures(pattern(&others_stay, &regex::escape), live_text)
                && let Ok(candidates) =
                    self.set(hole, &Value::string(&old[changed]), &Value::string(&new[0]))
                && let [only] = &candidates[..]
            {
                alternatives.extend(only.iter().cloned());
            }
        }
        // Or the text around them does, and they all stay.
        let stays: String = old
            .iter()
            .map(|value| format!("(.*?){}", regex::escape(value)))
            .collect();
        let around = captures(format!("{stays}(.*)"), live_text)
            .filter(|_| alternatives.is_empty() && old.iter().all(|value| !value.is_empty()));
        let around = around.filter(|around| {
            holes.iter().all(|hole| hole.span.is_exact())
                && !around[..holes.len()].iter().any(|text| text.ends_with('$'))
        });
        if let Some(around) = around {
            let written = |escape: &dyn Fn(&str) -> String| {
                let interpolations = holes
                    .iter()
                    .map(|hole| format!("${{{}}}", self.config.text(hole.span)))
                    .chain([String::new()]);
                around
                    .iter()
                    .zip(interpolations)
                    .map(|(text, hole)| escape(text) + &hole)
                    .collect::<String>()
            };
            let unquoted = |text: &str| {
                text::hcl_string(text)
                    .strip_prefix('"')
                    .and_then(|rest| rest.strip_suffix('"'))
                    .unwrap_or_default()
                    .to_owned()
            };
            let text = refilled_heredoc(self.config.text(span), &written(&text::hcl_template))
                .unwrap_or_else(|| format!("\"{}\"", written(&unquoted)));
            alternatives.push(candidate(
                span,
                Edit::Rewrite {
                    span,
                    text,
                    verbatim: true,
                },
            ));
        }
        Some(alternatives)
    }

    /// A named operand is the setting, and a literal beside it only a unit, as in `var.days * 86400`.
    fn arithmetic(
        &mut self,
        operator: BinaryOperator,
        operands: &[Trace<'s>; 2],
        live: &Value,
    ) -> Alternatives<'s> {
        let integer = |text: Option<&str>| text?.parse::<i128>().ok();
        let side =
            usize::from(operands[0].hops().next().is_none() && operands[1].hops().next().is_some());
        let needed = integer(live.scalar())
            .zip(integer(operands[1 - side].text()))
            .and_then(|(result, other)| match (operator, side) {
                (BinaryOperator::Mul, _) => result
                    .checked_div(other)
                    .filter(|factor| factor * other == result),
                (BinaryOperator::Plus, _) => result.checked_sub(other),
                (BinaryOperator::Minus, 0) => result.checked_add(other),
                (BinaryOperator::Minus, _) => other.checked_sub(result),
                (BinaryOperator::Div, 0) => result.checked_mul(other),
                _ => None,
            });
        let candidates = needed.zip(operands[side].scalar()).map(|(needed, old)| {
            self.set(
                &operands[side],
                old,
                &Value::Number(needed.to_string().into()),
            )
        });
        candidates.and_then(Result::ok).unwrap_or_default().concat()
    }
}

/// A data source that builds a JSON document, such as a policy, has its strings as literals. Each
/// difference needs a literal that is the only one with the planned value.
fn in_data_source<'s>(
    block: &Block,
    planned: &Value,
    live: &Value,
) -> Option<Vec<Alternatives<'s>>> {
    let (planned, live) = (planned.document()?, live.document()?);
    let (mut bodies, mut literals) = (vec![&block.body], Vec::new());
    while let Some(body) = bodies.pop() {
        literals.extend(body.attributes.iter().map(|attribute| &attribute.value));
        bodies.extend(body.blocks.iter().map(|nested| &nested.body));
    }
    // A list of one is encoded as its element, and the order of a list is the provider's.
    let strings = |value: &Value| -> Option<BTreeSet<String>> {
        let items = if value.is_list() {
            value.elements()
        } else {
            std::slice::from_ref(value)
        };
        items
            .iter()
            .map(|item| item.as_str().map(str::to_owned))
            .collect()
    };
    let mut candidates = Vec::new();
    for leaf in diff::leaves(Sides {
        state: &live,
        live: &live,
        planned: &planned,
    })
    .iter()
    .filter(|leaf| leaf.kind != diff::LeafKind::Order)
    {
        let steps = &leaf.path.0[..=leaf.path.0.iter().rposition(|step| step.key().is_some())?];
        let (old, new) = (
            strings(Path::planned_in(steps, &planned))?,
            Path::live_in(steps, &live),
        );
        let mut having = literals.iter().filter(|expr| {
            expr.constant()
                .is_some_and(|value| strings(&value).as_ref() == Some(&old))
        });
        let only = having
            .next()
            .filter(|_| having.next().is_none() && strings(new).is_some())?;
        let value = if matches!(only.kind, ExprKind::List(_)) && !new.is_list() {
            Value::List(vec![new.clone()])
        } else {
            new.clone()
        };
        candidates.push(vec![Candidate {
            site: Site(block.span, None),
            edits: vec![Edit::Set {
                span: only.span,
                value: value.into_owned(),
            }],
        }]);
    }
    candidates.dedup();
    (!candidates.is_empty()).then_some(candidates)
}

/// `live` in the type that the author wrote, where Terraform converts between the two anyway.
fn typed_like(written: &Node, planned: &Value, live: &Value) -> Value<'static> {
    let is_converted = std::mem::discriminant(planned) == std::mem::discriminant(live);
    let is_integer = |text: &str| {
        text.parse::<i128>()
            .is_ok_and(|number| number.to_string() == text)
    };
    match (written.scalar().filter(|_| is_converted), live.scalar()) {
        (Some(Value::Number(_)), Some(text)) if is_integer(text) => {
            Value::Number(text.to_owned().into())
        }
        (Some(Value::Bool(_)), Some(text @ ("true" | "false"))) => Value::Bool(text == "true"),
        (Some(Value::String(_)), Some(text)) => Value::string(text.to_owned()),
        _ => live.clone().into_owned(),
    }
}

/// The heredoc `old` with another body, if it would give that body back exactly.
fn refilled_heredoc(old: &str, body: &str) -> Option<String> {
    let (opener, rest) = old.split_once('\n').filter(|_| old.starts_with("<<"))?;
    let (old_body, closer) = rest.rsplit_once('\n').unwrap_or(("", rest));
    let is_exact = body.ends_with('\n')
        && body.lines().all(|line| line.trim() != closer.trim())
        && body.contains('\r') == old.contains('\r');
    let margin = |text: &'_ str| {
        text.lines()
            .filter(|line| !line.trim().is_empty())
            .map(|line| line.len() - line.trim_start_matches([' ', '\t']).len())
            .min()
    };
    let indent = match opener.starts_with("<<-") {
        true if margin(body).unwrap_or(0) > 0 => return None,
        true => old_body
            .lines()
            .find(|line| !line.trim().is_empty())
            .map_or("", |line| &line[..margin(old_body).unwrap_or(0)]),
        false => "",
    };
    let lines = body.split_inclusive('\n').map(|line| {
        if line.trim().is_empty() {
            line.to_owned()
        } else {
            format!("{indent}{line}")
        }
    });
    is_exact.then(|| format!("{opener}\n{}{closer}", lines.collect::<String>()))
}
