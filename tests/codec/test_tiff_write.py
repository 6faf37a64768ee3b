"""The TIFFs that we write hold their pixels and metadata, for any reader."""

import shutil
import struct
from pathlib import Path

import jpeg_files as j
import numpy as np
import pytest
import tiff_files as t
from harness import encoded, imgkiln, opened, picture, pixels, read_tree, run
from metadata_runs import PLAIN, copied, jpeg_with, replaced
from PIL import Image
from tiff_files import Page, pages_of, tiff

BILEVEL = picture(203, 90, 1).convert("1")
READERS = {
    "vips": ["vips", "copy", "{}", "again.png"],
    "convert": ["convert", "-regard-warnings", "{}", "again.png"],
}


def written(image, *options):
    return copied(encoded(image, "PNG"), *options, to="tif")[0]


def rgba(image):
    return np.asarray(image.convert("RGBA"))


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_pixels_are_deflated_without_loss(channels):
    image = picture(701, 400, channels)
    ((page, tags),) = pages_of(written(image))
    assert page.mode == image.mode and np.array_equal(page, image)
    assert tags[t.COMPRESSION] == t.DEFLATE and len(tags[t.STRIP_OFFSETS]) > 1


@pytest.mark.parametrize("mode", ["L", "LA", "RGB", "RGBA"])
def test_opaque_black_and_white_is_g4_and_nothing_else_is(mode):
    image = BILEVEL.convert("L").convert(mode)
    ((page, tags),) = pages_of(written(image))
    assert (tags[t.COMPRESSION], tags[t.PHOTOMETRIC]) == (t.G4, t.WHITE_IS_ZERO)
    assert np.array_equal(page, BILEVEL)
    samples = np.array(image)
    samples.reshape(-1)[-1] = 254
    ((page, tags),) = pages_of(written(Image.fromarray(samples)))
    assert tags[t.COMPRESSION] == t.DEFLATE and np.array_equal(page, samples)


@pytest.mark.parametrize("reader", READERS)
def test_other_programs_read_what_pillow_does(reader):
    if not shutil.which(reader):
        pytest.skip(f"{reader} is absent")
    files = [written(picture(37, 20, channels)) for channels in (1, 2, 3, 4)]
    files += [written(picture(37, 20), "--colors", count) for count in (2, 4, 16, 256)]
    files += [written(BILEVEL), copied(jpeg_with(j.camera_exif(1, ">")), "--keep=all", to="tif")[0]]
    for data in files:
        Path("a.tif").write_bytes(data)
        assert not run([word.format("a.tif") for word in READERS[reader]]).messages
        assert np.array_equal(rgba(Image.open("again.png")), rgba(opened(data)))


def test_more_effort_gives_a_smaller_file():
    image = picture(20, 20).resize((200, 200))
    files = [written(image, "--compression", effort) for effort in (0, 1, 9)]
    assert len(files[0]) > len(files[1]) > len(files[2])
    assert all(np.array_equal(opened(data), image) for data in files)


def test_check_sees_through_the_compression_of_every_page():
    first, second = (Page(np.asarray(picture(50, 40, seed=seed))) for seed in (0, 1))
    books = {
        "same": tiff(first, second),
        "pixels": tiff(first, first),
        "fewer": tiff(first),
        "density": tiff(first, Page(second.samples, {t.X_RESOLUTION: 9.0, t.Y_RESOLUTION: 9.0})),
    }
    Path("book.tif").write_bytes(books["same"])
    imgkiln("--compression", 0, "-o", "out.tif", "copy", "book.tif")
    for name, data in books.items():
        Path("book.tif").write_bytes(data)
        imgkiln("--check", "-o", "out.tif", "copy", "book.tif", status=0 if name == "same" else 4)


