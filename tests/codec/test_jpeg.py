"""JPEG files of every kind are read and written as libjpeg-turbo does, or refused by name."""

import shutil
import struct
from pathlib import Path

import cv2
import numpy as np
import pytest
from harness import encoded, helper_program, imgkiln, opened, picture, pixels, read_log, run, static
from jpeg_files import (
    APP0,
    APP2,
    APP14,
    COM,
    DHT,
    DQT,
    END,
    coded_data_at,
    inserted,
    patched,
    scan_offsets,
    segment,
    without,
)
from PIL import Image

PHOTO = picture(120, 88)
BASELINE = encoded(PHOTO, quality=90)
PROGRESSIVE = encoded(PHOTO, quality=90, progressive=True)
RESTARTS = cv2.imencode(".jpg", np.asarray(PHOTO), [cv2.IMWRITE_JPEG_RST_INTERVAL, 4])[1].tobytes()
FRAME_AT = BASELINE.index(b"\xff\xc0")
DATA_AT = coded_data_at(BASELINE)
SCANS = scan_offsets(PROGRESSIVE)
BAD_CODE = b"\xff\x00" * 4

needs_cjpeg = pytest.mark.skipif(not shutil.which("cjpeg"), reason="needs cjpeg")


def cjpeg(image, *options):
    return run(["cjpeg", *options], input=encoded(image, "PPM")).stdout


def convert(files, *options, status=0, backend="cpu"):
    """Converts named files to PNG in one run, and returns the log."""
    for name, data in files.items():
        Path(name).write_bytes(data)
    arguments = ["-o", "out/", "-f", "png", "-j", "1", "--log", "log", *options, "copy", *files]
    imgkiln(*arguments, status=status, backend=backend)
    return read_log("log")


def assert_decodes_as(name, data):
    np.testing.assert_array_equal(pixels(f"out/{name}.png"), np.asarray(opened(data)), name)


def assert_refused(entry, cause):
    assert entry["status"] == "failed" and cause in entry["error"], entry
    assert not Path(entry["output"]).exists()


# name: the file, the intact file that it stands for, and a part of the warning
ODD_FILES = {
    "scan-end-0": (patched(BASELINE, DATA_AT - 2, b"\0"), BASELINE, "wrong parameters"),
    "no-end-marker": (BASELINE[:-2], BASELINE, "end marker"),
    "half-end-marker": (BASELINE[:-1], BASELINE, "end marker"),
    "restarts-no-end-marker": (RESTARTS[:-2], RESTARTS, "end marker"),
    "progressive-no-end-marker": (PROGRESSIVE[:-2], PROGRESSIVE, "end marker"),
    "stray-in-header": (inserted(BASELINE, b"stray\xff\x02\xff\x00"), BASELINE, "stray"),
    "stray-before-end": (BASELINE[:-2] + bytes(40) + END, BASELINE, "stray"),
    "zeros-for-end": (BASELINE[:-2] + bytes(4000), BASELINE, "stray"),
    "zeros-after-end": (BASELINE + bytes(4000), BASELINE, None),
    "junk-for-end": (BASELINE[:-2] + b"\xff\x05junk", BASELINE, "stray"),
    "second-scan": (BASELINE[:-2] + BASELINE[DATA_AT - 14 :], BASELINE, "stray"),
    "progressive-junk": (PROGRESSIVE[:-2] + b"\xff\xc4\0\5abc" + END, PROGRESSIVE, None),
    "progressive-junk-for-end": (PROGRESSIVE[:-2] + b"\xff\x05junk", PROGRESSIVE, "end marker"),
    "junk-between-scans": (
        PROGRESSIVE[: SCANS[2]] + b"\xff\x05" + PROGRESSIVE[SCANS[2] :],
        PROGRESSIVE,
        None,
    ),
    "fill-bytes": (inserted(BASELINE, b"\xff\xff")[:-2] + b"\xff\xff" + END, BASELINE, None),
    "trailer": (BASELINE + b"trailer\xff\xd8\xff\xda", BASELINE, None),
    "late-comment": (BASELINE[:-2] + segment(COM, b"late") + END, BASELINE, None),
    "empty-segment": (inserted(BASELINE, b"\xff\xe5\0\0"), BASELINE, None),
    "jfif-version-9": (patched(BASELINE, 11, b"\x09"), BASELINE, None),
    "no-jfif": (without(BASELINE, APP0), BASELINE, None),
    "jfif-over-adobe": (inserted(BASELINE, segment(APP14, b"Adobe" + bytes(7))), BASELINE, None),
    "motion-jpeg": (without(BASELINE, DHT), BASELINE, None),
}

