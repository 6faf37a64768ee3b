"""Writes TIFFs of any layout, with no help from libtiff."""

import struct
import zlib
from dataclasses import dataclass, field

import numpy as np
from harness import opened
from PIL import ImageSequence
from png_files import pack

KIND, WIDTH, HEIGHT, DEPTH, COMPRESSION, PHOTOMETRIC, DESCRIPTION = (
    254,
    256,
    257,
    258,
    259,
    262,
    270,
)
STRIP_OFFSETS, ORIENTATION, SAMPLES, ROWS_PER_STRIP, STRIP_SIZES = 273, 274, 277, 278, 279
X_RESOLUTION, Y_RESOLUTION, PLANAR, UNIT, PAGE_NUMBER, PALETTE = 282, 283, 284, 296, 297, 320
TILE_WIDTH, TILE_HEIGHT, TILE_OFFSETS, TILE_SIZES = 322, 323, 324, 325
EXTRA_SAMPLES, SAMPLE_FORMAT, XMP, IPTC, PROFILE = 338, 339, 700, 33723, 34675
WHITE_IS_ZERO, BLACK_IS_ZERO, RGB, INDEXED, CMYK, YCBCR, LAB = 0, 1, 2, 3, 5, 6, 8
PREDICTOR = 317
STORED, G4, JPEG, DEFLATE = 1, 4, 7, 8
UNSPECIFIED, PREMULTIPLIED, ALPHA = 0, 1, 2
REDUCED, MASK = 1, 4


@dataclass
class Page:
    """A tag's value is bytes, text, a fraction as a float, or a list of integers. None drops it."""

    samples: np.ndarray
    tags: dict = field(default_factory=dict)
    depth: int = 8
    block: tuple[int, int] | int = 7  # a tile's width and height, or a strip's rows
    planes: bool = False
    deflate: bool = False


def packed(samples, depth, order):
    if depth % 8 == 0:
        return samples.astype(f"{order}{samples.dtype.kind}{depth // 8}").tobytes()
    return pack(samples, depth).tobytes()


def blocks_of(page, order):
    samples = np.atleast_3d(page.samples)
    height, width, count = samples.shape
    across, down = page.block if isinstance(page.block, tuple) else (width, page.block)
    if isinstance(page.block, tuple):
        samples = np.pad(samples, [(0, -height % down), (0, -width % across), (0, 0)])
    for plane in np.dsplit(samples, count if page.planes else 1):
        for y in range(0, height, down):
            for x in range(0, width, across):
                block = packed(plane[y : y + down, x : x + across], page.depth, order)
                yield zlib.compress(block) if page.deflate else block


def tags_of(page, offsets, sizes):
    height, width, count = np.atleast_3d(page.samples).shape
    tags = {WIDTH: [width], HEIGHT: [height], DEPTH: [page.depth] * count, SAMPLES: [count]}
    tags |= {COMPRESSION: [DEFLATE if page.deflate else STORED], PLANAR: [1 + page.planes]}
    tags[PHOTOMETRIC] = [RGB if count >= 3 else BLACK_IS_ZERO]
    if isinstance(page.block, tuple):
        tags |= {TILE_WIDTH: [page.block[0]], TILE_HEIGHT: [page.block[1]]}
        tags |= {TILE_OFFSETS: offsets, TILE_SIZES: sizes}
    else:
        tags |= {ROWS_PER_STRIP: [page.block], STRIP_OFFSETS: offsets, STRIP_SIZES: sizes}
    return {tag: value for tag, value in sorted((tags | page.tags).items()) if value is not None}


def typed(value, order):
    if isinstance(value, str):
        return 2, len(value) + 1, value.encode() + b"\0"
    if isinstance(value, bytes):
        return 7, len(value), value
    if isinstance(value, float):
        return 5, 1, struct.pack(order + "II", round(value * 100), 100)
    kind, letter = (3, "H") if max(value) < 65536 else (4, "I")
    return kind, len(value), struct.pack(f"{order}{len(value)}{letter}", *value)


def directory(tags, at, order, word):
    """Gives the entries, whose link has yet to follow, and the values that come after that."""
    size = struct.calcsize(word)
    entries, values = struct.pack(order + ("Q" if size == 8 else "H"), len(tags)), b""
    values_at = at + len(entries) + len(tags) * (4 + 2 * size) + size
    for tag, value in tags.items():
        kind, count, data = typed(value, order)
        if len(data) > size:
            values, data = values + data, struct.pack(order + word, values_at + len(values))
        entries += struct.pack(f"{order}HH{word}", tag, kind, count) + data.ljust(size, b"\0")
    return entries, values


def tiff(*pages, order="<", big=False):
    """Each page's directory comes before its pixels, so a file that is cut loses pixels first."""
    word = "Q" if big else "I"
    file = b"II" if order == "<" else b"MM"
    file += struct.pack(order + "HHHQ", 43, 8, 0, 16) if big else struct.pack(order + "HI", 42, 8)
    for page in pages:
        blocks = list(blocks_of(page, order))
        sizes = [len(block) for block in blocks]
        draft = directory(tags_of(page, [1 << 20] * len(blocks), sizes), 0, order, word)
        start = len(file) + sum(map(len, draft)) + struct.calcsize(word)
        *offsets, end = np.cumsum([start, *sizes]).tolist()
        entries, values = directory(tags_of(page, offsets, sizes), len(file), order, word)
        link = struct.pack(order + word, 0 if page is pages[-1] else end)
        file = (file + entries + link + values).ljust(start, b"\0") + b"".join(blocks)
    return file


def pages_of(data):
    """Each page as Pillow reads it: its picture, and its tags."""
    return [(page.copy(), dict(page.tag_v2)) for page in ImageSequence.Iterator(opened(data))]
