"""Times whole processes, from files to files, and holds the options that the benchmarks share."""

import argparse
import json
import os
import platform
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from jobs import RECIPES, SITE_IN_THREE_RUNS, Recipe

ROOT = Path(__file__).resolve().parent.parent
STEADY_SECONDS = 2.0  # a command that takes longer varies little, and is run once
IN_MEMORY = Path("/dev/shm")

Command = Callable[[Path], Sequence[str | Path]]  # given the folder to write in
Record = Mapping[str, object]


class Entrant(NamedTuple):
    command: Command
    files: int
    outputs_each: int = 1


@dataclass(frozen=True)
class Timing:
    files: int
    seconds: float
    cpu_seconds: float
    peak_bytes: int  # of the largest process; the kernel counts no less than this script's own
    output_bytes: int

    @property
    def rate(self) -> float:
        return self.files / self.seconds


def make_parser(
    description: str | None, runs: int, folder: str = "the folder that make_sets.py wrote"
) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    scratch = IN_MEMORY if IN_MEMORY.is_dir() else Path(tempfile.gettempdir())
    parser.add_argument("sets", type=Path, help=folder)
    parser.add_argument("--program", type=Path, default=ROOT / "build" / "imgkiln")
    parser.add_argument("--out", type=Path, default=scratch, help=f"scratch space; {scratch}")
    counted = f"the median counts, but what takes {STEADY_SECONDS:g} s or more runs once; {runs}"
    parser.add_argument("--runs", type=int, default=runs, help=counted)
    parser.add_argument("--cores", type=int, help="holds every tool to this many")
    parser.add_argument("--json", type=Path, help="also writes the results to this file")
    return parser


def parse_arguments(parser: argparse.ArgumentParser) -> argparse.Namespace:
    args = parser.parse_args()
    allowed = sorted(os.sched_getaffinity(0))
    if args.cores is None:
        args.cores = len(allowed)
    if not 1 <= args.cores <= len(allowed):
        parser.error(f"--cores must be from 1 to {len(allowed)}")
    if args.runs < 1:
        parser.error("--runs must be 1 or more")
    os.sched_setaffinity(0, allowed[: args.cores])  # which the children inherit
    args.out.mkdir(parents=True, exist_ok=True)
    return args


def set_size(folder: Path) -> int:
    if not folder.is_dir():
        sys.exit(f"{folder} is missing; make_sets.py writes it")
    return len(os.listdir(folder))


@contextmanager
def first_files(folder: Path, count: int) -> Iterator[Path]:
    """A folder that holds only the first `count` files of a set."""
    if count >= set_size(folder):
        yield folder
        return
    with tempfile.TemporaryDirectory(dir=folder.parent) as share:
        for name in sorted(os.listdir(folder))[:count]:
            os.link(folder / name, Path(share, name))
        yield Path(share)


def command_line(
    program: Path, flags: Sequence[str], recipe: Recipe, source: Path, out: Path
) -> list[str]:
    options = ["--quiet", *flags, *shlex.split(recipe.flags), "-o", f"{out}/{recipe.names}"]
    return [str(program), *options, recipe.pipeline, str(source)]


def imgkiln(program: Path, flags: Sequence[str], recipe: str, source: Path) -> Entrant:
    return Entrant(
        lambda out: command_line(program, flags, RECIPES[recipe], source, out),
        1 if source.is_file() else set_size(source),
        RECIPES[recipe].outputs,
    )


def older_imgkiln(program: Path, flags: Sequence[str], recipe: str, source: Path) -> Entrant:
    def in_three_runs(out: Path) -> list[str]:
        runs = (command_line(program, flags, part, source, out) for part in SITE_IN_THREE_RUNS)
        return ["sh", "-c", " && ".join(map(shlex.join, runs))]

    entrant = imgkiln(program, flags, recipe, source)
    return entrant._replace(command=in_three_runs) if recipe == "site" else entrant


def time_once(entrant: Entrant, scratch: Path) -> Timing:
    command, files, outputs_each = entrant
    with tempfile.TemporaryDirectory(dir=scratch) as out:
        words = [str(word) for word in command(Path(out))]
        if not shutil.which(words[0]):
            sys.exit(f"{words[0]} is missing")
        start = time.perf_counter()
        _, status, usage = os.wait4(os.posix_spawnp(words[0], words, os.environ), 0)
        seconds = time.perf_counter() - start
        sizes = [entry.stat().st_size for entry in os.scandir(out) if entry.name[0] != "."]
    if status:
        sys.exit(f"{shlex.join(words)}: status {os.waitstatus_to_exitcode(status)}")
    if len(sizes) != files * outputs_each:
        sys.exit(f"{shlex.join(words)}: {len(sizes)} outputs for {files} inputs")
    cpu_seconds = usage.ru_utime + usage.ru_stime
    return Timing(files, seconds, cpu_seconds, usage.ru_maxrss * 1024, sum(sizes))


def race(entrants: Mapping[str, Entrant], runs: int, out: Path) -> dict[str, Timing]:
    """Each command's median run on its count of files. They take turns, so that a change in the
    machine's load falls on all alike."""
    timings: dict[str, list[Timing]] = {name: [] for name in entrants}
    for _ in range(runs):
        for name, entrant in entrants.items():
            if not timings[name] or timings[name][0].seconds < STEADY_SECONDS:
                timings[name].append(time_once(entrant, out))
    return {
        name: sorted(all_runs, key=lambda timing: timing.seconds)[len(all_runs) // 2]
        for name, all_runs in timings.items()
    }


def describe_machine(cores: int) -> Record:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    gpu = None
    if shutil.which("nvidia-smi"):
        query = ["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"]
        done = subprocess.run(query, capture_output=True, text=True, check=False)
        gpu = done.stdout.partition("\n")[0] if done.returncode == 0 else None
    return {"cpu": model[1] if model else platform.machine(), "cores": cores, "gpu": gpu}


@contextmanager
def recording(args: argparse.Namespace) -> Iterator[list[Record]]:
    """A list of results, which go to --json even if a later command fails."""
    results: list[Record] = []
    try:
        yield results
    finally:
        if args.json:
            report = {"machine": describe_machine(args.cores), "results": results}
            args.json.write_text(json.dumps(report, indent=1) + "\n")
