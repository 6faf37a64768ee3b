"""When `-b auto` brings the GPU in, and what `-b cuda` does without one."""

import os
from pathlib import Path

import pytest
from folders import CARD_JOB, convert, mixed_files, write_folder
from harness import EMULATED_PROGRAM, encoded, helper_program, picture, run
from png_files import interlaced


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    hd = picture(1920, 1080)
    files = {
        "hd": encoded(hd),
        "progressive": encoded(hd, progressive=True),
        "png": encoded(hd, "PNG", compress_level=1),
        "interlaced": interlaced(hd),
        "small": encoded(picture(500, 375), quality=90),
    }
    return write_folder(tmp_path_factory.mktemp("photos") / "all", files)


def starts_at(path, count, pipeline=CARD_JOB, workers=16, every=1, slowdown=1):
    """The file at which the GPU is started, or 0 for never."""
    command = [helper_program("forecast"), path, pipeline, count, workers, every, slowdown]
    return int(run(command).stdout)


@pytest.mark.parametrize("count", [1, 10, 100])
def test_a_short_run_never_starts_the_gpu(photos, count):
    assert starts_at(photos / "hd", count) == 0


@pytest.mark.parametrize(
    ("name", "pipeline", "count"),
    [("hd", CARD_JOB, 1000), ("hd", CARD_JOB, 10000), ("small", "cover:224x224", 100000)],
)
def test_a_long_run_starts_it_at_the_first_files(photos, name, pipeline, count):
    assert 1 <= starts_at(photos / name, count, pipeline) <= 4


def test_progressive_files_need_it_sooner(photos):
    assert starts_at(photos / "hd", 600) == 0
    assert starts_at(photos / "progressive", 600) > 0


def test_fewer_cores_need_it_sooner(photos):
    assert starts_at(photos / "hd", 100, workers=2) > 0


def test_what_the_host_has_to_decode_does_not_count(photos):
    assert starts_at(photos / "interlaced", 1000, "blur:5,1.5") == 0
    assert starts_at(photos / "interlaced", 1000, "median:15") > 0
    assert starts_at(photos / "png", 1000, "blur:5,1.5") > 0


def test_skipped_files_do_not_count(photos):
    assert starts_at(photos / "hd", 100000, every=1000) == 0
    assert starts_at(photos / "hd", 100000, every=10) > 0


def test_measured_times_correct_the_estimate(photos):
    assert starts_at(photos / "hd", 400) == 0
    assert 4 < starts_at(photos / "hd", 400, slowdown=4) < 30


@pytest.mark.parametrize(
    ("suffix", "megabytes", "options", "starts"),
    [
        ("jpg", 1, [], True),
        ("png", 1, ["-T", "list"], True),
        ("jpg", 0.1, [], False),
        ("tif", 1, ["-a"], False),
        ("jpg", 1, ["-n"], False),
        ("jpg", 1, ["--incremental"], False),
        ("jpg", 1, ["--max-memory", "1G"], False),
        ("jpg", 1, ["--shard", "1/4"], False),
    ],
)
def test_the_listing_starts_the_gpu_if_the_sizes_alone_pay(suffix, megabytes, options, starts):
    """The files hold no pictures, so nothing else can start it."""
    folder = write_folder("in", {f"{i}.{suffix}": b"" for i in range(130)})
    for path in folder.iterdir():
        os.truncate(path, int(megabytes * 2**20))
    Path("list").write_text("\n".join(map(str, folder.iterdir())))
    inputs = [] if "-T" in options else [folder]
    done = convert("-v", "-j1", *options, "invert", *inputs, backend="auto", status=1)
    assert ("the work was too little" not in done.messages) == starts


def test_one_large_file_that_the_listing_looks_at_does_not_start_the_gpu():
    files = sorted(write_folder("in", {f"{i:03}.jpg": b"" for i in range(130)}).iterdir())
    os.truncate(files[60], 20 << 20)
    done = convert("-v", "-j1", "invert", *files, backend="auto", status=1)
    assert "the work was too little" in done.messages


def test_auto_is_silent_about_the_gpu_unless_verbose():
    folder = write_folder("in", {"a.jpg": encoded(picture(32, 32))})
    assert convert("invert", folder / "a.jpg", backend="auto", status=0).messages == ""
    verbose = convert("-v", "invert", folder, backend="auto", status=0)
    assert "ran on the CPU: the work was too little" in verbose.messages


@pytest.mark.parametrize(
    ("driver", "cause"),
    [("none", "no NVIDIA driver"), ("old", "too old"), ("foreign", "CUDA_ARCH")],
)
def test_cuda_without_a_usable_gpu_writes_nothing(driver, cause):
    folder = write_folder("in", mixed_files())
    command = [EMULATED_PROGRAM, "-b", "cuda", "-o", "out/", "invert", folder]
    done = run(command, env={"EMULATED_DRIVER": driver}, status=3)
    assert cause in done.messages and len(done.messages.splitlines()) == 1
    assert not Path("out").exists()
