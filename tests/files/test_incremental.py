"""--incremental skips exactly the work that is done, and its record takes any mishap."""

import fcntl
import json
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from file_tools import make, needs_strace, preloading, statuses, stopped_after, traced
from harness import PROGRAM, ROOT, imgkiln, read_tree

RECORD = Path("out/.imgkiln-record")
INPUTS = ["in/a.jpg", "in/b 100%\n.png", "in/sub/c.jpg"]
JOB = ["-r", "--incremental", "-o", "out", "invert", "in"]


def redone(*arguments, **options):
    """The inputs that a run does not skip."""
    done = statuses(*(arguments or JOB), **options)
    assert done
    return sorted(name for name, status in done.items() if status != "skipped")


def let_the_clock_tick():
    """Times are trusted only once a file is too old to change again within the same tick."""
    time.sleep(0.05 if os.stat(".").st_ctime_ns % 10**9 else 2.1)


def flip_a_bit_and_hide_it(path):
    before, data = os.stat(path), bytearray(Path(path).read_bytes())
    data[15] ^= 2  # in a JPEG's density
    Path(path).write_bytes(data)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.fixture
def first_run():
    make(*INPUTS)
    let_the_clock_tick()
    assert redone() == INPUTS


def test_a_rerun_changes_nothing(first_run):
    before = read_tree("out"), RECORD.stat().st_mtime_ns
    assert redone() == []
    assert redone("-j1", "--quiet", "--incremental", "-r", "-o", "./out/", " INVERT ", "in/") == []
    assert (read_tree("out"), RECORD.stat().st_mtime_ns) == before


@pytest.mark.parametrize("change", [flip_a_bit_and_hide_it, lambda path: make(path, seed=9)])
@pytest.mark.parametrize("path", ["in/a.jpg", "out/a.jpg"])
def test_a_changed_input_or_output_is_redone(first_run, path, change):
    change(path)
    assert redone() == ["in/a.jpg"]
    assert redone() == []
    imgkiln("--check", "-r", "-o", "out", "invert", "in")


def test_a_missing_output_and_a_new_input_are_done(first_run):
    os.remove("out/sub/c.jpg")
    make("in/new.jpg")
    assert redone() == ["in/new.jpg", "in/sub/c.jpg"]


def test_another_pipeline_or_option_redoes_all(first_run):
    assert redone(*JOB, "-q", "50") == INPUTS
    assert redone("-r", "--incremental", "-o", "out", "-q", "50", "flip", "in") == INPUTS
    assert redone() == INPUTS


def test_a_changed_overlay_redoes_all():
    make("in/a.jpg", "mark.png")
    job = ["--incremental", "-o", "out", "overlay:mark.png", "in"]
    assert [redone(*job), redone(*job)] == [["in/a.jpg"], []]
    make("mark.png", seed=9)
    assert redone(*job) == ["in/a.jpg"]


def test_a_failed_input_is_tried_again(first_run):
    Path("in/a.jpg").write_text("no picture")
    assert redone(status=1) == redone(status=1) == ["in/a.jpg"]


def test_a_generated_picture_is_skipped_and_a_piped_one_never():
    job = ["--incremental", "-o", "out/x.png"]
    assert list(statuses(*job, "spheres:8x8").values()) == ["ok"]
    assert list(statuses(*job, "spheres:8x8").values()) == ["skipped"]
    for _ in range(2):
        data = Path("out/x.png").read_bytes()
        assert redone("--incremental", "-o", "out/y.png", "copy", "-", input=data) == ["-"]


@pytest.mark.parametrize("option", ["--incremental", "--incremental=state/deep"])
def test_a_fresh_checkout_elsewhere_is_up_to_date(option):
    make(*(f"first/{name}" for name in INPUTS))
    imgkiln("-r", option, "-o", "out", "invert", "in", cwd="first")
    shutil.copytree("first", "second", copy_function=shutil.copyfile)
    shutil.rmtree("first")
    assert (
        redone("-r", option, "-o", os.path.abspath("second/out"), "invert", "in", cwd="second")
        == []
    )
    assert Path("second", RECORD).exists() == (option == "--incremental")


@needs_strace
def test_unchanged_files_are_not_read_and_touched_ones_only_once(first_run):
    def opened():
        return [call for call in traced([], *JOB).calls if "open" in call and '.jpg"' in call]

    assert opened() == []
    os.utime("in/a.jpg")
    let_the_clock_tick()
    assert len(opened()) == 1
    assert opened() == []


