"""Runs the recipes for a site and for a shop, on photos as phones and cameras save them."""

import json
import os
import re
import shutil
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pytest
from harness import imgkiln, pixels, read_tree, run
from heif_files import coded, heif, profile_box, turn_box
from jpeg_files import wide_profile
from PIL import Image
from recipes import follow

needs_jq = pytest.mark.skipif(not shutil.which("jq"), reason="needs jq")

ODD_NAME = 'a, b\'s "<script>" & 100% #1?'
COLOUR, IN_SRGB = (200, 100, 60), (215, 93, 46)


def with_a_black_corner(size, colour):
    image = Image.new("RGB", size, colour)
    image.paste("black", (0, 0, size[0] // 4, size[1] // 4))
    return image


def save_as_phones_do(image, folder):
    """With a wide gamut, lying on its side, and as a HEIC that is both."""
    os.makedirs(f"{folder}/trip", exist_ok=True)
    image.save(f"{folder}/{ODD_NAME}.jpg", quality=95, icc_profile=wide_profile())
    lying = image.rotate(90, expand=True)
    phone = coded("heic", lying).plus(profile_box(wide_profile()), turn_box(3))
    Path(f"{folder}/trip/phone.heic").write_bytes(heif(phone))
    exif = Image.Exif()
    exif[0x0112] = 6
    lying.save(f"{folder}/trip/side.jpg", quality=95, exif=exif)


def manifest():
    return [json.loads(line) for line in Path("images.jsonl").read_text().splitlines()]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags = []
        self.feed(Path(path).read_text())

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))


@pytest.fixture
def site(in_scratch_directory):
    save_as_phones_do(with_a_black_corner((900, 72), COLOUR), "photos")
    assert "27 written" in follow("A site's pictures").messages
    follow("A page from the log")


@needs_jq
def test_site(site):
    for line in manifest():
        width = min(int(line["each"]["w"]), 900)
        imgkiln(line["output"], "-o", "seen.png")
        seen = pixels("seen.png").astype(int)
        assert seen.shape == (line["height"], line["width"], 3) == (width * 72 // 900, width, 3)
        wanted = COLOUR if "side" in line["input"] else IN_SRGB
        assert abs(seen[-4, -4] - wanted).max() <= 5 and seen[2, 2].max() < 16

    page = Path("site/index.html").read_text()
    tags = Page("site/index.html").tags
    assert {tag for tag, _ in tags} == {"meta", "title", "style", "picture", "source", "img"}
    assert [said["alt"] for tag, said in tags if tag == "img"] == [ODD_NAME, "phone", "side"]
    offers = [offer for _, said in tags if "srcset" in said for offer in said["srcset"].split(", ")]
    assert sorted(f"site/{unquote(offer)}" for offer in offers) == sorted(
        f"{line['output']} {line['width']}w" for line in manifest()
    )

    assert "0 written, 27 skipped" in follow("A site's pictures").messages
    follow("A page from the log")
    assert Path("site/index.html").read_text() == page
    os.remove("photos/trip/phone.heic")
    assert "18 skipped, 9 pruned" in follow("A site's pictures").messages
    follow("A page from the log")
    assert "phone" not in Path("site/index.html").read_text() + " ".join(read_tree("site"))


@needs_jq
@pytest.mark.skipif("IMGKILN_BROWSER" not in os.environ, reason="IMGKILN_BROWSER names no Chromium")
@pytest.mark.parametrize(("scale", "width"), [(0.5, 400), (1, 800), (2, 1600)])
def test_a_browser_picks_the_right_files(site, scale, width):
    with Path("site/index.html").open("a") as page:
        page.write(
            "<script>for (const image of document.images) image.loading = 'eager';"
            "onload = () => document.body.textContent = [...document.images]"
            ".map(image => `[${image.currentSrc} ${image.naturalWidth > 0}]`)</script>"
        )
    browser = [os.environ["IMGKILN_BROWSER"], "--headless", "--user-data-dir=browser", "--dump-dom"]
    browser += ["--no-sandbox"] if os.geteuid() == 0 else []
    offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    screen = ["--window-size=1200,900", f"--force-device-scale-factor={scale}"]
    shown = run([*browser, *offline, *screen, Path("site/index.html").resolve().as_uri()]).stdout
    picked = re.findall(r"\[file:\S*?/site/(\S+) true\]", shown.decode())
    assert [unquote(name) for name in picked] == [
        f"{name}-{width}.avif" for name in (ODD_NAME, "trip/phone", "trip/side")
    ]


def test_shop():
    scene = Image.new("RGB", (320, 240), "white")
    scene.paste(with_a_black_corner((160, 80), COLOUR), (32, 48))
    save_as_phones_do(scene, "products")
    os.rename("products/trip/side.jpg", "products/side.jpg")
    noise = np.random.default_rng(0).integers(0, 200, (700, 700, 3), np.uint8)
    Image.fromarray(noise).save("products/fabric.png")
    os.rename("products/trip/phone.heic", "products/heic-inside.jpg")
    assert "4 written" in follow("A shop's pictures").messages

    assert 450_000 < os.path.getsize("shop/fabric.jpg") <= 500_000
    for name in (ODD_NAME, "side", "heic-inside"):
        seen = pixels(f"shop/{name}.jpg").astype(int)
        rows, columns = np.nonzero(seen.min(axis=2) < 200)
        found = np.array([columns.min(), rows.min(), columns.max(), rows.max()])
        assert seen.shape == (2000, 2000, 3) and abs(found - (100, 550, 1899, 1449)).max() <= 25
        wanted = COLOUR if name == "side" else IN_SRGB
        assert abs(seen[1200, 1400] - wanted).max() <= 5 and seen[650, 300].max() < 16
