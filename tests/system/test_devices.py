"""The devices against their specifications, and against QEMU's where those agree."""

from xml.etree import ElementTree

import pytest

from harness import BUILD, ENGINES, assemble, qemu, run, shown

DATA, IER, IIR, LCR, MCR, LSR, MSR = range(7)
FCR = IIR
LOOPBACK = 0x10
PENDING = "li t0, 0x0c001000; lw t0, 0(t0); sw t0, 0(s1); addi s1, s1, 4"


def uart_program(*steps):
    """A pair is a write, a number is a read, and text is assembly. What was read is shown at the
    end, because the console is silent in loopback."""
    body = "li s0, 0x10000000; li s1, 0x80100000; mv s2, s1\n"
    for step in steps:
        if isinstance(step, tuple):
            body += f"li t0, {step[1]}; sb t0, {step[0]}(s0)\n"
        elif isinstance(step, int):
            body += f"lbu t0, {step}(s0); sw t0, 0(s1); addi s1, s1, 4\n"
        else:
            body += f"{step}\n"
    return assemble(f"""{body} sb zero, {IER}(s0); sb zero, {MCR}(s0); sb zero, {LCR}(s0)
                        1: lw a0, 0(s2); show a0; addi s2, s2, 4; bne s2, s1, 1b""")


def sending(count):
    return [(DATA, 0x61 + i) for i in range(count)]


@pytest.mark.parametrize("steps", [
    [(MCR, LOOPBACK), LSR, (DATA, 0xa5), LSR, DATA, LSR, DATA],
    [(MCR, LOOPBACK), *sending(2), LSR, LSR, DATA, LSR],
    [(FCR, 1), (MCR, LOOPBACK), *sending(17), LSR, *[DATA, LSR] * 17],
    [(FCR, 1), (MCR, LOOPBACK), *sending(3), (FCR, 3), LSR, *sending(1), (FCR, 0), LSR],
    [(MCR, LOOPBACK), (IER, 1), IIR, PENDING, *sending(1), IIR, IIR, PENDING, DATA, IIR],
    [(MCR, LOOPBACK), (IER, 7), *sending(2), IIR, LSR, IIR, DATA, IIR, IIR],
    [(FCR, 0x41), (MCR, LOOPBACK), (IER, 1), *sending(3), IIR, *sending(1), IIR, DATA, IIR],
    # Below the trigger level, the interrupt comes after a pause.
    [(FCR, 0xc1), (MCR, LOOPBACK), (IER, 1), *sending(2),
     f"1: lbu t0, {IIR}(s0); andi t0, t0, 1; bnez t0, 1b", IIR, PENDING, DATA, DATA, IIR],
    [(IER, 2), IIR, IIR, (FCR, 1), IIR, IIR, (FCR, 5), IIR],
    [(LCR, 0x80), DATA, IER, (DATA, 3), (IER, 1), DATA, IER, (LCR, 3), IER, LCR, MSR],
    # The first read of MSR clears the bits for changes, which QEMU lacks.
    [step for outputs in range(16) for step in [(MCR, LOOPBACK | outputs), "lbu t0, 6(s0)", MSR]],
])
def test_the_uart_is_qemus(steps):
    # The largest divisor keeps the receiver's timeout clear of QEMU's wall clock.
    slow = [(LCR, 0x80), (IER, 2), (LCR, 3)] * ((FCR, 0x41) in steps or (FCR, 0xc1) in steps)
    elf = uart_program(*slow, *steps)
    expected = qemu(elf)
    assert expected.status == 0 and expected.out
    for engine in ENGINES:
        assert shown(run(elf, settings=[f"core.engine={engine}"])) == shown(expected)


def test_the_uart_loops_back_what_qemu_leaves_out():
    # By the PC16550D's datasheet. RI counts as changed only when it falls.
    elf = uart_program((MCR, LOOPBACK | 0xb), MSR, (IER, 8), IIR,
                       (MCR, LOOPBACK | 0xd), IIR, PENDING, MSR, IIR, (MCR, LOOPBACK), MSR, MSR,
                       (IER, 4), (LCR, 0x43), IIR, LSR, DATA, LSR)
    assert shown(run(elf)) == [0xb0, 1, 0, 1 << 10, 0xe1, 1, 0x0e, 0, 6, 0x71, 0, 0x60]


