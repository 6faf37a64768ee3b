"""Writes settings and filtered rows, noisy and with runs of zeros, into the folder given."""

import sys
from pathlib import Path
from random import Random

rng = Random(0)
for number in range(12):
    width, channels, effort = rng.randint(20, 40), 1 + number % 4, number % 3
    size = (width * channels + 1) * 17
    rows = b""
    while len(rows) < size:
        rows += rng.randbytes(rng.randrange(200)) + bytes(rng.choice([0, 20, 300]))
    Path(sys.argv[1], str(number)).write_bytes(bytes([width - 1, channels - 1, effort]) + rows)
