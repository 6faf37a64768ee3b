"""Writes small PNGs of every kind, with every chunk that is read, into the folder given."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
from png_files import INDEXED, chunk, noise, png, raw_profile, text

EXIF = b"MM\0*\0\0\0\x08\0\1\x01\x12\0\3\0\0\0\1\0\6\0\0\0\0\0\0"
EXTRAS = [
    chunk("gAMA", b"\0\1\0\0") + chunk("cHRM", bytes(32)) + chunk("cICP", bytes(4)),
    chunk("sRGB", b"\0") + text("name", bytes(200), "iCCP"),
    chunk("pHYs", b"\0\0\1\0\0\0\1\0\1") + chunk("eXIf", EXIF),
    text("Comment", "café".encode()) + text("exif:GPSLatitude", b"1", "zTXt"),
    text("XML:com.adobe.xmp", b"<x/>", "iTXt") + chunk("iTXt", b"Comment\0\0\0en\0\0plain"),
    text("Raw profile type exif", b"\nexif\n26\n" + EXIF.hex().encode()),
    raw_profile("iptc", b"\x1c\2\0") + raw_profile("8bim", b"8BIM"),
    chunk("acTL", bytes(8)) + chunk("fdAT", bytes(8)) + chunk("tRNS", bytes(6)),
]


def seeds():
    for extra in EXTRAS:
        yield png(noise(3, 2), before=extra)
    for channels in (1, 2, 3, 4):
        yield png(noise(33, 17, channels, depth=1))
        yield png(noise(5, 5, channels, 16), depth=16, interlaced=True)
    for depth in (1, 2, 4, 8):
        palette = chunk("PLTE", bytes(range(6))) + chunk("tRNS", b"\x80")
        yield png(noise(9, 4, 1, depth), depth=depth, colour_type=INDEXED, before=palette)
        yield png(noise(9, 4, 1, depth), depth=depth, before=chunk("tRNS", bytes(2)))


for number, seed in enumerate(seeds()):
    Path(sys.argv[1], f"{number}.png").write_bytes(seed)
