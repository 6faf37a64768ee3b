"""Every variant of every op, and the banded executor, against plain C on seeded draws."""

import random
import re
from fractions import Fraction
from itertools import accumulate

import pytest
from harness import ON_CARD, ROOT, helper_program, run

OPS = re.findall(r'^OP\(\w+, "(\w+)"', (ROOT / "src/ops/list.inc").read_text(), re.MULTILINE)
assert OPS, "an empty list would skip the tests"


def trials_passed(variant, subject, count, first_seed=0):
    """The number for each variant whose name starts so. A failure prints how to replay it."""
    done = run([helper_program("gpu_kernels"), variant, subject, first_seed, count], timeout=900)
    return [int(line.split()[-1]) for line in done.stdout.splitlines()]


@pytest.mark.parametrize("op", OPS)
def test_plain_c_keeps_within_its_rows(op):
    assert trials_passed("plain", op, 40) == [40]


@pytest.mark.parametrize("op", OPS)
def test_avx2_equals_plain_c(op):
    count = 20 if op == "spheres" else 1000
    passed = trials_passed("avx2", op, count)
    if passed == [0]:
        pytest.skip("this processor lacks AVX2")
    assert passed == [count]


@pytest.mark.parametrize("op", OPS)
def test_cuda_equals_plain_c(op):
    count = 500 if ON_CARD else 40
    assert count in trials_passed("cuda", op, count)


def test_resampling_is_the_same_with_and_without_tensor_cores():
    """Only about one trial in fifteen suits them, so this takes more."""
    assert trials_passed("cuda", "resample", 1500, first_seed=500) == [1500, 0, 0, 1500]


@pytest.mark.parametrize("helpers", [0, 1, 5])
def test_bands_equal_the_whole_picture(helpers):
    assert trials_passed("chains", helpers, 100, first_seed=1000 * helpers) == [100]


def exact_otsu(counts):
    below = list(accumulate(counts))
    sums = list(accumulate(level * count for level, count in enumerate(counts)))

    def score(level):
        sizes = below[level] * (below[-1] - below[level])
        return Fraction((sums[-1] * below[level] - sums[level] * below[-1]) ** 2, sizes or 1)

    return max(range(256), key=score)


def levels_of(counts, cut_per_million=0):
    done = run([helper_program("levels"), cut_per_million, *counts])
    return [int(word) for word in done.stdout.split()]


def histogram(counts):
    return [counts.get(level, 0) for level in range(256)]


def test_otsu_is_exact_for_any_counts():
    rng = random.Random(1)
    for bits in range(1, 35):
        counts = [rng.getrandbits(bits) * (rng.random() < 0.3) for _ in range(256)]
        assert levels_of(counts)[0] == exact_otsu(counts)


@pytest.mark.parametrize(("extra", "threshold"), [(-1, 1), (0, 1), (1, 128)])
def test_one_sample_in_a_trillion_settles_otsus_tie(extra, threshold):
    counts = histogram({1: 2**40, 128: 2**40, 255: 2**40 + extra})
    assert levels_of(counts)[0] == exact_otsu(counts) == threshold


@pytest.mark.parametrize(
    ("cut", "ends"), [(0, [3, 250]), (9_999, [3, 250]), (10_000, [40, 200]), (500_000, [0, 255])]
)
def test_stretch_gives_up_a_level_once_the_cut_covers_it(cut, ends):
    counts = histogram({3: 10**10, 40: 49 * 10**10, 200: 49 * 10**10, 250: 10**10})
    assert levels_of(counts, cut)[1:] == ends
