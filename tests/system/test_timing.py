"""Cycle counts, against the RTL of Ibex and CV32E40P, and against the costs in docs/core.md."""

import csv

import pytest

from harness import (BUILD, CORE_ROWS, ENGINES, ROOT, TEST_FIRMWARE, WORKLOADS, assemble,
                     build_workload, refused, run, run_core_row, shown, write)
from timing_programs import has_interrupts, timing_program, timing_settings

RANDOM_ROWS = list(csv.DictReader((WORKLOADS / "random_cycles.csv").read_text().splitlines()))
IN_FLASH = "-Wl,--section-start=.text=0xa0000000"
DATA_IN_RAM = "-Wl,--section-start=.tohost=0x80000000"
BESIDE_ACCELERATOR = [ROOT / "tests/benchmarks/beside_accelerator.c", "-I", BUILD / "generated",
                      "-Wl,--wrap=workload"]


@pytest.mark.parametrize("workload, march",
                         sorted({(row["workload"], row["march"]) for row in CORE_ROWS}))
def test_every_row_measured_on_the_real_cores(workload, march):
    elf = build_workload(workload, march)
    for row in CORE_ROWS:
        if (row["workload"], row["march"]) != (workload, march):
            continue
        for engine in ENGINES:
            result = run_core_row(row, elf, "--set", f"core.engine={engine}")
            share = result.report["core"]["translated_instructions"] / int(row["instret"])
            assert workload == "traps" or (share > 0.9) == (engine == "translator"), row


@pytest.mark.parametrize("seed", sorted({int(row["seed"]) for row in RANDOM_ROWS}))
def test_random_programs_measured_on_the_real_cores(seed):
    source, march = timing_program(seed)
    elf = assemble(source, march=march)
    for number, row in enumerate(row for row in RANDOM_ROWS if int(row["seed"]) == seed):
        settings = timing_settings(row["core"], row["fetch_waits"], row["data_waits"])
        result = run(elf, settings=[*settings, f"core.engine={ENGINES[(number + seed) % 2]}"])
        if row["core"] == "cv32e40p" and has_interrupts(seed):
            # docs/core.md has the two cases in which an interrupt comes an instruction apart.
            assert shown(result)[0] == pytest.approx(int(row["cycles"]), rel=0.002), row
        else:
            assert shown(result) == [int(row["cycles"]), int(row["digest"], 16)], row


def on_both_engines(elf, settings):
    """Checks that they agree, and returns the share of the instructions that was translated."""
    translated, interpreted = (run(elf, settings=[*settings, f"core.engine={engine}"])
                               for engine in ENGINES)
    assert translated.observed() == interpreted.observed(), settings
    assert all(start < end for track in translated.report["timeline"]
               for _, start, end in track["spans"])
    return translated.report["core"]["translated_instructions"] / translated.report["instructions"]


@pytest.mark.parametrize("workload, profile", [
    ("bytecode", "ibex-small"), ("quicksort", "ibex-maxperf"), ("conv8", "cv32e40p")])
def test_code_in_flash_is_translated_with_the_same_cycles(workload, profile):
    for placement in ([IN_FLASH], [IN_FLASH, DATA_IN_RAM]):
        elf = build_workload(workload, "rv32imc", *placement)
        for memory in ("external_memory.fetch_wait_states=2", "core.instruction_cache.bytes=4096"):
            assert on_both_engines(elf, [f"core.profile={profile}", memory]) > 0.8


@pytest.mark.parametrize("profile", ["ibex-small", "ibex-maxperf", "cv32e40p"])
def test_code_beside_dma_is_translated_with_the_same_cycles(profile):
    elf = TEST_FIRMWARE / "beside_dma.elf"
    assert on_both_engines(elf, [f"core.profile={profile}"]) > 0.6
    for setting in ("ram.fetch_wait_states=1", "ram.data_wait_states=1", "bus.port_bits=32"):
        on_both_engines(elf, [f"core.profile={profile}", setting])
    elf = build_workload("quicksort", "rv32imc", IN_FLASH, DATA_IN_RAM, *BESIDE_ACCELERATOR)
    settings = [f"core.profile={profile}", "core.instruction_cache.bytes=4096"]
    assert on_both_engines(elf, settings) > 0.6


