"""deskew levels crooked pages, and leaves other pictures as they are."""

import difflib
import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from harness import CORPUS, PROGRAM, ROOT, imgkiln, needs_corpus, picture, read_log, run, static
from pages import crooked, text_page, turn_of
from PIL import Image, ImageOps
from stage_tools import assert_close, check, pictures, save_all, through, through_one

PAGE = text_page()


def turns(pipeline, images):
    paths = save_all(images)
    imgkiln("--dry-run", "--log", "log", "-o", "out/", pipeline, *paths)
    return np.array([turn_of(read_log("log")[path.name]) for path in paths])


@pytest.mark.parametrize(
    ("pipeline", "angles"), [("deskew", [-10, -4.3, -0.4, 0.7, 2, 9.6]), ("deskew:45", [-44, 25])]
)
def test_known_angles(pipeline, angles):
    found = turns(pipeline, [crooked(PAGE, angle) for angle in angles])
    assert np.abs(found + angles).max() <= 0.2


def test_pages_as_scanners_and_cameras_give_them():
    page = crooked(PAGE, 3)
    noise = np.random.default_rng(0).normal(0, 4, page.size[::-1])
    dim = np.asarray(page) / 5 + np.linspace(40, 180, page.height)[:, None] + noise
    ink_alone = Image.merge("LA", [Image.new("L", page.size), ImageOps.invert(page)])
    images = [
        Image.fromarray(dim.astype(np.uint8)),
        ImageOps.invert(page),
        ImageOps.expand(page, 25, "black"),
        ImageOps.colorize(page, "navy", "wheat"),
        ink_alone,
    ]
    assert np.abs(turns("deskew", images) + 3).max() <= 0.2


def test_a_long_receipt():
    assert turns("deskew", [crooked(text_page(400, 12000), 0.5)]) == pytest.approx(-0.5, abs=0.2)


def test_the_page_keeps_its_size_and_is_filled_with_its_paper():
    page = ImageOps.colorize(crooked(PAGE, 6), "navy", (240, 230, 200))
    got = through_one("deskew", page)
    assert got.shape == (PAGE.height, PAGE.width, 3)
    assert (got[[0, 0, -1, -1], [0, -1, 0, -1]] == (240, 230, 200)).all()
    assert ((got[..., 0] > 120) != (np.asarray(PAGE) > 128)).mean() < 0.01


def test_what_is_level_or_has_no_lines_is_left_as_it_is():
    others = [Image.new("L", (300, 200), 255), static(300, 200), picture(3000, 5), *pictures()]
    check("deskew", lambda image: image, [PAGE, *others])


def test_a_page_that_is_steeper_than_the_limit_is_left_as_it_is():
    check("deskew", lambda image: image, [crooked(PAGE, 10.7), crooked(PAGE, -14)])
    steep, gentle = through("deskew:2", [crooked(PAGE, 3), crooked(PAGE, 1.5)])
    assert_close(steep, crooked(PAGE, 3))
    assert_close(gentle, through_one("deskew", crooked(PAGE, 1.5)).squeeze().astype("u1"))


@needs_corpus
def test_photographs_are_left_as_they_are():
    photos = sorted((CORPUS / "photos").glob("*.jpg"))
    imgkiln("--dry-run", "--log", "log", "-o", "out/", "gray|fit:600|deskew", *photos)
    assert {turn_of(entry) for entry in read_log("log").values()} == {0}


# How far each falls as it was scanned. ImageMagick's -deskew finds the same.
SCANS = {"book-page-g4.tif": 0, "book-page-gray.jpg": 0, "typewriter.png": -0.22}


def scan(name):
    page = Image.open(CORPUS / "scans" / name).convert("L")
    return ImageOps.expand(page.reduce(2) if page.width > 2000 else page, 120, "white")


@needs_corpus
@pytest.mark.parametrize("name", SCANS)
def test_real_scans(name):
    angles = np.array([-9.3, 0.8, 4.1])
    found = turns("deskew", [crooked(scan(name), angle) for angle in angles])
    assert np.abs(found + angles + SCANS[name]).max() <= 0.1


def read_text(path):
    done = run(["tesseract", path, "-", "--psm", "6"], env={"OMP_THREAD_LIMIT": "1"})
    return " ".join(done.stdout.decode().split())


@needs_corpus
@pytest.mark.skipif(not shutil.which("tesseract"), reason="needs tesseract")
def test_tesseract_reads_a_straightened_page_as_it_does_the_upright_one():
    page = scan("book-page-gray.jpg")
    page = ImageOps.expand(page.crop((0, 300, page.width, 800)), (0, 80), "white")
    page.save("upright.png", compress_level=1)
    crooked(page, 5.5).save("crooked.png", compress_level=1)
    imgkiln("-o", "level.png", "gray|deskew|threshold:adaptive", "crooked.png")
    wanted, got = read_text("upright.png"), read_text("level.png")
    assert len(wanted) > 250
    assert difflib.SequenceMatcher(None, wanted, got, autojunk=False).ratio() > 0.98


@pytest.mark.skipif(not shutil.which("mogrify"), reason="mogrify is absent")
def test_the_benchmark_runs_both_tools():
    folder = save_all([text_page(200, 160)])[0].parent
    options = ["--program", PROGRAM, "--out", "scratch", "--runs", 1, "--json", "out.json"]
    run([sys.executable, "-B", ROOT / "bench" / "deskew.py", folder, *options])
    results = json.loads(Path("out.json").read_text())["results"]
    assert [row["tool"] for row in results] == ["imgkiln", "mogrify"]
