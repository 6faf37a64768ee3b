"""Makes JPEG files, their metadata and colour profiles, and takes them apart."""

import struct

import numpy as np

SOF0, DHT, EOI, SOS, DQT = 0xC0, 0xC4, 0xD9, 0xDA, 0xDB
APP0, APP1, APP2, APP13, APP14, COM = 0xE0, 0xE1, 0xE2, 0xED, 0xEE, 0xFE
EXIF_ID = b"Exif\0\0"
XMP_ID = b"http://ns.adobe.com/xap/1.0/\0"
EXTENDED_XMP_ID = b"http://ns.adobe.com/xmp/extension/\0"
END = b"\xff\xd9"


def segment(marker: int, payload: bytes) -> bytes:
    return struct.pack(">BBH", 0xFF, marker, len(payload) + 2) + payload


def header_segments(data: bytes) -> list[tuple[int, bytes]]:
    """Each marker and payload, up to and with the first scan's header."""
    found: list[tuple[int, bytes]] = []
    at = 2
    while not found or found[-1][0] != SOS:
        marker, length = struct.unpack_from(">xBH", data, at)
        found.append((marker, data[at + 4 : at + 2 + length]))
        at += 2 + length
    return found


def payloads(data: bytes, marker: int) -> list[bytes]:
    return [payload for kind, payload in header_segments(data) if kind == marker]


def coded_data_at(data: bytes) -> int:
    return 2 + sum(4 + len(payload) for _, payload in header_segments(data))


def without(data: bytes, marker: int) -> bytes:
    kept = (segment(kind, payload) for kind, payload in header_segments(data) if kind != marker)
    return data[:2] + b"".join(kept) + data[coded_data_at(data) :]


def inserted(data: bytes, *pieces: bytes) -> bytes:
    """The file with these pieces after its first segment."""
    at = 6 + len(header_segments(data)[0][1])
    return data[:at] + b"".join(pieces) + data[at:]


def patched(data: bytes, at: int, new: bytes) -> bytes:
    return data[:at] + new + data[at + len(new) :]


def scan_offsets(data: bytes) -> list[int]:
    """Where each scan's marker lies, in a file without metadata."""
    return [at for at in range(len(data)) if data[at : at + 2] == b"\xff\xda"]


ORIENTATION, MAKE, X_RESOLUTION, Y_RESOLUTION, RESOLUTION_UNIT = 0x112, 0x10F, 0x11A, 0x11B, 0x128
EXIF_DIRECTORY, GPS_DIRECTORY, MAKER_NOTE = 0x8769, 0x8825, 0x927C
COLOUR_SPACE, PIXEL_WIDTH, PIXEL_HEIGHT = 0xA001, 0xA002, 0xA003
LATITUDE = (0x51515151, 0x52525252, 0x53535353, 0x54545454, 0x55555555, 0x56565656)
LATITUDE_BYTES = b"QQQQRRRRSSSSTTTTUUUUVVVV"  # in either byte order
THUMBNAIL = b"\xff\xd8 a stale thumbnail \xff\xd9"


