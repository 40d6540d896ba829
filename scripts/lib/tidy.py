#!/usr/bin/python3
"""Runs clang-tidy on the named files, but for those that have already passed as they are now.

A pass is remembered, in the user's cache folder, by a hash of the preprocessed source, its flags,
the configuration and clang-tidy's version.
"""

import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PASSES = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "rvdla/tidy"
GCC_ONLY = {"-fno-crossjumping", "-fno-gcse"}
# All of our C is firmware.
FIRMWARE_FLAGS = ["-std=gnu11", "-march=rv32imc", "-mabi=ilp32", "-DREPEAT=1", f"-I{ROOT}/firmware",
                  "-isystem", f"{ROOT}/build/generated",
                  "-isystem", "/usr/lib/picolibc/riscv64-unknown-elf/include"]


def host_flags() -> dict[Path, list[str]]:
    flags = {}
    for entry in json.loads((ROOT / "build/compile_commands.json").read_text()):
        if not entry["file"].endswith(".cpp"):
            continue
        words = shlex.split(entry["command"])
        flags[Path(entry["file"]).resolve()] = [
            word for word in words[1:words.index("-o")] if word not in GCC_ONLY]
    # Only hosts of another kind build this file.
    core = ROOT / "models/core"
    flags.setdefault(core / "no_translator.cpp", flags[core / "core.cpp"])
    # This one is compiled at run time; scripts/lint prepares what it includes.
    flags[ROOT / "tlm/rtl/glue.cpp"] = [
        "-std=gnu++17", "-DVM_TRACE=1", "-DVM_TRACE_FST=0", "-isystem", f"{ROOT}/build/lint",
        "-isystem", "/usr/share/verilator/include"]
    return flags


def check(path: Path, flags: list[str], version: bytes) -> bool:
    is_firmware = path.suffix == ".c"
    compiler = "riscv64-unknown-elf-gcc" if is_firmware else "g++"
    source = subprocess.run([compiler, *flags, "-E", "-C", "-dD", str(path)], check=True,
                            stdout=subprocess.PIPE).stdout
    # Without the tree's own place, so that a pass also holds for another checkout.
    configs = [folder / ".clang-tidy" for folder in path.parents]
    setup = version + b"".join(config.read_bytes() for config in configs if config.exists())
    identity = (setup + " ".join(flags).encode() + source).replace(bytes(ROOT), b"")
    record = PASSES / hashlib.sha256(identity).hexdigest()
    if record.exists():
        return True

    target = ["--target=riscv32-unknown-elf"] if is_firmware else []
    tidy = subprocess.run(["clang-tidy", "--quiet", str(path), "--", *target, *flags],
                          capture_output=True, text=True)
    if tidy.returncode != 0:
        print(tidy.stdout or tidy.stderr, flush=True)
        return False
    record.touch()
    return True


def main() -> None:
    PASSES.mkdir(parents=True, exist_ok=True)
    version = subprocess.run(["clang-tidy", "--version"], check=True, stdout=subprocess.PIPE).stdout
    flags = host_flags()
    paths = [Path(name).resolve() for name in sys.argv[1:]]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        passed = list(pool.map(lambda path: check(path, flags.get(path, FIRMWARE_FLAGS), version),
                               paths))
    print(f"clang-tidy: {sum(passed)} of {len(paths)} files are clean")
    sys.exit(0 if all(passed) else 1)


if __name__ == "__main__":
    main()
