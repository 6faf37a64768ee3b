"""Files through workers and batches: each has the same fate, whoever does it and beside what."""

import os
import re
import resource
from pathlib import Path
from random import Random

import pytest
from folders import CARD_JOB, convert, copies, cut_short, mixed_files, padded, write_folder
from harness import (
    CORPUS,
    ON_CARD,
    encoded,
    helper_program,
    imgkiln,
    needs_corpus,
    picture,
    pixels,
    read_log,
    read_tree,
    run,
)
from PIL import Image
from png_files import interlaced

PIPELINE = "blur:3|resize:24x"
ON_GPU, ON_CPU = ("cuda",) * 3, ("cpu",) * 3


@pytest.fixture
def mixed():
    return write_folder("in", mixed_files())


def test_a_bad_file_fails_alone(mixed, backend):
    outcome = convert("-j1", PIPELINE, mixed, backend=backend, status=1)
    bad = {name for name in mixed_files() if name.startswith("bad")}
    assert set(outcome.outputs) == set(mixed_files()) - bad
    assert {name for name, entry in outcome.log.items() if entry["status"] == "failed"} == bad
    assert "in/bad-cut-0.jpg: " in outcome.messages
    assert "truncated" in outcome.log["bad-cut-0.jpg"]["error"]


@pytest.mark.parametrize(
    "options",
    [[], ["-f", "png"], ["-f", "jpg", "-q", "95"], ["--progressive"], ["--allow-truncated"]],
    ids=" ".join,
)
def test_a_mixed_batch_is_the_same_on_both_back_ends(mixed, options):
    arguments = ["-j1", *options, PIPELINE, mixed]
    assert convert(*arguments, backend="cuda") == convert(*arguments, status=1)


def test_the_log_says_who_did_what(mixed):
    outcome = convert("-j1", PIPELINE, mixed, backend="cuda")
    assert outcome.places("420-0.jpg") == outcome.places("gray-0.jpg") == ON_GPU
    assert outcome.places("progressive-0.jpg") == outcome.places("plain-0.png") == ON_GPU
    assert outcome.places("cmyk-0.jpg") == ("cpu", "cuda", "cuda")
    assert outcome.places("alpha-0.png") == ("cpu", "cuda", "cuda")


def test_a_file_with_nothing_for_the_gpu_stays_on_the_cpu(mixed):
    outcome = convert("-j1", "-f", "png", "--compression", 2, "copy", mixed, backend="cuda")
    assert outcome.places("alpha-0.png") == outcome.places("cmyk-0.jpg") == ON_CPU
    assert outcome.places("444-0.jpg") == ("cuda", "cuda", "cpu")


def test_a_declined_file_comes_after_the_rest_of_its_batch():
    good = encoded(picture(64, 64), quality=95)
    folder = write_folder("in", {"a.jpg": good, "b.jpg": cut_short(good), "c.jpg": good})
    outcome = convert("-j1", "--allow-truncated", "copy", folder, backend="cuda", status=0)
    assert list(outcome.log) == ["a.jpg", "c.jpg", "b.jpg"]
    assert outcome.places("b.jpg") == ON_CPU
    assert outcome.log["b.jpg"]["warnings"]


@pytest.mark.parametrize("jobs", [2, 5, 40])
def test_any_number_of_workers_gives_the_same_bytes(jobs, backend):
    folder = write_folder("in", mixed_files(1) | mixed_files(2))
    outcome = convert(f"-j{jobs}", PIPELINE, folder, backend=backend)
    assert outcome == convert("-j1", PIPELINE, folder, status=1)
    assert outcome.log["420-1.jpg"]["backend"] == outcome.log["plain-2.png"]["backend"] == backend


def test_lanes_spread_over_a_card_named_twice(mixed):
    outcome = convert("-j4", "--device", "0,0", "--stats", PIPELINE, mixed, backend="cuda")
    assert outcome == convert(PIPELINE, mixed)
    assert outcome.stat("gpu lanes:") == 4
    assert outcome.places("420-0.jpg") == ON_GPU


def test_each_of_many_flat_colours_comes_out_as_itself(backend):
    size, blur = ((1920, 1080), 101) if ON_CARD else ((16, 8), 9)
    colours = [(i, 255 - i, i * 7 % 256) for i in range(200)]
    files = {f"{i}.jpg": encoded(Image.new("RGB", size, c)) for i, c in enumerate(colours)}
    folder = write_folder("in", files)
    imgkiln("-j16", "-f", "png", "-o", "out/", f"blur:{blur}", folder, backend=backend)
    for i in range(len(colours)):
        assert (pixels(f"out/{i}.png") == pixels(folder / f"{i}.jpg")[0, 0]).all(), i


