"""What a plan says of itself: where it takes a point, and whether it changes any pixel."""

import json

import numpy as np
import pytest
from harness import helper_program, run
from PIL import Image, ImageOps
from stage_tools import from_samples, save_oriented, through_files

WIDTH, HEIGHT = 403, 301


def facts(pipeline, orientation=1, channels=3):
    command = [helper_program("plan_facts"), pipeline, WIDTH, HEIGHT, channels, orientation]
    return json.loads(run(command).stdout)


def centre_of_mass(samples):
    """As (x, y), from the outer corner of the first pixel."""
    sums = (samples.sum(axis=axis) for axis in (0, 1))
    return [np.average(np.arange(len(mass)) + 0.5, weights=mass) for mass in sums]


@pytest.mark.parametrize(
    "pipeline",
    [
        "blur:5|invert|invert",
        "flip|rotate:90|transpose|flop",
        "resize:100x40",
        "gray|fit:50x50",
        "cover:60x50",
        "short:150|crop:140x145",
        "crop:280x290+11+7|flop|pad:333x300,black",
        "rotate:90|resize:150%",
        "fit:200x200|rotate:-33,black|flip|pad:300x300,black",
    ],
)
def test_the_transform_follows_a_spot(pipeline):
    y, x = np.mgrid[:HEIGHT, :WIDTH]
    spot = from_samples(np.rint(250 * np.exp(-((x - 170) ** 2 + (y - 110) ** 2) / 600)))
    paths = {turn: save_oriented(spot, f"{turn}.jpg", turn, quality=100) for turn in range(1, 9)}
    results = through_files(pipeline, paths.values())
    for (turn, path), got in zip(paths.items(), results, strict=True):
        with Image.open(path) as stored:
            source = centre_of_mass(np.asarray(ImageOps.exif_transpose(stored)))
        matrix = np.reshape(facts(pipeline, turn, channels=1)["transform"], (2, 3))
        assert centre_of_mass(got[..., 0]) == pytest.approx(matrix @ [*source, 1], abs=0.05), turn


@pytest.mark.parametrize(
    ("pipeline", "transform"),
    [
        ("copy", [1, 0, 0, 0, 1, 0]),
        ("flop", [-1, 0, WIDTH, 0, 1, 0]),
        ("rotate:90", [0, -1, HEIGHT, 1, 0, 0]),
        ("crop:20x10+3+4|resize:40x5", [2, 0, -6, 0, 0.5, -2]),
    ],
)
def test_simple_transforms_are_exact(pipeline, transform):
    assert facts(pipeline, orientation=3)["transform"] == transform


@pytest.mark.parametrize("orientation", [1, 4, 6])
@pytest.mark.parametrize(
    ("pipeline", "channels", "keeps"),
    [
        ("copy", 3, True),
        ("fit:500x500", 3, True),
        ("flip|flip", 3, True),
        ("invert|rotate:90|invert|rotate:270", 3, True),
        ("gray", 1, True),
        ("gray", 3, False),
        ("rgb", 1, False),
        ("flip", 3, False),
        ("rotate:270", 3, False),
        ("crop:300x300+0+0", 3, False),
        ("fit:50x50", 3, False),
        ("blur:3", 3, False),
    ],
)
def test_whether_pixels_are_kept(pipeline, channels, keeps, orientation):
    assert facts(pipeline, orientation, channels)["keeps_pixels"] == keeps


def test_only_copy_is_copy():
    pipelines = ["copy", "copy|copy", "copy|rgb", "flip|flip"]
    assert [facts(pipeline)["is_copy"] for pipeline in pipelines] == [True, True, False, False]


@pytest.mark.parametrize(
    ("pipeline", "channels", "is_shared"),
    [
        ("blur:3", 3, True),
        ("flatten", 4, True),
        ("blur:3", 4, False),
        ("pad:500x500,transparent", 3, False),
    ],
)
def test_formats_share_a_plan_unless_the_result_has_alpha(pipeline, channels, is_shared):
    assert facts(pipeline, channels=channels)["serves_jpeg"] == is_shared
