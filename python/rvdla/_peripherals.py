"""The parts of a simulated board that a script can touch."""

import os
import re
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ._command import FilePath, whole_number
from ._errors import InputError
from ._session import Session

PINS = 32


def as_bytes(text: str | bytes) -> bytes:
    if isinstance(text, str):
        return text.encode()
    if not isinstance(text, (bytes, bytearray, memoryview)):
        raise InputError(f"{text!r} is neither text nor bytes")
    return bytes(text)


@dataclass(frozen=True)
class Match:
    """What `Uart.expect` found."""

    text: str
    groups: tuple[str | None, ...]  # Of a regular expression.
    before: str  # All that came since the last match.
    cycle: int  # At which it was found.
    elapsed: int  # The cycles that were waited for it.


class Uart:
    """The serial port. What firmware prints through semihosting or HTIF appears here too."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._unread = 0

    @property
    def text(self) -> str:
        """The whole console so far."""
        return self._session.console.decode(errors="replace")

    @property
    def data(self) -> bytes:
        """The same, as it was sent."""
        return bytes(self._session.console)

    def send(self, text: str | bytes) -> None:
        """Starts to send this, as UTF-8, after anything that is still on its way."""
        self._session.call("send", data=as_bytes(text).hex())

    def read(self) -> str:
        """Takes all that has come since the last match, without waiting."""
        start, self._unread = self._unread, len(self._session.console)
        return self._session.console[start:].decode(errors="replace")

    def expect(self, pattern: str | bytes | re.Pattern[str] | re.Pattern[bytes],
               cycles: float | None = None, *, seconds: float | None = None) -> Match:
        """Runs until this comes after the last match. Raises DeadlineMissed if it is late.

        A compiled regular expression is tried after each letter, so end it with a delimiter.
        """
        session = self._session
        if isinstance(pattern, re.Pattern):
            expression = re.compile(as_bytes(pattern.pattern), pattern.flags & ~re.UNICODE)
            stop_after = b""
        else:
            expression = re.compile(re.escape(as_bytes(pattern)))
            # The simulator needs only its end, since each stop is checked here.
            stop_after = as_bytes(pattern)[-256:]

        def search() -> re.Match[bytes] | None:
            return expression.search(bytes(session.console[self._unread:]))

        def arrival(_reached: bool) -> int | None:
            found = search()
            return self._cycle_of(self._unread + found.end()) if found else None

        start = session.cycles
        cycle = session.wait(repr(pattern), cycles, seconds, arrival, text=stop_after.hex())
        found = search()
        assert found is not None
        self._unread += found.end()
        groups = tuple(None if group is None else group.decode(errors="replace")
                       for group in found.groups())
        return Match(found[0].decode(errors="replace"), groups,
                     found.string[:found.start()].decode(errors="replace"), cycle, cycle - start)

    def _cycle_of(self, end: int) -> int:
        """When the firmware exits, a UART with a clock has bytes that are still to arrive."""
        session = self._session
        late: list[int] = session.ending["late_bytes"] if session.ending else []
        following = len(session.console) - end
        return late[-1 - following] if following < len(late) else session.cycles


class Edge(NamedTuple):
    cycle: int
    level: bool


class Pin:
    """A GPIO pin, at the level to which the firmware or the script drives it."""

    def __init__(self, session: Session, number: int) -> None:
        self._session = session
        self.number = number

    @property
    def level(self) -> bool:
        edges = self._session.edges[self.number]
        return bool(edges) and edges[-1][1]

    @property
    def edges(self) -> list[Edge]:
        """Each change since `Simulation.pin` first gave this pin, starting from low."""
        return [Edge(*edge) for edge in self._session.edges[self.number]]

    def drive(self, level: bool | int) -> None:
        if level not in (0, 1):
            raise InputError(f"a level is 0 or 1, not {level!r}")
        self._session.call("drive", pin=self.number, high=bool(level))

    def expect(self, level: bool | int, cycles: float | None = None, *,
               seconds: float | None = None) -> int:
        """Runs until the pin has this level, and returns the cycles that took."""
        if level not in (0, 1):
            raise InputError(f"a level is 0 or 1, not {level!r}")
        if self.level == level:
            return 0
        session = self._session
        edges = session.edges[self.number]
        start, known = session.cycles, len(edges)

        def arrival(_reached: bool) -> int | None:
            return edges[known][0] if len(edges) > known else None

        what = f"level {int(level)} on pin {self.number}"
        return session.wait(what, cycles, seconds, arrival, pins=1 << self.number) - start


class Camera:
    def __init__(self, session: Session) -> None:
        self._session = session

    def show(self, picture: FilePath | ArrayLike) -> None:
        """A picture's file, or levels from 0 to 255 as [y][x] or [y][x][red, green, blue]."""
        if isinstance(picture, (str, os.PathLike)):
            self._session.call("show", path=os.path.abspath(picture))
            return
        levels = np.asarray(picture)
        if levels.ndim == 2:
            levels = levels[..., np.newaxis]
        if levels.ndim != 3 or levels.shape[2] not in (1, 3) or levels.size == 0:
            raise InputError("a picture has the shape (height, width) or (height, width, 3), "
                             f"not {np.shape(picture)}")
        if levels.dtype.kind not in "iu" or levels.min() < 0 or levels.max() > 255:
            raise InputError("a picture's levels must be integers from 0 to 255")
        height, width, _ = levels.shape
        rgb = np.broadcast_to(levels, (height, width, 3)).astype(np.uint8)
        self._session.call("show", width=width, height=height, rgb=rgb.tobytes().hex())


class Microphone:
    def __init__(self, session: Session) -> None:
        self._session = session
        self.rate_hz = session.microphone_hz

    def play(self, sound: FilePath | ArrayLike) -> None:
        """A WAV file, or samples at `rate_hz`: 16-bit integers, or floats from -1 to 1."""
        if isinstance(sound, (str, os.PathLike)):
            self._session.call("play", path=os.path.abspath(sound))
            return
        samples = np.asarray(sound)
        if samples.ndim != 1 or samples.dtype.kind not in "iuf":
            raise InputError("a sound is a path, or an array of numbers with one dimension")
        if samples.dtype.kind == "f":
            if not np.all(np.abs(samples) <= 1):
                raise InputError("samples in floating point must be from -1 to 1")
            samples = np.minimum(np.rint(samples * 32768), 32767)
        if np.any(samples < -32768) or np.any(samples > 32767):
            raise InputError("samples that are integers must be from -32768 to 32767")
        self._session.call("play", samples=samples.astype("<i2").tobytes().hex())


class Faults:
    """Makes the hardware fail from now on."""

    def __init__(self, session: Session) -> None:
        self._session = session

    def bus_errors(self, address: int, size: int = 4) -> None:
        """Each access to these bytes of a device or external memory fails, and none to others."""
        self._session.call("bus_errors", address=whole_number(address, "address"),
                           bytes=whole_number(size, "size"))

    def clear_bus_errors(self) -> None:
        self.bus_errors(0, 0)

    def hang_accelerator(self) -> None:
        """Its next command list never ends."""
        self._session.call("hang_accelerator")

    def disconnect_camera(self) -> None:
        self._session.call("disconnect_camera")
