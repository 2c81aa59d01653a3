"""A tool that is kept running by holding its input open, so that no test
depends on timing."""

import fcntl
import os
import re
import signal
import struct
import subprocess
import termios
import time
from collections.abc import Callable
from typing import Any

ERASE = b"\r\033[K"


def wait_until(holds: Callable[[], object]) -> None:
    while not holds():
        time.sleep(0.01)


def contents(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


def _default_signals() -> None:
    """A test that runs in the background inherits some as ignored."""
    for number in (signal.SIGINT, signal.SIGHUP, signal.SIGQUIT):
        signal.signal(number, signal.SIG_DFL)


class Running:
    """Its standard error, and by default its output, go to a terminal."""

    def __init__(self, command: str, columns: int = 80,
                 **options: Any) -> None:
        self._terminal, theirs = os.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ,
                    struct.pack("4H", 24, columns, 0, 0))
        reader, self._input = os.pipe()
        options = {"stdout": theirs, "stderr": theirs, **options}
        self.process = subprocess.Popen(
            command.split(), stdin=reader, preexec_fn=_default_signals,
            **options)
        os.close(theirs)
        os.close(reader)
        self.shown = b""

    def feed(self, data: bytes) -> "Running":
        """Returns once the tool has read it all."""
        os.write(self._input, data)
        wait_until(lambda: self.process.poll() is not None or fcntl.ioctl(
            self._input, termios.FIONREAD, bytes(4)) == bytes(4))
        return self

    def await_text(self, pattern: bytes) -> None:
        while not re.search(pattern, self.shown):
            self.shown += os.read(self._terminal, 4096)

    def wait(self) -> int:
        """Reads what the tool shows until it ends, and returns its status."""
        try:
            while more := os.read(self._terminal, 4096):
                self.shown += more
        except OSError:
            pass
        return self.process.wait()

    def finish(self) -> int:
        os.close(self._input)
        return self.wait()

    def screen(self) -> str:
        """What is left to see, once each erased line is gone."""
        lines = self.shown.replace(b"\r\n", b"\n").split(b"\n")
        return b"\n".join(line.split(ERASE)[-1] for line in lines).decode()
