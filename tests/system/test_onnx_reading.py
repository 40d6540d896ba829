"""The ONNX importer refuses by name whatever it would otherwise ignore, and reads other files only
from the model's folder."""

import os
from pathlib import Path

import numpy as np
import pytest
from onnx import TensorProto, helper

from harness import infer, refused, rvdla, write
from onnx_examples import EXAMPLES
from onnx_models import Model
from test_sweep import stored as stored_runs

ONES = np.ones((1, 1, 1, 1), np.float32)


def refusal(m, output):
    return refused("infer", m.save(output), "--random-input")


@pytest.mark.parametrize("name", EXAMPLES)
def test_every_node_refuses_an_attribute_that_nothing_reads(name):
    model = EXAMPLES[name]().proto()
    model.graph.node[-1].attribute.append(helper.make_attribute("novelty", 1))
    message = refused("infer", write("m.onnx", model.SerializeToString()), "--random-input")
    assert "attribute novelty" in message and model.graph.node[-1].op_type in message


def test_what_is_unread_is_named():
    m = Model([1, 1, 4, 4])
    y = m.Sum(m.Conv("x", ONES, ceil_mode=1), m.Add("x", ONES, axis=1), m.Relu("x", "x"),
              m.MaxPool("x", kernel_shape=[1, 1], outputs=2)[1], m.Cast("x", to=17))
    message = refusal(m, y)
    for part in ('Conv (node 0 "n0": rvdla does not read its attribute ceil_mode)',
                 'Add (node 1 "n1": rvdla does not read its attribute axis)',
                 'Relu (node 2 "n2": rvdla does not read its input 1 "x")',
                 'MaxPool (node 3 "n3": its output 1 "n3.1" is used)', "type float8e4m3fn"):
        assert part in message


def test_an_attribute_of_another_type_is_not_taken_as_zero():
    m = Model([1, 4])
    assert "alpha is of type INT, and must be FLOAT" in refusal(m, m.LeakyRelu("x", alpha=2))


def test_an_unknown_operator_set_is_named():
    m = Model([1, 4], opset=99)
    assert "operator set 99 of ai.onnx is unknown" in refusal(m, m.Relu("x"))
    m = Model([1, 4])
    m.opsets["com.microsoft"] = 2
    assert "set 2 of com.microsoft is unknown" in refusal(m, m.Gelu("x", domain="com.microsoft"))
    m = Model([1, 4])
    assert "com.example.Relu (node 0" in refusal(m, m.Relu("x", domain="com.example"))


@pytest.mark.parametrize("opset, training", [
    (5, dict(is_test=1, consumed_inputs=[0, 0, 0, 1, 1])), (7, dict(spatial=1)),
    (15, dict(training_mode=0))])
def test_what_has_no_bearing_on_the_result_is_accepted(opset, training):
    m = Model([1, 1, 1, 2], opset=opset)
    m.opsets["ai.onnx.ml"] = 99
    one = np.ones(1, np.float32)
    y = m.BatchNormalization("x", one, one, one, one, epsilon=0.0, momentum=0.5, **training)
    y = m.Dropout(m.MaxPool(y, kernel_shape=[1, 1], storage_order=1), ratio=0.5, outputs=2)[0]
    np.save("in.npy", [[[[0.5, -2]]]])
    assert infer(m.save(y), "--input", "in.npy").outputs.ravel().tolist() == [0.5, -2]


def test_unknown_operators_inside_functions_and_branches_are_listed():
    m, branch = Model([1, 4]), Model(None, prefix="b")
    m.functions = [helper.make_function("mine", "F", ["x"], ["y"],
                                        [helper.make_node("Inside", ["x"], ["y"])], [])]
    graph = branch.graph([], [branch.Below("x")])
    y = m.If(m.F(m.F("x", domain="mine"), domain="mine"), then_branch=graph, else_branch=graph)
    message = refusal(m, y)
    assert message.count("Inside (node 0)") == 1 and 'Below (node 2 "bn0")' in message


def test_conditions_must_be_constant_and_functions_must_end():
    m, branch = Model([1]), Model(None, prefix="b")
    graph = branch.graph([], [branch.Relu("x")])
    y = m.If(m.Less("x", np.float32(0)), then_branch=graph, else_branch=graph)
    assert "its condition is not one constant" in refusal(m, y)
    m = Model([1])
    m.functions = [helper.make_function("mine", "F", ["x"], ["y"],
                                        [helper.make_node("F", ["x"], ["y"], domain="mine")], [])]
    assert "nested more than 32 deep" in refusal(m, m.F("x", domain="mine"))


def test_a_functions_default_attribute_is_used():
    m = Model([1, 1])
    node = helper.make_node("LeakyRelu", ["x"], ["y"])
    node.attribute.add(name="alpha", ref_attr_name="slope", type=1)
    m.functions = [helper.make_function("mine", "F", ["x"], ["y"], [node], [])]
    # Field 11, which is newer than Debian's schema.
    default = helper.make_attribute("slope", 0.5).SerializeToString()
    m.functions[0].MergeFromString(bytes([11 << 3 | 2, len(default)]) + default)
    np.save("in.npy", [[-2.0]])
    assert infer(m.save(m.F("x", domain="mine")), "--input", "in.npy").outputs.item() == -1


def with_external_data(**entries):
    Path("folder").mkdir(exist_ok=True)
    for path in ("folder/data", "outside"):
        write(path, np.float32([9, 1, 2, 9]).tobytes())
    np.save("in.npy", [[0.5, 0.5]])
    tensor = TensorProto(dims=[2], data_type=TensorProto.FLOAT, data_location=TensorProto.EXTERNAL)
    for key, value in {"location": "data", "offset": "4", "length": "8", **entries}.items():
        tensor.external_data.add(key=key, value=value)
    m = Model([1, 2])
    return m.save(m.Add("x", tensor), "folder/model.onnx"), "--input", "in.npy"


def test_external_data_is_read_and_is_not_overwritten():
    arguments = with_external_data()
    assert infer(*arguments).outputs.tolist() == [[1.5, 2.5]]
    assert "folder/data" in refused("infer", *arguments, "--json", "folder/data")
    assert np.fromfile("folder/data", np.float32).tolist() == [9, 1, 2, 9]


def test_external_data_comes_only_from_the_models_folder():
    with_external_data()
    os.symlink("../outside", "folder/link")
    os.mkfifo("folder/pipe")
    for entries, cause in [
            *((dict(location=place), "outside the model's folder")
              for place in ("../outside", "a/../../outside", os.path.abspath("outside"), "link")),
            (dict(location="pipe"), "not a regular file"),
            (dict(location="gone"), "cannot be read"),
            (dict(offset="12"), "truncated"), (dict(length="-1"), "no number"),
            (dict(length="12"), "has 3 values"), (dict(compression="zip"), "compression")]:
        assert cause in refused("infer", *with_external_data(**entries))


def test_a_sweep_runs_again_when_the_external_data_changes():
    model = with_external_data()[0]
    write("sweep.txtpb", f'network {{ path: "{model}" }}')
    stored = []
    for values in ([9, 1, 2, 9], [9, 1, 2, 9], [9, 3, 4, 9]):
        write("folder/data", np.float32(values).tobytes())
        assert rvdla("sweep", "sweep.txtpb", "--out", "out").status == 0
        stored.append(stored_runs("out"))
    assert stored == [1, 1, 2]
