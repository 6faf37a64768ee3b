"""trim finds the subject of clean pictures exactly, and of JPEG files closely."""

import numpy as np
import pytest
from harness import picture
from PIL import Image, ImageDraw, ImageFilter
from stage_tools import assert_close, check, save_oriented, through, through_files

BOX = (37, 21, 110, 64)


def on_background(mode, colour, box=BOX):
    canvas = Image.new(mode, (150, 90), colour)
    subject = picture(box[2] - box[0], box[3] - box[1], len(mode)).point(lambda v: v // 4 + 90)
    canvas.paste(subject, box)
    return canvas


def check_box(image, box, pipeline="trim"):
    check(pipeline, lambda whole: whole.crop(box), [image])


@pytest.mark.parametrize(
    ("mode", "colour"),
    [("L", 255), ("L", 0), ("RGB", "navy"), ("LA", (9, 0)), ("RGBA", "white"), ("RGBA", 0)],
)
def test_any_background(mode, colour):
    check_box(on_background(mode, colour), BOX)


@pytest.mark.parametrize("box", [(0, 0, 80, 50), (0, 30, 150, 90), (1, 1, 149, 89), (9, 0, 11, 90)])
def test_a_subject_that_reaches_edges_and_corners(box):
    check_box(on_background("RGB", "white", box), box)


def test_colour_under_a_transparent_border_does_not_count():
    image = picture(150, 90, 4)
    image.putalpha(on_background("L", 7))
    check_box(image, BOX)


def test_the_tolerance_includes_its_end():
    image = on_background("RGB", "white")
    image.paste((255, 243, 255), (5, 5, 25, 25))
    check_box(image, BOX)
    check_box(image, (5, 5, *BOX[2:]), "trim:11")


def test_specks_do_not_hold_an_edge_but_hairlines_do():
    image = on_background("L", 255)
    image.putpixel((3, 80), 0)
    image.paste(235, (140, 3, 142, 5))
    check_box(image, BOX)
    check_box(image, (3, 3, 142, 81), "trim:0")
    ImageDraw.Draw(image).line((50, 30, 25, 5), 225)
    check_box(image, (25, 5, *BOX[2:]))


def test_blank_pictures_stay_whole():
    speck = Image.new("L", (9, 9), 255)
    speck.putpixel((4, 4), 0)
    blanks = [Image.new(mode, size) for mode in ("L", "RGBA") for size in [(1, 1), (1, 9), (70, 3)]]
    check("trim", lambda image: image, [speck, *blanks])
    check("trim:255", lambda image: image, [picture(40, 30, channels) for channels in (2, 3)])


def cut_out(seed, shadow):
    """A round or a square subject on white, and its size as far as it shows."""
    mask = Image.new("L", (200, 160))
    draw = ImageDraw.Draw(mask)
    (draw.ellipse if seed % 2 else draw.rectangle)((30 + seed, 41 - seed, 140 + seed, 110), 255)
    image = Image.new("RGB", mask.size, "white")
    if shadow:
        image.paste(0, (9, 11), mask.filter(ImageFilter.GaussianBlur(8)).point(lambda v: v // 3))
    image.paste(picture(*mask.size, seed=seed), mask=mask)
    left, top, right, bottom = Image.fromarray(np.asarray(image).min(axis=2) < 243).getbbox()
    return image, (bottom - top, right - left)


@pytest.mark.parametrize("shadow", [False, True])
def test_cut_outs_with_jpeg_noise(shadow):
    images, sizes = zip(*(cut_out(seed, shadow) for seed in range(8)), strict=True)
    paths = [f"{index}.jpg" for index in range(len(images))]
    for image, path in zip(images, paths, strict=True):
        image.save(path, quality=85)
    excess = np.array([got.shape[:2] for got in through_files("trim", paths)]) - sizes
    assert excess.min() >= (-2 if shadow else 0) and excess.max() <= 2 * 3  # pixels on each side
    clean = np.array([got.shape[:2] for got in through("trim", images)]) - sizes
    assert clean.max() == 0 and clean.min() >= (-2 if shadow else 0)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_it_sees_the_picture_upright(orientation):
    path = save_oriented(on_background("RGB", "white"), "in.png", orientation)
    tight = save_oriented(on_background("RGB", "white").crop(BOX), "tight.png", orientation)
    assert_close(
        through_files("trim|flop", [path])[0], through_files("flop", [tight])[0].astype("u1")
    )
