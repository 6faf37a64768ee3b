#!/usr/bin/env python3
"""The shards job through Python's tarfile and Pillow or OpenCV, with one process a core. Archives
are cut into parts, so that every core has work however few they are.

usage: tar_peers.py pillow|opencv shards IN_DIR OUT_DIR
"""

import io
import multiprocessing
import os
import sys
import tarfile
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from peers import middle_square

SIZE, QUALITY = (224, 224), 85
MEMBERS_IN_PART = 200


class Part(NamedTuple):
    archive: Path
    offset: int


def pillow(jpeg: bytes) -> bytes:
    from PIL import Image, ImageOps

    file = io.BytesIO()
    image = ImageOps.fit(Image.open(io.BytesIO(jpeg)), SIZE, Image.Resampling.LANCZOS)
    image.save(file, "JPEG", quality=QUALITY)
    return file.getvalue()


def opencv(jpeg: bytes) -> bytes:
    import cv2
    import numpy as np

    cv2.setNumThreads(1)
    image = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)
    square = middle_square(image, min(image.shape[:2]))
    small = cv2.resize(square, SIZE, interpolation=cv2.INTER_AREA)
    return bytes(cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, QUALITY])[1])


def parts_of(archive: Path) -> list[Part]:
    with tarfile.open(archive) as reader:
        return [Part(archive, member.offset) for member in reader.getmembers()[::MEMBERS_IN_PART]]


def convert_part(convert: Callable[[bytes], bytes], part: Part) -> bytes:
    """Gives the part's new members, without the blocks that end an archive."""
    result = io.BytesIO()
    with part.archive.open("rb") as file:
        file.seek(part.offset)
        with tarfile.TarFile(fileobj=file) as reader, tarfile.TarFile(None, "w", result) as writer:
            for member in islice(reader, MEMBERS_IN_PART):
                content = reader.extractfile(member)
                assert content
                data = convert(content.read()) if member.name.endswith(".jpg") else content.read()
                member.size = len(data)
                writer.addfile(member, io.BytesIO(data))
            return result.getvalue()


def main() -> None:
    libraries = {"pillow": pillow, "opencv": opencv}
    if len(sys.argv) != 5 or sys.argv[1] not in libraries:
        sys.exit(__doc__)
    library, _, source, out = sys.argv[1:]
    archives = sorted(Path(source).iterdir())
    cores = len(os.sched_getaffinity(0))
    with multiprocessing.get_context("fork").Pool(cores) as pool, ExitStack() as files:
        parts = [part for found in pool.map(parts_of, archives, 1) for part in found]
        outputs = {path: files.enter_context(Path(out, path.name).open("wb")) for path in archives}
        results = pool.imap(partial(convert_part, libraries[library]), parts)
        for part, members in zip(parts, results, strict=True):
            outputs[part.archive].write(members)
        for output in outputs.values():
            output.write(bytes(2 * tarfile.BLOCKSIZE))


if __name__ == "__main__":
    main()
