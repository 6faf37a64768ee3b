"""The stages that mix neighbours, against OpenCV or their formulas."""

import cv2
import numpy as np
import pytest
from harness import picture
from PIL import Image
from stage_tools import (
    assert_close,
    check,
    from_samples,
    pictures,
    samples_of,
    through,
    through_one,
    with_alpha_of,
)

REFLECT, CLAMP = cv2.BORDER_REFLECT_101, cv2.BORDER_REPLICATE


def gaussian(image, size, sigma, border=REFLECT):
    return cv2.GaussianBlur(np.asarray(image), size, sigma, sigmaY=sigma, borderType=border)


@pytest.mark.parametrize(
    ("values", "size", "sigma", "border"),
    [
        *((f"{n}", (n, n), 0, REFLECT) for n in (1, 3, 5, 7, 9, 11, 63, 255)),
        ("5,1.5", (5, 5), 1.5, REFLECT),
        ("31,0.8", (31, 31), 0.8, REFLECT),
        ("255,80", (255, 255), 80, REFLECT),
        ("sigma=3", (0, 0), 3, REFLECT),
        ("sigma=0.75", (0, 0), 0.75, REFLECT),
        ("sigma=42", (0, 0), 42, REFLECT),
        ("9,2,axis=x", (9, 1), 2, REFLECT),
        ("9,2,axis=y,border=clamp", (1, 9), 2, CLAMP),
        ("21,border=clamp", (21, 21), 0, CLAMP),
    ],
)
def test_blur_equals_opencv(values, size, sigma, border):
    check(f"blur:{values}", lambda image: gaussian(image, size, sigma, border), pictures())


@pytest.mark.parametrize(
    ("values", "size", "border"),
    [
        *((f"{n}", (n, n), REFLECT) for n in (1, 3, 25, 255)),
        ("7,axis=x", (7, 1), REFLECT),
        ("7,axis=y,border=clamp", (1, 7), CLAMP),
    ],
)
def test_box_equals_opencv(values, size, border):
    def mean(image):
        return cv2.blur(np.asarray(image), size, borderType=border)

    check(f"box:{values}", mean, pictures())


@pytest.mark.parametrize("size", [3, 5, 7, 15])
def test_median_equals_opencv(size):
    check(f"median:{size}", lambda image: cv2.medianBlur(np.asarray(image), size), pictures())


@pytest.mark.parametrize(
    ("stage", "amount", "sigma"),
    [("sharpen", 1, 1), ("sharpen:0.5", 0.5, 1), ("sharpen:3,2.5", 3, 2.5), ("sharpen:0", 0, 1)],
)
def test_sharpen_adds_the_difference_from_a_blur(stage, amount, sigma):
    def unsharp(image):
        detail = samples_of(image) - samples_of(gaussian(image, (0, 0), sigma))
        return np.clip(np.floor(samples_of(image) + amount * detail + 0.5), 0, 255)

    check(stage, unsharp, pictures())


def test_sobel_is_the_length_of_opencvs_gradient():
    def length(image):
        gray = np.asarray(image.convert("L"))
        across, down = (cv2.Sobel(gray, cv2.CV_64F, *order) for order in ((1, 0), (0, 1)))
        return np.minimum(np.rint(np.hypot(across, down)), 255)

    check("sobel", length, pictures())


LARGEST_MATRIX = np.random.default_rng(1).integers(-3, 9, (15, 15)).tolist()


@pytest.mark.parametrize(
    ("matrix", "keys", "divisor", "offset"),
    [
        ([[1, 2, 1], [2, 4, 2], [1, 2, 1]], "", 16, 0),
        ([[1, 0, 0, 0, 0]], "", 1, 0),
        ([[0], [0], [3]], ",divisor=4", 4, 0),
        ([[-1, 0, 1], [-2, 0, 2], [-1, 0, 1]], ",offset=128", 1, 128),
        ([[0.1, 0.2, -0.3]], ",offset=99.5", 1, 99.5),
        ([[-1, -1, -1]], "", -3, 0),
        ([[1]], ",divisor=-1,offset=255", -1, 255),
        ([[1, 2, 1], [2, 4, 2], [1, 2, 1]], ",20,7", 20, 7),
        ([[-9000, 9001, 0]], "", 1, 0),
        ([[1] * 15] * 15, "", 225, 0),
        (LARGEST_MATRIX, "", np.sum(LARGEST_MATRIX), 0),
    ],
)
def test_convolve_is_within_1_of_opencv(matrix, keys, divisor, offset):
    def filtered(image):
        kernel = np.array(matrix) / divisor
        result = cv2.filter2D(np.asarray(image).astype(float), -1, kernel, delta=offset)
        return np.clip(np.rint(result), 0, 255)

    text = ";".join(" ".join(map(str, row)) for row in matrix)
    check(f"convolve:{text}{keys}", filtered, pictures(), tolerance=1)


