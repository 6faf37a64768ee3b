"""Seeded JPEGs that no encoder would write: odd Huffman tables, quantisers, padding and trailers.
Most are valid, and some are slightly damaged."""

import struct
from dataclasses import dataclass
from random import Random

from jpeg_files import segment

END_OF_BLOCK, SIXTEEN_ZEROS = 0x00, 0xF0


class Code:
    """A Huffman code for the symbols, some of them twice, with lengths from 1 to 16 bits."""

    def __init__(self, rng, symbols):
        symbols = [*symbols, *rng.choices(symbols, k=rng.choice([0, 0, 3]))]
        if rng.random() < 0.6:
            rng.shuffle(symbols)
        shortest, longest = rng.choice([(1, 1), (1, 6), (1, 16), (9, 12), (16, 16)])
        room, pairs = 2**16 - 1, []
        for left, symbol in zip(reversed(range(len(symbols))), symbols, strict=True):
            length = rng.randint(shortest, longest)
            while 2 ** (16 - length) > room - left:
                length += 1
            room -= 2 ** (16 - length)
            pairs.append((length, symbol))
        pairs.sort(key=lambda pair: pair[0])

        self.words, start = {}, 0
        for length, symbol in pairs:
            self.words.setdefault(symbol, []).append(f"{start:016b}"[:length])
            start += 2 ** (16 - length)
        lengths = [length for length, _ in pairs]
        self.spec = bytes([*map(lengths.count, range(1, 17)), *(symbol for _, symbol in pairs)])
        self.symbols = list(self.words)

    def bits(self, rng, symbol):
        return rng.choice(self.words[symbol]) + "".join(rng.choices("01", k=symbol & 15))


@dataclass
class Codes:
    dc: Code
    ac: Code


def draw_codes(rng, largest_size):
    differences = [0, *rng.sample(range(1, 6), rng.randint(0, 5))]
    runs = [zeros << 4 | size for zeros in range(16) for size in range(1, largest_size + 1)]
    symbols = rng.sample(runs, min(len(runs), rng.choice([1, 2, 10, 200])))
    other_end = rng.randint(1, 14) << 4
    for symbol, chance in [(END_OF_BLOCK, 0.8), (SIXTEEN_ZEROS, 0.5), (other_end, 0.2)]:
        if rng.random() < chance:
            symbols.insert(0, symbol)
    return Codes(Code(rng, differences), Code(rng, symbols))


def draw_block(rng, codes, blank_share):
    """Its runs may pass the last coefficient."""
    if END_OF_BLOCK in codes.ac.words and rng.random() < blank_share:
        return codes.dc.words[0][0] + codes.ac.words[END_OF_BLOCK][0]
    bits, zigzag = codes.dc.bits(rng, rng.choice(codes.dc.symbols)), 1
    while zigzag < 64:
        symbol = rng.choice(codes.ac.symbols)
        bits += codes.ac.bits(rng, symbol)
        zigzag += (symbol >> 4) + 1 if symbol & 15 or symbol == SIXTEEN_ZEROS else 64
    return bits


def stuffed(bits, padding):
    bits += (padding * 8)[: -len(bits) % 8]
    return int(bits, 2).to_bytes(len(bits) // 8, "big").replace(b"\xff", b"\xff\0")


def draw_scan(rng, mcus, interval):
    padding = "0" if rng.random() < 0.05 else "1"
    fill = b"\xff" * (rng.random() < 0.05)
    intervals = ["".join(mcus[at : at + interval]) for at in range(0, len(mcus), interval)]
    data = b"".join(
        stuffed(bits, padding) + fill + bytes([0xFF, 0xD0 + number % 8])
        for number, bits in enumerate(intervals[:-1])
    )
    data += stuffed(intervals[-1], rng.choice(["1", "0", "10", "01"]))
    at = rng.randrange(len(data))
    flipped = data[:at] + bytes([data[at] ^ 1 << rng.randrange(8)]) + data[at + 1 :]
    damaged = [flipped, data[:-1], *(data + end for end in (b"\0", b"\xff\0", b"\xff\xd0"))]
    return rng.choice(damaged) if rng.random() < 0.2 else data


def head(size, factors, quantisers, codes, interval):
    frame = struct.pack(">BHHB", 8, size[1], size[0], len(factors))
    frame += b"".join(bytes([number, factor, 0]) for number, factor in enumerate(factors, 1))
    tables = b"".join(
        bytes([number]) + pair.dc.spec + bytes([16 + number]) + pair.ac.spec
        for number, pair in enumerate(codes)
    )
    choices = bytes([1, 0x00, 2, 0x11, 3, 0x11][: 2 * len(factors)])
    parts = {
        0xDB: bytes([0, *quantisers]),
        0xC0: frame,
        0xC4: tables,
        0xDD: struct.pack(">H", interval),
        0xDA: bytes([len(factors)]) + choices + b"\0\x3f\0",
    }
    return b"\xff\xd8" + b"".join(segment(*part) for part in parts.items())


def crafted_jpeg(seed):
    rng = Random(seed)
    across, down, chroma = rng.choice([(1, 1, 0), (1, 1, 2), (2, 1, 2), (2, 2, 2)])
    blank_share = rng.choice([0, 0, 0.5, 0.98, 0.999])
    size = [rng.randint(1, 400 if blank_share > 0.9 else 70) for _ in range(2)]
    largest_size = rng.choice([1, 3, 6, 15])
    quantisers = rng.choices([0] if largest_size == 15 else [0, 1, 1, 2, 3], k=64)
    if rng.random() < 0.2:
        quantisers[rng.randrange(64)] = 255
    luma = draw_codes(rng, largest_size)
    codes = [luma, luma if rng.random() < 0.3 else draw_codes(rng, largest_size)]

    count = -(-size[0] // (8 * across)) * -(-size[1] // (8 * down))
    order = [codes[0]] * across * down + [codes[1]] * chroma
    mcus = ["".join(draw_block(rng, pair, blank_share) for pair in order) for _ in range(count)]
    interval = rng.choice([0, 0, 0, 1, 2, 7, count, count - 1, 65535])
    factors = [across << 4 | down] + [0x11] * chroma
    trailer = rng.choice([b"", b"\xff", b"\xff\xd0\xff\xd9" * 1500, rng.randbytes(5000)])
    scan = draw_scan(rng, mcus, interval or count)
    return head(size, factors, quantisers, codes, interval) + scan + b"\xff\xd9" + trailer
