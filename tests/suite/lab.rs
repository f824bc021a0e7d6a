//! Real engines and providers, in the lab. Run with: tests/lab/lab install && cargo test -- --ignored

use std::process::Command;

use crate::support::*;

/// Runs shell lines in a live copy of a case, where `$TT` is the binary and `$TF` the engine.
fn live(case: &str, script: &str) -> Ran {
    let recorder = format!("{}/tests/lab/record", env!("CARGO_MANIFEST_DIR"));
    let output = Command::new(recorder)
        .arg(testdata(case))
        .args(["bash", "-ec", script])
        .env("TT", BINARY)
        .env("COLUMNS", "200")
        .output();
    Ran::of(output.unwrap()).exits(0)
}

/// The rows that the engine's own plan still has after the loop, but for imports and effects.
fn left_after_fix(case: &str) -> Vec<String> {
    let ran = live(
        case,
        "state() { cat terraform.tfstate 2>/dev/null | cksum; }; before=$(state)
         $TT fix --run --all --write >&2; $TF fmt -check -recursive >&2; test \"$(state)\" = \"$before\"
         $TF plan -out=own >&2; $TF show -json own | $TT --format tsv --filter '-reason:import -impact:effect'",
    );
    columns(&ran.rows(), "impact attribute")
}

#[test]
#[ignore = "needs the lab"]
fn aws_adopt_orders_is_left_with_its_secret() {
    assert_eq!(left_after_fix("cases/aws-adopt-orders"), ["update value"]);
}

#[test]
#[ignore = "needs the lab"]
fn k8s_adopt_storefront_is_left_with_its_secrets_and_the_harmful_edits() {
    let pod = "update spec[0].template[0].spec[0]";
    let expected = [
        format!("{pod}.automount_service_account_token"),
        format!("{pod}.container[0].env[1]"),
        format!("{pod}.enable_service_links"),
        // Null to false, which goes with a resource's last other row.
        "update wait_for_rollout".to_owned(),
        "update data".to_owned(),
        "update wait_for_service_account_token".to_owned(),
    ];
    assert_eq!(left_after_fix("cases/k8s-adopt-storefront"), expected);
}

#[test]
#[ignore = "needs the lab"]
fn aws_platform_reaches_zero() {
    assert_eq!(left_after_fix("adoptions/aws-platform"), [""; 0]);
}

#[test]
#[ignore = "needs the lab"]
fn module_calls_reach_zero() {
    assert_eq!(left_after_fix("adoptions/aws-module-calls"), [""; 0]);
}

#[test]
#[ignore = "needs the lab"]
fn k8s_batch_reaches_zero_with_opentofu() {
    assert_eq!(left_after_fix("adoptions/k8s-batch"), [""; 0]);
}

#[test]
#[ignore = "needs the lab"]
fn every_suggested_ignore_entry_is_honoured() {
    // An entry is written only when all the rows that it would hide are decided so.
    for case in ["cases/k8s-workloads", "cases/aws-network-edge"] {
        live(
            case,
            "$TT record --run; $TT decide --filter 'reason:edited -type:*manifest' --as ignore --owner someone
             for shared in 'ingress*' map_public_ip_on_launch; do
               ! grep -q aws_subnet triage.tsv || $TT decide '*' \"$shared\" --as ignore --owner someone
             done
             $TT fix --run --write; $TF fmt -check; $TT --run --format tsv --filter 'reason:edited -type:*manifest' >left
             test $(wc -l <left) = 1",
        );
    }
}

#[test]
#[ignore = "needs the lab"]
fn adopt_ends_in_a_plan_that_only_imports() {
    let script = "cksum *.tf >before; $TF query -json >live.jsonl; echo arn:aws:iam::123456789012:role/missing >more.txt
                  $TT adopt live.jsonl more.txt --write --format json >report.json || true; cat report.json
                  cksum $(cut -d' ' -f3 before) | diff - before; ! grep -q 'missing\\|tftriage_' *.tf || exit 1
                  $TF fmt -check; $TF plan -no-color >&2";
    let ran =
        live("inventories/aws", script).says("to import, 0 to add, 0 to change, 0 to destroy.");
    let report = ran.says("Cannot import non-existent remote object").json();

    assert_eq!(report["outcome"], "partial");
    assert_eq!(report["totals"]["adopted"], 6);
    assert_eq!(report["totals"]["failed"], 1);
    assert!(report["plans"].as_u64().unwrap() <= 5);
}

