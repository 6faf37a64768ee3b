"""The two formats that are only read, and become PNG."""

import itertools
import struct
from pathlib import Path

import numpy as np
import pytest
from bmp_files import BITFIELDS, RLE4, RLE8, bmp, stored_rows
from harness import encoded, imgkiln, opened, picture, pixels, read_tree
from jpeg_files import CAMERA_XMP, patched, wide_profile
from metadata_runs import copied
from png_files import noise, pack
from reading import assert_read_as, assert_refused, convert_all, zero_tail

WIDTH, HEIGHT = 45, 37
INDEXED = picture(WIDTH, HEIGHT).quantize(100)
GIF = encoded(INDEXED, "GIF", interlace=False, optimize=False)
ANIMATED = encoded(INDEXED, "GIF", save_all=True, append_images=[INDEXED.rotate(180)])
FRAME_AT = GIF.index(struct.pack("<c4H", b",", 0, 0, WIDTH, HEIGHT))
PALETTE = noise(256, 1)[0].astype(np.uint8)


def test_gifs_give_their_first_picture(backend):
    rgb = INDEXED.convert("RGB")
    clear = encoded(INDEXED, "GIF", transparency=7)
    moved = patched(GIF, FRAME_AT + 1, struct.pack("<HH", 25, 20))
    on_screen = np.pad(np.asarray(INDEXED.convert("RGBA")), [(20, 3), (25, 0), (0, 0)])
    cases = {
        "plain": (GIF, rgb),
        "interlaced": (encoded(INDEXED, "GIF", interlace=True), rgb),
        "transparent": (clear, opened(clear).convert("RGBA")),
        "animated": (ANIMATED, rgb),
        "no-end": (GIF[:-1], rgb),
        "stray-zero": (GIF[:FRAME_AT] + b"\0" + GIF[FRAME_AT:-1] + b"\0;", rgb),
        "low-and-too-far-right": (patched(moved, 8, struct.pack("<H", 60)), on_screen),
    }
    log = assert_read_as(cases, backend)
    assert {name: entry["warnings"] for name, entry in log.items() if entry["warnings"]} == {
        "animated": ["animated GIF: only its first picture is used"],
        "no-end": ["GIF has no end marker"],
    }


def test_a_gifs_profile_comment_and_xmp_are_read():
    def blocks(data):
        parts = [data[at : at + 255] for at in range(0, len(data), 255)]
        return b"".join(bytes([len(part)]) + part for part in parts) + b"\0"

    extensions = b"!\xff\x0bICCRGBG1012" + blocks(wide_profile()) + b"!\xfe" + blocks(b"hello")
    extensions += b"!\xff\x0bXMP DataXMP" + CAMERA_XMP + bytes([1, *range(255, -1, -1), 0])
    out, warnings = copied(GIF[:FRAME_AT] + extensions + GIF[FRAME_AT:], "--keep", "all", to="png")
    info = opened(out).info
    assert (info["icc_profile"], info["Comment"], warnings) == (wide_profile(), "hello", "")
    assert "GPSLatitude" in info["XML:com.adobe.xmp"]


def with_palette(depth, palette=PALETTE, height=HEIGHT, **options):
    indices = noise(WIDTH, HEIGHT, 1, depth)
    data = stored_rows(pack(indices, depth), top_down=height < 0)
    file = bmp(WIDTH, height, depth, data, palette=palette[: 1 << depth].tolist(), **options)
    return file, palette[indices[..., 0]]


def with_masks(depth, masks, shown=None, values=None, **options):
    if values is None:
        values = np.random.default_rng(0).integers(0, 1 << depth, (HEIGHT, WIDTH))
    rows = values.astype(f"<u{depth // 8}").view(np.uint8)
    options.setdefault("compression", BITFIELDS if masks else 0)
    file = bmp(WIDTH, HEIGHT, depth, stored_rows(rows), masks=masks, **options)
    return file, np.dstack([np.rint((values & mask) / mask * 255) for mask in shown or masks])


RGB_MASKS = (0xFF0000, 0xFF00, 0xFF)
RGBA_MASKS = (*RGB_MASKS, 0xFF000000)
BMP = encoded(picture(WIDTH, HEIGHT), "BMP")


def test_bmps_of_every_depth_and_header(backend):
    cases = {f"palette{depth}": with_palette(depth) for depth in (1, 2, 4, 8)}
    cases |= {f"header{size}": with_palette(4, version=size) for size in (12, 64, 108, 124)}
    gray, levels = with_palette(8, PALETTE[:, [0, 0, 0]])
    cases |= {
        "top-down": with_palette(8, height=-HEIGHT),
        "gray": (gray, levels[..., 0]),
        "24": (BMP, picture(WIDTH, HEIGHT)),
        "no-last-padding": (BMP[:-1], picture(WIDTH, HEIGHT)),
        "555": with_masks(16, (), (0x7C00, 0x3E0, 0x1F)),
        "565": with_masks(16, (0xF800, 0x7E0, 0x1F)),
        "4444": with_masks(16, (0xF, 0xF0, 0xF00, 0xF000), version=56),
        "spare-byte": with_masks(32, (), RGB_MASKS),
        "alpha": with_masks(32, RGBA_MASKS, version=124),
        "unused-alpha": with_masks(
            32, RGBA_MASKS, RGB_MASKS, noise(WIDTH, HEIGHT, 1, 16)[..., 0], version=108
        ),
    }
    for name, offset in itertools.product(("palette8", "565", "24"), (0, 54)):
        file, samples = cases[name]
        cases[f"{name}-rows-at-{offset}"] = patched(file, 10, struct.pack("<I", offset)), samples
    assert not any(entry["warnings"] for entry in assert_read_as(cases, backend).values())