def camera_exif(orientation: int = 6, order: str = "<") -> bytes:
    """EXIF as a camera writes it, with the position and the thumbnail amid the other values."""
    sizes = {2: 1, 3: 2, 4: 4, 5: 8, 7: 1}
    exif_at, gps_at, thumbnail_directory_at, thumbnail_at, values_at = 120, 200, 240, 280, 320
    values = bytearray()

    def directory(entries: list[tuple[int, int, bytes]], link: int = 0) -> bytes:
        out = struct.pack(order + "H", len(entries))
        for tag, kind, value in entries:
            out += struct.pack(order + "HHI", tag, kind, len(value) // sizes[kind])
            out += value.ljust(4, b"\0") if len(value) <= 4 else longs(values_at + len(values))
            values.extend(value if len(value) > 4 else b"")
        return out + longs(link)

    def longs(*numbers: int) -> bytes:
        return struct.pack(f"{order}{len(numbers)}I", *numbers)

    def short(number: int) -> bytes:
        return struct.pack(order + "H", number)

    main = [
        (MAKE, 2, b"Kiln Camera\0"),
        (ORIENTATION, 3, short(orientation)),
        (X_RESOLUTION, 5, longs(240, 1)),
        (Y_RESOLUTION, 5, longs(240, 1)),
        (RESOLUTION_UNIT, 3, short(2)),
        (EXIF_DIRECTORY, 4, longs(exif_at)),
        (GPS_DIRECTORY, 4, longs(gps_at)),
    ]
    gps = [(1, 2, b"N\0"), (2, 5, longs(*LATITUDE))]
    details = [
        (MAKER_NOTE, 7, b"a maker note"),
        (COLOUR_SPACE, 3, short(0xFFFF)),
        (PIXEL_WIDTH, 4, longs(4000)),
        (PIXEL_HEIGHT, 3, short(3000)),
    ]
    thumbnail = [(0x201, 4, longs(thumbnail_at)), (0x202, 4, longs(len(THUMBNAIL)))]
    data = bytes(values_at)
    for at, piece in [
        (0, (b"II*\0" if order == "<" else b"MM\0*") + longs(8)),
        (8, directory(main, link=thumbnail_directory_at)),
        (gps_at, directory(gps)),
        (exif_at, directory(details)),
        (thumbnail_directory_at, directory(thumbnail)),
        (thumbnail_at, THUMBNAIL),
    ]:
        data = patched(data, at, piece)
    return data + values


BYTE, ASCII, SHORT, LONG, RATIONAL, UNDEFINED = 1, 2, 3, 4, 5, 7
Entries = dict[int, "tuple[int, bytes | tuple[int, ...]] | Entries"]


def exif_of(entries: Entries, order: str = "<", links: bool = True, share: bool = False) -> bytes:
    """Each tag has a type and a value, or a directory. Without `links`, inner directories end as
    piexif writes them. With `share`, equal values are stored once."""
    data = bytearray((b"II*\0" if order == "<" else b"MM\0*") + struct.pack(order + "I", 8))
    places: dict[bytes, int] = {}

    def field(content: tuple[int, bytes | tuple[int, ...]]) -> bytes:
        kind, value = content
        if not isinstance(value, bytes):
            value = struct.pack(f"{order}{len(value)}{'H' if kind == SHORT else 'I'}", *value)
        head = struct.pack(order + "HI", kind, len(value) // {3: 2, 4: 4, 5: 8}.get(kind, 1))
        if len(value) <= 4:
            return head + value.ljust(4, b"\0")
        if not share or value not in places:
            places[value] = len(data)
            data.extend(value + bytes(len(value) % 2))
        return head + struct.pack(order + "I", places[value])

    def directory(entries: Entries, has_link: bool) -> int:
        at = len(data)
        data.extend(
            struct.pack(order + "H", len(entries)) + bytes(12 * len(entries) + 4 * has_link)
        )
        for index, (tag, content) in enumerate(sorted(entries.items())):
            if isinstance(content, dict):
                content = (LONG, (directory(content, links),))
            entry_at = at + 2 + 12 * index
            data[entry_at : entry_at + 12] = struct.pack(order + "H", tag) + field(content)
        return at

    directory(entries, True)
    return bytes(data)


def exif_segments(exif: bytes, size: int = 65527) -> list[bytes]:
    return [segment(APP1, EXIF_ID + exif[at : at + size]) for at in range(0, len(exif), size)]


def xmp_packet(attributes: str = "", elements: str = "") -> bytes:
    prefixes = ["dc", "exif", "tiff", "xmp", "xmpNote", "drone-dji", "GImage"]
    prefixes += ["GPano", "mwg-rs", "stArea", "stDim", "MPReg", "crs", "Iptc4xmpExt"]
    namespaces = " ".join(f'xmlns:{prefix}="urn:{prefix}"' for prefix in prefixes)
    return f"""<?xpacket begin="" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="urn:rdf">
<rdf:Description {namespaces} {attributes}>{elements}</rdf:Description>
</rdf:RDF></x:xmpmeta><?xpacket end="w"?>""".encode()


CAMERA_XMP = xmp_packet(
    """tiff:Orientation="6" exif:GPSLatitude='51,28.6N' drone-dji:AbsoluteAltitude = "+77.7"
    xmp:Rating="5" exif:PixelXDimension="4000" """,
    """<exif:GPSLongitude>0,0.0888W</exif:GPSLongitude><exif:GPSVersionID/>
    <!-- <exif:GPSAltitude>4711/1</exif:GPSAltitude> -->
    <xmp:Thumbnails><rdf:Alt><rdf:li a="1>2">c3RhbGU</rdf:li><rdf:li/></rdf:Alt></xmp:Thumbnails>
    <dc:title><![CDATA[Kiln <at> dusk]]></dc:title>""",
)


def extended_xmp_segments(packet: bytes, guid: bytes = b"0123456789ABCDEF" * 2) -> list[bytes]:
    """The main packet, then the parts of `packet`, last first."""
    main = XMP_ID + xmp_packet(f'xmpNote:HasExtendedXMP="{guid.decode()}"')
    parts = [
        EXTENDED_XMP_ID + guid + struct.pack(">II", len(packet), at) + packet[at : at + 60000]
        for at in range(0, len(packet), 60000)
    ]
    return [segment(APP1, payload) for payload in [main, *reversed(parts)]]


def photoshop_segment(resources: dict[int, bytes]) -> bytes:
    blocks = (
        b"8BIM" + struct.pack(">HHI", number, 0, len(data)) + data + bytes(len(data) % 2)
        for number, data in resources.items()
    )
    return segment(APP13, b"Photoshop 3.0\0" + b"".join(blocks))


def fixed(*numbers: float) -> bytes:
    return b"".join(struct.pack(">i", round(number * 65536)) for number in numbers)


def profile(kind: bytes, space: bytes, connection: bytes, tags: dict[bytes, bytes]) -> bytes:
    white = fixed(0.9642, 1, 0.8249)
    tags = {b"wtpt": b"XYZ \0\0\0\0" + white, **tags}
    table, body = struct.pack(">I", len(tags)), b""
    body_at = 132 + 12 * len(tags)
    for name, data in tags.items():
        table += name + struct.pack(">II", body_at + len(body), len(data))
        body += data + bytes(-len(data) % 4)
    header = struct.pack(">I4xI", body_at + len(body), 0x02100000) + kind + space + connection
    header = (header + bytes(12) + b"acsp").ljust(68, b"\0") + white
    return header.ljust(128, b"\0") + table + body


def gamma_curve(gamma: float) -> bytes:
    return b"curv\0\0\0\0" + struct.pack(">IH", 1, round(gamma * 256))


def rgb_profile(primaries: list[tuple[float, ...]], curve: bytes, padding: int = 0) -> bytes:
    tags = {b"zzzz": bytes(index % 251 for index in range(padding))} if padding else {}
    for letter, primary in zip([b"r", b"g", b"b"], primaries, strict=True):
        tags[letter + b"XYZ"] = b"XYZ \0\0\0\0" + fixed(*primary)
        tags[letter + b"TRC"] = curve
    return profile(b"mntr", b"RGB ", b"XYZ ", tags)


def wide_profile(gamma: float = 2.2, padding: int = 0) -> bytes:
    """Display P3's primaries."""
    primaries = [(0.5151, 0.2412, -0.0011), (0.2920, 0.6922, 0.0419), (0.1571, 0.0666, 0.7841)]
    return rgb_profile(list(primaries), gamma_curve(gamma), padding)


def nameless_srgb_profile() -> bytes:
    values = np.linspace(0, 1, 1024)
    linear = np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)
    curve = b"curv\0\0\0\0" + struct.pack(">I1024H", 1024, *np.rint(linear * 65535).astype(int))
    primaries = [
        (0.43607, 0.22249, 0.01392),
        (0.38515, 0.71687, 0.09708),
        (0.14307, 0.06061, 0.7141),
    ]
    return rgb_profile(list(primaries), curve)


def gray_profile(gamma: float) -> bytes:
    return profile(b"mntr", b"GRAY", b"XYZ ", {b"kTRC": gamma_curve(gamma)})


def cmyk_profile() -> bytes:
    """Inks that darken and tint, as a table of their 16 corners in Lab."""
    corners = b""
    for c, m, y, k in np.ndindex(2, 2, 2, 2):
        lab = [
            255 - 50 * c - 60 * m - 15 * y - 130 * k,
            128 - 30 * c + 30 * m,
            128 - 30 * c + 30 * y,
        ]
        corners += struct.pack(">3H", *(256 * value for value in lab))
    ramp = struct.pack(">2H", 0, 65535)
    head = b"mft2\0\0\0\0\4\3\2\0" + fixed(1, 0, 0, 0, 1, 0, 0, 0, 1) + struct.pack(">2H", 2, 2)
    table = head + ramp * 4 + corners + ramp * 3
    return profile(b"prtr", b"CMYK", b"Lab ", {b"A2B0": table})


def scanner_profile() -> bytes:
    """RGB by a table of 9 nodes a side, with no way back. Its gamut is wider than sRGB's."""
    nodes = (np.array(list(np.ndindex(9, 9, 9))) / 8) ** 1.8
    mixed = nodes + 0.2 * nodes * (np.roll(nodes, 1, axis=1) - nodes)
    xyz = mixed @ [(0.5151, 0.2412, 0.0), (0.2920, 0.6922, 0.0408), (0.1571, 0.0666, 0.7841)]
    ramp = struct.pack(">2H", 0, 65535)
    head = b"mft2\0\0\0\0\3\3\x09\0" + fixed(1, 0, 0, 0, 1, 0, 0, 0, 1) + struct.pack(">2H", 2, 2)
    table = head + ramp * 3 + np.rint(xyz * 32768).astype(">u2").tobytes() + ramp * 3
    return profile(b"scnr", b"RGB ", b"XYZ ", {b"A2B0": table})
