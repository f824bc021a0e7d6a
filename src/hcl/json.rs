//! `.tf.json`, lowered to the common tree. Every level may be an object or an array of objects, and
//! duplicate keys all count.

use jiter::LinePosition;

use super::native::embedded_template;
use super::syntax::{Attribute, Block, Body, Expr, ExprKind, Span, SyntaxError};
use crate::model::json::{Reader, offset_in};
use crate::model::{Raw, Value};

pub fn parse(text: &str, file: u32, is_tfvars: bool) -> Result<Body, SyntaxError> {
    let mut reader = Reader::new(text);
    let root = reader
        .raw()
        .and_then(|root| reader.finish().map(|()| root))
        .map_err(|error| {
            let LinePosition { line, column } = LinePosition::find(text.as_bytes(), error.index);
            SyntaxError {
                line,
                column,
                cause: error.error_type.to_string(),
            }
        })?;
    let lowering = JsonLowering { text, file };
    if is_tfvars {
        return Ok(lowering.body(root, "tfvars"));
    }
    let mut body = Body::default();
    for (kind, raw) in objects(root).into_iter().flat_map(Raw::members) {
        let labels = match &*kind {
            "resource" | "data" | "ephemeral" => 2,
            "module" | "variable" | "output" | "provider" | "check" => 1,
            _ => 0,
        };
        lowering.blocks(&kind, raw, &[], labels, &mut body.blocks);
    }
    Ok(body)
}

fn objects(raw: Raw<'_>) -> Vec<Raw<'_>> {
    let all = if raw.text().starts_with('[') {
        raw.elements()
    } else {
        vec![raw]
    };
    all.into_iter()
        .filter(|raw| raw.text().starts_with('{'))
        .collect()
}

struct JsonLowering<'t> {
    text: &'t str,
    file: u32,
}

impl JsonLowering<'_> {
    fn span(&self, raw: Raw) -> Span {
        let start = offset_in(self.text, raw.text()).expect("a slice of the file");
        Span {
            file: self.file,
            start,
            end: start + raw.text().len(),
        }
    }

    /// Each member with the span of its quoted key.
    fn members<'r>(&self, object: Raw<'r>) -> impl Iterator<Item = (String, Span, Raw<'r>)> {
        let mut previous_end = self.span(object).start;
        object.members().into_iter().map(move |(name, raw)| {
            let value = self.span(raw);
            let between = &self.text[previous_end..value.start];
            let (start, end) = (
                between.find('"').unwrap_or(0),
                between.rfind('"').map_or(0, |quote| quote + 1),
            );
            let key = Span {
                file: self.file,
                start: previous_end + start,
                end: previous_end + end,
            };
            previous_end = value.end;
            (name.into_owned(), key, raw)
        })
    }

    fn blocks(
        &self,
        kind: &str,
        raw: Raw,
        labels: &[String],
        missing: usize,
        blocks: &mut Vec<Block>,
    ) {
        for object in objects(raw) {
            if missing == 0 {
                let span = self.span(object);
                let body = self.body(object, kind);
                blocks.push(Block {
                    kind: kind.to_owned(),
                    labels: labels.to_vec(),
                    span,
                    braces: span,
                    body,
                });
                continue;
            }
            for (label, inner) in object
                .members()
                .into_iter()
                .filter(|(label, _)| label != "//")
            {
                self.blocks(
                    kind,
                    inner,
                    &[labels, &[label.into_owned()]].concat(),
                    missing - 1,
                    blocks,
                );
            }
        }
    }

    fn body(&self, object: Raw, kind: &str) -> Body {
        let mut body = Body::default();
        for (name, key, raw) in self.members(object) {
            match (kind, &*name) {
                ("resource" | "data", "lifecycle") | ("dynamic", "content") => {
                    self.blocks(&name, raw, &[], 0, &mut body.blocks)
                }
                ("resource" | "data" | "content", "dynamic") => {
                    self.blocks(&name, raw, &[], 1, &mut body.blocks)
                }
                _ => {
                    let has_templates =
                        !matches!(kind, "tfvars" | "variable" | "lifecycle") && name != "//";
                    body.attributes.push(Attribute {
                        name,
                        key,
                        value: self.expr(raw, has_templates),
                    });
                }
            }
        }
        body
    }

    fn expr(&self, raw: Raw, has_templates: bool) -> Expr {
        let span = self.span(raw);
        let string = |text: String, span| match has_templates
            && (text.contains("${") || text.contains("%{"))
        {
            true => Expr::new(span, embedded_template(&text, span)),
            false => Expr::new(span, ExprKind::Literal(Value::string(text))),
        };
        let kind = if raw.text().starts_with('[') {
            ExprKind::List(
                raw.elements()
                    .into_iter()
                    .map(|item| self.expr(item, has_templates))
                    .collect(),
            )
        } else if raw.text().starts_with('{') {
            let items = self
                .members(raw)
                .map(|(name, key, value)| (string(name, key), self.expr(value, has_templates)));
            ExprKind::Object(items.collect())
        } else {
            match raw.value() {
                Value::String(text) => return string(text.into_owned(), span),
                scalar => ExprKind::Literal(scalar.into_owned()),
            }
        };
        Expr::new(span, kind)
    }
}
