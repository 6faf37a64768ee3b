"""Other people's JPEG files each give the right picture, or a refusal that names the cause."""

import io
from pathlib import Path

import numpy as np
import pytest
from harness import CORPUS, imgkiln, needs_corpus, pixels, read_log
from jpeg_files import coded_data_at, patched
from PIL import Image, ImageCms, ImageOps

pytestmark = needs_corpus

REFUSED = {"12-bit.jpg": "12-bit", "lossless.jpg": "lossless", "height-in-dnl.jpg": "DNL"}
MAY_WARN = {"bytes-before-eoi.jpg"}


def reference(path, to_srgb):
    """Pillow's picture, and how far ours may lie from it: Little CMS's versions differ."""
    with Image.open(path) as stored:
        image, profile = ImageOps.exif_transpose(stored), stored.info.get("icc_profile")
    if profile and (to_srgb or image.mode == "CMYK"):
        srgb = ImageCms.createProfile("sRGB")
        return ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode="RGB"), 1
    return image.convert("RGB") if image.mode == "CMYK" else image, 0


@pytest.mark.parametrize(
    ("folder", "options"), [("jpeg", []), ("jpeg", ["--srgb"]), ("orientation", []), ("photos", [])]
)
def test_every_file_gives_its_picture_or_its_refusal(folder, options):
    paths = sorted((CORPUS / folder).glob("*.[jm]p[go]"))
    status = int(folder == "jpeg")
    arguments = ["-o", "out/", "-f", "png", "--compression", 0, "--log", "log", *options]
    imgkiln(*arguments, "copy", *paths, status=status)
    log = read_log("log")
    for path in paths:
        entry = log[path.name]
        if path.name in REFUSED:
            assert REFUSED[path.name] in entry["error"]
            continue
        assert entry["status"] == "ok" and (path.name in MAY_WARN or not entry["warnings"]), entry
        want, tolerance = reference(path, bool(options))
        with Image.open(entry["output"]) as got:
            assert (got.mode, got.size) == (want.mode, want.size), path.name
            assert np.abs(np.asarray(got, np.int16) - want).max() <= tolerance, path.name
            keeps_profile = not options and "cmyk" not in path.name and "ycck" not in path.name
            kept = want.info.get("icc_profile") if keeps_profile else None
            assert got.info.get("icc_profile") == kept, path.name


@pytest.mark.parametrize("name", ["profile-display-p3.jpg", "profile-adobe-rgb.jpg"])
def test_srgb_restores_the_original_colours(name):
    def error(*options):
        imgkiln("-o", "out.png", *options, "copy", CORPUS / "jpeg" / name)
        return np.abs(pixels("out.png") - original).mean()

    original = pixels(CORPUS / "jpeg" / "progressive-420.jpg").astype(int)
    assert error("--srgb") < 2.5 and error("--srgb") < error() * 0.6


def test_one_file_odd_and_cut(backend):
    intact = CORPUS / "jpeg" / "baseline-420.jpg"
    data = intact.read_bytes()
    odd = patched(data, coded_data_at(data) - 2, b"\0")
    for variant in [odd, odd[:-2], data[:-2]]:
        imgkiln("-o", "odd.png", "copy", "-", input=variant, backend=backend)
        np.testing.assert_array_equal(pixels("odd.png"), pixels(intact))

    done = imgkiln("-o", "cut.png", "copy", "-", input=data[:3000], status=1, backend=backend)
    assert "truncated" in done.messages and not Path("cut.png").exists()
    arguments = ["-o", "cut.png", "--allow-truncated", "copy", "-"]
    assert "warning" in imgkiln(*arguments, input=data[:3000], backend=backend).messages
    np.testing.assert_array_equal(pixels("cut.png")[:32], pixels(intact)[:32])


def test_mixed_sampling_does_not_disturb_its_neighbours(backend):
    names = ["baseline-444.jpg", "baseline-mixed-sampling.jpg", "size-33x33.jpg"]
    paths = [CORPUS / "jpeg" / name for name in names]
    imgkiln("-o", "out/", "-f", "png", "-j", 1, "copy", *paths, backend=backend)
    for path in paths:
        np.testing.assert_array_equal(pixels(f"out/{path.stem}.png"), pixels(path))


@pytest.mark.parametrize("name", ["mpo-stereo.mpo", "mpo-display-p3-gainmap.jpg"])
def test_in_place_spares_a_file_of_two_pictures(name):
    data = (CORPUS / "jpeg" / name).read_bytes()
    Path("a.jpg").write_bytes(data)
    assert "embedded pictures" in imgkiln("--in-place", "copy", "a.jpg", status=1).messages
    assert Path("a.jpg").read_bytes() == data
