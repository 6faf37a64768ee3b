"""What make chooses and prints, with scripts in place of the compilers and of nvidia-smi."""

import os
import re
import shutil
from pathlib import Path

import pytest
from harness import ROOT, run

# Each file that it makes is a script, which lists the commands that went into it.
COMPILER = r"""#!/bin/sh
case $1 in --list-gpu-code) exec printf 'sm_%s\n' 75 80 86 89 90 100 120 ;; esac
command="${0##*/} $*" inputs=
while [ $# -gt 0 ]; do
    case $1 in -o) output=$2; shift ;; *.o) inputs="$inputs $1" ;; esac
    shift
done
{ echo '#!/bin/sh'; echo "# $command"; cat $inputs /dev/null; } >"$output"
chmod +x "$output"
"""
EVERY_MAJOR = ["75", "80", "90", "100", "120"]
TOOLS = "awk cat chmod cmp date find install make mkdir printf rm sed sh sort tr true"


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)


@pytest.fixture(autouse=True)
def project():
    """The project's makefiles over a few empty sources."""
    shutil.copy(ROOT / "Makefile", ".")
    for folder in ["mk", "man", "completions"]:
        shutil.copytree(ROOT / folder, folder)
    for name in ["cli/main.c", "cli/option_table.c", "core/base.h", "ops/gpu_absent.c"]:
        script(Path("src", name), "")
    script(Path("cuda/gpu.cu"), "")
    script(Path("toolkit/nvcc"), COMPILER)
    script(Path("system/cc"), COMPILER)
    script(Path("system/ar"), '#!/bin/sh\n: >"$2"\n')
    script(Path("mk/deb.sh"), "#!/bin/sh\n")
    for tool in TOOLS.split():
        Path("system", tool).symlink_to(shutil.which(tool))


def make(*arguments, cards=(), finds_nvcc=True, status=0):
    """Returns all that make printed. None of this process's settings reach it."""
    answer = "\\n".join(cards) or "NVIDIA-SMI has failed, code 9.1"
    script(Path("system/nvidia-smi"), f"#!/bin/sh\nprintf '{answer}\\n'\n")
    path = f"{Path.cwd()}/system" + (f":{Path.cwd()}/toolkit" if finds_nvcc else "")
    done = run(["env", "-i", f"PATH={path}", "make", *arguments], status=status)
    return done.stdout.decode() + done.messages


def architectures(program="build/imgkiln"):
    return re.findall(r"code=sm_(\S+)", Path(program).read_text())


@pytest.mark.parametrize(
    ("cards", "expected"),
    [
        ([], EVERY_MAJOR),
        (["8.6"], ["86"]),
        (["12.0", "8.6", "8.6"], ["86", "120"]),
        (["13.0"], EVERY_MAJOR),
    ],
)
def test_the_cards_choose_the_architectures(cards, expected):
    assert "Warning" not in make(cards=cards)
    assert architectures() == expected
    assert f"code=compute_{expected[-1]}" in Path("build/imgkiln").read_text()


@pytest.mark.parametrize("asked", ["8.6 10.0", "100 86", "sm_86,sm_100", "8.6;10.0+PTX"])
def test_cuda_arch_takes_the_usual_spellings(asked):
    make(f"CUDA_ARCH={asked}")
    assert architectures() == ["86", "100"]


def test_an_architecture_that_nvcc_lacks_is_refused_by_name():
    printed = make("CUDA_ARCH=6.1", status=2)
    assert "no code for CUDA_ARCH=6.1, only for 7.5 8.0" in printed
    make("clean", "CUDA_ARCH=6.1")


@pytest.mark.parametrize(
    ("goal", "cards"), [("all", ["6.1"]), ("all", ["6.1", "8.6"]), ("demo", ["6.1"])]
)
def test_a_card_that_is_older_than_nvcc_gets_a_warning(goal, cards):
    assert re.search(r"capability 6\.1: \S+ starts at 7\.5", make(goal, cards=cards))


@pytest.mark.parametrize("settings", [[], ["CUDA_ARCH=9.0"], ["NVCC=nvcc"], ["NVCC="]])
def test_install_takes_what_was_built(settings):
    make(*settings, cards=["8.6"])
    built, made_at = Path("build/imgkiln").read_text(), os.stat("build/imgkiln").st_mtime_ns
    make("install", "PREFIX=usr", finds_nvcc=False)
    assert Path("usr/bin/imgkiln").read_text() == built
    assert os.stat("build/imgkiln").st_mtime_ns == made_at


def test_install_rebuilds_what_is_stale_as_it_was_built():
    make(cards=["8.6"])
    Path("build/obj/cuda/gpu.cu.o").unlink()
    Path("build/imgkiln").unlink()
    make("install", "PREFIX=usr", finds_nvcc=False)
    assert architectures("usr/bin/imgkiln") == ["86"]


def test_install_obeys_what_it_is_given():
    make(cards=["8.6"])
    make("install", "PREFIX=usr", "CUDA_ARCH=9.0")
    assert architectures("usr/bin/imgkiln") == ["90"]


def test_a_package_serves_every_card():
    make(cards=["8.6"])
    make("deb", cards=["8.6"])
    assert architectures("build/deb/debian/imgkiln/usr/bin/imgkiln") == EVERY_MAJOR


def test_without_a_card_the_demo_is_built_for_the_cpu_and_never_installed():
    assert "build/demo/imgkiln -o out/" in make("demo")
    assert not list(Path("build").rglob("*.cu.o"))
    make("install", "PREFIX=usr")
    assert architectures("usr/bin/imgkiln") == EVERY_MAJOR


def test_with_a_card_the_demo_uses_it():
    assert "build/imgkiln -o out/" in make("demo", cards=["8.6"])
    assert architectures() == ["86"]


def test_each_step_prints_a_short_line_unless_told_otherwise():
    steps = [line.split() for line in make().splitlines()]
    assert ["NVCC", "cuda/gpu.cu"] in steps and steps[-1] == ["LINK", "build/imgkiln"]
    assert all(len(words) == 2 for words in steps)
    assert "cc -Isrc" in make("V=1", "BUILD=verbose")
    assert make("-s", "BUILD=silent") == ""


def test_the_compilers_take_a_launcher():
    script(Path("system/launcher"), '#!/bin/sh\necho "$1" >>launched\nexec "$@"\n')
    make("CC=launcher cc", "NVCC_LAUNCHER=launcher")
    assert {Path(line).name for line in Path("launched").read_text().split()} == {"cc", "nvcc"}
