"""One process of `rvdla serve`, and the lines of JSON to and from it."""

import json
import os
import select
import subprocess
import sys
import tempfile
import time
import weakref
from collections.abc import Sequence
from typing import IO, Any

from ._command import failure
from ._errors import HostTimeout, SimulatorFailed

Reply = dict[str, Any]


def _end(process: subprocess.Popen[bytes], files: Sequence[IO[bytes]]) -> None:
    """The simulator tidies up after SIGTERM, unless it has been stopped."""
    process.terminate()
    try:
        process.wait(0.5)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()
    for file in files:
        file.close()


class Child:
    """Whatever goes wrong with it, its process has been ended by the time that it raises."""

    def __init__(self, command: Sequence[str], timeout: float | None) -> None:
        self._timeout = timeout
        self._messages = tempfile.TemporaryFile()
        try:
            self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                             stderr=self._messages, bufsize=0)
        except (OSError, ValueError) as error:
            self._messages.close()
            raise SimulatorFailed(f"cannot start {command[0]}: {error}") from None
        assert self._process.stdin is not None and self._process.stdout is not None
        self._requests = self._process.stdin
        self._replies = self._process.stdout
        os.set_blocking(self._requests.fileno(), False)
        # It also runs if this object is dropped, or Python exits.
        self.kill = weakref.finalize(self, _end, self._process,
                                     [self._requests, self._replies, self._messages])

    @property
    def pid(self) -> int:
        return self._process.pid

    @property
    def is_open(self) -> bool:
        return self.kill.alive

    def exchange(self, request: Reply | None) -> Reply:
        """With no request, this reads the greeting."""
        if not self.is_open:
            raise SimulatorFailed("the simulation has been closed")
        started = time.monotonic()
        try:
            if request is not None:
                self._send(json.dumps(request).encode() + b"\n", started)
            reply: Reply = json.loads(self._receive(started))
            return reply
        except BaseException:
            # Also after Ctrl-C, since the answer to this request would be taken for the next one's.
            self.kill()
            raise

    def wait(self) -> None:
        """For a process that has been told to finish. Passes on its warnings."""
        try:
            self._requests.close()
            status = self._process.wait(self._timeout)
            messages = self._read_messages()
            sys.stderr.write(messages)
            if status != 0:
                raise failure(status, messages)
        except subprocess.TimeoutExpired:
            raise self._timed_out() from None
        finally:
            self.kill()

    def _send(self, line: bytes, started: float) -> None:
        rest = memoryview(line)
        while rest:
            self._await(self._requests, select.POLLOUT, started)
            try:
                rest = rest[os.write(self._requests.fileno(), rest):]
            except BrokenPipeError:
                raise self._death() from None

    def _receive(self, started: float) -> bytearray:
        line = bytearray()
        while not line.endswith(b"\n"):
            self._await(self._replies, select.POLLIN, started)
            more = os.read(self._replies.fileno(), 1 << 16)
            if not more:
                raise self._death()
            line += more
        return line

    def _await(self, pipe: IO[bytes], event: int, started: float) -> None:
        milliseconds = None
        if self._timeout is not None:
            milliseconds = 1000 * max(0.0, started + self._timeout - time.monotonic())
        poll = select.poll()
        poll.register(pipe, event)
        if not poll.poll(milliseconds):
            raise self._timed_out()

    def _timed_out(self) -> HostTimeout:
        return HostTimeout(f"the simulator gave no answer within the timeout of {self._timeout} s, "
                           "and has been killed")

    def _death(self) -> Exception:
        return failure(self._process.wait(), self._read_messages())

    def _read_messages(self) -> str:
        self._messages.seek(0)
        return self._messages.read().decode(errors="replace")
