"""The evaluation as floating-point arrays: creating it, stepping it with Adam, and rounding it to stored weights."""

import math

import numpy as np
from numpy.typing import NDArray

from engine._network.evaluator import pattern_bits
from engine._platform.processor import widest
from engine.board import rule_set_for
from engine.variants import Variant

Floats = NDArray[np.float32]
_ALIGNMENT = 16  # floats in a cache line
_MOMENTUM, _VARIANCE_MOMENTUM = 0.9, 0.995
_WEIGHT_DECAY = 0.01
_PATTERN_RATE = 3.0  # times Adam's
_PATTERN_DECAY = 0.001
_INITIAL_SPREAD = {"pieces": 0.08, "hidden": 0.15, "tail": 0.25, "output": 0.2, "bypass": 0.2}
_INITIAL_BIAS = {"piece_bias": 0.4, "hidden_bias": 0.3, "tail_bias": 0.2}


def _aligned_zeros(size: int) -> Floats:
    spare = np.zeros(size + _ALIGNMENT, np.float32)
    start = -spare.ctypes.data // spare.itemsize % _ALIGNMENT
    return spare[start : start + size]


class Network:
    """Starts from stored weights, or else from random ones."""

    def __init__(self, variant: Variant, rng: np.random.Generator, payload: bytes | None = None) -> None:
        fit = widest("engine.learn._fit")
        self._stored = np.dtype([(name, kind, shape) for name, shape, kind, _, _ in fit.LAYERS])
        self._ones = {name: one for name, _, _, one, _ in fit.LAYERS}
        self._limits = {name: limit for name, _, _, _, limit in fit.LAYERS}
        *dense_sizes, pattern_size = [math.prod(shape) for _, shape, *_ in fit.LAYERS]
        self._dense, self._rounded, self._gradient, self._mean, self._variance = (
            _aligned_zeros(sum(dense_sizes)) for _ in range(5)
        )
        patterns = _aligned_zeros(pattern_size)
        parts = [*np.split(self._dense, np.cumsum(dense_sizes)[:-1]), patterns]
        self._layers = dict(zip(self._ones, parts, strict=True))
        self._dense_ones = np.repeat(list(self._ones.values())[:-1], dense_sizes).astype(np.float32)
        self._dense_limits = np.repeat(list(self._limits.values())[:-1], dense_sizes).astype(np.float32)
        self._steps = 0
        for name, layer in self._layers.items():
            if payload:
                layer[:] = np.frombuffer(payload, self._stored)[name].ravel() / self._ones[name]
            else:
                layer[:] = rng.normal(_INITIAL_BIAS.get(name, 0), _INITIAL_SPREAD.get(name, 0), layer.size)
        self._round()
        rule_set = rule_set_for(variant)
        self._model = fit.Model(
            self._rounded, self._gradient, patterns, pattern_bits(rule_set), rule_set.bits[-1], variant.orthogonal
        )

    def _round(self) -> None:
        """The model runs on the values that will be stored, so that it learns round their rounding errors."""
        np.multiply(self._dense, self._dense_ones, out=self._rounded)
        np.rint(self._rounded, out=self._rounded)
        self._rounded /= self._dense_ones

    def learn(self, records: NDArray[np.void], targets: Floats, batch: NDArray[np.uint64], rate: float) -> None:
        """One step of AdamW on the records numbered in `batch`."""
        self._model.learn(records, targets, batch, _PATTERN_RATE * rate, _PATTERN_DECAY)
        self._steps += 1
        gradient = self._gradient
        gradient += 1e-12  # Keeps the averages of unused weights from decaying into slow denormal numbers.
        self._mean += (1 - _MOMENTUM) * (gradient - self._mean)
        self._variance += (1 - _VARIANCE_MOMENTUM) * (gradient * gradient - self._variance)
        correction = math.sqrt(1 - _VARIANCE_MOMENTUM**self._steps) / (1 - _MOMENTUM**self._steps)
        self._dense *= 1 - rate * _WEIGHT_DECAY
        self._dense -= rate * correction * self._mean / (np.sqrt(self._variance) + 1e-4)
        np.clip(self._dense, -self._dense_limits, self._dense_limits, out=self._dense)
        self._round()

    def logits(self, records: NDArray[np.void]) -> Floats:
        logits = np.empty(len(records), np.float32)
        self._model.predict(np.ascontiguousarray(records), logits)
        return logits

    def payload(self) -> bytes:
        stored = np.zeros(1, self._stored)
        for name, layer in self._layers.items():
            limited = np.clip(layer, -self._limits[name], self._limits[name])
            stored[name] = np.rint(limited * self._ones[name]).reshape(stored[name].shape)
        return stored.tobytes()
