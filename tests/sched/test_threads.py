"""Workers in one another's way. `make test-threads` runs these under ThreadSanitizer."""

import re
from pathlib import Path

import pytest
from archives import captioned, write_archive
from folders import convert, copies, mixed_files, write_folder
from harness import EMULATED_PROGRAM, encoded, imgkiln, picture, read_log, read_tree, run

PIPELINE = "blur:3|resize:12x"


@pytest.fixture
def crowd():
    return write_folder("in", {n: d for seed in range(4) for n, d in mixed_files(seed).items()})


def test_workers_wait_for_one_anothers_memory(crowd, backend):
    expected = convert("-j1", "--stats", PIPELINE, crowd)
    one_worker = int(expected.stat("of which used:") * 1024) + 100
    limited = ["-j8", "--max-memory", f"{one_worker}K"]
    assert convert(*limited, PIPELINE, crowd, backend=backend) == expected


def test_workers_share_the_record_and_the_log(crowd, backend):
    outcome = convert("-j8", "--incremental", "--stats", PIPELINE, crowd, backend=backend)
    assert outcome.verdicts == convert("-j1", PIPELINE, crowd).verdicts


def test_workers_wait_for_one_anothers_lanes(crowd):
    outcome = convert("-j32", PIPELINE, crowd, backend="cuda")
    assert outcome == convert("-j1", PIPELINE, crowd)


def test_workers_without_a_lane_use_the_cpu_until_near_the_end():
    folder = copies("in", encoded(picture(8, 8, 1)), 1000)
    command = [EMULATED_PROGRAM, "-b", "cuda", "-j3", "--log", "log", "-o", "out/", "copy", folder]
    run(command, env={"EMULATED_DEVICE_MEMORY": str(200 << 20)})
    places = [entry["backend"] for _, entry in sorted(read_log("log").items())]
    assert len(places) == 1000 and "cpu" in places
    assert set(places[-100:]) == {"cuda"}
    assert len(set(read_tree("out").values())) == 1


@pytest.mark.parametrize("archives", [1, 3])
def test_workers_share_archives_with_few_lanes_and_little_room(archives, backend):
    """Those that wait for room must not keep a lane from the one that holds them up."""
    for index in range(archives):
        write_archive(f"in/{index}.tar", captioned(90 // archives))
    imgkiln("--tar", "-j1", "-o", "wanted/", "crop:8x8", "in")
    options = ["--tar", "-j8", "--max-memory=2M", "--measure=mean", "--incremental=record"]
    card = {"EMULATED_DEVICE_MEMORY": str(200 << 20)}
    imgkiln(*options, "-o", "got/", "crop:8x8", "in", backend=backend, env=card)
    assert read_tree("got") == read_tree("wanted")


def test_idle_workers_help_with_large_pictures():
    folder = write_folder("in", {f"{i}.jpg": encoded(picture(900, 300 * i)) for i in (1, 2)})
    pipeline = "blur:15|rotate:5|resize:300x"
    assert convert("-j6", pipeline, folder, status=0) == convert("-j1", pipeline, folder)


def test_fail_fast_stops_every_worker(crowd, backend):
    expected = convert("-j1", PIPELINE, crowd)
    outcome = convert("-j4", "--fail-fast", PIPELINE, crowd, backend=backend, status=1)
    assert outcome.outputs.items() <= expected.outputs.items()
    assert "420-0.jpg" in outcome.outputs


@pytest.mark.parametrize("lost", [False, True], ids=["kept", "lost"])
def test_the_gpu_joins_a_run_that_is_under_way(lost):
    """The forecast counts on the absent files too, so it starts the GPU at once."""
    folder = copies("in", encoded(picture(160, 160), quality=100), 16)
    names = [*sorted(folder.iterdir()), *(f"absent/x{i}.jpg" for i in range(20000))]
    Path("list").write_text("".join(f"{name}\n" for name in names))
    command = [EMULATED_PROGRAM, "-v", "-j3", "--fail-fast", "-T", "list", "-o", "got/", "crop:8x8"]
    done = run(command, env={"EMULATED_FAIL_CALL": "40"} if lost else {}, status=1)
    assert read_tree("got") == convert("crop:8x8", folder).outputs
    assert not re.search("too little|no GPU", done.messages)
    assert done.messages.count("the GPU was lost") <= lost
