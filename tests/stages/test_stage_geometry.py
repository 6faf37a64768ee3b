"""The stages that scale, cut and turn, against Pillow and torchvision's formulas."""

import random
from pathlib import Path

import cv2
import numpy as np
import pytest
from harness import imgkiln, picture
from PIL import Image, ImageOps
from stage_tools import (
    AWKWARD_SIZES,
    FILTERS,
    assert_close,
    check,
    from_samples,
    pictures,
    samples_of,
    save_all,
    through,
    through_one,
)

ALL_CHANNELS = (1, 2, 3, 4)
LANCZOS = FILTERS["lanczos"]


@pytest.mark.parametrize("name", FILTERS)
@pytest.mark.parametrize("size", [(1, 1), (17, 5), (40, 45), (150, 101)])
def test_resize_equals_pillow(name, size):
    stage = f"resize:{size[0]}x{size[1]},{name}"
    check(stage, lambda image: image.resize(size, FILTERS[name]), pictures())


@pytest.mark.parametrize("name", FILTERS)
def test_weights_equal_pillows_at_many_scales(name):
    rng = np.random.default_rng(5)
    rows = [from_samples(rng.integers(0, 256, (24, width))) for width in range(1, 1500, 19)]
    check(f"resize:211x24,{name}", lambda row: row.resize((211, 24), FILTERS[name]), rows)


def test_a_tall_strip_is_shrunk_down_its_length_first():
    def down_first(image):
        return image.resize((image.width, 50), LANCZOS).resize((7, 50), LANCZOS)

    def across_first(image):
        return image.resize((7, image.height), LANCZOS).resize((7, 50), LANCZOS)

    check("resize:7x50", down_first, pictures(sizes=[(3, 301)]))
    check("resize:7x50", across_first, pictures(sizes=[(3, 300)]))


@pytest.mark.parametrize(
    ("stage", "size", "result"),
    [
        ("resize:80x", (858, 1), (80, 1)),
        ("resize:x80", (1, 858), (1, 80)),
        ("resize:10x", (40, 10), (10, 2)),
        ("resize:10x", (40, 14), (10, 4)),
        ("resize:x30", (40, 20), (60, 30)),
        ("resize:50%", (41, 23), (20, 12)),
        ("resize:0.1%", (41, 23), (1, 1)),
        ("resize:250%", (10, 4), (25, 10)),
        ("fit:20x20", (900, 2), (20, 1)),
        ("fit:20x", (40, 90), (20, 45)),
        ("fit:x20", (90, 40), (45, 20)),
        ("fit:100x100", (40, 90), (40, 90)),
        ("fit:100x", (40, 900), (40, 900)),
        ("fit:100x,up=yes", (40, 90), (100, 225)),
        ("fit:30x20", (60, 40), (30, 20)),
        ("short:10", (30, 59), (10, 19)),
        ("short:10", (3, 2), (15, 10)),
    ],
)
def test_derived_sizes(stage, size, result):
    check(stage, lambda image: image.resize(result, LANCZOS), pictures(sizes=[size]))


def random_sizes(count, smallest):
    rng = random.Random(count)
    return [(rng.randint(smallest, 130), rng.randint(smallest, 130)) for _ in range(count)]


@pytest.mark.parametrize("name", FILTERS)
def test_fit_equals_pillows_contain(name):
    def contained(image):
        return ImageOps.contain(image, (50, 37), FILTERS[name])

    check(f"fit:50x37,{name},up=yes", contained, pictures([3], random_sizes(20, smallest=5)))


@pytest.mark.parametrize("name", FILTERS)
@pytest.mark.parametrize("size", [(16, 16), (45, 31)])
def test_cover_equals_pillows_fit(name, size):
    images = pictures() + pictures([3], [*random_sizes(12, smallest=2), (24, 16), (45, 50)])
    stage = f"cover:{size[0]}x{size[1]},{name}"
    check(stage, lambda image: ImageOps.fit(image, size, FILTERS[name]), images)


def centre_crop(image, width, height):
    left, top = round((image.width - width) / 2), round((image.height - height) / 2)
    return image.crop((left, top, left + width, top + height))


def test_short_and_crop_equal_torchvisions_formulas():
    def prepared(image):
        size = tuple(int(32 * side / min(image.size)) for side in image.size)
        return centre_crop(image.resize(size, FILTERS["bilinear"]), 28, 27)

    check("short:32,bilinear|crop:28x27", prepared, pictures(sizes=random_sizes(15, smallest=2)))


def test_crop():
    images = pictures(ALL_CHANNELS, [(9 + excess, 14 - excess) for excess in range(8)])
    check("crop:9x7", lambda image: centre_crop(image, 9, 7), images)
    check("crop:5x4+4+3", lambda image: image.crop((4, 3, 9, 7)), images)
    check("crop:1x1+0+0", lambda image: image.crop((0, 0, 1, 1)), images)


