"""`rvdla infer`, with arrays in place of files."""

import os
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._command import (FilePath, Settings, failure, find_executable, operand, platform_options,
                       words)
from ._errors import HostTimeout, InputError, SimulatorFailed
from ._results import Run, load_run

Inputs = Sequence[ArrayLike | FilePath] | Mapping[str, ArrayLike] | NDArray[Any]


def _as_array(values: object) -> NDArray[Any]:
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise InputError(f"an input is not an array: {error}") from None
    if array.dtype.kind not in "biuf":
        raise InputError(f"an input must be an array of numbers, not of {array.dtype}")
    return array.astype(array.dtype.newbyteorder("<"), order="C")


def _input_options(inputs: Inputs, folder: Path) -> list[str]:
    if isinstance(inputs, Mapping):
        # np.savez would take an input called "file" for its own argument.
        with zipfile.ZipFile(folder / "inputs.npz", "w") as archive:
            for name, values in inputs.items():
                with archive.open(f"{name}.npy", "w") as member:
                    np.save(member, _as_array(values))
        return ["--input", str(folder / "inputs.npz")]
    each: Iterable[object] = inputs if isinstance(inputs, (list, tuple)) else [inputs]
    options = []
    for index, source in enumerate(each):
        if not isinstance(source, (str, os.PathLike)):
            np.save(folder / f"input{index}.npy", _as_array(source))
            source = folder / f"input{index}.npy"
        options += ["--input", operand(source)]
    return options


def infer(network: FilePath, inputs: Inputs | None = None, *, settings: Settings | None = None,
          platform: FilePath | None = None, backend: str | None = None,
          options: Iterable[object] = (), timeout: float | None = None,
          executable: FilePath | None = None) -> Run:
    """Runs a network on the simulated system.

    `inputs` has an array or a file for each of the model's inputs, in its order or by name. Each
    may hold a batch. Leave it out if `options`, which are any others of `rvdla infer`, have
    --camera or --random-input. `timeout` is in the host's seconds.
    """
    with tempfile.TemporaryDirectory(prefix="rvdla-") as name:
        folder = Path(name)
        command = [str(find_executable(executable)), "infer", operand(network),
                   "--json", str(folder / "run.json"), "--output", str(folder / "outputs.npz"),
                   *platform_options(platform, settings), *words(options, "options")]
        if inputs is not None:
            command += _input_options(inputs, folder)
        if backend is not None:
            command += ["--backend", str(backend)]
        try:
            done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True,
                                  errors="replace", timeout=timeout)
        except subprocess.TimeoutExpired:
            raise HostTimeout(f"the inference did not end within the timeout of {timeout} s, and "
                              "has been killed") from None
        except (OSError, ValueError) as error:
            raise SimulatorFailed(f"cannot start {command[0]}: {error}") from None
        if done.returncode != 0:
            # Firmware says on its console why it gave up.
            raise failure(done.returncode, f"{done.stderr}{done.stdout}")
        sys.stderr.write(done.stderr)
        with np.load(folder / "outputs.npz") as archive:
            outputs = [archive[output] for output in archive.files]
        return Run(load_run(folder / "run.json").report, outputs, done.stdout)
