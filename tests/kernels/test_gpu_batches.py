"""Batches whose results outgrow the room that the lane guessed for them, and so run in parts."""

import pytest
from folders import convert, write_folder
from harness import encoded, static
from png_files import interlaced

# The budget shrinks the lane's buffers, and noise codes to many times what a photograph does.
CRAMPED = ["--stats", "-j1", "--max-memory", "12M", "-f", "jpeg", "--subsampling", "444"]


def batches_for(quality, pipeline, folder):
    arguments = [*CRAMPED, "-q", quality, pipeline, folder]
    on_gpu = convert(*arguments, backend="cuda", status=0)
    assert on_gpu == convert(*arguments)
    assert {entry["encoder"] for entry in on_gpu.log.values()} == {"cuda"}
    return on_gpu.stat("gpu batches:")


@pytest.mark.parametrize(
    ("kind", "pipeline"), [("JPEG", "invert"), ("PNG", "rotate:3|resize:400x400,box")]
)
def test_pictures_that_overflow_the_results_run_again(kind, pipeline):
    pictures = (static(190 + i, 200, i) for i in range(18))
    files = {
        f"{i}.{kind}": interlaced(each)
        if kind == "PNG"
        else encoded(each, quality=30, subsampling=0)
        for i, each in enumerate(pictures)
    }
    folder = write_folder("in", files)
    assert batches_for(100, pipeline, folder) > batches_for(1, pipeline, folder)


def test_the_results_grow_for_a_picture_that_overflows_them_alone():
    folder = write_folder("in", {"a.jpg": encoded(static(900, 900), quality=30, subsampling=0)})
    assert batches_for(1, "invert", folder) == 1
    assert batches_for(100, "invert", folder) == 2
