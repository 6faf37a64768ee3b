#!/usr/bin/env python3
"""Times -b auto against the better of -b cpu and -b cuda, on batches of several sizes and kinds."""

import argparse

import timing
from jobs import JOBS

CASES = "card:1,card:10,card:100,card:1000,card:10000,progressive:1000,png:1000"


def cases(text: str) -> list[tuple[str, int]]:
    words = (word.partition(":") for word in text.split(","))
    parsed = [(job, int(files)) for job, _, files in words]
    if not all(job in JOBS and files > 0 for job, files in parsed):
        raise argparse.ArgumentTypeError(f"expected JOB:FILES, with a job of {', '.join(JOBS)}")
    return parsed


def race_on(job: str, files: int, args: argparse.Namespace) -> dict[str, float]:
    with timing.first_files(args.sets / JOBS[job].input_set, files) as source:
        entrants = {
            name: timing.imgkiln(args.program, ["-b", name], JOBS[job].recipe, source)
            for name in (["auto", "cpu"] if args.no_gpu else ["auto", "cpu", "cuda"])
        }
        timings = timing.race(entrants, args.runs, args.out)
    return {name: run.seconds for name, run in timings.items()}


def main() -> None:
    parser = timing.make_parser(__doc__, runs=3)
    parser.add_argument("--cases", type=cases, default=CASES, metavar="JOB:FILES,...", help=CASES)
    parser.add_argument("--no-gpu", action="store_true", help="leaves out -b cuda")
    args = timing.parse_arguments(parser)
    with timing.recording(args) as results:
        for job, wanted in args.cases:
            files = min(wanted, timing.set_size(args.sets / JOBS[job].input_set))
            seconds = race_on(job, files, args)
            best = min(time for name, time in seconds.items() if name != "auto")
            behind = seconds["auto"] / best - 1
            times = "".join(f"{name:>6} {time:7.3f} s" for name, time in seconds.items())
            print(f"{job:11} {files:6} files{times}   auto takes {behind:+.0%}", flush=True)
            results.append({"job": job, "files": files, "seconds": seconds, "auto_behind": behind})


if __name__ == "__main__":
    main()
