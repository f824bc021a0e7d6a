//! `fix` and origins through downloaded modules, in the ways that public ones read their inputs.

use serde_json::{Value, json};

use crate::support::*;

fn call(arguments: &str) -> String {
    format!("module \"m\" {{\n  source = \"far/m/any\"\n\n{arguments}}}\n")
}

/// A stack that calls a downloaded module, whose variables `a`, `b` and `o` default to null, null and `{}`.
fn calling(module: &str, arguments: &str, changes: &[Resource]) -> Stack {
    let variables = "variable \"a\" { default = null }\nvariable \"b\" { default = null }\nvariable \"o\" { default = {} }\n";
    let installed = json!({"Modules": [{"Key": "m", "Dir": ".terraform/modules/m"}]});

    let stack = Stack::with(changes);
    stack
        .write("main.tf", call(arguments))
        .write(
            ".terraform/modules/m/main.tf",
            format!("{variables}{module}\n"),
        )
        .write(".terraform/modules/modules.json", installed.to_string());
    stack
}

#[track_caller]
fn edits(body: &str, before: &str, [planned, live]: [Value; 2], after: &str) {
    let change = resource("module.m.a.b", json!({"x": live}), json!({"x": planned}));
    let stack = calling(
        &format!("resource \"a\" \"b\" {{\n{body}\n}}"),
        before,
        &[change],
    );

    let said = stack.run("fix plan.json --all --write").exits(0).all();
    assert_eq!(stack.read("main.tf"), call(after), "{said}");
}

#[test]
fn an_input_that_was_looked_for_is_added() {
    let values = || [json!(5), json!(1)];
    edits(
        "x = try(var.o.n, 5)",
        "  o = { m = 2 }\n",
        values(),
        "  o = { m = 2, n = 1 }\n",
    );

    edits(
        "x = lookup(var.o, \"n\", 5)",
        "  b = 2\n",
        values(),
        "  b = 2\n  o = { n = 1 }\n",
    );

    edits(
        "x = coalesce(var.a, 5)",
        "  b = 2\n",
        values(),
        "  b = 2\n  a = 1\n",
    );

    edits(
        "x = var.a != null ? var.a : 5",
        "  b = 2\n",
        values(),
        "  b = 2\n  a = 1\n",
    );
}

#[test]
fn functions_need_no_inverse_of_their_own() {
    let old = "  a = \"p\"\n";
    let new = "  a = \"q\"\n";
    edits(
        "x = format(\"%s-x\", var.a)",
        old,
        [json!("p-x"), json!("q-x")],
        new,
    );

    edits(
        "x = trimsuffix(\"${var.a}.fifo\", \".fifo\")",
        old,
        [json!("p"), json!("q")],
        new,
    );

    edits(
        "x = compact(split(\",\", var.a))",
        old,
        [json!(["p"]), json!(["p", "q"])],
        "  a = \"p,q\"\n",
    );

    edits(
        "x = formatlist(\"id-%s\", var.a)",
        "  a = []\n",
        [json!([]), json!(["id-7"])],
        "  a = [\"7\"]\n",
    );

    edits(
        "x = md5(var.a)",
        old,
        [json!("83878c91171338902e0fe0fb97a8c47a"), json!("other")],
        old,
    );
}

#[test]
fn flags_and_elements_switch_blocks() {
    let block = |collection: &str, value: &str| {
        format!("dynamic \"x\" {{\nfor_each = {collection}\ncontent {{\nn = {value}\n}}\n}}")
    };
    let none = json!([]);
    let one = json!([{"n": 3}]);

    let flagged = block("var.a ? [1] : []", "3");
    edits(
        &flagged,
        "  a = false\n",
        [none.clone(), one.clone()],
        "  a = true\n",
    );
    edits(
        &flagged,
        "  a = true\n",
        [one.clone(), none.clone()],
        "  a = false\n",
    );

    let named =
        "dynamic \"x\" {\nfor_each = var.a != null ? [1] : []\ncontent {\narn = var.a\n}\n}";
    edits(
        named,
        "  b = 2\n",
        [json!([]), json!([{"arn": "q"}])],
        "  b = 2\n  a = \"q\"\n",
    );

    let optional = block("try(flatten([var.o.rule]), [])", "try(x.value.days, null)");
    edits(
        &optional,
        "  o = {}\n",
        [none, one],
        "  o = { rule = { days = 3 } }\n",
    );
}

