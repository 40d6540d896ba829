"""A full disk or a signal leaves earlier files whole, and nothing else behind."""

import os
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest

from harness import BOOT, NET, RVDLA, assemble, heed_signals, rvdla, write

INFER = ["infer", NET, "--random-input"]


@pytest.mark.parametrize("arguments", [
    [*INFER, "--count", 200, "--output", "earlier"], [*INFER, "--json", "earlier"],
    [*INFER, "--report", "earlier"], ["compile", NET, "-o", "earlier"],
    [*INFER, "--trace", "instructions", "--trace-file", "earlier"],
    ["infer", NET, "--camera", BOOT, "--waves-window", "0:400000", "--waves", "earlier.vcd"],
    [*INFER, "--rtl", "core", "--waves", "earlier.vcd"],
    [*INFER, "--rtl", "core", "--waves", "earlier.fst"]])
def test_a_full_disk(arguments):
    assert rvdla(*arguments).status == 0
    earlier = write(arguments[-1], "earlier")
    result = rvdla(*arguments,
                   preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000)))
    assert result.status == 1 and "cannot write: " in result.err
    assert "; the earlier file is as it was" in result.err
    assert os.listdir() == [earlier.name] and earlier.read_text() == "earlier"


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal(stop):
    elf = assemble("1: j 1b")
    earlier = [write(name, "earlier") for name in ("trace.txt", "run.json")]
    before = set(os.listdir())
    with subprocess.Popen([RVDLA, "run", elf, "--json", "run.json", "--trace", "devices",
                           "--trace-file", "trace.txt"], stderr=subprocess.PIPE, text=True,
                          preexec_fn=heed_signals) as process:
        while set(os.listdir()) == before and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(stop)
        assert "rvdla: interrupted" in process.stderr.read()
    assert process.returncode == -stop and set(os.listdir()) == before
    assert [path.read_text() for path in earlier] == ["earlier"] * 2


def test_a_replaced_file_keeps_its_link_and_its_mode():
    write("private", "earlier").chmod(0o600)
    Path("link").symlink_to("private")
    assert rvdla(*INFER, "--json", "link").status == 0
    assert Path("link").is_symlink() and Path("private").stat().st_mode & 0o777 == 0o600
    assert '"cycles"' in Path("private").read_text()


@pytest.mark.parametrize("redirection", [">/dev/full", ">&-", "--trace devices 2>/dev/full"])
def test_a_run_stops_when_what_it_prints_is_lost(redirection):
    elf = assemble("1: show zero; j 1b")
    done = subprocess.run(["sh", "-c", f'exec "$0" run {elf} {redirection}', RVDLA], text=True,
                          capture_output=True, timeout=20)
    assert done.returncode == 1
    assert "--trace" in redirection or "cannot write to standard output" in done.stderr
