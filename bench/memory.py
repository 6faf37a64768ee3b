#!/usr/bin/env python3
"""Measures the CPU back end's peak resident memory on the camera set, in all and for a worker.

The kernel gives a child no less than its parent's peak, so about 15 MB means that much or less.
"""

import timing

FILES_A_WORKER = 12


def main() -> None:
    args = timing.parse_arguments(timing.make_parser(__doc__, runs=1))
    camera = args.sets / "camera"
    with timing.recording(args) as results:
        for job in ("thumbs", "filter"):
            for workers in sorted({1, args.cores}):
                files = min(workers * FILES_A_WORKER, timing.set_size(camera))
                with timing.first_files(camera, files) as source:
                    flags = ["-b", "cpu", "-j", str(workers)]
                    ours = timing.imgkiln(args.program, flags, job, source)
                    runs = [timing.time_once(ours, args.out) for _ in range(args.runs)]
                peak = max(run.peak_bytes for run in runs)
                print(
                    f"{job:7} -j {workers:<3} {peak / 1e6:7.1f} MB"
                    f" {peak / workers / 1e6:7.1f} MB a worker",
                    flush=True,
                )
                results.append({"job": job, "workers": workers, "peak_bytes": peak})


if __name__ == "__main__":
    main()
