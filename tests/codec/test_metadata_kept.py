"""What was to be kept is kept, or a warning says so. In place, a loss needs --force."""

import struct

import jpeg_files as jpeg
import pytest
from harness import encoded, opened, picture
from jpeg_files import APP1, ASCII, RATIONAL, SHORT, UNDEFINED, exif_of, inserted, segment
from metadata_runs import PLAIN, copied, jpeg_with, replaced, replaced_only_by_force, xmp_in
from png_files import chunk, damaged, noise, png, text

DESCRIPTION, COPYRIGHT, EXPOSURE, ZOOM = 0x10E, 0x8298, 0x829A, 0xA404
PREVIEW = encoded(picture(32, 24, seed=1))
PREVIEW_PIXELS = PREVIEW[-200:-100]
SAMPLES = noise(12, 8)

both_orders = pytest.mark.parametrize("order", "<>")


@both_orders
@pytest.mark.parametrize("to", ["jpg", "png"])
def test_values_after_a_directory_without_a_link_are_unchanged(order, to):
    entries = {
        jpeg.EXIF_DIRECTORY: {EXPOSURE: (RATIONAL, (1, 250))},
        jpeg.GPS_DIRECTORY: {2: (RATIONAL, (10, 1, 30, 1, 0, 1))},
    }
    source = jpeg_with(exif_of(entries, order, links=False))
    out, warnings = copied(source, "--keep", "exif,gps", pipeline="resize:50%", to=to)
    exif = opened(out).getexif()
    assert exif.get_ifd(jpeg.EXIF_DIRECTORY) == {EXPOSURE: 1 / 250}
    assert exif.get_ifd(jpeg.GPS_DIRECTORY) == {2: (10, 30, 0)} and not warnings


@both_orders
def test_a_value_that_shares_its_bytes_outlives_a_change_to_the_other(order):
    two, three = (RATIONAL, (2, 1)), (RATIONAL, (3, 1))
    entries = {
        jpeg.X_RESOLUTION: two,
        jpeg.Y_RESOLUTION: two,
        jpeg.EXIF_DIRECTORY: {ZOOM: two, EXPOSURE: three},
        jpeg.GPS_DIRECTORY: {6: three},
    }
    source = jpeg_with(exif_of(entries, order, share=True))
    exif = opened(copied(source, "--keep", "exif", "--density", 300)[0]).getexif()
    assert exif.get_ifd(jpeg.EXIF_DIRECTORY) == {ZOOM: 2, EXPOSURE: 3}
    assert exif[jpeg.X_RESOLUTION] == exif[jpeg.Y_RESOLUTION] == 300


@both_orders
def test_exif_over_several_segments_is_kept(order):
    entries = {DESCRIPTION: (ASCII, b"long " * 14000 + b"\0"), COPYRIGHT: (ASCII, b"Someone\0")}
    exif = exif_of(entries, order)
    out, warnings = replaced(jpeg_with(exif))
    assert b"".join(part[6:] for part in jpeg.payloads(out, APP1)) == exif and not warnings
    as_png, warnings = copied(out, "--keep", "exif", to="png")
    assert chunk("eXIf", exif) in as_png and not warnings
    assert "EXIF is too large for JPEG" in copied(as_png, "--keep", "exif")[1]


def test_an_orientation_in_the_second_segment_turns_the_picture():
    exif = exif_of({jpeg.MAKE: (ASCII, b"Kiln\0"), jpeg.ORIENTATION: (SHORT, (6,))})
    out, _ = copied(inserted(PLAIN, *jpeg.exif_segments(exif, size=22)))
    assert opened(out).size == (40, 80)


