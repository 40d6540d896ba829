"""No output or count depends on the engine or the quantum."""

import pytest

from harness import BOOT, ENGINES, NET, TEST_FIRMWARE, infer, run

HOSTS = [[f"core.engine={engine}", f"quantum_cycles={quantum}"]
         for engine in ENGINES for quantum in (1_000_000, 997, 1)]
SYSTEMS = [[], ["core.profile=ibex-maxperf", "ram.wait_states=2", "bus.port_bits=32",
                "external_memory.latency_cycles=3", "placement.activations=external"],
           ["core.profile=cv32e40p", "ram.fetch_wait_states=1"]]


def the_same_everywhere(simulate, system=()):
    results = [simulate([*system, *host]) for host in HOSTS]
    for host, result in zip(HOSTS, results):
        assert result.observed() == results[0].observed(), host
    assert results[0].report["core"]["translated_instructions"] > 0
    assert results[-1].report["core"]["translated_instructions"] == 0
    return results[0]


def test_the_camera_inference():
    the_same_everywhere(lambda settings: infer(NET, "--camera", BOOT, settings=settings))


@pytest.mark.parametrize("system", SYSTEMS, ids=["default", "slow", "cv32e40p"])
@pytest.mark.parametrize("backend", ["dla", "cpu"])
def test_an_inference_under_a_timer_interrupt(backend, system):
    firmware = TEST_FIRMWARE / "infer_with_timer.elf"
    result = the_same_everywhere(
        lambda settings: infer(NET, "--input", BOOT, "--backend", backend, "--firmware", firmware,
                               settings=settings), system)
    assert result.fields()["ticks"] > 10
    assert result.outputs.tobytes() == infer(NET, "--input", BOOT).outputs.tobytes()


@pytest.mark.parametrize("system", SYSTEMS, ids=["default", "slow", "cv32e40p"])
def test_the_core_racing_two_dma_masters_under_a_timer_interrupt(system):
    elf = TEST_FIRMWARE / "contention.elf"
    fields = the_same_everywhere(lambda settings: run(elf, settings=settings), system).fields()
    assert fields["ticks"] > 100 and fields["polls"] > 100 and fields["copied"] == 1
    assert fields["rewritten"] == 600 * 1 + 400 * 2


def test_the_cycle_limit():
    elf = TEST_FIRMWARE / "contention.elf"
    result = the_same_everywhere(
        lambda settings: run(elf, "--max-cycles", 50_001, status=3, settings=settings))
    assert result.report["ending"] == "cycle_limit"
    assert 50_001 <= result.report["cycles"] < 50_010
