"""Pins, the microphone, the watchdog and restarts."""

import os
import re
import struct
import subprocess
import wave
from pathlib import Path

import numpy as np
import pytest

from harness import ENGINES, ROOT, TEST_FIRMWARE, assemble, qemu, refused, run, shown, write

LISTENER = TEST_FIRMWARE / "listener.elf"
RESTARTS = TEST_FIRMWARE / "restarts.elf"
SAMPLE_CYCLES = 100_000_000 // 16_000
HOST_SETTINGS = ["core.engine=interpreter", "quantum_cycles=997"]


def await_edges(rising, falling, count):
    """Shows the cycle after each interrupt, and the EDGES that caused it."""
    return assemble(f"""
        li s0, 0x20001000; li t0, {rising}; sw t0, 0x14(s0); li t0, {falling}; sw t0, 0x18(s0)
        li t0, 1; li t1, 0x0c00002c; sw t0, 0(t1); li t0, 1 << 11; li t1, 0x0c002000; sw t0, 0(t1)
        csrw mie, t0; li s1, {count}; li s4, 0x0c200004
      1: wfi; csrr s2, mcycle; lw t0, 0(s4); lw s3, 0x1c(s0); sw s3, 0x1c(s0); sw t0, 0(s4)
        show s2; show s3; addi s1, s1, -1; bnez s1, 1b""", march="rv32imac")


@pytest.mark.parametrize("arguments", [["--set", f"core.engine={each}"] for each in ENGINES]
                         + [["--rtl", "core"]], ids=lambda words: words[1])
def test_edges_interrupt_in_their_cycle(arguments):
    events = [(1000, "high", 20), (2000, "low", 20), (3000, "high", 21), (4000, "high", 21),
              (5000, "low", 21), (6000, "high", 22), (7000, "high", 20), (7000, "low", 20)]
    script = write("pins.txtpb", "".join(f"event {{ cycle: {cycle} pin_{level}: {pin} }}\n"
                                         for cycle, level, pin in events))
    result = run(await_edges(1 << 20 | 1 << 21, 1 << 21, 4), "--stimulus", script, *arguments)
    assert shown(result) == [1002, 1 << 20, 3002, 1 << 21, 5002, 1 << 21, 7002, 1 << 20]


def test_a_loop_that_polls_a_pin_sees_it_change():
    elf = assemble("li s0, 0x20001000; 1: lw t0, 0(s0); bgez t0, 1b; csrr s1, mcycle; show s1")
    script = write("pins.txtpb", "event { milliseconds: 2 pin_high: 31 }")
    [cycle] = shown(run(elf, "--stimulus", script))
    assert 0 < cycle - 200_000 < 12
    skipped = run(elf, "--stimulus", script, settings=["faults.camera_disconnected_at=0"])
    assert shown(skipped) == [cycle]


def test_the_cameras_vsync_can_interrupt():
    first, _, second, _ = shown(run(await_edges(1 << 10, 0, 2)))
    # A frame is 510 lines of 784 pixels, of two clocks each, and the sensor starts at 24 MHz.
    assert second - first == pytest.approx(510 * 784 * 2 / 24e6 * 1e8, abs=1)


def write_wav(name, samples, rate=16000, width=2):
    samples = np.asarray(samples)
    with wave.open(name, "wb") as file:
        file.setnchannels(1 if samples.ndim == 1 else samples.shape[1])
        file.setsampwidth(width)
        file.setframerate(rate)
        whole = (samples.astype("<i4") << 16).view(np.uint8).reshape(-1, 4)
        file.writeframes(whole[:, 4 - width:].tobytes())
    return name


def listen(*recordings, block=100, busy=0, address=0, status=0, settings=(), more=()):
    result = run(LISTENER, "--microphone", *recordings, *more, "--", block, busy, address,
                 settings=settings, status=status)
    result.outputs = np.fromfile("heard.raw", "<i2")
    return result


NOISE = np.random.default_rng(1).integers(-32768, 32768, 1000)