@both_orders
@pytest.mark.parametrize(
    "preview",
    [PREVIEW, b"\2" + PREVIEW[1:], PREVIEW[:-50], PREVIEW + b"between" + PREVIEW],
    ids=["whole", "as Minolta marks it", "cut short", "two"],
)
def test_a_maker_note_loses_its_preview_and_nothing_else(order, preview):
    details = {
        jpeg.MAKER_NOTE: (UNDEFINED, b"Maker \xff\xd8\xff" + preview),
        ZOOM: (RATIONAL, (2, 1)),
    }
    out, warnings = replaced(jpeg_with(exif_of({jpeg.EXIF_DIRECTORY: details}, order)), "crop:8x8")
    assert PREVIEW_PIXELS not in out and "preview" in warnings
    kept = opened(out).getexif().get_ifd(jpeg.EXIF_DIRECTORY)
    assert kept[ZOOM] == 2 and kept[jpeg.MAKER_NOTE].startswith(b"Maker \xff\xd8\xff")
    assert (b"between" in out) == (b"between" in preview)


def test_a_maker_notes_value_beyond_its_stated_size_is_kept():
    def exif(value_at):
        note = b"QVC\0\0\0" + struct.pack("<HHHIII", 1, 0x2001, ASCII, 8, value_at, 0)
        return exif_of({jpeg.EXIF_DIRECTORY: {jpeg.MAKER_NOTE: (UNDEFINED, note)}})

    whole = exif(len(exif(0))) + b"Serial7\0"
    assert whole in replaced(jpeg_with(whole))[0]


THUMBNAIL_XMP = jpeg.xmp_packet(elements="<xmp:Thumbnails>stale thumbnail</xmp:Thumbnails>")
PREVIEWS = {
    "EXIF": segment(APP1, jpeg.EXIF_ID + jpeg.camera_exif()),
    "XMP": segment(APP1, jpeg.XMP_ID + THUMBNAIL_XMP),
    "Photoshop": jpeg.photoshop_segment({0x40C: jpeg.THUMBNAIL}),
    "JFXX": segment(jpeg.APP0, b"JFXX\0\x10" + jpeg.THUMBNAIL),
    "FlashPix": segment(jpeg.APP2, b"FPXR\0\0\2" + jpeg.THUMBNAIL),
}


@pytest.mark.parametrize("kind", PREVIEWS)
def test_a_preview_that_is_removed_in_place_gets_a_warning(kind):
    out, warnings = replaced(inserted(PLAIN, PREVIEWS[kind]))
    assert b"stale thumbnail" not in out and "preview" in warnings


def two_of(head, first, second):
    return inserted(PLAIN, segment(APP1, head + first), segment(APP1, head + second))


def png_xmp(packet):
    return text("XML:com.adobe.xmp", packet, "iTXt")


LOSSES = {
    "damaged EXIF": jpeg_with(b"not TIFF at all"),
    "damaged XMP": jpeg_with(xmp=b"<a><b></a>"),
    "damaged IPTC": inserted(
        PLAIN, segment(jpeg.APP13, b"Photoshop 3.0\x008BIM\4\4\0\0\0\0\1\0cut")
    ),
    "second EXIF": two_of(jpeg.EXIF_ID, jpeg.camera_exif(1), jpeg.camera_exif(1, ">")),
    "second XMP": two_of(jpeg.XMP_ID, jpeg.xmp_packet(), jpeg.CAMERA_XMP),
    "XMP": jpeg_with(exif_of({0x2BC: (UNDEFINED, jpeg.CAMERA_XMP)})),
    "C2PA": inserted(PLAIN, segment(0xEB, b"JP\0\1\0\0\0\1\0\0\0\x10jumbc2pa")),
    "vendor's data": inserted(PLAIN, segment(0xE3, b"Thermal\0" + PREVIEW)),
    "content credentials": png(SAMPLES, before=chunk("caBX", b"jumb")),
    "sCAL chunk": png(SAMPLES, before=chunk("sCAL", b"\0011\0001")),
    "damaged text": png(SAMPLES, before=damaged(text("Title", b"Dusk"))),
    "its second XMP": png(SAMPLES, before=png_xmp(jpeg.xmp_packet()) + png_xmp(jpeg.CAMERA_XMP)),
}


