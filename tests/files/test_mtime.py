"""--keep mtime gives an output its input's time."""

import os

import pytest
from file_tools import make, statuses
from harness import imgkiln, picture
from PIL import Image

THEN = 1_234_567_890_123_456_789


def time_of(path):
    return os.stat(path).st_mtime_ns


@pytest.mark.parametrize(("keep", "kept"), [("mtime", True), ("all,mtime", True), ("all", False)])
def test_every_output_gets_it(backend, keep, kept):
    make("in/a.jpg")
    os.utime("in/a.jpg", ns=(0, THEN))
    for _ in ("new", "replaced"):
        imgkiln("--keep", keep, "-f", "jpg,png", "-o", "out", "flip", "in", backend=backend)
        assert [time_of(f"out/a.{kind}") == time_of("in/a.jpg") for kind in ("jpg", "png")] == [
            kept,
            kept,
        ]


@pytest.mark.parametrize(("keep", "has_exif"), [("mtime", True), ("none,mtime", False)])
def test_in_place_it_takes_no_metadata_away(keep, has_exif):
    exif = Image.Exif()
    exif[0x010E] = "words"
    picture(12, 8).save("a.jpg", exif=exif)
    os.utime("a.jpg", ns=(0, THEN))
    before = os.stat("a.jpg")
    imgkiln("--in-place", "--keep", keep, "flip", "a.jpg")
    assert time_of("a.jpg") == before.st_mtime_ns and os.stat("a.jpg").st_ino != before.st_ino
    assert (0x010E in Image.open("a.jpg").getexif()) == has_exif


def test_an_incremental_run_follows_the_time():
    make("a.jpg")
    job = ["--incremental", "-o", "out/", "flip", "a.jpg"]
    imgkiln(*job)
    for time, status in [(THEN, "ok"), (THEN, "skipped"), (10**18, "ok"), (10**18, "skipped")]:
        os.utime("a.jpg", ns=(0, time))
        assert statuses("--keep", "mtime", *job) == {"a.jpg": status}
        assert time_of("out/a.jpg") == time_of("a.jpg")


def test_a_time_that_the_disk_has_rounded_counts_as_kept():
    make("a.jpg")
    os.utime("a.jpg", ns=(0, THEN))
    job = ["--incremental", "--keep", "mtime", "-o", "out/", "flip", "a.jpg"]
    imgkiln(*job)
    for time, status in [(THEN // 10**9 * 10**9, "skipped"), (THEN + 10**6, "ok")]:
        os.utime("out/a.jpg", ns=(0, time))
        assert statuses(*job) == {"a.jpg": status}
