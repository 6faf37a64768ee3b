"""The CPU's own JPEG encoder writes libjpeg-turbo's bytes."""

from pathlib import Path

import pytest
from harness import encoded, helper_program, imgkiln, run
from PIL import Image

SKIPPED = 77


@pytest.mark.parametrize(("max_side", "pictures"), [(40, 1500), (300, 100), (1200, 6)])
def test_random_pictures_equal_the_library(max_side, pictures):
    done = run([helper_program("cpu_jpeg_encode"), 0, pictures, max_side], status=None)
    if done.returncode == SKIPPED:
        pytest.skip("the library encodes without AVX2")
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize("blank_blocks", [0x7FFE, 0x7FFF, 0x8000, 2 * 0x7FFF + 300])
def test_a_run_of_blank_blocks_is_cut_where_the_library_cuts_it(blank_blocks):
    page = Image.new("L", (256 * 8, 258 * 8), 200)
    page.putpixel((blank_blocks % 256 * 8, blank_blocks // 256 * 8), 0)
    page.save("in.png", compress_level=1)
    imgkiln("-o", "out.jpg", "--progressive", "copy", "in.png")
    assert Path("out.jpg").read_bytes() == encoded(page, quality=85, progressive=True)
