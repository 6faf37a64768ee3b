"""--max-memory, and buffers that stop growing."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from folders import convert, copies, mixed_files, write_folder
from harness import ON_CARD, PROGRAM, encoded, helper_program, imgkiln, picture, run
from PIL import Image


def heavy_file():
    """Small on disk, but a progressive JPEG is held whole while it is decoded."""
    return encoded(Image.new("RGB", (1600, 1200), "teal"), progressive=True, subsampling=0)


def mebibytes_needed(*arguments):
    refusal = convert("--max-memory", "1M", *arguments, status=1).messages
    return int(re.search(r"needs (\d+)M", refusal)[1])


def test_a_file_that_can_never_fit_fails_alone(backend):
    small = encoded(picture(16, 16))
    files = {"a.jpg": small, "heavy.jpg": heavy_file(), "long.jpg": small + bytes(9 << 20)}
    folder = write_folder("in", {**files, "z.jpg": small})
    outcome = convert("--max-memory", "8M", "invert", folder, backend=backend, status=1)
    assert sorted(outcome.outputs) == ["a.jpg", "z.jpg"]
    for name in ("heavy.jpg", "long.jpg"):
        assert "the 8M that --max-memory allows" in outcome.log[name]["error"]


def test_the_amount_that_a_refusal_names_is_enough(backend):
    folder = write_folder("in", {"heavy.jpg": heavy_file()})
    needed = mebibytes_needed("crop:8x8", folder)
    assert needed > 1600 * 1200 * 3 * 2 >> 20
    convert("--max-memory", f"{needed}M", "crop:8x8", folder, backend=backend, status=0)
    convert("--max-memory", f"{needed - 1}M", "crop:8x8", folder, backend=backend, status=1)


def test_an_endless_input_is_refused():
    Path("start.jpg").write_bytes(encoded(picture(16, 16)))
    with subprocess.Popen(["cat", "start.jpg", "/dev/zero"], stdout=subprocess.PIPE) as source:
        arguments = ["--max-memory", "4M", "-o", "a.jpg", "copy", "-"]
        done = imgkiln(*arguments, stdin=source.stdout, status=1)
    assert "--max-memory" in done.messages


def test_an_endless_input_that_is_no_picture_is_refused_as_such():
    with open("/dev/zero", "rb") as zeros:
        done = imgkiln("-o", "a.jpg", "copy", "-", stdin=zeros, status=1)
    assert "not a JPEG" in done.messages


@pytest.mark.parametrize(
    "start, name",
    [
        (b"\0\0\0\x14ftypqt  \0\0\0\0qt  ", "MP4 or QuickTime video"),
        (b"\0\0\0\x08wide", "QuickTime video"),
        (b"RIFF\0\0\0\0AVI LIST", "AVI video"),
        (b"\x1a\x45\xdf\xa3", "Matroska or WebM video"),
    ],
)
@pytest.mark.parametrize("budget", ["8M", "8G"])
def test_a_huge_file_of_another_kind_is_named_and_not_read(start, name, budget, backend):
    folder = write_folder("in", {"a.jpg": encoded(picture(16, 16)), "clip.mov": start})
    os.truncate(folder / "clip.mov", 3 << 30)
    arguments = ["--stats", "--max-memory", budget, "invert", *sorted(folder.iterdir())]
    outcome = convert(*arguments, backend=backend, status=1)
    assert outcome.log["clip.mov"]["error"].startswith(f"{name} is not supported")
    assert outcome.stat("of which used:") < 1024 and list(outcome.outputs) == ["a.jpg"]


def under_ulimit(flag, kibibytes, *arguments, status):
    if re.search(rb"__[at]san_init", PROGRAM.read_bytes()):
        pytest.skip("a sanitizer's shadow memory passes any such limit")
    script = f'ulimit {flag} {kibibytes}; exec "$0" -b cpu -o out/ "$@"'
    return run(["sh", "-c", script, PROGRAM, *arguments], status=status)


@pytest.mark.parametrize("flag", ["-v", "-d"])
@pytest.mark.parametrize("options", [["-j16"], ["-j200"], ["-j16", "--max-memory", "8G"]])
def test_a_small_address_space_means_fewer_workers_and_no_failure(flag, options):
    folder = copies("in", heavy_file(), 64)
    under_ulimit(flag, 300000, *options, "crop:8x8", folder, status=0)
    assert len(os.listdir("out")) == 64


def test_a_refusal_names_the_limit_that_set_the_budget():
    Image.new("RGB", (6000, 4000)).save("large.jpg", progressive=True, subsampling=0)
    done = under_ulimit("-v", 200000, "invert", "large.jpg", status=1)
    assert "that ulimit -v leaves for pictures" in done.messages


def test_large_files_take_turns_within_the_budget(backend):
    heavy = heavy_file()
    files = {f"{i}-{name}": data for i in range(3) for name, data in mixed_files().items()}
    folder = write_folder("in", files | {f"{i // 2}-h{i}.jpg": heavy for i in range(6)})
    budget = mebibytes_needed("crop:8x8", folder / "0-h0.jpg") * 3 // 2
    limited = ["-j8", "--stats", "--max-memory", f"{budget}M"]
    outcome = convert(*limited, "crop:8x8", folder, backend=backend)
    assert outcome == convert("-j1", "crop:8x8", folder)
    assert budget / 2 < outcome.stat("of which used:") <= budget


def test_small_files_do_not_overtake_a_large_one_that_waits():
    events = run([helper_program("budget_turns")]).stdout.decode().splitlines()
    assert events == ["overtaking refused", "6 given", "10 taken", "1 taken"]


def flat_jpeg(width, height):
    """A gray JPEG of any size, made without its pixels: all blocks of mid-gray code alike."""
    sample = encoded(Image.new("L", (32, 8), 128))
    size_at = sample.index(b"\xff\xc0") + 5
    data_at = sample.index(b"\xff\xda") + 10
    four_blocks = sample[data_at:-2]
    size = height.to_bytes(2, "big") + width.to_bytes(2, "big")
    head = sample[:size_at] + size + sample[size_at + 4 : data_at]
    return head + four_blocks * (width * height // 256) + b"\xff\xd9"


def test_a_huge_flat_picture_is_written_within_the_budget(backend):
    """Its 375 million samples are more than the budget, so they have to stream."""
    width, height = 25000, 15008
    Path("huge.jpg").write_bytes(flat_jpeg(width, height))
    limited = ["--stats", "--max-memory", "320M"]
    small_card = {"EMULATED_DEVICE_MEMORY": str(256 << 20)}
    outcome = convert(*limited, "copy", "huge.jpg", backend=backend, env=small_card, status=0)
    entry = outcome.log["huge.jpg"]
    assert (entry["width"], entry["height"]) == (width, height)
    assert outcome.outputs["huge.jpg"].endswith(flat_jpeg(width, height)[-(4 << 20) :])
    assert outcome.stat(r"host +\d+ +\d+") + outcome.stat(r"pinned +\d+ +\d+") < 320


@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
def test_buffers_level_off(kind, backend):
    few, many = (5000, 50000) if ON_CARD else (300, 900)
    largest = 400 if ON_CARD else 12
    sides = [4 + i * 7 % largest for i in range(30)]
    files = {f"{i}": encoded(picture(side, sides[-i]), kind) for i, side in enumerate(sides)}
    originals = write_folder("originals", files)

    def buffers(count):
        folder = write_folder(f"in{count}", {})
        for i in range(count):
            os.link(originals / f"{i % len(files)}", folder / f"{i:05}.jpg")
        done = convert("-j1", "--stats", "resize:8x8", folder, backend=backend, status=0)
        table = re.findall(r"^ +(\w+) +(\d+) +\d+ +([\d.]+)$", done.messages, re.M)
        return {kind: (int(allocated), float(peak)) for kind, allocated, peak in table}

    early, late = buffers(few), buffers(many)
    assert (late["pinned"], late["device"]) == (early["pinned"], early["device"])
    # Only the lists of names grow, each a few times.
    assert late["host"][0] - early["host"][0] <= 16
    assert late["host"][1] - early["host"][1] <= 0.1 + many * 100 / 2**20
