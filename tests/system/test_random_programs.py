"""Random programs, encoded by the GNU assembler, give the results that they give on QEMU."""

import random

import pytest

from harness import ENGINES, assemble, qemu, run

# s0 is the data and s1 the loop counter; t3 to t6 belong to `show`. Those that compressed
# instructions can name come up more often.
REGISTERS = ("zero ra gp tp t0 t1 t2 a6 a7 s2 s3 s4 s5 s6 s7 s8 s9 s10 s11".split()
             + "a0 a1 a2 a3 a4 a5".split() * 4)
BINARY = """add sub sll slt sltu xor srl sra or and mul mulh mulhsu mulhu div divu rem remu
            sh1add sh2add sh3add andn orn xnor max maxu min minu rol ror""".split()
UNARY = "mv clz ctz cpop sext.b sext.h zext.h orc.b rev8".split()
ATOMIC = "swap add xor and or min max minu maxu".split()
SPECIAL = [0, 1, -1, 2, 31, 32, 0x7fffffff, -0x80000000, 0x8000, 0xff00ff]


def instruction(rng):
    rd, rs1, rs2 = (rng.choice(REGISTERS) for _ in range(3))
    if rng.random() < 0.4:
        rs1 = rd
    small = rng.choice([rng.randint(-32, 31), rng.randint(-2048, 2047)])
    place = rng.choice([f"{rng.randrange(256)}(s0)", f"{4 * rng.randrange(32)}(s0)",
                        f"{4 * rng.randrange(64)}(sp)"])
    skipped = f"{rng.choice(BINARY)} {rd}, {rs1}, {rs2}"
    return rng.choice([
        skipped, skipped, skipped,
        f"{rng.choice(UNARY)} {rd}, {rs1}",
        f"{rng.choice('addi slti sltiu xori ori andi'.split())} {rd}, {rs1}, {small}",
        f"{rng.choice('slli srli srai rori'.split())} {rd}, {rs1}, {rng.randrange(32)}",
        f"li {rd}, {rng.choice(SPECIAL + [small, small << 12, rng.getrandbits(32)])}",
        f"auipc {rd}, {rng.getrandbits(20)}",
        f"addi {rd}, sp, {4 * rng.randrange(256)}",
        f"addi sp, sp, {16 * (small % 32)}; add {rd}, {rs1}, sp; addi sp, sp, {-16 * (small % 32)}",
        f"{rng.choice('lb lh lw lw lbu lhu'.split())} {rd}, {place}",
        f"{rng.choice('sb sh sw sw'.split())} {rs2}, {place}",
        f"amo{rng.choice(ATOMIC)}.w {rd}, {rs2}, (s0)",
        f"{rng.choice('beq bne blt bge bltu bgeu'.split())} {rs2}, {rs1}, 1f; {skipped}; 1:",
        f"{rng.choice(['beqz', 'bnez'])} {rs1}, 1f; {f'{skipped};' * rng.randrange(20)} 1:",
        f"jal {rd}, 1f; {'nop;' * rng.randrange(200)} 1:",
        f"jal 2f; j 1f; 2: add {rs2 if rs2 != 'ra' else 'a0'}, {rs1}, ra; ret; 1:",
    ])


@pytest.mark.parametrize("seed", range(25))
def test_results_match_qemu(seed):
    rng = random.Random(seed)
    registers = sorted(set(REGISTERS))
    # Each value goes into a digest in t3, so that one that is soon overwritten still counts.
    digest = "; rori t3, t3, 7; add t3, t3, {}"
    lines = ["li s0, 0x80100000; mv sp, s0; li s1, 200; li t3, 0",
             *(f"li {name}, {rng.getrandbits(32)}" for name in registers),
             "again:",
             *(instruction(rng) + digest.format(rng.choice(REGISTERS)) * (rng.random() < 0.5)
               for _ in range(300)),
             "addi s1, s1, -1; beqz s1, 1f; j again; 1: show t3",
             *(f"show {name}" for name in registers),
             *(f"lw a0, {4 * word}(s0); show a0" for word in range(66))]
    elf = assemble("\n".join(lines))
    expected = qemu(elf).out
    assert len(expected.split()) == 1 + len(registers) + 66
    for engine in ENGINES:
        result = run(elf, settings=["core.isa=rv32imac_zba_zbb", f"core.engine={engine}"])
        assert result.out == expected, engine
