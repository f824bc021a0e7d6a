//! Reads each file that standard input names, and prints a line of JSON for it: the line of its first
//! error, or its expressions, each as it is written and as its tree spells it.
//!
//! The second spelling has parentheses everywhere and no heredoc or strip marker. So if Terraform
//! gives both the same value, the tree is right.

#[path = "../../../src/document"]
mod document {
    pub mod yaml_positions;
}
#[path = "../../../src/hcl/mod.rs"]
mod hcl;
#[path = "../../../src/model/mod.rs"]
mod model;
#[path = "../../../src/provider/mod.rs"]
mod provider;

use serde_json::json;

use hcl::syntax::{
    Access, BinaryOperator, Body, DataFormat, Syntax, Expr, ExprKind, Piece, UnaryOperator,
};
use model::Value;
use model::text::hcl_string;

/// The names that compare.py gives values to.
const VARIABLES: [&str; 3] = ["bar", "space_bar", "item"];

fn main() -> anyhow::Result<()> {
    for name in std::io::stdin().lines() {
        let name = name?;
        let text = std::fs::read_to_string(&name)?;
        let mut pairs = Vec::new();

        let read = if name.ends_with(".yaml") {
            let call = format!("yamldecode(file({}))", hcl_string(&name));
            hcl::parse_data(&text, DataFormat::Yaml, 0)
                .map(|root| pairs.extend(spelled(&root).map(|tree| [call, tree])))
        } else {
            hcl::parse(&text, Syntax::Native)
                .map(|body| collect(&text, &body, &mut pairs))
        };

        match read {
            Ok(()) => println!("{}", json!({ "pairs": pairs })),
            Err(error) => println!("{}", json!({ "line": error.line, "cause": error.cause })),
        }
    }
    Ok(())
}

fn collect(text: &str, body: &Body, pairs: &mut Vec<[String; 2]>) {
    for attribute in &body.attributes {
        if let Some(tree) = spelled(&attribute.value) {
            pairs.push([text[attribute.value.outer.range()].to_owned(), tree]);
        }
    }
    for block in &body.blocks {
        collect(text, &block.body, pairs);
    }
}

/// Nothing, if it calls a function or needs more than `VARIABLES`.
fn spelled(expr: &Expr) -> Option<String> {
    let inside = match &expr.kind {
        ExprKind::Literal(Value::String(text)) => return Some(hcl_string(text)),
        ExprKind::Literal(value) => value.json(),
        ExprKind::Variable(name) if VARIABLES.contains(&name.as_str()) => name.clone(),
        ExprKind::List(_) => format!("[{}]", children(expr)?.join(", ")),
        ExprKind::Object(_) => {
            let members: Vec<String> = children(expr)?
                .chunks(2)
                .map(|member| member.join(" = "))
                .collect();
            format!("{{{}}}", members.join(", "))
        }
        ExprKind::Template(pieces) => format!("\"${{\"\"}}{}\"", template(pieces)?),
        ExprKind::Interpolation(only) => spelled(only)?,
        ExprKind::Traversal(base, accesses) => traversal(spelled(base)?, accesses)?,
        ExprKind::Conditional(parts) => format!(
            "{} ? {} : {}",
            spelled(&parts[0])?,
            spelled(&parts[1])?,
            spelled(&parts[2])?
        ),
        ExprKind::Unary(UnaryOperator::Neg, operand) => format!("-{}", spelled(operand)?),
        ExprKind::Unary(UnaryOperator::Not, operand) => format!("!{}", spelled(operand)?),
        ExprKind::Binary(operator, _) => children(expr)?.join(symbol(*operator)),
        _ => return None,
    };
    Some(format!("({inside})"))
}

fn children(expr: &Expr) -> Option<Vec<String>> {
    expr.children().into_iter().map(spelled).collect()
}

fn template(pieces: &[Piece]) -> Option<String> {
    let spellings = pieces.iter().map(|piece| {
        Some(match piece {
            Piece::Text(text) => format!("${{{}}}", hcl_string(text)),
            Piece::Hole(hole) => format!("${{{}}}", spelled(hole)?),
            Piece::If(parts) => format!(
                "%{{if {}}}{}%{{else}}{}%{{endif}}",
                spelled(&parts.condition)?,
                template(&parts.then)?,
                template(&parts.otherwise)?
            ),
            Piece::For(parts) => format!(
                "%{{for {}, {} in {}}}{}%{{endfor}}",
                parts.key_name.as_deref().unwrap_or("_"),
                parts.value_name,
                spelled(&parts.collection)?,
                template(&parts.body)?
            ),
        })
    });
    spellings.collect()
}

/// A splat is spelled as a `for`, which shows how far it reaches.
fn traversal(base: String, accesses: &[Access]) -> Option<String> {
    let Some((first, rest)) = accesses.split_first() else {
        return Some(base);
    };
    let reach = match first {
        Access::Name(name) => return traversal(format!("{base}.{name}"), rest),
        Access::Index(index) => return traversal(format!("{base}[{}]", spelled(index)?), rest),
        Access::Splat => rest.len(),
        Access::AttributeSplat(reach) => *reach,
    };
    let of_each = traversal("each".to_owned(), &rest[..reach])?;
    traversal(
        format!("[for each in {base}[*] : {of_each}]"),
        &rest[reach..],
    )
}

fn symbol(operator: BinaryOperator) -> &'static str {
    match operator {
        BinaryOperator::Or => "||",
        BinaryOperator::And => "&&",
        BinaryOperator::Eq => "==",
        BinaryOperator::NotEq => "!=",
        BinaryOperator::Less => "<",
        BinaryOperator::LessEq => "<=",
        BinaryOperator::Greater => ">",
        BinaryOperator::GreaterEq => ">=",
        BinaryOperator::Plus => "+",
        BinaryOperator::Minus => "-",
        BinaryOperator::Mul => "*",
        BinaryOperator::Div => "/",
        BinaryOperator::Mod => "%",
    }
}
