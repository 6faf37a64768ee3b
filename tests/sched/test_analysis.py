"""How jobs run when a stage has to see the picture before it can plan."""

import re
from pathlib import Path

import pytest
from folders import convert, write_folder
from harness import EMULATED_PROGRAM, encoded, imgkiln, read_log, read_tree, run
from pages import crooked, text_page
from PIL import Image, ImageOps
from png_files import interlaced
from stage_tools import plan_of

PAGE = ImageOps.colorize(text_page(200, 160), "navy", "white")


@pytest.fixture
def pages(in_scratch_directory):
    exif = Image.Exif()
    exif[0x0112] = 3
    files = {
        "a.jpg": encoded(crooked(PAGE, 4)),
        "b.png": interlaced(crooked(PAGE, -2).convert("RGBA")),
        "c.jpg": encoded(crooked(PAGE, 7), progressive=True, exif=exif),
        "d.jpg": encoded(PAGE.convert("L")),
    }
    return write_folder("in", files)


def decodes(*arguments, **options):
    return int(re.search(r"decodes: (\d+)", imgkiln("--stats", *arguments, **options).messages)[1])


@pytest.mark.parametrize(
    "pipeline",
    [
        "trim|fit:90,up=yes|pad:99",
        "gray|deskew|threshold:adaptive",
        "fit:55|trim",
        "deskew|trim:40",
    ],
)
def test_both_back_ends_write_the_same(pages, pipeline):
    on_lanes = convert(pipeline, pages, backend="cuda", status=0)
    assert on_lanes.outputs == convert(pipeline, pages, status=0).outputs
    assert {entry["backend"] for entry in on_lanes.log.values()} == {"cuda"}
    assert on_lanes.log["a.jpg"]["decoder"] == "cuda"


def test_a_generated_picture(backend):
    imgkiln("-o", "framed.png", "spheres:40x30|pad:70,red|trim", backend=backend)
    imgkiln("-o", "plain.png", "spheres:40x30")
    assert Path("framed.png").read_bytes() == Path("plain.png").read_bytes()


def test_the_result_is_that_of_the_crop_that_a_dry_run_shows(pages):
    width, height, x, y = re.search(
        r"(\d+)x(\d+) .*at \+(\d+)\+(\d+)", plan_of("trim", "in/a.jpg")[0]
    ).groups()
    imgkiln("-o", "cropped.jpg", f"crop:{width}x{height}+{x}+{y}|fit:50", "in/a.jpg")
    imgkiln("-o", "trimmed.jpg", "trim|fit:50", "in/a.jpg")
    assert Path("trimmed.jpg").read_bytes() == Path("cropped.jpg").read_bytes()


def test_the_host_decodes_once(pages, backend):
    job = ["-o", "out/", "blur:9|deskew|trim|fit:50"]
    assert decodes(*job, "in/b.png", backend=backend) == 1
    assert decodes(*job, pages) == 4


def test_outputs_share_what_is_found_only_if_their_pipelines_begin_alike(pages):
    job = ["--each", "t=12,200", "--each", "w=30,60", "-f", "png,jpg", "trim:{t}|resize:{w}x"]
    named = ["-o", "out/{t}-{w}.{ext}", "in/a.jpg"]
    assert decodes(*job, *named) == 1
    written = read_tree("out")
    assert written["12-60.png"] != written["200-60.png"]
    for name in ("12-30.jpg", "200-60.png"):
        imgkiln("-o", name, "trim:{}|resize:{}x".format(*name[:-4].split("-")), "in/a.jpg")
        assert written[name] == Path(name).read_bytes()
    assert decodes(*job, *named, backend="cuda") == 3
    assert read_tree("out") == written


def test_later_stages_see_the_size_that_was_found(pages):
    assert "0 written, 4 rejected" in imgkiln("-o", "out/", "trim|require:190x", pages).messages


def test_a_damaged_file_fails_alone(pages, backend):
    for name in ("a.jpg", "b.png"):
        Path("in", name).write_bytes(Path("in", name).read_bytes()[:-700])
    outcome = convert("gray|trim", pages, backend=backend, status=1)
    assert sorted(outcome.outputs) == ["c.jpg", "d.jpg"]


def test_in_place_skips_a_picture_in_which_nothing_is_found(pages):
    imgkiln("--in-place", "--log", "log", "deskew", "in/a.jpg", "in/d.jpg")
    statuses = {name: entry["status"] for name, entry in read_log("log").items()}
    assert statuses == {"a.jpg": "ok", "d.jpg": "skipped"}


def test_a_pipe_is_read_once(pages, backend):
    piped = imgkiln("-o", "-", "trim", "-", input=Path("in/a.jpg").read_bytes(), backend=backend)
    assert piped.stdout == convert("trim", "in/a.jpg", status=0).outputs["a.jpg"]


def test_the_least_budget_that_holds_the_picture_gives_the_same_result():
    large = ImageOps.expand(PAGE, 900, "white")
    folder = write_folder("in", {f"{i}.jpg": encoded(large) for i in range(3)})
    job = ["invert|trim|resize:400%|blur:5", folder]
    refusal = convert("--max-memory", "2M", *job, status=1).messages
    needed = int(re.search(r"needs (\d+)M", refusal)[1])
    assert large.width * large.height * 3 < needed << 20 < large.width * large.height * 6
    tight = convert("--max-memory", f"{needed}M", "-j3", *job, status=0)
    assert tight.outputs == convert(*job, status=0).outputs


def test_losing_the_gpu_at_any_call_leaves_no_wrong_output(pages):
    command = [EMULATED_PROGRAM, "-b", "cuda", "-j1", "gray|trim", "in/d.jpg", "-o"]
    imgkiln("-o", "wanted.jpg", "gray|trim", "in/d.jpg")
    run([*command, "counted.jpg"], env={"EMULATED_CALL_COUNT": "count"})
    for number in range(1, int(Path("count").read_text().split()[0]), 3):
        out = Path(f"{number}.jpg")
        done = run([*command, out], env={"EMULATED_FAIL_CALL": str(number)}, status=None)
        if done.returncode == 0:
            assert out.read_bytes() == Path("wanted.jpg").read_bytes()
        else:
            assert done.returncode == 3 and not out.exists()
