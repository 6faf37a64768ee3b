"""What -o means, and the refusals that keep a run from destroying anything."""

import os
from pathlib import Path

import pytest
from file_tools import format_of, make, names_in, refused
from harness import encoded, imgkiln, picture


@pytest.mark.parametrize(
    ("options", "output", "kind"),
    [
        ("-o new/deep/", "new/deep/a.b.JPEG", "JPEG"),
        ("-o new", "new/a.b.JPEG", "JPEG"),
        ("-o .cache", ".cache/a.b.JPEG", "JPEG"),
        ("-o v1.0/", "v1.0/a.b.JPEG", "JPEG"),
        ("-o there.png", "there.png/a.b.JPEG", "JPEG"),
        ("-o new -f png", "new/a.b.png", "PNG"),
        ("-o new -f jpeg", "new/a.b.jpg", "JPEG"),
        ("-o new/deep/x.PNG", "new/deep/x.PNG", "PNG"),
        ("-o x.jfif -f jpg", "x.jfif", "JPEG"),
        ("-o {name}-800.{ext}", "a.b-800.JPEG", "JPEG"),
        ("-o {ext}/{name}.{ext} -f png", "png/a.b.png", "PNG"),
        ("-o new/{dir}/{file}.png", "new/a.b.JPEG.png", "PNG"),
        ("-o new/v1.2-{file}", "new/v1.2-a.b.JPEG", "JPEG"),
        ("-o new/{name}_small", "new/a.b_small", "JPEG"),
        ("-o new/{name}/ -f png", "new/a.b/a.b.png", "PNG"),
        ("-o {{x}}/{name}%d}.jpg", "{x}/a.b%d}.jpg", "JPEG"),
    ],
)
def test_the_output_gets_its_name_and_format(options, output, kind):
    make("in/a.b.JPEG")
    os.mkdir("there.png")
    imgkiln(*options.split(), "copy", "in/a.b.JPEG")
    assert names_in(".") == sorted(["in/a.b.JPEG", output])
    assert format_of(output) == kind


def test_dir_is_the_path_below_the_directory_given():
    make("in/a.jpg", "in/x/y/b.png")
    plan = imgkiln("--dry-run", "-r", "-o", "site/{dir}/{name}-8.{ext}", "copy", "in").stdout
    assert b"-> site/a-8.jpg:" in plan and b"-> site/x/y/b-8.png:" in plan
    imgkiln("-r", "-o", "site/{dir}_/{file}", "copy", "in")
    assert names_in("site") == ["._/a.jpg", "x/y_/b.png"]


def test_the_format_is_the_name_s_and_else_the_content_s():
    make("misnamed.jpg", "download", "picture.dat", kind="PNG")
    imgkiln("-o", "out", "copy", "misnamed.jpg", "download", "picture.dat")
    formats = {name: format_of(f"out/{name}") for name in names_in("out")}
    assert formats == {"misnamed.jpg": "JPEG", "download": "PNG", "picture.dat": "PNG"}
    imgkiln("-o", "named/{name}.{ext}", "copy", "download", "picture.dat")
    assert names_in("named") == ["download.png", "picture.png"]
    assert imgkiln("-o", "-", "copy", "misnamed.jpg").stdout.startswith(b"\x89PNG")


def test_no_name_is_taken_for_anything_else():
    make("in/...jpg", "in/-.jpg")
    imgkiln("-o", "out/{name}/x.jpg", "copy", "in/...jpg")
    assert imgkiln("-o", "{name}", "copy", "in/-.jpg").stdout == b""
    assert names_in(".") == ["-", "in/-.jpg", "in/...jpg", "out/...jpg/x.jpg"]


def test_names_as_long_as_they_may_be():
    name = "n" * 251 + ".jpg"
    make(f"in/{name}", "in/short.jpg")
    for _ in ["new", "replacing"]:
        imgkiln("-o", "out", "copy", "in")
    assert names_in("out") == [name, "short.jpg"]
    done = imgkiln("-o", "more/{name}-1.jpg", "copy", "in", status=1)
    assert "File name too long" in done.messages
    assert names_in("more") == ["short-1.jpg"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("-o x.jxl copy a.jpg", "cannot write '.jxl'"),
        ("-o out/{name}.gif copy a.jpg", "cannot write '.gif'"),
        ("-o x.png -f jpg copy a.jpg", "contradicts -f jpg"),
        ("-o {name}.jpg -f png copy a.jpg", "contradicts -f png"),
        ("-o out/{stem}.jpg copy a.jpg", "unknown field '{stem}'"),
        ("-o out/{name copy a.jpg", "unknown field '{name'"),
        ("-o x.jpg copy a.jpg b.jpg", "there are 2 inputs"),
        ("-o - copy a.jpg b.jpg", "standard output takes one picture"),
        ("-o out/ copy -", "standard input has no name"),
        ("--in-place copy -", "--in-place cannot replace it"),
        ("-o out/{file} spheres:8x8", "has no name"),
        ("-o plain copy a.jpg", "Not a directory"),
        ("-o plain/x.jpg copy a.jpg", "Not a directory"),
    ],
)
def test_a_wrong_output_is_a_usage_error(arguments, cause):
    make("a.jpg", "b.jpg", "plain")
    assert cause in refused(*arguments.split())


