"""Draws stages from their own descriptions, so that a new one joins the random tests unasked."""

import functools
from dataclasses import dataclass, field
from pathlib import Path

from harness import helper_program, imgkiln, picture, run

OVERLAY = "top.png"
COLOURS = ["white", "black", "navy", "transparent", "#80808080", "ff00407f"]
ATTEMPTS = 50
# Goes before a stage that needs room, such as crop, or that would make a strip too large.
MAKE_SQUARE = "cover:48x48"


@dataclass
class Param:
    name: str
    kind: str
    required: bool
    low: float
    high: float
    choices: list


@dataclass
class Stage:
    name: str
    is_source: bool
    example: str
    params: list = field(default_factory=list)


@functools.cache
def filter_stages():
    """Every stage but the sources."""
    stages = []
    for line in run([helper_program("stage_catalogue")]).stdout.decode().splitlines():
        match line.split("\t"):
            case ["stage", name, is_source, example]:
                stages.append(Stage(name, is_source == "1", example))
            case ["param", name, kind, required, low, high, *choices]:
                param = Param(name, kind, required == "1", float(low), float(high), choices)
                stages[-1].params.append(param)
    return [stage for stage in stages if not stage.is_source]


def draw_integer(rng, param):
    """Any level, but otherwise a small number, since sizes and counts cost time."""
    if param.choices and rng.random() < 0.5:
        return rng.choice(param.choices)
    is_level = (param.low, param.high) == (0, 255)
    high = param.high if is_level else min(param.high, max(param.low, 0) + 16)
    return rng.randint(int(max(param.low, -16)), int(high))


def draw_odd(rng, param):
    return rng.randrange(int(param.low) | 1, int(min(param.high, rng.choice([7, 41]))) + 1, 2)


def draw_real(rng, param):
    """A factor near 1, since a large one leaves nothing to compare; or an angle or an offset."""
    if param.low <= -180 and rng.random() < 0.7:
        return rng.choice([-90, 90, 180, round(rng.uniform(-180, 180), 1)])
    low = max(param.low, 0)
    return round(rng.uniform(low, min(param.high, low + 3)), 3)


def draw_size(rng, _param, most=48):
    return f"{rng.randint(1, most)}x{rng.randint(1, most)}"


def draw_region(rng, param):
    place = f"+{rng.randint(0, 20)}+{rng.randint(0, 20)}"
    return draw_size(rng, param, most=28) + rng.choice(["", place])


def draw_matrix(rng, _param):
    width, height, lowest = rng.choice([1, 3, 5]), rng.choice([1, 3, 7]), rng.choice([0, -4])
    rows = (" ".join(str(rng.randint(lowest, 6)) for _ in range(width)) for _ in range(height))
    return ";".join(rows)


BY_KIND = {
    "integer": draw_integer,
    "odd": draw_odd,
    "real": draw_real,
    "size": draw_size,
    "region": draw_region,
    "ratio": lambda rng, _param: f"{rng.randint(1, 9)}:{rng.randint(1, 9)}",
    "choice": lambda rng, param: rng.choice(param.choices),
    "colour": lambda rng, _param: rng.choice(COLOURS),
    "file": lambda _rng, _param: OVERLAY,
}
# A value of a stage's own kind is left out unless it is named here.
BY_NAME = {
    ("blur", "size"): draw_odd,
    ("pad", "label"): None,  # it needs --labels
    ("require", "size"): lambda _rng, _param: "1x1",
    ("require", "ratio"): lambda _rng, _param: 1000,
    ("convolve", "matrix"): draw_matrix,
    ("overlay", "width"): lambda rng, _param: f"{rng.randint(20, 90)}%",
}


def draw_call(rng, stage):
    values = []
    for param in stage.params:
        draw = BY_NAME.get((stage.name, param.name), BY_KIND.get(param.kind))
        if param.required and not draw:
            return stage.example
        if draw and (param.required or rng.random() < 0.6):
            values.append(f"{param.name}={draw(rng, param)}")
    return f"{stage.name}:{','.join(values)}" if values else stage.name


def suits_any_picture(pipeline):
    """Whether its values go together, and it plans a small result for a dot and for strips."""
    probes = Path("probes")
    if not probes.exists():
        probes.mkdir()
        for width, height in [(1, 1), (70, 1), (1, 70)]:
            picture(width, height).save(probes / f"{width}x{height}.png")
    options = ["--dry-run", "--max-pixels", 20_000, "-o", "planned/"]
    return imgkiln(*options, pipeline, probes, status=None).returncode == 0


def random_stage(rng, stage=None):
    """A list of this stage or any other, with random values, after what it needs before it."""
    stage = stage or rng.choice(filter_stages())
    if not Path(OVERLAY).exists():
        picture(14, 9, rng.choice([2, 4]), seed=rng.randrange(99)).save(OVERLAY)
    for _ in range(ATTEMPTS):
        call = draw_call(rng, stage)
        for calls in ([call], [MAKE_SQUARE, call]):
            if suits_any_picture("|".join(calls)):
                return calls
    raise AssertionError(f"no values that were drawn suit {stage.name}: add them to BY_NAME")


def random_stages(rng, count):
    return [call for _ in range(count) for call in random_stage(rng)]
