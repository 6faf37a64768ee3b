"""Messages, the summary, the log, --stats and the exit statuses."""

import base64
import json
import os
import re
import resource
import shutil
import signal
from pathlib import Path

import pytest
from harness import GPU_PROGRAM, PROGRAM, imgkiln, picture, read_log, read_tree, run
from PIL import Image

TIME = r" in \d+\.\d\d s( \([\d.]+ files/s\))?"


@pytest.fixture(autouse=True)
def photos(in_scratch_directory):
    os.mkdir("photos")
    picture(32, 16).save("photos/a.jpg")
    picture(20, 10, seed=1).save("photos/b.png")


def add_bad_file():
    Path("photos/bad.jpg").write_bytes(b"not a picture")


def add_deep_file():
    Image.new("I;16", (4, 4)).save("photos/deep.png")


def add_copies(count):
    for number in range(count):
        shutil.copy("photos/b.png", f"photos/copy-{number}.png")


def assert_summary(done, before, after=""):
    last = done.messages.splitlines()[-1]
    assert re.fullmatch(f"imgkiln: {before}{TIME}{re.escape(after)}", last), last


def test_a_single_file_prints_nothing():
    done = imgkiln("-o", "out.png", "gray", "photos/a.jpg")
    assert (done.stdout, done.stderr) == (b"", b"")


def test_a_single_failure_prints_one_line():
    done = imgkiln("-o", "out.png", "gray", "missing.jpg", status=1)
    assert re.fullmatch("imgkiln: missing.jpg: .*No such file or directory\n", done.messages)


def test_summary_counts_every_kind_of_file():
    add_bad_file()
    for name in ["1.HEIC", "2.heic", "3.mov", "README", ".hidden.txt"]:
        Path("photos", name).touch()
    os.mkdir("out")
    Path("out/a.jpg").write_text("an older output")
    done = imgkiln("-n", "-o", "out/", "copy", "photos", status=1)
    assert done.stdout == b""
    assert done.messages.startswith("imgkiln: photos/bad.jpg: ")
    assert len(done.messages.splitlines()) == 2
    ignored = "; ignored 2 .heic, 1 .mov, 1 other (see -a)"
    assert_summary(done, "1 written, 1 skipped, 1 failed", ignored)


def test_summary_counts_files_that_were_not_reached():
    arguments = ["missing.jpg", "photos/a.jpg", "photos/b.png"]
    done = imgkiln("--fail-fast", "-j1", "-o", "out/", "copy", *arguments, status=1)
    assert_summary(done, "0 written, 1 failed, 2 not reached")


def test_a_directory_without_pictures_says_what_it_held():
    os.mkdir("phone")
    Path("phone/1.heic").touch()
    os.mkdir("phone/older")
    done = imgkiln("--quiet", "-o", "out/", "copy", "phone", status=1)
    assert "JPEG or PNG files; ignored 1 .heic (see -a); passed over 1 subdir" in done.messages


def test_a_directory_beside_a_single_file_is_accounted_for():
    os.mkdir("phone")
    Path("phone/1.HEIC").touch()
    done = imgkiln("-o", "out/", "copy", "phone", "photos/a.jpg")
    assert_summary(done, "1 written", "; ignored 1 .heic (see -a)")


def test_an_empty_list_is_no_failure():
    assert_summary(imgkiln("-T", "-", "-o", "out/", "copy", input=b""), "0 written")


def test_quiet_keeps_only_failures():
    add_deep_file()
    assert "imgkiln: photos/deep.png: warning: " in imgkiln("-o", "out/", "copy", "photos").messages
    assert imgkiln("--quiet", "-o", "out/", "copy", "photos").messages == ""
    add_bad_file()
    done = imgkiln("--quiet", "-o", "out/", "copy", "photos", status=1)
    assert re.fullmatch("imgkiln: photos/bad.jpg: .*\n", done.messages)


def test_verbose_names_each_file():
    done = imgkiln("-v", "-o", "out/", "fit:8x8", "photos")
    size = os.path.getsize("out/a.jpg")
    assert f"imgkiln: photos/a.jpg: wrote out/a.jpg, 8x4, {size} bytes, on the CPU" in done.messages
    assert "photos/a.jpg: skipped" in imgkiln("-vn", "-o", "out/", "copy", "photos").messages


def test_options_that_can_have_no_effect_draw_a_warning():
    done = imgkiln("-q", "50", "-o", "out.png", "copy", "photos/a.jpg")
    assert done.messages == "imgkiln: warning: --quality has no effect on PNG outputs\n"
    assert imgkiln("--keep", "gps", "-o", "out.jpg", "copy", "photos/a.jpg").messages == ""


