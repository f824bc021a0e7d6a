"""Tries the AWS import ids on the real provider, and writes what came of each to results.tsv.

    tests/lab/lab run --aws python tests/lab/spellings/spellings.py target/debug/tftriage

It makes one object of every kind that moto can, and imports them all in one plan with the blocks of
`unmanaged --imports`. Then it applies parts.tf, loses the state, and imports all of that again.
It fails if a type that results.tsv has as imported no longer is.
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from objects import make_all

HERE = Path(__file__).parent
# Under load a connection to moto sometimes closes early, so one attempt is too few. Many would be slow,
# since each call that moto lacks is tried again too.
PROVIDER = 'provider "aws" {\n  max_retries       = 3\n  s3_use_path_style = true\n}\n'
IMPORTED = "imported"


def run(folder: Path, *command: str) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{' '.join(command)} failed:\n{done.stderr}")
    return done.stdout


def start(folder: Path) -> None:
    folder.mkdir()
    (folder / "provider.tf").write_text(PROVIDER)
    run(folder, "terraform", "init")


def import_blocks(folder: Path, tftriage: str) -> dict[str, str]:
    """The blocks for the listing `live` in this folder, by their addresses."""
    blocks = run(folder, tftriage, "unmanaged", "live", "--run", "--engine", "terraform", "--imports")
    for comment in re.findall(r"^# (?!Implied).*", blocks, re.MULTILINE):
        print(comment, file=sys.stderr)
    return {found[1]: found[0] for found in re.finditer(r"import {\n  to = (.*)\n.*\n}\n", blocks)}


def plan(folder: Path, *options: str) -> tuple[list[dict[str, Any]], bool]:
    """The events of a plan, and whether the provider crashed. Errors in reading objects are printed."""
    command = ["terraform", "plan", "-json", "-parallelism=30", *options]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    events = [json.loads(line) for line in done.stdout.splitlines()]

    crash = re.search(r"internal/service/\S+\.go:\d+", done.stderr)
    if crash:
        print(f"the provider crashed in {crash[0]}", file=sys.stderr)
        return events, True

    for event in events:
        diagnostic = event.get("diagnostic", {})
        if diagnostic.get("severity") == "error" and "generated.tf" not in str(diagnostic.get("range")):
            print(f"{diagnostic['summary'][:330]!r} {diagnostic['detail'][:200]!r}", file=sys.stderr)
    return events, False


def outcomes(addresses: list[str], imported: set[str]) -> dict[str, str]:
    """For each type, whether all its objects were imported."""
    failed = {address.split(".")[0] for address in addresses if address not in imported}
    types = {address.split(".")[0] for address in addresses}
    return {name: "not imported" if name in failed else IMPORTED for name in types}


def readable(folder: Path, blocks: dict[str, str]) -> set[str]:
    """The addresses whose objects the provider could read. Terraform writes code for those, even where the plan fails."""
    generated = folder / "generated.tf"
    (folder / "imports.tf").write_text("".join(blocks.values()))
    _, has_crashed = plan(folder, "-generate-config-out=generated.tf")

    code = generated.read_text() if generated.exists() else ""
    generated.unlink(missing_ok=True)
    read = {".".join(labels) for labels in re.findall(r'^resource "(\w+)" "(\w+)"', code, re.MULTILINE)}

    # An incomplete answer of moto's can crash the provider, which cancels every other import.
    rest = [(address, block) for address, block in blocks.items() if address not in read]
    if has_crashed and len(rest) > 1:
        for half in (rest[: len(rest) // 2], rest[len(rest) // 2 :]):
            read |= readable(folder, dict(half))
    return read


def try_arns(folder: Path, tftriage: str) -> dict[str, str]:
    start(folder)
    arns = make_all()

    # Beside an instance or a gateway that may hold them, these would get no import block.
    held = [arn for arn in arns if re.match(r"arn:aws:ec2:.*:(volume|network-interface)/", arn)]
    blocks: dict[str, str] = {}
    for listing in (held, [arn for arn in arns if arn not in held]):
        (folder / "live").write_text("\n".join(listing))
        blocks |= import_blocks(folder, tftriage)

    return outcomes(list(blocks), readable(folder, blocks))


def try_parts(folder: Path, tftriage: str) -> dict[str, str]:
    start(folder)
    shutil.copy(HERE / "parts.tf", folder)
    run(folder, "terraform", "apply", "-auto-approve", "-no-color", "-parallelism=30")

    state = json.loads(run(folder, "terraform", "show", "-json"))["values"]
    (folder / "live").write_text(json.dumps({"ResourceTagMappingList": state["outputs"]["listing"]["value"]}))
    (folder / "terraform.tfstate").unlink()
    addresses = [resource["address"] for resource in state["root_module"]["resources"]]

    blocks = import_blocks(folder, tftriage)
    # Only the function has no code in parts.tf.
    del blocks["aws_lambda_function.lab"]
    if strays := set(blocks) - set(addresses):
        sys.exit(f"these would be second owners: {sorted(strays)}")
    (folder / "imports.tf").write_text("".join(blocks.values()))

    events, _ = plan(folder)
    changes = [event["change"] for event in events if event["type"] == "planned_change"]
    kept = [change for change in changes if "importing" in change and change["action"] != "replace"]
    return outcomes(addresses, {change["resource"]["addr"] for change in kept})


def main() -> None:
    tftriage = str(Path(sys.argv[1]).resolve())
    with tempfile.TemporaryDirectory() as scratch:
        by_arn = try_arns(Path(scratch) / "arns", tftriage)
        by_code = try_parts(Path(scratch) / "parts", tftriage)

    lines = [f"{name}\tits ARN\t{outcome}" for name, outcome in sorted(by_arn.items())]
    lines += [f"{name}\tits code\t{outcome}" for name, outcome in sorted(by_code.items())]

    results = HERE / "results.tsv"
    recorded = results.read_text().splitlines() if results.exists() else []
    lost = [line for line in recorded if line.endswith(f"\t{IMPORTED}") and line not in lines]
    if lost:
        sys.exit("no longer so:\n" + "\n".join(lost))
    results.write_text("\n".join(["type\tfound by\toutcome", *lines]) + "\n")


if __name__ == "__main__":
    main()
