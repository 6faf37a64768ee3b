"""The planner's merges, shortcuts, limits and cache."""

import random
import tempfile
from pathlib import Path

import numpy as np
import pytest
from harness import CORPUS, ON_CARD, helper_program, imgkiln, needs_corpus, picture, read_tree, run
from PIL import Image, ImageOps
from random_stages import filter_stages, random_stage, random_stages
from stage_tools import (
    FILTERS,
    assert_close,
    check,
    from_samples,
    pictures,
    plan_of,
    save_all,
    save_oriented,
    through_files,
)

ORIENTATIONS = range(1, 9)


@pytest.mark.parametrize(
    ("pipeline", "ops"),
    [
        ("copy|rgb|flatten|blur:1|resize:100%|crop:64x48|pad:9x9|brightness:1|rotate:360", ""),
        ("invert|invert|flip|flop|rotate:180", ""),
        ("invert|gamma:2|contrast:1.2|brightness:0.9", "table"),
        ("gray|gamma:2|threshold:90|colormap|invert", "matrix table"),
        ("invert|blur:3|invert", "table separable table"),
        ("invert|saturation:2|invert", "table matrix table"),
        ("flip|transpose|rotate:90|rotate:90", "reorient"),
        ("flip|invert|flop|gamma:2", "table reorient"),
        ("rotate:90|blur:3|resize:9x9", "separable resample reorient"),
        ("rotate:90|resize:200%", "reorient resample"),
        ("short:32|crop:20x20", "resample"),
        ("crop:30x30|invert|crop:9x9", "table"),
    ],
)
def test_ops_are_merged_and_dropped(pipeline, ops):
    picture(64, 48).save("in.png")
    assert [step.split()[0] for step in plan_of(pipeline, "in.png")] == ["decode", *ops.split()]


@pytest.mark.parametrize(
    ("pipeline", "options", "decode"),
    [
        ("gray", [], "560x280 gray (luma)"),
        ("gray", ["--exact"], "560x280 rgb"),
        ("invert|gray", [], "560x280 rgb"),
        ("sobel", [], "560x280 rgb"),
        ("resize:161x80", [], "560x280 rgb"),
        ("resize:160x81", [], "560x280 rgb"),
        ("resize:160x80", [], "280x140 rgb (1/2 size)"),
        ("resize:81x40", [], "280x140 rgb (1/2 size)"),
        ("resize:80x40", [], "140x70 rgb (1/4 size)"),
        ("resize:38x18", [], "140x70 rgb (1/4 size)"),
        ("resize:37x18", [], "70x35 rgb (1/8 size)"),
        ("resize:1x1", [], "70x35 rgb (1/8 size)"),
        ("gray|fit:80x", [], "140x70 gray (luma, 1/4 size)"),
        ("gray|fit:80x", ["--exact"], "560x280 rgb"),
        ("invert|fit:80x", [], "560x280 rgb"),
        ("fit:80x,nearest", [], "557x277 rgb"),
        ("crop:100x50+7+9", [], "100x50 rgb (at +7+9)"),
        ("cover:140x140,bilinear", [], "293x280 rgb (at +128+0)"),
        ("cover:70x70,bilinear", [], "147x140 rgb (1/2 size, at +64+0)"),
    ],
)
def test_what_the_decoder_is_asked_for(pipeline, options, decode):
    Image.new("RGB", (560, 280)).save("in.jpg")
    assert plan_of(pipeline, "in.jpg", *options)[0] == f"decode {decode}"


def test_a_mirrored_region_starts_where_the_decoder_likes():
    save_oriented(Image.new("RGB", (555, 280)), "in.jpg", 2)
    assert plan_of("cover:140x140,bilinear", "in.jpg")[0].endswith("(at +128+0)")


def test_gray_takes_the_stored_luma_unless_exact():
    picture(50, 40).save("in.jpg")
    with Image.open("in.jpg") as full, Image.open("in.jpg") as luma:
        luma.draft("L", None)
        assert_close(through_files("gray", ["in.jpg"])[0], luma)
        assert_close(through_files("gray", ["in.jpg"], "--exact")[0], full.convert("L"))


