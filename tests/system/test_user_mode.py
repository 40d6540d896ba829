"""User mode and the PMP. QEMU's virt machine is the judge."""

import random

import pytest

from harness import ENGINES, assemble, qemu, refused, run, shown

IN_FLASH = 0xa0000000
# Shows mcause, mepc relative to s0, mtval and the mode that it came from, and resumes at s1.
HANDLER = """
    la t0, 1f; csrw mtvec, t0; j 2f
    .balign 4
  1: csrr t0, mcause; show t0; csrr t0, mepc; sub t0, t0, s0; show t0; csrr t0, mtval; show t0
    csrr t0, mstatus; li t1, 0x21888; and t0, t0, t1; show t0; jr s1
  2: la s1, done
"""
ALLOW_ALL = "li t0, -1; csrw pmpaddr15, t0; li t0, 0x1f000000; csrw pmpcfg3, t0;"
TO_USER = "li t0, 0x1800; csrc mstatus, t0; la s0, 3f; csrw mepc, s0; mret; 3:"


def on_both_engines(elf, settings=()):
    first, second = (run(elf, settings=[f"core.engine={engine}", *settings]) for engine in ENGINES)
    assert first.observed() == second.observed()
    return first


def like_qemu(body):
    elf = assemble(body)
    expected = qemu(elf)
    assert expected.status == 0 and expected.out
    result = on_both_engines(elf)
    assert (result.out, result.err) == (expected.out, "")
    return result


@pytest.mark.parametrize("setup, body", [
    ("", "ecall"), ("", "mret"), ("", "csrr a0, mstatus"), ("", "csrw pmpcfg0, zero"),
    ("", "rdcycle a0"),
    ("li t0, 1 << 21; csrs mstatus, t0;", "wfi"),
    # With mstatus.MIE clear, an interrupt waits for user mode.
    ("li t0, 0x2000000; li t1, 1; sw t1, 0(t0); csrwi mie, 8;", "nop"),
    # Entering the handler's address from user mode is no double fault.
    ("csrr a0, mtvec;", "jr a0")])
def test_what_user_mode_may_not_do(setup, body):
    like_qemu(f"{HANDLER} {ALLOW_ALL} {setup} {TO_USER} {body}; ecall\ndone:")


# QEMU's core has a supervisor mode too, whose own register would have to allow these.
def test_mcounteren_opens_single_counters():
    elf = assemble(f"""{HANDLER} {ALLOW_ALL} csrwi mcounteren, 1
        {TO_USER} rdcycle a0; rdinstret a0
      done:""")
    assert shown(on_both_engines(elf))[:2] == [2, 4]


# Entry 0 covers the words from `data` to `data + 8`, with these rights.
@pytest.mark.parametrize("rights, body", [
    (0, "lw a1, 0(a0)"), (1, "lw a1, 4(a0); sb a1, 7(a0)"), (3, "sw a1, 4(a0); jr a0"),
    (0, "lw a1, 8(a0); lw a1, -4(a0); lhu a1, 6(a0)"), (1, "amoadd.w a1, a1, (a0)"),
    (0, "lr.w a1, (a0)"), (4, "jr a0")])
def test_each_right(rights, body):
    like_qemu(f"""{HANDLER} {ALLOW_ALL}
        la a0, data; srli t0, a0, 2; csrw pmpaddr0, t0; csrwi pmpcfg0, {0x18 | rights}
        {TO_USER} {body}; ecall
        .balign 4096; .skip 4096
      data: ecall; .balign 4096
      done:""")


def test_a_locked_entry_binds_machine_mode_and_cannot_be_changed():
    like_qemu(f"""{HANDLER}
        li a0, 0x80100000; srli t0, a0, 2; csrw pmpaddr0, t0; addi t0, t0, 4; csrw pmpaddr1, t0
        li t0, 0x8900; csrw pmpcfg0, t0
        csrw pmpcfg0, zero; csrw pmpaddr0, zero; csrw pmpaddr1, zero
        csrr t0, pmpcfg0; show t0; csrr t0, pmpaddr0; show t0; csrr t0, pmpaddr1; show t0
        la s0, 3f
      3: sw zero, 16(a0); lw t0, 12(a0); sw zero, 12(a0)
      done:""")


def test_mprv_gives_loads_the_rights_of_user_mode():
    result = on_both_engines(assemble(f"""{HANDLER}
        csrw pmpcfg0, zero; li a0, 0x80100000; lw t0, 0(a0); la s0, 3f
        li t0, 0x1800; csrc mstatus, t0; li t0, 1 << 17; csrs mstatus, t0
      3: lw t0, 0(a0)
      done:"""))
    assert shown(result) == [5, 0, 0x80100000, 0x21800]


@pytest.mark.parametrize("access, cause", [("lw a1, 2(a0)", 5), ("sw a1, 2(a0)", 7)])
def test_an_access_that_crosses_into_a_forbidden_word(access, cause):
    result = on_both_engines(assemble(f"""{HANDLER} {ALLOW_ALL}
        li a0, 0x80100000; li t0, 0x80100004 >> 2; csrw pmpaddr0, t0; csrwi pmpcfg0, 0x10
        {TO_USER} {access}; ecall
      done:"""))
    assert shown(result)[:3] == [cause, 0, 0x80100004]