@pytest.mark.parametrize(
    "arguments",
    [
        "-o out copy a/x.jpg b/x.jpg",
        "-o out copy a b",
        "-o out -f png copy a/x.jpg c/x.png",
        "-o out copy a/x.jpg linked/x.jpg",
        "-o out --shard 1/1000 copy a b",
        "-o out --dry-run copy a b",
        "-o out/{dir}/../{file} --parents copy a/x.jpg b/x.jpg",
        "-o alike/{dir}/{file} --parents copy a/x.jpg b/x.jpg",
        "-o soon/{dir}/new/{file} --parents copy a/x.jpg b/x.jpg",
    ],
)
def test_two_inputs_with_one_output_are_refused(arguments):
    make("a/x.jpg", "b/x.jpg", "c/x.png")
    for directory in ["alike/a", "soon", "linked"]:
        os.makedirs(directory)
    os.symlink("a", "alike/b")
    os.symlink("a", "soon/b")
    os.link("a/x.jpg", "linked/x.jpg")
    assert "would both be written to" in refused(*arguments.split())


@pytest.mark.parametrize("inputs", [["a", "b"], ["b", "a"]])
@pytest.mark.parametrize("has_run", [False, True])
def test_an_output_cannot_be_another_s_directory(inputs, has_run):
    make("a/x.jpg", "b/x.jpg/y.jpg", *(["out/x.jpg"] if has_run else []))
    message = refused("-r", "-o", "out", "copy", *inputs)
    assert "out/x.jpg would have to be both a file and a directory" in message


@pytest.mark.parametrize(
    "arguments",
    [
        "-o in copy in",
        "-o in/a.jpg copy in/a.jpg",
        "-o .//in/../in/ copy in",
        "-o new/../in copy in",
        "-o alias copy in",
        "-o soft copy in",
        "-o hard copy in",
        "-o in copy soft",
        "-o in/{name}-1.jpg copy in",
        "-o in --shard 1/1000 copy in",
        "-o mark.png overlay:mark.png in/a.jpg",
        "-o steps.jpg @steps.jpg in/a.jpg",
        "-o hard -T list.jpg copy",
        "-o list.jpg -T list.jpg copy",
        "-o out --log in/a.jpg copy in",
        "-o out --log soft/a.jpg copy in",
        "-o out --log list.jpg -T list.jpg copy",
        "-o out --log mark.png overlay:mark.png in",
        "--in-place overlay:in/a.jpg in",
    ],
)
def test_nothing_that_the_run_reads_is_overwritten(arguments):
    make("in/a.jpg", "in/a-1.jpg", "mark.png")
    Path("steps.jpg").write_text("copy\n")
    Path("list.jpg").write_text("in/a.jpg\n")
    os.mkdir("soft")
    os.mkdir("hard")
    os.symlink("in", "alias")
    os.symlink("../in/a.jpg", "soft/a.jpg")
    os.link("in/a.jpg", "hard/a.jpg")
    assert "which the run reads" in refused(*arguments.split())


def test_an_output_that_is_its_own_input_suggests_in_place():
    make("in/a.jpg", "in/a-1.jpg")
    assert "--in-place" in refused("-o", "in", "copy", "in")
    assert "--in-place" not in refused("-o", "in/{name}-1.jpg", "copy", "in")


def test_redirections_count_as_files():
    make("a.jpg")
    with open("a.jpg", "rb") as file:
        assert "standard input" in refused("-o", "a.jpg", "copy", "-", stdin=file)
    with open("a.jpg", "ab") as file:
        assert "standard output" in refused("-o", "-", "copy", "a.jpg", stdout=file)
        assert "the log" in refused("-o", "out", "--log", "-", "copy", "a.jpg", stdout=file)


@pytest.mark.parametrize(
    "arguments",
    [
        "-o new --log new/a.jpg",
        "-o new --log ./new",
        "-o new --log dangling",
        "-o old --log hard",
        "--in-place --log a.jpg",
    ],
)
def test_the_log_cannot_be_an_output(arguments):
    make("a.jpg", "old/a.jpg")
    os.symlink("new/a.jpg", "dangling")
    os.link("old/a.jpg", "hard")
    assert "both" in refused(*arguments.split(), "copy", "a.jpg")


def test_a_listed_file_that_is_missing_fails_alone():
    make("in/a.jpg", "out/other.jpg")
    Path("list").write_text("in/a.jpg\nout/absent.jpg\n")
    assert "1 written, 1 failed" in imgkiln("-o", "out", "-T", "list", "copy", status=1).messages


def test_a_loop_of_links_on_an_output_s_way_fails_that_file():
    make("in/a.jpg", "in/loop/b.jpg", "out/other.jpg")
    os.symlink("loop/../loop", "out/loop")
    assert "1 written, 1 failed" in imgkiln("-r", "-o", "out", "copy", "in", status=1).messages


def test_outputs_may_lie_among_the_inputs():
    make("in/a.jpg")
    imgkiln("-o", "in", "-f", "png", "--log", "in/log", "copy", "in")
    assert names_in("in") == ["a.jpg", "a.png", "log"]
    assert Path("in/a.jpg").read_bytes() == encoded(picture(12, 8))
