"""Orientation, density, EXIF, XMP and text: what is carried over, and what must not be."""

import struct
from pathlib import Path
from xml.etree import ElementTree

import jpeg_files as jpeg
import numpy as np
import pytest
from harness import encoded, imgkiln, opened, picture, read_log
from jpeg_files import (
    APP1,
    CAMERA_XMP,
    COM,
    EXIF_ID,
    EXTENDED_XMP_ID,
    LATITUDE_BYTES,
    XMP_ID,
    camera_exif,
    inserted,
    payloads,
    segment,
    xmp_packet,
)
from PIL import ImageOps, IptcImagePlugin, PngImagePlugin

PHOTO = picture(40, 24)
PLAIN = encoded(PHOTO)
CAPTION = b"\x1c\x02\x78\x00\x07caption"
POSITION_IN_XMP = [b"51,28.6N", b"+77.7", b"0,0.0888W", b"GPS"]


def camera_file(kind, order="<"):
    exif = camera_exif(order=order)
    if kind == "png":
        texts = PngImagePlugin.PngInfo()
        texts.add_itxt("XML:com.adobe.xmp", CAMERA_XMP.decode())
        texts.add_text("Comment", "a comment")
        return encoded(PHOTO, "PNG", exif=exif, pnginfo=texts)
    return inserted(
        PLAIN,
        segment(APP1, EXIF_ID + exif),
        segment(APP1, XMP_ID + CAMERA_XMP),
        jpeg.photoshop_segment({0x40C: jpeg.THUMBNAIL, 0x404: CAPTION, 0x422: exif}),
        segment(COM, b"a comment"),
    )


def convert(data, *options, to="jpg", pipeline="copy", warning=None, backend="cpu"):
    Path("in").write_bytes(data)
    imgkiln("-o", f"out.{to}", "--log", "log", *options, pipeline, "in", backend=backend)
    warnings = read_log("log")["in"]["warnings"]
    assert [warning in each for each in warnings] == [True] if warning else not warnings, warnings
    return Path(f"out.{to}").read_bytes()


def xmp_of(data):
    if data.startswith(b"\x89PNG"):
        return opened(data).text["XML:com.adobe.xmp"].encode()
    (packet,) = (each for each in payloads(data, APP1) if each.startswith(XMP_ID))
    return packet.removeprefix(XMP_ID)


def description_in(packet):
    return ElementTree.fromstring(packet).find(".//{urn:rdf}Description")


both_ways = pytest.mark.parametrize(
    ("source", "to"), [("jpg", "jpg"), ("jpg", "png"), ("png", "jpg"), ("png", "png")]
)


@pytest.mark.parametrize(("kind", "order"), [("JPEG", "<"), ("JPEG", ">"), ("PNG", ">")])
def test_a_picture_is_turned_upright(kind, order, backend):
    names = [str(orientation) for orientation in range(10)]
    for name in names:
        Path(name).write_bytes(encoded(PHOTO, kind, exif=EXIF_ID + camera_exif(int(name), order)))
    imgkiln("-o", "out/", "-f", "png", "copy", *names, backend=backend)
    for name in names:
        upright = ImageOps.exif_transpose(opened(Path(name).read_bytes()))
        np.testing.assert_array_equal(opened(Path(f"out/{name}.png").read_bytes()), upright, name)


@both_ways
def test_metadata_is_left_out_by_default(source, to):
    out = convert(camera_file(source), to=to)
    for trace in [b"Kiln", b"comment", b"caption", b"xmpmeta", LATITUDE_BYTES]:
        assert trace not in out
    assert opened(out).size == (24, 40)


