"""The rvdla command: where it is, its arguments, and what its failures mean."""

import operator
import os
import signal
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ._errors import Error, FirmwareFailed, InputError, SimulatorFailed

FilePath = str | os.PathLike[str]
# A value may be a mapping itself, for a group of settings.
Settings = Mapping[str, object]

# The build folder, or lib/rvdla of an installation. They are laid out alike.
HOME = Path(__file__).resolve().parents[2]
ERROR_PREFIX = "rvdla: error: "
ERRORS_BY_STATUS: dict[int, type[Error]] = {2: InputError, 3: FirmwareFailed, 5: FirmwareFailed}


def find_executable(given: FilePath | None) -> Path:
    return HOME / "bin/rvdla" if given is None else Path(given)


def toolchain_file() -> Path:
    """For CMake to build firmware with the SDK."""
    return HOME / "sdk/toolchain.cmake"


def operand(path: FilePath) -> str:
    """A path that cannot be taken for an option."""
    if not isinstance(path, (str, os.PathLike)):
        raise InputError(f"{path!r} is not a path")
    name = os.fspath(path)
    return f"./{name}" if name.startswith("-") else name


def words(items: Iterable[object], name: str) -> list[str]:
    if isinstance(items, (str, bytes)):
        raise InputError(f"{name} must be a list of words, not one string")
    return [str(item) for item in items]


def assignments(settings: Settings, prefix: str = "") -> Iterable[str]:
    if not isinstance(settings, Mapping):
        raise InputError(f"settings must be a dict, not {settings!r}")
    for key, value in settings.items():
        if isinstance(value, Mapping):
            yield from assignments(value, f"{prefix}{key}.")
        elif isinstance(value, float) and value.is_integer():
            yield f"{prefix}{key}={int(value)}"
        else:
            yield f"{prefix}{key}={value}"


def platform_options(platform: FilePath | None, settings: Settings | None) -> list[str]:
    options = [f"--set={assignment}" for assignment in assignments(settings or {})]
    if platform is not None:
        options += ["--platform", operand(platform)]
    return options


def whole_number(value: Any, name: str) -> int:
    """Floats such as 1e6 will do."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if not hasattr(value, "__index__") or operator.index(value) < 0:
        raise InputError(f"{name} is {value!r}, but must be a whole number, 0 or more")
    return operator.index(value)


def failure(status: int, messages: str) -> Error:
    """For a process that has ended with this status and this standard error."""
    if status < 0:
        return SimulatorFailed(f"the simulator was killed by signal {-status} "
                               f"({signal.strsignal(-status)})\n{messages}".strip())
    cause = messages.partition(ERROR_PREFIX)[2].strip()
    if not cause:
        cause = f"the simulator ended with status {status}\n{messages}".strip()
    return ERRORS_BY_STATUS.get(status, SimulatorFailed)(cause)
