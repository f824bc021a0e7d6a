"""Rewrites answers.tsv with what Terraform and OpenTofu answer.

    tests/lab/lab run python testdata/functions/record.py

The columns are an expression, its answer as JSON or `error`, and `set` if the answer is one.
To add a case, add a line with only its expression. A leading `?` says that tftriage must
answer "not known", as it must where the engines differ.
"""

import base64
import subprocess
import tempfile
from pathlib import Path

ANSWERS = Path(__file__).with_name("answers.tsv")


def ask(engine: str, expression: str) -> str:
    is_set = f'try({expression} != null && ({expression}) == toset({expression}), false) ? "\\tset" : ""'
    answer = f'try(jsonencode({expression}), "error")'
    question = f'base64encode(join("", [{answer}, {is_set}]))'

    with tempfile.TemporaryDirectory() as empty:
        console = subprocess.run(
            [engine, "console"], input=question, cwd=empty, capture_output=True, text=True, check=True
        )

    printed = console.stdout.strip()
    if printed == "(known after apply)":
        return "unknown"
    return base64.b64decode(printed.strip('"'), validate=True).decode()


def main() -> None:
    lines = []
    for line in ANSWERS.read_text(encoding="utf-8").rstrip("\n").split("\n"):
        written = line.split("\t")[0]
        answers = {ask(engine, f"({written.removeprefix('?')})") for engine in ("terraform", "tofu")}
        answer = answers.pop() if len(answers) == 1 else "the engines differ"
        lines.append(f"{written}\t{answer}\n")
    ANSWERS.write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
