#!/usr/bin/env python3
"""A benchmark recipe through Pillow or OpenCV at its best: one single-threaded process a core.

usage: peers.py pillow|opencv RECIPE IN_DIR OUT_DIR
"""

import multiprocessing
import os
import sys
from functools import partial

# Each library is imported where it is used, so that neither pays for loading the other.


def pillow(recipe: str, out: str, path: str) -> None:
    from PIL import Image, ImageFilter, ImageOps

    lanczos, blur = Image.Resampling.LANCZOS, ImageFilter.GaussianBlur(1.5)
    image: Image.Image = Image.open(path)
    if recipe == "card":
        image.draft("L", image.size)
        image = image.filter(blur).resize((512, 512), lanczos)
    elif recipe == "dataset":
        image = ImageOps.fit(image, (224, 224), lanczos)
    elif recipe == "thumbs":
        image.thumbnail((512, 512), lanczos)
        image = ImageOps.exif_transpose(image)
    else:
        image = image.filter(blur)
    image.save(os.path.join(out, os.path.basename(path)), quality=85, compress_level=1)


def opencv(recipe: str, out: str, path: str) -> None:
    import cv2

    cv2.setNumThreads(1)
    flags = {"card": cv2.IMREAD_GRAYSCALE, "thumbs": cv2.IMREAD_REDUCED_COLOR_4}
    image = cv2.imread(path, flags.get(recipe, cv2.IMREAD_COLOR))
    if image is None:
        raise OSError(f"OpenCV cannot read {path}")
    height, width = image.shape[:2]
    area = partial(cv2.resize, interpolation=cv2.INTER_AREA)  # its only antialiased filter
    if recipe == "card":
        image = area(cv2.GaussianBlur(image, (5, 5), 1.5), (512, 512))
    elif recipe == "dataset":
        side = min(width, height)
        top, left = (height - side) // 2, (width - side) // 2
        image = area(image[top : top + side, left : left + side], (224, 224))
    elif recipe == "thumbs":
        scale = 512 / max(width, height)
        image = area(image, (round(width * scale), round(height * scale)))
    else:
        image = cv2.GaussianBlur(image, (5, 5), 1.5)
    options = [] if recipe == "png" else [cv2.IMWRITE_JPEG_QUALITY, 85]
    cv2.imwrite(os.path.join(out, os.path.basename(path)), image, options)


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
