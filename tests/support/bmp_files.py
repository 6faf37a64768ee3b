"""Writes BMPs with any of their headers."""

import struct

import numpy as np

RLE8, RLE4, BITFIELDS = 1, 2, 3


def stored_rows(rows, top_down=False):
    """From a matrix of bytes, with the top row first."""
    padded = np.pad(rows, [(0, 0), (0, -rows.shape[1] % 4)])
    return (padded if top_down else padded[::-1]).tobytes()


def bmp(
    width, height, depth, data, *, version=40, compression=0, palette=(), masks=(), profile=b""
):
    """`version` is the header's size, and a negative height puts the top row first."""
    table = b"".join(bytes([*colour[::-1], 0][: 3 if version == 12 else 4]) for colour in palette)
    fields = (
        version,
        width,
        height,
        1,
        depth,
        compression,
        len(data),
        11811,
        5906,
        len(palette),
        0,
    )
    if version == 12:
        header = struct.pack("<IHHHH", *fields[:5])
    else:
        header = struct.pack(f"<IiiHHIIiiII{len(masks)}I", *fields, *masks).ljust(version, b"\0")
    if profile:
        place = struct.pack("<III", version + len(table) + len(data), len(profile), 0)
        header = header[:56] + b"DEBM" + header[60:112] + place
    start = 14 + len(header) + len(table)
    return (
        b"BM" + struct.pack("<III", start + len(data), 0, start) + header + table + data + profile
    )
