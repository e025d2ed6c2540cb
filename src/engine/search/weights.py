"""The weights file: a header, the network's numbers as its architecture lays them out, and a checksum."""

import os
import struct
import zlib
from pathlib import Path
from typing import NamedTuple

from engine._network.architecture import ARCHITECTURES, PLAIN, Architecture, architecture_of
from engine._network.evaluator import Evaluator
from engine._support.paths import SHIPPED_DATA, replacing
from engine.board import rule_set_for
from engine.variants import Variant, get_variant

FORMAT_VERSION = 2
_MAGIC = b"CRWNWGHT"
_HEADER = struct.Struct("<8sI24sf")  # magic, version, variant, log-odds of a man
_ARCHITECTURE = struct.Struct("<I")  # its identifier follows the header, but not in version 1
_CHECKSUM = struct.Struct("<I")  # CRC-32 of all before it
_MAX_BYTES = 2 * max(architecture.payload_size for architecture in ARCHITECTURES.values())


def _find_payload(path: Path, data: bytes, version: int) -> tuple[int, Architecture]:
    """Where it starts, and whose it is."""
    if version == 1:
        return _HEADER.size, PLAIN
    if version != FORMAT_VERSION:
        raise ValueError(f"{path} has weights format {version}, and this release reads 1 to {FORMAT_VERSION}")
    (identifier,) = _ARCHITECTURE.unpack_from(data, _HEADER.size)
    for architecture in ARCHITECTURES.values():
        if architecture.identifier == identifier:
            return _HEADER.size + _ARCHITECTURE.size, architecture
    raise ValueError(f"{path} is for a network that this release does not have (architecture {identifier:08x})")


class Weights(NamedTuple):
    variant: Variant
    man_logit: float  # the log-odds of winning that are shown as a score of 100
    payload: bytes

    @property
    def architecture(self) -> Architecture:
        return architecture_of(self.payload)

    @classmethod
    def read(cls, path: Path) -> "Weights":
        try:
            with path.open("rb") as file:
                data = file.read(_MAX_BYTES)
        except OSError as error:
            raise ValueError(f"cannot read the weights file {path}: {error.strerror}") from None
        if len(data) < _HEADER.size + _ARCHITECTURE.size or not data.startswith(_MAGIC):
            raise ValueError(f"{path} is not a Crownhead weights file")
        _, version, name, man_logit = _HEADER.unpack_from(data)
        start, architecture = _find_payload(path, data, version)
        end = start + architecture.payload_size
        if excess := len(data) - end - _CHECKSUM.size:
            raise ValueError(f"{path} is damaged: it is {'cut short' if excess < 0 else 'too long'}")
        if _CHECKSUM.pack(zlib.crc32(memoryview(data)[:end])) != data[end:]:
            raise ValueError(f"{path} is damaged: its checksum does not match")
        return cls(get_variant(name.rstrip(b"\0").decode("ascii", "replace")), man_logit, data[start:end])

    def write(self, path: Path) -> None:
        data = _HEADER.pack(_MAGIC, FORMAT_VERSION, self.variant.name.encode("ascii"), self.man_logit)
        data += _ARCHITECTURE.pack(self.architecture.identifier) + self.payload
        with replacing(path) as file:
            file.write(data + _CHECKSUM.pack(zlib.crc32(data)))

    def evaluator(self) -> Evaluator:
        return Evaluator(rule_set_for(self.variant), self.payload, self.man_logit)


def load_weights(variant: Variant, path: str | Path | None = None) -> Weights:
    """The variant's weights from a file, or the shipped ones."""
    source = Path(os.path.expanduser(path) if path else SHIPPED_DATA / "weights" / f"{variant.family}.weights")
    weights = Weights.read(source)
    if weights.variant.family != variant.family:
        raise ValueError(f"{source} holds weights for {weights.variant}, not for {variant}")
    return weights
