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
                  cksum main.tf adopted.tf | sort | diff - <(sort before); ! grep -q missing adopted-2.tf || exit 1
                  $TF fmt -check; $TF plan -no-color >&2";
    let ran = live("inventories/aws", script)
        .says("Plan: 7 to import, 0 to add, 0 to change, 0 to destroy.");
    let report = ran.says("Cannot import non-existent remote object").json();
    assert_eq!(report["outcome"], "partial");
    assert_eq!(
        report["totals"],
        serde_json::json!({"selected": 7, "adopted": 6, "failed": 1, "withheld": 0})
    );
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
