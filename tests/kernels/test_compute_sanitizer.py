"""The kernels on a card, under compute-sanitizer, which sees races that the emulation cannot."""

import shutil

import pytest
from harness import PROGRAM, ROOT, helper_program, needs_card, run

PAGE = "gray|threshold:adaptive"
RUNS = {
    "ops": [helper_program("gpu_kernels"), "cuda", "all", 0, 12],
    "intact-jpegs": [helper_program("gpu_jpeg"), "intact", 1200, 0, 5],
    "damaged-jpegs": [helper_program("gpu_jpeg"), "damaged", 300, 0, 30],
    "intact-progressive": [helper_program("gpu_jpeg"), "intact-progressive", 900, 0, 2],
    "damaged-progressive": [helper_program("gpu_jpeg"), "damaged-progressive", 300, 0, 10],
    "encoded-jpegs": [helper_program("gpu_jpeg"), "pixels", 700, 0, 5],
    "png": [PROGRAM, "-bcuda", "-oout/", "-fpng", "resize:700x700", ROOT / "samples"],
    "bilevel-png": [PROGRAM, "-bcuda", "-oout/", "-fpng", "--colors=2", PAGE, ROOT / "samples"],
    "main-job": [PROGRAM, "-bcuda", "-oout/", "gray|blur:5,1.5|resize:512x512", ROOT / "samples"],
}


@needs_card
@pytest.mark.skipif(not shutil.which("compute-sanitizer"), reason="compute-sanitizer is absent")
@pytest.mark.parametrize("tool", ["memcheck", "racecheck"])
@pytest.mark.parametrize("name", RUNS)
def test_compute_sanitizer_is_clean(name, tool):
    done = run(["compute-sanitizer", "--tool", tool, "--error-exitcode", 9, *RUNS[name]])
    summary = done.stdout.decode().splitlines()[-1]
    assert summary.endswith(("SUMMARY: 0 errors", "(0 errors, 0 warnings)")), summary
