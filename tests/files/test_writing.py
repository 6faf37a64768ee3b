"""An output appears whole or not at all, whatever fails and whenever the process dies."""

import fcntl
import os
import resource
import signal
import stat
import subprocess
from pathlib import Path

import pytest
from file_tools import (
    filtered,
    format_of,
    make,
    names_in,
    needs_strace,
    statuses,
    stopped_after,
    traced,
    without_privilege,
)
from harness import PROGRAM, imgkiln, read_tree, run

NO_LINKS = "linkat:error=EPERM"
NO_EXCLUSIVE_RENAME = "renameat2:error=EINVAL"
RENAMES = "?renameat,renameat2"


def visible(directory):
    return {name: data for name, data in read_tree(directory).items() if name[0] != "."}


def test_an_older_output_is_replaced_unless_its_input_fails():
    make("in/a.jpg", "out/a.jpg", "out/bad.jpg")
    Path("in/bad.jpg").write_text("no picture")
    os.link("out/a.jpg", "backup.jpg")
    before = read_tree(".")
    imgkiln("-o", "out", "invert", "in", status=1)
    assert read_tree(".") == {**before, "out/a.jpg": filtered("invert", "in/a.jpg")}


def test_new_and_old_names_in_turn():
    names = [f"{number}.jpg" for number in range(6)]
    make(*(f"in/{name}" for name in names), "out/2.jpg", "out/5.jpg")
    for output in ["out", "fresh"]:
        imgkiln("-j1", "-o", output, "invert", "in")
    assert read_tree("out") == read_tree("fresh")


def test_a_link_is_replaced_and_its_target_left_alone():
    make("in/a.jpg", "in/b.jpg", "precious.jpg")
    os.mkdir("out")
    os.symlink("../precious.jpg", "out/a.jpg")
    os.symlink("../absent.jpg", "out/b.jpg")
    before = Path("precious.jpg").read_bytes()
    imgkiln("-o", "out", "invert", "in")
    assert Path("precious.jpg").read_bytes() == before and not Path("absent.jpg").exists()
    assert Path("out/a.jpg").read_bytes() == filtered("invert", "in/a.jpg")


def test_a_directory_in_the_way_fails_that_file():
    make("in/a.jpg", "in/b.jpg", "out/b.jpg/kept.jpg")
    assert "out/b.jpg: Is a directory" in imgkiln("-o", "out", "copy", "in", status=1).messages
    assert names_in("out") == ["a.jpg", "b.jpg/kept.jpg"]


@pytest.mark.parametrize("output", ["out/b.jpg", "out", "link"])
def test_a_fifo_is_written_into(output):
    make("in/a.jpg", "in/b.jpg")
    os.mkdir("out")
    os.mkfifo("out/b.jpg")
    os.symlink("out/b.jpg", "link")
    reader = os.open("out/b.jpg", os.O_RDONLY | os.O_NONBLOCK)
    imgkiln("-j1", "-o", output, "copy", "in" if output == "out" else "in/b.jpg")
    assert os.read(reader, 65536) == filtered("copy", "in/b.jpg")
    os.close(reader)
    assert Path("out/b.jpg").is_fifo() and Path("link").is_symlink()


def test_a_descriptor_is_written_into():
    make("a.jpg")
    expected = filtered("copy", "a.jpg")
    os.symlink("/proc/self/fd/1", "stdout")
    assert imgkiln("-o", "stdout", "copy", "a.jpg").stdout == expected
    Path("redirected").write_bytes(b"before")
    with open("redirected", "ab") as file:
        imgkiln("-o", "stdout", "copy", "a.jpg", stdout=file)
    assert Path("redirected").read_bytes() == b"before" + expected
    assert Path("stdout").is_symlink()


def test_a_device_is_written_into():
    make("a.jpg")
    os.symlink("/dev/null", "null")
    os.symlink("/dev/full", "full")
    imgkiln("-o", "null", "--log", "null", "copy", "a.jpg")
    assert "No space left" in imgkiln("-o", "full", "copy", "a.jpg", status=3).messages
    assert Path("null").is_char_device() and Path("full").is_char_device()


def test_short_writes_to_a_pipe_that_does_not_block():
    make("a.png", size=(300, 300))
    reader, writer = os.pipe()
    fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, 4096)
    os.set_blocking(writer, False)
    process = subprocess.Popen([PROGRAM, "-o", "-", "copy", "a.png"], stdout=writer)
    os.close(writer)
    with os.fdopen(reader, "rb") as pipe:
        assert pipe.read() == filtered("copy", "a.png", "png")
    assert process.wait() == 0


