"""The RV32I classifier, the Venus calls that it makes, and the ladder."""

import re
import resource
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest

from figures import hold
from harness import ROOT, SHARED, needs_shared, qemu, run, rvdla, write

FIRMWARE = ROOT / "build/firmware"
FILES = ["m0.bin", "m1.bin", "input.bin"]


def matrix_bytes(matrix):
    return np.concatenate([matrix.shape, matrix.ravel()]).astype("<i4").tobytes()


def random_network(seed, sizes=(9, 7, 5, 3), bits=(32, 32, 32)):
    """Writes the three files, and returns the output."""
    rng = np.random.default_rng(seed)
    inputs, hidden, outputs, columns = sizes
    m0, m1, x = matrices = [rng.integers(-2**(width - 1), 2**(width - 1), shape).astype(np.int32)
                            for width, shape in zip(bits, [(hidden, inputs), (outputs, hidden),
                                                           (inputs, columns)])]
    for name, matrix in zip(FILES, matrices):
        write(name, matrix_bytes(matrix))
    return m1 @ np.maximum(m0 @ x, 0)


def classify(*arguments, **options):
    return rvdla("run", FIRMWARE / "classify.elf", "--", *arguments, settings=["core.isa=rv32i"],
                 **options)


def link(body):
    """A main in assembly, with the classifier's functions and the Venus calls."""
    source = write("main.S", '#include "classifier/macros.inc"\n'
                             f"function main\n{body}\nend_function main\n")
    subprocess.run(["riscv64-unknown-elf-gcc", "--specs=picolibc.specs", "-march=rv32i",
                    "-misa-spec=2.2", "-mabi=ilp32", "-nostartfiles", "-I", ROOT / "firmware",
                    "-T", ROOT / "firmware/startup/link.ld", source, "-L", FIRMWARE,
                    "-Wl,--wrap=main,-u,__wrap_main,-u,_exit,--no-warn-rwx-segments",
                    "-lboard_rv32i", "-lclassifier", "-lvenus", "-lsemihost", "-o", "main.elf"],
                   check=True)
    return "main.elf"


@needs_shared
@pytest.mark.parametrize("case, label", [("case1", 2), ("case2", 48)])
def test_the_published_cases_match_byte_for_byte(case, label):
    folder = SHARED / "data/classify" / case
    result = classify(*(write(name, (folder / name).read_bytes()) for name in FILES), "out.bin")
    assert (result.status, result.out) == (0, f"{label}\n")
    assert Path("out.bin").read_bytes() == (folder / "reference.bin").read_bytes()


@pytest.mark.parametrize("seed", range(4))
def test_random_networks_match_numpy_here_and_on_qemu(seed):
    expected = random_network(seed, bits=[[32] * 3, [3] * 3][seed % 2])
    assert classify(*FILES, "out.bin").out == f"{expected.argmax()}\n"
    on_qemu = qemu(FIRMWARE / "classify.elf", "-semihosting-config",
                   ",arg=".join(["enable=on", *FILES, "qemu.bin"]))
    assert on_qemu.out == f"{expected.argmax()}\n"
    assert Path("out.bin").read_bytes() == Path("qemu.bin").read_bytes() == matrix_bytes(expected)


@pytest.mark.parametrize("contents, code, cause", [
    (np.array([20000, 20000]), 26, "does not fit"), (np.array([7000, 7000]), 26, "does not fit"),
    (np.array([65536, 65536]), 26, "does not fit"), (np.array([-1, -1, 0]), 26, "negative"),
    (None, 27, "cannot open m1.bin"), (np.array([5]), 29, "whole matrix from m1.bin"),
    (np.array([5, 7, 1, 2]), 29, "whole matrix"), (np.array([1, 2, 1, 1]), 38, "columns"),
    (np.array([0, 7]), 38, "empty")])
def test_a_bad_matrix_gets_its_exit_code_and_no_output(contents, code, cause):
    random_network(0)
    Path("m1.bin").unlink()
    if contents is not None:
        contents.astype("<i4").tofile("m1.bin")
    result = classify(*FILES, write("out.bin", "earlier"))
    assert result.status == code and cause in result.err
    assert Path("out.bin").read_text() == "earlier"


def test_the_exit_codes_of_arguments_and_output():
    def small_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (20, 20))

    random_network(0)
    assert classify(*FILES).status == classify(*FILES, "a", "b").status == 31
    assert classify(*FILES, "absent/out.bin").status == 27
    assert rvdla("run", FIRMWARE / "classify.elf", "--", *FILES, "out.bin",
                 settings=["core.engine=interpreter"], preexec_fn=small_disk).status == 30


