"""The lint step that keeps includes going downwards."""

import sys
from pathlib import Path

import pytest
from harness import ROOT, run

LAYOUT = """## Layout

| Folder | Holds |
|---|---|
| `src/core` | what `src/cli` needs |
| `src/codec`, `src/cpu` | |
| `cuda` | |
| `src/cli` | |
"""
GOOD_TREE = {
    "src/core/a.h": [],
    "src/core/a.c": ["core/a.h", "core/b.h"],
    "src/core/b.h": [],
    "src/codec/codec.h": ["core/a.h"],
    "src/codec/jpeg/one.h": ["codec/png/one.h"],
    "src/codec/png/one.h": ["codec/codec.h"],
    "src/cpu/cpu.h": [],
    "cuda/lane.cuh": ["cpu/cpu.h"],
    "cuda/lane.cu": ["lane.cuh"],
    "src/cli/cli.h": ["codec/codec.h"],
}


def lint(tree, status):
    texts = {name: "".join(f'#include "{i}"\n' for i in tree[name]) for name in tree}
    for name, text in {**texts, "docs/architecture.md": LAYOUT}.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    return run([sys.executable, ROOT / "mk" / "layers.py", "."], status=status).messages


def test_a_good_tree_passes():
    assert lint(GOOD_TREE, status=0) == ""


@pytest.mark.parametrize(
    ("name", "include", "message"),
    [
        ("src/core/c.c", "cpu/cpu.h", "src/core/c.c:1: includes src/cpu/cpu.h, but src/cpu is not"),
        ("src/cpu/c.c", "codec/codec.h", "src/codec is not below src/cpu"),
        ("cuda/ops/c.cu", "../../src/cli/cli.h", "src/cli is not below cuda"),
        ("src/core/b.c", "core/a.h", "a circle: src/core/a -> src/core/b -> src/core/a"),
        ("src/codec/png/c.c", "codec/jpeg/one.h", "src/codec/png -> src/codec/jpeg"),
        ("src/new/c.c", "core/a.h", "src/new: is in no layer"),
    ],
)
def test_a_bad_tree_fails(name, include, message):
    assert message in lint({**GOOD_TREE, name: [include]}, status=1)
