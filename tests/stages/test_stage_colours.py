"""The stages that work on one pixel at a time, with overlays and the ray tracer."""

import hashlib

import cv2
import numpy as np
import pytest
from harness import imgkiln, picture, pixels
from PIL import Image, ImageOps
from stage_tools import (
    FILTERS,
    assert_close,
    check,
    colours_of,
    from_samples,
    pictures,
    samples_of,
    save_oriented,
    through,
    through_one,
    with_alpha_of,
)

RAMP = from_samples(np.arange(256).reshape(16, 16))


def every_layout():
    return [RAMP, *pictures((1, 2, 3, 4), [(1, 1), (37, 29)])]


def gray_of(image):
    return np.asarray(image.convert("L"))


def test_gray_and_rgb_equal_pillow():
    check("gray", lambda image: with_alpha_of(image, gray_of(image)), every_layout())
    check("rgb", lambda image: with_alpha_of(image, image.convert("RGB")), every_layout())


@pytest.mark.parametrize(
    ("stage", "colour"),
    [("flatten", [255]), ("flatten:black", [0]), ("flatten:#ff8001", [255, 128, 1])],
)
def test_flatten(stage, colour):
    def flattened(image):
        if "A" not in image.mode:
            return image
        samples = samples_of(image)
        alpha = samples[..., -1:] / 255
        return np.rint(colours_of(samples) * alpha + colour * (1 - alpha))

    check(stage, flattened, every_layout())


@pytest.mark.parametrize(
    ("stage", "curve"),
    [
        ("invert", lambda v: 255 - v),
        ("brightness:1.3", lambda v: 1.3 * v),
        ("brightness:0", lambda v: 0 * v),
        ("contrast:1.7", lambda v: 128 + 1.7 * (v - 128)),
        ("contrast:0.25", lambda v: 128 + 0.25 * (v - 128)),
        ("gamma:2.2", lambda v: 255 * (v / 255) ** (1 / 2.2)),
        ("gamma:0.5", lambda v: 255 * (v / 255) ** 2),
    ],
)
def test_tone_curves_leave_alpha_alone(stage, curve):
    def mapped(image):
        levels = np.floor(curve(colours_of(samples_of(image))) + 0.5)
        return with_alpha_of(image, np.clip(levels, 0, 255))

    check(stage, mapped, every_layout())


@pytest.mark.parametrize("factor", [0, 0.4, 2.5, 100])
def test_saturation_scales_the_distance_from_luma(factor):
    def saturated(image):
        colours = colours_of(samples_of(image.convert("RGB")))
        luma = (colours @ [0.299, 0.587, 0.114])[..., None]
        return with_alpha_of(image, np.clip(np.rint(luma + factor * (colours - luma)), 0, 255))

    stage = f"saturation:{factor}"
    check(stage, saturated, pictures((3, 4)), tolerance=1)
    check(stage, lambda image: image, [RAMP, RAMP.convert("RGB"), picture(9, 9, 2)])


@pytest.mark.parametrize("percent", [0, 1, 12.5])
def test_normalize_stretches_all_colours_alike(percent):
    def stretched(image):
        colours = colours_of(samples_of(image))
        shown = samples_of(image.convert("RGBA"))[..., 3] > 0
        levels = np.sort(colours[shown], axis=None)
        cut = int(len(levels) * percent / 100)
        low, high = levels[cut], levels[-1 - cut]
        if low < high:
            colours = np.floor((np.clip(colours, low, high) - low) * 255 / (high - low) + 0.5)
        return with_alpha_of(image, colours)

    check(f"normalize:{percent}", stretched, every_layout())


@pytest.mark.parametrize("level", [0, 127, 255, "otsu"])
def test_threshold_equals_opencv(level):
    def split(image):
        fixed, method = (0, cv2.THRESH_OTSU) if level == "otsu" else (level, cv2.THRESH_BINARY)
        return with_alpha_of(image, cv2.threshold(gray_of(image), fixed, 255, method)[1])

    images = pictures(sizes=[(17, 16), (67, 45)]) if level == "otsu" else every_layout()
    check(f"threshold:{level}", split, images)


@pytest.mark.parametrize(("keys", "size", "offset"), [("", 31, 10), (",size=5,offset=-3", 5, -3)])
def test_adaptive_threshold_follows_the_local_mean(keys, size, offset):
    def split(image):
        mean = np.rint(cv2.blur(gray_of(image).astype(float), (size, size)))
        return 255 * (gray_of(image) > mean - offset)

    check(f"threshold:adaptive{keys}", split, pictures())


@pytest.mark.parametrize(
    ("stage", "stops"),
    [
        ("colormap", [(0, 0, 0), (255, 0, 0), (255, 255, 0), (255, 255, 255)]),
        ("colormap:hue", [(0, 0, 255), (0, 255, 255), (0, 255, 0), (255, 255, 0), (255, 0, 0)]),
    ],
)
def test_colormap_runs_through_its_colours(stage, stops):
    def coloured(image):
        levels = np.linspace(0, 255, len(stops))
        planes = [np.interp(gray_of(image), levels, channel) for channel in np.transpose(stops)]
        return with_alpha_of(image, np.rint(np.dstack(planes)))

    check(stage, coloured, every_layout())


