"""The rule for metadata and colour holds for what only TIFF, BMP, WebP, AVIF and HEIC can say."""

import struct
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import tiff_files as t
from bmp_files import bmp
from colour_tools import P3, adobe_exif, as_srgb, assert_near, shown, srgb_light
from harness import encoded, imgkiln, opened, picture, read_log
from heif_files import (
    Item,
    avifenc,
    box,
    coded,
    exif_item,
    first_box,
    full_box,
    heif,
    hevc_item,
    nclx_box,
)
from jpeg_files import camera_exif, patched
from metadata_runs import copied, jpeg_with, replaced, replaced_only_by_force
from PIL import Image
from tiff_files import Page, pages_of, tiff

PHOTO = picture(96, 64)
COLOUR = (90, 171, 69)
FLAT = Image.new("RGB", (64, 64), COLOUR)
X_POSITION, TRANSFER, WHITE, PRIMARIES, BELOW, GEO_KEYS = 286, 301, 318, 319, 330, 34735


def page(tags, image=PHOTO):
    return Page(np.asarray(image), tags)


@pytest.mark.parametrize("kind", ["webp", "avif"])
def test_the_density_that_counts_overrules_the_one_in_the_exif(kind):
    exif = Image.Exif()
    exif.update({t.X_RESOLUTION: 72, t.Y_RESOLUTION: 72, t.UNIT: 2})
    there, _ = copied(encoded(PHOTO, "PNG", dpi=(300, 300), exif=exif), "--keep", "exif", to=kind)
    assert opened(copied(there)[0]).info["dpi"] == (300, 300)


def test_an_avif_keeps_the_shape_of_its_pixels():
    data = heif(coded("avif", PHOTO).plus(box("pasp", struct.pack(">II", 4, 3))))
    assert first_box(replaced(data, "rotate:90")[0], b"pasp")[8:] == struct.pack(">II", 3, 4)


@pytest.mark.parametrize("unit", [1, 2, 3])
def test_a_tiff_keeps_its_exact_scale_and_its_place(unit):
    tags = {t.X_RESOLUTION: 3.07, t.Y_RESOLUTION: 3.07, t.UNIT: [unit], X_POSITION: 1.5}
    tags |= {t.PAGE_NUMBER: [2, 9], t.DESCRIPTION: "ImageJ=1.54\nunit=micron\n"}
    out, warnings = replaced(tiff(page(tags)), "invert")
    ((_, kept),) = pages_of(out)
    assert [float(kept[tag]) for tag in (t.X_RESOLUTION, t.UNIT, X_POSITION)] == [3.07, unit, 1.5]
    assert kept[t.PAGE_NUMBER] == (2, 9) and not warnings
    assert opened(replaced(out, "copy", "--density", 600)[0]).info["dpi"] == (600, 600)


@pytest.mark.parametrize(
    "tags, name",
    [
        ({t.DESCRIPTION: "ImageJ=1.54\nunit=micron\n"}, "ImageJ's scale"),
        ({t.DESCRIPTION: '<OME><Pixels SizeX="96"/></OME>'}, "OME-XML"),
        ({34682: "[Scan]\nPixelWidth=1e-9"}, "microscope's scale"),
        ({X_POSITION: 1.5}, "position on the page"),
    ],
)
@pytest.mark.parametrize("pipeline", ["resize:50%", "crop:40x30+0+0"])
def test_measurements_of_the_old_pixels_get_a_warning(tags, name, pipeline):
    assert name in replaced(tiff(page(tags)), pipeline)[1]
    assert not copied(tiff(page(tags)), pipeline=pipeline, to="tif")[1]


def with_picture_below(below):
    """The second page is taken out of the chain, and hung below the first."""
    data = tiff(page({BELOW: [1 << 20]}), below)
    link_at = 10 + 12 * data[8]
    link = data[link_at : link_at + 4]
    entry = struct.pack("<HHI", BELOW, 4, 1)
    return patched(patched(data, link_at, bytes(4)), data.index(entry) + 8, link)


def test_a_tiffs_layers_are_not_taken_for_previews():
    replaced_only_by_force(with_picture_below(page({})), "layers")
    assert "preview" in replaced(with_picture_below(page({}, picture(12, 8))))[1]


@pytest.mark.parametrize("tag, loss", [(33920, "GeoTIFF"), (34412, "EXIF"), (343, "EXIF")])
def test_a_tiffs_tags_that_cannot_move_forbid_replacing_it(tag, loss):
    replaced_only_by_force(tiff(page({tag: b"measurements"})), loss)


@pytest.mark.parametrize("layout", [{}, {"order": ">", "big": True}])
def test_what_follows_a_tiff_forbids_replacing_it(layout):
    data = tiff(page({}), Page(np.asarray(PHOTO), block=(16, 16)), **layout)
    assert not replaced(data + bytes(100))[1]
    replaced_only_by_force(data + b"[Beam]\nVoltage=20000\n", "appended data")


