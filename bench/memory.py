#!/usr/bin/env python3
"""Measures the CPU back end's peak resident memory, in all and for a worker.

The kernel gives a child no less than its parent's peak, so about 15 MB means that much or less.
"""

import timing
from jobs import JOBS

FILES_A_WORKER = 12


def main() -> None:
    parser = timing.make_parser(__doc__, runs=1)
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=["thumbs", "filter"])
    parser.add_argument("--workers", nargs="+", type=int, help="1, and one for each core")
    parser.add_argument("--max-memory", metavar="SIZE", help="imgkiln's budget")
    args = timing.parse_arguments(parser)
    budget = ["--max-memory", args.max_memory] if args.max_memory else []
    with timing.recording(args) as results:
        for job in args.jobs:
            folder = args.sets / JOBS[job].input_set
            for workers in args.workers or sorted({1, args.cores}):
                with timing.first_files(folder, workers * FILES_A_WORKER) as source:
                    flags = ["-b", "cpu", "-j", str(workers), *budget]
                    ours = timing.imgkiln(args.program, flags, JOBS[job].recipe, source)
                    runs = [timing.time_once(ours, args.out) for _ in range(args.runs)]
                peak = max(run.peak_bytes for run in runs)
                print(
                    f"{job:9} -j {workers:<3} {peak / 1e6:7.1f} MB"
                    f" {peak / workers / 1e6:7.1f} MB a worker",
                    flush=True,
                )
                results.append({"job": job, "workers": workers, "peak_bytes": peak})


if __name__ == "__main__":
    main()
