"""Small files to work on, and ways to make the program's system calls go wrong."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from harness import BUILD, PROGRAM, encoded, imgkiln, picture, read_tree, run
from PIL import Image

# LeakSanitizer cannot work in a process that is being traced.
TRACED_ENVIRONMENT = {"ASAN_OPTIONS": "detect_leaks=0"}


def can_trace():
    command = ["strace", "-o", os.devnull, "true"]
    return shutil.which("strace") and subprocess.run(command, capture_output=True).returncode == 0


needs_strace = pytest.mark.skipif(not can_trace(), reason="strace is missing, or may not trace")
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")


def make(*names, kind=None, seed=0, size=(12, 8)):
    """Writes a different picture to each name, as PNG if the name says so and else as JPEG."""
    for index, name in enumerate(names):
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        by_name = "PNG" if path.suffix.lower() == ".png" else "JPEG"
        path.write_bytes(encoded(picture(*size, seed=seed + index), kind or by_name))


def names_in(directory):
    """All but directories below a directory, hidden files included, as sorted relative paths."""
    found = (Path(parent, name) for parent, _, names in os.walk(directory) for name in names)
    return sorted(str(path.relative_to(directory)) for path in found)


def format_of(path):
    with Image.open(path) as image:
        return image.format


def filtered(pipeline, path, kind="jpg"):
    """The bytes that the pipeline makes of a file."""
    return imgkiln("-o", "-", "-f", kind, pipeline, path).stdout


def statuses(*arguments, **options):
    """Runs the program, and gives each input's status by its path."""
    lines = imgkiln("--log", "-", *arguments, **options).stdout.splitlines()
    entries = [json.loads(line) for line in lines]
    by_input = {entry["input"]: entry["status"] for entry in entries}
    assert len(by_input) == len(entries)
    return by_input


def refused(*arguments, **options):
    """The message of a run that must end with status 2, having changed nothing."""
    before = read_tree("."), sorted(Path().rglob("*"))
    done = imgkiln(*arguments, status=2, **options)
    assert (read_tree("."), sorted(Path().rglob("*"))) == before
    return done.messages


def preloading(name):
    """The environment in which a library from tests/faults stands before the C library."""
    library = BUILD / "tests" / f"lib{name}.so"
    assert library.exists()
    sanitizer = os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
    return {"LD_PRELOAD": str(library), "ASAN_OPTIONS": sanitizer}


def without_privilege():
    """A command prefix under which file permissions bind, even for root."""
    if os.geteuid() != 0:
        return []
    prefix = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"]
    if not shutil.which("setpriv") or run([*prefix, "true"], status=None).returncode != 0:
        pytest.skip("root cannot give up its privileges here")
    return prefix


def traced_command(faults, arguments, trace, only=None):
    options = [f"--inject={fault}" for fault in faults] + (["-P", only] if only else [])
    return ["strace", "-f", "-o", trace, *options, PROGRAM, "-b", "cpu", "-j", "1", *arguments]


def traced(faults, *arguments, only=None, **options):
    """Runs the program with strace's --inject faults, on `only` if given. `.calls` is the trace."""
    command = traced_command(faults, arguments, ".trace", only)
    done = run(command, env=TRACED_ENVIRONMENT, **options)
    done.calls = Path(".trace").read_text(errors="replace").splitlines()
    os.remove(".trace")
    return done


@contextlib.contextmanager
def stopped_after(call, *arguments, only=None, faults=()):
    """Holds the program still after its first such system call, while the block runs.

    The process has the program's own `.traced_pid`, and afterwards its `.messages`.
    """
    reader, writer = os.pipe()
    faults = [f"{call}:signal=STOP:when=1", *faults]
    process = subprocess.Popen(
        traced_command(faults, arguments, f"/dev/fd/{writer}", only),
        stderr=subprocess.PIPE,
        pass_fds=[writer],
        env={**os.environ, **TRACED_ENVIRONMENT},
    )
    os.close(writer)
    with os.fdopen(reader, errors="replace") as trace:
        stop = next(line for line in trace if "stopped by SIGSTOP" in line)
        process.traced_pid = int(stop.split()[0])
        try:
            yield process
        finally:
            os.kill(process.traced_pid, signal.SIGCONT)
            trace.read()
            process.messages = process.communicate()[1].decode()