def test_small_files_share_batches_and_allocate_nothing_late():
    folder = copies("in", encoded(picture(8, 8, 1)), 600)
    outcome = convert("-j1", "--stats", "copy", folder, backend="cuda", status=0)
    assert len(outcome.outputs) == 600 and len(set(outcome.outputs.values())) == 1
    assert outcome.stat("gpu batches:") == 3
    assert outcome.stat("after warm-up:") == 0


def test_few_files_are_spread_over_the_lanes():
    folder = copies("in", encoded(picture(8, 8, 1)), 8)
    assert convert("-j8", "--stats", "copy", folder, backend="cuda").stat("gpu batches:") == 8


def test_a_file_that_does_not_fit_opens_the_next_batch():
    sizes = [3, 5, 1, 10, 2, 7, 7]
    files = {
        f"{i}.jpg": padded(encoded(picture(16, 16, seed=i)), size << 20)
        for i, size in enumerate(sizes)
    }
    folder = write_folder("in", files)
    outcome = convert("-j1", "--stats", "invert", folder, backend="cuda", status=0)
    assert outcome == convert("invert", folder)
    assert outcome.stat("gpu batches:") > 1


def test_no_batch_waits_behind_a_row_of_files_that_the_host_decodes():
    slow = encoded(picture(500, 400).convert("CMYK"), quality=100, subsampling=0)
    folder = copies("in", slow, 4)
    outcome = convert("-j1", "--stats", "crop:8x8", folder, backend="cuda", status=0)
    assert outcome.stat("gpu batches:") == 4
    assert outcome == convert("crop:8x8", folder)


def test_a_file_here_and_there_that_the_host_decodes_does_not_cut_batches_short():
    png = interlaced(Image.frombytes("RGB", (300, 300), Random(0).randbytes(270_000)))
    jpeg = encoded(picture(16, 16))
    files = {
        f"{i}-{name}.{name}": data for i in range(8) for name, data in [("jpg", jpeg), ("png", png)]
    }
    arguments = ["-f", "jpg", "crop:8x8", write_folder("in", files)]
    outcome = convert("-j1", "--stats", *arguments, backend="cuda", status=0)
    assert outcome.stat("gpu batches:") == 1
    assert outcome == convert(*arguments)


def test_one_small_file_starts_no_workers_and_a_large_one_gets_help():
    folder = write_folder("in", {"small.jpg": encoded(picture(64, 64))})
    Image.new("RGB", (2000, 1500)).save("large.jpg")
    assert convert("-j8", "--stats", "blur:31", folder).stat("workers:") == 1
    assert convert("-j8", "--stats", "blur:31", "large.jpg").stat("workers:") == 8


@pytest.mark.parametrize("kind", ["bad-text-0.jpg", "bad-cut-0.jpg"])
def test_fail_fast_stops_at_the_first_failure(kind, backend):
    good, bad = encoded(picture(16, 16)), mixed_files()[kind]
    folder = write_folder("in", {"a.jpg": good, "b.jpg": bad, "c.jpg": good, "d.jpg": bad})
    outcome = convert("-j1", "--fail-fast", "invert", folder, backend=backend, status=1)
    assert list(outcome.outputs) == ["a.jpg"]
    assert set(outcome.log) == {"a.jpg", "b.jpg"}


def test_a_full_disk_ends_the_run(backend):
    folder = copies("in", encoded(picture(16, 16)), 5)
    Path("out").mkdir()
    Path("out/00002.jpg").symlink_to("/dev/full")
    done = imgkiln("-j1", "-o", "out/", "invert", folder, backend=backend, status=3)
    assert "No space left" in done.messages
    assert sorted(read_tree("out")) == ["00000.jpg", "00001.jpg"]


def statuses(*arguments, **options):
    imgkiln("-o", "out/", "--log", "log", *arguments, **options)
    return [entry["status"] for _, entry in sorted(read_log("log").items())]


@pytest.fixture
def three():
    image = picture(24, 16)
    files = {"a.jpg": encoded(image), "b.jpg": encoded(image), "c.png": encoded(image, "PNG")}
    return write_folder("in", files)


def test_check_compares_what_either_back_end_would_write(three, backend):
    imgkiln("-o", "out/", "--compression", "9", "invert", three)
    assert statuses("--check", "invert", three, backend=backend) == ["ok"] * 3
    damaged = bytearray(Path("out/a.jpg").read_bytes())
    damaged[-5] ^= 1
    Path("out/a.jpg").write_bytes(damaged)
    Path("out/c.png").unlink()
    before = read_tree("out")
    found = statuses("--check", "invert", three, backend=backend, status=4)
    assert found == ["differs", "ok", "differs"]
    assert read_tree("out") == before


