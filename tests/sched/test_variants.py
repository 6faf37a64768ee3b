"""--each and a list for -f: every output has the bytes of its own single run."""

import itertools
import json
import re
from pathlib import Path

import pytest
from file_tools import make, names_in, refused
from folders import mixed_files, write_folder
from harness import encoded, imgkiln, picture, read_tree
from jpeg_files import wide_profile
from PIL import Image

TEMPLATE = "{name}-{v}.{ext}"
WHERE = ("backend", "decoder", "encoder")


def log_lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def verdicts(done):
    """What the log says of each output, but for who made it and as which variant."""
    lines = map(json.loads, re.sub(rb'"(all|single)/', b'"', done.stdout).splitlines())
    return {
        line["output"]: {key: line[key] for key in line.keys() - {"each", *WHERE}} for line in lines
    }


def count(what, done):
    return int(re.search(rf"{what}: (\d+)", done.messages)[1])


def assert_equals_single_runs(backend, pipeline, values, formats, *options):
    """`values` stand for {v}. The single runs are on the CPU. Gives the run of them all."""
    common = [*options, "--log", "-", "in"]
    wanted = {}
    for value, kind in itertools.product(values, formats):
        output, stages = (text.replace("{v}", value) for text in (f"single/{TEMPLATE}", pipeline))
        wanted |= verdicts(imgkiln("-f", kind, "-o", output, stages, *common, status=None))
    variants = ["--each", "v=" + ",".join(values), "-f", ",".join(formats), "--stats"]
    done = imgkiln(
        *variants, "-o", f"all/{TEMPLATE}", pipeline, *common, backend=backend, status=None
    )
    assert verdicts(done) == wanted
    assert read_tree("all") == read_tree("single") != {}
    assert done.returncode == any(line["status"] == "failed" for line in wanted.values())
    return done


@pytest.mark.parametrize(
    ("pipeline", "values"),
    [
        ("fit:{v}x|sharpen:0.5", ["3", "30", "6", "12", "7", "100"]),
        ("crop:{v}|blur:3", ["5x4+1+2", "9x9+17+8", "20x3+8+17", "45x9+2+2"]),
        ("{v}|resize:10x9", ["gray", "invert", "copy", "rotate:90"]),
        ("{v}", ["copy", "gray", "flip", "crop:7x5+19+11", "cover:5x9", "flatten"]),
        ("pad:60x60,{v}", ["transparent", "red"]),
    ],
)
def test_each_output_equals_its_single_run(backend, pipeline, values):
    exif = Image.Exif()
    exif[0x0112] = 6
    turned = {"turned.jpg": encoded(picture(70, 44), exif=exif, subsampling=1)}
    write_folder("in", mixed_files() | turned)
    assert_equals_single_runs(backend, pipeline, values, ["jpg", "png"])


@pytest.mark.parametrize("pipeline", ["fit:{v}x", "gray|fit:{v}x", "cover:{v}x{v}"])
def test_a_file_is_decoded_at_every_reduction_at_once(backend, pipeline):
    photo = picture(333, 211)
    files = {
        f"{sampling}-{progressive}.jpg": encoded(
            photo, subsampling=sampling, progressive=progressive
        )
        for sampling, progressive in itertools.product(range(3), [False, True])
    }
    files["gray.jpg"] = encoded(photo.convert("L"))
    files["cut.jpg"] = files["2-False.jpg"][:-200] + b"\xff\xd9"
    write_folder("in", files)
    widths = ["150", "70", "36", "8", "20"]
    done = assert_equals_single_runs(backend, pipeline, widths, ["png"])
    assert count("decodes", done) >= 3 * len(files)
    assert {line["decoder"] for line in log_lines(done) if line["status"] == "ok"} == {backend}


def test_other_formats_colour_spaces_pages_and_analysis(backend):
    scene = Image.new("RGB", (50, 40), "white")
    scene.paste(picture(24, 16), (8, 16))
    pages = {"save_all": True, "append_images": [scene.rotate(180)]}
    files = {
        "wide.jpg": encoded(scene, icc_profile=wide_profile(), quality=95),
        "alpha.webp": encoded(picture(20, 20, 4), "WEBP"),
        "pages.tif": encoded(scene, "TIFF", **pages),
    }
    write_folder("in", files)
    job = ["trim|require:{v}x|fit:{v}x", ["6", "22"], ["tif", "jpg", "avif", "webp"]]
    assert_equals_single_runs(backend, *job, "-a", "--srgb", "--max-bytes", "700", "--keep=all")


def test_more_outputs_than_a_batch_holds(backend):
    make(*(f"in/{number}.jpg" for number in range(45)), size=(16, 8))
    assert_equals_single_runs(backend, "fit:{v}x", ["2", "5", "9"], ["png", "jpg"], "-j1")


def test_outputs_that_fit_the_budget_only_one_at_a_time(backend):
    make("in/a.jpg", size=(900, 800))
    job = ["crop:8x8+{v}", ["0+0", "890+790"], ["jpg", "png"], "-j1", "--max-memory", "2500K"]
    assert count("decodes", assert_equals_single_runs(backend, *job)) == 4


def test_widths_with_one_reduction_share_a_decode(backend):
    make("in/a.jpg", "in/b.jpg", size=(160, 80))
    done = assert_equals_single_runs(backend, "fit:{v}x", ["100", "30", "80", "40"], ["png", "jpg"])
    assert count("decodes", done) == 2 * 2


def test_formats_share_a_decode_even_where_alpha_parts_their_plans():
    picture(20, 20, 4).save("a.png")
    done = imgkiln("--stats", "-f", "png,jpg", "-o", "out/", "blur:3", "a.png")
    assert count("decodes", done) == 1