#[test]
fn a_tag_goes_in_the_map_that_reaches_only_its_resource() {
    let module = "resource \"a\" \"b\" { tags = merge(var.o, var.a) }\nresource \"a\" \"c\" { tags = var.o }";
    let tagged =
        |address, live| resource(address, json!({"tags": live}), json!({"tags": {"K": "1"}}));
    let more = || json!({"K": "1", "L": "2"});

    let one = calling(
        module,
        "  o = { K = \"1\" }\n",
        &[
            tagged("module.m.a.b", more()),
            tagged("module.m.a.c", json!({"K": "1"})),
        ],
    );
    one.run("fix plan.json --all").says("+ a = { L = \"2\" }");

    let both = calling(
        module,
        "  o = { K = \"1\" }\n",
        &[
            tagged("module.m.a.b", more()),
            tagged("module.m.a.c", more()),
        ],
    );
    both.run("fix plan.json --all")
        .says("+ o = { K = \"1\", L = \"2\" }")
        .hides("a = {");
}

#[test]
fn an_instance_that_a_flag_switches_off_comes_back_only_with_all() {
    let module = "resource \"a\" \"b\" {\ncount = var.a ? 1 : 0\nx = 1\n}";
    let destroyed = |x: u32| [resource("module.m.a.b[0]", json!({"x": x}), Value::Null)];

    let stack = calling(module, "  a = false\n", &destroyed(1));
    stack.run("fix plan.json").exits(0).hides("a = true");
    stack.run("fix plan.json --all").says("+ a = true");
    calling(module, "  a = false\n", &destroyed(2))
        .run("fix plan.json --all")
        .exits(0)
        .hides("a = true");
}

#[test]
fn an_edit_that_fails_a_validation_is_withheld() {
    let module = "variable \"n\" {\nvalidation { condition = var.n < 5 }\n}\nresource \"a\" \"b\" { x = var.n }";
    let wanting = |live: u32| {
        calling(
            module,
            "  n = 1\n",
            &[resource(
                "module.m.a.b",
                json!({"x": live}),
                json!({"x": 1}),
            )],
        )
    };

    wanting(4).run("fix plan.json --all").says("+ n = 4");
    wanting(5)
        .run("fix plan.json --all")
        .says("the validity of module.m.var.n")
        .hides("+++");
}

#[test]
fn a_default_is_copied_into_the_call_only_if_the_code_alone_gives_it() {
    let values = || [json!(["p"]), json!(["p", "q"])];
    edits(
        "x = coalescelist(var.a, [\"p\"])",
        "  a = []\n",
        values(),
        "  a = [\"p\", \"q\"]\n",
    );

    edits(
        "x = coalescelist(var.a, [c.d.id])",
        "  a = []\n",
        [json!(["p"]), json!(["q"])],
        "  a = [\"q\"]\n",
    );

    let module =
        "resource \"a\" \"b\" { x = coalescelist(var.a, [a.c.token]) }\nresource \"a\" \"c\" {}";
    let [planned, live] = values();
    let changes = [
        resource("module.m.a.b", json!({"x": live}), json!({"x": planned})),
        resource("module.m.a.c", json!({"token": "p"}), json!({"token": "p"})),
    ];
    calling(module, "  a = []\n", &changes)
        .run("fix plan.json --all")
        .says("nothing that fix can edit");
}

#[test]
fn an_origin_is_in_the_call_and_says_what_to_add() {
    let module = "resource \"a\" \"b\" {\nx = coalesce(var.a, 1)\ny = 1\nz = var.b\n}";
    let change = resource(
        "module.m.a.b",
        json!({"x": 2, "y": 2, "z": 2}),
        json!({"x": 1, "y": 1, "z": 1}),
    );
    let rows = calling(module, "  b = 1\n", &[change])
        .run("plan.json --format json")
        .json();

    let origins = [0, 1, 2].map(|row| rows["rows"][row]["origin"]["text"].as_str().unwrap());
    assert_eq!(
        origins,
        [
            "main.tf:1, module \"m\": add a",
            "main.tf:1, module \"m\"",
            "main.tf:4"
        ]
    );
}

