"""PNG's ancillary chunks: what is carried, what is kept on request, and what must not leak."""

import shutil
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from harness import imgkiln, picture, pixels, run
from PIL import Image, ImageCms
from png_files import chunk, chunks_of, damaged, noise, png, raw_profile, text

SAMPLES = noise(12, 8)
GAMMA = chunk("gAMA", struct.pack(">I", 45455))
PRIMARIES = chunk("cHRM", struct.pack(">8I", 31270, 32900, 64000, 33000, 30000, 60000, 15000, 6000))
SRGB = chunk("sRGB", b"\0")
PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
PLACE = b"SecretPlace"
XMP = (
    b'<x:xmpmeta xmlns:x="adobe:ns:meta/">'
    b'<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
    b'<rdf:Description xmlns:exif="http://ns.adobe.com/exif/1.0/" '
    b'xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:Label="Holiday" '
    b'exif:GPSAreaInformation="' + PLACE + b'"/></rdf:RDF></x:xmpmeta>'
)
ORIENTATION, ARTIST, GPS, MAP_DATUM = 0x0112, 0x013B, 0x8825, 0x12


def exif_block(orientation=1):
    """With JPEG's label before it."""
    exif = Image.Exif()
    exif.update({ORIENTATION: orientation, ARTIST: "Someone", GPS: {MAP_DATUM: PLACE.decode()}})
    return exif.tobytes()


def rewrite(*options, before=b"", after=b"", pipeline="copy", to="out.png"):
    Path("in.png").write_bytes(png(SAMPLES, before=before, after=after))
    return imgkiln(*options, "-o", to, pipeline, "in.png")


def ancillary():
    """The output's chunks, whole."""
    chunks = chunks_of(Path("out.png").read_bytes())
    return [chunk(kind, data) for kind, data in chunks if kind[0].islower()]


def reveals(secret):
    """Whether the output holds the bytes: plainly, compressed or in hexadecimal."""
    contents = [
        zlib.decompress(data.split(b"\0", 1)[1][1:]) if kind == "zTXt" else data
        for kind, data in chunks_of(Path("out.png").read_bytes())
    ]
    joined = b"".join(contents).replace(b"\n", b"")
    return secret in joined or secret.hex().encode() in joined


def info(path="out.png"):
    with Image.open(path) as image:
        image.load()
        return image.info


def test_colour_chunks_are_carried_and_change_no_pixel():
    chunks = [chunk("gAMA", struct.pack(">I", 100000)), PRIMARIES, chunk("cICP", b"\x0c\x0d\0\1")]
    rewrite(before=b"".join(chunks))
    assert ancillary() == chunks
    assert np.array_equal(pixels("out.png"), SAMPLES)


def test_chunks_that_describe_the_old_pixels_are_dropped():
    stale = chunk("sBIT", b"\5\5\5") + chunk("bKGD", bytes(6)) + chunk("tIME", bytes(7))
    rewrite("--keep", "all", before=stale + SRGB + SRGB + GAMMA)
    assert ancillary() == [SRGB, GAMMA]


@pytest.mark.parametrize(
    "bad",
    [
        damaged(GAMMA),
        chunk("gAMA", bytes(4)),
        chunk("sRGB", b"\4"),
        chunk("cHRM", bytes(5)),
        chunk("pHYs", bytes(8)),
        chunk("iCCP", b"name\0\0not zlib"),
        damaged(chunk("eXIf", exif_block(6)[6:])),
        chunk("tEXt", b"no end to the keyword"),
        text(" Title", b"a keyword may not start with a space"),
        text("Title", b"nor a text hold \0"),
        chunk("iTXt", b"Title\0\0"),
        text("Raw profile type exif", b"\nexif\n1\nzz"),
    ],
    ids=lambda bad: bad[4:8].decode(),
)
def test_a_damaged_chunk_is_left_out_with_a_warning(bad):
    assert f"damaged {bad[4:8].decode()} chunk" in rewrite("--keep", "all", before=bad).messages
    assert ancillary() == []
    assert np.array_equal(pixels("out.png"), SAMPLES)


@pytest.mark.parametrize("stored", [text("any", PROFILE, "iCCP"), raw_profile("icc", PROFILE)])
@pytest.mark.parametrize("to", ["out.png", "out.jpg"])
def test_a_profile_is_carried(stored, to):
    rewrite(before=stored, to=to)
    assert info(to)["icc_profile"] == PROFILE


