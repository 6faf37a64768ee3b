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


def random_stage(rng, overlay):
    """Any stage but a source, with values that suit every picture. `overlay` names a file."""

    def size():
        return f"{rng.randint(1, 48)}x{rng.randint(1, 48)}"

    def odd(largest):
        return rng.randrange(3, largest + 1, 2)

    def colour():
        return rng.choice(["white", "black", "teal", "transparent", "#80808080", "ff00407f"])

    def crop():
        width, height, x, y = (rng.randint(1, 20) for _ in range(4))
        place = rng.choice(["", f"+{x}+{y}"])
        return f"short:{max(width + x, height + y)}|crop:{width}x{height}{place}"

    def matrix():
        width, height, lowest = rng.choice([1, 3, 5]), rng.choice([1, 3, 7]), rng.choice([0, -4])
        rows = (" ".join(str(rng.randint(lowest, 6)) for _ in range(width)) for _ in range(height))
        return ";".join(rows)

    resampling = rng.choice(list(FILTERS))
    edges = f"axis={rng.choice(['xy', 'x', 'y'])},border={rng.choice(['reflect', 'clamp'])}"
    gravity = rng.choice(["center", "north", "southwest", "east"])
    tone = rng.choice(["brightness", "contrast", "saturation", "gamma"])
    stages = [
        *("copy", "gray", "rgb", "sobel", "invert", "flip", "flop", "transpose", "colormap:hue"),
        f"flatten:{rng.choice(['white', 'navy'])}",
        f"blur:{odd(rng.choice([7, 41]))},{edges}",
        f"box:{odd(25)},{edges}",
        f"median:{odd(7)}",
        f"sharpen:{rng.uniform(0, 3):.2f},{rng.uniform(0.3, 3):.2f}",
        f"convolve:{matrix()},offset={rng.choice([0, 100])}",
        f"diffuse:{rng.randint(1, 12)},{rng.uniform(0, 0.25):.3f},hold={rng.randint(150, 255)}",
        f"resize:{size()},{resampling}",
        f"fit:{size()},{resampling},up={rng.choice(['yes', 'no'])}",
        f"cover:{size()},{resampling}",
        f"fit:60x60|pad:9x9|{crop()}",
        f"pad:{size()},{colour()}",
        f"rotate:{rng.choice([90, 180, -90])}",
        f"rotate:{rng.uniform(-180, 180):.1f},{colour()}",
        f"{tone}:{rng.uniform(0.3, 2):.2f}",
        f"normalize:{rng.choice([0, 2.5])}",
        f"threshold:{rng.choice([100, 'otsu', 'adaptive', 'adaptive,size=5,offset=-2'])}",
        f"overlay:{overlay},{gravity},opacity=0.7,margin=2{rng.choice(['', ',width=60%'])}",
    ]
    return rng.choice(stages)
