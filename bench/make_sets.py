#!/usr/bin/env python3
"""Builds the benchmarks' input folders from a folder of large JPEG photographs.

Every picture is a mosaic of shrunken crops, so that it has a real photograph's detail and bit rate.
A set repeats a few distinct pictures. The same arguments give the same files, and a set that is
there already, with that many files, is left alone.
"""

import argparse
import io
import multiprocessing
import os
import struct
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from multiprocessing.pool import Pool
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import cv2
import display_p3
import numpy as np
import shards
from jobs import GROUPS, JOBS
from PIL import Image

Size = tuple[int, int]

HD, CAMERA, A4_AT_300_DPI = (1920, 1080), (4032, 3024), (2480, 3508)
TILE = 1100
MARKS = {".png": b"\x89PNG", ".webp": b"WEBP", ".heic": b"ftyp", ".tif": b"II*\0"}
ORIENTATION_TAG, TURNED_CLOCKWISE = 0x0112, 6

photos: list[Image.Image] = []  # loaded once, before the workers fork


def mosaic(size: Size, rng: Random) -> Image.Image:
    canvas = Image.new("RGB", size)
    for y in range(0, canvas.height, TILE):
        for x in range(0, canvas.width, TILE):
            width, height = min(TILE, canvas.width - x), min(TILE, canvas.height - y)
            photo = rng.choice(photos)
            zoom = rng.uniform(0.7, 1.0) * min(photo.width / width, photo.height / height)
            left = rng.uniform(0, photo.width - width * zoom)
            top = rng.uniform(0, photo.height - height * zoom)
            box = (left, top, left + width * zoom, top + height * zoom)
            canvas.paste(photo.resize((width, height), Image.Resampling.LANCZOS, box), (x, y))
    return canvas


def encode(image: Image.Image, kind: str = "JPEG", **options: Any) -> bytes:
    file = io.BytesIO()
    defaults = {} if kind == "TIFF" else {"quality": 90, "subsampling": "4:2:0"}
    image.save(file, kind, **(defaults | options))
    return file.getvalue()


def small_picture(rng: Random) -> Image.Image:
    long, short = rng.choice([500, 500, 500, 640, 480]), rng.randint(300, 427)
    return mosaic((long, short) if rng.random() < 0.75 else (short, long), rng)


def small(rng: Random, _: int, progressive: bool = False) -> bytes:
    """Sizes and settings vary, as in a scraped data set."""
    image, subsampling = small_picture(rng), rng.choice(["4:4:4", "4:2:0"])
    optimize = rng.random() < 0.5
    return encode(image, subsampling=subsampling, optimize=optimize, progressive=progressive)


def scraped(rng: Random, index: int) -> bytes:
    """Of every hundred, 8 are PNGs and 25 progressive JPEGs, spread among the others."""
    place = index * 37 % 100
    if place < 8:
        return encode(small_picture(rng), "PNG")
    return small(rng, index, progressive=place < 8 + 25)


def one_in_ten_progressive(size: Size) -> Callable[[Random, int], bytes]:
    return lambda rng, index: encode(mosaic(size, rng), progressive=index % 10 == 5)


