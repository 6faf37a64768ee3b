"""What holds for WebP and AVIF outputs alike, judged by dwebp and avifdec."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from harness import encoded, imgkiln, picture, read_log, read_tree, run_tool
from jpeg_files import CAMERA_XMP, LATITUDE_BYTES, camera_exif, gray_profile, wide_profile
from metadata_runs import copied, jpeg_with, replaced
from PIL import Image
from reading import convert_all, difference

PHOTO = picture(97, 61)


@pytest.fixture(params=["webp", "avif"])
def kind(request):
    return request.param


def shown(path):
    path = Path(path)
    decoder = {".webp": ["dwebp", path, "-o"], ".avif": ["avifdec", path]}[path.suffix]
    run_tool([*decoder, "shown.png"])
    return Image.open("shown.png")


def tags(path):
    return json.loads(run_tool(["exiftool", "-json", "-n", path]).stdout)[0]


def test_every_layout_of_channels_is_written(kind):
    images = {str(channels): picture(97, 61, channels) for channels in (1, 2, 3, 4)}
    images["dot"] = picture(1, 1)
    convert_all({name: encoded(image, "PNG") for name, image in images.items()}, to=kind)
    for name, image in images.items():
        error = difference(shown(f"out/{name}.{kind}").convert("RGBA"), image.convert("RGBA"))
        assert error[..., :3].mean() < 6 and error[..., 3].max() == 0, name


def test_avif_takes_a_quality_an_effort_and_a_subsampling():
    def written(*options):
        data, _ = copied(encoded(PHOTO, "PNG"), *options, to="avif")
        return data, re.search(rb"YUV(4\d\d)", run_tool(["avifdec", "--info", "out.avif"]).stdout)[
            1
        ]

    usual, poor, fine = written(), written("-q", "95,avif=30"), written("-q", "95")
    assert usual == written("-q", "81", "--compression", "1") != written("--compression", "3")
    assert len(poor[0]) < len(usual[0]) / 2 < len(fine[0]) / 2
    assert (usual[1], fine[1], written("--subsampling", "444")[1]) == (b"420", b"444", b"444")


def test_in_place_a_lossless_avif_stays_so():
    PHOTO.save("a.png")
    run_tool(["avifenc", "-s", 10, "--lossless", "a.png", "a.avif"])
    imgkiln("--in-place", "flip", "a.avif")
    assert np.array_equal(shown("a.avif"), np.asarray(PHOTO)[::-1])
    size = Path("a.avif").stat().st_size
    imgkiln("--in-place", "-q", 60, "flip", "a.avif")
    assert Path("a.avif").stat().st_size < size / 4


def test_metadata_goes_there_and_back(kind):
    source = jpeg_with(camera_exif(6), CAMERA_XMP)
    assert LATITUDE_BYTES not in copied(source, "--keep", "exif,xmp", to=kind)[0]
    there, warnings = copied(source, "--keep", "all", to=kind)
    seen = tags(f"out.{kind}")
    assert not warnings and seen["Orientation"] == 1 and "GPSLatitude" in seen
    assert shown(f"out.{kind}").size == (40, 80)
    back, warnings = copied(replaced(there)[0], "--keep", "all")
    assert not warnings and LATITUDE_BYTES in back and b"xmpmeta" in back
    assert Image.open("out.jpg").size == (40, 80)
    assert b"xmpmeta" not in copied(there, to=kind)[0]


def test_what_has_no_place_gets_a_warning(kind):
    source = encoded(PHOTO, comment=b"a caption")
    assert "comment was left out" in copied(source, "--keep", "text", to=kind)[1]


def test_no_orient_leaves_the_turn_for_viewers(kind):
    there, _ = copied(jpeg_with(camera_exif(6)), "--no-orient", "--keep", "exif", to=kind)
    line = convert_all({"there": there})["there"]
    assert (line["orientation"], line["pixels"].shape) == (6, (80, 40, 3))


def test_a_picture_looks_as_it_did_under_its_profile(kind):
    files = {
        "wide": encoded(PHOTO, "PNG", icc_profile=wide_profile()),
        "gray": encoded(PHOTO.convert("L"), "PNG", icc_profile=gray_profile(1.0)),
    }
    expected = convert_all(files, "--srgb", pipeline="rgb")
    convert_all(files, "-q", "100", *["--lossless"] * (kind == "webp"), to=kind)
    written = {name: Path(f"out/{name}.{kind}").read_bytes() for name in files}
    assert wide_profile() in written["wide"]
    for name, line in convert_all(written, "--srgb", pipeline="rgb").items():
        assert difference(line["pixels"], expected[name]["pixels"]).mean() < 1.5, name
        assert not line["warnings"]


def test_a_density_that_was_chosen_goes_into_the_exif(kind):
    def density(source, *options):
        there, _ = copied(source, *options, to=kind)
        copied(there)
        return Image.open("out.jpg").info.get("dpi")

    scan = encoded(PHOTO, "PNG", dpi=(204, 98))
    assert density(scan) == (204, 98)
    assert density(encoded(PHOTO, dpi=(72, 72))) is None
    assert density(jpeg_with(camera_exif()), "--keep", "copyright,gps", "--density", 72) == (72, 72)
    seen = tags("in")
    assert seen["XResolution"] == 72 and "GPSLatitude" in seen and "Warning" not in seen


def test_a_side_too_long_for_the_format_fails(kind):
    log = convert_all({"long": encoded(Image.new("L", (40000, 1)), "PNG")}, to=kind, status=1)
    assert "40000x1 is over" in log["long"]["error"]


def test_the_bytes_are_the_same_on_any_back_end_and_through_pipes(kind):
    Path("in").mkdir()
    picture(320, 200).save("in/a.jpg")
    picture(90, 70, 4).save("in/b.webp")
    imgkiln("-o", "in/c.avif", "copy", "in/b.webp")
    job = ["-a", "-f", kind, "--log", "log", "fit:80x80|sharpen:0.5"]
    imgkiln("-j", 1, "-o", "cpu/", *job, "in")
    imgkiln("-j", 3, "-o", "cuda/", *job, "in", backend="cuda")
    assert {line["backend"] for line in read_log("log").values()} == {"cuda"}
    assert len(read_tree("cpu")) == 3 and read_tree("cpu") == read_tree("cuda")
    imgkiln("--check", "-o", "cuda/", *job, "in")
    piped = imgkiln("-o", "-", *job, "-", input=Path("in/c.avif").read_bytes())
    assert piped.stdout == read_tree("cpu")[f"c.{kind}"]
    assert np.asarray(shown(f"cpu/a.{kind}")).shape[:2] == (50, 80)
