//! What an expression refers to, read from its syntax alone.

use crate::hcl::syntax::{Access, Expr, ExprKind, Piece};

/// The leading names of a reference: `["var", "tags"]` for `var.tags["Name"]`.
pub type ReferenceNames<'e> = Vec<&'e str>;

/// Every reference in `expr`, but for those to the names that its own `for` clauses bind.
pub fn references(expr: &Expr) -> Vec<ReferenceNames<'_>> {
    let mut found = Vec::new();
    let mut bound: Vec<&str> = Vec::new();
    let mut waiting = vec![expr];

    while let Some(expr) = waiting.pop() {
        match &expr.kind {
            ExprKind::For(clause) => {
                bound.extend(clause.key_name.as_deref());
                bound.push(&clause.value_name);
            }
            ExprKind::Template(pieces) => bind_directives(pieces, &mut bound),
            _ => found.extend(leading_names(expr)),
        }
        waiting.extend(expr.children());
    }

    found.retain(|names| !bound.contains(&names[0]));
    found
}

/// The leading names of `expr`, if it is itself a reference.
pub fn leading_names(expr: &Expr) -> Option<ReferenceNames<'_>> {
    let ExprKind::Traversal(base, accesses) = &expr.kind else {
        return None;
    };
    let ExprKind::Variable(root) = &base.kind else {
        return None;
    };

    let mut names = vec![root.as_str()];
    for access in accesses {
        let Access::Name(name) = access else { break };
        names.push(name);
    }
    Some(names)
}

/// Adds the names that a template's `for` directives bind.
fn bind_directives<'e>(pieces: &'e [Piece], bound: &mut Vec<&'e str>) {
    for piece in pieces {
        match piece {
            Piece::For(directive) => {
                bound.extend(directive.key_name.as_deref());
                bound.push(&directive.value_name);
                bind_directives(&directive.body, bound);
            }
            Piece::If(directive) => {
                bind_directives(&directive.then, bound);
                bind_directives(&directive.otherwise, bound);
            }
            Piece::Text(_) | Piece::Hole(_) => {}
        }
    }
}
