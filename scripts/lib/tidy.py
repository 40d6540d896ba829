#!/usr/bin/python3
"""Runs clang-tidy on the named files, but for those that have already passed as they are now.

A pass is remembered in .ci/tidy-passes by a hash of the file, the headers of ours that it includes,
its flags, the configuration and clang-tidy's major version. Commit that list, so that CI checks
only what has changed; delete it to check everything.

The list is not trusted entirely: each run checks a sample of it again, chosen by the commit's hash.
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
SAMPLE_SIZE = 8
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


def sample(records: set[str], commit: str) -> set[str]:
    """The same for every run on one commit, and not to be known before that commit is made."""
    def rank(record: str) -> bytes:
        return hashlib.sha256(f"{commit} {record}".encode()).digest()

    return set(sorted(records, key=rank)[:SAMPLE_SIZE])


def current_commit() -> str:
    git = subprocess.run(["git", "-C", str(ROOT), "rev-parse", "HEAD"], check=True, text=True,
                         stdout=subprocess.PIPE)
    return git.stdout.strip()


def save(records: set[str]) -> None:
    """One line for each file that still exists, in the order of their names."""
    by_name = {name_in(record): record for record in records}
    PASSES.write_text("".join(f"{by_name[name]}\n" for name in sorted(by_name)
                              if (ROOT / name).exists()))


def name_in(record: str) -> str:
    return record.split(" ", 1)[1]


def main() -> None:
    banner = subprocess.run(["clang-tidy", "--version"], check=True, text=True,
                            stdout=subprocess.PIPE).stdout
    version = re.findall(r"version (\d+)", banner)[0]
    flags = host_flags()
    PASSES.touch()
    known = set(PASSES.read_text().splitlines())

    def flags_of(path: Path) -> list[str]:
        return flags.get(path, FIRMWARE_FLAGS)

    def check(record: str) -> bool:
        if not passes(paths[record], flags_of(paths[record])):
            return False
        # At once, so that a run that is cut short is not wasted.
        with PASSES.open("a") as file:
            print(record, file=file)
        return True

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        files = [Path(name).resolve() for name in sys.argv[1:]]
        records = pool.map(lambda path: identify(path, flags_of(path), version), files)
        paths = dict(zip(records, files))
        recorded = known & paths.keys()
        again = sample(recorded, current_commit())
        to_check = sorted((paths.keys() - recorded) | again)
        failed = {record for record, clean in zip(to_check, pool.map(check, to_check)) if not clean}

    names = {name_in(record) for record in paths}
    others = {record for record in known if name_in(record) not in names}
    save(others | (paths.keys() - failed))
    for record in sorted(failed & again):
        print(f"{name_in(record)} was recorded as clean, but is not. "
              "Delete .ci/tidy-passes to check every file.")
    print(f"clang-tidy: checked {len(to_check)} files, of which {len(failed)} failed; "
          f"{len(recorded - again)} more are recorded as clean")
    sys.exit(1 if failed else 0)


if __name__ == "__main__":
    main()
