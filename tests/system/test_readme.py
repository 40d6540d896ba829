import re
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import ROOT

README = (ROOT / "README.md").read_text()
COMMANDS = [line.split("#")[0].strip() for block in re.findall(r"```sh\n(.*?)```", README, re.S)
            for line in block.replace("\\\n", "").splitlines()]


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
    shown = re.search(r"\nstep .*?\ntotal.*?\n", README, re.S)[0]
    assert shown.split() == re.search(r"\nstep .*?\ntotal.*?\n", printed["scripts/demo"],
                                      re.S)[0].split()


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))],
                         ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            assert anchor in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title
                              in re.findall(r"^#+ (.*)", target.read_text(), re.M)], path
