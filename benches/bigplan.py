#!/usr/bin/env python3
"""Write a large, realistic trio of plans by repeating the recorded cases as module instances."""

import argparse
import json
import re
from pathlib import Path
from typing import Any

Json = dict[str, Any]
MARK = "@@copy@@"
LETTERS_MARK = "@@letters@@"
LAST_WORD = re.compile(r"[a-z]{3,}(?=[^a-z]*$)")
SHORTEST_DISTINCT = 8


def dumps(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def moved(entry: Json, module: str) -> Json:
    """The entry as it would be inside `module`."""
    entry = {**entry, "address": f"{module}.{entry['address']}"}
    if "previous_address" in entry:
        entry["previous_address"] = f"{module}.{entry['previous_address']}"
    if "change" in entry:
        entry["module_address"] = ".".join(filter(None, [module, entry.get("module_address")]))
    for key in ("resources", "child_modules"):
        if key in entry:
            entry[key] = [moved(child, module) for child in entry[key]]
    return entry


def distinct(value: Any) -> Any:
    """The value with a place for a copy's own letters in each long text."""
    if isinstance(value, dict):
        return {key: distinct(member) for key, member in value.items()}
    if isinstance(value, list):
        return [distinct(element) for element in value]
    if isinstance(value, str) and len(value) >= SHORTEST_DISTINCT:
        return LAST_WORD.sub(rf"\g<0>{LETTERS_MARK}", value)
    return value


def with_distinct_values(entry: Json) -> Json:
    """Takes each object of a plan, and changes those that hold a resource's values."""
    if "actions" in entry and "before" in entry:
        return {**entry, "before": distinct(entry["before"]), "after": distinct(entry.get("after"))}
    if "provider_name" in entry and "values" in entry:
        return {**entry, "values": distinct(entry["values"])}
    return entry


def settled(entry: Json) -> Json:
    value, mask = entry["change"]["before"], entry["change"]["before_sensitive"]
    kept = {key: item for key, item in entry.items() if key not in ("action_reason", "previous_address")}
    return {**kept, "change": {"actions": ["no-op"], "before": value, "after": value, "after_unknown": {},
                               "before_sensitive": mask, "after_sensitive": mask}}


def templates(plan: Json, module: str, changed: bool) -> dict[str, str]:
    """One copy of a case, as text for each top-level array."""
    changes = plan.get("resource_changes", [])
    if not changed:
        changes = [settled(entry) for entry in changes if entry["change"]["before"] and "deposed" not in entry]

    def tree(root: Json) -> str:
        return dumps({**moved({**root, "address": ""}, module), "address": module}) if root else ""

    return {
        "planned_values": tree(plan["planned_values"]["root_module"]),
        "resource_drift": ",".join(dumps(moved(e, module)) for e in plan.get("resource_drift", []) if changed),
        "resource_changes": ",".join(dumps(moved(entry, module)) for entry in changes),
        "prior_state": tree(plan.get("prior_state", {}).get("values", {}).get("root_module", {})),
    }


def write(out: Path, plans: dict[str, Json], copies: int, every: int) -> None:
    parts = {(name, changed): templates(plan, f"module.{name}[{MARK}]", changed)
             for name, plan in plans.items() for changed in (True, False)}

    def filled(template: str, copy: int) -> str:
        letters = str(copy).translate(str.maketrans("0123456789", "aeioulmnrs"))
        return template.replace(MARK, str(copy)).replace(LETTERS_MARK, letters)

    def section(key: str) -> str:
        texts = (filled(parts[name, copy % every == 0][key], copy) for name in plans for copy in range(copies))
        return ",".join(filter(None, texts))

    calls = {name: {"source": f"./{name}", "count_expression": {"constant_value": copies},
                    "module": plan["configuration"]["root_module"]} for name, plan in plans.items()}
    with out.open("w") as file:
        file.write('{"format_version":"1.2","terraform_version":"1.15.5","planned_values":{"root_module":')
        file.write(f'{{"child_modules":[{text}]}}}},' if (text := section("planned_values")) else "{}},")
        for key in ("resource_drift", "resource_changes"):
            if text := section(key):
                file.write(f'"{key}":[{text}],')
        file.write('"prior_state":{"format_version":"1.0","terraform_version":"1.15.5","values":{"root_module":')
        file.write(f'{{"child_modules":[{section("prior_state")}]}}}}}},')
        file.write(f'"configuration":{dumps({"root_module": {"module_calls": calls}})},')
        file.write('"timestamp":"2027-01-02T00:00:00Z","applyable":true,"complete":true,"errored":false}\n')


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="folder for plan.json, no-refresh.json and refresh-only.json")
    parser.add_argument("--megabytes", type=int, default=100, help="rough size of plan.json")
    parser.add_argument("--every", type=int, default=20, help="one copy in this many keeps its changes")
    parser.add_argument("--distinct", action="store_true", help="no two copies share a long text")
    parser.add_argument("--cases", type=Path, default=Path(__file__).parent.parent / "testdata" / "cases")
    args = parser.parse_args()
    cases = [path.parent for path in sorted(args.cases.glob("[ak]*/plan.json"))
             if not json.loads(path.read_text())["errored"]]
    copies = max(1, args.megabytes * 1_340_000 // sum((case / "plan.json").stat().st_size for case in cases))
    args.out.mkdir(parents=True, exist_ok=True)
    hook = with_distinct_values if args.distinct else None
    for name in ("plan.json", "no-refresh.json", "refresh-only.json"):
        plans = {case.name.replace("-", "_"): json.loads((case / name).read_text(), object_hook=hook) for case in cases}
        write(args.out / name, plans, copies, args.every)


if __name__ == "__main__":
    main()
