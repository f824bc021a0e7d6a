use crate::hcl::syntax::{Access, Body, Expr, ExprKind, NESTING_LIMIT, Piece, Syntax, SyntaxError};
use crate::hcl::{parse, parse_partly};

fn body(text: &str) -> Result<Body, SyntaxError> {
    parse(text, Syntax::Native)
}

fn value(source: &str) -> Expr {
    let parsed = body(&format!("x = {source}\n"));
    parsed
        .unwrap_or_else(|error| panic!("{source:?}: {error:?}"))
        .attributes
        .remove(0)
        .value
}

/// The tree in a form that shows its nesting.
fn shape(expr: &Expr) -> String {
    let children: Vec<String> = expr.children().into_iter().map(shape).collect();
    let children = children.join(" ");
    match &expr.kind {
        ExprKind::Literal(value) => value.json(),
        ExprKind::Variable(name) => name.clone(),
        ExprKind::List(_) => format!("[{children}]"),
        ExprKind::Object(_) => format!("{{{children}}}"),
        ExprKind::Template(pieces) => format!("<{}>", pieces_shape(pieces)),
        ExprKind::Interpolation(_) => format!("(alone {children})"),
        ExprKind::Call(name, _) => format!("({name} {children})"),
        ExprKind::ExpandedCall(name, _) => format!("({name} {children}...)"),
        ExprKind::Conditional(_) => format!("(if {children})"),
        ExprKind::Unary(operator, _) => format!("({operator:?} {children})"),
        ExprKind::Binary(operator, _) => format!("({operator:?} {children})"),
        ExprKind::For(parts) => format!(
            "({} {children})",
            if parts.groups { "group" } else { "for" }
        ),
        ExprKind::Traversal(base, accesses) => {
            let accesses: String = accesses.iter().map(access_shape).collect();
            format!("{}{accesses}", shape(base))
        }
        ExprKind::Unreadable(..) => format!("(unreadable {children})"),
        ExprKind::Opaque(_) | ExprKind::References(_) => "?".to_owned(),
    }
}

fn access_shape(access: &Access) -> String {
    match access {
        Access::Name(name) => format!(".{name}"),
        Access::Index(index) => format!("[{}]", shape(index)),
        Access::Splat => "[*]".to_owned(),
        Access::AttributeSplat(steps) => format!(".*{steps}"),
    }
}

fn pieces_shape(pieces: &[Piece]) -> String {
    let shapes = pieces.iter().map(|piece| match piece {
        Piece::Text(text) => text.clone(),
        Piece::Hole(hole) => format!("«{}»", shape(hole)),
        Piece::If(parts) => format!(
            "«{}?{}:{}»",
            shape(&parts.condition),
            pieces_shape(&parts.then),
            pieces_shape(&parts.otherwise)
        ),
        Piece::For(parts) => format!(
            "«{} in {}:{}»",
            parts.value_name,
            shape(&parts.collection),
            pieces_shape(&parts.body)
        ),
    });
    shapes.collect()
}

#[test]
fn expressions_nest_as_in_terraform() {
    for (source, expected) in [
        ("a - b * c - d", "(Minus (Minus a (Mul b c)) d)"),
        (
            "!a.b || c == -1 && -d < 2",
            "(Or (Not a.b) (And (Eq c -1) (Less (Neg d) 2)))",
        ),
        ("a ? b : c ? d : e", "(if a b (if c d e))"),
        ("a-b - größe", "(Minus a-b größe)"),
        ("a.0.b[*].c", "a[0].b[*].c"),
        ("a.*.b.0[1].c", "a.*2.b[0][1].c"),
        (
            "provider::aws::arn_parse(a,\n)",
            "(provider::aws::arn_parse a)",
        ),
        ("max(1, a...)", "(max 1 a...)"),
        (
            "{ a = 1, a : 2\n (a) = 3, null = 4 # c\n}",
            r#"{"a" 1 "a" 2 a 3 "null" 4}"#,
        ),
        (
            "{\nfor k, v in m :\n k => c ?\n v :\n 1...\n if k\n}",
            "(group m (if c v 1) k k)",
        ),
        (
            "[1.50e2, 007, 0.10, 1e-2, 12345678901234567890123, 1e999]",
            "[150 7 0.1 0.01 12345678901234567890123 1e999]",
        ),
    ] {
        assert_eq!(shape(&value(source)), expected, "{source:?}");
    }
}