def test_names_combine_and_the_log_says_which_is_which():
    make("in/a.jpg")
    each = ["--each", "w=4, 6", "--each", "tone=gray,invert", "-f", "jpg,png", "--log", "-"]
    done = imgkiln(*each, "-o", "out/{tone}/{{w}}{name}{w}.{ext}", "{tone}|fit:{w}x", "in")
    assert "8 written" in done.messages and len(log_lines(done)) == len(names_in("out")) == 8
    for line in log_lines(done):
        each = line["each"]
        assert line["output"] == f"out/{each['tone']}/{{w}}a{each['w']}.{line['format']}"
        assert str(line["width"]) == each["w"]


def test_names_are_replaced_in_a_file_s_name_and_text():
    make("a.jpg")
    Path("small.txt").write_text("fit:{w}x # {unknown}")
    Path("square.txt").write_text("resize:{w}x{w}")
    imgkiln("--each=k=small,square", "--each=w=6", "-o", "{k}.png", "@{k}.txt", "a.jpg")
    assert [Image.open(f"{name}.png").size for name in ("small", "square")] == [(6, 4), (6, 6)]


def test_pictures_without_a_name(backend):
    job = ["--each", "w=4,6", "-f", "jpg,png"]
    imgkiln(*job, "-o", "out/made{w}.{ext}", "spheres:{w}x4", backend=backend)
    data = encoded(picture(12, 8))
    imgkiln(*job, "-o", "out/piped{w}.{ext}", "fit:{w}x", "-", input=data, backend=backend)
    assert len(names_in("out")) == 8
    single = imgkiln("-o", "-", "-f", "jpg", "spheres:6x4").stdout
    assert Path("out/made6.jpg").read_bytes() == single


def test_a_bad_input_is_named_once_and_counted_for_each_output():
    write_folder("in", {"bad.jpg": b"text"})
    done = imgkiln("--each", "w=4,6,8", "-o", "out/{w}", "fit:{w}x", "in", status=1)
    assert done.messages.count("bad.jpg") == 1 and "3 failed" in done.messages


def test_each_output_is_skipped_and_checked_on_its_own():
    make("in/a.jpg")
    job = ["-o", "out/{name}-{w}.{ext}", "fit:{w}x", "in"]
    imgkiln("--incremental", "--each", "w=4,6", "-f", "jpg", *job)
    more = ["--each", "w=6,4,8", "-f", "png,jpg", *job]
    assert "2 up to date, 4 out of date" in imgkiln("--check", *more, status=4).messages
    assert "4 written, 2 skipped" in imgkiln("--incremental", *more).messages
    assert "3 written, 6 skipped" in imgkiln("--incremental", *more, "-fwebp,jpg,png").messages
    finer = ["--incremental", *more, "-fwebp,jpg,png", "-qwebp=95"]
    assert "3 written, 6 skipped" in imgkiln(*finer).messages
    Path("out/a-8.png").unlink()
    assert "1 written, 5 skipped" in imgkiln("-n", *more).messages


def test_a_walk_stays_out_of_each_variant_s_directory():
    make("in/a.jpg")
    for _ in range(2):
        imgkiln("-r", "--each", "w=4,6", "-o", "in/{w}/", "fit:{w}x", "in", "in/a.jpg")
    assert names_in("in") == ["4/a.jpg", "6/a.jpg", "a.jpg"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--each w=4,6 -o out/", "w=4 and w=6 one name"),
        ("--each w=4,6 --each h=1,2 -o out/{w}/", "h=1 and h=2 one name"),
        ("--each w=4,./4 -o out/{w}/", "would both be written"),
        ("-f jpg,png -o out/{file}", "-f jpg and -f png one name"),
        ("-f jpg,png -o out/{name}.jpg", "contradicts -f png"),
        ("-f jpg,png -o -", "standard output takes one picture"),
        ("-f jpg,jpeg -o out/", "each format once"),
        ("-f jpg, -o out/", "--format takes"),
        ("--each w -o out/", "NAME=VALUE"),
        ("--each w=4,,6 -o out/{w}/", "empty value"),
        ("--each w=4,4 -o out/{w}/", "twice"),
        ("--each w=4 --each w=6 -o out/{w}/", "twice"),
        ("--each w={name} -o out/{w}/", "brace"),
        ("--each 2x=4 -o out/", "no name"),
        ("--each name=a,b -o out/{name}/", "a field of -o"),
        ("--each w=4 -o out/{h}/", "unknown field '{h}'"),
        ("--each w=4 --in-place", "cannot be used with"),
        (f"--each w={','.join(map(str, range(129)))} -f jpg,png -o out/{{w}}/", "at most 256"),
    ],
    ids=lambda text: text[:30],
)
def test_wrong_variants_are_refused(arguments, cause):
    make("in/a.jpg")
    assert cause in refused(*arguments.split(), "invert", "in")


def test_hints_for_a_missing_name_and_for_a_phone_s_pairs():
    make("in/a.jpg", "in/a.png")
    assert "{w} needs values, as in --each w=" in refused("-o", "out/", "fit:{w}x", "in")
    assert "name outputs by {file}" in refused("-f", "jpg,png", "-o", "out/", "copy", "in")


def test_the_most_variants(backend):
    make("a.jpg")
    levels = ",".join(map(str, range(128)))
    job = ["-f", "jpg,png", "-o", "out/{t}/", "threshold:{t}", "a.jpg"]
    imgkiln("--each", f"t={levels}", *job, backend=backend)
    assert len(names_in("out")) == 256
    imgkiln("--check", "--each", "t=127", *job)
