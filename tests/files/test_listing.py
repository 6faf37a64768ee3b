"""Which files a run takes: operands, walks, lists and shards."""

import os
import threading
import zlib
from pathlib import Path

import pytest
from file_tools import (
    filtered,
    make,
    names_in,
    needs_strace,
    refused,
    statuses,
    stopped_after,
    traced,
    without_privilege,
)
from harness import PROGRAM, encoded, imgkiln, picture, read_tree, run

AWKWARD_NAMES = [
    "two words.jpg",
    " padded .jpg",
    "100%s%n.jpg",
    "{name}.jpg",
    "new\nline.jpg",
    "return\r.jpg",
    "-dash.jpg",
    "back\\slash*?.jpg",
    "日本語.jpg",
    os.fsdecode(b"latin-\xe9\xff.jpg"),
]


def test_a_directory_gives_its_pictures_and_counts_the_rest():
    pictures = ["a.jpg", "b.JPEG", "c.jpe", "d.Jfif", "e.PNG"]
    others = [".hidden.jpg", "sub/deep.jpg", "x.heic", "y.HEIC", "z.txt", "README"]
    make(*(f"in/{name}" for name in pictures + others))
    done = imgkiln("-o", "out", "copy", "in")
    assert names_in("out") == pictures
    assert "ignored 2 .heic, 1 .txt, 1 other" in done.messages


def test_countless_extensions_are_all_counted():
    make("in/a.jpg")
    for number in range(200):
        Path(f"in/part.{number:03}").touch()
    Path("in/x." + "long" * 20).touch()
    assert "193 other" in imgkiln("-o", "out", "copy", "in").messages


def test_a_walk_keeps_paths_and_goes_in_order():
    order = ["B.jpg", "a.jpg", "z.jpg", "m/x.jpg", "m/k/y.jpg", "n.jpg/x.jpg"]
    make(*(f"in/{name}" for name in reversed(order)), "in/.git/h.jpg")
    assert list(statuses("-j1", "-r", "-o", "out", "copy", "in/")) == [f"in/{n}" for n in order]
    assert names_in("out") == sorted(order)


def test_a_walk_follows_links_to_files_only():
    make("elsewhere/a.jpg", "in/b.jpg")
    os.symlink("../elsewhere/a.jpg", "in/link.jpg")
    os.symlink("../elsewhere", "in/folder")
    os.symlink(".", "in/loop.jpg")
    os.symlink("in", "given")
    imgkiln("-r", "-o", "out", "copy", "given")
    assert names_in("out") == ["b.jpg", "link.jpg"]


def test_odd_entries_fail_alone_and_never_hang():
    make("in/good.jpg")
    os.mkfifo("in/fifo.jpg")
    os.symlink("nowhere", "in/dangling.jpg")
    os.symlink("circle.jpg", "in/circle.jpg")
    os.symlink("/dev/zero", "in/endless.jpg")
    Path("in/empty.jpg").touch()
    done = imgkiln("-o", "out", "copy", "in", "absent.jpg", "absent/", status=1)
    assert names_in("out") == ["good.jpg"]
    assert "in/fifo.jpg: not a regular file" in done.messages
    assert "in/endless.jpg: not a regular file" in done.messages
    assert "in/dangling.jpg: cannot open: No such file" in done.messages
    assert "absent/: cannot open: No such file" in done.messages
    assert "7 failed" in done.messages


def test_what_may_not_be_read_fails_by_name():
    make("in/good.jpg", "in/secret.jpg", "in/vault/a.jpg")
    os.chmod("in/secret.jpg", 0)
    os.chmod("in/vault", 0)
    done = run([*without_privilege(), PROGRAM, "-r", "-o", "out", "copy", "in"], status=1)
    os.chmod("in/vault", 0o700)
    assert "in/secret.jpg: cannot open: Permission denied" in done.messages
    assert "in/vault/: cannot open: Permission denied" in done.messages
    assert names_in("out") == ["good.jpg"]


def test_a_tree_deeper_than_a_path_can_be_fails_alone(tmp_path):
    make("in/good.jpg")
    os.chdir("in")
    for _ in range(18):
        os.mkdir("d" * 250)
        os.chdir("d" * 250)
    os.chdir(tmp_path)
    assert "name too long" in imgkiln("-r", "-o", "out", "copy", "in", status=1).messages
    assert names_in("out") == ["good.jpg"]


@pytest.mark.parametrize("output", ["in/out", "./in//sub/../out/", "alias", "in/out/{dir}/{file}"])
def test_a_walk_stays_out_of_the_output_directory(output):
    make("in/a.jpg", "in/sub/b.jpg", "in/out/old.jpg")
    os.symlink("in/out", "alias")
    imgkiln("-r", "-o", output, "copy", "in")
    assert names_in("in/out") == ["a.jpg", "old.jpg", "sub/b.jpg"]


