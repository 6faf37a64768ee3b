"""Runs the commands of docs/recipes.md, as they stand on the page."""

import os
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from archives import contents_of, jpeg, write_archive
from harness import imgkiln, opened, picture, pixels, read_log, read_tree
from pages import crooked, text_page
from PIL import Image, ImageOps, ImageSequence
from recipes import PAGE, follow, section, shell

PHOTOS = {"cats/wide.jpg": (600, 400), "cats/tall one.png": (260, 300), "dogs/side.jpg": (450, 300)}


def size_of(path):
    with Image.open(path) as image:
        return image.size


@pytest.fixture
def photos(in_scratch_directory):
    for seed, (name, size) in enumerate(PHOTOS.items()):
        exif = Image.Exif()
        exif[0x0112] = 6 if "side" in name else 1
        Path("photos", name).parent.mkdir(parents=True, exist_ok=True)
        picture(*size, seed=seed).save(f"photos/{name}", exif=exif)


def test_web_thumbnails(photos):
    Image.new("RGBA", (40, 40), "red").save("logo.png")
    follow("Web thumbnails with a watermark")
    assert len(list(Path("site").rglob("*.jpg"))) == 6
    assert size_of("site/cats/wide-400.jpg") == (400, 267)
    assert size_of("site/dogs/side-1200.jpg") == (300, 450)
    red, green, _ = pixels("site/cats/wide-400.jpg")[-60:-16, -60:-16].mean(axis=(0, 1))
    assert red > 190 and green < 60

    assert "0 written, 6 skipped" in follow("Web thumbnails with a watermark").messages
    Image.new("RGBA", (40, 40), "blue").save("logo.png")
    assert "6 written" in follow("Web thumbnails with a watermark").messages


