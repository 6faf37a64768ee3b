"""Folders of tar archives, whose names say which pictures they hold: 000000-009999.tar."""

import tarfile
from collections.abc import Sequence
from pathlib import Path


def shard_names(pictures: int, archives: int) -> list[str]:
    starts = range(0, pictures, -(-pictures // archives))
    return [f"{start:06d}-{min(start + starts.step, pictures) - 1:06d}.tar" for start in starts]


def pictures_in(archive: Path) -> range:
    first, last = archive.stem.split("-")
    return range(int(first), int(last) + 1)


def pictures_below(folder: Path) -> int:
    """0 for a folder of loose files."""
    return sum(len(pictures_in(archive)) for archive in folder.glob("*.tar"))


def write_shard(archive: Path, distinct: Sequence[bytes]) -> None:
    """Each picture has a caption. The headers are ustar's, as webdataset writes them."""
    unfinished = archive.with_suffix(".part")
    with unfinished.open("wb") as file:
        for index in pictures_in(archive):
            caption = f"a mosaic of photographs, number {index}".encode()
            for field, data in [("jpg", distinct[index % len(distinct)]), ("txt", caption)]:
                member = tarfile.TarInfo(f"{index:06d}.{field}")
                member.size = len(data)
                padding = bytes(-len(data) % tarfile.BLOCKSIZE)
                file.write(member.tobuf(tarfile.USTAR_FORMAT) + data + padding)
        file.write(bytes(2 * tarfile.BLOCKSIZE))
    unfinished.rename(archive)
