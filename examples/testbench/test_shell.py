"""Tests of shell.cpp. The fixture `simulate` comes with the package rvdla."""

import re
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pytest

import rvdla

Simulate = Callable[..., rvdla.Simulation]
BUTTON, LIGHT = 24, 25
BUTTON_DEADLINE_CYCLES = 200


@pytest.fixture
def board(simulate: Simulate, firmware: Path) -> rvdla.Simulation:
    """At its prompt."""
    sim = simulate(firmware, settings={"reset": "restart"})
    sim.uart.expect("> ", cycles=100_000)
    return sim


def test_it_answers(board: rvdla.Simulation) -> None:
    board.uart.send("ping\n")
    board.uart.expect("PING\n", cycles=5_000)
    board.uart.send("pong\n")
    board.uart.expect("unknown command: pong\n", cycles=5_000)
    board.uart.send("exit\n")
    board.run()
    assert board.exit_code == 0


def test_the_answer_takes_its_time_on_a_real_line(simulate: Simulate, firmware: Path) -> None:
    sim = simulate(firmware, settings={"uart.clock_hz": 16 * 115_200})
    sim.uart.expect("> ")
    sim.uart.send("ping\n")
    # Five bytes there and four back, of ten bits each.
    assert sim.uart.expect("PING", seconds=0.001).elapsed > 90 / 115_200 * sim.clock_hz


def test_the_button_toggles_the_light_in_time(board: rvdla.Simulation) -> None:
    for lit in (True, False, True):
        board.pin(BUTTON).drive(1)
        board.pin(LIGHT).expect(lit, cycles=BUTTON_DEADLINE_CYCLES)
        board.pin(BUTTON).drive(0)
        board.run(seconds=0.05)
    assert board.read_word("presses") == 3
    board.uart.send("presses\n")
    board.uart.expect("3 presses")


def test_the_button_is_in_time_during_a_capture_too(board: rvdla.Simulation) -> None:
    board.uart.send("look\n")
    board.run_to("rvdla_camera_read_frame")
    board.run(seconds=0.01)
    board.pin(BUTTON).drive(1)
    board.pin(LIGHT).expect(1, cycles=BUTTON_DEADLINE_CYCLES)
    assert "brightness" not in board.uart.text


@pytest.mark.parametrize("level", [30, 200])
def test_the_camera_sees_a_picture(board: rvdla.Simulation, level: int) -> None:
    board.camera.show(np.full((120, 160), level))
    board.uart.send("look\n")
    answer = board.uart.expect(re.compile(r"brightness (\d+)\n"), seconds=0.4)
    assert answer.groups == (str(level),)


def test_a_missing_camera_is_reported(board: rvdla.Simulation) -> None:
    board.faults.disconnect_camera()
    board.uart.send("look\n")
    board.uart.expect("the camera does not answer", seconds=0.01)


def test_the_watchdog_ends_a_hang(board: rvdla.Simulation) -> None:
    board.uart.send("hang\nping\n")
    with pytest.raises(rvdla.DeadlineMissed):
        board.uart.expect("PING", seconds=0.4)
    board.uart.expect("reset by the watchdog\n> ", seconds=0.2)
