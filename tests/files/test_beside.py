"""Under -n or --incremental, outputs may lie beside their sources."""

import os
from pathlib import Path

import pytest
from file_tools import make, names_in, refused
from harness import imgkiln, read_tree

JOB = ["--each", "w=4,6", "-o", "in/{name}-{w}.{ext}", "fit:{w}x"]


def pictures():
    return [name for name in names_in("in") if not name.startswith(".")]


@pytest.mark.parametrize("mode", ["-n", "--incremental"])
def test_outputs_do_not_become_inputs(mode):
    make("in/a.jpg")
    imgkiln(mode, *JOB, "in")
    named = [f"in/{name}" for name in pictures()]
    for inputs in (["in"], named, ["./in/", *named]):
        assert "0 written, 2 skipped in" in imgkiln(mode, *JOB, *inputs).messages
    for shard in ("1/2", "2/2"):
        imgkiln(mode, "--shard", shard, *JOB, "in")
    assert pictures() == ["a-4.jpg", "a-6.jpg", "a.jpg"]

    assert "would overwrite" in refused(*JOB, "in")
    assert "would overwrite" in refused(mode, *JOB, "-T", "-", input="\n".join(named).encode())


def test_only_a_true_input_s_outputs_are_set_aside():
    make("in/a.jpg", "in/a-4.jpg", "in/a-4-4.jpg", "in/a-4-4-4.jpg")
    assert "2 written, 2 skipped" in imgkiln("-n", *JOB, "in").messages
    assert Path("in/a-4-4-6.jpg").exists() and not Path("in/a-4-6.jpg").exists()


def test_files_that_name_each_other_need_a_third_as_their_source():
    job = ["--incremental", "-f", "jpg,png", "-o", "in/", "copy", "in"]
    make("in/a.jpeg")
    imgkiln(*job)
    assert "0 written, 2 skipped" in imgkiln(*job).messages
    os.remove("in/a.jpeg")
    assert "would both be written" in refused(*job)


def test_a_file_is_replaced_only_if_it_is_known_to_be_an_output():
    make("in/a.jpg")
    imgkiln("--incremental", *JOB, "in")
    make("in/a.jpg", seed=1)
    assert "2 written" in imgkiln("--incremental", *JOB, "in").messages
    os.remove("in/.imgkiln-record")
    assert "2 written" in imgkiln("--incremental", *JOB, "in").messages

    make("in/a-4.jpg", "in/b.jpg", "in/b-6.jpg")
    before = read_tree("in")
    messages = imgkiln("--incremental", *JOB, "in", status=1).messages
    assert "in/a-4.jpg is in the way: it has changed since it was written" in messages
    assert "in/b-6.jpg is in the way: it is not in the record" in messages
    assert "1 written, 1 skipped, 2 failed" in messages
    assert all(read_tree("in")[name] == before[name] for name in ("a-4.jpg", "b-6.jpg"))


def test_outputs_that_have_lost_their_source_are_pruned_only_if_excluded():
    make("in/a.jpg", "in/b.jpg")
    job = ["--incremental", "--prune", *JOB, "in"]
    imgkiln(*job)
    os.remove("in/b.jpg")
    assert imgkiln("--dry-run", *job).messages.count("to have it pruned, --exclude it") == 2
    imgkiln("--exclude", "*-[46].*", *job)
    assert pictures() == ["a-4.jpg", "a-6.jpg", "a.jpg"]


@pytest.mark.parametrize(
    ("name", "options"), [("a-4.tif", ["-f", "tif"]), ("a-4.jpg", ["--exclude", "*-[46].*"])]
)
def test_an_original_that_the_walk_passes_over_is_not_replaced(name, options):
    make("in/a.jpg", f"in/{name}")
    original = Path("in", name).read_bytes()
    job = ["--incremental", *options, *JOB, "./in/"]
    assert f"in/{name} is in the way" in imgkiln(*job, status=1).messages
    assert Path("in", name).read_bytes() == original
    os.remove(f"in/{name}")
    imgkiln(*job)
    make("in/a.jpg", seed=2)
    assert "2 written" in imgkiln(*job).messages