@pytest.mark.parametrize("profile", ["ibex-small", "cv32e40p"])
def test_commands_that_change_under_the_accelerator(profile):
    """Only beside translated code does the simulator look ahead at them."""
    elf = TEST_FIRMWARE / "patched_list.elf"
    assert on_both_engines(elf, [f"core.profile={profile}"]) > 0.6
    endings = {tuple(line.split()[:2]) for line in run(elf).out.splitlines()}
    assert endings == {("1", "1"), ("0", "1"), ("0", "0")}


def cost(body, *settings, text=0x80000000, march="rv32ima"):
    """The cycles of `body` in a loop that is hot enough to be translated."""
    elf = assemble(f"""
        li s0, 0x80100000; li s1, 0xa0100000; li s2, 0x10000007; li a1, 7; li a2, 0x10000
        la t0, 9f; csrw mtvec, t0; li s3, 100
        .balign 4
      8: csrr s4, mcycle; j 7f
        .balign 4
      7: {body}
        .balign 4
        csrr s5, mcycle; addi s3, s3, -1; bnez s3, 8b
        sub s5, s5, s4; show s5; exit zero
        .balign 4
      9: csrr t0, mepc; addi t0, t0, 4; csrw mepc, t0; mret
        """, march=march, text=text)
    counts = {shown(run(elf, settings=[*settings, f"core.engine={engine}"]))[0]
              for engine in ENGINES}
    assert len(counts) == 1
    return counts.pop()


def extra(body, *settings, **options):
    return cost(body, *settings, **options) - cost("", *settings, **options)


@pytest.mark.parametrize("body, small, maxperf, cv32e40p", [
    ("lw a0, 0(s0); nop", 3, 2, 2),
    ("lw a0, 0(s0); add a0, a0, a0", 3, 3, 3),
    ("lw zero, 0(s0); add a0, zero, zero", 3, 2, 2),
    ("lh a0, 1(s0)", 2, 1, 1),
    ("lw a0, 2(s0)", 3, 2, 2),
    ("sh a0, 3(s0)", 3, 2, 2),
    ("div a0, a1, a1", 37, 37, 3 + 29),
    ("remu a0, a1, zero", 2, 2, 35),
    ("amoadd.w a0, a1, (s0)", 3, 2, 2),
    ("fence", 1, 1, 4),
    ("fence.i", 2, 2, 4),
    ("csrr a0, mstatus", 1, 1, 4),
    ("csrw mscratch, a0", 1, 1, 1),
    ("csrw mepc, a0", 1, 1, 4),
    ("csrw mcause, a0", 3, 3, 4),
    ("csrs mie, s6", 3, 3, 1),
    ("ecall", 3 + 3 + 3, 3 + 3 + 3, 4 + 9 + 5),
    ("lb a0, 0(s2); nop; nop", 4 + 1, 3 + 1, 3 + 1),
    ("lw a0, 0(s1); nop; nop", 4 + 20, 3 + 20, 3 + 20),
])
def test_documented_costs(body, small, maxperf, cv32e40p):
    for profile, cycles in (("ibex-small", small), ("ibex-maxperf", maxperf),
                            ("cv32e40p", cv32e40p)):
        assert extra(body, f"core.profile={profile}") == cycles, profile


