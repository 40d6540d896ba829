"""The rules of docs/arithmetic.md, on Python's integers. All but `scale_of` also take arrays."""

import math

import numpy as np

TOP = 2**31 - 1


def each(function):
    return np.vectorize(lambda *words: function(*map(int, words)), otypes=[np.int64])


def saturate(value):
    return max(-TOP - 1, min(TOP, value))


def halves_up(value, bits):
    return (2 * value + 2**bits) // 2**(bits + 1)


def halves_away(value, bits):
    return np.sign(value) * halves_up(abs(value), bits)


def times(a, b):
    return halves_up(int(a) * int(b), 31)


def scale_of(factor):
    fraction, exponent = math.frexp(abs(factor))
    multiplier = math.floor(fraction * 2**31 + 0.5)
    if multiplier == 2**31:
        multiplier, exponent = 2**30, exponent + 1
    if exponent < -31:
        return 0, 0
    return int(math.copysign(multiplier, factor)), min(exponent, 31)


def scale_between(source, target):
    if source.kind == target.kind == "fx16":
        return TOP, target.bits - source.bits
    return scale_of(source.step / target.step)


def scale_of_product(a, b, target):
    if target.kind == "fx16":
        return TOP, target.bits - a.bits - b.bits
    return scale_of(float(np.float32(a.scale) * np.float32(b.scale) / np.float32(target.scale)))


@each
def rescale(value, multiplier, exponent):
    return halves_away(times(saturate(value << max(exponent, 0)), multiplier), max(-exponent, 0))


@each
def exp(argument):
    """From 26 fractional bits to 31."""
    if argument == 0:
        return TOP
    quarters, rest = divmod(-argument - 1, 2**24)
    x = 2**28 - 32 * (rest + 1)
    square = times(x, x)
    higher = halves_away(times(square, square), 2) + times(square, x)
    series = x + halves_away(times(higher, round(2**31 / 3)) + square, 1)
    result = round(math.exp(-1 / 8) * 2**31)
    result += times(result, series)
    for bit in range(7):
        if quarters >> bit & 1:
            result = times(result, round(math.exp(-2**bit / 4) * 2**31))
    return result


@each
def one_over_one_plus(x):
    half = (x + 2**31) // 2
    guess = round(48 / 17 * 2**29) + times(half, round(-32 / 17 * 2**29))
    for _ in range(3):
        guess += saturate(4 * times(guess, 2**29 - times(half, guess)))
    return saturate(2 * guess)


def sigmoid(argument):
    argument = np.clip(argument, -TOP - 1, TOP)
    upper = one_over_one_plus(exp(-np.abs(argument)))
    return np.where(argument >= 0, upper, TOP - upper)


def tanh(argument):
    return np.clip(2 * sigmoid(2 * argument) - 2**31, -TOP - 1, TOP)


def from_unit(value, form, extra_bits=0):
    """From 31 fractional bits, and `extra_bits` more, to steps of a format."""
    multiplier, exponent = scale_of(1 / form.step)
    if multiplier == 2**30:
        exponent -= 1
    else:
        value = each(times)(value, multiplier)
    shift = 31 + extra_bits - exponent
    return np.where(shift > 31, 0, halves_away(value, shift))
