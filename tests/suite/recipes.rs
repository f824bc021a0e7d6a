//! The recipes of docs/recipes.md, taken from the page and run. tests/lab/recipes.sh has the stand-ins.

use std::process::Command;

use crate::support::*;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// The first block in a language under one of the page's headings.
fn block(heading: &str, language: &str) -> Option<String> {
    let page = read(format!("{ROOT}/docs/recipes.md")).replace("\r\n", "\n");
    let (_, rest) = page
        .split_once(&format!("\n## {heading}\n"))
        .expect("the heading");
    let section = rest.split("\n## ").next()?;

    let (_, rest) = section.split_once(&format!("```{language}\n"))?;
    Some(rest.split("```").next()?.to_owned())
}

/// Runs shell lines in a new repository that has these files and the recipe's `tftriage.toml`.
fn try_recipe(heading: &str, servers: &[&str], files: &[(&str, &str)], script: &str) {
    let folder = Stack::new();
    for (language, name) in [
        ("yaml", "recipe.yaml"),
        ("sh", "recipe.sh"),
        ("toml", "infra/tftriage.toml"),
    ] {
        if let Some(text) = block(heading, language) {
            folder.write(name, text);
        }
    }
    for (name, text) in files {
        folder.write(&format!("infra/{name}"), text);
    }

    let output = Command::new(format!("{ROOT}/tests/lab/lab"))
        .arg("run")
        .args(servers)
        .args([
            "bash",
            "-ec",
            &format!("source \"$LAB/recipes.sh\"; set -x\n{script}"),
        ])
        .current_dir(folder.path(""))
        .env("TT", BINARY)
        .env("LAB", format!("{ROOT}/tests/lab"))
        .output();
    Ran::of(output.unwrap()).exits(0);
}

// The states are local files in the repository, so a job's checkout has the "live" objects too.
const SERVICE: &str = r#"
resource "terraform_data" "image" { input = "api:1" }
resource "terraform_data" "pool" { input = 10 }
"#;

#[test]
#[ignore = "needs the lab"]
fn a_pull_request_keeps_one_comment() {
    try_recipe(
        "A pull request",
        &[],
        &[("main.tf", SERVICE)],
        r#"check() { push; job check github.event.number=7; }
        terraform apply -auto-approve; commit; git switch --create change

        check; posted comments 'length == 0'

        sed -i s/api:1/api:2/ main.tf
        check; posted comments 'length == 1 and (.[0].body | contains("api:2"))'

        # The state has a pool of 80 that no record knows of, and only the base commit tells.
        sed -i 's/"value": 10/"value": 80/' terraform.tfstate
        exits 1 check; posted comments 'length == 1 and (.[0].body | contains("terraform_data.pool"))'

        # The comment's own commands settle it.
        mkdir "$HUB/own"; ln -s "$TT" "$HUB/own/tftriage"
        grep -E '^ *tftriage (record|decide .* revert)' "$HUB/summary.md" >"$HUB/commands"
        PATH=$HUB/own:$PATH bash -e "$HUB/commands"
        check

        echo 'output "broken" { value = file("missing") }' >broken.tf
        exits 1 check; posted comments 'length == 1 and (.[0].body | contains("Check passed") | not)'
        echo 'module "broken" { source = "./missing" }' >broken.tf
        exits 1 check; posted comments 'length == 1 and (.[0].body | contains("No verdict"))'

        rm broken.tf; git checkout main -- .
        check; posted comments 'length == 1 and (.[0].body | rtrimstr("\n") | split("\n") | length == 2)'"#,
    );
}

