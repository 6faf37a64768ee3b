"""--keep copyright and --keep date keep a few fields, wherever they are, and nothing else."""

import struct

import jpeg_files as jpeg
import pytest
from harness import opened
from jpeg_files import ASCII, RATIONAL, UNDEFINED, exif_of, inserted, segment
from metadata_runs import PLAIN, copied, jpeg_with
from PIL import IptcImagePlugin
from png_files import chunk, noise, png, raw_profile, text

ARTIST, COPYRIGHT, DATE_TAKEN, TIME_ZONE = 0x13B, 0x8298, 0x9003, 0x9011
SAMPLES = noise(12, 8)
XMP = jpeg.xmp_packet(
    'xmp:CreateDate="2020-01-02" xmp:Label="secret" exif:GPSLatitude="secret"',
    """<dc:creator><rdf:Seq><rdf:li>Someone</rdf:li></rdf:Seq></dc:creator>
    <dc:title><rdf:Description dc:rights="secret"/></dc:title>""",
)


def exif(order="<"):
    entries = {
        jpeg.MAKE: (ASCII, b"secret\0"),
        ARTIST: (ASCII, b"Someone\0secret"),
        COPYRIGHT: (ASCII, b"All rights\0"),
        jpeg.EXIF_DIRECTORY: {
            jpeg.MAKER_NOTE: (UNDEFINED, b"secret" * 2000),
            DATE_TAKEN: (ASCII, b"2020:01:02 03:04:05\0"),
            TIME_ZONE: (ASCII, b"+01:00\0"),
        },
        jpeg.GPS_DIRECTORY: {2: (RATIONAL, jpeg.LATITUDE)},
    }
    return exif_of(entries, order)


def iptc(fields):
    data = b"".join(
        struct.pack(">3BH", 28, 2, n, len(value)) + value for n, value in fields.items()
    )
    return jpeg.photoshop_segment({0x404: data, 0x40B: b"secret"})


def full_file(kind, order="<"):
    if kind == "png":
        texts = (
            text("XML:com.adobe.xmp", XMP) + text("Author", b"Someone") + text("Title", b"secret")
        )
        return png(SAMPLES, before=chunk("eXIf", exif(order)) + texts)
    fields = {55: b"20200102", 80: b"Someone", 116: b"All rights", 120: b"secret"}
    return inserted(jpeg_with(exif(order), XMP), iptc(fields), segment(jpeg.COM, b"secret"))


every_way = pytest.mark.parametrize(
    ("source", "to", "order"),
    [("jpg", "jpg", "<"), ("jpg", "png", ">"), ("png", "jpg", "<"), ("png", "png", ">")],
)


@every_way
def test_copyright_keeps_the_author_and_the_rights_alone(source, to, order):
    out, warnings = copied(full_file(source, order), "--keep", "copyright", to=to)
    assert dict(opened(out).getexif()) == {ARTIST: "Someone", COPYRIGHT: "All rights"}
    assert len(opened(out).info["exif"]) < 100 and b"<rdf:li>Someone</rdf:li>" in out
    assert b"secret" not in out and b"2020" not in out and jpeg.LATITUDE_BYTES not in out
    assert not warnings
    if source == to == "jpg":
        fields = IptcImagePlugin.getiptcinfo(opened(out))
        assert fields == {(2, 80): b"Someone", (2, 116): b"All rights"}
    if source == to == "png":
        assert opened(out).text["Author"] == "Someone"


@every_way
def test_date_keeps_when_it_was_taken_alone(source, to, order):
    out, warnings = copied(full_file(source, order), "--keep", "date", to=to)
    details = opened(out).getexif().get_ifd(jpeg.EXIF_DIRECTORY)
    assert details == {DATE_TAKEN: "2020:01:02 03:04:05", TIME_ZONE: "+01:00"}
    assert b'xmp:CreateDate="2020-01-02"' in out and (b"20200102" in out) == (source == to == "jpg")
    assert b"secret" not in out and b"Someone" not in out and not warnings


@pytest.mark.parametrize("order", "<>")
def test_the_words_combine(order):
    source = full_file("jpg", order)
    out, _ = copied(source, "--keep", "copyright,date,gps")
    assert opened(out).getexif().get_ifd(jpeg.GPS_DIRECTORY) and jpeg.LATITUDE_BYTES in out
    assert b"Someone" in out and b"03:04:05" in out and b"secret" not in out
    assert copied(source, "--keep", "all,copyright,date") == copied(source, "--keep", "all")


def test_an_excerpt_does_not_unlock_texts_that_need_more():
    texts = text("exif:Model", b"secret") + raw_profile("8bim", b"secret") + text("Title", b"Dusk")
    out, _ = copied(png(SAMPLES, before=texts), "--keep", "text,gps,copyright", to="png")
    assert list(opened(out).text) == ["Title"]


@pytest.mark.parametrize(
    ("source", "to"),
    [
        (png(SAMPLES, before=text("Author", b"Ren\xe9") + text("Copyright", b"Mine")), "jpg"),
        (inserted(PLAIN, iptc({80: "René".encode(), 116: b"Mine"})), "png"),
    ],
    ids=["texts", "IPTC"],
)
def test_credits_cross_formats_in_the_exif(source, to):
    out, warnings = copied(source, "--keep", "copyright", to=to)
    assert "René\0".encode() in out and opened(out).getexif()[COPYRIGHT] == "Mine" and not warnings


def test_credits_that_the_exif_contradicts_get_a_warning():
    source = png(SAMPLES, before=chunk("eXIf", exif()) + text("Author", b"Another"))
    assert "text" in copied(source, "--keep", "copyright")[1]
    source = inserted(jpeg_with(exif()), iptc({80: b"Another"}))
    assert "IPTC" in copied(source, "--keep", "copyright", to="png")[1]


def test_nothing_is_written_where_there_is_nothing_to_keep():
    source = inserted(jpeg_with(jpeg.camera_exif(1), jpeg.CAMERA_XMP), iptc({120: b"secret"}))
    assert copied(source, "--keep", "copyright,date") == copied(source)
