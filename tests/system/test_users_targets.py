"""A user's TLM target takes the same cycles however it spends its latency."""

import pytest

from harness import BUILD, assemble, refused, run, rvdla, shown

PROGRAM = BUILD / "bin/rvdla_with_slow_targets"
# In the order of tests/devices/slow_targets.cpp. Each takes 100 ns, which is 10 cycles.
TARGETS = ["annotates", "waits", "consumes_delay", "waits_and_annotates", "waits_on_event",
           "completes_early", "responds_later", "hangs", "hangs_beside_clock", "stops", "register"]
ANSWERING = TARGETS[:7]
CORES = {
    "translator": ([], []),
    "interpreter": ([], ["core.engine=interpreter"]),
    "quantum 1": ([], ["quantum_cycles=1"]),
    "quantum 7": ([], ["quantum_cycles=7", "core.engine=interpreter"]),
    "stepped": (["--profile-exact"], []),
    "rtl": (["--rtl", "core"], []),
    "rtl, quantum 3": (["--rtl", "core"], ["quantum_cycles=3"]),
}
# Copies 4 KiB of external memory, which takes over 2,000 cycles.
START_DMA = """li t0, 0x20002000; li t1, 0xa0100000; sw t1, 8(t0); sw t1, 12(t0)
               li t1, 4096; sw t1, 16(t0); li t1, 1; sw t1, 0(t0)"""


def address_of(target):
    return 0x30000000 + 0x1000 * TARGETS.index(target)


def run_on(core, body, *arguments, status=0, **options):
    flags, settings = CORES[core]
    return run(assemble(body, march="rv32im", **options), *flags, *arguments, status=status,
               settings=settings, program=PROGRAM)


def store_and_load(target, before=""):
    """Shows the cycles and the word of the last of many turns, by when the loop is translated."""
    return f"""lui s0, {address_of(target) >> 12}; li s1, 60; {before}
        1: csrr a0, mcycle; sw s1, 0(s0); lw a2, 0(s0); csrr a1, mcycle
           addi s1, s1, -1; bnez s1, 1b
        sub a0, a1, a0; show a0; show a2
        """


@pytest.mark.parametrize("core", CORES)
def test_a_store_and_a_load_take_27_cycles(core):
    # 1 for the first csrr; then twice 2 for the instruction, 1 wait state and 10 of latency.
    targets = [*ANSWERING, "register"]
    result = run_on(core, "".join(store_and_load(target) for target in targets))
    assert shown(result) == [27, 1] * len(targets)


@pytest.mark.parametrize("core", CORES)
def test_an_interrupt_that_is_raised_meanwhile_is_taken_on_time(core):
    body = """la t0, handler; csrw mtvec, t0; li t0, 0x800; csrw mie, t0; csrsi mstatus, 8
              li t0, 0x0c002000; li t1, -1; sw t1, 0(t0); li s2, 0x0c200004
           """
    nanoseconds = [30, 100, 300]
    for source, target in enumerate(ANSWERING, 1):
        body += f"li t0, {0x0c000000 + 4 * source}; li t1, 1; sw t1, 0(t0)\n"
        for delay in nanoseconds:
            body += f"""li s0, {address_of(target)}; li t1, {delay}; li a1, 0; csrr a0, mcycle
                        sw t1, 4(s0); .rept 40; nop; .endr; sub a0, a1, a0; show a0
                     """
    body += """exit zero
        handler: csrr a1, mcycle; lw t0, 0(s2); sw zero, 4(s0); sw t0, 0(s2); mret"""
    # The store is issued in cycle 1 and ends with cycle 13. The last interrupt lets the instruction
    # of cycle 31 finish. Entering the handler takes 3.
    assert shown(run_on(core, body)) == [14 + 3, 14 + 3, 32 + 3] * len(ANSWERING)


@pytest.mark.parametrize("core", ["translator", "rtl"])
def test_a_register_whose_handler_waits_can_interrupt(core):
    body = f"""li s0, {address_of("register")}; li t0, 1; sw t0, 0(s0)
               li t0, 0x0c001000; lw a0, 0(t0); show a0"""
    assert shown(run_on(core, body)) == [1 << 9]


@pytest.mark.parametrize("core, text, with_dma", [
    ("translator", 0x80000000, True), ("quantum 7", 0xa0000000, True),
    ("rtl", 0x80000000, True), ("rtl", 0xa0000000, False)])
def test_the_rest_of_the_system_goes_on_meanwhile(core, text, with_dma):
    before = START_DMA * with_dma
    finish = "li t0, 0x20002000; 1: lw t1, 4(t0); andi t1, t1, 1; bnez t1, 1b"
    first, *others = [run_on(core, store_and_load(target, before) + finish, text=text).observed()
                      for target in ("annotates", "waits", "responds_later")]
    assert others == [first] * 2


def test_what_cannot_be_timed_is_refused():
    # The copy ends at each phase of the loop in turn, and so at last while the target waits.
    refusals = 0
    for words in range(40, 60, 2):
        before = START_DMA.replace("0xa0100000", "0x80100000").replace("4096", str(8 * words))
        annotated, waited = [
            rvdla("run", assemble(store_and_load(target, before), march="rv32im", text=0xa0000000),
                  "--rtl", "core", settings=["external_memory.latency_cycles=3"], program=PROGRAM)
            for target in ("annotates", "waits")]
        if waited != annotated:
            assert waited.status == 2 and "add to the delay instead" in waited.err
            refusals += 1
    assert refusals > 0


@pytest.mark.parametrize("core", ["translator", "rtl"])
def test_a_target_that_never_answers_ends_the_run(core):
    result = run_on(core, store_and_load("hangs"), status=3)
    assert result.report["ending"] == "deadlock"
    assert f"the device at {address_of('hangs'):#x} never ended the access" in result.err
    result = run_on(core, store_and_load("hangs_beside_clock"), "--max-cycles", 1000, status=3)
    assert result.report["ending"] == "cycle_limit"


def test_a_target_that_stops_the_kernel_is_named():
    assert "sc_stop()" in refused("run", assemble(store_and_load("stops")), program=PROGRAM)


def test_the_checks_leave_a_users_registers_alone():
    assert run_on("translator", store_and_load("waits"), "--check").report["check_findings"] == 0


def test_dma_to_a_target_is_a_bus_error():
    body = START_DMA.replace("0xa0100000", str(address_of("waits"))).replace("4096", "4")
    assert shown(run_on("translator", f"{body}; nop; nop; lw a0, 4(t0); show a0")) == [4]
