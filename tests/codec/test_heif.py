"""Reading AVIF and HEIC, which share a container."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from colour_tools import P3, as_srgb, srgb_light
from harness import imgkiln, opened, picture
from heif_files import (
    avifenc,
    box,
    coded,
    crop_box,
    exif_item,
    grid_item,
    heif,
    mirror_box,
    nclx_box,
    profile_box,
    size_box,
    turn_box,
    xmp_item,
)
from jpeg_files import CAMERA_XMP, LATITUDE_BYTES, camera_exif, wide_profile
from metadata_runs import copied, replaced_only_by_force
from PIL import Image
from reading import assert_refused, convert_all, difference, zero_tail

SIZE = (96, 64)
PHOTO, GRAY = picture(*SIZE), picture(*SIZE, 1, seed=1)
ROUNDING = 4  # on the way to YCbCr and back
GAIN_MAP = b"urn:com:apple:photo:2020:aux:hdrgainmap"


@pytest.fixture(params=["avif", "heic"])
def kind(request):
    return request.param


def test_colour_gray_and_alpha_come_out_as_they_were_coded(kind, backend):
    alpha = coded(kind, GRAY).as_auxiliary()
    files = {
        "rgb": heif(coded(kind, PHOTO)),
        "gray": heif(coded(kind, GRAY)),
        "rgba": heif(coded(kind, PHOTO), alpha),
        "gray-alpha": heif(coded(kind, GRAY), alpha),
    }
    log = convert_all(files, pipeline="flip|crop:40x30+8+6", backend=backend)
    expected = [PHOTO, GRAY, np.dstack([PHOTO, GRAY]), np.dstack([GRAY, GRAY])]
    for name, image in zip(files, expected, strict=True):
        error = difference(log[name]["pixels"], np.asarray(image)[::-1][6:36, 8:48])
        assert error.max() <= (0 if "gray" in name else ROUNDING), name
        assert not log[name]["warnings"]


def test_more_than_8_bits_are_scaled_with_a_warning(kind):
    alpha = coded(kind, GRAY, 10).as_auxiliary()
    log = convert_all(
        {"rgba": heif(coded(kind, PHOTO, 10), alpha), "gray": heif(coded(kind, GRAY, 10))}
    )
    assert difference(log["rgba"]["pixels"], np.dstack([PHOTO, GRAY])).max() <= ROUNDING
    assert difference(log["gray"]["pixels"], GRAY).max() <= 1
    assert log["gray"]["warnings"] == ["10-bit samples scaled to 8 bits"]


def test_a_narrow_range_is_widened(kind):
    narrow = GRAY.point(lambda level: round(16 + level * 219 / 255))
    files = {
        "gray": [coded(kind, narrow)],
        "deep": [coded(kind, narrow, 10)],
        "rgb": [coded(kind, narrow.convert("RGB"))],
        "grid": [grid_item(*SIZE, 1, 1), coded(kind, narrow)],
    }
    declared = nclx_box(full_range=False)
    log = convert_all(
        {name: heif(*(it.plus(declared) for it in items)) for name, items in files.items()}
    )
    for name in log:
        shown = np.atleast_3d(log[name]["pixels"])[..., 0]
        assert difference(shown, GRAY).max() <= 2, name


def test_premultiplied_alpha_is_undone(kind):
    alpha = GRAY.point(lambda level: 128 + level // 2)
    stored = Image.merge("RGBA", [*PHOTO.split(), alpha]).convert("RGBa")
    colours = coded(kind, Image.merge("RGB", stored.split()[:3])).plus(prem=[2])
    log = convert_all({"a": heif(colours, coded(kind, alpha).as_auxiliary())})
    assert difference(log["a"]["pixels"], np.dstack([PHOTO, alpha])).max() <= 2 * ROUNDING


def test_a_grid_is_joined_and_cut_to_its_size(kind):
    tiles = [picture(*SIZE, seed=seed) for seed in (0, 2)]
    log = convert_all({"a": heif(grid_item(190, 64, 2, 1), *(coded(kind, tile) for tile in tiles))})
    assert difference(log["a"]["pixels"], np.hstack(tiles)[:, :190]).max() <= ROUNDING
    assert not log["a"]["warnings"]


def test_crop_turn_and_mirror_are_made_once_and_exif_has_no_say(kind):
    rgba = coded(kind, PHOTO), coded(kind, GRAY).as_auxiliary()
    stored = convert_all({"plain": heif(*rgba)})["plain"]["pixels"]
    cases = {
        "none": ([], stored),
        "turn-crop": (
            [turn_box(1), crop_box(SIZE[::-1], 4, 10, 30, 50)],
            np.rot90(stored)[10:60, 4:34],
        ),
    }
    for quarters in range(4):
        steps = [crop_box(SIZE, 10, 4, 50, 30), turn_box(quarters)]
        turned = np.rot90(stored[4:34, 10:60], quarters)
        cases[f"{quarters}"] = steps, turned
        for axis in (0, 1):
            cases[f"{quarters}-{axis}"] = [*steps, mirror_box(axis)], np.flip(turned, axis)
    files = {
        name: heif(*(item.plus(*steps) for item in rgba), exif_item(camera_exif(6)))
        for name, (steps, _) in cases.items()
    }
    log = convert_all(files, "--keep", "exif")
    for name, (_, expected) in cases.items():
        assert np.array_equal(log[name]["pixels"], expected), name
        assert Image.open(log[name]["output"]).getexif()[0x112] == 1


def test_no_orient_leaves_the_turn_to_the_kept_exif(kind):
    turned = coded(kind, PHOTO).plus(turn_box(1))
    for file in (heif(turned), heif(turned, exif_item(camera_exif(3)))):
        out = opened(copied(file, "--no-orient", "--keep", "exif")[0])
        assert (out.size, out.getexif()[0x112]) == (SIZE, 8)
    assert LATITUDE_BYTES not in out.info["exif"] and len(out.getexif()) > 1


def test_metadata_is_kept_when_asked_for(kind):
    profile = wide_profile()
    photo = coded(kind, PHOTO).plus(profile_box(profile), nclx_box(9, 1))
    file = heif(photo, exif_item(camera_exif()), xmp_item(CAMERA_XMP))
    bare, warnings = copied(file)
    assert opened(bare).info["icc_profile"] == profile and not warnings
    assert b"Exif" not in bare and b"xmpmeta" not in bare
    kept, warnings = copied(file, "--keep", "all")
    assert LATITUDE_BYTES in kept and b"xmpmeta" in kept and not warnings


def test_code_points_count_as_a_profile(kind):
    files = {"srgb": heif(coded(kind, PHOTO)), "p3": heif(coded(kind, PHOTO).plus(nclx_box(12)))}
    stored = convert_all(files)["srgb"]["pixels"]
    assert "icc_profile" in Image.open("out/p3.png").info
    assert "icc_profile" not in Image.open("out/srgb.png").info
    converted = convert_all(files, "--srgb")["p3"]["pixels"]
    assert difference(converted, np.round(as_srgb(stored, srgb_light, P3))).max() <= 2


@pytest.mark.parametrize("options", [[], ["--srgb"]])
def test_hdr_is_tone_mapped_with_a_warning(kind, options):
    files = {
        "PQ": heif(coded(kind, PHOTO, 10).plus(nclx_box(9, 16))),
        "HLG": heif(coded(kind, PHOTO, 10).plus(nclx_box(9, 18), profile_box(wide_profile()))),
    }
    for name, line in convert_all(files, *options).items():
        assert f"HDR ({name}) was tone-mapped" in line["warned"]


def test_other_pictures_in_the_file_are_told_of(kind):
    photo, gray = coded(kind, PHOTO), coded(kind, GRAY)
    files = {
        "thumbnail": heif(photo, gray.plus(thmb=[1])),
        "gain-map": heif(photo, gray.as_auxiliary(urn=GAIN_MAP)),
        "burst": heif(photo, gray),
        "motion": heif(photo) + box("mpvd", box("ftyp", b"mp42")),
    }
    log = convert_all(files)
    assert all(difference(line["pixels"], PHOTO).max() <= ROUNDING for line in log.values())
    assert [name for name in files if log[name]["warnings"]] == ["burst"]
    log = convert_all(files, "--keep", "all")
    assert not log["thumbnail"]["warnings"]
    assert "embedded pictures" in log["gain-map"]["warned"] and "video" in log["motion"]["warned"]


def test_an_animation_gives_its_first_picture():
    log = convert_all({"a": avifenc(PHOTO, frames=3)})
    assert difference(log["a"]["pixels"], PHOTO).max() <= ROUNDING
    assert "animated AVIF" in log["a"]["warned"]


def test_an_avif_is_not_replaced_at_a_loss():
    photo = coded("avif", PHOTO)
    gain_map = coded("avif", GRAY).as_auxiliary(urn=GAIN_MAP)
    replaced_only_by_force(heif(coded("avif", PHOTO, 10)), "bit depth")
    replaced_only_by_force(heif(photo.plus(nclx_box(9, 16))), "HDR")
    replaced_only_by_force(heif(photo, gain_map), "embedded pictures")
    replaced_only_by_force(avifenc(PHOTO, frames=3), "animation frames")
    replaced_only_by_force(heif(photo, exif_item(camera_exif()))[:-20], "EXIF")


def test_bad_files_fail_by_name_and_no_library_prints(kind):
    photo = coded(kind, PHOTO)
    good = heif(photo)
    large = coded(kind, picture(320, 256))
    bad = {
        "in-header": (good[:100], "truncated"),
        "after-brands": (good[:24], "truncated"),
        "in-picture": (good[:-100], "truncated"),
        "in-extra": (heif(photo, photo.as_auxiliary(urn=GAIN_MAP))[:-100], "truncated"),
        "zero-filled": (zero_tail(good), "ends in zeros"),
        "no-primary": (good.replace(b"pitm", b"free"), "no primary picture"),
        "garbage": (heif(replace(photo, data=b"\x2a" + bytes(range(1, 200)))), "damaged"),
        "understated": (heif(large.plus(size_box(16, 16))), "damaged"),
        "mini": (box("ftyp", b"mif3", kind.encode()) + box("mini", bytes(99)), "'mini' header"),
        "huge": (heif(photo.plus(size_box(100_000, 100_000))), "100000x100000 is over the limit"),
        "huge-tile": (heif(grid_item(64, 64, 1, 1), photo.plus(size_box(10**5, 10**5))), "limit"),
    }
    if kind == "avif":
        frames = avifenc(PHOTO, frames=3)
        bad |= {"in-frames": (frames[:-4], "truncated")}
    else:
        bad |= {"jpeg-coded": (heif(replace(photo, kind="jpeg")), "'jpeg' is not supported")}
        bad |= {
            "half-stated": (heif(coded(kind, picture(128, 64)).plus(size_box(64, 64))), "128x64")
        }
    assert_refused(bad)


def test_alpha_is_never_dropped_in_silence():
    photo, alpha = coded("avif", PHOTO), coded("avif", GRAY)
    tiles = [photo, photo, alpha.as_auxiliary(2), alpha.as_auxiliary(3)]
    line = convert_all({"a": heif(grid_item(192, 64, 2, 1), *tiles)}, status=None)["a"]
    if line["status"] == "ok":  # from libavif 1.0 on
        assert np.array_equal(line["pixels"][..., 3], np.hstack([GRAY, GRAY]))
    else:
        assert "tile by tile" in line["error"]


def test_a_picture_too_large_for_the_budget_fails_by_its_header(kind):
    Path("big").write_bytes(heif(coded(kind, PHOTO).plus(size_box(4000, 3000))))
    done = imgkiln("--max-memory", "48M", "-o", "a.jpg", "fit:64x64", "big", status=1)
    assert "--max-memory" in done.messages


def test_the_limits_hold_for_a_heic_whose_header_understates_its_size():
    small = heif(coded("heic", picture(320, 256)).plus(size_box(16, 16)))
    log = convert_all({"a": small}, "--max-pixels", 1000, status=1)
    assert "320x256 is over the limit" in log["a"]["error"]