def test_a_profile_overrules_the_srgb_chunk_and_leaves_a_gray_picture():
    before = SRGB + text("any", PROFILE, "iCCP")
    rewrite(before=before)
    assert [whole[4:8] for whole in ancillary()] == [b"iCCP"]
    rewrite(before=before, pipeline="gray")
    assert "icc_profile" not in info()


@pytest.mark.parametrize("unit", [0, 1])
def test_density_is_carried_unchanged(unit):
    density = chunk("pHYs", struct.pack(">IIB", 2835, 1001, unit))
    rewrite(before=density)
    assert ancillary() == [density]
    rewrite("--density", 300, before=density)
    assert ancillary() == [chunk("pHYs", struct.pack(">IIB", 11811, 11811, 1))]


def test_texts_stay_only_when_kept():
    texts = [text("Title", b"caf\xe9"), text("Author", b"A", "zTXt"), text("Note", b"B", "iTXt")]
    rewrite("--keep", "exif,xmp,gps", before=texts[0], after=texts[1] + texts[2])
    assert ancillary() == []
    rewrite("--keep", "text", before=texts[0], after=texts[1] + texts[2])
    assert ancillary() == texts


@pytest.mark.parametrize(
    "comment,expected",
    [
        (b"two\r\nlines\0", "two\nlines"),
        ("café ☕".encode(), "café ☕"),
        ("café".encode("latin-1"), "café"),
        (b"\xc0\xaf is overlong", "À¯ is overlong"),
        (b"\xed\xa0\xbd is a surrogate", "í\xa0½ is a surrogate"),
    ],
)
def test_a_jpegs_comment_becomes_valid_text(comment, expected):
    picture(8, 8).save("in.jpg", comment=comment)
    imgkiln("--keep", "text", "-o", "out.png", "copy", "in.jpg")
    assert info()["Comment"] == expected
    if shutil.which("pngcheck"):
        run(["pngcheck", "out.png"])


def test_a_comment_goes_to_jpeg():
    rewrite("--keep", "text", before=text("Comment", b"hello", "zTXt"), to="out.jpg")
    assert info("out.jpg")["comment"] == b"hello"


EXIF_STORES = {
    "eXIf": lambda block: chunk("eXIf", block[6:]),
    "eXIf with a label": lambda block: chunk("eXIf", block),
    "raw exif": lambda block: raw_profile("exif", block),
    "raw APP1": lambda block: raw_profile("APP1", block),
    "eXIf after another": lambda block: raw_profile("exif", exif_block(3)) + chunk("eXIf", block),
}


@pytest.mark.parametrize("store", EXIF_STORES)
@pytest.mark.parametrize("where", ["before", "after"])
def test_exif_turns_the_picture_and_is_kept_upright(store, where):
    stale = text("exif:Orientation", b"6")
    rewrite("--keep", "all", **{where: EXIF_STORES[store](exif_block(6)) + stale})
    assert np.array_equal(pixels("out.png"), np.rot90(SAMPLES, -1))
    assert [whole[4:8] for whole in ancillary()] == [b"eXIf"]
    with Image.open("out.png") as image:
        assert image.getexif()[ARTIST] == "Someone"
        assert image.getexif().get(ORIENTATION, 1) == 1


HIDING_PLACES = {
    **{name: store(exif_block()) for name, store in EXIF_STORES.items()},
    "XMP": text("XML:com.adobe.xmp", XMP, "iTXt"),
    "XMP as plain text": text("XML:com.adobe.xmp", XMP),
    "raw XMP": raw_profile("xmp", XMP),
    "raw 8BIM": raw_profile("8bim", b"8BIM\x04\x22" + exif_block()),
    "raw IPTC in 8BIM": raw_profile("iptc", b"8BIM\x04\x22" + exif_block()),
    "a field as text": text("exif:GPSMapDatum", PLACE),
}


@pytest.mark.parametrize("place", HIDING_PLACES)
def test_a_position_stays_only_with_gps(place):
    for keep, stays in [("all", True), ("exif,xmp,text", False), ("text", False), ("none", False)]:
        rewrite("--keep", keep, before=HIDING_PLACES[place])
        assert reveals(PLACE) == stays, keep


@pytest.mark.parametrize("place", ["XMP", "XMP as plain text", "raw XMP"])
def test_the_rest_of_the_xmp_is_kept(place):
    rewrite("--keep", "xmp", before=HIDING_PLACES[place])
    assert "Holiday" in info()["XML:com.adobe.xmp"]