@pytest.mark.parametrize("block, address", [(100, 0), (1, 0), (250, 0xa00000fa)])
def test_each_sample_arrives_in_its_time(block, address):
    recording = write_wav("noise.wav", NOISE)
    result = listen(recording, block=block, address=address)
    assert result.outputs.tolist() == NOISE.tolist() and result.err == ""
    assert 0 < result.fields()["cycles"] - len(NOISE) * SAMPLE_CYCLES < SAMPLE_CYCLES + 300
    for setting in HOST_SETTINGS:
        again = listen(recording, block=block, address=address, settings=[setting])
        assert again.observed() == result.observed()


def test_the_rtl_gives_the_same_cycles():
    recording = write_wav("noise.wav", NOISE[:200])
    settings = ["clock_hz=2000000", "ram.wait_states=1"]
    model = listen(recording, block=20, busy=2000, settings=settings)
    rtl = listen(recording, block=20, busy=2000, settings=settings, more=["--rtl", "all"])
    assert (rtl.out, rtl.report["cycles"]) == (model.out, model.report["cycles"])


def test_slow_firmware_loses_whole_blocks_and_is_told():
    result = listen(write_wav("ramp.wav", np.arange(1, 2001)), block=10, busy=25 * SAMPLE_CYCLES)
    blocks = result.outputs.reshape(-1, 10)
    heard = blocks[blocks[:, 0] != 0]
    assert (np.diff(heard) == 1).all() and (heard[:, 0] % 10 == 1).all()
    assert len(heard) == pytest.approx(200 * 10 / 25, abs=4)
    lost = result.report["overruns"]["microphone_samples"]
    assert lost == result.fields()["lost"] >= 2000 - heard.size
    assert f"microphone overrun: {lost} samples" in result.err


def test_slow_memory_loses_samples_too():
    result = listen(write_wav("noise.wav", NOISE), address=0xa0000000, block=96,
                    settings=["clock_hz=1000000", "external_memory.latency_cycles=3000"])
    assert result.fields()["lost"] > 0


@pytest.mark.parametrize("block, address, status", [(0, 0, 3), (4, 0x80100001, 3), (4, 0x1000, 7)])
def test_a_bad_ring_is_an_error(block, address, status):
    listen(write_wav("noise.wav", NOISE), block=block, address=address, status=status)


def test_recordings_as_people_save_them():
    stereo = np.stack([NOISE, NOISE], axis=1)
    floats = (NOISE / 32768).astype("<f4").tobytes()
    # With a chunk of tags, and the sizes that a recorder leaves when it writes to a pipe.
    write("float.wav", b"RIFF\xff\xff\xff\xffWAVEfmt "
          + struct.pack("<IHHIIHH", 16, 3, 1, 16000, 64000, 4, 32)
          + b"LIST\4\0\0\0INFOdata\xff\xff\xff\xff" + floats)
    result = listen(write_wav("stereo.wav", stereo), write_wav("wide.wav", NOISE, width=3),
                    "float.wav")
    assert result.outputs.tolist() == 3 * NOISE.tolist()