def test_incremental_work_of_one_back_end_counts_for_the_other(three, backend):
    assert statuses("--incremental", "invert", three, backend=backend) == ["ok"] * 3
    os.utime(three / "a.jpg", (1, 1))
    (three / "b.jpg").write_bytes(encoded(picture(24, 16, seed=1)))
    before = read_tree("out")
    again = ["--incremental", "invert", three]
    assert statuses("--dry-run", *again) == ["skipped", "ok", "skipped"]
    assert statuses("--check", *again, status=4) == ["skipped", "differs", "skipped"]
    assert read_tree("out") == before
    assert statuses(*again, backend="cuda") == ["skipped", "ok", "skipped"]


def test_a_dry_run_lists_the_files_in_order_and_writes_nothing(backend):
    folder = copies("in", encoded(picture(8, 8)), 300)
    lines = imgkiln(
        "--dry-run", "-o", "out/", "invert", folder, backend=backend
    ).stdout.splitlines()
    assert [line.split()[0] for line in lines] == [b"in/%05d.jpg" % i for i in range(300)]
    assert not Path("out").exists()


def test_no_clobber_keeps_what_is_there(three, backend):
    write_folder("out", {"b.jpg": b"older"})
    assert statuses("-n", "invert", three, backend=backend) == ["ok", "skipped", "ok"]
    assert Path("out/b.jpg").read_bytes() == b"older"


def test_in_place_refuses_a_loss_unless_forced(backend):
    deep = encoded(Image.new("I;16", (8, 8), 0x8080), "PNG")
    Path("deep.png").write_bytes(deep)
    done = imgkiln("--in-place", "invert", "deep.png", backend=backend, status=1)
    assert "16-bit" in done.messages and "--force" in done.messages
    assert Path("deep.png").read_bytes() == deep
    imgkiln("--in-place", "--force", "invert", "deep.png", backend=backend)
    assert (pixels("deep.png") == 127).all()


@pytest.mark.parametrize("name", ["420-0.jpg", "alpha-0.png", "no-end-marker-0.jpg"])
def test_standard_input_gives_what_a_file_does(mixed, name, backend):
    done = imgkiln("-o", "-", PIPELINE, "-", input=mixed_files()[name], backend=backend)
    assert done.stdout == convert(PIPELINE, mixed / name).outputs[name]


@pytest.mark.parametrize("name", ["made.jpg", "made.png"])
def test_a_source_needs_no_input(name):
    imgkiln("-o", f"cpu/{name}", "spheres:24x16")
    done = imgkiln("-v", "-o", f"cuda/{name}", "spheres:24x16", backend="cuda")
    assert "on the GPU" in done.messages
    assert pixels(f"cpu/{name}").shape == (16, 24, 3)
    assert read_tree("cuda") == read_tree("cpu")


def test_many_workers_live_within_few_descriptors():
    def limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (20, 20))

    folder = copies("in", encoded(picture(200, 200)), 100)
    assert len(convert("-j64", "blur:5", folder, preexec_fn=limit, status=0).outputs) == 100


V1, V2 = "4:memory:/a/b\n2:cpu,cpuacct:/a/b\n1:cpuset:/c\n", "0::/a/b\n"
MACHINES = {
    "no cgroups": ("", {}, None, 4096000),
    "v2 without limits": (
        V2,
        {"a/b/cpu.max": "max 100000\n", "a/b/memory.max": "max\n"},
        None,
        4096000,
    ),
    "v2 limited by a parent": (
        V2,
        {
            "a/cpu.max": "50000 100000\n",
            "a/b/memory.max": "900000\n",
            "a/memory.max": "800000\n",
            "a/memory.current": "500000\n",
            "a/memory.stat": "anon 7\ninactive_file 100000\nactive_file 50000\n",
        },
        1,
        450000,
    ),
    "v2 throttled before its limit": (
        V2,
        {"a/memory.max": "900000\n", "a/b/memory.high": "600000\n", "a/b/memory.current": "1000\n"},
        None,
        599000,
    ),
    "v2 full of directory entries": (
        V2,
        {
            "a/memory.max": "800000\n",
            "a/memory.current": "790000\n",
            "a/memory.stat": "slab_reclaimable 700000\nslab_unreclaimable 50000\nslab 750000\n",
        },
        None,
        710000,
    ),
    "v1 full of directory entries": (
        V1,
        {
            "memory/memory.limit_in_bytes": "800000\n",
            "memory/memory.usage_in_bytes": "790000\n",
            "memory/memory.kmem.usage_in_bytes": "700000\n",
        },
        None,
        710000,
    ),
    "v2 over its limit": (V2, {"a/memory.max": "10\n", "a/memory.current": "11\n"}, None, 0),
    "v2 rounds cores up": (V2, {"a/b/cpu.max": "150000 100000\n"}, 2, 4096000),
    "v1 in a container": (
        V1,
        {
            "cpu/cpu.cfs_quota_us": "100000\n",
            "cpu/cpu.cfs_period_us": "100000\n",
            "memory/memory.limit_in_bytes": "700000\n",
            "memory/memory.usage_in_bytes": "300000\n",
            "memory/memory.stat": "inactive_file 1\ntotal_inactive_file 100000\n",
        },
        1,
        500000,
    ),
    "v1 without limits": (
        V1,
        {
            "cpu/a/b/cpu.cfs_quota_us": "-1\n",
            "cpu/a/b/cpu.cfs_period_us": "100000\n",
            "memory/a/b/memory.limit_in_bytes": "9223372036854771712\n",
        },
        None,
        4096000,
    ),
}


