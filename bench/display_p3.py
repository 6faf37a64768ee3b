"""An ICC profile of Display P3, as phones embed it: three primaries and sRGB's curve."""

import struct

D50 = (0.964203, 1.0, 0.824905)
PRIMARIES = {  # adapted to D50
    b"r": (0.515121, 0.241196, -0.001053),
    b"g": (0.291977, 0.692245, 0.041885),
    b"b": (0.157104, 0.066574, 0.784073),
}
SRGB_CURVE = (2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045)
HEADER_SIZE, TAG_ENTRY_SIZE = 128, 12


def fixed(numbers: tuple[float, ...]) -> bytes:
    return b"".join(struct.pack(">i", round(number * 65536)) for number in numbers)


def profile() -> bytes:
    tags = {b"wtpt": b"XYZ \0\0\0\0" + fixed(D50)}
    for channel, primary in PRIMARIES.items():
        tags[channel + b"XYZ"] = b"XYZ \0\0\0\0" + fixed(primary)
        tags[channel + b"TRC"] = b"para\0\0\0\0\0\3\0\0" + fixed(SRGB_CURVE)
    size = HEADER_SIZE + 4 + TAG_ENTRY_SIZE * len(tags)
    table = struct.pack(">I", len(tags))
    for name, data in tags.items():
        table += struct.pack(">4sII", name, size, len(data))
        size += len(data)
    header = struct.pack(">I4xI12s12x4s28x", size, 0x04000000, b"mntrRGB XYZ ", b"acsp")
    return (header + fixed(D50)).ljust(HEADER_SIZE, b"\0") + table + b"".join(tags.values())
