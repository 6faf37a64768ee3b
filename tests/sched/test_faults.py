"""Every allocation and every CUDA call fails in turn. Whatever is written has to be right, and
whatever is not has to be explained."""

import os
import shutil
from pathlib import Path

import pytest
from archives import jpeg, write_archive
from colour_tools import gamma_chunk
from folders import mixed_files, padded, write_folder
from harness import BUILD, EMULATED_PROGRAM, PROGRAM, encoded, picture, read_tree, run
from PIL import ImageCms
from png_files import interlaced, noise, png

PIPELINE = "blur:3|resize:8x"
PRELOAD = {
    "LD_PRELOAD": str(BUILD / "tests" / "libfaults.so"),
    "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0",
}


def attempt(command, **env):
    """Runs into a fresh out/. `.outputs` is what lies there afterwards, but for the record."""
    shutil.rmtree("out", ignore_errors=True)
    settings = {name: str(value) for name, value in env.items()}
    done = run([*command, "-o", "out/"], env=settings, status=None, timeout=120)
    done.outputs = {n: data for n, data in read_tree("out").items() if n[:9] != ".imgkiln-"}
    return done


def assert_right_or_explained(done, expected, fault):
    context = f"{fault}: status {done.returncode}\n{done.messages}"
    assert done.outputs.items() <= expected.outputs.items(), context
    if done.returncode == 0:
        assert done.outputs == expected.outputs, context
        assert done.messages.count("warning") == expected.messages.count("warning"), context
    else:
        assert done.returncode in (1, 3), context
        assert "memory" in done.messages or "thread" in done.messages, context


@pytest.fixture
def inputs():
    """Small files for both decoders and both encoders, and one that a lane declines."""
    files = {
        "a.jpg": encoded(picture(16, 16)),
        "b.png": encoded(picture(12, 12, 4), "PNG"),
        "c.jpg": encoded(picture(16, 16), progressive=True),
        "d.jpg": encoded(picture(16, 16, 1))[:-2],
        "e.png": interlaced(picture(8, 8)),
    }
    return write_folder("in", files)


def fail_each_host_allocation(command, step=1, **env):
    expected = attempt(command, **PRELOAD, FAULT_COUNT="count")
    assert expected.returncode == 0 and expected.outputs, expected.messages
    count = Path("count").stat().st_size
    if count == 0:
        pytest.skip("this build's allocator cannot be replaced by preloading")
    failures = 0
    for number in range(1, count + 1, step):
        done = attempt(command, **PRELOAD, FAULT_ALLOCATION=number, **env)
        assert_right_or_explained(done, expected, f"allocation {number} of {count}")
        failures += done.returncode != 0
    assert failures > 10


@pytest.mark.parametrize("persists", [0, 1], ids=["once", "from then on"])
def test_each_host_allocation_fails(inputs, persists):
    command = [PROGRAM, "-b", "cpu", "-j2", "--incremental", "--log", "log", PIPELINE, inputs]
    fail_each_host_allocation(command, FAULT_PERSISTS=persists)


def test_each_host_allocation_fails_in_an_archive():
    """It is written even if a picture fails, so only a run that succeeds has to give the same."""
    write_archive("in.tar", [("a.jpeg", jpeg()), ("a.x.jpg", jpeg()), ("a.txt", b"a")])
    command = [PROGRAM, "-b", "cpu", "-j1", "--tar", "-f", "jpg", "--measure=phash", "--log", "log"]
    command += ["crop:8x8", "in.tar"]
    expected = attempt(command, **PRELOAD, FAULT_COUNT="count")
    for number in range(1, Path("count").stat().st_size + 1):
        done = attempt(command, **PRELOAD, FAULT_ALLOCATION=number)
        if done.returncode == 1:
            assert done.outputs.get("in.tar") in [None, bytes(10240)], done.messages
            done.outputs = {}
        assert_right_or_explained(done, expected, f"allocation {number}")


def test_each_host_allocation_fails_with_metadata_and_an_overlay():
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    image = picture(16, 16)
    exif = image.getexif()
    exif[0x0112] = 6
    files = {
        "a.jpg": encoded(image, icc_profile=profile, exif=exif.tobytes(), comment="words"),
        "b.png": encoded(image.quantize(16), "PNG", icc_profile=profile, exif=exif.tobytes()),
    }
    picture(4, 4, 4).save("mark.png")
    Path("recipe").write_text("overlay:mark.png\nrotate:10\nnormalize\n")
    options = ["-b", "cpu", "-j1", "--keep", "all", "--srgb", "--optimize"]
    fail_each_host_allocation([PROGRAM, *options, "@recipe", write_folder("in", files)])


@pytest.mark.parametrize(
    "words", [["pad:8x8,teal"], ["--srgb", "copy"]], ids=["drawn", "converted"]
)
def test_allocations_of_little_cms_fail(words):
    """It makes thousands, and all are caught in one place, so a sample will do."""
    Path("in.png").write_bytes(png(noise(4, 4), before=gamma_chunk(1)))
    fail_each_host_allocation([PROGRAM, "-b", "cpu", "-j1", "-f", "jpg", *words, "in.png"], step=19)


