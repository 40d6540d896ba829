"""What the tests of the reports share."""

import json
import re
from pathlib import Path

import pytest
from harness import infer, rvdla, write

# Markup for HTML, a script, Markdown, a spreadsheet and a format string.
NASTY = ('=1+1</script><script>alert(1)</script><!--<img src=x>,"&amp;{0}|\\|`c`**b**_i_ '
         '[l](u) http://a.invalid www.a.invalid ~~s~~ $m$')
UNITS = {"ns": 1e-9, "µs": 1e-6, "ms": 1e-3, "s": 1, "nJ": 1e-3, "µJ": 1, "mJ": 1e3, "B": 1,
         "KiB": 2 ** 10, "MiB": 2 ** 20, "%": 0.01, "k": 1e3, "M": 1e6, "": 1}


def value_of(text):
    """The quantity that starts a text, in seconds, microjoules, bytes or parts of one."""
    number, unit = re.match(r"([-+\d,.e]+) ?(%|[a-zA-Zµ]*)", text).groups()
    return float(number.replace(",", "")) * UNITS[unit]


def about(value):
    """A figure with a unit has four digits."""
    return pytest.approx(value, rel=6e-4)


def stored(name, *arguments, **options):
    """Runs an inference, keeps its JSON under this name, and returns what that holds."""
    report = infer(*arguments, **options).report
    Path("run.json").rename(name)
    return report


def page_of(*runs, output="page.html"):
    """Each is a file, or what one would hold."""
    files = [write(f"run{i}.json", json.dumps(each)) if isinstance(each, dict) else each
             for i, each in enumerate(runs)]
    result = rvdla("report", *files, "-o", output)
    assert result.status == 0, result.err
    return output


def with_nasty_names(value, kept=("schema", "from", "frame_png", "track")):
    """A run's JSON, with markup after each text that a reader could have chosen."""
    if isinstance(value, dict):
        return {key: each if key in kept else with_nasty_names(each) for key, each in value.items()}
    if isinstance(value, list):
        return [with_nasty_names(each) for each in value]
    return NASTY + value if isinstance(value, str) else value
