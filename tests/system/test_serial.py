"""What the UART receives, from where, and when."""

import os
import pty
import re
import select
import signal
import subprocess
import termios
import time
from fractions import Fraction
from math import ceil

import pytest

from harness import (ENGINES, QEMU, RVDLA, TEST_FIRMWARE, assemble, heed_signals, refused, run,
                     shown, write)

ECHO = TEST_FIRMWARE / "echo.elf"
ECHOES = [ECHO, TEST_FIRMWARE / "echo_by_interrupt.elf"]
UART_HZ = 1_843_200
TIMED = f"uart.clock_hz={UART_HZ}"
LONG_LINE = "the quick brown fox " * 400 + "\n"


@pytest.mark.parametrize("elf", ECHOES, ids=lambda elf: elf.stem)
@pytest.mark.parametrize("line", ["ping\n", LONG_LINE], ids=["short", "long"])
def test_a_pipe_is_received_as_on_qemu(elf, line):
    expected = subprocess.run([*QEMU, "-kernel", elf], input=line, capture_output=True, text=True,
                              timeout=60)
    result = run(elf, input=line, status=expected.returncode)
    assert result.out == expected.stdout == line.upper() and result.err == ""


@pytest.mark.parametrize("elf", ECHOES, ids=lambda elf: elf.stem)
@pytest.mark.parametrize("settings", [[], [TIMED]], ids=["instant", "timed"])
def test_cycles_depend_on_the_bytes_alone(elf, settings):
    expected = run(elf, input="ping\n", settings=settings, status=7).observed()
    for more in ["core.engine=interpreter", "quantum_cycles=7"]:
        assert run(elf, input="ping\n", settings=[*settings, more], status=7).observed() == expected
    with subprocess.Popen("printf pi; sleep 0.1; echo ng", shell=True,
                          stdout=subprocess.PIPE) as slow:
        assert run(elf, stdin=slow.stdout, settings=settings, status=7).observed() == expected


def test_firmware_that_only_prints_leaves_standard_input_alone():
    with write("lines", "for someone else\n").open() as lines:
        run(TEST_FIRMWARE / "two_tasks.elf", stdin=lines)
        assert os.lseek(lines.fileno(), 0, os.SEEK_CUR) == 0
        run(ECHO, "--uart", "none", "--max-cycles", 100000, stdin=lines, status=3)
        assert os.lseek(lines.fileno(), 0, os.SEEK_CUR) == 0


def test_the_end_of_the_input_leaves_nothing_to_wake_the_core():
    result = run(ECHOES[1], input="no newline", status=3)
    assert result.out == "NO NEWLINE" and result.report["ending"] == "deadlock"


def test_setting_the_uart_up_loses_nothing():
    elf = assemble("""li s0, 0x10000000; li t0, 1; sb t0, 1(s0); li t0, 7; sb t0, 2(s0)
        lbu s1, 2(s0); lbu s2, 0(s0); sb t0, 2(s0); lbu s3, 5(s0); show s1; show s2; show s3""")
    assert shown(run(elf, input="abc")) == [0xc4, ord("a"), 0x60]


def test_stdin_can_be_connected_from_reset():
    elf = assemble("li s0, 0x10000000; lbu s1, 5(s0); show s1")
    assert shown(run(elf, input="a")) == [0x60]
    assert shown(run(elf, "--uart", "stdin", input="a")) == [0x61]


def read_until(descriptor, ending):
    text = b""
    while not text.endswith(ending):
        assert select.select([descriptor], [], [], 30)[0], text
        text += os.read(descriptor, 1)
    return text


@pytest.mark.parametrize("elf", ECHOES, ids=lambda elf: elf.stem)
def test_a_conversation_over_pipes(elf):
    with subprocess.Popen([RVDLA, "run", elf], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE, bufsize=0) as process:
        for letter in (b"a", b"b", b"\n"):
            process.stdin.write(letter)
            read_until(process.stdout.fileno(), letter.upper())
        assert process.wait(30) == 7
        assert b"depends on the host" in process.stderr.read()


@pytest.mark.parametrize("elf", ECHOES, ids=lambda elf: elf.stem)
def test_a_pseudo_terminal(elf):
    with subprocess.Popen([RVDLA, "run", elf, "--uart", "pty"], stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE, text=True) as process:
        path = re.search(r"/dev/\S+", process.stderr.readline())[0]
        for sent in (b"pi\r\3", b"ng\n"):
            port = os.open(path, os.O_RDWR | os.O_NOCTTY)
            os.write(port, sent)
            assert read_until(port, sent[-1:]) == sent.upper()
            os.close(port)
        assert process.communicate(timeout=30) == ("", "") and process.returncode == 7


@pytest.mark.parametrize("interrupted", [False, True])
def test_a_terminal_passes_each_key_and_is_restored(interrupted):
    ours, theirs = pty.openpty()
    before = termios.tcgetattr(theirs)
    with subprocess.Popen([RVDLA, "run", ECHO], stdin=theirs, stdout=theirs,
                          stderr=subprocess.DEVNULL, preexec_fn=heed_signals) as process:
        while termios.tcgetattr(theirs) == before and process.poll() is None:
            time.sleep(0.01)
        os.write(ours, b"a")
        assert read_until(ours, b"A") == b"A"
        if interrupted:
            process.send_signal(signal.SIGINT)
        else:
            os.write(ours, b"\n")
        assert process.wait(30) == (-signal.SIGINT if interrupted else 7)
    assert termios.tcgetattr(theirs) == before
    os.close(ours)
    os.close(theirs)


def set_up(divisor, lcr, fcr=0):
    return f"""li s0, 0x10000000; li t0, 0x80; sb t0, 3(s0); li t0, {divisor}; sb t0, 0(s0)
        li t0, {lcr}; sb t0, 3(s0); li t0, {fcr}; sb t0, 2(s0);"""