def test_the_bytes_do_not_depend_on_workers_or_back_end():
    Path("in").mkdir()
    picture(200, 150).save("in/a.jpg")
    picture(90, 150, 4).save("in/b.tif")
    BILEVEL.save("in/c.bmp")
    command = ["-a", "-f", "tif", "fit:99x99|sharpen:1", "in", "-o"]
    imgkiln("-j1", *command, "one")
    imgkiln("-j3", *command, "card", backend="cuda")
    assert len(read_tree("one")) == 3 and read_tree("one") == read_tree("card")
    imgkiln("--check", *command, "one")
    piped = imgkiln("fit:99x99|sharpen:1", "-", "-o", "-", input=Path("in/b.tif").read_bytes())
    assert piped.stdout == read_tree("one")["b.tif"]


@pytest.mark.parametrize("order", "<>")
def test_metadata_crosses_from_jpeg_and_back(order):
    iptc = b"\x1c\x02\x78\x00\x02hi"
    source = j.inserted(
        jpeg_with(j.camera_exif(6, order), j.CAMERA_XMP), j.photoshop_segment({0x404: iptc})
    )
    middle, warnings = copied(source, "--keep", "all", to="tif")
    tags = opened(middle).tag_v2
    assert not warnings and tags[t.IPTC] == iptc and b"GPSLatitude" in tags[t.XMP]
    assert (tags[t.ORIENTATION], tags[t.X_RESOLUTION], tags[t.WIDTH]) == (1, 240, 40)
    again, warnings = copied(middle, "--keep", "all")
    exif = opened(again).getexif()
    assert not warnings and exif[j.MAKE] == "Kiln Camera" and t.STRIP_OFFSETS not in exif
    assert exif.get_ifd(j.EXIF_DIRECTORY)[j.MAKER_NOTE] == b"a maker note"
    assert j.LATITUDE_BYTES in again and again.count(iptc) == 1 and b"GPSLatitude" in again

    private = copied(middle, "--keep", "exif,xmp", to="tif")[0]
    assert b"Kiln" in private and j.LATITUDE_BYTES not in private and b"GPS" not in private
    assert b"Kiln" not in copied(middle, to="tif")[0]


def test_a_maker_notes_offsets_move_with_it():
    def exif(offset):
        note = struct.pack("<HHHIII", 1, 6, j.ASCII, 8, offset, 0) + b"Model 5\0"
        return j.exif_of({j.EXIF_DIRECTORY: {j.MAKER_NOTE: (j.UNDEFINED, note)}})

    middle = copied(jpeg_with(exif(exif(0).index(b"Model"))), "--keep", "exif", to="tif")[0]
    again = opened(copied(middle, "--keep", "exif")[0]).info["exif"].removeprefix(j.EXIF_ID)
    for data in (middle, again):
        at = data.index(b"Model")
        assert struct.unpack_from("<I", data, at - 8) == (at,)


def test_in_place_keeps_a_bigtiffs_tags():
    tags = {
        t.DESCRIPTION: "Folio 12",
        t.IPTC: b"\x1c\x02\x78\x00\x02hi",
        t.PROFILE: j.wide_profile(),
    }
    tags |= {65000: b"a scanner's own", t.X_RESOLUTION: 299.5, t.Y_RESOLUTION: 300.0}
    out, warnings = replaced(tiff(Page(np.asarray(picture(9, 9)), tags), order=">", big=True))
    kept = opened(out).tag_v2
    assert not warnings and all(
        kept[tag] == tags[tag] for tag in (t.DESCRIPTION, t.IPTC, t.PROFILE)
    )
    assert kept[65000] == tags[65000]
    assert opened(out).info["dpi"] == pytest.approx((299.5, 300), abs=0.02)


def test_densities_stay_whole_numbers():
    from_png = opened(copied(encoded(BILEVEL, "PNG", dpi=(204, 98)), to="tif")[0])
    assert from_png.info["dpi"] == (204, 98)
    assert opened(copied(PLAIN, "--density", "600", to="tif")[0]).info["dpi"] == (600, 600)


def test_srgb_converts_a_tiff():
    image = picture(20, 20)
    for kind in ("png", "tiff"):
        image.save(f"a.{kind}", icc_profile=j.wide_profile())
        imgkiln("--srgb", "copy", f"a.{kind}", "-o", f"b.{kind}")
    assert np.array_equal(pixels("b.tiff"), pixels("b.png"))
    assert "icc_profile" not in Image.open("b.tiff").info
