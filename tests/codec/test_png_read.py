"""Every kind of PNG gives the right pixels, and every damaged one the right verdict."""

import itertools
import zlib
from pathlib import Path

import cv2
import numpy as np
import pytest
from harness import CORPUS, encoded, helper_program, imgkiln, needs_corpus, pixels, read_log, run
from PIL import Image
from png_files import (
    GRAY,
    INDEXED,
    SIGNATURE,
    chunk,
    damaged,
    header,
    noise,
    png,
    scanlines,
    text,
)

SAMPLES = noise(70, 40)
HEAD, END = header(70, 40), chunk("IEND")
ROWS = scanlines(SAMPLES)
STREAM = zlib.compress(ROWS)
DATA = chunk("IDAT", STREAM)
FIRST, SECOND = chunk("IDAT", STREAM[:1000]), chunk("IDAT", STREAM[1000:])
SIZES = [(1, 1), (1, 9), (9, 1), (3, 5), (37, 21)]


def convert(files, *options, pipeline="copy", status=0):
    """Runs named files as one batch, and gives their log entries."""
    Path("in").mkdir(exist_ok=True)
    for name, data in files.items():
        Path(f"in/{name}.png").write_bytes(data)
    imgkiln("--log", "log", "-o", "out/", *options, pipeline, "in", status=status)
    return {name.removesuffix(".png"): entry for name, entry in read_log("log").items()}


def output(name):
    return np.atleast_3d(pixels(f"out/{name}.png"))


def require_pixels(cases):
    """`cases` holds a file and its picture under each name."""
    log = convert({name: file for name, (file, _) in cases.items()})
    for name, (_, expected) in cases.items():
        assert np.array_equal(output(name), expected), name
    return log


def to_bytes(samples, depth):
    return np.rint(samples * 255 / ((1 << depth) - 1))


@pytest.mark.parametrize("interlaced", [False, True])
def test_every_colour_type_and_depth(interlaced):
    kinds = [(1, 1), (1, 2), (1, 4), *itertools.product([1, 2, 3, 4], [8, 16])]
    cases = {}
    for (channels, depth), (width, height) in itertools.product(kinds, SIZES):
        samples = noise(width, height, channels, depth)
        file = png(samples, depth=depth, interlaced=interlaced)
        cases[f"{channels}-{depth}-{width}x{height}"] = file, to_bytes(samples, depth)
    for name, entry in require_pixels(cases).items():
        assert entry["warnings"] == ["16-bit samples scaled to 8 bits"] * ("-16-" in name)


def test_every_16_bit_value_is_rounded():
    ramp = np.arange(1 << 16).reshape(256, 256, 1)
    require_pixels({"ramp": (png(ramp, depth=16), to_bytes(ramp, 16))})


