"""Builds AVIF and HEIC files box by box, around pictures that avifenc and x265 have coded."""

import functools
import re
import struct
import tempfile
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from harness import run_tool
from PIL import Image

ALPHA = {
    "av01": b"urn:mpeg:mpegB:cicp:systems:auxiliary:alpha",
    "hvc1": b"urn:mpeg:hevc:2015:auxid:1",
}
XMP_TYPE = b"application/rdf+xml"


def box(kind, *parts):
    body = b"".join(parts)
    return struct.pack(">I4s", len(body) + 8, kind.encode()) + body


def full_box(kind, *parts, version=0):
    return box(kind, bytes([version, 0, 0, 0]), *parts)


def size_box(width, height):
    return full_box("ispe", struct.pack(">II", width, height))


def nclx_box(primaries=1, transfer=13, matrix=6, full_range=True):
    return box("colr", b"nclx", struct.pack(">HHHB", primaries, transfer, matrix, full_range << 7))


def profile_box(profile):
    return box("colr", b"prof", profile)


def turn_box(quarters_anticlockwise):
    return box("irot", bytes([quarters_anticlockwise]))


def mirror_box(left_to_right):
    return box("imir", bytes([left_to_right]))


def crop_box(size, left, top, width, height):
    shifts = (2 * left + width - size[0], 2, 2 * top + height - size[1], 2)
    return box("clap", struct.pack(">4IiIiI", width, 1, height, 1, *shifts))


@dataclass(frozen=True)
class Item:
    kind: str
    data: bytes
    properties: tuple = ()
    references: dict = field(default_factory=dict)  # to items, which count from 1
    content_type: bytes = b""

    def plus(self, *properties, **references):
        """A property takes the place of a size or of code points that the item had."""
        kept = (old for old in self.properties if not any(old[:12] == p[:12] for p in properties))
        all_references = self.references | references
        return replace(self, properties=(*kept, *properties), references=all_references)

    def as_auxiliary(self, to=1, urn=None):
        return self.plus(full_box("auxC", urn or ALPHA[self.kind], b"\0"), auxl=[to])


def exif_item(exif):
    return Item("Exif", b"\0\0\0\6Exif\0\0" + exif, references={"cdsc": [1]})


def xmp_item(xmp):
    return Item("mime", xmp, references={"cdsc": [1]}, content_type=XMP_TYPE)


def grid_item(width, height, columns, rows, first=2):
    data = struct.pack(">4BHH", 0, 0, rows - 1, columns - 1, width, height)
    tiles = list(range(first, first + columns * rows))
    return Item("grid", data, (size_box(width, height),), {"dimg": tiles})


def meta_box(items, data_at):
    entries, places, links, associations, properties = [], [], [], [], []
    for number, item in enumerate(items, 1):
        name = b"\0" + (item.content_type + b"\0" if item.content_type else b"")
        head = struct.pack(">HH4s", number, 0, item.kind.encode())
        entries.append(full_box("infe", head, name, version=2))
        places.append(struct.pack(">HHHII", number, 0, 1, data_at, len(item.data)))
        data_at += len(item.data)
        for kind, to in item.references.items():
            links.append(box(kind, struct.pack(f">HH{len(to)}H", number, len(to), *to)))
        indices = []
        for each in item.properties:
            properties.append(each)
            is_essential = each[4:8] in (b"av1C", b"hvcC", b"irot", b"imir", b"clap")
            indices.append(len(properties) | is_essential << 7)
        associations.append(struct.pack(">HB", number, len(indices)) + bytes(indices))
    count = struct.pack(">H", len(items))
    return full_box(
        "meta",
        full_box("hdlr", bytes(4), b"pict", bytes(13)),
        full_box("pitm", b"\0\1"),
        full_box("iloc", b"\x44\0", count, *places),
        full_box("iinf", count, *entries),
        full_box("iref", *links),
        box("iprp", box("ipco", *properties), full_box("ipma", b"\0\0", count, *associations)),
    )


