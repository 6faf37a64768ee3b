#!/usr/bin/env python3
"""Checks that includes go only downwards through the layers, and never in a circle.

    layers.py [ROOT]

The layers are the rows of the table under "Layout" in docs/architecture.md, lowest first. Folders
that share a row may not include one another. A module is the files that differ only in their
suffix, such as x.c and x.h. No modules may form a circle, and no folders that have one parent.
"""

import graphlib
import itertools
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

LAYOUT_PAGE = Path("docs/architecture.md")
CHECKED_FOLDERS = ["src", "cuda"]  # The compiler searches these for includes too.
SOURCE_SUFFIXES = {".c", ".h", ".inc", ".cu", ".cuh"}


class Include(NamedTuple):
    source: Path
    line: int
    target: Path

    def __str__(self) -> str:
        return f"{self.source}:{self.line}: includes {self.target}"


# For each pair of modules or of folders, an include that leads from the first to the second.
Edges = dict[tuple[Path, Path], Include]


def read_layers() -> dict[Path, int]:
    """The height of each layer's folder."""
    section = LAYOUT_PAGE.read_text(encoding="utf-8").partition("## Layout\n")[2].split("\n#")[0]
    rows = re.findall(r"^\| (`[^|]*)\|", section, re.MULTILINE)
    return {
        Path(folder): height
        for height, row in enumerate(rows)
        for folder in re.findall(r"`([^`]+)`", row)
    }


def includes_of(source: Path) -> Iterator[Include]:
    for number, line in enumerate(source.read_text(encoding="utf-8").splitlines(), start=1):
        if match := re.match(r'\s*#\s*include\s*"([^"]+)"', line):
            places = (Path(folder, match[1]) for folder in [str(source.parent), *CHECKED_FOLDERS])
            if target := next(filter(Path.is_file, places), None):
                yield Include(source, number, Path(os.path.normpath(target)))


def layer_of(path: Path, layers: dict[Path, int]) -> Path | None:
    return next((folder for folder in path.parents if folder in layers), None)


def layer_faults(sources: list[Path], includes: list[Include]) -> Iterator[str]:
    layers = read_layers()
    for folder in sorted({path.parent for path in sources if not layer_of(path, layers)}):
        yield f"{folder}: is in no layer of {LAYOUT_PAGE}"
    for include in includes:
        own, other = layer_of(include.source, layers), layer_of(include.target, layers)
        if own and other and own != other and layers[other] >= layers[own]:
            yield f"{include}, but {other} is not below {own}"


def module_edges(includes: list[Include]) -> Edges:
    return {(i.source.with_suffix(""), i.target.with_suffix("")): i for i in includes}


def folder_edges(includes: list[Include]) -> Edges:
    """Joins the two folders at which an include's paths part."""
    edges: Edges = {}
    for include in includes:
        downwards = (reversed(path.parents) for path in (include.source, include.target))
        for own, other in zip(*downwards, strict=False):
            if own != other:
                edges[own, other] = include
                break
    return edges


def circle_faults(edges: Edges) -> Iterator[str]:
    """Reports a circle, takes one of its edges away, and looks again."""
    edges = {pair: include for pair, include in edges.items() if pair[0] != pair[1]}
    while True:
        sorter: graphlib.TopologicalSorter[Path] = graphlib.TopologicalSorter()
        for own, other in edges:
            sorter.add(other, own)
        try:
            sorter.prepare()
            return
        except graphlib.CycleError as error:
            circle: list[Path] = error.args[1]
        pairs = list(itertools.pairwise(circle))
        steps = "".join(f"\n    {edges[pair]}" for pair in pairs)
        yield f"a circle: {' -> '.join(map(str, circle))}{steps}"
        del edges[pairs[0]]


def main() -> int:
    os.chdir(sys.argv[1] if len(sys.argv) > 1 else ".")
    files = (path for folder in CHECKED_FOLDERS for path in Path(folder).rglob("*"))
    sources = sorted(path for path in files if path.suffix in SOURCE_SUFFIXES)
    includes = [include for source in sources for include in includes_of(source)]
    faults = [
        *layer_faults(sources, includes),
        *circle_faults(folder_edges(includes)),
        *circle_faults(module_edges(includes)),
    ]
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
