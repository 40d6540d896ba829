"""Writes operators.npz: small int8 models, inputs, and what TensorFlow Lite's reference kernels
give for them. It needs TensorFlow, which the tests do not. The stored file is from 2.19."""

from pathlib import Path

import numpy as np
import tensorflow as tf

L = tf.keras.layers
SHAPE = (8, 7, 4)
BIASED = dict(bias_initializer="random_normal")


def conv(outputs, kernel, **options):
    return L.Conv2D(outputs, kernel, **BIASED, **options)


def of_two_branches(layer):
    return lambda x: layer([conv(3, 1)(x), conv(3, 3, padding="same", activation="relu")(x)])


def classifier(x):
    return L.Dense(10, **BIASED)(L.Dense(9, "relu", **BIASED)(L.Flatten()(conv(2, 3)(x))))


def gated(x):
    return L.Multiply()([x, L.Dense(4, "sigmoid")(L.GlobalAvgPool2D(keepdims=True)(x))])


CASES = dict(
    dilated=conv(5, (3, 2), dilation_rate=(2, 3), padding="same", activation="relu6"),
    strided=conv(9, (4, 5), strides=(3, 2), padding="same"), grouped=conv(8, 3, groups=2),
    depthwise=L.DepthwiseConv2D(3, 2, "same", 3, **BIASED),
    dilated_depthwise=L.DepthwiseConv2D(3, dilation_rate=2, padding="same"),
    one_dimensional=lambda x: L.Conv1D(5, 3)(L.Reshape((-1, 4))(x)),
    dense=classifier, float_ports=classifier, uint8_ports=lambda x: L.Softmax()(classifier(x)),
    gated=gated, matmul=of_two_branches(L.Lambda(lambda t: tf.matmul(*t, transpose_b=True))),
    max_pool=L.MaxPool2D(3, 2, "same"), average_pool=L.AvgPool2D(3, 2, "same"),
    global_max=L.GlobalMaxPool2D(), mean=lambda x: L.GlobalAvgPool2D()(conv(16, 3)(x)),
    mean_of_channels=L.Lambda(lambda t: tf.reduce_mean(t, -1)),
    add=of_two_branches(L.Add()), subtract=of_two_branches(L.Subtract()),
    multiply=of_two_branches(L.Multiply()), minimum=of_two_branches(L.Minimum()),
    maximum=of_two_branches(L.Maximum()), concatenate=of_two_branches(L.Concatenate(1)),
    pad=lambda x: L.MaxPool2D(2)(L.ZeroPadding2D(((0, 1), (2, 1)))(x)),
    fused_pad=lambda x: conv(4, 3, strides=2)(L.ZeroPadding2D(((0, 1), (0, 1)))(x)),
    transpose=L.Permute((3, 1, 2)), relu6=L.ReLU(6.0), leaky_relu=L.LeakyReLU(0.2),
    prelu=L.PReLU("random_normal", shared_axes=[1, 2]), sigmoid=L.Activation("sigmoid"),
    tanh=L.Activation("tanh"), softmax=L.Softmax(),
    l2_normalize=L.Lambda(lambda t: tf.math.l2_normalize(t, -1)),
    transposed=lambda x: L.Conv2DTranspose(3, 3, 2)(L.Activation("hard_silu")(x)))


def convert(name, samples):
    x = L.Input(SHAPE)
    converter = tf.lite.TFLiteConverter.from_keras_model(tf.keras.Model(x, CASES[name](x)))
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    converter.representative_dataset = lambda: ([sample[None]] for sample in samples)
    converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
    converter.inference_input_type = converter.inference_output_type = {
        "float_ports": tf.float32, "uint8_ports": tf.uint8}.get(name, tf.int8)
    return converter.convert()


def main():
    rng, stored = np.random.default_rng(0), {}
    for name in CASES:
        samples = rng.uniform(-5, 7, (4, *SHAPE)).astype(np.float32)
        model = convert(name, samples)
        reference = tf.lite.Interpreter(
            model_content=model,
            experimental_op_resolver_type=tf.lite.experimental.OpResolverType.BUILTIN_REF)
        reference.allocate_tensors()
        source, target = reference.get_input_details()[0], reference.get_output_details()[0]
        if name != "float_ports":
            samples = rng.integers(0, 256, samples.shape).astype(source["dtype"])
        outputs = []
        for sample in samples:
            reference.set_tensor(source["index"], sample[None])
            reference.invoke()
            outputs.append(reference.get_tensor(target["index"])[0])
        stored |= {f"{name}.model": np.frombuffer(model, np.uint8), f"{name}.input": samples,
                   f"{name}.output": np.array(outputs)}
    np.savez_compressed(Path(__file__).with_name("operators.npz"), **stored)


if __name__ == "__main__":
    main()
