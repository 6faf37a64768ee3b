"""--max-bytes gives a lossy output the highest quality that fits."""

import re
from pathlib import Path

import pytest
from file_tools import make, names_in, refused
from harness import imgkiln, picture
from PIL import Image


@pytest.fixture(autouse=True)
def photo(in_scratch_directory):
    exif = Image.Exif()
    exif[0x010E] = "a long description " * 50
    picture(48, 40).save("a.jpg", exif=exif, quality=98)


def written(*options, **how):
    done = imgkiln(*options, "--stats", "-o", "-", "sharpen", "a.jpg", **how)
    done.counts = [int(re.search(f"{n}: (\\d+)", done.messages)[1]) for n in ("decodes", "encodes")]
    return done


@pytest.mark.parametrize(
    "options", ["-f jpg", "-f jpg --progressive --keep exif", "-f webp", "-f avif"]
)
def test_the_result_is_that_of_the_highest_quality_that_fits(backend, options):
    """WebP's sizes do not always rise with the quality, so the answer may be a neighbour."""
    files = {quality: written(*options.split(), "-q", quality).stdout for quality in range(58, 68)}
    limit = len(files[61])
    done = written(*options.split(), "-q", 100, "--max-bytes", limit, backend=backend)
    quality = max(quality for quality, data in files.items() if data == done.stdout)
    assert len(done.stdout) <= limit < len(files[quality + 1])
    assert done.counts[0] == 1 and 1 < done.counts[1] <= 8


@pytest.mark.parametrize("quality", [1, 2, 89, 90, 99])
def test_the_ends_of_the_search(quality):
    wanted = written("-q", quality).stdout
    done = written("-q", 100, "--max-bytes", len(wanted))
    assert len(done.stdout) == len(wanted) and done.counts[1] <= 8


def test_a_file_that_fits_is_encoded_once_and_no_better_than_asked(backend):
    done = written("-q", 40, "--max-bytes", "1M", backend=backend)
    assert done.stdout == written("-q", 40).stdout and done.counts == [1, 1]


def test_what_cannot_fit_fails_alone_and_by_name(backend):
    job = ["--each", "w=2,48", "-f", "jpg,png", "-o", "out/{w}.{ext}", "fit:{w}x", "a.jpg"]
    messages = imgkiln("--max-bytes", "0.66k", *job, backend=backend, status=1).messages
    assert re.search(r"out/48.jpg cannot fit in 660 bytes .* even at quality 1", messages)
    assert re.search(r"out/48.png cannot fit in 660 bytes .* without loss", messages)
    assert names_in("out") == ["2.jpg", "2.png"]


def test_another_limit_is_other_work():
    job = ["--incremental", "-v", "-o", "out/", "copy", "a.jpg"]
    said = [imgkiln("--max-bytes", size, *job).messages for size in ("1k", "1000B", "1KiB")]
    assert ["skipped" in text for text in said] == [False, True, False]
    assert "a size in bytes" in refused("--max-bytes", "0", *job)


def test_in_place_it_is_a_reason_to_rewrite():
    make("big.jpg", size=(64, 64))
    imgkiln("--in-place", "--max-bytes", "1k", "fit:100x100", "big.jpg")
    assert Path("big.jpg").stat().st_size <= 1000
