"""Writes families.npz: models that each hold many operators of one family and type, inputs, and
what TensorFlow Lite's reference kernels give for them. It needs TensorFlow, which the tests do not.
The stored file is from 2.19. Usage: families.py [SEED FILE]"""

import sys
from pathlib import Path

import numpy as np
import tensorflow as tf

sys.path.append(str(Path(__file__).resolve().parents[1] / "system"))

import array_cases  # noqa: E402
import element_cases  # noqa: E402
import layer_cases  # noqa: E402
import state_cases  # noqa: E402
from draw import Draw  # noqa: E402

SAMPLES = 3


def reference_outputs(model, inputs, ordinary=False):
    kernels = tf.lite.experimental.OpResolverType
    chosen = kernels.BUILTIN_WITHOUT_DEFAULT_DELEGATES if ordinary else kernels.BUILTIN_REF
    reference = tf.lite.Interpreter(model_content=model, experimental_op_resolver_type=chosen)
    reference.allocate_tensors()
    steps = []
    for sample in zip(*inputs):
        for port, values in zip(reference.get_input_details(), sample):
            reference.set_tensor(port["index"], values)
        reference.invoke()
        steps.append([reference.get_tensor(port["index"])
                      for port in reference.get_output_details()])
    return [np.array(output) for output in zip(*steps)]


def main(seed=0, path=Path(__file__).with_name("families.npz")):
    stored = {}
    for module in (element_cases, array_cases, layer_cases, state_cases):
        for case, types in module.CASES.items():
            for element_type in types.split():
                name = f"{case.__name__}_{element_type}"
                model = Draw(element_type, [int(seed), *name.encode()])
                case(model)
                inputs = [model.samples(each, SAMPLES) for each in model.inputs]
                written = model.bytes()
                outputs = reference_outputs(written, inputs, case is element_cases.ordinary)
                stored[f"{name}.model"] = np.frombuffer(written, np.uint8)
                stored |= {f"{name}.input{i}": each for i, each in enumerate(inputs)}
                stored |= {f"{name}.output{i}": each for i, each in enumerate(outputs)}
    np.savez_compressed(path, **stored)


if __name__ == "__main__":
    main(*sys.argv[1:])
