"""docs/stages.md says what the stages say of themselves, and what it shows is true."""

import re
import shutil
from pathlib import Path

import pytest
from harness import BUILD, ROOT, imgkiln, pixels

PAGE = (ROOT / "docs" / "stages.md").read_text(encoding="utf-8")
STAGES = re.findall(r"^### (.*)$", PAGE, re.MULTILINE)
EXAMPLES = re.findall(r"^Example: `(.*)`$", PAGE, re.MULTILINE)
BLOCKS = re.findall(r"^```\w*\n(.*?)^```$", PAGE, re.MULTILINE | re.DOTALL)
PHOTO = ROOT / "samples" / "small.png"


@pytest.fixture(autouse=True)
def logo(in_scratch_directory):
    shutil.copy(ROOT / "samples" / "logo.png", ".")


def test_the_committed_page_is_up_to_date():
    assert (BUILD / "docs" / "stages.md").read_text(encoding="utf-8") == PAGE, "run: make docs"


def test_every_stage_has_its_picture():
    drawn = {path.stem for path in (ROOT / "docs" / "images" / "stages").iterdir()}
    assert drawn == set(STAGES), "run: make docs"


@pytest.mark.parametrize(("stage", "example"), list(zip(STAGES, EXAMPLES, strict=True)))
def test_every_example_plans(stage, example):
    assert example.startswith(stage)
    inputs = [] if stage == "spheres" else [PHOTO]
    assert b"out.png: " in imgkiln("--dry-run", "-o", "out.png", example, *inputs).stdout


def test_the_mistake_is_shown_as_the_program_shows_it():
    assert imgkiln("-o", "out/", "gray|blur:5,sgima=2", PHOTO, status=2).messages in BLOCKS


def test_the_pipeline_file_runs():
    Path("web.txt").write_text(next(block for block in BLOCKS if block.startswith("#")))
    imgkiln("-o", "out.png", "@web.txt", PHOTO)
    assert pixels("out.png").shape == (800, 800, 3)
    assert (pixels("out.png")[0, 0] == 0xF0).all()
