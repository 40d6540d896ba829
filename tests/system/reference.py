"""The example network in floating point, written apart from both rvdla and train.py."""

import gzip
from pathlib import Path

import numpy as np

from harness import EXAMPLE

DATASET = Path("/usr/share/datasets/fashion-mnist")
TEST_IMAGES = DATASET / "t10k-images-idx3-ubyte.gz"
TEST_LABELS = DATASET / "t10k-labels-idx1-ubyte.gz"


def fashion_test_set():
    images = np.frombuffer(gzip.decompress(TEST_IMAGES.read_bytes()), np.uint8, offset=16)
    labels = gzip.decompress(TEST_LABELS.read_bytes())
    return images.reshape(-1, 28, 28, 1), np.frombuffer(labels, np.uint8, offset=8)


def convolve(x, weights, bias, pad=0, stride=1, groups=1):
    """x is NHWC, and weights are [output][input / groups][ky][kx]."""
    size = weights.shape[-1]
    x = np.pad(x, [(0, 0), (pad, pad), (pad, pad), (0, 0)])
    height, width = x.shape[1] - size + 1, x.shape[2] - size + 1
    parts = [sum(inputs[:, ky:ky + height:stride, kx:kx + width:stride] @ kernels[:, :, ky, kx].T
                 for ky in range(size) for kx in range(size))
             for inputs, kernels in zip(np.split(x, groups, axis=3), np.split(weights, groups))]
    return np.concatenate(parts, axis=3) + bias


def pool(x, dim, stride, reduce):
    """Windows that hang over the edge are cut short."""
    rows, columns = (range(0, size - dim + stride, stride) for size in x.shape[1:3])
    result = [[reduce(x[:, top:top + dim, left:left + dim], axis=(1, 2)) for left in columns]
              for top in rows]
    return np.transpose(result, (2, 0, 1, 3))


def example_scores(pixels):
    x = pixels.astype(np.float32) / 255
    for index, outputs, size, pad in ((0, 16, 3, 1), (2, 32, 3, 1), (4, 10, 7, 0)):
        weights = np.fromfile(EXAMPLE / f"conv{index}_kernels.bin", "<f4")
        bias = np.fromfile(EXAMPLE / f"conv{index}_bias.bin", "<f4")
        x = convolve(x, weights.reshape(outputs, -1, size, size), bias, pad)
        if index < 4:
            x = pool(np.maximum(x, 0), 2, 2, np.max)
    return x
