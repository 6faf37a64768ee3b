"""Batches that outgrow the room that the lane guessed for them, and what one leaves to the next."""

import pytest
from folders import convert, write_folder
from harness import encoded, static
from jpeg_files import segment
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


def resized_alike(sizes, pipeline):
    """Through one lane, in this order. Gives the number of batches."""
    pictures = {size: encoded(static(*size), quality=30) for size in set(sizes)}
    folder = write_folder("in", {f"{i:04}.jpg": pictures[size] for i, size in enumerate(sizes)})
    on_gpu = convert("--stats", "-j1", "--exact", pipeline, folder, backend="cuda", status=0)
    assert on_gpu == convert("--exact", pipeline, folder)
    assert {entry["backend"] for entry in on_gpu.log.values()} == {"cuda"}
    return on_gpu.stat("gpu batches:")


@pytest.mark.parametrize("method", ["lanczos", "nearest"])
def test_weights_serve_a_lanes_later_batches(method):
    sizes = [(16 + i % 7, 12 + i % 5 + i // 300) for i in range(800)]
    assert resized_alike(sizes, f"resize:9x9,{method}") > 3


def test_weights_that_overflow_their_room_on_the_card_are_sent_again():
    sizes = [(300 + i % 400, 2) for i in range(1100)]
    assert resized_alike(sizes, "resize:40x1") > 4


def test_weights_are_sent_again_once_the_arena_has_grown():
    small = [(16 + i % 7, 12) for i in range(300)]
    assert resized_alike([*small, (2000, 1500), *small], "resize:9x9") > 2


def test_a_batch_may_hold_pictures_that_shrink_too_much_for_the_tensor_cores():
    sizes = [(50, height) for height in [40, 700, 60, 30, 400, 90]]
    assert resized_alike(sizes, "resize:40x24") == 1


def jpeg_of_size(size):
    """Noise, behind a comment that makes up the size."""
    side = int((size / 5) ** 0.5)
    data = encoded(static(side, side), quality=100, subsampling=0)
    padded = data[:2] + segment(0xFE, bytes(size - len(data) - 4)) + data[2:]
    assert len(padded) == size
    return padded


@pytest.mark.parametrize("edge", [16 << 10, 128 << 10, 256 << 10])
def test_a_file_that_is_read_into_a_lane_in_pieces_arrives_whole(edge):
    files = {f"{over}.jpg": jpeg_of_size(edge + over) for over in [-1, 0, 1, 63, 64, 65, 1025]}
    arguments = ["-j1", "invert", write_folder("in", files)]
    on_gpu = convert(*arguments, backend="cuda", status=0)
    assert on_gpu == convert(*arguments)
    assert {entry["decoder"] for entry in on_gpu.log.values()} == {"cuda"}
