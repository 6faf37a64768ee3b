"""TIFFs of every layout give their samples, and those that cannot fail with their cause."""

import itertools
import struct
import zlib

import numpy as np
import pytest
import tiff_files as t
from harness import encoded, opened, picture, pixels
from jpeg_files import cmyk_profile, patched, wide_profile
from metadata_runs import copied, replaced_only_by_force
from PIL import Image, ImageCms, ImageOps
from reading import assert_read_as, assert_refused, convert_all, zero_tail
from tiff_files import Page, tiff

PHOTO = picture(45, 37)
BILEVEL = picture(301, 60, 1).convert("1")
LAYOUTS = {
    "strips": ({}, {}),
    "one-strip": ({"block": 1000, "deflate": True}, {"order": ">"}),
    "tiles": ({"block": (16, 16)}, {"big": True}),
    "planes": ({"planes": True}, {"order": ">", "big": True}),
    "tiled-planes": ({"block": (32, 16), "planes": True, "deflate": True}, {"order": ">"}),
}


def noise(count, depth=8, width=45):
    return np.random.default_rng(count).integers(0, 1 << depth, (37, width, count), np.uint32)


def scaled(samples, depth):
    return np.rint(samples / ((1 << depth) - 1) * 255)


def plain_cmyk(inks):
    image = Image.frombytes("CMYK", inks.shape[1::-1], inks.astype(np.uint8).tobytes())
    return np.asarray(image.convert("RGB"))


def kinds_of_sample():
    """Yields a name, the samples, their depth and tags, and the picture that they stand for."""
    for depth in (1, 2, 4, 8, 12, 16):
        gray = noise(1, depth)
        yield f"gray{depth}", gray, depth, {}, scaled(gray, depth)
        tags = {t.PHOTOMETRIC: [t.WHITE_IS_ZERO]}
        yield f"negative{depth}", gray, depth, tags, 255 - scaled(gray, depth)
    for depth in (1, 4, 8):
        colours, indices = noise(3, 8, 256)[0, : 1 << depth], noise(1, depth)
        tags = {t.PHOTOMETRIC: [t.INDEXED], t.PALETTE: list(colours.T.ravel() * 257)}
        yield f"palette{depth}", indices, depth, tags, colours[indices[..., 0]]
    pairs, tags = noise(2), tags | {t.EXTRA_SAMPLES: [t.ALPHA]}
    yield "palette-alpha", pairs, 8, tags, np.dstack([colours[pairs[..., 0]], pairs[..., 1]])
    for depth in (8, 16):
        for count in (2, 3, 4):
            samples = noise(count, depth, width=300)
            tags = {} if count == 3 else {t.EXTRA_SAMPLES: [t.ALPHA]}
            yield f"{count}x{depth}", samples, depth, tags, scaled(samples, depth)
        five, tags = noise(5, depth), {t.PHOTOMETRIC: [t.CMYK]}
        rgb = plain_cmyk(scaled(five[..., :4], depth))
        yield f"cmyk{depth}", five[..., :4], depth, tags, rgb
        rgba = np.dstack([rgb, scaled(five[..., 4], depth)])
        yield f"cmyka{depth}", five, depth, tags | {t.EXTRA_SAMPLES: [t.ALPHA]}, rgba
    five = noise(5)
    yield "untagged-alpha", five[..., :4], 8, {}, five[..., :4]
    yield "spare", five[..., :4], 8, {t.EXTRA_SAMPLES: [t.UNSPECIFIED]}, five[..., :3]
    tags = {t.EXTRA_SAMPLES: [t.UNSPECIFIED, t.ALPHA]}
    yield "spare-then-alpha", five, 8, tags, five[..., [0, 1, 2, 4]]
    real = (noise(3).astype(np.float32) * 2 - 100) / 255
    yield "float", real, 32, {t.SAMPLE_FORMAT: [3] * 3}, np.rint(real.clip(0, 1) * 255)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_kind_of_sample_in_every_layout(layout):
    storage, container = LAYOUTS[layout]
    cases = {
        name: (tiff(Page(samples, tags, depth, **storage), **container), expected)
        for name, samples, depth, tags, expected in kinds_of_sample()
    }
    log = assert_read_as(cases)
    assert log["3x16"]["warnings"] == ["16-bit samples scaled to 8 bits"]
    assert "floating-point" in log["float"]["warnings"][0]
    assert "extra channels" in log["spare"]["warnings"][0]
    assert not log["4x8"]["warnings"]


def test_every_compression_gives_pillows_pixels(backend):
    codings = ["packbits", "tiff_lzw", "tiff_adobe_deflate", "jpeg"]
    files = {coding: encoded(PHOTO, "TIFF", compression=coding) for coding in codings}
    files["ycbcr-jpeg"] = encoded(PHOTO.convert("YCbCr"), "TIFF", compression="jpeg")
    for coding in ["group3", "group4", "tiff_ccitt"]:
        files[coding] = encoded(BILEVEL, "TIFF", compression=coding)
    modes = {name: "L" if opened(data).mode == "1" else "RGB" for name, data in files.items()}
    cases = {name: (data, opened(data).convert(modes[name])) for name, data in files.items()}
    assert_read_as(cases, backend)