@pytest.mark.parametrize(
    ("values", "steps", "rate", "hold"),
    [
        ("1", 1, 0.25, 256),
        ("9,0.1", 9, 0.1, 256),
        ("300", 300, 0.25, 256),
        ("500,0.0005", 500, 0.0005, 256),
        ("2000,0.0001", 2000, 0.0001, 256),
        ("40,hold=170", 40, 0.25, 170),
        ("5,hold=0", 5, 0.25, 0),
    ],
)
def test_diffuse_is_within_1_of_the_formula(values, steps, rate, hold):
    def diffused(image):
        heat = samples_of(image).astype(float)
        free = heat < hold
        for _ in range(steps):
            wide = np.pad(heat, ((1, 1), (1, 1), (0, 0)), mode="edge")
            around = wide[:-2, 1:-1] + wide[2:, 1:-1] + wide[1:-1, :-2] + wide[1:-1, 2:]
            heat += free * rate * (around - 4 * heat)
        return np.rint(heat)

    check(f"diffuse:{values}", diffused, pictures(sizes=[(1, 1), (9, 1), (23, 18)]), tolerance=1)


AVERAGES = [
    "blur:7,2",
    "blur:31,axis=y,border=clamp",
    "box:5",
    "convolve:1 1 1;1 3 1;1 1 1",
    "resize:19x23",
    "resize:90x70,bicubic",
    "fit:9x9,bilinear",
    "cover:20x20,box",
    "short:7",
]
OTHER_FILTERS = ["median:5", "sharpen:2", "convolve:0 -1 0;-1 5 -1;0 -1 0", "diffuse:12"]
GRAY_FILTERS = ["sobel", "threshold:adaptive,size=7", "threshold:otsu"]


@pytest.mark.parametrize("stage", [*AVERAGES, *OTHER_FILTERS])
def test_a_flat_picture_stays_flat(stage):
    colours = [(77,), (255,), (77, 3), (1, 128), (255, 0, 131), (254, 1, 99, 1), (9, 99, 199, 255)]
    modes = ["L", "LA", "RGB", "RGBA"]
    flats = [(colour, size) for colour in colours for size in ((1, 1), (2, 41), (37, 29))]
    images = [Image.new(modes[len(colour) - 1], size, colour) for colour, size in flats]
    for (colour, size), got in zip(flats, through(stage, images), strict=True):
        assert (got == colour).all(), (colour, size)


@pytest.mark.parametrize("stage", [*AVERAGES, *OTHER_FILTERS, *GRAY_FILTERS, "normalize:1"])
def test_opaque_alpha_changes_nothing(stage):
    plain = pictures(sizes=[(3, 2), (37, 29)])
    opaque = [image.convert(image.mode + "A") for image in plain]
    tolerance = 1 if stage in AVERAGES else 0
    for image, got, want in zip(plain, through(stage, opaque), through(stage, plain), strict=True):
        assert (got[..., -1] == 255).all()
        assert_close(got[..., :-1], want, tolerance, image)


def disc_alpha(level):
    y, x = np.mgrid[:40, :48]
    return np.where(np.hypot(x - 22, y - 19) < 13, level, 0)


@pytest.mark.parametrize(
    "stage", [*AVERAGES, *OTHER_FILTERS, *GRAY_FILTERS, "normalize", "rotate:17", "flatten"]
)
@pytest.mark.parametrize("channels", [1, 3])
def test_hidden_colour_never_shows(stage, channels):
    alpha = disc_alpha(samples_of(picture(48, 40, 1))[..., 0])
    shown = samples_of(picture(48, 40, channels, seed=2))
    twins = [np.dstack([np.where(alpha[..., None], shown, hidden), alpha]) for hidden in (0, 255)]
    dark, light = through(stage, [from_samples(twin) for twin in twins])
    visible = dark[..., -1] > 0 if stage != "flatten" else np.full(alpha.shape, True)
    assert visible.any()
    assert (dark[..., -1] == light[..., -1]).all()
    assert (dark[visible] == light[visible]).all()


@pytest.mark.parametrize("stage", [*AVERAGES, *OTHER_FILTERS, "rotate:17,transparent"])
def test_a_disc_on_transparent_black_keeps_its_colour(stage):
    discs = [([255, 255, 255], 255), ([200, 17, 90], 3), ([255], 255), ([131], 2)]
    images = [
        from_samples(np.dstack([(disc_alpha(1)[..., None] * colour), disc_alpha(alpha)]))
        for colour, alpha in discs
    ]
    for (colour, _), got in zip(discs, through(stage, images), strict=True):
        visible = got[got[..., -1] > 0]
        assert len(visible) > 0
        assert (visible[:, :-1] == colour).all()


@pytest.mark.parametrize("stage", ["sharpen", "sobel", "diffuse:3", "convolve:-1 3 -1"])
def test_alpha_stays(stage):
    image = picture(30, 20, 4)
    got = through_one(stage, image)
    assert_close(got, with_alpha_of(image, got[..., :-1]))
