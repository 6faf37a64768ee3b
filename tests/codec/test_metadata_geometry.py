"""Metadata that points at places in the picture, or counts its pixels, follows the picture."""

import re
import struct

import jpeg_files as jpeg
import numpy as np
import pytest
from harness import encoded, opened, picture
from jpeg_files import RATIONAL, SHORT, exif_of, inserted, xmp_packet
from metadata_runs import PLAIN, copied, jpeg_with, replaced, replaced_only_by_force, xmp_in
from PIL import Image

SUBJECT_AREA, SUBJECT_LOCATION, SENSOR_X, SENSOR_Y = 0x9214, 0xA214, 0xA20E, 0xA20F
PIPELINES = [
    "copy",
    "flip",
    "flop|rotate:90",
    "pad:100x100,black|crop:94x90+2+4|resize:200%,nearest",
]


def values_in(data, name):
    found = re.findall(rf'{name}(?:="|>)([-\d][^"<]*)', xmp_in(data).decode())
    return [float(number) for value in found for number in value.split(",")]


def marked_file(orientation, order):
    """A black picture with a white face, which EXIF and both kinds of XMP region point at."""
    image = Image.new("L", (80, 40))
    image.paste(255, (8, 16, 32, 24))
    entries = {
        jpeg.ORIENTATION: (SHORT, (orientation,)),
        jpeg.EXIF_DIRECTORY: {SUBJECT_AREA: (SHORT, (20, 20, 24, 8))},
    }
    regions = """<mwg-rs:AppliedToDimensions stDim:w="80" stDim:h="40"/><rdf:Bag>
        <rdf:li><mwg-rs:Area stArea:x="0.25" stArea:y="0.5"><stArea:w>0.3</stArea:w>
        <stArea:h>0.2</stArea:h></mwg-rs:Area><mwg-rs:Name>Someone</mwg-rs:Name></rdf:li>
        <rdf:li MPReg:Rectangle="0.1, 0.4, 0.3, 0.2"/></rdf:Bag>"""
    data = encoded(image, quality=100, exif=jpeg.EXIF_ID + exif_of(entries, order))
    return inserted(data, jpeg.segment(jpeg.APP1, jpeg.XMP_ID + xmp_packet(elements=regions)))


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("pipeline", PIPELINES)
def test_subjects_and_faces_follow_the_picture(orientation, pipeline):
    out, warnings = replaced(marked_file(orientation, "<>"[orientation % 2]), pipeline)
    image = opened(out)
    left, top, right, bottom = image.convert("L").point(lambda level: level > 128).getbbox()
    sides = [right - left, bottom - top]
    centred, size = [(left + right) / 2, (top + bottom) / 2, *sides], np.tile(image.size, 2)
    assert list(image.getexif().get_ifd(jpeg.EXIF_DIRECTORY)[SUBJECT_AREA]) == centred
    area = [values_in(out, f"stArea:{name}")[0] for name in "xywh"]
    assert area * size == pytest.approx(centred, abs=0.01)
    rectangle = values_in(out, "MPReg:Rectangle")
    assert rectangle * size == pytest.approx([left, top, *sides], abs=0.01)
    assert (*values_in(out, "stDim:w"), *values_in(out, "stDim:h")) == image.size and not warnings


def test_a_face_is_cut_with_the_picture_and_lost_only_by_force():
    source = marked_file(1, "<")
    out, _ = replaced(source, "crop:20x40+0+0")
    assert values_in(out, "MPReg:Rectangle") == [0.4, 0.4, 0.6, 0.2]
    out = replaced_only_by_force(source, "region", "crop:20x40+60+0")
    assert b"Someone" not in out and b"MPReg:Rectangle" not in out
    assert SUBJECT_AREA not in opened(out).getexif().get_ifd(jpeg.EXIF_DIRECTORY)


def test_a_subject_that_is_a_pixel_stays_on_it():
    source = jpeg_with(exif_of({jpeg.EXIF_DIRECTORY: {SUBJECT_LOCATION: (SHORT, (0, 5))}}))
    details = opened(replaced(source, "flop")[0]).getexif().get_ifd(jpeg.EXIF_DIRECTORY)
    assert details[SUBJECT_LOCATION] == (79, 5)
    out, warnings = replaced(source, "crop:8x8")
    assert not opened(out).getexif().get_ifd(jpeg.EXIF_DIRECTORY) and "subject" in warnings