def test_each_port_has_its_own_wait_states():
    words, loads = "nop;" * 32, "lw a0, 0(s0);" * 32
    assert extra(words, "ram.wait_states=3") == 32 * 4
    assert extra(words, "ram.wait_states=3", "ram.fetch_wait_states=0") == 32
    assert extra(words.replace("nop", "c.nop"), "ram.wait_states=3", march="rv32imac") == 16 * 4
    assert extra(loads, "ram.wait_states=3", "ram.fetch_wait_states=0") == 32 * (2 + 3)
    assert extra(loads, "ram.fetch_wait_states=3") == 32 * 4
    assert extra("lb a0, 0(s2)", "bus.device_wait_states=5") == 2 + 5
    external = ["external_memory.wait_states=7", "external_memory.data_wait_states=2"]
    assert extra(words, *external, text=0xa0000000) == 32 * (1 + 20 + 7)
    assert extra("lw a0, 0(s1)", *external) == 2 + 20 + 2


def test_code_in_external_memory_waits_unless_the_cache_holds_it():
    body = "nop;" * 32
    assert extra(body, text=0xa0000000) == 32 * (1 + 20)
    assert extra(body, "core.instruction_cache.bytes=1024", text=0xa0000000) == 32
    # The loop is larger than this cache, so each line of 32 bytes misses: latency, and 8 cycles of
    # data, less the one that a fetch has anyway.
    thrashing = ["core.instruction_cache.bytes=64", "core.instruction_cache.ways=2"]
    assert (cost(body * 2, *thrashing, text=0xa0000000)
            - cost(body, *thrashing, text=0xa0000000)) == 32 + 4 * (20 + 8 - 1)


def test_a_profile_of_ones_own_with_an_iterative_multiplier():
    profile = """core.profiles={ name: "serial" base: "ibex-small"
                                 timing { multiply: 2 multiply_bits_per_cycle: 4 } }"""
    for operand, steps in (("zero", 0), ("a1", 1), ("a2", 5), ("s0", 8)):
        assert extra(f"mul a0, a1, {operand}", profile, "core.profile=serial") == 2 + steps
    write("p.txtpb", 'core { profiles { name: "bare" timing { load: 1 } } }')
    assert "needs a base profile, or these costs: load_use" in refused(
        "run", "program.elf", "--platform", "p.txtpb")


@pytest.mark.parametrize("engine", ENGINES)
def test_stall_counters_as_firmware_and_the_report_see_them(engine):
    elf = assemble("""
        li s0, 0x80100000; li s1, 0xa0000000; li s2, 1000
      1: lw a0, 0(s0); sw a0, 0(s0); mulh a0, a0, a0; div a0, s2, s2; lw a0, 0(s1)
        addi s2, s2, -1; bnez s2, 1b
        csrr s3, mhpmcounter3; csrr s4, mhpmcounter4; csrr s5, mhpmcounter5; csrr s6, hpmcounter6
        show s3; show s4; show s5; show s6""", march="rv32im")
    result = run(elf, settings=[f"core.engine={engine}"])
    assert shown(result) == [3 * 1000, (3 + 36) * 1000, 2 * 999, 20 * 1000]
    stalls = result.report["stalls"]
    # Printing adds 36 stores to the UART, and the exit one to the finisher.
    assert (stalls["load"], stalls["multiply"], stalls["bus"]) == (3037, 39000, 20037)


def test_sleep_is_counted_and_ends_at_the_timers_cycle():
    elf = assemble("""
        li t0, 0x2004000; li t1, 1000000; sw t1, 0(t0); li t0, 0x80; csrw mie, t0
        wfi; csrr s0, mcycle; csrr s1, time; show s0; show s1""")
    result = run(elf)
    assert shown(result) == [10_000_000 + 2, 1_000_000]
    assert result.report["stalls"]["sleep"] > 9_999_980


def test_dma_takes_the_slots_that_the_core_leaves():
    result = run(TEST_FIRMWARE / "devices.elf")
    fields = result.fields()
    beats, bursts = 65536 // 8, 65536 // 256
    # The firmware's own polling blurs the end by a few cycles.
    assert fields["ram_to_ram"] == pytest.approx(2 * beats, abs=12)
    assert fields["beside_1000_loads"] == pytest.approx(2 * beats + 1000, abs=12)
    assert fields["external_to_ram"] == pytest.approx(bursts * (20 + 256 // 4) + beats, abs=12)
