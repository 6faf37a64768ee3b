"""Writes the template fuzzer's starting inputs into a directory."""

import itertools
import sys
from pathlib import Path

TEMPLATES = ["site/{dir}/{name}-800.{ext}", "{{x}}/{file}.png", "{dir}/thumbs/", "{file}" * 30]
INPUTS = ["a.jpg", "./x//y/{name}.tar.PNG", "...", "n" * 200]

for index, pair in enumerate(itertools.product(TEMPLATES, INPUTS)):
    Path(sys.argv[1], str(index)).write_text("\0".join(pair))