def test_jobs_share_a_directory_or_a_record():
    make("in/a.jpg")
    jobs = [
        ["--incremental=state", "-o", "out/{name}-1.jpg", "flip", "in"],
        ["--incremental=state", "-o", "out/{name}-2.jpg", "flop", "in"],
        ["--incremental=state", "-o", "other/{name}-1.jpg", "invert", "in"],
    ]
    assert [redone(*job) for job in jobs * 2] == [["in/a.jpg"]] * 3 + [[]] * 3


@pytest.mark.parametrize("option", ["--check", "--dry-run"])
def test_a_run_that_writes_nothing_leaves_the_record(first_run, option):
    os.utime("in/a.jpg")
    let_the_clock_tick()
    before = read_tree("out")
    imgkiln(*JOB, option)
    assert read_tree("out") == before


@pytest.mark.parametrize(
    ("damage", "lost"),
    [
        (lambda text: b"", 3),
        (lambda text: bytes(range(256)) * 9, 3),
        (lambda text: text.replace(b"record 2", b"record 3"), 3),
        (lambda text: text[:-3], 1),
        (lambda text: text[:20] + b"\0" * 9 + text[29:], 1),
        (lambda text: text + b"0123 cut sh", 0),
        (lambda text: text.replace(b"\n", b"\r\n"), 0),
    ],
    ids=["empty", "noise", "later version", "cut", "zeroed", "torn", "crlf"],
)
def test_damage_only_costs_work(first_run, damage, lost):
    RECORD.write_bytes(damage(RECORD.read_bytes()))
    make("in/new.jpg")
    assert len(redone()) == lost + 1
    assert redone() == []


@pytest.mark.parametrize("kind", ["fifo", "link"])
def test_a_record_that_is_no_file_is_replaced(first_run, kind):
    Path("precious").write_text("kept")
    RECORD.unlink()
    os.mkfifo(RECORD) if kind == "fifo" else os.symlink("../precious", RECORD)
    assert [redone(), redone()] == [INPUTS, []]
    assert Path("precious").read_text() == "kept"


def test_the_record_does_not_grow(first_run):
    os.remove("in/a.jpg")
    os.remove("out/a.jpg")
    for quality in ["50", "60", "70"]:
        imgkiln(*JOB, "-q", quality)
    assert len(RECORD.read_bytes().splitlines()) == 1 + 2
    assert redone(*JOB, "-q", "70") == []


@needs_strace
def test_a_killed_run_is_resumed():
    make(*INPUTS)
    traced(["linkat:signal=KILL:when=3"], *JOB, status=-signal.SIGKILL)
    written = [name for name in INPUTS if Path("out" + name[2:]).exists()]
    assert 0 < len(written) < len(INPUTS)
    assert redone() == [name for name in INPUTS if name not in written]


@pytest.mark.parametrize("shards", [["1/3", "2/3", "3/3"], ["1/1"] * 3])
def test_runs_at_once_share_a_directory(shards):
    make(*(f"in/{number}.jpg" for number in range(40)))
    runs = [subprocess.Popen([PROGRAM, "--quiet", "--shard", shard, *JOB]) for shard in shards]
    assert [process.wait() for process in runs] == [0] * 3
    assert [redone(*JOB, "--shard", shard) for shard in shards] == [[]] * 3
    assert redone(*JOB, "--shard", "1/2") == redone() == []


def test_locks_that_forbid_writing_as_on_smb():
    make(*INPUTS)
    smb = preloading("smb")
    for quality in ["50", "60"]:
        assert redone(*JOB, "-q", quality, env=smb) == INPUTS
        assert redone(*JOB, "-q", quality, env=smb) == []
    assert len(RECORD.read_bytes().splitlines()) == 1 + len(INPUTS)


def test_the_record_is_not_rewritten_under_a_run_that_appends(first_run):
    with RECORD.open("rb") as record:
        fcntl.lockf(record, fcntl.LOCK_SH, 1, 1 << 62)
        assert redone(*JOB, "-q", "50") == INPUTS
        assert os.fstat(record.fileno()).st_nlink == 1
    assert redone(*JOB, "-q", "50") == []


