"""--srgb runs as an op: within 1 level of Little CMS, on both back ends, where it is cheapest."""

import io
import struct
from pathlib import Path

import jpeg_files as jpeg
import numpy as np
import pytest
from colour_tools import assert_near, convert
from harness import CORPUS, encoded, imgkiln, needs_corpus, opened, picture, read_log, static
from PIL import Image, ImageCms

SRGB = [(0.43604, 0.22249, 0.01392), (0.38511, 0.71690, 0.09706), (0.14305, 0.06061, 0.71393)]
ADOBE_RGB = [(0.60974, 0.31111, 0.01947), (0.20528, 0.62567, 0.06087), (0.14919, 0.06322, 0.74457)]
PRO_PHOTO = [(0.79767, 0.28804, 0), (0.13519, 0.71188, 0), (0.03134, 0.00009, 0.82491)]
RAISED_BLACK = b"curv\0\0\0\0" + struct.pack(">I4H", 4, 900, 7000, 27000, 65535)

PROFILES = {
    "P3": jpeg.wide_profile(),
    "Adobe RGB": jpeg.rgb_profile(ADOBE_RGB, jpeg.gamma_curve(2.2)),
    "ProPhoto": jpeg.rgb_profile(PRO_PHOTO, jpeg.gamma_curve(1.8)),
    "linear": jpeg.rgb_profile(SRGB, jpeg.gamma_curve(1)),
    "swapped": jpeg.rgb_profile(SRGB[::-1], jpeg.gamma_curve(2.2)),
    "raised black": jpeg.rgb_profile(ADOBE_RGB, RAISED_BLACK),
    "table": jpeg.scanner_profile(),
}


def every_kind_of_colour():
    """Noise, with rows of grays and of shadows."""
    samples = np.array(static(256, 200))
    samples[0] = np.arange(256)[:, None]
    samples[1:20] //= 12
    return Image.fromarray(samples)


@pytest.mark.parametrize("name", PROFILES)
def test_it_is_within_1_of_little_cms(name, backend):
    image = every_kind_of_colour()
    source = encoded(image, "PNG", icc_profile=PROFILES[name])
    out, warnings = convert(source, "--srgb", "--exact", backend=backend)
    srgb = ImageCms.createProfile("sRGB")
    assert_near(opened(out), ImageCms.profileToProfile(image, io.BytesIO(PROFILES[name]), srgb))
    assert warnings == []


def test_a_jpeg_that_is_converted_stays_on_the_gpu():
    for name in "P3", "table":
        Path(f"{name}.jpg").write_bytes(encoded(picture(64, 48), icc_profile=PROFILES[name]))
    arguments = ["--srgb", "--log", "log", "fit:40x40", "P3.jpg", "table.jpg"]
    for backend in "cpu", "cuda":
        imgkiln("-o", f"{backend}/", *arguments, backend=backend)
    for name, entry in read_log("log").items():
        assert (entry["decoder"], entry["encoder"]) == ("cuda", "cuda")
        assert Path("cuda", name).read_bytes() == Path("cpu", name).read_bytes()


@pytest.mark.parametrize(
    ("name", "arguments", "ops"),
    [
        ("P3", ["fit:32x32"], ["resample", "colour"]),
        ("Adobe RGB", ["cover:24x24|invert"], ["resample", "colour", "table"]),
        ("P3", ["--exact", "fit:32x32"], ["colour", "resample"]),
        ("P3", ["fit:16x16"], ["colour", "resample"]),
        ("P3", ["resize:200%"], ["colour", "resample"]),
        ("P3", ["gray|fit:32x32"], ["colour", "matrix", "resample"]),
        ("P3", ["crop:8x8"], ["colour"]),
        ("linear", ["fit:32x32"], ["colour", "resample"]),
        ("ProPhoto", ["fit:32x32"], ["colour", "resample"]),
        ("table", ["fit:32x32"], ["colour", "resample"]),
    ],
)
def test_only_a_space_much_like_srgb_is_converted_after_shrinking(name, arguments, ops):
    Path("in.jpg").write_bytes(encoded(picture(64, 48), icc_profile=PROFILES[name]))
    plan = imgkiln("--srgb", "--dry-run", "-o", "out.jpg", *arguments, "in.jpg").stdout.decode()
    assert [step.split()[0] for step in plan.split(" | ")[1:]] == ops


@needs_corpus
@pytest.mark.parametrize("name", ["Adobe RGB", "linear"])
@pytest.mark.parametrize("size", ["29%", "14%", "6.6%"])
def test_the_shortcuts_keep_a_vivid_photograph_above_43_db(name, size):
    plain = (CORPUS / "photos" / "singaporean-cityscape.jpg").read_bytes()
    part = jpeg.segment(jpeg.APP2, b"ICC_PROFILE\0\1\1" + PROFILES[name])
    source = jpeg.inserted(jpeg.without(plain, jpeg.APP2), part)
    quick, exact = (
        np.asarray(opened(convert(source, "--srgb", *options, pipeline=f"resize:{size}")[0]), float)
        for options in ([], ["--exact"])
    )
    assert np.mean((quick - exact) ** 2) < 255**2 / 10**4.3
