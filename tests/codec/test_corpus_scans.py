"""Other people's TIFFs, GIFs and BMPs give the pictures that ImageMagick sees in them."""

import shutil

import numpy as np
import pytest
from harness import CORPUS, imgkiln, needs_corpus, run
from PIL import Image

pytestmark = [
    needs_corpus,
    pytest.mark.skipif(not shutil.which("convert"), reason="ImageMagick is absent"),
]


def as_shown(rgba):
    """Premultiplied, since decoders differ in the colours that they leave under low alpha."""
    return np.dstack([rgba[..., :3] * (rgba[..., 3:] / 255), rgba[..., 3]])


def reference(path, shape):
    on_screen = (
        ["-alpha", "set", "-background", "none", "-coalesce"] if path.suffix == ".gif" else []
    )
    command = ["convert", f"{path}[0]", *on_screen, "-auto-orient", "-colorspace", "sRGB"]
    samples = run([*command, "-depth", "16", "-endian", "LSB", "rgba:-"]).stdout
    return np.frombuffer(samples, "<u2").reshape(shape) / 257


@pytest.mark.parametrize("folder", ["tiff", "gif", "bmp"])
def test_every_file(folder):
    imgkiln("-a", "-f", "png", "-o", "out", "copy", CORPUS / folder)
    paths = sorted((CORPUS / folder).iterdir())
    assert paths
    for path in paths:
        ours = np.asarray(Image.open(f"out/{path.stem}.png").convert("RGBA"))
        assert np.abs(as_shown(ours) - as_shown(reference(path, ours.shape))).max() <= 1, path.name