DAMAGED_FILES = {
    "cut": (BASELINE[: len(BASELINE) // 2], "truncated"),
    "cut-by-a-little": (BASELINE[:-8], "truncated"),
    "cut-before-data": (BASELINE[:DATA_AT], "truncated"),
    "cut-and-closed": (BASELINE[: len(BASELINE) // 2] + END, "ends early"),
    "cut-and-zeroed": (BASELINE[:1500] + bytes(20000), "truncated"),
    "progressive-zeroed": (PROGRESSIVE[:-400] + bytes(20000), "truncated"),
    "restarts-cut": (RESTARTS[: RESTARTS.index(b"\xff\xd3")], "truncated"),
    "progressive-cut-in-last-scan": (PROGRESSIVE[:-40], "truncated"),
    "progressive-cut-between-scans": (PROGRESSIVE[: SCANS[-1]], "truncated"),
    "progressive-cut-in-tables": (PROGRESSIVE[: SCANS[3] - 5], "truncated"),
    "bad-code-early": (patched(BASELINE, DATA_AT + 100, BAD_CODE * 8), "bad Huffman code"),
    "bad-code-late": (patched(BASELINE, len(BASELINE) - 200, BAD_CODE), "bad Huffman code"),
    "cut-behind-a-restart": (RESTARTS[: RESTARTS.index(b"\xff\xd3") + 2], "truncated"),
    "bad-restart": (RESTARTS.replace(b"\xff\xd2", b"\xff\xd6", 1), "restart marker"),
    "marker-in-data": (patched(BASELINE, DATA_AT + 500, b"\xff\xd4"), "ends early"),
}

UNREADABLE_FILES = {
    "empty": (b"", "empty"),
    "signature": (b"\x89PN", "truncated"),
    "cut-in-header": (BASELINE[:200], "truncated"),
    "tables-only": (BASELINE[: DATA_AT - 14] + END, "before any picture data"),
    "no-quantisers": (without(BASELINE, DQT), "Quantization table"),
    "nested": (BASELINE[:20] + BASELINE, "second picture"),
    "no-width": (patched(BASELINE, FRAME_AT + 7, bytes(2)), "width is 0"),
    "no-factors": (patched(BASELINE, FRAME_AT + 11, b"\0"), "sampling factors"),
    "dnl": (patched(BASELINE, FRAME_AT + 5, bytes(2)), "DNL"),
    "12-bit": (patched(BASELINE, FRAME_AT + 4, b"\x0c"), "12-bit JPEG"),
    "lossless": (patched(BASELINE, FRAME_AT + 1, b"\xc3"), "lossless JPEG"),
    "hierarchical": (patched(BASELINE, FRAME_AT + 1, b"\xc5"), "hierarchical JPEG"),
    "jpeg-ls": (patched(BASELINE, FRAME_AT + 1, b"\xf7"), "JPEG-LS"),
    "ppm": (encoded(PHOTO, "PPM"), "Netpbm"),
    "webp": (b"RIFF\x20\0\0\0WEBPVP8 ", "WebP"),
    "heic": (b"\0\0\0\x18ftypheic\0\0\0\0mif1heic", "HEIC"),
    "avif": (b"\0\0\0\x18ftypmif1\0\0\0\0mif1avif", "AVIF"),
    "video": (b"\0\0\0\x14ftypisom\0\0\0\0mp42 heir", "MP4"),
    "jpeg-xl": (b"\xff\x0a\xfa\x7f", "JPEG XL"),
    "jpeg-2000": (b"\0\0\0\x0cjP  \r\n\x87\n", "JPEG 2000"),
    "pdf": (b"%PDF-1.7\n", "PDF"),
    "svg": (b'\xef\xbb\xbf<?xml version="1.0"?>\n<svg/>', "SVG"),
    "html": (b"\n<!DOCTYPE html><title>404</title><svg/>", "HTML"),
    "lfs": (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
    "text": (b"hello", "not a JPEG, PNG, "),
}


def test_a_complete_picture_is_accepted_whatever_else_is_odd(backend):
    log = convert({name: data for name, (data, _, _) in ODD_FILES.items()}, backend=backend)
    for name, (_, intact, warning) in ODD_FILES.items():
        assert_decodes_as(name, intact)
        warnings = log[name]["warnings"]
        assert not warnings if warning is None else warning in warnings[0], name


def test_bad_files_fail_by_name_and_alone(backend):
    bad = {**DAMAGED_FILES, **UNREADABLE_FILES}
    files = {"first": BASELINE, **{name: data for name, (data, _) in bad.items()}, "last": BASELINE}
    log = convert(files, status=1, backend=backend)
    for name, (_, cause) in bad.items():
        assert_refused(log[name], cause)
    assert_decodes_as("first", BASELINE)
    assert_decodes_as("last", BASELINE)


def test_a_bad_code_is_seen_wherever_it_lies():
    """In mid-file, libjpeg-turbo's fast path would pass over some of these without a trace."""
    data = encoded(picture(320, 240), quality=90)
    places = range(coded_data_at(data) + 50, len(data) - 200, 400)
    files = {str(at): patched(data, at, BAD_CODE * 2) for at in places if data[at - 1] != 0xFF}
    for entry in convert(files, status=1).values():
        assert_refused(entry, "bad Huffman code")


def test_allow_truncated_writes_what_can_be_decoded():
    log = convert({name: data for name, (data, _) in DAMAGED_FILES.items()}, "--allow-truncated")
    for name, (_, cause) in DAMAGED_FILES.items():
        assert sum(cause in warning for warning in log[name]["warnings"]) == 1, log[name]
        assert pixels(f"out/{name}.png").shape == (88, 120, 3)
    cut = pixels("out/cut.png")
    np.testing.assert_array_equal(cut[:16], np.asarray(opened(BASELINE))[:16])
    assert (cut[-8:] == 128).all()


def test_a_progression_that_stops_early_by_design_gives_a_warning():
    log = convert({"coarse": PROGRESSIVE[: SCANS[-1]] + END})
    assert "short of full detail" in log["coarse"]["warnings"][0]
    assert np.abs(pixels("out/coarse.png") - np.asarray(PHOTO, int)).mean() < 12


@pytest.mark.parametrize("pipeline", ["crop:8x8+0+0", "gray|resize:8x8"])
def test_damage_fails_a_file_even_outside_the_part_that_is_used(pipeline):
    for name, (data, _) in DAMAGED_FILES.items():
        Path(name).write_bytes(data)
    imgkiln("-o", "out/", "--log", "log", pipeline, *DAMAGED_FILES, status=1)
    for name, entry in read_log("log").items():
        assert_refused(entry, DAMAGED_FILES[name][1])


def test_no_table_passes_from_one_file_to_the_next():
    files = {"a": encoded(PHOTO, optimize=True), "b": without(BASELINE, DHT)}
    log = convert({**files, "c": without(BASELINE, DQT)}, status=1)
    assert_decodes_as("b", BASELINE)
    assert log["c"]["status"] == "failed"


LAYOUTS = ["1x1", "2x1", "1x2", "2x2", "4x1", "4x2", "2x4", "1x2,1x2,1x2", "2x2,2x1,1x2"]
CODINGS = [[], ["-progressive"], ["-restart", "1B"], ["-grayscale"], ["-arithmetic"], ["-rgb"]]


def every_layout():
    rng = np.random.default_rng(0)
    return {
        f"{layout}{''.join(coding)}": cjpeg(
            picture(*rng.integers(1, 100, 2).tolist()), "-sample", layout, *coding
        )
        for layout in LAYOUTS
        for coding in CODINGS
    }


@needs_cjpeg
def test_every_layout_and_coding_decodes_as_in_pillow(backend):
    files = every_layout()
    log = convert(files, backend=backend)
    for name, data in files.items():
        assert_decodes_as(name, data)
        assert log[name]["warnings"] == []


@needs_cjpeg
def test_a_region_decodes_as_the_whole_does():
    files = every_layout() | {name: data for name, (data, _, _) in ODD_FILES.items()}
    files |= {name: data for name, (data, _) in DAMAGED_FILES.items() if "progressive" not in name}
    files["cmyk"] = encoded(PHOTO.convert("CMYK"))
    for name, data in files.items():
        Path(name).write_bytes(data)
    run([helper_program("jpeg_regions"), *files])


@needs_cjpeg
def test_a_file_of_one_scan_for_each_component_needs_them_all():
    Path("scans").write_text("0;\n1;\n2;\n")
    whole = cjpeg(PHOTO, "-scans", "scans")
    cut = whole[: scan_offsets(whole)[2]]
    log = convert({"whole": whole, "open": whole[:-2], "cut": cut, "closed": cut + END}, status=1)
    assert_decodes_as("whole", whole)
    assert_decodes_as("open", whole)
    assert_refused(log["cut"], "truncated")
    assert_refused(log["closed"], "no scan")


@needs_cjpeg
@pytest.mark.parametrize("coding", [[], ["-progressive"]])
def test_a_cut_is_seen_in_arithmetic_coding(coding):
    whole = cjpeg(PHOTO, "-arithmetic", *coding)
    cuts = {f"cut{lost}": whole[:-lost] for lost in [30, 100, len(whole) // 2]}
    log = convert({"open": whole[:-2], "half-open": whole[:-1], **cuts}, status=1)
    assert_decodes_as("open", whole)
    assert_decodes_as("half-open", whole)
    for name in cuts:
        assert_refused(log[name], "truncated")


def test_limits_are_named():
    def with_size(width, height):
        return patched(BASELINE, FRAME_AT + 5, struct.pack(">HH", height, width))

    def with_scans(count):
        last = PROGRESSIVE[SCANS[-1] : SCANS[-1] + 10]
        return PROGRESSIVE[:-2] + last * (count - len(SCANS)) + END

    def with_metadata(count):
        return inserted(BASELINE, segment(APP2, bytes(65532)) * count)

    files = {
        "pixels": with_size(65535, 65535),
        "side": with_size(65501, 1),
        "500-scans": with_scans(500),
        "501-scans": with_scans(501),
        "255-segments": with_metadata(255),
        "256-segments": with_metadata(256),
    }
    log = convert(files, "--allow-truncated", status=1)
    assert_refused(log["pixels"], "limit of 500000000 pixels")
    assert_refused(log["side"], "limit of 65500 pixels a side")
    assert_refused(log["501-scans"], "limit of 500 scans")
    assert_refused(log["256-segments"], "limit of 16 MB")
    assert log["500-scans"]["status"] == log["255-segments"]["status"] == "ok"

    convert({"just": BASELINE}, "--max-pixels", 120 * 88)
    log = convert({"over": BASELINE}, "--max-pixels", 120 * 88 - 1, status=1)
    assert_refused(log["over"], "--max-pixels")


@pytest.mark.parametrize(
    ("options", "in_pillow"),
    [
        ([], {"quality": 85, "subsampling": "4:2:0"}),
        (["-q", 1], {"quality": 1, "subsampling": "4:2:0"}),
        (["-q", 89], {"quality": 89, "subsampling": "4:2:0"}),
        (["-q", 90], {"quality": 90, "subsampling": "4:4:4"}),
        (["-q", 100, "--subsampling", 420], {"quality": 100, "subsampling": "4:2:0"}),
        (["-q", 30, "--subsampling", 444], {"quality": 30, "subsampling": "4:4:4"}),
        (["--optimize"], {"quality": 85, "subsampling": "4:2:0", "optimize": True}),
        (["--progressive"], {"quality": 85, "subsampling": "4:2:0", "progressive": True}),
    ],
)
def test_output_is_the_file_that_pillow_writes(options, in_pillow, backend):
    sources = {"a": picture(67, 35), "b": picture(1, 1), "c": picture(35, 18, channels=1)}
    for name, image in sources.items():
        Path(name).write_bytes(encoded(image, quality=95))
    imgkiln("-o", "out/", "-j", 1, *options, "copy", *sources, backend=backend)
    for name in sources:
        with Image.open(name) as image:
            layout = {"subsampling": -1} if image.mode == "L" else {}
            assert Path("out", name).read_bytes() == encoded(image, **in_pillow | layout), name


def test_an_output_that_outgrows_its_buffer_is_whole():
    noise = static(400, 400)
    noise.save("in.png")
    imgkiln("-o", "out.jpg", "-q", 95, "copy", "in.png")
    assert Path("out.jpg").read_bytes() == encoded(noise, quality=95, subsampling="4:4:4")


def test_a_side_too_long_for_jpeg_is_refused(backend):
    Path("in.jpg").write_bytes(encoded(picture(8, 1, channels=1)))
    done = imgkiln("-o", "o.jpg", "resize:65501x1,nearest", "in.jpg", status=1, backend=backend)
    assert "limit of 65500 pixels a side" in done.messages
    imgkiln("-o", "o.jpg", "resize:65500x1,nearest", "in.jpg")
    assert pixels("o.jpg").shape == (1, 65500)


@pytest.mark.parametrize("side", [350, 200, 130])
def test_white_stays_white_at_every_reduction(side):
    Image.new("RGB", (2848, 4288), "white").save("in.jpg")
    imgkiln("-o", "out.png", f"fit:{side}x{side}", "in.jpg")
    assert pixels("out.png").shape[0] == side and (pixels("out.png") == 255).all()


def test_a_16_bit_ramp_is_scaled_for_jpeg():
    cv2.imwrite("in.png", np.tile(np.arange(256, dtype=np.uint16) * 257, (16, 1)))
    imgkiln("-o", "out.jpg", "-q", 100, "copy", "in.png")
    assert np.abs(pixels("out.jpg") - np.arange(256)).max() <= 1


def test_a_flat_picture_of_375_megapixels_is_written_in_little_memory():
    """A flat gray JPEG repeats the same six bits, so the input can be made without its pixels."""
    block = encoded(Image.new("L", (32, 8), 128), quality=85)
    data_at, frame_at = coded_data_at(block), block.index(b"\xff\xc0")
    head = patched(block[:data_at], frame_at + 5, struct.pack(">HH", 15008, 25000))
    flat = head + block[data_at:-2] * (25000 // 8 * 15008 // 8 // 4) + END
    Path("in.jpg").write_bytes(flat)
    imgkiln("-o", "out.jpg", "--max-memory", "128M", "copy", "in.jpg")
    assert Path("out.jpg").read_bytes() == flat
