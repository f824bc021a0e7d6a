//! Expressions against the values that Terraform and Terragrunt give them.

use std::fs;
use std::rc::Rc;

use tempfile::TempDir;

use super::Evaluator;
use crate::config::{Config, Flavour};
use crate::model::{Address, Value};
use crate::trace::node::{Node, Trace};

const MAIN: &str = r#"
module "apps" {
  source   = "./app"
  for_each = { prod = 5, size = 6 }
  size     = each.value
}
module "only" {
  source = "./app"
  size   = 7
}
"#;

const APP: &str = r#"
variable "size" {}
output "size" { value = var.size }
"#;

/// A stack with the calls of [`MAIN`], and one more file.
fn stack_with(name: &str, text: &str) -> (TempDir, Config) {
    let folder = TempDir::new().unwrap();
    fs::create_dir(folder.path().join("app")).unwrap();
    for (name, text) in [
        ("main.tf", MAIN),
        ("app/main.tf", APP),
        ("note.txt", "hello"),
        (name, text),
    ] {
        fs::write(folder.path().join(name), text).unwrap();
    }

    let config = Config::load_as_planned(folder.path(), Flavour::Terraform, None);
    assert!(config.problems.is_empty(), "{:?}", config.problems);
    (folder, config)
}

fn spelled(node: &Node) -> String {
    match node.value() {
        Some(value) => value.json(),
        None if node.is_invalid() => "error".to_owned(),
        None => "unknown".to_owned(),
    }
}

#[track_caller]
fn gives(expression: &str, expected: &str) {
    let output = format!("output \"x\" {{\n  value = {expression}\n}}\n");
    let (_folder, config) = stack_with("outputs.tf", &output);

    let value = Evaluator::new(&config, &Value::Absent).root_output("x");
    assert_eq!(spelled(&value.unwrap()), expected, "{expression}");
}