def oriented_copies(image, **options):
    return [save_oriented(image, f"{turn}.jpg", turn, **options) for turn in ORIENTATIONS]


@pytest.mark.parametrize(
    ("pipeline", "reference"),
    [
        ("copy", lambda image: image),
        ("crop:20x11+3+30", lambda image: image.crop((3, 30, 23, 41))),
        ("resize:13x9", lambda image: image.resize((13, 9), FILTERS["lanczos"])),
        ("resize:31x17,nearest", lambda image: image.resize((31, 17), FILTERS["nearest"])),
        ("cover:30x11,box", lambda image: ImageOps.fit(image, (30, 11), FILTERS["box"])),
        (
            "gray|cover:9x30",
            lambda image: ImageOps.fit(image.convert("L"), (9, 30), FILTERS["lanczos"]),
        ),
    ],
)
def test_stages_see_the_upright_picture(pipeline, reference):
    paths = oriented_copies(picture(83, 62))
    for path, got in zip(paths, through_files(pipeline, paths, "--exact"), strict=True):
        with Image.open(path) as stored:
            assert_close(got, reference(ImageOps.exif_transpose(stored)), context=path)


@pytest.mark.parametrize("size", [(401, 401), (407, 393), (412, 400)])
@pytest.mark.parametrize(("side", "reduction"), [(100, 2), (52, 4), (26, 8)])
@pytest.mark.parametrize("stage", ["resize", "cover"])
def test_a_centred_square_stays_centred(size, side, reduction, stage):
    samples = np.full(size[::-1], 40)
    samples[131:-131, 131:-131] = 210
    paths = oriented_copies(from_samples(samples), quality=100)
    pipeline = f"{stage}:{side}x{side}"
    assert f"1/{reduction} size" in plan_of(pipeline, paths[0])[0]
    for path, got in zip(paths, through_files(pipeline, paths), strict=True):
        mass = got[..., 0] - 40
        centre = [np.average(np.arange(side), weights=mass.sum(axis=axis)) for axis in (0, 1)]
        half_an_input_pixel = side / 800
        assert centre == pytest.approx([(side - 1) / 2] * 2, abs=half_an_input_pixel), path


@pytest.mark.parametrize("side", [350, 200, 130])
def test_a_white_photograph_stays_white(side):
    Image.new("RGB", (2848, 4288), "white").save("white.jpg")
    (got,) = through_files(f"fit:{side}x{side}", ["white.jpg"])
    assert got.shape == (side, round(2848 / 4288 * side), 3)
    assert (got == 255).all()


@needs_corpus
@pytest.mark.parametrize("pipeline", ["resize:28.5%", "resize:14.2%", "fit:256x", "cover:224x224"])
def test_reduced_decoding_stays_above_43_db(pipeline):
    paths = [
        CORPUS / "photos" / name for name in ("the-spices-of-life.jpg", "high-trestle-trail.jpg")
    ]
    results = zip(
        through_files(pipeline, paths), through_files(pipeline, paths, "--exact"), strict=True
    )
    for path, (quick, exact) in zip(paths, results, strict=True):
        error = np.mean((quick - exact) ** 2)
        assert error > 0
        assert 10 * np.log10(255**2 / error) > 43, path


def test_jpeg_output_is_flattened_on_white():
    paths = save_all(pictures((2, 4), [(20, 20)]))
    imgkiln("-o", "unasked", "-f", "jpg", "copy", *paths)
    imgkiln("-o", "asked", "-f", "jpg", "flatten:white", *paths)
    assert read_tree("unasked") == read_tree("asked")


