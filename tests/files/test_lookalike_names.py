"""Disks that take several spellings for one name, and give each an inode number of its own.

tests/faults/card.c stands in for one. IMGKILN_CARD=DIRECTORY uses a real one, such as exfat-fuse.
"""

import os
import tempfile
from pathlib import Path

import pytest
from file_tools import filtered, make, names_in, needs_strace, preloading, refused, statuses, traced
from harness import imgkiln, read_tree

REAL_CARD = os.environ.get("IMGKILN_CARD")
COMPOSED, DECOMPOSED = "caf\u00e9", "cafe\u0301"
LOOKALIKES = [("a.JPG", "a.jpg"), (f"{COMPOSED}.jpg", f"{DECOMPOSED}.jpg"), ("a.jpg", "a.jpg.")]


@pytest.fixture
def card(in_scratch_directory, monkeypatch):
    """Puts the working directory on the card, and gives the options to run the program with."""
    if REAL_CARD:
        monkeypatch.chdir(tempfile.mkdtemp(dir=REAL_CARD))
    return {} if REAL_CARD else {"env": preloading("card")}


@pytest.fixture(params=LOOKALIKES, ids=["case", "accent", "dot"])
def pair(request, card):
    first, second = request.param
    if REAL_CARD:
        directory = Path(tempfile.mkdtemp(dir=REAL_CARD))
        (directory / first).touch()
        if not (directory / second).exists():
            pytest.skip("this card tells the two apart")
    return first, second


@pytest.mark.parametrize(
    "arguments",
    [
        "-f jpg -o Photos/ fit:4x4 Photos",
        "-o photos/ fit:4x4 Photos",
        "-o PHOTOS/img_1.jpg fit:4x4 photos/Img_1.jpg",
        "-o new/../photos/ fit:4x4 Photos",
        "-o {cwd}/photos/ fit:4x4 Photos",
        "-o photos/ -T List.jpg fit:4x4",
        "-o photos/ --dry-run fit:4x4 Photos",
        "-o photos/ --shard 1/1000 fit:4x4 Photos",
        "-o mark.png overlay:Mark.png Photos",
        "-o steps.jpg @Steps.jpg Photos",
        "-o list.jpg -T List.jpg copy",
        "-o out --log photos/img_1.jpg copy Photos",
        "-o out --log list.jpg -T List.jpg copy",
        "--in-place overlay:photos/img_1.jpg Photos",
    ],
)
def test_nothing_that_the_run_reads_is_overwritten(card, arguments):
    make("Photos/IMG_1.JPG", "Mark.png")
    Path("Steps.jpg").write_text("copy\n")
    Path("List.jpg").write_text("Photos/IMG_1.JPG\n")
    words = [word.format(cwd=os.getcwd()) for word in arguments.split()]
    assert "which the run reads" in refused(*words, **card)


def test_an_input_under_each_kind_of_other_name(card, pair):
    make(f"in/{pair[1]}")
    assert "which the run reads" in refused("-o", f"in/{pair[0]}", "copy", f"in/{pair[1]}", **card)


def test_a_cache_that_says_that_the_output_s_name_is_free():
    make("Photos/IMG_1.JPG")
    stale = {**preloading("card"), "CARD_UNSEEN": "IMG_1.jpg"}
    message = refused("-f", "jpg", "-o", "Photos", "copy", "Photos", env=stale)
    assert "which the run reads" in message


def test_the_working_directory_and_standard_input_under_other_names(card):
    make("Photos/A.JPG")
    for output in ["../photos/", f"{os.getcwd()}/PHOTOS/"]:
        assert "which the run reads" in refused("-o", output, "copy", ".", cwd="Photos", **card)
    with open("Photos/A.JPG", "rb") as file:
        assert "standard input" in refused("-o", "photos/a.jpg", "copy", "-", stdin=file, **card)


def test_an_input_that_is_a_link_onto_the_card(card, tmp_path):
    make("Photos/A.JPG")
    (tmp_path / "a.jpg").symlink_to(Path("Photos/A.JPG").absolute())
    assert "which the run reads" in refused("-o", "photos", "copy", tmp_path / "a.jpg", **card)


