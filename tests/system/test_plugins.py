"""Users' own devices, instructions and cores, as docs/plugins.md describes them."""

import csv
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from figures import hold
from harness import (BOOT, BUILD, ENGINES, NET, ROOT, assemble, crosscheck, infer, run, rvdla,
                     shown, write)

DEVICES = ROOT / "tests/devices"
COPIER = f"""plugin {{
  name: "copier" address: 0x30000000 timeout_cycles: 500
  model {{ library: "{BUILD}/tests/libcopier_plugin.so" }}
  verilog {{ top: "axi_copier" file: "{DEVICES}/axi_copier.sv" }}
}}"""
WORD = f"""plugin {{
  name: "word" address: 0x30000000 setting {{ name: "First" value: "7" }}
  verilog {{ top: "obi_word" file: "{DEVICES}/obi_word.sv" }}
}}"""
VERILOG = ["--rtl", "plugins"]


def platform(text):
    return ["--platform", write("platform.txtpb", text)]


def error_of(*arguments, status, **options):
    result = rvdla(*arguments, **options)
    errors = re.findall(r"(?s)rvdla: error: (.*)\n", result.err)
    assert result.status == status and len(errors) == 1 and "\n" not in errors[0], result.err
    return errors[0]


def new_project(kind, installed, tmp_path_factory):
    """Its folder, and what its script has printed."""
    folder = tmp_path_factory.mktemp(kind) / "project"
    assert rvdla("new", kind, folder, program=installed / "bin/rvdla").status == 0
    done = subprocess.run([folder / "run"], text=True, capture_output=True,
                          env=dict(os.environ, PATH=f"{installed / 'bin'}:{os.environ['PATH']}"))
    assert done.returncode == 0 and "bit for bit" in done.stdout, done.stdout + done.stderr
    return folder, done.stdout


@pytest.fixture(scope="module")
def accelerator(installed, tmp_path_factory):
    return new_project("accelerator", installed, tmp_path_factory)


@pytest.fixture(scope="module")
def instruction(installed, tmp_path_factory):
    return new_project("instruction", installed, tmp_path_factory)


@pytest.fixture(scope="module")
def core(installed, tmp_path_factory):
    return new_project("core", installed, tmp_path_factory)


def platform_of(project):
    return ["--platform", project[0] / "platform.txtpb"]


def numbers(pattern, text):
    return [int(number) for number in re.search(pattern, text).groups()]


@pytest.mark.figures
def test_the_accelerator_is_faster_than_the_core_and_slows_our_dma(accelerator):
    printed = accelerator[1]
    on_core, model, verilog = numbers(r"core=(\d+) model=(\d+) verilog=(\d+)", printed)
    assert model == verilog and 3 * model < on_core
    copies = re.findall(r"quantum \d+: alone=(\d+) beside=(\d+)", printed)
    alone, beside = map(int, copies[0])
    assert len(copies) == 3 and len(set(copies)) == 1 and beside > 1.2 * alone
    hold("docs/plugins.md", "pooling layers take {} cycles on the core and {} on the unit",
         on_core, model)
    hold("docs/plugins.md", "takes {} cycles alone and {} beside it", alone, beside)


def test_contention_is_the_same_for_any_engine_and_for_the_verilog(accelerator):
    elf = accelerator[0] / "build/firmware/contention.elf"
    runs = [run(elf, *platform_of(accelerator), *more, settings=[f"core.engine={engine}"])
            for engine in ENGINES for more in ([], VERILOG)]
    assert len({(each.out, each.report["cycles"]) for each in runs}) == 1
    totals = [dict(each.report["plugins"][0], use=None) for each in runs]
    assert totals == 4 * totals[:1] and totals[0]["contention_cycles"] > 0


