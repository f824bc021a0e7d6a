"""Inputs on which a careless algorithm is quadratic. Each function writes one stack into a folder."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

Json = dict[str, Any]


def update(address: str, before: Json, after: Json, **masks: Json) -> Json:
    change = {"actions": ["update"], "before": before, "after": after, **masks}
    return {"address": address, "mode": "managed", "change": change}


def unchanged(address: str, values: Json) -> Json:
    return {"address": address, "mode": "managed", "change": {"actions": ["no-op"], "before": values, "after": values}}


def write_plan(folder: Path, changes: list[Json], resources: list[Json] | None = None) -> None:
    plan: Json = {"format_version": "1.2", "planned_values": {}, "resource_changes": changes, "complete": True}
    if resources:
        plan["configuration"] = {"root_module": {"resources": resources}}
    (folder / "plan.json").write_text(json.dumps(plan, separators=(",", ":")))


def record(folder: Path) -> None:
    """50,000 rows and 500 standing rules."""
    before, after = ({f"setting_{n}": f"{side}-{n}" for n in range(5)} for side in ("live", "code"))
    write_plan(folder, [update(f"aws_thing.t{i}", before, after) for i in range(10_000)])
    rules = (f'[[accept]]\naddress = "*_thing.t{i}?"\nattribute = "*_1"\nreason = "known"\n' for i in range(500))
    (folder / "tftriage.toml").write_text("\n".join(rules))


def big_set(folder: Path) -> None:
    """A set of 20,000 nameless elements, every one changed, with its source."""

    def rules(shift: int) -> list[Json]:
        return [{"cidr": f"10.{i >> 8}.{i & 255}.0/24", "port": i + shift, "protocol": "tcp"} for i in range(20_000)]

    write_plan(folder, [update("aws_thing.set", {"rule": rules(0)}, {"rule": rules(30_000)[::-1]})])
    blocks = (f'  rule {{\n    cidr = "{r["cidr"]}"\n    port = {r["port"]}\n  }}\n' for r in rules(30_000))
    (folder / "main.tf").write_text(f'resource "aws_thing" "set" {{\n{"".join(blocks)}}}\n')


def long_string(folder: Path) -> None:
    """A 10 MB string, in which every tenth line changes."""

    def text(word: str) -> str:
        return "".join(f"option_{i} = {word if i % 10 == 0 else 'same'}{'.' * 30}\n" for i in range(200_000))

    write_plan(folder, [update("aws_thing.text", {"content": text("live")}, {"content": text("code")})])


def secrets(folder: Path) -> None:
    """10,000 secrets, each copied into another attribute."""

    def values(i: int, side: str) -> Json:
        secret = f"made-up-{side}-{i * 7919:08x}"
        return {"note": f"uses {secret} today", "sum": f"{i:064x}", "value": secret}

    marked = {"before_sensitive": {"value": True}, "after_sensitive": {"value": True}}
    write_plan(folder, [update(f"aws_thing.s{i}", values(i, "a"), values(i + 1, "b"), **marked) for i in range(10_000)])


def stored_names(folder: Path) -> None:
    """30,000 marked values that read as names."""
    marked = {"before_sensitive": {"value": True}, "after_sensitive": {"value": True}}
    changes = [update(f"aws_ssm_parameter.p{i}", {"value": f"db-{i}"}, {"value": f"web-{i}"}, **marked) for i in range(30_000)]
    write_plan(folder, changes)


def two_owners(folder: Path) -> None:
    """A role that would detach the policies of 10,000 attachments."""
    arns = [f"arn:aws:iam::123456789012:policy/p{i}" for i in range(10_000)]
    role = update("aws_iam_role.r", {"name": "r", "managed_policy_arns": arns}, {"name": "r", "managed_policy_arns": []})
    parts = [unchanged(f"aws_iam_role_policy_attachment.a{i}", {"policy_arn": arn, "role": "r"}) for i, arn in enumerate(arns)]
    write_plan(folder, [role, *parts])


def replacement(folder: Path) -> None:
    """A replacement that 30,000 keys force."""
    keys = [f"key_{i}" for i in range(30_000)]
    entry = update("aws_thing.map", {"data": dict.fromkeys(keys, 1)}, {"data": dict.fromkeys(keys, 2)})
    entry["change"].update(actions=["delete", "create"], replace_paths=[["data", key] for key in keys])
    write_plan(folder, [entry])


def chain(folder: Path) -> None:
    """5,000 resources that each wait for the one before, and 5,000 locals that each name the one before."""
    unknown = {"after_unknown": {"input": True, "output": True}}
    changes = [update("terraform_data.c0", {"input": "a", "output": "a"}, {"input": "b"}, after_unknown={"output": True})]
    changes += [update(f"terraform_data.c{i}", {"input": "a", "output": "a"}, {}, **unknown) for i in range(1, 5000)]
    write_plan(folder, changes)
    inputs = ["local.l4999"] + [f"terraform_data.c{i}.output" for i in range(4999)]
    code = "".join(f'resource "terraform_data" "c{i}" {{\n  input = {value}\n}}\n' for i, value in enumerate(inputs))
    names = "".join(f"  l{i} = local.l{i - 1}\n" for i in range(1, 5000))
    (folder / "main.tf").write_text(f'locals {{\n  l0 = "b"\n{names}}}\n{code}')


def inventory(folder: Path) -> None:
    """100,000 listed objects against 50,000 resources."""
    arns = [f"arn:aws:sns:us-east-1:123456789012:topic-{i}" for i in range(100_000)]
    write_plan(folder, [unchanged(f"aws_sns_topic.t{i}", {"arn": arn, "id": arn}) for i, arn in enumerate(arns[::2])])
    listing = {"ResourceTagMappingList": [{"ResourceARN": arn, "Tags": []} for arn in arns]}
    (folder / "live.json").write_text(json.dumps(listing))


CASES: list[tuple[Callable[[Path], None], list[str]]] = [
    (record, ["record plan.json", "decide * *_2 --as code --overwrite", "check plan.json", "plan.json --format html"]),
    (big_set, ["plan.json", "fix plan.json --all"]),
    (long_string, ["plan.json", "plan.json --format json"]),
    (secrets, ["plan.json"]),
    (stored_names, ["plan.json"]),
    (two_owners, ["plan.json"]),
    (replacement, ["plan.json"]),
    (chain, ["plan.json", "check plan.json"]),
    (inventory, ["unmanaged live.json --plan plan.json", "unmanaged live.json --plan plan.json --format json"]),
]