def test_ycbcr_that_is_not_jpeg_is_converted_and_turned_once():
    tags = {t.PHOTOMETRIC: [t.YCBCR], 530: [1, 1], t.ORIENTATION: [3]}
    samples = np.asarray(PHOTO.convert("YCbCr"))
    files = {name: tiff(Page(samples, tags, **LAYOUTS[name][0])) for name in LAYOUTS}
    convert_all(files)
    for name in files:
        assert np.abs(pixels(f"out/{name}.png")[::-1, ::-1] - np.int16(PHOTO)).max() <= 3, name


@pytest.mark.parametrize("depth", [8, 16])
def test_premultiplied_alpha_is_undone(depth):
    full, straight = (1 << depth) - 1, noise(4, depth)
    stored = np.dstack([straight[..., :3] * straight[..., 3:] // full, straight[..., 3]])
    convert_all({"a": tiff(Page(stored, {t.EXTRA_SAMPLES: [t.PREMULTIPLIED]}, depth))})
    colours = stored[..., :3] / np.maximum(stored[..., 3:], 1) * 255
    assert (
        np.abs(pixels("out/a.png") - np.dstack([colours, stored[..., 3] / full * 255])).max() < 0.51
    )


def test_every_orientation_comes_out_upright():
    cases = {}
    for orientation in range(1, 9):
        image = PHOTO.copy()
        image.getexif()[t.ORIENTATION] = orientation
        image.info["exif"] = image.getexif().tobytes()
        page = Page(np.asarray(PHOTO), {t.ORIENTATION: [orientation]})
        cases[str(orientation)] = (tiff(page), ImageOps.exif_transpose(image))
    assert_read_as(cases)


def test_the_profile_and_the_density_cross_to_png():
    tags = {t.PROFILE: wide_profile(), t.ORIENTATION: [6], t.UNIT: [3]}
    tags |= {t.X_RESOLUTION: 118.11, t.Y_RESOLUTION: 59.06}
    info = opened(copied(tiff(Page(noise(3), tags)), to="png")[0]).info
    assert info["icc_profile"] == wide_profile()
    assert info["dpi"] == pytest.approx((150, 300), abs=0.02)


def test_cmyk_goes_through_its_profile(tmp_path):
    inks = Image.frombytes("CMYK", (45, 37), noise(4).astype(np.uint8).tobytes())
    out = opened(copied(encoded(inks, "TIFF", icc_profile=cmyk_profile()), to="png")[0])
    (tmp_path / "inks.icc").write_bytes(cmyk_profile())
    srgb = ImageCms.createProfile("sRGB")
    expected = ImageCms.profileToProfile(inks, "inks.icc", srgb, outputMode="RGB")
    assert np.abs(np.int16(out) - np.int16(expected)).max() <= 1 and "icc_profile" not in out.info


def spoilt(data):
    """Pillow's files have their pixels first."""
    return patched(data, 200, bytes(200))


def in_a_circle(data):
    link_at = 10 + 12 * struct.unpack_from("<H", data, 8)[0]
    return patched(data, link_at, struct.pack("<I", 8))


def with_tags(tags, count=3, depth=8):
    return tiff(Page(noise(count), tags, depth))


def around(data, samples, tags):
    """A page of one strip, which holds `data` in place of its samples."""
    page = Page(samples, tags | {t.STRIP_SIZES: [len(data)]}, block=len(samples))
    return tiff(page)[: -samples.size] + data


def test_deflated_strips_with_a_predictor_or_padding():
    cases = {}
    for count, depth, order in itertools.product((1, 2, 3, 4), (8, 16, 32), "<>"):
        samples = noise(count, 8) * ((2**depth - 1) // 255)
        steps = np.diff(samples.astype(np.int64), axis=1, prepend=0).astype(np.uint32)
        for name, (layout, _) in LAYOUTS.items():
            if "tile" not in name:
                page = Page(steps, {t.PREDICTOR: [2]}, depth, **layout | {"deflate": True})
                cases[f"{name}-{count}-{depth}-{ord(order)}"] = (
                    tiff(page, order=order),
                    noise(count),
                )
    flat = np.full((37, 45), 200, np.uint8)
    tags = {t.COMPRESSION: [t.DEFLATE], t.ROWS_PER_STRIP: [64]}
    cases["padded"] = around(zlib.compress(bytes([200]) * 64 * 45), flat, tags), flat
    assert_read_as(cases)


GRAY = np.asarray(PHOTO.convert("L"))
TOO_LONG = zlib.compress(GRAY.tobytes() + bytes(9))[:-4] + b"junk"
LOW_JPEG = encoded(Image.fromarray(GRAY[:16]), "JPEG")
DEFLATED = tiff(Page(noise(3), deflate=True))
DAMAGED = {
    "cut": (with_tags({})[:-1], "truncated TIFF"),
    "cut-tiles": (tiff(Page(noise(3), block=(16, 16)))[:-500], "truncated TIFF"),
    "zeros": (zero_tail(DEFLATED), "damaged TIFF"),
    "deflate-too-long": (around(TOO_LONG, GRAY, {t.COMPRESSION: [t.DEFLATE]}), "corrupt"),
    "jpeg-too-low": (around(LOW_JPEG, GRAY, {t.COMPRESSION: [t.JPEG]}), "damaged TIFF"),
    "cut-page": (tiff(Page(noise(3)), Page(noise(3)))[:-1], "page 2: truncated TIFF"),
    "cut-list": (tiff(Page(noise(3)), Page(noise(3)))[: -noise(3).size - 30], "page 2: truncated"),
    "lzw": (spoilt(encoded(PHOTO, "TIFF", compression="tiff_lzw")), "damaged TIFF"),
    "g3": (spoilt(encoded(BILEVEL, "TIFF", compression="group3")), "damaged TIFF"),
    "g4": (spoilt(encoded(BILEVEL, "TIFF", compression="group4")), "damaged TIFF"),
    "jpeg": (patched(encoded(PHOTO, "TIFF", compression="jpeg"), 300, b"\xff\xd9"), "damaged TIFF"),
    "ycbcr": (with_tags({t.PHOTOMETRIC: [t.YCBCR], 530: [1, 1]})[:-500], "damaged TIFF"),
    "circle": (in_a_circle(DEFLATED), "circle"),
}
UNREADABLE = {
    "signature": (b"II*\0", "truncated TIFF"),
    "no-directory": (encoded(PHOTO, "TIFF", compression="tiff_lzw")[:-400], "truncated TIFF"),
    "zero-directory": (zero_tail(encoded(PHOTO, "TIFF", compression="tiff_lzw")), "damaged TIFF"),
    "no-palette": (encoded(PHOTO.quantize(), "TIFF", compression="packbits")[:-9], "no palette"),
    "no-width": (with_tags({t.WIDTH: [0]}), "damaged TIFF"),
    "huge": (with_tags({t.WIDTH: [100000], t.HEIGHT: [100000]}), "100000x100000 is over the limit"),
    "signed": (with_tags({t.SAMPLE_FORMAT: [2]}, 1, 16), "signed"),
    "half": (with_tags({t.SAMPLE_FORMAT: [3]}, 1, 16), "16-bit floating-point"),
    "lab": (with_tags({t.PHOTOMETRIC: [t.LAB]}), "Lab"),
    "too-few": (with_tags({t.PHOTOMETRIC: [t.CMYK]}), "too few samples"),
    "jpeg-2000": (with_tags({t.COMPRESSION: [34712]}), "compression 34712"),
    "dng": (with_tags({50706: b"\1\4\0\0"}), "camera raw"),
    "canon": (b"II*\0\x10\0\0\0CR\2\0", "Canon raw"),
}


def test_bad_files_fail_with_their_cause_whatever_part_is_wanted():
    assert_refused(DAMAGED | UNREADABLE)


def test_allow_truncated_gives_what_there_is():
    assert_refused(UNREADABLE, "--allow-truncated")
    log = convert_all({name: data for name, (data, _) in DAMAGED.items()}, "--allow-truncated")
    for name, (_, cause) in DAMAGED.items():
        assert cause in log[name]["warnings"][0]
    assert np.array_equal(pixels("out/zeros.png")[:14], noise(3)[:14])
    assert not pixels("out/zeros.png")[-7:].any()


def test_a_last_page_that_overstates_its_size_is_not_cut():
    last = Page(noise(3), {t.STRIP_SIZES: [60000]}, block=37)
    assert_read_as({"a": (tiff(Page(noise(3)), last), noise(3))})


def test_tiles_count_against_the_budget():
    tiles = Page(noise(3), {t.TILE_WIDTH: [8192], t.TILE_HEIGHT: [8192]}, block=(48, 48))
    assert_refused({"a": (tiff(tiles), "--max-memory")}, "--max-memory", "64M")


@pytest.mark.parametrize(
    ("data", "loss"),
    [
        (with_tags({}, depth=16), "16-bit depth"),
        (with_tags({t.EXTRA_SAMPLES: [t.UNSPECIFIED]}, 4), "extra channels"),
        (with_tags({37724: b"Adobe Photoshop Document Data Block"}), "Photoshop layers"),
        (with_tags({34735: [1, 1, 0, 0]}), "GeoTIFF position"),
        (tiff(Page(noise(3)), Page(noise(1, 1), {t.KIND: [t.MASK]}, 1)), "transparency masks"),
    ],
)
def test_in_place_loses_nothing_in_silence(data, loss):
    replaced_only_by_force(data, loss)
