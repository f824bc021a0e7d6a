//! What must hold for any text at all. The fuzzer in tests/parser includes this file too.

use crate::hcl::edit::{Anchor, Container, Edit, Item};
use crate::hcl::syntax::{
    Body, DataFormat, Dialect, Expr, ExprKind, File, Ownership, Span, Syntax, SyntaxError,
};
use crate::hcl::{align, parse, parse_data, parse_partly, splice};
use crate::model::Value;

pub fn check(text: &str) {
    let whole = Span::of(0, 0..text.len());

    for syntax in [Syntax::Native, Syntax::Json] {
        match parse_partly(text, syntax, 0) {
            Ok((body, unreadable)) if syntax == Syntax::Native => {
                assert_eq!(check_body(text, &body, whole), unreadable.len());
            }
            Ok(_) => {}
            Err(error) => check_error(text, &error),
        }
    }

    if let Some(aligned) = align::all_aligned(text) {
        assert_eq!(
            aligned.replace([' ', '\t'], ""),
            text.replace([' ', '\t'], "")
        );
    }

    for format in [DataFormat::Json, DataFormat::Yaml, DataFormat::Template] {
        match parse_data(text, format, 0) {
            Ok(root) => check_data(text, format, &root),
            Err(error) => check_error(text, &error),
        }
    }
}

pub fn data_file(text: &str, format: DataFormat) -> File {
    File {
        path: "data".into(),
        name: "data".to_owned(),
        text: text.to_owned(),
        has_bom: false,
        is_tfvars: false,
        dialect: Dialect::Data(format),
        ownership: Ownership::Own,
        line_ends: Default::default(),
    }
}

fn check_error(text: &str, error: &SyntaxError) {
    let line = text
        .split('\n')
        .nth(error.line - 1)
        .expect("the line is in the text");
    assert!(error.column <= line.chars().count() + 1);
}

/// Each part is inside its parent. Gives the number of values that are unreadable.
fn check_body(text: &str, body: &Body, around: Span) -> usize {
    let mut unreadable = 0;

    for attribute in &body.attributes {
        assert!(around.holds(attribute.span()));
        assert_eq!(text[attribute.key.range()], attribute.name);
        if matches!(attribute.value.kind, ExprKind::Unreadable(..)) {
            unreadable += 1;
        } else {
            check_expr(text, &attribute.value);
        }
    }

    for block in &body.blocks {
        let braces = &text[block.braces.range()];
        assert!(around.holds(block.span) && braces.starts_with('{') && braces.ends_with('}'));
        unreadable += check_body(text, &block.body, block.braces);
    }
    unreadable
}

/// The text of each span, read alone, is the same expression.
fn check_expr(text: &str, expr: &Expr) {
    let alone = format!("x = (\n{}\n)\n", &text[expr.span.range()]);
    match parse(&alone, Syntax::Native) {
        Ok(body) => {
            let again = &body.attributes[0].value;
            assert_eq!(again.span.range().len(), expr.span.range().len());
            assert_eq!(again.children().len(), expr.children().len());
        }
        // The parentheses are one more level.
        Err(error) => assert!(error.cause.contains("levels deep"), "{alone}: {error:?}"),
    }

    for child in expr.children() {
        assert!(expr.span.holds(child.outer) && child.outer.holds(child.span));
        check_expr(text, child);
    }
}

/// Every span is a slice of the text, and an edit there is refused or gives a file that parses.
fn check_data(text: &str, format: DataFormat, root: &Expr) {
    let mut nodes = Vec::new();
    let mut waiting = vec![root];
    while let Some(expr) = waiting.pop() {
        assert!(text.get(expr.span.range()).is_some() && text.get(expr.outer.range()).is_some());
        if format != DataFormat::Template {
            check_word(text, expr);
        }
        waiting.extend(expr.children());
        nodes.push(expr);
    }

    let file = data_file(text, format);
    for edit in edits_of(nodes[text.len() % nodes.len()]) {
        if let Ok(edited) = splice::apply(&file, &[&edit], &Default::default()) {
            assert!(parse_data(&edited, format, 0).is_ok());
        }
    }
}

/// A span that has drifted misses the word that it stands for.
fn check_word(text: &str, expr: &Expr) {
    let written = &text[expr.span.range()];
    if let Some(word) = expr.as_str()
        && word.chars().all(|letter| letter.is_ascii_alphabetic())
        && !["true", "false"].contains(&word)
    {
        assert!(
            written.contains(word) || written.contains('\\'),
            "{word} is not in {written:?}"
        );
    }
}

fn edits_of(expr: &Expr) -> Vec<Edit> {
    let span = expr.span;
    let text = Value::string("a\nb\n");
    let insert = |item| Edit::Insert {
        into: span,
        at: Anchor::Usual,
        item,
    };

    let mut edits = vec![
        Edit::Set {
            span,
            value: text.clone(),
        },
        Edit::Set {
            span,
            value: Value::List(vec![text.clone()]),
        },
        insert(Item::Element(text.clone())),
        insert(Item::Member("k".to_owned(), text)),
    ];
    if let Some(container) = Container::of_expr(expr) {
        let ends = [container.items.first(), container.items.last()];
        edits.extend(
            ends.into_iter()
                .flatten()
                .map(|&item| Edit::Remove { from: span, item }),
        );
    }
    edits
}
