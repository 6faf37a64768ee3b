"""The kernels on a card, under compute-sanitizer, which sees races that the emulation cannot."""

import shutil
from random import Random

import pytest
from drawn_pngs import crafted_file, damage_stream, draw_file
from folders import write_folder
from harness import PROGRAM, ROOT, helper_program, needs_card, run

PAGE = "gray|threshold:adaptive"
RUNS = {
    "ops": [helper_program("gpu_kernels"), "cuda", "all", 0, 12],
    "resampling": [helper_program("gpu_kernels"), "cuda", "resample", 12, 100],
    "intact-jpegs": [helper_program("gpu_jpeg"), "intact", 1200, 0, 5],
    "damaged-jpegs": [helper_program("gpu_jpeg"), "damaged", 300, 0, 30],
    "intact-progressive": [helper_program("gpu_jpeg"), "intact-progressive", 900, 0, 2],
    "damaged-progressive": [helper_program("gpu_jpeg"), "damaged-progressive", 300, 0, 10],
    "encoded-jpegs": [helper_program("gpu_jpeg"), "pixels", 700, 0, 5],
    "png": [PROGRAM, "-bcuda", "-oout/", "-fpng", "resize:700x700", ROOT / "samples"],
    "bilevel-png": [PROGRAM, "-bcuda", "-oout/", "-fpng", "--colors=2", PAGE, ROOT / "samples"],
    "main-job": [PROGRAM, "-bcuda", "-oout/", "gray|blur:5,1.5|resize:512x512", ROOT / "samples"],
}


pytestmark = [
    needs_card,
    pytest.mark.skipif(not shutil.which("compute-sanitizer"), reason="compute-sanitizer is absent"),
    pytest.mark.parametrize("tool", ["memcheck", "racecheck"]),
]


def assert_clean(tool, *command, status=0):
    done = run(
        ["compute-sanitizer", "--tool", tool, "--error-exitcode", 9, *command], status=status
    )
    summaries = [line for line in done.stdout.decode().splitlines() if "SUMMARY" in line]
    assert summaries[-1].endswith(("SUMMARY: 0 errors", "(0 errors, 0 warnings)")), summaries


@pytest.mark.parametrize("name", RUNS)
def test_compute_sanitizer_is_clean(name, tool):
    assert_clean(tool, *RUNS[name])


def test_decoding_png_is_clean(tool):
    rng = Random(0)
    files = {f"intact-{n}.png": draw_file(rng, 200) for n in range(12)}
    files |= {f"damaged-{n}.png": draw_file(rng, 60, damage_stream) for n in range(40)}
    files |= {f"crafted-{n}.png": crafted_file(rng, 40_000) for n in range(12)}
    assert_clean(tool, PROGRAM, "-bcuda", "-oout/", "invert", write_folder("in", files), status=1)
