#!/usr/bin/python3
"""Runs clang-tidy on the named files, but for those that have already passed as they are now.

.ci/tidy-passes records each source and header that has passed, by a hash of its contents, the
configuration and clang-tidy's major version. A header that has changed is checked through one
source that includes it. Commit that list, so that CI checks only what has changed; delete it to
check everything.

The list is not trusted entirely, and a change to a header can give a finding in a source that has
not changed. So each run checks a sample of the list again, chosen by the commit's hash.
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
# For all that the host's build does not compile.
FIRMWARE_FLAGS = ["-march=rv32imc", "-mabi=ilp32", "-DREPEAT=1", f"-I{ROOT}/firmware",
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


def firmware_flags(path: Path) -> list[str]:
    return ["-std=gnu11" if path.suffix == ".c" else "-std=gnu++17", *FIRMWARE_FLAGS]


def is_firmware(flags: list[str]) -> bool:
    return "-mabi=ilp32" in flags


def headers_of(path: Path, flags: list[str]) -> set[Path]:
    """Those of ours that a source includes. Generated ones are not checked."""
    compiler = "riscv64-unknown-elf-gcc" if is_firmware(flags) else "g++"
    rule = subprocess.run([compiler, *flags, "-MM", str(path)], check=True, text=True,
                          stdout=subprocess.PIPE).stdout
    used = {Path(name).resolve() for name in shlex.split(rule.replace("\\\n", ""))[1:]}
    return {file for file in used - {path}
            if ROOT in file.parents and ROOT / "build" not in file.parents}


def identify(path: Path, version: str) -> str:
    digest = hashlib.sha256(version.encode() + path.read_bytes())
    for folder in path.parents:
        if folder.is_relative_to(ROOT) and (folder / ".clang-tidy").exists():
            digest.update((folder / ".clang-tidy").read_bytes())
    return f"{digest.hexdigest()[:16]} {path.relative_to(ROOT)}"


def covering(changed: set[Path], headers: dict[Path, set[Path]]) -> set[Path]:
    """The changed sources, and enough others to include each changed header."""
    chosen = changed & headers.keys()
    left = changed.difference(chosen, *(headers[source] for source in chosen))
    while left:
        best = max(headers, key=lambda source: (len(headers[source] & left), -len(headers[source])))
        chosen.add(best)
        left -= headers[best]
    return chosen


def passes(path: Path, flags: list[str]) -> bool:
    target = ["--target=riscv32-unknown-elf"] if is_firmware(flags) else []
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
        return flags.get(path, firmware_flags(path))

    def check(source: Path) -> bool:
        if not passes(source, flags_of(source)):
            return False
        # At once, so that a run that is cut short is not wasted.
        with PASSES.open("a") as file:
            file.write("".join(f"{records[path]}\n" for path in (source, *headers[source])))
        return True

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        sources = [Path(name).resolve() for name in sys.argv[1:]]
        headers = dict(zip(sources, pool.map(headers_of, sources, map(flags_of, sources))))
        records = {path: identify(path, version) for path in set(sources).union(*headers.values())}
        changed = {path for path, record in records.items() if record not in known}
        drawn = sample({records[source] for source in sources} & known, current_commit())
        again = {source for source in sources if records[source] in drawn}
        to_check = sorted(covering(changed, headers) | again)
        failed = {source for source, clean in zip(to_check, pool.map(check, to_check)) if not clean}

    names = {name_in(record) for record in records.values()}
    current = {record for path, record in records.items() if path not in failed}
    save({record for record in PASSES.read_text().splitlines()
          if record in current or name_in(record) not in names})
    for source in sorted(failed - changed):
        print(f"{source.relative_to(ROOT)} was recorded as clean, but is not. "
              "Delete .ci/tidy-passes to check every file.")
    print(f"clang-tidy: checked {len(to_check)} files, of which {len(failed)} failed; "
          f"{len(sources) - len(to_check)} more are recorded as clean")
    sys.exit(1 if failed else 0)


if __name__ == "__main__":
    main()
