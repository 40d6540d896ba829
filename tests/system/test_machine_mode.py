"""Traps, interrupts, CSRs and devices. Where QEMU's virt machine has the same, it is the judge."""

import pytest

from harness import ENGINES, TEST_FIRMWARE, assemble, qemu, run, shown

# Shows mcause, mepc relative to s0, and mtval, and then resumes at s1.
HANDLER = """
    la t0, 1f; csrw mtvec, t0; j 2f
    .balign 4
  1: csrr t0, mcause; show t0; csrr t0, mepc; sub t0, t0, s0; show t0; csrr t0, mtval; show t0
    csrw mepc, s1; mret
  2: la s1, done; la s0, 3f
  3:
"""


def like_qemu(body):
    elf = assemble(body)
    expected = qemu(elf)
    assert expected.status == 0 and expected.out
    for engine in ENGINES:
        assert run(elf, settings=[f"core.engine={engine}"]).out == expected.out


@pytest.mark.parametrize("body", [
    "ecall", "nop; .word 0xffffffff", "csrr a0, 0x7c0", "csrw mhartid, a0", "csrw cycle, a0",
    "li a0, 0x200000; lw a0, 4(a0)", "li a0, 0x200000; sb a0, 3(a0)",
])
def test_exceptions(body):
    like_qemu(f"{HANDLER} {body}\ndone:")


def test_interrupt_priority_vectors_and_status():
    like_qemu("""
        la t0, table + 1; csrw mtvec, t0
        li s0, 0x2000000; li s1, 0x2004000; li s2, 0x0c200004; li s3, 0x10000000
        li t0, 1; sw t0, 0(s0); sw zero, 0(s1); sw zero, 4(s1)
        li t1, 0x0c000028; sw t0, 0(t1); li t1, 0x0c002000; li t0, 1 << 10; sw t0, 0(t1)
        li t0, 2; sb t0, 1(s3)
        csrr t0, mip; show t0
        li t0, 8; csrw mie, t0; csrsi mstatus, 8; nop
        li t0, 0x80; csrw mie, t0; nop
        li t0, 0x800; csrw mie, t0; nop
        csrr t0, mip; show t0; csrr t0, mstatus; andi t0, t0, 0x88; show t0; j done
        .balign 64
        .option norvc
      table: .rept 3; ebreak; .endr; j software; .rept 3; ebreak; .endr; j timer
        .rept 3; ebreak; .endr; j external
      software: sw zero, 0(s0); j 1f
      timer: li t0, -1; sw t0, 4(s1); j 1f
      external: lw s4, 0(s2); lbu s5, 2(s3); sb zero, 1(s3); sw s4, 0(s2); show s4; show s5
      1: csrr t0, mcause; show t0; csrr t0, mstatus; andi t0, t0, 0x88; show t0; mret
      done:""")


def test_external_comes_before_software_and_timer():
    elf = assemble("""
        la t0, 1f; csrw mtvec, t0; li t0, 1; li t1, 0x2000000; sw t0, 0(t1)
        li t1, 0x0c000028; sw t0, 0(t1); li t1, 0x0c002000; li t0, 1 << 10; sw t0, 0(t1)
        li t1, 0x10000000; li t0, 2; sb t0, 1(t1); li t0, -1; csrw mie, t0; csrsi mstatus, 8
        exit zero
        .balign 4
      1: csrr s0, mcause; show s0; li t0, 1; sll t0, t0, s0; csrc mie, t0; mret""")
    assert shown(run(elf)) == [0x8000000b, 0x80000003, 0x80000007]


