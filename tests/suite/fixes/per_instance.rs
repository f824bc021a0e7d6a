//! A value for one instance of a block that `for_each` repeats.

use serde_json::{Value, json};

use crate::support::*;

const UNTYPED: &str = "any";
const TYPED: &str = "map(object({ size = optional(number, 1) }))";

fn teams(constraint: &str) -> String {
    format!("variable \"teams\" {{\n  type = {constraint}\n}}\n")
}

/// A stack in which only the instance `pay` of `module.team` has the `live` value for `x`.
fn calling(constraint: &str, call: &str, module: &str, planned: Value, live: Value) -> Stack {
    let instance = |key: &str, live: &Value| {
        let address = format!("module.team[\"{key}\"].a.b");
        resource(&address, json!({"x": live}), json!({"x": planned}))
    };
    let call =
        format!("module \"team\" {{\n  source = \"./m\"\n  for_each = var.teams\n{call}}}\n");

    let stack = Stack::with(&[instance("pay", &live), instance("web", &planned)]);
    stack
        .write("main.tf", teams(constraint) + &call)
        .write("terraform.tfvars", "teams = { pay = {}, web = {} }\n")
        .write("m/main.tf", module);
    stack
}

/// The same stack after `fix`.
fn fixed(constraint: &str, call: &str, module: &str, planned: Value, live: Value) -> Stack {
    let stack = calling(constraint, call, module, planned, live);
    stack.run("fix plan.json --all --write").exits(0);
    stack
}

#[track_caller]
fn has(stack: &Stack, file: &str, code: &str) {
    let text = stack.read(file);
    let on_one_line = Vec::from_iter(text.split_whitespace()).join(" ");
    assert!(on_one_line.contains(code), "no `{code}` in:\n{text}");
}

#[test]
fn a_new_input_gets_its_attribute_in_the_type_of_the_entries() {
    for (live, written, constraint) in [
        (json!(600), "600", "number"),
        (json!(["a", "b"]), "[\"a\", \"b\"]", "list(string)"),
        (
            json!({"k": "v", "l": "w"}),
            "{ k = \"v\", l = \"w\" }",
            "map(string)",
        ),
    ] {
        let stack = fixed(TYPED, "", &resource_a_b(""), Value::Null, live);

        has(&stack, "m/main.tf", "x = var.x");
        has(&stack, "main.tf", "x = try(each.value.x, null)");
        has(
            &stack,
            "main.tf",
            &format!("1), x = optional({constraint}) }}))"),
        );
        has(
            &stack,
            "terraform.tfvars",
            &format!("pay = {{ x = {written} }}, web = {{}}"),
        );
    }
}

#[test]
fn an_input_that_the_call_leaves_out_keeps_its_default_for_the_others() {
    let module = format!(
        "variable \"ttl\" {{ default = 60 }}\n{}",
        resource_a_b("x = var.ttl")
    );

    for constraint in [UNTYPED, TYPED] {
        let stack = fixed(constraint, "", &module, json!(60), json!(600));

        has(&stack, "main.tf", "ttl = try(each.value.ttl, 60)");
        has(&stack, "terraform.tfvars", "pay = { ttl = 600 }, web = {}");
        assert_eq!(stack.read("m/main.tf"), module);
        if constraint == TYPED {
            has(&stack, "main.tf", "ttl = optional(number, 60)");
        }
    }
}