@both_ways
@pytest.mark.parametrize("order", "<>")
def test_kept_exif_describes_the_output(source, to, order):
    out = convert(camera_file(source, order), "--keep", "exif", to=to, pipeline="resize:50%")
    exif = opened(out).getexif()
    details = exif.get_ifd(jpeg.EXIF_DIRECTORY)
    assert (exif[jpeg.MAKE], exif[jpeg.ORIENTATION]) == ("Kiln Camera", 1)
    assert (details[jpeg.PIXEL_WIDTH], details[jpeg.PIXEL_HEIGHT]) == (12, 20)
    assert jpeg.THUMBNAIL not in out and b"xmpmeta" not in out
    kept = opened(out).info["exif"].removeprefix(EXIF_ID)
    assert kept.index(b"a maker note") == camera_exif().index(b"a maker note")


@both_ways
def test_kept_xmp_describes_the_output(source, to):
    description = description_in(xmp_of(convert(camera_file(source), "--keep", "xmp", to=to)))
    assert description.attrib == {"{urn:tiff}Orientation": "1", "{urn:xmp}Rating": "5"}
    assert [(each.tag, each.text) for each in description] == [("{urn:dc}title", "Kiln <at> dusk")]


def test_an_orientation_element_says_upright():
    packet = xmp_packet(elements="<tiff:Orientation> 8 </tiff:Orientation><dc:n>8</dc:n>")
    out = convert(inserted(PLAIN, segment(APP1, XMP_ID + packet)), "--keep", "xmp")
    assert xmp_of(out) == packet.replace(b"> 8 <", b"> 1 <")


TIFF_NAMESPACE = '"http://ns.adobe.com/tiff/1.0/"'


@pytest.mark.parametrize(
    ("attributes", "elements"),
    [
        (f'ns1:Orientation="6" xmlns:ns1={TIFF_NAMESPACE}', ""),
        ("", f"<t:Orientation xmlns:t = {TIFF_NAMESPACE}>6</t:Orientation>"),
        ("", f"<Orientation xmlns={TIFF_NAMESPACE}>6</Orientation>"),
        ('exif:Orientation="6"', ""),
    ],
)
def test_an_orientation_under_another_prefix_says_upright(attributes, elements):
    packet = xmp_packet(attributes + ' dc:Orientation="270"', elements)
    out = convert(inserted(PLAIN, segment(APP1, XMP_ID + packet)), "--keep", "xmp")
    assert xmp_of(out) == packet.replace(b'"6"', b'"1"').replace(b">6<", b">1<")


def test_no_orient_leaves_the_orientation_as_recorded():
    out = convert(camera_file("jpg"), "--keep", "all", "--no-orient")
    assert opened(out).size == (40, 24) and opened(out).getexif()[jpeg.ORIENTATION] == 6
    assert b'tiff:Orientation="6"' in out


@both_ways
def test_the_position_is_gone_unless_it_is_kept(source, to):
    iptc = "IPTC was left out" if (source, to) == ("jpg", "png") else None
    out = convert(camera_file(source), "--keep", "exif,xmp,text", to=to, warning=iptc)
    assert jpeg.GPS_DIRECTORY not in opened(out).getexif()
    assert not any(trace in out for trace in [LATITUDE_BYTES[:4], b"4711", *POSITION_IN_XMP])

    out = convert(camera_file(source), "--keep", "all", to=to, warning=iptc)
    assert opened(out).getexif().get_ifd(jpeg.GPS_DIRECTORY)[1] == "N"
    assert LATITUDE_BYTES in out and all(trace in xmp_of(out) for trace in POSITION_IN_XMP)


def test_the_position_can_be_kept_alone():
    out = convert(camera_file("jpg"), "--keep", "gps")
    assert list(opened(out).getexif()) == [jpeg.GPS_DIRECTORY]
    assert LATITUDE_BYTES in out and b"Kiln" not in out
    no_position = camera_exif().replace(struct.pack("<H", jpeg.GPS_DIRECTORY), b"\x30\x88")
    assert EXIF_ID not in convert(encoded(PHOTO, exif=EXIF_ID + no_position), "--keep", "gps")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (struct.pack("<HH", jpeg.GPS_DIRECTORY, 4), struct.pack("<HH", 0x8830, 4)),
        (struct.pack("<HHI", jpeg.MAKE, 2, 12), struct.pack("<HHI", jpeg.MAKE, 2, 60)),
    ],
    ids=["already unlinked", "within an overlong value"],
)
def test_a_position_does_not_ride_along_unseen(before, after):
    exif = camera_exif().replace(before, after)
    out = convert(encoded(PHOTO, exif=EXIF_ID + exif), "--keep", "exif")
    assert b"Kiln Camera" in out and LATITUDE_BYTES[:4] not in out


