#!/usr/bin/env python3
"""Times the benchmark's jobs through imgkiln and its peers, as whole processes, and gives each
tool's ratio to the fastest peer. libvips needs vips-job on PATH; pack_vips.sh builds it."""

import argparse
import importlib.util
import shlex
import shutil
import sys
from contextlib import ExitStack
from dataclasses import asdict, replace
from pathlib import Path
from typing import NamedTuple

import shards
import timing
from jobs import FORMAT_JOBS, GROUPS, JOBS, RECIPES, Job

PEERS = ["libvips", "opencv", "pillow"]
# OpenCV cannot apply a colour profile, and the others have no adaptive threshold.
CANNOT_DO = {"site": ["opencv"], "ocr": ["libvips", "pillow"]}
CANNOT_DO |= {job.recipe: ["opencv", "pillow"] for job in FORMAT_JOBS.values()}
CANNOT_DO["shards"] = ["libvips"]
OLDER = "old-"  # starts the name of a variant that the --older program runs
MODULES = {"opencv": "cv2", "pillow": "PIL"}


def job_names(text: str) -> list[str]:
    names = [name for word in text.split(",") for name in GROUPS.get(word, [word])]
    if not set(names) <= set(JOBS):
        raise argparse.ArgumentTypeError(f"the jobs are {', '.join([*JOBS, *GROUPS])}")
    return names


def peer_shares(text: str) -> dict[str, float]:
    words = (word.partition(":") for word in text.split(",") if word)
    shares = {name: float(share or 1) for name, _, share in words}
    if not all(name in PEERS and 0 < share <= 1 for name, share in shares.items()):
        raise argparse.ArgumentTypeError(f"the peers are {', '.join(PEERS)}; a share is up to 1")
    return shares


class Variant(NamedTuple):
    name: str
    share: float
    flags: list[str]


def variant(text: str) -> Variant:
    head, _, flags = text.partition("=")
    name, _, share = head.partition(":")
    if not 0 < float(share or 1) <= 1:
        raise argparse.ArgumentTypeError("a share is up to 1")
    return Variant(name, float(share or 1), shlex.split(flags))


def is_installed(peer: str) -> bool:
    if peer in MODULES:
        return importlib.util.find_spec(MODULES[peer]) is not None
    return shutil.which("vips-job") is not None


def installed_peers() -> dict[str, float]:
    for peer in PEERS:
        if not is_installed(peer):
            print(f"{peer} is not installed, and is left out", file=sys.stderr)
    return {peer: 1.0 for peer in PEERS if is_installed(peer)}


def peer_entrant(peer: str, job: Job, source: Path) -> timing.Entrant:
    script = str(
        Path(__file__).with_name(
            "tar_peers.py" if RECIPES[job.recipe].reads_archives else "peers.py"
        )
    )
    start = [sys.executable, script, peer] if peer in MODULES else ["vips-job"]
    files, outputs = timing.set_size(source), RECIPES[job.recipe].outputs
    return timing.Entrant(lambda out: [*start, job.recipe, source, out], files, outputs)


def floor_entrant(args: argparse.Namespace, job: Job, source: Path) -> timing.Entrant:
    """For each input it writes one file, as large as all of ours, which a first run shows."""
    ours = timing.time_once(timing.imgkiln(args.program, [], job.recipe, source), args.out)
    words = [args.floor, str(args.cores), str(ours.output_bytes // ours.files), source]
    flags = ["--tar"] if RECIPES[job.recipe].reads_archives else []
    return timing.Entrant(lambda out: [*words, f"{out}/", *flags], ours.files)


def run_job(job: Job, args: argparse.Namespace) -> dict[str, timing.Timing]:
    source = args.sets / job.input_set
    entrants, folders = {}, dict[str, Path](floor=source)
    with ExitStack() as shares:

        def part_for(name: str, share: float) -> Path:
            count = max(1, round(timing.set_size(source) * share))
            folders[name] = shares.enter_context(timing.first_files(source, count))
            return folders[name]

        for peer, share in args.peers.items():
            if peer not in CANNOT_DO.get(job.recipe, []):
                entrants[peer] = peer_entrant(peer, job, part_for(peer, share))
        for name, share, flags in args.ours:
            entrants[name] = timing.imgkiln(args.program, flags, job.recipe, part_for(name, share))
            if args.older:
                folder = folders[OLDER + name] = folders[name]
                entrants[OLDER + name] = timing.older_imgkiln(args.older, flags, job.recipe, folder)
        if args.floor:
            entrants["floor"] = floor_entrant(args, job, source)
        timings = {
            name: replace(run, files=shards.pictures_below(folders[name]) or run.files)
            for name, run in timing.race(entrants, args.runs, args.out).items()
        }
    return timings


def report(job: str, timings: dict[str, timing.Timing]) -> list[timing.Record]:
    fastest_peer = max((timings[peer].rate for peer in PEERS if peer in timings), default=None)
    records: list[timing.Record] = []
    for tool, run in timings.items():
        ratio = run.rate / fastest_peer if fastest_peer else None
        older = timings.get(OLDER + tool)
        print(
            f"{job:12} {tool:11} {run.files:7} files {run.seconds:7.2f} s {run.rate:8.0f} files/s"
            f" {run.cpu_seconds / run.files * 1e3:7.2f} ms of CPU and"
            f" {run.output_bytes / run.files / 1e3:7.1f} kB each",
            f"{ratio:6.2f}x" if ratio else "",
            f"{run.rate / older.rate:6.3f}x the older" if older else "",
            flush=True,
        )
        about = {"job": job, "tool": tool, "peer": tool in PEERS, "rate": run.rate, "ratio": ratio}
        records.append(about | asdict(run))
    return records


def main() -> None:
    parser = timing.make_parser(__doc__, runs=3)
    parser.add_argument(
        "--jobs", type=job_names, default="main", help=f"of {', '.join([*JOBS, *GROUPS])}; main"
    )
    parser.add_argument(
        "--peers",
        type=peer_shares,
        metavar="PEER[:SHARE],...",
        help="as in opencv,pillow:0.25, which gives Pillow a quarter of each set, so that its "
        "start-up weighs more; all that are installed",
    )
    parser.add_argument(
        "--ours",
        type=variant,
        action="append",
        metavar="NAME[:SHARE]=FLAGS",
        help="a variant of imgkiln's command, as in 'cpu:0.2=-b cpu'; may be repeated",
    )
    parser.add_argument(
        "--floor", type=Path, help="bench-floor, to time what only starts CUDA, reads and writes"
    )
    parser.add_argument("--older", type=Path, help="an older imgkiln, which runs each variant too")
    args = timing.parse_arguments(parser)
    args.ours = args.ours or [variant("imgkiln")]
    if args.peers is None:
        args.peers = installed_peers()
    with timing.recording(args) as results:
        for job in args.jobs:
            results += report(job, run_job(JOBS[job], args))


if __name__ == "__main__":
    main()
