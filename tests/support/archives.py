"""Tar archives for tests, made and read with Python's tarfile."""

import io
import json
import tarfile
from functools import cache
from pathlib import Path

from harness import encoded, picture


@cache
def jpeg(seed=0, size=(48, 32)):
    return encoded(picture(*size, seed=seed))


def header(name, size=0, **fields):
    member = tarfile.TarInfo(name)
    member.size = size
    for field, value in fields.items():
        setattr(member, field, value)
    return member


def archive(members, kind=tarfile.PAX_FORMAT):
    """`members` has pairs of a name or a TarInfo, and the content."""
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w", format=kind) as writer:
        for name, data in members:
            member = name if isinstance(name, tarfile.TarInfo) else header(name)
            member.size = len(data)
            writer.addfile(member, io.BytesIO(data))
    return file.getvalue()


def write_archive(path, members, kind=tarfile.PAX_FORMAT):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(archive(members, kind))


def captioned(count, start=0):
    for number in range(start, start + count):
        yield f"{number:04d}.jpg", jpeg(number % 7, (40 + 8 * (number % 3), 32))
        yield f"{number:04d}.txt", f"caption {number}".encode()


def headers_of(path):
    with tarfile.open(path) as reader:
        return reader.getmembers()


def contents_of(path):
    """The plain files, in order, by name."""
    with tarfile.open(path) as reader:
        return {entry.name: reader.extractfile(entry).read() for entry in reader if entry.isfile()}


def log_by_member(path):
    entries = [json.loads(line) for line in Path(path).read_bytes().splitlines()]
    by_member = {entry["member"]: entry for entry in entries}
    assert len(by_member) == len(entries)
    return by_member