#[test]
#[ignore = "needs the lab"]
fn the_nightly_check_keeps_one_issue() {
    let motd =
        "resource \"local_file\" \"motd\" {\n  filename = \"motd.txt\"\n  content = \"hello\"\n}\n";

    try_recipe(
        "A nightly check",
        &[],
        &[
            ("live/api/main.tf", SERVICE),
            ("live/db/main.tf", SERVICE),
            ("live/web/main.tf", motd),
        ],
        r#"night() {
          rm -rf "$HUB/artifacts"; commit
          for shard in "$@"; do job plan "matrix.shard=$shard" || return 9; done
          job verdict
        }
        for stack in live/*; do terraform -chdir=$stack init; terraform -chdir=$stack apply -auto-approve; done
        night 1 2 3; posted issues 'length == 0'

        # One stack cannot be initialised, another's job is lost, and the third has drifted.
        echo 'module "broken" { source = "./missing" }' >live/api/broken.tf; rm live/web/motd.txt
        exits 1 night 1 3
        posted issues 'length == 1 and (.[0].body | contains("live/api") and contains("live/db") and contains("local_file.motd"))'

        exits 1 night; posted issues 'length == 1 and (.[0].body | contains("No verdict"))'

        rm live/api/broken.tf; printf hello >live/web/motd.txt
        night 1 2 3; posted issues 'length == 1 and .[0].state == "closed" and .[0].edits == 2'
        job verdict; posted issues '.[0].edits == 2'

        exits 1 night; posted issues 'length == 1 and .[0].state == "open"'"#,
    );
}

#[test]
#[ignore = "needs the lab"]
fn each_workspace_has_its_own_verdict() {
    let code = "variable \"pool\" {}\nresource \"terraform_data\" \"pool\" { input = var.pool }\n";

    try_recipe(
        "Workspaces",
        &[],
        &[
            ("app/main.tf", code),
            ("app/dev.tfvars", "pool = 1\n"),
            ("app/prod.tfvars", "pool = 10\n"),
        ],
        r#"check() { push; job check github.event.number=7; }
        for name in dev prod; do
          terraform -chdir=app workspace new $name; terraform -chdir=app apply -auto-approve -var-file=$name.tfvars
        done
        commit; git switch --create change

        echo 'pool = 2' >app/dev.tfvars
        check; summary_says terraform_data.pool

        terraform -chdir=app apply -auto-approve -var pool=80
        exits 1 check; summary_says 80

        "$TT" record --run --pull-request --base main
        exits 1 grep pool app/triage.dev.tsv
        "$TT" decide --stack prod terraform_data.pool --as revert
        check"#,
    );
}

#[test]
#[ignore = "needs the lab"]
fn a_terragrunt_unit_that_fails_hides_no_other() {
    let root = r#"
    remote_state {
      backend  = "local"
      generate = { path = "backend.tf", if_exists = "overwrite" }
      config   = { path = "${get_terragrunt_dir()}/own.tfstate" }
    }"#;
    let unit = r#"
    include "root" { path = find_in_parent_folders("root.hcl") }
    terraform { source = "../../../module" }
    inputs = { pool = 10 }"#;
    let module =
        "variable \"pool\" {}\nresource \"terraform_data\" \"pool\" { input = var.pool }\n";

    try_recipe(
        "Terragrunt",
        &[],
        &[
            ("root.hcl", root),
            ("module/main.tf", module),
            ("live/prod/api/terragrunt.hcl", unit),
            ("live/prod/db/terragrunt.hcl", unit),
        ],
        r#"check() { push; job check github.event.number=7; }
        terragrunt run --all --non-interactive -- apply; commit; git switch --create change
        by_hand recipe.sh

        sed -i 's/pool = 10/pool = 20/' live/prod/api/terragrunt.hcl
        check; summary_says 20; exits 1 grep 'record alone' "$HUB/summary.md"

        sed -i 's/"value": *"10"/"value": "80"/g' live/prod/db/own.tfstate
        exits 1 check; summary_says 80

        echo 'inputs = {' >>live/prod/api/terragrunt.hcl
        exits 1 check; summary_says live/prod/api; summary_says 80
        exits 1 by_hand recipe.sh"#,
    );
}

#[test]
#[ignore = "needs the lab"]
fn the_pre_commit_hook_holds_a_monorepo() {
    try_recipe(
        "pre-commit",
        &[],
        &[
            (
                "live/api/main.tf",
                "module \"service\" { source = \"../../modules/service\" }\n",
            ),
            ("modules/service/main.tf", SERVICE),
        ],
        r#"by_hand recipe.sh
        sed -n 's/^ *entry: //p' ../recipe.yaml >.git/hooks/pre-commit; chmod +x .git/hooks/pre-commit
        terraform -chdir=live/api init; terraform -chdir=live/api apply -auto-approve
        tftriage record --run --dir live/api
        commit

        printf 'resource "terraform_data" "new" {\n lifecycle {\n  ignore_changes = [input] # owner: ops\n }\n}\n' >modules/service/new.tf
        exits 1 commit
        tftriage record --run --pull-request --dir live/api
        commit"#,
    );
}

/// The lab has one version of the provider. So the test takes out of the state what version
/// 5 did not write, and out of the code a value that the old default is to have given.
#[test]
#[ignore = "needs the lab"]
fn a_provider_upgrade_ends_green() {
    let code = "provider \"aws\" {}\n\nresource \"aws_cloudwatch_log_group\" \"api\" {\n  name = \"api\"\n\n  retention_in_days = 7\n}\n";

    try_recipe(
        "A provider upgrade",
        &["--aws"],
        &[("main.tf", code)],
        r#"terraform init; terraform apply -auto-approve
        jq 'del(.resources[].instances[] | .attributes.region, .identity)' terraform.tfstate >old; mv old terraform.tfstate
        sed -i /retention_in_days/d main.tf

        by_hand recipe.sh
        grep 'retention_in_days *= 7' main.tf; exits 1 grep '"region"' terraform.tfstate"#,
    );
}

#[test]
fn the_top_of_a_monorepo_has_its_stacks_their_modules_and_the_other_code() {
    let ignoring = |comment: &str| {
        format!(
            "resource \"a\" \"b\" {{\nlifecycle {{\nignore_changes = [size] {comment}\n}}\n}}\n"
        )
    };
    let check = "check --fail-on ignores,unowned";
    let top = Stack::with(&[]);
    top.run(check).exits(1).says("no Terraform source");

    top.write(
        "live/api/main.tf",
        "module \"m\" { source = \"../../modules/called\" }\n",
    );
    top.write("modules/called/main.tf", "resource \"a\" \"b\" {}\n");
    top.run(check).exits(0);
    top.plan(&[sized("module.m.a.b", 1)])
        .run("record plan.json --dir live/api")
        .exits(0);

    for settings in ["", "[[stack]]\ndir = \"live/*\"\n"] {
        top.write("tftriage.toml", settings);
        top.write("modules/called/main.tf", ignoring("# owner: ops"));
        top.run(check).exits(2).says("not in ignore-changes.tsv");
        top.write("modules/called/main.tf", "resource \"a\" \"b\" {}\n");

        top.write("modules/published/main.tf", ignoring(""));
        top.run(check)
            .exits(2)
            .says("modules/published/main.tf:3")
            .says("ignores --recursive");
        top.write("modules/published/main.tf", "resource {{{");
        top.run(check).exits(1).says("cannot parse");
        top.run(&format!("{check} --stack '*'")).exits(0);
        top.write("modules/published/main.tf", ignoring("# owner: ops"));
        top.run(check).exits(0);
    }
}