def test_extended_xmp_is_kept_without_its_position():
    notes = f"<dc:notes>{'long ' * 30000}</dc:notes>"
    packet = xmp_packet(elements=f"{notes}<exif:GPSLatitude>51,28.6N</exif:GPSLatitude>")
    source = inserted(PLAIN, *jpeg.extended_xmp_segments(packet))
    out = convert(source, "--keep", "xmp")
    whole = b""
    for part in payloads(out, APP1)[1:]:
        guid, size, offset = struct.unpack_from(">32sII", part, len(EXTENDED_XMP_ID))
        assert guid in xmp_of(out) and offset == len(whole)
        whole += part[len(EXTENDED_XMP_ID) + 40 :]
    assert whole == xmp_packet(elements=notes) and size == len(whole)
    assert b"long" not in convert(source, "--keep", "xmp", to="png", warning="extended XMP")


@both_ways
def test_text_is_kept(source, to):
    iptc = "IPTC was left out" if (source, to) == ("jpg", "png") else None
    out = convert(camera_file(source), "--keep", "text", to=to, warning=iptc)
    comments = payloads(out, COM) if to == "jpg" else [opened(out).text["Comment"].encode()]
    assert comments == [b"a comment"]
    assert b"Kiln" not in out and jpeg.THUMBNAIL not in out
    if source == to == "jpg":
        assert IptcImagePlugin.getiptcinfo(opened(out)) == {(2, 120): b"caption"}


def exif_in_circles():
    entries = struct.pack("<HHII", jpeg.EXIF_DIRECTORY, 4, 1, 8) * 5000
    return b"II*\0\x08\0\0\0" + struct.pack("<H", 5000) + entries


@pytest.mark.parametrize(
    ("payload", "warning"),
    [
        (EXIF_ID + b"not TIFF at all", "EXIF is damaged"),
        (EXIF_ID + b"II*\0\xf0\xff\xff\xff", "EXIF is damaged"),
        (EXIF_ID + exif_in_circles(), "EXIF is damaged"),
        (EXIF_ID + camera_exif(1)[:60], None),
        (XMP_ID + CAMERA_XMP[: CAMERA_XMP.index(b"888W")], "XMP is damaged"),
        (XMP_ID + CAMERA_XMP.replace(b'"6"', b'"6'), "XMP is damaged"),
        (XMP_ID + CAMERA_XMP.replace(b"6N' ", b"6N'"), "XMP is damaged"),
        (XMP_ID + CAMERA_XMP.decode().encode("utf-16"), "XMP is damaged"),
    ],
    ids=["no TIFF", "far", "circles", "cut EXIF", "cut XMP", "lost quote", "no gap", "UTF-16"],
)
def test_damaged_metadata_costs_only_itself(payload, warning):
    source = inserted(PLAIN, segment(APP1, payload))
    out = convert(source, "--keep", "exif,xmp", warning=warning)
    np.testing.assert_array_equal(opened(out), opened(convert(source)))
    assert b"51,28" not in out


def test_metadata_too_large_for_jpeg_is_left_out():
    texts = PngImagePlugin.PngInfo()
    texts.add_itxt("XML:com.adobe.xmp", xmp_packet(elements="x" * 70000).decode())
    out = convert(encoded(PHOTO, "PNG", pnginfo=texts), "--keep", "all", warning="too large")
    assert payloads(out, APP1) == []


