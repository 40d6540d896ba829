"""Writes TensorFlow Lite models operator by operator, with flatc and spec/tflite.fbs."""

import json
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

SCHEMA = Path(__file__).resolve().parents[2] / "spec/tflite.fbs"


@dataclass(frozen=True)
class Kind:
    """A tensor's type and, if it is quantised, its scale or scales."""
    type: str
    scale: object = None
    zero: int = 0
    axis: int = 0

    def fields(self):
        fields = dict(type=self.type.upper())
        if self.scale is not None:
            scales = np.atleast_1d(np.float32(self.scale)).tolist()
            fields["quantization"] = dict(scale=scales, zero_point=[int(self.zero)] * len(scales),
                                          quantized_dimension=self.axis)
        return fields


REAL, INT32, INT64, BOOL = Kind("float32"), Kind("int32"), Kind("int64"), Kind("bool")


@dataclass(frozen=True)
class Tensor:
    index: int
    kind: Kind
    shape: tuple


class Subgraph:
    def __init__(self, model):
        self.model = model
        self.number = len(model.fields["subgraphs"])
        self.fields = dict(tensors=[], inputs=[], outputs=[], operators=[])
        self.inputs = []
        model.fields["subgraphs"].append(self.fields)

    def tensor(self, kind, shape=(), **fields):
        index = len(self.fields["tensors"])
        self.fields["tensors"].append(
            dict(name=f"t{index}", shape=list(shape), **kind.fields(), **fields))
        return Tensor(index, kind, tuple(shape))

    def input(self, kind, shape, **fields):
        self.inputs.append(self.tensor(kind, shape, **fields))
        self.fields["inputs"].append(self.inputs[-1].index)
        return self.inputs[-1]

    def constant(self, values, kind=INT32):
        array = np.asarray(values, "int8" if kind.type == "int4" else kind.type)
        data = array.tobytes()
        if kind.type == "int4":
            halves = array.ravel().view(np.uint8) & 15
            data = (halves[::2] | halves[1::2] << 4).tobytes()
        buffers = self.model.fields["buffers"]
        buffers.append(dict(data=list(data)))
        return self.tensor(kind, array.shape, buffer=len(buffers) - 1)

    def index_of(self, operand):
        """None is an absent input, and numbers are int32 constants."""
        if operand is None:
            return -1
        return (operand if isinstance(operand, Tensor) else self.constant(operand)).index

    def add(self, name, inputs, kinds=None, fields=None, **options):
        """`kinds` is that of the output, by default the first input's, or a list for several. Each
        option is a table, such as Add=dict(...). Outputs state no shape."""
        if kinds is None:
            kinds = next(each.kind for each in inputs if isinstance(each, Tensor))
        outputs = [self.tensor(kind) for kind in (kinds if isinstance(kinds, list) else [kinds])]
        operator = dict(opcode_index=self.model.code(name),
                        inputs=[self.index_of(each) for each in inputs],
                        outputs=[each.index for each in outputs], **(fields or {}))
        for table, values in options.items():
            operator |= dict(builtin_options_type=f"{table}Options", builtin_options=values)
        self.fields["operators"].append(operator)
        return outputs if isinstance(kinds, list) else outputs[0]

    def output(self, *tensors):
        self.fields["outputs"] += [each.index for each in tensors]

    def result(self, *arguments, **options):
        """An operator whose outputs are the subgraph's."""
        outputs = self.add(*arguments, **options)
        self.output(*(outputs if isinstance(outputs, list) else [outputs]))
        return outputs


class Model(Subgraph):
    """It is also its own first subgraph."""

    def __init__(self):
        self.file = File()
        super().__init__(self.file)

    def subgraph(self):
        return Subgraph(self.file)

    def bytes(self):
        return encode(self.file.fields)


class File:
    def __init__(self):
        self.fields = dict(version=3, operator_codes=[], subgraphs=[], buffers=[{}])

    def code(self, name):
        entry = dict(builtin_code=name, version=2 if name == "BROADCAST_TO" else 1)
        if not name.isupper():
            entry = dict(builtin_code="CUSTOM", custom_code=name)
        if entry not in self.fields["operator_codes"]:
            self.fields["operator_codes"].append(entry)
        return self.fields["operator_codes"].index(entry)


def flatc(options, name, contents, result, schema=None):
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        (folder / "schema.fbs").write_text(schema or SCHEMA.read_text())
        (folder / name).write_bytes(contents)
        subprocess.run(["flatc", "--no-warnings", *options, name], cwd=folder, check=True)
        return (folder / result).read_bytes()


def encode(fields, *options, schema=None):
    return flatc([*options, "-b", "schema.fbs"], "m.json", json.dumps(fields).encode(), "m.bin",
                 schema)


def decode(model):
    """Scales keep only six decimals."""
    return json.loads(flatc(["--strict-json", "-t", "schema.fbs", "--"], "m.bin", model, "m.json"))
