"""The SDK's waits, marks and exits, in programs that have interrupts and counters of their own."""

import pytest

from harness import TEST_FIRMWARE, run

WAITS = TEST_FIRMWARE / "waits.elf"
ACCELERATOR = ["dla", "any", "claim"]


@pytest.mark.parametrize("awaited", [*ACCELERATOR, "camera", "polled_camera"])
def test_a_wait_times_out_though_a_handler_waits_too(awaited):
    faults = ["faults.accelerator_hangs_on_list=1", "faults.camera_disconnected_at=1000000"]
    fields = run(WAITS, "--max-cycles", 3_000_000, "--", f"timeout_{awaited}",
                 settings=faults).fields()
    assert fields["timed_out"] == 1 and fields["handled"] >= 5
    # Never early; late by at most two ticks and one run of the handler.
    assert 100 * 1024 <= fields["cycles"] <= 102 * 1024 + 3500


@pytest.mark.parametrize("awaited", [*ACCELERATOR, "camera", "polled_camera"])
def test_another_interrupt_is_taken_during_a_wait(awaited):
    fields = run(WAITS, "--check", "--", f"urgent_{awaited}").fields()
    # The copy reads and writes 512 beats, and the shortest wait is over 4,096 cycles.
    assert fields["ok"] == 1 and fields["handled"] == 12 and 1024 < fields["latency"] < 2500


@pytest.mark.parametrize("awaited", ACCELERATOR)
@pytest.mark.parametrize("case, threshold", [("masked", 3), ("closed", 7)])
def test_the_threshold_holds_back_the_others_alone(awaited, case, threshold):
    fields = run(WAITS, "--check", "--", f"{case}_{awaited}").fields()
    assert fields == {"ok": 1, "latency": 0, "handled": 0, "threshold": threshold}


def test_an_interrupt_that_cannot_be_taken_lets_the_core_sleep():
    result = run(WAITS, "--", "traps_off")
    assert result.fields() == {"ok": 1, "mie": 0x80}
    assert result.report["instructions"] < result.report["cycles"] / 20


def test_marks_survive_writes_to_mcycle():
    model = run(WAITS, "--", "marks")
    names = ["plain", "zeroed", "ahead", "stopped", "started"]
    assert [phase["name"] for phase in model.report["phases"]] == ["startup", *names, "read before"]
    # A stopped counter does not show the few cycles between its reading and the mark.
    assert all(abs(model.phase(name) - model.phase("plain")) < 30 for name in names)
    assert model.phase("plain") > 8000
    assert run(WAITS, "--rtl", "core", "--", "marks").report["phases"] == model.report["phases"]


def test_abort_and_assert_end_the_run():
    aborts = TEST_FIRMWARE / "aborts.elf"
    assert run(aborts, status=134, settings=["core.isa=rv32imc_xdot"]).out == "aborted\n"
    failed = run(aborts, status=134).out
    assert '"has_dot_product != 0" failed' in failed and "aborts.c" in failed
    assert failed.endswith("\naborted\n")
