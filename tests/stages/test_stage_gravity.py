"""Where cover, crop and pad place the picture, and the shapes that crop and bucket choose."""

import math
import re

import numpy as np
import pytest
from harness import imgkiln, picture
from PIL import Image, ImageOps
from stage_tools import check, pictures, save_all

COMPASS = {
    "northwest": (0, 0),
    "north": (0.5, 0),
    "northeast": (1, 0),
    "west": (0, 0.5),
    "east": (1, 0.5),
    "southwest": (0, 1),
    "south": (0.5, 1),
    "southeast": (1, 1),
}
IMAGES = pictures([3], [(60, 20), (20, 60)])


@pytest.mark.parametrize("name", COMPASS)
def test_compass_points(name):
    x, y = COMPASS[name]

    def covered(image):
        return ImageOps.fit(image, (9, 7), Image.LANCZOS, centering=(x, y))

    def cropped(image):
        left, top = (image.width - 8) * x, (image.height - 6) * y
        return image.crop((left, top, left + 8, top + 6))

    def padded(image):
        canvas = Image.new("RGB", (71, 65), "white")
        canvas.paste(image, (int((71 - image.width) * x), int((65 - image.height) * y)))
        return canvas

    check(f"cover:9x7,gravity={name}", covered, IMAGES)
    check(f"crop:8x6,gravity={name}", cropped, IMAGES)
    check(f"pad:71x65,gravity={name}", padded, IMAGES)


@pytest.mark.parametrize(
    ("focus", "left", "top"), [("30%x20%", 20, 0), ("70% x 60%", 60, 20), ("95%x100%", 80, 30)]
)
def test_a_focus_is_as_near_the_middle_as_the_picture_allows(focus, left, top):
    image = picture(100, 50)
    check(f"crop:20,gravity={focus}", lambda i: i.crop((left, top, left + 20, top + 20)), [image])
    box = (left, 0, left + 20, 50)
    check(f"cover:4x10,gravity={focus}", lambda i: i.resize((4, 10), Image.LANCZOS, box), [image])


@pytest.mark.parametrize(
    ("values", "size", "box"),
    [
        ("16:9", (64, 64), (0, 14, 64, 50)),
        ("16:9", (100, 36), (18, 0, 82, 36)),
        ("16:9", (32, 18), (0, 0, 32, 18)),
        ("2:3,gravity=right", (50, 31), (29, 0, 50, 31)),
        ("1000", (5, 5), (0, 2, 5, 3)),
    ],
)
def test_crop_to_a_ratio(values, size, box):
    check(f"crop:ratio={values}", lambda image: image.crop(box), [picture(*size)])


def planned_sizes(pipeline, sizes):
    paths = save_all(images := [Image.new("1", size) for size in sizes])
    lines = imgkiln("--dry-run", "-o", "out/", pipeline, *paths).stdout.decode().splitlines()
    assert len(lines) == len(images)
    found = {line.split()[0]: re.findall(r"(\d+)x(\d+)", line)[-1] for line in lines}
    return [tuple(map(int, found[str(path)])) for path in paths]


def test_the_buckets_are_those_that_novelai_published():
    """Its list for 512x768 is in the README of NovelAI/novelai-aspect-ratio-bucketing. It also has
    512x512, which is added to the rule's, and strips that come of capping the sides at 1024."""
    tall = [(384, 1024), (384, 960), (384, 896), (448, 832), (512, 768), (512, 704), (576, 640)]
    published = {*tall, *((height, width) for width, height in tall)}
    sizes = [(60, side) for side in [23, *range(24, 161, 2)]]
    assert set(planned_sizes("bucket:512x768", sizes)) == published


@pytest.mark.parametrize(("side", "step"), [(1024, 64), (500, 24), (64, 64), (40, 1)])
def test_a_picture_gets_the_bucket_of_the_nearest_shape(side, step):
    sides = range(step, side * side // step + 1, step)
    buckets = {(one, side * side // one // step * step) for one in sides}
    buckets |= {(height, width) for width, height in buckets}
    sizes = [(1, 1), (900, 1), (1, 900), *np.random.default_rng(side).integers(1, 99, (30, 2))]
    sizes = [tuple(size) for size in sizes]
    for (width, height), got in zip(
        sizes, planned_sizes(f"bucket:{side},step={step}", sizes), strict=True
    ):
        misfits = {b: abs(math.log(b[0] / b[1] * height / width)) for b in buckets}
        assert misfits[got] == pytest.approx(min(misfits.values()))


def test_bucket_is_cover_at_its_size():
    def covered(image):
        return ImageOps.fit(image, (40, 24), Image.BICUBIC, centering=(0, 0.5))

    check("bucket:32,bicubic,step=8,gravity=left", covered, [picture(90, 50)])
