"""Our JPEG decoder for the CPU against libjpeg-turbo, on seeded files and damage."""

from pathlib import Path

import pytest
from folders import convert, write_folder
from harness import encoded, helper_program, picture, run
from PIL import Image

needs_avx2 = pytest.mark.skipif(
    "avx2" not in Path("/proc/cpuinfo").read_text(), reason="the library decodes without AVX2"
)


def compare(kind, max_side, files):
    """Files taken, refused by both, and declined by ours alone. A failure prints its replay."""
    done = run([helper_program("cpu_jpeg_decode"), kind, max_side, 0, files], timeout=900)
    return [int(count) for count in done.stdout.split()]


@pytest.mark.parametrize(("max_side", "files"), [(40, 2000), (300, 150), (1200, 8)])
def test_intact_files_equal_the_library(max_side, files):
    taken, refused, declined = compare("intact", max_side, files)
    assert (taken + declined, refused) == (files, 0)


@needs_avx2
@pytest.mark.parametrize(("max_side", "files"), [(48, 10_000), (400, 200)])
def test_damaged_files_get_the_library_s_verdict(max_side, files):
    taken, refused, _ = compare("damaged", max_side, files)
    assert taken > files // 50 and refused > files // 50


@needs_avx2
def test_stats_count_the_files_that_are_left_to_the_library():
    plain = encoded(picture(40, 30))
    files = {
        "plain.jpg": plain,
        "inks.jpg": encoded(Image.new("CMYK", (8, 8))),
        "no-end-marker.jpg": plain[:-2],
        "other.png": encoded(picture(8, 8), "PNG"),
    }
    outcome = convert("--stats", "invert", write_folder("in", files), status=0)
    assert outcome.stat("left to libjpeg-turbo:") == 2
