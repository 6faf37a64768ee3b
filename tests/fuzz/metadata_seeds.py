"""Writes the starting inputs of metadata.c into a directory."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import jpeg_files as jpeg  # noqa: E402

SEEDS = [
    jpeg.camera_exif(order="<"),
    jpeg.camera_exif(order=">"),
    jpeg.CAMERA_XMP,
    jpeg.xmp_packet(f'xmpNote:HasExtendedXMP="{"A" * 32}"'),
    b"<tiff:Orientation>8</tiff:Orientation>",
]

if __name__ == "__main__":
    for index, seed in enumerate(SEEDS):
        Path(sys.argv[1], str(index)).write_bytes(seed)
