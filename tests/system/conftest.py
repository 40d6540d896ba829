import subprocess
from pathlib import Path

import pytest

pytest.register_assert_rewrite("harness", "browser")


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """The prefix of an installation that has since been moved."""
    first = tmp_path_factory.mktemp("install") / "first"
    subprocess.run(["cmake", "--install", Path(__file__).resolve().parents[2] / "build",
                    "--prefix", first], check=True, stdout=subprocess.DEVNULL)
    return first.rename(first.with_name("moved"))


@pytest.fixture(scope="session")
def browser(tmp_path_factory):
    """Starting Chromium takes longer than most tests, so they share one."""
    from browser import Browser
    shared = Browser(tmp_path_factory.mktemp("browser"))
    yield shared
    shared.driver.quit()
