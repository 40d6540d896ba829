"""Holds the figures in the docs to the runs that they come from.

A test or script measures a figure, and gives it here with the words that stand around it:

    hold("docs/networks.md", "it scores {} through the simulated firmware", f"{share:.2%}")

That fails if the page has another figure there, or no longer has those words. Under
`scripts/figures --update` it writes the figure into the page instead.
"""

import os
import re
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
UPDATE = "RVDLA_UPDATE_FIGURES"
# A number as the docs write them, or nothing, as in a table's empty cell.
FIGURE = r"((?:[+−]?\d(?:[\d,.]*\d)?%?)?)"


class StaleFigure(AssertionError):
    pass


def signed_percent(fraction: float) -> str:
    percent = round(100 * fraction)
    return f"{percent:+}%".replace("-", "−") if percent != 0 else "0%"


def pattern_of(template: str) -> str:
    """In a template, {} is a figure, ... is any part of a line, and a space is any white space.
    One that starts with | is a row of a table, from its first cell."""
    special = {"{}": FIGURE, "...": r"[^\n]*?", " ": r"\s*"}
    pieces = re.split(r"(\{\}|\.\.\.| )", template)
    pattern = "".join(special.get(piece, re.escape(piece)) for piece in pieces)
    return f"^{pattern}" if template.startswith("|") else pattern


def find(page: str, pattern: str) -> re.Match[str]:
    matches = list(re.finditer(pattern, (ROOT / page).read_text(), re.MULTILINE))
    if len(matches) != 1:
        words = re.sub(r"\\(.)", r"\1", pattern.replace(FIGURE, "{}").replace(r"\s*", " "))
        raise StaleFigure(f'{page} should have "{words}" once, but has it {len(matches)} times')
    return matches[0]


def stated(page: str, template: str) -> list[float]:
    """The figures that the page has now."""
    figures = find(page, pattern_of(template)).groups()
    return [float(re.sub("[,%]", "", figure).replace("−", "-")) for figure in figures]


def hold_groups(page: str, pattern: str, texts: Sequence[str]) -> None:
    """Each group of the regular expression must hold its text."""
    match = find(page, pattern)
    if list(match.groups()) == list(texts):
        return
    pieces, end = [], match.start()
    for group, text in zip(range(1, match.re.groups + 1), texts, strict=True):
        pieces += [match.string[end:match.start(group)], text]
        end = match.end(group)
    measured = "".join(pieces) + match.string[end:match.end()]

    change = f"{page} has\n{match[0]}\nbut the run gives\n{measured}"
    if UPDATE not in os.environ:
        raise StaleFigure(f"{change}\nIf that is right, run the script again with --update; "
                          "for a test, that is scripts/figures --update.")
    print(f"\n{change}")
    (ROOT / page).write_text(match.string[:match.start()] + measured + match.string[match.end():])


def hold(page: str, template: str, *figures: int | str) -> None:
    """An integer is written with commas. Format any other figure as the page does."""
    texts = [figure if isinstance(figure, str) else f"{figure:,}" for figure in figures]
    hold_groups(page, pattern_of(template), texts)
