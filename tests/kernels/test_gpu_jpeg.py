"""The GPU's JPEG decoder and encoder against libjpeg-turbo, on seeded files and damage."""

from pathlib import Path

import pytest
from crafted_jpegs import crafted_jpeg
from folders import convert, write_folder
from harness import (
    ON_CARD,
    encoded,
    helper_program,
    imgkiln,
    picture,
    read_log,
    read_tree,
    run,
    static,
)
from jpeg_files import coded_data_at, inserted, segment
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


@pytest.mark.parametrize(("max_side", "batches"), [(40, 15), (400, 12)])
def test_every_encoding_equals_the_library(max_side, batches):
    taken, _, _ = compare("pixels", max_side, batches * (40 if ON_CARD else 1))
    assert taken > batches


@pytest.mark.parametrize("option", ["progressive", "optimize"])
def test_whole_files_with_their_own_tables_equal_the_library(option):
    """The page has more empty blocks in a row than one run can hold. The noise has symbols so rare
    that their codewords must be cut to 16 bits."""
    page = Image.new("L", (2048, 1100), "white")
    page.paste(picture(100, 20).convert("L"), (300, 0))
    pictures = {"page": page, "photo": picture(203, 117), "noise": static(600, 500)}
    for name, image in pictures.items():
        image.save(f"{name}.png", compress_level=1)
        arguments = ["--log", "log", "-o", f"{name}.jpg", f"--{option}", "copy", f"{name}.png"]
        imgkiln(*arguments, backend="cuda")
        assert read_log("log")[f"{name}.png"]["encoder"] == "cuda"
        assert Path(f"{name}.jpg").read_bytes() == encoded(image, quality=85, **{option: True})


@pytest.mark.parametrize("optimize", [False, True])
@pytest.mark.parametrize(("mode", "subsampling"), [("L", 0), ("RGB", 0), ("RGB", 2)])
def test_a_large_blank_page_stays_on_the_gpu(tmp_path, mode, subsampling, optimize):
    """Its bits repeat across several sections, where a wrong guess would never right itself."""
    page = Image.new(mode, (8000, 6000), "white")
    page.paste(picture(333, 90).convert(mode), (1000, 1500))
    page.save("page.jpg", subsampling=subsampling, optimize=optimize)
    for backend in ["cpu", "cuda"]:
        arguments = ["--log", "log", "-o", f"{backend}/", "crop:4000x64+900+1480", "page.jpg"]
        imgkiln(*arguments, backend=backend)
    assert read_log("log")["page.jpg"]["decoder"] == "cuda"
    assert read_tree(tmp_path / "cuda") == read_tree(tmp_path / "cpu")


@pytest.mark.parametrize(("side", "decoder"), [(400, "cuda"), (700, "cpu")])
def test_dense_noise_is_mended_until_the_cpu_would_be_quicker(side, decoder):
    """With codes of nearly one length, a wrong guess outlasts its section."""
    static(side, side).save("noise.png")
    imgkiln("-o", "noise.jpg", "-q", 100, "--optimize", "copy", "noise.png")
    on_gpu = convert("-f", "png", "copy", "noise.jpg", backend="cuda", status=0)
    assert on_gpu == convert("-f", "png", "copy", "noise.jpg")
    assert on_gpu.log["noise.jpg"]["decoder"] == decoder


@pytest.mark.parametrize("pipeline", ["copy", "gray", "resize:20%", "resize:5%"])
def test_crafted_files_fare_alike_on_both_back_ends(pipeline):
    count = 1000 if ON_CARD else 120
    folder = write_folder("in", {f"{seed}.jpg": crafted_jpeg(seed) for seed in range(count)})
    on_gpu = convert("-f", "png", pipeline, folder, backend="cuda")
    assert on_gpu == convert("-f", "png", pipeline, folder)
    assert sum(entry["decoder"] == "cuda" for entry in on_gpu.log.values()) > count / 2


def test_odd_files_get_one_verdict_and_one_set_of_warnings():
    plain = encoded(picture(64, 64))
    bad_exif = segment(0xE1, b"Exif\0\0garbage" * 2)
    files = {
        f"length-{marker:x}-{length}.jpg": inserted(plain, bytes([0xFF, marker, 0, length]))
        for marker in (0xC4, 0xDB)
        for length in (0, 1)
    }
    files["two-warnings.jpg"] = inserted(plain, bad_exif, b"x")[:-2]
    files["cut.jpg"] = inserted(encoded(picture(64, 64), progressive=True), bad_exif)[:-300]
    arguments = ["--keep", "all", "invert", write_folder("in", files)]
    on_cpu = convert(*arguments)
    assert convert(*arguments, backend="cuda") == on_cpu
    assert [name for name, entry in on_cpu.log.items() if not entry["error"]] == [
        "two-warnings.jpg"
    ]
    assert len(on_cpu.log["two-warnings.jpg"]["warnings"]) > 1


def test_a_row_of_empty_restart_intervals_fails_alike():
    """The right number of markers, so that only their emptiness tells."""
    side = 2048
    flat = inserted(encoded(Image.new("L", (side, side))), segment(0xDD, b"\0\1"))
    markers = b"".join(bytes([0xFF, 0xD0 + number % 8]) for number in range((side // 8) ** 2 - 1))
    file = flat[: coded_data_at(flat)] + b"\x55" * 5000 + markers + b"\x55\xff\xd9"
    arguments = ["crop:8x8", write_folder("in", {"empty.jpg": file})]
    on_gpu = convert(*arguments, backend="cuda")
    assert on_gpu.status == 1 and on_gpu == convert(*arguments)
