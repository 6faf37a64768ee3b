#!/usr/bin/env python3
"""Draws compare.py's JSON as an SVG bar chart: for each job, imgkiln against the fastest peer."""

import argparse
import json
from collections.abc import Iterator
from html import escape
from pathlib import Path
from typing import Any

from compare import OLDER

Result = dict[str, Any]

CAPTIONS = {
    "card": ("Gray, blur, resize", "1920×1080 JPEG"),
    "dataset": ("Crop to 224×224", "500 px JPEG"),
    "thumbs": ("Thumbnails", "12 MP JPEG"),
    "filter": ("Blur at full size", "12 MP JPEG"),
    "png": ("Blur at full size", "1920×1080 PNG"),
    "site": ("A site's 3 widths", "12 MP Display P3"),
    "scraped": ("Crop to 224×224", "500 px, mixed"),
    "train": ("Crop to PNG", "500 px JPEG"),
    "ocr": ("Pages for OCR", "A4 JPEG"),
    "shards": ("Crop to 224×224", "500 px JPEG, in tar"),
}
NAMES = {
    "cuda": "imgkiln -b cuda",
    "cpu": "imgkiln -b cpu",
    "auto": "imgkiln",
    "opencv": "OpenCV",
    "pillow": "Pillow",
}

# Middle tones with no background, which read on a light page and on a dark one.
INK, PEER_COLOUR, OUR_COLOURS = "#737c87", "#8c959f", ["#e2661a", "#2f81f7", "#2da44e"]
WIDTH, MARGIN, NAMES_END, BARS_START, LONGEST_BAR = 780, 8, 232, 240, 310
ROW, BAR, GAP, BASELINE, HEADING = 18, 13, 12, 11, 46


def text(x: float, y: float, content: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y + BASELINE:.0f}" {attributes}>{escape(content)}</text>'


def is_drawn(tool: str) -> bool:
    return tool != "floor" and not tool.startswith(OLDER)


def rows_by_job(results: list[Result]) -> dict[str, list[Result]]:
    """Our variants in the order they ran, then the fastest peer."""
    jobs = {}
    for job in dict.fromkeys(result["job"] for result in results):
        rows = [result for result in results if result["job"] == job]
        peers = [row for row in rows if row["peer"]]
        if not peers:
            raise SystemExit(f"no peer ran the {job} job")
        jobs[job] = [row for row in rows if not row["peer"] and is_drawn(row["tool"])]
        jobs[job].append(max(peers, key=lambda row: float(row["rate"])))
    return jobs


def draw_job(
    job: str, rows: list[Result], floor: float | None, top: int, scale: float
) -> Iterator[str]:
    title, inputs = CAPTIONS.get(job, (job, ""))
    yield text(MARGIN, top, title, 'font-weight="bold"')
    yield text(MARGIN, top + ROW, inputs)
    for i, row in enumerate(rows):
        tool, y, length = str(row["tool"]), top + i * ROW, row["ratio"] * scale
        colour = PEER_COLOUR if row["peer"] else OUR_COLOURS[i % len(OUR_COLOURS)]
        yield text(NAMES_END, y, NAMES.get(tool, tool), 'text-anchor="end"')
        yield (
            f'<rect x="{BARS_START}" y="{y}" width="{length:.1f}" height="{BAR}" rx="2" '
            f'fill="{colour}"/>'
        )
        ratio = "" if row["peer"] else f"{row['ratio']:.1f}× · "
        limit = f" · floor {floor:.0f}×" if floor and i == 0 else ""
        yield text(BARS_START + length + MARGIN, y, f"{ratio}{row['rate']:,.0f} files/s{limit}")


def draw(report: dict[str, Any]) -> str:
    machine, jobs = report["machine"], rows_by_job(report["results"])
    title = "Speed against the fastest peer, whole process, files to files"
    hardware = [machine["gpu"], f"{machine['cores']} cores of {machine['cpu']}"]
    shapes = [
        text(MARGIN, 2, title, 'font-size="14" font-weight="bold"'),
        text(MARGIN, 2 + ROW, "; ".join(filter(None, hardware))),
    ]
    scale = LONGEST_BAR / max(row["ratio"] for rows in jobs.values() for row in rows)
    floors = {row["job"]: row["ratio"] for row in report["results"] if row["tool"] == "floor"}
    height = HEADING
    for job, rows in jobs.items():
        shapes += draw_job(job, rows, floors.get(job), height, scale)
        height += len(rows) * ROW + GAP
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" '
        f'viewBox="0 0 {WIDTH} {height}" role="img" fill="{INK}" font-size="12" '
        'font-family="Helvetica, Arial, sans-serif">'
    )
    return "\n".join([opening, f"<title>{title}</title>", *shapes, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("json", type=Path)
    parser.add_argument("svg", type=Path)
    args = parser.parse_args()
    args.svg.write_text(draw(json.loads(args.json.read_text())), encoding="utf-8")


if __name__ == "__main__":
    main()
