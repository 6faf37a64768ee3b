"""Writes the tar fuzzer's starting inputs into a directory."""

import io
import sys
import tarfile
from pathlib import Path

LONG = "d" * 60 + "/" + "n" * 60
MEMBERS = [
    ["a.jpg", "a.png", "a.txt"],
    [f"{LONG}.jpg", "n" * 96 + ".j"],
    ["é.jpeg", "._é.jpeg"],
]

for kind in [tarfile.USTAR_FORMAT, tarfile.GNU_FORMAT, tarfile.PAX_FORMAT]:
    for index, names in enumerate(MEMBERS):
        file = io.BytesIO()
        archive = tarfile.open(fileobj=file, mode="w", format=kind)  # noqa: SIM115
        for name in names:
            member = tarfile.TarInfo(name)
            member.size = 2
            member.pax_headers = [{}, {"size": "2"}, {"GNU.sparse.name": "s.jpg"}][index]
            archive.addfile(member, io.BytesIO(b"ab"))
        link = tarfile.TarInfo("link.jpg")
        link.type = tarfile.LNKTYPE
        link.linkname = names[0][-100:] if kind == tarfile.USTAR_FORMAT else names[0]
        archive.addfile(link)
        Path(sys.argv[1], f"{kind}-{index}").write_bytes(file.getvalue() + bytes(512))
