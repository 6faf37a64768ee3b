"""Runs the program on one file, and gives the output with its warnings."""

from pathlib import Path

from harness import encoded, imgkiln, picture, read_log
from jpeg_files import APP1, XMP_ID, exif_segments, inserted, payloads, segment

PLAIN = encoded(picture(80, 40))


def jpeg_with(exif=b"", xmp=b""):
    packet = [segment(APP1, XMP_ID + xmp)] if xmp else []
    return inserted(PLAIN, *exif_segments(exif), *packet)


def xmp_in(data):
    (packet,) = (each for each in payloads(data, APP1) if each.startswith(XMP_ID))
    return packet.removeprefix(XMP_ID)


def copied(data, *options, pipeline="copy", to="jpg"):
    Path("in").write_bytes(data)
    imgkiln("-o", f"out.{to}", "--log", "log", *options, pipeline, "in")
    return Path(f"out.{to}").read_bytes(), " | ".join(read_log("log")["in"]["warnings"])


def replaced(data, pipeline="flip", *options):
    Path("in").write_bytes(data)
    imgkiln("--in-place", "--log", "log", *options, pipeline, "in")
    return Path("in").read_bytes(), " | ".join(read_log("log")["in"]["warnings"])


def replaced_only_by_force(data, loss, pipeline="flip"):
    Path("in").write_bytes(data)
    messages = imgkiln("--in-place", pipeline, "in", status=1).messages
    assert "replacing it would lose its" in messages and loss in messages
    assert Path("in").read_bytes() == data
    out, warnings = replaced(data, pipeline, "--force")
    assert warnings
    return out
