"""Writes the pipeline fuzzer's starting inputs into a directory.

They come from docs/stages.md, which a test keeps equal to the program's list of stages.
"""

import re
import sys
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs" / "stages.md"
VALUES = ["3", "0.5", "9x7", "5x4+1+2", "40%", "#10203040", '"logo.png"']

seeds = []
examples = []
for section in PAGE.read_text(encoding="utf-8").split("\n### ")[1:]:
    name = section.split()[0]
    examples += re.findall(r"^Example: `(.*)`$", section, re.MULTILINE)
    for key, takes in re.findall(r"^\| `(\w+)`.*\| (.*) \|$", section, re.MULTILINE):
        words = [] if "number" in takes else re.findall(r"[a-z]+", takes)
        for value in VALUES + words:
            seeds += [f"{name}:{key}={value}", f"{examples[-1]},{key}={value}"]
seeds += [f"{first}|{second}" for first, second in zip(examples, examples[7:], strict=False)]
seeds += [*examples, "\ufeff# all of them\r\n" + "  # next\r\n".join(examples[:-1])]

for index, seed in enumerate(seeds):
    Path(sys.argv[1], str(index)).write_bytes(seed.encode())
