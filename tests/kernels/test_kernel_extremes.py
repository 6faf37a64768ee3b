"""The CUDA kernels on pictures with the longest side, which the seeded draws never reach."""

import pytest
from harness import ON_CARD, imgkiln, picture, read_log, read_tree

# Emulating a million pixels in a line takes minutes. The shorter side still spans many tiles.
SIDE = 1_000_000 if ON_CARD else 2_500

PIPELINES = [
    "invert|saturation:1.4|normalize:1|flop|flip|transpose|flatten:teal",
    "blur:5|blur:31|sharpen",
    "box:3|box:255",
    "median:3|median:7",
    "convolve:0 -1 0;-1 5 -1;0 -1 0|diffuse:9|sobel",
    "pad:3x3|resize:99%|resize:70%,nearest",
    "resize:3x3",
    "pad:2x2|resize:98%|rotate:0.0001",
]


@pytest.mark.parametrize("pipeline", PIPELINES)
def test_longest_lines_equal_the_cpu(pipeline):
    names = []
    for channels in (1, 4):
        for size in ((SIDE, 1), (1, SIDE)):
            names.append(f"{size[0]}x{size[1]}x{channels}.png")
            picture(*size, channels).save(names[-1], compress_level=0)
    imgkiln("-o", "cpu/", pipeline, *names)
    imgkiln("-o", "cuda/", "--log", "log", pipeline, *names, backend="cuda")
    assert [entry["backend"] for entry in read_log("log").values()] == ["cuda"] * len(names)
    assert read_tree("cuda") == read_tree("cpu")
