"""--colors keeps a picture that has few enough, and otherwise comes close to it."""

import shutil

import numpy as np
import pytest
import tiff_files as t
from harness import CORPUS, encoded, imgkiln, needs_corpus, opened, picture, run
from jpeg_files import gray_profile, wide_profile
from metadata_runs import copied
from PIL import Image

BOTH_FORMATS = pytest.mark.parametrize("to", ["png", "tif"])


def reduced(image, count, to, **options):
    """The output as Pillow opens it, and its bits to a sample."""
    data, warnings = copied(encoded(image, "PNG", **options), "--colors", count, to=to)
    assert not warnings
    return opened(data), data[24] if to == "png" else opened(data).tag_v2[t.DEPTH][0]


def rgba(image):
    return np.asarray(image.convert("RGBA"))


def psnr(a, b):
    return 10 * np.log10(255**2 / np.mean((rgba(a)[..., :3] - np.float64(rgba(b))[..., :3]) ** 2))


def of_colours(count, channels):
    rng = np.random.default_rng(count)
    colours = rng.integers(0, 256, (count, channels), np.uint8)
    colours[:, 0] = rng.permutation(256)[:count]
    return Image.fromarray(np.squeeze(colours[rng.permutation(29 * 23).reshape(23, 29) % count]))


@BOTH_FORMATS
@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_few_enough_colours_are_kept_at_the_smallest_depth(to, channels):
    for count, depth in [(2, 1), (3, 2), (5, 4), (16, 4), (17, 8), (256, 8)]:
        image = of_colours(count, channels)
        out, bits = reduced(image, 256 if count % 2 else count, to)
        assert np.array_equal(rgba(out), rgba(image))
        assert bits == (8 if to == "tif" and channels % 2 == 0 else depth)


@BOTH_FORMATS
def test_black_and_white_becomes_one_bit_of_gray(to):
    dots = picture(77, 30, 1).convert("1")
    for image in (dots.convert("L"), dots.convert("RGBA"), Image.new("RGB", (9, 9), "white")):
        out, _ = reduced(image, 256, to)
        assert out.mode == "1" and np.array_equal(rgba(out), rgba(image))


@BOTH_FORMATS
@pytest.mark.parametrize("count", [2, 16, 256])
def test_other_pictures_come_closer_than_by_median_cut(to, count):
    image = picture(260, 200)
    out, _ = reduced(image, count, to)
    assert len(np.unique(rgba(out).view(np.uint32))) == count
    assert psnr(out, image) > psnr(image.quantize(count, dither=Image.Dither.NONE), image)


@BOTH_FORMATS
def test_clear_stays_clear_and_opaque_stays_opaque(to):
    samples = np.array(picture(120, 90, 4))
    samples[:5, :, 3], samples[-5:, :, 3] = 0, 255
    out = rgba(reduced(Image.fromarray(samples), 8, to)[0])
    assert len(np.unique(out.view(np.uint32))) <= 8
    assert not out[:5, :, 3].any() and (out[-5:, :, 3] == 255).all()


@BOTH_FORMATS
def test_the_profile_suits_what_is_written(to):
    def colours_of_profile(image, count, profile):
        return reduced(image, count, to, icc_profile=profile)[0].info.get("icc_profile", b"")[16:20]

    gray = picture(40, 40, 1)
    assert colours_of_profile(gray, 4, gray_profile(1)) == b"RGB "
    assert colours_of_profile(gray, 200, gray_profile(1)) == b"GRAY"
    assert colours_of_profile(gray.convert("1").convert("RGB"), 2, wide_profile()) == b""


@needs_corpus
@pytest.mark.skipif(not shutil.which("pngquant"), reason="pngquant is absent")
@pytest.mark.parametrize("name", ["flower", "the-spices-of-life", "canyon-wren"])
def test_photographs_are_level_with_pngquant(name):
    imgkiln("fit:400x400", CORPUS / f"photos/{name}.jpg", "-o", "a.png")
    imgkiln("--colors", "256", "copy", "a.png", "-o", "ours.png")
    run(["pngquant", "--nofs", "-o", "theirs.png", "256", "a.png"])
    original, ours, theirs = (Image.open(f"{each}.png") for each in ("a", "ours", "theirs"))
    assert psnr(ours, original) > psnr(theirs, original) - 1.5