#[test]
fn a_module_instance_may_be_named_after_a_dot() {
    gives(r#"module.apps["prod"].size"#, "5");
    gives("module.apps.prod.size", "5");
    gives("module.apps.size", r#"{"size":6}"#);
    gives("module.apps.other.size", "error");
    gives("module.only.size", "7");
}

#[test]
fn the_strings_one_and_zero_are_conditions() {
    gives(r#""1" ? "a" : "b""#, r#""a""#);
    gives(r#""0" ? "a" : "b""#, r#""b""#);
    gives(r#"[for x in ["1", "0"] : x if x]"#, r#"["1"]"#);
    gives(r#""%{ if "1" }a%{ endif }""#, r#""a""#);
    gives(r#"1 ? "a" : "b""#, "error");
}

#[test]
fn every_function_is_in_the_core_namespace_too() {
    gives(r#"core::try(tonumber("x"), 2)"#, "2");
    gives(r#"core::file("note.txt")"#, r#""hello""#);
    gives("core::merge([{ a = 1 }, { b = 2 }]...)", r#"{"a":1,"b":2}"#);
}

#[test]
fn what_is_known_beside_an_unknown_stays_known() {
    gives("aws_vpc.main.id", "unknown");
    gives("merge({ a = 1 }, { b = aws_vpc.main.id }).a", "1");
    gives("length(concat([aws_vpc.main.id], [2]))", "2");
    gives("keys({ a = aws_vpc.main.id })", r#"["a"]"#);
    gives("try(aws_vpc.main.id, 2)", "unknown");
}

#[test]
fn terragrunt_may_use_its_locals_as_a_whole() {
    let unit = "locals { a = 7 }\ninputs = merge(local, { b = local[\"a\"] })\n";
    let (_folder, config) = stack_with("terragrunt.hcl", unit);

    let inputs = Evaluator::new(&config, &Value::Absent).unit_inputs();
    assert_eq!(spelled(&inputs.unwrap()), r#"{"a":7,"b":7}"#);
}

#[test]
fn a_key_that_an_unknown_map_may_override_is_unknown() {
    gives("merge({ a = 1 }, aws_vpc.main.tags).a", "unknown");
    gives(
        r#"lookup(merge({ a = 1 }, aws_vpc.main.tags), "a", 2)"#,
        "unknown",
    );
    gives(
        "merge(merge({ a = 1 }, aws_vpc.main.tags), { b = 2 }).a",
        "unknown",
    );
    gives("merge(aws_vpc.main.tags, { a = 1 }).a", "1");
    gives("merge({ a = 1 }, aws_vpc.main.tags, { a = 2 }).a", "2");
}

#[test]
fn the_children_of_a_map_or_a_list_get_one_type() {
    let same_keys = r#"{ a = { n = 1, s = "x" }, b = { n = 2, s = "y" } }"#;
    let other_keys = r#"{ a = { n = 1, s = "x" }, b = { n = 2 } }"#;
    for form in ["tomap(MAP)", "(true ? MAP : {})", "(false ? {} : MAP)"] {
        let of = |map: &str| form.replace("MAP", map);

        gives(&format!("{}.b.n", of(same_keys)), "2");
        gives(&format!("{}.b.n", of(other_keys)), r#""2""#);
    }

    gives(
        "tomap({ a = { n = 1, on = true }, b = { n = 2 } })",
        "error",
    );
    gives("tomap({ a = { n = 1, l = [] }, b = { l = [] } })", "error");
    gives(r#"tolist([[1], ["a", 2]])"#, r#"[["1"],["a","2"]]"#);
    gives("toset([{ l = [] }, { n = 1, l = [] }])", "error");
    gives(r#"true ? { n = 1 } : { n = "x" }"#, r#"{"n":"1"}"#);
    gives("true ? [1, null] : [[2]]", "[1,null]");
    gives("true ? { n = 1, on = true } : null", r#"{"n":1,"on":true}"#);
}

#[test]
fn distinct_coalesce_and_conditionals_convert_to_one_type() {
    gives(r#"distinct([1, "2", 1])"#, r#"["1","2"]"#);
    gives(r#"distinct([{ n = 1 }, { n = "1" }])"#, r#"[{"n":"1"}]"#);
    gives("distinct([1, true])", "error");

    gives(r#"coalesce(null, true, "a")"#, r#""true""#);
    gives(r#"coalesce({ n = 1 }, { n = "x" })"#, r#"{"n":"1"}"#);
    gives("coalesce(1, null)", "1");
    gives(r#"coalescelist([1], ["a"])"#, "[1]");

    gives(r#"true ? 1 : upper("a")"#, r#""1""#);
    gives("true ? 1 : tostring(null)", r#""1""#);
    gives(r#"true ? 1 : { a = "x" }.b"#, "1");
    gives(r#"true ? 1 : "x${{ a = "x" }.b}""#, r#""1""#);
    gives(r#"true ? [1] : split(",", "a,b")"#, r#"["1"]"#);
    gives(
        r#"true ? { n = 1 } : merge({ n = "a" }, {})"#,
        r#"{"n":"1"}"#,
    );
}

#[test]
fn a_number_beside_an_unknown_has_a_spelling_and_no_sure_type() {
    for five in [
        "(true ? 5 : a.b.c)",
        "coalesce(5, a.b.c)",
        "(true ? [5] : a.b.c)[0]",
    ] {
        gives(&format!("{five} == 5"), "unknown");
        gives(&format!("jsonencode({{ n = {five} }})"), "unknown");
        gives(&format!("contains([5], {five})"), "unknown");

        gives(&format!("{five} == 6"), "false");
        gives(&format!("{five} + 1"), "6");
        gives(&format!("tonumber({five}) == 5"), "true");
    }
    gives("(true ? 5 : length(a.b.c)) == 5", "true");
}

#[test]
fn instances_share_a_large_collection_only_if_it_does_not_depend_on_them() {
    let code = r#"
resource "a_b" "c" {
  for_each = { one = 1, two = 2 }
  same     = range(20)
  own      = range(each.value, 20)
  nested   = [for start in [each.value, 0] : range(start, 20)]
}
"#;
    let (_folder, config) = stack_with("more.tf", code);
    let evaluator = Evaluator::new(&config, &Value::Absent);
    let [one, two] = [r#"a_b.c["one"]"#, r#"a_b.c["two"]"#].map(|address| {
        evaluator
            .resource(&Address::parse(address), &|_| true)
            .unwrap()
    });

    let [same_of_one, same_of_two] = [&one, &two].map(|body| body.member("same").unwrap());
    assert!(Rc::ptr_eq(same_of_one, same_of_two));

    let length = |list: &Trace| list.children().count();
    assert_eq!(length(one.member("own").unwrap()), 19);
    assert_eq!(length(two.member("own").unwrap()), 18);

    let nested = two.member("nested").unwrap().children();
    assert_eq!(Vec::from_iter(nested.map(length)), [18, 20]);
}