@pytest.mark.parametrize("loss", LOSSES)
def test_a_loss_in_place_needs_force(loss):
    assert PREVIEW_PIXELS not in replaced_only_by_force(LOSSES[loss], loss)
    assert copied(LOSSES[loss], "--keep", "all")[1]
    assert not replaced(LOSSES[loss], "flip", "--keep", "none")[1]


def test_what_follows_the_picture_is_not_dropped_in_silence():
    for plain in PLAIN, png(SAMPLES):
        assert "appended data" in replaced(plain + b"PK\3\4an archive", "flip", "--force")[1]


VENDOR_SEGMENT, VENDOR_CHUNK = segment(0xE6, b"GoPro\0gyroscope"), chunk("prVt", b"gyroscope")


@pytest.mark.parametrize(
    ("source", "part", "to"),
    [
        (inserted(PLAIN, VENDOR_SEGMENT), VENDOR_SEGMENT, "jpg"),
        (png(SAMPLES, after=VENDOR_CHUNK), VENDOR_CHUNK, "png"),
    ],
    ids=["JPEG", "PNG"],
)
def test_a_vendors_data_stays_only_in_place(source, part, to):
    out, warnings = replaced(source)
    assert part in out and not warnings
    out, warnings = copied(source, "--keep", "all", to=to)
    assert part not in out and "vendor's data" in warnings
    assert part not in replaced(source, "flip", "--keep", "exif,xmp,text")[0]


def test_a_comment_after_the_scan_is_kept():
    out, _ = replaced(PLAIN[:-2] + segment(jpeg.COM, b"the end") + jpeg.END)
    assert jpeg.payloads(out, jpeg.COM) == [b"the end"]


@pytest.mark.parametrize(
    ("source", "to", "warning"),
    [
        (png(SAMPLES, before=text("parameters", b"seed 7")), "jpg", "text other than"),
        (png(SAMPLES, before=text("Comment", b"a") + text("Comment", b"b")), "jpg", "text other"),
        (png(SAMPLES, before=text("Comment", b"a" * 70000)), "jpg", "comment is too large"),
        (inserted(PLAIN, segment(jpeg.COM, b"a"), segment(jpeg.COM, b"b")), "png", "text other"),
        (inserted(PLAIN, jpeg.photoshop_segment({0x404: b"\x1c\2\x78\0\1a"})), "png", "IPTC"),
    ],
    ids=["texts", "PNG's comments", "a long comment", "JPEG's comments", "IPTC"],
)
def test_text_that_cannot_cross_gets_a_warning(source, to, warning):
    assert warning in copied(source, "--keep", "text", to=to)[1]
    assert not copied(source, "--keep", "exif", to=to)[1]


@pytest.mark.parametrize(
    ("start", "title"),
    [
        (b"", b"caf\xe9"),
        (b"", b"Tom & Jerry&nbsp;&amp; \x1b"),
        (b'\xef\xbb\xbf<?xml version="1.0"?>', "café ☕".encode()),
    ],
    ids=["Latin-1", "ampersands", "declaration"],
)
def test_xmp_as_programs_really_write_it_keeps_its_bytes(start, title):
    packet = start + jpeg.xmp_packet('dc:a="?"', "<dc:title>?</dc:title>")
    packet = packet.replace(b'"?"', b'"' + title + b'"').replace(b">?<", b">" + title + b"<")
    out, warnings = replaced(jpeg_with(xmp=packet))
    assert xmp_in(out) == packet and not warnings


def test_converted_colours_leave_no_other_space_in_the_exif():
    details = {0xA500: (RATIONAL, (22, 10)), 0xA005: {1: (ASCII, b"R03\0")}}
    exif = jpeg.EXIF_ID + exif_of({jpeg.EXIF_DIRECTORY: details})
    source = encoded(picture(8, 8), exif=exif, icc_profile=jpeg.wide_profile())
    out, _ = copied(source, "--srgb", "--keep", "exif")
    assert b"R98\0" in out and 0xA500 not in opened(out).getexif().get_ifd(jpeg.EXIF_DIRECTORY)