@pytest.mark.parametrize(
    ("pipeline", "limit", "message"),
    [
        ("gray|resize:40x26|resize:9x9", 1000, "stage 2 (resize): 40x26 is over the limit of 1000"),
        ("pad:1001x1", 1000, "stage 1 (pad): 1001x50 is over the limit of 1000"),
        ("rotate:45", 1000, "stage 1 (rotate): 43x43 is over the limit of 1000"),
        ("copy|resize:100x2", 1000, "stage 2 (resize): between its two passes: 100x50 is over"),
        ("overlay:in.png,width=300%", 1000, "stage 1 (overlay): 30x150 is over the limit of 1000"),
        ("resize:1000000x1000000", 5 * 10**8, "over the limit of 500000000 pixels (--max-pixels)"),
        (
            "short:1000000",
            5 * 10**8,
            "1000000x5000000 is over the limit of 1000000 pixels a side",
        ),
    ],
)
def test_a_result_over_a_limit_fails_by_name(pipeline, limit, message):
    picture(10, 50).save("in.png")
    done = imgkiln("-o", "out.png", "--max-pixels", limit, pipeline, "in.png", status=1)
    assert message in done.messages
    assert not Path("out.png").exists()


def test_plans_stay_right_while_the_cache_turns_over():
    """Each strip's weights take 2.4 MB, so together they are twice what the cache keeps."""
    rng = np.random.default_rng(0)
    strips = [from_samples(rng.integers(0, 256, (1, 100_000 + n))) for n in range(28)]
    check(
        "resize:5000x1",
        lambda strip: strip.resize((5000, 1), FILTERS["lanczos"]),
        strips + strips[:4],
    )


def test_the_cache_is_bounded_and_safe_among_threads():
    run([helper_program("cache_churn")])


def mixed_batch(rng, count):
    paths = []
    for index in range(count):
        channels = index % 4 + 1
        image = picture(rng.randint(1, 70), rng.randint(1, 70), channels, seed=rng.randrange(999))
        if channels % 2 and rng.random() < 0.7:
            subsampling = rng.randrange(3)
            paths.append(
                save_oriented(image, f"{index}.jpg", rng.randint(1, 8), subsampling=subsampling)
            )
        else:
            image.save(f"{index}.png")
            paths.append(f"{index}.png")
    return paths


def check_against_one_by_one(rng, stages):
    """A turn goes first, since the planner tries to put it off until after the stages."""
    stages = [rng.choice(["flip", "flop", "transpose", "rotate:90", "rotate:270"]), *stages]
    paths = mixed_batch(rng, 8)
    folder = Path(tempfile.mkdtemp(dir="."))
    imgkiln("--exact", "-f", "png", "-o", folder / "whole", "|".join(stages), *paths)
    for index, stage in enumerate(["copy", *stages]):
        imgkiln("--exact", "-f", "png", "-o", folder / f"step{index}", stage, *paths)
        paths = [folder / f"step{index}"]
    assert read_tree(folder / "whole") == read_tree(paths[0]), stages


@pytest.mark.parametrize("seed", range(40))
def test_a_pipeline_equals_its_stages_run_one_by_one(seed):
    rng = random.Random(seed)
    check_against_one_by_one(rng, random_stages(rng, 4))


def test_every_stage_keeps_its_pixels_among_others():
    rng = random.Random(0)
    for stage in filter_stages():
        check_against_one_by_one(rng, ["gamma:1.2", *random_stage(rng, stage), "invert"])


@pytest.mark.parametrize("seed", range(60 if ON_CARD else 20))
def test_random_pipelines_give_the_same_bytes_on_both_back_ends(seed):
    rng = random.Random(1000 + seed)
    pipeline = "|".join(random_stages(rng, rng.randint(1, 12 if ON_CARD else 5)))
    paths = mixed_batch(rng, 60 if ON_CARD else 8)
    options = rng.choice([[], ["--exact"], ["-f", "jpg"], ["-f", "png"]])
    for backend in ("cpu", "cuda"):
        imgkiln("-o", backend, *options, pipeline, *paths, backend=backend)
    assert len(read_tree("cpu")) == len(paths)
    assert read_tree("cuda") == read_tree("cpu"), pipeline


def test_spheres_is_the_same_on_both_back_ends():
    size = "640x400" if ON_CARD else "40x30"
    for backend in ("cpu", "cuda"):
        imgkiln("-o", f"{backend}.png", f"spheres:{size},40,3|sharpen", backend=backend)
    assert Path("cuda.png").read_bytes() == Path("cpu.png").read_bytes()
