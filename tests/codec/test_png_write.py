"""What we write is valid, lossless and small, and does not depend on how the work was split."""

import shutil
import zlib
from pathlib import Path

import cv2
import numpy as np
import pytest
from harness import CORPUS, imgkiln, needs_corpus, picture, pixels, read_tree, run
from PIL import Image
from png_files import chunk, chunks_of, damaged, noise, png, text

needs_pngcheck = pytest.mark.skipif(not shutil.which("pngcheck"), reason="pngcheck is absent")


def save(samples, path, **options):
    Path(path).parent.mkdir(exist_ok=True)
    Image.fromarray(np.asarray(samples, np.uint8)).save(path, **options)


def size_of(path):
    return Path(path).stat().st_size


def stream_of(path):
    return b"".join(data for kind, data in chunks_of(Path(path).read_bytes()) if kind == "IDAT")


def screenshot():
    rng = np.random.default_rng(0)
    page = np.full((600, 1000, 3), 250, np.uint8)
    page[:, :150] = (40, 45, 60)
    words = ["file", "edit", "view", "window", "the", "picture", "is", "saved", "as", "of"]
    for y in range(20, 600, 22):
        line = " ".join(rng.choice(words, rng.integers(3, 20)))
        cv2.putText(page, line, (170, y), cv2.FONT_HERSHEY_SIMPLEX, 0.5, (20, 40, 90), 1, 16)
    return page


