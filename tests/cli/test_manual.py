"""The help, the man page, and the completions in their own shells."""

import os
import re
import shutil
from pathlib import Path

import pytest
from archives import captioned, write_archive
from harness import BUILD, PROGRAM, imgkiln, picture, run
from terminal import Terminal

MAN_PAGE = BUILD / "man" / "imgkiln.1"
COMPLETIONS = BUILD / "completions"

needs_manual = pytest.mark.skipif(not MAN_PAGE.exists(), reason="make manual was not run")


def needs(tool):
    return pytest.mark.skipif(not shutil.which(tool), reason=f"needs {tool}")


def help_text(*arguments):
    done = run([PROGRAM, *arguments])
    assert done.stderr == b""
    return done.stdout.decode()


def option_names():
    names = re.findall(r"^  (?:-., | {4})(--[a-z-]+)", help_text("--help=options"), re.M)
    assert {"--output", "--max-memory", "--version"} <= set(names)
    return names


def stage_names():
    names = re.findall(r"^  ([a-z]+)", help_text("--help=stages"), re.M)
    assert {"copy", "blur", "spheres"} <= set(names)
    return names


def run_examples(examples):
    for directory in ["photos", "assets"]:
        os.mkdir(directory)
        picture(40, 30).save(f"{directory}/a.png")
    for name in ["IMG_0042.JPG", "in.jpg"]:
        picture(40, 30).save(name)
    write_archive("shards/0.tar", captioned(1))
    assert len(examples) >= 4
    for example in examples:
        run(["sh", "-c", example], env={"PATH": f"{BUILD}:{os.environ['PATH']}"})


def test_help_fits_a_screen_and_names_everything():
    text = help_text("--help")
    lines = text.splitlines()
    assert len(lines) <= 36 and max(map(len, lines)) < 80
    assert lines[1].startswith("  imgkiln -o ")
    assert set(option_names() + stage_names()) <= set(re.findall(r"[a-z-]+", text))
    assert help_text("-h") == help_text("-o", "out/", "--help", "gray", "photos") == text


def test_help_examples_run():
    run_examples(re.findall(r"^  (imgkiln .*)", help_text("--help"), re.M))


def test_help_for_each_stage():
    for stage in stage_names():
        text = help_text(f"--help={stage}")
        assert text.startswith(stage) and "Example:" in text
    blur = help_text("--help=blur")
    assert re.findall(r"^  ([a-z]+)  ", blur, re.M) == ["size", "sigma", "axis", "border"]
    assert help_text("-h", "BLUR") == blur


def test_version():
    assert re.fullmatch(r"imgkiln \d+\.\d+\.\d+\n", imgkiln("-V").stdout.decode())


def rendered_man_page():
    return re.sub(".\b", "", run(["mandoc", "-Tascii", MAN_PAGE]).stdout.decode())


@needs_manual
@needs("mandoc")
class TestManPage:
    def test_lint(self):
        assert run(["mandoc", "-Tlint", MAN_PAGE]).stdout == b""

    def test_it_has_an_entry_for_everything(self):
        page = rendered_man_page()
        entries = re.findall(r"^ {7}(?:-., )?([a-z\d-]+)", page, re.M)
        assert {*option_names(), *stage_names(), *"01234"} <= set(entries)
        assert not re.search("@[A-Z_]+@|`", page)

    def test_examples_run(self):
        section = rendered_man_page().split("\nEXAMPLES\n")[1].split("\nOPTIONS\n")[0]
        run_examples(re.findall(r"(?:^ {14}.*\n)+", section, re.M))


# Each shell loads its completion, and has Ctrl-T show the line that is being edited.
SHELLS = {
    "bash": (
        ["bash", "--noprofile", "--rcfile", "setup"],
        f"""source {COMPLETIONS}/imgkiln.bash
            bind -x '"\\C-t": echo "<<$READLINE_LINE>>"'
            PS1='ready '""",
    ),
    "zsh": (
        ["zsh", "-d"],
        f"""fpath=({COMPLETIONS} $fpath); autoload compinit; compinit -u -D
            show() {{ print -r -- "<<$BUFFER>>" }}; zle -N show; bindkey -e '^T' show
            PS1='ready '""",
    ),
    "fish": (
        ["fish", "--init-command", "source setup"],
        f"""source {COMPLETIONS}/imgkiln.fish
            bind \\ct 'echo "<<$(commandline)>>"'
            function fish_prompt; echo 'ready '; end""",
    ),
}

# What is typed before the tab, and what the shell adds to it.
TAB_CASES = [
    ("imgkiln --allow-t", "runcated"),
    ("imgkiln -b cu", "da"),
    ("imgkiln --format=p", "ng"),
    ("imgkiln --keep exif,xm", "p"),
    ("imgkiln --help=thr", "eshold"),
    ("imgkiln --log logo.p", "ng"),
    ("imgkiln thr", "eshold"),
    ("imgkiln -ro out -q 80 --srgb thr", "eshold"),
    ("imgkiln --incremental thr", "eshold"),
    ("imgkiln -o out 'gray|blur:5,1.5|thr", "eshold"),
    ("imgkiln -o out 'gray | thr", "eshold"),
    ("imgkiln -o out gray\\|thr", "eshold"),
    ("imgkiln fit:8x8,bic", "ubic"),
    ("imgkiln 'gray|blur:5,border=cl", "amp"),
    ("imgkiln blur:sig", "ma="),
    ("imgkiln 'gray|overlay:logo.p", "ng"),
    ("imgkiln @web.p", "ipeline"),
    ("imgkiln -o out 'gray|blur:5' thr", "ee.jpg"),
]


@needs_manual
@pytest.mark.parametrize("shell", [pytest.param(name, marks=needs(name)) for name in SHELLS])
def test_completion(shell, tmp_path):
    command, setup = SHELLS[shell]
    for name in ["setup", ".zshrc"]:
        Path(name).write_text(setup)
    for name in ["three.jpg", "logo.png", "web.pipeline"]:
        Path(name).touch()
    # Else fish would start to read all the man pages, for completions of its own.
    os.makedirs("fish/generated_completions")
    homes = ["HOME", "ZDOTDIR", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME"]
    env = {**dict.fromkeys(homes, str(tmp_path)), "PATH": f"{BUILD}:{os.environ['PATH']}"}

    with Terminal(command, columns=200, env=env) as terminal:
        terminal.expect("ready")
        for typed, added in TAB_CASES:
            terminal.received = b""
            terminal.type(f"{typed}\t\x14\x15")
            line = terminal.expect("<<(imgkiln.*?)>>")[1]
            assert line.rstrip(" ',") == typed + added