def test_nothing_to_do():
    make("in/sub/a.jpg", "one.jpg")
    assert "found no" in imgkiln("-o", "out", "copy", "in", status=1).messages
    imgkiln("-o", "out", "-T", "-", "copy", input=b"\n")
    assert not Path("out").exists()
    imgkiln("-o", "out", "copy", "in", "one.jpg")


@pytest.mark.parametrize("output", ["out", "out/{dir}/{name}.{ext}"])
@pytest.mark.parametrize("inputs", [["in"], ["-0", "-T", "list"]])
def test_awkward_names_pass_through(inputs, output):
    make(*(f"in/{name}" for name in AWKWARD_NAMES))
    Path("list").write_bytes(b"\0".join(os.fsencode(f"in/{name}") for name in AWKWARD_NAMES))
    imgkiln("-o", output, "copy", *inputs)
    assert names_in("out") == sorted(AWKWARD_NAMES)


@pytest.mark.parametrize(
    "text",
    [
        b"a.jpg\nb c.jpg\n",
        b"a.jpg\nb c.jpg",
        b"\xef\xbb\xbfa.jpg\r\n\r\n\nb c.jpg\r\n",
        b"a.jpg\r\r\n\xef\xbb\xbfb c.jpg\r",
        b"a.jpg\rb c.jpg\r",
        b"a.jpg \t\n   \nb c.jpg \r\n",
        b"\n" * 65533 + b"a.jpg\nb c.jpg\n",
    ],
    ids=["plain", "no last newline", "windows", "joined", "old mac", "blanks", "across reads"],
)
def test_lists_as_people_save_them(text):
    make("a.jpg", "b c.jpg")
    assert statuses("-o", "out", "-T", "-", "copy", input=text) == {"a.jpg": "ok", "b c.jpg": "ok"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a.jpg\r\n".encode("utf-16"), "is in UTF-16"),
        ("\ufeffa.jpg\n".encode("utf-16-be"), "is in UTF-16"),
        ("a.jpg\n".encode("utf-16-le"), "UTF-16"),
        (b"a.jpg\0a.jpg\0", "give -0"),
        (b"a.jpg\n" + b"x" * 5000, "entry 2 is too long"),
    ],
    ids=["utf-16", "big-endian", "unmarked", "nul", "long"],
)
def test_a_list_that_is_not_understood_is_refused(text, cause):
    make("a.jpg")
    Path("list").write_bytes(text)
    assert cause in imgkiln("-o", "out", "-T", "list", "copy", status=2).messages
    assert not Path("out").exists()


@pytest.mark.parametrize("path", ["absent", ".", "/dev/zero"])
def test_a_list_that_cannot_be_read_is_refused(path):
    assert f"imgkiln: {path}: " in imgkiln("-o", "out", "-T", path, "copy", status=2).messages


def test_blanks_at_a_line_s_end_count_if_the_file_has_them():
    make("a.jpg", "a.jpg ")
    assert statuses("-o", "out", "-T", "-", "copy", input=b"a.jpg \n") == {"a.jpg ": "ok"}


def test_a_list_may_hold_directories_and_a_file_named_dash():
    make("-", "in/a.jpg", "odd.jpg/b.jpg")
    imgkiln("-o", "out", "-T", "-", "copy", "odd.jpg", input=b"-\nin\n")
    assert names_in("out") == ["-", "a.jpg", "b.jpg"]


def test_a_listed_picture_that_is_none_fails_alone():
    make("a.jpg", "odd.jpg/b.jpg")
    done = imgkiln("-o", "out", "-T", "-", "copy", input=b"gone.jpg\nodd.jpg\na.jpg", status=1)
    assert "gone.jpg: cannot open" in done.messages and "Is a directory" in done.messages
    assert names_in("out") == ["a.jpg"]


def test_parents_keeps_listed_paths():
    make("a/x.jpg", "b/c/x.jpg")
    imgkiln("--parents", "-o", "out", "copy", "./a/x.jpg", "b//./c/x.jpg")
    assert names_in("out") == ["a/x.jpg", "b/c/x.jpg"]
    for path in ["b/../a/x.jpg", os.path.abspath("a/x.jpg")]:
        done = imgkiln("--parents", "-o", "other", "copy", "a/x.jpg", path, status=2)
        assert f"{path}: --parents needs a relative path" in done.messages
    assert not Path("other").exists()


