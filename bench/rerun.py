#!/usr/bin/env python3
"""Measures --incremental --prune over many tiny files: the memory for each output, and the
processor time of a rerun against that of find, which only lists the same files and looks at them.
"""

import argparse
import os
import re
import resource
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import timing
from PIL import Image

FILES_A_FOLDER = 1000
SETTLING_SECONDS = 0.1  # the record does not trust the times of a file that is newer


def make_inputs(folder: Path, count: int) -> None:
    Image.new("L", (1, 1)).save(folder / "first.png")
    contents = (folder / "first.png").read_bytes()
    for number in range(count):
        album = folder / "photos" / f"album-{number // FILES_A_FOLDER:03}"
        album.mkdir(parents=True, exist_ok=True)
        (album / f"IMG_{number:06}.png").write_bytes(contents)
    time.sleep(SETTLING_SECONDS)


def run(command: Sequence[str | Path], folder: Path) -> tuple[float, str]:
    """The processor time that it takes, and its messages."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(
        command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return seconds, done.stderr.decode()


def job(program: Path, values: range, source: str = "photos") -> list[str | Path]:
    options = ["-r", "-b", "cpu", "-j", "2", "--incremental", "--prune", "--stats"]
    variants = ["--each", "w=" + ",".join(map(str, values)), "-o", "site/{dir}/{name}-{w}.{ext}"]
    return [program.resolve(), *options, "--log", os.devnull, *variants, "copy", source]


def peak_bytes(messages: str) -> float:
    [mebibytes] = re.findall(r"peak resident memory: ([\d.]+)", messages)
    return float(mebibytes) * 2**20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=timing.ROOT / "build" / "imgkiln")
    parser.add_argument("--out", type=Path, default=timing.IN_MEMORY, help="scratch space")
    parser.add_argument("--inputs", type=int, default=100_000)
    parser.add_argument("--variants", type=int, default=9)
    args = parser.parse_args()
    values = range(100, 100 + args.variants)

    with tempfile.TemporaryDirectory(dir=args.out) as scratch:
        folder = Path(scratch)
        make_inputs(folder, args.inputs)
        _, idle = run([*job(args.program, values, "first.png"), "--dry-run"], folder)

        def measure(label: str, variants: range) -> float:
            seconds, messages = run(job(args.program, variants), folder)
            each = (peak_bytes(messages) - peak_bytes(idle)) / (args.inputs * args.variants)
            summary = messages.splitlines()[-1].removeprefix("imgkiln: ").partition(" in ")[0]
            print(f"{label:10} {seconds:6.2f} s {each:5.0f} bytes an output: {summary}", flush=True)
            return seconds

        measure("first run", values)
        rerun = measure("rerun", values)
        looking, _ = run(["find", "photos", "site", "-size", "+1M"], folder)
        print(f"{'find':10} {looking:6.2f} s; a rerun takes {rerun / looking:.1f} times that")
        measure("pruning", values[:1])


if __name__ == "__main__":
    main()
