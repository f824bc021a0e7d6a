//! All of a source file that can hold a secret: its strings, its longer numbers and its comments.

use std::ops::Range;
use std::path::Path;

use crate::hcl;
use crate::hcl::syntax::{Access, Block, Body, DataFormat, Expr, ExprKind, Piece, Syntax};
use crate::model::Value;
use crate::secrets::place::Place;
use crate::secrets::spans::{self, Spans};
use crate::secrets::words::DOCUMENTATION;
use crate::secrets::{commands, looks};

/// What the code itself says of a literal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// It is a key, a label or a description, and becomes no attribute's value.
    Syntax,
    Data,
    /// It is in `sensitive()`, in a write-only argument, or in a sensitive or ephemeral block.
    Secret,
}

pub struct Literal {
    pub span: Range<usize>,
    /// Its text between the holes of a template.
    pub pieces: Vec<String>,
    pub has_holes: bool,
    pub place: Place,
    pub purpose: Purpose,
}

#[derive(Default)]
pub struct Literals {
    pub literals: Vec<Literal>,
    pub comments: Spans,
}

impl Literals {
    /// Finds the literals and the comments of a file.
    ///
    /// A file that is neither HCL, JSON nor YAML, or that does not parse, is one literal for each line.
    pub fn of(path: &Path, text: &str) -> Literals {
        let mut found = Literals::default();
        let root = Surroundings {
            place: Place::RESOURCE,
            purpose: Purpose::Data,
        };

        let is_read = match path.extension().and_then(|extension| extension.to_str()) {
            Some("tf" | "tofu" | "tfvars" | "hcl") => hcl::parse(text, Syntax::Native)
                .map(|body| found.add_body(&body, root))
                .is_ok(),
            Some("json") => found.add_data(text, DataFormat::Json, root),
            Some("yaml" | "yml") => found.add_data(text, DataFormat::Yaml, root),
            _ => false,
        };

        if is_read {
            found.add_comments(text);
        } else {
            for span in spans::line_by_line(text, Vec::from_iter(Some(0..text.len()))) {
                found.add(span.clone(), around_holes(&text[span]), root);
            }
        }
        found
    }

    fn add(&mut self, span: Range<usize>, pieces: Vec<String>, around: Surroundings) {
        self.literals.push(Literal {
            span,
            has_holes: pieces.len() > 1,
            pieces,
            place: around.place,
            purpose: around.purpose,
        });
    }

    fn add_data(&mut self, text: &str, format: DataFormat, around: Surroundings) -> bool {
        hcl::parse_data(text, format, 0)
            .map(|root| self.add_expression(&root, around))
            .is_ok()
    }

    fn add_body(&mut self, body: &Body, around: Surroundings) {
        let members = body
            .attributes
            .iter()
            .map(|attribute| (&*attribute.name, &attribute.value));
        self.add_members(&members.collect::<Vec<_>>(), around);

        for block in &body.blocks {
            self.add_body(&block.body, around.in_block(block));
        }
    }

    fn add_members(&mut self, members: &[(&str, &Expr)], around: Surroundings) {
        let map = around
            .place
            .map(members.iter().map(|(name, value)| (*name, value.as_str())));
        let is_declared_secret = members.iter().any(|(name, value)| {
            matches!(*name, "sensitive" | "ephemeral")
                && value.literal() == Some(&Value::Bool(true))
        });

        for (name, value) in members {
            let mut inner = Surroundings {
                // A variable's default goes by the variable's name.
                place: if *name == "default" {
                    around.place
                } else {
                    map.member(name)
                },
                ..around
            };
            if name.ends_with("_wo") || (is_declared_secret && matches!(*name, "default" | "value"))
            {
                inner.purpose = Purpose::Secret;
            } else if DOCUMENTATION.has(name) {
                inner = inner.as_syntax();
            }
            self.add_expression(value, inner);
        }
    }

    fn add_expression(&mut self, expression: &Expr, around: Surroundings) {
        let span = expression.span.range();
        // An argument of a function is not itself the value of what is named.
        let unnamed = Surroundings {
            place: Place::RESOURCE,
            ..around
        };

        match &expression.kind {
            ExprKind::Literal(Value::String(text) | Value::Number(text)) => {
                if around.purpose == Purpose::Secret || !looks::is_trivial(text) {
                    self.add(span, around_holes(text), around);
                }
            }
            ExprKind::Template(pieces) => {
                let mut texts = Vec::new();
                add_texts(pieces, &mut texts);
                self.literals.push(Literal {
                    span,
                    pieces: texts,
                    has_holes: pieces.iter().any(|piece| matches!(piece, Piece::Hole(_))),
                    place: around.place,
                    purpose: around.purpose,
                });
                self.add_children(expression, unnamed);
            }
            ExprKind::Object(items) => self.add_object(items, around),
            ExprKind::List(elements) => self.add_list(elements, around),
            ExprKind::Traversal(base, accesses) => {
                self.add_expression(base, around);
                for access in accesses {
                    if let Access::Index(index) = access {
                        self.add_expression(index, Surroundings::KEY);
                    }
                }
            }
            ExprKind::Call(name, _) if name == "sensitive" || name == "ephemeralasnull" => {
                self.add_children(expression, around.as_secret());
            }
            ExprKind::Call(name, arguments) if naming_argument(name).is_some() => {
                for (index, argument) in arguments.iter().enumerate() {
                    let is_name = naming_argument(name) == Some(index);
                    self.add_expression(argument, if is_name { Surroundings::KEY } else { around });
                }
            }
            ExprKind::Call(name, _) if name == "jsonencode" || name == "yamlencode" => {
                self.add_children(
                    expression,
                    Surroundings {
                        place: Place::TEXT,
                        ..around
                    },
                );
            }
            ExprKind::Binary(..) => self.add_children(expression, unnamed.as_syntax()),
            _ => self.add_children(expression, around),
        }
    }