def heif(*items):
    """The first item is the primary picture. The brand follows the coding."""
    brand = b"avif" if any(item.kind == "av01" for item in items) else b"heic"
    head = box("ftyp", brand, bytes(4), b"mif1", brand)
    data_at = len(head) + len(meta_box(items, 0)) + 8
    return head + meta_box(items, data_at) + box("mdat", *(item.data for item in items))


def output_of(command, files):
    """What a command writes to the file `out`, in a folder that holds `files`."""
    with tempfile.TemporaryDirectory() as folder:
        for name, data in files.items():
            Path(folder, name).write_bytes(data)
        run_tool(command, cwd=folder)
        return Path(folder, "out").read_bytes()


def as_y4m(planes, depth, frames=1):
    height, width = planes.shape[:2]
    layout = ("mono" if planes.ndim == 2 else "444p"[: 3 + (depth > 8)]) + str(depth) * (depth > 8)
    samples = np.round(planes / 255 * (2**depth - 1)).astype("u1" if depth == 8 else "<u2")
    data = (samples if planes.ndim == 2 else samples.transpose(2, 0, 1)).tobytes()
    head = f"YUV4MPEG2 W{width} H{height} F1:1 Ip C{layout} XCOLORRANGE=FULL\n"
    return head.encode() + frames * (b"FRAME\n" + data)


def planes_of(image):
    return np.asarray(image if image.mode == "L" else image.convert("YCbCr"))


def avifenc(image, *options, depth=8, frames=1):
    """A whole file, whose YCbCr is coded without loss."""
    lossless = ["--min", "0", "--max", "0", "--cicp", "1/13/6"]
    command = ["avifenc", "-s", "10", "-j", "1", *lossless, *options, "in.y4m", "out"]
    return output_of(command, {"in.y4m": as_y4m(planes_of(image), depth, frames)})


def first_box(data, kind):
    at = data.index(kind) - 4
    return data[at : at + int.from_bytes(data[at : at + 4], "big")]


def av1_item(image, depth):
    file = avifenc(image, depth=depth)
    properties = (size_box(*image.size), first_box(file, b"av1C"), first_box(file, b"pixi"))
    return Item("av01", first_box(file, b"mdat")[8:], (*properties, nclx_box()))


def hevc_item(image, depth, options=""):
    is_gray = image.mode == "L"
    samples = as_y4m(planes_of(image), depth).partition(b"FRAME\n")[2]
    shape = f"--input-res {image.width}x{image.height} --input-csp {'i400' if is_gray else 'i444'}"
    command = (
        f"x265 --input in.yuv {shape} --input-depth {depth} -D {depth} --fps 1 -o out --lossless "
        f"--preset ultrafast --pools none --no-info --range full {options}"
    )
    stream = output_of(command.split(), {"in.yuv": samples})
    *parameter_sets, picture = re.split(b"\0?\0\0\1", stream)[1:]
    arrays = [struct.pack(">BHH", unit[0] >> 1, 1, len(unit)) + unit for unit in parameter_sets]
    layout = bytes([0 if is_gray else 3, depth - 8, depth - 8, 0, 0, 3, len(arrays)])
    configuration = box("hvcC", b"\1\4", bytes(14), layout, *arrays)
    data = struct.pack(">I", len(picture)) + picture
    return Item("hvc1", data, (size_box(*image.size), configuration, nclx_box()))


@functools.cache
def coded_item(kind, mode, size, samples, depth):
    code = {"avif": av1_item, "heic": hevc_item}[kind]
    return code(Image.frombytes(mode, size, samples), depth)


def coded(kind, image, depth=8):
    """A gray or RGB picture as an item of an "avif" or a "heic" file, in full-range 4:4:4."""
    return coded_item(kind, image.mode, image.size, image.tobytes(), depth)