def test_each_host_allocation_fails_while_pruning_beside_the_sources():
    """The first run leaves a stale output to delete, and another that a failed input keeps."""
    write_folder("start", {f"{name}.jpg": encoded(picture(8, 8)) for name in "abc"})
    options = ["-b", "cpu", "-j1", "--incremental", "--prune", "--exclude", "*-2.*"]
    command = [PROGRAM, *options, "--max-bytes", "640", "-o", "{name}-{w}.jpg", "fit:{w}x", "."]
    run([*command, "--each", "w=2,4"], cwd="start")
    Path("start/c.jpg").write_text("broken")

    def pictures_left(**env):
        shutil.rmtree("out", ignore_errors=True)
        shutil.copytree("start", "out")
        done = run([*command, "--each", "w=4,8"], cwd="out", env=PRELOAD | env, status=None)
        assert done.returncode in (1, 3), done.messages
        return {name: data for name, data in read_tree("out").items() if name[0] != "."}

    before, wanted = read_tree("start"), pictures_left(FAULT_COUNT="../count")
    assert before.keys() - wanted.keys() == {".imgkiln-record", "a-2.jpg", "b-2.jpg"}
    for number in range(1, Path("count").stat().st_size + 1, 3):
        left = pictures_left(FAULT_ALLOCATION=str(number)).items()
        assert before.items() & wanted.items() <= left <= before.items() | wanted.items(), number


def test_each_host_allocation_fails_beside_a_lane(inputs):
    fail_each_host_allocation([EMULATED_PROGRAM, "-b", "cuda", "-j1", PIPELINE, inputs])


@pytest.mark.parametrize("threads", [1, 2, 3])
@pytest.mark.parametrize("backend", ["cpu", "cuda"])
def test_a_run_makes_do_with_the_threads_that_it_gets(inputs, threads, backend):
    command = [EMULATED_PROGRAM, "-b", backend, "-j8", PIPELINE, inputs]
    done = attempt(command, **PRELOAD, FAULT_THREADS=threads)
    assert done.returncode == 0, done.messages
    assert len(done.outputs) == 5 and done.outputs == attempt(command).outputs


def count_cuda(command):
    """A run without faults, and how many CUDA calls and allocations it took."""
    done = attempt(command, EMULATED_CALL_COUNT="count")
    assert done.returncode == 0, done.messages
    calls, allocations = map(int, Path("count").read_text().split())
    return done, calls, allocations


def test_each_cuda_call_fails_under_cuda(inputs):
    command = [EMULATED_PROGRAM, "-b", "cuda", "-j1", PIPELINE, inputs]
    expected, calls, _ = count_cuda(command)
    assert calls > 15
    for number in range(1, calls + 1):
        done = attempt(command, EMULATED_FAIL_CALL=number)
        assert done.outputs.items() <= expected.outputs.items(), number
        assert done.returncode == 3, f"call {number}: {done.messages}"
        assert "GPU" in done.messages or "CUDA" in done.messages, done.messages


def test_each_cuda_call_fails_under_auto():
    """The forecast counts on the absent files too, so it starts the GPU at once."""
    photo = encoded(picture(240, 240), quality=100)
    folder = write_folder("in", {f"{i}.jpg": photo for i in range(6)})
    Path("list").write_text("".join(f"in/{i}.jpg\n" for i in range(6)))
    with open("list", "a") as names:
        names.writelines(f"absent/x{i}.jpg\n" for i in range(4000))
    command = [EMULATED_PROGRAM, "-j1", "--fail-fast", "crop:8x8", "-T", "list"]
    expected = attempt([PROGRAM, "-b", "cpu", "crop:8x8", folder]).outputs
    attempt(command, EMULATED_CALL_COUNT="count")
    calls = int(Path("count").read_text().split()[0])

    losses = 0
    for number in range(1, calls + 2):
        done = attempt(command, EMULATED_FAIL_CALL=number)
        assert done.outputs == expected and done.returncode == 1, f"{number}: {done.messages}"
        warnings = done.messages.count("warning: the GPU was lost")
        assert warnings <= 1 and len(done.messages.splitlines()) == 2 + warnings, done.messages
        losses += warnings
    assert losses > 5


def test_each_cuda_allocation_fails(inputs):
    """A file larger than a lane's standing buffer makes it grow."""
    (inputs / "long.jpg").write_bytes(padded(encoded(picture(8, 8)), 2 << 20))
    command = [EMULATED_PROGRAM, "-b", "cuda", "-j1", "--max-memory", "12M", PIPELINE, inputs]
    expected, _, allocations = count_cuda(command)
    assert allocations >= 3
    finished = 0
    for number in range(1, allocations + 1):
        done = attempt(command, EMULATED_FAIL_ALLOCATION=number)
        assert_right_or_explained(done, expected, f"allocation {number}")
        assert done.returncode == 0 or not done.outputs, "only the start may fail"
        finished += done.returncode == 0
    assert finished > 0


def test_a_picture_too_large_for_the_card_is_done_on_the_cpu():
    files = {name: data for name, data in mixed_files().items() if not name.startswith("bad")}
    folder = write_folder("in", files | {"large.jpg": encoded(picture(8, 8).resize((6000, 4000)))})
    arguments = ["-v", "-j4", "--exact", "resize:16x16,box", folder]
    done = attempt([EMULATED_PROGRAM, "-b", "cuda", *arguments], EMULATED_DEVICE_MEMORY=96 << 20)
    assert done.returncode == 0, done.messages
    assert done.outputs == attempt([PROGRAM, "-b", "cpu", *arguments]).outputs
    places = {line.split(":")[1].strip(): line[-3:] for line in done.messages.splitlines()}
    assert places["in/large.jpg"] == "CPU" and places["in/420-0.jpg"] == "GPU"
