"""A TIFF of several pages keeps them all, each as its own single run would make it."""

import json
from pathlib import Path

import numpy as np
import pytest
import tiff_files as t
from harness import imgkiln, picture, pixels, read_log, read_tree
from metadata_runs import copied, replaced, replaced_only_by_force
from tiff_files import Page, pages_of, tiff


def page(width, height, channels=3, tags=None, **storage):
    return Page(np.asarray(picture(width, height, channels)), tags or {}, **storage)


def framed(margin):
    return Page(np.pad(np.asarray(picture(30, 20, 1)) // 2, margin, constant_values=255))


TEXT = Page(np.asarray(picture(90, 120, 1).convert("1"), np.uint8), {t.DESCRIPTION: "Text"}, 1)
PAGES = [page(60, 40), TEXT, page(50, 70, 4, {t.ORIENTATION: [6]}), framed(5), framed(17)]
BOOK = tiff(*PAGES, order=">")


@pytest.mark.parametrize("pipeline", ["flip", "fit:55x55|sharpen:1", "gray|trim|rotate:90"])
def test_each_page_has_its_own_plan_coding_and_metadata(pipeline, backend):
    Path("in").mkdir()
    Path("in/book.tif").write_bytes(BOOK)
    for index, each in enumerate(PAGES):
        Path(f"in/{index}.tif").write_bytes(tiff(each))
    options = ["--keep", "exif", "--measure", "mean", "--log", "log"]
    imgkiln("-a", *options, "-o", "out", pipeline, "in", backend=backend)
    files, log = read_tree("out"), read_log("log")
    pages = pages_of(files["book.tif"])
    assert len(pages) == len(PAGES) and len(Path("log").read_text().splitlines()) == len(files)
    for index, (image, tags) in enumerate(pages):
        ((alone, own_tags),) = pages_of(files[f"{index}.tif"])
        assert image.mode == alone.mode and np.array_equal(image, alone)
        assert all(tags.get(tag) == own_tags.get(tag) for tag in (t.COMPRESSION, t.DESCRIPTION))
        assert tags[t.PAGE_NUMBER] == (index, len(PAGES))
    for field in ("width", "height", "transform", "mean", "warnings"):
        assert log["book.tif"][field] == log["0.tif"][field]
    assert log["book.tif"]["bytes"] == len(files["book.tif"])


def test_another_format_gets_the_first_page_and_a_warning():
    Path("book.tif").write_bytes(BOOK)
    imgkiln("-f", "png,tif", "--log", "log", "-o", "out/{name}.{ext}", "copy", "book.tif")
    lines = map(json.loads, Path("log").read_text().splitlines())
    assert {line["output"]: line["warnings"] for line in lines} == {
        "out/book.png": ["only the first of its 5 pages is used"],
        "out/book.tif": [],
    }
    assert np.array_equal(pixels("out/book.png"), PAGES[0].samples)
    assert len(pages_of(Path("out/book.tif").read_bytes())) == len(PAGES)


def test_reduced_copies_are_not_pages():
    small = [page(9, 9, tags={t.KIND: [t.REDUCED]}) for _ in range(2)]
    out, warnings = copied(tiff(small[0], page(40, 30), small[1], page(20, 10)), to="tif")
    assert [image.size for image, _ in pages_of(out)] == [(40, 30), (20, 10)] and not warnings
    pyramid = tiff(page(40, 30), *small)
    assert not copied(pyramid, to="png")[1]
    assert "preview" in replaced(pyramid)[1]


@pytest.mark.parametrize("to", ["tif", "none"])
def test_a_bad_page_fails_the_file(to):
    Path("book.tif").write_bytes(BOOK[:-10])
    command = ["-f", to, *(["-o", "out/"] if to == "tif" else []), "copy", "book.tif"]
    assert "book.tif: page 5: truncated TIFF" in imgkiln(*command, status=1).messages
    assert not read_tree("out")


def test_a_broken_chain_fails_unless_that_is_allowed():
    cut = BOOK[: len(tiff(*PAGES[:2])) + 20]
    out, warnings = copied(cut, "--allow-truncated", to="tif")
    assert len(pages_of(out)) == 2 and "page 3" in warnings
    assert "page 3" in imgkiln("--in-place", "flip", "in", status=1).messages
    assert Path("in").read_bytes() == cut


def test_limits_hold_for_every_page():
    Path("a.tif").write_bytes(tiff(page(50, 50), page(900, 900, deflate=True), page(9, 9)))
    command = ["--log", "log", "-o", "b.tif"]
    for limit in (["--max-pixels", "10000"], ["--max-memory", "7M"]):
        messages = imgkiln(*command, *limit, "copy", "a.tif", status=1).messages
        assert "page 2: " in messages and limit[0] in messages
    imgkiln(*command, "require:20x20", "a.tif")
    entry = read_log("log")["a.tif"]
    assert entry["status"] == "rejected" and "page 3" in entry["error"]
    assert not Path("b.tif").exists()


def test_growing_pages_share_a_small_budget(backend):
    book = tiff(*(page(side, side, deflate=True) for side in (20, 100, 250, 400, 30)))
    Path("in").mkdir()
    for index in range(8):
        Path(f"in/{index}.tif").write_bytes(book)
    imgkiln("-a", "-j1", "-o", "one", "flip", "in/0.tif")
    imgkiln("-a", "-j4", "--max-memory", "8M", "-o", "many", "flip", "in", backend=backend)
    assert list(read_tree("many").values()) == [read_tree("one")["0.tif"]] * 8


def test_in_place_heeds_the_later_pages():
    book = tiff(page(30, 30), page(20, 20), page(80, 40))
    assert replaced(book, "fit:80x80")[0] == book and read_log("log")["in"]["status"] == "skipped"
    out, _ = replaced(book, "fit:40x40")
    assert [image.size for image, _ in pages_of(out)] == [(30, 30), (20, 20), (40, 20)]
    shallow, deep = page(30, 30), page(20, 20, depth=16)
    for book in (tiff(shallow, deep), tiff(deep, shallow)):
        assert replaced(book, "fit:80x80")[0] == book
        assert len(pages_of(replaced_only_by_force(book, "16-bit depth", "fit:25x25"))) == 2