@pytest.mark.parametrize("size, tiles", [((96, 64), 0), ((300, 200), 1), ((4200, 16), 0)])
def test_in_place_a_gray_avif_stays_lossless_or_lossy(size, tiles):
    gray = picture(*size, 1)
    out, _ = replaced(avifenc(gray, "--tilecolslog2", tiles, "--tilerowslog2", tiles))
    assert np.array_equal(opened(copied(out, to="png")[0]), np.asarray(gray)[::-1])
    lossy, _ = replaced(out, "flip", "-q", 60)
    assert len(replaced(lossy)[0]) < len(out) * 0.7


@pytest.mark.parametrize("kind", ["JPEG", "TIFF"])
def test_replacing_cmyk_gets_a_warning(kind):
    data = encoded(PHOTO.convert("CMYK"), kind)
    assert "CMYK" in replaced(data)[1] and not copied(data)[1]


def calibrated_bmp():
    data = bmp(64, 64, 24, bytes(COLOUR[::-1]) * 64 * 64, version=108)
    endpoints = [round(v * 2**30) for x, y in np.reshape(P3, (4, 2))[1:] for v in (x, y, 1 - x - y)]
    return patched(data, 14 + 60, struct.pack("<12I", *endpoints, *[1 << 16] * 3))


def calibrated_tiff():
    linear = [level * 257 for level in range(256)]
    return encoded(FLAT, "TIFF", tiffinfo={WHITE: P3[:2], PRIMARIES: P3[2:], TRANSFER: linear * 3})


@pytest.mark.parametrize("make", [calibrated_bmp, calibrated_tiff])
@pytest.mark.parametrize("options", [[], ["--srgb"]])
def test_a_calibration_counts_as_a_profile(make, options):
    out, warnings = copied(make(), *options, to="png")
    assert_near(shown(out), as_srgb(COLOUR, lambda level: level, P3), 2)
    assert not warnings


def test_a_transfer_function_that_is_no_power_curve_gets_a_warning():
    assert "unknown" in copied(tiff(page({TRANSFER: [30000] * 256})))[1]


def test_unspecified_code_points_leave_the_word_to_the_exif():
    data = heif(coded("avif", FLAT).plus(nclx_box(2, 2)), exif_item(adobe_exif()))
    assert_near(shown(copied(data, "--srgb", to="png")[0]), (0, 173, 57), 4)


def declared_in_hevc(options):
    item = hevc_item(FLAT, 8, options)
    return heif(replace(item, properties=item.properties[:2]))


@pytest.mark.parametrize("more", ["", "--scaling-list default --sar 7:5 --overscan show"])
def test_a_heic_without_a_colour_box_goes_by_its_hevc_data(more):
    assert "HDR (PQ)" in copied(declared_in_hevc(f"--colorprim 9 --transfer 16 {more}"))[1]
    out, warnings = copied(declared_in_hevc(f"--colorprim 12 --transfer 13 {more}"), to="png")
    assert_near(shown(out), as_srgb(np.asarray(opened(out)), srgb_light, P3), 2)
    assert not warnings


def test_an_avifs_other_metadata_forbids_replacing_it():
    photo = coded("avif", PHOTO)
    caption = full_box("udes", b"en\0Title\0What it shows\0\0")
    replaced_only_by_force(heif(photo.plus(caption)), "description")
    notes = Item("mime", b"{}", references={"cdsc": [1]}, content_type=b"application/json")
    replaced_only_by_force(heif(photo, notes), "vendor's data")


def test_exif_that_is_linked_to_no_picture_is_kept():
    data = heif(coded("avif", PHOTO), replace(exif_item(adobe_exif()), references={}))
    assert b"R03" in replaced(data)[0]


def test_a_dry_run_shows_what_in_place_would_refuse_or_skip():
    files = {
        "sound.jpg": jpeg_with(camera_exif()),
        "damaged.jpg": jpeg_with(xmp=b"<a><b></a>"),
        "map.tif": tiff(page({}), page({GEO_KEYS: [1, 1, 0, 0]})),
        "pages.tif": tiff(page({}), page({})),
        "small.tif": tiff(page({}, picture(8, 8)), page({}, picture(8, 8))),
    }
    for name, data in files.items():
        Path(name).write_bytes(data)
    dry = imgkiln("--in-place", "--dry-run", "fit:30x30", *files, status=1).messages
    assert all(Path(name).read_bytes() == data for name, data in files.items())
    imgkiln("--in-place", "--log", "log", "fit:30x30", *files, status=1)
    errors = {name: line["error"] for name, line in read_log("log").items() if line.get("error")}
    assert errors.keys() == {"damaged.jpg", "map.tif"}
    assert all(f"{name}: {error}" in dry for name, error in errors.items())
    assert "1 skipped" in dry
