"""Writes the starting inputs of metadata.c into a directory."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import jpeg_files as jpeg  # noqa: E402

PREVIEW = b"\xff\xd8" + jpeg.segment(jpeg.SOF0, b"") + jpeg.segment(jpeg.SOS, b"data") + jpeg.END
DETAILS: jpeg.Entries = {
    0x9214: (jpeg.SHORT, (20, 20, 24, 8)),
    0xA20E: (jpeg.RATIONAL, (72, 1)),
    0xA20F: (jpeg.RATIONAL, (72, 1)),
    jpeg.MAKER_NOTE: (jpeg.UNDEFINED, b"QVC\0\0\0\1\0\0\x20\7\0\x10\0\0\0\x70\0\0\0" + PREVIEW),
}
PANORAMA = " ".join(
    f'GPano:FullPano{side}Pixels="90" GPano:CroppedAreaImage{side}Pixels="45" '
    f'GPano:CroppedArea{edge}Pixels="9"'
    for side, edge in [("Width", "Left"), ("Height", "Top")]
)
REGIONS = """<rdf:li><mwg-rs:Area stArea:x="0.2" stArea:y="0.5" stArea:d="0.1"/></rdf:li>
<rdf:li><MPReg:Rectangle>0.1, 0.4, 0.3, 0.2</MPReg:Rectangle></rdf:li>"""
IPTC = b"\x1c\2\x74\0\4mine\x1c\2\x78\0\4dusk"

SEEDS = [
    jpeg.exif_of({jpeg.EXIF_DIRECTORY: DETAILS}, links=False, share=True),
    jpeg.xmp_packet(PANORAMA, REGIONS),
    jpeg.photoshop_segment({0x404: IPTC, 0x7D0: b"\0\1" + bytes(24)})[18:],
    jpeg.camera_exif(order="<"),
    jpeg.camera_exif(order=">"),
    jpeg.CAMERA_XMP,
    jpeg.xmp_packet(f'xmpNote:HasExtendedXMP="{"A" * 32}"'),
    b"<tiff:Orientation>8</tiff:Orientation>",
]

if __name__ == "__main__":
    for index, seed in enumerate(SEEDS):
        Path(sys.argv[1], str(index)).write_bytes(seed)
