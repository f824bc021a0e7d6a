//! What the base commit shows: which rows the change asks for, and which are older.

use super::*;

#[test]
fn the_base_commit_shows_an_edit_that_nobody_recorded() {
    let stack = repository(&[("main.tf", &resource_a_b("image = 1\nsize = 10"))]);
    stack.edit("main.tf", "image = 1", "image = 2");
    stack.plan(&[resource(
        "a.b",
        json!({"image": 1, "size": 80}),
        json!({"image": 2, "size": 10}),
    )]);
    let untouched = || {
        (
            git(&stack, "--no-optional-locks status --short"),
            std::fs::read(stack.path(".git/index")).unwrap(),
        )
    };
    let before = untouched();

    let expected = [
        "a.b image this-change",
        "a.b size also-undone same-at-base fails",
    ];
    assert_eq!(against_main(&stack), expected);
    assert_eq!(untouched(), before);

    let result = stack
        .run(&format!("{CHECK} --base main --format json"))
        .json();
    assert_eq!(
        result["stacks"][0]["check"]["base_commit"],
        git(&stack, "rev-parse main")
    );
    stack
        .run(AGAINST_MAIN)
        .says(&git(&stack, "rev-parse main")[..10]);
    stack.run(CHECK).exits(0);

    stack.run(&format!("{RECORD} --base main")).exits(0);
    assert_eq!(stack.recorded("attribute"), ["size"]);
    stack.run("decide a.b size --as revert").exits(0);
    stack.run(AGAINST_MAIN).exits(0);
}

#[test]
fn a_loss_says_whether_the_change_asked_for_it() {
    let stack = repository(&[(
        "main.tf",
        &(resource_a_b("size = 10") + "resource \"a\" \"old\" {}\n"),
    )]);
    let gone = |address| resource(address, json!({"size": 1}), json!(null));
    stack.write("main.tf", resource_a_b("size = 10"));
    stack.plan(&[
        size(80, 10).replaced(json!([["size"]])),
        gone("a.old"),
        gone("a.older"),
    ]);

    let expected = [
        "a.b size destroys same-at-base fails",
        "a.old destroys fails",
        "a.older destroys same-at-base fails",
    ];
    assert_eq!(against_main(&stack), expected);
    stack.run(RECORD).exits(0);
    assert_eq!(against_main(&stack), expected);
}

#[test]
fn what_neither_commit_sets_is_older_and_what_one_takes_out_is_new() {
    let rows = after_editing(
        "legacy = true\ntags = { a = \"1\", b = \"2\" }",
        "tags = { a = \"1\", c = \"3\" }",
        json!({"legacy": true, "guard": true, "tags": {"a": "1", "b": "2", "hand": "x"}}),
        json!({"legacy": null, "guard": false, "tags": {"a": "1", "c": "3"}}),
    );
    assert_eq!(
        rows,
        [
            "guard older",
            "legacy new",
            "tags.b new",
            "tags.c new",
            "tags.hand older"
        ]
    );
}

#[test]
fn elements_are_followed_wherever_they_have_moved() {
    let blocks = |all: &[(&str, u32)]| {
        let block = |(name, value): &(&str, u32)| {
            format!("env {{\nname = \"{name}\"\nvalue = {value}\n}}\n")
        };
        all.iter().map(block).collect::<String>()
    };
    let object = |all: &[(&str, u32)]| json!({"env": Vec::from_iter(all.iter().map(|(name, value)| json!({"name": name, "value": value})))});
    let before = [("A", 1), ("B", 2), ("OLD", 3), ("LOST", 4)];
    let live = [("A", 80), ("B", 2), ("OLD", 3), ("HAND", 5)];
    let now = [("NEW", 0), ("A", 1), ("B", 9), ("LOST", 4)];

    let mut rows = after_editing(&blocks(&before), &blocks(&now), object(&live), object(&now));
    rows.sort();
    let expected = [
        "env[+0] new",
        "env[+1] older",
        "env[0].value older",
        "env[1].value new",
        "env[2] new",
        "env[3] older",
    ];
    assert_eq!(rows, expected);
}

#[test]
fn a_block_that_the_change_adds_or_takes_out_is_its_own() {
    let with = json!({"log": [{"days": 7}]});
    let without = json!({"log": []});
    let block = "log {\ndays = 7\n}";

    assert_eq!(
        after_editing(block, "", with.clone(), without.clone()),
        ["log[0] new"]
    );
    assert_eq!(
        after_editing("", block, without.clone(), with.clone()),
        ["log[+0] new"]
    );
    assert_eq!(
        after_editing("", "", with.clone(), without.clone()),
        ["log[0] older"]
    );
    assert_eq!(
        after_editing(block, block, without, with),
        ["log[+0] older"]
    );
}