def test_claimed_layers_are_reported_as_the_plug_ins(accelerator):
    result = infer(NET, "--input", BOOT, *platform_of(accelerator), "--report", "run.html",
                   "--trace", "devices")
    report = result.report
    assert [layer["unit"] for layer in report["layers"]] == ["dla", "pool", "dla", "pool", "dla"]
    assert result.outputs.tobytes() == infer(NET, "--input", BOOT).outputs.tobytes()
    totals = report["plugins"][0]
    read_bytes = 2 * (28 * 28 * 16 + 14 * 14 * 32)
    assert (totals["read_bytes"], totals["written_bytes"]) == (read_bytes, read_bytes // 4)
    assert totals["busy_cycles"] == 3 * (read_bytes + read_bytes // 4) // 8
    energy = report["estimates"]["energy_uj_by_cause"]["pool"]
    assert energy == pytest.approx(2e-6 * totals["busy_cycles"])
    assert '"pool"' in json.dumps(report["timeline"]) and "write pool.ROWS = 0xe" in result.err
    assert "loads code for the plug-in pool" in result.err
    pooling = report["layers"][1]
    assert (pooling["plugin_cycles"], pooling["core_cycles"]) == (pooling["cycles"], 0)
    assert "bound by layers on plug-ins" in Path("run.html").read_text()


def test_a_stored_run_loads_no_code(accelerator):
    shutil.copytree(accelerator[0], "copy")
    infer(NET, "--random-input", "--platform", "copy/platform.txtpb")
    shutil.rmtree("copy")
    result = rvdla("report", "run.json", "-o", "run.html")
    assert (result.status, result.err) == (0, "")


def test_a_loadable_needs_its_plug_in_and_its_driver(accelerator):
    assert rvdla("compile", NET, "-o", "net.loadable", *platform_of(accelerator)).status == 0
    infer("net.loadable", "--random-input", *platform_of(accelerator))
    command = ["infer", "net.loadable", "--random-input"]
    assert "plug-in pool, which the platform does not have" in error_of(*command, status=2)
    assert "no RVDLA_DRIVER(pool)" in error_of(
        *command, *platform_of(accelerator), "--firmware", BUILD / "firmware/infer-rv32imc.elf",
        status=2)


def test_a_layer_that_misses_a_condition_is_not_claimed(accelerator):
    text = (accelerator[0] / "platform.txtpb").read_text().replace("multiple: 4", "multiple: 32")
    report = infer(NET, "--random-input", "--platform",
                   write(accelerator[0] / "wide.txtpb", text)).report
    assert [layer["unit"] for layer in report["layers"]] == ["dla", "dla", "dla", "pool", "dla"]


def test_crosscheck_finds_a_model_that_is_slower_than_the_verilog(accelerator):
    text = (accelerator[0] / "platform.txtpb").read_text()
    text = re.sub(r"  setting .*", "", text).replace(
        'libpool.so"', 'libpool.so" setting { name: "Lanes" value: "2" }')
    result = crosscheck(NET, "--random-input", "--platform",
                        write(accelerator[0] / "narrow.txtpb", text), status=4)
    assert re.search(r"pool\S* takes \d+ cycles on the model", result.err)


def test_a_sweep_reaches_settings_and_runs_again_when_the_library_changes(accelerator):
    shutil.copytree(accelerator[0], "copy")
    write("sweep.txtpb", f"""network {{ path: "{NET}" }} platform: "copy/platform.txtpb"
        axis {{ key: "plugin.pool.Lanes" values: [2, 4] }}""")

    def simulated():
        result = rvdla("sweep", "sweep.txtpb", "--out", "out")
        return numbers(r"(\d+) were simulated now", result.out)[0]

    assert [simulated(), simulated()] == [2, 0]
    narrow, wide = csv.DictReader(Path("out/results.csv").read_text().splitlines())
    assert int(narrow["inference_cycles"]) > int(wide["inference_cycles"])
    with open("copy/build/libpool.so", "ab") as library:
        library.write(b"\0")
    assert simulated() == 2


def test_a_dask_worker_is_sent_the_plug_in(accelerator):
    from distributed import LocalCluster
    shutil.copytree(accelerator[0], "copy")
    text = Path("copy/platform.txtpb").read_text()
    write("copy/platform.txtpb", text.replace('"build/lib', f'"{Path.cwd()}/copy/build/lib'))
    write("sweep.txtpb", f"""network {{ path: "{NET}" }} platform: "copy/platform.txtpb"
        axis {{ key: "plugin.pool.use" words: ["model", "verilog"] }}""")
    with LocalCluster(n_workers=1, processes=False, protocol="tcp", host="127.0.0.1",
                      dashboard_address=None, local_directory="worker") as cluster:
        result = rvdla("sweep", "sweep.txtpb", "--out", "out", "--scheduler",
                       cluster.scheduler_address)
        assert list(Path("worker").rglob("libpool.so")) and list(Path("worker").rglob("pool.sv"))
    model, verilog = csv.DictReader(Path("out/results.csv").read_text().splitlines())
    assert model["status"] == verilog["status"] == "ok", result.out + result.err
    assert model["inference_cycles"] == verilog["inference_cycles"]


@pytest.mark.figures
def test_the_instructions_make_the_network_faster(instruction):
    without, model, verilog = numbers(r"without=(\d+) model=(\d+) verilog=(\d+)", instruction[1])
    assert model == verilog < without / 1.3
    hold("docs/plugins.md", "takes {} cycles without them and {} with them", without, model)


@pytest.mark.parametrize("profile", ["ibex-small", "cv32e40p"])
def test_an_instruction_takes_its_latency_on_both_engines(instruction, profile):
    elf = assemble("""li a0, 100; li a1, 0x0003fffe; li a2, 0x00050004
                      .insn r 0x0b, 0, 0, zero, zero, zero
                   1: .insn r 0x0b, 1, 0, zero, a1, a2; addi a0, a0, -1; bnez a0, 1b
                      .insn r 0x0b, 2, 0, a3, zero, zero; show a3""")
    cycles = {}
    for engine in ENGINES:
        for latency in (1, 5):
            result = run(elf, *platform_of(instruction), settings=[
                f"core.engine={engine}", f"core.profile={profile}",
                f"plugin.mac.Latency={latency}"])
            assert shown(result) == [100 * (3 * 5 - 2 * 4)]
            cycles[engine, latency] = result.report["cycles"]
    assert {cycles[engine, 5] - cycles[ENGINES[0], 1] for engine in ENGINES} == {400}


def test_traces_name_instructions_and_unknown_ones_are_illegal(instruction):
    elf = assemble(".insn r 0x0b, 1, 0, a0, a1, a2; .insn r 0x0b, 1, 2, a0, a1, a2")
    result = run(elf, *platform_of(instruction), "--trace", "instructions", status=3)
    assert "mac.add a0,a1,a2" in result.err and "custom0 a0,a1,a2,17" in result.err
    assert "illegal instruction 0x04c5950b" in result.err
    assert "illegal instruction 0x00c5950b" in run(elf, status=3).err


def test_only_our_dot_product_shows_in_mimpid(instruction):
    elf = assemble("csrr a0, mimpid; show a0")
    assert shown(run(elf, *platform_of(instruction))) == [0]
    assert shown(run(elf, settings=["core.isa=rv32imac_xdot"])) == [0x5d070000]


def test_the_core_is_checked_in_lock_step(core):
    assert numbers(r"(\d+) checked instructions", core[1])[0] > 1000
    result = crosscheck(NET, "--random-input", *platform_of(core), "--report", "run.html")
    assert result.report["rtl"] == ["my_core"]


def test_lock_step_names_the_first_difference(core):
    elf = assemble("li a0, 3; li a1, 5; mul a2, a0, a1; li a3, 1")
    assert "instruction 3, `mul a2,a0,a1` at 0x80000004, and the 1 after it take 4 cycles on the " \
        "core, and 5 on the model" in error_of("run", elf, *platform_of(core), status=3,
                                               settings=["core.timing.multiply=4"])
    # With no fence.i, the core runs the instruction that it has already fetched.
    elf = assemble(""".option norvc
                      la a0, 1f; lw a1, 2f; sw a1, 0(a0)
                   1: li a2, 1
                   2: li a2, 2""")
    assert "gives 0x1 on the core, and 0x2 on the model" in error_of(
        "run", elf, *platform_of(core), status=3)


def test_lock_step_follows_traps_interrupts_and_sleep_with_wait_states(core):
    elf = assemble("""la a0, 3f; csrw mtvec, a0; li s0, 0; ecall
                      li s1, 0x2004000; sw zero, 4(s1); li a0, 100; sw a0, 0(s1)
                      li a0, 0x80; csrw mie, a0; csrsi mstatus, 8; wfi
                      li a0, 20
                   1: addi a0, a0, -1; lw a1, 0(s1); bnez a0, 1b
                      show s0; exit zero
                      .align 2
                   3: addi s0, s0, 1; csrw mie, zero; csrr a0, mcause; bltz a0, 4f
                      csrr a0, mepc; addi a0, a0, 4; csrw mepc, a0
                   4: mret""")
    result = run(elf, *platform_of(core), settings=["ram.wait_states=2"])
    assert shown(result) == [2] and result.report["cycles"] > 1000


def test_a_core_that_traps_with_no_handler_ends_the_run(core):
    message = error_of("run", assemble("li a0, 0x40; lw a0, 0(a0)"), *platform_of(core), status=3)
    assert "trap with no handler" in message and "read of 0x00000040" in message


def copy(source="a0", fault=0, destination=0x80100000):
    """Copies 16 words that count from 1, and shows their sum and the word after them."""
    return assemble(f"""
        li a0, 0x80080000; li a1, {destination}; li a2, 16; li s0, 0x30000000; li s1, 0x40
     1: slli a3, a2, 2; add a3, a3, a0; sw a2, -4(a3); addi a2, a2, -1; bnez a2, 1b
        {f"li a2, {fault}; sw a2, 0x10(s0)" if fault else ""}
        sw {source}, 0(s0); sw a1, 4(s0); li a2, 16; sw a2, 8(s0)
     2: lw a3, 12(s0); bnez a3, 2b
     3: lw a4, 0(a1); add a3, a3, a4; addi a1, a1, 4; addi a2, a2, -1; bnez a2, 3b
        show a3; lw a3, 0(a1); show a3""")


@pytest.mark.parametrize("more", [[], VERILOG, [*VERILOG, "--set", "rtl_stalls.percent=70"]])
@pytest.mark.parametrize("destination", [0x80100000, 0xa00000e4])
def test_a_non_blocking_initiator_and_an_axi_master_copy(more, destination):
    elf = copy(destination=destination)
    results = [run(elf, *platform(COPIER), *more, settings=[f"quantum_cycles={quantum}"])
               for quantum in (1, 100000)]
    assert shown(results[0]) == [sum(range(17)), 0]
    assert results[0].observed() == results[1].observed()
    totals = results[0].report["plugins"][0]
    assert (totals["read_bytes"], totals["written_bytes"]) == (64, 64)


@pytest.mark.parametrize("fault, expected", [
    (1, "m_axi_arvalid fell before m_axi_arready had come"),
    (2, "m_axi_wlast is high before the last beat"),
    (3, "it never finished: busy has been high with no transfer for 500 cycles"),
    (4, "m_axi_araddr changed while m_axi_arvalid waited for m_axi_arready")])
def test_a_broken_handshake_is_reported(fault, expected):
    message = error_of("run", copy(fault=fault), *platform(COPIER), *VERILOG, status=3,
                       settings=["rtl_stalls.percent=95"] if fault in (1, 4) else [])
    assert re.match(r"plug-in copier: cycle \d+: ", message) and expected in message


def test_a_burst_may_not_cross_a_page():
    assert "crosses a 4 KiB boundary" in error_of(
        "run", copy(destination=0x80100ff0), *platform(COPIER), *VERILOG, status=3)


@pytest.mark.parametrize("more, silence", [([], "0x30000014 never ended the access"),
                                           (VERILOG, "S_AXI_RVALID has been low for 500 cycles")])
def test_an_access_to_nothing_and_a_block_that_never_answers(more, silence):
    assert "it reads 0x00000040, where there is no memory" in error_of(
        "run", copy(source="s1"), *platform(COPIER), *more, status=3)
    elf = assemble("li a0, 0x30000014; lw a0, 0(a0)")
    assert silence in error_of("run", elf, *platform(COPIER), *more, status=3)


@pytest.mark.parametrize("stalls", [0, 60])
def test_an_axi4_target_and_an_axi4_lite_master(stalls):
    text = f"""plugin {{ name: "plus" address: 0x30000000
        verilog {{ top: "axi_incrementer" file: "{DEVICES}/axi_incrementer.sv" }} }}"""
    elf = assemble("""li s0, 0x30000000; li a0, 0x80100004; li a1, 41; sw a1, 0(a0); sw a0, 0(s0)
                   1: lw a1, 0(s0); srli a2, a1, 16; bnez a2, 1b
                      show a1; lw a1, 0(a0); show a1""")
    one_word_incrementing = 0x21
    result = run(elf, *platform(text), settings=[f"rtl_stalls.percent={stalls}"])
    assert shown(result) == [one_word_incrementing, 42]


def test_an_obi_target_with_a_parameter_and_waves():
    elf = assemble("""li s0, 0x30000000; li a0, 0x12; sb a0, 2(s0); lw a0, 0(s0); show a0
                      lbu a0, 2(s0); show a0; lw a0, 4(s0)""")
    result = run(elf, *platform(WORD), "--waves", "run.vcd", status=3)
    assert shown(result) == [0x120007, 0x12] and "load access fault" in result.err
    assert "obi_rvalid_o" in Path("run.word.vcd").read_text()


@pytest.mark.parametrize("change, expected", [
    ("interrupt: 1", "the module obi_word has no output irq"),
    ("kind: instruction", "the module obi_word has no input cmd_valid in its CFU port"),
    ("kind: core", "the module obi_word has no output data_we in its data port")])
def test_a_missing_port_is_named(change, expected):
    text = WORD.replace("address: 0x30000000", change)
    assert expected in error_of("run", assemble(""), *platform(text), "--waves", "w.vcd", status=2)


def test_a_verilog_error_has_its_file_and_line():
    write("files.f", "// A comment.\r\n+define+WIDTH=3\r\nbad.sv\r\n")
    write("bad.sv", "module bad;\n  logic [`WIDTH:0] a\nendmodule\n")
    text = 'plugin { name: "bad" verilog { top: "bad" file_list: "files.f" } }'
    assert re.match(r"plug-in bad: \S*/bad.sv:3:1: syntax error",
                    error_of("run", assemble(""), *platform(text), status=2))


@pytest.mark.parametrize("source, expected", [
    (None, "own.so: cannot read the library: No such file"),
    ("unsigned rvdla_plugin_interface(void) { return 99; }", "version 99 of the plug-in interface"),
    ("int other;", "has no entry point")])
def test_a_library_that_cannot_be_used(source, expected):
    if source:
        subprocess.run(["cc", "-shared", "-fPIC", write("own.c", source), "-o", "own.so"],
                       check=True)
    text = 'plugin { name: "own" model { library: "own.so" } }'
    assert expected in error_of("run", assemble(""), *platform(text), status=2)


@pytest.mark.parametrize("setting, expected", [
    ("plugin.copper.use=none", 'no plugin "copper"; did you mean'),
    ("plugin.copier.depth=3", 'no setting "depth"'),
    ('plugin.copier.setting={ name: "paws" value: "1" }', 'its model has no setting "paws"'),
    ('plugin.copier.setting={ name: "pause" value: "x" }', "must be a whole number"),
    ("plugin.copier.address=0x1000", "its registers must lie from 0x30000000"),
    ("plugin.copier.interrupt=2", "it is given an interrupt, but has none"),
    ("plugin.copier.custom=1", "are for kind: instruction"),
    ('plugin={ name: "dma2" address: 0x30000800 model { builtin: "dma" } }', "its addresses too")])
def test_mistakes_in_the_platform(setting, expected):
    assert expected in error_of("run", assemble(""), *platform(COPIER), "--set", setting, status=2)


def test_a_second_dma_engine_is_like_the_first():
    text = 'plugin { name: "dma2" address: 0x30000000 interrupt: 1 model { builtin: "dma" } }'

    def cycles(base):
        return shown(run(assemble(f"""
            li s0, {base}; li a0, 0x80080000; sw a0, 8(s0); li a0, 0x80090000; sw a0, 12(s0)
            li a0, 4096; sw a0, 16(s0); li a0, 1; csrr a1, mcycle; sw a0, 0(s0)
         1: lw a0, 4(s0); andi a0, a0, 1; bnez a0, 1b
            csrr a2, mcycle; sub a2, a2, a1; show a2"""), *platform(text)))

    header = (BUILD / "generated/spec/registers.h").read_text()
    ours = re.search(r"RVDLA_DMA_BASE (\w+)u", header)[1]
    assert cycles("0x30000000") == cycles(ours) > [1024]


def test_new_overwrites_nothing():
    write("mine", "text")
    assert "it exists" in error_of("new", "core", ".", status=2)
    assert 'not "gpu"' in error_of("new", "gpu", "folder", status=2)