@needs_strace
@pytest.mark.parametrize("call", ["linkat", "?renameat,renameat2"])
def test_the_record_never_vouches_for_another_run_s_file(call):
    make("in/a.jpg", *([] if call == "linkat" else ["out/a.jpg"]))
    let_the_clock_tick()
    with stopped_after(call, *JOB) as process:
        imgkiln("-o", "out", "flip", "in")
    assert process.returncode == 0
    assert [redone(), redone()] == [["in/a.jpg"], []]


@needs_strace
@pytest.mark.parametrize("superseded", [0, 100])
def test_a_small_run_does_not_look_at_a_large_record_s_outputs(superseded):
    make("in/old.jpg", "new.jpg")
    for number in range(200):
        os.link("in/old.jpg", f"in/old-{number}.jpg")
    imgkiln(*JOB)
    lines = RECORD.read_bytes().splitlines(keepends=True)
    RECORD.write_bytes(b"".join(lines + lines[1 : 1 + superseded]))
    calls = traced([], "--incremental", "-o", "out", "invert", "new.jpg").calls
    assert [call for call in calls if "stat" in call and "old" in call] == []
    assert len(RECORD.read_bytes().splitlines()) == len(lines) + 1
    assert redone() == []


def test_a_record_of_version_1_is_still_read():
    """The fixture's recipe gives way to today's, which changes with every release."""
    make("in/a 100%.png")
    imgkiln(*JOB)
    recipe = RECORD.read_bytes().splitlines()[1][:16]
    header, line = (ROOT / "tests/fixtures/record-version-1").read_bytes().splitlines()
    RECORD.write_bytes(b"\n".join([header, recipe + line[16:], b""]))
    Path("in/a 100%.png").write_bytes(b"the input")
    Path("out/a 100%.png").write_bytes(b"the output")
    assert redone() == []

    assert RECORD.read_bytes().startswith(b"imgkiln record 2\n")
    make("in/new.jpg")
    assert [redone(), redone()] == [["in/new.jpg"], []]


def test_the_release_s_record_is_migrated_whole():
    fixture = (ROOT / "tests/fixtures/record-version-1").read_bytes()
    make("in/new.jpg")
    os.mkdir("out")
    Path("out/a 100%.png").write_bytes(b"the output")
    RECORD.write_bytes(fixture)
    imgkiln(*JOB)
    header, *lines = RECORD.read_bytes().splitlines()
    assert header == b"imgkiln record 2"
    assert [line for line in lines if line.startswith(fixture.splitlines()[1])] != []
    assert "1 skipped, 1 pruned" in imgkiln("--prune", *JOB).messages
    assert sorted(os.listdir("out")) == [RECORD.name, "new.jpg"]


@pytest.mark.parametrize("mode", ["--incremental", "-n"])
def test_a_skipped_output_s_line_has_its_size(mode):
    make("in/a.jpg")
    job = [mode, "--log=-", "--each", "w=4,6", "-f", "jpg,png", "-o", "out/{w}/", "fit:{w}x", "in"]
    fields = ("output", "each", "format", "width", "height", "bytes")
    first, second = ([*map(json.loads, imgkiln(*job).stdout.splitlines())] for _ in range(2))
    assert {line["status"] for line in second} == {"skipped"}
    assert all(line["bytes"] == os.path.getsize(line["output"]) for line in second)
    assert [[line[key] for key in fields] for line in first] == [
        [line[key] for key in fields] for line in second
    ]


@needs_strace
def test_an_input_is_read_once_for_all_its_outputs():
    def opened():
        return [call for call in traced([], *job).calls if "open" in call and '.jpg"' in call]

    make("in/a.jpg")
    let_the_clock_tick()
    job = ["--incremental", "--prune", "--log=log", "--each", "w=4,6,8", "-o", "out/{w}/"]
    job += ["fit:{w}x", "in"]
    assert [len(opened()), len(opened())] == [1, 0]
    os.utime("in/a.jpg")
    let_the_clock_tick()
    assert [len(opened()), len(opened())] == [1, 0]


def test_a_record_that_cannot_be_written_ends_the_run_and_blames_no_file():
    make("in/a.jpg", "in/b.jpg", "taken.jpg")
    done = imgkiln("-j1", "--incremental=taken.jpg", "-o", "out", "invert", "in", status=3)
    assert done.messages.count("record is not being kept") == 1 and "failed" not in done.messages
    assert list(read_tree("out")) == ["a.jpg"]
