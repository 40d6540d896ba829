"""How `rvdla run` loads a program, serves it, and ends."""

import os
import subprocess
from pathlib import Path

import pytest

from harness import ENGINES, TEST_FIRMWARE, assemble, qemu, refused, run, rvdla, write

SEMIHOSTED = TEST_FIRMWARE / "semihosted.elf"


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("body, status", [
    ("li a0, 42; exit a0", 42),
    ("li a0, 256; exit a0", 255),
    ("li t0, 0x100000; li t1, 0x5555; sw t1, 0(t0); ebreak", 0),
    # The loop is hot, so the last store is made by translated code.
    ("""la t0, tohost; li a0, 100
        1: addi a0, a0, -1; seqz t1, a0; neg t1, t1; andi t1, t1, 15; sw t1, 0(t0); j 1b
        .data; tohost: .dword 0; .text""", 7),
])
def test_the_exit_code_is_the_firmwares(body, status, engine):
    result = run(assemble(body), status=status, settings=[f"core.engine={engine}"])
    assert result.report["ending"] == "exit"
    assert result.report["phases"] == [{"name": "run", "cycles": result.report["cycles"]}]


def test_segments_go_to_their_load_addresses():
    assemble("li t0, 0xa0000100; lw a0, 0(t0); exit a0; .data; .word 77; .text")
    subprocess.run(["riscv64-unknown-elf-objcopy", "--change-section-lma", ".data=0xa0000100",
                    "program.elf"], check=True)
    run("program.elf", status=77)


def test_code_far_from_the_entry_point_runs():
    run(assemble("""li t0, 0x84000000; li t1, 0x02100513; sw t1, 0(t0); li t1, 0x8067; sw t1, 4(t0)
                    fence.i; li s0, 100; 1: jalr t0; addi s0, s0, -1; bnez s0, 1b; exit a0"""),
        status=33)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("body, ending, words", [
    (".word 0xffffffff", "fault",
     ["illegal instruction 0xffffffff at pc 0x80000008 in culprit+0x4", "no trap handler"]),
    ("sw zero, 8(zero)", "fault",
     ["store access fault on address 0x00000008 at pc 0x80000008 in culprit+0x4"]),
    ("jalr zero", "fault", ["instruction access fault at pc 0x00000000", "ra is in culprit+0x8"]),
    ("la t0, 1f; csrw mtvec, t0; ecall; 1: .word 0", "fault",
     ["environment call at pc 0x80000014 in culprit+0x10", "cannot start: illegal instruction"]),
    ("li t0, 0x80; csrw mie, t0; csrsi mstatus, 8", "fault", ["timer interrupt at pc 0x80000014"]),
    ("wfi", "deadlock", ["wfi at pc 0x80000008 in culprit+0x4", "nothing left to wake it"]),
    ("li t0, 0x2004000; li t1, -1; sw t1, 0(t0); sw t1, 4(t0); li t0, 0x80; csrw mie, t0; wfi",
     "deadlock", ["in culprit+", "mie 0x80"]),
    ("li t0, 0x2004000; li t1, 500; sw t1, 0(t0); wfi", "deadlock", ["in culprit+", "mie 0x0"]),
    ("j .", "cycle_limit", ["--max-cycles", "in culprit+0x4"]),
    ("li t0, 0x2004000; sw t0, 0(t0); li t0, 0x80; csrw mie, t0; wfi", "cycle_limit",
     ["cycle 1000000:"]),
    ("li t0, 0x10000005; 1: lb t1, 0(t0); j 1b", "cycle_limit", ["in culprit+"]),
    ("li t0, 0x100000; li t1, 0x7777; sw t1, 0(t0)", "reset", ["reset"]),
    ("la t0, tohost; sw t0, 0(t0); .data; tohost: .dword 0; .text", "htif_request", ["tohost"]),
])
def test_a_run_that_goes_wrong_says_where_and_why(body, ending, words, engine):
    elf = assemble(f"nop; culprit: nop; {body}", march="rv32im")
    result = run(elf, "--max-cycles", 1_000_000, status=3, settings=[f"core.engine={engine}"])
    assert result.report["ending"] == ending
    for expected in words:
        assert expected in result.err


def test_files_that_are_no_firmware_are_named():
    good = assemble("").read_bytes()
    assert "No such file" in refused("run", "absent.elf")
    assert "not an ELF file" in refused("run", "program.S")
    assert "not for RISC-V" in refused("run", "/bin/sh")
    assert "64-bit" in refused("run", write("wide.elf", good[:4] + b"\2" + good[5:]))
    assert "truncated" in refused("run", write("short.elf", good[:4100]))
    assert "0x10000 is outside memory" in refused("run", assemble("", text=0x10000))


def test_semihosting_gives_arguments_console_and_exit_code():
    assert run(SEMIHOSTED, "--", "one", "--two").out == "1: one\n2: --two\n"
    assert run(SEMIHOSTED, "--", "shout", input="hello\n").out == "HELLO"
    run(SEMIHOSTED, "--", "exit", "93", status=93)
    assert "never asked for its arguments" in run(assemble(""), "--", "lost").err


