"""The evaluation as floating-point arrays: creating it, stepping it with Adam, and rounding it to stored weights."""

import math

import numpy as np
from numpy.typing import NDArray

from engine._network.architecture import PLAIN, Architecture, architecture_of
from engine._network.layout import PATTERN_LAYER, STAGE_LAYERS, Layer, pattern_bits
from engine._platform.processor import widest
from engine.board import rule_set_for
from engine.learn import _adam
from engine.variants import Variant

Floats = NDArray[np.float32]
_ALIGNMENT = 16  # floats in a cache line
PATTERN_PACE = 3.0  # the patterns' usual rate, as a multiple of Adam's
_PATTERN_DECAY = 0.001
_INITIAL_SPREAD = {"pieces": 0.08, "hidden": 0.15, "tail": 0.25, "output": 0.2, "bypass": 0.2}
_INITIAL_BIAS = {"piece_bias": 0.4, "hidden_bias": 0.3, "tail_bias": 0.2}


def _aligned_zeros(size: int) -> Floats:
    spare = np.zeros(size + _ALIGNMENT, np.float32)
    start = -spare.ctypes.data // spare.itemsize % _ALIGNMENT
    return spare[start : start + size]


def _padded_size(layer: Layer) -> int:
    return -(-math.prod(layer.shape) // _ALIGNMENT) * _ALIGNMENT


_STAGE_SIZES = list(map(_padded_size, STAGE_LAYERS))


def _by_stage(dense: Floats) -> list[dict[str, Floats]]:
    """Views of each stage's layers, which lie end to end so that one step of Adam moves them all."""
    stages = [np.split(stage, np.cumsum(_STAGE_SIZES)[:-1]) for stage in dense.reshape(-1, sum(_STAGE_SIZES))]
    return [
        {layer.name: part[: math.prod(layer.shape)] for layer, part in zip(STAGE_LAYERS, parts, strict=True)}
        for parts in stages
    ]


def _decode(layer: Layer, stored: bytes) -> Floats:
    return np.frombuffer(stored, f"<i{layer.size}").astype(np.float32) / np.float32(layer.one)


def _encode(layer: Layer, values: Floats) -> bytes:
    return np.rint(np.clip(values, -layer.limit, layer.limit) * layer.one).astype(f"<i{layer.size}").tobytes()


class Network:
    """Starts from stored weights, whose architecture it keeps unless given another, or else from random ones."""

    def __init__(
        self,
        variant: Variant,
        rng: np.random.Generator,
        payload: bytes | None = None,
        architecture: Architecture | None = None,
    ) -> None:
        architecture = architecture or (architecture_of(payload) if payload else PLAIN)
        self._dense, self._rounded, self._gradient, self._mean, self._variance = (
            _aligned_zeros(architecture.stages * sum(_STAGE_SIZES)) for _ in range(5)
        )
        self._dense_ones, self._dense_limits = (
            np.tile(np.repeat(np.array(values, np.float32), _STAGE_SIZES), architecture.stages)
            for values in ([layer.one for layer in STAGE_LAYERS], [layer.limit for layer in STAGE_LAYERS])
        )
        self._patterns = _aligned_zeros(_padded_size(PATTERN_LAYER))
        self._steps = 0
        stage_table, rule_set = architecture.stage_table(variant.men), rule_set_for(variant)
        if payload:
            self._load(payload, stage_table, variant.men)
        else:
            self._randomise(rng)
        self._round()
        self._model = widest("engine.learn._fit").Model(
            _by_stage(self._rounded),
            _by_stage(self._gradient),
            stage_table,
            self._patterns,
            pattern_bits(rule_set),
            max(rule_set.bits),
            variant.orthogonal,
        )

    def _load(self, payload: bytes, stage_table: bytes, men: int) -> None:
        """Each stage starts as the stored one that evaluates its smallest positions."""
        source = architecture_of(payload)
        stored, patterns = source.split(payload)
        self._patterns[:] = _decode(PATTERN_LAYER, patterns)
        for number, stage in enumerate(_by_stage(self._dense)):
            origin = stored[source.stage_table(men)[stage_table.index(number)]]
            for layer in STAGE_LAYERS:
                stage[layer.name][:] = _decode(layer, origin[layer.name])

    def _randomise(self, rng: np.random.Generator) -> None:
        """The stages start alike, so that the patterns which they share mean the same to all."""
        stages = _by_stage(self._dense)
        for name, layer in stages[0].items():
            values = rng.normal(_INITIAL_BIAS.get(name, 0), _INITIAL_SPREAD.get(name, 0), layer.size)
            for stage in stages:
                stage[name][:] = values

    def _round(self) -> None:
        """The model runs on the values that will be stored, so that it learns round their rounding errors."""
        np.multiply(self._dense, self._dense_ones, out=self._rounded)
        np.rint(self._rounded, out=self._rounded)
        self._rounded /= self._dense_ones

    def learn(
        self,
        records: NDArray[np.void],
        targets: Floats,
        batch: NDArray[np.uint64],
        rate: float,
        pattern_pace: float = PATTERN_PACE,
    ) -> None:
        """One step of AdamW on the records numbered in `batch`."""
        # The tiny start keeps the averages of unused weights from decaying into slow denormal numbers.
        self._gradient.fill(1e-12)
        self._model.learn(records, targets, batch, pattern_pace * rate, _PATTERN_DECAY)
        self._steps += 1
        _adam.step(self._dense, self._gradient, self._mean, self._variance, self._dense_limits, self._steps, rate)
        self._round()

    def logits(self, records: NDArray[np.void]) -> Floats:
        logits = np.empty(len(records), np.float32)
        self._model.predict(np.ascontiguousarray(records), logits)
        return logits

    def payload(self) -> bytes:
        dense = [_encode(layer, stage[layer.name]) for stage in _by_stage(self._dense) for layer in STAGE_LAYERS]
        return b"".join([*dense, _encode(PATTERN_LAYER, self._patterns)])