def flat_artwork():
    rng = np.random.default_rng(0)
    canvas = np.zeros((600, 1000, 4), np.uint8)
    for x, y, radius, *colour in rng.integers(0, 256, (40, 7)).tolist():
        cv2.circle(canvas, (4 * x, 2 * y), radius // 2, colour, cv2.FILLED)
    return canvas


def wallpaper():
    return np.tile(np.asarray(picture(50, 50)), (12, 20, 1))


def runs_amid_noise():
    """Gray rows for the quick coder, with runs of zeros of every length up to several matches."""
    rng = np.random.default_rng(0)
    parts = [part for run in range(1100) for part in (rng.integers(1, 90, 700), np.zeros(run))]
    return np.resize(np.concatenate([parts[i] for i in rng.permutation(len(parts))]), (1400, 1000))


def rare_bytes():
    """Each value is half as common as the one before, which asks for very long codes."""
    values = np.random.default_rng(0).geometric(0.5, (700, 900))
    values[350, :256] = np.arange(256)
    return values


@pytest.mark.parametrize("effort", range(10))
def test_every_effort_is_lossless(effort):
    Path("in").mkdir()
    for channels in (1, 2, 3, 4):
        for width, height in [(1, 1), (1, 40), (40, 1), (5, 3), (6, 4), (17, 9), (150, 120)]:
            picture(width, height, channels).save(f"in/{channels}-{width}x{height}.png")
    imgkiln("--compression", effort, "-o", "out/", "copy", "in")
    for path in Path("in").iterdir():
        assert np.array_equal(pixels(f"out/{path.name}"), pixels(path)), path


@pytest.mark.parametrize(
    "make",
    [runs_amid_noise, rare_bytes, lambda: noise(1300, 1200), lambda: noise(300_000, 2)],
    ids=["runs", "rare bytes", "noise in two chunks", "wide"],
)
def test_hard_content_is_lossless_and_does_not_grow(make):
    samples = make()
    save(samples, "in.png", compress_level=0)
    imgkiln("-o", "out.png", "copy", "in.png")
    assert np.array_equal(pixels("out.png"), samples)
    assert len(zlib.decompress(stream_of("out.png"))) == samples.size + len(samples)
    assert size_of("out.png") < 1.01 * samples.size


@pytest.mark.parametrize("make", [screenshot, flat_artwork, wallpaper])
def test_artwork_is_about_as_small_as_at_zlibs_usual_level(make):
    save(make(), "in.png", compress_level=6)
    imgkiln("-o", "out.png", "copy", "in.png")
    assert np.array_equal(pixels("out.png"), make())
    assert size_of("out.png") <= 1.25 * size_of("in.png")


@pytest.mark.parametrize("pipeline", ["copy", "blur:5,1.5", "gray", "pad:900x900"])
def test_a_photograph_is_about_as_small_as_opencvs(pipeline):
    picture(640, 480).save("in.png", compress_level=1)
    imgkiln("-o", "out.png", pipeline, "in.png")
    cv2.imwrite("theirs.png", cv2.imread("out.png", cv2.IMREAD_UNCHANGED))
    assert size_of("out.png") <= 1.05 * size_of("theirs.png")


@pytest.mark.parametrize("make", [screenshot, lambda: picture(300, 200)], ids=["text", "photo"])
def test_more_effort_gives_no_larger_file(make):
    save(make(), "in.png")
    for effort in (0, 1, 6, 9):
        imgkiln("--compression", effort, "-o", f"{effort}.png", "copy", "in.png")
    stored, quick, usual, best = (size_of(f"{effort}.png") for effort in (0, 1, 6, 9))
    assert stored > np.asarray(make()).size > quick >= usual >= best


def test_bytes_do_not_depend_on_threads_back_end_or_neighbours():
    save(picture(400, 300), "in/a.png")
    save(screenshot()[:200, :400], "in/b.png")
    save(picture(33, 70, 4), "in/c.png")
    imgkiln("-j1", "-o", "batch/", "invert", "in")
    imgkiln("-o", "gpu/", "invert", "in", backend="cuda")
    for path in Path("in").iterdir():
        imgkiln("-j4", "-o", "alone/", "invert", path)
    assert read_tree("batch") == read_tree("gpu") == read_tree("alone")


@needs_pngcheck
@pytest.mark.parametrize("effort", [0, 1, 6])
def test_pngcheck_accepts_what_we_write(effort):
    for name, samples in enumerate([screenshot(), picture(300, 400), picture(1, 1, 2)]):
        save(samples, f"in/{name}.png")
    imgkiln("--compression", effort, "--density", 300, "-o", "out/", "copy", "in")
    run(["pngcheck", "-q", *(f"out/{name}.png" for name in range(3))])


@needs_pngcheck
@needs_corpus
def test_pngcheck_accepts_the_corpus_with_its_metadata():
    options = ["--keep", "all", "-f", "png", "-o", "out/{file}.png"]
    imgkiln(*options, "fit:40x40", CORPUS / "pngsuite", CORPUS / "jpeg", status=1)
    written = list(Path("out").iterdir())
    assert len(written) > 200
    run(["pngcheck", "-q", *written])


def test_check_sees_through_compression_and_nothing_else():
    samples = noise(40, 30, 3, depth=2) * 85
    palette, indexes = np.unique(samples.reshape(-1, 3), axis=0, return_inverse=True)
    colours = chunk("PLTE", palette.astype(np.uint8).tobytes())
    changed = samples.copy()
    changed[-1, -1, -1] ^= 1
    same = [
        png(samples),
        png(samples, interlaced=True),
        png(indexes.reshape(30, 40, 1), colour_type=3, before=colours),
    ]
    different = [
        png(changed),
        png(samples[:-1]),
        png(np.dstack([samples, np.full((30, 40), 255)])),
        png(samples * 257, depth=16),
        png(samples, before=chunk("gAMA", bytes([0, 1, 0, 0]))),
        png(samples, after=text("Title", b"added")),
        png(samples)[:-40],
        damaged(png(samples)),
    ]
    save(samples, "in.png")
    for file in same + different:
        Path("out.png").write_bytes(file)
        imgkiln("--check", "-o", "out.png", "copy", "in.png", status=0 if file in same else 4)


def scanned_page():
    rng = np.random.default_rng(0)
    gray = cv2.resize(screenshot()[:, 150:, 0], None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC)
    return gray + rng.normal(0, 15, gray.shape) > 140


def halftone():
    return np.tile(np.random.default_rng(0).random((24, 40)) < 0.5, (30, 25))


@pytest.mark.parametrize("make", [scanned_page, halftone])
def test_a_bilevel_picture_is_about_as_small_as_at_zlibs_usual_level(make):
    Image.fromarray(make()).save("in.png", compress_level=6)
    imgkiln("--colors", 2, "-o", "out.png", "copy", "in.png")
    assert np.array_equal(Image.open("out.png"), make())
    assert size_of("out.png") <= 1.25 * size_of("in.png")