@pytest.mark.parametrize("clock_hz, milliseconds", [(100_000_000, 50), (12_000_000, 416)])
def test_semihostings_clocks_show_simulated_time(clock_hz, milliseconds):
    fields = run(SEMIHOSTED, "--", "clock", settings=[f"clock_hz={clock_hz}"]).fields()
    # Starting up takes a little of the time.
    assert set(fields) == {"clock", "elapsed"}
    assert all(0.98 * milliseconds <= value <= milliseconds for value in fields.values())


def test_semihostings_features_can_only_be_read():
    expected = qemu(SEMIHOSTED, "-semihosting-config", "enable=on,arg=features")
    assert "1: 1 2 SHFB\n2: error 13\n" in expected.out + expected.err
    assert run(SEMIHOSTED, "--", "features").out == expected.out + expected.err


def test_semihosting_reads_and_writes_files():
    contents = bytes(range(256)) * 9
    Path("data").mkdir()
    write("data/in", contents)
    assert run(SEMIHOSTED, "--", "copy", "data/in", "data/../out").out == "2304 bytes\n"
    run(SEMIHOSTED, "--", "copy", Path("out").resolve(), "again")
    run(SEMIHOSTED, "--files", "data", "--", "copy", "in", "there")
    assert Path("again").read_bytes() == Path("data/there").read_bytes() == contents
    run(SEMIHOSTED, "--", "remove", "out")
    run(SEMIHOSTED, "--", "copy", "out", "never", status=10)


def test_semihosting_stays_inside_its_folder():
    for folder in ("box", "box2"):
        Path(folder).mkdir()
    write("box/in", "inside")
    secret = write("box2/secret", "outside").resolve()
    os.symlink(secret, "box/link")
    os.symlink(secret.parent, "box/door")
    os.symlink(secret.parent / "new", "box/dangling")

    for name in ("../box2/secret", secret, "link", "door/secret", "door/../box2/secret"):
        result = run(SEMIHOSTED, "--files", "box", "--", "copy", name, "out", status=10)
        assert "was refused" in result.err
        run(SEMIHOSTED, "--files", "box", "--", "copy", "in", name, status=11)
    for name in ("dangling", "door/new", "../new"):
        run(SEMIHOSTED, "--files", "box", "--", "copy", "in", name, status=11)
    for name in ("../box2/secret", "door/secret"):
        run(SEMIHOSTED, "--files", "box", "--", "remove", name, status=12)
    assert secret.read_text() == "outside"
    assert os.listdir("box2") == ["secret"] and not Path("new").exists()


def test_semihosting_survives_any_arguments():
    # Every operation but the exits, with blocks that point nowhere or claim huge lengths.
    elf = assemble("""
        li s0, 0x40
      1: li t0, 0x18; beq s0, t0, 3f; li t0, 0x20; beq s0, t0, 3f; la s1, cases
      2: mv a0, s0; lw a1, 0(s1); slli zero, zero, 31; ebreak; srai zero, zero, 7
        addi s1, s1, 4; bnez a1, 2b
      3: addi s0, s0, -1; bgez s0, 1b
        .data
      cases: .word 0x87fffffe, 0xfffffffc, huge, wild, 0
      huge: .word 1, 0x80000000, -1, -1
      wild: .word 0x10000000, 0x10000000, 16, 16
        .text""", march="rv32im")
    assert "outside memory" in run(elf, stdin=subprocess.DEVNULL).err


@pytest.mark.parametrize("seed", range(1, 9))
def test_random_use_of_every_device_never_harms_the_simulator(seed):
    # Stores small numbers, addresses and noise to random registers. A trap starts the next turn.
    elf = assemble(f"""
        li s0, {seed}; la t0, 1f; csrw mtvec, t0
        .balign 4
      1: li t0, 1664525; mul s0, s0, t0; addi s0, s0, 1013; srli t1, s0, 29; slli t1, t1, 2
        la t2, devices; add t2, t2, t1; lw t2, 0(t2); srli t3, s0, 22; andi t3, t3, 0x3c
        add t2, t2, t3; srli t4, s0, 18; andi t4, t4, 3; srli t5, s0, 9; andi t5, t5, 0xff
        beqz t4, 2f; addi t4, t4, -1; srli t5, t5, 6; beqz t4, 2f; addi t4, t4, -1
        li t5, 0x87ff0000; beqz t4, 2f; mv t5, s0
      2: sw t5, 0(t2); lw t5, 0(t2); j 1b
      devices: .word 0x2004000, 0x200bfe0, 0xc200000, 0x20000000, 0x20001000, 0x20002000
        .word 0x20100000, 0x87ff0000""", march="rv32im")
    results = [run(elf, "--max-cycles", 2_000_000, status=3, settings=[f"core.engine={engine}"])
               for engine in ENGINES]
    assert results[0].observed() == results[1].observed()
    assert results[0].report["instructions"] > 10_000


@pytest.mark.parametrize("options", [[], ["--check"], ["--rtl", "core"]], ids=str)
def test_arguments_may_hold_spaces_or_be_empty(options):
    arguments = ["two words", "", " a_b  ", "plain", '"é" x']
    result = rvdla("run", SEMIHOSTED, *options, "--", *arguments)
    assert result.out == "".join(f"{i}: {each}\n" for i, each in enumerate(arguments, 1))
    assert "warning" not in result.err


def test_a_program_that_asks_for_its_line_itself_gets_quotes():
    result = run(TEST_FIRMWARE / "listener.elf", "--", "4 0 0", status=3)
    assert 'the argument "4 0 0" comes in quotes' in result.err