#[test]
fn a_repeated_module_gets_an_input_and_never_one_instances_value() {
    let module = "resource \"a\" \"b\" {\n  x = 1\n}\n";
    let stack = Stack::with(&[resource(
        "module.m[\"k\"].a.b",
        json!({"x": 2, "y": 3}),
        json!({"x": 1, "y": null}),
    )]);
    stack
        .write("m/main.tf", module)
        .write(
            "main.tf",
            "module \"m\" {\n  source   = \"./m\"\n  for_each = { k = {} }\n}\n",
        )
        .run("fix plan.json --all --write")
        .says("one instance's value");

    assert_eq!(
        stack.read("m/main.tf"),
        "resource \"a\" \"b\" {\n  x = 1\n  y = var.y\n}\n\nvariable \"y\" {\n  type    = any\n  default = null\n}\n"
    );
    assert_eq!(
        stack.read("main.tf"),
        "module \"m\" {\n  source   = \"./m\"\n  for_each = { k = { y = 3 } }\n  y        = try(each.value.y, null)\n}\n"
    );
}

#[test]
fn a_default_that_another_environment_relies_on_is_overridden_in_this_ones_file() {
    let stack = Stack::with(&[resource(
        "a.b",
        json!({"x": 2, "y": 2}),
        json!({"x": 1, "y": 1}),
    )]);
    let code = "variable \"env\" {}\nvariable \"n\" { default = 1 }\nresource \"a\" \"b\" {\n  x = var.n\n  y = 1\n}\n";
    stack
        .amend(json!({"variables": {"n": {"value": 1}, "env": {"value": "prod"}}}))
        .write("main.tf", code)
        .write("dev.tfvars", "env = \"dev\"\n")
        .write("prod.tfvars", "env = \"prod\" # live\n")
        .run("fix plan.json --all --write")
        .says("a.b in the environment of dev.tfvars");

    assert_eq!(stack.read("main.tf"), code);
    assert_eq!(
        stack.read("prod.tfvars"),
        "env = \"prod\" # live\nn   = 2\n"
    );
}

#[test]
#[cfg(unix)]
fn a_file_that_another_folder_links_to_is_left_alone() {
    let code = "resource \"a\" \"b\" { x = 1 }\n";
    let stack = Stack::with(&[resource("a.b", json!({"x": 2}), json!({"x": 1}))]);
    stack.write("dev/main.tf", code).write("prod/.keep", "");
    std::os::unix::fs::symlink("../dev/main.tf", stack.path("prod/main.tf")).unwrap();

    for dir in ["dev", "prod"] {
        stack
            .run(&format!("fix plan.json --all --write --dir {dir}"))
            .exits(0)
            .says("Withheld");
        assert_eq!(stack.read("dev/main.tf"), code);
    }
}

#[test]
fn a_null_for_false_is_written_where_nothing_else_would_clear_it() {
    let stack = Stack::with(&[resource("a.b", json!({"on": false}), json!({"on": null}))]);
    stack
        .write("main.tf", "resource \"a\" \"b\" {\n}\n")
        .run("fix plan.json")
        .says("+ on = false");
}

#[test]
fn a_value_that_another_resource_reads_through_a_module_is_left_alone() {
    for instance in ["[\"prod\"]", ".prod"] {
        let code = format!(
            "locals {{ size = 5 }}
             module \"m\" {{
               source   = \"./m\"
               for_each = {{ prod = local.size }}
               size     = each.value
             }}
             resource \"a\" \"b\" {{ x = local.size }}
             resource \"a\" \"other\" {{ x = module.m{instance}.size }}\n"
        );
        let module = "variable \"size\" {}\noutput \"size\" { value = var.size }\n";

        let stack = Stack::with(&[
            resource("a.b", json!({"x": 1}), json!({"x": 5})),
            unchanged("a.other", json!({"x": 5})),
        ]);
        stack.write("main.tf", &code).write("m/main.tf", module);

        stack.run("fix plan.json --all --write").says("a.other");
        assert_eq!(stack.read("main.tf"), code);
    }
}
