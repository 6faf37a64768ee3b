"""Writes the starting inputs of jpeg_decoder.c into a directory."""

import sys
from itertools import product
from pathlib import Path

import cv2
import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
from harness import encoded, picture  # noqa: E402


def seeds():
    photo = picture(37, 21)
    for progressive, subsampling in product([False, True], ["4:4:4", "4:2:2", "4:2:0"]):
        yield encoded(photo, progressive=progressive, subsampling=subsampling, optimize=True)
    for progressive in (0, 1):
        options = [cv2.IMWRITE_JPEG_PROGRESSIVE, progressive, cv2.IMWRITE_JPEG_RST_INTERVAL, 2]
        with_restarts = cv2.imencode(".jpg", np.asarray(photo), options)[1].tobytes()
        yield with_restarts
        yield with_restarts[: with_restarts.index(b"\xff\xd0") + 2]
        yield encoded(picture(17, 9, 1), progressive=progressive, quality=100)


if __name__ == "__main__":
    for index, seed in enumerate(seeds()):
        Path(sys.argv[1], str(index)).write_bytes(seed)