#[test]
fn a_document_is_a_plain_string_in_the_type_and_in_the_variable_file() {
    let module = r#"variable "doc" { default = "{\"a\":1}" }"#.to_owned();
    let module = module + "\n" + &resource_a_b("x = var.doc");
    let stack = fixed(TYPED, "", &module, json!("{\"a\":1}"), json!("{\"a\":2}"));

    has(&stack, "main.tf", r#"doc = optional(string, "{\"a\":1}")"#);
    has(&stack, "terraform.tfvars", r#"pay = { doc = "{\"a\":2}" }"#);
}

#[test]
fn a_key_that_the_calls_object_leaves_out_is_passed_on() {
    let module = format!(
        "variable \"role\" {{ type = object({{ size = number, hours = optional(number) }}) }}\n{}",
        resource_a_b("x = var.role.hours == null ? null : var.role.hours * 3600")
    );
    let call = "  role = { size = each.value.size }\n";
    let stack = fixed(TYPED, call, &module, Value::Null, json!(1800));

    has(
        &stack,
        "main.tf",
        "each.value.size, hours = try(each.value.hours, null) }",
    );
    has(
        &stack,
        "terraform.tfvars",
        "pay = { hours = 0.5 }, web = {}",
    );
}

#[test]
fn nothing_is_passed_on_where_null_would_change_the_others() {
    let module = format!(
        "variable \"o\" {{}}\n{}",
        resource_a_b("x = try(var.o.ttl, 60)")
    );
    let stack = fixed(UNTYPED, "  o = { n = 1 }\n", &module, json!(60), json!(600));

    has(&stack, "terraform.tfvars", "pay = {}, web = {}");
    has(&stack, "main.tf", "o = { n = 1 }");
}

#[test]
fn each_instance_of_a_resource_gets_its_own_value() {
    let instance = |key: &str, live: Value| {
        resource(
            &format!("a.b[\"{key}\"]"),
            json!({"x": live}),
            json!({"x": null}),
        )
    };
    let stack = Stack::with(&[
        instance("ops", Value::Null),
        instance("pay", json!(1)),
        instance("web", json!(2)),
    ]);
    stack
        .write(
            "main.tf",
            teams(TYPED) + &resource_a_b("  for_each = var.teams"),
        )
        .write(
            "terraform.tfvars",
            "teams = { ops = {}, pay = {}, web = {} }\n",
        )
        .run("fix plan.json --write")
        .says("Fixed (2)");

    has(
        &stack,
        "main.tf",
        "for_each = var.teams x = try(each.value.x, null) }",
    );
    has(
        &stack,
        "terraform.tfvars",
        "ops = {}, pay = { x = 1 }, web = { x = 2 }",
    );
}

#[test]
fn an_object_that_overrides_a_default_has_no_needless_nulls() {
    let constraint =
        "map(object({ o = optional(object({ n = optional(number), m = optional(number) }), {}) }))";
    let module = format!("variable \"o\" {{}}\n{}", resource_a_b("x = var.o.n"));
    let stack = fixed(
        constraint,
        "  o = each.value.o\n",
        &module,
        Value::Null,
        json!(5),
    );

    has(
        &stack,
        "terraform.tfvars",
        "pay = { o = { n = 5 } }, web = {}",
    );
}

#[test]
fn no_key_is_added_that_would_leave_the_entries_without_a_common_type() {
    let module = format!(
        "variable \"ttl\" {{ default = 60 }}\n{}",
        resource_a_b("x = var.ttl")
    );
    let fix_with_entries = |entry: &str| {
        let stack = calling("map(any)", "", &module, json!(60), json!(600));
        stack
            .write(
                "terraform.tfvars",
                format!("teams = {{ pay = {entry}, web = {entry} }}\n"),
            )
            .run("fix plan.json --all")
    };

    fix_with_entries("{ size = 1 }").says("size = 1, ttl = 600");
    for entry in ["{ zones = [\"a\"] }", "{ on = true }"] {
        fix_with_entries(entry).says("Withheld").hides("+++");
    }
}

/// `fix` where `pay` needs a new key `ttl`, each entry is `entry`, and `a.c` has `x = reader`.
fn fix_beside(constraint: &str, entry: &str, reader: &str, read: Value) -> Ran {
    let instance = |key: &str, live: Value| {
        let address = format!("module.team[\"{key}\"].a.b");
        resource(&address, json!({"x": live}), json!({"x": null}))
    };
    let stack = Stack::with(&[
        instance("pay", json!(600)),
        instance("web", Value::Null),
        resource("a.c", json!({"x": read}), json!({"x": read})),
    ]);

    let call = "module \"team\" {\n  source = \"./m\"\n  for_each = var.teams\n}\n";
    let reader = format!("resource \"a\" \"c\" {{\n  x = {reader}\n}}\n");
    let entries = format!("teams = {{ pay = {entry}, web = {entry} }}\n");
    let module = "variable \"ttl\" { default = null }\n".to_owned() + &resource_a_b("x = var.ttl");
    stack
        .write("main.tf", teams(constraint) + call + &reader)
        .write("terraform.tfvars", entries)
        .write("m/main.tf", module)
        .run("fix plan.json")
}

#[test]
fn no_key_is_added_that_would_break_a_conversion_elsewhere() {
    let entry = "{ zones = [] }";
    fix_beside(UNTYPED, entry, "length(var.teams)", json!(2)).says("ttl = 600");

    for (reader, length) in [
        ("length(tomap(var.teams))", 2),
        ("length(tolist(values(var.teams)))", 2),
        ("length(true ? var.teams : {})", 2),
        ("length(false ? var.teams : {})", 0),
        ("length(true ? var.teams : { ops = { zones = [] } })", 2),
    ] {
        fix_beside(UNTYPED, entry, reader, json!(length))
            .says("would also change a.c")
            .hides("+++");
    }
}

#[test]
fn no_key_is_added_that_would_turn_the_others_numbers_into_strings() {
    let entry = "{ name = \"n\", size = 1 }";
    let reader = "jsonencode({ size = var.teams.web.size })";
    let document = || json!("{\"size\":1}");

    fix_beside(UNTYPED, entry, reader, document()).says("ttl = 600");
    fix_beside("map(any)", entry, reader, document())
        .says("Withheld")
        .hides("+++");
}

#[test]
fn no_attribute_is_added_that_would_show_as_null_in_an_entry_that_is_read_whole() {
    fix_beside(TYPED, "{}", "var.teams.web.size", json!(1)).says("ttl = optional(number)");
    fix_beside(TYPED, "{}", "var.teams.web", json!({"size": 1}))
        .says("Withheld")
        .hides("+++");
}

#[test]
fn no_key_is_passed_on_that_would_show_as_null_in_the_others_maps() {
    let planned = json!({"x": {"n": 1}});
    let stack = Stack::with(&[
        resource(
            "a.b[\"pay\"]",
            json!({"x": {"n": 1, "ttl": 600}}),
            planned.clone(),
        ),
        resource("a.b[\"web\"]", planned.clone(), planned),
    ]);

    let body = "for_each = { pay = {}, web = {} }\nx = { n = 1 }";
    stack
        .write("main.tf", resource_a_b(body))
        .run("fix plan.json --all")
        .says("Withheld")
        .hides("+++");
}

#[test]
fn an_entry_inside_a_repeated_module_gets_no_value_of_one_of_its_instances() {
    let instance = |key: &str, live: Value| {
        let address = format!("module.team[\"pay\"].a.b[\"{key}\"]");
        resource(&address, json!({"x": live}), json!({"x": null}))
    };
    let module = resource_a_b("  for_each = { r = {}, w = {} }");

    let stack = Stack::with(&[instance("r", json!(1)), instance("w", Value::Null)]);
    stack
        .write(
            "main.tf",
            "module \"team\" {\n  source = \"./m\"\n  for_each = { pay = {} }\n}\n",
        )
        .write("m/main.tf", &module)
        .run("fix plan.json --write")
        .says("Withheld");
    assert_eq!(stack.read("m/main.tf"), module);
}

#[test]
fn another_environments_entries_need_no_new_key() {
    let module = format!(
        "variable \"ttl\" {{ default = 60 }}\n{}",
        resource_a_b("x = var.ttl")
    );
    let stack = calling(TYPED, "", &module, json!(60), json!(600));

    stack
        .amend(json!({"variables": {"teams": {"value": {"pay": {}, "web": {}}}}}))
        .write("dev.tfvars", "teams = { ops = { size = 2 } }\n")
        .run("fix plan.json --all")
        .says("+++ b/terraform.tfvars")
        .hides("dev.tfvars");
}

/// Three instances of a set, with these live values for `x`. The code has the `planned` one.
fn of_a_set(block: &str, address: &str, planned: Value, live: [Value; 3]) -> Stack {
    let instances = ["api", "pay", "web"]
        .into_iter()
        .zip(live)
        .map(|(key, live)| {
            let address = address.replace("KEY", &format!("\"{key}\""));
            resource(&address, json!({"x": live}), json!({"x": planned}))
        });
    let stack = Stack::with(&Vec::from_iter(instances));
    let for_each = r#"for_each = toset(["api", "pay", "web"])"#;
    stack.write("main.tf", block.replace("FOR_EACH", for_each));
    stack
}

#[test]
fn the_names_of_a_set_get_their_values_from_a_table() {
    let live = [json!(14), json!(30), Value::Null];
    let stack = of_a_set(&resource_a_b("  FOR_EACH"), "a.b[KEY]", Value::Null, live);

    stack.run("fix plan.json --all --write").exits(0);
    has(
        &stack,
        "main.tf",
        "x = lookup({ api = 14, pay = 30 }, each.key, null)",
    );
}

#[test]
fn a_table_in_a_large_map_that_the_instances_shared_gives_each_its_own_value() {
    let common = json!(serde_json::Map::from_iter(
        (0..20).map(|number| (format!("k{number}"), json!("v")))
    ));
    let instance = |key: &str, team: Option<&str>| {
        let mut live = common.clone();
        if let Some(team) = team {
            live["team"] = json!(team);
        }
        let address = format!("a.b[\"{key}\"]");
        resource(&address, json!({"x": live}), json!({"x": common}))
    };
    let stack = Stack::with(&[instance("api", Some("red")), instance("pay", Some("blue"))]);
    let arguments = "  for_each = toset([\"api\", \"pay\"])\n  x = merge({ for n in range(20) : \"k${n}\" => \"v\" }, {})";

    stack
        .write("main.tf", resource_a_b(arguments))
        .run("fix plan.json --all --write")
        .exits(0);
    has(
        &stack,
        "main.tf",
        r#"lookup({ api = "red", pay = "blue" }, each.key, null)"#,
    );
}

#[test]
fn the_other_names_of_a_set_keep_an_inputs_default() {
    let call = "module \"m\" {\n  source = \"./m\"\n  FOR_EACH\n}\n";
    let module = format!(
        "variable \"x\" {{\n  default = 7\n}}\n{}",
        resource_a_b("  x = var.x")
    );
    let stack = of_a_set(
        call,
        "module.m[KEY].a.b",
        json!(7),
        [json!(7), json!(30), json!(7)],
    );

    stack
        .write("m/main.tf", module)
        .run("fix plan.json --all --write")
        .exits(0);
    has(&stack, "main.tf", "x = lookup({ pay = 30 }, each.key, 7)");
}

#[test]
fn the_hint_for_a_literal_that_all_instances_share_is_for_the_one() {
    let block = resource_a_b("  FOR_EACH\n  x = 7");
    of_a_set(
        &block,
        "a.b[KEY]",
        json!(7),
        [json!(7), json!(30), json!(7)],
    )
    .run("fix plan.json --all")
    .says(r#"by hand: only where each.key == "pay", since main.tf:3 is shared"#)
    .says("x = 30");
}
