"""Networks with several inputs and outputs, with open sizes, and with state."""

import csv
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from emitted import Emitted
from harness import BOOT, BUILD, NET, crosscheck, infer, refused, rvdla, write
from onnx_models import Model, conv

BOTH = ["--input", "a.npy", "--input", "b.npy"]


def succeed(*arguments):
    result = rvdla(*arguments)
    assert result.status == 0, result.err
    return result


def assert_close(given, expected):
    assert given.shape == expected.shape
    assert np.abs(given - expected).max() < 0.002 * np.abs(expected).max()


@pytest.fixture
def pair():
    """Writes a model of two inputs and two outputs, and inputs. Returns the outputs by name."""
    m = Model(None)
    a, b, w = m.random(4, 5), m.random(4, 3), m.random(5, 3)
    product = m.MatMul("a", w)
    m.save_with({"a": ["batch", 5], "b": ["batch", 3]},
                {"sum": m.Add(product, "b"), "dense/out:0": m.Relu(product)})
    np.save("a.npy", a)
    np.save("b.npy", b)
    np.savez_compressed("both.npz", b=b, a=a)
    return {"sum": a @ w + b, "dense/out:0": np.maximum(a @ w, 0)}


def test_files_are_in_the_models_order(pair):
    result = succeed("infer", "model.onnx", *BOTH, "--output", "0.npy", "--output", "1.npy",
                     "--json", "run.json", "--report", "run.html")
    assert_close(np.load("0.npy"), pair["sum"])
    assert_close(np.load("1.npy"), pair["dense/out:0"])
    report = json.loads(Path("run.json").read_text())
    assert [port["name"] for port in report["ports"]["outputs"]] == list(pair)
    assert "dense/out:0" in Path("run.html").read_text()
    assert report["predictions"] == [] and "class" not in result.out
    assert "argmax" not in [phase["name"] for phase in report["phases"]]


@pytest.mark.parametrize("compiled", [False, True])
def test_an_archive_goes_by_name(pair, compiled):
    if compiled:
        succeed("compile", "model.onnx", "--calibrate", "both.npz", "-o", "model.loadable")
    succeed("infer", "model.loadable" if compiled else "model.onnx", "--input", "both.npz",
            "--output", "out.npz")
    outputs = np.load("out.npz")
    assert list(outputs) == list(pair)
    for name in pair:
        assert_close(outputs[name], pair[name])


def test_files_that_do_not_suit_the_ports(pair):
    def message(*arguments):
        return refused("infer", "model.onnx", *arguments)

    assert '2 inputs, "a", "b"' in message("--input", "a.npy")
    assert "its shape is (4, 3)" in message("--input", "b.npy", "--input", "a.npy")
    assert '2 outputs, "sum", "dense/out:0"' in message(*BOTH, "--output", "out.npy")
    assert "the only --input" in message("--input", "both.npz", "--input", "b.npy")
    assert "the camera gives one" in message("--camera", BOOT)
    assert "already uses that file" in message(*BOTH, "--output", "0.npy", "--output", "b.npy")
    np.savez("other.npz", a=np.load("a.npy"), c=np.load("b.npy"))
    assert 'it holds "a", "c"' in message("--input", "other.npz")
    whole = Path("both.npz").read_bytes()
    assert "damaged" in message("--input", write("cut.npz", whole[:-30]))
    assert "damaged" in message("--input", write("bad.npz", whole[:90] + b"\xff" + whole[91:]))
    with zipfile.ZipFile("other.zip", "w") as archive:
        archive.writestr("data.pkl", "x")
    assert "not NumPy's .npz" in message("--input", "other.zip")
    np.save("b.npy", np.load("b.npy")[:3])
    assert "it holds 3 inputs, but a.npy holds 4" in message(*BOTH)


def test_a_sweep_takes_several_inputs(pair):
    write("sweep.txtpb", 'network { path: "model.onnx" input: "a.npy" input: "b.npy" }\n'
          'axis { key: "backend" words: ["dla", "cpu"] }')
    succeed("sweep", "sweep.txtpb", "--out", "out")
    rows = list(csv.DictReader(Path("out/results.csv").read_text().splitlines()))
    assert [row["status"] for row in rows] == ["ok", "ok"]


def test_firmware_for_version_1_refuses_them(pair):
    old = ["--firmware", BUILD / "firmware/infer-rv32imc-v1.elf"]
    assert "version 2" in refused("infer", "model.onnx", *BOTH, *old)
    succeed("compile", "model.onnx", "--calibrate", "both.npz", "-o", "model.loadable")
    assert "runs only version 1" in refused("infer", "model.loadable", *BOTH, *old)


