"""A colour space that is declared without a profile counts as one, and a picture looks as it did
when its channels or its format change."""

import time

import jpeg_files as jpeg
import numpy as np
import pytest
from colour_tools import (
    ADOBE_RGB,
    BT2020,
    P3,
    SRGB,
    adobe_exif,
    as_srgb,
    assert_near,
    code_points_chunk,
    convert,
    gamma_chunk,
    patches,
    primaries_chunk,
    shown,
    srgb_light,
)
from harness import encoded, opened
from png_files import chunk, chunks_of, png, raw_profile, text

COLOURS = patches((55, 55, 55), (120, 150, 90), (170, 90, 80), (90, 100, 170), (230, 230, 230))
GRAYS = patches(20, 55, 128, 230)
LINEAR, NAMED_SRGB = gamma_chunk(1), chunk("sRGB", b"\0")
WIDE = jpeg.wide_profile()


def power(exponent):
    return lambda values: values**exponent


def bt709_light(values):
    return np.where(values < 0.081, values / 4.5, ((values + 0.099) / 1.099) ** (1 / 0.45))


def narrow_srgb_light(values):
    return srgb_light(np.clip((255 * values - 16) / 219, 0, 1))


def tagged(image, *chunks):
    return png(np.atleast_3d(image), before=b"".join(chunks))


def profile_chunk(profile):
    return text("any", profile, "iCCP")


def colour_chunks(data):
    return [kind for kind, _ in chunks_of(data) if kind in ("gAMA", "cHRM", "sRGB", "cICP", "iCCP")]


# The chunks, and the curve and primaries that they amount to.
DECLARED = {
    "linear": ([LINEAR], power(1), SRGB),
    "gamma 1.8": ([gamma_chunk(1 / 1.8), primaries_chunk(SRGB)], power(1.8), SRGB),
    "gamma and primaries": ([gamma_chunk(1 / 2.2), primaries_chunk(P3)], power(2.2), P3),
    "primaries alone": ([primaries_chunk(ADOBE_RGB)], srgb_light, ADOBE_RGB),
    "primaries in a line": ([LINEAR, primaries_chunk([0.3] * 8)], power(1), SRGB),
    "Display P3": ([code_points_chunk(12, 13)], srgb_light, P3),
    "BT.2020": ([code_points_chunk(9, 14)], bt709_light, BT2020),
    "narrow range": ([code_points_chunk(1, 13, False)], narrow_srgb_light, SRGB),
    "eXIf": ([chunk("eXIf", adobe_exif())], power(2.2), ADOBE_RGB),
    "EXIF in a text": ([raw_profile("exif", adobe_exif())], power(2.2), ADOBE_RGB),
    "cICP over iCCP": ([code_points_chunk(1, 8), profile_chunk(WIDE)], power(1), SRGB),
    "sRGB's cICP over iCCP": ([code_points_chunk(1, 13), profile_chunk(WIDE)], srgb_light, SRGB),
    "iCCP over gAMA": ([profile_chunk(WIDE), LINEAR], power(2.2), P3),
    "sRGB over gAMA": ([NAMED_SRGB, LINEAR], srgb_light, SRGB),
    "gAMA over EXIF": ([LINEAR, chunk("eXIf", adobe_exif())], power(1), SRGB),
    "gamma near 1/2.2": ([gamma_chunk(0.45), primaries_chunk(SRGB)], srgb_light, SRGB),
}


@pytest.mark.parametrize("image", [COLOURS, GRAYS], ids=["RGB", "gray"])
@pytest.mark.parametrize("name", DECLARED)
def test_a_declared_space_is_applied_or_crosses_to_jpeg(name, image):
    chunks, light, primaries = DECLARED[name]
    if image is GRAYS and "iCCP" in name:
        chunks = [c if b"iCCP" not in c else profile_chunk(jpeg.gray_profile(2.2)) for c in chunks]
    source = tagged(image, *chunks)
    want = as_srgb(np.atleast_3d(image), light, primaries)

    out, warnings = convert(source, "--srgb")
    assert opened(out).mode == image.mode and warnings == []
    assert_near(opened(out).convert("RGB"), want)
    assert_near(shown(out), want)

    out, warnings = convert(source, to="jpg")
    assert warnings == []
    assert_near(shown(out), want, tolerance=3)


def camera_jpeg(exif, **options):
    return encoded(COLOURS, quality=100, subsampling=0, exif=jpeg.EXIF_ID + exif, **options)


@pytest.mark.parametrize("exif", [adobe_exif("<"), adobe_exif(">"), adobe_exif("<", 2, b"R98")])
def test_adobe_rgb_in_exif_counts_as_a_profile(exif, backend):
    source = camera_jpeg(exif)
    want = as_srgb(opened(source), power(2.2), ADOBE_RGB)
    for options in [], ["--srgb"], ["--srgb", "--keep", "exif"]:
        out, warnings = convert(source, *options, backend=backend)
        assert ("icc_profile" in opened(out).info) == (not options) and warnings == []
        assert_near(shown(out), want)
    assert convert(out, "--srgb")[0] == convert(out)[0], "what was converted says so"


