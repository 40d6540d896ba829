#!/usr/bin/python3
"""Trains a small residual CNN on Fashion-MNIST in PyTorch, exports it as ONNX, and compares its
accuracy there with that on the simulated accelerator. Exits with status 1 if a precision loses more
than a point. The files go in build/pytorch."""

import gzip
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import torch
from torch import nn

ROOT = Path(__file__).resolve().parents[2]
DATASET = Path("/usr/share/datasets/fashion-mnist")


class Network(nn.Module):  # type: ignore[misc]  # mypy does not look into torch.
    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Sequential(nn.Conv2d(1, 16, 3, 1, 1), nn.BatchNorm2d(16), nn.ReLU(),
                                  nn.MaxPool2d(2))
        self.block = nn.Sequential(nn.Conv2d(16, 16, 3, 1, 1, groups=16), nn.BatchNorm2d(16),
                                   nn.ReLU6(), nn.Conv2d(16, 16, 1), nn.BatchNorm2d(16))
        self.head = nn.Sequential(nn.ReLU(), nn.Conv2d(16, 32, 3, 2, 1), nn.ReLU())
        self.scores = nn.Linear(32 * 7 * 7, 10)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        x = self.stem(x)
        x = self.head(x + self.block(x))
        scores: torch.Tensor = self.scores(x.view(x.size(0), -1))
        return scores


def load(part: str) -> tuple[torch.Tensor, torch.Tensor]:
    def values(name: str, header_bytes: int) -> torch.Tensor:
        data = gzip.decompress((DATASET / f"{part}-{name}-ubyte.gz").read_bytes())
        return torch.tensor(np.frombuffer(data, np.uint8, offset=header_bytes))

    return values("images-idx3", 16).reshape(-1, 1, 28, 28) / 255, values("labels-idx1", 8).long()


def train(images: torch.Tensor, labels: torch.Tensor) -> Network:
    torch.manual_seed(0)
    network = Network()
    optimiser = torch.optim.Adam(network.parameters())
    for rate in (3e-3, 5e-4):
        optimiser.param_groups[0]["lr"] = rate
        for batch in torch.randperm(len(labels)).reshape(-1, 100):
            optimiser.zero_grad()
            nn.functional.cross_entropy(network(images[batch]), labels[batch]).backward()
            optimiser.step()
    network.eval()
    return network


def main() -> None:
    folder = ROOT / "build/pytorch"
    folder.mkdir(exist_ok=True)
    images, labels = load("train")
    network = train(images, labels)
    torch.onnx.export(network, images[:1], str(folder / "net.onnx"), input_names=["image"],
                      dynamic_axes={"image": {0: "batch"}})
    np.save(folder / "calibration.npy", images[:500].numpy())

    images, labels = load("t10k")
    with torch.no_grad():
        accuracy = {"PyTorch": np.mean((network(images).argmax(1) == labels).numpy())}
    for precision in ("fx16", "sa8"):
        subprocess.run([str(ROOT / "build/bin/rvdla"), "infer", "net.onnx", "--input",
                        str(DATASET / "t10k-images-idx3-ubyte.gz"), "--calibrate",
                        "calibration.npy", "--precision", precision, "--json", "run.json"],
                       cwd=folder, check=True, stdout=subprocess.DEVNULL)
        predictions = json.loads((folder / "run.json").read_text())["predictions"]
        accuracy[precision] = np.mean(labels.numpy() == predictions)
    for name, share in accuracy.items():
        print(f"{name:<8}{share:8.2%}")
    sys.exit(int(min(accuracy.values()) < accuracy["PyTorch"] - 0.01))


if __name__ == "__main__":
    main()
