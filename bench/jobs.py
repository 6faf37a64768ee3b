"""What the benchmarks run. A job is a recipe applied to one of make_sets.py's folders."""

from typing import NamedTuple

PIPELINES = {
    "card": "gray|blur:5,1.5|resize:512x512",
    "dataset": "cover:224x224",
    "thumbs": "fit:512x512",
    "filter": "blur:5,1.5",
    "png": "blur:5,1.5",
}


class Job(NamedTuple):
    input_set: str
    recipe: str

    @property
    def pipeline(self) -> str:
        return PIPELINES[self.recipe]


MAIN_JOBS = {
    "card": Job("hd", "card"),
    "dataset": Job("small", "dataset"),
    "thumbs": Job("camera", "thumbs"),
    "filter": Job("camera", "filter"),
    "png": Job("png", "png"),
}
# Files that a GPU decoder finds harder.
AWKWARD_JOBS = {
    "phone": Job("phone", "thumbs"),
    "scans": Job("scans", "thumbs"),
    "q100": Job("q100", "card"),
    "mixed": Job("mixed", "card"),
    "progressive": Job("progressive", "card"),
    "flat": Job("flat", "card"),
}
JOBS = MAIN_JOBS | AWKWARD_JOBS
GROUPS = {"main": list(MAIN_JOBS), "awkward": list(AWKWARD_JOBS)}