#[test]
#[ignore = "needs the lab"]
fn adopt_writes_a_parameters_setting_and_not_its_secret() {
    let script = r#"
        python - >live.txt <<'END'
import boto3
ssm = boto3.client("ssm")
for name, value in [("/billing/region", "north"), ("/db/master", "sunshine")]:
    ssm.put_parameter(Name=name, Value=value, Type="String")
    print(ssm.get_parameter(Name=name)["Parameter"]["ARN"])
END
        $TT adopt live.txt --write; cat ssm.tf; $TF plan -no-color"#;

    live("inventories/aws", script)
        .says(r#"value = "north""#)
        .says("2 adopted")
        .says("to import, 0 to add, 0 to change, 0 to destroy.")
        .hides("sunshine");
}

#[test]
#[ignore = "needs the lab"]
fn zero_holds_twice_and_all_three_plans_can_be_kept() {
    live(
        "cases/aws-converged-ops",
        "$TT check --run --twice --all-plans --keep-json kept; ls kept; $TT check kept",
    )
    .says("no-refresh.json plan.json refresh-only.json");
}

#[test]
#[ignore = "needs the lab"]
fn a_terragrunt_unit_is_planned_by_terragrunt() {
    let script = "mkdir ../unit; cp -r . ../module; cd ../unit; echo 'terraform { source = \"../module\" }' >terragrunt.hcl; $TT --run";
    live("cases/core-outputs-only", script)
        .says("Running terragrunt plan")
        .says("output.url")
        .says("../module/");
}

/// Runs shell lines in the lab, in a folder with these files.
fn in_lab(files: &[(&str, &str)], script: &str) -> Ran {
    let folder = Stack::new();
    for (name, text) in files {
        folder.write(name, text);
    }

    let mut lab = Command::new(format!("{}/tests/lab/lab", env!("CARGO_MANIFEST_DIR")));
    let exits = "exits() { want=$1; shift; got=0; $TT \"$@\" || got=$?; test $got = $want; }";
    lab.args(["run", "bash", "-exc", &format!("{exits}\n{script}")]);
    Ran::of(
        lab.current_dir(folder.path(""))
            .env("TT", BINARY)
            .output()
            .unwrap(),
    )
    .exits(0)
}

const A_FILE_FOR_EACH_ENVIRONMENT: &str = r#"
variable "name" {}

resource "local_file" "motd" {
  filename = "${var.name}.txt"
  content  = "hello"
}
"#;

#[test]
#[ignore = "needs the lab"]
fn workspaces_and_backends_of_one_folder_each_have_their_own_verdict() {
    let settings = r#"stack = [
        { name = "dev", workspace = "dev", var_files = ["dev.tfvars"] },
        { name = "prod", var_files = ["prod.tfvars"], env = { TF_DATA_DIR = ".prod" } },
    ]"#;
    let files = [
        ("main.tf", A_FILE_FOR_EACH_ENVIRONMENT),
        ("backend.tf", "terraform {\n  backend \"local\" {}\n}"),
        ("dev.tfvars", "name = \"dev\""),
        ("prod.tfvars", "name = \"prod\""),
        ("tftriage.toml", settings),
    ];

    in_lab(
        &files,
        "TF_DATA_DIR=.prod terraform init -backend-config=path=prod.tfstate
        terraform init; terraform workspace new dev; terraform apply -auto-approve -var-file=dev.tfvars
        terraform workspace select default
        TF_DATA_DIR=.prod terraform apply -auto-approve -var-file=prod.tfvars
        exits 0 check --run --keep-json plans; exits 0 check plans

        rm dev.txt prod.txt; exits 0 record --run
        exits 0 decide --stack dev '*' --as accept --note known
        exits 0 check --run --stack dev; exits 2 check --run --stack prod

        mkdir results
        exits 0 check --run --shard 1/2 --format json >results/1.json; exits 1 check results
        exits 2 check --run --shard 2/2 --format json >results/2.json; exits 2 check results
        test $(terraform workspace show) = default",
    );
}

