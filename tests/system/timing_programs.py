"""Seeded programs that are dense in what a pipeline finds hard: hazards, straddled words, traps,
interrupts and sleeps. Each prints its cycles, and a digest of where its interrupts came.

tests/workloads/random_cycles.csv has what they printed on the RTL of Ibex and of CV32E40P, so a
change here needs new measurements.
"""

import random

REGISTERS = ["a0", "a1", "a2", "a3", "t1"]
TURNS = 40

# The handlers keep to t0 and s2 to s6. The timer's sets it again, for 50 to 305 cycles later.
FRAME = """
    li s0, 0x80100000; li s1, {turns}; li s2, 0x2004000; li s3, 0x200bff8; li s4, 0; li s5, {seed}
    li s7, 0x2000000; li s8, 1; li a0, 1; li a1, -77; li a2, 0x12345; li a3, 0x7654321; li t1, 9
    la t0, vectors + 1; csrw mtvec, t0; csrw mcountinhibit, zero
    lw t0, 0(s3); addi t0, t0, 300; sw t0, 0(s2); sw zero, 4(s2)
    li t0, {interrupts}; csrw mie, t0; csrsi mstatus, 8
    csrr s9, mcycle
  turn:
    {body}
    addi s1, s1, -1; beqz s1, 1f; j turn
  1: csrr s10, mcycle; csrci mstatus, 8
    sub s10, s10, s9; show s10; show s4; exit zero

    .balign 256
  vectors:
    .option push; .option norvc
    j exception; nop; nop; j software; nop; nop; nop; j timer
    .option pop
  exception:
    csrr t0, mepc; addi t0, t0, 4; csrw mepc, t0; mret
  timer:
    slli t0, s5, 2; add s5, s5, t0; addi s5, s5, 37; andi s6, s5, 255
    lw t0, 0(s3); add t0, t0, s6; addi t0, t0, 50; sw t0, 0(s2); j digest
  software:
    sw zero, 0(s7)
  digest:
    slli t0, s4, 5; add s4, s4, t0; csrr t0, mepc; add s4, s4, t0; mret
"""


def statement(rng, with_traps, with_interrupts):
    def pick(*choices):
        return choices[int(rng.random() * len(choices))]

    rd, a, b = (pick(*REGISTERS) for _ in range(3))
    offset = pick(*[0, 4, 8, 12] * 3, 1, 2, 3)
    simple = pick(f"add {rd}, {a}, {b}", f"addi {rd}, {rd}, 5", f"xor {rd}, {rd}, {b}",
                  f"lw {rd}, {offset}(s0)", f"slli {rd}, {a}, 3", f"lui {rd}, 0x12345")
    choices = [simple] * 8 + [
        f"{pick('lw', 'lh', 'lbu')} {rd}, {offset}(s0)",
        f"{pick('sw', 'sh', 'sb')} {a}, {offset}(s0)",
        f"{pick('mul', 'mul', 'mulh', 'mulhu')} {rd}, {a}, {b}",
        f"srai {b}, {b}, {pick(0, 0, 9, 20, 31)}; {pick('div', 'divu', 'rem')} {rd}, {a}, {b}",
        f"{pick('blt', 'bgeu', 'bne')} {a}, {b}, 1f; {simple}; 1:",
        f"{pick('beqz', 'bnez')} {a}, 1f; {simple}; addi {rd}, {rd}, 1; 1:",
        f"jal {pick('zero', 'ra')}, 1f; {pick('', 'nop')}; 1:",
        f"la ra, 1f; {pick('', simple)}; {pick('jr', 'jalr')} ra; 1:",
        f"la ra, 1f; sw ra, 32(s0); lw ra, 32(s0); {pick('', simple)}; jr ra; 1:"]
    if with_traps:
        choices += [pick("ecall", ".4byte 0xffffffff", "fence", "fence.i", "csrr zero, 0x5ff"),
                    pick(f"csrrw {rd}, mscratch, {a}", "csrr zero, mcause", f"csrw mtval, {a}",
                         "csrs mie, zero", f"csrci mstatus, 8; {simple}; csrsi mstatus, 8")]
    if with_interrupts:
        choices += [pick("sw s8, 0(s7)", "wfi", "csrci mstatus, 8; wfi; csrsi mstatus, 8", simple)]
    return pick(*choices)


def has_interrupts(seed):
    return seed % 3 == 2


def timing_program(seed):
    """The assembly and its -march. Of each three seeds, two have traps, and one interrupts too."""
    rng = random.Random(seed)
    with_traps, with_interrupts = seed % 3 != 0, has_interrupts(seed)
    body = "\n".join(statement(rng, with_traps, with_interrupts) for _ in range(150))
    source = FRAME.format(turns=TURNS, seed=seed, body=body,
                          interrupts=0x88 if with_interrupts else 0)
    return source, "rv32im" if seed % 4 == 3 else "rv32imc"


def timing_settings(core, fetch_waits, data_waits):
    return [f"core.profile={core}", f"ram.fetch_wait_states={fetch_waits}",
            f"ram.data_wait_states={data_waits}", f"bus.device_wait_states={data_waits}",
            "clock_hz=100000000", "timer_hz=100000000"]
