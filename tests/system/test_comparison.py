"""`rvdla report` says what differs between runs: in the terminal, in Markdown and in its page."""

import csv
import json
import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest
from browser import NARROW, WIDE
from harness import BOOT, NET, rvdla, write
from markdown_it import MarkdownIt
from onnx_models import Model
from pages import NASTY, about, page_of, stored, value_of, with_nasty_names


def rendered(path):
    markdown = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    return ElementTree.fromstring(f"<body>{markdown.render(Path(path).read_text())}</body>")


def markdown_tables(path):
    """By their first heading, and then by the first cell of each row."""
    tables = {}
    for table in rendered(path).iter("table"):
        (title, *_), *rows = [[cell.text for cell in row] for row in table.iter("tr")]
        tables[title] = {name: cells for name, *cells in rows}
    return tables


def terminal_table(text, title):
    block = next(each for each in text.split("\n\n") if each.startswith(title))
    return {name: cells for name, *cells in
            (re.split(r" {3,}", line) for line in block.splitlines()[1:])}


def test_every_form_has_the_differences_and_the_figures_of_the_json(browser):
    runs = [stored("a", NET, "--random-input", "--count", 2, settings=["bus.burst_bytes=256"]),
            stored("b", NET, "--random-input", "--count", 2, "--backend", "dla",
                   settings=["clock_hz=50000000", "accelerator.workers=4"])]
    printed = rvdla("report", "a", "b", "-o", "c.md").out
    browser.open(page_of("a", "b"))
    in_markdown = markdown_tables("c.md")

    def in_page(title):
        return {name: [row["a"], row["b"]] for row in browser.rows(title)
                for key, name in row.items() if key not in ("a", "b")}

    for differences in (terminal_table(printed, "what differs"), in_markdown["what differs"],
                        in_page("What differs")):
        assert differences == {
            "clock_hz": ["100000000 (100 MHz)", "50000000 (50 MHz)"],
            "accelerator.workers": ["not set", "4"], "--backend": ["not set", "dla"],
            "array, as built": ["×".join(map(str, run["accelerator"]["array"])) for run in runs]}

    expected = {
        "latency, end to end": lambda run: run["end_to_end"]["latency_cycles"] / run["clock_hz"],
        "inputs a second, end to end": lambda run: run["inputs_per_second"],
        "inference time, for each input":
            lambda run: sum(layer["cycles"] for layer in run["layers"]) / 2 / run["clock_hz"],
        "energy for each result (estimate)": lambda run: run["estimates"]["energy_per_result_uj"],
        "ram in use": lambda run: run["memories"][0]["used_bytes"],
        "area: LUTs (estimate)": lambda run: run["estimates"]["luts"]}
    for figures in (terminal_table(printed, "figure"), in_markdown["figure"],
                    in_page("Time, energy and area")):
        for name, figure_of in expected.items():
            before, after = map(figure_of, runs)
            assert list(map(value_of, figures[name])) == [about(before), about(after)]
            assert after == before or f"{100 * (after / before - 1):+.2f}%" in figures[name][1]

    for times in (in_markdown["layer's time for each input"], in_page("Time of each layer")):
        for pair in zip(runs[0]["layers"], runs[1]["layers"]):
            assert list(map(value_of, times[pair[0]["name"]])) == [
                about(layer["cycles"] / 2 / run["clock_hz"]) for layer, run in zip(pair, runs)]
    for text in (printed, Path("c.md").read_text(), browser.text()):
        assert "different clocks (100 MHz, 50 MHz)" in text and text.count("Caution") == 1


def test_only_runs_that_do_not_compare_get_a_caution():
    stored("base", NET, "--input", BOOT)
    model = Model([1, 16])
    model.save_with({"x": [1, 16]}, {"y": model.Gemm("x", model.random(16, 4))})
    shutil.copy(BOOT, "copy.png")
    for arguments, caution in [
            ((NET, "--input", "copy.png", "--csv", "other.csv"), None),
            ((NET, "--input", BOOT, "--backend=cpu"), None),
            (("model.onnx", "--random-input"), "different networks"),
            ((NET, "--random-input", "--count", 3), "different numbers of results (1, 3)"),
            ((NET, "--camera", BOOT), "from the camera"),
            ((NET, "--input", BOOT, "--set", "energy.ram_byte_pj=1"), "different sources")]:
        stored("other", *arguments)
        out = rvdla("report", "base", "other").out
        cautions = re.findall("Caution: .*", out)
        assert len(cautions) == bool(caution) and all(caution in each for each in cautions)
        assert ("the same settings, options and input files" in out) == ("copy.png" in arguments)
        if "--count" in arguments:
            assert "%" not in terminal_table(out, "figure")["energy of the whole run (estimate)"][1]


def test_markdown_stays_short():
    run = stored("a", NET, "--random-input")
    run["layers"] = [dict(run["layers"][0], name=f"n{i}", cycles=1000) for i in range(200)]
    slower = dict(run, warnings=[f"w{i}" for i in range(100)], layers=[
        dict(layer, cycles=1000 + i) for i, layer in enumerate(run["layers"])])
    page_of(run, slower, output="c.MD")
    assert list(markdown_tables("c.MD")["layer's time for each input"]) \
        == [f"n{i}" for i in range(199, 191, -1)]
    assert len(Path("c.MD").read_text().splitlines()) < 60


def test_names_stay_text_in_markdown_in_csv_and_in_the_terminal():
    plain = stored("plain", NET, "--random-input")
    nasty = with_nasty_names(dict(plain, warnings=["one\n# two\x1b[2J @someone"]))
    name = "=<b>*x*|.json"
    write(name, json.dumps(nasty))
    result = rvdla("report", "plain", name, "-o", "r.md", "--csv", "r.csv")
    assert result.status == 0 and "\x1b" not in result.out
    body = rendered("r.md")
    assert {each.tag for each in body.iter()} == {
        "body", "h3", "p", "blockquote", "strong", "table", "thead", "tbody", "tr", "th", "td"}
    assert {each.text for each in body.iter("strong")} == {"Caution:", "Warning"}
    assert NASTY + "conv0" in markdown_tables("r.md")["layer's time for each input"]
    assert name in [each.text for each in body.iter("th")]
    # GitHub would make links of these.
    assert not re.search(r"http:/|www\.|@someone", Path("r.md").read_text())
    rows = list(csv.DictReader(Path("r.csv").open()))
    assert ("'" + name, f"'{NASTY}conv0") in [(row["run"], row["name"]) for row in rows]


@pytest.mark.parametrize("width", [WIDE, NARROW])
def test_a_layer_is_marked_in_every_compared_run(browser, width):
    names = {bits: f"a_long_name_for_a_run_with_{bits}_bits.json" for bits in (32, 64, 128)}
    runs = [stored(name, NET, "--random-input", settings=[f"bus.port_bits={bits}"])
            for bits, name in names.items()]
    browser.open(page_of(*names.values()), width)
    cycles = next(row for row in browser.rows("Cycles") if row["step"] == "conv2")
    assert [value_of(cycles[name]) for name in names.values()] \
        == [run["layers"][2]["cycles"] for run in runs]
    browser.click("[data-chart=bars] [data-layer=conv2]")
    assert len(browser.texts("article [data-chart=network] .chosen")) == 3
    browser.check()
