"""Cards that are small, shared, taken or old, in the host emulation."""

import re
from pathlib import Path

import pytest
from folders import write_folder
from harness import EMULATED_PROGRAM, PROGRAM, encoded, picture, read_log, read_tree, run

MIB = 1 << 20
SHRINK = ["--exact", "resize:8x8,nearest"]


@pytest.fixture
def small():
    return write_folder("in", {f"{i}.jpg": encoded(picture(24 + i, 16, seed=i)) for i in range(6)})


def blanks(count, side):
    """Files of few bytes, whose pixels take some room on a card."""
    data = encoded(picture(1, 1, 1).resize((side, side)))
    return write_folder("in", {f"{i}.jpg": data for i in range(count)})


def emulate(*arguments, status=0, **machine):
    command = [EMULATED_PROGRAM, "-b", "cuda", "--stats", "--log", "log", "-o", "out/", *arguments]
    settings = {f"EMULATED_{name.upper()}": str(value) for name, value in machine.items()}
    return run(command, env=settings, status=status)


class Usage:
    """What a run took. It has to succeed, and write what the CPU writes."""

    def __init__(self, *arguments, **machine):
        messages = emulate(*arguments, **machine).messages
        run([PROGRAM, "-b", "cpu", "-o", "expected/", *arguments[-3:]])
        assert read_tree("out") == read_tree("expected") and "warning" not in messages
        self.places = {entry["backend"] for entry in read_log("log").values()}
        self.lanes = int(re.search(r"gpu lanes: (\d+)", messages)[1])
        self.batches = int(re.search(r"gpu batches: (\d+)", messages)[1])
        self.pinned_mib = float(re.search(r"pinned +\d+ +\d+ +([\d.]+)", messages)[1])
        device = re.search(r"device +(\d+) +\d+ +([\d.]+)", messages)
        self.allocations, self.device_mib = int(device[1]), float(device[2])


def test_one_small_picture_takes_little_of_the_card():
    folder = write_folder("in", {"a.png": encoded(picture(32, 32), "PNG")})
    usage = Usage("-j16", *SHRINK, folder)
    assert usage.places == {"cuda"} and usage.allocations == 1 and usage.device_mib < 8


def test_the_arena_grows_for_a_whole_batch_in_one_step():
    usage = Usage("-j1", *SHRINK, blanks(8, 1000))
    assert usage.places == {"cuda"} and (usage.batches, usage.allocations) == (1, 1)
    assert 8 < usage.device_mib < 48


def test_the_arena_foresees_that_batches_grow_after_the_first():
    """The small outbox is guessed to hold one result, and turns out to hold the other three."""
    usage = Usage("-j1", "--exact", "copy", blanks(4, 960), pinning_limit=2 * MIB)
    assert usage.places == {"cuda"} and (usage.batches, usage.allocations) == (2, 1)


@pytest.mark.parametrize("devices", ["0", "0,0"])
def test_gpu_memory_caps_a_card(devices):
    usage = Usage("-j2", "--device", devices, "--gpu-memory", "8M", *SHRINK, blanks(8, 1000))
    assert "cuda" in usage.places and usage.device_mib <= 8


def test_gpu_memory_counts_for_each_card(small):
    cramped = ["-j8", "--gpu-memory", "400M", *SHRINK, small]
    assert Usage(*cramped).lanes == 2
    assert Usage("--device", "0,1", *cramped, cards="idle,idle").lanes == 4


def test_a_picture_beyond_gpu_memory_is_done_on_the_cpu():
    usage = Usage("--gpu-memory", "4M", *SHRINK, blanks(1, 2400))
    assert usage.places == {"cpu"} and usage.allocations == 0


def test_a_gpu_memory_that_holds_nothing_is_named(small):
    assert "--gpu-memory" in emulate("--gpu-memory", "1M", *SHRINK, small, status=3).messages
    assert not Path("out").exists()


@pytest.mark.parametrize(("limit_mib", "lanes"), [(200, 8), (30, 1), (2, 1)])
def test_refused_pinning_means_fewer_lanes(small, limit_mib, lanes):
    usage = Usage("-j16", "--max-memory", "2G", *SHRINK, small, pinning_limit=limit_mib * MIB)
    assert usage.places == {"cuda"} and usage.lanes == lanes and usage.pinned_mib <= limit_mib


def test_a_system_that_pins_nothing_is_named(small):
    assert "pinning memory" in emulate(*SHRINK, small, status=3, pinning_limit=0).messages


def test_lanes_that_the_card_cannot_carry_pin_nothing(small):
    usage = Usage("-j16", "--max-memory", "2G", *SHRINK, small, device_memory=300 * MIB)
    assert (usage.lanes, usage.pinned_mib) == (1, 24)


@pytest.mark.parametrize("fault", ["refused_loads", "refused_launches"])
@pytest.mark.parametrize(("times", "place"), [(1, "cuda"), (1000, "cpu")])
def test_no_room_for_a_kernel_is_no_lost_gpu(small, fault, times, place):
    assert place in Usage("-j1", *SHRINK, small, **{fault: times}).places


@pytest.mark.parametrize(("left_mib", "place"), [(148, "cuda"), (100, "cpu")])
def test_room_for_kernels_is_left_when_another_program_takes_the_card(left_mib, place):
    card = {"device_memory": 2048 * MIB, "rival_memory": (2048 - left_mib) * MIB}
    usage = Usage("-j1", *SHRINK, blanks(10, 1000), **card)
    assert usage.places == {place} and usage.device_mib <= max(left_mib - 128, 0)


@pytest.mark.parametrize("first", ["prohibited", "full", "crowded", "foreign", "full,prohibited"])
def test_an_idle_card_is_found(small, first):
    usage = Usage("-j4", *SHRINK, small, cards=f"{first},idle")
    assert usage.places == {"cuda"} and usage.lanes == 4


def test_a_crowded_card_is_better_than_none(small):
    assert Usage("-j1", *SHRINK, small, cards="prohibited,crowded").places == {"cuda"}


def test_a_named_card_is_not_exchanged(small):
    done = emulate("--device", "0", *SHRINK, small, status=3, cards="prohibited,idle")
    assert "busy or unavailable" in done.messages


def test_no_usable_card_gives_the_cause(small):
    done = emulate(*SHRINK, small, status=3, cards="full,prohibited")
    assert "none of the 2 GPUs" in done.messages and "too little free memory" in done.messages


def test_a_card_without_the_newer_tensor_cores_resizes_alike(small):
    assert Usage("--exact", "resize:40x30", small, capability=75).places == {"cuda"}


@pytest.mark.parametrize(
    ("capability", "advice"),
    [(86, "with CUDA_ARCH=8.6"), (30, "with an older CUDA toolkit and CUDA_ARCH=3.0")],
)
def test_missing_code_names_the_setting_that_mends_it(small, capability, advice):
    done = emulate(*SHRINK, small, status=3, cards="foreign", capability=capability)
    assert advice in done.messages
