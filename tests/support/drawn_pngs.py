"""Seeded PNG files for the GPU's decoder: as zlib writes them, crafted, and damaged."""

import zlib

import numpy as np
from deflate_streams import crafted_stream
from harness import picture
from png_files import GRAY, TYPE_BY_CHANNELS, chunk, header, noise, scanlines

STRATEGIES = [
    zlib.Z_DEFAULT_STRATEGY,
    zlib.Z_FILTERED,
    zlib.Z_HUFFMAN_ONLY,
    zlib.Z_RLE,
    zlib.Z_FIXED,
]


def wrapped(stream, width, height=1, colour_type=GRAY, chunk_size=1 << 30):
    parts = (stream[at : at + chunk_size] for at in range(0, len(stream), chunk_size))
    data = b"".join(chunk("IDAT", part) for part in parts)
    return header(width, height, 8, colour_type) + data + chunk("IEND")


def draw_samples(rng, max_side):
    width, height, channels = rng.randint(1, max_side), rng.randint(1, max_side), rng.randint(1, 4)
    kind, seed = rng.randrange(4), rng.randrange(1000)
    if kind == 0:
        return noise(width, height, channels, seed=seed)
    if kind == 1:
        cells = noise(width // 40 + 1, height // 25 + 1, channels, seed=seed)
        return cells.repeat(25, 0).repeat(40, 1)[:height, :width]
    return np.asarray(picture(width, height, channels, seed)).reshape(height, width, channels)


def draw_file(rng, max_side, damage=lambda _, stream: stream):
    samples = draw_samples(rng, max_side)
    height, width, channels = samples.shape
    rows = scanlines(samples, filters=rng.choices(range(5), k=rng.choice([1, 37])))
    packer = zlib.compressobj(
        rng.choice([0, 1, 6, 6, 9]), memLevel=rng.choice([8, 9]), strategy=rng.choice(STRATEGIES)
    )
    stream = damage(rng, packer.compress(rows) + packer.flush())
    chunk_size = rng.choice([700, 8192, 16384, 65536, 1 << 30])
    return wrapped(stream, width, height, TYPE_BY_CHANNELS[channels], chunk_size)


def crafted_file(rng, max_size):
    """It has one row, so that any bytes will do."""
    stream, data = crafted_stream(rng, rng.randint(2, max_size))
    assert zlib.decompress(stream) == data
    return wrapped(stream, len(data) - 1)


def damage_stream(rng, stream):
    at = rng.randrange(min(len(stream), rng.choice([80, len(stream)])))
    flipped = bytes([stream[at] ^ 1 << rng.randrange(8)])
    rest = [flipped + stream[at + 1 :]] * 3 + [flipped, stream[at + 1 :], b"\0" + stream[at:]]
    return stream[:at] + rng.choice(rest)
