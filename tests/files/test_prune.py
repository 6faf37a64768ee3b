"""--prune deletes what the command no longer makes, and when in doubt keeps it."""

import json
import os
import shutil
import signal
from pathlib import Path

import pytest
from file_tools import (
    make,
    names_in,
    needs_strace,
    preloading,
    refused,
    traced,
    without_privilege,
)
from harness import PROGRAM, imgkiln, read_tree, run

RECORD = Path("out/.imgkiln-record")
TEMPLATE = "out/{dir}/{name}-{w}.{ext}"
ALL = ["a-4.jpg", "a-6.jpg", "b-4.jpg", "b-6.jpg", "sub/c-4.jpg", "sub/c-6.jpg"]
NARROW = ["a-4.jpg", "b-4.jpg", "sub/c-4.jpg"]


def job(widths="4,6", output=TEMPLATE, inputs=("in",)):
    options = ["-r", "--incremental", "--prune", "--each", f"w={widths}", "-o", output]
    return [*options, "fit:{w}x", *inputs]


def outputs():
    return [name for name in names_in("out") if not name.startswith(".")]


def logged(wanted, *arguments, **options):
    lines = map(json.loads, imgkiln("--log", "-", *arguments, **options).stdout.splitlines())
    return sorted(line["output"] for line in lines if line["status"] == wanted)


def as_version_1():
    _, *lines = RECORD.read_bytes().splitlines()
    cut = [line.split(b"\t")[0] for line in lines]
    RECORD.write_bytes(b"\n".join([b"imgkiln record 1", *cut, b""]))


@pytest.fixture(autouse=True)
def first_run(in_scratch_directory):
    make("in/a.jpg", "in/b.jpg", "in/sub/c.jpg")
    imgkiln(*job())
    assert outputs() == ALL


def test_what_is_no_longer_named_goes_and_leaves_the_record():
    os.remove("in/b.jpg")
    assert logged("pruned", *job("4")) == [f"out/{n}" for n in ALL if "6" in n or n[0] == "b"]
    assert outputs() == ["a-4.jpg", "sub/c-4.jpg"]
    assert len(RECORD.read_bytes().splitlines()) == 1 + 2
    assert "2 written, 2 pruned in" in imgkiln(*job("4"), "-f", "png").messages
    assert outputs() == ["a-4.png", "sub/c-4.png"]


def test_it_needs_a_record():
    assert "--prune needs --incremental" in refused("--prune", "-o", "out", "copy", "in")


@pytest.mark.parametrize("output", ["plain", "plain/{w}", "./plain//{dir}/", "{dir}/{w}-{file}"])
def test_each_kind_of_output(output):
    imgkiln(*job("4", output))
    os.remove("in/a.jpg")
    os.remove("in/sub/c.jpg")
    before = set(names_in("."))
    pruned = logged("pruned", *job("4", output))
    assert sorted(before - set(names_in("."))) == sorted(map(os.path.normpath, pruned))
    assert sorted(name[-5:] for name in pruned) == ["a.jpg", "c.jpg"]


def test_a_dry_run_lists_and_a_check_names_what_would_go():
    before = read_tree("out")
    listing = imgkiln("--dry-run", *job("4"))
    assert b"out/a-6.jpg: to be pruned" in listing.stdout and "3 to prune" in listing.messages
    assert "out/a-6.jpg: is no longer made" in imgkiln("--check", *job("4"), status=4).messages
    assert logged("differs", "--check", *job("4"), status=4) == logged(
        "pruned", "--dry-run", *job("4")
    )
    assert read_tree("out") == before


def test_a_file_that_was_changed_replaced_or_never_written_stays():
    make("out/a-6.jpg", "out/mine-6.jpg")
    os.rename("out/b-6.jpg", "moved.jpg")
    os.symlink("../moved.jpg", "out/b-6.jpg")
    os.utime("out/sub/c-6.jpg")
    assert imgkiln(*job("4")).messages.count("has changed since it was written") == 2
    assert outputs() == sorted([*NARROW, "a-6.jpg", "b-6.jpg", "mine-6.jpg"])


@pytest.mark.parametrize(
    "other", ["out/{name}.jpg", "out/{name}-1.jpg.png", "out/1/{name}-2.jpg", "else/1/{name}-1.jpg"]
)
def test_what_this_output_could_not_name_stays(other):
    mine = ["--incremental=state", "--prune", "-o", "out/{w}/{name}-{w}.{ext}", "copy", "in"]
    imgkiln("--incremental=state", "-o", other, "copy", "in")
    imgkiln("--each", "w=1", *mine)
    assert logged("pruned", "--each", "w=2", *mine) == ["out/1/a-1.jpg", "out/1/b-1.jpg"]


def test_a_line_that_leads_out_of_the_output_directory_is_not_followed():
    shutil.copy("out/a-6.jpg", "a-6.jpg")
    [line] = [line for line in RECORD.read_text().splitlines(True) if " a-6.jpg" in line]
    with RECORD.open("a") as record:
        for way in ("../", "sub/../../", f"{os.getcwd()}/"):
            record.write(line.replace(" a-6.jpg", f" {way}a-6.jpg"))
    assert len(logged("pruned", *job("4"))) == 3
    assert Path("a-6.jpg").exists()


