"""Wrong commands are refused with status 2 and a message that helps, before anything is written."""

import os
import re
import shlex
from pathlib import Path

import pytest
from file_tools import make, refused
from harness import PROGRAM, imgkiln, picture, read_tree, run
from terminal import Terminal


@pytest.fixture(autouse=True)
def photos(in_scratch_directory):
    os.mkdir("photos")
    picture(24, 16).save("photos/a.jpg")
    Path("list").write_text("photos/a.jpg\n")


def refusal(arguments):
    before = sorted(Path().rglob("*")), read_tree(".")
    done = run([PROGRAM, *arguments], status=2)
    assert (sorted(Path().rglob("*")), read_tree(".")) == before
    assert done.stdout == b""
    assert done.messages.startswith("imgkiln: ")
    return done.messages


BAD_VALUES = {
    "quality": ["0", "101", "", " 5", "+5", "-5", "5x", "8.5", "0x10", "18446744073709551701"],
    "compression": ["10", "fast"],
    "density": ["0", "65536"],
    "jobs": ["0", "1025", "all"],
    "format": ["heic", "jp", "jpg,,png"],
    "subsampling": ["422"],
    "backend": ["gpu"],
    "keep": ["", "exif,", ",exif", "icc", "none,exif"],
    "shard": ["0/4", "5/4", "1/0", "1", "1/", "/2", "1/2/3", "1/4294967298", "-1/2"],
    "device": ["", "0,", "a", "-1", ",".join("0" * 17)],
    "max-pixels": ["0", "1.5", "1e6", "5MM", "inf", "0x5", "99999999999T"],
    "max-memory": ["0", "G", "4X", "-1G", "1.2.3G", "4 G", "4iB"],
    "log": [""],
    "incremental": [""],
}


@pytest.mark.parametrize("option", BAD_VALUES)
def test_bad_value(option):
    for value in BAD_VALUES[option]:
        message = refusal([f"--{option}={value}", "-o", "out/", "copy", "photos"])
        assert re.match(f"imgkiln: --{option} takes .*, not '{re.escape(value)}'\n", message)


@pytest.mark.parametrize(
    "arguments",
    [
        "-q1 -j1 --compression 0 --density 65535",
        "-f JPEG --keep EXIF,gps --subsampling=444",
        "--max-memory 1.5GiB --max-pixels 0.5M --shard 1/1",
        "--max-memory 512mb --recurs",
    ],
)
def test_good_values(arguments):
    imgkiln(*arguments.split(), "-o", "out/", "copy", "photos")
    assert len(os.listdir("out")) == 1


def test_pixel_suffix_counts_in_thousands():
    picture(1001, 1).save("wide.png")
    imgkiln("--max-pixels", "1.001k", "-o", "out/", "copy", "wide.png")
    imgkiln("--max-pixels", "1k", "-o", "out/", "copy", "wide.png", status=1)


@pytest.mark.parametrize(
    ("command", "hint"),
    [
        ("", "no pipeline was given"),
        ("--in-place -o out/ copy photos", "--in-place cannot be used with --output"),
        ("--in-place -f png copy photos", "--in-place cannot be used with --format"),
        ("--in-place --incremental copy photos", "cannot be used with --incremental"),
        ("--in-place --allow-truncated copy photos", "cannot be used with --allow-truncated"),
        ("--in-place -n copy photos", "cannot be used with --no-clobber"),
        ("-n --force -o out/ copy photos", "cannot be used with --force"),
        ("-n --incremental -o out/ copy photos", "cannot be used with --incremental"),
        ("-n --check -o out/ copy photos", "cannot be used with --check"),
        ("--check --dry-run -o out/ copy photos", "cannot be used with --dry-run"),
        ("--quiet -v -o out/ copy photos", "cannot be used with --verbose"),
        ("-b cpu --device 0 -o out/ copy photos", "cannot be used with --backend cpu"),
        ("-0 -o out/ copy photos", "add -T -"),
        ("-o - --check copy photos/a.jpg", "--check needs outputs that are files"),
        ("-o - --incremental copy photos/a.jpg", "--incremental needs outputs that are files"),
        ("-o - --log - copy photos/a.jpg", "cannot both go to standard output"),
        ("-o - --log /dev/stdout copy photos/a.jpg", "cannot both go to standard output"),
        ("-o /dev/stdout --log - copy photos/a.jpg", "cannot both go to standard output"),
        ("-o out/ -T - copy -", "cannot both come from standard input"),
        ("-o out/ -T list -T list copy", "--files-from can be given only once"),
        ("-o a/ -o b/ copy photos", "--output can be given only once"),
        ("--keep exif --keep xmp -o out/ copy photos", "--keep can be given only once"),
        ("copy photos -o", "--output needs a value"),
        ("-o -r copy photos", "followed by the option -r"),
        ("-q -o out/ copy photos", "followed by the option -o"),
        ("--exact=yes -o out/ copy photos", "--exact takes no value"),
        ("-quality 80 -o out/ copy photos", "did you mean --quality?"),
        ("-output out/ copy photos", "did you mean --output?"),
        ("--qualty=80 -o out/ copy photos", "did you mean --quality?"),
        ("--optimise -o out/ copy photos", "did you mean --optimize?"),
        ("--max=1 -o out/ copy photos", "--max-pixels or --max-memory"),
        ("--resize 50% -o out/ photos", "resize is a stage"),
        ("-resize 50% -o out/ photos", "resize is a stage"),
        ("-flip -o out/ photos", "flip is a stage"),
        ("-o=out/ copy photos", "-o takes its value without '='"),
        ("--incremental cache -o out/ gray photos", "--incremental=cache"),
        ("--zzzzz -o out/ copy photos", "unknown option --zzzzz\n"),
        ("-o out/ copy -x.jpg", "goes after --"),
        ("--in-place photos", "no pipeline was given before the input 'photos'"),
        ("-o out/ photos/a.jpg fit:8x8", "put 'fit:8x8' before 'photos/a.jpg'"),
        ("-o out/ gray blur:3 photos", "'gray|blur:3'"),
        ("gray photos", "add -o PATH, or --in-place"),
        ("gray photos/a.jpg b.jpg", "did you mean -o b.jpg?"),
        ("-o out/ gray", "no input was given"),
        ("-o out.png spheres:8x8 photos", "takes no input"),
        ("--in-place spheres:8x8", "takes no input"),
        ("--help=blurr", "blur"),
    ],
)
def test_refusal(command, hint):
    assert hint in refusal(shlex.split(command))


