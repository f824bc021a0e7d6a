//! The operators and functions that decide which value an argument gets. Any other gives an opaque value.

use super::evaluate::Evaluator;
use super::node::{PartialValue, Provenance, Trace};
use crate::hcl::syntax::{BinaryOperator, Expr, Span, UnaryOperator};
use crate::model::Value;
use crate::model::path::Segment;

/// The most elements that joining collections may give.
const ELEMENTS: usize = 200_000;

fn number<'s>(value: i128) -> Value<'s> {
    Value::Number(value.to_string().into())
}

/// Whether a value is an error, if that can be told.
fn is_invalid(value: &Trace) -> Option<bool> {
    match (&value.shape, &value.definition().provenance) {
        (PartialValue::Invalid, _) => Some(true),
        (PartialValue::Opaque, Provenance::Template(..) | Provenance::Encoded(..)) => Some(false),
        (PartialValue::Opaque, _) => None,
        _ => Some(false),
    }
}

impl<'s> Evaluator<'s> {
    fn result(&self, span: Span, value: Option<Value<'s>>, inputs: Vec<Trace<'s>>) -> Trace<'s> {
        self.worked_out(
            span,
            value.map_or(PartialValue::Opaque, PartialValue::Scalar),
            inputs,
        )
    }

    pub(super) fn unary(
        &self,
        span: Span,
        operator: UnaryOperator,
        operand: Trace<'s>,
    ) -> Trace<'s> {
        let value = operand.text().and_then(|text| match operator {
            UnaryOperator::Not => Some(Value::Bool(text == "false")),
            UnaryOperator::Neg => text.parse().ok().and_then(i128::checked_neg).map(number),
        });
        self.result(span, value, vec![operand])
    }

    pub(super) fn binary(
        &self,
        span: Span,
        operator: BinaryOperator,
        operands: [Trace<'s>; 2],
    ) -> Trace<'s> {
        use BinaryOperator::*;
        let [left, right] = &operands;
        let integers = left
            .text()
            .and_then(|text| text.parse::<i128>().ok())
            .zip(right.text().and_then(|text| text.parse::<i128>().ok()));
        let equal = match (left.scalar(), right.scalar()) {
            (Some(left), Some(right)) => Some(left == right),
            (Some(_), None) => right.is_known().then_some(false),
            (None, Some(_)) => left.is_known().then_some(false),
            (None, None) => None,
        };
        let either_is = |flag| left.text() == Some(flag) || right.text() == Some(flag);
        let both_known = left.text().and(right.text());
        let flag = match operator {
            Eq => equal,
            NotEq => equal.map(|equal| !equal),
            And => either_is("false")
                .then_some(false)
                .or(both_known.map(|_| true)),
            Or => either_is("true")
                .then_some(true)
                .or(both_known.map(|_| false)),
            Less => integers.map(|(a, b)| a < b),
            LessEq => integers.map(|(a, b)| a <= b),
            Greater => integers.map(|(a, b)| a > b),
            GreaterEq => integers.map(|(a, b)| a >= b),
            Plus | Minus | Mul | Div | Mod => {
                let value = integers.and_then(|(a, b)| match operator {
                    Plus => a.checked_add(b),
                    Minus => a.checked_sub(b),
                    Mul => a.checked_mul(b),
                    Mod => a.checked_rem(b),
                    _ => a.checked_div(b).filter(|quotient| quotient * b == a),
                });
                let shape = value.map_or(PartialValue::Opaque, |value| {
                    PartialValue::Scalar(number(value))
                });
                return self.node(span, shape, Provenance::Arithmetic(operator, operands));
            }
        };
        self.result(span, flag.map(Value::Bool), operands.into())
    }

    pub(super) fn call(&self, expr: &'s Expr, name: &str, arguments: Vec<Trace<'s>>) -> Trace<'s> {
        let span = expr.span;
        let passed = |value: &Trace<'s>| Some(self.through(span, Vec::new(), value.clone()));
        let scalar = |value: Option<Value<'s>>| Some(self.result(span, value, arguments.clone()));
        let followed = match (name, &arguments[..]) {
            (
                "sensitive" | "nonsensitive" | "tostring" | "tonumber" | "tobool" | "tolist"
                | "tomap",
                [value],
            ) => passed(value),
            ("toset", [list]) => list.elements().map(|elements| {
                self.node(
                    span,
                    PartialValue::Set(elements.into()),
                    Provenance::Through(Vec::new(), list.clone()),
                )
            }),
            ("jsonencode", [document]) => Some(self.node(
                span,
                PartialValue::Opaque,
                Provenance::Encoded(expr, document.clone()),
            )),
            ("merge", maps) => self.merge(span, maps),
            ("concat", lists) => self.concat(span, lists),
            ("flatten", [list]) => self.flatten(list).map(|elements| {
                self.worked_out(span, PartialValue::List(elements.into()), Vec::new())
            }),
            ("values", [map]) if map.members().is_some() => self.entries(map).map(|entries| {
                self.pin_keys(map);
                self.worked_out(
                    span,
                    PartialValue::List(entries.into_iter().map(|(_, value)| value).collect()),
                    Vec::new(),
                )
            }),
            ("lookup", [map, key, fallback @ ..]) => key.text().and_then(|text| {
                self.pin(key);
                let found = self.select(map, &Segment::Key(text.to_owned().into()));
                passed(if is_invalid(&found)? {
                    fallback.first()?
                } else {
                    &found
                })
            }),
            ("try", choices) => {
                let first = choices
                    .iter()
                    .find(|choice| is_invalid(choice) != Some(true));
                first
                    .filter(|choice| is_invalid(choice).is_some())
                    .and_then(passed)
            }
            ("coalesce", choices) => {
                let first = choices
                    .iter()
                    .find(|choice| !choice.scalar().is_some_and(Value::is_empty));
                first.filter(|choice| choice.is_known()).and_then(passed)
            }
            ("can", [value]) => {
                is_invalid(value).and_then(|invalid| scalar(Some(Value::Bool(!invalid))))
            }
            ("length", [collection]) if collection.is_known() && collection.scalar().is_none() => {
                self.pin_keys(collection);
                Some(self.result(
                    span,
                    Some(number(collection.children().count() as i128)),
                    Vec::new(),
                ))
            }
            ("lower", [text]) => scalar(text.text().map(|text| Value::string(text.to_lowercase()))),
            ("upper", [text]) => scalar(text.text().map(|text| Value::string(text.to_uppercase()))),
            _ => None,
        };
        followed.unwrap_or_else(|| self.derived(span, arguments))
    }

    fn merge(&self, span: Span, maps: &[Trace<'s>]) -> Option<Trace<'s>> {
        let members = maps.iter().flat_map(|map| {
            map.members()
                .into_iter()
                .flatten()
                .map(|(key, value)| (key.clone(), self.inherit(map, value)))
        });
        let members: Vec<_> = members.take(ELEMENTS + 1).collect();
        let open = !maps.iter().all(|map| map.is_known());
        (members.len() <= ELEMENTS).then(|| {
            self.node(
                span,
                PartialValue::map(members, open),
                Provenance::Joined(maps.to_vec()),
            )
        })
    }

    fn concat(&self, span: Span, lists: &[Trace<'s>]) -> Option<Trace<'s>> {
        let mut elements = Vec::new();
        for list in lists {
            elements.extend(
                list.elements()?
                    .iter()
                    .map(|element| self.inherit(list, element)),
            );
        }
        (elements.len() <= ELEMENTS).then(|| {
            self.node(
                span,
                PartialValue::List(elements.into()),
                Provenance::Joined(lists.to_vec()),
            )
        })
    }

    fn flatten(&self, list: &Trace<'s>) -> Option<Vec<Trace<'s>>> {
        self.pin_keys(list);
        let mut flat = Vec::new();
        for element in list
            .elements()?
            .iter()
            .map(|element| self.inherit(list, element))
        {
            match element.shape {
                PartialValue::Opaque | PartialValue::Invalid => return None,
                PartialValue::List(_) | PartialValue::Set(_) => {
                    flat.extend(self.flatten(&element)?)
                }
                _ => flat.push(element),
            }
            (flat.len() <= ELEMENTS).then_some(())?;
        }
        Some(flat)
    }
}