# Sleeps until the UART interrupts for a cause in t0, and leaves the cycle in s1.
AWAIT_UART = """sb t0, 1(s0); li t0, 1; li t1, 0x0c000028; sw t0, 0(t1)
    li t0, 1 << 10; li t1, 0x0c002000; sw t0, 0(t1); li t0, 0x800; csrw mie, t0; wfi
    csrr s1, mcycle;"""
WAKE_CYCLES = 2


def run_timed(body, *arguments):
    """What is in s1 and s2 at the end."""
    elf = assemble(f"""{body}
        li t0, 0x80100000; sw s1, 0(t0); sw s2, 4(t0); li a0, 5; la a1, 9f
        .option norvc; slli zero, zero, 31; ebreak; srai zero, zero, 7; exit zero
        .balign 4
      9: .word 2, 0x80100000, 8""")
    done = subprocess.run([RVDLA, "run", elf, "--set", TIMED, *arguments], capture_output=True,
                          stdin=subprocess.DEVNULL, timeout=60, check=True)
    values = [int.from_bytes(done.stderr[i:i + 4], "little") for i in (0, 4)]
    return *values, done.stdout, done.stderr[8:].decode()


def cycle_after(start, bits, divisor):
    tick = ceil(Fraction(start * UART_HZ, 10**8)) + bits * 16 * divisor
    return ceil(tick * Fraction(10**8, UART_HZ))


@pytest.mark.parametrize("divisor, lcr, bits, byte", [
    (1, 0x03, 10, 0xe1), (12, 0x0f, 12, 0xe1), (3, 0x02, 9, 0x61), (2, 0x04, Fraction(15, 2), 1)])
def test_a_byte_arrives_at_the_end_of_its_frame(divisor, lcr, bits, byte):
    script = write("in.txtpb", r'event { cycle: 5000 uart: "\xe1" }')
    cycle, data, _, _ = run_timed(f"{set_up(divisor, lcr)} li t0, 1; {AWAIT_UART} lbu s2, 0(s0)",
                                  "--stimulus", script)
    assert (cycle, data) == (cycle_after(5000, bits, divisor) + WAKE_CYCLES, byte)


@pytest.mark.parametrize("count, frames, cause", [(20, 8, 0xc4), (3, 3 + 4, 0xcc)])
def test_the_fifo_interrupts_at_its_level_or_after_four_quiet_frames(count, frames, cause):
    script = write("in.txtpb", f'event {{ cycle: 5000 uart: "{"a" * count}" }}')
    cycle, identity, _, _ = run_timed(f"{set_up(1, 3, 0x81)} li t0, 1; {AWAIT_UART} lbu s2, 2(s0)",
                                      "--stimulus", script)
    assert cycle == pytest.approx(cycle_after(5000, 10 * frames, 1) + WAKE_CYCLES, abs=1)
    assert identity == cause


def test_an_overrun_is_shown():
    script = write("in.txtpb", f'event {{ cycle: 5000 uart: "{"a" * 17}" }}')
    cycle, status, _, warning = run_timed(f"{set_up(1, 3, 1)} li t0, 4; {AWAIT_UART} lbu s2, 5(s0)",
                                          "--stimulus", script)
    assert (cycle, status) == (cycle_after(5000, 170, 1) + WAKE_CYCLES, 0x63)
    assert "1 bytes came while the receiver was full" in warning


def test_sending_takes_time_and_a_full_transmitter_loses_bytes():
    # The first byte goes to the shift register, and sixteen wait. The last of those starts after
    # sixteen frames, which empties the FIFO.
    cycle, status, out, warning = run_timed(f"""{set_up(1, 3, 1)}
        li t0, 'a'; csrr s3, mcycle; .rept 20; sb t0, 0(s0); addi t0, t0, 1; .endr
        li t0, 2; {AWAIT_UART} sub s1, s1, s3; lbu s2, 5(s0)""")
    assert cycle == pytest.approx(160 * 16 * 10**8 / UART_HZ + WAKE_CYCLES, abs=10**8 / UART_HZ + 2)
    assert (status, out) == (0x20, b"abcdefghijklmnopq")
    assert "3 bytes were written while the transmitter was full" in warning


@pytest.mark.parametrize("engine", ENGINES)
def test_a_script_gives_its_inputs_in_the_order_of_their_times(engine):
    script = write("in.txtpb", """version: 1
        event { milliseconds: 0.5 uart: "c\\n" }
        event { cycle: 100 uart: "a" } event { cycle: 100 uart: "b" }""")
    result = run(ECHOES[1], "--stimulus", script, input="not read\n", status=7,
                 settings=[f"core.engine={engine}"])
    assert result.out == "ABC\n" and 50000 < result.report["cycles"] < 50500


@pytest.mark.parametrize("script, cause", [
    ("", "no event"), ('event { uart: "a" }', "event 1: it needs a cycle"),
    ("event { cycle: 1 pin_low: 20 } event { cycle: 2 }", "event 2: it needs one of"),
    ("event { cycle: 1 pin_high: 32 }", "no pin 32"),
    ("event { cycle: 1 pin_high: 3 }", "pin 3 is wired to the camera"),
    ("event { milliseconds: -1 pin_high: 20 }", "milliseconds must be"),
    ("event { cycle: 1 milliseconds: 1 pin_high: 20 }", "in.txtpb:1"),
    ("version: 2 happening {}", "version 2"), ("event { cycle: 1 button: 2 }", "button")])
def test_a_bad_script(script, cause):
    assert cause in refused("run", ECHO, "--stimulus", write("in.txtpb", script))