@pytest.mark.parametrize("state", ["missing", "empty", "has one"])
@pytest.mark.parametrize("options", [[], ["-n"]], ids=str)
def test_two_outputs_never_become_one(card, pair, state, options):
    inputs = [f"x/{pair[0]}", f"y/{pair[1]}"]
    make(*inputs, *([f"out/{pair[0]}"] if state == "has one" else []))
    if state == "empty":
        os.mkdir("out")
    message = refused(*options, "-o", "out", "copy", *inputs, **card)
    assert "would both be written to" in message and "is the same file" in message


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("-r -o out copy x y", "would both be written to"),
        ("-o out --log OUT/A.JPG copy x/Sub/a.jpg", "would both be written to"),
        ("-r -o out copy x z", "both a file and a directory"),
    ],
)
def test_new_directories_and_the_log_collide_too(card, arguments, cause):
    make("x/Sub/a.jpg", "y/sub/a.jpg", "z/sub/A.JPG/b.jpg")
    assert cause in refused(*arguments.split(), **card)


def test_an_input_that_is_named_in_several_ways_is_done_once(card):
    make("Photos/A.JPG")
    expected = filtered("invert", "Photos/A.JPG")
    inputs = ["Photos", "photos", "PHOTOS/a.jpg"]
    for where in [["-o", "out"], ["--in-place"]]:
        assert statuses(*where, "invert", *inputs, **card) == {"Photos/A.JPG": "ok"}
    assert read_tree(".") == {"Photos/A.JPG": expected, "out/A.JPG": expected}


def test_a_walk_stays_out_of_the_output_directory(card):
    make("Photos/a.jpg", "Photos/Thumbs/a.jpg")
    assert statuses("-r", "-o", "photos/thumbs", "copy", "Photos", **card) == {"Photos/a.jpg": "ok"}


def test_what_is_safe_works_on_the_card(card):
    make("Photos/A.JPG", "Photos/b.jpg")
    job = ["--incremental", "-o", "photos/{name}.png", "copy", "Photos/A.JPG", "Photos/b.jpg"]
    assert set(statuses(*job, **card).values()) == {"ok"}
    assert set(statuses(*job, **card).values()) == {"skipped"}
    assert names_in("Photos") == [".imgkiln-record", "A.JPG", "A.png", "b.jpg", "b.png"]


@pytest.mark.parametrize("names", [*LOOKALIKES, ("D/a.jpg", "d/a.jpg")], ids=str)
def test_an_ordinary_disk_tells_lookalikes_apart(names):
    inputs = [f"in/{name}" for name in names]
    make(*inputs)
    expected = {name: filtered("invert", name) for name in inputs}
    for _ in ["new", "replacing"]:
        imgkiln("--parents", "-o", "out", "invert", *inputs)
        assert read_tree("out") == expected
    imgkiln("--in-place", "invert", *inputs)
    assert {name: Path(name).read_bytes() for name in inputs} == expected
    assert sorted(os.listdir()) == ["in", "out"]


def test_an_ordinary_disk_takes_an_output_beside_its_lookalike_input():
    make("in/a.JPG")
    before = Path("in/a.JPG").read_bytes()
    for _ in ["new", "replacing"]:
        imgkiln("-f", "jpg", "-o", "in", "invert", "in/a.JPG")
    assert names_in("in") == ["a.JPG", "a.jpg"] and Path("in/a.JPG").read_bytes() == before


@needs_strace
@pytest.mark.parametrize(("options", "trials"), [([], 1), (["--dry-run"], 0)])
def test_a_directory_is_tried_once_and_never_by_a_dry_run(options, trials):
    make(*(f"in/{number}.{suffix}" for number in range(9) for suffix in ["jpg", "JPG"]))
    calls = traced([], *options, "-o", "out", "copy", "in").calls
    assert len([call for call in calls if "mkdir" in call and ".tmp" in call]) == trials