@pytest.mark.parametrize(
    "source",
    [
        camera_jpeg(adobe_exif(colour_space=1)),
        camera_jpeg(adobe_exif(index=b"R98")),
        camera_jpeg(adobe_exif(), icc_profile=jpeg.nameless_srgb_profile()),
    ],
    ids=["says sRGB", "has another index", "has a profile"],
)
def test_exif_that_does_not_mean_adobe_rgb(source):
    np.testing.assert_array_equal(opened(convert(source, "--srgb")[0]), opened(source))


def test_a_profile_that_is_made_holds_no_time():
    source = camera_jpeg(adobe_exif())
    profile = opened(convert(source)[0]).info["icc_profile"]
    assert int.from_bytes(profile[24:26], "big") < time.gmtime().tm_year


@pytest.mark.parametrize(
    ("profile", "fault"),
    [(WIDE, "does not suit"), (jpeg.gray_profile(2).replace(b"kTRC", b"none"), "is damaged")],
    ids=["unsuited", "damaged"],
)
def test_gamma_counts_where_the_profile_is_of_no_use(profile, fault):
    source = tagged(GRAYS, profile_chunk(profile), LINEAR)
    out, (warning,) = convert(source, "--srgb")
    assert fault in warning and colour_chunks(out) == []
    assert_near(shown(out), as_srgb(np.atleast_3d(GRAYS), power(1)))


def test_an_unsuited_profile_is_not_revived_by_a_change_of_channels():
    out, (warning,) = convert(tagged(GRAYS, profile_chunk(WIDE)), pipeline="rgb")
    assert "does not suit" in warning and colour_chunks(out) == []


def test_exif_says_srgb_only_after_a_conversion():
    source = tagged(GRAYS, profile_chunk(WIDE), chunk("eXIf", jpeg.camera_exif(1)))
    out, _ = convert(source, "--srgb", "--keep", "exif", to="jpg")
    assert opened(out).getexif().get_ifd(jpeg.EXIF_DIRECTORY)[jpeg.COLOUR_SPACE] == 0xFFFF


@pytest.mark.parametrize(
    ("transfer", "name", "grays"), [(16, "PQ", (64, 108)), (18, "HLG", (50, 97))]
)
def test_hdr_is_tone_mapped_with_a_warning(transfer, name, grays):
    """The first two grays are about 5 and 42 nits in PQ, and 5 and 26 in HLG. White is 203."""
    nits = {"PQ": (5.2, 41.7), "HLG": (5.4, 26.3)}[name]
    source = tagged(patches(*grays, 200, 255), code_points_chunk(9, transfer))
    for options, to in (["--srgb"], "png"), ([], "jpg"):
        out, (warning,) = convert(source, *options, to=to)
        assert f"HDR ({name})" in warning
        levels = shown(out)[0, ::16, 0]
        assert_near(levels[:2], as_srgb([[n / 203 * 255] for n in nits], power(1))[:, 0], 2)
        assert 220 < levels[2] < levels[3]
    out, warnings = convert(source)
    assert colour_chunks(out) == ["cICP"] and warnings == []


@pytest.mark.parametrize("unknown", [code_points_chunk(200, 13), gamma_chunk(1e-5)])
def test_an_unknown_space_is_kept_or_warned_of(unknown):
    source = tagged(COLOURS, unknown)
    assert convert(source)[1] == []
    for options, to in (["--srgb"], "png"), ([], "jpg"):
        (warning,) = convert(source, *options, to=to)[1]
        assert "colour space is unknown" in warning


@pytest.mark.parametrize("to", ["png", "jpg"])
@pytest.mark.parametrize(
    ("image", "profile", "pipeline"),
    [
        (GRAYS, jpeg.gray_profile(1), "rgb"),
        (GRAYS.convert("RGB"), jpeg.wide_profile(gamma=1), "gray"),
        (GRAYS.convert("RGB"), jpeg.wide_profile(gamma=1), "gray|rgb"),
    ],
)
def test_a_gray_looks_the_same_in_other_channels(image, profile, pipeline, to):
    out, warnings = convert(tagged(image, profile_chunk(profile)), pipeline=pipeline, to=to)
    assert warnings == []
    assert_near(shown(out), as_srgb(np.atleast_3d(GRAYS), power(1)))


def test_chunks_that_a_profile_overruled_go_with_it():
    source = tagged(COLOURS, profile_chunk(jpeg.nameless_srgb_profile()), LINEAR)
    assert colour_chunks(convert(source, pipeline="gray")[0]) == []