@pytest.mark.parametrize("isa, instruction", [
    ("rv32iac", "mul a0, a0, a0"), ("rv32imc", "lr.w a0, (s0)"), ("rv32ima", ".half 1, 1"),
    ("rv32imac_zbb", ".word 0x20a52533"), ("rv32imac_zba", ".word 0x60051513"),
    ("rv32imac_zba_zbb", ".word 0xa8c5957b"),
])
def test_an_instruction_outside_the_isa_traps(isa, instruction):
    elf = assemble(f"{HANDLER} {instruction}\ndone:", march="rv32ima")
    assert shown(run(elf, settings=[f"core.isa={isa}"]))[:2] == [2, 0]
    assert run(elf, settings=["core.isa=rv32imac_zba_zbb_xdot"]).out == ""


@pytest.mark.parametrize("body, isa, expected", [
    ("jalr 2(s0)", "rv32ima", [0, 0]),
    ("addi a0, s0, 2; amoadd.w a0, a0, (a0)", "rv32ima", [6, 4]),
    ("addi a0, s0, 2; lr.w a0, (a0)", "rv32ima", [4, 4]),
    ("lui a0, 0x88000; lw a0, -2(a0)", "rv32ima", [5, 4, 0x88000000]),
    ("lui a0, 0x10000; mv s0, a0; jr a0", "rv32ima", [1, 0, 0x10000000]),
])
def test_alignment_and_the_edges_of_memory(body, isa, expected):
    elf = assemble(f"{HANDLER} {body}\ndone:", march=isa)
    assert shown(run(elf, settings=[f"core.isa={isa}"]))[:len(expected)] == expected


@pytest.mark.parametrize("engine", ENGINES)
def test_the_packed_dot_products(engine):
    # cv.sdotsp.b a0, a1, a2 and cv.sdotsp.h a3, a1, a2, a hundred times.
    elf = assemble("""li a0, 5; li a3, 0; li a1, 0x80ff0203; li a2, 0x807f04fb; li s0, 100
      1: .word 0xa8c5957b, 0xa8c586fb; addi s0, s0, -1; bnez s0, 1b; show a0; show a3""")
    result = run(elf, settings=["core.isa=rv32imac_xdot", f"core.engine={engine}"])
    assert shown(result) == [5 + 100 * (-128 * -128 + -1 * 127 + 2 * 4 + 3 * -5),
                             100 * ((0x80ff - 65536) * (0x807f - 65536) + 0x203 * 0x4fb) % 2**32]


def test_counters_can_be_written_and_inhibited():
    elf = assemble("""
        li t0, 1000; csrw minstret, t0; csrr s0, minstret; csrr s1, minstret
        csrwi mcountinhibit, 5; csrw mcycle, t0; nop; csrr s2, mcycle; csrr s3, minstret
        csrwi mcountinhibit, 0; nop; csrr s4, mcycle
        li t0, -1; csrw mcycle, t0; nop; csrr s5, mcycleh
        show s0; show s1; show s2; show s3; show s4; show s5""")
    assert shown(run(elf)) == [1000, 1001, 1000, 1003, 1000 + 2 + 1, 1]


def test_dma_breaks_a_reservation():
    elf = assemble("""
        li s0, 0x80100000; li s1, 0x20002000; li t0, 4; sw t0, 16(s1); sw s0, 8(s1); sw s0, 12(s1)
        lr.w t0, (s0); sc.w s2, t0, (s0)
        lr.w t0, (s0); li t1, 1; sw t1, 0(s1); .rept 5; nop; .endr; sc.w s3, t0, (s0)
        show s2; show s3""")
    assert shown(run(elf)) == [0, 1]


def test_devices_report_misuse_and_marks_reach_the_report():
    result = run(TEST_FIRMWARE / "devices.elf", settings=["accelerator.workers=5"])
    assert result.fields().items() >= {
        "dma_from_device_fails": 1, "empty_command_fails": 1, "error_cause": 1, "workers": 5,
        "start_while_busy": 7, "write_to_read_only": 7, "byte_of_word_register": 5,
        "mark_in_the_past": 7}.items()
    assert [phase["name"] for phase in result.report["phases"]] == ["startup", "copies", "errors"]
    assert [layer["name"] for layer in result.report["layers"]] == ["mine"]
