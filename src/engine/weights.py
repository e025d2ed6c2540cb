"""The weights file: a header, the network's numbers as _network/layout.pxd lays them out, and a checksum."""

import os
import struct
import zlib
from pathlib import Path
from typing import NamedTuple

from engine._network.evaluator import WEIGHTS_SIZE, Evaluator
from engine.board import rule_set_for
from engine.paths import SHIPPED_DATA, replacing
from engine.variants import Variant, get_variant

FORMAT_VERSION = 1
_MAGIC = b"CRWNWGHT"
_HEADER = struct.Struct("<8sI24sf")  # magic, version, variant, log-odds of a man
_CHECKSUM = struct.Struct("<I")  # CRC-32 of all before it
_FILE_SIZE = _HEADER.size + WEIGHTS_SIZE + _CHECKSUM.size


class Weights(NamedTuple):
    variant: Variant
    man_logit: float  # the log-odds of winning that are shown as a score of 100
    payload: bytes

    @classmethod
    def read(cls, path: Path) -> "Weights":
        try:
            with path.open("rb") as file:
                data = file.read(_FILE_SIZE + 1)
        except OSError as error:
            raise ValueError(f"cannot read the weights file {path}: {error.strerror}") from None
        if len(data) < _HEADER.size or not data.startswith(_MAGIC):
            raise ValueError(f"{path} is not a Crownhead weights file")
        _, version, name, man_logit = _HEADER.unpack_from(data)
        if version != FORMAT_VERSION:
            raise ValueError(f"{path} has weights format {version}, and this release reads {FORMAT_VERSION}")
        if len(data) != _FILE_SIZE:
            raise ValueError(f"{path} is damaged: it is {'cut short' if len(data) < _FILE_SIZE else 'too long'}")
        if _CHECKSUM.pack(zlib.crc32(memoryview(data)[: -_CHECKSUM.size])) != data[-_CHECKSUM.size :]:
            raise ValueError(f"{path} is damaged: its checksum does not match")
        variant = get_variant(name.rstrip(b"\0").decode("ascii", "replace"))
        return cls(variant, man_logit, data[_HEADER.size : -_CHECKSUM.size])

    def write(self, path: Path) -> None:
        data = _HEADER.pack(_MAGIC, FORMAT_VERSION, self.variant.name.encode("ascii"), self.man_logit) + self.payload
        with replacing(path) as file:
            file.write(data + _CHECKSUM.pack(zlib.crc32(data)))

    def evaluator(self) -> Evaluator:
        return Evaluator(rule_set_for(self.variant), self.payload, self.man_logit)


def weights_family(variant: Variant) -> str:
    """Variants of one family accept each other's weights and records."""
    return variant.shares_weights_with or variant.name


def load_weights(variant: Variant, path: str | Path | None = None) -> Weights:
    """The variant's weights from a file, or the shipped ones."""
    source = Path(os.path.expanduser(path) if path else SHIPPED_DATA / "weights" / f"{weights_family(variant)}.weights")
    weights = Weights.read(source)
    if weights_family(weights.variant) != weights_family(variant):
        raise ValueError(f"{source} holds weights for {weights.variant}, not for {variant}")
    return weights
