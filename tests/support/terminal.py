"""Runs a program on a pseudo-terminal, and holds a run still at a known point."""

import contextlib
import errno
import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import termios
import time

PATIENCE = 120  # seconds; it only turns a hang into a failure


def wait_for(condition):
    """The first true value that `condition` gives."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.005)
    return value


def open_once_read(fifo):
    """Opens a FIFO for writing as soon as the program waits on it."""

    def attempt():
        try:
            return os.open(fifo, os.O_WRONLY | os.O_NONBLOCK)
        except OSError as error:
            assert error.errno == errno.ENXIO
            return None

    descriptor = wait_for(attempt)
    os.set_blocking(descriptor, True)
    return open(descriptor, "wb")


class Terminal(contextlib.AbstractContextManager):
    def __init__(self, command, columns=80, env=None):
        self.master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", 200, columns, 0, 0))
        self.process = subprocess.Popen(
            [str(word) for word in command],
            stdin=slave,
            stdout=slave,
            stderr=slave,
            env={**os.environ, "TERM": "xterm", "NO_COLOR": "", **(env or {})},
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        os.close(slave)
        self.received = b""

    def __exit__(self, *exception):
        self.process.kill()
        self.process.wait()
        os.close(self.master)

    @property
    def output(self):
        return self.received.decode(errors="replace")

    def type(self, keys):
        os.write(self.master, keys.encode())

    def read(self):
        """False once the program has closed the terminal."""
        assert select.select([self.master], [], [], PATIENCE)[0], self.output
        try:
            self.received += os.read(self.master, 65536)
        except OSError:
            return False
        return True

    def expect(self, pattern):
        deadline = time.monotonic() + PATIENCE
        while not (match := re.search(pattern, self.output)):
            assert self.read() and time.monotonic() < deadline, self.output
        return match

    def finish(self):
        while self.read():
            pass
        return self.process.wait()

    def screen(self):
        """The lines left on the screen after carriage returns and erasures."""
        lines = []
        for written in re.sub(r"\x1b\[\d*m", "", self.output).split("\n"):
            line = ""
            for stroke in written.split("\r"):
                text, erased, rest = stroke.partition("\x1b[K")
                line = text + rest if erased else text + line[len(text) :]
            lines.append(line)
        return [line for line in lines if line]
