"""--labels, and palettes under --in-place: samples keep their numbers."""

from pathlib import Path

import cv2
import numpy as np
import pytest
from archives import contents_of, jpeg, write_archive
from harness import CORPUS, imgkiln, needs_corpus, opened, pixels, read_log
from PIL import Image, ImageCms, ImageOps
from png_files import chunk

RNG = np.random.default_rng(0)
CLASSES = RNG.integers(0, 4, (23, 37), np.uint8)
DEPTHS = RNG.integers(0, 1 << 16, (23, 37), np.uint16)
# Classes 1 and 2 have one colour, so only their indices tell them apart.
PALETTE = [0, 0, 0, 128, 0, 0, 128, 0, 0, 9, 9, 200]
PIPELINE = "cover:30x28|rotate:90|flop|crop:20x25+3+1"


def moved(samples):
    """What PIPELINE makes of them."""
    height, width = samples.shape[:2]
    places = Image.fromarray(np.arange(height * width, dtype=np.int32).reshape(height, width))
    places = np.asarray(ImageOps.fit(places, (30, 28), Image.NEAREST)).T[1:26, 3:23]
    return samples.reshape(height * width, *samples.shape[2:])[places]


def mask():
    image = Image.fromarray(CLASSES, "P")
    image.putpalette(PALETTE)
    return image


def depth_and_type(path):
    return tuple(Path(path).read_bytes()[24:26])


def test_every_kind_of_png_keeps_its_samples(backend):
    Path("in").mkdir()
    for bits in [2, 4, 8]:
        mask().save(f"in/palette{bits}.png", bits=bits, transparency=bytes([0, 128]))
    cv2.imwrite("in/depth.png", DEPTHS)
    Image.fromarray(CLASSES > 1).save("in/bits.png")
    Image.fromarray(CLASSES).save("in/gray.png")
    Image.fromarray(CLASSES).save("in/keyed.png", transparency=2)
    Image.fromarray(RNG.integers(0, 3, (23, 37, 4), np.uint8)).save("in/rgba.png")
    done = imgkiln("--labels", "-o", "out/", PIPELINE, "in", backend=backend)
    assert "8 written" in done.messages and "warning" not in done.messages
    for path in Path("in").iterdir():
        before, after = Image.open(path), Image.open(f"out/{path.name}")
        assert depth_and_type(after.filename) == depth_and_type(path)
        assert np.array_equal(np.asarray(after), moved(np.asarray(before))), path
        assert after.getpalette() == before.getpalette() and after.info == before.info
    assert np.array_equal(pixels("out/depth.png"), moved(DEPTHS))


@pytest.mark.parametrize("target", ["png", "tif"])
@pytest.mark.parametrize("source", ["png", "tif", "gif", "bmp"])
def test_indices_go_from_format_to_format(source, target):
    mask().save(f"in.{source}", optimize=False)
    imgkiln("--labels", "-o", f"out.{target}", PIPELINE, f"in.{source}")
    result = Image.open(f"out.{target}")
    assert result.mode == "P" and result.getpalette()[:12] == PALETTE
    assert np.array_equal(np.asarray(result), moved(CLASSES))


@pytest.mark.parametrize("target", ["png", "tif"])
@pytest.mark.parametrize("samples", [DEPTHS, (CLASSES > 1).astype(np.uint8) * 255], ids=["16", "8"])
def test_tiff_keeps_its_depth(samples, target):
    cv2.imwrite("in.tif", samples)
    imgkiln("--labels", "-o", f"out.{target}", PIPELINE, "in.tif")
    result = cv2.imread(f"out.{target}", cv2.IMREAD_UNCHANGED)
    assert result.dtype == samples.dtype and np.array_equal(result, moved(samples))
    assert Image.open(f"out.{target}").mode != "1"


@needs_corpus
@pytest.mark.parametrize("name", ["depth-16-bit", "height-16-bit", "palette-two-objects"])
def test_real_masks_equal_nearest_on_their_numbers(name, backend):
    source = CORPUS / "masks" / f"{name}.png"
    imgkiln("--labels", "-o", "out.png", "cover:224x200", source, backend=backend)
    before = Image.open(source)
    numbers = Image.fromarray(np.asarray(before).astype(np.int32))
    assert np.array_equal(pixels("out.png"), ImageOps.fit(numbers, (224, 200), Image.NEAREST))
    assert depth_and_type("out.png") == depth_and_type(source)
    assert Image.open("out.png").getpalette() == before.getpalette()


def test_pad_fills_with_a_label():
    cv2.imwrite("depth.png", DEPTHS)
    mask().save("mask.png", bits=4)
    for name, label, samples in [
        ("depth", 1000, DEPTHS),
        ("mask", 15, CLASSES),
        ("mask", 0, CLASSES),
    ]:
        pipeline = "pad:39x25" + (f",label={label}" if label else "")
        imgkiln("--labels", "-o", "out.png", pipeline, f"{name}.png")
        assert np.array_equal(pixels("out.png"), np.pad(samples, 1, constant_values=label))
    done = imgkiln("--labels", "-o", "out.png", "pad:39x25,label=16", "mask.png", status=1)
    assert "does not fit in the picture's 4 bits" in done.messages


