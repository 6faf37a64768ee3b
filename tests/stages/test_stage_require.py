"""require, and what becomes of the pictures that it rejects."""

from pathlib import Path

import pytest
from harness import encoded, imgkiln, picture, read_log, read_tree
from stage_tools import plan_of, save_oriented

SIZES = {"fine.jpg": (40, 30), "narrow.jpg": (19, 30), "low.jpg": (40, 9), "long.jpg": (20, 61)}
RULE = "require:20x10,ratio=3"


@pytest.fixture(autouse=True)
def inputs(in_scratch_directory):
    Path("in").mkdir()
    for name, size in SIZES.items():
        picture(*size).save(f"in/{name}")


def rejected_by(pipeline, *options):
    imgkiln("--log", "log", "-o", "out/", *options, pipeline, "in")
    return {name for name, entry in read_log("log").items() if entry["status"] == "rejected"}


@pytest.mark.parametrize("backend", ["cpu", "cuda"])
def test_rejected_pictures_are_counted_and_logged_but_are_no_failure(backend):
    done = imgkiln("--fail-fast", "--log", "log", "-o", "out/", RULE, "in", backend=backend)
    assert done.messages.startswith("imgkiln: 1 written, 3 rejected in ")
    assert list(read_tree("out")) == ["fine.jpg"]
    assert {name: entry["error"] for name, entry in read_log("log").items()} == {
        "fine.jpg": None,
        "narrow.jpg": "stage 1 (require): 19x30 is narrower than 20",
        "low.jpg": "stage 1 (require): 40x9 is lower than 10",
        "long.jpg": "stage 1 (require): 20x61 has a ratio of more than 3",
    }


@pytest.mark.parametrize(
    ("pipeline", "names"),
    [
        ("require:20x", {"narrow"}),
        ("require:x30", {"low"}),
        ("require:30", {"narrow", "low", "long"}),
        ("require:ratio=4:3", {"narrow", "low", "long"}),
        ("require:ratio=3.05", {"low"}),
        ("transpose|require:20x", {"low"}),
    ],
)
def test_limits_include_their_ends(pipeline, names):
    assert rejected_by(pipeline) == {f"{name}.jpg" for name in names}


def test_the_upright_size_counts():
    save_oriented(picture(30, 19), "in/sideways.jpg", 6)
    assert rejected_by("require:20x") == {"narrow.jpg", "sideways.jpg"}


def test_a_rejected_picture_is_not_decoded():
    Path("cut.png").write_bytes(encoded(picture(90, 90), "PNG")[:-2000])
    imgkiln("-o", "out.png", "require:90", "cut.png", status=1)
    done = imgkiln("-o", "out.png", "require:91", "cut.png")
    assert "cut.png: rejected by stage 1 (require): 90x90 is narrower than 91" in done.messages
    assert not Path("out.png").exists()


def test_it_does_not_stand_in_the_way_of_the_shortcuts():
    picture(200, 160).save("large.jpg")
    plain = plan_of("gray|short:20", "large.jpg")
    assert "luma, 1/4 size" in plain[0]
    assert plan_of("require:9|gray|require:9|short:20", "large.jpg") == plain


def test_in_place_leaves_rejected_files_alone():
    before = read_tree("in")
    imgkiln("--in-place", f"{RULE}|invert", "in")
    assert {name for name, data in read_tree("in").items() if data != before[name]} == {"fine.jpg"}


def test_reruns_checks_and_dry_runs_reject_the_same():
    job = ["-o", "out/", RULE, "in"]
    dry = imgkiln("--dry-run", *job)
    assert b"out/low.jpg: rejected\n" in dry.stdout and "1 to write, 3 rejected" in dry.messages
    imgkiln("--incremental", *job)
    assert "0 written, 1 skipped, 3 rejected" in imgkiln("--incremental", *job).messages
    assert "1 up to date, 3 rejected" in imgkiln("--check", *job).messages
    picture(25, 25).save("in/low.jpg")
    assert "1 written, 1 skipped, 2 rejected" in imgkiln("--incremental", *job).messages


def test_an_older_output_stays_with_a_warning():
    imgkiln("-o", "out/", "copy", "in/low.jpg")
    assert "low.jpg: warning: it is rejected, but" in imgkiln("-o", "out/", RULE, "in").messages
    assert Path("out/low.jpg").exists()


def test_a_later_page_rejects_its_file_and_leaves_no_size_in_the_log():
    picture(40, 40).save("a.tif", save_all=True, append_images=[picture(8, 8)])
    imgkiln("--log", "log", "-o", "out/", "require:20x20", "a.tif")
    entry = read_log("log")["a.tif"]
    assert (entry["status"], entry["width"], entry["height"]) == ("rejected", None, None)
