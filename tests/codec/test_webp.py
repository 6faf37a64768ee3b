"""Reading and writing WebP."""

import struct
from pathlib import Path

import numpy as np
import pytest
from harness import encoded, imgkiln, opened, picture, static
from jpeg_files import CAMERA_XMP, camera_exif
from metadata_runs import copied, replaced, replaced_only_by_force
from PIL import Image
from reading import assert_refused, convert_all, zero_tail

PHOTO, CUTOUT = picture(150, 100), picture(150, 100, 4)
LOSSY, LOSSLESS = encoded(PHOTO, "WEBP"), encoded(PHOTO, "WEBP", lossless=True, method=0)
ANIMATED = encoded(PHOTO, "WEBP", save_all=True, append_images=[PHOTO.rotate(180)])


def chunk(kind, data):
    return kind + struct.pack("<I", len(data)) + data + bytes(len(data) % 2)


def riff(*chunks):
    return chunk(b"RIFF", b"WEBP" + b"".join(chunks))


def three_bytes(*numbers):
    return b"".join(number.to_bytes(3, "little") for number in numbers)


def canvas(width, height, flags=0):
    return chunk(b"VP8X", bytes([flags, 0, 0, 0]) + three_bytes(width - 1, height - 1))


def extended(*chunks):
    """The photo, and chunks that its flags do not announce."""
    return riff(canvas(*PHOTO.size), LOSSY[12:], *chunks)


def test_pixels_are_libwebps(backend):
    files = {
        "lossy": LOSSY,
        "lossless": LOSSLESS,
        "lossy-alpha": encoded(CUTOUT, "WEBP"),
        "lossless-alpha": encoded(CUTOUT, "WEBP", lossless=True, method=0),
    }
    for name, line in convert_all(files, pipeline="crop:41x30+9+7|flop", backend=backend).items():
        assert np.array_equal(line["pixels"], np.asarray(opened(files[name]))[7:37, 49:8:-1]), name
        assert not line["warnings"]


def test_the_exif_orientation_is_applied_with_or_without_its_label():
    exif = camera_exif(6)
    files = {"plain": extended(chunk(b"EXIF", exif))}
    files["labelled"] = extended(chunk(b"EXIF", b"Exif\0\0" + exif))
    for line in convert_all(files).values():
        assert np.array_equal(line["pixels"], np.rot90(opened(LOSSY), -1))


def test_an_animation_gives_its_first_frame_on_a_transparent_canvas():
    frame = chunk(b"ANMF", three_bytes(3, 5, 149, 99, 100) + b"\0" + LOSSLESS[12:])
    placed = riff(canvas(160, 120, flags=2), chunk(b"ANIM", b"\xff" * 6), frame, frame)
    log = convert_all({"whole": ANIMATED, "placed": placed})
    assert np.array_equal(log["whole"]["pixels"], opened(ANIMATED).convert("RGB"))
    expected = Image.new("RGBA", (160, 120))
    expected.paste(PHOTO, (6, 10))
    assert np.array_equal(log["placed"]["pixels"], expected)
    assert all("animated WebP" in line["warned"] for line in log.values())


DAMAGED = {
    "cut-lossy": (LOSSY[:-500], "truncated"),
    "cut-lossless": (LOSSLESS[:-500], "truncated"),
    "cut-frames": (ANIMATED[:-500], "truncated"),
    "zeros-lossy": (zero_tail(LOSSY), "ends in zeros"),
    "zeros-lossless": (zero_tail(LOSSLESS), "ends in zeros"),
}


def test_bad_files_fail_by_name():
    huge = riff(canvas(100_000, 100_000, 2), chunk(b"ANMF", bytes(16) + LOSSY[12:]))
    bad = DAMAGED | {
        "no-header": (LOSSY[:22], "truncated"),
        "no-picture": (riff(canvas(9, 9)), "no picture"),
        "other-size": (riff(canvas(9, 9), LOSSY[12:]), "its header says 9x9"),
        "huge": (huge, "100000x100000 is over the limit"),
    }
    assert_refused(bad)


