"""A colour in a pipeline is sRGB, and an overlay is in its own space. Both must look so on a
picture of any colour space, and leave the picture as it looked."""

import os
import re
import subprocess
from pathlib import Path

import jpeg_files as jpeg
import numpy as np
import pytest
from colour_tools import (
    adobe_exif,
    assert_near,
    code_points_chunk,
    convert,
    gamma_chunk,
    patches,
    shown,
)
from harness import PROGRAM, encoded, imgkiln, opened
from PIL import Image
from png_files import chunk, png, text

COLOUR, GRAY = (120, 150, 90), (100,)
INK = (200, 90, 70)


def profile_chunk(profile):
    return text("any", profile, "iCCP")


SPACES = {
    "RGB profile": (COLOUR, profile_chunk(jpeg.wide_profile(gamma=1.8))),
    "gray profile": (GRAY, profile_chunk(jpeg.gray_profile(1.5))),
    "one-way profile": (COLOUR, profile_chunk(jpeg.scanner_profile())),
    "gAMA": (COLOUR, gamma_chunk(0.7)),
    "gAMA on gray": (GRAY, gamma_chunk(0.7)),
    "cICP": (COLOUR, code_points_chunk(12, 13)),
    "EXIF": (COLOUR, chunk("eXIf", adobe_exif())),
    "sRGB": (COLOUR, b""),
}


def picture_in(space, side=48):
    """It is transparent in its top left corner."""
    colour, declaration = SPACES[space]
    samples = np.full((side, side, len(colour) + 1), (*colour, 255))
    samples[:16, :16, -1] = 0
    return png(samples, before=declaration)


def look(data):
    """How the picture's opaque part is shown."""
    return shown(convert(data)[0])[-1, -1]


@pytest.mark.parametrize("space", SPACES)
@pytest.mark.parametrize("ink", [INK, (90, 90, 90)], ids=["colour", "gray"])
def test_drawn_colours_are_srgb(space, ink):
    source = picture_in(space)
    patches(ink).save("mark.png")
    digits = bytes(ink).hex()
    stages = [f"pad:80x80,{digits}", f"rotate:30,{digits}", f"flatten:{digits}"]
    for stage in [*stages, "overlay:mark.png,northwest", "overlay:mark.png,northwest,width=25%"]:
        out, warnings = convert(source, pipeline=stage)
        seen = shown(out)
        assert warnings == []
        assert_near(seen[0, 0], ink, tolerance=2)
        assert_near(seen[len(seen) // 2, len(seen) // 2], look(source))


def test_a_colour_is_converted_after_the_picture_has_been_gray():
    out, _ = convert(
        picture_in("RGB profile"), pipeline=f"gray|pad:60x60,gray|pad:80x80,{bytes(INK).hex()}"
    )
    assert_near(shown(out)[[0, 12], [0, 12]], [INK, (128,) * 3], tolerance=2)


@pytest.mark.parametrize("space", SPACES)
def test_white_and_black_are_the_ends_of_every_space(space):
    out, _ = convert(picture_in(space), pipeline="pad:60x60,black|pad:80x80")
    samples = np.asarray(opened(out).convert("RGB"))
    assert (samples[0, 0] == 255).all() and (samples[12, 12] == 0).all()


@pytest.mark.parametrize("own", [space for space in SPACES if space != "sRGB"])
@pytest.mark.parametrize(
    ("space", "options"), [("sRGB", []), ("EXIF", []), ("gray profile", []), ("cICP", ["--srgb"])]
)
def test_an_overlay_is_converted_from_its_own_space(own, space, options):
    mark = picture_in(own, side=32)
    Path("mark.png").write_bytes(mark)
    out, _ = convert(picture_in(space), *options, pipeline="overlay:mark.png")
    assert_near(shown(out)[-1, -1], look(mark), tolerance=2)


def test_an_overlay_in_the_pictures_space_keeps_colours_beyond_srgb(backend):
    profile = jpeg.wide_profile()
    patches((0, 255, 0)).save("mark.png", icc_profile=profile)
    source = encoded(patches(COLOUR), "PNG", icc_profile=profile)
    out, _ = convert(source, pipeline="overlay:mark.png", backend=backend)
    assert opened(out).getpixel((0, 0)) == (0, 255, 0)


def test_pictures_of_one_shape_and_other_spaces_get_plans_of_their_own(backend):
    patches(INK).save("mark.png")
    names = [f"{index}.png" for index in range(len(SPACES))]
    for name, space in zip(names, SPACES, strict=True):
        Path(name).write_bytes(picture_in(space))
    pipeline = f"pad:80x80,{bytes(INK).hex()}|overlay:mark.png,width=10%"
    imgkiln("-j1", "-o", "out/", pipeline, *names, backend=backend)
    for name in names:
        assert_near(shown(Path("out", name).read_bytes())[[0, -1], [0, -1]], [INK] * 2, tolerance=2)


@pytest.mark.parametrize("to", ["png", "jpg"])
@pytest.mark.parametrize("space", SPACES)
def test_a_colormaps_colours_are_srgb(space, to):
    """Only a PNG that keeps its own colour chunks cannot say so."""
    pipeline = f"colormap|pad:80x80,{bytes(INK).hex()}"
    out, warnings = convert(picture_in(space), pipeline=pipeline, to=to)
    if to == "png" and space.startswith(("gAMA", "cICP")):
        assert "not as sRGB" in warnings[0]
    else:
        assert warnings == []
        np.testing.assert_array_equal(shown(out), opened(out).convert("RGB"))
        assert_near(shown(out)[0, 0], INK)


def peak_megabytes(pipeline):
    """Read while the program waits for its list of inputs, by when it has loaded its overlays."""
    os.mkfifo("list")
    command = [PROGRAM, "-b", "cpu", "-o", "out/", "-T", "list", pipeline]
    with subprocess.Popen(command) as process, open("list", "w"):
        status = Path(f"/proc/{process.pid}/status").read_text()
    os.unlink("list")
    return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) >> 10


def test_an_overlay_named_in_many_stages_is_held_once():
    Image.new("RGBA", (2048, 1024), (*INK, 128)).save("mark.png")  # 8 MB
    stages = [f"overlay:mark.png,opacity=0.5,margin={margin}" for margin in range(25)]
    once = peak_megabytes(stages[0])
    assert once > 8 and peak_megabytes("|".join(stages)) < once + 16
