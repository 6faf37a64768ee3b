"""--tar: an archive that cannot be done fails whole, alone and by name."""

import bz2
import gzip
import lzma
import os
import re
import resource
import tarfile
from pathlib import Path

import pytest
from archives import archive, captioned, header, jpeg, log_by_member, write_archive
from harness import PROGRAM, imgkiln, read_tree, run

GOOD = archive(captioned(40), tarfile.USTAR_FORMAT)
LAST_HEADER = GOOD.rindex(b"0039.txt")
END = bytes(1024)


def claiming(size, kind):
    return GOOD[:LAST_HEADER] + header("huge.jpg", size).tobuf(kind) + END


def pax(records):
    start = header("x", len(records), type=tarfile.XHDTYPE).tobuf(tarfile.USTAR_FORMAT)
    return start + records.ljust(512, b"\0") + GOOD


BAD = {
    "cut in a picture": (GOOD[:700], "cut short"),
    "cut in a header": (GOOD[: LAST_HEADER + 100], "cut short"),
    "cut between members": (GOOD[:LAST_HEADER], "cut short"),
    "cut among zeros": (archive([*captioned(9), ("z.bin", bytes(1 << 16))])[:-20480], "cut short"),
    "a petabyte in binary": (claiming(10**15, tarfile.GNU_FORMAT), f"claims {10**15}, huge.jpg"),
    "a petabyte in PAX": (claiming(10**15, tarfile.PAX_FORMAT), f"claims {10**15}, huge.jpg"),
    "beyond 64 bits": (claiming(1 << 70, tarfile.GNU_FORMAT), "damaged"),
    "beyond 64 bits in PAX": (claiming(1 << 70, tarfile.PAX_FORMAT), "too large"),
    "a negative size": (pax(b"11 size=-1\n"), "no number"),
    "a malformed record": (pax(b"99 path=a\n"), "malformed"),
    "an endless extension": (header("x", 1 << 32, type=b"L").tobuf() + END, "over the limit"),
    "a wrong checksum": (GOOD.replace(b"0039.txt", b"0039.TXT"), f"damaged at byte {LAST_HEADER}"),
    "joined by cat": (GOOD + GOOD, "more follows its end"),
    "gzip": (gzip.compress(GOOD), "compressed with gzip"),
    "bzip2": (bz2.compress(GOOD), "compressed with bzip2"),
    "xz": (lzma.compress(GOOD), "compressed with xz"),
    "a picture": (jpeg(), "not a tar archive"),
    "empty": (b"", "empty"),
}


@pytest.mark.parametrize("case", BAD)
def test_it_fails_alone_and_leaves_its_older_output(case):
    data, cause = BAD[case]
    write_archive("in/good.tar", captioned(1, start=100))
    Path("in/bad.tar").write_bytes(data)
    os.mkdir("out")
    Path("out/bad.tar").write_bytes(b"older")
    done = imgkiln("--tar", "-j3", "--log", "log", "-o", "out/", "fit:8x8", "in", status=1)
    entry = log_by_member("log")[None]
    assert (entry["input"], entry["status"]) == ("in/bad.tar", "failed") and cause in entry["error"]
    assert (
        "imgkiln: 1 written" in done.messages and "archives: 1 written, 1 failed" in done.messages
    )
    outputs = read_tree("out")
    assert sorted(outputs) == ["bad.tar", "good.tar"] and outputs["bad.tar"] == b"older"


def test_one_that_is_cut_is_refused_before_any_work():
    Path("in.tar").write_bytes(GOOD[:LAST_HEADER])
    done = imgkiln("--tar", "--log", "log", "-o", "-", "copy", "in.tar", status=1)
    assert list(log_by_member("log")) == [None] and done.stdout == b""


def test_an_endless_sample_is_refused():
    frame = header("frame.1.txt").tobuf()
    Path("in.tar").write_bytes(frame * 10_001 + END)
    done = imgkiln("--tar", "-o", "out/", "copy", "in.tar", status=1)
    assert "over the limit of 10000 members" in done.messages and not read_tree("out")


def test_fail_fast_gives_the_archive_up(backend):
    write_archive("in/a.tar", captioned(2))
    write_archive("in/b.tar", [*captioned(5), ("bad.jpg", b""), *captioned(60, start=5)])
    write_archive("in/c.tar", captioned(2))
    arguments = ["--tar", "--fail-fast", "-j1", "-o", "out/", "fit:8x8", "in"]
    done = imgkiln(*arguments, status=1, backend=backend)
    assert list(read_tree("out")) == ["a.tar"]
    assert "archives: 1 written, 1 failed, 1 not reached" in done.messages


def test_a_failed_write_leaves_nothing():
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    Path("in.tar").write_bytes(GOOD)
    done = imgkiln("--tar", "-j3", "-o", "out/", "copy", "in.tar", status=1, preexec_fn=limit_files)
    assert "cannot write out/in.tar" in done.messages and "imgkiln: 0 written" in done.messages
    assert not read_tree("out")


@pytest.mark.parametrize("stream", ["-", "/dev/null"])
def test_one_that_is_given_up_on_its_way_to_a_stream_is_reported(stream):
    Path("in.tar").write_bytes(archive([("a.jpg", b"bad")]))
    done = imgkiln("--tar", "--fail-fast", "-o", stream, "copy", "in.tar", status=1)
    assert "archives: 0 written, 1 failed" in done.messages


def peak_memory(samples):
    """Of a run on an archive whose pictures each have 8M of holes beside them."""
    with open("in.tar", "wb") as file:
        for number in range(samples):
            file.write(archive([(f"{number}.jpg", jpeg())])[: 512 + -(-len(jpeg()) // 512) * 512])
            file.write(header(f"{number}.bin", 8 << 20).tobuf())
            file.seek(8 << 20, os.SEEK_CUR)
        file.write(END)
    command = [PROGRAM, "--tar", "-b", "cpu", "-j2", "--stats", "-o", "/dev/null", "copy", "in.tar"]
    done = run(command)
    assert f"{samples} written" in done.messages
    return float(re.search(r"peak resident memory: (\S+) MiB", done.messages)[1])


def test_memory_does_not_grow_with_the_archive():
    assert peak_memory(64) < peak_memory(2) + 8