@pytest.mark.parametrize("region", ["21x5", "5x11", "20x10+1+0", "3x3+0+8"])
def test_a_crop_that_does_not_fit_fails_that_file(region):
    small, large = save_all([picture(20, 10), picture(40, 40)])
    done = imgkiln("-o", "out", f"gray|crop:{region}", small, large, status=1)
    assert f"{small}: stage 2 (crop): {region} does not fit in the 20x10 picture" in done.messages
    assert [path.name for path in Path("out").iterdir()] == [large.name]


@pytest.mark.parametrize(
    ("colour", "rgba", "modes"),
    [
        ("", (255, 255, 255, 255), "L LA RGB RGBA"),
        (",gray", (128, 128, 128, 255), "L LA RGB RGBA"),
        (",#102030", (16, 32, 48, 255), "RGB RGBA RGB RGBA"),
        (",transparent", (0, 0, 0, 0), "LA LA RGBA RGBA"),
        (",FF00007f", (255, 0, 0, 127), "RGBA RGBA RGBA RGBA"),
    ],
)
def test_pad_centres_on_a_colour_that_adds_the_channels_it_needs(colour, rgba, modes):
    def padded(image):
        canvas = Image.new("RGBA", (max(image.width, 12), max(image.height, 50)), rgba)
        corner = ((canvas.width - image.width) // 2, (canvas.height - image.height) // 2)
        canvas.paste(image.convert("RGBA"), corner)
        return canvas.convert(modes.split()[len(image.mode) - 1])

    check(f"pad:12x50{colour}", padded, pictures(ALL_CHANNELS))


@pytest.mark.parametrize("stage", ["pad:5x5,red", "rotate:360,transparent", "rotate:0", "copy"])
def test_a_colour_that_is_not_used_adds_nothing(stage):
    check(stage, lambda image: image, pictures(ALL_CHANNELS, [(5, 8)]))


@pytest.mark.parametrize(
    ("stage", "method"),
    [
        ("flip", Image.Transpose.FLIP_TOP_BOTTOM),
        ("flop", Image.Transpose.FLIP_LEFT_RIGHT),
        ("transpose", Image.Transpose.TRANSPOSE),
        ("rotate:90", Image.Transpose.ROTATE_270),
        ("rotate:180", Image.Transpose.ROTATE_180),
        ("rotate:-180", Image.Transpose.ROTATE_180),
        ("rotate:270", Image.Transpose.ROTATE_90),
        ("rotate:-90", Image.Transpose.ROTATE_90),
        ("rotate:450.0", Image.Transpose.ROTATE_270),
    ],
)
def test_turns_and_mirrors_equal_pillow(stage, method):
    check(stage, lambda image: image.transpose(method), pictures(ALL_CHANNELS))


@pytest.mark.parametrize("degrees", [0.3, 30, 45, 100.5, -17, 200])
def test_rotate_is_bilinear_about_the_centre(degrees):
    def rotated(image):
        cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
        width = int(np.ceil(image.width * abs(cos) + image.height * abs(sin)))
        height = int(np.ceil(image.width * abs(sin) + image.height * abs(cos)))
        y, x = np.mgrid[:height, :width] - np.reshape([height - 1, width - 1], (2, 1, 1)) / 2
        wide = np.pad(samples_of(image), ((1, 1), (1, 1), (0, 0)), constant_values=255)
        u = np.clip(x * cos + y * sin + (image.width + 1) / 2, 0, image.width + 0.999999)
        v = np.clip(y * cos - x * sin + (image.height + 1) / 2, 0, image.height + 0.999999)
        left, top = u.astype(int), v.astype(int)
        across, down = (u - left)[..., None], (v - top)[..., None]
        upper = wide[top, left] * (1 - across) + wide[top, left + 1] * across
        lower = wide[top + 1, left] * (1 - across) + wide[top + 1, left + 1] * across
        return np.rint(upper * (1 - down) + lower * down)

    check(f"rotate:{degrees}", rotated, pictures(sizes=AWKWARD_SIZES), tolerance=1)


def test_rotate_goes_clockwise_and_loses_nothing():
    samples = np.zeros((41, 41))
    samples[:4, 18:23] = 255
    got = through_one("rotate:45,black", from_samples(samples))[..., 0]
    moments = cv2.moments(got.astype(float))
    assert moments["m00"] == pytest.approx(samples.sum(), rel=0.02)
    reach = 18.5 / np.sqrt(2)
    assert moments["m10"] / moments["m00"] == pytest.approx(28.5 + reach, abs=0.1)
    assert moments["m01"] / moments["m00"] == pytest.approx(28.5 - reach, abs=0.1)


def test_nearest_copies_pixels_with_their_alpha():
    image = picture(30, 20, 4)
    (got,) = through("resize:13x47,nearest", [image])
    assert_close(got, image.resize((13, 47), FILTERS["nearest"]))
