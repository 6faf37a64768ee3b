"""Writes small HEIF files, with every box that is read, into the folder given."""

import sys
from dataclasses import replace
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import heif_files as boxes
from harness import picture


def seeds():
    for kind in ("avif", "heic"):
        tile = replace(boxes.coded(kind, picture(64, 64)), data=b"coded")
        framing = [boxes.crop_box((64, 64), 2, 4, 9, 8), boxes.turn_box(1), boxes.mirror_box(1)]
        aspect = boxes.box("pasp", b"\0\0\0\1\0\0\0\2")
        yield boxes.heif(tile.plus(*framing, aspect, prem=[2]), tile.as_auxiliary())
        yield boxes.heif(boxes.grid_item(99, 64, 2, 1), tile, tile, tile.plus(thmb=[1]), tile)
        metadata = [boxes.exif_item(b"MM\0*"), boxes.xmp_item(b"<x/>")]
        yield boxes.heif(tile.plus(boxes.profile_box(bytes(9))), *metadata) + boxes.box("uuid")
    yield boxes.avifenc(picture(8, 8), frames=2)
    yield boxes.avifenc(picture(128, 64).point(lambda _: 9), "--grid", "2x1")


for number, seed in enumerate(seeds()):
    Path(sys.argv[1], f"{number}.heif").write_bytes(seed)