def phone(rng: Random, _: int) -> bytes:
    """Held upright, with a restart marker after each row of blocks."""
    pixels = np.asarray(mosaic(CAMERA, rng))[..., ::-1]
    options = [cv2.IMWRITE_JPEG_QUALITY, 90, cv2.IMWRITE_JPEG_RST_INTERVAL, CAMERA[0] // 16]
    jpeg: bytes = cv2.imencode(".jpg", pixels, options)[1].tobytes()
    exif = Image.Exif()
    exif[ORIENTATION_TAG] = TURNED_CLOCKWISE
    segment: bytes = exif.tobytes()
    return jpeg[:2] + b"\xff\xe1" + struct.pack(">H", len(segment) + 2) + segment + jpeg[2:]


def heic(rng: Random, _: int) -> bytes:
    """It needs heif-enc, which Debian has in libheif-examples."""
    with tempfile.TemporaryDirectory() as folder:
        source, coded = Path(folder, "in.jpg"), Path(folder, "out.heic")
        source.write_bytes(encode(mosaic(CAMERA, rng), quality=98))
        command = ["heif-enc", "-q", "45", "-p", "preset=ultrafast", "-o", str(coded), str(source)]
        subprocess.run(command, check=True, capture_output=True)
        return coded.read_bytes()


def typed_page(rng: Random, lines: int, spacing: int, letters: tuple[int, int]) -> Image.Image:
    width, height = A4_AT_300_DPI
    page = np.full((height, width, 3), 255, np.uint8)
    for line in range(lines):
        text = "".join(rng.choices("etaoinshrdlucmfw   ", k=rng.randint(*letters)))
        at = (250, 400 + spacing * line)
        cv2.putText(page, text, at, cv2.FONT_HERSHEY_COMPLEX, 1.3, (30, 30, 30), 2, cv2.LINE_AA)
    return Image.fromarray(page)


def scan(rng: Random, _: int) -> bytes:
    """A white page with a few lines of text."""
    return encode(typed_page(rng, rng.randint(2, 15), 70, (40, 80)))


def full_page(rng: Random, _: int) -> bytes:
    """Yellowish paper that is full of text, with uneven light and a sensor's noise."""
    page = np.asarray(typed_page(rng, 56, 52, (78, 86)), np.float32)
    noise = np.random.default_rng(rng.getrandbits(32))
    light = noise.uniform(0.7, 0.97, (4, 3)).astype(np.float32)
    page *= cv2.resize(light, A4_AT_300_DPI, interpolation=cv2.INTER_CUBIC)[..., None]
    page *= np.array([1, 0.97, 0.9], np.float32)
    page += 4 * noise.standard_normal(page.shape, np.float32)
    return encode(Image.fromarray(page.clip(0, 255).astype(np.uint8)), quality=83)


def fax(rng: Random, index: int) -> bytes:
    """The same in black and white, as a scanner saves it."""
    page = Image.open(io.BytesIO(full_page(rng, index))).convert("L")
    bilevel = page.convert("1", dither=Image.Dither.NONE)
    return encode(bilevel, "TIFF", compression="group4", dpi=(300, 300))


def hd_or_flat(rng: Random, index: int) -> bytes:
    if index % 100 != 50:
        return encode(mosaic(HD, rng))
    return encode(Image.new("RGB", CAMERA, tuple(rng.randbytes(3))))


class InputSet(NamedTuple):
    files: int
    distinct: int
    make: Callable[[Random, int], bytes]
    archives: int = 0  # that hold its files, which are then those of "small"


SETS = {
    "small": InputSet(100_000, 1024, small),
    "shards": InputSet(100_000, 1024, small, archives=10),
    "one-shard": InputSet(100_000, 1024, small, archives=1),
    "hd": InputSet(10_000, 128, lambda rng, _: encode(mosaic(HD, rng))),
    "camera": InputSet(2_000, 48, lambda rng, _: encode(mosaic(CAMERA, rng))),
    "png": InputSet(1_000, 48, lambda rng, _: encode(mosaic(HD, rng), "PNG")),
    "p3": InputSet(
        2_000, 48, lambda rng, _: encode(mosaic(CAMERA, rng), icc_profile=display_p3.profile())
    ),
    "scraped": InputSet(100_000, 1000, scraped),
    "pages": InputSet(2_000, 16, full_page),
    "fax": InputSet(2_000, 16, fax),
    "album": InputSet(400, 8, lambda rng, _: encode(mosaic(CAMERA, rng))),
    "heic": InputSet(200, 4, heic),
    "webp": InputSet(20_000, 256, lambda rng, _: encode(small_picture(rng), "WEBP", quality=80)),
    "phone": InputSet(1_000, 16, phone),
    "scans": InputSet(2_000, 16, scan),
    "q100": InputSet(2_000, 32, lambda rng, _: encode(mosaic(HD, rng), quality=100)),
    "hd-mixed": InputSet(10_000, 130, one_in_ten_progressive(HD)),
    "camera-mixed": InputSet(2_000, 50, one_in_ten_progressive(CAMERA)),
    "small-progressive": InputSet(100_000, 1024, lambda rng, i: small(rng, i, progressive=True)),
    "progressive": InputSet(1_000, 32, lambda rng, _: encode(mosaic(HD, rng), progressive=True)),
    "flat": InputSet(10_000, 100, hd_or_flat),
}


def suffix_of(data: bytes) -> str:
    return next((suffix for suffix, mark in MARKS.items() if mark in data[:12]), ".jpg")


def write_picture(folder: Path, index: int, files: int, link: bool) -> None:
    """Writes one of a set's distinct pictures, and its repeats."""
    spec = SETS[folder.name]
    data = make_picture(folder.name, index)
    suffix = suffix_of(data)
    first, *repeats = (folder / f"{i:06d}{suffix}" for i in range(index, files, spec.distinct))
    first.write_bytes(data)
    for path in repeats:
        if link:
            os.link(first, path)
        else:
            path.write_bytes(data)


def make_picture(name: str, index: int) -> bytes:
    return SETS[name].make(Random(f"{name}{index}"), index)


def write_shards(pool: Pool, folder: Path, files: int) -> None:
    spec = SETS[folder.name]
    for path in folder.glob("*.tar"):
        path.unlink()
    distinct = pool.map(partial(make_picture, "small"), range(min(files, spec.distinct)))
    archives = [folder / name for name in shards.shard_names(files, spec.archives)]
    pool.map(partial(shards.write_shard, distinct=distinct), archives, 1)


def wanted_counts(words: list[str], scale: float) -> dict[str, int]:
    counts = {}
    for word in words:
        name, _, count = word.partition("=")
        for each in [JOBS[job].input_set for job in GROUPS[name]] if name in GROUPS else [name]:
            if each not in SETS or (count and not count.isdigit()):
                sys.exit(f"{word}: expected SET or SET=COUNT, of {', '.join([*SETS, *GROUPS])}")
            counts[each] = int(count) if count else max(1, round(SETS[each].files * scale))
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path)
    parser.add_argument("out", type=Path)
    choices = f"{', '.join([*SETS, *GROUPS])}; by default main, about 20 GB"
    parser.add_argument("sets", nargs="*", default=["main"], metavar="SET[=COUNT]", help=choices)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the usual counts")
    parser.add_argument("--link", action="store_true", help="make the repeats hard links")
    args = parser.parse_intermixed_args()

    work, archived = [], []
    for name, files in wanted_counts(args.sets, args.scale).items():
        folder = args.out / name
        if folder.is_dir():
            if (shards.pictures_below(folder) or len(os.listdir(folder))) == files:
                continue
            for path in folder.glob(f"{'[0-9]' * 6}.*"):
                path.unlink()
        folder.mkdir(parents=True, exist_ok=True)
        if SETS[name].archives:
            archived.append((folder, files))
        else:
            work += [(folder, i, files, args.link) for i in range(min(files, SETS[name].distinct))]
    if not work and not archived:
        return
    photos.extend(Image.open(path).convert("RGB") for path in sorted(args.photos.glob("*.jpg")))
    if not photos:
        sys.exit(f"{args.photos} holds no .jpg photographs")
    with multiprocessing.get_context("fork").Pool(len(os.sched_getaffinity(0))) as pool:
        pool.starmap(write_picture, work, chunksize=1)
        for folder, files in archived:
            write_shards(pool, folder, files)


if __name__ == "__main__":
    main()