def with_runs(codes, depth=8):
    compression = RLE8 if depth == 8 else RLE4
    return bmp(5, 3, depth, bytes(codes), compression=compression, palette=PALETTE[:16].tolist())


def test_runs_repeat_spell_out_and_jump():
    eight = [2, 7, 0, 3, 1, 2, 3, 0, 0, 0, 1, 9, 0, 2, 2, 1, 2, 4, 0, 1]
    four = [3, 0x12, 0, 0, 0, 5, 0x34, 0x56, 0x70, 0, 0, 0, 1, 0xF0, 0, 1]
    convert_all({"8": with_runs(eight), "4": with_runs(four, 4)})
    assert np.array_equal(
        pixels("out/8.png"), PALETTE[np.array([[0, 0, 0, 4, 4], [9, 0, 0, 0, 0], [7, 7, 1, 2, 3]])]
    )
    assert np.array_equal(
        pixels("out/4.png"), PALETTE[np.array([[15, 0, 0, 0, 0], [3, 4, 5, 6, 7], [1, 2, 1, 0, 0]])]
    )


def test_a_bmps_profile_and_density_are_read():
    file, _ = with_palette(4, version=124, profile=wide_profile())
    info = opened(copied(file, to="png")[0]).info
    assert info["icc_profile"] == wide_profile()
    assert info["dpi"] == pytest.approx((300, 150), abs=0.02)
    assert "colour profile" in copied(file[:-1], to="png")[1]


DAMAGED = {
    "cut-gif": (GIF[:-200], "truncated GIF"),
    "cut-animation": (ANIMATED[:-200], "truncated GIF"),
    "zeros-gif": (zero_tail(GIF), "damaged GIF"),
    "cut-bmp": (BMP[:-2], "truncated BMP"),
    "cut-runs": (with_runs([5, 1, 0, 0, 0, 5, 1]), "truncated BMP"),
    "zeros-runs": (with_runs([5, 1] + [0] * 40), "truncated BMP"),
    "long-run": (with_runs([200, 1, 0, 1]), "leave the picture"),
    "far-jump": (with_runs([0, 2, 0, 9, 1, 1, 0, 1]), "leave the picture"),
}
UNREADABLE = {
    "gif-header": (GIF[:40], "truncated GIF"),
    "no-frame": (GIF[:FRAME_AT] + b";", "no picture"),
    "wide-codes": (patched(GIF, FRAME_AT + 10, b"\x0b"), "LZW codes"),
    "huge-gif": (patched(GIF, 6, b"\xff" * 4), "65535x65535 is over the limit"),
    "bmp-header": (BMP[:40], "truncated BMP"),
    "text": (b"BMW and other makes of car, by year", "damaged BMP"),
    "huge-bmp": (bmp(100000, 100000, 24, b""), "100000x100000 is over the limit"),
    "no-width": (bmp(0, 1, 24, b""), "width"),
    "no-palette": (patched(bmp(1, 1, 8, bytes(5)), 10, b"\x37"), "no palette"),
    "no-palette-or-rows": (bmp(1, 1, 8, bytes(4)), "truncated BMP"),
    "wrapped": (bmp(1, 1, 0, bytes(4), compression=5), "wraps a JPEG or a PNG"),
    "64": (bmp(1, 1, 64, bytes(8)), "64 bits"),
    "split-mask": (with_masks(16, (0x101, 0x20, 0x2))[0], "side by side"),
}


def test_bad_files_fail_with_their_cause():
    assert_refused(DAMAGED | UNREADABLE)


def test_allow_truncated_gives_what_there_is():
    assert_refused(UNREADABLE, "--allow-truncated")
    log = convert_all({name: data for name, (data, _) in DAMAGED.items()}, "--allow-truncated")
    for name, (_, cause) in DAMAGED.items():
        assert any(cause in warning for warning in log[name]["warnings"])
    assert np.array_equal(pixels("out/cut-gif.png")[:20], np.asarray(INDEXED.convert("RGB"))[:20])
    assert np.array_equal(pixels("out/cut-bmp.png")[1:], np.asarray(opened(BMP))[1:])


def test_they_become_png_and_cannot_be_replaced():
    Path("in").mkdir()
    Path("in/a.gif").write_bytes(GIF)
    Path("in/b.BMP").write_bytes(BMP)
    imgkiln("-a", "-o", "out", "flip", "in")
    assert {name: opened(data).format for name, data in read_tree("out").items()} == {
        "a.png": "PNG",
        "b.png": "PNG",
    }
    messages = imgkiln("-a", "--in-place", "flip", "in", status=1).messages
    assert "GIF cannot be written" in messages and "BMP cannot be written" in messages
    assert read_tree("in") == {"a.gif": GIF, "b.BMP": BMP}
