#!/usr/bin/python3
"""Trains the example network on Debian's Fashion-MNIST and writes its files beside this script.

The layers are those of net.prototxt. Inputs are pixels divided by 255.
"""

import argparse
import gzip
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from PIL import Image

Floats = NDArray[np.float32]
Labels = NDArray[np.uint8]

DATASET = Path("/usr/share/datasets/fashion-mnist")
CLASSES = ["T-shirt/top", "Trouser", "Pullover", "Dress", "Coat",
           "Sandal", "Shirt", "Sneaker", "Bag", "Ankle boot"]
# The first test image of each of these classes ships as a picture.
PICTURES = {"ankle_boot": 9, "pullover": 2, "trouser": 1, "sandal": 5, "bag": 8}
BATCH = 64


class Layer(Protocol):
    def forward(self, x: Floats) -> Floats: ...

    def backward(self, gradient: Floats, rate: float) -> Floats: ...


class Parameter:
    """An array and its state in the Adam optimiser."""

    def __init__(self, value: Floats) -> None:
        self.value = value
        self.mean = np.zeros_like(value)
        self.square = np.zeros_like(value)
        self.steps = 0

    def update(self, gradient: Floats, rate: float) -> None:
        self.steps += 1
        self.mean += 0.1 * (gradient - self.mean)
        self.square += 0.001 * (gradient * gradient - self.square)
        rate *= (1 - 0.999**self.steps) ** 0.5 / (1 - 0.9**self.steps)
        self.value -= rate * self.mean / (np.sqrt(self.square) + 1e-8)


class Convolution:
    """Stride 1 on NHWC tensors, with weights [output][input][ky][kx]."""

    def __init__(self, rng: np.random.Generator, inputs: int, outputs: int,
                 size: int, pad: int, relu: bool) -> None:
        terms = inputs * size * size
        start = rng.normal(0, (2 / terms) ** 0.5, (outputs, terms))
        self.weights = Parameter(start.astype(np.float32))
        self.bias = Parameter(np.zeros(outputs, np.float32))
        self.size, self.pad, self.relu = size, pad, relu

    def forward(self, x: Floats) -> Floats:
        padded = np.pad(x, [(0, 0), (self.pad, self.pad), (self.pad, self.pad), (0, 0)])
        rows = sliding_window_view(padded, self.size, axis=1)
        windows = sliding_window_view(rows, self.size, axis=2)
        self.padded_shape = padded.shape
        self.patches = windows.reshape(-1, self.weights.value.shape[1])
        sums = self.patches @ self.weights.value.T + self.bias.value
        self.output: Floats = sums.reshape(*windows.shape[:3], -1)
        if self.relu:
            self.output = np.maximum(self.output, 0)
        return self.output

    def backward(self, gradient: Floats, rate: float) -> Floats:
        if self.relu:
            gradient = gradient * (self.output > 0)
        batch, height, width, outputs = gradient.shape
        flat = gradient.reshape(-1, outputs)
        taps = (flat @ self.weights.value).reshape(batch, height, width, -1, self.size, self.size)
        padded = np.zeros(self.padded_shape, np.float32)
        for y, x in np.ndindex(self.size, self.size):
            padded[:, y:y + height, x:x + width] += taps[..., y, x]
        self.weights.update(flat.T @ self.patches, rate)
        self.bias.update(flat.sum(axis=0), rate)
        return padded[:, self.pad:padded.shape[1] - self.pad, self.pad:padded.shape[2] - self.pad]


class MaxPool:
    """2 x 2 windows with stride 2."""

    def forward(self, x: Floats) -> Floats:
        batch, height, width, channels = x.shape
        windows = x.reshape(batch, height // 2, 2, width // 2, 2, channels)
        largest: Floats = windows.max(axis=(2, 4), keepdims=True)
        self.shape = x.shape
        self.winners = windows == largest
        return largest[:, :, 0, :, 0]

    def backward(self, gradient: Floats, rate: float) -> Floats:
        spread: Floats = self.winners * gradient[:, :, None, :, None]
        return spread.reshape(self.shape)


def read_set(name: str) -> tuple[Labels, Labels]:
    def read(file: str, header_bytes: int) -> Labels:
        data = gzip.decompress((DATASET / file).read_bytes())
        return np.frombuffer(data, np.uint8, offset=header_bytes)

    images = read(f"{name}-images-idx3-ubyte.gz", 16).reshape(-1, 28, 28, 1)
    return images, read(f"{name}-labels-idx1-ubyte.gz", 8)


def logits(layers: list[Layer], images: Labels) -> Floats:
    x: Floats = images.astype(np.float32) / np.float32(255)
    for layer in layers:
        x = layer.forward(x)
    return x.reshape(len(images), -1)


def train(layers: list[Layer], rng: np.random.Generator, epochs: int) -> None:
    images, labels = read_set("train")
    for epoch in range(epochs):
        rate = 0.001 * (1 + float(np.cos(np.pi * epoch / epochs)))
        batches = np.array_split(rng.permutation(len(images)), len(images) // BATCH)
        loss = 0.0
        for batch in batches:
            scores = logits(layers, images[batch])
            gradient = np.exp(scores - scores.max(axis=1, keepdims=True))
            gradient /= gradient.sum(axis=1, keepdims=True)
            right = (np.arange(len(batch)), labels[batch])
            loss -= float(np.log(gradient[right]).mean())
            gradient[right] -= 1
            gradient = gradient.reshape(len(batch), 1, 1, -1) / len(batch)
            for layer in reversed(layers):
                gradient = layer.backward(gradient, rate)
        print(f"epoch {epoch + 1} of {epochs}: loss {loss / len(batches):.4f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--epochs", type=int, default=6)
    parser.add_argument("--out", type=Path, default=Path(__file__).parent)
    args = parser.parse_args()

    rng = np.random.default_rng(1)
    layers: list[Layer] = [Convolution(rng, 1, 16, size=3, pad=1, relu=True), MaxPool(),
                           Convolution(rng, 16, 32, size=3, pad=1, relu=True), MaxPool(),
                           Convolution(rng, 32, 10, size=7, pad=0, relu=False)]
    train(layers, rng, args.epochs)

    images, labels = read_set("t10k")
    scores = np.concatenate([logits(layers, part) for part in np.array_split(images, 50)])
    print(f"test accuracy {np.mean(scores.argmax(axis=1) == labels):.2%}; "
          f"scores from {scores.min():.1f} to {scores.max():.1f}")

    (args.out / "pictures").mkdir(parents=True, exist_ok=True)
    for index, layer in enumerate(layers):
        if isinstance(layer, Convolution):
            layer.weights.value.astype("<f4").tofile(args.out / f"conv{index}_kernels.bin")
            layer.bias.value.astype("<f4").tofile(args.out / f"conv{index}_bias.bin")
    (args.out / "classes.txt").write_text("\n".join(CLASSES) + "\n")
    for name, label in PICTURES.items():
        first = int(np.argmax(labels == label))
        Image.fromarray(images[first, :, :, 0]).save(args.out / "pictures" / f"{name}.png")


if __name__ == "__main__":
    main()