@pytest.fixture
def filtered():
    """Writes a model of open height and width, and returns what it computes."""
    m = Model(["batch", 1, "height", "width"])
    w = m.random(2, 1, 3, 3)
    m.save(m.Conv("x", w))
    return lambda x: conv(x, w)


def test_the_inputs_fix_open_sizes(filtered):
    x = np.random.default_rng(0).uniform(0, 1, (2, 1, 7, 9)).astype(np.float32)
    np.save("x.npy", x)
    assert_close(infer("model.onnx", "--input", "x.npy").outputs, filtered(x))
    levels = np.uint8(x[0, 0] * 255)
    Image.fromarray(levels).save("x.png")
    expected = filtered(levels[None, None] / 255)
    assert_close(infer("model.onnx", "--input", "x.png").outputs, expected)


@pytest.mark.parametrize("shape", ["1,1,6,5", "1x1x6x5", "x=1,1,6,5", "(1, 1, 6, 5)", "1,6,5"])
def test_an_option_fixes_open_sizes(filtered, shape):
    result = infer("model.onnx", "--random-input", "--input-shape", shape)
    assert result.outputs.shape == (1, 2, 4, 3)


def test_shapes_that_cannot_be(filtered):
    def message(*arguments):
        return refused("infer", "model.onnx", "--random-input", *arguments)

    assert "give it one with --input-shape" in message()
    assert "(?, 1, ?, ?), so it cannot be (1, 2, 6, 5)" in message("--input-shape", "1,2,6,5")
    assert "must be sizes" in message("--input-shape", "1,1,0,5")
    assert "is for no input" in message("--input-shape", "1,1,6,5", "--input-shape", "y=1")
    assert "descriptor" in refused("infer", NET, "--random-input", "--input-shape", "1,28,28")


@pytest.fixture
def recurrent():
    """Writes a model whose state passes through its ports, and inputs. Returns the outputs.

    It gives out a state as it was, and hands that on to a second one, so a store that came too
    early would show."""
    m = Model(None)
    x, w = m.random(7, 4), m.random(4, 4)
    m.save_with({"last": [1, 4], "x": [1, 4], "earlier": [1, 4]},
                {"y": m.Sub("x", "earlier"), "new": m.Tanh(m.Add(m.MatMul("last", w), "x")),
                 "old": "last"})
    np.save("x.npy", x)
    last, earlier, rows = np.zeros(4), np.zeros(4), []
    for sample in x:
        rows.append([sample - earlier, np.tanh(last @ w + sample), last])
        last, earlier = rows[-1][1:]
    return np.array(rows).swapaxes(0, 1)


FEEDS = ["--feed", "new=last", "--feed", "old=earlier"]


@pytest.mark.parametrize("options", [FEEDS, ["--feed", "2=2", "--feed", "1=0", "--backend", "cpu"],
                                     [*FEEDS, "--precision", "f32"]])
def test_a_fed_input_keeps_a_state(recurrent, options):
    succeed("infer", "model.onnx", "--input", "x.npy", "--output", "out.npz", *options)
    assert_close(np.array(list(np.load("out.npz").values())), recurrent)


def test_a_state_passes_the_crosscheck(recurrent):
    result = crosscheck("model.onnx", "--input", "x.npy", "--output", "y.npy", *FEEDS)
    assert result.report["ports"]["state_bytes"] == 16
    assert 'there is no --output for "new", "old"' in result.err
    assert_close(np.load("y.npy"), recurrent[0])


def test_emitted_c_keeps_a_state_until_it_is_reset(recurrent):
    network = Emitted("model.onnx", "--calibrate", "x.npy", *FEEDS)
    x, floats = np.load("x.npy"), [np.float32] * 3
    assert_close(np.array(network.run([x[:3]], floats)), recurrent[:, :3])
    assert_close(np.array(network.run([x[3:]], floats)), recurrent[:, 3:])
    network.library.net_reset()
    assert_close(np.array(network.run([x], floats)), recurrent)


@pytest.mark.parametrize("feeds, cause", [
    (["new"], "must be OUTPUT=INPUT"), (["now=last"], 'no output "now"; it has "y", "new", "old"'),
    (["new=last", "old=last"], "fed twice"),
    (["new=last", "old=earlier", "y=x"], "the last input")])
def test_feeds_that_cannot_be(recurrent, feeds, cause):
    assert cause in refused("infer", "model.onnx", "--random-input",
                            *[f"--feed={feed}" for feed in feeds])
