"""Child processes that do not outlive the script."""

import random
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

ROOT = Path(__file__).resolve().parents[2]

T = TypeVar("T")

_ports_given: set[int] = set()

# By default these signals end Python without running `finally`, which would orphan the children.
for _signal in (signal.SIGTERM, signal.SIGHUP):
    signal.signal(_signal, lambda number, _: sys.exit(128 + number))


def free_port() -> int:
    """Picks below the ephemeral range, so no outgoing connection takes it during a restart."""
    while True:
        port = random.SystemRandom().randrange(12_000, 32_000)
        if port in _ports_given:
            continue
        with socket.socket() as probe:
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                continue
        _ports_given.add(port)
        return port


def wait_until(what: str, probe: Callable[[], T | None], seconds: float = 120) -> T:
    """Returns the probe's first true answer."""
    deadline = time.monotonic() + seconds
    while not (answer := probe()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds:g} s for {what}")
        time.sleep(0.1)
    return answer


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="trickbook-") as directory:
        yield Path(directory)


class Process:
    """A command that can be killed and started again. Its output goes to `log`."""

    def __init__(
        self, command: Sequence[str | Path], log: Path, env: Mapping[str, str] | None = None
    ) -> None:
        self.command = command
        self.log = log
        self.env = env
        self.start()

    def start(self) -> None:
        with self.log.open("ab") as log:
            self._child = subprocess.Popen(
                self.command, env=self.env, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )

    @property
    def pid(self) -> int:
        return self._child.pid

    def kill(self) -> None:
        self._child.kill()
        self._child.wait()

    @contextmanager
    def paused(self) -> Iterator[None]:
        self._child.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self._child.send_signal(signal.SIGCONT)

    def terminate(self, seconds: float = 60) -> int:
        """Sends SIGTERM and returns the exit status."""
        self._child.terminate()
        return self._child.wait(seconds)

    def wait_for(self, what: str, probe: Callable[[], T | None], seconds: float = 120) -> T:
        """Like `wait_until`, but fails at once, with the end of the log, if the process exits."""

        def while_alive() -> T | None:
            if (status := self._child.poll()) is not None:
                tail = self.log.read_text(errors="replace")[-3000:]
                raise ChildProcessError(f"exit status {status} while waiting for {what}:\n{tail}")
            return probe()

        return wait_until(what, while_alive, seconds)


P = TypeVar("P", bound=Process)


@contextmanager
def running(process: P) -> Iterator[P]:
    try:
        yield process
    finally:
        process.kill()
