"""--tar: what comes out of good archives."""

import os
import subprocess
import tarfile
from pathlib import Path

import pytest
from archives import (
    archive,
    captioned,
    contents_of,
    header,
    headers_of,
    jpeg,
    log_by_member,
    write_archive,
)
from harness import encoded, imgkiln, opened, picture, read_tree, run

KINDS = {"ustar": tarfile.USTAR_FORMAT, "gnu": tarfile.GNU_FORMAT, "pax": tarfile.PAX_FORMAT}
PNG = encoded(picture(20, 20), "PNG")


def convert(members, *options, pipeline="fit:16x16", status=0, **more):
    write_archive("in.tar", members)
    arguments = ["--tar", "--log", "log", *options, "-o", "out.tar", pipeline, "in.tar"]
    return imgkiln(*arguments, status=status, **more)


def test_each_picture_is_what_a_loose_file_gives(backend):
    progressive = encoded(picture(30, 30), progressive=True)
    members = [
        *captioned(12),
        ("p.png", PNG),
        ("q.JPEG", progressive),
        ("r.bin", os.urandom(10**6)),
    ]
    os.mkdir("loose")
    for name, data in members:
        Path("loose", name).write_bytes(data)
    imgkiln("-o", "wanted/", "fit:16x16", "loose")
    done = convert(members, "-j3", backend=backend)
    assert list(contents_of("out.tar").items()) == list(
        (dict(members) | read_tree("wanted")).items()
    )
    assert "14 written" in done.messages and "archives: 1 written" in done.messages
    entry = log_by_member("log")["0003.jpg"]
    assert (entry["input"], entry["output"], entry["decoder"]) == ("in.tar", "out.tar", backend)
    assert entry["bytes"] == len(contents_of("out.tar")["0003.jpg"])


def test_the_bytes_do_not_depend_on_workers_memory_or_back_end():
    for index, count in enumerate([90, 0, 1, 25]):
        write_archive(f"in/{index}.tar", captioned(count))
    imgkiln("--tar", "-j1", "-o", "one/", "fit:16x16", "in")
    imgkiln("--tar", "-j7", "--max-memory=2M", "-o", "tight/", "fit:16x16", "in")
    imgkiln("--tar", "-j3", "-o", "cuda/", "fit:16x16", "in", backend="cuda")
    assert len(read_tree("one")) == 4
    assert read_tree("one") == read_tree("tight") == read_tree("cuda")


def test_workers_wait_behind_a_slow_picture_and_then_go_on():
    members = [("big.jpg", jpeg(0, (900, 700))), *captioned(400)]
    convert(members, "-j4", "--max-memory=6M", pipeline="median:9")
    assert list(contents_of("out.tar")) == [name for name, _ in members]


@pytest.mark.parametrize("kind", KINDS)
def test_names_modes_owners_and_times_stay_while_the_extension_changes(kind):
    stems = ["a", "d" * 80 + "/" + "n" * 60, "n" * 96, "../up", "/root/é"]
    stems += [] if kind == "ustar" else ["l" * 300, "stray\udcff"]
    facts = {"mode": 0o640, "mtime": 1234567890, "uid": 7, "uname": "seven"}
    members = [(header("dir", type=tarfile.DIRTYPE, **facts), b"")]
    members += [(header(f"{stem}.jpg", **facts), jpeg()) for stem in stems]
    write_archive("deep/in.tar", members, KINDS[kind])
    imgkiln("--tar", "-f", "webp", "-o", "deep/out/", "copy", "deep/in.tar")
    found = headers_of("deep/out/in.tar")
    assert [entry.name for entry in found] == ["dir", *(f"{stem}.webp" for stem in stems)]
    assert all(getattr(entry, key) == value for entry in found for key, value in facts.items())
    assert {opened(data).format for data in contents_of("deep/out/in.tar").values()} == {"WEBP"}
    assert set(read_tree(".")) == {"deep/in.tar", "deep/out/in.tar"}
    run(["tar", "tf", "deep/out/in.tar"])


def test_pax_records_stay_but_for_the_size():
    records = {"size": str(len(jpeg())), "mtime": "12.5", "SCHILY.xattr.user.a": "b"}
    convert([(header("a.jpg", pax_headers=records), jpeg()), ("b.txt", b"b")])
    assert headers_of("out.tar")[0].pax_headers == {"mtime": "12.5", "SCHILY.xattr.user.a": "b"}
    assert opened(contents_of("out.tar")["a.jpg"]).size == (16, 11)


