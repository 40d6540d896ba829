import re
import shutil
import subprocess
from pathlib import Path

import pytest

from figures import hold_groups
from harness import ROOT

README = (ROOT / "README.md").read_text()
COMMANDS = [line.split("#")[0].strip() for block in re.findall(r"```sh\n(.*?)```", README, re.S)
            for line in block.replace("\\\n", "").splitlines()]


@pytest.mark.figures
def test_every_command_works_and_the_demo_prints_what_is_shown():
    shutil.copytree(ROOT / "examples", "examples")
    for folder in ("build", "scripts"):
        Path(folder).symlink_to(ROOT / folder)
    printed = {}
    # scripts/test is what runs this.
    for command in [each for each in COMMANDS if each != "scripts/test"]:
        done = subprocess.run(["bash", "-c", command], capture_output=True, text=True)
        assert done.returncode == 0, (command, done.stderr)
        printed[command] = done.stdout
    table = r"(?s)\n(step .*?\ntotal[^\n]*)"
    lines = re.search(table, printed["scripts/demo"])[1].splitlines()
    hold_groups("README.md", table, ["\n".join(line.rstrip() for line in lines)])


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))],
                         ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```", "", page.read_text())
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            assert anchor in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title
                              in re.findall(r"^#+ (.*)", target.read_text(), re.M)], path
