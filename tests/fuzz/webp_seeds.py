"""Writes small WebPs of every kind into the folder given."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
from harness import encoded, picture
from jpeg_files import camera_exif


def seeds():
    for lossless in (False, True):
        for channels in (3, 4):
            image = picture(9, 6, channels)
            frames = {"save_all": True, "append_images": [image.rotate(180)]}
            metadata = {"exif": camera_exif(), "xmp": b"<x/>", "icc_profile": bytes(9)}
            for extras in ({}, frames, metadata):
                yield encoded(image, "WEBP", lossless=lossless, **extras)


for number, seed in enumerate(seeds()):
    Path(sys.argv[1], f"{number}.webp").write_bytes(seed)