def test_an_instruction_whose_second_half_is_forbidden():
    result = on_both_engines(assemble(f"""{HANDLER} {ALLOW_ALL}
        la t0, 4f + 2; srli t0, t0, 2; csrw pmpaddr0, t0; csrwi pmpcfg0, 0x13
        {TO_USER} j 4f
        .balign 4; .half 1
      4: .word 0x00000013; ecall
      done: la t0, 4b; sub t1, t0, s0; show t1; show t0"""))
    cause, place, value, _, offset, address = shown(result)
    assert (cause, place, value) == (1, offset, address + 2)


def random_entries(rng, base):
    """Fourteen entries within the 256 bytes at `base`: their pmpaddr and pmpcfg."""
    entries = []
    for _ in range(14):
        matching = rng.choice([0, 0, 1, 2, 3]) if entries else 0
        word = (base >> 2) + rng.randrange(64)
        if matching == 1:
            word = max(word, entries[-1][0] + 1)
        if matching == 3:
            word = word & ~7 | rng.choice([0, 1, 3])
        entries.append((word, matching << 3 | rng.choice([0, 1, 3])))
    return entries


def walk_under_protection(rng, base):
    """Hot loops in user mode that load and store each word, under three sets of entries in turn.

    The handler skips what faults, and keeps a digest of that.
    """
    text = f"""
        la t0, handler; csrw mtvec, t0; li s2, 0; li s3, 0; li s4, 3; {ALLOW_ALL}
      again:"""
    for _ in range(3):
        entries = random_entries(rng, base)
        configs = [config for _, config in entries] + [0, 0x1f]
        text += "".join(f"li t0, {word}; csrw pmpaddr{i}, t0\n"
                        for i, (word, _) in enumerate(entries))
        text += "".join(
            f"li t0, {int.from_bytes(configs[4 * i:4 * i + 4], 'little')}; csrw pmpcfg{i}, t0\n"
            for i in range(4))
        text += "jal s1, to_user\n"
    return text + f"""
        addi s4, s4, -1; bnez s4, again
        show s2; show s3; j done
      to_user: {TO_USER} li a2, 20
      4: li a0, {base}; addi a1, a0, 256
      5: .option push; .option norvc; lw a3, 0(a0); sb a2, 1(a0); .option pop
        add s3, s3, a3; addi a0, a0, 4; bne a0, a1, 5b
        addi a2, a2, -1; bnez a2, 4b
        ecall
        .balign 4
      handler: csrr t0, mcause; li t1, 8; bne t0, t1, 6f; jr s1
      6: slli t1, s2, 5; add s2, s2, t1; add s2, s2, t0; csrr t0, mtval; add s2, s2, t0
        csrr t0, mepc; addi t0, t0, 4; csrw mepc, t0; mret
      done:"""


@pytest.mark.parametrize("seed", range(6))
def test_translated_code_keeps_to_random_entries(seed):
    result = like_qemu(walk_under_protection(random.Random(seed), 0x80100000))
    assert shown(result)[0] != 0
    assert result.report["core"]["translated_instructions"] > 0


@pytest.mark.parametrize("settings", [
    ["core.profile=cv32e40p", "ram.wait_states=1"], ["core.instruction_cache.bytes=1024"]])
def test_the_engines_agree_with_code_and_data_in_external_memory(settings):
    elf = assemble(walk_under_protection(random.Random(7), 0xa0100000), text=IN_FLASH)
    assert shown(on_both_engines(elf, settings))[0] != 0


def test_code_that_machine_mode_has_made_hot_is_still_forbidden():
    result = on_both_engines(assemble(f"""{HANDLER} {ALLOW_ALL}
        la t0, secret; srli t0, t0, 2; csrw pmpaddr0, t0; csrwi pmpcfg0, 0x13
        li a1, 0; jal s2, calls; {TO_USER} jal s2, calls; ecall
      calls: li a0, 200
      4: jal secret; addi a0, a0, -1; bnez a0, 4b; jr s2
        .balign 4
      secret: addi a1, a1, 1; ret
      done: show a1"""))
    assert (shown(result)[0], shown(result)[-1]) == (1, 200)


def test_firmware_that_knows_no_pmp_stays_in_machine_mode():
    elf = assemble(f"{HANDLER} {TO_USER} ecall\ndone:")
    result = run(elf)
    assert shown(result)[0] == 11 and "stayed in machine mode" in result.err
    assert shown(run(elf, settings=["core.user_mode=always"]))[0] == 1
    result = run(elf, settings=["core.user_mode=never"])
    assert shown(result)[0] == 11 and result.err == ""


def test_the_rtl_core_says_that_it_has_neither():
    elf = assemble(f"{HANDLER} {ALLOW_ALL} {TO_USER} ecall\ndone:", march="rv32imac")
    assert "has no PMP" in run(elf, "--rtl", "core").err
    assert "user mode" in refused("run", elf, "--rtl", "core", settings=["core.user_mode=always"])