#[test]
fn to_rewrite_a_value_is_not_to_change_it() {
    let rows = after_editing(
        "size = 10\nmemory = \"1024Mi\"",
        "size = 2 * 5\nmemory = \"1Gi\"",
        json!({"size": 80, "memory": "4Gi"}),
        json!({"size": 10, "memory": "1Gi"}),
    );
    assert_eq!(rows, ["memory older", "size older"]);
}

#[test]
fn a_change_reaches_its_rows_through_files_modules_and_other_resources() {
    let root = "variable \"size\" {}\n\
                resource \"a\" \"first\" { size = var.size }\n\
                module \"m\" {\n source = \"../module\"\n size = a.first.size\n}\n";
    let module = format!(
        "variable \"size\" {{}}\n{}",
        resource_a_b(
            "size = var.size\nzone = yamldecode(file(\"${path.module}/z.yaml\")).zone\npool = 10"
        )
    );
    let stack = repository(&[
        ("app/main.tf", root),
        ("app/prod.tfvars", "size = 1\n"),
        ("module/main.tf", &module),
        ("module/z.yaml", "zone: a\n"),
    ]);
    stack
        .write("app/prod.tfvars", "size = 2\n")
        .write("module/z.yaml", "zone: b\n");
    stack.plan(&[
        resource("a.first", json!({"size": 1}), json!({"size": 2})),
        resource(
            "module.m.a.b",
            json!({"size": 1, "zone": "a", "pool": 80}),
            json!({"size": 2, "zone": "b", "pool": 10}),
        ),
    ]);
    with_variables(&stack, json!({"size": 2}));

    let check = format!("{CHECK} --base main --dir app");
    let expected = [
        "a.first size this-change",
        "module.m.a.b pool also-undone same-at-base fails",
        "module.m.a.b size this-change",
        "module.m.a.b zone this-change",
    ];
    assert_eq!(parts(&stack, &check), expected);
    stack.run(&check).exits(2).hides("worked out");
}

#[test]
fn a_variable_file_that_no_commit_has_is_no_part_of_the_change() {
    let stack = repository(&[(
        "main.tf",
        &(resource_a_b("size = var.size") + "variable \"size\" { default = 1 }\n"),
    )]);
    stack
        .write("job.auto.tfvars", "size = 10\n")
        .plan(&[size(80, 10)]);
    with_variables(&stack, json!({"size": 10}));

    assert_eq!(
        against_main(&stack),
        ["a.b size also-undone same-at-base fails"]
    );
}

#[test]
fn a_terragrunt_unit_is_read_with_the_base_commits_inputs() {
    let module = format!(
        "variable \"size\" {{}}\nvariable \"pool\" {{}}\n{}",
        resource_a_b("size = var.size\npool = var.pool")
    );
    let unit = "include \"root\" { path = find_in_parent_folders(\"root.hcl\") }\n\
                terraform { source = \"../../module\" }\ninputs = { pool = 10 }\n";
    let stack = repository(&[
        ("module/main.tf", &module),
        ("live/root.hcl", "inputs = { size = 1 }\n"),
        ("live/api/terragrunt.hcl", unit),
    ]);
    stack.write("live/root.hcl", "inputs = { size = 2 }\n");
    stack.plan(&[resource(
        "a.b",
        json!({"size": "1", "pool": "80"}),
        json!({"size": "2", "pool": "10"}),
    )]);
    with_variables(&stack, json!({"size": "2", "pool": "10"}));

    let expected = [
        "a.b pool also-undone same-at-base fails",
        "a.b size this-change",
    ];
    assert_eq!(
        parts(&stack, &format!("{CHECK} --base main --dir live/api")),
        expected
    );
}

#[test]
fn a_moved_resource_is_compared_with_its_old_block() {
    let stack = repository(&[("main.tf", "resource \"a\" \"old\" { size = 10 }\n")]);
    stack.write(
        "main.tf",
        resource_a_b("size = 10") + "resource \"a\" \"old\" { size = 1 }\n",
    );
    let successor = resource("a.old", json!(null), json!({"size": 1}));
    stack.plan(&[size(80, 10).entry("previous_address", "a.old"), successor]);

    let expected = [
        "a.old this-change",
        "a.b size also-undone same-at-base fails",
        "a.b this-change",
    ];
    assert_eq!(against_main(&stack), expected);
}

#[test]
fn a_providers_default_tags_are_code_too() {
    let with_team = |team: &str| {
        format!(
            "provider \"a\" {{\ndefault_tags {{\ntags = {{ team = \"{team}\", env = \"prod\" }}\n}}\n}}\n{}",
            resource_a_b("")
        )
    };
    let tags = |team, env| json!({"tags": {}, "tags_all": {"team": team, "env": env}});
    let stack = repository(&[("main.tf", &with_team("red"))]);
    stack.write("main.tf", with_team("blue"));
    stack.plan(&[resource("a.b", tags("red", "test"), tags("blue", "prod"))]);

    let expected = [
        "a.b tags_all.env also-undone same-at-base fails",
        "a.b tags_all.team this-change",
    ];
    assert_eq!(against_main(&stack), expected);
}

