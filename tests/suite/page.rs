//! What the HTML page offers to copy, pasted into real code. `tests/browser` tests the page itself.

use std::process::Command;

use serde_json::Value;

use crate::support::*;

const CODE: &str = r#"
provider "kubernetes" {}

resource "kubernetes_config_map_v1" "app" {
  metadata {
    name      = "app"
    namespace = "default"
  }

  data = {
    motd = "hello"
  }
}
"#;

/// Someone edits the managed config map by hand, and makes another beside it.
const EDITS_BY_HAND: &str = r#"
kubectl patch configmap app --patch '{"data": {"motd": "say \"${hi}\" \\ 100%{x}"}}'
kubectl create configmap by-hand --from-literal size=3
"#;

/// Runs shell lines with an API server of their own, in which the state and the edits are made anew.
fn in_cluster(folder: &Stack, script: &str) -> Ran {
    folder.write("main.tf", CODE);
    let setup = "rm -f terraform.tfstate*; terraform init; terraform apply -auto-approve";

    let mut lab = Command::new(format!("{}/tests/lab/lab", env!("CARGO_MANIFEST_DIR")));
    lab.args(["run", "--k8s", "bash", "-exc"])
        .arg(format!("{setup}\n{EDITS_BY_HAND}\n{script}"))
        .current_dir(folder.path(""))
        .env("TT", BINARY);
    Ran::of(lab.output().unwrap()).exits(0)
}

/// The first row or object of a page.
fn first_item(page: &str) -> Value {
    let (_, data) = page.split_once(r#"id="data">"#).unwrap();
    let (data, _) = data.split_once("</script>").unwrap();

    let data: Value = serde_json::from_str(data).unwrap();
    data["stacks"][0]["topics"][0]["items"][0].clone()
}

#[test]
#[ignore = "needs the lab"]
fn a_copied_fix_and_a_copied_import_block_leave_a_plan_that_only_imports() {
    let folder = Stack::new();
    in_cluster(
        &folder,
        "$TT --run --format html >rows.html
         kubectl get configmaps -o json | $TT unmanaged - --run --format html >objects.html",
    );

    let fix = &first_item(&folder.read("rows.html"))["fix"];
    let (file, line) = fix["place"].as_str().unwrap().split_once(':').unwrap();
    let mut lines: Vec<&str> = CODE.lines().collect();
    lines[line.parse::<usize>().unwrap() - 1] = fix["code"].as_str().unwrap();

    let object = first_item(&folder.read("objects.html"));
    lines.push(object["import"].as_str().unwrap());
    folder.write("pasted", lines.join("\n"));

    in_cluster(
        &folder,
        &format!("mv pasted {file}; terraform plan -no-color -generate-config-out=generated.tf"),
    )
    .says("Plan: 1 to import, 0 to add, 0 to change, 0 to destroy.");
}