@pytest.mark.parametrize("kind", ["gnu", "posix", "ustar", "v7"])
def test_gnu_tar_writes_the_input_and_unpacks_the_output(kind):
    os.mkdir("tree")
    Path("tree/a.jpg").write_bytes(jpeg())
    os.link("tree/a.jpg", "tree/b.jpg")
    os.symlink("hole.bin", "tree/c.txt")
    with open("tree/hole.bin", "wb") as file:
        for piece in range(8):
            file.seek(piece << 16)
            file.write(b"data")
    sparse = ["--sparse"] if kind in ["gnu", "posix"] else []
    run(["tar", f"--format={kind}", *sparse, "--sort=name", "-cf", "in.tar", "tree"])
    imgkiln("--tar", "-f", "png", "-o", "out/", "copy", "in.tar")
    run(["tar", "-C", "out", "-xf", "out/in.tar"])
    tree = read_tree("out/tree")
    assert sorted(tree) == ["a.png", "b.png", "c.txt", "hole.bin"]
    assert opened(tree["b.png"]).format == "PNG"
    assert tree["c.txt"] == Path("tree/hole.bin").read_bytes()


def test_webdataset_writes_the_input_and_reads_the_output():
    webdataset = pytest.importorskip("webdataset")
    with webdataset.TarWriter("in.tar") as writer:
        for width in range(20, 40):
            data = b"broken" if width == 25 else jpeg(0, (width, 20))
            writer.write({"__key__": f"set/{width}", "jpg": data, "txt": f"{width} wide"})
    imgkiln("--tar", "-f", "png", "-o", "out.tar", "resize:200%", "in.tar", status=1)
    samples = (
        webdataset.WebDataset("out.tar", shardshuffle=False).decode("pil").to_tuple("png", "txt")
    )
    wanted = [(2 * width, f"{width} wide") for width in range(20, 40) if width != 25]
    assert [(image.width, caption) for image, caption in samples] == wanted


def test_a_picture_that_fails_or_is_rejected_takes_its_sample_out(backend):
    members = [
        *[("a.txt", b"a"), ("a.jpg", jpeg()), ("._a.seg.png", b"mac"), ("a.seg.png", b"bad")],
        *[("b.jpg", jpeg()), ("b.small.png", PNG), ("b.json", b"{}")],
        *[("c.jpg", jpeg()[:-200]), ("c.txt", b"c"), ("d.jpg", b"bad"), ("e.jpg", b"bad")],
        *[("dir/c.jpg", jpeg()), ("dir/c.txt", b"kept"), ("a.cls", b"not a neighbour")],
    ]
    done = convert(members, pipeline="require:30x30", status=1, backend=backend)
    assert list(contents_of("out.tar")) == ["dir/c.jpg", "dir/c.txt", "a.cls"]
    log = log_by_member("log")
    assert {name for name in log if log[name]["status"] == "rejected"} == {"b.jpg", "b.small.png"}
    assert [name for name in log if log[name]["status"] == "ok"] == ["dir/c.jpg"]
    assert "a.seg.png failed" in log["a.jpg"]["error"] and log["a.jpg"]["bytes"] is None
    assert "in.tar: d.jpg: " in done.messages and "in.tar: e.jpg: " in done.messages
    assert "1 written, 2 rejected, 5 failed" in done.messages


def test_a_clash_of_names_takes_the_sample_out():
    members = [("a.jpg", jpeg()), ("a.txt", b"a"), ("a.PNG", PNG), ("b.png", PNG), ("b.x.jpg", PNG)]
    done = convert(members, "-f", "jpg", status=1)
    assert list(contents_of("out.tar")) == ["b.jpg", "b.x.jpg"]
    assert "in.tar: a.PNG: two members would be named a.jpg" in done.messages
    assert log_by_member("log")["b.png"]["output_member"] == "b.jpg"


def test_a_clash_between_members_that_lie_apart_takes_the_later_sample_out():
    members = [("a.png", PNG), ("b.jpg", jpeg()), ("a.jpg", jpeg()), ("a.txt", b"a")]
    done = convert([*members, ("b.jpg", jpeg())], "-f", "jpg", status=1)
    assert [member.name for member in headers_of("out.tar")] == ["a.jpg", "b.jpg", "b.jpg"]
    assert "in.tar: a.jpg: two members would be named a.jpg" in done.messages
    write_archive("in.tar", members)
    done = imgkiln("--tar=png", "-f", "jpg", "-o", "out.tar", "copy", "in.tar")
    assert "now has another's name" in done.messages


def test_symbolic_links_follow_their_pictures_and_are_told_of():
    targets = {"b.png": "a.png", "c.png": "/data/c.png"}
    links = [(header(n, type=tarfile.SYMTYPE, linkname=to), b"") for n, to in targets.items()]
    done = convert([("a.png", PNG), *links], "-f", "jpg")
    found = {member.name: member.linkname for member in headers_of("out.tar")}
    assert found == {"a.jpg": "", "b.jpg": "a.jpg", "c.png": "/data/c.png"}
    assert "only symbolic links" in done.messages


