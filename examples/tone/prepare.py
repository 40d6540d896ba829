"""Writes the weights of net.prototxt, its class names and a tune to try, into a folder."""

import math
import struct
import sys
import wave
from collections.abc import Iterable, Iterator
from pathlib import Path

RATE_HZ = 16000
BLOCK_SAMPLES = 256
NOTES_HZ = {"A4": 440, "E5": 659, "A5": 880, "E6": 1319}
QUIETEST_NOTE = 0.05  # Of full scale.
TUNE = ["A4", "E5", "silence", "E6", "A5"]
TUNE_RATE_HZ = 44100
NOTE_SECONDS = 0.2


def filters() -> Iterator[float]:
    """Quarter turns of a cosine under a Hann window, scaled so that a note gives its amplitude."""
    for hertz in NOTES_HZ.values():
        for quarter in range(4):
            for sample in range(BLOCK_SAMPLES):
                window = math.sin(math.pi * sample / BLOCK_SAMPLES) ** 2
                turns = hertz * sample / RATE_HZ + quarter / 4
                yield window * math.cos(2 * math.pi * turns) * 4 / BLOCK_SAMPLES


def sums() -> Iterator[float]:
    """The first class is silence, whose score is its bias alone."""
    for score in range(1 + len(NOTES_HZ)):
        for correlation in range(4 * len(NOTES_HZ)):
            yield float(score == 1 + correlation // 4)


def write_numbers(path: Path, numbers: Iterable[float]) -> None:
    path.write_text("".join(f"{number:.7f}\n" for number in numbers))


def write_tune(path: Path) -> None:
    with wave.open(str(path), "wb") as file:
        file.setnchannels(1)
        file.setsampwidth(2)
        file.setframerate(TUNE_RATE_HZ)
        for note in TUNE:
            step = 2 * math.pi * NOTES_HZ.get(note, 0) / TUNE_RATE_HZ
            samples = range(round(NOTE_SECONDS * TUNE_RATE_HZ))
            file.writeframes(b"".join(struct.pack("<h", round(10000 * math.sin(step * sample)))
                                      for sample in samples))


def main(folder: Path) -> None:
    write_numbers(folder / "conv0_kernels.txt", filters())
    write_numbers(folder / "conv0_bias.txt", [0] * 4 * len(NOTES_HZ))
    write_numbers(folder / "conv1_kernels.txt", sums())
    write_numbers(folder / "conv1_bias.txt", [QUIETEST_NOTE] + [0] * len(NOTES_HZ))
    (folder / "classes.txt").write_text("\n".join(["silence", *NOTES_HZ]) + "\n")
    write_tune(folder / "tune.wav")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
