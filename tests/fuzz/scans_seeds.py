"""Writes the starting inputs of scans.c into a directory."""

import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import jpeg_files as jpeg  # noqa: E402
import tiff_files as t  # noqa: E402
from bmp_files import BITFIELDS, RLE4, RLE8, bmp  # noqa: E402
from harness import encoded, picture  # noqa: E402

PHOTO = picture(19, 7)


def tiffs() -> list[bytes]:
    five = np.dstack([PHOTO, PHOTO])[..., :5]
    gray = t.Page(five[..., 0] // 16, {t.KIND: [2], t.X_RESOLUTION: 1.5, t.Y_RESOLUTION: 2.0}, 4)
    described = {t.XMP: jpeg.xmp_packet(), t.IPTC: b"\x1c\x02\x78\0\1a", t.DESCRIPTION: "a page"}
    note = b"\1\0\6\0\2\0\x08\0\0\0\x3e\0\0\0\0\0\0\0Model 5\0"
    layout = {t.WIDTH: 2, t.HEIGHT: 2, t.DEPTH: 8, t.STRIP_OFFSETS: 8, t.STRIP_SIZES: 4}
    camera = {tag: (jpeg.SHORT, (value,)) for tag, value in layout.items()} | {
        jpeg.EXIF_DIRECTORY: {jpeg.MAKER_NOTE: (jpeg.UNDEFINED, note), 0xA002: (jpeg.SHORT, (2,))},
        jpeg.GPS_DIRECTORY: {2: (jpeg.RATIONAL, jpeg.LATITUDE)},
    }
    inks = {t.PHOTOMETRIC: [t.CMYK], t.EXTRA_SAMPLES: [t.PREMULTIPLIED]}
    return [
        jpeg.exif_of(camera),
        t.tiff(
            gray, t.Page(five[..., :2], described | {t.KIND: [t.REDUCED]}), t.Page(five[..., 0])
        ),
        t.tiff(t.Page(five, inks | described, 16, planes=True), order=">", big=True),
        t.tiff(t.Page(five[..., :3], {t.PHOTOMETRIC: [t.YCBCR], 530: [1, 1]}, block=(16, 16))),
        t.tiff(t.Page(five[..., 0] / 255, {t.SAMPLE_FORMAT: [3]}, 32, block=(16, 16))),
        encoded(PHOTO.quantize(4), "TIFF", compression="packbits"),
        encoded(PHOTO.convert("1"), "TIFF", compression="group4"),
    ]


def others() -> list[bytes]:
    indexed, palette = PHOTO.quantize(9), [(level, 0, 9) for level in range(16)]
    runs = bytes([2, 7, 0, 3, 1, 2, 3, 0, 0, 0, 1, 9, 0, 2, 2, 1, 2, 4, 0, 1])
    masks = (0xF, 0xF0, 0xF00, 0xF000)
    return [
        encoded(indexed, "GIF", transparency=1, comment="hello"),
        encoded(indexed, "GIF", save_all=True, append_images=[indexed.rotate(9)]),
        encoded(PHOTO, "BMP"),
        bmp(9, 2, 1, runs, version=12, palette=palette[:2]),
        bmp(5, 3, 8, runs, compression=RLE8, palette=palette),
        bmp(5, 3, 4, runs, compression=RLE4, palette=palette),
        bmp(3, -2, 16, runs, version=124, compression=BITFIELDS, masks=masks, profile=bytes(9)),
    ]


if __name__ == "__main__":
    for index, seed in enumerate(tiffs() + others()):
        Path(sys.argv[1], str(index)).write_bytes(seed)
