"""What the table of formats decides: walks, names, qualities and the libraries that are loaded."""

import os
import re
from pathlib import Path

import pytest
from harness import PROGRAM, encoded, imgkiln, picture, read_log, read_tree, run
from heif_files import coded, heif

PHOTO = picture(96, 64)
HEAVY = r"lib(avif|heif|tiff|gif)\.so"


@pytest.fixture(autouse=True)
def mixed_folder(in_scratch_directory):
    Path("in").mkdir()
    for name, kind in {"j.jpg": "JPEG", "w.WEBP": "WEBP", "g.gif": "GIF"}.items():
        Path("in", name).write_bytes(encoded(PHOTO, kind))
    Path("in/a.avif").write_bytes(heif(coded("avif", PHOTO)))
    Path("in/h.HEIC").write_bytes(heif(coded("heic", PHOTO)))


def test_a_walk_takes_the_new_formats_only_with_all_formats():
    assert "(see -a)" in imgkiln("-o", "some/", "copy", "in").messages
    assert list(read_tree("some")) == ["j.jpg"]
    assert "ignored" not in imgkiln("-a", "-o", "all/", "copy", "in").messages
    starts = {name: data[:12] for name, data in read_tree("all").items()}
    marks = {
        "a.avif": b"avif",
        "g.png": b"PNG",
        "h.jpg": b"JFIF",
        "j.jpg": b"JFIF",
        "w.WEBP": b"WEBP",
    }
    assert starts.keys() == marks.keys() and all(marks[name] in starts[name] for name in marks)


@pytest.mark.parametrize("output", ["out/", "out/{name}.{ext}", "out/{file}"])
def test_a_heic_whose_new_name_is_taken_fails_alone(output):
    picture(9, 9).save("in/h.jpg")
    imgkiln("--log", "log", "-o", output, "copy", "in/h.HEIC", "in/h.jpg", status=1)
    log = read_log("log")
    assert "another input's output" in log["h.HEIC"]["error"] and log["h.jpg"]["width"] == 9


def test_a_heic_is_never_written():
    before = read_tree("in")
    assert "HEIC cannot be written" in imgkiln("--in-place", "flip", "in/h.HEIC", status=1).messages
    assert read_tree("in") == before
    assert "cannot write '.heic'" in imgkiln("-o", "x.heic", "copy", "in/j.jpg", status=2).messages
    piped = imgkiln("-o", "-", "copy", "-", input=before["h.HEIC"])
    assert piped.stdout.startswith(b"\xff\xd8")


def test_each_format_gets_its_own_quality():
    def written(*quality):
        imgkiln(*quality, "-f", "jpg,webp,avif", "-o", "out/", "copy", "in/j.jpg")
        return [read_tree("out")[f"j.{suffix}"] for suffix in ("jpg", "webp", "avif")]

    usual, poor = written(), written("-q", "40")
    assert all(len(a) < len(b) for a, b in zip(poor, usual, strict=True))
    assert written("-q", "85,webp=90,avif=81") == usual
    assert written("-q", "avif=40") == [*usual[:2], poor[2]]
    assert written("-q", "jpeg=85,40") == [usual[0], *poor[1:]]


@pytest.mark.parametrize("text", ["80,png=5", "80,90", "avif=0", "avif=5,avif=6", "80,", "avif"])
def test_a_quality_that_makes_no_sense_is_refused(text):
    assert "80,avif=55" in imgkiln("-q", text, "-o", "out/", "copy", "in", status=2).messages


def test_incremental_redoes_only_the_format_whose_quality_changed():
    job = ["-a", "--incremental", "-o", "out/", "copy", "in"]
    assert "5 written" in imgkiln(*job).messages
    assert "0 written, 5 skipped" in imgkiln("-q", "jpg=85", *job).messages
    assert "1 written, 4 skipped" in imgkiln("-q", "avif=50", *job).messages


def test_incremental_redoes_what_another_version_of_a_library_wrote():
    Path("version.c").write_text("int WebPGetEncoderVersion(void) { return 1; }")
    run(["cc", "-shared", "-fPIC", "-o", "version.so", "version.c"])
    sanitizer = os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
    other = {"LD_PRELOAD": "./version.so", "ASAN_OPTIONS": sanitizer}
    job = ["--incremental", "-f", "jpg,webp", "-o", "out/", "copy", "in"]
    assert "2 written" in imgkiln(*job).messages
    assert "1 written, 1 skipped" in imgkiln(*job, env=other).messages


def libraries_loaded(*arguments):
    done = imgkiln("-o", "out/", *arguments, env={"LD_DEBUG": "files"})
    return set(re.findall(HEAVY, done.messages))


def test_a_library_is_loaded_only_for_its_own_format():
    assert libraries_loaded("-f", "png,webp", "copy", "in/j.jpg", "in/w.WEBP") == set()
    assert libraries_loaded("copy", "in/h.HEIC") == {"heif"}
    assert libraries_loaded("-f", "avif", "copy", "in/j.jpg") == {"avif"}


def test_a_machine_without_a_library_does_all_else_and_names_the_package():
    Path("broken").mkdir()
    for name in re.findall(rb"lib(?:avif|heif)\.so\.\d+", PROGRAM.read_bytes()):
        Path("broken", name.decode()).touch()
    options = {"env": {"LD_LIBRARY_PATH": "broken"}, "status": 1}
    imgkiln("-a", "--log", "log", "-o", "out/", "copy", "in", **options)
    log = read_log("log")
    assert "install the package libheif1" in log["h.HEIC"]["error"]
    assert re.search(r"install the package libavif\d+", log["a.avif"]["error"])
    assert sorted(read_tree("out")) == ["g.png", "j.jpg", "w.WEBP"]
    assert "package libavif" in imgkiln("-o", "x.avif", "copy", "in/j.jpg", **options).messages


def test_a_library_that_finds_no_room_is_not_called_missing():
    Path("vast").mkdir()
    Path("vast.c").write_text("char more_than_any_address_space[1L << 60];")
    run(["cc", "-shared", "-fPIC", "-nostdlib", "-o", "vast/libgif.so.7", "vast.c"])
    done = imgkiln("-o", "a.png", "copy", "in/g.gif", env={"LD_LIBRARY_PATH": "vast"}, status=1)
    assert "out of memory" in done.messages and "install" not in done.messages
