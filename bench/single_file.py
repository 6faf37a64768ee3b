#!/usr/bin/env python3
"""Times one large and one small photograph through fit:512x512, against vipsthumbnail."""

import argparse
from pathlib import Path

import timing


def race_on(photo: Path, args: argparse.Namespace) -> dict[str, timing.Timing]:
    def vipsthumbnail(out: Path) -> list[str | Path]:
        return ["vipsthumbnail", photo, "--size", "512x512>", "-o", out / "%s.jpg[Q=85]"]

    ours = timing.imgkiln(args.program, [], "thumbs", photo)
    entrants = {"imgkiln": ours, "vipsthumbnail": timing.Entrant(vipsthumbnail, 1)}
    return timing.race(entrants, args.runs, args.out)


def main() -> None:
    args = timing.parse_arguments(timing.make_parser(__doc__, runs=15))
    with timing.recording(args) as results:
        for name in ("camera", "small"):
            timings = race_on(args.sets / name / "000000.jpg", args)
            ours, theirs = timings["imgkiln"].seconds, timings["vipsthumbnail"].seconds
            print(
                f"{name:7} imgkiln {ours * 1e3:6.1f} ms   vipsthumbnail {theirs * 1e3:6.1f} ms"
                f" {theirs / ours:6.2f}x",
                flush=True,
            )
            results.append({"set": name, "imgkiln": ours, "vipsthumbnail": theirs})


if __name__ == "__main__":
    main()
