"""Colour profiles are carried over, or applied as Little CMS applies them under Pillow."""

import io
from pathlib import Path

import jpeg_files as jpeg
import numpy as np
import pytest
from harness import encoded, imgkiln, opened, picture, pixels, read_log
from jpeg_files import APP2, inserted, payloads, segment, wide_profile, without
from PIL import Image, ImageCms

PHOTO = picture(40, 24)
WIDE = wide_profile()
LONG = wide_profile(padding=150000)


def convert(data, *options, to="png", pipeline="copy", backend="cpu"):
    """The output, opened, and the log's entry."""
    Path("in").write_bytes(data)
    imgkiln("-o", f"out.{to}", "--log", "log", *options, pipeline, "in", backend=backend)
    return opened(Path(f"out.{to}").read_bytes()), read_log("log")["in"]


def in_srgb(data):
    image = opened(data)
    source = io.BytesIO(image.info["icc_profile"])
    mode = "RGB" if image.mode == "CMYK" else image.mode
    return ImageCms.profileToProfile(image, source, ImageCms.createProfile("sRGB"), outputMode=mode)


def assert_close(got, want):
    """Pillow may bring another version of Little CMS."""
    assert np.abs(np.asarray(got, int) - np.asarray(want)).max() <= 1


@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
@pytest.mark.parametrize("to", ["jpg", "png"])
@pytest.mark.parametrize("profile", [WIDE, LONG], ids=["short", "long"])
def test_a_profile_is_carried_over_unapplied(kind, to, profile):
    out, _ = convert(encoded(PHOTO, kind, icc_profile=profile), to=to)
    assert out.info["icc_profile"] == profile
    np.testing.assert_array_equal(out, convert(encoded(PHOTO, kind), to=to)[0])


def test_the_parts_of_a_profile_may_come_in_any_order():
    source = encoded(PHOTO, icc_profile=LONG)
    parts = [segment(APP2, part) for part in reversed(payloads(source, APP2))]
    assert convert(inserted(without(source, APP2), *parts))[0].info["icc_profile"] == LONG


@pytest.mark.parametrize(("kind", "channels"), [("JPEG", 3), ("PNG", 3), ("PNG", 4)])
def test_srgb_converts_and_writes_no_profile(kind, channels, backend):
    source = encoded(picture(40, 24, channels), kind, icc_profile=WIDE)
    out, _ = convert(source, "--srgb", backend=backend)
    assert "icc_profile" not in out.info
    assert_close(out.convert("RGB"), in_srgb(source).convert("RGB"))
    assert np.abs(np.asarray(out, int) - opened(source)).max() > 20
    np.testing.assert_array_equal(np.asarray(out)[..., 3:], np.asarray(opened(source))[..., 3:])


@pytest.mark.parametrize("channels", [1, 2])
def test_srgb_gives_gray_its_tone_curve(channels):
    image = picture(40, 24, channels)
    out, _ = convert(encoded(image, "PNG", icc_profile=jpeg.gray_profile(1)), "--srgb")
    want = np.atleast_3d(image).astype(float)
    linear = want[..., 0] / 255
    curved = np.where(linear < 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)
    want[..., 0] = 255 * curved
    assert_close(np.atleast_3d(out), want)


def test_srgb_comes_before_gray():
    source = encoded(PHOTO, icc_profile=wide_profile(gamma=1))
    assert_close(convert(source, "--srgb", pipeline="gray")[0], in_srgb(source).convert("L"))


def test_srgb_costs_nothing_where_the_profile_is_srgb_already():
    source = encoded(PHOTO, icc_profile=jpeg.nameless_srgb_profile())
    out, entry = convert(source, "--srgb", pipeline="gray", backend="cuda")
    assert entry["decoder"] == "cuda" and "icc_profile" not in out.info
    np.testing.assert_array_equal(out, convert(encoded(PHOTO), pipeline="gray")[0])


def test_each_file_gets_the_transform_of_its_own_profile():
    """There are more profiles than the cache holds, of one size, and each comes round again."""
    profiles = [wide_profile(gamma=1 + index / 8) for index in [*range(12), 11, 0, 10, 1]]
    names = [f"{index:02}" for index in range(len(profiles))]
    for name, profile in zip(names, profiles, strict=True):
        Path(name).write_bytes(encoded(PHOTO, icc_profile=profile))
    imgkiln("-o", "out/", "-f", "png", "-j", 1, "--srgb", "copy", *names)
    for name in names:
        assert_close(pixels(f"out/{name}.png"), in_srgb(Path(name).read_bytes()))


def test_kept_exif_says_srgb_after_a_conversion():
    source = encoded(PHOTO, icc_profile=WIDE, exif=jpeg.EXIF_ID + jpeg.camera_exif())
    for options, colour_space in [([], 0xFFFF), (["--srgb"], 1)]:
        out, _ = convert(source, "--keep", "exif", *options, to="jpg")
        assert out.getexif().get_ifd(jpeg.EXIF_DIRECTORY)[jpeg.COLOUR_SPACE] == colour_space


def without_a_part(source):
    return source.replace(segment(APP2, payloads(source, APP2)[1]), b"")


@pytest.mark.parametrize(
    "source",
    [
        encoded(PHOTO, icc_profile=b"no profile" * 20),
        encoded(PHOTO, icc_profile=WIDE[:-20]),
        encoded(PHOTO, icc_profile=WIDE.replace(b"rXYZ", b"none")),
        encoded(PHOTO, icc_profile=jpeg.cmyk_profile()),
        without_a_part(encoded(PHOTO, icc_profile=LONG)),
    ],
    ids=["no header", "cut", "no primary", "of other channels", "without a part"],
)
def test_a_useless_profile_costs_only_a_warning(source, backend):
    out, entry = convert(source, "--srgb", backend=backend)
    assert ["colour profile" in warning for warning in entry["warnings"]] == [True]
    assert "icc_profile" not in out.info
    np.testing.assert_array_equal(out, opened(encoded(PHOTO)))


def inks(**options):
    return encoded(Image.frombytes("CMYK", (64, 48), picture(64, 48, 4).tobytes()), **options)


def test_cmyk_without_a_profile_converts_as_in_pillow(backend):
    source = inks()
    out, _ = convert(source, backend=backend)
    np.testing.assert_array_equal(out, opened(source).convert("RGB"))


def test_cmyk_converts_through_its_profile_and_loses_it():
    source = inks(icc_profile=jpeg.cmyk_profile())
    out, entry = convert(source)
    assert "icc_profile" not in out.info and entry["warnings"] == []
    assert_close(out, in_srgb(source))


def test_cmyk_never_passes_on_an_rgb_profile():
    out, entry = convert(inks(icc_profile=WIDE))
    assert "icc_profile" not in out.info and "does not suit" in entry["warnings"][0]
    np.testing.assert_array_equal(out, opened(inks()).convert("RGB"))