@pytest.mark.parametrize("body, code", [
    ("li a1, 0; call relu", 36), ("li a1, -1; call argmax", 36),
    ("li a2, 0; li a3, 1; li a4, 1; call dot", 36), ("li a2, 1; li a3, 0; li a4, 1; call dot", 37),
    ("li a2, 1; li a3, 1; li a4, -1; call dot", 37),
    # A handler of its own makes closing fail, and passes on the other calls.
    *((f"""la t0, 1f; csrw mtvec, t0; lw a0, 4(a1); {arguments}; call {function}
        1: addi a0, a0, -VENUS_CLOSE; bnez a0, 2f; li a1, 99
        2: addi a0, a0, VENUS_CLOSE; j venus_trap""", 28) for function, arguments in [
            ("read_matrix", "mv a1, sp; mv a2, sp"),
            ("write_matrix", "mv a1, sp; li a2, 1; li a3, 1")])])
def test_the_exit_codes_that_only_a_caller_can_cause(body, code):
    random_network(0)
    assert run(link(body), "--", "m0.bin", status=code).err.startswith("classify: ")


def test_a_strided_dot_product():
    elf = link("""la a0, 1f; la a1, 1f + 4; li a2, 3; li a3, 3; li a4, 2; call dot
                  mv a1, a0; venus VENUS_PRINT_INTEGER; venus VENUS_EXIT
                  1: .word 1, -2, 3, -4, 5, 6, 7""")
    assert run(elf).out == str(1 * -2 + -4 * -4 + 7 * 6)


def test_the_venus_calls():
    write("log", "abc")
    elf = link("""
        .macro show; mv a1, a0; venus VENUS_PRINT_INTEGER; li a1, 32; venus VENUS_PRINT_CHARACTER
        .endm
        .macro on_file number; mv a1, s1; venus \\number; show; .endm
        mv s0, a1; li t0, 77; show
        lw a1, 4(s0); venus VENUS_ATOI; mv a1, a0; venus VENUS_PRINT_HEX
        li a1, 5; venus VENUS_SBRK; mv s2, a0; venus VENUS_SBRK; sub a0, a0, s2; show
        lw a1, 8(s0); li a2, 5; venus VENUS_OPEN; mv s1, a0
        mv a2, s2; li a3, 2; on_file VENUS_READ; on_file VENUS_EOF
        on_file VENUS_READ; on_file VENUS_EOF; mv a1, s2; venus VENUS_PRINT_STRING
        li a3, 1; li a4, 2; on_file VENUS_WRITE; on_file VENUS_FLUSH; on_file VENUS_ERROR
        on_file VENUS_CLOSE; on_file VENUS_READ; on_file VENUS_ERROR
        mv a1, t0; venus VENUS_EXIT_WITH_CODE""")
    assert run(elf, "--", "-17", "log", status=77).out == "3 0xFFFFFFEF8 2 0 1 1 cb1 0 0 0 -1 1 "
    assert Path("log").read_text() == "abccb"
    assert "in main+0x0" in run(link("sw zero, 0(zero)"), status=3).err


def climb(*arguments, settings=()):
    result = run(FIRMWARE / "ladder.elf", *arguments, "--", *FILES,
                 settings=["core.isa=rv32imac_xdot", *settings])
    rows = re.findall(r"^(\w[\w ]+?) +(\d+) +[\d.]+x +(\d+)$", result.out, re.MULTILINE)
    assert len(rows) == 5 and "the same, bit for bit" in result.out
    assert all(result.phase(name) == int(cycles) for name, cycles, _ in rows)
    return result.out, [int(row[1]) for row in rows], {int(row[2]) for row in rows}


def test_each_rung_of_the_example_is_faster_than_the_last():
    out, cycles, labels = climb("--files", ROOT / "examples/ladder")
    assert labels == {9} and all(a > 1.5 * b for a, b in zip(cycles, cycles[1:]))
    assert "Layer 1 has inputs beyond 16 bits" in out and "Layer 0" not in out


@pytest.mark.figures
def test_the_manual_has_the_ladders_cycles():
    columns = [climb("--files", ROOT / "examples/ladder", settings=[f"core.profile={profile}"])[1]
               for profile in ("ibex-small", "ibex-maxperf")]
    rungs = ["RV32I assembly", "the same with `mul`", "tuned C, ...", "packed dot product",
             "accelerator"]
    for index, rung in enumerate(rungs):
        cells = []
        for cycles in columns:
            cells += [cycles[index], f"{cycles[0] / cycles[index]:.1f}"]
        hold("docs/classifier.md", f"| {rung} |" + " {} |" * 4, *cells)


@pytest.mark.parametrize("bits, passes", [((5, 5, 5), []), ((32, 8, 8), [2, 2]),
                                          ((32, 32, 32), [3, 3])])
@pytest.mark.parametrize("settings", [[], [
    "accelerator={ workers: 3 convolvers: 5 multipliers: 2 weight_lines: 5 input_bytes: 400 }"]])
def test_the_ladder_is_exact_for_wide_values_on_any_accelerator(bits, passes, settings):
    expected = random_network(1, (71, 19, 11, 5), bits)
    out, _, labels = climb(settings=settings)
    assert labels == {expected.argmax()}
    assert list(map(int, re.findall(r"(\d) passes", out))) == passes
