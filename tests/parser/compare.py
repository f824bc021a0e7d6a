#!/usr/bin/env python3
"""Compares the parser with Terraform on the files under a folder. See docs/testing.md."""

import argparse
import base64
import json
import random
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

PIECES = [*'\n\t "\\{}[]()#,:=.*-?!~$%é0a', "", "${", "%{", "~}", "/*", "<<A\n", "=>", "...", "::", "for ", "\r\n"]
TEXTS = [" ", "  ", "\t", "a", "é", "$${", "%%{", "$ ", "\\n", "\\\\", "${bar}", "${~ bar}", "${bar ~}", "${1.50}"]
OPERATORS = ["+", "-", "*", "%", "<", ">=", "==", "!=", "&&", "||", "? 1 :", "? true :"]
OPERANDS = ["1", "-2", "3.5", "7e1", "true", "!false"]
ACCESSES = [".a", ".a", "[0]", ".1 ", "[*]", ".* "]
FILES_PER_RUN = 2000

# `item` is lists of objects within each other, so that most runs of ACCESSES have a value.
ITEM = "[{a = [{a = [1, 2]}, {a = [3, 4]}]}, {a = [{a = [5, 6]}, {a = [7, 8]}]}]"
SCOPE = '[for bar in ["Bar"] : [for space_bar in ["  Bar"] : [for item in [%s] : [\n%s]]]][0][0][0]'


class Reading(NamedTuple):
    error_line: int | None
    cause: str
    pairs: list[tuple[str, str]]


def distinct_texts(folder: Path, suffixes: set[str]) -> list[str]:
    texts = set()
    for path in folder.rglob("*"):
        if path.suffix in suffixes and path.is_file():
            texts.add(path.read_bytes().decode(errors="replace"))
    return sorted(texts)


def mutated(text: str, chance: random.Random) -> str:
    start = chance.choice([found.start() for found in re.finditer(r"[^\w ]", text)] or [0])
    return text[:start] + chance.choice(PIECES) + text[start + chance.randrange(3) :]


def template(chance: random.Random, texts: list[str], depth: int) -> str:
    def directive(inside: str) -> str:
        return "%{" + chance.choice(["", "~"]) + inside + chance.choice(["", "~"]) + "}"

    def inner() -> str:
        return template(chance, texts, depth - 1)

    parts = []
    for _ in range(chance.randrange(7)):
        match chance.randrange(10) if depth else None:
            case 0:
                condition = chance.choice(["if true", "if false"])
                parts += [directive(condition), inner(), directive("else"), inner(), directive("endif")]
            case 1:
                parts += [directive("for bar in [1, 2]"), inner(), directive("endfor")]
            case _:
                parts.append(chance.choice(texts))
    return "".join(parts)


def generated(chance: random.Random) -> str:
    """A file of the expressions whose rules are easiest to get wrong."""
    lines = TEXTS + ["\n", "\n  ", "\n  ", "\n    "]
    chain = "".join(f" {chance.choice(OPERATORS)} {chance.choice(OPERANDS)}" for _ in range(chance.randint(2, 3)))
    return (
        f'quoted = "{template(chance, TEXTS, 2)}"\n'
        f"plain = <<EOT\n{template(chance, lines, 2)}\nEOT\n"
        f"indented = <<-EOT\n  {template(chance, lines, 2)}\n  EOT\n"
        f"chain = {chance.choice(OPERANDS)}{chain}\n"
        f"splat = item{''.join(chance.choices(ACCESSES, k=chance.randint(1, 4)))}\n"
    )


def save(texts: list[str], folder: Path, suffix: str) -> list[Path]:
    folder.mkdir()
    paths = [folder / f"{index}{suffix}" for index in range(len(texts))]
    for path, text in zip(paths, texts, strict=True):
        path.write_bytes(text.encode())
    return paths


def read(reprint: Path, paths: list[Path]) -> list[Reading]:
    names = "".join(f"{path}\n" for path in paths)
    printed = subprocess.run([reprint], input=names.encode(), stdout=subprocess.PIPE, check=True).stdout
    answers = map(json.loads, printed.splitlines())
    return [
        Reading(answer.get("line"), answer.get("cause", ""), [(a, b) for a, b in answer.get("pairs", [])])
        for answer in answers
    ]