ODD_NAMES = {
    b"new\nline\r\t": r"new\nline\r\t",
    b"\x1b[2J\x7f": r"\x1b[2J\x7f",
    b'100%s%n {name} "q" \\': '100%s%n {name} "q" \\',
    "café 写真 🔥".encode(): "café 写真 🔥",
    "\u009b\u202e\u2028".encode(): r"\u009b\u202e\u2028",
    b"latin\xe9": r"latin\xe9",
    b"overlong\xc0\xaf": r"overlong\xc0\xaf",
    b"surrogate\xed\xa0\x80": r"surrogate\xed\xa0\x80",
    b"beyond\xf4\x90\x80\x80": r"beyond\xf4\x90\x80\x80",
    b"cut short\xe2\x82": r"cut short\xe2\x82",
}


@pytest.mark.parametrize("name", ODD_NAMES, ids=range(len(ODD_NAMES)))
def test_odd_names_stay_text(name):
    done = imgkiln("--log", "-", "-o", "out/", "copy", name, status=1)
    [message] = done.stderr.decode().splitlines()
    assert message.startswith(f"imgkiln: {ODD_NAMES[name]}: ")

    shutil.copy("photos/a.jpg", name)
    [line] = imgkiln("--log", "-", "-o", "out/", "copy", name).stdout.decode().splitlines()
    entry = json.loads(line)
    if "\ufffd" in entry["input"]:
        assert base64.b64decode(entry["input_base64"], validate=True) == name
        assert os.path.exists(base64.b64decode(entry["output_base64"], validate=True))
    else:
        assert entry["input"].encode() == name
        assert "input_base64" not in entry


def test_log_fields(backend):
    add_bad_file()
    add_deep_file()
    exif = Image.Exif()
    exif[0x0112] = 6
    picture(32, 16).save("photos/a.jpg", exif=exif)
    imgkiln("--log", "log", "-o", "out/", "fit:16x16", "photos", backend=backend, status=1)
    log = read_log("log")
    assert log["a.jpg"] == {
        "each": {},
        "format": "jpg",
        "input": "photos/a.jpg",
        "output": "out/a.jpg",
        "status": "ok",
        "error": None,
        "warnings": [],
        "width": 8,
        "height": 16,
        "bytes": os.path.getsize("out/a.jpg"),
        "source_format": "jpg",
        "transform": [0.5, 0, 0, 0, 0.5, 0],
        "source_width": 32,
        "source_height": 16,
        "orientation": 6,
        "backend": backend,
        "decoder": backend,
        "encoder": backend,
    }
    assert log["bad.jpg"].keys() == log["a.jpg"].keys()
    assert log["bad.jpg"]["status"] == "failed" and log["bad.jpg"]["error"]
    assert log["bad.jpg"]["width"] is None and log["bad.jpg"]["backend"] is None
    assert len(log["deep.png"]["warnings"]) == 1


def test_log_has_each_file_once_from_many_threads():
    add_copies(300)
    Path("log").write_text("an older, longer log\n" * 10000)
    imgkiln("-j8", "--log", "log", "-o", "out/", "copy", "photos")
    assert len(Path("log").read_bytes().splitlines()) == 302
    assert sorted(read_log("log")) == sorted(os.listdir("photos"))


def test_log_may_lie_in_a_new_output_directory():
    imgkiln("--log", "new/out/log", "-o", "new/out/", "copy", "photos")
    assert len(read_log("new/out/log")) == 2


@pytest.mark.parametrize("log", ["missing/log", "photos"])
def test_a_log_that_cannot_be_opened_stops_the_run(log):
    done = imgkiln("--log", log, "-o", "out/", "copy", "photos", status=3)
    assert done.messages.startswith(f"imgkiln: {log}: cannot write the log: ")
    assert not os.path.exists("out")


def test_a_full_log_outranks_a_failed_file():
    add_bad_file()
    done = imgkiln("--log", "/dev/full", "-o", "out/", "copy", "photos", status=3)
    assert done.messages.count("cannot write the log: No space left on device") == 1


def test_a_log_that_fills_up_keeps_whole_lines():
    add_copies(60)

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))

    done = imgkiln("--log", "log", "-o", "out/", "copy", "photos", status=3, preexec_fn=limit)
    assert "cannot write the log: File too large" in done.messages
    assert len(read_log("log")) > 10
    assert Path("log").read_bytes().endswith(b"}\n")


def test_dry_run_lists_each_plan_and_writes_nothing():
    shutil.copy("photos/a.jpg", "photos/two\nlines.jpg")
    done = imgkiln("--dry-run", "--incremental", "-f", "png", "-o", "out/", "fit:8x8", "photos")
    lines = [line.split(": ", 1) for line in done.stdout.decode().splitlines()]
    assert [names for names, _ in lines] == [
        "photos/a.jpg -> out/a.png",
        "photos/b.png -> out/b.png",
        r"photos/two\nlines.jpg -> out/two\nlines.png",
    ]
    assert all("8x4" in plan for _, plan in lines)
    assert_summary(done, "3 to write")
    assert os.listdir() == ["photos"]


