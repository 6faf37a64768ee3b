#!/usr/bin/env python3
"""A benchmark recipe through Pillow or OpenCV at its best: one single-threaded process a core.

usage: peers.py pillow|opencv RECIPE IN_DIR OUT_DIR
"""

import io
import multiprocessing
import os
import sys
from functools import cache, partial
from typing import Any

from jobs import SITE_WIDTHS

# Each library is imported where it is used, so that neither pays for loading the other.

WRITES_PNG = ["png", "train", "ocr"]


def output_name(recipe: str, out: str, path: str, variant: str = "") -> str:
    stem = os.path.splitext(os.path.basename(path))[0]
    return os.path.join(out, stem + variant + (".png" if recipe in WRITES_PNG else ".jpg"))


def short_side_of_256(width: int, height: int) -> tuple[int, int]:
    short = min(width, height)
    return width * 256 // short, height * 256 // short


@cache
def transform_to_srgb(profile: bytes) -> Any:
    from PIL import ImageCms

    source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
    return ImageCms.buildTransform(source, ImageCms.createProfile("sRGB"), "RGB", "RGB")


def pillow_site(out: str, path: str) -> None:
    """It decodes and converts once, at the largest width, and shrinks that for the others."""
    from PIL import Image

    image: Image.Image = Image.open(path)
    profile = image.info["icc_profile"]
    for width in SITE_WIDTHS:
        image.thumbnail((width, image.height), Image.Resampling.LANCZOS, reducing_gap=1)
        if width == max(SITE_WIDTHS):
            image = transform_to_srgb(profile).apply(image)
        image.save(output_name("site", out, path, f"-{width}"), quality=85, progressive=True)


def pillow(recipe: str, out: str, path: str) -> None:
    from PIL import Image, ImageFilter, ImageOps

    if recipe == "site":
        return pillow_site(out, path)
    lanczos, blur = Image.Resampling.LANCZOS, ImageFilter.GaussianBlur(1.5)
    image: Image.Image = Image.open(path)
    if recipe == "card":
        image.draft("L", image.size)
        image = image.filter(blur).resize((512, 512), lanczos)
    elif recipe in ("dataset", "scraped"):
        image = ImageOps.fit(image, (224, 224), lanczos)
    elif recipe == "thumbs":
        image.thumbnail((512, 512), lanczos)
        image = ImageOps.exif_transpose(image)
    elif recipe == "train":
        image = image.resize(short_side_of_256(*image.size), Image.Resampling.BILINEAR)
        left, top = (image.width - 224) // 2, (image.height - 224) // 2
        image = image.crop((left, top, left + 224, top + 224))
    else:
        image = image.filter(blur)
    image.save(output_name(recipe, out, path), quality=85, compress_level=1)


def middle_square(image: Any, side: int) -> Any:
    top, left = (image.shape[0] - side) // 2, (image.shape[1] - side) // 2
    return image[top : top + side, left : left + side]


def opencv(recipe: str, out: str, path: str) -> None:
    import cv2

    cv2.setNumThreads(1)
    gray = cv2.IMREAD_GRAYSCALE
    flags = {"card": gray, "ocr": gray, "thumbs": cv2.IMREAD_REDUCED_COLOR_4}
    image = cv2.imread(path, flags.get(recipe, cv2.IMREAD_COLOR))
    if image is None:
        raise OSError(f"OpenCV cannot read {path}")
    height, width = image.shape[:2]
    options = [] if recipe in WRITES_PNG else [cv2.IMWRITE_JPEG_QUALITY, 85]
    area = partial(cv2.resize, interpolation=cv2.INTER_AREA)  # its only antialiased filter
    if recipe == "card":
        image = area(cv2.GaussianBlur(image, (5, 5), 1.5), (512, 512))
    elif recipe in ("dataset", "scraped"):
        image = area(middle_square(image, min(width, height)), (224, 224))
    elif recipe == "thumbs":
        scale = 512 / max(width, height)
        image = area(image, (round(width * scale), round(height * scale)))
    elif recipe == "train":
        image = middle_square(area(image, short_side_of_256(width, height)), 224)
    elif recipe == "ocr":
        image = cv2.medianBlur(image, 3)
        image = cv2.adaptiveThreshold(
            image, 255, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY, 31, 12
        )
        options = [cv2.IMWRITE_PNG_BILEVEL, 1]
    else:
        image = cv2.GaussianBlur(image, (5, 5), 1.5)
    cv2.imwrite(output_name(recipe, out, path), image, options)


def main() -> None:
    libraries = {"pillow": pillow, "opencv": opencv}
    if len(sys.argv) != 5 or sys.argv[1] not in libraries:
        sys.exit(__doc__)
    library, recipe, source, out = sys.argv[1:]
    paths = sorted(entry.path for entry in os.scandir(source))
    with multiprocessing.get_context("fork").Pool(len(os.sched_getaffinity(0))) as pool:
        pool.map(partial(libraries[library], recipe, out), paths, max(1, len(paths) // 512))


if __name__ == "__main__":
    main()
