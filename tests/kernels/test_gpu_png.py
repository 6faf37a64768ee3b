"""A lane writes the CPU's PNG byte for byte, or gives the pixels back for the CPU to code."""

import zlib
from pathlib import Path

import numpy as np
import pytest
from folders import convert, write_folder
from harness import ON_CARD, encoded, imgkiln, opened, picture, static
from PIL import Image, ImageCms
from png_files import chunks_of

SEEDS = range(40 if ON_CARD else 2)
TILE, BLOCK = 16 << 10, 256 << 10  # of the filtered rows


def photograph(rng, shape):
    return np.asarray(picture(shape[1], shape[0], shape[2], rng.integers(1000))).reshape(shape)


def noise(rng, shape):
    return rng.integers(0, 256, shape)


def grain_along(*axes):
    """Noise that is summed along these axes, which one filter undoes."""

    def make(rng, shape):
        samples = rng.integers(-9, 10, shape)
        for axis in axes:
            samples = samples.cumsum(axis)
        return samples

    return make


def runs_amid_noise(rng, shape):
    samples = rng.integers(0, 60, shape).ravel()
    for start in rng.integers(0, samples.size, samples.size // 900 + 1):
        length = rng.choice([15, 16, 17, 18, 64, 259, 260, 261, 262, rng.integers(1000)])
        samples[start : start + length] = rng.integers(256)
    return samples.reshape(shape)


def letterboxed(rng, shape):
    samples = photograph(rng, shape).copy()
    samples[: shape[0] // 3] = 255
    return samples


def rare_bytes(rng, shape):
    """Their odds fall so steeply that the code's lengths have to be limited."""
    return rng.geometric(0.15, shape)


def drawing(rng, shape):
    cells = rng.integers(0, 256, (shape[0] // 20 + 1, shape[1] // 30 + 1, shape[2]))
    return cells.repeat(20, 0).repeat(30, 1)[: shape[0], : shape[1]]


def gradient(_, shape):
    return np.indices(shape).sum(0) * 2 // 3


def specks(rng, shape):
    return 255 * (rng.random(shape) < rng.choice([0, 0.002, 0.05, 0.5, 1]))


KINDS = [photograph, noise, runs_amid_noise, letterboxed, rare_bytes, drawing, gradient, specks]
KINDS += [grain_along(0), grain_along(1)]


def draw_size(rng):
    longest = [3, 40, 260, 260, 700 if ON_CARD else 260]
    return tuple(int(rng.integers(1, rng.choice(longest) + 1)) for _ in range(2))


def as_png(samples, **options):
    samples = np.asarray(samples).astype(np.uint8)
    image = Image.fromarray(samples[..., 0] if samples.shape[2:] == (1,) else samples)
    return encoded(image, "PNG", compress_level=0, **options)


def rows_of(file):
    """zlib checks the stream's own checksum."""
    return zlib.decompress(b"".join(data for kind, data in chunks_of(file) if kind == "IDAT"))


def write_both_ways(files, *options):
    """Checks the outputs, and gives them with the names of those that the lane coded."""
    folder = write_folder("in", files)
    on_gpu = convert("-j1", *options, "copy", folder, backend="cuda", status=0)
    assert on_gpu == convert(*options, "copy", folder)
    outputs = {name: Path("out", name).read_bytes() for name in files}
    for name, output in outputs.items():
        source = opened(files[name])
        opened(output).verify()  # the chunks' checksums
        assert rows_of(output)
        assert opened(output).convert(source.mode).tobytes() == source.tobytes(), name
        assert on_gpu.log[name]["backend"] == "cuda"
    return outputs, {name for name in files if on_gpu.log[name]["encoder"] == "cuda"}


@pytest.mark.parametrize("seed", SEEDS)
def test_random_pictures_of_every_kind(seed):
    rng = np.random.default_rng(seed)
    files = {
        f"{kind}-{channels}.png": as_png(make(rng, (*draw_size(rng), channels)))
        for kind, make in enumerate(KINDS)
        for channels in (1, 2, 3, 4)
    }
    _, coded = write_both_ways(files)
    assert 0 < len(coded) < len(files)


def test_each_filter_is_chosen_where_it_suits():
    rng = np.random.default_rng(0)
    shape = (90, 70, 3)
    quilt = rng.integers(0, 256, (90, 1, 3)) + rng.integers(0, 256, (1, 70, 3))
    cross = np.where(np.indices(shape)[1] < 35, quilt[:, :1], quilt[:1])
    pictures = [
        rng.integers(0, 40, shape) * 5,
        grain_along(1)(rng, shape) + quilt[:, :1],
        grain_along(0)(rng, shape) + quilt[:1],
        np.indices(shape).sum(0) + rng.normal(20, 5, shape),
        cross + rng.integers(0, 9, shape),
    ]
    files = {f"{number}.png": as_png(each) for number, each in enumerate(pictures)}
    outputs, coded = write_both_ways(files)
    assert coded == set(files)
    assert [rows_of(output)[0] for output in outputs.values()] == [0, 1, 2, 3, 4]


def test_data_that_ends_at_or_beside_the_end_of_a_tile_or_a_block():
    rng = np.random.default_rng(0)
    sizes = [end + past for end in (TILE, BLOCK) for past in (-1, 0, 1)]
    files = {f"{size}.png": as_png(runs_amid_noise(rng, (1, size - 1, 1))) for size in sizes}
    assert write_both_ways(files)[1] == set(files)


def test_a_long_stream_is_cut_into_chunks():
    outputs, coded = write_both_ways({"a.png": as_png(static(1200, 1180))})
    assert coded == {"a.png"}
    assert [kind for kind, _ in chunks_of(outputs["a.png"])].count("IDAT") == 2


def test_a_stream_that_would_grow_is_left_to_the_host():
    """The counted pieces fall in step with the rows, so the code suits none of the rest."""
    rng = np.random.default_rng(0)
    samples = rng.integers(0, 256, (165, 1087, 1))
    samples[:, :63] %= 16
    outputs, coded = write_both_ways({"a.png": as_png(samples)})
    assert not coded
    assert len(outputs["a.png"]) < 1.01 * samples.size


@pytest.mark.parametrize("seed", SEEDS)
def test_black_and_white_takes_a_bit_a_pixel(seed):
    rng = np.random.default_rng(seed)
    files = {f"{i}.png": as_png(specks(rng, (*draw_size(rng), 1))) for i in range(12)}
    for width in range(2041, 2049):
        files[f"wide-{width}.png"] = as_png(255 * (rng.random((70, width, 1)) < 0.03))
    outputs, coded = write_both_ways(files, "--colors", 2)
    assert {opened(output).mode for output in outputs.values()} == {"1"}
    assert coded >= {name for name in files if name.startswith("wide")}


def test_one_gray_pixel_sends_a_page_back_to_the_host():
    page = 255 * (np.random.default_rng(0).random((200, 301, 1)) < 0.1)
    files = {"pure.png": as_png(page)}
    for y, x, level in [(0, 0, 1), (199, 300, 254), (120, 7, 128), (7, 296, 127)]:
        stained = page.copy()
        stained[y, x] = level
        files[f"{level}.png"] = as_png(stained)
    assert write_both_ways(files, "--colors", 4)[1] == {"pure.png"}


def test_metadata_and_other_encodings_share_a_batch():
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    files = {
        "a.png": as_png(picture(90, 60), icc_profile=profile, dpi=(300, 300)),
        "b.jpg": encoded(picture(70, 50)),
        "c.png": as_png(np.zeros((50, 50, 3))),
        "d.png": as_png(picture(61, 90, 4)),
    }
    arguments = ["-j1", "--keep", "all", "invert", write_folder("in", files)]
    on_gpu = convert(*arguments, backend="cuda", status=0)
    assert on_gpu == convert(*arguments)
    assert [on_gpu.log[name]["encoder"] for name in files] == ["cuda", "cuda", "cpu", "cuda"]


def test_check_on_a_lane_sees_through_another_coders_compression():
    samples = np.array(picture(120, 90))
    Path("in.png").write_bytes(as_png(samples))
    check = ["--check", "--log", "log", "-o", "out.png", "copy", "in.png"]
    Image.fromarray(samples).save("out.png")
    imgkiln(*check, backend="cuda")
    assert '"encoder":"cuda"' in Path("log").read_text().replace(" ", "")
    samples[-1, -1, -1] ^= 1
    Image.fromarray(samples).save("out.png")
    imgkiln(*check, backend="cuda", status=4)
