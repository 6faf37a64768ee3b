"""The corpus's WebP, AVIF and HEIC files, against other programs' decoding of them."""

import numpy as np
import pytest
from harness import CORPUS, imgkiln, needs_corpus, read_log, run_tool
from PIL import Image, ImageOps
from reading import difference

pytestmark = needs_corpus

# avifdec applies none of the crop, the turn and the mirroring.
FRAMING = {
    "alpha-irot": np.rot90,
    "irot-imir": lambda stored: np.fliplr(np.rot90(stored, 3)),
    "clap-irot-imir": lambda stored: np.fliplr(np.rot90(stored[40:240, 20:300])),
}
WARNINGS = {
    "animated": "only its first",
    "sequence": "only its first",
    "10-bit": "10-bit samples",
    "12-bit": "12-bit samples",
    "hdr-pq": "tone-mapped",
    "three-pictures": "several pictures",
}


def by_pillow(path):
    return ImageOps.exif_transpose(Image.open(path))


def by_avifdec(path):
    run_tool(["avifdec", "--ignore-icc", "--depth", 8, "--png-compress", 0, path, "theirs.png"])
    stored = np.asarray(Image.open("theirs.png"))
    return Image.fromarray(FRAMING.get(path.stem, np.asarray)(stored))


def by_libvips(path):
    run_tool(["vips", "colourspace", path, "theirs.png[compression=0,strip]", "srgb"])
    return Image.open("theirs.png")


@pytest.mark.parametrize(
    "pattern, decode, mean_error",
    [
        ("webp/*", by_pillow, 0),
        ("avif/*", by_avifdec, 1),
        ("heic/[1mt]*", by_libvips, 1),
    ],
)
def test_the_picture_is_the_one_that_others_see(pattern, decode, mean_error):
    paths = sorted(CORPUS.glob(pattern))
    imgkiln("-f", "png", "--compression", 0, "-o", "out/", "--log", "log", "copy", *paths)
    for path in paths:
        line = read_log("log")[path.name]
        ours, theirs = Image.open(line["output"]), decode(path)
        assert difference(ours.convert("RGBA"), theirs.convert("RGBA")).mean() <= mean_error, path
        assert ours.mode.startswith("L") == any(word in path.name for word in ("mono", "three"))
        expected = [text for word, text in WARNINGS.items() if word in path.name]
        assert len(line["warnings"]) == len(expected), line
        assert all(
            text in warning for text, warning in zip(expected, line["warnings"], strict=True)
        )


def test_an_iphones_picture_is_turned_once():
    path = CORPUS / "heic/iphone-grid-turned-p3.heic"
    imgkiln("--keep", "exif", "-o", "ours.png", "crop:600x500+1200+700", path)
    run_tool(["vips", "crop", path, "theirs.png[compression=0]", 1200, 700, 600, 500])
    ours, theirs = Image.open("ours.png"), Image.open("theirs.png")
    assert difference(ours, theirs).max() == 0
    assert ours.getexif()[0x112] == 1 and ours.info["icc_profile"] == theirs.info["icc_profile"]


def test_the_headers_of_the_largest_files():
    imgkiln("--dry-run", "-a", "-o", "out/", "--log", "log", "copy", CORPUS / "heic")
    log = read_log("log")
    sony, iphone = log["sony-10-bit-422.hif"], log["iphone-depth-gain-map.heic"]
    assert (sony["width"], sony["height"], len(sony["warnings"])) == (4240, 2832, 1)
    assert (iphone["width"], iphone["height"], iphone["warnings"]) == (4032, 3024, [])
