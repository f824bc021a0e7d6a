//! The table against the answers that `testdata/functions/record.py` recorded.

use super::table::FUNCTIONS;
use super::{Failure, Outcome, binary, call, refuses_sets, returns_set, unary};
use crate::hcl::syntax::{BinaryOperator, Expr, ExprKind, Syntax};
use crate::model::{Mark, Raw, Value};

fn answers() -> String {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    std::fs::read_to_string(root.join("testdata/functions/answers.tsv")).unwrap()
}

fn parse(expression: &str) -> Expr {
    let body = crate::hcl::parse(&format!("x = {expression}\n"), Syntax::Native);
    body.unwrap().attributes.remove(0).value
}

fn is_set(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Call(name, arguments) => returns_set(name, arguments.iter().any(is_set)),
        _ => false,
    }
}

fn evaluate_all(exprs: &[Expr]) -> Result<Vec<Value<'static>>, Failure> {
    exprs.iter().map(evaluate).collect()
}

fn evaluate(expr: &Expr) -> Outcome<'static> {
    match &expr.kind {
        ExprKind::Call(name, arguments) if refuses_sets(name) && arguments.iter().any(is_set) => {
            Err(Failure::Invalid)
        }
        ExprKind::Call(name, arguments) => call(name, &evaluate_all(arguments)?),
        ExprKind::List(elements) => evaluate_all(elements).map(Value::List),
        ExprKind::Unary(operator, operand) => unary(*operator, &evaluate(operand)?),
        ExprKind::Binary(operator, operands) => binary(
            *operator,
            &evaluate(&operands[0])?,
            &evaluate(&operands[1])?,
        ),
        ExprKind::Object(items) => {
            let mut members = Vec::new();
            for (key, value) in items {
                members.push((key.as_str().unwrap().to_owned().into(), evaluate(value)?));
            }
            Ok(Value::map(members))
        }
        ExprKind::Literal(value) => Ok(value.clone()),
        other => panic!("no case should hold {other:?}"),
    }
}

#[test]
fn every_answer_is_terraforms() {
    let mut wrong = Vec::new();

    for line in answers().lines() {
        let columns: Vec<&str> = line.split('\t').collect();
        let expr = parse(columns[0].trim_start_matches('?'));
        let expected = match columns[1] {
            _ if line.starts_with('?') => Err(Failure::NotKnown),
            "error" => Err(Failure::Invalid),
            json => Raw::parse(json).map(Raw::value).ok_or(Failure::NotKnown),
        };

        let actual = evaluate(&expr);
        let has_value = actual.as_ref().is_ok_and(|value| *value != Value::Null);
        if actual != expected || (has_value && is_set(&expr) != columns.contains(&"set")) {
            wrong.push(format!("{line}\n    gave {actual:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn the_table_is_sorted_and_each_function_has_an_answer() {
    assert!(FUNCTIONS.is_sorted_by_key(|function| function.0));

    let answers = answers();
    for (name, ..) in FUNCTIONS {
        assert!(answers.contains(&format!("\n{name}(")), "{name}");
    }
}

#[test]
fn results_past_the_limits_are_not_known() {
    let thousand = "range(1000)";
    let wide = r#"format("%9000s", "")"#;

    for expression in [
        format!("setproduct({thousand}, {thousand}, {thousand})"),
        format!(r#"formatlist("%9000000s", {thousand})"#),
        format!(r#"replace({wide}, " ", {wide})"#),
        format!(r#"replace({wide}, "/ /", {wide})"#),
        format!(r#"join({wide}, split("", {wide}))"#),
        r#"format("%99999999999s", "")"#.to_owned(),
        r#"indent(99999999999, "\n")"#.to_owned(),
        r#"tonumber("1e999999999")"#.to_owned(),
        "1e300 * 1e300 * 1e300 * 1e300".to_owned(),
    ] {
        let outcome = evaluate(&parse(&expression));
        assert_eq!(outcome.err(), Some(Failure::NotKnown), "{expression}");
    }
}

#[test]
fn what_is_made_from_a_secret_is_one_and_from_an_unknown_is_not_known() {
    let mut secret = Value::string("a");
    secret.set_mark(Mark::Terraform);
    let joined = call("join", &[Value::string("-"), Value::List(vec![secret])]).unwrap();
    assert_eq!((joined.as_str(), joined.holds_secret()), (Some("a"), true));

    let partly_known = Value::List(vec![Value::Unknown]);
    assert_eq!(call("compact", &[partly_known]), Err(Failure::NotKnown));

    let both = |known| binary(BinaryOperator::And, &Value::Unknown, &Value::Bool(known));
    assert_eq!(both(false), Ok(Value::Bool(false)));
    assert_eq!(both(true), Err(Failure::NotKnown));
}

/// Each function, with every choice of up to three awkward arguments.
#[test]
fn no_arguments_cause_a_panic() {
    let awkward = parse(
        r#"[null, "", "é%[", "/(/", "::/0", "10.0.0.0/8", 0, -1, 0.5, 9223372036854775807,
            -9223372036854775808, [], [null, [1]], { a = [] }]"#,
    );
    let awkward = evaluate(&awkward).unwrap();
    let choices = awkward.elements();

    let mut values = 0;
    for (name, arity, _) in FUNCTIONS {
        // It takes a thousand slow steps to refuse each huge range.
        if *name == "range" {
            continue;
        }
        for count in *arity.start()..=(*arity.end()).min(3) {
            for combination in 0..choices.len().pow(count as u32) {
                let arguments: Vec<Value> = (0..count as u32)
                    .map(|place| combination / choices.len().pow(place) % choices.len())
                    .map(|choice| choices[choice].clone())
                    .collect();
                values += usize::from(call(name, &arguments).is_ok());
            }
        }
    }
    assert!(values > 1000, "only {values} calls gave a value");
}
