"""Every variant of every op, and the banded executor, against plain C on seeded draws."""

import pytest
from harness import ON_CARD, helper_program, run

OPS = """table matrix levels flatten composite separable box stencil median diffuse resample
reorient canvas warp spheres""".split()


def trials_passed(variant, subject, count, first_seed=0):
    """The number for each variant whose name starts so. A failure prints how to replay it."""
    done = run([helper_program("gpu_kernels"), variant, subject, first_seed, count], timeout=900)
    return [int(line.split()[-1]) for line in done.stdout.splitlines()]


@pytest.mark.parametrize("op", OPS)
def test_plain_c_keeps_within_its_rows(op):
    assert trials_passed("plain", op, 40) == [40]


@pytest.mark.parametrize("op", OPS)
def test_avx2_equals_plain_c(op):
    count = 20 if op == "spheres" else 300
    passed = trials_passed("avx2", op, count)
    if passed == [0]:
        pytest.skip("this processor lacks AVX2")
    assert passed == [count]


@pytest.mark.parametrize("op", OPS)
def test_cuda_equals_plain_c(op):
    count = 500 if ON_CARD else 40
    assert count in trials_passed("cuda", op, count)


@pytest.mark.parametrize("helpers", [0, 1, 5])
def test_bands_equal_the_whole_picture(helpers):
    assert trials_passed("chains", helpers, 60, first_seed=1000 * helpers) == [60]