def test_the_palette_grows_to_hold_the_label():
    mask().save("in.png", bits=8)
    data = Path("in.png").read_bytes()
    start = data.index(b"PLTE") - 4
    size = int.from_bytes(data[start : start + 4], "big")
    Path("in.png").write_bytes(
        data[:start] + chunk("PLTE", bytes(PALETTE)) + data[start + size + 12 :]
    )
    imgkiln("--labels", "-o", "out.png", "pad:39x25,label=200", "in.png")
    assert Image.open("out.png").getpalette() == PALETTE + [0] * 3 * 197


def test_a_mask_follows_its_photograph_inside_an_archive():
    mask().save("mask.png")
    write_archive(
        "in.tar", [("a.jpg", jpeg(0, (37, 23))), ("a.seg.png", Path("mask.png").read_bytes())]
    )
    imgkiln("--tar=jpg", "--log", "photos", "-o", "half.tar", PIPELINE, "in.tar")
    imgkiln("--tar=seg.png", "--labels", "--log", "masks", "-o", "out.tar", PIPELINE, "half.tar")
    assert read_log("photos")["in.tar"]["transform"] == read_log("masks")["half.tar"]["transform"]
    assert np.array_equal(opened(contents_of("out.tar")["a.seg.png"]), moved(CLASSES))
    done = imgkiln("--tar", "--labels", "-o", "out.tar", PIPELINE, "in.tar", status=1)
    assert "a.jpg: a lossy JPEG would change" in done.messages


def test_check_tells_indices_of_one_colour_apart():
    mask().save("in.png")
    imgkiln("--labels", "-o", "out.png", "copy", "in.png")
    imgkiln("--labels", "--check", "-o", "out.png", "copy", "in.png")
    mask().point(lambda index: min(index, 1) if index < 3 else index).save("in.png")
    imgkiln("--labels", "--check", "-o", "out.png", "copy", "in.png", status=4)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        *[(f"-o out.png {stage}", "move pixels") for stage in ["gray", "blur:3", "trim", "deskew"]],
        ("-o out.png fit:9x9,bilinear", "nearest"),
        ("-o out.png rotate:10", "quarter turns"),
        ("-o out.png pad:50x50,red", "label=N"),
        ("-o out.jpg copy", "lossy"),
        ("-f png,webp -o out/ copy", "lossy"),
        ("--srgb -o out.png copy", "cannot be used"),
        ("--colors 2 -o out.png copy", "cannot be used"),
    ],
)
def test_what_would_change_labels_is_a_usage_error(arguments, cause):
    mask().save("in.png")
    assert cause in imgkiln("--labels", *arguments.split(), "in.png", status=2).messages


def test_what_cannot_be_kept_fails_by_name():
    cv2.imwrite("colour.png", np.dstack([DEPTHS] * 3))
    cv2.imwrite("float.tif", DEPTHS.astype(np.float32))
    done = imgkiln("--labels", "-o", "out/", "copy", "colour.png", "float.tif", status=1)
    assert done.messages.count("cannot keep its samples") == 2
    mask().save("in.png")
    done = imgkiln("--labels", "--lossless", "-o", "out.webp", "copy", "in.png", status=1)
    assert "WebP cannot hold" in done.messages
    assert "--labels" in imgkiln("-o", "o.png", "pad:50,label=1", "in.png", status=2).messages


@pytest.mark.parametrize("name", ["a.png", "a.tif"])
def test_in_place_keeps_a_palette_where_pixels_only_move(name, backend):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    mask().save(name, icc_profile=profile)
    imgkiln("--in-place", PIPELINE.replace("x28", "x28,nearest"), name, backend=backend)
    result = Image.open(name)
    assert result.getpalette()[:12] == PALETTE and result.info["icc_profile"] == profile
    assert np.array_equal(np.asarray(result), moved(CLASSES))
    assert "palette" in imgkiln("--in-place", "resize:10x10", name).messages
    assert Image.open(name).mode == "RGB"


@pytest.mark.parametrize(
    ("name", "saving", "fill", "index"),
    [
        ("a.png", {}, "red", 1),
        ("a.png", {}, "white", 5),
        ("a.png", {"transparency": bytes([0, 255, 128, 0])}, "red", 1),
        ("a.tif", {}, "red", 1),
        ("a.tif", {}, "white", None),
    ],
)
def test_in_place_keeps_a_palette_under_trim_and_pad(name, saving, fill, index, backend):
    """The border has two indices that look alike, and the content two of one colour."""
    content = np.array([[1, 2] * 4] * 6, np.uint8)
    source = Image.fromarray(np.pad(np.pad(content, 2, constant_values=3), 2))
    reds = [0, 255, 255, 90 if "transparency" in saving else 1, 50]
    source.putpalette([level for red in reds for level in (red, 0, 0)])
    source.save(name, **saving)
    pipeline = f"trim|pad:10x8,{fill}"
    imgkiln("-o", "colours.png", pipeline, name)
    done = imgkiln("--in-place", pipeline, name, backend=backend)
    result = Image.open(name)
    assert result.convert("RGBA").tobytes() == Image.open("colours.png").convert("RGBA").tobytes()
    assert ("palette" in done.messages) == (index is None)
    if index is not None:
        assert np.array_equal(np.asarray(result), np.pad(content, 1, constant_values=index))


def test_in_place_keeps_16_bits_only_of_labels():
    cv2.imwrite("a.png", DEPTHS)
    imgkiln("--in-place", "flip", "a.png", status=1)
    imgkiln("--in-place", "--labels", "flip", "a.png")
    assert np.array_equal(pixels("a.png"), DEPTHS[::-1])
