"""Pages of made-up text, and how far imgkiln has turned one."""

import math

import numpy as np
from PIL import Image


def text_page(width=480, height=360, seed=0):
    """Level lines of words, whose letters are random strokes, in black on white."""
    rng = np.random.default_rng(seed)
    page = np.full((height, width), 255, np.uint8)
    for top in range(40, height - 50, 18):
        strokes = rng.random((3, (width - 80) // 2)) < 0.45
        strokes[:, rng.random(strokes.shape[1]) < 0.12] = False
        ink = strokes.repeat(3, axis=0).repeat(2, axis=1)
        page[top : top + 9, 40 : 40 + ink.shape[1]][ink] = 0
    return Image.fromarray(page)


def crooked(page, degrees, fill="white"):
    """Turned clockwise."""
    return page.rotate(-degrees, Image.BILINEAR, fillcolor=fill)


def turn_of(entry):
    """The degrees by which a line of the log says that its picture was turned clockwise."""
    a, _, _, d, _, _ = entry["transform"]
    return math.degrees(math.atan2(d, a))
