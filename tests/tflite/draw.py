"""A model of one element type, whose scales and constants are drawn at random."""

import numpy as np

from tflite_models import REAL, Kind, Model


class Draw(Model):
    def __init__(self, element_type, seed):
        super().__init__()
        self.type = element_type
        self.is_real = element_type == "float32"
        self.rng = np.random.default_rng(seed)
        self.limits = {}

    def kind(self, size=4, element_type=None):
        """One that holds about -size to size."""
        element_type = element_type or self.type
        if element_type == "float32":
            return REAL
        size *= self.rng.uniform(0.8, 1.25)
        if element_type == "int16":
            return Kind("int16", size / 32768)
        zero = self.rng.integers(-30, 30) + 128 * (element_type == "uint8")
        return Kind(element_type, size / 128, zero)

    def fixed(self, scale, zero, wide_scale=2**-15):
        """For an operator that prescribes its output's format. `zero` is that of int8."""
        if self.type in ("int8", "uint8"):
            return Kind(self.type, scale, zero + 128 * (self.type == "uint8"))
        return REAL if self.is_real else Kind("int16", wide_scale)

    def elements(self, kind, shape, limits=None):
        if kind.type.startswith("float"):
            return self.rng.uniform(*(limits or (-4, 4)), shape).astype(kind.type)
        whole = np.iinfo(kind.type)
        least, most = limits or (whole.min + (kind.zero == 0 and whole.min < 0), whole.max)
        return self.rng.integers(least, most + 1, shape).astype(kind.type)

    def random(self, kind, shape, limits=None):
        return self.constant(self.elements(kind, shape, limits), kind)

    def bounded_input(self, kind, shape, limits):
        tensor = self.input(kind, shape)
        self.limits[tensor.index] = limits
        return tensor

    def positive_input(self, shape):
        kind = self.kind()
        limits = (0.3, 4) if self.is_real else (kind.zero + 1, np.iinfo(kind.type).max)
        return self.bounded_input(kind, shape, limits)

    def samples(self, tensor, count):
        return self.elements(tensor.kind, (count, *tensor.shape), self.limits.get(tensor.index))

    def weights(self, shape, axis=None):
        """With an axis, int8 has a scale for each position along it."""
        if self.is_real:
            return self.random(REAL, shape, (-0.5, 0.5))
        if self.type == "uint8":
            return self.random(self.kind(0.5), shape)
        scales = self.rng.uniform(0.003, 0.005, () if axis is None else shape[axis])
        return self.random(Kind("int8", scales, 0, axis or 0), shape)

    def bias(self, x, weights, size):
        if self.is_real:
            return self.random(REAL, [size], (-1, 1))
        scale = np.float32(x.kind.scale) * np.float32(weights.kind.scale)
        most = int(1 / np.max(scale))
        kind = Kind("int64" if self.type == "int16" else "int32", scale)
        return self.random(kind, [size], (-most, most))
