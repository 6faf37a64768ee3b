"""Runs the programs under test. Every test starts in a scratch directory of its own."""

import io
import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("IMGKILN_BUILD", ROOT / "build"))
CORPUS = (ROOT / (os.environ.get("IMGKILN_CORPUS") or "corpus")).resolve()
ON_CARD = bool(os.environ.get("IMGKILN_ON_CARD"))
PROGRAM = BUILD / "imgkiln"
EMULATED_PROGRAM = BUILD / "tests" / "imgkiln-emulated"
GPU_PROGRAM = PROGRAM if ON_CARD else EMULATED_PROGRAM

needs_corpus = pytest.mark.skipif(not CORPUS.is_dir(), reason="IMGKILN_CORPUS names no corpus")
needs_card = pytest.mark.skipif(not ON_CARD, reason="needs a GPU: make test-gpu")


def helper_program(name):
    """A program from tests/programs; one that uses the GPU is emulated unless there is a card."""
    emulated = name.startswith("gpu_") and not ON_CARD
    return BUILD / "tests" / (f"{name}-emulated" if emulated else name)


def run(command, *, status=0, env=None, timeout=300, **options):
    """Runs a command and requires `status`, unless that is None. `.messages` is stderr as text."""
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    options.setdefault("stdout", subprocess.PIPE)
    command = [word if isinstance(word, bytes) else str(word) for word in command]
    environment = {**os.environ, **(env or {})}
    done = subprocess.run(
        command, stderr=subprocess.PIPE, env=environment, timeout=timeout, **options
    )
    done.messages = done.stderr.decode(errors="backslashreplace")
    output = (done.stdout or b"")[-2000:].decode(errors="replace")
    assert "Sanitizer" not in done.messages and "runtime error" not in done.messages, done.messages
    assert status is None or done.returncode == status, f"{command}\n{done.messages}{output}"
    return done


def run_tool(command, **options):
    """Runs another project's program, and skips the test if that is not installed."""
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is absent")
    return run(command, **options)


def imgkiln(*arguments, backend="cpu", **options):
    program = PROGRAM if backend == "cpu" else GPU_PROGRAM
    return run([program, "-b", backend, *arguments], **options)


def read_log(path):
    """A --log file, as a dictionary by the input's file name."""
    entries = [json.loads(line) for line in Path(path).read_bytes().splitlines()]
    return {Path(entry["input"]).name: entry for entry in entries}


def read_tree(directory):
    """The bytes of every file below a directory, by relative path."""
    files = (path for path in Path(directory).rglob("*") if path.is_file())
    return {str(path.relative_to(directory)): path.read_bytes() for path in files}


def pixels(path):
    with Image.open(path) as image:
        return np.asarray(image)


def encoded(image, kind="JPEG", **options):
    """The bytes of the file that Pillow writes."""
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def opened(data):
    return Image.open(io.BytesIO(data))


def picture(width, height, channels=3, seed=0):
    """Waves, hard edges and noise, as a Pillow image."""
    rng = np.random.default_rng(seed)
    y, x = np.mgrid[:height, :width]
    planes = []
    for _ in range(channels):
        across, down, phase = rng.uniform(0.01, 0.2, 3)
        waves = 90 * np.sin(x * across + 30 * phase) * np.cos(y * down)
        squares = 50 * ((x // 13 + y // 11) % 2)
        planes.append(103 + waves + squares + rng.normal(0, 6, x.shape))
    samples = np.clip(np.dstack(planes), 0, 255).astype(np.uint8)
    mode = ["L", "LA", "RGB", "RGBA"][channels - 1]
    return Image.frombytes(mode, (width, height), samples.tobytes())


def static(width, height, seed=0):
    """RGB noise, as a Pillow image."""
    return Image.fromarray(
        np.random.default_rng(seed).integers(0, 256, (height, width, 3), np.uint8)
    )
