"""Drives rvdla, the simulator of a RISC-V system with a deep-learning accelerator.

docs/testing.md is the manual.
"""

from ._command import toolchain_file
from ._errors import (DeadlineMissed, Error, FirmwareFailed, HostTimeout, InputError,
                      SimulatorFailed)
from ._inference import infer
from ._peripherals import Camera, Edge, Faults, Match, Microphone, Pin, Uart
from ._results import Fields, Run, Table, load_run, load_sweep
from ._simulation import Simulation

__all__ = ["Camera", "DeadlineMissed", "Edge", "Error", "Faults", "Fields", "FirmwareFailed",
           "HostTimeout", "InputError", "Match", "Microphone", "Pin", "Run", "Simulation",
           "SimulatorFailed", "Table", "Uart", "infer", "load_run", "load_sweep", "toolchain_file"]
