"""Progressive JPEGs on the GPU, against libjpeg-turbo."""

import pytest
from folders import convert, write_folder
from harness import ON_CARD, encoded, helper_program, picture, run
from jpeg_files import DHT, END, scan_offsets, segment
from PIL import Image


def compare(kind, max_side, batches):
    """Files taken, refused by both, and declined by the GPU alone. A failure prints its replay."""
    done = run([helper_program("gpu_jpeg"), kind, max_side, 0, batches], timeout=900)
    return [int(count) for count in done.stdout.split()]


def decoders(files, pipeline="crop:64x64"):
    """Who decodes each file under -b cuda, once both back ends are seen to agree."""
    arguments = ["-f", "png", pipeline, write_folder("in", files)]
    on_gpu = convert(*arguments, backend="cuda")
    assert on_gpu == convert(*arguments)
    return {name: entry["decoder"] for name, entry in on_gpu.log.items()}


@pytest.mark.parametrize(("max_side", "batches"), [(40, 30), (300, 8), (1200, 2)])
def test_any_complete_script_equals_the_library(max_side, batches):
    taken, refused, declined = compare(
        "intact-progressive", max_side, batches * (20 if ON_CARD else 1)
    )
    assert taken > 0 and refused == declined == 0


@pytest.mark.parametrize(("max_side", "batches"), [(48, 40), (400, 4)])
def test_damage_gets_the_library_s_verdict(max_side, batches):
    taken, refused, _ = compare("damaged-progressive", max_side, batches * (60 if ON_CARD else 1))
    assert taken > batches and refused > batches


@pytest.mark.parametrize(("mode", "subsampling"), [("L", 0), ("RGB", 2)])
def test_a_large_blank_page_stays_on_the_gpu(mode, subsampling):
    """Its DC scan repeats across several sections, and its runs are as long as runs get."""
    page = Image.new(mode, (4000, 3000), "white")
    page.paste(picture(333, 90).convert(mode), (1000, 1500))
    file = encoded(page, progressive=True, subsampling=subsampling)
    assert decoders({"page.jpg": file}, "crop:2000x64+900+1480") == {"page.jpg": "cuda"}


def test_a_pattern_that_reads_well_at_the_wrong_block_comes_out_right():
    """Its blocks repeat, so the anchors that are found in its refinement scans are false."""
    tile = picture(24, 8).convert("L").effect_spread(4)
    page = Image.new("L", (1200, 600))
    for y in range(0, page.height, tile.height):
        for x in range(0, page.width, tile.width):
            page.paste(tile, (x, y))
    page.paste(picture(1200, 64).convert("L"))
    file = encoded(page, progressive=True, quality=90)
    assert decoders({"tiles.jpg": file}, "copy") == {"tiles.jpg": "cuda"}


def scattered(count):
    """Every tenth is progressive."""
    photo = picture(24, 16)
    plain, progressive = encoded(photo), encoded(photo, progressive=True)
    return {f"{i:03}.jpg": progressive if i % 10 == 5 else plain for i in range(count)}


@pytest.mark.parametrize("flags", [[], ["--fail-fast"]])
def test_scattered_files_are_put_off_unless_their_turn_matters(flags):
    files = scattered(40)
    arguments = ["-j1", *flags, "invert", write_folder("in", files)]
    outcome = convert(*arguments, backend="cuda", status=0)
    assert outcome == convert(*arguments)
    late = [] if flags else ["005.jpg", "015.jpg", "025.jpg", "035.jpg"]
    assert list(outcome.log) == [name for name in files if name not in late] + late


def test_files_that_were_put_off_run_once_they_fill_a_batch():
    """A lane holds 12 MiB of input, and so two of these."""
    files = {
        name: file + bytes(5 << 20) if name.endswith("5.jpg") else file
        for name, file in scattered(40).items()
    }
    outcome = convert("-j1", "invert", write_folder("in", files), backend="cuda", status=0)
    order = [int(name[:3]) for name in outcome.log]
    assert sorted(order) == list(range(40))
    assert order[22:26] == [24, 5, 15, 26] and order[-2:] == [25, 35]


def test_odd_scripts_are_left_to_the_library():
    whole = encoded(picture(64, 64), progressive=True)
    scans = scan_offsets(whole)
    last_tables = whole.rindex(bytes([0xFF, DHT]))

    def before_last_scan(extra):
        return whole[:last_tables] + extra + whole[last_tables:]

    odd = {
        "incomplete.jpg": whole[:last_tables] + END,
        "repeated.jpg": whole[:-2] + whole[scans[-1] :],
        "no-end.jpg": whole[:-2],
        "stray-bytes.jpg": before_last_scan(b"\x55" * 20),
        "fill-bytes.jpg": before_last_scan(b"\xff\xff"),
        "late-quantisers.jpg": before_last_scan(segment(0xDB, b"\0" + b"\7" * 64)),
    }
    found = decoders(odd | {"whole.jpg": whole, "trailer.jpg": whole + b"more"})
    assert {name for name, who in found.items() if who == "cuda"} == {"whole.jpg", "trailer.jpg"}