    fn add_object(&mut self, items: &[(Expr, Expr)], around: Surroundings) {
        let mut members = Vec::new();
        for (key, value) in items {
            self.add_expression(key, Surroundings::KEY);
            members.push((key.as_str().unwrap_or_default(), value));
        }
        self.add_members(&members, around);
    }

    /// A list may be the arguments of a command, with a password among them.
    fn add_list(&mut self, elements: &[Expr], around: Surroundings) {
        let arguments: Vec<&str> = elements
            .iter()
            .map(|element| element.as_str().unwrap_or_default())
            .collect();
        let secret = commands::secret_arguments(&arguments);

        for (index, element) in elements.iter().enumerate() {
            if secret.contains(&index) {
                self.add_expression(element, around.as_secret());
            } else {
                self.add_expression(element, around);
            }
        }
    }

    fn add_children(&mut self, expression: &Expr, around: Surroundings) {
        for child in expression.children() {
            self.add_expression(child, around);
        }
    }

    /// Finds the comments. Outside the literals, a `#`, `//` or `/*` can only start one.
    fn add_comments(&mut self, text: &str) {
        let literals = spans::merged(
            self.literals
                .iter()
                .map(|literal| literal.span.clone())
                .collect(),
        );
        let mut literals = literals.iter().peekable();
        let mut at = 0;

        while at < text.len() {
            if let Some(literal) = literals.next_if(|literal| literal.start <= at) {
                at = at.max(literal.end);
                continue;
            }

            let length = match &text.as_bytes()[at..] {
                [b'#', ..] | [b'/', b'/', ..] => text[at..].find('\n'),
                [b'/', b'*', ..] => text[at + 2..].find("*/").map(|end| end + 4),
                _ => {
                    at += 1;
                    continue;
                }
            };
            let end = length.map_or(text.len(), |length| at + length);
            self.comments.push(at..end);
            at = end;
        }
    }
}

/// What the code around an expression says of the literals in it.
#[derive(Clone, Copy)]
struct Surroundings {
    place: Place,
    purpose: Purpose,
}

impl Surroundings {
    const KEY: Surroundings = Surroundings {
        place: Place::IDENTIFIER,
        purpose: Purpose::Syntax,
    };

    fn as_secret(self) -> Surroundings {
        Surroundings {
            purpose: Purpose::Secret,
            ..self
        }
    }

    /// Takes the literals for mere syntax, unless they are inside a secret.
    fn as_syntax(self) -> Surroundings {
        match self.purpose {
            Purpose::Secret => self,
            _ => Surroundings {
                place: Place::RESOURCE,
                purpose: Purpose::Syntax,
            },
        }
    }

    fn in_block(self, block: &Block) -> Surroundings {
        let place = match (&*block.kind, block.labels.first()) {
            ("variable" | "output", Some(name)) => self.place.child(name),
            ("content", _) => self.place,
            _ => self.place.child(block.fills()),
        };

        let inner = Surroundings { place, ..self };
        match &*block.kind {
            "ephemeral" => inner.as_secret(),
            "required_providers" | "lifecycle" | "validation" => inner.as_syntax(),
            _ => inner,
        }
    }
}

/// Which argument of a function is a key or the path of a file.
fn naming_argument(function: &str) -> Option<usize> {
    match function {
        "lookup" => Some(1),
        _ if function == "templatefile" || function.starts_with("file") => Some(0),
        _ => None,
    }
}

fn add_texts(pieces: &[Piece], texts: &mut Vec<String>) {
    for piece in pieces {
        match piece {
            Piece::Text(text) => texts.push(text.clone()),
            Piece::Hole(_) => {}
            Piece::If(directive) => {
                add_texts(&directive.then, texts);
                add_texts(&directive.otherwise, texts);
            }
            Piece::For(directive) => add_texts(&directive.body, texts),
        }
    }
}

/// The text around each `${reference}`, in a string that was not parsed as a template.
fn around_holes(text: &str) -> Vec<String> {
    let mut pieces = Vec::new();
    let mut rest = text;

    while let Some((before, after)) = rest.split_once("${") {
        let Some((_, after)) = after
            .split_once('}')
            .filter(|(hole, _)| !hole.contains(['"', ':']))
        else {
            break;
        };
        pieces.push(before.to_owned());
        rest = after;
    }
    pieces.push(rest.to_owned());
    pieces
}
