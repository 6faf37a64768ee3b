"""Writes the record fuzzer's starting inputs into a directory."""

import sys
from pathlib import Path

NUMBERS = "0123456789abcdef " * 5
TAIL = "\t" + " ".join(["0123456789abcdef"] * 3)
RECORDS = [["a.jpg"], ["a.jpg", "../out/b%0a%25.png", "a.jpg"], ["n" * 4090], ["%", "%00", "%4"]]

for index, names in enumerate(RECORDS):
    lines = ["imgkiln record 2", *(NUMBERS + name + TAIL * (index % 2) for name in names)]
    Path(sys.argv[1], f"{index}-lf").write_text("\n".join(lines) + "\n")
    Path(sys.argv[1], f"{index}-crlf").write_text("\r\n".join(lines))
