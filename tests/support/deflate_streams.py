"""Writes deflate streams bit by bit, with codes and matches that no compressor would choose."""

import zlib
from bisect import bisect_right
from itertools import accumulate, groupby

END_OF_BLOCK = 256
LENGTH_EXTRA = [max(0, index // 4 - 1) for index in range(28)] + [0]
LENGTH_BASE = [*accumulate([1 << extra for extra in LENGTH_EXTRA[:27]], initial=3), 258]
DISTANCE_EXTRA = [max(0, index // 2 - 1) for index in range(30)]
DISTANCE_BASE = [*accumulate([1 << extra for extra in DISTANCE_EXTRA[:29]], initial=1)]
HEADER_ORDER = [16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15]
FIXED_LENGTHS = [8] * 144 + [9] * 112 + [7] * 24 + [8] * 8


def codewords(lengths):
    """Each symbol's bits, in the order in which they are written."""
    words, code = {}, 0
    for length in range(1, 16):
        for symbol in (symbol for symbol, own in enumerate(lengths) if own == length):
            words[symbol] = f"{code:0{length}b}"
            code += 1
        code *= 2
    return words


def number(value, bits):
    return f"{value:0{bits}b}"[::-1] if bits else ""


def random_lengths(rng, used, size, longest=15):
    """A complete code for the `used` symbols, and one more if they are fewer than two."""
    used = set(used)
    while len(used) < 2:
        used.add(rng.randrange(size))
    leaves, steepness = [0], rng.random() / 2
    while len(leaves) < len(used):
        splittable = [depth for depth in leaves if depth < longest]
        depth = max(splittable) if rng.random() < steepness else rng.choice(splittable)
        leaves.remove(depth)
        leaves += [depth + 1] * 2
    rng.shuffle(leaves)
    lengths = dict(zip(sorted(used), leaves, strict=True))
    return [lengths.get(symbol, 0) for symbol in range(size)]


def split(value, bases, extras):
    index = bisect_right(bases, value) - 1
    return index, number(value - bases[index], extras[index])


def symbols_of(token):
    """A token is a byte, or a length and a distance. Gives the symbol and the extra bits in each of
    the two codes."""
    if isinstance(token, int):
        return (token, ""), None
    index, extra = split(token[0], LENGTH_BASE, LENGTH_EXTRA)
    return (257 + index, extra), split(token[1], DISTANCE_BASE, DISTANCE_EXTRA)


def header_symbols(lengths):
    for length, run in groupby(lengths):
        left = len(list(run)) - 1
        yield length, ""
        while left >= 3:
            count = min(left, 6 if length else 138)
            symbol, least, bits = (
                (16, 3, 2) if length else (17, 3, 3) if count < 11 else (18, 11, 7)
            )
            yield symbol, number(count - least, bits)
            left -= count
        yield from [(length, "")] * left


class Stream:
    def __init__(self):
        self.bits = [number(0x0178, 16)]

    def stored_block(self, data, is_last):
        self.bits.append(number(is_last, 3))
        self.align()
        sizes = len(data) | (len(data) ^ 0xFFFF) << 16
        self.bits += [number(sizes, 32), *(number(byte, 8) for byte in data)]

    def fixed_block(self, tokens, is_last):
        self.bits.append(number(is_last | 1 << 1, 3))
        self.put_tokens(tokens, FIXED_LENGTHS, [5] * 32)

    def dynamic_block(self, rng, tokens, is_last, lengths=None):
        """`lengths` are those of the two codes, in place of random ones."""
        pairs = [symbols_of(token) for token in [*tokens, END_OF_BLOCK]]
        literals, distances = lengths or (
            random_lengths(rng, [first[0] for first, _ in pairs], 286),
            random_lengths(rng, [second[0] for _, second in pairs if second], 30),
        )
        listed = list(header_symbols(literals + distances))
        header = random_lengths(rng, [symbol for symbol, _ in listed], 19, 7)
        words = codewords(header)
        self.bits += [number(is_last | 2 << 1, 3), number(len(literals) - 257, 5)]
        self.bits += [number(len(distances) - 1, 5), number(15, 4)]
        self.bits += [number(header[symbol], 3) for symbol in HEADER_ORDER]
        self.bits += [words[symbol] + extra for symbol, extra in listed]
        self.put_tokens(tokens, literals, distances)

    def put_tokens(self, tokens, *lengths):
        codes = [codewords(each) for each in lengths]
        for token in [*tokens, END_OF_BLOCK]:
            parts = zip(codes, symbols_of(token), strict=True)
            self.bits += [code[part[0]] + part[1] for code, part in parts if part]

    def align(self):
        self.bits.append("0" * (-sum(map(len, self.bits)) % 8))

    def finish(self, data):
        """The zlib stream, with the checksum of `data`."""
        self.align()
        bits = "".join(self.bits)
        body = int(bits[::-1], 2).to_bytes(len(bits) // 8, "little")
        return body + zlib.adler32(data).to_bytes(4, "big")


def draw_tokens(rng, data, size):
    """Lengthens `data` to `size` bytes, and returns the tokens that do so."""
    tokens, share = [], rng.choice([0, 0.05, 0.5, 1])
    longest, furthest = rng.choice([4, 40, 258]), rng.choice([1, 40, 3000, 32768])
    alphabet = rng.sample(range(256), rng.choice([1, 10, 256]))
    while left := size - len(data):
        if left < 3 or rng.random() >= share:
            tokens.append(rng.choice(alphabet))
            data.append(tokens[-1])
            continue
        length = min(left, rng.choice([longest, rng.randint(3, longest)]))
        distance = min(len(data), rng.choice([furthest, rng.randint(1, furthest)]))
        tokens.append((length, distance))
        data += (data[-distance:][:length] * length)[:length]
    return tokens


def crafted_stream(rng, size):
    """A stream of several blocks, and the `size` bytes that it holds, of which the first is 0."""
    stream, data = Stream(), bytearray(1)
    stream.stored_block(data, is_last=False)
    ends = [*sorted(rng.choices(range(1, size + 1), k=rng.randrange(4))), size]
    for left, end in zip(range(len(ends), 0, -1), ends, strict=True):
        start, kind = len(data), rng.randrange(6)
        tokens = draw_tokens(rng, data, end)
        if kind == 0 and end - start <= 0xFFFF:
            stream.stored_block(data[start:], left == 1)
        elif kind == 1:
            stream.fixed_block(tokens, left == 1)
        else:
            stream.dynamic_block(rng, tokens, left == 1)
    return stream.finish(data), bytes(data)
