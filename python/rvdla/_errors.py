"""The exceptions."""


class Error(Exception):
    """The base of all that this package raises."""


class InputError(Error, ValueError):
    """An argument, a setting or a file is wrong."""


class DeadlineMissed(Error, TimeoutError):
    """What was expected did not come within its cycles, or the firmware exited first."""


class FirmwareFailed(Error):
    """The firmware ended with a fault or a deadlock, say, or a check found something."""


class HostTimeout(Error, TimeoutError):
    """The simulator took too many of the host's seconds, and has been killed."""


class SimulatorFailed(Error):
    """The simulator's process has died or been closed."""
