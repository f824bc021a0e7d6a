use super::parse;
use crate::hcl::syntax::Expr;

fn decoded(text: &str) -> String {
    let root = parse(text, 0).unwrap_or_else(|error| panic!("{text:?}: {error:?}"));
    root.constant().unwrap().json()
}

/// The answers are those of `terraform console`.
#[test]
fn values_are_those_of_yamldecode() {
    for (text, json) in [
        (
            "[yes, No, on, OFF, y, ~, null, 'no', nO]",
            r#"[true,false,true,false,true,null,null,"no","nO"]"#,
        ),
        (
            "[010, 0o10, 0x1F, 1_000, +1.50, .5, 1e3, 1.2.3, 12:30]",
            r#"[10,8,31,"1_000",1.5,0.5,1000,"1.2.3","12:30"]"#,
        ),
        (
            "[2024-1-5, 2024-13-01, 2024-01-05T1:2:3.5+02:00]",
            r#"["2024-01-05T00:00:00Z","2024-13-01","2024-01-05T01:02:03+02:00"]"#,
        ),
        ("[!!str 1, !!int '2', !!float 1_0]", r#"["1","2",10]"#),
        (
            "on: 1\n2: 2\n2: 3\nempty:\n",
            r#"{"2":3,"empty":null,"true":1}"#,
        ),
        (
            "a: |\n  x\n\n  y\nb: >-\n  x\n  y\nc: |-\n  12\nd: >-\n  yes\ne: |\n",
            r#"{"a":"x\n\ny\n","b":"x y","c":"12","d":"true","e":null}"#,
        ),
        ("a: |\r\n  x\r\n  y", r#"{"a":"x\ny"}"#),
        (
            "a: [\n  1,\n]\nb: {\n  c: 1\n}\n",
            r#"{"a":[1],"b":{"c":1}}"#,
        ),
        (
            "a: &a {x: 1, z: 1}\nb:\n  x: 2\n  <<: *a\n  z: 3\n",
            r#"{"a":{"x":1,"z":1},"b":{"x":1,"z":3}}"#,
        ),
        ("---\n", "null"),
    ] {
        assert_eq!(decoded(text), json, "{text:?}");
    }
}

#[test]
fn what_terraform_refuses_is_refused() {
    for (text, line) in [
        ("", 1),
        ("a: 1\n---\nb: 2\n", 2),
        ("a:\n  b: !Ref c\n", 2),
        ("a: &a [*a]", 1),
        ("a: 1\n~: 2", 2),
        ("a: .nan", 1),
        ("a:\n  <<: 1", 2),
    ] {
        assert_eq!(parse(text, 0).unwrap_err().line, line, "{text:?}");
    }
}

#[test]
fn spans_are_exact() {
    let text = "é: 'it''s'  # c\nb: &b !!str \"q\" # z\nc:\n- 1\n-\n- k: [ x, ] # t\nd: |\n  é\n\ne: *b\nf:\n";
    let root = parse(text, 0).unwrap();
    let written = |expr: &Expr| (&text[expr.span.range()], &text[expr.outer.range()]);
    let member = |name| written(root.member(name).unwrap());

    assert_eq!(member("é").0, "'it''s'");
    assert_eq!(member("b"), ("\"q\"", "&b !!str \"q\""));
    assert_eq!(member("c").0, "- 1\n-\n- k: [ x, ]");
    assert_eq!(member("d").0, "|\n  é");
    assert_eq!(member("e"), ("\"q\"", "*b"));
    assert_eq!(member("f").0, ":");
}

#[test]
fn aliases_and_nesting_are_bounded() {
    let mut laughs = "a0: &a0 [x, x]\n".to_owned();
    let mut chain = laughs.clone();
    for level in 1..400 {
        let previous = level - 1;
        laughs += &format!("a{level}: &a{level} [*a{previous}, *a{previous}]\n");
        chain += &format!("a{level}: &a{level} [*a{previous}]\n");
    }

    assert!(parse(&laughs, 0).unwrap_err().cause.contains("64 MB"));
    assert!(parse(&chain, 0).unwrap_err().cause.contains("200"));
    assert!(parse(&"- ".repeat(100_000), 0).is_err());
}