#[test]
fn a_line_that_the_base_has_caught_up_with_is_history() {
    let stack = Stack::with(&[size(80, 10).state(json!({"size": 10}))]);
    stack
        .write("main.tf", resource_a_b("size = 10"))
        .run("record plan.json")
        .exits(0);
    stack.run("decide a.b --as code").exits(0);
    branch_off(stack.write("main.tf", resource_a_b("size = 80")));
    stack.write("main.tf", resource_a_b("size = 90"));

    assert_eq!(
        against_main(stack.plan(&[size(80, 90)])),
        ["a.b size this-change"]
    );
    assert_eq!(
        against_main(stack.plan(&[size(70, 90)])),
        ["a.b size also-undone recorded fails"]
    );
}

#[test]
fn the_base_is_read_with_its_own_declaration() {
    let main = resource_a_b("size = var.size\npool = 10") + "variable \"size\" { default = 1 }\n";
    let small = "var_files = [\"small.tfvars\"]";
    let large = "var_files = [\"large.tfvars\"]";
    let by_env = |size| format!("env = {{ TF_VAR_size = \"{size}\" }}");

    for (name, before, now) in [
        ("p", "", large),
        ("p", small, large),
        ("old", small, large),
        ("p", &by_env(1), &by_env(2)),
    ] {
        let stack = repository(&[
            ("main.tf", &main),
            ("small.tfvars", "size = 1\n"),
            (
                "tftriage.toml",
                &format!("[[stack]]\nname = \"{name}\"\n{before}\n"),
            ),
        ]);
        stack.write("large.tfvars", "size = 2\n");
        stack.write("tftriage.toml", format!("[[stack]]\nname = \"p\"\n{now}\n"));
        stack.plan(&[resource(
            "a.b",
            json!({"size": 1, "pool": 80}),
            json!({"size": 2, "pool": 10}),
        )]);
        with_variables(&stack, json!({"size": 2}));

        let expected = [
            "a.b pool also-undone same-at-base fails",
            "a.b size this-change",
        ];
        assert_eq!(against_main(&stack), expected, "{before} to {now}");
    }
}

#[test]
fn a_base_that_declares_a_stack_twice_does_not_say_which_variables_it_had() {
    let declared = |file| format!("[[stack]]\nname = \"p\"\nvar_files = [\"{file}.tfvars\"]\n");
    let stack = repository(&[
        (
            "main.tf",
            &(resource_a_b("size = var.size") + "variable \"size\" {}\n"),
        ),
        ("large.tfvars", "size = 80\n"),
        ("small.tfvars", "size = 10\n"),
        ("tftriage.toml", &(declared("large") + &declared("small"))),
    ]);
    stack.write("tftriage.toml", declared("small"));
    stack.plan(&[resource("a.b", json!({"size": 80}), json!({"size": 10}))]);
    with_variables(&stack, json!({"size": 10}));

    assert_eq!(
        against_main(&stack),
        ["a.b size also-undone same-at-base fails"]
    );
}

#[test]
fn a_stack_that_the_change_declares_has_no_base() {
    let dev = "[[stack]]\nname = \"dev\"\n";
    let stack = repository(&[
        ("main.tf", &resource_a_b("size = 1")),
        ("tftriage.toml", dev),
    ]);
    stack.write(
        "tftriage.toml",
        format!("{dev}[[stack]]\nname = \"new\"\nworkspace = \"new\"\n"),
    );
    stack.plan(&[resource("a.b", json!(null), json!({"size": 1}))]);

    let check = |name| stack.run(&format!("{CHECK} --base main --stack {name}"));
    check("new").exits(0).says("new in the pull request");
    check("dev").exits(2);
}

#[test]
fn a_move_is_the_branchs_own_unless_the_bases_record_has_it() {
    let recorded_move = |stack: &Stack| {
        stack.plan(&[size(1, 1).entry("previous_address", "a.old")]);
        stack.run("record plan.json").exits(0);
    };

    let on_the_branch = repository(&[("main.tf", &resource_a_b("size = 1"))]);
    recorded_move(&on_the_branch);
    assert_eq!(against_main(&on_the_branch), ["a.b this-change"]);

    let on_main = Stack::new();
    on_main.write("main.tf", resource_a_b("size = 1"));
    recorded_move(&on_main);
    branch_off(&on_main);
    assert_eq!(against_main(&on_main), ["a.b left-alone recorded-at-base"]);
}