@pytest.mark.parametrize("machine", MACHINES)
def test_cgroups_limit_cores_and_memory(machine):
    membership, group_files, quota, memory = MACHINES[machine]
    files = {f"sys/fs/cgroup/{name}": text for name, text in group_files.items()}
    files["proc/self/cgroup"] = membership
    files["proc/meminfo"] = "MemTotal:  9000 kB\nMemAvailable:    4000 kB\n"
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    cores = len(os.sched_getaffinity(0))
    numbers, limit = run([helper_program("machine_limits"), "."]).stdout.decode().splitlines()
    assert [int(word) for word in numbers.split()] == [min(cores, quota or cores), memory]
    if memory == 4096000:
        assert limit == "the machine's free memory"
    else:
        named = [name for name in group_files if name.endswith(limit.split()[-1])]
        assert named and ("high" in limit) == ("throttled" in machine)


BENCHMARK_JOBS = [CARD_JOB, "cover:224x224", "fit:512x512", "blur:5,1.5"]
# Emulation is slow, so it gets the small files alone, and results that are as small.
EMULATED_JOBS = ["gray|blur:5,1.5|resize:32x32", "cover:14x14", "fit:32x32", "blur:5,1.5"]


def corpus_files():
    files = sorted(path for path in CORPUS.glob("*/*") if path.suffix in (".jpg", ".mpo", ".png"))
    return files if ON_CARD else [path for path in files if path.stat().st_size < 8000]


@needs_corpus
@pytest.mark.parametrize("pipeline", BENCHMARK_JOBS if ON_CARD else EMULATED_JOBS)
def test_the_corpus_is_the_same_on_both_back_ends(pipeline):
    files = corpus_files()
    expected = convert(pipeline, *files, status=1)
    assert len(expected.log) == len(files) > 150
    mixed_batches = convert("-j1", pipeline, *files, backend="cuda")
    assert mixed_batches == expected
    assert mixed_batches.places("baseline-420.jpg") == ON_GPU

    # With a lane for each file, every batch holds one.
    group = 64 if ON_CARD else 16
    alone = ["--device", ",".join("0" * (group // 16)), f"-j{group}", pipeline]
    if not ON_CARD:
        files = [path for path in files if path.suffix != ".png"]
    for start in range(0, len(files), group):
        outcome = convert(*alone, *files[start : start + group], backend="cuda")
        assert outcome.verdicts.items() <= expected.verdicts.items()
        assert outcome.outputs.items() <= expected.outputs.items()
        assert len(outcome.verdicts) == len(files[start : start + group])


EVERYDAY_JOBS = {
    "site": ["--srgb", "--progressive", "fit:400x"],
    "scraped": ["--optimize", "-f", "jpg", "cover:224x224"],
    "train": ["--exact", "-f", "png", "rgb|flatten|short:256,bilinear|crop:224x224"],
    "ocr": ["-f", "png", "--colors", "2", "gray|median:3|threshold:adaptive,size=31,offset=12"],
}


@needs_corpus
@pytest.mark.parametrize("job", EVERYDAY_JOBS)
def test_the_corpus_is_the_same_on_both_back_ends_in_the_everyday_jobs(job):
    arguments = EVERYDAY_JOBS[job]
    if not ON_CARD:
        arguments = [re.sub(r"\d{3}", "20", word) for word in arguments]
    expected = convert(*arguments, *corpus_files(), status=1)
    assert len(expected.outputs) > 150
    on_lanes = convert("-j2", *arguments, *corpus_files(), backend="cuda")
    assert on_lanes == expected
    assert on_lanes.places("baseline-420.jpg") == ON_GPU
