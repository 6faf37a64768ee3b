"""The benchmark's scripts, on a set far too small to time."""

import json
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from archives import contents_of
from harness import PROGRAM, ROOT, opened, picture, read_tree, run


def script(name, *arguments, **options):
    return run([sys.executable, "-B", ROOT / "bench" / f"{name}.py", *arguments], **options)


@pytest.fixture
def sets():
    picture(300, 200).save("photo.jpg")
    script("make_sets", ".", "sets", "small=4")
    return ["sets", "--program", PROGRAM, "--out", "scratch", "--runs", 1, "--json", "out.json"]


def results():
    return json.loads(Path("out.json").read_text())["results"]


def test_the_same_arguments_give_the_same_set(sets):
    script("make_sets", ".", "again", "small=4")
    assert len(read_tree("sets")) == 4
    assert read_tree("again") == read_tree("sets")


def test_compare_and_chart(sets):
    tools = ["--peers", "opencv,pillow:0.5", "--ours", "cpu=-b cpu"]
    script("compare", *sets, "--jobs", "dataset", "--cores", 1, *tools)
    assert {row["tool"]: row["files"] for row in results()} == {"opencv": 4, "pillow": 2, "cpu": 4}
    assert max(row["ratio"] for row in results() if row["peer"]) == 1
    report = json.loads(Path("out.json").read_text())
    report["results"].append(report["results"][-1] | {"tool": "floor"})
    Path("out.json").write_text(json.dumps(report))
    script("chart", "out.json", "chart.svg")
    assert len(ElementTree.parse("chart.svg").findall("{*}rect")) == 2


def test_the_scraped_set_is_mixed_and_the_peers_do_the_everyday_recipes(sets):
    script("make_sets", ".", "sets", "scraped=12")
    assert {path.suffix for path in Path("sets/scraped").iterdir()} == {".jpg", ".png"}
    script("compare", *sets, "--jobs", "scraped,train", "--cores", 1, "--peers", "opencv,pillow")
    assert [row["files"] for row in results()] == [12] * 3 + [4] * 3


def test_the_shards_hold_the_dataset_pictures_and_count_as_those(sets):
    script("make_sets", ".", "sets", "shards=4")
    assert (
        contents_of("sets/shards/000003-000003.tar")["000003.jpg"]
        == read_tree("sets/small")["000003.jpg"]
    )
    script("make_sets", ".", "sets", "one-shard=3")
    script("compare", *sets, "--jobs", "one-shard", "--cores", 1, "--peers", "opencv")
    assert [row["files"] for row in results()] == [3, 3]
    script("tar_peers", "pillow", "shards", "sets/one-shard", "scratch")
    contents = contents_of("scratch/000000-000002.tar")
    assert len(contents) == 6 and opened(contents["000002.jpg"]).size == (224, 224)


def test_a_tool_that_writes_too_little_gets_no_time(sets):
    tools = ["--peers", "", "--ours", "idle=--dry-run"]
    done = script("compare", *sets, "--jobs", "dataset", *tools, status=1)
    assert "0 outputs for 4 inputs" in done.messages


def test_backends(sets):
    script("backends", *sets, "--no-gpu", "--cases", "dataset:1,dataset:9")
    assert [row["files"] for row in results()] == [1, 4]


def test_rerun():
    done = script("rerun", "--program", PROGRAM, "--out", ".", "--inputs", 3, "--variants", 2)
    summaries = [line.partition(b": ")[2] for line in done.stdout.splitlines()]
    assert summaries == [
        b"6 written",
        b"0 written, 6 skipped",
        b"",
        b"0 written, 3 skipped, 3 pruned",
    ]