@pytest.mark.parametrize("migrated", [False, True])
@pytest.mark.parametrize("inputs", ["in", "{cwd}/in"])
def test_a_failed_input_keeps_its_older_outputs(inputs, migrated):
    if migrated:
        as_version_1()
    os.remove("in/b.jpg")
    Path("in/b.png").write_text("half a download")
    imgkiln(*job("4", inputs=[inputs.format(cwd=os.getcwd())]), status=1)
    assert outputs() == sorted([*NARROW, "b-6.jpg"])
    make("in/b.png")
    imgkiln(*job("4"))
    assert outputs() == ["a-4.jpg", "b-4.png", "sub/c-4.jpg"]


def test_a_failed_input_is_known_from_another_root():
    Path("in/sub/c.jpg").write_text("broken")
    imgkiln(*job(inputs=["in/sub"]), status=1)
    assert outputs() == ["sub/c-4.jpg", "sub/c-6.jpg"]


def test_nothing_goes_after_a_run_that_may_have_missed_inputs():
    os.mkdir("empty")
    Path("bad.jpg").write_text("broken")
    for reason, status, arguments in [
        ("no input was found", 1, job(inputs=["empty"])),
        ("no input was found", 0, job(inputs=["-T", os.devnull])),
        ("unmounted could not be read", 1, job("4", inputs=["in", "unmounted"])),
        ("stopped the run", 1, ["--fail-fast", *job("4", inputs=["in", "bad.jpg"])]),
    ]:
        assert reason in imgkiln(*arguments, status=status).messages
    imgkiln("--log", "/dev/full", *job("4"), status=3)
    os.chmod("in/sub", 0)
    for shard in ("1/2", "2/2"):
        done = run([*without_privilege(), PROGRAM, "--shard", shard, *job("4")], status=None)
        assert "in/sub/ could not be read" in done.messages
    os.chmod("in/sub", 0o700)
    assert outputs() == ALL


def test_a_name_that_cannot_be_looked_at_may_be_a_directory():
    os.chmod("in", 0o400)
    done = run([*without_privilege(), PROGRAM, *job()], status=1, env=preloading("untyped"))
    os.chmod("in", 0o700)
    assert outputs() == ALL
    assert "in/sub/ could not be read" in done.messages


def test_a_file_that_cannot_be_deleted_fails_by_name():
    os.chmod("out/sub", 0o500)
    done = run([*without_privilege(), PROGRAM, *job("4")], status=1)
    os.chmod("out/sub", 0o700)
    assert "out/sub/c-6.jpg: cannot delete it: Permission denied" in done.messages
    assert logged("pruned", *job("4")) == ["out/sub/c-6.jpg"]


def test_what_the_run_reads_stays():
    os.symlink("../out/a-6.jpg", "in/link.jpg")
    arguments = job("4", inputs=["in", "out/b-6.jpg"])
    arguments[arguments.index("fit:{w}x")] = "overlay:out/sub/c-6.jpg"
    assert imgkiln(*arguments).messages.count("took it as an input") == 2
    assert set(ALL) <= set(outputs())


def test_an_output_that_is_named_through_a_link_stays():
    os.rename("in/sub", "in/new")
    os.symlink("sub", "out/new")
    assert logged("pruned", *job()) == []
    assert outputs() == ALL


def test_a_name_in_other_letters_is_another_file_only_where_the_disk_says_so():
    os.rename("in/a.jpg", "in/A.jpg")
    card = preloading("card")
    assert logged("pruned", *job(), env=card) == []
    assert outputs() == ALL
    assert logged("pruned", *job()) == ["out/a-4.jpg", "out/a-6.jpg"]


def test_shards_leave_each_other_s_outputs():
    os.remove("in/a.jpg")
    for shard in ("1/3", "2/3", "3/3"):
        imgkiln("--shard", shard, *job("4"))
        assert {"b-4.jpg", "sub/c-4.jpg"} <= set(outputs())
    assert outputs() == ["b-4.jpg", "sub/c-4.jpg"]


def test_a_shard_leaves_the_older_outputs_of_an_input_that_fails_in_another():
    Path("in/b.jpg").write_text("broken")
    for shard in ("1/3", "2/3", "3/3"):
        imgkiln("--shard", shard, *job("4"), status=None)
    assert outputs() == sorted([*NARROW, "b-6.jpg"])


@needs_strace
@pytest.mark.parametrize(
    "call", ["linkat", "write,writev", "unlink,unlinkat", "?renameat,renameat2"]
)
def test_killed_at_any_call_that_changes_the_disk(call):
    os.remove("in/a.jpg")
    make("out/mine-6.jpg", "out/b-6.jpg")
    kept = {name: read_tree("out")[name] for name in ("mine-6.jpg", "b-6.jpg", *NARROW[1:])}
    os.rename("out", "start")
    for count in range(1, 100):
        shutil.rmtree("out", ignore_errors=True)
        shutil.copytree("start", "out")
        killed = traced([f"{call}:signal=KILL:when={count}"], *job("4,8"), status=None)
        assert kept.items() <= read_tree("out").items()
        imgkiln(*job("4,8"))
        assert outputs() == sorted([*kept, "b-8.jpg", "sub/c-8.jpg"])
        if killed.returncode != -signal.SIGKILL:
            break
    assert count > 1 and killed.returncode == 0


@needs_strace
def test_after_a_signal_the_log_has_every_file_that_went():
    faults = ["unlink,unlinkat:signal=TERM:delay_exit=100000:when=1"]
    traced(faults, "--log", "log", *job("4"), status=None)
    lines = map(json.loads, Path("log").read_text().splitlines())
    pruned = {line["output"][4:] for line in lines if line["status"] == "pruned"}
    assert pruned == set(ALL) - set(outputs()) != set()
