"""The designs of the network, and how the weights of each lie in a payload: stage after stage, then the patterns."""

import math
import zlib
from bisect import bisect_left
from typing import NamedTuple

from engine._network.layout import PATTERN_LAYER, STAGE_LAYERS, Layer

_MAX_PIECES = 64


def _stored_size(layer: Layer) -> int:
    return math.prod(layer.shape) * layer.size


class Architecture(NamedTuple):
    """Each limit is the most pieces of a stage, and one more stage takes the rest."""

    name: str
    limits: tuple[int, ...] = ()  # in percent of the pieces at the start
    limits_with_kings: tuple[int, ...] | None = None  # in pieces; None if kings have no stages of their own

    @property
    def stages(self) -> int:
        return len(self.limits) + 1 + (0 if self.limits_with_kings is None else len(self.limits_with_kings) + 1)

    @property
    def identifier(self) -> int:
        """Changes with anything that changes the meaning of a payload."""
        layers = [(layer.name, layer.shape, layer.size, layer.one) for layer in (*STAGE_LAYERS, PATTERN_LAYER)]
        return zlib.crc32(repr([layers, self.limits, self.limits_with_kings]).encode())

    @property
    def payload_size(self) -> int:
        return self.stages * sum(map(_stored_size, STAGE_LAYERS)) + _stored_size(PATTERN_LAYER)

    def stage_table(self, men: int) -> bytes:
        """The stage for each `stage_key` of layout.pxd, in a variant with so many men a side."""

        def stage(pieces: int, kings: bool) -> int:
            if kings and self.limits_with_kings is not None:
                return len(self.limits) + 1 + bisect_left(self.limits_with_kings, pieces)
            return bisect_left(self.limits, 50 * pieces // men)

        return bytes(stage(pieces, kings) for pieces in range(_MAX_PIECES + 1) for kings in (False, True))

    def split(self, payload: bytes) -> tuple[list[dict[str, bytes]], bytes]:
        """Each stage's layers by name, and the patterns."""
        stages: list[dict[str, bytes]] = [{} for _ in range(self.stages)]
        start = 0
        for stage in stages:
            for layer in STAGE_LAYERS:
                stage[layer.name] = payload[start : start + _stored_size(layer)]
                start += _stored_size(layer)
        return stages, payload[start:]


PLAIN = Architecture("plain")
STAGED = Architecture("staged", (40, 65), (6, 10))
ARCHITECTURES = {architecture.name: architecture for architecture in (PLAIN, STAGED)}


def architecture_of(payload: bytes) -> Architecture:
    """No two have payloads of the same size."""
    found = next((each for each in ARCHITECTURES.values() if each.payload_size == len(payload)), None)
    if found is None:
        raise ValueError("these are not the weights of any of Crownhead's networks")
    return found
