"""Builds the firmware with the SDK that came with the Python package."""

import subprocess
from pathlib import Path

import pytest

import rvdla


@pytest.fixture(scope="session")
def firmware(tmp_path_factory: pytest.TempPathFactory) -> Path:
    build = tmp_path_factory.mktemp("shell")
    subprocess.run(["cmake", "-S", Path(__file__).parent, "-B", build,
                    "--toolchain", rvdla.toolchain_file()], check=True)
    subprocess.run(["cmake", "--build", build], check=True)
    return build / "shell.elf"
