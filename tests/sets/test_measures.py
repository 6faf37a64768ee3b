"""-f none, --measure, and the log's source_format and transform."""

import os
import re
from pathlib import Path

import numpy as np
import pytest
from harness import ROOT, encoded, imgkiln, picture, pixels, read_log, read_tree
from PIL import Image

SHAPES = [(70, 45, 3), (33, 300, 1), (32, 32, 1), (32, 32, 3), (50, 9, 2), (1, 1, 3), (49, 40, 4)]


@pytest.fixture
def pictures():
    os.mkdir("in")
    for seed, shape in enumerate(SHAPES):
        picture(*shape, seed=seed).save(f"in/{seed}.png")
    picture(64, 48).save("in/photo.jpg")


def planes(path):
    samples = pixels(path)
    return samples.reshape(samples.shape[0] * samples.shape[1], -1).astype(float)


def test_mean_and_std_are_those_of_the_result(pictures, backend):
    arguments = ["-f", "png", "--measure", "mean,std", "--log", "log", "-o", "out/", "invert", "in"]
    done = imgkiln(*arguments, backend=backend)
    log = read_log("log")
    assert len(log) == 8 and {entry["backend"] for entry in log.values()} == {backend}
    for entry in log.values():
        assert entry["mean"] == pytest.approx(planes(entry["output"]).mean(0), abs=6e-5)
        assert entry["std"] == pytest.approx(planes(entry["output"]).std(0), abs=6e-5)
        assert "phash" not in entry
    every = [np.asarray(Image.open(path).convert("RGBA")) for path in Path("out").iterdir()]
    rgba = np.concatenate([samples.reshape(-1, 4) for samples in every])
    line = re.search(r"mean \[(.*)\], std \[(.*)\] over all pixels of 8 pictures", done.messages)
    for text, wanted in zip(line.groups(), [rgba.mean(0), rgba.std(0)], strict=True):
        assert [float(word) for word in text.split(",")] == pytest.approx(wanted, abs=6e-5)


def test_sums_beyond_32_bits():
    Image.new("L", (2100, 2100), 255).save("white.png")
    done = imgkiln("-f", "none", "--measure", "std,mean", "white.png")
    assert done.messages == "imgkiln: mean [255.0000], std [0.0000] over all pixels of 1 picture\n"


def test_phash_is_imagehashs(pictures):
    imagehash = pytest.importorskip("imagehash")
    Image.new("RGB", (40, 40), "teal").save("in/flat.png")
    arguments = ["-f", "none", "--measure", "phash", "--log", "log", "--no-orient", "copy"]
    imgkiln(*arguments, "in", ROOT / "samples")
    log = read_log("log")
    assert len(log) > 12
    for entry in log.values():
        assert entry["phash"] == str(imagehash.phash(Image.open(entry["input"]))), entry["input"]


@pytest.mark.parametrize("formats", ["none", "jpg", "png,webp,jpg"])
def test_both_back_ends_measure_alike_and_write_the_same(pictures, formats):
    found = {}
    for backend in ["cpu", "cuda"]:
        options = [
            "--measure",
            "mean,std,phash",
            "--log",
            "log",
            "-f",
            formats,
            "-o",
            f"{backend}/",
        ]
        imgkiln(*options, "flip", "in", backend=backend)
        lines = Path("log").read_text().replace(f"{backend}/", "").splitlines()
        found[backend] = sorted(line[: line.index('"backend"')] for line in lines)
    assert found["cpu"] == found["cuda"]
    assert all(re.search('"phash":"[0-9a-f]{16}"', line) for line in found["cpu"])
    imgkiln("-f", formats, "-o", "plain/", "flip", "in")
    assert read_tree("cpu") == read_tree("cuda") == read_tree("plain")


def test_measuring_leaves_a_jpeg_on_the_gpu(pictures):
    arguments = [
        "--measure",
        "mean,phash",
        "--log",
        "log",
        "-o",
        "out/",
        "short:32",
        "in/photo.jpg",
    ]
    imgkiln(*arguments, backend="cuda")
    entry = read_log("log")["photo.jpg"]
    assert entry["decoder"] == entry["backend"] == entry["encoder"] == "cuda"


def test_format_none_finds_broken_files_and_writes_nothing(pictures, backend):
    Path("in/cut.jpg").write_bytes(encoded(picture(64, 64))[:-100])
    Path("in/named.jpg").write_bytes(encoded(picture(8, 8), "PNG"))
    before = read_tree(".")
    arguments = ["-f", "none", "--measure", "mean", "--log", "log", "crop:1x1+0+0", "in"]
    done = imgkiln(*arguments, status=1, backend=backend)
    assert "in/cut.jpg: " in done.messages and "9 read, 1 failed" in done.messages
    assert read_tree(".").keys() - before.keys() == {"log"}
    log = read_log("log")
    assert log["cut.jpg"]["mean"] is None
    facts = ["output", "bytes", "encoder", "format", "source_format", "width"]
    assert [log["named.jpg"][fact] for fact in facts] == [None, None, None, "none", "png", 1]


@pytest.mark.parametrize("options", ["-f none,jpg", "-f none --check", "-f none --incremental"])
def test_format_none_has_no_outputs_to_speak_of(pictures, options):
    assert "none" in imgkiln(*options.split(), "-o", "out/", "copy", "in", status=2).messages


@pytest.mark.parametrize(
    "pipeline", ["cover:90x90", "rotate:90|pad:300x300,black|flop", "crop:100x80+20+10|resize:200%"]
)
def test_the_transform_follows_a_point(pipeline):
    upright = np.zeros((120, 160), np.uint8)
    upright[40:50, 60:70] = 255
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(upright)).save("in.png", exif=exif)
    imgkiln("--log", "log", "-o", "out.png", pipeline, "in.png")
    result = pixels("out.png").astype(float)
    y, x = np.mgrid[: result.shape[0], : result.shape[1]] + 0.5
    centre = [(x * result).sum() / result.sum(), (y * result).sum() / result.sum()]
    transform = np.reshape(read_log("log")["in.png"]["transform"], (2, 3))
    assert transform @ [65, 45, 1] == pytest.approx(centre, abs=0.05)
