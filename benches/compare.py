#!/usr/bin/env python3
"""Time tftriage beside the `tfplan` formatter in one run, and print the tables of docs/speed.md.

Needs GNU time, a release build, and `cargo install terraform-plan-formatter --version 0.1.0`.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from hard_inputs import CASES

ROOT = Path(__file__).resolve().parent.parent
FORMATS = ["table", "tsv", "json", "markdown", "github", "html"]


@dataclass
class Command:
    words: list[str]
    piped: Path | None = None

    def run(self, folder: Path, prefix: list[str]) -> float:
        start = time.perf_counter()
        source = subprocess.Popen(["cat", self.piped], stdout=subprocess.PIPE) if self.piped else None
        stdin = source.stdout if source else subprocess.DEVNULL
        quiet = subprocess.DEVNULL
        code = subprocess.call(prefix + self.words, stdin=stdin, stdout=quiet, stderr=quiet, cwd=folder)
        if code not in (0, 2):
            sys.exit(f"{self.words} exited with {code}")
        return (time.perf_counter() - start) * 1000

    def megabytes(self, folder: Path) -> float:
        self.run(folder, ["/usr/bin/time", "-o", "peak", "-f", "%M"])
        return int((folder / "peak").read_text().split()[-1]) * 1024 / 1e6


def medians(commands: list[Command], folder: Path, runs: int) -> list[float]:
    """The commands take turns, so that a slow moment of the machine hits them all."""
    rounds = [[command.run(folder, []) for command in commands] for _ in range(runs + 1)][1:]
    return [statistics.median(times) for times in zip(*rounds)]


@dataclass
class BigPlan:
    megabytes: int
    every: int = 20
    distinct: bool = False

    def folder_in(self, work: Path) -> Path:
        options = ["--megabytes", str(self.megabytes), "--every", str(self.every)]
        folder = work / f"{self.megabytes}-{self.every}"
        if self.distinct:
            options.append("--distinct")
            folder = work / f"{folder.name}-distinct"

        if not (folder / "refresh-only.json").exists():
            subprocess.run([sys.executable, ROOT / "benches" / "bigplan.py", folder, *options], check=True)
            os.sync()  # Writing it out would take a processor from the programs that are timed.
        return folder


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(*cells: str) -> None:
    print()
    row(*cells)
    print("|" + "---|" * len(cells))


def against_peer(ours: str, peer: str, work: Path, with_gigabyte: bool) -> None:
    header("input", "MB", "peer ms", "table ms", "ratio", "TSV ms", "ratio", "peak MB", "per input MB")
    others = ["--no-refresh-plan", "no-refresh.json", "--refresh-only-plan", "refresh-only.json"]
    inputs = [
        ("5% changed", BigPlan(100), ["plan.json"]),
        ("5% changed, distinct", BigPlan(100, distinct=True), ["plan.json"]),
        ("all changed", BigPlan(100, every=1), ["plan.json"]),
        ("all changed, distinct", BigPlan(100, every=1, distinct=True), ["plan.json"]),
        ("small", BigPlan(1), ["plan.json"]),
        ("through a pipe", BigPlan(100), ["-"]),
        ("all three plans", BigPlan(100), ["plan.json", *others]),
    ]
    if with_gigabyte:
        inputs.append(("large", BigPlan(1000), ["plan.json"]))

    for name, plan, words in inputs:
        folder = plan.folder_in(work)
        piped = folder / "plan.json" if words == ["-"] else None
        commands = [Command(line, piped) for line in ([peer, words[0]], [ours, *words], [ours, *words, "--format", "tsv"])]
        theirs, table, tsv = medians(commands, folder, {1: 200, 100: 21}.get(plan.megabytes, 3))
        one = (folder / "plan.json").stat().st_size / 1e6
        size = one + sum((folder / word).stat().st_size / 1e6 for word in words[2::2])
        theirs *= size / one  # The peer reads one plan, so three are compared per byte.
        peak = commands[1].megabytes(folder)
        times = (cell for ms in (table, tsv) for cell in (f"{ms:.1f}", f"{theirs / ms:.2f}"))
        row(name, f"{size:.0f}", f"{theirs:.1f}", *times, f"{peak:.0f}", f"{peak / size:.2f}")


def timed(name: str, ours: str, line: str, folder: Path) -> None:
    command = Command([ours, *line.split()])
    row(name, f"`{line}`", f"{medians([command], folder, 3)[0]:.0f}", f"{command.megabytes(folder):.0f}")


def alone(ours: str, work: Path) -> None:
    header("input", "command", "ms", "peak MB")
    for line in [f"plan.json --format {name}" for name in FORMATS[2:]] + ["check plan.json"]:
        timed("100 MB, 5% changed", ours, line, BigPlan(100).folder_in(work))
    for count in (50, 500):
        estate = work / f"estate-{count}"
        for stack in range(count):
            (estate / f"s{stack}").mkdir(parents=True, exist_ok=True)
            shutil.copy(BigPlan(1).folder_in(work) / "plan.json", estate / f"s{stack}")
        for name in FORMATS[:2]:
            timed(f"{count} stacks of 1 MB", ours, f". --format {name}", estate)
    for write, lines in CASES:
        folder = work / write.__name__
        folder.mkdir(exist_ok=True)
        write(folder)
        for line in lines:
            timed((write.__doc__ or "").rstrip("."), ours, line, folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="a folder for the inputs, outside any git repository")
    parser.add_argument("--bin", type=Path, default=ROOT / "target" / "release" / "tftriage")
    parser.add_argument("--peer", default="tfplan")
    parser.add_argument("--gigabyte", action="store_true", help="also time a 1 GB plan")
    parser.add_argument("--alone", action="store_true", help="leave out the comparison with the peer")
    args = parser.parse_args()
    ours, work = str(args.bin.resolve()), args.work.resolve()
    if not args.alone:
        against_peer(ours, args.peer, work, args.gigabyte)
    alone(ours, work)


if __name__ == "__main__":
    main()