@pytest.mark.parametrize("missing", ["copy of a.jpg", "gray.jpg", "@2x.png"])
def test_a_missing_input_is_not_taken_for_a_stage(missing):
    imgkiln("-o", "out/", "copy", missing, "photos", status=1)
    assert os.listdir("out") == ["a.jpg"]


def test_a_refused_run_leaves_the_old_log():
    Path("log").write_text("old")
    refusal(["--log", "log", "-o", "out/", "blur:4", "photos"])
    refusal(["--log", "log", "-o", "photos/", "copy", "photos"])


def test_options_may_follow_operands_whatever_the_environment_says():
    imgkiln("copy", "photos", "-o", "out/", env={"POSIXLY_CORRECT": "1"})
    assert os.listdir("out") == ["a.jpg"]


def test_names_may_start_with_a_dash():
    picture(8, 8).save("-r.png")
    imgkiln("-o", "-out.png", "--", "copy", "-r.png")
    assert Path("-out.png").exists()


@pytest.mark.parametrize(
    ("pipeline", "shown", "column"),
    [
        ("gray|blur:4", "gray|blur:4", 10),
        ("fit:8×8|blur:4", "fit:8×8|blur:4", 13),
        ("gray\t|\tblur:4", "gray | blur:4", 12),
        ("overlay:写真.png|blur:4", "overlay:写真.png|blur:4", 22),
        ("overlay:e\u0301.png|blur:4", "overlay:e\u0301.png|blur:4", 19),
        ("overlay:\udcff.png|blur:4", "overlay:\\xff.png|blur:4", 22),
    ],
)
def test_caret_lines_up(pipeline, shown, column):
    for name in ["写真.png", "e\u0301.png", "\udcff.png"]:
        picture(4, 4).save(name)
    _, line, caret, usage = refusal(["-o", "out/", pipeline, "photos"]).splitlines()
    assert line == "  " + shown
    assert caret == "  " + " " * column + "^"
    assert usage.startswith("usage: blur")


def test_caret_spans_the_mistake():
    lines = refusal(["-o", "out/", "gray|blurr:3", "photos"]).splitlines()
    assert lines[1:3] == ["  gray|blurr:3", "       ^~~~~"]


@pytest.mark.parametrize(
    ("arguments", "stream"),
    [(["-o", "-", "copy", "photos/a.jpg"], "output"), (["-o", "b.png", "copy", "-"], "input")],
)
def test_pictures_keep_off_the_terminal(arguments, stream):
    with Terminal([PROGRAM, *arguments]) as terminal:
        assert terminal.finish() == 2
        assert terminal.output.startswith(f"imgkiln: standard {stream} is a terminal")


def test_copy_is_implied_by_an_input_that_is_no_pipeline():
    make("in/a.jpg", "in/b.jpg", "flip/c.jpg")
    imgkiln("-o", "wanted/", "-f", "png", "copy", "in")
    imgkiln("in/a.jpg", "-o", "out/a.png")
    imgkiln("-", "-o", "out/b.png", input=Path("in/b.jpg").read_bytes())
    imgkiln("-f", "png", "-o", "both/", "in")
    assert read_tree("out") == read_tree("both") == read_tree("wanted")

    Path("job.txt").write_text("gray\nflip\n")
    assert "@FILE" in refused("-o", "x/", "job.txt", "in")
    assert "no pipeline was given" in refused("--in-place", "in")
    assert "no input was given" in refused("-o", "x/", "flip")
    assert "in/typo.jpg: no such file" in refused("in/typo.jpg", "-o", "x.png")


RELEASED_OPTIONS = [
    "recursive", "files-from", "null", "shard", "srgb", "exact", "no-orient", "allow-truncated",
    "output", "parents", "in-place", "force", "no-clobber", "incremental", "check", "dry-run",
    "format", "quality", "subsampling", "progressive", "optimize", "compression", "density",
    "keep", "backend", "device", "jobs", "max-pixels", "max-memory", "fail-fast", "log", "stats",
    "quiet", "verbose", "list-devices", "help", "version",
]  # fmt: skip


@pytest.mark.parametrize("name", RELEASED_OPTIONS)
def test_a_released_abbreviation_keeps_its_meaning(name):
    """Each option has its own complaint about a wrong value."""
    starts = (name[:size] for size in range(1, len(name)))
    for start in starts:
        if sum(other.startswith(start) for other in RELEASED_OPTIONS) == 1:
            said = [run([PROGRAM, f"--{word}=\t"], status=2).messages for word in (start, name)]
            assert said[0] == said[1]
