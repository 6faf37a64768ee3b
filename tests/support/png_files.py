"""Builds PNG files byte by byte, including kinds that no library will write."""

import struct
import zlib

import numpy as np

SIGNATURE = b"\x89PNG\r\n\x1a\n"
GRAY, RGB, INDEXED, GRAY_ALPHA, RGBA = 0, 2, 3, 4, 6
TYPE_BY_CHANNELS = {1: GRAY, 2: GRAY_ALPHA, 3: RGB, 4: RGBA}
# Each pass's first column and row, and its steps across and down.
ADAM7 = [
    (0, 0, 8, 8),
    (4, 0, 8, 8),
    (0, 4, 4, 8),
    (2, 0, 4, 4),
    (0, 2, 2, 4),
    (1, 0, 2, 2),
    (0, 1, 1, 2),
]


def chunk(kind, data=b""):
    body = kind.encode() + data
    return struct.pack(">I", len(data)) + body + struct.pack(">I", zlib.crc32(body))


def damaged(whole_chunk):
    return whole_chunk[:-1] + bytes([whole_chunk[-1] ^ 1])


def text(keyword, value, kind="tEXt"):
    """An iTXt chunk is compressed, as a zTXt or iCCP one is."""
    heading = {"tEXt": b"\0", "zTXt": b"\0\0", "iCCP": b"\0\0", "iTXt": b"\0\1\0\0\0"}[kind]
    stored = value if kind == "tEXt" else zlib.compress(value)
    return chunk(kind, keyword.encode("latin-1") + heading + stored)


def raw_profile(kind, content):
    """As ImageMagick stores EXIF and the like."""
    digits = content.hex()
    lines = "\n".join(digits[at : at + 72] for at in range(0, len(digits), 72))
    value = f"\n{kind}\n{len(content):8}\n{lines}\n"
    return text(f"Raw profile type {kind}", value.encode(), "zTXt")


def header(width, height, depth=8, colour_type=RGB, interlaced=False):
    fields = struct.pack(">IIBBBBB", width, height, depth, colour_type, 0, 0, interlaced)
    return SIGNATURE + chunk("IHDR", fields)


def pack(samples, depth):
    """Rows of samples as rows of bytes."""
    rows = samples.reshape(len(samples), -1)
    bits = rows[..., None] >> np.arange(depth - 1, -1, -1) & 1
    return np.packbits(bits.reshape(len(rows), -1).astype(np.uint8), axis=1)


def filtered(rows, pixel_size, filters):
    """The filters as the PNG specification words them, taken in turn from row to row."""
    padded = np.pad(rows.astype(int), ((1, 0), (pixel_size, 0)))
    left, above = padded[1:, :-pixel_size], padded[:-1, pixel_size:]
    corner = padded[:-1, :-pixel_size]
    neighbours = np.array([left, above, corner])
    nearest = abs(left + above - corner - neighbours).argmin(axis=0)
    predictions = [0 * left, left, above, (left + above) // 2, np.choose(nearest, neighbours)]
    chosen = np.resize(filters, len(rows))[:, None]
    return np.hstack([chosen, rows - np.choose(chosen, predictions)]).astype(np.uint8).tobytes()


def scanlines(samples, depth=8, interlaced=False, filters=(0, 1, 2, 3, 4)):
    """`samples` is height by width by channels."""
    pixel_size = max(1, samples.shape[2] * depth // 8)
    passes = [samples[y::down, x::across] for x, y, across, down in ADAM7]
    parts = [part for part in passes if part.size] if interlaced else [samples]
    return b"".join(filtered(pack(part, depth), pixel_size, filters) for part in parts)


def png(samples, *, depth=8, colour_type=None, before=b"", after=b"", **storage):
    height, width, channels = samples.shape
    if colour_type is None:
        colour_type = TYPE_BY_CHANNELS[channels]
    data = chunk("IDAT", zlib.compress(scanlines(samples, depth, **storage)))
    head = header(width, height, depth, colour_type, storage.get("interlaced", False))
    return head + before + data + after + chunk("IEND")


def interlaced(image):
    """A Pillow image as a PNG that only the host decodes."""
    return png(np.atleast_3d(np.asarray(image)), interlaced=True)


def noise(width, height, channels=3, depth=8, seed=0):
    return np.random.default_rng(seed).integers(0, 1 << depth, (height, width, channels))


def chunks_of(file):
    """Each chunk's type and data, with its checksum checked."""
    found, at = [], len(SIGNATURE)
    while at < len(file):
        size, kind = struct.unpack_from(">I4s", file, at)
        found.append((kind.decode(), file[at + 8 : at + 8 + size]))
        assert file[at : at + size + 12] == chunk(*found[-1])
        at += size + 12
    return found
