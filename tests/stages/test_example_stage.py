"""The stage that docs/architecture.md gives as an example, built from that page."""

import numpy as np
import pytest
from harness import BUILD, picture, pixels, run

PROGRAM = BUILD / "tests" / "imgkiln-example"


def posterized(samples):
    return np.rint(samples / 85) * 85


@pytest.mark.parametrize(
    ("pipeline", "channels", "reference"),
    [
        ("posterize:4", 3, posterized),
        ("rgb|posterize:4", 1, lambda gray: np.dstack([posterized(gray)] * 3)),
        ("posterize:4|rgb", 1, lambda gray: np.dstack([posterized(gray)] * 3)),
        ("invert|posterize:4|flip", 3, lambda colour: posterized(255 - colour)[::-1]),
    ],
)
def test_it_runs_and_merges(pipeline, channels, reference, backend):
    picture(40, 30, channels).save("in.png")
    run([PROGRAM, "-b", backend, "-o", "out.png", pipeline, "in.png"])
    assert np.array_equal(pixels("out.png"), reference(pixels("in.png")))
    plan = run([PROGRAM, "--dry-run", "-o", "planned.png", pipeline, "in.png"]).stdout
    assert plan.count(b"| table") == 1


def test_it_is_in_the_help():
    assert b"posterize:LEVELS" in run([PROGRAM, "--help=stages"]).stdout