#[test]
#[ignore = "needs the lab"]
fn a_refresh_that_terragrunt_turns_off_is_missed() {
    let quick = r#"
    terraform {
      extra_arguments "quick" {
        commands  = ["plan"]
        arguments = ["-refresh=false"]
      }
    }"#;

    in_lab(
        &[
            ("main.tf", A_FILE_FOR_EACH_ENVIRONMENT),
            ("terraform.tfvars", "name = \"dev\""),
            ("quick.txt", quick),
        ],
        "tofu init; tofu apply -auto-approve; exits 0 check --run
        mv quick.txt terragrunt.hcl; exits 1 check --run",
    )
    .says("cannot show drift");
}

#[test]
#[ignore = "needs the lab"]
fn show_gets_the_variables_that_encryption_needs() {
    let code = r#"
    variable "passphrase" { sensitive = true }
    resource "terraform_data" "kept" {}

    terraform {
      encryption {
        key_provider "pbkdf2" "own" { passphrase = var.passphrase }
        method "aes_gcm" "own" { keys = key_provider.pbkdf2.own }
        plan { method = method.aes_gcm.own }
      }
    }"#;

    in_lab(
        &[
            ("main.tf", code),
            ("prod.tfvars", "passphrase = \"made-up-and-long-enough\""),
        ],
        "tofu init -var-file=prod.tfvars; tofu apply -auto-approve -var-file=prod.tfvars
        exits 0 check --run --engine tofu -- -var-file=prod.tfvars",
    );
}

#[test]
#[ignore = "needs the lab"]
fn a_failed_check_block_is_reported() {
    let code = r#"
    resource "terraform_data" "size" { input = 1 }

    check "size" {
      assert {
        condition     = terraform_data.size.input > 1
        error_message = "It is too small."
      }
    }"#;

    in_lab(
        &[("main.tf", code)],
        "terraform apply -auto-approve >/dev/null; exits 0 check --run",
    )
    .says("check.size failed: It is too small.");
}

const A_FILE_WITH_A_RANDOM_NAME: &str = r#"
variable "name" {}

resource "random_id" "suffix" {
  byte_length = 4
}

resource "local_file" "motd" {
  filename = "${var.name}.txt"
  content  = "hello"
}

resource "local_file" "copy" {
  filename = "${var.name}-${random_id.suffix.hex}.txt"
  content  = local_file.motd.id
}
"#;

#[test]
#[ignore = "needs the lab"]
fn fix_moves_all_that_a_refactoring_would_destroy() {
    let earlier = r#"
        module "shop" {
          source = "./site"
          name   = "shop"
        }
        module "region" {
          source = "./site"
          count  = 2
          name   = ["eu", "us"][count.index]
        }
        resource "local_file" "host" {
          count    = 2
          filename = ["a", "b"][count.index]
          content  = "up"
        }
        resource "local_file" "old" {
          filename = "readme"
          content  = "hello"
        }
    "#;
    let later = earlier
        .replace("module \"shop\"", "module \"store\"")
        .replace("count  = 2", "for_each = toset([\"eu\", \"us\"])")
        .replace("[\"eu\", \"us\"][count.index]", "each.key")
        .replace("count    = 2", "for_each = toset([\"a\", \"b\"])")
        .replace("[\"a\", \"b\"][count.index]", "each.key")
        .replace("\"old\"", "\"new\"");
    let files = [
        ("site/main.tf", A_FILE_WITH_A_RANDOM_NAME),
        ("main.tf", earlier),
        ("later.txt", &later),
    ];

    in_lab(
        &files,
        "terraform init; terraform apply -auto-approve; cp later.txt main.tf; terraform init
         exits 0 fix --run --write --engine terraform
         cat main.tf; test $(grep -c 'moved {' main.tf) = 6
         terraform plan -no-color",
    )
    .says("with 2 plans")
    .says("Plan: 0 to add, 0 to change, 0 to destroy");
}

#[test]
#[ignore = "needs the lab"]
fn the_provider_still_takes_each_import_id_that_it_took() {
    let lab = format!("{}/tests/lab", env!("CARGO_MANIFEST_DIR"));
    let script = format!("{lab}/spellings/spellings.py");
    let output = Command::new(format!("{lab}/lab"))
        .args(["run", "--aws", "python", "-B", &script, BINARY])
        .output();

    Ran::of(output.unwrap()).exits(0);
}
