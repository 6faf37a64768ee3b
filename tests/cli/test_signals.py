"""Signals and the progress bar. The last input is a FIFO, which holds the run still."""

import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from file_tools import TRACED_ENVIRONMENT, needs_strace
from harness import PROGRAM, picture, read_log, run
from terminal import PATIENCE, Terminal, open_once_read, wait_for

FINISHED = ["a.jpg", "b.jpg", "c.jpg"]
COMMAND = [PROGRAM, "-b", "cpu", "-j1", "-o", "out/", "gray", *FINISHED, "held.jpg"]
ENDINGS = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP]


@pytest.fixture(autouse=True)
def inputs(in_scratch_directory):
    for name in FINISHED:
        picture(24, 16).save(name)
    os.mkfifo("held.jpg")


@pytest.fixture
def start():
    processes = []

    def start_process(command, ignored=None, **options):
        def set_dispositions():
            for number in ENDINGS:
                signal.signal(number, signal.SIG_IGN if number == ignored else signal.SIG_DFL)

        processes.append(subprocess.Popen(command, preexec_fn=set_dispositions, **options))
        return processes[-1]

    yield start_process
    for process in processes:
        process.kill()
        process.wait()


def release(held, contents=None):
    with held:
        held.write(contents or Path("a.jpg").read_bytes())


@pytest.mark.parametrize("number", ENDINGS)
def test_a_signal_is_raised_again_once_the_log_is_written(start, number):
    process = start([*COMMAND, "--log", "log"])
    with open_once_read("held.jpg"):
        # timeout(1) sends its signal twice.
        process.send_signal(number)
        process.send_signal(number)
        assert process.wait(PATIENCE) == -number
    assert sorted(read_log("log")) == sorted(os.listdir("out")) == FINISHED


def test_a_signal_amid_writes_leaves_only_whole_outputs(start):
    os.mkdir("many")
    for number in range(500):
        os.link("a.jpg", f"many/{number}.jpg")
    command = [PROGRAM, "-b", "cpu", "-j4", "--log", "log", "-o", "out/", "gray"]
    process = start([*command, "many", "held.jpg"])
    wait_for(lambda: os.path.isdir("out") and len(os.listdir("out")) > 20)
    process.terminate()
    assert process.wait(PATIENCE) == -signal.SIGTERM
    assert set(read_log("log")) == set(os.listdir("out")) <= set(os.listdir("many"))
    assert len({path.read_bytes() for path in Path("out").iterdir()}) == 1


@needs_strace
@pytest.mark.parametrize("number", ENDINGS)
def test_in_place_the_log_lists_exactly_the_files_that_were_replaced(start, number):
    """Each rename takes effect at once and returns late, as on a slow network."""
    before = Path("a.jpg").read_bytes()

    def replaced():
        return [name for name in FINISHED if Path(name).read_bytes() != before]

    slowly = ["strace", "-D", "-f", "-o", os.devnull, "-e", "trace=?renameat,renameat2,write"]
    slowly += ["--inject=?renameat,renameat2:delay_exit=200ms", "--inject=write:delay_enter=600ms"]
    command = [PROGRAM, "-b", "cpu", "-j2", "--in-place", "--log", "log", "invert", *FINISHED]
    process = start([*slowly, *command], env={**os.environ, **TRACED_ENVIRONMENT})
    wait_for(replaced)
    process.send_signal(number)
    assert process.wait(PATIENCE) == -number
    assert sorted(read_log("log")) == replaced()
    assert sorted(os.listdir()) == [*FINISHED, "held.jpg", "log"]


def test_a_stopped_terminal_keeps_no_line_from_the_log(start):
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    os.write(writer, bytes(1 << 20))
    os.set_blocking(writer, True)
    process = start([*COMMAND, "-v", "--log", "log"], stderr=writer)
    wait_for(Path("out/a.jpg").exists)
    process.terminate()
    assert process.wait(PATIENCE) == -signal.SIGTERM
    assert list(read_log("log")) == os.listdir("out")
    os.close(reader)
    os.close(writer)


def test_a_signal_ends_a_run_whose_log_nobody_reads(start):
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    os.write(writer, bytes(1 << 20))
    os.set_blocking(writer, True)
    process = start([*COMMAND, "--log", "-"], stdout=writer)
    wait_for(Path("out/a.jpg").exists)
    process.terminate()
    assert process.wait(PATIENCE) == -signal.SIGTERM
    os.close(reader)
    os.close(writer)


@pytest.mark.parametrize("number", ENDINGS)
def test_a_signal_that_was_ignored_stays_ignored(start, number):
    process = start(COMMAND, ignored=number)
    held = open_once_read("held.jpg")
    process.send_signal(number)
    release(held)
    assert process.wait(PATIENCE) == 0


def test_a_signal_ends_the_first_process_of_a_container(start):
    container = ["unshare", "--pid", "--fork", "--kill-child"]
    if not shutil.which("unshare") or run([*container, "true"], status=None).returncode:
        pytest.skip("needs a PID namespace")
    process = start([*container, *COMMAND], start_new_session=True)
    with open_once_read("held.jpg"):
        os.killpg(process.pid, signal.SIGTERM)  # unshare itself ignores it
        assert process.wait(PATIENCE) == 128 + signal.SIGTERM


def frame_at_three_quarters(columns=80, env=None):
    with Terminal(COMMAND, columns, env) as terminal:
        frame = terminal.expect(r"\r([^\r]*75%[^\r]*)\x1b\[K")[1]
        release(open_once_read("held.jpg"))
        assert terminal.finish() == 0
        [summary] = terminal.screen()
        assert summary.startswith("imgkiln: 4 written")
    return frame


def test_the_bar_shows_rate_and_time_left():
    pattern = r"\[\x1b\[32m#{22} {8}\x1b\[0m\]  75%  3/4  \d+:\d\d left  [\d.]+ files/s"
    assert re.fullmatch(pattern, frame_at_three_quarters())


@pytest.mark.parametrize("columns", [5, 12, 30, 55])
def test_the_bar_fits_a_narrow_terminal_without_colour(columns):
    frame = frame_at_three_quarters(columns, {"NO_COLOR": "1"})
    assert len(frame) < columns and frame.isprintable()


def test_messages_are_not_garbled_by_the_bar():
    with Terminal(COMMAND) as terminal:
        terminal.expect("75%")
        release(open_once_read("held.jpg"), b"no picture")
        assert terminal.finish() == 1
        message, summary = terminal.screen()
    assert re.fullmatch(r"imgkiln: held.jpg: [^#%\[]*", message)
    assert summary.startswith("imgkiln: 3 written, 1 failed")


def test_a_signal_erases_the_bar():
    with Terminal(COMMAND) as terminal:
        terminal.expect("75%")
        terminal.process.terminate()
        assert terminal.finish() == -signal.SIGTERM
        assert terminal.screen() == []


@pytest.mark.parametrize(("options", "term"), [([], "dumb"), (["--quiet"], "xterm")])
def test_no_bar(options, term):
    with Terminal([*COMMAND, *options], env={"TERM": term}) as terminal:
        held = open_once_read("held.jpg")
        # By the time that a later run has drawn its bar, this one would have too.
        os.mkfifo("other.jpg")
        with Terminal([*COMMAND[:-1], "other.jpg"]) as later:
            later.expect("(?s)75%.*75%")
        release(held)
        assert terminal.finish() == 0
        assert "%" not in terminal.output and "\x1b" not in terminal.output