@pytest.mark.parametrize("umask", [0o002, 0o077])
def test_modes_follow_the_umask(umask):
    make("a.jpg")
    imgkiln("-o", "out/", "copy", "a.jpg", umask=umask)
    assert stat.S_IMODE(os.stat("out/a.jpg").st_mode) == 0o666 & ~umask
    assert os.stat("out").st_mode & 0o777 == 0o777 & ~umask


def test_no_clobber_skips_what_is_there():
    make("in/a.jpg", "in/b.jpg", "out/a.jpg")
    before = Path("out/a.jpg").read_bytes()
    assert statuses("-n", "-o", "out", "copy", "in") == {"in/a.jpg": "skipped", "in/b.jpg": "ok"}
    assert Path("out/a.jpg").read_bytes() == before


def test_no_clobber_warns_of_an_empty_output():
    make("in/a.jpg", "in/b.jpg", "out/a.jpg")
    Path("out/b.jpg").touch()
    messages = imgkiln("-n", "-o", "out", "copy", "in").messages
    assert "in/b.jpg: warning: its output is empty" in messages and "a.jpg" not in messages
    assert "2 skipped" in messages and Path("out/b.jpg").read_bytes() == b""


@needs_strace
def test_a_deep_tree_costs_a_few_calls_for_each_directory():
    depth = 150
    make(*("in/" + "d/" * level + "a.jpg" for level in range(depth)))
    for _ in ["new", "replacing"]:
        calls = traced([], "-r", "-o", "out", "copy", "in").calls
        assert len([call for call in calls if '"out/' in call]) < 8 * depth
    assert names_in("out") == names_in("in")


@needs_strace
@pytest.mark.parametrize("faults", [[], [NO_LINKS], [NO_LINKS, NO_EXCLUSIVE_RENAME]])
def test_no_clobber_keeps_a_file_that_appears_meanwhile(faults):
    make("a.jpg")
    with stopped_after("writev", "-n", "-o", "out", "copy", "a.jpg", faults=faults) as process:
        Path("out/a.jpg").write_bytes(b"first")
    assert process.returncode == 0
    assert read_tree("out") == {"a.jpg": b"first"}


@pytest.mark.parametrize("where", [["-o", "out"], ["--in-place"]])
def test_a_write_that_fails_leaves_the_older_file(where):
    make("in/new.png", "in/old.png", "out/old.png", size=(200, 200))
    before = read_tree(".")

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (8192, 8192))

    done = imgkiln(*where, "invert", "in", status=1, preexec_fn=limit)
    assert "new.png: File too large" in done.messages and "old.png: File too large" in done.messages
    assert read_tree(".") == before


def test_a_directory_that_may_not_be_written_fails_by_name():
    make("a.jpg")
    os.mkdir("out", 0o555)
    done = run([*without_privilege(), PROGRAM, "-o", "out", "copy", "a.jpg"], status=1)
    assert "cannot write out/a.jpg: Permission denied" in done.messages


@needs_strace
@pytest.mark.parametrize(
    ("faults", "status"),
    [
        (["writev:error=ENOSPC"], 3),
        (["writev:error=EDQUOT"], 3),
        (["writev:error=EIO"], 1),
        ([f"linkat,{RENAMES}:error=ENOSPC"], 3),
        ([f"{RENAMES}:error=EIO"], 1),
        ([NO_LINKS, "writev:error=ENOSPC:when=2+"], 3),
    ],
    ids=str,
)
def test_a_full_or_failing_disk_leaves_no_trace(faults, status):
    make("a.jpg", "out/a.jpg")
    before = read_tree(".")
    done = traced(faults, "-o", "out", "invert", "a.jpg", status=status)
    assert "cannot write out/a.jpg" in done.messages
    assert read_tree(".") == before


def without_tmpfile(*arguments):
    """The fault that refuses the first O_TMPFILE of such a run."""
    opens = [call for call in traced([], *arguments).calls if " openat(" in call]
    first = next(call for call in opens if "O_TMPFILE" in call)
    by_its_thread = [call for call in opens if call.split()[0] == first.split()[0]]
    return f"openat:error=EOPNOTSUPP:when={by_its_thread.index(first) + 1}"