def test_allow_truncated_gives_the_rows_that_are_there():
    log = convert_all({name: data for name, (data, _) in DAMAGED.items()}, "--allow-truncated")
    for name, line in log.items():
        whole = opened({"lossy": LOSSY, "lossless": LOSSLESS}.get(name.split("-")[1], ANIMATED))
        assert np.array_equal(line["pixels"][:8], np.asarray(whole)[:8, :, :3]), name
        assert "truncated" in line["warned"]


def test_a_complete_picture_is_accepted_whatever_else_is_odd():
    half_flat = Image.new("RGB", (400, 400))
    half_flat.paste(static(400, 120))
    flat = [encoded(half_flat, "WEBP", lossless=each, method=0, quality=0) for each in (0, 1)]
    assert any(data.endswith(bytes(32)) for data in flat)
    files = {"flat-lossy": flat[0], "flat-lossless": flat[1], "padded": LOSSY + bytes(99)}
    log = convert_all(files | {"cut-xmp": extended(chunk(b"XMP ", CAMERA_XMP))[:-9]})
    assert "its picture is complete" in log.pop("cut-xmp")["warned"]
    assert not any(line["warnings"] for line in log.values())


@pytest.mark.parametrize(
    "options, theirs",
    [
        ([], {"quality": 90, "method": 4}),
        (["-q", "50,webp=30", "--compression", "0"], {"quality": 30, "method": 0}),
        (["-q", "70,avif=30", "--compression", "9"], {"quality": 70, "method": 6}),
    ],
)
def test_a_lossy_file_is_the_one_that_pillow_writes(options, theirs):
    ours, _ = copied(encoded(PHOTO, "PNG"), *options, to="webp")
    assert ours == encoded(PHOTO, "WEBP", **theirs)


def test_lossless_keeps_every_pixel():
    images = {str(channels): picture(40, 30, channels) for channels in (1, 2, 3, 4)}
    images["4"].putpixel((0, 0), (1, 2, 3, 0))
    convert_all(
        {name: encoded(each, "PNG") for name, each in images.items()}, "--lossless", to="webp"
    )
    for name, image in images.items():
        expected = image.convert("RGBA" if "A" in image.mode else "RGB")
        assert np.array_equal(Image.open(f"out/{name}.webp"), expected)


def test_lossless_needs_an_output_that_can_be_webp():
    PHOTO.save("a.png")
    for options in ([], ["-f", "avif"], ["-f", "jpg,png"]):
        done = imgkiln("--lossless", *options, "-o", "out/", "copy", "a.png", status=2)
        assert "--lossless is for WebP" in done.messages
    imgkiln("--lossless", "-f", "jpg,webp", "-o", "out/", "copy", "a.png")


def test_check_sees_through_the_effort_of_a_lossless_file():
    PHOTO.save("a.png")
    command = ["--lossless", "-o", "a.webp", "--compression"]
    imgkiln(*command, 0, "copy", "a.png")
    assert imgkiln(*command[:1], "-f", "webp", "-o", "-", "copy", "a.png").stdout != (
        Path("a.webp").read_bytes()
    )
    imgkiln("--check", *command, 4, "copy", "a.png")
    imgkiln("--check", *command, 4, "flip", "a.png", status=4)
    imgkiln("--check", *command, 4, "--density", 300, "copy", "a.png", status=4)


def test_in_place_a_lossless_file_stays_so_unless_a_quality_is_given():
    assert np.array_equal(opened(replaced(LOSSLESS)[0]), np.asarray(PHOTO)[::-1])
    assert replaced(LOSSLESS, "flip", "-q", "80")[0][12:16] == b"VP8 "


def test_in_place_nothing_is_lost_in_silence():
    private = chunk(b"prVt", b"odd")
    out, warnings = replaced(extended(private))
    assert out.endswith(private) and opened(out).size == PHOTO.size and not warnings
    assert "vendor's data" in copied(extended(private), "--keep", "all", to="webp")[1]
    replaced_only_by_force(ANIMATED, "animation frames")
    replaced_only_by_force(LOSSY + b"PK\3\4", "appended data")
    replaced_only_by_force(extended(chunk(b"C2PA", b"signed")), "C2PA")
    replaced_only_by_force(extended(chunk(b"EXIF", camera_exif()))[:-9], "damaged EXIF")
    replaced_only_by_force(extended(*(chunk(b"EXIF", camera_exif(n)) for n in (1, 3))), "second")