@pytest.mark.parametrize("order", "<>")
def test_resolutions_follow_a_turn_and_the_sensors_a_resize(order):
    entries = {
        jpeg.X_RESOLUTION: (RATIONAL, (204, 1)),
        jpeg.Y_RESOLUTION: (RATIONAL, (98, 1)),
        jpeg.EXIF_DIRECTORY: {SENSOR_X: (RATIONAL, (4001, 1)), SENSOR_Y: (RATIONAL, (6000, 2))},
    }
    xmp = xmp_packet(
        'tiff:XResolution="204/1" tiff:YResolution="98/1" '
        'exif:FocalPlaneXResolution="4001/1" exif:FocalPlaneYResolution="6000/2"'
    )
    out, _ = replaced(jpeg_with(exif_of(entries, order), xmp), "rotate:90|resize:50%")
    exif = opened(out).getexif()
    assert (
        (exif[jpeg.X_RESOLUTION], exif[jpeg.Y_RESOLUTION]) == opened(out).info["dpi"] == (98, 204)
    )
    assert exif.get_ifd(jpeg.EXIF_DIRECTORY) == {SENSOR_X: 1500, SENSOR_Y: 2000.5}
    assert re.findall(rb'Resolution="(\d+)/1000"', out) == b"98000 204000 1500000 2000500".split()


PANORAMA_NAMES = [
    f"GPano:{name}Pixels"
    for name in [
        *("FullPanoWidth", "FullPanoHeight", "CroppedAreaImageWidth", "CroppedAreaImageHeight"),
        *("CroppedAreaLeft", "CroppedAreaTop"),
    ]
]
PANORAMA = [160, 80, 80, 40, 20, 10]


def panorama(numbers):
    pairs = [*zip(PANORAMA_NAMES, numbers, strict=True)]
    attributes = " ".join(f'{name}="{number}"' for name, number in pairs[:3])
    return xmp_packet(attributes, "".join(f"<{name}>{n}</{name}>" for name, n in pairs[3:]))


@pytest.mark.parametrize(
    ("pipeline", "expected"),
    [
        ("invert", PANORAMA),
        ("resize:50%", [80, 40, 40, 20, 10, 5]),
        ("crop:30x20+6+4", [160, 80, 30, 20, 26, 14]),
        ("pad:160x50", [160, 80, 160, 50, 140, 5]),
    ],
)
def test_a_panorama_keeps_its_place_on_the_sphere(pipeline, expected):
    out, warnings = replaced(jpeg_with(xmp=panorama(PANORAMA)), pipeline)
    assert xmp_in(out) == panorama(expected) and not warnings


def test_a_panorama_is_known_by_its_namespace():
    def renamed(numbers):
        packet = panorama(numbers).replace(
            b"urn:GPano", b"http://ns.google.com/photos/1.0/panorama/"
        )
        return packet.replace(b"GPano", b"ns1")

    out, _ = replaced(jpeg_with(xmp=renamed(PANORAMA)), "resize:50%")
    assert xmp_in(out) == renamed([80, 40, 40, 20, 10, 5])


@pytest.mark.parametrize(
    ("packet", "pipeline", "name"),
    [
        (panorama(PANORAMA), "rotate:90", "panorama"),
        (panorama(PANORAMA), "pad:200x200", "panorama"),
        (xmp_packet('crs:HasCrop="True" crs:CropTop="0.1"'), "flip", "Camera Raw crop"),
        (xmp_packet(elements="<Iptc4xmpExt:ImageRegion/>"), "crop:8x8", "image regions"),
        (xmp_packet(elements="<exif:SubjectArea/>"), "resize:50%", "subject"),
    ],
    ids=["turned", "beyond the sphere", "develop settings", "IPTC", "subject"],
)
def test_geometry_that_cannot_follow_is_kept_and_named(packet, pipeline, name):
    out, warnings = replaced(jpeg_with(xmp=packet), pipeline)
    assert xmp_in(out) == packet and name in warnings
    assert not replaced(jpeg_with(xmp=packet), "invert")[1]


def test_a_clipping_path_follows_the_picture_in_place():
    def resources(x, y):
        knot = struct.pack(">H6i", 1, *[round(y * 2**24), round(x * 2**24)] * 3)
        path = struct.pack(">HH22x", 0, 1) + knot
        return jpeg.photoshop_segment({0x7D0: path, 0xBB7: b"\4Shoe", 0x40B: b"a URL"})

    source = inserted(PLAIN, resources(0.125, 0.25))
    assert resources(0.25, 0.75) in replaced(source, "crop:40x40+0+0|flip")[0]
    assert "path" in copied(source, "--keep", "all")[1]


def test_a_pngs_density_turns_with_it():
    source = encoded(picture(8, 4), "PNG", dpi=(254, 127))
    assert opened(replaced(source, "rotate:90")[0]).info["dpi"] == (127, 254)