def test_fields_choose_the_members():
    write_archive("in.tar", [("a.JPG", jpeg()), ("a.seg.png", PNG), ("a.png", PNG)])
    imgkiln("--tar=jpg,png", "-o", "out.tar", "resize:5x5", "in.tar")
    sizes = [opened(data).size for data in contents_of("out.tar").values()]
    assert sizes == [(5, 5), (20, 20), (5, 5)]
    done = imgkiln("--tar=jpeg", "-o", "out.tar", "resize:5x5", "in.tar")
    assert "no picture in the fields" in done.messages
    assert Path("out.tar").read_bytes() == Path("in.tar").read_bytes()


def test_pipes():
    convert(captioned(40))
    data = Path("in.tar").read_bytes()
    done = imgkiln("--tar", "-j3", "-o", "-", "fit:16x16", "-", input=data)
    assert done.stdout == Path("out.tar").read_bytes()
    long = archive([("a.bin", bytes(600_000))])
    done = imgkiln("--tar", "--max-memory=1M", "-o", "-", "copy", "-", input=long, status=1)
    assert "longer than" in done.messages and done.stdout == b""


def test_named_pipes_among_files():
    write_archive("file.tar", captioned(30))
    feeders = []
    for name in "ab":
        os.mkfifo(f"{name}.tar")
        feeders.append(subprocess.Popen(["cp", "file.tar", f"{name}.tar"]))
    imgkiln("--tar", "-j3", "-o", "out/", "fit:16x16", "a.tar", "file.tar", "b.tar")
    assert [feeder.wait() for feeder in feeders] == [0, 0]
    assert len(read_tree("out")) == 3 and len(set(read_tree("out").values())) == 1


def test_ways_to_run_go_archive_by_archive():
    def again(*options, status=0):
        return imgkiln("--tar", "-r", *options, "-o", "out/", "fit:16x16", "in", status=status)

    write_archive("in/a.tar", [*captioned(2), ("bad.jpg", b"")])
    write_archive("in/sub/b.TAR", captioned(3))
    Path("in/loose.jpg").write_bytes(jpeg())
    listing = again("--dry-run", status=1).stdout.decode().splitlines()
    assert len(listing) == 5 and listing[0].startswith("in/a.tar:0000.jpg -> out/a.tar:0000.jpg: ")
    assert "out/sub/b.TAR: is missing" in again("--check", status=1).messages
    assert not Path("out").exists()

    assert "archives: 2 written; ignored 1 .jpg\n" in again("--incremental", status=1).messages
    assert "archives: 0 written, 2 skipped" in again("--incremental").messages
    for path in ["in/a.tar", "out/a.tar"]:
        os.utime(path, (1, 1))
    write_archive("in/sub/b.TAR", captioned(4))
    assert "archives: 1 up to date, 1 out of date" in again("--check", status=1).messages
    assert "archives: 0 written, 2 skipped" in again("-n").messages
    assert "archives: 1 written, 1 skipped" in again("--incremental").messages
    assert "archives: 2 written" in again("--incremental", "-q", 50, status=1).messages


def test_check_notices_a_longer_or_a_changed_output():
    convert(captioned(3))
    good = Path("out.tar").read_bytes()
    convert(captioned(3), "--check")
    for bad in [good + b"\0", good[:-1], good[:600] + b"?" + good[601:]]:
        Path("out.tar").write_bytes(bad)
        convert(captioned(3), "--check", status=4)
        assert log_by_member("log")[None]["status"] == "differs"


def test_an_archive_without_the_option_gets_a_hint():
    write_archive("in.tar", captioned(1))
    assert "see --tar" in imgkiln("-o", "out/", "copy", "in.tar", status=1).messages


def test_format_none_describes_an_archive():
    write_archive("in.tar", captioned(3))
    done = imgkiln("--tar", "-f", "none", "--measure", "mean", "--log", "log", "copy", "in.tar")
    assert "3 read" in done.messages and set(read_tree(".")) == {"in.tar", "log"}
    assert [len(entry["mean"]) for entry in log_by_member("log").values()] == [3, 3, 3]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--tar --in-place", "cannot be used with"),
        ("--tar --each w=1,2 -o out{w}/", "cannot be used with"),
        ("--tar -f jpg,png -o out/", "one format"),
        ("--tar -o out.jpg", "only .tar"),
        ("--tar -o out.tar.gz", "only .tar"),
        ("--tar -o in.tar", "which the run reads"),
        ("--tar=.jpg -o out/", "as in jpg"),
        ("--tar=jpg, -o out/", "as in jpg"),
        ("-o out.tar", "--tar"),
    ],
)
def test_usage(options, cause):
    write_archive("in.tar", captioned(1))
    assert cause in imgkiln(*options.split(), "copy", "in.tar", status=2).messages
    assert list(read_tree(".")) == ["in.tar"]