# The UART's source is pending, with priority 2.
PLIC = """li s0, 0x0c200000; li s1, 0x0c002000; li s2, 0x0c001000
          li t0, 0x0c000028; li t1, 2; sw t1, 0(t0); li t1, 1 << 10; sw t1, 0(s1)
          li t0, 0x10000000; li t1, 2; sb t1, 1(t0)
       """


@pytest.mark.parametrize("threshold", [1, 2, 7])
def test_the_threshold_holds_back_an_interrupt_but_no_claim(threshold):
    elf = assemble(f"""{PLIC} li t0, {threshold}; sw t0, 0(s0); csrr a0, mip; lw a1, 4(s0)
                       lw a2, 4(s0); srli a0, a0, 11; show a0; show a1; show a2""")
    assert shown(run(elf)) == [threshold < 2, 10, 0]


def test_priority_0_is_never_claimed_and_pending_ignores_writes():
    elf = assemble(f"""{PLIC} li t0, 0x0c000028; sw zero, 0(t0); sw zero, 0(s2)
                       lw a0, 4(s0); lw a1, 0(s2); show a0; show a1""")
    assert shown(run(elf)) == shown(qemu(elf)) == [0, 1 << 10]


def test_a_completion_for_a_disabled_source_works_but_is_reported():
    complete, disable = "sw a0, 4(s0)", "sw zero, 0(s1)"
    rest = "lw a0, 0(s2); show a0"
    right = run(assemble(f"{PLIC} lw a0, 4(s0); {complete}; {disable}; {rest}"), "--check")
    wrong = run(assemble(f"{PLIC} lw a0, 4(s0); {disable}; {complete}; {rest}"), "--check",
                status=5)
    assert shown(right) == shown(wrong) == [1 << 10]
    assert "PLIC.CLAIM completes source 10, which is disabled" in wrong.err


def svd_registers():
    """The name, address, size in bytes and access of each element of each register."""
    for device in ElementTree.parse(BUILD / "generated/spec/rvdla.svd").iter("peripheral"):
        for register in device.iter("register"):
            size = int(register.findtext("size")) // 8
            first = int(device.findtext("baseAddress"), 0) + int(
                register.findtext("addressOffset"), 0)
            name = f"{device.findtext('name')}.{register.findtext('name').removesuffix('[%s]')}"
            for index in range(int(register.findtext("dim", "1"))):
                yield name, first + index * size, size, register.findtext("access")


def test_every_register_allows_what_the_svd_says():
    # A value that each register takes, if it takes any. Marks need a time, which 0 is.
    values = {"MARKER.TASK": "name", "WATCHDOG.FEED": 0x600df00d,
              "MARKER.PHASE": "name", "MARKER.EVENT": 2, "MARKER.FRAME": "frame",
              "UART.DATA": ord(" "), "FINISHER.COMMAND": 0x5555}
    registers = sorted(svd_registers(), key=lambda each: each[0] == "FINISHER.COMMAND")
    body = "la t0, skip; csrw mtvec, t0\n"
    for name, address, size, access in registers:
        load, store = ("lbu", "sb") if size == 1 else ("lw", "sw")
        value = values.get(name, -1 if access == "read-only" else 0)
        # Shows whether the read failed, whether the write did, and what the write changed.
        body += f"""li s0, {address}; li s1, 0; {load} a0, 0(s0); show s1; li s1, 0; la t0, {value}
                    {load} a0, 0(s0); li s1, 0; {store} t0, 0(s0); mv s2, s1; {load} a1, 0(s0)
                    xor a0, a0, a1; show s2; show a0
                 """
    elf = assemble(f"""{body} ebreak
        skip: li s1, 1; csrr t1, mepc; addi t1, t1, 4; csrw mepc, t1; mret
        .data; name: .asciz "a"; .balign 4; frame: .word 0x80200000, 2, 2, 2, 2; .text""",
                   march="rv32im")
    # The last write ends the run, so it was taken.
    seen = [*shown(run(elf, "--max-cycles", 1_000_000)), 0, 0]
    assert len(seen) == 3 * len(registers)
    for index, (name, _, _, access) in enumerate(registers):
        read_failed, write_failed, changed = seen[3 * index:3 * index + 3]
        assert read_failed == (access == "write-only"), name
        if access == "read-only" and name.startswith(("UART.", "PLIC.")):
            assert not write_failed and not changed, name
        else:
            assert write_failed == (access == "read-only"), name
