"""Folders of inputs for the scheduler's tests, and what a run over one came to."""

import os
import re
import shutil
from dataclasses import dataclass, field
from pathlib import Path

from harness import GPU_PROGRAM, PROGRAM, encoded, picture, read_log, read_tree, run
from png_files import interlaced

CARD_JOB = "gray|blur:5,1.5|resize:512x512"


def write_folder(name, files):
    folder = Path(name)
    folder.mkdir()
    for file_name, contents in files.items():
        (folder / file_name).write_bytes(contents)
    return folder


def copies(name, contents, count):
    """A folder of `count` links to one JPEG."""
    folder = write_folder(name, {"00000.jpg": contents})
    for i in range(1, count):
        os.link(folder / "00000.jpg", folder / f"{i:05}.jpg")
    return folder


def cut_short(contents):
    return contents[: len(contents) * 3 // 4]


def padded(jpeg, size):
    """About `size` bytes longer, by segments that mean nothing."""
    segment = b"\xff\xe9\x80\x00" + bytes(0x8000 - 2)
    return jpeg[:2] + segment * (size // len(segment)) + jpeg[2:]


def mixed_files(seed=0):
    """One small file for each route through the scheduler. Those named bad-* fail."""

    def photo(width, height, channels=3):
        return picture(width, height, channels, seed=seed + width)

    files = {
        "420.jpg": encoded(photo(50, 37)),
        "444.jpg": encoded(photo(33, 45), subsampling=0),
        "alpha.png": interlaced(photo(29, 31, 4)),
        "bad-cut.jpg": cut_short(encoded(photo(64, 64), quality=95)),
        "bad-text.jpg": b"not a picture",
        "gray.jpg": encoded(photo(41, 23, 1)),
        "no-end-marker.jpg": encoded(photo(40, 40))[:-2],
        "plain.png": encoded(photo(35, 20), "PNG"),
        "cmyk.jpg": encoded(photo(40, 33).convert("CMYK")),
        "progressive.jpg": encoded(photo(47, 30), progressive=True),
    }
    return {name.replace(".", f"-{seed}."): contents for name, contents in files.items()}


@dataclass
class Outcome:
    """Two outcomes are equal if a user could tell them apart only by who did the work."""

    status: int
    outputs: dict
    verdicts: dict
    log: dict = field(compare=False, repr=False)
    messages: str = field(compare=False)

    def places(self, name):
        return tuple(self.log[name][part] for part in ("decoder", "backend", "encoder"))

    def stat(self, pattern):
        return float(re.search(pattern + r"\s+([\d.]+)", self.messages)[1])


def convert(*arguments, backend="cpu", **options):
    """Runs into a fresh out/. `backend` may be auto, which gets the program that has a GPU."""
    shutil.rmtree("out", ignore_errors=True)
    Path("log").write_text("")
    program = PROGRAM if backend == "cpu" else GPU_PROGRAM
    command = [program, "-b", backend, "-o", "out/", "--log", "log", *arguments]
    done = run(command, **{"status": None, **options})
    log = read_log("log")
    verdicts = {
        name: {key: value for key, value in entry.items() if value not in ("cpu", "cuda")}
        for name, entry in log.items()
    }
    return Outcome(done.returncode, read_tree("out"), verdicts, log, done.messages)