def test_a_file_named_again_is_done_once():
    make("in/a.jpg", "in/b.jpg")
    os.symlink("in", "alias")
    done = statuses("-o", "out", "copy", "in", "in/a.jpg", "./in//", "alias/b.jpg")
    assert done == {"in/a.jpg": "ok", "in/b.jpg": "ok"}


def test_a_shard_does_not_depend_on_how_a_path_is_spelled():
    names = [f"in/sub/{number}.jpg" for number in range(8)]
    make(*names)
    spelled = [name.replace("in/", "./in//./") for name in names]
    imgkiln("--parents", "--shard", "1/2", "-o", "out", "copy", *spelled)
    assert set(read_tree("out")) == {name for name in names if zlib.crc32(name.encode()) % 2 == 0}


def test_shards_split_by_crc_and_add_up():
    names = [f"{folder}{number}.jpg" for folder in ["", "sub/"] for number in range(8)]
    make(*(f"in/{name}" for name in names))
    for shard in range(3):
        done = statuses("-r", "--shard", f"{shard + 1}/3", "-o", "out", "copy", "in")
        assert set(done) == {f"in/{n}" for n in names if zlib.crc32(n.encode()) % 3 == shard}
    imgkiln("-r", "-o", "whole", "copy", "in")
    assert read_tree("out") == read_tree("whole")
    assert statuses("--shard", "1/1000000", "-o", "none", "copy", "in") == {}


def test_standard_input_and_a_named_pipe_are_read():
    make("a.jpg", size=(700, 500))
    data, expected = Path("a.jpg").read_bytes(), filtered("invert", "a.jpg")
    assert imgkiln("-o", "-", "invert", "-", input=data).stdout == expected
    with open("a.jpg", "rb") as file:
        assert imgkiln("-o", "-", "invert", "-", stdin=file).stdout == expected
    os.mkfifo("pipe")
    threading.Thread(target=Path("pipe").write_bytes, args=[data], daemon=True).start()
    assert filtered("invert", "pipe") == expected


def test_an_endless_stream_fails():
    make("start.jpg")
    script = '"$0" --max-memory 32M -o x.jpg copy <(cat start.jpg /dev/zero)'
    done = run(["bash", "-c", script, PROGRAM], status=1)
    assert "--max-memory" in done.messages


@needs_strace
def test_listing_and_writing_take_few_system_calls():
    make("in/0.jpg")
    few = len(traced([], "-o", "first", "copy", "in").calls)
    make(*(f"in/{number}.jpg" for number in range(101)))
    calls = traced([], "-o", "second", "copy", "in").calls
    if not any("linkat" in call and "= 0" in call for call in calls):
        pytest.skip("this file system has no O_TMPFILE")
    by_name = [call for call in calls if "stat" in call and '.jpg"' in call]
    assert len(by_name) <= 2
    assert len([call for call in calls if "mmap" not in call]) - few < 100 * 10


@needs_strace
def test_interrupted_reads_are_taken_up_again():
    make("a.jpg")
    faults = ["openat,pread64:error=EINTR:when=1..3"]
    done = traced(faults, "-o", "out.jpg", "invert", "a.jpg", only="a.jpg")
    assert sum("INJECTED" in call for call in done.calls) == 6
    assert Path("out.jpg").read_bytes() == filtered("invert", "a.jpg")


@needs_strace
def test_a_file_that_changes_while_it_is_read_fails():
    make("a.jpg")
    with stopped_after("pread64", "-o", "out.jpg", "copy", "a.jpg", only="a.jpg") as process:
        Path("a.jpg").write_bytes(encoded(picture(40, 40)))
    assert process.returncode == 1
    assert "a.jpg: the file changed while it was being read" in process.messages
    assert not Path("out.jpg").exists()


def test_a_question_mark_in_a_pattern_stands_for_a_whole_letter():
    make("in/cafe.jpg", "in/café.jpg", os.fsdecode(b"in/caf\xe9.jpg"), "in/cafés.jpg")
    imgkiln("--exclude", "caf?.jpg", "-o", "out", "copy", "in")
    assert names_in("out") == ["cafés.jpg"]


def test_excluded_names_are_passed_over_by_walks_alone():
    make("in/a.jpg", "in/a-draft.jpg", "in/old/b.jpg", "in/sub/old/c.jpg", "in/sub/d.png")
    make("in/e.jpg/f.jpg", "in/e.png", "named-draft.jpg")
    excluded = ["--exclude", "*-draft.*", "--exclude=old", "--exclude", "e.*/"]
    imgkiln("-r", *excluded, "-o", "out", "copy", "in", "named-draft.jpg")
    assert names_in("out") == ["a.jpg", "e.png", "named-draft.jpg", "sub/d.png"]
    assert "without its directory" in refused("--exclude", "sub/old", "-o", "x", "copy", "in")
