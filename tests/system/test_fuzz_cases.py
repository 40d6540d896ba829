"""Runs each fuzz target on its seeds, and on everything that scripts/fuzz has ever found."""

import os
import subprocess
import sys
from pathlib import Path

from harness import BUILD, ROOT

FUZZ = ROOT / "tests/fuzz"


def test_seeds_and_findings_are_survived():
    targets = subprocess.check_output([sys.executable, FUZZ / "seeds.py", BUILD, "."], text=True)
    for target in targets.split():
        cases = [*Path(target).iterdir(), *FUZZ.glob(f"findings/{target}-*")]
        done = subprocess.run([BUILD / "bin/fuzz_replay", *cases], capture_output=True, text=True,
                              errors="replace", env=dict(os.environ, RVDLA_FUZZ=target),
                              timeout=240)
        assert cases and done.returncode == 0, done.stderr[-3000:]
