"""--sync puts bytes on the disk before names, and names before the record speaks of them."""

import os
import re
from pathlib import Path

import pytest
from file_tools import TRACED_ENVIRONMENT, filtered, make, needs_strace, statuses, traced
from harness import PROGRAM, imgkiln, read_tree, run

pytestmark = needs_strace


def steps(*arguments):
    """What a run syncs, names and records, in order. A file that has no name yet is "draft"."""
    calls = "trace=fsync,linkat,?renameat,renameat2,writev"
    command = ["strace", "-fyz", "-e", calls, "-o", ".trace", PROGRAM, "-b", "cpu", "-j1"]
    run([*command, *arguments], env=TRACED_ENVIRONMENT)
    found = []
    for line in Path(".trace").read_text().splitlines():
        if match := re.search(r"fsync\(\d+<(.*?)>", line):
            is_draft = re.search(r"/#\d+|\.tmp$", match[1])
            found.append("sync " + ("draft" if is_draft else os.path.relpath(match[1])))
        elif match := re.search(r'(?:link|rename)at2?\(.*"(\w+\.jpg)"', line):
            found.append("name " + match[1])
        elif re.search(r"writev\(\d+<[^>]*record>", line) and "imgkiln record" not in line:
            found.append("record")
    return found


def test_nothing_is_synced_unasked():
    make("a.jpg")
    job = ["--incremental", "--log", "log", "-o", "out/", "copy", "a.jpg"]
    assert steps(*job) == ["name a.jpg", "record"]


def test_the_order_of_a_run_that_syncs():
    make("a.jpg")
    assert steps("--sync", "--incremental", "--log", "log", "-o", "out/sub/", "copy", "a.jpg") == [
        *["sync .", "sync out"],
        *["sync draft", "name a.jpg", "sync out/sub", "record"],
        *["sync log", "sync ."],
        *["sync out/sub/.imgkiln-record", "sync out/sub"],
    ]


@pytest.mark.parametrize("where", [["-o", "out"], ["--in-place"]])
def test_a_file_that_replaces_another(where):
    make("in/a.jpg", "out/a.jpg")
    directory = "in" if "--in-place" in where else "out"
    expected = ["sync draft", "name a.jpg", f"sync {directory}"]
    assert steps("--sync", *where, "invert", "in") == expected


def test_it_changes_no_byte_and_suits_pipes():
    make("a.jpg")
    assert imgkiln("--sync", "-o", "-", "flip", "a.jpg").stdout == filtered("flip", "a.jpg")
    job = ["--incremental", "-o", "out", "flip", "a.jpg"]
    assert [statuses(*job), statuses("--sync", *job)] == [{"a.jpg": "ok"}, {"a.jpg": "skipped"}]


def test_a_disk_that_cannot_be_synced_fails_the_file():
    make("a.jpg", "out/a.jpg")
    before = read_tree("out")
    job = ["--sync", "-o", "out", "invert", "a.jpg"]
    assert "cannot write out/a.jpg" in traced(["fsync:error=EIO"], *job, status=1).messages
    assert read_tree("out") == before
    assert "cannot write out/a.jpg" in traced(["fsync:error=EIO:when=2"], *job, status=1).messages


def test_a_file_that_was_replaced_in_place_is_never_called_failed():
    make("a.jpg")
    expected = filtered("invert", "a.jpg")
    done = traced(["fsync:error=EIO:when=2"], "--sync", "--in-place", "invert", "a.jpg")
    assert "warning: its directory could not be synced" in done.messages
    assert Path("a.jpg").read_bytes() == expected
