"""The GPU's JPEG decoder and encoder against libjpeg-turbo, on seeded files and damage."""

import pytest
from harness import ON_CARD, helper_program, imgkiln, picture, read_log, read_tree, run
from PIL import Image


def compare(kind, max_side, batches):
    """Files taken, refused by both, and declined by the GPU alone. A failure prints its replay."""
    done = run([helper_program("gpu_jpeg"), kind, max_side, 0, batches], timeout=900)
    return [int(count) for count in done.stdout.split()]


@pytest.mark.parametrize(("max_side", "batches"), [(40, 150), (300, 40), (1500, 4)])
def test_intact_files_equal_the_library(max_side, batches):
    taken, refused, declined = compare("intact", max_side, batches * (8 if ON_CARD else 1))
    assert taken > 0 and refused == 0
    assert declined == 0


@pytest.mark.parametrize(("max_side", "batches"), [(48, 400), (400, 20)])
def test_damaged_scans_get_the_library_s_verdict(max_side, batches):
    taken, refused, _ = compare("damaged", max_side, batches * (8 if ON_CARD else 1))
    assert taken > batches and refused > batches


@pytest.mark.parametrize("optimize", [False, True])
@pytest.mark.parametrize(("mode", "subsampling"), [("L", 0), ("RGB", 0), ("RGB", 2)])
def test_a_large_blank_page_stays_on_the_gpu(tmp_path, mode, subsampling, optimize):
    """Its bits repeat across several segments, where a wrong guess would never right itself."""
    page = Image.new(mode, (6000, 4000), "white")
    page.paste(picture(333, 90).convert(mode), (1000, 1500))
    page.save("page.jpg", subsampling=subsampling, optimize=optimize)
    for backend in ["cpu", "cuda"]:
        arguments = ["--log", "log", "-o", f"{backend}/", "crop:4000x64+900+1480", "page.jpg"]
        imgkiln(*arguments, backend=backend)
    assert read_log("log")["page.jpg"]["decoder"] == "cuda"
    assert read_tree(tmp_path / "cuda") == read_tree(tmp_path / "cpu")
