"""The fixture `simulate`. pytest finds it by itself wherever the package can be imported."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import Any

import pytest

from . import Simulation


@pytest.fixture
def simulate() -> Iterator[Callable[..., Simulation]]:
    """Starts simulations, as rvdla.Simulation does, and closes them when the test ends."""
    with ExitStack() as started:
        def start(*arguments: Any, **keywords: Any) -> Simulation:
            return started.enter_context(Simulation(*arguments, **keywords))

        yield start