@both_ways
def test_density_is_carried_over_or_set(source, to):
    def density(data, *options):
        return opened(convert(data, *options, to=to, pipeline="resize:50%")).info.get("dpi")

    kind = "PNG" if source == "png" else "JPEG"
    assert density(encoded(PHOTO, kind)) is None
    assert density(encoded(PHOTO, kind, dpi=(300, 98))) == pytest.approx((300, 98), abs=0.02)
    assert density(camera_file(source)) == pytest.approx((240, 240), abs=0.02)
    assert density(camera_file(source), "--density", 72) == pytest.approx((72, 72), abs=0.02)
    turned = encoded(PHOTO, kind, dpi=(300, 98), exif=EXIF_ID + camera_exif(6))
    assert density(turned) == pytest.approx((98, 300), abs=0.02)


@pytest.mark.parametrize(("orientation", "expected"), [(3, (300, 240)), (6, (240, 300))])
def test_kept_exif_resolutions_turn_with_the_picture(orientation, expected):
    exif = camera_exif(orientation).replace(
        struct.pack("<II", 240, 1), struct.pack("<II", 300, 1), 1
    )
    out = opened(convert(encoded(PHOTO, exif=EXIF_ID + exif), "--keep", "exif"))
    assert (out.getexif()[jpeg.X_RESOLUTION], out.getexif()[jpeg.Y_RESOLUTION]) == expected
    assert out.info["dpi"] == expected


def test_a_given_density_reaches_kept_exif():
    exif = opened(convert(camera_file("jpg"), "--keep", "exif", "--density", 600)).getexif()
    assert (exif[jpeg.X_RESOLUTION], exif[jpeg.Y_RESOLUTION]) == (600, 600)


def test_a_phone_photo_keeps_its_metadata_on_the_gpu():
    source = encoded(PHOTO, exif=EXIF_ID + camera_exif(), icc_profile=jpeg.wide_profile())
    source = inserted(source, segment(APP1, XMP_ID + CAMERA_XMP), segment(COM, b"a comment"))
    on_cpu = convert(source, "--keep", "all")
    assert convert(source, "--keep", "all", backend="cuda") == on_cpu
    entry = read_log("log")["in"]
    assert (entry["decoder"], entry["encoder"], entry["orientation"]) == ("cuda", "cuda", 6)


@pytest.mark.parametrize(
    ("data", "loss"),
    [
        (PLAIN + bytes(10) + PLAIN, "embedded pictures"),
        (encoded(PHOTO, progressive=True) + PLAIN, "embedded pictures"),
        (inserted(PLAIN, segment(APP1, XMP_ID + xmp_packet('GImage:Mime="a"'))), "embedded"),
        (PLAIN + b"\0\0\0\x18ftypmp42" + bytes(100), "lose its embedded video;"),
        (PLAIN + b"PK\3\4an archive", "lose its appended data;"),
        (encoded(PHOTO, "PNG") + b"PK\3\4an archive", "lose its appended data;"),
    ],
    ids=["second picture", "after several scans", "portrait", "motion photo", "ZIP", "PNG and ZIP"],
)
def test_in_place_does_not_lose_what_is_embedded(data, loss):
    Path("a.jpg").write_bytes(data)
    assert loss in imgkiln("--in-place", "gray", "a.jpg", status=1).messages
    assert Path("a.jpg").read_bytes() == data
    imgkiln("--in-place", "--force", "gray", "a.jpg")
    assert opened(Path("a.jpg").read_bytes()).mode == "L"


def test_a_thumbnail_or_padding_is_no_loss():
    exif = EXIF_ID + camera_exif() + PLAIN
    Path("a.jpg").write_bytes(encoded(PHOTO, exif=exif) + b"\xff\xd9\r\n" + bytes(500))
    imgkiln("--in-place", "copy", "a.jpg")
    assert opened(Path("a.jpg").read_bytes()).getexif()[jpeg.MAKE] == "Kiln Camera"