def refused_by_fmt(paths: list[Path]) -> set[str]:
    refused = set()
    for start in range(0, len(paths), FILES_PER_RUN):
        names = [path.name for path in paths[start : start + FILES_PER_RUN]]
        command = ["terraform", "fmt", "-no-color", "-write=false", "-list=true", *names]
        errors = subprocess.run(command, cwd=paths[0].parent, capture_output=True, check=False).stderr
        refused.update(re.findall(r"^  on (\d+\.tf) line", errors.decode(errors="replace"), re.MULTILINE))
    return refused


def compare_verdicts(title: str, paths: list[Path], readings: list[Reading]) -> int:
    refused = refused_by_fmt(paths)
    differences = 0
    for path, reading in zip(paths, readings, strict=True):
        if (reading.error_line is not None) != (path.name in refused):
            differences += 1
            print(f"{path}:{reading.error_line or ''} {reading.cause or 'accepted, but Terraform refuses it'}")
    print(f"{title}: {len(paths)} files, Terraform refuses {len(refused)}, {differences} verdicts differ")
    return differences


def evaluate(expressions: list[str], folder: Path) -> list[object]:
    """The JSON of each value, or None where Terraform has an error."""
    items = "".join(f"try(jsonencode(\n{expression}\n), null),\n" for expression in expressions)
    (folder / "main.tf").write_bytes(("locals {\nall = " + SCOPE % (ITEM, items) + "\n}\n").encode())
    script = b'"all${base64encode(jsonencode(local.all))}"'
    printed = subprocess.run(["terraform", "console"], input=script, cwd=folder, stdout=subprocess.PIPE, check=True)
    values: list[object] = json.loads(base64.b64decode(printed.stdout.split(b'"all')[-1].strip(b'"\n')))
    return values


def compare_values(title: str, pairs: list[tuple[str, str]], folder: Path) -> int:
    values = evaluate([spelling for pair in pairs for spelling in pair], folder)
    differences = 0
    for (written, _), theirs, ours in zip(pairs, values[::2], values[1::2], strict=True):
        if theirs != ours:
            differences += 1
            print(f"{written!r:.300}\n  Terraform: {theirs!r:.300}\n  the tree:  {ours!r:.300}")
    with_value = sum(value is not None for value in values[::2])
    print(f"{title}: {len(pairs)} expressions, {with_value} have a value, {differences} values differ")
    return differences


def compare_yaml(reprint: Path, texts: list[str], work: Path) -> int:
    paths = save(texts, work / "yaml", ".yaml")
    pairs = []
    for path, reading in zip(paths, read(reprint, paths), strict=True):
        # What the parser refuses stands as an expression that fails.
        pairs += reading.pairs if reading.error_line is None else [(f'yamldecode(file("{path}"))', "[][0]")]
    return compare_values("YAML", pairs, work)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reprint", type=Path, help="the built reprint tool")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sample", type=int, default=4000, help="how many files to mutate, and to generate")
    arguments = parser.parse_args()

    chance = random.Random(1)
    work = Path(tempfile.mkdtemp())
    texts = distinct_texts(arguments.folder, {".tf", ".tfvars", ".hcl"})
    groups = {
        "public": texts,
        "mutated": [mutated(text, chance) for text in chance.choices(texts, k=arguments.sample)],
        "generated": [generated(chance) for _ in range(arguments.sample)],
    }

    differences = 0
    for title, group in groups.items():
        paths = save(group, work / title, ".tf")
        readings = read(arguments.reprint, paths)
        differences += compare_verdicts(title, paths, readings)
        if title != "mutated":
            pairs = {pair for reading in readings for pair in reading.pairs if pair[0] != pair[1]}
            differences += compare_values(title, sorted(pairs), work)
    differences += compare_yaml(arguments.reprint, distinct_texts(arguments.folder, {".yaml", ".yml"}), work)

    if differences:
        print(f"The files are in {work}.")
        return 1
    shutil.rmtree(work)
    return 0


if __name__ == "__main__":
    sys.exit(main())