def composited(image, top, corner):
    layer = Image.new("RGBA", image.size)
    layer.paste(top.convert("RGBA"), corner)
    mode = ("RGB" if "RGB" in image.mode + top.mode else "L") + ("A" if "A" in image.mode else "")
    return Image.alpha_composite(image.convert("RGBA"), layer).convert(mode)


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_overlay_is_within_1_of_pillow(channels):
    top = picture(12, 10, channels, seed=8)
    top.save("top.png")

    def laid(image):
        return composited(image, top, (image.width - 12, image.height - 10))

    check("overlay:top.png", laid, pictures((1, 2, 3, 4)), tolerance=1)


@pytest.mark.parametrize(
    ("gravity", "corner"),
    {
        "northwest": (3, 3),
        "north": (14, 3),
        "northeast": (26, 3),
        "west": (3, 10),
        "center": (14, 10),
        "east": (26, 10),
        "southwest": (3, 17),
        "south": (14, 17),
        "southeast": (26, 17),
    }.items(),
)
def test_overlay_gravity_margin_and_opacity(gravity, corner):
    top = picture(12, 10, 4, seed=8)
    top.save("top.png")
    top.putalpha(top.getchannel("A").point(lambda alpha: round(alpha * 0.4)))
    stage = f"overlay:top.png,{gravity},margin=3,opacity=0.4"
    check(stage, lambda image: composited(image, top, corner), [picture(41, 30)], tolerance=1)


def test_overlay_width_follows_each_picture():
    top = picture(30, 20, 3, seed=8)
    top.save("top.png")

    def laid(image):
        width = max(round(image.width / 4), 1)
        scaled = top.resize((width, max(round(width * 2 / 3), 1)), FILTERS["lanczos"])
        scaled.putalpha(128)
        return composited(image, scaled, (0, 0))

    images = pictures(sizes=[(1, 1), (40, 30), (40, 3), (200, 50)])
    check("overlay:top.png,northwest,width=25%,opacity=0.5", laid, images, tolerance=1)


@pytest.mark.parametrize(
    ("gravity", "corner"),
    [("northwest", (3, 3)), ("center", (-60, -66)), ("southeast", (-123, -135))],
)
def test_a_scaled_overlay_that_overhangs_shows_the_right_part(gravity, corner):
    top = picture(90, 70, 3, seed=8).convert("RGBA")
    top.save("top.png")
    scaled = from_samples(through_one("resize:180x140", top))
    stage = f"overlay:top.png,{gravity},margin=3,width=300%"
    check(stage, lambda image: composited(image, scaled, corner), [picture(60, 8)])


def test_only_what_shows_of_an_overlay_is_scaled():
    """All of it would take 400 GB."""
    Image.new("RGB", (50, 50), "red").save("top.png")
    image = picture(32000, 2)
    (got,) = through("overlay:top.png,center,width=1000%", [image], "--max-pixels", "200G")
    assert (got == (255, 0, 0)).all()


def test_a_colourless_overlay_leaves_gray_pictures_gray():
    top = picture(5, 5, 2)
    top.convert("RGBA").save("top.png")
    stage = "overlay:top.png,northwest"
    check(stage, lambda image: composited(image, top, (0, 0)), pictures(), tolerance=1)


def test_an_overlay_is_turned_upright():
    save_oriented(picture(16, 9), "top.jpg", 6)
    with Image.open("top.jpg") as stored:
        upright = ImageOps.exif_transpose(stored)
    assert_close(through_one("overlay:top.jpg", picture(9, 16, seed=4)), upright)


def test_an_overlay_that_cannot_be_seen_changes_nothing():
    picture(5, 5, 4).save("top.png")
    for keys in ("opacity=0", "margin=1000000"):
        check(f"overlay:top.png,{keys}", lambda image: image, pictures((3, 4)))


def spheres(values):
    imgkiln("-o", "spheres.png", f"spheres:{values}")
    return pixels("spheres.png")


def test_spheres_draws_the_same_picture_everywhere():
    digest = hashlib.sha256(spheres("96x64").tobytes()).hexdigest()
    assert digest[:16] == "9efd6b96cbca7afc"


def test_spheres_follows_its_count_and_seed():
    drawn = [
        spheres(values) for values in ("48x32", "48x32,3", "48x32,16,2", "48x32,128,2147483647")
    ]
    assert len({image.tobytes() for image in drawn}) == len(drawn)
    assert all(len(np.unique(image.reshape(-1, 3), axis=0)) > 500 for image in drawn)


@pytest.mark.parametrize(("width", "height"), [(1, 1), (1, 300), (300, 1)])
def test_spheres_takes_any_size(width, height):
    assert spheres(f"{width}x{height}").shape == (height, width, 3)
