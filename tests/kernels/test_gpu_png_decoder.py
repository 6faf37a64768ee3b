"""A lane decodes a PNG to Pillow's pixels, or declines it and leaves the verdict to the host."""

import io
import zlib
from random import Random

import numpy as np
import pytest
from deflate_streams import Stream
from drawn_pngs import crafted_file, damage_stream, draw_file, wrapped
from folders import convert, write_folder
from harness import ON_CARD, encoded, picture
from PIL import Image
from png_files import GRAY, INDEXED, TYPE_BY_CHANNELS, chunk, damaged, header, noise, png, scanlines

AS_PIXELS = ["-f", "png", "--compression", "0"]


def pixels(file):
    return np.asarray(Image.open(io.BytesIO(file)))


def decoders(files, pipeline="copy", *options):
    """Who decoded each file, which both back ends have to treat alike."""
    arguments = [*AS_PIXELS, *options, pipeline, write_folder("in", files)]
    on_gpu = convert(*arguments, backend="cuda")
    assert on_gpu == convert(*arguments)
    if pipeline == "copy" and not options:
        for name in (name for name in files if on_gpu.log[name]["decoder"] == "cuda"):
            assert np.array_equal(pixels(on_gpu.outputs[name]), pixels(files[name])), name
    return {name: entry["decoder"] for name, entry in on_gpu.log.items()}


def share_on_gpu(places):
    return list(places.values()).count("cuda") / len(places)


@pytest.mark.parametrize(("max_side", "count"), [(12, 60), (150, 60), (700, 8)])
def test_what_zlib_writes_is_decoded_on_the_gpu(max_side, count):
    seeds = range(count * (10 if ON_CARD else 1))
    files = {f"{seed}.png": draw_file(Random(seed), max_side) for seed in seeds}
    assert share_on_gpu(decoders(files)) > 0.9


@pytest.mark.parametrize("mode", ["L", "LA", "RGB", "RGBA"])
def test_a_photograph_as_pillow_saves_it_is_never_declined(mode):
    """The second has more rows than a thread block has threads."""
    sizes = [(640, 427), (33, 1100), (5000, 3)]
    files = {f"{w}.png": encoded(picture(w, h, len(mode)), "PNG") for w, h in sizes}
    assert share_on_gpu(decoders(files)) == 1


def test_fixed_codes_stay_on_the_gpu_although_wrong_guesses_often_meet_an_end():
    packer = zlib.compressobj(strategy=zlib.Z_FIXED)
    rows = scanlines(np.asarray(picture(640, 427)), filters=[4])
    file = wrapped(packer.compress(rows) + packer.flush(), 640, 427, TYPE_BY_CHANNELS[3])
    assert decoders({"fixed.png": file}) == {"fixed.png": "cuda"}


@pytest.mark.parametrize(("max_size", "count"), [(300, 100), (65536, 30)])
def test_any_codes_and_matches(max_size, count):
    seeds = range(count * (10 if ON_CARD else 1))
    files = {f"{seed}.png": crafted_file(Random(seed), max_size) for seed in seeds}
    assert share_on_gpu(decoders(files)) > 0.7


@pytest.mark.parametrize("pipeline", ["crop:9x7+20+30", "crop:1x1+0+0", "cover:20x20", "gray"])
def test_regions(pipeline):
    files = {f"{n}.png": png(noise(53, 41, n)) for n in range(1, 5)}
    assert share_on_gpu(decoders(files, pipeline)) == 1


def test_labels_of_whole_bytes_are_decoded_as_they_are_stored():
    palette = chunk("PLTE", bytes(range(256)) * 3)
    files = {
        "indices.png": png(noise(30, 20, 1), colour_type=INDEXED, before=palette),
        "deep.png": png(noise(30, 20, 1, 16), depth=16),
    }
    assert share_on_gpu(decoders(files, "flop", "--labels")) == 1


def test_a_chunk_of_more_than_four_megabytes():
    rows = scanlines(noise(1500, 1000), filters=[0])
    files = {"large.png": wrapped(zlib.compress(rows, 0), 1500, 1000, TYPE_BY_CHANNELS[3])}
    assert share_on_gpu(decoders(files, "crop:8x8+0+0")) == 1


def test_damaged_streams_get_the_host_s_verdict():
    """Their chunks' checksums are right, so only inflating can tell."""

    rng = Random(1)
    files = {f"{n}.png": draw_file(rng, 60, damage_stream) for n in range(5000 if ON_CARD else 300)}
    assert share_on_gpu(decoders(files, "invert")) < 0.2


def one_block(tokens, data, lengths=None):
    stream = Stream()
    if lengths:
        stream.dynamic_block(Random(0), tokens, True, lengths)
    else:
        stream.fixed_block(tokens, True)
    return wrapped(stream.finish(data), len(data) - 1)


def literal_code(lengths, size=286):
    return [lengths.get(symbol, 0) for symbol in range(size)]


def test_each_doubt_is_left_to_the_host():
    rows = scanlines(noise(20, 10, 1))
    stream = zlib.compress(rows)
    head, end = header(20, 10, 8, GRAY), chunk("IEND")
    halves = chunk("IDAT", stream[:50]), chunk("IDAT", stream[50:])
    zeros, run, code = bytes(4), [0, (3, 1)], {0: 1, 256: 2, 257: 2}
    sound = {
        "halves": head + halves[0] + chunk("IDAT") + halves[1] + end,
        "one-distance": one_block(run, zeros, (literal_code(code), [1])),
        "no-distance": one_block([0] * 4, zeros, (literal_code(code), [0])),
    }
    doubtful = {
        "crc": head + halves[0] + damaged(halves[1]) + end,
        "crc-of-empty": head + halves[0] + damaged(chunk("IDAT")) + halves[1] + end,
        "crc-of-end": head + b"".join(halves) + damaged(end),
        "no-end": head + b"".join(halves),
        "apart": head + chunk("teSt").join(halves) + end,
        "adler": wrapped(damaged(stream), 20, 10),
        "no-adler": wrapped(stream[:-4], 20, 10),
        "tail": wrapped(stream + b"\0", 20, 10),
        "dictionary": wrapped(b"\x78\x20" + stream[2:], 20, 10),
        "long": wrapped(stream, 20, 9),
        "short": wrapped(stream, 20, 11),
        "last-filter": wrapped(zlib.compress(rows[:-21] + b"\5" + rows[-20:]), 20, 10),
        "before-the-start": one_block([0, (3, 2)], zeros),
        "unused-symbol": one_block([0, 286], zeros),
        "incomplete": one_block(run, zeros, (literal_code(code | {257: 3}), [1])),
        "overfull": one_block(run, zeros, (literal_code(code | {258: 2}), [1])),
        "incomplete-distances": one_block(run, zeros, (literal_code(code), [2, 2])),
        "too-many-symbols": one_block(run, zeros, (literal_code(code, 288), [1])),
    }
    files = {f"{name}.png": file for name, file in (sound | doubtful).items()}
    places = decoders(files, "crop:1x1+0+0")
    assert {name[:-4] for name, place in places.items() if place == "cuda"} == set(sound)


def test_a_stream_of_tiny_blocks_is_left_to_the_host():
    packer, rows = zlib.compressobj(), scanlines(noise(10, 2000, 1, depth=2))
    flushed = (
        packer.compress(rows[at : at + 11]) + packer.flush(zlib.Z_SYNC_FLUSH)
        for at in range(0, len(rows), 11)
    )
    files = {"flushed.png": wrapped(b"".join(flushed) + packer.flush(), 10, 2000)}
    assert decoders(files) == {"flushed.png": "cpu"}
