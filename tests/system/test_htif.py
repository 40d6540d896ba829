"""tohost and fromhost, written in each way that programs for Spike write them."""

import subprocess

import pytest

from harness import assemble, run, shown

VARIABLES = """
    .data; .balign 64
    .globl tohost, fromhost
  tohost: .dword 0; .size tohost, 8
  fromhost: .dword 0; .size fromhost, 8
    .text
"""
CORES = [([], []), ([], ["core.engine=interpreter", "quantum_cycles=3"]), (["--rtl", "core"], [])]
ORDERS = {
    "low first": "sw a0, 0(s0); sw a1, 4(s0)",
    "high first": "sw a1, 4(s0); sw a0, 0(s0)",
    "far apart": "sw a0, 0(s0); li t0, 200; 8: addi t0, t0, -1; bnez t0, 8b; sw a1, 4(s0)",
    "by halves": "sh a0, 0(s0); sh zero, 2(s0); sh a1, 4(s0); srli t0, a1, 16; sh t0, 6(s0)",
}


def program(body):
    return assemble(f"la s0, tohost; la s1, fromhost\n{body}\n{VARIABLES}", march="rv32im")


def printing(text, order):
    """Waits for tohost to be taken and for the answer, as the proxy kernel does."""
    return "".join(f"""li a0, {ord(letter)}; li a1, 0x01010000; {ORDERS[order]}
        1: lw t0, 0(s0); lw t1, 4(s0); or t0, t0, t1; bnez t0, 1b
        1: lw t0, 4(s1); beqz t0, 1b; sw zero, 0(s1); sw zero, 4(s1)
        """ for letter in text)


@pytest.mark.parametrize("order", ORDERS)
def test_the_console_and_the_exit(order):
    elf = program(f"{printing('ab' + chr(0) + 'c', order)} li a0, 11; li a1, 0; {ORDERS[order]}")
    results = [run(elf, *flags, status=5, settings=settings) for flags, settings in CORES]
    assert [result.out for result in results] == ["ab\0c"] * len(CORES)
    assert len({result.report["cycles"] for result in results}) == 1


def test_the_answers_are_qemus():
    # Exits with a digest of both words of fromhost.
    elf = program("""li a0, 'a'; li a1, 0x01010000; sw a0, 0(s0); sw a1, 4(s0)
        lw a0, 0(s1); lw a1, 4(s1); add a0, a0, a1; li t0, 251; remu a0, a0, t0
        slli a0, a0, 1; ori a0, a0, 1; sw a0, 0(s0); sw zero, 4(s0); j .""")
    spike = subprocess.run(["qemu-system-riscv32", "-M", "spike", "-bios", elf, "-nographic"],
                           capture_output=True, text=True, stdin=subprocess.DEVNULL, timeout=60)
    assert spike.returncode == (0x01010000 + 0x161) % 251
    assert run(elf, status=spike.returncode).out == spike.stdout == "a"


@pytest.mark.parametrize("rest", [
    "j .", "1: nop; j 1b", "1: sw a0, 0(s0); j 1b", "wfi", ".word 0", "li t0, 9; exit t0",
    "1: addi t0, t0, 1; j 1b"])
def test_an_exit_of_one_word_ends_the_run(rest):
    elf = program(f"li a0, 7; sw a0, 0(s0); {rest}")
    for flags, settings in CORES:
        result = run(elf, *flags, "--max-cycles", 10_000, status=3, settings=settings)
        assert result.report["ending"] == "exit"
        assert result.report["cycles"] < (3000 if "addi" in rest else 25)


def test_a_tohost_of_32_bits_has_no_high_word():
    elf = assemble("""la s0, tohost; li a0, 9; sw a0, 4(s0); sw a0, 0(s0); ebreak
                      .data; tohost: .word 0; .size tohost, 4; .word 0; .text""")
    run(elf, status=4)


def test_an_interrupt_may_come_between_the_words():
    elf = program("""la t0, 2f; csrw mtvec, t0; li t0, 0x80; csrw mie, t0
        li a0, 'a'; li a1, 0x01010000; sw a0, 0(s0); csrsi mstatus, 8; sw a1, 4(s0); exit zero
        2: li t0, 5000; 1: addi t0, t0, -1; bnez t0, 1b; csrw mie, zero; mret""")
    assert run(elf).out == "a"


def test_the_console_reads_standard_input():
    read = "sw zero, 0(s1); li a1, 0x01000000; sw zero, 0(s0); sw a1, 4(s0); lw a0, 0(s1); show a0;"
    assert shown(run(program(read * 3), input="hi")) == [0x168, 0x169, 0]


def test_the_system_calls_of_riscv_tests_benchmarks():
    elf = program("""la a0, write; sw a0, 0(s0); sw zero, 4(s0); 1: lw t0, 0(s1); beqz t0, 1b
        lw a0, 0(a0); show a0; la a0, leave; sw a0, 0(s0); sw zero, 4(s0); j .
        .data; write: .word 64, 0, 1, 0, text, 0, 3, 0; leave: .dword 93, 6, 0, 0
        text: .ascii "hi "; .text""")
    assert run(elf, status=6).out == "hi 00000003\n"


def test_another_device_is_no_exit():
    result = run(program("li a0, 97; li a1, 0x02010000; sw a0, 0(s0); sw a1, 4(s0)"), status=3)
    assert result.report["ending"] == "htif_request" and "0x201000000000061" in result.err
