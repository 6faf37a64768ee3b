"""What the benchmarks run. A job is a recipe applied to one of make_sets.py's folders."""

from typing import NamedTuple

SITE_WIDTHS = (1600, 800, 400)


class Recipe(NamedTuple):
    pipeline: str
    flags: str = ""
    names: str = ""  # a template for the outputs, below their folder
    outputs: int = 1  # for each input

    @property
    def reads_archives(self) -> bool:
        return "--tar" in self.flags


RECIPES = {
    "card": Recipe("gray|blur:5,1.5|resize:512x512"),
    "dataset": Recipe("cover:224x224"),
    "thumbs": Recipe("fit:512x512"),
    "filter": Recipe("blur:5,1.5"),
    "png": Recipe("blur:5,1.5"),
    "site": Recipe(
        "fit:{w}x",
        "--srgb --progressive --each w=400,800,1600",
        "{name}-{w}.jpg",
        len(SITE_WIDTHS),
    ),
    "shards": Recipe("cover:224x224", "--tar"),
    "scraped": Recipe("cover:224x224", "-f jpg"),
    "train": Recipe("rgb|flatten|short:256,bilinear|crop:224x224", "--exact -f png"),
    "ocr": Recipe("gray|median:3|threshold:adaptive,size=31,offset=12", "-f png --colors 2"),
    # libvips gets the quality and the effort that are imgkiln's defaults.
    "to-webp": Recipe("fit:1600x1600", "-f webp"),
    "to-avif": Recipe("fit:1600x1600", "-f avif"),
    "from-heic": Recipe("fit:512x512", "-a"),
    "from-webp": Recipe("cover:224x224", "-a -f jpg"),
    "fax": Recipe("copy", "-a"),
}

# For a program that has no --each.
SITE_IN_THREE_RUNS = [
    Recipe(f"fit:{width}x", "--srgb --progressive", f"{{name}}-{width}.jpg")
    for width in SITE_WIDTHS
]


class Job(NamedTuple):
    input_set: str
    recipe: str


MAIN_JOBS = {
    "card": Job("hd", "card"),
    "dataset": Job("small", "dataset"),
    "thumbs": Job("camera", "thumbs"),
    "filter": Job("camera", "filter"),
    "png": Job("png", "png"),
}
# Whole jobs as people have them, with colour profiles, mixed formats and other encodings.
EVERYDAY_JOBS = {
    "site": Job("p3", "site"),
    "scraped": Job("scraped", "scraped"),
    "train": Job("small", "train"),
    "ocr": Job("pages", "ocr"),
}
# The formats whose libraries do most of the work, on the CPU.
FORMAT_JOBS = {
    "to-webp": Job("album", "to-webp"),
    "to-avif": Job("album", "to-avif"),
    "from-heic": Job("heic", "from-heic"),
    "from-webp": Job("webp", "from-webp"),
    "fax": Job("fax", "fax"),
}
# The pictures of dataset, each with a caption, in ten archives and in one.
ARCHIVE_JOBS = {
    "shards": Job("shards", "shards"),
    "one-shard": Job("one-shard", "shards"),
}
# Files that a GPU decoder finds harder.
AWKWARD_JOBS = {
    "phone": Job("phone", "thumbs"),
    "scans": Job("scans", "thumbs"),
    "q100": Job("q100", "card"),
    "progressive": Job("progressive", "card"),
    "flat": Job("flat", "card"),
}
# The files of card, thumbs and dataset, with some or all of them progressive.
MIXED_JOBS = {
    "card-mixed": Job("hd-mixed", "card"),
    "thumbs-mixed": Job("camera-mixed", "thumbs"),
    "dataset-prog": Job("small-progressive", "dataset"),
}
JOBS = MAIN_JOBS | EVERYDAY_JOBS | FORMAT_JOBS | ARCHIVE_JOBS | AWKWARD_JOBS | MIXED_JOBS
GROUPS = {
    "main": list(MAIN_JOBS),
    "everyday": list(EVERYDAY_JOBS),
    "formats": list(FORMAT_JOBS),
    "archives": list(ARCHIVE_JOBS),
    "awkward": list(AWKWARD_JOBS),
    "mixed": list(MIXED_JOBS),
}
