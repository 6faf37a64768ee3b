"""Where each output's work runs, and which files --in-place leaves alone."""

from pathlib import Path

import pytest
from folders import convert, mixed_files, write_folder
from harness import encoded, imgkiln, picture, read_log
from PIL import Image

NAMES = {"cpu": "CPU", "cuda": "GPU"}


@pytest.mark.parametrize("options", [[], ["-f", "png"], ["--progressive"]])
def test_a_dry_run_tells_the_route_that_a_run_takes(options):
    files = {name: data for name, data in mixed_files().items() if name[0] not in "bn"}
    folder = write_folder("in", files)
    told = convert("--dry-run", "-v", *options, "invert", folder, backend="cuda", status=0)
    taken = convert(*options, "invert", folder, backend="cuda", status=0)
    for name in files:
        places = [NAMES[place] for place in taken.places(name)]
        route = "decode on the {}, filter on the {}, encode on the {}".format(*places)
        reason = ", since " if "CPU" in places else "\n"
        assert f"in/{name}: {route}{reason}" in told.messages


def in_place(*arguments, name="a.jpg", **options):
    """The file's status, after a check that it is untouched exactly if it was skipped."""
    before = Path(name).stat().st_ino, Path(name).read_bytes()
    imgkiln("--in-place", "--log", "log", *arguments, name, **options)
    status = read_log("log")[name]["status"]
    assert ((Path(name).stat().st_ino, Path(name).read_bytes()) == before) == (status == "skipped")
    return status


@pytest.mark.parametrize(
    "arguments",
    [
        ["fit:500x500"],
        ["resize:100%"],
        ["flip|flip"],
        ["pad:8x8|rotate:0"],
        ["flatten|rgb"],
        ["--keep", "all", "--exact", "fit:500x500"],
        ["--srgb", "fit:500x500"],
    ],
    ids=" ".join,
)
@pytest.mark.parametrize("orientation", [1, 6])
def test_in_place_skips_a_file_whose_pixels_would_not_change(arguments, orientation, backend):
    exif = Image.Exif()
    exif[0x0112] = orientation
    Path("a.jpg").write_bytes(encoded(picture(64, 48), quality=60, exif=exif))
    assert in_place(*arguments, backend=backend) == "skipped"


@pytest.mark.parametrize(
    "arguments",
    [
        ["copy"],
        ["fit:32x32"],
        ["-q", "85", "fit:500x500"],
        ["--progressive", "fit:500x500"],
        ["--optimize", "fit:500x500"],
        ["--subsampling", "444", "fit:500x500"],
        ["--density", "300", "fit:500x500"],
        ["--keep", "none", "fit:500x500"],
    ],
    ids=" ".join,
)
def test_in_place_rewrites_a_file_when_there_is_a_reason(arguments):
    Path("a.jpg").write_bytes(encoded(picture(64, 48), quality=60))
    assert in_place(*arguments) == "ok"


def test_a_file_that_is_left_alone_loses_nothing_and_so_does_not_fail():
    Image.new("I;16", (8, 8), 300).save("deep.png")
    assert in_place("fit:500x500", name="deep.png") == "skipped"
    assert read_log("log")["deep.png"]["warnings"] == []
