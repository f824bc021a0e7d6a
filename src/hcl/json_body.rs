//! The blocks and arguments of a `.tf.json` or `.tfvars.json` file. Every level may be an object or
//! an array of objects, and duplicate keys all count.

use super::native::embedded_template;
use super::syntax::{Attribute, Block, Body, Expr, ExprKind};

/// A key that Terraform passes over in a body.
const COMMENT: &str = "//";

/// The body of a variable file, which holds plain values, and no blocks or templates.
pub fn variables(root: Expr) -> Body {
    let mut body = Body::default();
    for (key, value) in members(root) {
        body.attributes.push(Attribute {
            name: name_of(&key),
            key: key.span,
            value,
        });
    }
    body
}

/// The body of a file of code. Each key at its top is a kind of block.
pub fn code(root: Expr) -> Body {
    let mut body = Body::default();
    for (key, content) in objects(root).into_iter().flat_map(members) {
        let kind = name_of(&key);
        body.blocks.extend(blocks(&kind, Vec::new(), content));
    }
    body
}

fn label_count(kind: &str) -> usize {
    match kind {
        "resource" | "data" | "ephemeral" => 2,
        "module" | "variable" | "output" | "provider" | "check" | "dynamic" => 1,
        _ => 0,
    }
}

/// Whether a key in a block of the kind `parent` is surely a block. Of other keys only the
/// provider's schema could say, and they are read as arguments.
fn is_block(parent: &str, name: &str) -> bool {
    matches!(
        (parent, name),
        ("resource" | "data", "lifecycle")
            | ("dynamic", "content")
            | ("resource" | "data" | "content", "dynamic")
    )
}

fn name_of(key: &Expr) -> String {
    key.as_str().unwrap_or_default().to_owned()
}

/// The object, or the objects of an array.
fn objects(expr: Expr) -> Vec<Expr> {
    let mut all = match expr.kind {
        ExprKind::List(elements) => elements,
        _ => vec![expr],
    };
    all.retain(|element| matches!(element.kind, ExprKind::Object(_)));
    all
}

fn members(object: Expr) -> Vec<(Expr, Expr)> {
    match object.kind {
        ExprKind::Object(members) => members,
        _ => Vec::new(),
    }
}

/// The blocks of one kind in `content`. Each label that is still missing is one more level of keys,
/// so `{"aws_vpc": {"main": {…}}}` under `resource` is `resource "aws_vpc" "main" {…}`.
fn blocks(kind: &str, labels: Vec<String>, content: Expr) -> Vec<Block> {
    let mut found = Vec::new();

    for object in objects(content) {
        if labels.len() == label_count(kind) {
            found.push(Block {
                kind: kind.to_owned(),
                labels: labels.clone(),
                span: object.span,
                braces: object.span,
                body: body(kind, object),
            });
            continue;
        }

        for (key, inner) in members(object) {
            if key.as_str() != Some(COMMENT) {
                let mut labels = labels.clone();
                labels.push(name_of(&key));
                found.extend(blocks(kind, labels, inner));
            }
        }
    }
    found
}

fn body(kind: &str, object: Expr) -> Body {
    let mut body = Body::default();

    for (key, mut value) in members(object) {
        let name = name_of(&key);
        if is_block(kind, &name) {
            body.blocks.extend(blocks(&name, Vec::new(), value));
            continue;
        }

        if !matches!(kind, "variable" | "lifecycle") && name != COMMENT {
            read_as_code(&mut value);
        }
        body.attributes.push(Attribute {
            name,
            key: key.span,
            value,
        });
    }
    body
}

/// Makes a template of each string that holds one.
fn read_as_code(expr: &mut Expr) {
    if let Some(text) = expr.as_str()
        && (text.contains("${") || text.contains("%{"))
    {
        expr.kind = embedded_template(text, expr.span);
        return;
    }

    match &mut expr.kind {
        ExprKind::List(elements) => {
            for element in elements {
                read_as_code(element);
            }
        }
        ExprKind::Object(members) => {
            for (key, value) in members {
                // A nested block looks like a map. What its `dynamic` blocks add to it is not
                // known.
                if key.as_str() == Some("dynamic") && has_for_each_within(value, 2) {
                    key.kind = ExprKind::Opaque(Vec::new());
                }
                read_as_code(key);
                read_as_code(value);
            }
        }
        _ => {}
    }
}

/// Whether `for_each` is a key this many objects down, as in `{"rule": {"for_each": …}}` for two.
fn has_for_each_within(expr: &Expr, levels: usize) -> bool {
    match &expr.kind {
        ExprKind::List(elements) => elements
            .iter()
            .any(|element| has_for_each_within(element, levels)),
        ExprKind::Object(_) if levels == 1 => expr.member("for_each").is_some(),
        ExprKind::Object(members) => members
            .iter()
            .any(|(_, value)| has_for_each_within(value, levels - 1)),
        _ => false,
    }
}
