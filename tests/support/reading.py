"""Converts many small files to PNG in one run, and judges each."""

from pathlib import Path

import numpy as np
from harness import imgkiln, pixels, read_log


def convert_all(files, *options, pipeline="copy", to="png", status=0, backend="cpu"):
    """Gives the log, whose lines gain their warnings as one text and a PNG's pixels. Nothing but
    the program's own lines may reach the terminal."""
    for name, data in files.items():
        Path(name).write_bytes(data)
    command = ["--log", "log", "-o", f"out/{{name}}.{to}", *options, pipeline, *files]
    messages = imgkiln(*command, status=status, backend=backend).messages
    assert all(line.startswith("imgkiln: ") for line in messages.splitlines()), messages
    log = read_log("log")
    for line in log.values():
        line["warned"] = " | ".join(line["warnings"])
        if line["status"] == "ok" and to == "png":
            line["pixels"] = pixels(line["output"])
    return log


def difference(ours, expected):
    ours, expected = np.asarray(ours, int), np.asarray(expected, int)
    assert ours.shape == expected.shape
    return np.abs(ours - expected)


def assert_read_as(cases, backend="cpu"):
    """`cases` has each file's bytes and its samples, by name. A part of each is read too."""
    files = {name: data for name, (data, _) in cases.items()}
    for pipeline, part in [("crop:13x9+19+17", np.s_[17:26, 19:32]), ("copy", np.s_[:])]:
        log = convert_all(files, pipeline=pipeline, backend=backend)
        for name, (_, samples) in cases.items():
            assert np.array_equal(pixels(f"out/{name}.png"), np.squeeze(samples)[part]), name
    return log


def assert_refused(cases, *options, pipeline="crop:1x1+0+0"):
    """`cases` has each file's bytes and words of its message, by name."""
    files = {name: data for name, (data, _) in cases.items()}
    log = convert_all(files, *options, pipeline=pipeline, status=1)
    for name, (_, cause) in cases.items():
        assert log[name]["status"] == "failed" and cause in log[name]["error"], log[name]
        assert not Path(f"out/{name}.png").exists()


def zero_tail(data):
    return data[: len(data) // 2].ljust(len(data), b"\0")