def test_palettes_with_and_without_transparency():
    cases = {}
    for depth, interlaced in itertools.product([1, 2, 4, 8], [False, True]):
        entries = 1 << depth
        palette = noise(entries, 1, 4)[0].astype(np.uint8)
        indexes = noise(19, 11, 1, depth)
        for alphas in [0, entries // 2, entries + 3]:
            before = chunk("PLTE", palette[:, :3].tobytes())
            colours = palette[:, :3]
            if alphas:
                before += chunk("tRNS", np.resize(palette[:, 3], alphas).tobytes())
                colours = palette.copy()
                colours[alphas:, 3] = 255
            file = png(
                indexes, depth=depth, colour_type=INDEXED, interlaced=interlaced, before=before
            )
            cases[f"{depth}-{interlaced}-{alphas}"] = file, colours[indexes[..., 0]]
    require_pixels(cases)


def test_a_transparent_colour_becomes_alpha():
    cases = {}
    for channels, depth in [(1, 1), (1, 4), (1, 8), (1, 16), (3, 8), (3, 16)]:
        samples = noise(19, 11, channels, depth)
        key = samples[0, 0]
        samples[1, 1] = key ^ 1  # the same once scaled from 16 bits, but not the key
        file = png(samples, depth=depth, before=chunk("tRNS", key.astype(">u2").tobytes()))
        alpha = 255 * (samples != key).any(axis=2)
        cases[f"{channels}-{depth}"] = file, np.dstack([to_bytes(samples, depth), alpha])
    require_pixels(cases)


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_every_filter_at_widths_around_the_vectors(channels):
    rng = np.random.default_rng(channels)
    cases = {}
    for width in [*range(14, 52), 200]:
        samples = noise(width, 35, channels, seed=width)
        # Few and extreme values bring out ties and overflows in the predictors.
        samples[12:] = rng.choice([0, 1, 2, 3, 127, 128, 253, 254, 255], samples[12:].shape)
        cases[f"{width}"] = png(samples, filters=rng.integers(0, 5, 35)), samples
    require_pixels(cases)


def test_portable_filters_match_and_paeth_is_right_for_all_bytes():
    run([helper_program("png_filters")])


@pytest.mark.parametrize("interlaced", [False, True])
@pytest.mark.parametrize("width,height,x,y", [(40, 20, 3, 17), (1, 1, 69, 39), (5, 40, 0, 0)])
def test_a_crop_reads_the_same_pixels(interlaced, width, height, x, y):
    convert({"a": png(SAMPLES, interlaced=interlaced)}, pipeline=f"crop:{width}x{height}+{x}+{y}")
    assert np.array_equal(output("a"), SAMPLES[y : y + height, x : x + width])


def test_a_complete_picture_is_accepted_whatever_else_is_odd():
    single_bytes = b"".join(chunk("IDAT", bytes([byte])) for byte in STREAM)
    oddities = {
        "no-end": DATA,
        "half-an-end": DATA + END[:9],
        "garbage-for-an-end": DATA + bytes(40),
        "no-chunk-checksum": DATA[:-4],
        "no-checksums": DATA[:-8],
        "no-stream-checksum": chunk("IDAT", STREAM[:-4]) + END,
        "trailer": DATA + END + b"PK\3\4 an archive" + damaged(DATA),
        "stray-bytes": bytes(3) + text("Title", b"a") + b"a line of stray text" + DATA + END,
        "ancillary-with-wild-length": b"\x70" + text("Title", b"a")[1:] + DATA + END,
        "extra-rows": chunk("IDAT", zlib.compress(ROWS * 2)) + END,
        "bytes-after-stream": chunk("IDAT", STREAM + b"extra") + END,
        "extra-data-chunk": DATA + DATA + END,
        "empty-data-chunks": chunk("IDAT") + FIRST + chunk("IDAT") + SECOND + END,
        "a-chunk-for-each-byte": single_bytes + END,
        "text-amid-data": FIRST + text("Title", b"between") + SECOND + END,
        "damaged-ancillary": damaged(text("Title", b"a")) + damaged(chunk("abCd")) + DATA + END,
        "damaged-transparency": damaged(chunk("tRNS", bytes(6))) + DATA + END,
        "misshapen-transparency": chunk("tRNS", bytes(5)) + DATA + END,
        "misshapen-suggested-palette": chunk("PLTE", bytes(5)) + DATA + END,
        "understated-window": chunk("IDAT", b"\x08\x1d" + STREAM[2:]) + END,
    }
    log = require_pixels({name: (HEAD + body, SAMPLES) for name, body in oddities.items()})
    assert "complete" in log["no-end"]["warnings"][0]
    assert log["damaged-transparency"]["warnings"] == ["damaged tRNS chunk ignored"]


@pytest.mark.parametrize("pipeline", ["copy", "crop:2x2+0+0"])
@pytest.mark.parametrize("options", [[], ["--allow-truncated"]])
def test_damage_fails_with_its_cause_wherever_it_lies(pipeline, options):
    bad_filter = ROWS[:-211] + b"\5" + ROWS[-210:]
    indexed = header(70, 40, 8, INDEXED)
    cases = {
        "data-checksum": (HEAD + damaged(DATA) + END, "wrong checksum in its IDAT"),
        "header-checksum": (damaged(HEAD) + DATA + END, "wrong checksum in its IHDR"),
        "end-checksum": (HEAD + DATA + damaged(END), "wrong checksum in its IEND"),
        "palette-checksum": (indexed + damaged(chunk("PLTE", bytes(3))) + DATA, "its PLTE"),
        "stream-checksum": (HEAD + chunk("IDAT", damaged(STREAM)) + END, "data check"),
        "stream-checksum-apart": (
            HEAD + chunk("IDAT", STREAM[:-4]) + chunk("IDAT", bytes(4)) + END,
            "data check",
        ),
        "first-chunk-lost": (HEAD + b"\xff" + FIRST[1:] + SECOND + END, "damaged PNG"),
        "not-zlib": (HEAD + chunk("IDAT", ROWS) + END, "damaged PNG"),
        "filter": (HEAD + chunk("IDAT", zlib.compress(bad_filter)) + END, "filter"),
        "no-data": (HEAD + END, "no picture data"),
        "no-header": (SIGNATURE + DATA + END, "IHDR"),
        "half-a-header": (HEAD[:20], "truncated"),
        "no-palette": (indexed + DATA + END, "palette"),
        "zero-width": (header(0, 40) + DATA + END, "0x40"),
        "depth": (header(70, 40, 4) + DATA + END, "bit depth 4"),
        "colour-type": (header(70, 40, 8, 5) + DATA + END, "colour type 5"),
        "unknown-critical": (HEAD + chunk("ABCD") + DATA + END, "ABCD"),
        "apple": (SIGNATURE + chunk("CgBI", bytes(4)) + HEAD[8:] + DATA + END, "CgBI"),
    }
    files = {name: file for name, (file, _) in cases.items()}
    log = convert(files, *options, pipeline=pipeline, status=1)
    for name, (_, cause) in cases.items():
        assert cause in log[name]["error"], name
    assert not list(Path().glob("out/*"))


TRUNCATED = {
    "cut": HEAD + DATA[: len(DATA) // 2],
    "last-row-cut": HEAD + DATA[:-20],
    "short-stream": HEAD + chunk("IDAT", zlib.compress(ROWS[: len(ROWS) // 2])) + END,
    "interlaced": png(SAMPLES, interlaced=True)[: len(DATA) // 2],
}


@pytest.mark.parametrize("pipeline", ["copy", "crop:2x2+0+0"])
def test_missing_picture_data_fails_as_truncated(pipeline):
    for entry in convert(TRUNCATED, pipeline=pipeline, status=1).values():
        assert "truncated" in entry["error"]
    assert not list(Path().glob("out/*"))


def test_a_chunk_lost_amid_the_data_is_not_passed_over():
    file = HEAD + FIRST + b"\xff" + SECOND[1:] + SECOND + END
    assert "break off" in convert({"a": file}, status=1)["a"]["error"]


def test_allow_truncated_writes_what_there_is():
    for entry in convert(TRUNCATED, "--allow-truncated").values():
        assert ["truncated" in warning for warning in entry["warnings"]] == [True]
    for name, rows in [("cut", 19), ("last-row-cut", 39), ("short-stream", 20)]:
        assert np.array_equal(output(name)[:rows], SAMPLES[:rows])
        assert not output(name)[rows:].any()
    coarse = output("interlaced")
    assert np.array_equal(coarse[::2, ::2], SAMPLES[::2, ::2])
    assert np.array_equal(coarse[1::2], coarse[::2])


def test_limits_are_named():
    nine_megabytes = text("Title", bytes(9 << 20), "zTXt")
    cases = {
        "pixels": (header(30_000, 30_000, 1, GRAY) + DATA + END, "--max-pixels"),
        "largest-sides": (header(2**31 - 1, 2**31 - 1, 16) + DATA + END, "limit"),
        "profile": (HEAD + text("a", bytes(17 << 20), "iCCP") + DATA + END, "16 MB"),
        "texts": (HEAD + nine_megabytes + DATA + nine_megabytes + END, "16 MB"),
        "private": (HEAD + chunk("prVt", bytes(17 << 20)) + DATA + END, "16 MB"),
    }
    files = {name: file for name, (file, _) in cases.items()}
    log = convert({**files, "within": HEAD + nine_megabytes + DATA + END}, status=1)
    for name, (_, limit) in cases.items():
        assert limit in log[name]["error"], name
    assert log["within"]["status"] == "ok"


def animation():
    first, second = (Image.fromarray(frame.astype(np.uint8)) for frame in (SAMPLES, 255 - SAMPLES))
    return encoded(first, "PNG", save_all=True, append_images=[second])


def test_an_animation_gives_its_default_picture():
    log = require_pixels({"a": (animation(), SAMPLES)})
    assert "animated" in log["a"]["warnings"][0]


@pytest.mark.parametrize(
    "make,loss", [(animation, "frames"), (lambda: png(noise(4, 4, 3, 16), depth=16), "16-bit")]
)
def test_in_place_refuses_to_lose_frames_or_depth(make, loss):
    path = Path("a.png")
    path.write_bytes(make())
    (message,) = imgkiln("--in-place", "copy", path, status=1).messages.splitlines()
    assert loss in message
    assert path.read_bytes() == make()
    imgkiln("--in-place", "--force", "copy", path)
    assert path.read_bytes() != make()


def as_rgba(image):
    """From OpenCV's channels, at 8 bits."""
    image = np.atleast_3d(to_bytes(image.astype(int), 8 * image.itemsize)).astype(np.uint8)
    codes = {1: cv2.COLOR_GRAY2RGBA, 3: cv2.COLOR_BGR2RGBA, 4: cv2.COLOR_BGRA2RGBA}
    return cv2.cvtColor(image, codes[image.shape[2]])


@needs_corpus
def test_pngsuite():
    suite = CORPUS / "pngsuite"
    imgkiln("--no-orient", "--log", "log", "-o", "out/", "copy", suite, status=1)
    log = read_log("log")
    assert len(log) == len(list(suite.glob("*.png")))
    for name, entry in log.items():
        if name.startswith("x"):
            assert "PNG" in entry["error"], name
            continue
        ours, theirs = (
            as_rgba(cv2.imread(str(folder / name), cv2.IMREAD_UNCHANGED))
            for folder in (Path("out"), suite)
        )
        file = (suite / name).read_bytes()
        if b"tRNS" in file and file[len(HEAD) - 8] == GRAY:
            assert (ours[..., 3] == 0).any(), name
            ours[..., 3] = 255  # OpenCV ignores a gray picture's tRNS
        assert np.array_equal(ours, theirs), name