#[test]
fn templates_give_the_text_that_terraform_does() {
    for (source, expected) in [
        (r#""\"\\\n\u00e9\U0001F600 e\u0301""#, r#""\"\\\né😀 é""#),
        (
            r#""$${a} %%{b} $$${c} $$ 5%""#,
            r#""${a} %{b} $${c} $$ 5%""#,
        ),
        (r#""${a}""#, "(alone a)"),
        (r#"" ${~ a ~} ""#, "<«a»>"),
        (
            "\"%{ if a &&\n b }x%{ else }y%{ endif }\"",
            "<«(And a b)?x:y»>",
        ),
        ("<<EOT\n  a\\n\nEOT\"\n  EOT  ", r#""  a\\n\nEOT\"\n""#),
        ("<<-EOT\n    a\n\n  \tb ${c}\n EOT", "< a\n\nb «c»\n>"),
        ("<<-EOT\n  a\n${b}\nEOT", "<  a\n«b»\n>"),
        (
            "<<EOT\n%{ for x in y ~}\n  ${x}\n  %{~ endfor ~}\nEOT",
            "<«x in y:  «x»\n»>",
        ),
        ("<<EOT\r\na\r\nEOT\r", r#""a\r\n""#),
        ("<<A\n${<<B\nb\nB\n}\nA", "<«\"b\\n\"»\n>"),
        ("<<EOT\nEOT", r#""""#),
        ("<<EOT\n$ \n${~ a}\nEOT", "<$ «a»\n>"),
    ] {
        assert_eq!(shape(&value(source)), expected, "{source:?}");
    }
}

#[test]
fn spans_are_exact() {
    let text = "\u{feff}a \"{\" /* { */ b { c = ( d ).e [0] }\r\nf = (1) + 2 # g\r\n";
    let body = body(text).unwrap();
    let block = &body.blocks[0];

    assert_eq!(block.labels, ["{", "b"]);
    assert_eq!(&text[block.braces.range()], "{ c = ( d ).e [0] }");
    assert_eq!(
        &text[block.body.attributes[0].span().range()],
        "c = ( d ).e [0]"
    );
    assert_eq!(&text[body.attributes[0].value.span.range()], "(1) + 2");
}

#[test]
fn errors_have_a_place_and_quote_nothing() {
    for (text, line, column, cause) in [
        ("a = 1\na = \"hunter2\"\n", 2, 1, "already set"),
        ("é = \"hunter2\nb = 1\n", 1, 13, "must close"),
        ("a = \"hunter2\\q\"\n", 1, 13, "not an escape"),
        ("a = 'hunter2'\n", 1, 5, "double quotes"),
        ("a {\n  b = 1\n", 1, 3, "never closed"),
        ("a = <<EOT\nhunter2\nEOT", 1, 5, "never ends"),
        ("a { b = 1\n}\n", 1, 10, "one line"),
        ("a = [1 hunter2]\n", 1, 8, "comma"),
        ("a = b.0.1\n", 1, 7, "brackets"),
        ("a = \"%{ if b }\"\n", 1, 6, "no endif"),
        ("a = 1 +\n 2\n", 1, 8, "expected a value"),
    ] {
        let error = body(text).unwrap_err();
        assert_eq!((error.line, error.column), (line, column), "{text:?}");
        assert!(error.cause.contains(cause), "{text:?}: {error:?}");
        assert!(!error.cause.contains("hunter2"));
    }
}

#[test]
fn a_mistake_costs_one_value_and_stays_visible() {
    let text = "r {\n  a = f(var.x\n local.y.z)\n  lifecycle {\n    ignore_changes = [a b]\n  }\n  c = 1\n}\n";
    let (read, errors) = parse_partly(text, Syntax::Native, 0).unwrap();
    let block = &read.blocks[0];

    assert_eq!(
        shape(block.body.get("a").unwrap()),
        "(unreadable var.x local.y.z)"
    );
    assert_eq!(
        shape(block.lifecycle("ignore_changes").unwrap()),
        "(unreadable )"
    );
    assert_eq!(shape(block.body.get("c").unwrap()), "1");
    assert_eq!(
        errors.iter().map(|error| error.line).collect::<Vec<_>>(),
        [3, 5]
    );
    assert_eq!(body(text).unwrap_err().line, 3);
}

#[test]
fn a_mistake_that_could_hide_an_item_costs_the_file() {
    for text in [
        "a = 1 count = 2\n",
        "a = 1 lifecycle { ignore_changes = all }\n",
        "a = (1\nlifecycle {\n}\n)\n",
        "a = [1\nb = 2\n",
        "a = 1 /*\nb = 2\n",
    ] {
        assert!(parse_partly(text, Syntax::Native, 0).is_err(), "{text:?}");
    }
}

#[test]
fn nesting_is_read_up_to_the_limit_and_refused_past_it() {
    for (open, close) in [
        ("(", ")"),
        ("[", "]"),
        ("{a=", "}"),
        ("f(", ")"),
        ("a[", "]"),
        ("\"${", "}\""),
        ("[for a in b:", "]"),
        ("!", ""),
        ("a?b:", ""),
        ("", "+a"),
    ] {
        let nested = |levels| format!("x = {}a{}\n", open.repeat(levels), close.repeat(levels));
        assert!(body(&nested(NESTING_LIMIT - 2)).is_ok(), "{open}{close}");
        assert!(
            body(&nested(10_000)).unwrap_err().cause.contains("200"),
            "{open}{close}"
        );
    }

    let chains = format!(
        "x = {}a{}\n",
        "(".repeat(50),
        format!("{})", "+a".repeat(50)).repeat(50)
    );
    let directives = format!("x = \"{}\"\n", "%{if a}".repeat(10_000));
    for text in [chains, directives, "a {\n".repeat(10_000)] {
        assert!(body(&text).unwrap_err().cause.contains("200"));
    }
}

#[test]
fn only_a_dynamic_block_in_json_is_not_a_key() {
    let text = r#"{"resource": {"t": {"n": {
        "map": {"dynamic": "no"},
        "nested": {"dynamic": {"rule": {"for_each": "${var.x}", "content": {}}}},
        "broken": "${var.y"
    }}}}"#;
    let read = parse(text, Syntax::Json).unwrap();
    let argument = |name| shape(read.blocks[0].body.get(name).unwrap());

    assert_eq!(argument("map"), r#"{"dynamic" "no"}"#);
    assert_eq!(
        argument("nested"),
        r#"{? {"rule" {"for_each" (alone var.x) "content" {}}}}"#
    );
    assert_eq!(argument("broken"), "(unreadable var.y)");
}
