"""Declares colour spaces in files, and shows files as a colour-managed viewer would."""

import io
import struct
from pathlib import Path

import numpy as np
from harness import imgkiln, opened, read_log
from PIL import Image, ImageCms
from png_files import SIGNATURE, chunk, chunks_of

# White, red, green and blue.
SRGB = (0.3127, 0.329, 0.64, 0.33, 0.30, 0.60, 0.15, 0.06)
ADOBE_RGB = (0.3127, 0.329, 0.64, 0.33, 0.21, 0.71, 0.15, 0.06)
P3 = (0.3127, 0.329, 0.68, 0.32, 0.265, 0.69, 0.15, 0.06)
BT2020 = (0.3127, 0.329, 0.708, 0.292, 0.17, 0.797, 0.131, 0.046)


def gamma_chunk(gamma):
    return chunk("gAMA", struct.pack(">I", round(gamma * 100000)))


def primaries_chunk(primaries):
    return chunk("cHRM", struct.pack(">8I", *(round(value * 100000) for value in primaries)))


def code_points_chunk(primaries, transfer, full_range=True):
    return chunk("cICP", bytes([primaries, transfer, 0, full_range]))


def adobe_exif(order="<", colour_space=0xFFFF, index=b"R03"):
    """As a camera that is set to Adobe RGB writes it."""

    def directory(*entries):
        body = b"".join(struct.pack(order + "HHI4s", *entry) for entry in entries)
        return struct.pack(order + "H", len(entries)) + body + bytes(4)

    def pointer(tag, offset):
        return tag, 4, 1, struct.pack(order + "I", offset)

    head = (b"II*\0" if order == "<" else b"MM\0*") + struct.pack(order + "I", 8)
    space = (0xA001, 3, 1, struct.pack(order + "H", colour_space))
    photo = directory(space, pointer(0xA005, 56))
    return head + directory(pointer(0x8769, 26)) + photo + directory((1, 2, 4, index))


def srgb_light(values):
    return np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)


def to_xyz(primaries):
    points = np.reshape(primaries, (4, 2))
    white, *corners = np.column_stack([points, 1 - points.sum(axis=1)])
    return np.transpose(corners) * np.linalg.solve(np.transpose(corners), white / white[1])


def as_srgb(samples, light, primaries=SRGB):
    """`light` is the space's transfer curve. Gray is given as RGB."""
    linear = light(np.asarray(samples) / 255) * np.ones(3)
    linear = np.clip(linear @ np.linalg.solve(to_xyz(SRGB), to_xyz(primaries)).T, 0, 1)
    curved = np.where(linear < 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)
    return 255 * curved


def shown(data):
    """A file's colours in sRGB. Of PNG's chunks it knows gAMA, cHRM, and cICP for Display P3."""
    image = opened(data)
    chunks = dict(chunks_of(data)) if data.startswith(SIGNATURE) else {}
    colours = image.convert("RGB" if "RGB" in image.mode else "L")
    samples = np.asarray(image.convert("RGB"))
    if "cICP" in chunks:
        assert chunks["cICP"] == bytes([12, 13, 0, 1])
        return as_srgb(samples, srgb_light, P3)
    if profile := image.info.get("icc_profile"):
        flags = 0x100  # cmsFLAGS_NOOPTIMIZE
        srgb = ImageCms.createProfile("sRGB")
        source = io.BytesIO(profile)
        return np.asarray(
            ImageCms.profileToProfile(colours, source, srgb, outputMode="RGB", flags=flags)
        )
    gamma, primaries = image.info.get("gamma"), image.info.get("chromaticity", SRGB)
    if gamma and "sRGB" not in chunks and (round(gamma, 2), primaries) != (0.45, SRGB):
        return as_srgb(samples, lambda values: values ** (1 / gamma), primaries)
    return samples


def convert(data, *options, to="png", pipeline="copy", backend="cpu"):
    """The output's bytes, and the warnings."""
    Path("in").write_bytes(data)
    arguments = ["-o", f"out.{to}", "--log", "log", *(["-q", 100] if to == "jpg" else []), *options]
    imgkiln(*arguments, pipeline, "in", backend=backend)
    return Path(f"out.{to}").read_bytes(), read_log("log")["in"]["warnings"]


def patches(*colours):
    """Flat blocks in a row, which JPEG keeps all but exactly."""
    return Image.fromarray(np.uint8([colours]).repeat(16, axis=0).repeat(16, axis=1))


def assert_near(got, want, tolerance=1):
    difference = np.abs(np.asarray(got, float) - np.rint(want)).max()
    assert difference <= tolerance, f"off by {difference}"
