"""A stand-in for `gh api`, with the issues and comments of one repository in $HUB/github.json.

A page holds one entry, so that a recipe which does not ask for all the pages is found out.
"""

import argparse
import json
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

Entry = dict[str, Any]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser()
    parser.add_argument("command", choices=["api"])
    parser.add_argument("endpoint")
    parser.add_argument("--method")
    parser.add_argument("--paginate", action="store_true")
    parser.add_argument("--silent", action="store_true")
    parser.add_argument("--jq", default=".")
    parser.add_argument("--field", action="append", default=[])
    parser.add_argument("--raw-field", action="append", default=[])
    return parser.parse_args()


def fields_of(arguments: argparse.Namespace) -> dict[str, str]:
    fields = dict(field.split("=", 1) for field in arguments.raw_field)

    for field in arguments.field:
        name, value = field.split("=", 1)
        fields[name] = Path(value[1:]).read_text() if value.startswith("@") else value
    return fields


def answer(stored: dict[str, list[Entry]], method: str, path: str, fields: dict[str, str]) -> list[Any]:
    """The pages of the answer."""
    kind = "comments" if "comments" in path else "issues"
    key = "id" if kind == "comments" else "number"
    entries = stored[kind]
    is_list = re.fullmatch(r"issues(/\d+/comments)?", path)
    one = re.fullmatch(r"issues/(?:comments/)?(\d+)", path)

    if method != "GET" and not fields.get("body"):
        sys.exit("gh: Body cannot be blank (HTTP 422)")

    if is_list and method == "GET":
        wanted = fields.get("state", "open")
        return [[entry] for entry in entries if wanted in ("all", entry.get("state", "open"))] or [[]]

    if is_list and method == "POST":
        author = {"login": "github-actions[bot]"}
        entries.append({key: len(entries) + 1, "user": author, "state": "open", "edits": 0, **fields})
        return [entries[-1]]

    if one and method == "PATCH":
        entry = next(entry for entry in entries if entry[key] == int(one[1]))
        entry.update(fields, edits=entry["edits"] + 1)
        return [entry]

    sys.exit("gh: Not Found (HTTP 404)")


def main() -> None:
    arguments = parse_arguments()
    if not os.environ.get("GH_TOKEN"):
        sys.exit("gh: set the GH_TOKEN environment variable")

    file = Path(os.environ["HUB"]) / "github.json"
    stored = json.loads(file.read_text())
    fields = fields_of(arguments)
    method = arguments.method or ("POST" if fields else "GET")

    pages = answer(stored, method, arguments.endpoint.removeprefix("repos/{owner}/{repo}/"), fields)
    file.write_text(json.dumps(stored))

    if not arguments.silent:
        text = "".join(map(json.dumps, pages if arguments.paginate else pages[:1]))
        subprocess.run(["jq", "--raw-output", arguments.jq], input=text, text=True, check=True)


if __name__ == "__main__":
    main()
