"""Writes the starting inputs of jpeg.c into a directory."""

import sys
from pathlib import Path

from PIL import Image

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import jpeg_files as jpeg  # noqa: E402
from harness import encoded  # noqa: E402


def seeds() -> list[bytes]:
    photo = Image.radial_gradient("L").resize((24, 17)).convert("RGB")
    plain = encoded(photo)
    metadata = [
        jpeg.segment(jpeg.APP1, jpeg.EXIF_ID + jpeg.camera_exif()),
        *jpeg.extended_xmp_segments(jpeg.CAMERA_XMP),
        jpeg.photoshop_segment({0x40C: b"odd", 0x404: b"\x1c\x02\x78\x00\x01a"}),
        jpeg.segment(jpeg.COM, b"a comment"),
    ]
    return [
        plain + plain,
        plain.replace(b"\xff\xc0", b"\xff\xc9"),
        jpeg.without(plain, jpeg.DHT),
        jpeg.inserted(plain, *metadata),
        jpeg.inserted(plain, jpeg.segment(0xDD, b"\0\1")),
        encoded(photo, progressive=True, dpi=(300, 72)),
        jpeg.inserted(encoded(photo.convert("L"), progressive=True), jpeg.segment(0xDD, b"\0\x40")),
        encoded(photo, optimize=True, subsampling="4:2:2", icc_profile=jpeg.wide_profile()),
        encoded(photo.convert("L"), icc_profile=jpeg.gray_profile(1)),
        encoded(photo.convert("CMYK")),
        b"\0\0\0\x18ftypheic\0\0\0\0mif1heic",
        b"<svg/>",
    ]


if __name__ == "__main__":
    for index, seed in enumerate(seeds()):
        Path(sys.argv[1], str(index)).write_bytes(seed)
