use anyhow::Result;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use rustc_hash::FxHashMap;

use crate::hcl::edit::{Anchor, Container, Edit, Item};
use crate::hcl::syntax::{DataFormat, Dialect, Expr, ExprKind, File, Span, Syntax};
use crate::hcl::tests::invariants::data_file;
use crate::hcl::{parse, parse_data};
use crate::model::{Raw, Value};

fn edited(text: &str, format: DataFormat, edit: &Edit) -> Result<String> {
    super::apply(&data_file(text, format), &[edit], &Default::default())
}

fn json(text: &str) -> Value<'static> {
    Raw::parse(text).unwrap().value().into_owned()
}

/// `path` is keys and indexes, with dots between.
fn node<'e>(root: &'e Expr, path: &str) -> &'e Expr {
    path.split_terminator('.')
        .fold(root, |expr, step| match &expr.kind {
            ExprKind::List(elements) => &elements[step.parse::<usize>().unwrap()],
            _ => expr.member(step).unwrap(),
        })
}

#[derive(Clone, Copy)]
enum Change {
    Set(&'static str),
    Append(&'static str),
    Add(&'static str, &'static str),
    Remove(&'static str),
}

fn changed(text: &str, format: DataFormat, path: &str, change: Change) -> Result<String> {
    let root = parse_data(text, format, 0).unwrap();
    let span = node(&root, path).span;
    let insert = |item| Edit::Insert {
        into: span,
        at: Anchor::Usual,
        item,
    };

    let edit = match change {
        Change::Set(value) => Edit::Set {
            span,
            value: json(value),
        },
        Change::Append(value) => insert(Item::Element(json(value))),
        Change::Add(name, value) => insert(Item::Member(name.to_owned(), json(value))),
        Change::Remove(step) => Edit::Remove {
            from: span,
            item: node(node(&root, path), step).outer,
        },
    };
    edited(text, format, &edit)
}

#[test]
fn yaml_keeps_its_comments_layout_and_quotes() {
    use Change::*;
    for (old, path, change, new) in [
        ("a:   x  # c\n", "a", Set(r#""y z""#), "a:   y z  # c\n"),
        ("a: 'x'\r\n", "a", Set(r#""it's""#), "a: 'it''s'\r\n"),
        ("a: x\n", "a", Set(r#""no""#), "a: \"no\"\n"),
        ("a: x\n", "a", Set(r#""b: *c #d""#), "a: \"b: *c #d\"\n"),
        (
            "a: # c\nb: 1\n",
            "a",
            Set(r#"{"k":[1]}"#),
            "a: # c\n  k:\n    - 1\nb: 1\n",
        ),
        (
            "a: | # c\n    x\n\nb: 1\n",
            "a",
            Set(r#""y\nz""#),
            "a: |- # c\n    y\n    z\n\nb: 1\n",
        ),
        (
            "a: x\n    # c\n",
            "a",
            Set(r#""y\nz\n""#),
            "a: \"y\\nz\\n\"\n    # c\n",
        ),
        (
            "a:\n- x # c\n- w # d\n",
            "a",
            Set(r#"["x","v","w"]"#),
            "a:\n- x # c\n- v\n- w # d\n",
        ),
        ("a: &a 1\nb: *a\n", "a", Set("2"), "a: &a 2\nb: *a\n"),
        (
            "a:\r\n  - \"x\" # c",
            "a",
            Append(r#""v""#),
            "a:\r\n  - \"x\" # c\r\n  - \"v\"",
        ),
        ("a: [x]\n", "a", Append(r#""v,w""#), "a: [x, \"v,w\"]\n"),
        (
            "- k: 1\n\n# c\n- k: 2\n",
            "0",
            Add("on", "true"),
            "- k: 1\n  \"on\": true\n\n# c\n- k: 2\n",
        ),
        (
            "a: &a {k: 1}\nb:\n  <<: *a\n",
            "b",
            Add("k", "2"),
            "a: &a {k: 1}\nb:\n  <<: *a\n  k: 2\n",
        ),
        ("- k: 1\n  l: 2 # c\n", "0", Remove("k"), "- l: 2 # c\n"),
        (
            "a: 1\nb: 2 # c\n# d\ne: 3\n",
            "",
            Remove("b"),
            "a: 1\n# d\ne: 3\n",
        ),
        ("a:\n  k: 1\nb: 2\n", "a", Remove("k"), "a: {}\nb: 2\n"),
    ] {
        assert_eq!(
            changed(old, DataFormat::Yaml, path, change).unwrap(),
            new,
            "{old:?}"
        );
    }
}

#[test]
fn an_edit_that_would_give_another_value_is_refused() {
    for (old, path, change) in [
        ("a: &a 1\nb: *a\n", "", Change::Remove("a")),
        (
            "a: &a {k: 1}\nb:\n  <<: *a\n  k: 2\n",
            "b",
            Change::Remove("k"),
        ),
        ("a: &a {k: 1}\nb:\n  <<: *a\n", "a", Change::Add("l", "2")),
        ("a: !!str x\n", "a", Change::Set("1")),
        ("a: 1\n", "", Change::Add("a", "2")),
    ] {
        assert!(
            changed(old, DataFormat::Yaml, path, change).is_err(),
            "{old:?}"
        );
    }
}

#[test]
fn json_keeps_its_layout_and_has_no_templates() {
    let old = "{\r\n\t\"a\": [1.0, 2]\r\n}";
    let new = |path, change| changed(old, DataFormat::Json, path, change).unwrap();

    assert_eq!(
        new("", Change::Add("b", r#""${c}""#)),
        "{\r\n\t\"a\": [1.0, 2],\r\n\t\"b\": \"${c}\"\r\n}"
    );
    assert_eq!(
        new("a", Change::Set("[1,3]")),
        "{\r\n\t\"a\": [1.0, 3]\r\n}"
    );
}

#[test]
fn a_value_stays_text_in_a_template() {
    let old = "port OLD ${host ~} OLD${path}\r\n";
    let place = |start: usize| Span::of(0, start..start + "OLD".len());
    let set = |start, value| {
        edited(
            old,
            DataFormat::Template,
            &Edit::Set {
                span: place(start),
                value: Value::string(value),
            },
        )
    };
    let rewrite = |text: &str| {
        edited(
            old,
            DataFormat::Template,
            &Edit::Rewrite {
                span: place(5),
                text: text.to_owned(),
                verbatim: true,
            },
        )
    };

    assert_eq!(
        set(5, "${a}\n").unwrap(),
        "port $${a}\n ${host ~} OLD${path}\r\n"
    );
    assert_eq!(rewrite("80").unwrap(), "port 80 ${host ~} OLD${path}\r\n");
    assert!(rewrite("${file(\"key\")}").is_err());
    assert!(set(19, " stripped").is_err());
    assert!(set(19, "5$").is_err());
}

const YAML: &str = "\
# top
name: web # name
quoted: 'it''s'
empty:
tags:
    team: \"é\"

    # cost
    cost: 10
ports:
- 80
-
- name: a # first
  cidrs: [a, \"b\"]
  more: {}
- - x
  - k: v
script: |
  one
  two
folded: >-
  long
  line
flow: {a: 1, b: [
    2,
    3
  ]}
last: ~
";

const JSON: &str =
    "{\n  \"a\": [1, {\"b\": \"é\"}, []],\n  \"c\": {\n    \"d\": null,\"e\":{}\n  }\n}\n";

const HCL: &str = "\
x = {
  name = \"web\" # name
  tags = { a = 1, \"b c\" = [true, null] }
  rules = [
    # first
    {
      port = 80,
    },
    [],
    \"last\"
  ]
  script = <<-EOT
    one
  EOT
}
";

/// The span of each collection, with its container.
fn containers(expr: &Expr) -> FxHashMap<Span, Container> {
    let mut all: FxHashMap<_, _> = expr.children().into_iter().flat_map(containers).collect();
    if let Some(container) = Container::of_expr(expr) {
        all.insert(expr.span, container);
    }
    all
}

const FRAGMENTS: [&str; 30] = [
    "a",
    "é",
    " ",
    "\n",
    "\r",
    "\t",
    ":",
    "#",
    "-",
    "'",
    "\"",
    "\\",
    "[",
    "}",
    ",",
    "*",
    "&",
    "!",
    "|",
    "?",
    "no",
    "1",
    ".",
    "~",
    "${",
    "%{",
    "$",
    "---",
    "2024-01-05",
    "\u{85}",
];

fn any_text() -> impl Strategy<Value = String> {
    prop::collection::vec(select(&FRAGMENTS[..]), 0..5).prop_map(|fragments| fragments.concat())
}

fn any_value() -> impl Strategy<Value = Value<'static>> {
    let scalar = prop_oneof![
        4 => any_text().prop_map(Value::string),
        1 => select(&["null", "true", "-1.5", "80"][..]).prop_map(json),
    ];
    scalar.prop_recursive(2, 8, 3, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::List),
            prop::collection::vec((any_text().prop_map(Into::into), inner), 0..3)
                .prop_map(Value::map),
        ]
    })
}

/// A random edit at or below `expr`, and the value that `expr` must then have.
fn random_edit(
    expr: &Expr,
    choices: &[Index],
    name: &str,
    new: &Value<'static>,
) -> (Edit, Value<'static>) {
    let set = (
        Edit::Set {
            span: expr.span,
            value: new.clone(),
        },
        new.clone(),
    );
    let [action, which, deeper @ ..] = choices else {
        return set;
    };
    let parts: Vec<(&str, &Expr)> = match &expr.kind {
        ExprKind::List(elements) => elements.iter().map(|element| ("", element)).collect(),
        ExprKind::Object(members) => members
            .iter()
            .map(|(key, value)| (key.as_str().unwrap(), value))
            .collect(),
        _ => return set,
    };
    let is_list = matches!(expr.kind, ExprKind::List(_));
    let mut values: Vec<_> = parts
        .iter()
        .map(|(key, part)| (key.to_string().into(), part.constant().unwrap()))
        .collect();

    let position = which.index(parts.len() + 1);
    let edit = match (action.index(8), parts.get(position)) {
        (0, _) => return set,
        (1, Some((_, part))) => {
            values.remove(position);
            Edit::Remove {
                from: expr.span,
                item: part.outer,
            }
        }
        (3.., Some((_, part))) => {
            let (edit, value) = random_edit(part, deeper, name, new);
            values[position].1 = value;
            edit
        }
        (_, next) => {
            let mut name = name.to_owned();
            while parts.iter().any(|(key, _)| *key == name) {
                name.push('2');
            }
            values.insert(position, (name.clone().into(), new.clone()));
            let at = next.map_or(Anchor::Usual, |(_, next)| Anchor::Before(next.outer));
            let item = if is_list {
                Item::Element(new.clone())
            } else {
                Item::Member(name, new.clone())
            };
            Edit::Insert {
                into: expr.span,
                at,
                item,
            }
        }
    };

    if is_list {
        return (
            edit,
            Value::List(values.into_iter().map(|(_, value)| value).collect()),
        );
    }
    (edit, Value::map(values))
}

proptest! {
    #![proptest_config(crate::fuzz::seeded())]

    #[test]
    fn any_edits_of_a_data_file_give_their_values_and_touch_nothing_else(
        (start, format) in select(&[(YAML, DataFormat::Yaml), (YAML, DataFormat::Yaml), (JSON, DataFormat::Json)][..]),
        line_end in select(&["\n", "\r\n"][..]),
        steps in prop::collection::vec((any::<[Index; 8]>(), any_text(), any_value()), 1..5),
    ) {
        let mut text = start.replace('\n', line_end);
        for (choices, name, new) in steps {
            let root = parse_data(&text, format, 0).unwrap();
            let (edit, intended) = random_edit(&root, &choices, &name, &new);
            let result = edited(&text, format, &edit);
            prop_assert!(result.is_ok(), "{text}\n{edit:?}\n{result:?}");
            let new_text = result.unwrap();

            prop_assert_eq!(parse_data(&new_text, format, 0).unwrap().constant(), Some(intended));
            prop_assert_eq!(new_text.replace("\r\n", "\n").replace('\n', line_end), &*new_text);

            let before = &text[..text[..edit.span().start].rfind(':').unwrap_or(0)];
            let after = text[edit.span().end..].split_once('\n').map_or("", |(_, after)| after);
            prop_assert!(new_text.starts_with(before) && new_text.ends_with(after), "{text}\n{new_text}");
            text = new_text;
        }
    }

    #[test]
    fn any_edits_of_hcl_give_their_values(
        line_end in select(&["\n", "\r\n"][..]),
        steps in prop::collection::vec((any::<[Index; 8]>(), any_text(), any_value()), 1..5),
    ) {
        let read = |text: &str| parse(text, Syntax::Native).unwrap().attributes.remove(0).value;
        let mut file = File { dialect: Dialect::Native, ..data_file(&HCL.replace('\n', line_end), DataFormat::Text) };

        for (choices, name, new) in steps {
            let root = read(&file.text);
            let (edit, intended) = random_edit(&root, &choices, &name, &new);
            let result = super::apply(&file, &[&edit], &containers(&root));
            prop_assert!(result.is_ok(), "{}\n{edit:?}\n{result:?}", file.text);

            file.text = result.unwrap();
            prop_assert_eq!(read(&file.text).constant(), Some(intended), "{}", file.text);
        }
    }

    #[test]
    fn any_text_goes_into_a_template_as_text(value in any_text()) {
        let edit = Edit::Set { span: Span::of(0, 1..2), value: Value::string(value.clone()) };
        match edited("<x>", DataFormat::Template, &edit) {
            Ok(new) => prop_assert_eq!(parse_data(&new, DataFormat::Template, 0).unwrap().constant(), Some(Value::string(format!("<{value}>")))),
            // No template can hold a carriage return alone.
            Err(_) => prop_assert!(value.replace("\r\n", "").contains('\r')),
        }
    }
}
