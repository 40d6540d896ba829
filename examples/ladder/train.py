#!/usr/bin/python3
"""Trains a 784-128-10 network on Debian's Fashion-MNIST, and writes m0.bin, m1.bin and input.bin
beside this script. It has no biases, so its weights can be scaled to integers freely."""

import gzip
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

DATASET = Path("/usr/share/datasets/fashion-mnist")
Integers = NDArray[np.int64]


def load(part: str) -> tuple[Integers, Integers]:
    def values(name: str, header_bytes: int) -> Integers:
        data = gzip.decompress((DATASET / f"{part}-{name}-ubyte.gz").read_bytes())
        return np.frombuffer(data, np.uint8, offset=header_bytes).astype(np.int64)

    return values("images-idx3", 16).reshape(-1, 784), values("labels-idx1", 8)


def train(images: Integers, labels: Integers) -> list[Integers]:
    rng = np.random.default_rng(0)
    m0, m1 = rng.normal(0, 0.05, (128, 784)), rng.normal(0, 0.1, (10, 128))
    for rate in np.linspace(0.2, 0.01, 12):
        for batch in rng.permutation(len(labels)).reshape(-1, 100):
            x = images[batch] / 255
            hidden = np.maximum(x @ m0.T, 0)
            error = np.exp(hidden @ m1.T)
            error = (error / error.sum(1, keepdims=True) - np.eye(10)[labels[batch]]) / len(batch)
            m0 -= rate * ((error @ m1) * (hidden > 0)).T @ x
            m1 -= rate * error.T @ hidden
    return [np.round(m * 127 / np.abs(m).max()).astype(np.int64) for m in (m0, m1)]


def main() -> None:
    m0, m1 = train(*load("train"))
    images, labels = load("t10k")
    scores = (np.maximum(images @ m0.T, 0) @ m1.T).astype(np.int32)
    print(f"test accuracy {np.mean(scores.argmax(1) == labels):.2%}")
    for name, matrix in (("m0", m0), ("m1", m1), ("input", images[:1].T)):
        words = np.concatenate([matrix.shape, matrix.ravel()])
        words.astype("<i4").tofile(Path(__file__).with_name(f"{name}.bin"))


if __name__ == "__main__":
    main()
