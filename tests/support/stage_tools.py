"""What the tests of stages and pipelines share."""

import tempfile
from pathlib import Path

import numpy as np
from harness import imgkiln, picture, pixels
from PIL import Image

AWKWARD_SIZES = [(1, 1), (1, 9), (11, 1), (2, 3), (17, 16), (67, 45)]
FILTERS = {
    "lanczos": Image.Resampling.LANCZOS,
    "bicubic": Image.Resampling.BICUBIC,
    "bilinear": Image.Resampling.BILINEAR,
    "box": Image.Resampling.BOX,
    "nearest": Image.Resampling.NEAREST,
}
EXIF_ORIENTATION = 0x0112


def pictures(channels=(1, 3), sizes=AWKWARD_SIZES):
    """A picture of each size with each number of channels."""
    return [picture(w, h, c, seed=w + h + c) for w, h in sizes for c in channels]


def from_samples(samples):
    return Image.fromarray(np.asarray(samples).astype(np.uint8))


def samples_of(image):
    """Rows of pixels of channels, wide enough for sums."""
    return np.atleast_3d(np.asarray(image)).astype(np.int64)


def colours_of(samples):
    return samples[..., : 1 if samples.shape[2] < 3 else 3]


def with_alpha_of(image, colours):
    """These colours, and the picture's alpha if it has any."""
    if "A" not in image.mode:
        return np.atleast_3d(colours)
    return np.dstack([colours, np.asarray(image.getchannel("A"))])


def through_files(pipeline, paths, *options, **run_options):
    """The samples that each file gives, in one run."""
    out = Path(tempfile.mkdtemp(dir="."))
    imgkiln("-o", out, "-f", "png", *options, pipeline, *paths, **run_options)
    return [samples_of(pixels(out / Path(path).with_suffix(".png").name)) for path in paths]


def save_all(images):
    folder = Path(tempfile.mkdtemp(dir="."))
    paths = [folder / f"{index}.png" for index in range(len(images))]
    for image, path in zip(images, paths, strict=True):
        image.save(path, compress_level=0)
    return paths


def through(pipeline, images, *options):
    return through_files(pipeline, save_all(images), *options)


def through_one(pipeline, image):
    return through(pipeline, [image])[0]


def assert_close(got, want, tolerance=0, context=""):
    want = samples_of(want)
    assert got.shape == want.shape, context
    assert np.abs(got - want).max() <= tolerance, context


def check(pipeline, reference, images, tolerance=0):
    """Requires that the pipeline gives what `reference` makes of each picture."""
    for image, got in zip(images, through(pipeline, images), strict=True):
        assert_close(got, reference(image), tolerance, f"{pipeline} on {image.mode} {image.size}")


def save_oriented(image, path, orientation, **options):
    """Stores the picture as it is, with this EXIF orientation."""
    exif = Image.Exif()
    exif[EXIF_ORIENTATION] = orientation
    image.save(path, exif=exif, **options)
    return path


def plan_of(pipeline, path, *options):
    """The steps that --dry-run prints."""
    done = imgkiln("--dry-run", "-o", "planned.png", *options, pipeline, path)
    return done.stdout.decode().strip().split("planned.png: ")[1].split(" | ")