def test_another_rate_is_resampled_without_aliases():
    def tone(hertz, rate):
        return 10000 * np.sin(2 * np.pi * hertz * np.arange(rate // 10) / rate)

    heard = listen(write_wav("cd.wav", np.rint(tone(1000, 44100) + tone(15000, 44100)), 44100))
    assert np.abs(heard.outputs[100:1500] - tone(1000, 16000)[100:1500]).max() < 3


def test_bad_recordings():
    whole = Path(write_wav("whole.wav", NOISE)).read_bytes()
    for name, cause in [(write("cut.wav", whole[:-500]), "truncated"), ("none.wav", "none.wav"),
                        (write("text.wav", "la la la"), "not a sound file"),
                        (write_wav("empty.wav", np.zeros(0, int)), "no samples")]:
        assert cause in refused("run", LISTENER, "--microphone", name)


def test_the_guide_leads_to_the_notes_of_a_tune(installed):
    guide = (ROOT / "docs/inputs.md").read_text()
    commands, shown_lines = re.search(r"```sh\n(cp -r.*?)```\s*```\n(.*?)```", guide, re.S).groups()
    path = f"{installed / 'bin'}:{os.environ['PATH']}"
    done = subprocess.run(["bash", "-e", "-c", commands], text=True, capture_output=True,
                          env=dict(os.environ, PREFIX=installed, PATH=path))
    assert done.returncode == 0 and done.stdout.endswith(shown_lines), done
    notes = re.findall(r"(\d+) ms  (\w+)", done.stdout)
    assert [note for _, note in notes][:5] == ["A4", "E5", "silence", "E6", "A5"]
    assert all(abs(int(start) - 200 * i) <= 16 for i, (start, _) in enumerate(notes))
    slow = run("tone/build/tone.elf", "--microphone", "tone/build/tune.wav", status=1,
               settings=["clock_hz=200000"])
    assert "microphone overrun" in slow.err


def test_a_restart_resets_the_core_and_every_device():
    result = run(RESTARTS, settings=["reset=restart"])
    first, *others = [line for line in result.out.splitlines() if line != "fed"]
    assert re.fullmatch(r"cause 0, leftovers 0, cycle \d+, early 1", first)
    assert others == [first.replace("cause 0", f"cause {cause}") for cause in (1, 2, 2)]
    assert result.out.count("fed") == 2 and "the watchdog reset the system" in result.err
    assert result.report["restarts"] == 3
    for setting in HOST_SETTINGS:
        assert run(RESTARTS, settings=["reset=restart", setting]).observed() == result.observed()


def test_a_restart_keeps_ram_and_reloads_the_program_as_qemu_does():
    elf = assemble("""
        li s0, 0x80100000; lw s1, 0(s0); addi s1, s1, 1; sw s1, 0(s0); show s1
        la s2, 8f; lw s3, 0(s2); show s3; sw s1, 0(s2)
        li t0, 3; beq s1, t0, 9f; li t0, 0x100000; li t1, 0x7777; sw t1, 0(t0)
      1: j 1b
        .balign 4
      8: .word 77
      9:""")
    assert run(elf, settings=["reset=restart"]).out == qemu(elf).out != ""
    assert "RTL cannot be reset" in refused("run", elf, "--rtl", "dla", settings=["reset=restart"])


@pytest.mark.parametrize("wait", ["wfi", "nop"])
def test_without_restarts_the_watchdog_ends_the_run(wait):
    elf = assemble(f"li s0, 0x20006000; li t0, 5000; sw t0, 0(s0); 1: {wait}; j 1b")
    result = run(elf, status=3)
    assert result.report["ending"] == "watchdog" and "the watchdog expired" in result.err
    assert 5000 < result.report["cycles"] < 5010


def test_drivers_block_through_the_hook_and_reports_follow_the_tasks():
    result = run(TEST_FIRMWARE / "two_tasks.elf", "--profile", "--folded", "folded.txt", "--check",
                 settings=["faults.accelerator_hangs_on_list=2"])
    fields = result.fields()
    timed_out = 13
    assert [fields[key] for key in ("early", "copied", "first", "second")] == [1, 1, 0, timed_out]
    assert 100 * 1024 < fields["waited"] < 103 * 1024
    assert fields["blocks"] == 4 and fields["counted"] > 1000

    tasks = {task["name"]: task["cycles"] for task in result.report["tasks"]}
    assert list(tasks) == ["copier", "counter"] and tasks["counter"] > fields["waited"]
    assert re.search(rf" {tasks['counter']}  counter\n", result.err)
    stacks = dict(line.rsplit(" ", 1) for line in Path("folded.txt").read_text().splitlines())
    assert all(stack.startswith("counter;") for stack in stacks if "count_until_woken" in stack)
    for task, cycles in tasks.items():
        profiled = sum(int(cost) for stack, cost in stacks.items() if stack.startswith(f"{task};"))
        assert profiled == pytest.approx(cycles, abs=10)
    assert "tasks" in str(result.report["timeline"])