def test_dry_run_gives_standard_output_up_to_the_log():
    done = imgkiln("--dry-run", "--log", "-", "-o", "out/", "fit:8x8", "photos")
    assert [json.loads(line)["width"] for line in done.stdout.splitlines()] == [8, 8]


def test_check_names_outputs_and_ranks_below_a_failure():
    command = ["-o", "out/", "gray", "photos"]
    imgkiln(*command)
    assert_summary(imgkiln("--check", *command), "2 up to date")

    os.remove("out/a.jpg")
    picture(20, 10).save("out/b.png")
    before = read_tree("out")
    done = imgkiln("--check", "--log", "log", *command, status=4)
    assert re.search("^imgkiln: out/a.jpg: .*missing", done.messages, re.M)
    assert re.search("^imgkiln: out/b.png: .*differs", done.messages, re.M)
    assert_summary(done, "0 up to date, 2 out of date")
    assert {entry["status"] for entry in read_log("log").values()} == {"differs"}
    assert read_tree("out") == before

    add_bad_file()
    imgkiln("--check", *command, status=1)


def test_stats(backend):
    done = imgkiln("--stats", "-j1", "-o", "out/", "blur:3|fit:8x8", "photos", backend=backend)
    assert done.stdout == b""
    rows = dict(re.findall(r"^  (\w+) +([\d. ]+)$", done.messages, re.M))
    assert {"read", "decode", "separable", "resample", "encode", "write"} <= rows.keys()
    assert "median" not in rows
    for kind in ["pinned", "device"]:
        assert (int(rows[kind].split()[0]) > 0) == (backend == "cuda")
    assert ("gpu ms" in done.messages) == (backend == "cuda")
    assert re.search(r"after warm-up: \d+\n", done.messages)


def test_list_devices():
    listing = run([GPU_PROGRAM, "--list-devices"]).stdout.decode()
    assert re.match(r"0: .+, compute capability \d+\.\d+, [\d.]+ GiB\n", listing)


@pytest.mark.parametrize("command", ["--list-devices", "-b cuda -o out/ copy photos"])
def test_no_gpu_is_explained(command):
    done = run([PROGRAM, *command.split()], env={"CUDA_VISIBLE_DEVICES": "-1"}, status=3)
    assert re.fullmatch("imgkiln: .*(CUDA|driver|GPU).*\n", done.messages)
    assert not os.path.exists("out")


PRINTING_COMMANDS = [
    "--help",
    "--version",
    "--dry-run -o out/ copy photos",
    "--log - -o out/ copy photos",
    "-o - copy photos/a.jpg",
]


@pytest.mark.parametrize("command", PRINTING_COMMANDS)
def test_full_standard_output(command):
    with open("/dev/full", "wb") as full:
        done = imgkiln(*command.split(), stdout=full, status=3)
    assert done.messages.count("standard output") == 1
    assert "No space left on device" in done.messages


@pytest.mark.parametrize("command", PRINTING_COMMANDS)
def test_closed_standard_output(command):
    done = imgkiln(*command.split(), preexec_fn=lambda: os.close(1), status=None)
    assert done.returncode in (1, 3)
    assert "Bad file descriptor" in done.messages


def test_messages_never_reach_a_file_that_took_a_closed_descriptor():
    add_bad_file()
    command = ["-v", "--log", "log", "-o", "out/", "copy", "photos"]
    imgkiln(*command, preexec_fn=lambda: os.closerange(0, 3), status=1)
    assert len(read_log("log")) == 3


@pytest.mark.parametrize(
    ("command", "status"),
    [
        ("-o - copy photos/a.jpg", 1),
        ("--log - -o out/ copy photos", 3),
        ("--dry-run -o out/ copy photos", -signal.SIGPIPE),
    ],
)
def test_reader_has_gone(command, status):
    reader, writer = os.pipe()
    os.close(reader)
    done = imgkiln(*command.split(), stdout=writer, status=status)
    os.close(writer)
    assert ("Broken pipe" in done.messages) == (status > 0)


@pytest.mark.parametrize(
    "change",
    [
        "--srgb",
        "--exact",
        "--no-orient",
        "--allow-truncated",
        "-q 84",
        "--subsampling 444",
        "--progressive",
        "--optimize",
        "--compression 2",
        "--density 300",
        "--keep exif",
    ],
)
def test_incremental_notices_options_that_change_bytes(change):
    command = ["--incremental", "-o", "out/", "gray", "photos"]
    imgkiln(*command)
    assert_summary(imgkiln(*change.split(), *command), "2 written")


def test_incremental_ignores_spelling_and_options_that_change_no_byte():
    imgkiln("--incremental", "-o", "out/", "gray|blur:3", "photos")
    same = ["-q85", "-j1", "-v", "--max-memory=1G", "--keep=none", "GRAY | blur:size=3"]
    assert_summary(imgkiln("--incremental", "-o", "out/", *same, "photos"), "0 written, 2 skipped")
    assert_summary(imgkiln("--incremental", "-o", "out/", "gray|blur:5", "photos"), "2 written")
