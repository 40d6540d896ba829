"""Cycle counts, against the Ibex RTL and against the costs in docs/core.md."""

import pytest

from harness import (ENGINES, IBEX_ROWS, TEST_FIRMWARE, assemble, refused, run, run_ibex_row, shown,
                     write)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("row", IBEX_ROWS, ids=lambda row: "-".join(list(row.values())[:3]))
def test_every_row_measured_on_ibex(row, engine):
    result = run_ibex_row(row, "--set", f"core.engine={engine}")
    translated = result.report["core"]["translated_instructions"]
    assert (translated > 0.9 * int(row["instret"])) == (engine == "translator")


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


@pytest.mark.parametrize("body, small, maxperf", [
    ("lw a0, 0(s0); nop", 3, 2),
    ("lw a0, 0(s0); add a0, a0, a0", 3, 3),
    ("lw zero, 0(s0); add a0, zero, zero", 3, 2),
    ("lh a0, 1(s0)", 2, 1),
    ("lw a0, 2(s0)", 3, 2),
    ("sh a0, 3(s0)", 3, 2),
    ("div a0, a1, a1", 37, 37),
    ("remu a0, a1, zero", 2, 2),
    ("amoadd.w a0, a1, (s0)", 3, 2),
    ("fence", 1, 1),
    ("fence.i", 2, 2),
    ("ecall", 3 + 3 + 3, 3 + 3 + 3),
    ("lb a0, 0(s2)", 2 + 1, 1 + 1),
    ("lw a0, 0(s1)", 2 + 20, 1 + 20),
])
def test_documented_costs(body, small, maxperf):
    assert extra(body) == small
    assert extra(body, "core.profile=ibex-maxperf") == maxperf


def test_wait_states_apply_to_each_fetched_word_and_each_access():
    assert extra("nop; nop", "ram.wait_states=3") == 2 + 2 * 3
    assert extra("c.nop; c.nop", "ram.wait_states=3", march="rv32imac") == 2 + 3
    assert extra("sw a0, 0(s0)", "ram.wait_states=3") == 2 + 3 + 3
    assert extra("lb a0, 0(s2)", "bus.device_wait_states=5") == 2 + 5


def test_a_count_that_is_known_to_be_high_says_so():
    assert "usually too high" in run(assemble(""), settings=["ram.wait_states=1"]).err
    assert run(assemble("")).err == ""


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
    assert shown(result) == [10_000_000 + 1, 1_000_000]
    assert result.report["stalls"]["sleep"] > 9_999_980


def test_dma_takes_the_slots_that_the_core_leaves():
    result = run(TEST_FIRMWARE / "devices.elf")
    fields = result.fields()
    beats, bursts = 65536 // 8, 65536 // 256
    # The firmware's own polling blurs the end by a few cycles.
    assert fields["ram_to_ram"] == pytest.approx(2 * beats, abs=12)
    assert fields["beside_1000_loads"] == pytest.approx(2 * beats + 1000, abs=12)
    assert fields["external_to_ram"] == pytest.approx(bursts * (20 + 256 // 4) + beats, abs=12)
