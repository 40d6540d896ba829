#!/usr/bin/python3
"""Runs clang-tidy on the named files, but for those that have already passed as they are now.

A pass is remembered in .ci/tidy-passes by a hash of the file, the headers of ours that it includes,
its flags, the configuration and clang-tidy's major version. Commit that list, so that CI checks
only what has changed; delete it to check everything.
"""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PASSES = ROOT / ".ci/tidy-passes"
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


def identify(path: Path, flags: list[str], version: str) -> str:
    compiler = "riscv64-unknown-elf-gcc" if path.suffix == ".c" else "g++"
    rule = subprocess.run([compiler, *flags, "-M", str(path)], check=True, text=True,
                          stdout=subprocess.PIPE).stdout
    used = {Path(name).resolve() for name in shlex.split(rule.replace("\\\n", ""))[1:]}
    used |= {folder / ".clang-tidy" for folder in path.parents}
    # Without the tree's own place, so that a pass also holds for another checkout.
    settings = [flag for flag in flags if not flag.startswith(("-I", "-isystem", "/"))]
    digest = hashlib.sha256(" ".join([version, *settings]).encode())
    for file in sorted(used):
        # What protoc and Verilator write is not checked, and changes with every new setting.
        if ROOT in file.parents and file.exists() and not re.search(r"\.pb\.h|/lint/", str(file)):
            digest.update(file.read_bytes())
    return f"{digest.hexdigest()[:16]} {path.relative_to(ROOT)}"


def passes(path: Path, flags: list[str]) -> bool:
    target = ["--target=riscv32-unknown-elf"] if path.suffix == ".c" else []
    tidy = subprocess.run(["clang-tidy", "--quiet", str(path), "--", *target, *flags],
                          capture_output=True, text=True)
    if tidy.returncode != 0:
        print(tidy.stdout or tidy.stderr, flush=True)
    return tidy.returncode == 0


def main() -> None:
    banner = subprocess.run(["clang-tidy", "--version"], check=True, text=True,
                            stdout=subprocess.PIPE).stdout
    version = re.findall(r"version (\d+)", banner)[0]
    flags = host_flags()
    PASSES.touch()
    known = set(PASSES.read_text().splitlines())

    def check(path: Path) -> bool:
        own_flags = flags.get(path, FIRMWARE_FLAGS)
        record = identify(path, own_flags, version)
        if record in known:
            return True
        if not passes(path, own_flags):
            return False
        with PASSES.open("a") as file:
            print(record, file=file)
        return True

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        passed = list(pool.map(check, [Path(name).resolve() for name in sys.argv[1:]]))
    latest = {line.split(" ", 1)[1]: line for line in PASSES.read_text().splitlines()}
    PASSES.write_text("".join(f"{latest[name]}\n" for name in sorted(latest)
                              if (ROOT / name).exists()))
    print(f"clang-tidy: {sum(passed)} of {len(passed)} files are clean")
    sys.exit(0 if all(passed) else 1)


if __name__ == "__main__":
    main()
