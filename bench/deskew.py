#!/usr/bin/env python3
"""Times deskew on the CPU against ImageMagick's -deskew, each as one process over many pages.

The folder holds upright scans. Each is turned by several angles and saved as a gray JPEG, which
costs either tool little to read and write.
"""

import tempfile
from pathlib import Path

import timing
from PIL import Image

ANGLES = (-7.3, 1.6, 4.2)


def make_pages(scans: Path, folder: Path) -> list[Path]:
    for index, scan in enumerate(sorted(scans.iterdir())):
        with Image.open(scan) as image:
            upright = image.convert("L")
        for angle in ANGLES:
            page = upright.rotate(angle, Image.Resampling.BILINEAR, fillcolor=255)
            page.save(folder / f"{index}_{angle}.jpg", quality=90)
    return sorted(folder.iterdir())


def race_on(pages: list[Path], program: Path, runs: int, scratch: Path) -> dict[str, timing.Timing]:
    def ours(out: Path) -> list[str | Path]:
        return [program, "--quiet", "-b", "cpu", "-q", "85", "-o", f"{out}/", "deskew", *pages]

    def theirs(out: Path) -> list[str | Path]:
        return ["mogrify", "-path", out, "-quality", "85", "-deskew", "40%", *pages]

    commands = {"imgkiln": ours, "mogrify": theirs}
    entrants = {name: timing.Entrant(command, len(pages)) for name, command in commands.items()}
    return timing.race(entrants, runs, scratch)


def main() -> None:
    args = timing.parse_arguments(timing.make_parser(__doc__, runs=5, folder="a folder of scans"))
    with tempfile.TemporaryDirectory(dir=args.out) as folder, timing.recording(args) as results:
        timings = race_on(make_pages(args.sets, Path(folder)), args.program, args.runs, args.out)
        peer = timings["mogrify"]
        for tool, took in timings.items():
            print(
                f"{tool:8} {took.rate:7.2f} pages/s {peer.seconds / took.seconds:6.1f}x"
                f" {took.cpu_seconds:7.2f} s of CPU {peer.cpu_seconds / took.cpu_seconds:6.1f}x"
            )
            results.append({"tool": tool, "rate": took.rate, "cpu_seconds": took.cpu_seconds})


if __name__ == "__main__":
    main()