@needs_strace
@pytest.mark.parametrize("lack", ["O_TMPFILE", "AT_EMPTY_PATH", "/proc", "links", "patience"])
def test_file_systems_and_kernels_that_lack_something(lack):
    make("in/a.jpg", "in/b.jpg", "in/c.jpg", "out/b.jpg", "plain/b.jpg")
    fault = {
        "O_TMPFILE": without_tmpfile("-o", "plain", "invert", "in"),
        "AT_EMPTY_PATH": "linkat:error=ENOENT:when=1",
        "/proc": "linkat:error=ENOENT",
        "links": NO_LINKS,
        "patience": "writev:error=EINTR:when=1+2",
    }[lack]
    calls = traced([fault], "-o", "out", "invert", "in").calls
    assert any("INJECTED" in call for call in calls)
    assert read_tree("out") == read_tree("plain")


@needs_strace
def test_a_signal_removes_the_temporary_name():
    make("in/a.jpg")
    before = read_tree("in")
    faults = [without_tmpfile("--in-place", "invert", "in"), "fsync:delay_enter=1s"]
    make("in/a.jpg")
    with stopped_after("fchmod", "--in-place", "invert", "in", faults=faults) as process:
        assert len(names_in("in")) == 2
        os.kill(process.traced_pid, signal.SIGTERM)
    assert process.returncode == -signal.SIGTERM
    assert read_tree("in") == before


def test_in_place_keeps_names_formats_and_modes():
    make("in/a.jpg", "in/sub/b.png")
    make("in/misnamed.jpg", kind="PNG")
    expected = filtered("invert", "in/a.jpg")
    os.chmod("in/a.jpg", 0o440)
    os.chmod("in/sub/b.png", 0o666)
    imgkiln("--in-place", "-r", "invert", "in", umask=0o077)
    assert names_in("in") == ["a.jpg", "misnamed.jpg", "sub/b.png"]
    assert Path("in/a.jpg").read_bytes() == expected
    assert format_of("in/misnamed.jpg") == "PNG"
    assert [os.stat(f"in/{n}").st_mode & 0o777 for n in ["a.jpg", "sub/b.png"]] == [0o440, 0o666]


@pytest.mark.parametrize("shards", [1, 3])
def test_in_place_changes_each_file_once_by_whatever_names(shards):
    make("in/a.png", "elsewhere/b.png")
    expected = {name: filtered("invert", name, "png") for name in ["in/a.png", "elsewhere/b.png"]}
    os.link("in/a.png", "in/hard.png")
    os.symlink("a.png", "in/soft.png")
    os.symlink("../elsewhere/b.png", "in/far.png")
    os.symlink("far.png", "in/farther.png")
    os.symlink("in", "alias")
    for shard in range(1, shards + 1):
        inputs = ["in", "alias", "./in/a.png", "in/soft.png"]
        imgkiln("--in-place", "--shard", f"{shard}/{shards}", "invert", *inputs)
    assert {name: Path(name).read_bytes() for name in expected} == expected
    assert Path("in/hard.png").read_bytes() == expected["in/a.png"]
    assert all(Path(f"in/{name}.png").is_symlink() for name in ["soft", "far", "farther"])


def test_in_place_takes_only_files():
    os.mkfifo("pipe.jpg")
    assert "not a regular file" in imgkiln("--in-place", "copy", "pipe.jpg", status=1).messages
    imgkiln("--in-place", "copy", "-", status=2)


@needs_strace
def test_in_place_leaves_a_file_that_is_edited_meanwhile():
    make("in/a.jpg")
    with stopped_after("fsync", "--in-place", "invert", "in") as process:
        Path("in/a.jpg").write_bytes(b"edited")
    assert process.returncode == 1 and "changed after it was read" in process.messages
    assert read_tree("in") == {"a.jpg": b"edited"}


@needs_strace
def test_in_place_fails_if_the_disk_cannot_be_synced():
    make("in/a.jpg")
    before = read_tree("in")
    traced(["fsync:error=EIO"], "--in-place", "invert", "in", status=1)
    assert read_tree("in") == before


@needs_strace
@pytest.mark.parametrize("lacks", [[], [NO_LINKS]], ids=["unnamed", "named"])
@pytest.mark.parametrize("call", ["writev", "fchown", "fchmod", "fsync", RENAMES])
def test_in_place_killed_at_any_step_leaves_whole_files(call, lacks):
    names = ["a.jpg", "b.jpg", "c.jpg"]
    for count in [1, 2, 3]:
        make(*(f"in/{name}" for name in names))
        old = visible("in")
        imgkiln("-o", "new", "invert", "in")
        faults = [f"{call}:signal=KILL:when={count}", *lacks]
        traced(faults, "--in-place", "invert", "in", status=-signal.SIGKILL)
        now, new = visible("in"), visible("new")
        assert sorted(now) == names and now != new
        assert all(now[name] in (old[name], new[name]) for name in names)
