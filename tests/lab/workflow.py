"""Runs one job of a GitHub Actions workflow, as far as the recipes need a runner.

    workflow.py FILE JOB [NAME=VALUE...]

Each NAME=VALUE gives an expression, such as matrix.shard=2. The job checks out $ORIGIN, and
keeps its summary, its artifacts and its last checkout in $HUB. It exits 1 if the job fails.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import yaml

# The lab has the programs that these install.
INSTALLERS = {"hashicorp/setup-terraform", "gruntwork-io/terragrunt-action"}


class Job:
    def __init__(self, given: dict[str, str]) -> None:
        self.hub = Path(os.environ["HUB"])
        self.runner = self.hub / "runner"
        shutil.rmtree(self.runner, ignore_errors=True)

        self.workspace = self.runner / "workspace"
        temp = self.runner / "temp"
        for folder in (self.workspace, temp):
            folder.mkdir(parents=True)

        self.context = {
            "github.token": "made-up",
            "github.repository": "acme/infra",
            "runner.temp": str(temp),
            "vars.TFTRIAGE_REPOSITORY": "https://example.com/tftriage.git",
            "vars.TFTRIAGE_COMMIT": "0123abc",
            **given,
        }
        self.is_pull_request = "github.event.number" in given

        # A new machine has no tftriage until a step installs it.
        self.env = {
            **os.environ,
            "CARGO_HOME": str(self.runner / "cargo"),
            "PATH": f"{self.runner}/cargo/bin:{os.environ['PATH']}",
            "RUNNER_TEMP": str(temp),
            "GITHUB_WORKSPACE": str(self.workspace),
            "GITHUB_STEP_SUMMARY": str(self.hub / "summary.md"),
            "GITHUB_BASE_REF": "main" if self.is_pull_request else "",
        }
        (self.hub / "summary.md").write_text("")

    def filled(self, text: object) -> str:
        return re.sub(r"\$\{\{ (\S+) \}\}", lambda found: self.context[found[1]], str(text))

    def variables(self, holder: dict[str, Any], key: str) -> dict[str, str]:
        return {name: self.filled(value) for name, value in holder.get(key, {}).items()}

    def git(self, *arguments: str) -> None:
        subprocess.run(["git", *arguments], cwd=self.workspace, check=True, capture_output=True)

    def check_out(self, options: dict[str, str]) -> None:
        """A pull request is checked out as its merge into main, with one commit unless more are asked for."""
        origin = f"file://{os.environ['ORIGIN']}"
        depth = [] if options.get("fetch-depth") == "0" else ["--depth=1"]
        self.git("clone", "--branch=main", *depth, origin, ".")

        if self.is_pull_request:
            self.git("fetch", *depth, "origin", "refs/pull/merge")
            self.git("checkout", "--detach", "FETCH_HEAD")
            self.git("branch", "--delete", "--force", "main")

    def use(self, action: str, options: dict[str, str]) -> None:
        artifacts = self.hub / "artifacts"

        if action == "actions/checkout":
            self.check_out(options)
        elif action == "actions/upload-artifact":
            (artifacts / options["name"]).mkdir(parents=True, exist_ok=True)
            if Path(options["path"]).exists():
                shutil.copy(options["path"], artifacts / options["name"])
        elif action == "actions/download-artifact":
            for artifact in artifacts.glob(options["pattern"]):
                shutil.copytree(artifact, Path(options["path"]) / artifact.name)
        elif action not in INSTALLERS:
            raise ValueError(f"no stand-in for {action}")

    def passes(self, step: dict[str, Any]) -> bool:
        if "uses" in step:
            self.use(step["uses"].split("@")[0], self.variables(step, "with"))
            return True

        if "${{" in step["run"]:
            raise ValueError("an expression in a shell line could run as code; give it through env")
        env = {**self.env, **self.variables(step, "env")}
        shell = ["bash", "-e", "-c", step["run"]]
        return subprocess.run(shell, cwd=self.workspace, env=env, check=False).returncode == 0

    def run(self, workflow: dict[str, Any], name: str) -> bool:
        job = workflow["jobs"][name]
        self.env |= self.variables(workflow, "env") | self.variables(job, "env")
        has_failed = False

        for step in job["steps"]:
            runs_after_a_failure = {None: False, "${{ !cancelled() }}": True}[step.get("if")]
            if has_failed and not runs_after_a_failure:
                outcome = "skipped"
            else:
                outcome = "success" if self.passes(step) else "failure"

            has_failed |= outcome == "failure"
            self.context[f"steps.{step.get('id')}.outcome"] = outcome
        return not has_failed


def main() -> None:
    file, name, *given = sys.argv[1:]
    job = Job(dict(pair.split("=", 1) for pair in given))
    sys.exit(0 if job.run(yaml.safe_load(Path(file).read_text()), name) else 1)


if __name__ == "__main__":
    main()