def test_training_set(photos):
    follow("A training set")
    assert len(read_log("dataset.jsonl")) == len(PHOTOS)
    for name in PHOTOS:
        image = ImageOps.exif_transpose(Image.open(f"photos/{name}"))
        width, height = (256 * side // min(image.size) for side in image.size)
        left, top = round((width - 224) / 2), round((height - 224) / 2)
        wanted = np.asarray(image.resize((width, height), Image.BILINEAR))
        written = pixels(Path("dataset", name).with_suffix(".png"))
        assert np.array_equal(written, wanted[top : top + 224, left : left + 224])


def test_a_box_of_scans():
    upright = text_page()
    ink = np.asarray(upright) == 0
    between_lines = [y for y in range(35, 300) if not ink[y - 2 : y + 3].any()]
    shaded = Image.fromarray((upright * np.linspace(0.5, 0.9, upright.width) + 20).astype("u1"))
    os.mkdir("scans")
    crooked(shaded, 4, fill=255).convert("RGB").save("scans/letter.jpg", quality=90)
    sheets = [crooked(upright, degrees) for degrees in (0, -6, 2.5)]
    sheets[0].save("scans/book.tif", save_all=True, append_images=sheets[1:])
    follow("A box of scans")
    for name, count in {"letter": 1, "book": 3}.items():
        with Image.open(f"pages/{name}.tif") as file:
            assert file.n_frames == count
            for page in ImageSequence.Iterator(file):
                assert page.mode == "1" and page.info["compression"] == "group4"
                paper = np.asarray(page)
                assert paper[ink].mean() < 0.02 and paper[between_lines, 35:-35].all()


def test_cleaning_up_for_ocr():
    ink = np.zeros((80, 200), bool)
    ink[30:36] = True
    page = np.linspace(110, 240, 200) - 80 * ink
    page[60, 100] = 0
    os.mkdir("scans")
    Image.fromarray(page.astype(np.uint8)).convert("RGB").save("scans/1.png")
    follow("Cleaning up for OCR")
    assert np.array_equal(pixels("pages/1.png"), np.where(ink, 0, 255))
    assert round(Image.open("pages/1.png").info["dpi"][0]) == 300


def test_check(photos):
    imgkiln("-r", "-o", "thumbs/", "fit:200x200", "photos/")
    follow("Checking generated pictures in CI")
    picture(300, 300).save("photos/cats/wide.jpg")
    assert "thumbs/cats/wide.jpg" in follow("Checking generated pictures in CI", status=4).messages


@pytest.mark.skipif(not shutil.which("jq"), reason="needs jq")
def test_retry(photos):
    Path("photos/dogs/half\ndone.jpg").write_bytes(Path("photos/cats/wide.jpg").read_bytes()[:9000])
    done = follow("Retrying failures from the log")
    assert b"truncated" in done.stdout
    assert read_tree("out").keys() == read_tree("photos").keys()


def assert_shards_equal_one_run(follow_recipe):
    os.makedirs("photos/more")
    for number in range(40):
        picture(210, 30, seed=number).save(f"photos/more/{number}.jpg")
    follow_recipe()
    imgkiln("-r", "-o", "whole/", "fit:200x200", "photos/")
    outputs = {name: data for name, data in read_tree("out").items() if name[0] != "."}
    assert outputs == read_tree("whole")
    shares = [len(read_log(f"shard-{number}.jsonl")) for number in range(1, 9)]
    assert sum(shares) == 40 and max(shares) < 20


@pytest.mark.skipif(not shutil.which("parallel"), reason="needs GNU parallel")
def test_gnu_parallel():
    assert_shards_equal_one_run(lambda: follow("GNU parallel"))


@pytest.mark.skipif("IMGKILN_TEST_SLURM" not in os.environ, reason="run by tests/slurm.sh")
def test_slurm():
    assert_shards_equal_one_run(lambda: follow("A Slurm job array"))


@pytest.fixture
def shards(in_scratch_directory):
    for shard in range(6):
        pictures = {"own": (shard, (300, 200)), "small": (0, (99, 99)), "strip": (0, (700, 200))}
        if shard < 2:
            pictures["twin"] = (9, (200, 200))
        members = []
        for key, (seed, size) in pictures.items():
            members += [(f"{key}.jpeg", jpeg(seed, size)), (f"{key}.txt", key.encode())]
        write_archive(f"shards/{shard}.tar", members)


def assert_shards_are_small():
    for shard in range(6):
        contents = contents_of(f"small/{shard}.tar")
        assert (
            list(contents)
            == ["own.jpg", "own.txt", "twin.jpg", "twin.txt"][: 4 if shard < 2 else 2]
        )
        assert opened(contents["own.jpg"]).size == (384, 256)


@pytest.mark.skipif(not shutil.which("jq"), reason="needs jq")
def test_shards(shards):
    done = follow("Shards for training")
    assert done.stdout == b"shards/0.tar:twin.jpeg shards/1.tar:twin.jpeg\n"
    assert_shards_are_small()


def test_each_task_of_the_shards_array_does_its_part(shards):
    [script] = re.findall(r"<<'END'\n(.*?)END\n", section("Shards under Slurm"), re.S)
    for task in range(1, 5):
        shell(f"SLURM_ARRAY_TASK_ID={task}\n{script}")
    assert_shards_are_small()
    assert sum(log.read_text().count("\n") for log in Path().glob("part-*.jsonl")) == 20


@pytest.mark.skipif("IMGKILN_TEST_SLURM" not in os.environ, reason="run by tests/slurm.sh")
def test_shards_under_slurm(shards):
    follow("Shards under Slurm")
    assert_shards_are_small()


def equivalents():
    rows = re.findall(r"^\| `(.*)` \| `(imgkiln .*)` \|$", PAGE, re.M)
    assert rows
    return [(theirs, ours.replace("\\|", "|")) for theirs, ours in rows]


def sizes_after(command, directory):
    os.makedirs(f"{directory}/out")
    picture(300, 150).save(f"{directory}/large.jpg")
    picture(120, 80).save(f"{directory}/small.jpg")
    before = read_tree(directory)
    shell(command, cwd=directory)
    written = [name for name, data in read_tree(directory).items() if before.get(name) != data]
    return {name: size_of(f"{directory}/{name}") for name in written}


@pytest.mark.parametrize(("theirs", "ours"), equivalents())
def test_equivalent(theirs, ours):
    """The other tool, where it is installed, writes the same names at the same sizes."""
    sizes = sizes_after(ours, "ours")
    assert len(sizes) == 2
    if shutil.which(theirs.split()[0]):
        assert sizes == sizes_after(theirs, "theirs")
